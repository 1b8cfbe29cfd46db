package memref

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
)

// SpaceOf returns the memory space of a ranked or unranked memref type.
func SpaceOf(t ir.Type) ir.Attribute {
	if unranked, ok := t.(ir.UnrankedMemRefType); ok {
		return unranked.Space
	}
	return t.(ir.MemRefType).Space
}

// HasIdentityLayout reports whether the layout of t, as an affine map, is the identity.
func HasIdentityLayout(t ir.MemRefType) bool {
	layout, isStrided := t.Layout.(ir.StridedLayout)
	strides := layout.Strides.Items()
	return t.Layout == nil || isStrided && layout.Offset == 0 && (len(strides) == 0 || len(strides) == 1 && strides[0] == 1)
}

// The checks below compare an op's first operand with its result.

func verifySameElements(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result().Type(); ir.ElementOf(from) != ir.ElementOf(to) {
		return op.Errorf("has different element types in '%s' and '%s'", from, to)
	}
	return nil
}

func verifySameSpace(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result().Type(); SpaceOf(from) != SpaceOf(to) {
		return op.Errorf("has different memory spaces in '%s' and '%s'", from, to)
	}
	return nil
}

func verifySameMemory(op *ir.Op) error { return cmp.Or(verifySameElements(op), verifySameSpace(op)) }

func verifyRowMajor(op *ir.Op) error {
	for _, v := range [...]*ir.Value{op.Operand(0), op.Result()} {
		if t, _ := v.Type().(ir.MemRefType); !HasIdentityLayout(t) {
			return op.Errorf("needs the identity layout, which '%s' does not have", t)
		}
	}
	return nil
}

// verifyGeometry checks that the result's type says exactly what is expected.
func verifyGeometry(op *ir.Op, expected Geometry) error {
	if !staticGeometry(op.Result()).equals(expected) {
		return wrongResult(op, expected)
	}
	return verifySameMemory(op)
}

func wrongResult(op *ir.Op, expected Geometry) error {
	t := typeOf(op.Result())
	return op.Errorf("expected result type '%s', but found '%s'", expected.typeLike(t), t)
}

func incompatibleCast(op *ir.Op) error {
	return op.Errorf("operand type '%s' and result type '%s' are cast incompatible", op.Operand(0).Type(), op.Result().Type())
}

// Verify implements [ir.Verifier].
func (op CastOp) Verify() error {
	if !canCast(op.Source().Type(), op.Result().Type()) {
		return incompatibleCast(op.Op)
	}
	return nil
}

// canCast reports whether a memref.cast may join two memref types.
func canCast(from, to ir.Type) bool {
	if ir.ElementOf(from) != ir.ElementOf(to) || SpaceOf(from) != SpaceOf(to) || !ir.CompatibleShapes(from, to) {
		return false
	}
	a, aIsRanked := from.(ir.MemRefType)
	b, bIsRanked := to.(ir.MemRefType)
	if !aIsRanked || !bIsRanked || a.Layout == b.Layout {
		return aIsRanked || bIsRanked
	}
	x, aIsStrided := GeometryOf(a)
	y, bIsStrided := GeometryOf(b)
	return aIsStrided && bIsStrided && mayEqual(x.Offset, y.Offset) && slices.EqualFunc(x.Strides, y.Strides, mayEqual)
}

func mayEqual(x, y Extent) bool { return x == y || x.Static == ir.Dynamic || y.Static == ir.Dynamic }

// Verify implements [ir.Verifier].
func (op MemorySpaceCastOp) Verify() error {
	from, fromIsRanked := op.Source().Type().(ir.MemRefType)
	to, toIsRanked := op.Result().Type().(ir.MemRefType)
	if fromIsRanked != toIsRanked || from.Shape != to.Shape || from.Layout != to.Layout {
		return incompatibleCast(op.Op)
	}
	return verifySameElements(op.Op)
}

