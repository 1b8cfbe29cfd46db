package vector

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// verifyResult checks that an op's first result has the type that its operands and attributes call for.
func verifyResult(op *ir.Op, want ir.Type) error {
	if got := op.Result().Type(); got != want {
		return op.Errorf("must give '%s', not '%s'", want, got)
	}
	return nil
}

// elementOf returns the type of the elements of a vector, and any other type itself.
func elementOf(t ir.Type) ir.Type {
	if vector, ok := t.(ir.VectorType); ok {
		return vector.Elem
	}
	return t
}

// verifyElements checks that some values are, or are vectors of, one type of scalar.
func verifyElements(op *ir.Op, values ...*ir.Value) error {
	for _, v := range values[1:] {
		if a, b := values[0].Type(), v.Type(); elementOf(a) != elementOf(b) {
			return op.Errorf("needs the same element type in '%s' and '%s'", a, b)
		}
	}
	return nil
}

// verifyPosition checks a position in a vector, and returns the type of what is there.
func verifyPosition(op *ir.Op, t ir.VectorType, static []int64, dynamic []ir.Use) (ir.Type, error) {
	if len(static) > t.Shape.Len() {
		return nil, op.Errorf("has a position of %d indices in a vector of rank %d", len(static), t.Shape.Len())
	}
	if count := ir.DynamicCount(static); count != len(dynamic) {
		return nil, op.Errorf("has %d operands for %d dynamic indices", len(dynamic), count)
	}
	for i, index := range static {
		if size := t.Shape.Items()[i]; index != ir.Dynamic && (index < PoisonIndex || index >= size) {
			return nil, op.Errorf("has %d as index #%d, which must be below %d, and not negative unless it is -1 for poison", index, i, size)
		}
	}
	return partType(t, len(static)), nil
}

// Verify implements [ir.Verifier]. A vector of one lane may stand for a scalar result.
func (op ExtractOp) Verify() error {
	part, err := verifyPosition(op.Op, TypeOf(op.Source()), op.StaticPosition(), op.DynamicPosition())
	got, single := op.Result().Type(), ir.VectorOf(TypeOf(op.Source()).Elem, 1)
	if err != nil || part == single.Elem && got == single || part == single && got == single.Elem {
		return err
	}
	return verifyResult(op.Op, part)
}

// Verify implements [ir.Verifier].
func (op InsertOp) Verify() error {
	part, err := verifyPosition(op.Op, TypeOf(op.Dest()), op.StaticPosition(), op.DynamicPosition())
	if got := op.ValueToStore().Type(); err == nil && got != part {
		return op.Errorf("must be given '%s' for that position, not '%s'", part, got)
	}
	return err
}

