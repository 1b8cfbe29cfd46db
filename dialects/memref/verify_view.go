package memref

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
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

func verifySameSpace(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result().Type(); SpaceOf(from) != SpaceOf(to) {
		return op.Errorf("has different memory spaces in '%s' and '%s'", from, to)
	}
	return nil
}

func verifySameMemory(op *ir.Op) error {
	return cmp.Or(shape.VerifySameElements(op), verifySameSpace(op))
}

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

// Verify implements [ir.Verifier].
func (op CastOp) Verify() error {
	if !canCast(op.Source().Type(), op.Result().Type()) {
		return shape.IncompatibleCast(op.Op)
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
		return shape.IncompatibleCast(op.Op)
	}
	return shape.VerifySameElements(op.Op)
}

// Verify implements [ir.Verifier].
func (op ReinterpretCastOp) Verify() error {
	result := staticGeometry(op.Result())
	if err := cmp.Or(shape.VerifySlice(op.Op, 1, len(result.Sizes)), verifySameMemory(op.Op)); err != nil {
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
	sizes := shape.Of(op.Source())
	if err := cmp.Or(shape.VerifySlice(op.Op, len(sizes), len(sizes)), verifySameMemory(op.Op)); err != nil {
		return err
	}
	if !isStrided(typeOf(op.Source())) || !isStrided(typeOf(op.Result())) {
		return op.Errorf("needs a source and a result with strided layouts")
	}
	whole := op.slice(Arithmetic{}, staticGeometry(op.Source()))
	if _, ok := op.keptDimensions(); !ok || whole.Offset != staticGeometry(op.Result()).Offset {
		return op.Errorf("expected result type '%s' or a rank-reduced version", whole.typeLike(typeOf(op.Result())))
	}
	return shape.VerifyWithin(op.Op, sizes)
}

// Verify implements [ir.Verifier].
func (op TransposeOp) Verify() error {
	source := staticGeometry(op.In())
	if m := op.Permutation(); !m.IsPermutation() || m.Dims != len(source.Sizes) {
		return op.Errorf("expected a permutation of %d dimensions", len(source.Sizes))
	}
	return verifyGeometry(op.Op, op.Apply(Arithmetic{}, source))
}

// verifyReshaped checks the layout of the result of an expand_shape or a collapse_shape.
func verifyReshaped(op *ir.Op) error {
	if expected := Reshaped(op); op.Result().Type() != expected {
		return op.Errorf("expected result type '%s', but found '%s'", expected, op.Result().Type())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExpandShapeOp) Verify() error {
	if err := shape.VerifyExpansion(op.Op); err != nil {
		return err
	}
	for i, size := range shape.Of(op.Result()) {
		if size != ir.Dynamic && size != op.StaticOutputShape()[i] {
			return op.Errorf("has an output shape that differs from its type in dimension %d", i)
		}
	}
	return verifyReshaped(op.Op)
}

// Verify implements [ir.Verifier].
func (op CollapseShapeOp) Verify() error {
	if err := shape.VerifyCollapse(op.Op); err != nil {
		return err
	}
	var types Arithmetic
	source := staticGeometry(op.Src())
	strides := op.Apply(types, source).Strides
	for group, s := range shape.Spans(op.Reassociation()) {
		for i, dense := range types.denseStrides(source.Sizes[s.First:s.End], strides[group])[:s.End-s.First-1] {
			if source.Sizes[s.First+i].Static != 1 && !mayEqual(dense, source.Strides[s.First+i]) && typeOf(op.Src()).Layout != nil {
				return op.Errorf("cannot collapse dimensions that are not contiguous")
			}
		}
	}
	return verifyReshaped(op.Op)
}

// Verify implements [ir.Verifier].
func (op ReshapeOp) Verify() error {
	if result, ok := op.Result().Type().(ir.MemRefType); ok && typeOf(op.Shape()).Shape.Items()[0] != int64(result.Shape.Len()) {
		return op.Errorf("needs a shape operand with the static length %d, the rank of its result", result.Shape.Len())
	}
	return cmp.Or(shape.VerifySameElements(op.Op), verifyRowMajor(op.Op))
}

// Verify implements [ir.Verifier].
func (op ViewOp) Verify() error {
	return cmp.Or(verifyRowMajor(op.Op), verifySameSpace(op.Op), shape.VerifyDynamicSizes(op.Op, len(op.Sizes())))
}
