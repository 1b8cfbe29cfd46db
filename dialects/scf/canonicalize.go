package scf

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (IfOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("constant-if", constantIf), rewrite.NewPattern("yield-only-if", yieldOnlyIf)}
}

// An if whose arms only yield is a select for each result.
func yieldOnlyIf(r *rewrite.Rewriter, op IfOp) rewrite.Result {
	for _, region := range op.Regions() {
		if arm := region.Entry(); arm == nil || arm.First() != arm.Last() {
			return rewrite.Decline("an arm does some work")
		}
	}
	return ifToSelect(r, op)
}

// An if on a constant is one of its regions.
func constantIf(r *rewrite.Rewriter, op IfOp) rewrite.Result {
	condition, ok := op.Condition().IntConstant()
	switch {
	case !ok:
		return rewrite.Decline("the condition is not constant")
	case !condition.IsZero():
		return r.Inline(op.Op, op.ThenRegion().Entry())
	case op.ElseRegion().Entry() != nil:
		return r.Inline(op.Op, op.ElseRegion().Entry())
	}
	return r.Erase(op.Op)
}

// IfToSelect returns the pattern that runs both arms of a small if and selects between
// their results. It trades a branch for a few ops, so it is not a canonicalisation.
func IfToSelect() rewrite.Pattern { return rewrite.NewPattern("if-to-select", ifToSelect) }

// speculationBudget is the most ops, the new selects included, that are cheaper than a branch.
const speculationBudget = 4

func ifToSelect(r *rewrite.Rewriter, op IfOp) rewrite.Result {
	if len(op.Results()) == 0 {
		return rewrite.Decline("there is nothing to select")
	}
	arms := [...]*ir.Block{op.ThenRegion().Entry(), op.ElseRegion().Entry()}
	cost := len(op.Results())
	// This is most likely a record that is rarely beaten. Selects would make each comparison wait for the one before.
	if cost > 2 && slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return ir.IsA[ir.FloatType](v.Type()) }) &&
		slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return v.Type() == ir.Index }) {
		return rewrite.Decline("it chooses a float and a place together")
	}
	for _, arm := range arms {
		for inner := arm.First(); inner != arm.Last() && cost <= speculationBudget; inner = inner.Next() {
			if cost++; !inner.CanSpeculate() || inner.IsCostly() {
				return rewrite.Decline("an arm has an effect, can fault, or is costly")
			}
		}
	}
	if cost > speculationBudget {
		return rewrite.Decline("the arms are too long")
	}
	for _, arm := range arms {
		for arm.First() != arm.Last() {
			arm.First().SetLoc(op.Loc()) // It now runs whether or not its own line is reached.
			arm.First().MoveBefore(op.Op)
		}
	}
	for i, result := range op.Results() {
		r.ReplaceUses(result, arith.Select(&r.Builder, op.Condition(), arms[0].Last().Operand(i), arms[1].Last().Operand(i)))
	}
	return r.Erase(op.Op)
}

// Choice implements [ir.Chooser].
func (IfOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }

// Choice implements [ir.Chooser].
func (op IndexSwitchOp) Choice(index ir.Int) int { return slices.Index(op.Cases(), index.Signed()) + 1 }

// Patterns implements [rewrite.Canonicalizer].
func (IndexSwitchOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("decided-index-switch", decidedSwitch)}
}

// A switch on a constant, or with no cases, is one of its regions.
func decidedSwitch(r *rewrite.Rewriter, op IndexSwitchOp) rewrite.Result {
	if index, ok := op.Arg().IntConstant(); ok {
		return r.Inline(op.Op, op.Regions()[op.Choice(index)].Entry())
	}
	if len(op.Cases()) == 0 {
		return r.Inline(op.Op, op.DefaultRegion().Entry())
	}
	return rewrite.Decline("the index matters")
}

// Patterns implements [rewrite.Canonicalizer].
func (ExecuteRegionOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("single-block-region", singleBlockRegion)}
}

func singleBlockRegion(r *rewrite.Rewriter, op ExecuteRegionOp) rewrite.Result {
	if op.NoInline() || !op.Body().HasOneBlock() || !op.Body().EndsWith(YieldDef) {
		return rewrite.Decline("the region must stay")
	}
	return r.Inline(op.Op, op.Body().Entry())
}

