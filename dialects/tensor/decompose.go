package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// Decomposable is an op that stands for simpler ops on tensors.
type Decomposable interface {
	// Decompose builds those, and returns what can replace the op's result, if it has one.
	// It builds nothing and returns nil if the op has no meaning for its types.
	Decompose(b *ir.Builder) *ir.Value
}

// Decompose implements [Decomposable]: each input is inserted into an empty tensor.
func (op ConcatOp) Decompose(b *ir.Builder) *ir.Value {
	a, along := memref.IndexArithmetic(b), op.Dim()
	parts, total := make([]memref.Slice, len(op.Inputs())), memref.Known(0)
	for i, input := range op.Inputs() {
		parts[i] = memref.Box(nil, Sizes(b, input.Value()))
		parts[i].Offsets[along], total = total, a.Add(total, parts[i].Sizes[along])
	}
	sizes := slices.Clone(parts[0].Sizes)
	sizes[along] = total
	joined := emptyOfType(b, typeOf(op.Result()), sizes)
	for i, input := range op.Inputs() {
		if parts[i].MayFit(typeOf(joined).Shape.Items()) { // One that starts at the end has no elements.
			joined = InsertSlice(b, input.Value(), joined, parts[i])
		}
	}
	return joined
}

// emptyOfType makes an [EmptyOp] of type t, which overrules the sizes where it is static.
func emptyOfType(b *ir.Builder, t ir.TensorType, sizes []memref.Extent) *ir.Value {
	var dynamic []*ir.Value
	for i, size := range t.Shape.Items() {
		if size == ir.Dynamic {
			dynamic = append(dynamic, memref.IndexArithmetic(b).Value(sizes[i]))
		}
	}
	return Empty(b, t, dynamic...)
}

// indicesInWhole builds the indices of the element that one of the packed tensor stands for.
func (s selection) indicesInWhole(b *ir.Builder, packed []*ir.Value) []*ir.Value {
	return locate(s, packed, func(row []*ir.Value, column int64) *ir.Value {
		coordinate := Extract(b, s.coordinates, append(row, arith.IntConstant(b, ir.Index, column))...)
		if coordinate.Type() == ir.Index {
			return coordinate
		}
		return arith.IndexCast(b, ir.Index, coordinate)
	})
}

// Decompose implements [Decomposable]: a tensor.generate extracts each element.
func (op GatherOp) Decompose(b *ir.Builder) *ir.Value {
	s := op.selection()
	sizes := pack(s, Sizes(b, s.coordinates), Sizes(b, s.whole), memref.Known(1))
	return CastTo(b, op.Result().Type(), GenerateWith(b, typeOf(s.whole).Elem, sizes, func(indices []*ir.Value) *ir.Value {
		return Extract(b, s.whole, s.indicesInWhole(b, indices)...)
	}))
}

// Decompose implements [Decomposable]: a nest of loops inserts each element.
func (op ScatterOp) Decompose(b *ir.Builder) *ir.Value {
	s, a := op.selection(), memref.IndexArithmetic(b)
	sizes, zero, one := Sizes(b, s.packed), arith.IntConstant(b, ir.Index, 0), arith.IntConstant(b, ir.Index, 1)
	var nest func(whole *ir.Value, indices []*ir.Value) *ir.Value
	nest = func(whole *ir.Value, indices []*ir.Value) *ir.Value {
		if len(indices) == len(sizes) {
			return Insert(b, Extract(b, s.packed, indices...), whole, s.indicesInWhole(b, indices)...)
		}
		return scf.ForWith(b, zero, a.Value(sizes[len(indices)]), one, []*ir.Value{whole}, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			return []*ir.Value{nest(carried[0], append(indices, i))}
		})[0]
	}
	return nest(s.whole, nil)
}
