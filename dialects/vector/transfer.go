package vector

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// Transfer says which part of a memref or a tensor a [TransferReadOp] or a [TransferWriteOp] touches.
// If the base's elements are vectors, they are the last dimensions of the transferred vector, which Dims leaves out.
type Transfer struct {
	Base    *ir.Value
	Indices []*ir.Value
	// Dims is the permutation map: for each dimension of the vector, the one of the base that it runs
	// along, or [Repeated]. A builder takes nil for the last ones of the base, in order.
	Dims []int
	// InBounds promises, for each of Dims, that the vector stays inside the base. A builder takes nil for no promise.
	// The indices of the base's other dimensions must be in bounds.
	InBounds []bool
	// Mask may be nil. See [Transfer.MaskDims].
	Mask *ir.Value
}

// Repeated stands in [Transfer.Dims] for a dimension along which a read is broadcast.
const Repeated = -1

// AnyTransfer is a [TransferReadOp] or a [TransferWriteOp].
type AnyTransfer interface {
	Maskable
	Transfer() Transfer
	// VectorType returns the type of what is read or written.
	VectorType() ir.VectorType
}

// Transfer implements [AnyTransfer].
func (op TransferReadOp) Transfer() Transfer {
	return transferOf(op.Base(), op.Indices(), op.PermutationMap(), op.InBounds(), op.Mask())
}

// Transfer implements [AnyTransfer].
func (op TransferWriteOp) Transfer() Transfer {
	return transferOf(op.Base(), op.Indices(), op.PermutationMap(), op.InBounds(), op.Mask())
}

// VectorType implements [AnyTransfer].
func (op TransferReadOp) VectorType() ir.VectorType { return TypeOf(op.Result()) }

// VectorType implements [AnyTransfer].
func (op TransferWriteOp) VectorType() ir.VectorType { return TypeOf(op.ValueToStore()) }

func transferOf(base *ir.Value, indices []ir.Use, m ir.AffineMap, inBounds ir.ArrayAttr, mask *ir.Value) Transfer {
	isTrue := func(a ir.Attribute) bool { return a == ir.BoolAttrOf(true) }
	return Transfer{base, ir.ValuesOf(indices), dimsOf(m), lists.Map(inBounds.Items(), isTrue), mask}
}

// dimsOf returns the dimension that each result of a map is, or [Repeated].
func dimsOf(m ir.AffineMap) []int {
	return lists.Map(m.Results.Items(), func(e ir.AffineExpr) int {
		if e.Kind() == ir.AffineDim {
			return e.Position()
		}
		return Repeated
	})
}

// mapOf undoes dimsOf.
func mapOf(inputs int, dims []int) ir.AffineMap {
	return ir.AffineMapOf(inputs, 0, lists.Map(dims, func(d int) ir.AffineExpr {
		if d == Repeated {
			return ir.ConstantExpr(0)
		}
		return ir.DimExpr(d)
	})...)
}

// lastDims returns the last count of so many dimensions.
func lastDims(rank, count int) []int { return lists.Range(rank-count, rank) }

func sizesOf(t ir.Type) []int64 {
	sizes, _ := t.(ir.Shaped).Sizes()
	return sizes
}

// transferRank returns how many dimensions of a vector run along those of a base.
func transferRank(base ir.Type, t ir.VectorType) int {
	elem, _ := ir.ElementOf(base).(ir.VectorType)
	return t.Shape.Len() - elem.Shape.Len()
}

// defaultDims returns the [Transfer.Dims] that the text leaves out, or false if there are none.
func defaultDims(base ir.Type, t ir.VectorType) (dims []int, ok bool) {
	rank, count := len(sizesOf(base)), transferRank(base, t)
	if count < 0 || count > rank {
		return nil, false
	}
	return lastDims(rank, count), true
}

