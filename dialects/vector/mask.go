package vector

import "github.com/ksc/ksc/ir"

// Maskable is an op that a [MaskOp] may hold. A lane that is masked off is not read, written or
// combined. Where the op has an accumulator, such a lane leaves that as it is.
type Maskable interface {
	// MaskType returns the type of the mask that the op takes.
	MaskType() ir.VectorType
}

func maskLike(v *ir.Value) ir.VectorType { return ir.BoolOfShape(v.Type()).(ir.VectorType) }

// MaskType implements [Maskable].
func (op ReductionOp) MaskType() ir.VectorType { return maskLike(op.Vector()) }

// MaskType implements [Maskable].
func (op MultiReductionOp) MaskType() ir.VectorType { return maskLike(op.Source()) }

// MaskType implements [Maskable].
func (op OuterProductOp) MaskType() ir.VectorType { return maskLike(op.Result()) }

// MaskType implements [Maskable]: it has a dimension for each iterator.
func (op ContractOp) MaskType() ir.VectorType { return vectorWith(ir.I1, op.iterationSpace()) }

// MaskType implements [Maskable].
func (op GatherOp) MaskType() ir.VectorType { return maskLike(op.Indices()) }

// MaskType implements [Maskable].
func (op TransferReadOp) MaskType() ir.VectorType { return op.Transfer().MaskType(op.VectorType()) }

// MaskType implements [Maskable].
func (op TransferWriteOp) MaskType() ir.VectorType { return op.Transfer().MaskType(op.VectorType()) }

// Mask makes a new [MaskOp], and moves into it an op whose results are not yet used. Passthru may be nil.
func Mask(b *ir.Builder, mask, passthru *ir.Value, masked *ir.Op) MaskOp {
	op := MaskOp{b.Create(MaskDef, nil, mask)}
	op.AddOperands(ir.IfPresent(passthru)...)
	for _, result := range masked.Results() {
		op.AddResult(result.Type())
	}
	b.Within(op.MaskRegion().AddBlock(), func() { masked.MoveBefore(Yield(b, masked.Results()...).Op) })
	return op
}

// Masked returns the op that is masked, or nil if there is only a yield. A lane of the result that is masked
// off is that of the passthru, if there is one.
func (op MaskOp) Masked() *ir.Op { return op.MaskRegion().Entry().Last().Prev() }

func (op MaskOp) yielded() []*ir.Value { return ir.ValuesOf(op.MaskRegion().Entry().Last().Operands()) }

// MaskAround returns the mask of the [MaskOp] that holds an op, or nil if none does.
func MaskAround(op *ir.Op) *ir.Value {
	if holder, ok := ir.Is[MaskOp](op.Parent()); ok {
		return holder.Mask()
	}
	return nil
}
