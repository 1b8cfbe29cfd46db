package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/ir/rewrite"
)

// refine gives an op's result more exact sizes, and casts it back for its users.
func refine(r *rewrite.Rewriter, op *ir.Op, sizes []int64) rewrite.Result {
	if v, exact := op.Result(), withSizes(op.Result(), sizes); exact != v.Type() {
		r.After(op)
		back := Cast(&r.Builder, v.Type(), nil)
		r.ReplaceUses(v, back)
		back.Op().SetOperand(0, v)
		v.SetType(exact)
	}
	r.Revisit(op)
	return rewrite.Applied
}

// constantSizes moves the constants among an op's last operands, which are its dynamic sizes, into its type.
func constantSizes(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	declared := shape.Of(op.Result())
	first := len(op.Operands()) - ir.DynamicCount(declared)
	sizes := memref.FoldExtents(memref.Extents(declared, op.Operands()[first:]))
	exact := memref.Statics(sizes)
	if slices.Equal(exact, declared) || slices.ContainsFunc(exact, shape.IsNegative) {
		return rewrite.Decline("no size is a valid constant")
	}
	r.ReplaceOperands(op, first, memref.Dynamics(sizes))
	return refine(r, op, exact)
}

// Patterns implements [rewrite.Canonicalizer].
func (EmptyOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[EmptyOp]("empty-of-constant-sizes", constantSizes)}
}

// Patterns implements [rewrite.Canonicalizer].
func (SplatOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[SplatOp]("splat-of-constant-sizes", constantSizes)}
}

// Patterns implements [rewrite.Canonicalizer].
func (GenerateOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[GenerateOp]("generate-of-constant-sizes", constantSizes)}
}

// Patterns implements [rewrite.Canonicalizer].
func (PadOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("pad-of-constants", padOfConstants)}
}

// padOfConstants moves constant amounts, and what a cast of the source hides, into the type.
func padOfConstants(r *rewrite.Rewriter, op PadOp) rewrite.Result {
	source := uncast(op.Source())
	low, high := memref.FoldExtents(memref.Extents(op.StaticLow(), op.Low())), memref.FoldExtents(memref.Extents(op.StaticHigh(), op.High()))
	before, after := memref.Dynamics(low), memref.Dynamics(high)
	if source == op.Source() && len(before)+len(after) == len(op.Operands())-1 {
		return rewrite.Decline("its type says all that is known")
	}
	sizes := paddedSizes(shape.Of(source), memref.Statics(low), memref.Statics(high))
	for i, declared := range shape.Of(op.Result()) {
		if sizes[i] == ir.Dynamic {
			sizes[i] = declared
		}
	}
	if slices.ContainsFunc(sizes, shape.IsNegative) || !shape.Refines(sizes, shape.Of(op.Result())) {
		return rewrite.Decline("the constants belie its type")
	}
	r.SetOperand(op.Op, 0, source)
	r.ReplaceOperands(op.Op, 1, slices.Concat(before, after))
	op.SetOperandGroups(1, int32(len(before)), int32(len(after)))
	op.SetStaticLow(memref.Statics(low))
	op.SetStaticHigh(memref.Statics(high))
	return refine(r, op.Op, sizes)
}

// Patterns implements [rewrite.Canonicalizer].
func (DimOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("dim-of-origin", func(r *rewrite.Rewriter, op DimOp) rewrite.Result {
		if earlier := origin(op.Source()); earlier != op.Source() {
			return r.SetOperand(op.Op, 0, earlier)
		}
		return rewrite.Decline("no earlier tensor is known to have its shape")
	})}
}

// Patterns implements [rewrite.Canonicalizer].
func (ExtractOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("extract-of-cast", func(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
		if cast, ok := ir.DefinedBy[CastOp](op.Tensor()); ok && ir.IsA[ir.TensorType](cast.Source().Type()) {
			return r.SetOperand(op.Op, 0, cast.Source())
		}
		return rewrite.Decline("the tensor is not a cast of a ranked one")
	})}
}

// Patterns implements [rewrite.Canonicalizer].
func (ExtractSliceOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("extract-slice-of-constants", extractSliceOfConstants),
		rewrite.NewPattern("extract-slice-of-empty", func(r *rewrite.Rewriter, op ExtractSliceOp) rewrite.Result {
			if _, ok := ir.DefinedBy[EmptyOp](op.Source()); !ok || op.Source().OnlyUse() == nil {
				return rewrite.Decline("the source is not an empty tensor of its own")
			}
			return r.Replace(op.Op, Empty(&r.Builder, op.Result().Type(), ir.ValuesOf(op.Sizes())...))
		}),
	}
}

