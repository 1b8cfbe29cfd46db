package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// Fold implements [ir.Folder].
func (op DimOp) Fold() ir.Folded {
	return memref.KnownSize(op.Source(), memref.ExtentOf(op.Index()).Static).Folded()
}

// Fold implements [ir.Folder].
func (op RankOp) Fold() ir.Folded {
	if t, ok := uncast(op.Tensor()).Type().(ir.TensorType); ok {
		return memref.Known(int64(t.Shape.Len())).Folded()
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder]: all the elements are constants.
func (op FromElementsOp) Fold() ir.Folded {
	t := typeOf(op.Result())
	if !ir.IsSignlessNumber(t.Elem) {
		return ir.Folded{}
	}
	var elements []ir.Attribute
	for _, element := range op.Elements() {
		switch constant := element.Value().Constant().(type) {
		case ir.IntegerAttr, ir.FloatAttr:
			elements = append(elements, constant)
		default:
			return ir.Folded{}
		}
	}
	return ir.Folded{Constant: ir.DenseOf(t, elements...)}
}

// position returns where the element is in row-major order, if that is known and within the tensor.
func (op ExtractOp) position() (position int64, ok bool) {
	for i, size := range shape.Of(op.Tensor()) {
		index := memref.ExtentOf(op.Indices()[i].Value()).Static
		if index < 0 || index >= size {
			return 0, false
		}
		position = position*size + index
	}
	return position, true
}

// Fold implements [ir.Folder]: an element of a constant, or one that an op has just put there.
func (op ExtractOp) Fold() ir.Folded {
	position, isKnown := op.position()
	if dense, ok := op.Tensor().Constant().(ir.DenseAttr); ok && (isKnown || dense.IsSplat()) && ir.IsSignlessNumber(op.Result().Type()) {
		return ir.Folded{Constant: dense.At(position)}
	}
	if splat, ok := ir.DefinedBy[SplatOp](op.Tensor()); ok {
		return ir.Folded{Value: splat.Input()}
	}
	if list, ok := ir.DefinedBy[FromElementsOp](op.Tensor()); ok && isKnown {
		return ir.Folded{Value: list.Operand(int(position))}
	}
	if insert, ok := ir.DefinedBy[InsertOp](op.Tensor()); ok {
		return ir.FoldIf(ir.SameValues(insert.Indices(), op.Indices()), insert.Scalar())
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder]: an element is put back where it was.
func (op InsertOp) Fold() ir.Folded {
	old, ok := ir.DefinedBy[ExtractOp](op.Scalar())
	return ir.FoldIf(ok && old.Tensor() == op.Dest() && ir.SameValues(old.Indices(), op.Indices()), op.Dest())
}

// foldConstant folds an op whose result has the elements of its first operand: all in the same order, or else any.
func foldConstant(op *ir.Op, keepsOrder bool) ir.Folded {
	dense, ok := op.Operand(0).Constant().(ir.DenseAttr)
	t := op.Result().Type().(ir.Shaped)
	if count, isStatic := ir.ElementCount(t); ok && isStatic && count > 0 && (dense.IsSplat() || keepsOrder && count == dense.Len()) {
		return ir.Folded{Constant: ir.DenseOfBytes(t, dense.Bytes())}
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op GatherOp) Fold() ir.Folded { return foldConstant(op.Op, false) }

// isWhole reports whether a slice is all of a tensor, and the part has the same type.
func isWhole(slice memref.Slice, whole, part *ir.Value) bool {
	t := typeOf(whole)
	return t == part.Type() && ir.HasStaticShape(t) && slice.Equals(memref.Box(nil, memref.Extents(t.Shape.Items(), nil)))
}

// Fold implements [ir.Folder]: the slice is everything, or what was just inserted, or part of a splat.
func (op ExtractSliceOp) Fold() ir.Folded {
	slice := op.Slice()
	if isWhole(slice, op.Source(), op.Result()) {
		return ir.Folded{Value: op.Source()}
	}
	if insert, ok := ir.DefinedBy[InsertSliceOp](op.Source()); ok {
		return ir.FoldIf(insert.Source().Type() == op.Result().Type() && insert.Slice().Equals(slice), insert.Source())
	}
	return foldConstant(op.Op, false)
}

// Fold implements [ir.Folder]: the slice is everything, or nothing, or what was there.
func (op InsertSliceOp) Fold() ir.Folded {
	slice := op.Slice()
	if isWhole(slice, op.Dest(), op.Source()) {
		return ir.Folded{Value: op.Source()}
	}
	old, ok := ir.DefinedBy[ExtractSliceOp](op.Source())
	return ir.FoldIf(ok && old.Source() == op.Dest() && old.Slice().Equals(slice) || slices.Contains(op.StaticSizes(), 0), op.Dest())
}

// Fold implements [ir.Folder]: there is no padding.
func (op PadOp) Fold() ir.Folded {
	pads := slices.ContainsFunc(slices.Concat(op.StaticLow(), op.StaticHigh()), func(n int64) bool { return n != 0 })
	return ir.FoldIf(!pads && !op.Nofold() && op.Source().Type() == op.Result().Type(), op.Source())
}

// Fold implements [ir.Folder]: there is one input.
func (op ConcatOp) Fold() ir.Folded {
	return ir.FoldIf(len(op.Inputs()) == 1 && op.Operand(0).Type() == op.Result().Type(), op.Operand(0))
}

// Fold implements [ir.Folder].
func (op CastOp) Fold() ir.Folded { return shape.FoldRoundTrip[CastOp](op.Op) }

// Fold implements [ir.Folder].
func (op BitcastOp) Fold() ir.Folded {
	if op.Source().Constant() != nil && op.Source().Type() != op.Result().Type() {
		return foldConstant(op.Op, true)
	}
	return shape.FoldRoundTrip[BitcastOp](op.Op)
}

// Fold implements [ir.Folder].
func (op ExpandShapeOp) Fold() ir.Folded {
	if op.Src().Constant() != nil {
		return foldConstant(op.Op, true)
	}
	return shape.FoldReshape[CollapseShapeOp](op.Op)
}

// Fold implements [ir.Folder].
func (op CollapseShapeOp) Fold() ir.Folded {
	if op.Src().Constant() != nil {
		return foldConstant(op.Op, true)
	}
	return shape.FoldReshape[ExpandShapeOp](op.Op)
}

// Fold implements [ir.Folder]: the type leaves the elements only one way to lie, or they are constants.
func (op ReshapeOp) Fold() ir.Folded {
	t, isRanked := op.Result().Type().(ir.TensorType)
	if isRanked && t == op.Source().Type() && !shape.IsOpen(t.Shape.Items()) {
		return ir.Folded{Value: op.Source()}
	}
	return foldConstant(op.Op, true)
}
