package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (MaskedLoadOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[MaskedLoadOp]("load-all", accessAll)}
}

// Patterns implements [rewrite.Canonicalizer].
func (ExpandLoadOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[ExpandLoadOp]("load-all", accessAll)}
}

// Patterns implements [rewrite.Canonicalizer].
func (MaskedStoreOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[MaskedStoreOp]("store-all", accessAll), writeNothing[MaskedStoreOp]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (CompressStoreOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[CompressStoreOp]("store-all", accessAll), writeNothing[CompressStoreOp]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (ScatterOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{writeNothing[ScatterOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (TransferReadOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.SharedPattern[TransferReadOp]("prove-in-bounds", proveInBounds),
		rewrite.SharedPattern[TransferReadOp]("drop-full-mask", dropFullMask),
		rewrite.NewPattern("read-nothing", readNothing),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (TransferWriteOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.SharedPattern[TransferWriteOp]("prove-in-bounds", proveInBounds),
		rewrite.SharedPattern[TransferWriteOp]("drop-full-mask", dropFullMask),
		writeNothing[TransferWriteOp](),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (MaskOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("unmask", unmask),
		rewrite.NewPattern("prove-in-bounds", func(r *rewrite.Rewriter, op MaskOp) rewrite.Result { return proveInBounds(r, op.Masked()) }),
	}
}

// maskedAccess is an op that reads or writes a memref or a tensor, under a mask that may be nil.
type maskedAccess interface {
	Base() *ir.Value
	Mask() *ir.Value
}

// accessAll turns a load or a store of a row into a plain one, if its mask is all true.
func accessAll(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	access, last := op.Typed().(maskedAccess), len(op.Operands())-1
	value, indices := op.Operand(last), ir.ValuesOf(op.Operands()[1:last-1])
	if t := TypeOf(value); !isAll(access.Mask(), true) || t.Shape.Len() != 1 || !isBlockOf(t, access.Base().Type().(ir.MemRefType)) {
		return rewrite.Decline("it may not touch all of a contiguous row")
	}
	if op.Result() != nil {
		return r.Replace(op, Load(&r.Builder, value.Type(), access.Base(), indices...))
	}
	Store(&r.Builder, value, access.Base(), indices...)
	return r.Erase(op)
}

func writeNothing[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.SharedPattern[T]("write-nothing", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if access := op.Typed().(maskedAccess); isAll(access.Mask(), false) {
			return r.Replace(op, access.Base())
		}
		return rewrite.Decline("its mask is not all false")
	})
}

func readNothing(r *rewrite.Rewriter, op TransferReadOp) rewrite.Result {
	if !isAll(op.Mask(), false) || op.Padding().Type() != op.ResultElement() {
		return rewrite.Decline("its mask is not all false")
	}
	return r.Replace(op.Op, Broadcast(&r.Builder, op.Result().Type(), op.Padding()))
}

func dropFullMask(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	t := op.Typed().(AnyTransfer).Transfer()
	if !isAll(t.Mask, true) {
		return rewrite.Decline("it has no mask that is all true")
	}
	t.Mask = nil
	if read, ok := ir.Is[TransferReadOp](op); ok {
		return r.Replace(op, TransferRead(&r.Builder, read.VectorType(), t, read.Padding()))
	}
	return r.Replace(op, TransferWrite(&r.Builder, op.Operand(0), t).Results()...)
}

// proveInBounds marks each dimension of a transfer that is repeated, or has a constant index that leaves room. The op may be nil.
func proveInBounds(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	transfer, ok := ir.Implementer[AnyTransfer](op)
	if !ok {
		return rewrite.Decline("there is no transfer")
	}
	t, dims := transfer.Transfer(), dimensionsOf(transfer.VectorType())
	proven := slices.Clone(t.InBounds)
	for i, d := range t.Dims {
		if d == Repeated {
			proven[i] = true
		} else if index, ok := t.Indices[d].IntConstant(); ok && !index.IsNegative() && !dims[i].isScalable {
			size := sizesOf(t.Base.Type())[d]
			proven[i] = proven[i] || size != ir.Dynamic && index.Signed() <= size-dims[i].size
		}
	}
	if slices.Equal(proven, t.InBounds) {
		return rewrite.Decline("nothing more is known to be in bounds")
	}
	op.SetAttr("in_bounds", booleansAttr(proven))
	r.Revisit(op)
	return rewrite.Applied
}

// unmask removes a mask that is all true, or that holds no op.
func unmask(r *rewrite.Rewriter, op MaskOp) rewrite.Result {
	masked := op.Masked()
	contract, isContract := ir.Is[ContractOp](masked)
	switch {
	case masked == nil && op.Passthru() != nil:
		return r.Replace(op.Op, arith.Select(&r.Builder, op.Mask(), op.yielded()[0], op.Passthru()))
	case masked == nil:
	case !isAll(op.Mask(), true):
		return rewrite.Decline("its mask is not all true")
	case isContract && ir.IsA[ir.FloatType](contract.ResultElement()) && contract.isDotProducts():
		return rewrite.Decline("without the mask the floats would be summed in another order")
	default:
		r.Revisit(masked)
	}
	return r.Inline(op.Op, op.MaskRegion().Entry())
}
