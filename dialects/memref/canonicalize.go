package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// IndexArithmetic returns the [Arithmetic] that builds ops of the arith dialect.
func IndexArithmetic(b *ir.Builder) Arithmetic {
	return Arithmetic{Builder: b, Constant: indexConstant, AddDef: arith.AddIDef, MulDef: arith.MulIDef}
}

func indexConstant(b *ir.Builder, n int64) *ir.Value { return arith.IntConstant(b, ir.Index, n) }

// Fold implements [ir.Folder].
func (op DimOp) Fold() ir.Folded { return KnownSize(op.Source(), ExtentOf(op.Index()).Static).Folded() }

// Fold implements [ir.Folder].
func (op RankOp) Fold() ir.Folded {
	if t, ok := op.Memref().Type().(ir.MemRefType); ok {
		return Known(int64(t.Shape.Len())).Folded()
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op CastOp) Fold() ir.Folded { return shape.FoldRoundTrip[CastOp](op.Op) }

// Fold implements [ir.Folder].
func (op MemorySpaceCastOp) Fold() ir.Folded { return shape.FoldRoundTrip[MemorySpaceCastOp](op.Op) }

// Fold implements [ir.Folder].
func (op ExpandShapeOp) Fold() ir.Folded { return shape.FoldReshape[CollapseShapeOp](op.Op) }

// Fold implements [ir.Folder].
func (op CollapseShapeOp) Fold() ir.Folded { return shape.FoldReshape[ExpandShapeOp](op.Op) }

// Fold implements [ir.Folder].
func (op TransposeOp) Fold() ir.Folded {
	in, order := op.In(), op.Permutation()
	if inner, ok := ir.DefinedBy[TransposeOp](in); ok && !order.IsIdentity() {
		in, order = inner.In(), order.Compose(inner.Permutation())
	}
	return ir.FoldIf(order.IsIdentity() && in.Type() == op.Result().Type(), in)
}

// Fold implements [ir.Folder].
func (op AssumeAlignmentOp) Fold() ir.Folded {
	earlier, ok := ir.DefinedBy[AssumeAlignmentOp](op.Memref())
	return ir.FoldIf(ok && earlier.Alignment() >= op.Alignment(), op.Memref())
}

// uncast returns the ranked memref that v is a cast of, or else v.
func uncast(v *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[CastOp](v); ok && ir.IsA[ir.MemRefType](cast.Source().Type()) {
		return cast.Source()
	}
	return v
}

// forgetsOnly reports whether the type of v says no more than that of its source.
func forgetsOnly(v, source *ir.Value) bool {
	t, isRanked := v.Type().(ir.MemRefType)
	if !isRanked {
		return typeOf(source).Shape.Len() > 0
	}
	return isStrided(t) && isStrided(typeOf(source)) && staticGeometry(v).follows(staticGeometry(source))
}

// skipCasts returns a pattern that gives an op the memrefs from before casts made their types vaguer.
func skipCasts[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.NewPattern("skip-memref-casts", func(r *rewrite.Rewriter, typed T) rewrite.Result {
		op := struct{ *ir.Op }(typed).Op
		for i := range op.Operands() {
			v := op.Operand(i)
			if isStored := op.Def() == StoreDef && i == 0; !isStored && uncast(v) != v && forgetsOnly(v, uncast(v)) {
				return r.SetOperand(op, i, uncast(v))
			}
		}
		return rewrite.Decline("no operand is a cast that only forgets")
	})
}

// castTo returns v with type t.
func castTo(b *ir.Builder, t ir.Type, v *ir.Value) *ir.Value {
	if v.Type() == t {
		return v
	}
	return Cast(b, t, v)
}

// constantSizes moves the constant sizes of an allocation into its type.
func constantSizes(r *rewrite.Rewriter, op AllocOp) rewrite.Result {
	t := typeOf(op.Result())
	sizes := IndexArithmetic(&r.Builder).Mixed(t.Shape.Items(), op.DynamicSizes())
	dynamic, static := Dynamics(sizes), Statics(sizes)
	if len(dynamic) == len(op.DynamicSizes()) || slices.ContainsFunc(static, shape.IsNegative) {
		return rewrite.Decline("no size is a valid constant")
	}
	t.Shape = ir.ListOf(static...)
	exact := r.Create(op.Def(), t, append(dynamic, ir.ValuesOf(op.SymbolOperands())...)...)
	exact.SetOperandGroups(int32(len(dynamic)), int32(len(op.SymbolOperands())))
	exact.SetAttrAt(0, op.AttrAt(0))
	return r.Replace(op.Op, Cast(&r.Builder, op.Result().Type(), exact.Result()))
}

// neverRead erases an array that is only stored to and freed.
func neverRead(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	for use := range op.Result().Uses() {
		store, isStore := ir.Is[StoreOp](use.Op())
		if use.Op().Def() != DeallocDef && (!isStore || store.Value() == op.Result()) {
			return rewrite.Decline("the array may be read")
		}
	}
	for use := range op.Result().Uses() {
		r.Erase(use.Op())
	}
	return r.Erase(op)
}

// Patterns implements [rewrite.Canonicalizer].
func (AllocOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("alloc-of-constant-sizes", constantSizes),
		rewrite.NewPattern("alloc-never-read", func(r *rewrite.Rewriter, op AllocOp) rewrite.Result { return neverRead(r, op.Op) }),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (AllocaOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("alloca-of-constant-sizes", func(r *rewrite.Rewriter, op AllocaOp) rewrite.Result { return constantSizes(r, AllocOp(op)) }),
		rewrite.NewPattern("alloca-never-read", func(r *rewrite.Rewriter, op AllocaOp) rewrite.Result { return neverRead(r, op.Op) }),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (CopyOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{skipCasts[CopyOp](), rewrite.NewPattern("copy-of-nothing", func(r *rewrite.Rewriter, op CopyOp) rewrite.Result {
		if shape, _ := op.Source().Type().(ir.Shaped).Sizes(); op.Source() != op.Target() && !slices.Contains(shape, 0) {
			return rewrite.Decline("it moves elements")
		}
		return r.Erase(op.Op)
	})}
}

// Patterns implements [rewrite.Canonicalizer].
func (SubViewOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("subview-of-all", subviewOfAll), rewrite.NewPattern("subview-of-constants", subviewOfConstants)}
}

func subviewOfAll(r *rewrite.Rewriter, op SubViewOp) rewrite.Result {
	source := typeOf(op.Source())
	isWhole := len(op.Operands()) == 1 && source.Shape == typeOf(op.Result()).Shape && canCast(source, op.Result().Type())
	for i := range source.Shape.Len() {
		isWhole = isWhole && op.StaticOffsets()[i] == 0 && op.StaticStrides()[i] == 1
	}
	if !isWhole {
		return rewrite.Decline("it may leave elements out")
	}
	return r.Replace(op.Op, castTo(&r.Builder, op.Result().Type(), op.Source()))
}

// subviewOfConstants moves constant operands, and what a cast of the source hides, into the type.
func subviewOfConstants(r *rewrite.Rewriter, op SubViewOp) rewrite.Result {
	slice, source := op.Slice().Folded(), op.Source()
	if uncast(source) != source && forgetsOnly(source, uncast(source)) {
		source = uncast(source)
	}
	if source == op.Source() && slice.Equals(op.Slice()) {
		return rewrite.Decline("its type says all that is known")
	}
	if !slice.MayFit(shape.Of(source)) {
		return rewrite.Decline("it is out of bounds")
	}
	exact := ViewSlice(&r.Builder, source, slice, op.KeptDimensions())
	return r.Replace(op.Op, castTo(&r.Builder, op.Result().Type(), exact))
}

// Patterns implements [rewrite.Canonicalizer].
func (ExtractStridedMetadataOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{skipCasts[ExtractStridedMetadataOp](), rewrite.NewPattern("known-metadata", knownMetadata)}
}

// knownMetadata replaces the results that the source's type, or a reinterpret_cast, gives.
func knownMetadata(r *rewrite.Rewriter, op ExtractStridedMetadataOp) rewrite.Result {
	a, g := IndexArithmetic(&r.Builder), staticGeometry(op.Source())
	if cast, ok := ir.DefinedBy[ReinterpretCastOp](op.Source()); ok {
		g = cast.Apply(a, g)
	}
	result := rewrite.Decline("no result in use is known")
	for i, e := range g.Fields() {
		if v := op.Results()[1+i]; v.IsUsed() && *e != Known(ir.Dynamic) {
			r.ReplaceUses(v, a.Value(*e))
			r.Revisit(op.Op)
			result = rewrite.Applied
		}
	}
	return result
}

// Patterns implements [rewrite.Canonicalizer].
func (DistinctObjectsOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("promise-before-cast", promiseBeforeCast)}
}

// promiseBeforeCast moves a cast to after the promise, where the users can skip it.
func promiseBeforeCast(r *rewrite.Rewriter, op DistinctObjectsOp) rewrite.Result {
	for i, result := range op.Results() {
		if source := uncast(op.Operand(i)); source != op.Operand(i) && forgetsOnly(op.Operand(i), source) {
			r.After(op.Op)
			cast := Cast(&r.Builder, result.Type(), source)
			r.ReplaceUses(result, cast)
			result.SetType(source.Type())
			cast.Op().SetOperand(0, result)
			return r.SetOperand(op.Op, i, source)
		}
	}
	return rewrite.Decline("no operand is a cast that hides something")
}

// Patterns implements [rewrite.Canonicalizer].
func (LoadOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[LoadOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (StoreOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[StoreOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (DeallocOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[DeallocOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (DimOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[DimOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (RankOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[RankOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (PrefetchOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[PrefetchOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (AtomicRMWOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[AtomicRMWOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (DmaStartOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[DmaStartOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (DmaWaitOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{skipCasts[DmaWaitOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (ReinterpretCastOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{skipCasts[ReinterpretCastOp]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (ExtractAlignedPointerAsIndexOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{skipCasts[ExtractAlignedPointerAsIndexOp]()}
}
