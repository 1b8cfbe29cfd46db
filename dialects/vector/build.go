package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// PoisonIndex gives poison, in a position or in the mask of a shuffle.
const PoisonIndex = -1

// partType returns the type of what a position of some length picks from a vector.
func partType(t ir.VectorType, length int) ir.Type {
	return vectorOrScalar(t.Elem, dimensionsOf(t)[length:])
}

// Extract makes a new [ExtractOp] with a constant position.
func Extract(b *ir.Builder, source *ir.Value, position ...int64) *ir.Value {
	op := ExtractOp{b.Create(ExtractDef, partType(TypeOf(source), len(position)), source)}
	op.SetStaticPosition(position)
	return op.Result()
}

// Insert makes a new [InsertOp] with a constant position.
func Insert(b *ir.Builder, value, dest *ir.Value, position ...int64) *ir.Value {
	op := InsertOp{b.Create(InsertDef, dest.Type(), value, dest)}
	op.SetStaticPosition(position)
	return op.Result()
}

// ExtractAt is [Extract] with a position of which any part may be a value.
func ExtractAt(b *ir.Builder, source *ir.Value, position ...memref.Extent) *ir.Value {
	static, dynamic := splitPosition(TypeOf(source), position)
	part := Extract(b, source, static...)
	part.Op().AddOperands(dynamic...)
	return part
}

// InsertAt is [Insert] with a position of which any part may be a value.
func InsertAt(b *ir.Builder, value, dest *ir.Value, position ...memref.Extent) *ir.Value {
	static, dynamic := splitPosition(TypeOf(dest), position)
	result := Insert(b, value, dest, static...)
	result.Op().AddOperands(dynamic...)
	return result
}

// splitPosition gives [PoisonIndex] for a number that is out of bounds, as no op may have that.
func splitPosition(t ir.VectorType, position []memref.Extent) (static []int64, dynamic []*ir.Value) {
	for i, e := range position {
		switch {
		case e.Static == ir.Dynamic:
			dynamic = append(dynamic, e.Value)
		case e.Static < 0 || e.Static >= t.Shape.Items()[i]:
			e.Static = PoisonIndex
		}
		static = append(static, e.Static)
	}
	return static, dynamic
}

func joinPosition(static []int64, dynamic []ir.Use) []memref.Extent {
	return memref.FoldExtents(memref.Extents(static, dynamic))
}

// Position returns the whole position. Operands that are constants count as static, and may be out of bounds.
func (op ExtractOp) Position() []memref.Extent {
	return joinPosition(op.StaticPosition(), op.DynamicPosition())
}

// Position is like [ExtractOp.Position].
func (op InsertOp) Position() []memref.Extent {
	return joinPosition(op.StaticPosition(), op.DynamicPosition())
}

func unitStrides(count int) ir.ArrayAttr { return integersAttr(slices.Repeat([]int64{1}, count)) }

func sliceType(t ir.VectorType, sizes []int64) ir.VectorType {
	t.Shape = ir.ListOf(slices.Concat(sizes, t.Shape.Items()[len(sizes):])...)
	return t
}

// ExtractStridedSlice makes a new [ExtractStridedSliceOp]. The offsets and sizes are of the leading dimensions.
func ExtractStridedSlice(b *ir.Builder, source *ir.Value, offsets, sizes []int64) *ir.Value {
	op := ExtractStridedSliceOp{b.Create(ExtractStridedSliceDef, sliceType(TypeOf(source), sizes), source)}
	op.SetOffsets(integersAttr(offsets))
	op.SetSizes(integersAttr(sizes))
	op.SetStrides(unitStrides(len(sizes)))
	return op.Result()
}

// InsertStridedSlice makes a new [InsertStridedSliceOp], with an offset for each dimension of dest.
func InsertStridedSlice(b *ir.Builder, value, dest *ir.Value, offsets []int64) *ir.Value {
	op := InsertStridedSliceOp{b.Create(InsertStridedSliceDef, dest.Type(), value, dest)}
	op.SetOffsets(integersAttr(offsets))
	op.SetStrides(unitStrides(len(ShapeOf(value))))
	return op.Result()
}

