package scf

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (IfOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("constant-if", constantIf)}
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
	for _, arm := range arms {
		for inner := arm.First(); inner != arm.Last() && cost <= speculationBudget; inner = inner.Next() {
			if cost++; !inner.Has(ir.Pure) || inner.Has(ir.Costly) {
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