// extractSliceOfConstants moves constant operands into the type, and looks through a cast of the source.
func extractSliceOfConstants(r *rewrite.Rewriter, op ExtractSliceOp) rewrite.Result {
	slice, source := op.Slice().Folded(), uncast(op.Source())
	switch {
	case source == op.Source() && slice.Equals(op.Slice()):
		return rewrite.Decline("its type says all that is known")
	case !slice.MayFit(shape.Of(source)):
		return rewrite.Decline("it is out of bounds")
	}
	return r.Replace(op.Op, CastTo(&r.Builder, op.Result().Type(), ExtractSlice(&r.Builder, source, slice, op.KeptDimensions())))
}

// Patterns implements [rewrite.Canonicalizer].
func (InsertSliceOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.SharedPattern[InsertSliceOp]("insert-slice-of-constants", insertSliceOfConstants),
		rewrite.NewPattern("insert-slice-again", func(r *rewrite.Rewriter, op InsertSliceOp) rewrite.Result {
			if earlier, ok := ir.DefinedBy[InsertSliceOp](op.Dest()); ok && earlier.Slice().Equals(op.Slice()) {
				return r.SetOperand(op.Op, 1, earlier.Dest())
			}
			return rewrite.Decline("it does not replace what was just inserted")
		}),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (ParallelInsertSliceOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[ParallelInsertSliceOp]("parallel-insert-slice-of-constants", insertSliceOfConstants)}
}

// insertSliceOfConstants makes static the constant operands, and the sizes that a cast of the source hides.
func insertSliceOfConstants(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	insert := InsertSliceOp{op}
	slice, source, kept := insert.Slice().Folded(), uncast(insert.Source()), insert.KeptDimensions()
	for i, size := range shape.Of(source) {
		if slice.Sizes[kept[i]].Static == ir.Dynamic && size != ir.Dynamic {
			slice.Sizes[kept[i]] = memref.Known(size)
		}
	}
	sizes := lists.Pick(memref.Statics(slice.Sizes), kept)
	switch {
	case slice.Equals(insert.Slice()):
		return rewrite.Decline("its type says all that is known")
	case !slice.MayFit(shape.Of(insert.Dest())) || !shape.Refines(sizes, shape.Of(source)):
		return rewrite.Decline("it is out of bounds")
	case op.Def() == InsertSliceDef:
		return r.Replace(op, InsertSlice(&r.Builder, CastTo(&r.Builder, withSizes(source, sizes), source), insert.Dest(), slice))
	}
	r.Before(op.Parent()) // Only insertions may stand beside this one.
	source = CastTo(&r.Builder, withSizes(source, sizes), source)
	r.Before(op)
	ParallelInsertSlice(&r.Builder, source, insert.Dest(), slice)
	return r.Erase(op)
}

// skipSameConversion makes one of two casts, or of two bitcasts.
func skipSameConversion(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	inner := op.Operand(0).Op()
	if inner == nil || inner.Def() != op.Def() || !ir.CompatibleShapes(inner.Operand(0).Type(), op.Result().Type()) {
		return rewrite.Decline("it does not go on from a like op")
	}
	return r.SetOperand(op, 0, inner.Operand(0))
}

// Patterns implements [rewrite.Canonicalizer].
func (CastOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[CastOp]("cast-of-cast", skipSameConversion)}
}

// Patterns implements [rewrite.Canonicalizer].
func (BitcastOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[BitcastOp]("bitcast-of-bitcast", skipSameConversion)}
}

// composeReshapes makes one of two expansions, or of two collapses.
func composeReshapes(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	inner := op.Operand(0).Op()
	if inner == nil || inner.Def() != op.Def() {
		return rewrite.Decline("it does not go on from a like op")
	}
	coarse, fine := shape.Spans(CollapseShapeOp{op}.Reassociation()), shape.Spans(CollapseShapeOp{inner}.Reassociation())
	if op.Def() == ExpandShapeDef {
		coarse, fine = fine, coarse
	}
	lengths := make([]int, len(coarse))
	for i, s := range coarse {
		lengths[i] = fine[s.End-1].End - fine[s.First].First
	}
	CollapseShapeOp{op}.SetReassociation(memref.Reassociation(lengths...))
	return r.SetOperand(op, 0, inner.Operand(0))
}

// Patterns implements [rewrite.Canonicalizer].
func (ExpandShapeOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[ExpandShapeOp]("expand-of-expand", composeReshapes)}
}

// Patterns implements [rewrite.Canonicalizer].
func (CollapseShapeOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.SharedPattern[CollapseShapeOp]("collapse-of-collapse", composeReshapes),
		rewrite.NewPattern("collapse-of-cast", func(r *rewrite.Rewriter, op CollapseShapeOp) rewrite.Result {
			source := uncast(op.Src())
			sizes := collapsedSizes(shape.Of(source), op.Reassociation())
			if source == op.Src() || len(sizes) == 0 {
				return rewrite.Decline("no cast hides the sizes of its groups")
			}
			r.SetOperand(op.Op, 0, source)
			return refine(r, op.Op, sizes)
		}),
	}
}
