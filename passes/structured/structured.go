// Package structured transforms and lowers the linalg dialect, whose ops MLIR calls structured.
//
// [FromElementwise] brings arithmetic on tensors into the dialect. [FuseProducers] fuses ops on tensors, and
// [ReuseInputs] lets them work in place. After bufferization, [ToLoops] lowers each op to a nest of loops (nest.go).
// Package contract makes faster code for products and convolutions.
package structured

import (
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass {
	return []*passes.Pass{FromElementwise, Generalize, Specialize, Decompose, FuseElementwise, FuseProducers(nil), ReuseInputs, FoldUnitDims, ToLoops, ToAffineLoops, ToParallelLoops}
}

// Generalize turns each structured op into a linalg.generic.
var Generalize = walkPass("linalg-generalize-named-ops", "spell out the maps and the body of each named linalg op", func(op *ir.Op) {
	if structured, ok := linalg.AsStructured(op); ok {
		structured.Generalize()
	}
})

// Specialize gives each linalg.generic that is like a named op that name.
var Specialize = walkPass("linalg-specialize-generic-ops", "turn each linalg.generic into the named op that does the same", func(op *ir.Op) {
	if op.Def() == linalg.GenericDef {
		linalg.StructuredOp{Op: op}.Specialize()
	}
})

// Decompose turns the ops of the linalg dialect that are not structured into ones that are.
var Decompose = walkPass("linalg-decompose-ops", "rewrite softmax, pack, unpack and the Winograd transforms as linalg.generic", decompose)

func decompose(op *ir.Op) {
	if op.Def().Dialect() != linalg.Dialect {
		return
	}
	if whole, ok := ir.Implementer[tensor.Decomposable](op); ok {
		b := ir.BuilderBefore(op)
		if v := whole.Decompose(b); v != nil {
			op.ReplaceWith(v)
		}
	}
}

func walkPass(name, summary string, visit func(*ir.Op)) *passes.Pass {
	return passes.BodyPass(name, summary, func(_ *struct{}, body *ir.Region) { body.Walk(visit) })
}

// moveBody moves the ops of a body to the end of b's block, with some elements for its arguments, and returns what it yields.
func moveBody(b *ir.Builder, op linalg.StructuredOp, elements []*ir.Value) []*ir.Value {
	yield, place := op.Body().Last(), linalg.Yield(b)
	op.Body().MergeBefore(place.Op, elements...)
	values := ir.ValuesOf(yield.Operands())
	yield.Erase()
	place.Erase()
	return values
}