// Patterns implements [rewrite.Canonicalizer].
func (WhileOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("false-while", falseWhile)}
}

// A while loop whose condition is false is its first region.
func falseWhile(r *rewrite.Rewriter, op WhileOp) rewrite.Result {
	test := op.Before().Entry()
	if condition, ok := test.Last().Operand(0).IntConstant(); !ok || !condition.IsZero() {
		return rewrite.Decline("the loop may repeat")
	}
	r.SetOperand(test.Last(), 0, nil)
	test.Last().RemoveOperands(0)
	return r.Inline(op.Op, test, ir.ValuesOf(op.Inits())...)
}

// trips is how often a loop runs.
type trips uint8

// In this order, the count of a nest of loops is the greatest of theirs.
const (
	once trips = iota
	maybeMore
	never
	badStep // Such a loop is left as it is written.
)

func (r Range) trips(isUnsigned bool) trips {
	lower, knowsLower := r.Lower.IntConstant()
	upper, knowsUpper := r.Upper.IntConstant()
	step, knowsStep := r.Step.IntConstant()
	switch {
	case knowsStep && (step.IsZero() || step.IsNegative() && !isUnsigned):
		return badStep
	case r.Lower == r.Upper:
		return never
	case !knowsLower || !knowsUpper:
		return maybeMore
	case isUnsigned && lower.CompareUnsigned(upper) >= 0, !isUnsigned && lower.CompareSigned(upper) >= 0:
		return never
	case knowsStep && upper.Sub(lower).CompareUnsigned(step) <= 0:
		return once
	}
	return maybeMore
}

// Patterns implements [rewrite.Canonicalizer].
func (ForOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("short-for", shortFor)}
}

// A loop that never runs is its initial values, and one that runs once is its body.
func shortFor(r *rewrite.Rewriter, op ForOp) rewrite.Result {
	switch (Range{op.LowerBound(), op.UpperBound(), op.Step()}).trips(op.UnsignedCmp()) {
	case never:
		return r.Replace(op.Op, ir.ValuesOf(op.InitArgs())...)
	case once:
		return r.Inline(op.Op, op.Body().Entry(), append([]*ir.Value{op.LowerBound()}, ir.ValuesOf(op.InitArgs())...)...)
	default:
		return rewrite.Decline("the loop may repeat")
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (ParallelOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("short-parallel", shortParallel)}
}

func shortParallel(r *rewrite.Rewriter, op ParallelOp) rewrite.Result {
	count := once
	for _, counter := range op.Ranges() {
		count = max(count, counter.trips(false))
	}
	switch body := op.Body().Entry(); count {
	case never:
		return r.Replace(op.Op, ir.ValuesOf(op.InitVals())...)
	case once:
		reduce := ReduceOp{body.Last()}
		for i, combined := range reduce.Expand(ir.ValuesOf(op.InitVals())) {
			r.SetOperand(reduce.Op, i, combined)
		}
		return r.Inline(op.Op, body, ir.ValuesOf(op.LowerBound())...)
	default:
		return rewrite.Decline("the loop may repeat")
	}
}

// Expand moves the ops of each reduction in front of op, where they combine its operand with
// the value so far, and returns what they give. The op is left empty, for the caller to erase.
func (op ReduceOp) Expand(soFar []*ir.Value) (combined []*ir.Value) {
	for i, r := range op.Regions() {
		result := r.Entry().Last()
		r.Entry().MergeBefore(op.Op, soFar[i], op.Operand(i))
		combined = append(combined, result.Operand(0))
		result.Erase()
	}
	return combined
}

// Patterns implements [rewrite.Canonicalizer].
func (ForallOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("empty-forall", emptyForall)}
}

// A grid with no points leaves the outputs as they are.
func emptyForall(r *rewrite.Rewriter, op ForallOp) rewrite.Result {
	lower, upper := op.constants(lowerBounds), op.constants(upperBounds)
	for i, step := range op.constants(steps) {
		if step > 0 && upper[i] != ir.Dynamic && lower[i] >= upper[i] {
			return r.Replace(op.Op, ir.ValuesOf(op.Outputs())...)
		}
	}
	return rewrite.Decline("the grid may have points")
}
