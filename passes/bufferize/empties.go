package bufferize

import (
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// eliminateEmpties finds each tensor that is computed in a tensor.empty only to be copied somewhere,
// and starts it from that place instead, so that it can be computed there.
func eliminateEmpties(body *ir.Region) {
	o := orderOf(body)
	var b ir.Builder
	for _, op := range o.ops {
		sliced, isSliced := op.Typed().(memref.Sliced)
		isInsertion := isSliced && (op.Def() == tensor.InsertSliceDef || op.Def() == tensor.ParallelInsertSliceDef)
		if !isInsertion && (op.Def() != bufferization.MaterializeInDestinationDef || op.Result() == nil) {
			continue
		}
		start := startOf(op.Operand(0))
		if start == nil || start.Op().Block() != anchorOf(op).Block() || !o.precede(op.Operands()[1:], start.Op()) {
			continue
		}
		dest := op.Operand(1)
		if b.Before(start.Op()); isInsertion {
			dest = tensor.ExtractSlice(&b, dest, sliced.Slice(), sliced.KeptDimensions())
		}
		empty := start.Value()
		if start.Set(tensor.CastTo(&b, empty.Type(), dest)); !empty.IsUsed() {
			empty.Op().Erase()
		}
	}
}

// startOf follows a tensor back through ops that change it in place and are all that use it, and returns the
// operand at which one overwrites a tensor.empty, or nil.
func startOf(v *ir.Value) *ir.Use {
	for v.OnlyUse() != nil {
		style, ok := ir.Implementer[ir.DestinationStyle](v.Op())
		if !ok || v.Index() >= len(style.Destinations()) {
			return nil
		}
		use := &style.Destinations()[v.Index()]
		if _, isEmpty := ir.DefinedBy[tensor.EmptyOp](use.Value()); isEmpty {
			if op, ok := v.Op().Typed().(bufferization.Bufferizable); ok && op.Access(use.Index()) == bufferization.Writes {
				return use
			}
			return nil
		}
		v = use.Value()
	}
	return nil
}

// precede reports whether some operands of a later op in the same block are there to be used by op as well.
func (o *order) precede(operands []ir.Use, op *ir.Op) bool {
	for i := range operands {
		maker := operands[i].Value().Op()
		if maker != nil && maker.Block() == op.Block() && (maker.ID() >= len(o.starts) || o.start(maker) >= o.start(op)) {
			return false
		}
	}
	return true
}

// emptiesToAllocs replaces each tensor.empty with a bufferization.alloc_tensor.
func emptiesToAllocs(body *ir.Region) {
	body.Walk(func(op *ir.Op) {
		if op.Def() == tensor.EmptyDef {
			op.Become(bufferization.AllocTensorDef)
			op.SetOperandGroups(int32(len(op.Operands())), 0, 0)
		}
	})
}