// Origin returns where the slice starts, in every dimension of the source. Strides are always one.
func (op ExtractStridedSliceOp) Origin() []int64 {
	origin := make([]int64, len(ShapeOf(op.Source())))
	copy(origin, integersIn(op.Offsets()))
	return origin
}

// Origin returns where the slice starts, in every dimension of the destination. The value lies along the last ones.
func (op InsertStridedSliceOp) Origin() []int64 { return integersIn(op.Offsets()) }

// ToElements makes a new [ToElementsOp], and returns its results.
func ToElements(b *ir.Builder, source *ir.Value) []*ir.Value {
	op := ToElementsOp{b.Create(ToElementsDef, nil, source)}
	op.addResults()
	return op.Results()
}

func (op ToElementsOp) addResults() {
	t := TypeOf(op.Source())
	for range laneCount(t) {
		op.AddResult(t.Elem)
	}
}

// laneCount returns how many elements a vector has, or [ir.Dynamic] if that overflows.
func laneCount(t ir.VectorType) int64 {
	count, _ := ir.ElementCount(t)
	return count
}

func transposedType(t ir.VectorType, permutation []int64) ir.VectorType {
	return vectorWith(t.Elem, lists.Pick(dimensionsOf(t), permutation))
}

// Transpose makes a new [TransposeOp]. Dimension i of the result is dimension permutation[i] of v.
func Transpose(b *ir.Builder, v *ir.Value, permutation ...int64) *ir.Value {
	op := TransposeOp{b.Create(TransposeDef, transposedType(TypeOf(v), permutation), v)}
	op.SetPermutation(permutation)
	return op.Result()
}

func shuffledType(t ir.VectorType, length int) ir.VectorType {
	shape := t.Shape.Items()
	return ir.VectorOf(t.Elem, slices.Concat([]int64{int64(length)}, shape[min(1, len(shape)):])...)
}

// Shuffle makes a new [ShuffleOp].
func Shuffle(b *ir.Builder, v1, v2 *ir.Value, mask ...int64) *ir.Value {
	op := ShuffleOp{b.Create(ShuffleDef, shuffledType(TypeOf(v1), len(mask)), v1, v2)}
	op.SetMask(mask)
	return op.Result()
}

// ShuffleBy is [Shuffle] for a mask of some length that a function gives.
func ShuffleBy(b *ir.Builder, v1, v2 *ir.Value, length int64, source func(lane int64) int64) *ir.Value {
	mask := make([]int64, length)
	for lane := range length {
		mask[lane] = source(lane)
	}
	return Shuffle(b, v1, v2, mask...)
}

func outerProductType(lhs, rhs ir.Type) ir.VectorType {
	return vectorWith(ir.ElementOf(lhs), slices.Concat(dimensionsOf(lhs), dimensionsOf(rhs)))
}

// OuterProduct makes a new [OuterProductOp]. The accumulator may be nil.
func OuterProduct(b *ir.Builder, kind Kind, lhs, rhs, acc *ir.Value) *ir.Value {
	op := OuterProductOp{b.Create(OuterProductDef, outerProductType(lhs.Type(), rhs.Type()), lhs, rhs)}
	op.AddOperands(ir.IfPresent(acc)...)
	op.SetKind(kind)
	return op.Result()
}

// IsFused reports whether each product is added to the accumulator with one rounding.
func (op OuterProductOp) IsFused() bool {
	return op.Acc() != nil && op.Kind() == Add && ir.IsA[ir.FloatType](TypeOf(op.LHS()).Elem)
}

// writtenType returns the type of what a write to base gives: nil unless that is a tensor.
func writtenType(base ir.Type) ir.Type {
	if ir.IsA[ir.TensorType](base) {
		return base
	}
	return nil
}

// Scatter makes a new [ScatterOp]. It returns the new tensor, or nil if base is a memref.
func Scatter(b *ir.Builder, base *ir.Value, offsets []*ir.Value, indices, mask, value *ir.Value) *ir.Value {
	return b.Create(ScatterDef, writtenType(base.Type()), slices.Concat([]*ir.Value{base}, offsets, []*ir.Value{indices, mask, value})...).Result()
}
