package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// FromElementwise turns each [ir.Elementwise] op on ranked tensors into a linalg.generic around that op on elements.
var FromElementwise = walkPass("convert-elementwise-to-linalg", "rewrite arithmetic on tensors as linalg.generic", fromElementwise).
	Creating(linalg.Dialect, tensor.Dialect, arith.Dialect, math.Dialect, complex.Dialect)

func fromElementwise(op *ir.Op) {
	if !op.Has(ir.Elementwise) || op.Result() == nil || !isRankedTensor(op.Result()) || len(op.Regions()) > 0 {
		return
	}
	inputs := ir.ValuesOf(op.Operands())
	if slices.ContainsFunc(slices.Concat(inputs, op.Results()), func(v *ir.Value) bool { return ir.IsA[ir.UnrankedTensorType](v.Type()) }) {
		return
	}
	b := ir.BuilderBefore(op)
	rank := op.Result().Type().(ir.TensorType).Shape.Len()
	maps := slices.Repeat([]ir.AffineMap{ir.IdentityMap(rank)}, len(inputs)+len(op.Results()))
	for i, v := range inputs {
		if !isRankedTensor(v) {
			maps[i] = ir.AffineMapOf(rank, 0)
		}
	}
	var destinations []*ir.Value
	for _, result := range op.Results() {
		destinations = append(destinations, destinationLike(b, result.Type().(ir.TensorType), inputs, destinations))
	}
	generic := linalg.Generic(b, maps, nil, inputs, destinations, func(elements []*ir.Value) []*ir.Value {
		scalar := b.Create(op.Def(), nil, elements[:len(inputs)]...)
		for i := range op.Def().Attrs {
			scalar.SetAttrAt(i, op.AttrAt(i))
		}
		scalar.SetDiscardableAttrs(op.DiscardableAttrs())
		for _, result := range op.Results() {
			scalar.AddResult(ir.ElementOf(result.Type()))
		}
		return scalar.Results()
	})
	op.ReplaceWith(generic.Results()...)
}

func isRankedTensor(v *ir.Value) bool { return ir.IsA[ir.TensorType](v.Type()) }

// destinationLike prefers an input that is not taken, whose memory can then be reused if nothing else needs it.
func destinationLike(b *ir.Builder, t ir.TensorType, inputs, taken []*ir.Value) *ir.Value {
	if i := slices.IndexFunc(inputs, func(v *ir.Value) bool { return v.Type() == t && !slices.Contains(taken, v) }); i >= 0 {
		return inputs[i]
	}
	var sizes []*ir.Value
	for i, size := range t.Shape.Items() {
		if size == ir.Dynamic {
			sizes = append(sizes, tensor.SizeValue(b, inputs[slices.IndexFunc(inputs, isRankedTensor)], i))
		}
	}
	return tensor.Empty(b, t, sizes...)
}
