package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// These patterns are exact at every width, because integers wrap. The ops that they make
// promise nothing about overflow, as a regrouped sum may wrap where the first did not.

// Patterns implements [rewrite.Canonicalizer].
func (AddIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[AddIOp]("gather-offsets", gatherOffsets), rewrite.NewPattern("add-negated", addNegated)}
}

// Patterns implements [rewrite.Canonicalizer].
func (SubIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[SubIOp]("gather-offsets", gatherOffsets)}
}

// Patterns implements [rewrite.Canonicalizer].
func (MulIOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{GatherConstants[MulIOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (MaxSIOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{GatherConstants[MaxSIOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (MaxUIOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{GatherConstants[MaxUIOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (MinSIOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{GatherConstants[MinSIOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (MinUIOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{GatherConstants[MinUIOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (AndIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{GatherConstants[AndIOp](), narrowLogic[AndIOp]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (OrIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{GatherConstants[OrIOp](), narrowLogic[OrIOp]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (CmpIOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("constant-to-right", constantToRight), rewrite.NewPattern("narrow-equality", narrowEquality),
		rewrite.NewPattern("mask-for-multiple", maskForMultiple)}
}

// Whether x rem 2^k is zero depends only on the low bits of x, whatever its sign.
func maskForMultiple(r *rewrite.Rewriter, op CmpIOp) rewrite.Result {
	remainder, ok := ir.DefinedBy[RemSIOp](op.LHS())
	if !ok || op.Predicate() > IntNE || !isInt(op.RHS(), ir.Int.IsZero) {
		return rewrite.Decline("it does not test a signed remainder for zero")
	}
	n, ok := remainder.RHS().IntConstant()
	if !ok {
		return rewrite.Decline("the divisor is not a constant")
	}
	if mask := n.Sub(ir.IntOf(n.Width(), 1)); !n.IsNegative() && !n.IsZero() && n.And(mask).IsZero() {
		return r.SetOperand(op.Op, 0, AndI(&r.Builder, remainder.LHS(), Constant(&r.Builder, ir.IntegerAttrOfInt(op.LHS().Type(), mask))))
	}
	return rewrite.Decline("the divisor is not a power of two")
}

// Patterns implements [rewrite.Canonicalizer].
func (DivFOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{cancelNegations[DivFOp]()} }

// GatherConstants returns the pattern (x op j) op k = x op (j op k), for an associative op on integers.
func GatherConstants[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.SharedPattern[T]("gather-constants", gatherConstants)
}

func gatherConstants(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	inner, k := op.Operand(0).Op(), op.Operand(1).Constant()
	if k == nil || inner == nil || inner.Def() != op.Def() {
		return rewrite.Decline("it does not apply a constant to the result of a like op")
	}
	both, ok := ir.Evaluate(op, []ir.Attribute{inner.Operand(1).Constant(), k}).(ir.TypedAttr)
	if !ok {
		return rewrite.Decline("the ops do not both have a constant that folds")
	}
	return r.Replace(op, r.Create(op.Def(), both.Type(), inner.Operand(0), Constant(&r.Builder, both)).Result())
}

// offset is a value written as k + x, or k - x.
type offset struct {
	k         ir.Int
	x         *ir.Value
	isNegated bool
}

func offsetOf(op *ir.Op) (_ offset, ok bool) {
	if op == nil || op.Def() != AddIDef && op.Def() != SubIDef {
		return offset{}, false
	}
	subtracts := op.Def() == SubIDef
	if k, ok := op.Operand(1).IntConstant(); ok {
		if subtracts {
			k = k.Neg()
		}
		return offset{k, op.Operand(0), false}, true
	}
	k, ok := op.Operand(0).IntConstant()
	return offset{k, op.Operand(1), subtracts}, ok
}

// k ± (j ± x) = (k ± j) ± x
func gatherOffsets(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	outer, ok := offsetOf(op)
	if !ok {
		return rewrite.Decline("neither operand is a constant")
	}
	inner, ok := offsetOf(outer.x.Op())
	if !ok {
		return rewrite.Decline("the other operand is no sum or difference with a constant")
	}
	if outer.isNegated {
		inner.k, inner.isNegated = inner.k.Neg(), !inner.isNegated
	}
	k := Constant(&r.Builder, ir.IntegerAttrOfInt(op.Result().Type(), outer.k.Add(inner.k)))
	if inner.isNegated {
		return r.Replace(op, SubI(&r.Builder, k, inner.x))
	}
	return r.Replace(op, AddI(&r.Builder, inner.x, k))
}

// x + y * -1 = x - y
func addNegated(r *rewrite.Rewriter, op AddIOp) rewrite.Result {
	for i := range 2 {
		if product, ok := ir.DefinedBy[MulIOp](op.Operand(1 - i)); ok && isInt(product.RHS(), ir.Int.IsAllOnes) {
			return r.Replace(op.Op, SubI(&r.Builder, op.Operand(i), product.LHS()))
		}
	}
	return rewrite.Decline("neither operand is a product with -1")
}

// beforeExtension returns what an op's two operands were, if both were widened in the same way.
func beforeExtension(op *ir.Op) (x, y *ir.Value, ok bool) {
	lhs, rhs := op.Operand(0).Op(), op.Operand(1).Op()
	if !isExtension(lhs) || rhs == nil || rhs.Def() != lhs.Def() {
		return nil, nil, false
	}
	return lhs.Operand(0), rhs.Operand(0), lhs.Operand(0).Type() == rhs.Operand(0).Type()
}

// ext(x) op ext(y) = ext(x op y), for a bitwise op.
func narrowLogic[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.SharedPattern[T]("narrow-logic", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		x, y, ok := beforeExtension(op)
		if !ok {
			return rewrite.Decline("its operands are not widened alike")
		}
		narrow := r.Create(op.Def(), x.Type(), x, y).Result()
		return r.Replace(op, r.Create(op.Operand(0).Op().Def(), op.Result().Type(), narrow).Result())
	})
}

// ext(x) == ext(y) is x == y.
func narrowEquality(r *rewrite.Rewriter, op CmpIOp) rewrite.Result {
	x, y, ok := beforeExtension(op.Op)
	if !ok || op.Predicate() > IntNE {
		return rewrite.Decline("it is not an equality of operands that are widened alike")
	}
	return r.Replace(op.Op, CmpI(&r.Builder, op.Predicate(), x, y))
}

// k < x is x > k.
func constantToRight(r *rewrite.Rewriter, op CmpIOp) rewrite.Result {
	if op.LHS().Constant() == nil || op.RHS().Constant() != nil {
		return rewrite.Decline("the left operand is not the only constant")
	}
	return r.Replace(op.Op, CmpI(&r.Builder, op.Predicate().Swapped(), op.RHS(), op.LHS()))
}

// -x op -y = x op y, for a product or quotient of floats.
func cancelNegations[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.SharedPattern[T]("cancel-negations", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		x, lhsIsNegated := ir.DefinedBy[NegFOp](op.Operand(0))
		y, rhsIsNegated := ir.DefinedBy[NegFOp](op.Operand(1))
		if !lhsIsNegated || !rhsIsNegated {
			return rewrite.Decline("an operand is not negated")
		}
		r.SetOperand(op, 0, x.Operand(0))
		return r.SetOperand(op, 1, y.Operand(0))
	})
}