// verifySlice checks the ranges of a slice of the leading dimensions of a vector.
func verifySlice(op *ir.Op, whole ir.Type, offsets []int64, part []dimension, strides ir.ArrayAttr) error {
	if strides != unitStrides(strides.Len()) {
		return op.Errorf("must have strides of 1")
	}
	for i, d := range dimensionsOf(whole)[:len(offsets)] {
		switch size := part[i].size; {
		case offsets[i] < 0 || size < 1 || size > d.size || offsets[i] > d.size-size:
			return op.Errorf("has %d elements from offset %d in dimension %d, whose size is %d", size, offsets[i], i, d.size)
		case part[i].isScalable != d.isScalable, d.isScalable && size != d.size:
			return op.Errorf("must take all of dimension %d if that is scalable, and a fixed part of it if not", i)
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExtractStridedSliceOp) Verify() error {
	t, offsets, sizes := TypeOf(op.Source()), integersIn(op.Offsets()), integersIn(op.Sizes())
	if len(sizes) != len(offsets) || op.Strides().Len() != len(offsets) || len(offsets) > t.Shape.Len() {
		return op.Errorf("must have as many offsets as sizes and strides, and at most %d", t.Shape.Len())
	}
	part := sliceType(t, sizes)
	if err := verifySlice(op.Op, t, offsets, dimensionsOf(part), op.Strides()); err != nil {
		return err
	}
	return verifyResult(op.Op, part)
}

// Verify implements [ir.Verifier].
func (op InsertStridedSliceOp) Verify() error {
	part, whole := dimensionsOf(op.ValueToStore().Type()), dimensionsOf(op.Dest().Type())
	switch {
	case len(part) > len(whole):
		return op.Errorf("cannot put a vector of rank %d into one of rank %d", len(part), len(whole))
	case op.Offsets().Len() != len(whole) || op.Strides().Len() != len(part):
		return op.Errorf("must have %d offsets and %d strides", len(whole), len(part))
	}
	leading := slices.Repeat([]dimension{{size: 1}}, len(whole)-len(part))
	if err := verifySlice(op.Op, op.Dest().Type(), op.Origin(), append(leading, part...), op.Strides()); err != nil {
		return err
	}
	return verifyElements(op.Op, op.ValueToStore(), op.Dest())
}

func verifyLaneCount(op *ir.Op, v *ir.Value, count int) error {
	if laneCount(TypeOf(v)) != int64(count) {
		return op.Errorf("has %d elements for '%s'", count, v.Type())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op FromElementsOp) Verify() error {
	return verifyLaneCount(op.Op, op.Result(), len(op.Elements()))
}

// Verify implements [ir.Verifier].
func (op ToElementsOp) Verify() error { return verifyLaneCount(op.Op, op.Source(), len(op.Results())) }

// canBroadcast reports whether each dimension of one type is one, or is that of another, counting from the last.
func canBroadcast(from, to ir.Type) bool {
	source, result := dimensionsOf(from), dimensionsOf(to)
	return len(source) <= len(result) && slices.EqualFunc(source, result[len(result)-len(source):], func(a, b dimension) bool {
		return a == b || a == dimension{size: 1}
	})
}

// Verify implements [ir.Verifier].
func (op BroadcastOp) Verify() error {
	if from, to := op.Source().Type(), op.Result().Type(); !canBroadcast(from, to) {
		return op.Errorf("cannot stretch '%s' to '%s': it may only gain leading dimensions, and repeat those of size 1", from, to)
	}
	return verifyElements(op.Op, op.Source(), op.Result())
}

func scalableCount(t ir.VectorType) int {
	return len(slices.DeleteFunc(dimensionsOf(t), func(d dimension) bool { return !d.isScalable }))
}

// Verify implements [ir.Verifier].
func (op ShapeCastOp) Verify() error {
	if from, to := TypeOf(op.Source()), TypeOf(op.Result()); laneCount(from) != laneCount(to) || scalableCount(from) != scalableCount(to) {
		return op.Errorf("cannot change the number of elements, as from '%s' to '%s'", from, to)
	}
	return verifyElements(op.Op, op.Source(), op.Result())
}

// bitsIn returns the width of a scalar, or of a row of a vector.
func bitsIn(t ir.Type) int64 {
	elem := elementOf(t)
	bits := int64(ir.BitWidth(elem))
	if layout, ok := ir.LayoutOf(elem); ok && !ir.IsNumber(elem) {
		bits = 8 * layout.Size
	}
	if dims := dimensionsOf(t); len(dims) > 0 {
		return ir.MulSizes(bits, dims[len(dims)-1].size)
	}
	return bits
}

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error {
	from, to := ShapeOf(op.Source()), ShapeOf(op.Result())
	switch leading := max(len(from)-1, 0); {
	case len(from) != len(to) || !slices.Equal(from[:leading], to[:leading]):
		return op.Errorf("can change only the size of the last dimension")
	case bitsIn(op.Source().Type()) != bitsIn(op.Result().Type()):
		return op.Errorf("cannot make a row of %d bits from one of %d", bitsIn(op.Result().Type()), bitsIn(op.Source().Type()))
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op TransposeOp) Verify() error {
	t := TypeOf(op.Vector())
	rank := t.Shape.Len()
	if !slices.EqualFunc(slices.Sorted(slices.Values(op.Permutation())), lastDims(rank, rank), func(a int64, b int) bool { return a == int64(b) }) {
		return op.Errorf("must list each of %d dimensions once, not %v", rank, op.Permutation())
	}
	return verifyResult(op.Op, transposedType(t, op.Permutation()))
}

// Verify implements [ir.Verifier].
func (op ShuffleOp) Verify() error {
	v1, v2 := TypeOf(op.V1()), TypeOf(op.V2())
	if v1.Shape.Len() != v2.Shape.Len() || shuffledType(v1, 1) != shuffledType(v2, 1) {
		return op.Errorf("needs operands that differ at most in their first size, not '%s' and '%s'", v1, v2)
	}
	if len(op.Mask()) == 0 {
		return op.Errorf("must pick something")
	}
	for _, index := range op.Mask() {
		if index < PoisonIndex || index-leadingSize(op.V1()) >= leadingSize(op.V2()) {
			return op.Errorf("cannot pick %d from %d and %d", index, leadingSize(op.V1()), leadingSize(op.V2()))
		}
	}
	return verifyResult(op.Op, shuffledType(v1, len(op.Mask())))
}

func verifyScalablePart(op *ir.Op, part, whole *ir.Value, position int64) error {
	if position%ShapeOf(part)[0] != 0 {
		return op.Errorf("must have a position that is a multiple of %d", ShapeOf(part)[0])
	}
	return verifyElements(op, part, whole)
}

// Verify implements [ir.Verifier].
func (op ScalableExtractOp) Verify() error {
	return verifyScalablePart(op.Op, op.Result(), op.Source(), op.Pos())
}

// Verify implements [ir.Verifier].
func (op ScalableInsertOp) Verify() error {
	return verifyScalablePart(op.Op, op.ValueToStore(), op.Dest(), op.Pos())
}

// boundedDimensions returns what the bounds of a mask apply to. A mask of rank 0 has one bound.
func boundedDimensions(op *ir.Op, bounds int) ([]dimension, error) {
	dims := dimensionsOf(op.Result().Type())
	if len(dims) == 0 {
		dims = []dimension{{size: 1}}
	}
	if bounds != len(dims) {
		return nil, op.Errorf("needs %d bounds for '%s', but has %d", len(dims), op.Result().Type(), bounds)
	}
	return dims, nil
}

// Verify implements [ir.Verifier].
func (op CreateMaskOp) Verify() error {
	_, err := boundedDimensions(op.Op, len(op.Bounds()))
	return err
}

// Verify implements [ir.Verifier].
func (op ConstantMaskOp) Verify() error {
	bounds := op.MaskDimSizes()
	dims, err := boundedDimensions(op.Op, len(bounds))
	for i, d := range dims {
		switch bound := bounds[i]; {
		case bound < 0 || bound > d.size:
			return op.Errorf("has a bound of %d for a dimension of size %d", bound, d.size)
		case d.isScalable && bound != 0 && bound != d.size:
			return op.Errorf("must set all of a scalable dimension, or none")
		case (bound == 0) != (bounds[0] == 0):
			return op.Errorf("must have only bounds of 0 if it has one")
		}
	}
	return err
}

// Verify implements [ir.Verifier].
func (op MaskOp) Verify() error {
	block := op.MaskRegion().Entry()
	if block == nil || len(block.Args()) > 0 {
		return op.Errorf("must have a block, with no arguments")
	}
	if _, ok := ir.Is[YieldOp](block.Last()); !ok {
		return op.Errorf("must end with 'vector.yield'")
	}
	masked := op.Masked()
	_, isMaskable := ir.Implementer[Maskable](masked)
	_, isRead := ir.Is[TransferReadOp](masked)
	switch {
	case masked != nil && masked != block.First():
		return op.Errorf("can mask only one op")
	case masked != nil && !isMaskable:
		return op.Errorf("cannot mask '%s'", masked.Name())
	case masked != nil && !slices.Equal(op.yielded(), masked.Results()):
		return op.Errorf("must yield the results of the op that it masks")
	case !ir.HaveSameTypes(block.Last().Operands(), op.Results()):
		return op.Errorf("must have results of the types that it yields, %v", ir.TypesOf(op.yielded()))
	case op.Passthru() == nil:
	case masked != nil && !isRead:
		return op.Errorf("cannot have a passthru for '%s'", masked.Name())
	case len(op.Results()) != 1 || op.Passthru().Type() != op.Result().Type():
		return op.Errorf("must have one result, of the type of its passthru")
	case masked == nil && ir.BoolOfShape(op.Result().Type()) != op.Mask().Type():
		return op.Errorf("needs a mask with the shape of its passthru")
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op MaskOp) VerifyRegions() error {
	if masked, ok := ir.Implementer[Maskable](op.Masked()); ok && masked.MaskType() != op.Mask().Type() {
		return op.Errorf("needs a mask of type '%s' for '%s'", masked.MaskType(), op.Masked().Name())
	}
	return nil
}
