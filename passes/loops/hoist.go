// Package loops holds the passes that transform one loop at a time. Package nests has those
// for whole nests, and package vectorize the vectoriser.
//
//   - [Hoist] is loop-invariant code motion, and the one to read first.
//   - [Count] turns a while loop into a for loop, and [FromRecursion] turns tail recursion into a while loop.
//   - [Unroll] unrolls a short loop fully. [Streamline] unrolls a long one in part, and reassociates its sums.
//   - [Rotate] moves a loop's test to its end.
//   - [Duplicate] does full unrolling and tail duplication once control flow is branches.
//
// Most work on the scf dialect. A loop that is made of branches is a natural loop, also
// called a cycle here, and natural_loops.go finds those.
package loops

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Hoist moves each pure op out of all the loops that do not change its operands. An
// op that has an effect or can fault stays, because the loop may not run. Directly in
// a function, a loop may also be made of branches.
var Hoist = passes.BodyPass("loop-invariant-code-motion", "move computations out of loops", (*hoister).run)

// A Regrouper is a pure op of which a part may be the same on every iteration of a loop.
type Regrouper interface {
	// Regroup makes that part pure ops of its own, in front of this one.
	Regroup(b *ir.Builder, staysSame func(*ir.Value) bool)
}

type hoister struct {
	loops []level // Around the present op, outermost first.
	depth []int32 // By value id: how many loops are around its definition.
	nest  loopForest
	jump  *ir.OpDef
}

// A level is a loop around the present op, and the place to hoist to from it.
type level struct {
	// before is the op to move things in front of. A natural loop gets one when it is needed, by splitting its entrance.
	before   *ir.Op
	entrance *ir.Edge
	// floor is the depth of the innermost loop so far that nothing can leave.
	floor int32
}

func (h *hoister) run(body *ir.Region) {
	h.depth, h.loops = ir.Zeroed(h.depth, body.Arena().NumValues()), h.loops[:0]
	if function, ok := body.Op().Typed().(ir.Function); ok && !body.HasOneBlock() && h.nest.find(body) {
		h.jump = function.JumpDef()
		ir.WalkDominators(body, h.enter, h.leave)
	} else {
		h.region(body, 0, 0)
	}
}

// A savedLevel is an entry of hoister.loops that another loop at the same depth has replaced for a while. That happens
// when the exit of one natural loop dominates the next.
type savedLevel struct {
	level
	depth int32
}

func (h *hoister) enter(block *ir.Block) (old savedLevel) {
	c := h.nest.innermost[block.ID()]
	here := c.depthOrZero()
	if c != nil && c.header == block {
		inner := level{entrance: h.nest.entrance(c), floor: h.floor(here - 1)}
		if inner.entrance == nil || inner.entrance.Op().HasManySuccessors() {
			inner.floor = here
		}
		old = h.push(here-1, inner)
	}
	h.block(block, here, here)
	return old
}

func (h *hoister) push(outside int32, l level) savedLevel {
	at := ir.At(&h.loops, int(outside))
	old := savedLevel{*at, outside + 1}
	*at = l
	return old
}

func (h *hoister) leave(old savedLevel) {
	if old.depth > 0 {
		h.loops[old.depth-1] = old.level
	}
}

func (h *hoister) floor(depth int32) int32 {
	if depth == 0 {
		return 0
	}
	return h.loops[depth-1].floor
}

// region hoists the ops of r. A costly op may not leave the outermost guarded loops,
// because inside them it is under a condition.
func (h *hoister) region(r *ir.Region, here, guarded int32) {
	if r.Entry() != r.Last() {
		guarded = here
	}
	r.WalkReachable(func(block *ir.Block) {
		h.block(block, here, guarded)
	})
}

func (h *hoister) block(block *ir.Block, here, guarded int32) {
	h.setDepth(block.Args(), here)
	for op := range block.Ops() {
		h.op(op, here, guarded)
	}
}

func (h *hoister) op(op *ir.Op, here, guarded int32) {
	switch {
	case op.Has(ir.Isolated), op.Has(ir.WrapsOp):
	case op.Has(ir.Loop):
		old := h.push(here, level{before: op, floor: h.floor(here)})
		for _, r := range op.Regions() {
			h.region(r, here+1, guarded)
		}
		h.leave(old)
	case op.Has(ir.GraphRegions): // Its ops may mean anything, and come in any order.
	case len(op.Regions()) > 0:
		for _, r := range op.Regions() {
			if depend.EndsByExit(r.Entry()) && here > 0 { // It runs too seldom for its values to be worth registers.
				old := h.push(here, level{floor: here + 1})
				h.region(r, here+1, here+1)
				h.leave(old)
			} else {
				h.region(r, here, here)
			}
		}
	case here > 0 && op.CanSpeculate() && !op.Has(ir.Terminator):
		if regrouper, ok := op.Typed().(Regrouper); ok && h.floor(here) < here {
			h.regroup(op, regrouper, here, guarded)
		}
		h.hoist(op, here, guarded)
		return
	}
	h.setDepth(op.Results(), here)
}

// hoist moves a pure op as far out as its operands allow.
func (h *hoister) hoist(op *ir.Op, here, guarded int32) {
	depth := h.floor(here)
	if op.IsCostly() {
		depth = max(depth, guarded)
	}
	operands := op.Operands()
	for i := range operands {
		depth = max(depth, h.depth[operands[i].Value().ID()])
	}
	if depth < here {
		before := h.preheaderEnd(&h.loops[depth])
		op.MoveBefore(before)
		op.SetLoc(before.Loc()) // A debugger must not stop at a line that has not been reached.
	}
	h.setDepth(op.Results(), min(depth, here))
}

// regroup does not regroup the parts in turn, or each op on a long chain would unpick all of it.
func (h *hoister) regroup(op *ir.Op, regrouper Regrouper, here, guarded int32) {
	var made []*ir.Op
	b := ir.Builder{OnCreate: func(op *ir.Op) { made = append(made, op) }}
	b.Before(op)
	regrouper.Regroup(&b, func(v *ir.Value) bool { return h.depth[v.ID()] < here })
	for _, part := range made {
		ir.At(&h.depth, part.Result().ID())
		h.hoist(part, here, guarded)
	}
}

// preheaderEnd returns the op in front of which things run once for each time that a loop is entered.
func (h *hoister) preheaderEnd(l *level) *ir.Op {
	if l.before != nil {
		return l.before
	}
	if l.before = l.entrance.Op(); !l.before.Has(ir.Jump) {
		l.before = l.entrance.Split(h.jump)
	}
	return l.before
}

func (h *hoister) setDepth(values []*ir.Value, depth int32) {
	if depth > 0 {
		for _, v := range values {
			h.depth[v.ID()] = depth
		}
	}
}
