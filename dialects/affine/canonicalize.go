package affine

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// fold returns the one result that pick chooses, if that is a constant or an operand.
func (a Application) fold(pick func([]int64) int64) ir.Folded {
	if value, ok := a.extreme(pick); ok {
		return ir.Folded{Constant: ir.IntegerAttrOf(ir.Index, value)}
	}
	results := a.Map.Results.Items()
	if first := results[0]; !first.IsBinary() && first.Kind() != ir.AffineConstant &&
		!slices.ContainsFunc(results, func(e ir.AffineExpr) bool { return e != first }) {
		return ir.Folded{Value: a.Operands[a.Position(first)].Value()}
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op ApplyOp) Fold() ir.Folded { return onlyMap[0].in(op.Op).fold(least) }

// Fold implements [ir.Folder].
func (op MinOp) Fold() ir.Folded { return onlyMap[0].in(op.Op).fold(least) }

// Fold implements [ir.Folder].
func (op MaxOp) Fold() ir.Folded { return onlyMap[0].in(op.Op).fold(greatest) }

// Fold implements [ir.Folder].
func (op LinearizeIndexOp) Fold() ir.Folded { return op.Application().fold(least) }

// Patterns implements [rewrite.Canonicalizer].
func (DelinearizeIndexOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("known-digits", knownDigits)}
}

func knownDigits(r *rewrite.Rewriter, op DelinearizeIndexOp) rewrite.Result {
	if len(op.Results()) == 1 {
		return r.Replace(op.Op, op.LinearIndex())
	}
	digits, ok := op.Application().constants()
	if !ok {
		return rewrite.Decline("the digits are not constant")
	}
	values := make([]*ir.Value, len(digits))
	for i, digit := range digits {
		values[i] = arith.IntConstant(&r.Builder, ir.Index, digit)
	}
	return r.Replace(op.Op, values...)
}

// Patterns implements [rewrite.Canonicalizer].
func (ForOp) Patterns() []rewrite.Pattern {
	return mapPatterns[ForOp](rewrite.NewPattern("short-affine-for", shortFor))
}

// A loop that never runs is its initial values, and one that runs once is its body.
func shortFor(r *rewrite.Rewriter, op ForOp) rewrite.Result {
	bounds := Applications(op.Op)
	lower, knowsLower := bounds[0].extreme(greatest)
	upper, knowsUpper := bounds[1].extreme(least)
	switch {
	case !knowsLower || !knowsUpper || op.Step() <= 0:
		return rewrite.Decline("the number of trips is not known")
	case lower >= upper:
		return r.Replace(op.Op, ir.ValuesOf(op.Inits())...)
	case uint64(upper-lower) > uint64(op.Step()):
		return rewrite.Decline("the loop repeats")
	}
	counter := arith.IntConstant(&r.Builder, ir.Index, lower)
	return r.Inline(op.Op, op.Body().Entry(), append([]*ir.Value{counter}, ir.ValuesOf(op.Inits())...)...)
}

// Patterns implements [rewrite.Canonicalizer].
func (IfOp) Patterns() []rewrite.Pattern {
	return mapPatterns[IfOp](rewrite.NewPattern("decided-affine-if", decidedIf))
}

// An if is one of its regions if a constraint always fails, or all always hold.
func decidedIf(r *rewrite.Rewriter, op IfOp) rewrite.Result {
	set, isKnown := op.Condition(), true
	for i, e := range set.Map.Results.Items() {
		switch value, ok := e.Constant(); {
		case !ok:
			isKnown = false
		case value == 0 || value > 0 && !set.IsEquality.Items()[i]:
		case op.ElseRegion().Entry() == nil:
			return r.Erase(op.Op)
		default:
			return r.Inline(op.Op, op.ElseRegion().Entry())
		}
	}
	if !isKnown {
		return rewrite.Decline("the condition is not constant")
	}
	return r.Inline(op.Op, op.ThenRegion().Entry())
}

// Patterns implements [rewrite.Canonicalizer].
func (ApplyOp) Patterns() []rewrite.Pattern { return mapPatterns[ApplyOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MinOp) Patterns() []rewrite.Pattern { return mapPatterns[MinOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MaxOp) Patterns() []rewrite.Pattern { return mapPatterns[MaxOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (ParallelOp) Patterns() []rewrite.Pattern { return mapPatterns[ParallelOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (LoadOp) Patterns() []rewrite.Pattern { return mapPatterns[LoadOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (StoreOp) Patterns() []rewrite.Pattern { return mapPatterns[StoreOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (VectorLoadOp) Patterns() []rewrite.Pattern { return mapPatterns[VectorLoadOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (VectorStoreOp) Patterns() []rewrite.Pattern { return mapPatterns[VectorStoreOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (PrefetchOp) Patterns() []rewrite.Pattern { return mapPatterns[PrefetchOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (DmaStartOp) Patterns() []rewrite.Pattern { return mapPatterns[DmaStartOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (DmaWaitOp) Patterns() []rewrite.Pattern { return mapPatterns[DmaWaitOp]() }
