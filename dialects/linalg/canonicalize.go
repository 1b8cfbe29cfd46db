package linalg

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (StructuredOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("erase-idle", eraseIdle),
		rewrite.NewPattern("absorb-casts", absorbCasts),
		rewrite.NewPattern("erase-identity", eraseIdentity),
		rewrite.NewPattern("move-of-fill", moveOfFill),
		rewrite.NewPattern("transpose-of-transpose", transposeOfTranspose),
		rewrite.NewPattern("extract-of-fill", extractOfFill),
	}
}

// An op does nothing if a loop never runs, or if all that it does is to compute results that are not used.
func eraseIdle(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	if slices.Contains(op.LoopSizes(), 0) {
		return r.Replace(op.Op, ir.ValuesOf(op.Destinations())...)
	}
	if op.IsUsed() || !op.IsRemovable() {
		return rewrite.Decline("it is used, or writes a memref")
	}
	if _, writes := op.BodyEffects(); writes {
		return rewrite.Decline("its body has an effect")
	}
	return r.Erase(op.Op)
}

// An op can use what a cast was given, if that has more static sizes.
func absorbCasts(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	if op.kind().form >= mapForm {
		return rewrite.Decline("its operands must be dynamic in the same places")
	}
	for i, v := range ir.ValuesOf(op.Operands()) {
		if cast := v.Op(); cast == nil || cast.Def() != tensor.CastDef && cast.Def() != memref.CastDef || !isAsStatic(cast.Operand(0), v) {
			continue
		}
		// Sizes that disagree are a fault only if the op runs, and must not make it invalid.
		source := v.Op().Operand(0)
		op.SetOperand(i, source)
		err := op.verifySizes(op.IndexingMaps())
		if op.SetOperand(i, v); err != nil {
			continue
		}
		if i >= op.inputCount() && op.OnTensors() {
			result := op.Results()[i-op.inputCount()]
			r.After(op.Op)
			cast := tensor.Cast(&r.Builder, v.Type(), source)
			r.ReplaceUses(result, cast)
			result.SetType(source.Type())
			cast.Op().SetOperand(0, result)
		}
		return r.SetOperand(op.Op, i, source)
	}
	return rewrite.Decline("no operand is a cast that hides a size")
}

func isAsStatic(v, other *ir.Value) bool {
	return isArray(v.Type()) && shape.Refines(shapeOf(v), shapeOf(other))
}

// movedInput returns the input whose elements the op only moves, to all of its one destination, or -1.
func (op StructuredOp) movedInput() int {
	yield := op.Body().Last()
	if op.Body().First() != yield || len(yield.Operands()) != 1 {
		return -1
	}
	if input := slices.Index(op.Body().Args()[:op.inputCount()], yield.Operand(0)); input >= 0 && op.Overwrites(op.inputCount()) {
		return input
	}
	return -1
}

// A copy of a tensor is that tensor, and a copy of a memref to itself is nothing.
func eraseIdentity(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	input := op.movedInput()
	if input < 0 {
		return rewrite.Decline("it does more than move elements")
	}
	maps, from, to := op.IndexingMaps(), op.Operand(input), op.Destinations()[0].Value()
	if maps[input] != maps[len(maps)-1] || from.Type() != to.Type() || !op.OnTensors() && from != to {
		return rewrite.Decline("the elements change places")
	}
	return r.Replace(op.Op, from)
}

// filling returns the value of every element of a tensor that a fill made, or nil.
func filling(v *ir.Value) *ir.Value {
	if v.Op() != nil && v.Op().Def() == FillDef && (StructuredOp{v.Op()}).movedInput() == 0 {
		return v.Op().Operand(0)
	}
	return nil
}

// A copy, transposition or broadcast of a filled tensor is a fill.
func moveOfFill(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	input := op.movedInput()
	if input < 0 || filling(op.Operand(input)) == nil {
		return rewrite.Decline("it does not move the elements of a fill")
	}
	return r.Replace(op.Op, Fill(&r.Builder, filling(op.Operand(input)), op.Destinations()[0].Value()))
}

func transposeOfTranspose(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	isTranspose := func(op *ir.Op) bool {
		return op != nil && op.Def() == TransposeDef && StructuredOp{op}.movedInput() == 0
	}
	if !isTranspose(op.Op) || !isTranspose(op.Operand(0).Op()) {
		return rewrite.Decline("they are not both transpositions")
	}
	first := StructuredOp{op.Operand(0).Op()}
	op.SetAttrAt(0, integerArray(permuted(first.listedDimensions(), op.listedDimensions())))
	return r.SetOperand(op.Op, 0, first.Operand(0))
}

func extractOfFill(r *rewrite.Rewriter, op StructuredOp) rewrite.Result {
	result := rewrite.Decline("no element is extracted from a fill")
	if op.Result() == nil || filling(op.Result()) == nil {
		return result
	}
	for _, use := range slices.Collect(op.Result().Uses()) {
		if use.Op().Def() == tensor.ExtractDef {
			result = r.Replace(use.Op(), op.Operand(0))
		}
	}
	return result
}

// Fold gives zero for a loop that runs once.
func (op IndexOp) Fold() ir.Folded {
	if (StructuredOp{op.Parent()}).LoopSizes()[op.Dim()] == 1 {
		return ir.Folded{Constant: ir.IntegerAttrOf(ir.Index, 0)}
	}
	return ir.Folded{}
}

// Fold undoes a pack.
func (op UnpackOp) Fold() ir.Folded {
	if pack, ok := ir.DefinedBy[PackOp](op.Source()); ok {
		return ir.FoldIf(op.tiling().undoes(pack.tiling()), pack.Source())
	}
	return ir.Folded{}
}

// Fold undoes an unpack that dropped no padding.
func (op PackOp) Fold() ir.Folded {
	if unpack, ok := ir.DefinedBy[UnpackOp](op.Source()); ok {
		return ir.FoldIf(op.tiling().undoes(unpack.tiling()) && op.tiling().overhanging() == nil, unpack.Source())
	}
	return ir.Folded{}
}

// undoes reports whether two ops have the same tiles, between the same static types.
func (t tiling) undoes(other tiling) bool {
	return t.plain.Type() == other.plain.Type() && t.packed.Type() == other.packed.Type() &&
		!slices.Contains(shapeOf(t.plain), ir.Dynamic) && len(t.dynamicSizes) == 0 && slices.Equal(t.tiled, other.tiled) &&
		slices.Equal(permuted(counters(t.plain), t.permutation), permuted(counters(t.plain), other.permutation))
}

// Patterns implements [rewrite.Canonicalizer].
func (PackOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("pack-of-fill", packOfFill)}
}

func packOfFill(r *rewrite.Rewriter, op PackOp) rewrite.Result {
	value, padding := filling(op.Source()), op.PaddingValue()
	if value == nil || value.Type() != elementOf(op.Dest()) || padding != nil && padding != value {
		return rewrite.Decline("the elements may differ")
	}
	return r.Replace(op.Op, Fill(&r.Builder, value, op.Dest()))
}