// verifyMixed checks a list of numbers in which operands stand for the dynamic ones.
func verifyMixed(op *ir.Op, what string, length int, static []int64, operands []ir.Use) error {
	switch {
	case len(static) != length:
		return op.Errorf("expected %d %s values, got %d", length, what, len(static))
	case ir.DynamicCount(static) != len(operands):
		return op.Errorf("expected %d dynamic %s values, got %d", ir.DynamicCount(static), what, len(operands))
	case what != "stride" && slices.ContainsFunc(static, isNegative):
		return op.Errorf("has a negative %s", what)
	}
	return nil
}

// verifySlice checks the three lists of a subview, or of a reinterpret_cast, which has the same parts.
func verifySlice(op SubViewOp, offsets, rank int) error {
	return cmp.Or(
		verifyMixed(op.Op, "offset", offsets, op.StaticOffsets(), op.Offsets()),
		verifyMixed(op.Op, "size", rank, op.StaticSizes(), op.Sizes()),
		verifyMixed(op.Op, "stride", rank, op.StaticStrides(), op.Strides()),
		verifySameMemory(op.Op))
}

// Verify implements [ir.Verifier].
func (op ReinterpretCastOp) Verify() error {
	result := staticGeometry(op.Result())
	if err := verifySlice(SubViewOp(op), 1, len(result.Sizes)); err != nil {
		return err
	}
	given := op.Apply(Arithmetic{}, Geometry{})
	if !result.follows(given) {
		return wrongResult(op.Op, given)
	}
	return nil
}

// follows reports whether all that is static in g is static in other too, and the same.
func (g Geometry) follows(other Geometry) bool {
	return slices.EqualFunc(g.Fields(), other.Fields(), func(e, o *Extent) bool { return e.Static == ir.Dynamic || e.Static == o.Static })
}

// Verify implements [ir.Verifier].
func (op SubViewOp) Verify() error {
	shape := typeOf(op.Source()).Shape.Items()
	if err := verifySlice(op, len(shape), len(shape)); err != nil {
		return err
	}
	if !isStrided(typeOf(op.Source())) || !isStrided(typeOf(op.Result())) {
		return op.Errorf("needs a source and a result with strided layouts")
	}
	whole := op.slice(Arithmetic{}, staticGeometry(op.Source()))
	if _, ok := op.keptDimensions(); !ok || whole.Offset != staticGeometry(op.Result()).Offset {
		return op.Errorf("expected result type '%s' or a rank-reduced version", whole.typeLike(typeOf(op.Result())))
	}
	if i := outOfBounds(shape, op.StaticOffsets(), op.StaticSizes(), op.StaticStrides()); i >= 0 {
		return op.Errorf("slice along dimension %d runs out of bounds", i)
	}
	return nil
}

// outOfBounds returns the first dimension that a slice is known to leave, or -1.
func outOfBounds(shape, offsets, sizes, strides []int64) int {
	for i, bound := range shape {
		last := ir.AddSizes(offsets[i], ir.MulSizes(ir.AddSizes(sizes[i], -1), strides[i]))
		if bound != ir.Dynamic && max(offsets[i], last) >= bound {
			return i
		}
	}
	return -1
}

// Verify implements [ir.Verifier].
func (op TransposeOp) Verify() error {
	source := staticGeometry(op.In())
	if m := op.Permutation(); !m.IsPermutation() || m.Dims != len(source.Sizes) {
		return op.Errorf("expected a permutation of %d dimensions", len(source.Sizes))
	}
	return verifyGeometry(op.Op, op.Apply(Arithmetic{}, source))
}

