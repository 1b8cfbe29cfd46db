package vector

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

func verifyIndices(op *ir.Op, base *ir.Value, indices []ir.Use) error {
	if rank := len(sizesOf(base.Type())); len(indices) != rank {
		return op.Errorf("needs %d indices, but has %d", rank, len(indices))
	}
	return nil
}

// verifyAccess checks that a vector is made of the elements of a memref or a tensor.
func verifyAccess(op *ir.Op, base *ir.Value, indices []ir.Use, v *ir.Value) error {
	if ir.ElementOf(base.Type()) != TypeOf(v).Elem {
		return op.Errorf("needs the same element type in '%s' and '%s'", base.Type(), v.Type())
	}
	return verifyIndices(op, base, indices)
}

// verifyWrite checks that an op has a result if it writes to a tensor. The declaration checks its type.
func verifyWrite(op *ir.Op, base *ir.Value) error {
	if ir.IsTensor(base.Type()) && op.Result() == nil {
		return op.Errorf("must give the tensor that it makes")
	}
	return nil
}

func verifyShapes(op *ir.Op, v *ir.Value, others ...*ir.Value) error {
	for _, other := range others {
		if !slices.Equal(ShapeOf(v), ShapeOf(other)) {
			return op.Errorf("needs the same shape in '%s' and '%s'", v.Type(), other.Type())
		}
	}
	return nil
}

// isBlockOf reports whether a vector's rows could be read whole from a memref.
func isBlockOf(t ir.VectorType, base ir.MemRefType) bool {
	strides, _, isStrided := base.StridesAndOffset()
	return t.Shape.Len() <= base.Shape.Len() &&
		(isFixed(t) && laneCount(t) == 1 || isStrided && (len(strides) == 0 || strides[len(strides)-1] == 1))
}

func verifyBlock(op *ir.Op, base *ir.Value, indices []ir.Use, v *ir.Value) error {
	switch t := base.Type().(ir.MemRefType); {
	case !isBlockOf(TypeOf(v), t):
		return op.Errorf("needs a memref with at least the rank of '%s', whose last stride is 1", v.Type())
	case t.Elem == v.Type():
		return verifyIndices(op, base, indices)
	}
	return verifyAccess(op, base, indices, v)
}

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error { return verifyBlock(op.Op, op.Base(), op.Indices(), op.Result()) }

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error {
	return verifyBlock(op.Op, op.Base(), op.Indices(), op.ValueToStore())
}

// Verify implements [ir.Verifier].
func (op MaskedLoadOp) Verify() error {
	return cmp.Or(verifyAccess(op.Op, op.Base(), op.Indices(), op.Result()), verifyShapes(op.Op, op.Result(), op.Mask()))
}

// Verify implements [ir.Verifier].
func (op MaskedStoreOp) Verify() error {
	return cmp.Or(verifyAccess(op.Op, op.Base(), op.Indices(), op.ValueToStore()), verifyShapes(op.Op, op.ValueToStore(), op.Mask()))
}

// Verify implements [ir.Verifier].
func (op ExpandLoadOp) Verify() error {
	return cmp.Or(verifyAccess(op.Op, op.Base(), op.Indices(), op.Result()), verifyShapes(op.Op, op.Result(), op.Mask()))
}

// Verify implements [ir.Verifier].
func (op CompressStoreOp) Verify() error {
	return cmp.Or(verifyAccess(op.Op, op.Base(), op.Indices(), op.ValueToStore()), verifyShapes(op.Op, op.ValueToStore(), op.Mask()))
}

// Verify implements [ir.Verifier].
func (op GatherOp) Verify() error {
	return cmp.Or(verifyAccess(op.Op, op.Base(), op.Offsets(), op.Result()), verifyShapes(op.Op, op.Result(), op.Indices(), op.Mask()))
}

// Verify implements [ir.Verifier].
func (op ScatterOp) Verify() error {
	return cmp.Or(
		verifyAccess(op.Op, op.Base(), op.Offsets(), op.ValueToStore()),
		verifyShapes(op.Op, op.ValueToStore(), op.Indices(), op.Mask()),
		verifyWrite(op.Op, op.Base()))
}

// Verify implements [ir.Verifier].
func (op TypeCastOp) Verify() error {
	from, to := op.Memref().Type().(ir.MemRefType), op.Result().Type().(ir.MemRefType)
	scalars := func(t ir.MemRefType) ir.MemRefType {
		inner, _ := t.Elem.(ir.VectorType)
		return ir.MemRefType{Shape: ir.ListOf(slices.Concat(t.Shape.Items(), inner.Shape.Items())...), Elem: elementOf(t.Elem), Space: t.Space}
	}
	switch {
	case !ir.HasStaticShape(from) || !memref.HasIdentityLayout(from) || !memref.HasIdentityLayout(to):
		return op.Errorf("needs memrefs with static shapes and the identity layout")
	case scalars(from) != scalars(to):
		return op.Errorf("cannot view '%s' as '%s': their scalars, whole shapes and memory spaces must agree", from, to)
	}
	return nil
}

func verifyTransfer(op *ir.Op, indices []ir.Use, m ir.AffineMap) error {
	t, vector := op.Typed().(AnyTransfer).Transfer(), op.Typed().(AnyTransfer).VectorType()
	if err := verifyIndices(op, t.Base, indices); err != nil {
		return err
	}
	switch elem, rank := ir.ElementOf(t.Base.Type()), transferRank(t.Base.Type(), vector); {
	case op.Attr("masked") != nil:
		return op.Errorf("cannot have the attribute 'masked', which 'in_bounds' has replaced")
	case rank < 0:
		return op.Errorf("needs a vector with at least the rank of '%s'", elem)
	case bitsIn(elem) != 0 && bitsIn(vector)%bitsIn(elem) != 0:
		return op.Errorf("needs the %d bits of a row of its vector to be a multiple of the %d of '%s'", bitsIn(vector), bitsIn(elem), elem)
	case m.Dims != len(indices) || m.Results.Len() != rank:
		return op.Errorf("needs a permutation_map from %d dimensions to %d", len(indices), rank)
	case !picksDims(m, true):
		return op.Errorf("needs a permutation_map with no symbols, whose results are different dimensions or 0")
	case len(t.InBounds) != rank:
		return op.Errorf("needs %d booleans for in_bounds, but has %d", rank, len(t.InBounds))
	case t.Mask == nil:
	case holdsVectors(t.Base):
		return op.Errorf("cannot have a mask when the elements are vectors")
	case t.Mask.Type() != t.MaskType(vector):
		return op.Errorf("needs a mask of type '%s'", t.MaskType(vector))
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op TransferReadOp) Verify() error {
	elem := ir.ElementOf(op.Base().Type())
	if _, isForeign := elem.(ir.VectorElement); !isForeign && !ir.IsNumber(elementOf(elem)) && !holdsVectors(op.Base()) {
		return op.Errorf("cannot read elements of type '%s'", elem)
	}
	if op.Padding().Type() != elem {
		return op.Errorf("needs padding of type '%s'", elem)
	}
	return verifyTransfer(op.Op, op.Indices(), op.PermutationMap())
}

// Verify implements [ir.Verifier].
func (op TransferWriteOp) Verify() error {
	if err := verifyTransfer(op.Op, op.Indices(), op.PermutationMap()); err != nil {
		return err
	}
	if slices.Contains(op.Transfer().Dims, Repeated) {
		return op.Errorf("cannot broadcast: each result of its permutation_map must be a dimension")
	}
	return verifyWrite(op.Op, op.Base())
}
