package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// FoldUnitDims takes from each linalg.generic the loops that run once, and from its operands
// the dimensions of size one. It does so with slices of a lower rank.
var FoldUnitDims = walkPass("linalg-fold-unit-extent-dims", "remove loops and dimensions of size one from linalg.generic", foldUnitDims)

func foldUnitDims(generic *ir.Op) {
	op, _ := linalg.AsStructured(generic)
	if generic.Def() != linalg.GenericDef || slices.ContainsFunc(ir.ValuesOf(op.Operands()), cannotBeSliced) {
		return
	}
	maps, iterators := op.IndexingMaps(), op.Iterators()
	counters, loops := make([]ir.AffineExpr, len(iterators)), []linalg.Iterator{}
	for i, size := range op.LoopSizes() {
		if size != 1 || isInExpression(maps, i) {
			counters[i], loops = ir.DimExpr(len(loops)), append(loops, iterators[i])
		}
	}
	var b ir.Builder
	for _, index := range op.IndexOps() {
		if counter := counters[index.Dim()]; counter.Kind() == ir.AffineDim {
			index.SetDim(int64(counter.Position()))
		} else {
			b.Before(index.Op)
			index.ReplaceWith(arith.IntConstant(&b, ir.Index, 0))
		}
	}
	for i, m := range maps {
		var subscripts []ir.AffineExpr
		kept := []int{}
		for j, e := range m.Results.Items() {
			shape, _ := op.Operand(i).Type().(ir.Shaped).Sizes()
			if e = e.Replace(counters, nil); shape[j] != 1 || e != ir.ConstantExpr(0) {
				subscripts, kept = append(subscripts, e), append(kept, j)
			}
		}
		if maps[i] = ir.AffineMapOf(len(loops), 0, subscripts...); len(kept) < m.Results.Len() {
			keepDimensions(op, i, kept)
		}
	}
	op.SetLoops(maps, loops)
}

func cannotBeSliced(v *ir.Value) bool {
	switch t := v.Type().(type) {
	case ir.TensorType:
		return slices.Contains(t.Shape.Items(), 0)
	case ir.MemRefType:
		_, _, isStrided := t.StridesAndOffset()
		return !isStrided || slices.Contains(t.Shape.Items(), 0)
	}
	return false
}

// isInExpression reports whether a counter is part of a larger subscript. Without it, that might
// be another counter alone, and so claim that its loop covers the whole dimension.
func isInExpression(maps []ir.AffineMap, loop int) bool {
	return slices.ContainsFunc(maps, func(m ir.AffineMap) bool {
		return slices.ContainsFunc(m.Results.Items(), func(e ir.AffineExpr) bool { return e.IsBinary() && e.Uses(ir.DimExpr(loop)) })
	})
}

// keepDimensions drops the other dimensions of an operand, and gives them back to its result.
func keepDimensions(op linalg.StructuredOp, operand int, kept []int) {
	b := ir.BuilderBefore(op.Op)
	array := op.Operand(operand)
	whole := memref.Box(nil, tensor.Sizes(b, array))
	if !op.OnTensors() {
		op.SetOperand(operand, memref.ViewSlice(b, array, whole, kept))
		return
	}
	slice := tensor.ExtractSlice(b, array, whole, kept)
	if op.SetOperand(operand, slice); operand >= len(op.Inputs()) {
		result := op.Results()[operand-len(op.Inputs())]
		b.After(op.Op)
		restored := tensor.InsertSlice(b, slice, array, whole)
		result.ReplaceUses(restored)
		result.SetType(slice.Type())
		restored.Op().SetOperand(0, result)
	}
}
