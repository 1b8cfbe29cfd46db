package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

// Slice is a part of a memref or a tensor. In each dimension it has so many elements, from an offset on, a stride apart.
type Slice struct{ Offsets, Sizes, Strides []Extent }

// Sliced is an op that names a part of an array: a subview, or a tensor op that extracts or inserts a slice.
type Sliced interface {
	// Slice returns the part as the op writes it, so that an operand is dynamic even if it is a constant.
	Slice() Slice
	// KeptDimensions returns the dimension of the slice for each that the part has. The others are of size one.
	KeptDimensions() []int
}

// SliceOf is the [Sliced.Slice] of an op that is declared with the operands and attributes of a subview.
func SliceOf(op *ir.Op) Slice {
	return Slice{Extents(shape.SlicePart(op, shape.Offsets)), Extents(shape.SlicePart(op, shape.Sizes)), Extents(shape.SlicePart(op, shape.Strides))}
}

// Box returns the slice that leaves no gaps. Without offsets, it starts at the first element.
func Box(offsets, sizes []Extent) Slice {
	if offsets == nil {
		offsets = make([]Extent, len(sizes))
	}
	return Slice{offsets, sizes, slices.Repeat([]Extent{Known(1)}, len(sizes))}
}

// Folded returns the slice with each value that is a constant made static.
func (s Slice) Folded() Slice {
	return Slice{FoldExtents(s.Offsets), FoldExtents(s.Sizes), FoldExtents(s.Strides)}
}

// Equals reports whether two slices are written alike.
func (s Slice) Equals(other Slice) bool {
	return slices.Equal(s.Offsets, other.Offsets) && slices.Equal(s.Sizes, other.Sizes) && slices.Equal(s.Strides, other.Strides)
}

// MayFit reports whether the verifier accepts the slice in an array of some sizes.
func (s Slice) MayFit(sizes []int64) bool {
	offsets, counts := Statics(s.Offsets), Statics(s.Sizes)
	return !slices.ContainsFunc(offsets, shape.IsNegative) && !slices.ContainsFunc(counts, shape.IsNegative) &&
		shape.OutOfBounds(sizes, offsets, counts, Statics(s.Strides)) < 0
}

// Create makes an op that takes some arrays and then the slice, with no result if the type is nil.
func (s Slice) Create(b *ir.Builder, def *ir.OpDef, result ir.Type, arrays ...*ir.Value) *ir.Op {
	op, groups := b.Create(def, result, arrays...), slices.Repeat([]int32{1}, len(arrays))
	for part, extents := range [...][]Extent{s.Offsets, s.Sizes, s.Strides} {
		values := Dynamics(extents)
		op.SetAttrAt(part, ir.DenseArrayAttr{Elem: ir.I64, List: ir.ListOf(Statics(extents)...)})
		op.AddOperands(values...)
		groups = append(groups, int32(len(values)))
	}
	op.SetOperandGroups(groups...)
	return op
}

// within returns the geometry of the slice in an array.
func (s Slice) within(a Arithmetic, array Geometry) Geometry {
	g := Geometry{array.Offset, s.Sizes, make([]Extent, len(s.Strides))}
	for i, offset := range s.Offsets {
		g.Offset = a.Add(g.Offset, a.Mul(offset, array.Strides[i]))
		g.Strides[i] = a.Mul(s.Strides[i], array.Strides[i])
	}
	return g
}

// TypeIn returns the type of a subview of a strided memref that has the kept dimensions of the slice, or all if kept is nil.
func (s Slice) TypeIn(t ir.MemRefType, kept []int) ir.MemRefType {
	array, _ := GeometryOf(t)
	g := s.within(Arithmetic{}, array)
	if kept != nil {
		g = g.pick(kept)
	}
	return g.typeLike(t)
}

// ViewSlice builds a subview, with the type that [Slice.TypeIn] gives.
func ViewSlice(b *ir.Builder, source *ir.Value, s Slice, kept []int) *ir.Value {
	return s.Create(b, SubViewDef, s.TypeIn(typeOf(source), kept), source).Result()
}

// Slice implements [Sliced].
func (op SubViewOp) Slice() Slice { return SliceOf(op.Op) }

// KeptDimensions implements [Sliced].
func (op SubViewOp) KeptDimensions() []int {
	kept, _ := op.keptDimensions()
	return kept
}
