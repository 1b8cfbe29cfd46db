package cf

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (CondBrOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("decided-branch", decidedBranch)}
}

// A branch on a constant, or with two equal edges, is a jump.
func decidedBranch(r *rewrite.Rewriter, op CondBrOp) rewrite.Result {
	taken, other := op.TrueDest(), op.FalseDest()
	condition, constant := op.Condition().IntConstant()
	if !constant && !sameEdge(taken, other) {
		return rewrite.Decline("the condition matters")
	}
	if condition.IsZero() {
		taken = other
	}
	return r.TakeEdge(taken, BrDef)
}

func sameEdge(a, b *ir.Edge) bool {
	return a.Target() == b.Target() && slices.Equal(ir.ValuesOf(a.Args()), ir.ValuesOf(b.Args()))
}

// Choice implements [ir.Chooser].
func (CondBrOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }
