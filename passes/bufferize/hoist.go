package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// escapes returns, by value id, whether a memref may be freed, or be seen outside the block of some use.
// The memrefs that isApart picks are in no operand of the op that gives them.
func escapes(body *ir.Region, isApart func(*ir.Value) bool) []bool {
	found := make([]bool, body.Arena().NumValues())
	for _, op := range slices.Backward(orderOf(body).ops) {
		passes := op.Has(ir.Terminator) || flowsOf(op) != nil || takesAddress(op)
		passes = passes || slices.ContainsFunc(op.Results(), func(result *ir.Value) bool { return found[result.ID()] && !isApart(result) })
		for i := range op.Operands() {
			if use := &op.Operands()[i]; isMemRef(use.Value()) && (passes || isLost(use)) {
				found[use.Value().ID()] = true
			}
		}
	}
	return found
}

func isAlloc(v *ir.Value) bool { return v.Op().Def() == memref.AllocDef }

// hoister moves allocations that stay in their region to in front of the ops around them.
type hoister struct {
	accepts func(*ir.Value) bool
	// leavesLoops says to go as far as the outermost loop that can be left. Otherwise only conditions are left.
	leavesLoops bool

	escapes []bool
	around  []*ir.Op // Outermost first.
	values  []depths // By value id.
}

// depths counts the ops that are around a value.
type depths struct {
	now, least int
	// height is that of the tree of ops that must move for it to have the least depth.
	height int
}

// maxHeight bounds how much of the computation of a size moves with an allocation.
const maxHeight = 8

func hoist(body *ir.Region, leavesLoops bool, accepts func(*ir.Value) bool) {
	h := &hoister{accepts: accepts, leavesLoops: leavesLoops, escapes: escapes(body, accepts), values: make([]depths, body.Arena().NumValues())}
	h.region(body)
}

func (h *hoister) region(r *ir.Region) {
	here := depths{now: len(h.around), least: len(h.around)}
	r.WalkReachable(func(block *ir.Block) {
		for _, arg := range block.Args() {
			h.values[arg.ID()] = here
		}
		for op := range block.Ops() {
			d := here
			if isMovable(op) {
				if movable := h.ofOperands(op); movable.height <= maxHeight {
					d = movable
				}
			}
			for _, result := range op.Results() {
				h.values[result.ID()] = d
			}
			if op.Def() == memref.AllocDef && here.now > 0 && !h.escapes[op.Result().ID()] && h.accepts(op.Result()) {
				h.lift(op)
			}
			h.around = append(h.around, op)
			for _, inner := range regionsOf(op) {
				h.region(inner)
			}
			h.around = h.around[:here.now]
		}
	})
}

func isMovable(op *ir.Op) bool {
	if dim, ok := ir.Is[memref.DimOp](op); ok {
		sizes, _ := dim.Source().Type().(ir.Shaped).Sizes()
		i, isConstant := dim.Index().IntConstant()
		return isConstant && i.Unsigned() < uint64(len(sizes))
	}
	return op.CanSpeculate() && len(op.Regions()) == 0 && op.Result() != nil && op.Result().Type() == ir.Index
}

func (h *hoister) ofOperands(op *ir.Op) depths {
	d := depths{now: len(h.around), height: 1}
	for i := range op.Operands() {
		operand := h.values[op.Operand(i).ID()]
		if d.least = max(d.least, operand.least); operand.least < operand.now {
			d.height = max(d.height, operand.height+1)
		}
	}
	return d
}

func (h *hoister) lift(op *ir.Op) {
	target := len(h.around)
	for depth := len(h.around) - 1; depth >= h.ofOperands(op).least; depth-- {
		holder := h.around[depth]
		isLoop := holder.Has(ir.Loop)
		// Each run of a parallel loop needs its own, and a condition may be what makes a size valid.
		if flowsOf(holder) == nil || isLoop && !h.leavesLoops || !isLoop && len(op.Operands()) > 0 {
			break
		}
		if isLoop == h.leavesLoops {
			target = depth
		}
	}
	if target == len(h.around) {
		return
	}
	h.move(op, target)
	b := ir.BuilderBefore(op)
	for i := range (memref.AllocOp{Op: op}).DynamicSizes() {
		// The size may be nonsense when the loop does not run.
		if size := op.Operand(i); size.Op() == nil || size.Op().Def() != memref.DimDef {
			op.SetOperand(i, arith.MaxSI(b, size, arith.IntConstant(b, ir.Index, 0)))
		}
	}
}

// move puts an op, with those that it needs, in front of the op around it at some depth.
func (h *hoister) move(op *ir.Op, depth int) {
	for i := range op.Operands() {
		if v := op.Operand(i); h.values[v.ID()].now > depth {
			h.move(v.Op(), depth)
		}
	}
	op.MoveBefore(h.around[depth])
	for _, result := range op.Results() {
		d := &h.values[result.ID()]
		d.now, d.least = depth, min(d.least, depth)
	}
}
