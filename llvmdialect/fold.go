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

// wordOf returns the i64 that an address was made from, or nil.
func wordOf(address *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[IntToPtrOp](address); ok && address.Type() == Ptr && cast.Arg().Type() == ir.I64 {
		return cast.Arg()
	}
	return nil
}

// Fold implements [ir.Folder].
func (op PtrToIntOp) Fold() ir.Folded {
	source := wordOf(op.Arg())
	return ir.FoldIf(source != nil && op.Result().Type() == ir.I64, source)
}

// Patterns implements [rewrite.Canonicalizer].
func (ICmpOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("null-test-of-integer", nullTestOfInteger)}
}

// To compare an address with null is to compare the integer that it came from with zero, which more passes can decide.
func nullTestOfInteger(r *rewrite.Rewriter, op ICmpOp) rewrite.Result {
	address := wordOf(op.LHS())
	if _, isNull := ir.DefinedBy[ZeroOp](op.RHS()); address == nil || !isNull {
		return rewrite.Decline("it is no test of an integer's address against null")
	}
	return r.Replace(op.Op, ICmp(&r.Builder, op.Predicate(), address, word(&r.Builder, 0)))
}
