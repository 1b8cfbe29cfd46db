package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// ReuseInputs has an op on tensors write over a temporary that it is the last to read, rather than
// into a new tensor. They then share a buffer, which is already in the cache.
var ReuseInputs = passes.BodyPass("linalg-reuse-inputs", "compute a tensor in the place of a temporary that it is the last to read", (*reuser).run)

type reuser struct {
	isPast      []bool // By op id.
	isTemporary []bool // By value id: whether structured ops have computed it, in their block, from a tensor.empty.
}

func (r *reuser) run(body *ir.Region) {
	if !body.Arena().MayHold(linalg.Dialect) {
		return
	}
	r.isPast, r.isTemporary = ir.Zeroed(r.isPast, body.Arena().NumValues()), ir.Zeroed(r.isTemporary, body.Arena().NumValues())
	for _, op := range linalgOps(body) {
		structured, ok := linalg.AsStructured(op)
		if !ok || len(op.Results()) == 0 {
			continue
		}
		r.isPast[op.ID()] = true
		for i, result := range op.Results() {
			position := len(structured.Inputs()) + i
			start := op.Operand(position)
			_, isEmpty := ir.DefinedBy[tensor.EmptyOp](start)
			r.isTemporary[result.ID()] = isEmpty || r.isTemporary[start.ID()] && start.Block() == op.Block()
			if isEmpty && structured.Overwrites(position) && !isInserted(result) {
				r.reuse(structured, position)
			}
		}
	}
}

// isInserted reports whether a tensor goes to a place in which it could be computed instead.
func isInserted(v *ir.Value) bool {
	use := v.OnlyUse()
	return use != nil && (use.Op().Def() == tensor.InsertSliceDef || use.Op().Def() == tensor.ParallelInsertSliceDef) && use.Index() == 0
}

func (r *reuser) reuse(op linalg.StructuredOp, destination int) {
	for i, input := range ir.ValuesOf(op.Inputs()) {
		if r.isTemporary[input.ID()] && input.Block() == op.Block() && input.Type() == op.Operand(destination).Type() && op.Reads(i) &&
			!slices.Contains(ir.ValuesOf(op.Destinations()), input) && r.endsIn(input, op, destination) {
			op.SetOperand(destination, input)
			return
		}
	}
}

// endsIn reports whether nothing needs the elements of a tensor once op has written them to a destination.
func (r *reuser) endsIn(v *ir.Value, op linalg.StructuredOp, destination int) bool {
	count := 0
	for use := range v.Uses() {
		switch count++; {
		case count > mostUses, use.Op() == op.Op && !op.InStep(use.Index(), destination):
			return false
		case !r.isPast[use.Op().ID()] && use.Op().Def() != tensor.DimDef:
			return false
		}
	}
	return true
}
