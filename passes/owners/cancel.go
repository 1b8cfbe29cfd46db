package owners

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Cancel erases a retain and a later release of the same owner, if nothing between them could free the block and then use it.
// A way out from between them gets the retain instead. It also takes them out of a loop that only walks from block to block.
var Cancel = passes.BodyPass("cancel-retains", "erase retains and releases that undo one another", (*canceller).run)

// These bound the work for one retain, and the code that it may leave on the ways out.
const mostOps, mostWaysOut = 400, 24

type canceller struct {
	retains []*ir.Op
	stretch
}

// A stretch is some code in which no count falls, but on the ways out of it.
type stretch struct {
	waysOut []*ir.Block
	ops     int
}

func (c *canceller) run(body *ir.Region) {
	if !body.Arena().MayHoldOp(kaleidoscope.RetainDef) {
		return
	}
	var loops []*ir.Op
	body.Walk(func(op *ir.Op) {
		if op.Def() == scf.ForDef || op.Def() == scf.WhileDef {
			loops = append(loops, op)
		}
	})
	c.sweep(body)
	hasLent := false
	for _, loop := range slices.Backward(loops) {
		hasLent = lend(loop) || hasLent
	}
	if hasLent {
		c.sweep(body)
	}
}

func (c *canceller) sweep(body *ir.Region) {
	body.Walk(func(op *ir.Op) {
		if op.Def() == kaleidoscope.RetainDef {
			c.retains = append(c.retains, op)
		}
	})
	var left []*ir.Op
	for range 2 { // The last first, so that an inner pair is not in the way of an outer. Pairs that cross need a second try.
		for len(c.retains) > 0 {
			retain := c.retains[len(c.retains)-1]
			if c.retains = c.retains[:len(c.retains)-1]; !c.cancel(retain) {
				left = append(left, retain)
			}
		}
		c.retains, left = append(c.retains, left...), left[:0]
	}
	c.retains = c.retains[:0]
}

func (c *canceller) cancel(retain *ir.Op) bool {
	c.stretch = stretch{waysOut: c.waysOut[:0]}
	owner, op := retain.Operand(0), retain.Next()
	for op != nil && !op.Has(ir.Terminator) && c.add(op, op) {
		op = op.Next()
	}
	// Other releases may come first, as they use no block that they do not own.
	for ; op != nil && c.ops < mostOps && (op.Def() == kaleidoscope.ReleaseDef || op.Has(ir.Pure)); op, c.ops = op.Next(), c.ops+1 {
		if op.Def() == kaleidoscope.ReleaseDef && op.Operand(0) == owner {
			op.Erase()
			retain.Erase()
			for _, block := range c.waysOut {
				c.retainIn(block, owner)
			}
			return true
		}
	}
	return false
}

func (c *canceller) retainIn(block *ir.Block, owner *ir.Value) {
	b := ir.BuilderBefore(block.First())
	c.retains = append(c.retains, kaleidoscope.Retain(b, owner).Op)
}

// add reports whether the stretch can take in an op, which is whole or is inside it.
func (s *stretch) add(op, whole *ir.Op) bool {
	s.ops++
	access, isAccess := memref.AccessOf(op)
	switch def := op.Def(); {
	case s.ops > mostOps:
		return false
	case isAccess:
		return !kaleidoscope.MayHoldCount(access.Array())
	case op.Has(ir.Exits):
		return op.ExitTarget().IsWithin(whole)
	case def == kaleidoscope.RetainDef, def == kaleidoscope.AllocateDef, def == vector.StoreDef, kaleidoscope.MakesError(op):
		return true
	case !op.IsRemovable() && !op.Has(ir.Terminator) && def != scf.WhileDef:
		return false
	}
	for _, r := range op.Regions() {
		for block := range r.Blocks() {
			if depend.Leaves(block, whole) {
				if s.waysOut = append(s.waysOut, block); len(s.waysOut) > mostWaysOut {
					return false
				}
				continue
			}
			for inner := range block.Ops() {
				if !s.add(inner, whole) {
					return false
				}
			}
		}
	}
	return true
}
