package elementary

import (
	"math/big"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Simplifications returns the patterns that turn math ops into ones that the vectoriser has a use for.
func Simplifications() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("square", square),
		rewrite.NewPattern("constant-power", constantPower),
		rewrite.NewPattern("split-sincos", splitSincos),
		rewrite.NewPattern("split-expm1", splitExpM1),
		rewrite.NewPattern("split-log1p", splitLog1p),
	}
}

// greatestPower is the largest exponent that is worth writing out.
const greatestPower = 64

func square(r *rewrite.Rewriter, op math.PowFOp) rewrite.Result {
	if wholeExponent(op.Op) != 2 || math.NeedsLibm(op.Op) {
		return rewrite.Decline("it is no square, or libm must compute it")
	}
	return r.Replace(op.Op, arith.MulF(&r.Builder, op.LHS(), op.LHS()))
}

// constantPower multiplies in the order that the op would.
func constantPower(r *rewrite.Rewriter, op math.FPowIOp) rewrite.Result {
	exponent, ok := op.RHS().SplatConstant().(ir.IntegerAttr)
	if !ok || exponent.Int().IsMinSigned() || exponent.Int().Abs().BigUnsigned().Cmp(big.NewInt(greatestPower)) > 0 {
		return rewrite.Decline("the exponent is not a small constant")
	}
	b := &r.Builder
	one := arith.FloatConstant(b, op.Result().Type(), 1)
	power := math.Power(func(x, y *ir.Value) *ir.Value { return arith.MulF(b, x, y) }, one, op.LHS(), exponent.Int().Abs())
	if exponent.Int().IsNegative() {
		power = arith.DivF(b, one, power)
	}
	return r.Replace(op.Op, power)
}

func splitSincos(r *rewrite.Rewriter, op math.SincosOp) rewrite.Result {
	return r.Replace(op.Op, math.Sin(&r.Builder, op.Operand(0)), math.Cos(&r.Builder, op.Operand(0)))
}

// These two mean MLIR's formulas for them, as they do when they are lowered or interpreted.

func splitExpM1(r *rewrite.Rewriter, op math.ExpM1Op) rewrite.Result {
	b, x := &r.Builder, op.Operand(0)
	return r.Replace(op.Op, arith.SubF(b, math.Exp(b, x), arith.FloatConstant(b, x.Type(), 1)))
}

func splitLog1p(r *rewrite.Rewriter, op math.Log1pOp) rewrite.Result {
	b, x := &r.Builder, op.Operand(0)
	return r.Replace(op.Op, math.Log(b, arith.AddF(b, x, arith.FloatConstant(b, x.Type(), 1))))
}