// verifyReassociation checks that some groups of the expanded dimensions make the collapsed ones.
func verifyReassociation(op *ir.Op, reassociation ir.ArrayAttr, collapsed, expanded []int64) error {
	switch {
	case len(collapsed) > len(expanded):
		return op.Errorf("has a collapsed rank of %d, which is above the expanded rank of %d", len(collapsed), len(expanded))
	case reassociation.Len() != len(collapsed):
		return op.Errorf("has %d reassociation groups, but needs %d", reassociation.Len(), len(collapsed))
	case len(collapsed) == 0 && slices.ContainsFunc(expanded, func(size int64) bool { return size != 1 }):
		return op.Errorf("can join a memref of rank 0 only with sizes of one")
	}
	next := 0
	for i, group := range reassociation.Items() {
		first, size := next, int64(1)
		for _, index := range group.(ir.ArrayAttr).Items() {
			if ir.BitsOf(index).Signed() != int64(next) || next == len(expanded) {
				return op.Errorf("reassociation indices must count up from 0 and stay below %d", len(expanded))
			}
			size = ir.MulSizes(size, expanded[next])
			next++
		}
		if slices.Contains(expanded[first:next], ir.Dynamic) {
			size = ir.Dynamic
		}
		if first == next || size != collapsed[i] {
			return op.Errorf("collapsed dimension %d must be the product of its group, and dynamic only if that is", i)
		}
	}
	if len(collapsed) > 0 && next != len(expanded) {
		return op.Errorf("has groups for %d of its %d expanded dimensions", next, len(expanded))
	}
	return nil
}

// verifyReshaped checks the layout of the result of an expand_shape or a collapse_shape.
func verifyReshaped(op *ir.Op, view StridedView) error {
	source, result := typeOf(op.Operand(0)), typeOf(op.Result())
	if HasIdentityLayout(source) {
		if result.Layout != nil {
			return op.Errorf("expected a result with no layout, but found '%s'", result)
		}
		return verifySameMemory(op)
	}
	expected := view.Apply(Arithmetic{}, staticGeometry(op.Operand(0)))
	if expected.Sizes = staticGeometry(op.Result()).Sizes; result != expected.typeLike(source) {
		return wrongResult(op, expected)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExpandShapeOp) Verify() error {
	shape := typeOf(op.Result()).Shape.Items()
	if err := cmp.Or(
		verifyReassociation(op.Op, op.Reassociation(), typeOf(op.Src()).Shape.Items(), shape),
		verifyMixed(op.Op, "size", len(shape), op.StaticOutputShape(), op.OutputShape()),
	); err != nil {
		return err
	}
	for i, size := range shape {
		if size != ir.Dynamic && size != op.StaticOutputShape()[i] {
			return op.Errorf("has an output shape that differs from its type in dimension %d", i)
		}
	}
	return verifyReshaped(op.Op, op)
}

// Verify implements [ir.Verifier].
func (op CollapseShapeOp) Verify() error {
	if err := verifyReassociation(op.Op, op.Reassociation(), typeOf(op.Result()).Shape.Items(), typeOf(op.Src()).Shape.Items()); err != nil {
		return err
	}
	var types Arithmetic
	source := staticGeometry(op.Src())
	strides := op.Apply(types, source).Strides
	for group, s := range spansOf(op.Reassociation()) {
		for i, dense := range types.denseStrides(source.Sizes[s.first:s.end], strides[group])[:s.end-s.first-1] {
			if source.Sizes[s.first+i].Static != 1 && !mayEqual(dense, source.Strides[s.first+i]) && typeOf(op.Src()).Layout != nil {
				return op.Errorf("cannot collapse dimensions that are not contiguous")
			}
		}
	}
	return verifyReshaped(op.Op, op)
}

// Verify implements [ir.Verifier].
func (op ReshapeOp) Verify() error {
	if result, ok := op.Result().Type().(ir.MemRefType); ok && typeOf(op.Shape()).Shape.Items()[0] != int64(result.Shape.Len()) {
		return op.Errorf("needs a shape operand with the static length %d, the rank of its result", result.Shape.Len())
	}
	return cmp.Or(verifySameElements(op.Op), verifyRowMajor(op.Op))
}

// Verify implements [ir.Verifier].
func (op ViewOp) Verify() error {
	return cmp.Or(verifyRowMajor(op.Op), verifySameSpace(op.Op), verifyDynamicSizes(op.Op, len(op.Sizes())))
}
