package llvm

import (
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
	return []rewrite.Pattern{rewrite.DecidedBranch[CondBrOp]("decided-branch", BrDef)}
}

// Patterns implements [rewrite.Canonicalizer].
func (SwitchOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.DecidedBranch[SwitchOp]("decided-switch", BrDef)}
}
