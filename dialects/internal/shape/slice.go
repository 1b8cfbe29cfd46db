// Package shape holds what the memref and tensor dialects have in common: the declarations and rules of
// slices, of reshapes that group dimensions, and of subscripts and sizes.
package shape

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
)

// The parts of a slice. Each is the attribute of that number, with one of the op's last three groups of operands.
const (
	Offsets = iota
	Sizes
	Strides
	sliceParts
)

// SliceFormat is the text of a slice.
const SliceFormat = "`` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) " +
	"custom<DynamicIndexList>($strides, $static_strides)"

// The declarations of a slice.
var (
	SliceOperands = slices.Concat(ir.Many(ir.IndexLike, "offsets"), ir.Many(ir.IndexLike, "sizes"), ir.Many(ir.IndexLike, "strides"))
	SliceAttrs    = []ir.AttrDef{
		{Name: "static_offsets", Kind: ir.I64ArrayKind},
		{Name: "static_sizes", Kind: ir.I64ArrayKind},
		{Name: "static_strides", Kind: ir.I64ArrayKind},
	}
)

// SlicePart returns one list of an op's slice, and the operands for which each [ir.Dynamic] stands.
func SlicePart(op *ir.Op, part int) (static []int64, operands []ir.Use) {
	return op.AttrAt(part).(ir.DenseArrayAttr).Items(), op.OperandGroup(len(op.Def().Operands) - sliceParts + part)
}

// IsNegative reports whether n is known, and below zero.
func IsNegative(n int64) bool { return n < 0 && n != ir.Dynamic }

// VerifyMixed checks a list of numbers in which operands stand for the dynamic ones.
func VerifyMixed(op *ir.Op, what string, length int, static []int64, operands []ir.Use) error {
	switch {
	case len(static) != length:
		return op.Errorf("expected %d %s values, got %d", length, what, len(static))
	case ir.DynamicCount(static) != len(operands):
		return op.Errorf("expected %d dynamic %s values, got %d", ir.DynamicCount(static), what, len(operands))
	}
	return nil
}

// verifySizes is [VerifyMixed] for numbers that cannot be negative.
func verifySizes(op *ir.Op, what string, length int, static []int64, operands []ir.Use) error {
	if slices.ContainsFunc(static, IsNegative) {
		return op.Errorf("has a negative %s", what)
	}
	return VerifyMixed(op, what, length, static, operands)
}

// VerifySlice checks that an op has so many offsets, and a size and a stride for each dimension.
func VerifySlice(op *ir.Op, offsetCount, rank int) error {
	offsets, dynamicOffsets := SlicePart(op, Offsets)
	sizes, dynamicSizes := SlicePart(op, Sizes)
	strides, dynamicStrides := SlicePart(op, Strides)
	return cmp.Or(
		verifySizes(op, "offset", offsetCount, offsets, dynamicOffsets),
		verifySizes(op, "size", rank, sizes, dynamicSizes),
		VerifyMixed(op, "stride", rank, strides, dynamicStrides))
}

// VerifyWithin checks that an op's slice is not known to leave a shape.
func VerifyWithin(op *ir.Op, shape []int64) error {
	offsets, _ := SlicePart(op, Offsets)
	sizes, _ := SlicePart(op, Sizes)
	strides, _ := SlicePart(op, Strides)
	if i := OutOfBounds(shape, offsets, sizes, strides); i >= 0 {
		return op.Errorf("slice along dimension %d runs out of bounds", i)
	}
	return nil
}

// OutOfBounds returns the first dimension that a slice is known to leave, or -1.
func OutOfBounds(shape, offsets, sizes, strides []int64) int {
	for i, bound := range shape {
		last := ir.AddSizes(offsets[i], ir.MulSizes(ir.AddSizes(sizes[i], -1), strides[i]))
		if bound != ir.Dynamic && max(offsets[i], last) >= bound {
			return i
		}
	}
	return -1
}

// KeptDimensions returns the dimension of a slice for each of a result of some rank, or false if the result
// does not come from dropping some of size one. Where there is a choice, the first are dropped.
func KeptDimensions(sizes []int64, rank int, matches func(ofSlice, ofResult int) bool) (kept []int, ok bool) {
	kept = make([]int, rank)
	for i, size := range slices.Backward(sizes) {
		if rank > 0 && matches(i, rank-1) {
			rank--
			kept[rank] = i
		} else if size != 1 {
			return nil, false
		}
	}
	return kept, rank == 0
}
