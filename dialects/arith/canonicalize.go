package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Most of these patterns serve one end. A language without booleans does its logic in
// floats that are 0 or 1; they move each conversion to float outward until it meets
// the comparison that tests it, and so leave plain logic on i1.

// Patterns implements [rewrite.Canonicalizer].
func (CmpFOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("cmpf-of-truth", compareTruth),
		rewrite.NewPattern("cmpf-of-select", compareSelect),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (SelectOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("select-on-not", selectOnNot),
		rewrite.NewPattern("select-of-truths", selectTruths),
		rewrite.NewPattern("select-to-logic", selectToLogic),
		rewrite.NewPattern("select-to-extension", selectToExtension),
		rewrite.NewPattern("select-of-select", selectOfSelect),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (XOrIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("not-of-compare", notOfCompare), GatherConstants[XOrIOp](), narrowLogic[XOrIOp](),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (MulFOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("double-by-adding", doubleByAdding), cancelNegations[MulFOp]()}
}

func boolConstant(b *ir.Builder, value bool) *ir.Value { return Constant(b, ir.BoolAttrOf(value)) }

func not(b *ir.Builder, v *ir.Value) *ir.Value { return XOrI(b, v, boolConstant(b, true)) }

// convertedTruth returns the i1 that v is the conversion of, or nil.
func convertedTruth(v *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[UIToFPOp](v); ok && cast.In().Type() == ir.I1 {
		return cast.In()
	}
	return nil
}

// comparedWithConstant returns the comparison as "x predicate k".
func comparedWithConstant(op CmpFOp) (x *ir.Value, predicate FloatPredicate, k *ir.Value, ok bool) {
	if op.LHS().Constant() != nil {
		return op.RHS(), op.Predicate().Swapped(), op.LHS(), true
	}
	return op.LHS(), op.Predicate(), op.RHS(), op.RHS().Constant() != nil
}

// cmpf(uitofp(c), k) = select(c, cmpf(1, k), cmpf(0, k))
func compareTruth(r *rewrite.Rewriter, op CmpFOp) rewrite.Result {
	x, predicate, constant, ok := comparedWithConstant(op)
	truth := convertedTruth(x)
	k, isExact := ExactFloat(constant.Constant())
	if !ok || truth == nil || !isExact {
		return rewrite.Decline("it does not compare a converted i1 with a constant")
	}
	b := &r.Builder
	return r.Replace(op.Op, Select(b, truth, boolConstant(b, predicate.Holds(1, k)), boolConstant(b, predicate.Holds(0, k))))
}

// cmpf(select(c, j, y), k) = select(c, cmpf(j, k), cmpf(y, k)), where one comparison folds.
func compareSelect(r *rewrite.Rewriter, op CmpFOp) rewrite.Result {
	x, predicate, k, ok := comparedWithConstant(op)
	choice, isSelect := ir.DefinedBy[SelectOp](x)
	if !ok || !isSelect || x.OnlyUse() == nil || choice.TrueValue().Constant() == nil && choice.FalseValue().Constant() == nil {
		return rewrite.Decline("it is not the only use of a select with a constant choice")
	}
	b := &r.Builder
	return r.Replace(op.Op, Select(b, choice.Condition(), CmpF(b, predicate, choice.TrueValue(), k), CmpF(b, predicate, choice.FalseValue(), k)))
}

// select(not c, x, y) = select(c, y, x)
func selectOnNot(r *rewrite.Rewriter, op SelectOp) rewrite.Result {
	xor, ok := ir.DefinedBy[XOrIOp](op.Condition())
	if !ok || !isInt(xor.RHS(), ir.Int.IsOne) {
		return rewrite.Decline("the condition is not negated")
	}
	return r.Replace(op.Op, Select(&r.Builder, xor.LHS(), op.FalseValue(), op.TrueValue()))
}

// select(c, uitofp(x), uitofp(y)) = uitofp(select(c, x, y)), where 0 and 1 count as conversions.
func selectTruths(r *rewrite.Rewriter, op SelectOp) rewrite.Result {
	isTruth := func(v *ir.Value) bool { return convertedTruth(v) != nil || isFloat(v, 0) || isFloat(v, 1) }
	if !ir.IsA[ir.FloatType](op.Result().Type()) || !isTruth(op.TrueValue()) || !isTruth(op.FalseValue()) {
		return rewrite.Decline("a choice may be other than 0 or 1")
	}
	b := &r.Builder
	truth := func(v *ir.Value) *ir.Value {
		if converted := convertedTruth(v); converted != nil {
			return converted
		}
		return boolConstant(b, isFloat(v, 1))
	}
	return r.Replace(op.Op, UIToFP(b, op.Result().Type(), Select(b, op.Condition(), truth(op.TrueValue()), truth(op.FalseValue()))))
}

// select(c, x, false) = c and x; select(c, true, x) = c or x; and so on.
func selectToLogic(r *rewrite.Rewriter, op SelectOp) rewrite.Result {
	fixed, other := op.TrueValue(), op.FalseValue()
	if fixed.Constant() == nil {
		fixed, other = other, fixed
	}
	value, ok := fixed.IntConstant()
	if !ok || fixed.Type() != ir.I1 || !isLogicOnFloats(other, logicDepth) {
		return rewrite.Decline("it does not choose between a constant i1 and one that cannot be poison")
	}
	condition := op.Condition()
	if value.IsOne() != (fixed == op.TrueValue()) {
		condition = not(&r.Builder, condition)
	}
	if value.IsOne() {
		return r.Replace(op.Op, OrI(&r.Builder, condition, other))
	}
	return r.Replace(op.Op, AndI(&r.Builder, condition, other))
}

// logicDepth bounds the search of isLogicOnFloats.
const logicDepth = 6

// isLogicOnFloats reports whether an i1 comes only from comparisons of floats. Others may
// rest on an overflow or a wild shift, whose poison a select stops and an and does not.
func isLogicOnFloats(v *ir.Value, depth int) bool {
	op := v.Op()
	switch {
	case op == nil || depth == 0:
		return false
	case op.Def() == AndIDef || op.Def() == OrIDef || op.Def() == XOrIDef:
		return isLogicOnFloats(op.Operand(0), depth-1) && isLogicOnFloats(op.Operand(1), depth-1)
	}
	return op.Has(ir.ConstantLike) || op.Def() == CmpFDef && CmpFOp{op}.Fastmath() == 0
}

// not(x < y) = x >= y, with the predicate that keeps the answer for NaN.
func notOfCompare(r *rewrite.Rewriter, op XOrIOp) rewrite.Result {
	if isInt(op.RHS(), ir.Int.IsAllOnes) && op.LHS().OnlyUse() != nil {
		if compare, ok := ir.DefinedBy[CmpFOp](op.LHS()); ok {
			negated := CmpF(&r.Builder, compare.Predicate().Negated(), compare.LHS(), compare.RHS())
			CmpFOp{negated.Op()}.SetFastmath(compare.Fastmath())
			return r.Replace(op.Op, negated)
		}
		if compare, ok := ir.DefinedBy[CmpIOp](op.LHS()); ok {
			return r.Replace(op.Op, CmpI(&r.Builder, compare.Predicate().Negated(), compare.LHS(), compare.RHS()))
		}
	}
	return rewrite.Decline("it is not the negation, and only use, of a comparison")
}

// x * 2 = x + x, which is exact, quicker, and needs no constant.
func doubleByAdding(r *rewrite.Rewriter, op MulFOp) rewrite.Result {
	if !isFloat(op.RHS(), 2) {
		return rewrite.Decline("the factor is not 2")
	}
	sum := AddF(&r.Builder, op.LHS(), op.LHS())
	AddFOp{sum.Op()}.SetFastmath(op.Fastmath())
	return r.Replace(op.Op, sum)
}
