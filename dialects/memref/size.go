package memref

import (
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

// Sizer is an op that can say how large its first result is.
type Sizer interface {
	// ResultSize returns a size that the result's type leaves open. It is dynamic, with no value, if that would take new ops.
	ResultSize(dimension int) Extent
}

// KnownSize returns a size of a memref or a tensor, as far as its type or the op that made it says.
func KnownSize(v *ir.Value, dimension int64) Extent {
	sizes := shape.Of(v)
	if dimension < 0 || dimension >= int64(len(sizes)) {
		return Known(ir.Dynamic)
	}
	if sizer, ok := ir.Implementer[Sizer](v.Op()); ok && sizes[dimension] == ir.Dynamic {
		return sizer.ResultSize(int(dimension))
	}
	return Known(sizes[dimension])
}

// ExtentAt returns one of the [Extents] of a list, which is static if its operand is a constant.
func ExtentAt(static []int64, operands []ir.Use, i int) Extent {
	if static[i] != ir.Dynamic {
		return Known(static[i])
	}
	return ExtentOf(operands[ir.DynamicCount(static[:i])].Value())
}

// ResultSize implements [Sizer].
func (op AllocOp) ResultSize(i int) Extent {
	return ExtentAt(shape.Of(op.Result()), op.DynamicSizes(), i)
}

// ResultSize implements [Sizer].
func (op AllocaOp) ResultSize(i int) Extent { return AllocOp(op).ResultSize(i) }

// ResultSize implements [Sizer].
func (op ViewOp) ResultSize(i int) Extent { return ExtentAt(shape.Of(op.Result()), op.Sizes(), i) }

// ResultSize implements [Sizer].
func (op ReinterpretCastOp) ResultSize(i int) Extent {
	return ExtentAt(op.StaticSizes(), op.Sizes(), i)
}

// ResultSize implements [Sizer].
func (op ExpandShapeOp) ResultSize(i int) Extent {
	return ExtentAt(op.StaticOutputShape(), op.OutputShape(), i)
}

// ResultSize implements [Sizer].
func (op SubViewOp) ResultSize(i int) Extent {
	return ExtentAt(op.StaticSizes(), op.Sizes(), op.KeptDimensions()[i])
}
