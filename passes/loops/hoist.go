// Package loops holds the passes that transform structured loops.
package loops

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Hoist moves each pure op out of all the loops that do not change its operands. An
// op that has an effect or can fault stays, because the loop may not run.
var Hoist = passes.BodyPass("loop-invariant-code-motion", "move computations out of loops", (*hoister).run)

type hoister struct {
	loops []*ir.Op // Around the present op, outermost first.
	depth []int32  // By value id: how many loops are around its definition.
}

func (h *hoister) run(body *ir.Region) {
	h.depth = ir.Zeroed(h.depth, body.Arena().NumValues())
	h.region(body, 0)
}

// region hoists the ops of r. A costly op may not leave the outermost guarded loops,
// because inside them it is under a condition.
func (h *hoister) region(r *ir.Region, guarded int32) {
	here := int32(len(h.loops))
	if r.Entry() != r.Last() {
		guarded = here
	}
	ir.WalkDominators(r, func(block *ir.Block) struct{} {
		h.setDepth(block.Args(), here)
		for op := range block.Ops() {
			h.op(op, here, guarded)
		}
		return struct{}{}
	}, func(struct{}) {})
}

func (h *hoister) op(op *ir.Op, here, guarded int32) {
	depth := here
	switch {
	case op.Has(ir.Isolated), op.Has(ir.Qualifies):
	case op.Has(ir.Loop):
		h.loops = append(h.loops, op)
		for _, r := range op.Regions() {
			h.region(r, guarded)
		}
		h.loops = h.loops[:here]
	case op.Has(ir.GraphRegions): // Its ops may mean anything, and come in any order.
	case len(op.Regions()) > 0:
		for _, r := range op.Regions() {
			h.region(r, here)
		}
	case here > 0 && op.CanSpeculate() && !op.Has(ir.Terminator):
		if depth = 0; op.Has(ir.Costly) {
			depth = guarded
		}
		operands := op.Operands()
		for i := range operands {
			depth = max(depth, h.depth[operands[i].Value().ID()])
		}
		if depth < here {
			op.MoveBefore(h.loops[depth])
			op.SetLoc(h.loops[depth].Loc()) // A debugger must not stop at a line that has not been reached.
		}
	}
	h.setDepth(op.Results(), depth)
}

func (h *hoister) setDepth(values []*ir.Value, depth int32) {
	if depth > 0 {
		for _, v := range values {
			h.depth[v.ID()] = depth
		}
	}
}
