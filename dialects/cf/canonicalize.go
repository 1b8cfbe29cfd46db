package cf

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (CondBrOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.DecidedBranch[CondBrOp]("decided-branch", BrDef)}
}

// Choice implements [ir.Chooser].
func (CondBrOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }

// Choice implements [ir.Chooser].
func (op SwitchOp) Choice(flag ir.Int) int {
	for i := range op.CaseDestinations() {
		if op.Case(i) == flag {
			return i + 1
		}
	}
	return 0
}

// Patterns implements [rewrite.Canonicalizer].
func (SwitchOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.DecidedBranch[SwitchOp]("decided-switch", BrDef)}
}

// Patterns implements [rewrite.Canonicalizer].
func (AssertOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("true-assertion", trueAssertion)}
}

func trueAssertion(r *rewrite.Rewriter, op AssertOp) rewrite.Result {
	if holds, ok := op.Arg().IntConstant(); !ok || holds.IsZero() {
		return rewrite.Decline("it may fail")
	}
	return r.Erase(op.Op)
}
