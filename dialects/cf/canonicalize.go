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
	return []rewrite.Pattern{rewrite.NewPattern("decided-switch", decidedSwitch)}
}

// A switch on a constant, or whose edges are all equal, is a jump.
func decidedSwitch(r *rewrite.Rewriter, op SwitchOp) rewrite.Result {
	edges := op.Successors()
	if flag, ok := op.Flag().IntConstant(); ok {
		return r.TakeEdge(&edges[op.Choice(flag)], BrDef)
	}
	for i := range edges {
		if !sameEdge(&edges[0], &edges[i]) {
			return rewrite.Decline("the flag matters")
		}
	}
	return r.TakeEdge(&edges[0], BrDef)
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