// IsMinorIdentity reports whether the vector runs along the last dimensions of the base, in order.
func (t Transfer) IsMinorIdentity() bool {
	return len(t.Dims) <= len(t.Indices) && slices.Equal(t.Dims, lastDims(len(t.Indices), len(t.Dims)))
}

// IsInBounds reports whether every dimension is promised to be.
func (t Transfer) IsInBounds() bool { return !slices.Contains(t.InBounds, false) }

// MaskDims returns, for each dimension of the mask, the one of the vector that it governs. A mask is in the
// order of the base, and has no dimension for one that is [Repeated]. If that leaves none, it has one lane.
func (t Transfer) MaskDims() []int {
	governed := slices.DeleteFunc(lastDims(len(t.Dims), len(t.Dims)), func(i int) bool { return t.Dims[i] == Repeated })
	slices.SortFunc(governed, func(i, j int) int { return t.Dims[i] - t.Dims[j] })
	return governed
}

// MaskType returns the type that the mask must have, given that of the vector.
func (t Transfer) MaskType(vector ir.VectorType) ir.VectorType {
	if governed := t.MaskDims(); len(governed) > 0 {
		return vectorWith(ir.I1, lists.Pick(dimensionsOf(vector), governed))
	}
	return ir.VectorOf(ir.I1, 1)
}

// TransferRead makes a new [TransferReadOp].
func TransferRead(b *ir.Builder, t ir.VectorType, from Transfer, padding *ir.Value) *ir.Value {
	op := b.Create(TransferReadDef, t, slices.Concat([]*ir.Value{from.Base}, from.Indices, []*ir.Value{padding}, ir.IfPresent(from.Mask))...)
	op.SetOperandGroups(1, int32(len(from.Indices)), 1, int32(len(ir.IfPresent(from.Mask))))
	from.setAttrs(op, t)
	return op.Result()
}

// TransferWrite makes a new [TransferWriteOp], which has a result if the base is a tensor.
func TransferWrite(b *ir.Builder, value *ir.Value, to Transfer) TransferWriteOp {
	op := b.Create(TransferWriteDef, writtenType(to.Base.Type()), slices.Concat([]*ir.Value{value, to.Base}, to.Indices, ir.IfPresent(to.Mask))...)
	op.SetOperandGroups(1, 1, int32(len(to.Indices)), int32(len(ir.IfPresent(to.Mask))))
	to.setAttrs(op, TypeOf(value))
	return TransferWriteOp{op}
}

func (t Transfer) setAttrs(op *ir.Op, vector ir.VectorType) {
	if t.Dims == nil {
		t.Dims, _ = defaultDims(t.Base.Type(), vector)
	}
	if t.InBounds == nil {
		t.InBounds = make([]bool, len(t.Dims))
	}
	op.SetAttr("permutation_map", mapOf(len(t.Indices), t.Dims))
	op.SetAttr("in_bounds", booleansAttr(t.InBounds))
}

func booleansAttr(values []bool) ir.ArrayAttr {
	return arrayAttrOf(values, func(value bool) ir.Attribute { return ir.BoolAttrOf(value) })
}

// Both returns the conjunction of two masks or conditions, where nil stands for true.
func Both(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x == nil || y == nil {
		return cmp.Or(x, y)
	}
	return arith.AndI(b, x, y)
}

// BlockOf returns the transfer, with no mask, that a load or a store of a vector of type t is. It has no
// dimensions if the elements of the base are vectors, and fewer than t if the base has.
func BlockOf(access Access, t ir.VectorType) Transfer {
	block := Transfer{Base: access.Base(), Indices: ir.ValuesOf(StartOf(access))}
	if ir.IsA[ir.VectorType](ir.ElementOf(block.Base.Type())) {
		return block
	}
	for d := max(0, len(block.Indices)-t.Shape.Len()); d < len(block.Indices); d++ {
		block.Dims, block.InBounds = append(block.Dims, d), append(block.InBounds, true)
	}
	return block
}
