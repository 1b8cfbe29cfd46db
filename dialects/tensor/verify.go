package tensor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

// Verify implements [ir.Verifier].
func (op EmptyOp) Verify() error { return shape.VerifyDynamicSizes(op.Op, len(op.DynamicSizes())) }

// Verify implements [ir.Verifier].
func (op SplatOp) Verify() error { return shape.VerifyDynamicSizes(op.Op, len(op.DynamicSizes())) }

// Verify implements [ir.Verifier].
func (op GenerateOp) Verify() error { return shape.VerifyDynamicSizes(op.Op, len(op.DynamicExtents())) }

// Verify implements [ir.Verifier].
func (op FromElementsOp) Verify() error {
	if count, _ := ir.ElementCount(typeOf(op.Result())); count != int64(len(op.Elements())) {
		return op.Errorf("has %d elements, which do not fill a '%s'", len(op.Elements()), op.Result().Type())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op PadOp) Verify() error {
	sizes := shape.Of(op.Source())
	if err := cmp.Or(
		shape.VerifyMixed(op.Op, "low", len(sizes), op.StaticLow(), op.Low()),
		shape.VerifyMixed(op.Op, "high", len(sizes), op.StaticHigh(), op.High()),
		shape.VerifySameElements(op.Op),
	); err != nil {
		return err
	}
	if padded := paddedSizes(sizes, op.StaticLow(), op.StaticHigh()); !shape.Refines(shape.Of(op.Result()), padded) {
		return op.Errorf("has type '%s', but its padding gives the sizes %s", op.Result().Type(), sizesText(padded))
	}
	return nil
}

// sizesText returns "[2, ?, 4]".
func sizesText(sizes []int64) string {
	texts := make([]string, len(sizes))
	for i, size := range sizes {
		if texts[i] = "?"; size != ir.Dynamic {
			texts[i] = strconv.FormatInt(size, 10)
		}
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// verifyBody checks a region that computes an element of an op's result from its indices.
func verifyBody(op *ir.Op) error {
	t, body := typeOf(op.Result()), op.Regions()[0].Entry()
	if body == nil || !slices.Equal(ir.TypesOf(body.Args()), slices.Repeat([]ir.Type{ir.Index}, t.Shape.Len())) {
		return op.Errorf("needs a block that takes an index for each of its %d dimensions", t.Shape.Len())
	}
	if yield, ok := ir.Is[YieldOp](body.Last()); !ok || yield.Value().Type() != t.Elem {
		return op.Errorf("needs a body that yields an element of type '%s'", t.Elem)
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op GenerateOp) VerifyRegions() error { return verifyBody(op.Op) }

// VerifyRegions implements [ir.RegionVerifier].
func (op PadOp) VerifyRegions() error { return verifyBody(op.Op) }

// Verify implements [ir.Verifier].
func (op ConcatOp) Verify() error {
	t, along := typeOf(op.Result()), op.Dim()
	switch {
	case len(op.Inputs()) == 0:
		return op.Errorf("needs at least one tensor to join")
	case along < 0 || along >= int64(t.Shape.Len()):
		return op.Errorf("joins along dimension %d, which a tensor of rank %d does not have", along, t.Shape.Len())
	}
	joined := slices.Repeat([]int64{ir.Dynamic}, t.Shape.Len())
	joined[along] = 0
	for _, input := range op.Inputs() {
		part := typeOf(input.Value())
		if part.Shape.Len() != t.Shape.Len() || part.Elem != t.Elem {
			return op.Errorf("has an input of type '%s', whose rank or elements are not those of its result", part)
		}
		for i, size := range part.Shape.Items() {
			switch {
			case int64(i) == along:
				joined[i] = ir.AddSizes(joined[i], size)
			case joined[i] == ir.Dynamic:
				joined[i] = size
			case size != ir.Dynamic && size != joined[i]:
				return op.Errorf("has inputs whose sizes differ in dimension %d", i)
			}
		}
	}
	if expected := ir.TensorOf(t.Elem, joined...); !ir.CompatibleShapes(t, expected) {
		return op.Errorf("has type '%s', but its inputs make a '%s'", t, expected)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExtractOp) Verify() error { return shape.VerifyIndices(op.Op, op.Tensor(), op.Indices()) }

// Verify implements [ir.Verifier].
func (op InsertOp) Verify() error { return shape.VerifyIndices(op.Op, op.Dest(), op.Indices()) }

// Verify implements [ir.Verifier].
func (op GatherOp) Verify() error { return op.selection().verify(op.Op) }

// Verify implements [ir.Verifier].
func (op ScatterOp) Verify() error {
	switch {
	case !op.Unique():
		return op.Errorf("must promise with 'unique' that no coordinates come twice")
	case op.Result().Type() != op.Dest().Type():
		return op.Errorf("must have the type of its destination, '%s'", op.Dest().Type())
	}
	return op.selection().verify(op.Op)
}

// verifySlice checks an op that takes a part out of a whole tensor, or puts one in.
func verifySlice(op *ir.Op, whole, part *ir.Value) error {
	t := typeOf(whole)
	if err := shape.VerifySlice(op, t.Shape.Len(), t.Shape.Len()); err != nil {
		return err
	}
	if _, ok := keptDimensions(op, part); !ok || typeOf(part).Elem != t.Elem {
		sizes, _ := shape.SlicePart(op, shape.Sizes)
		return op.Errorf("needs a slice of type '%s', or that without some sizes of one, but has a '%s'", ir.TensorOf(t.Elem, sizes...), part.Type())
	}
	return shape.VerifyWithin(op, t.Shape.Items())
}

// Verify implements [ir.Verifier].
func (op ExtractSliceOp) Verify() error { return verifySlice(op.Op, op.Source(), op.Result()) }

// Verify implements [ir.Verifier].
func (op InsertSliceOp) Verify() error { return verifySlice(op.Op, op.Dest(), op.Source()) }

// Verify implements [ir.Verifier].
func (op ParallelInsertSliceOp) Verify() error { return InsertSliceOp(op).Verify() }

// Verify implements [ir.Verifier].
func (op CastOp) Verify() error {
	if from, to := op.Source().Type(), op.Result().Type(); ir.ElementOf(from) != ir.ElementOf(to) || !ir.CompatibleShapes(from, to) {
		return shape.IncompatibleCast(op.Op)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error {
	if from, to := op.Source().Type(), op.Result().Type(); ir.BitWidth(ir.ElementOf(from)) != ir.BitWidth(ir.ElementOf(to)) || !ir.CompatibleShapes(from, to) {
		return shape.IncompatibleCast(op.Op)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExpandShapeOp) Verify() error {
	return cmp.Or(shape.VerifyExpansion(op.Op), shape.VerifySameElements(op.Op))
}

// Verify implements [ir.Verifier].
func (op CollapseShapeOp) Verify() error {
	return cmp.Or(shape.VerifyCollapse(op.Op), shape.VerifySameElements(op.Op))
}

// Verify implements [ir.Verifier].
func (op ReshapeOp) Verify() error {
	if t, isRanked := op.Result().Type().(ir.TensorType); isRanked {
		before, sourceIsStatic := ir.ElementCount(op.Source().Type().(ir.Shaped))
		switch after, isStatic := ir.ElementCount(t); {
		case sourceIsStatic && isStatic && before != after:
			return op.Errorf("would make %d elements of %d", after, before)
		case shape.Of(op.Shape())[0] != int64(t.Shape.Len()):
			return op.Errorf("needs a shape operand with the static length %d, the rank of its result", t.Shape.Len())
		}
	}
	return shape.VerifySameElements(op.Op)
}
