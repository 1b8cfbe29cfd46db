package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// foldCast folds a cast that loses nothing, if it changes nothing or undoes another of its kind.
func foldCast(op *ir.Op) ir.Folded {
	arg, t := op.Operand(0), op.Result().Type()
	if inner := arg.Op(); arg.Type() != t && inner != nil && inner.Def() == op.Def() {
		arg = inner.Operand(0)
	}
	return ir.FoldIf(arg.Type() == t, arg)
}

// Fold implements [ir.Folder].
func (op BitcastOp) Fold() ir.Folded { return foldCast(op.Op) }

// Fold implements [ir.Folder].
func (op AddrSpaceCastOp) Fold() ir.Folded { return foldCast(op.Op) }

// Fold implements [ir.Folder]: indices that are all zero lead nowhere.
func (op GEPOp) Fold() ir.Folded {
	for _, index := range op.RawConstantIndices() {
		if index != 0 && index != DynamicIndex {
			return ir.Folded{}
		}
	}
	dynamic := op.DynamicIndices()
	for i := range dynamic {
		if index, ok := dynamic[i].Value().IntConstant(); !ok || !index.IsZero() {
			return ir.Folded{}
		}
	}
	return ir.FoldIf(op.Base().Type() == op.Result().Type(), op.Base())
}

// Choice implements [ir.Chooser].
func (SelectOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }

// Fold implements [ir.Folder].
func (op SelectOp) Fold() ir.Folded {
	if condition, ok := op.Condition().IntConstant(); ok {
		return ir.Folded{Value: op.Operand(1 + op.Choice(condition))}
	}
	return ir.FoldIf(op.TrueValue() == op.FalseValue(), op.TrueValue())
}

// Patterns implements [rewrite.Canonicalizer].
func (CondBrOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("decided-branch", func(r *rewrite.Rewriter, op CondBrOp) rewrite.Result { return takeDecidedEdge(r, op.Op, op) })}
}

// Patterns implements [rewrite.Canonicalizer].
func (SwitchOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("decided-switch", func(r *rewrite.Rewriter, op SwitchOp) rewrite.Result { return takeDecidedEdge(r, op.Op, op) })}
}

// A branch on a constant, or whose edges are all equal, is a jump.
func takeDecidedEdge(r *rewrite.Rewriter, op *ir.Op, chooser ir.Chooser) rewrite.Result {
	edges := op.Successors()
	if selector, ok := op.Operand(0).IntConstant(); ok {
		return r.TakeEdge(&edges[chooser.Choice(selector)], BrDef)
	}
	for i := 1; i < len(edges); i++ {
		if edges[i].Target() != edges[0].Target() || !slices.Equal(ir.ValuesOf(edges[i].Args()), ir.ValuesOf(edges[0].Args())) {
			return rewrite.Decline("the selector matters")
		}
	}
	return r.TakeEdge(&edges[0], BrDef)
}
