package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// ResultSize implements [memref.Sizer].
func (op EmptyOp) ResultSize(i int) memref.Extent {
	return memref.ExtentAt(shape.Of(op.Result()), op.DynamicSizes(), i)
}

// ResultSize implements [memref.Sizer].
func (op SplatOp) ResultSize(i int) memref.Extent {
	return memref.ExtentAt(shape.Of(op.Result()), op.DynamicSizes(), i)
}

// ResultSize implements [memref.Sizer].
func (op GenerateOp) ResultSize(i int) memref.Extent { return EmptyOp(op).ResultSize(i) }

// ResultSize implements [memref.Sizer].
func (op ExtractSliceOp) ResultSize(i int) memref.Extent {
	return memref.ExtentAt(op.StaticSizes(), op.Sizes(), op.KeptDimensions()[i])
}

// ResultSize implements [memref.Sizer].
func (op ExpandShapeOp) ResultSize(i int) memref.Extent {
	return memref.ExtentAt(op.StaticOutputShape(), op.OutputShape(), i)
}

// outputSizes returns the sizes of the result. The verifier lets the output shape differ from what the type says,
// and then the type counts.
func (op ExpandShapeOp) outputSizes() []memref.Extent {
	sizes := memref.Extents(op.StaticOutputShape(), op.OutputShape())
	for i, size := range shape.Of(op.Result()) {
		if size != ir.Dynamic {
			sizes[i] = memref.Known(size)
		}
	}
	return sizes
}

// maxOriginSteps keeps the search for an origin from being quadratic in a long chain of ops.
const maxOriginSteps = 64

// origin returns the earliest tensor from which v has its shape by way of casts and destinations,
// or v if that is too far off.
func origin(v *ir.Value) *ir.Value {
	earliest := v
	for range maxOriginSteps {
		if writer, ok := ir.Implementer[ir.DestinationStyle](earliest.Op()); ok {
			earliest = writer.Destinations()[slices.Index(earliest.Op().Results(), earliest)].Value()
		} else if source := uncast(earliest); source != earliest && len(shape.Of(source)) > 0 {
			earliest = source
		} else {
			return earliest
		}
	}
	return v
}

// uncast returns the ranked tensor that v is a cast of, if that cast only forgets sizes, or else v.
func uncast(v *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[CastOp](v); ok {
		from, isRanked := cast.Source().Type().(ir.TensorType)
		to, staysRanked := v.Type().(ir.TensorType)
		if isRanked && from.Encoding == to.Encoding && (!staysRanked || shape.Refines(from.Shape.Items(), to.Shape.Items())) {
			return cast.Source()
		}
	}
	return v
}
