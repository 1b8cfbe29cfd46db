package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Choice implements [ir.Chooser].
func (SelectOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }

// Fold implements [ir.Folder]: a constant condition, equal choices, select(c, true, false),
// and a choice between two integers by whether they are equal.
func (op SelectOp) Fold() ir.Folded {
	condition, yes, no := op.Condition(), op.TrueValue(), op.FalseValue()
	switch {
	case isInt(condition, ir.Int.IsZero):
		return ir.Folded{Value: no}
	case isInt(condition, ir.Int.IsOne), yes == no:
		return ir.Folded{Value: yes}
	case otherOperand(CmpIDef, condition, yes) == no:
		if p := (CmpIOp{condition.Op()}).Predicate(); p == IntEQ {
			return ir.Folded{Value: no}
		} else if p == IntNE {
			return ir.Folded{Value: yes}
		}
	}
	return ir.FoldIf(yes.Type() == condition.Type() && isInt(yes, ir.Int.IsOne) && isInt(no, ir.Int.IsZero), condition)
}

// select(c, 1, 0) = extui(c); select(c, 0, 1) = extui(not c)
func selectToExtension(r *rewrite.Rewriter, op SelectOp) rewrite.Result {
	t, truth := op.Result().Type(), op.Condition()
	one, zero := op.TrueValue(), op.FalseValue()
	isNegated := isInt(one, ir.Int.IsZero)
	if isNegated {
		one, zero = zero, one
	}
	if !ir.IsA[ir.IntegerType](t) || !isInt(one, ir.Int.IsOne) || !isInt(zero, ir.Int.IsZero) {
		return rewrite.Decline("it does not choose between the integers 0 and 1")
	}
	if isNegated {
		truth = not(&r.Builder, truth)
	}
	return r.Replace(op.Op, Resize(&r.Builder, truth, t, false))
}

// select(c, select(c, x, y), z) = select(c, x, z), and likewise for the other choice.
func selectOfSelect(r *rewrite.Rewriter, op SelectOp) rewrite.Result {
	for choice := 1; choice <= 2; choice++ {
		if inner, ok := ir.DefinedBy[SelectOp](op.Operand(choice)); ok && inner.Condition() == op.Condition() {
			return r.SetOperand(op.Op, choice, inner.Operand(choice))
		}
	}
	return rewrite.Decline("neither choice is a select on the same condition")
}
