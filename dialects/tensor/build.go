package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

func typeOf(v *ir.Value) ir.TensorType { return v.Type().(ir.TensorType) }

// withSizes returns the type of a ranked tensor with other sizes.
func withSizes(v *ir.Value, sizes []int64) ir.TensorType {
	t := typeOf(v)
	t.Shape = ir.ListOf(sizes...)
	return t
}

// Size returns one size of a tensor or a memref. It is static if the type says it, and otherwise a value:
// one that the array was made with, or a new dim op.
func Size(b *ir.Builder, array *ir.Value, dimension int) memref.Extent {
	size := memref.KnownSize(array, int64(dimension))
	switch sizes := shape.Of(array); {
	case size.Value != nil || dimension < len(sizes) && sizes[dimension] != ir.Dynamic:
		return size
	case size.Static != ir.Dynamic:
		size.Value = arith.IntConstant(b, ir.Index, size.Static)
	case ir.IsTensor(array.Type()):
		size.Value = Dim(b, array, arith.IntConstant(b, ir.Index, int64(dimension)))
	default:
		size.Value = memref.Dim(b, array, arith.IntConstant(b, ir.Index, int64(dimension)))
	}
	return memref.Extent{Static: ir.Dynamic, Value: size.Value}
}

// SizeValue is [Size] as an index.
func SizeValue(b *ir.Builder, array *ir.Value, dimension int) *ir.Value {
	return memref.IndexArithmetic(b).Value(Size(b, array, dimension))
}

// Sizes returns each [Size] of a ranked tensor or memref.
func Sizes(b *ir.Builder, array *ir.Value) []memref.Extent {
	sizes := make([]memref.Extent, len(shape.Of(array)))
	for i := range sizes {
		sizes[i] = Size(b, array, i)
	}
	return sizes
}

// EmptyOf makes an [EmptyOp] with the given sizes.
func EmptyOf(b *ir.Builder, elem ir.Type, sizes []memref.Extent) *ir.Value {
	return Empty(b, ir.TensorOf(elem, memref.Statics(sizes)...), memref.Dynamics(sizes)...)
}

// CastTo returns a tensor with type t, through a [CastOp] if it has another.
func CastTo(b *ir.Builder, t ir.Type, v *ir.Value) *ir.Value {
	if v.Type() == t {
		return v
	}
	return Cast(b, t, v)
}

// ExtractSlice makes an [ExtractSliceOp] whose result has the kept dimensions of the slice, or all if kept is nil.
func ExtractSlice(b *ir.Builder, source *ir.Value, slice memref.Slice, kept []int) *ir.Value {
	sizes := memref.Statics(slice.Sizes)
	if kept != nil {
		sizes = lists.Pick(sizes, kept)
	}
	return slice.Create(b, ExtractSliceDef, withSizes(source, sizes), source).Result()
}

// InsertSlice makes an [InsertSliceOp].
func InsertSlice(b *ir.Builder, source, dest *ir.Value, slice memref.Slice) *ir.Value {
	return slice.Create(b, InsertSliceDef, dest.Type(), source, dest).Result()
}

// ParallelInsertSlice makes a [ParallelInsertSliceOp].
func ParallelInsertSlice(b *ir.Builder, source, dest *ir.Value, slice memref.Slice) ParallelInsertSliceOp {
	return ParallelInsertSliceOp{slice.Create(b, ParallelInsertSliceDef, nil, source, dest)}
}

// Collapse makes a [CollapseShapeOp] whose groups have so many dimensions each.
func Collapse(b *ir.Builder, source *ir.Value, lengths ...int) *ir.Value {
	groups := memref.Reassociation(lengths...)
	return CollapseShape(b, withSizes(source, collapsedSizes(shape.Of(source), groups)), groups, source)
}

func collapsedSizes(expanded []int64, reassociation ir.ArrayAttr) []int64 {
	sizes := make([]int64, reassociation.Len())
	for i, s := range shape.Spans(reassociation) {
		sizes[i] = shape.Product(expanded[s.First:s.End])
	}
	return sizes
}

// Expand makes an [ExpandShapeOp] that gives a tensor the sizes, of which so many come from each of its own.
func Expand(b *ir.Builder, source *ir.Value, sizes []memref.Extent, lengths ...int) *ir.Value {
	static := memref.Statics(sizes)
	return ExpandShape(b, withSizes(source, static), memref.Reassociation(lengths...), static, source, memref.Dynamics(sizes)...)
}

// GenerateWith makes a [GenerateOp] whose elements a function builds from their indices.
func GenerateWith(b *ir.Builder, elem ir.Type, sizes []memref.Extent, element func(indices []*ir.Value) *ir.Value) *ir.Value {
	op := Generate(b, ir.TensorOf(elem, memref.Statics(sizes)...), memref.Dynamics(sizes)...)
	buildBody(b, op.Op, element)
	return op.Result()
}

// PadWith makes a [PadOp] that puts one value before and after the elements in each dimension.
func PadWith(b *ir.Builder, source *ir.Value, low, high []memref.Extent, padding *ir.Value) *ir.Value {
	before, after := memref.Statics(low), memref.Statics(high)
	op := Pad(b, withSizes(source, paddedSizes(shape.Of(source), before, after)), before, after, source, memref.Dynamics(low), memref.Dynamics(high)...)
	buildBody(b, op.Op, func([]*ir.Value) *ir.Value { return padding })
	return op.Result()
}

// paddedSizes returns the sizes after padding, which crops where it is negative.
func paddedSizes(sizes, low, high []int64) []int64 {
	padded := make([]int64, len(sizes))
	for i, size := range sizes {
		padded[i] = ir.AddSizes(size, ir.AddSizes(low[i], high[i]))
	}
	return padded
}

func buildBody(b *ir.Builder, op *ir.Op, element func(indices []*ir.Value) *ir.Value) {
	block := op.Regions()[0].AddBlock(slices.Repeat([]ir.Type{ir.Index}, len(shape.Of(op.Result())))...)
	b.Within(block, func() { Yield(b, element(slices.Clone(block.Args()))) })
}
