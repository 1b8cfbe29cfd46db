package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Narrowing returns the patterns that leave out the bits of integers that make no difference.
// That also lets a load join the instruction that uses it. They are for code that is to be compiled.
func Narrowing() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("narrow-comparison", narrowComparison),
		rewrite.SharedPattern[TruncIOp]("narrow-arithmetic", narrowArithmetic),
		rewrite.SharedPattern[IndexCastOp]("narrow-arithmetic", narrowArithmetic),
		rewrite.NewPattern("shift-out-term", shiftOutTerm),
		rewrite.NewPattern("cmpi-of-choice", compareChoice),
	}
}

// cmpi(select(c, i, j), k) = select(c, cmpi(i, k), cmpi(j, k)), where all three are constants.
func compareChoice(r *rewrite.Rewriter, op CmpIOp) rewrite.Result {
	choice, ok := ir.DefinedBy[SelectOp](op.LHS())
	if !ok || op.Result().Type() != ir.I1 || op.RHS().Constant() == nil || choice.TrueValue().Constant() == nil || choice.FalseValue().Constant() == nil {
		return rewrite.Decline("it does not compare a choice of constants with another")
	}
	b, p := &r.Builder, op.Predicate()
	return r.Replace(op.Op, Select(b, choice.Condition(), CmpI(b, p, choice.TrueValue(), op.RHS()), CmpI(b, p, choice.FalseValue(), op.RHS())))
}

// (x ^ y >> m) >> n = x >> n, if m + n is at least the width. The same holds for an or.
func shiftOutTerm(r *rewrite.Rewriter, op ShRUIOp) rewrite.Result {
	mix := op.LHS().Op()
	n, isConstant := op.RHS().IntConstant()
	if !isConstant || mix == nil || mix.Def() != XOrIDef && mix.Def() != OrIDef {
		return rewrite.Decline("it does not shift an xor or an or by a constant")
	}
	for i := range 2 {
		if inner, ok := ir.DefinedBy[ShRUIOp](mix.Operand(i)); ok {
			if m, ok := inner.RHS().IntConstant(); ok && m.FitsUnsigned(16) && n.FitsUnsigned(16) && m.Unsigned()+n.Unsigned() >= uint64(n.Width()) {
				return r.Replace(op.Op, ShRUI(&r.Builder, mix.Operand(1-i), op.RHS()))
			}
		}
	}
	return rewrite.Decline("both terms reach the result")
}

// widenedFrom returns the scalar of a machine's width that v is an extension of, or nil.
func widenedFrom(v *ir.Value) (x *ir.Value, isSigned bool) {
	isSigned, ok := resizes(v.Op())
	if !ok {
		return nil, false
	}
	if x = v.Op().Operand(0); (x.Type() == ir.I8 || x.Type() == ir.I16 || x.Type() == ir.I32) && width(x) < width(v) {
		return x, isSigned
	}
	return nil, false
}

// ext(x) < ext(y) is x < y, and likewise for a constant that fits.
func narrowComparison(r *rewrite.Rewriter, op CmpIOp) rewrite.Result {
	x, isSigned := widenedFrom(op.LHS())
	if x == nil || isSigned && x.Type() != ir.I32 {
		return rewrite.Decline("the left operand is not widened from what a machine can compare")
	}
	y, isAlsoSigned := widenedFrom(op.RHS())
	if n, ok := op.RHS().IntConstant(); ok && (isSigned && n.FitsSigned(width(x)) || !isSigned && n.FitsUnsigned(width(x))) {
		y = Constant(&r.Builder, ir.IntegerAttrOfInt(x.Type(), n.ResizeUnsigned(width(x))))
	} else if y == nil || y.Type() != x.Type() || isAlsoSigned != isSigned {
		return rewrite.Decline("the right operand is not widened alike")
	}
	p := op.Predicate()
	if !isSigned && IntSLT <= p && p <= IntSGE {
		p += IntULT - IntSLT
	}
	return r.Replace(op.Op, CmpI(&r.Builder, p, x, y))
}

// trunc(ext(x) op y) = x op trunc(y), for an op whose low bits depend on no higher ones.
func narrowArithmetic(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	wide, t := op.Operand(0).Op(), op.Result().Type()
	if wide == nil || !keepsLowBits(wide.Def()) || wide.Result().OnlyUse() == nil {
		return rewrite.Decline("it is not the only use of a sum, a product or logic")
	}
	x, _ := widenedFrom(wide.Operand(0))
	y, _ := widenedFrom(wide.Operand(1))
	if (x == nil || x.Type() != t) && (y == nil || y.Type() != t) {
		return rewrite.Decline("neither operand is widened from this type")
	}
	b := &r.Builder
	return r.Replace(op, r.Create(wide.Def(), t, Resize(b, wide.Operand(0), t, true), Resize(b, wide.Operand(1), t, true)).Result())
}

func keepsLowBits(def *ir.OpDef) bool {
	return def == AddIDef || def == SubIDef || def == MulIDef || def == AndIDef || def == OrIDef || def == XOrIDef
}
