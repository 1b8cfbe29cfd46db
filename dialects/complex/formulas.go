package complex

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
)

// These formulas take their steps in the order that MLIR's lowering does, so that results have the same bits.
// Where several exceptions apply to one result, the last wins.

func (AddOp) binary(x, y number) number { return x.add(y) }
func (SubOp) binary(x, y number) number { return number{x.re.sub(y.re), x.im.sub(y.im)} }
func (MulOp) binary(x, y number) number { return x.mul(y) }
func (DivOp) binary(x, y number) number { return x.div(y) }
func (PowOp) binary(x, y number) number { return x.pow(y) }
func (NegOp) unary(z number) number     { return number{z.re.neg(), z.im.neg()} }
func (ConjOp) unary(z number) number    { return number{z.re, z.im.neg()} }
func (SqrtOp) unary(z number) number    { return z.sqrt() }
func (LogOp) unary(z number) number     { return z.log() }
func (TanhOp) unary(z number) number    { return z.tanh() }
func (AbsOp) measure(z number) term     { return z.abs() }
func (AngleOp) measure(z number) term   { return z.angle() }

func (EqualOp) test(x, y number) term {
	return x.re.compare(arith.FloatOEQ, y.re).and(x.im.compare(arith.FloatOEQ, y.im))
}

func (NotEqualOp) test(x, y number) term {
	return x.re.compare(arith.FloatUNE, y.re).or(x.im.compare(arith.FloatUNE, y.im))
}

func (z number) isReal(k float64) term { return z.re.is(k).and(z.im.is(0)) }
func (z number) isFinite() term        { return z.re.isFinite().and(z.im.isFinite()) }
func (z number) isInfinite() term      { return z.re.isInfinite().or(z.im.isInfinite()) }
func (z number) angle() term           { return z.im.apply(math.Atan2Def, z.re) }
func (z number) scale(k term) number   { return number{z.re.mul(k), z.im.mul(k)} }
func (z number) shrink(k term) number  { return number{z.re.div(k), z.im.div(k)} }
func (z number) add(w number) number   { return number{z.re.add(w.re), z.im.add(w.im)} }

func (z number) mul(w number) number {
	return number{z.re.mul(w.re).sub(z.im.mul(w.im)), z.im.mul(w.re).add(z.re.mul(w.im))}
}

func (z number) mulConjugate(w number) number {
	return number{z.re.mul(w.re).add(z.im.mul(w.im)), z.im.mul(w.re).sub(z.re.mul(w.im))}
}

// onUnitCircle returns e to the power of i times an angle.
func onUnitCircle(angle term) number { return number{angle.cos(), angle.sin()} }

// direction returns, of a number with an infinite part, 1 for each such part and 0 for any other, with their signs.
func (z number) direction() number {
	unit := func(x term) term { return x.constant(0).unless(x.isInfinite(), x.constant(1)).withSignOf(x) }
	return number{unit(z.re), unit(z.im)}
}

func (z number) div(w number) number {
	e := z.re.expander
	if e.division == Basic {
		return z.mulConjugate(w).shrink(w.re.square().add(w.im.square()))
	}
	// Both are first divided by the greater part of w.
	flat, steep := w.im.div(w.re), w.re.div(w.im)
	byReal := number{z.re.add(z.im.mul(flat)), z.im.sub(z.re.mul(flat))}.shrink(w.re.add(flat.mul(w.im)))
	byImaginary := number{z.re.mul(steep).add(z.im), z.im.mul(steep).sub(z.re)}.shrink(w.im.add(steep.mul(w.re)))
	quotient := byReal.unless(w.re.abs().below(w.im.abs()), byImaginary)

	recovered := quotient.
		unless(z.isFinite().and(w.isInfinite()), z.mulConjugate(w.direction()).scale(e.constant(0))).
		unless(z.isInfinite().and(w.isFinite()), z.direction().mulConjugate(w).scale(e.infinity())).
		unless(w.isReal(0).and(z.re.isNumber().or(z.im.isNumber())), z.scale(e.infinity().withSignOf(w.re)))
	return quotient.unless(quotient.re.isNaN().and(quotient.im.isNaN()), recovered)
}

// legs returns the sizes of the greater and the lesser part, and the square of their ratio. With these a distance
// does not overflow on the way. The ratio is a NaN if both are zero or infinite, and the lesser is then the distance.
func (z number) legs() (long, short, ratioSquared term) {
	re, im := z.re.abs(), z.im.abs()
	long, short = re.apply(arith.MaximumFDef, im), re.apply(arith.MinimumFDef, im)
	return long, short, short.div(long).square()
}

func (z number) abs() term {
	long, short, ratio := z.legs()
	return long.mul(ratio.plus(1).sqrt()).orIfNaN(short)
}

func (SignOp) unary(z number) number { return z.shrink(z.abs()).unless(z.isReal(0), z) }

func (z number) sqrt() number {
	e := z.re.expander
	long, short, ratio := z.legs()
	radius := long.sqrt().mul(ratio.plus(1).pow(e.constant(0.25))).orIfNaN(short)
	unit := onUnitCircle(z.angle().times(0.5))
	root, zero, isFarLeft := unit.scale(radius), e.constant(0), z.re.is(gomath.Inf(-1))
	return number{
		root.re.unless(isFarLeft.and(z.im.isFinite()), zero).unless(z.im.isInfinite().or(z.re.is(gomath.Inf(1))), e.infinity()),
		root.im.unless(unit.im.is(0), zero).unless(radius.isNaN(), e.nan()).unless(z.im.isInfinite().or(isFarLeft), e.infinity().withSignOf(z.im)),
	}.unless(radius.is(0), number{zero, zero})
}

func (RsqrtOp) unary(z number) number {
	e := z.re.expander
	long, short, ratio := z.legs()
	radius, zero := long.rsqrt().mul(ratio.plus(1).rsqrt().sqrt()).orIfNaN(short.rsqrt()), e.constant(0)
	return onUnitCircle(z.angle().times(-0.5)).scale(radius).
		unless(z.im.isInfinite().and(z.re.isNaN()).or(z.re.isInfinite()), number{zero.withSignOf(z.re), zero.withSignOf(z.im).neg()}).
		unless(z.isReal(0), number{e.infinity(), e.nan()})
}

// unary applies the radius in two halves if it overflows, as the parts may not.
func (ExpOp) unary(z number) number {
	radius, half, unit := z.re.exp(), z.re.times(0.5).exp(), onUnitCircle(z.im)
	power := unit.scale(radius).unless(radius.is(gomath.Inf(1)), unit.scale(half).scale(half))
	return number{power.re, power.im.unless(z.im.is(0), z.im.constant(0))}
}

func (Expm1Op) unary(z number) number {
	growth, drop := z.re.expm1(), cosineLessOne(z.im)
	return number{growth.mul(drop.plus(1)).add(drop), growth.plus(1).mul(z.im.sin()).unless(z.im.is(0), z.im.constant(0))}
}

// cosineLessOne uses a polynomial for angles below pi/4, where subtracting from the cosine would lose digits.
func cosineLessOne(x term) term {
	const limitSquared = 0.61685
	square, sum := x.square(), x.constant(4.7377507964246208e-14)
	for _, coefficient := range [...]float64{
		-1.147028484342536e-11, 2.087675428708152e-9, -2.755731921499979e-7, 2.4801587301570551e-5, -1.3888888888888872e-3, 1.0 / 24,
	} {
		sum = sum.apply(math.FmaDef, square, x.constant(coefficient))
	}
	return square.square().mul(sum).add(square.times(-0.5)).unless(x.constant(limitSquared).atMost(square), x.cos().plus(-1))
}

func (z number) log() number { return number{z.abs().log(), z.angle()} }

func (Log1pOp) unary(z number) number {
	shifted := number{z.re.plus(1), z.im}
	long, short, ratio := shifted.legs()
	longLessOne := long.plus(-1).unless(z.im.abs().below(shifted.re), z.re)
	return number{ratio.log1p().times(0.5).add(longLessOne.log1p()).orIfNaN(short), shifted.angle()}
}

// halfPowers returns half of e to the power of x, and of -x. Their sum is cosh x, and their difference sinh x.
func halfPowers(x term) (rising, falling term) {
	power := x.exp()
	return power.times(0.5), x.constant(0.5).div(power)
}

func (SinOp) unary(z number) number {
	rising, falling := halfPowers(z.im)
	return number{rising.add(falling).mul(z.re.sin()), rising.sub(falling).mul(z.re.cos())}
}

func (CosOp) unary(z number) number {
	rising, falling := halfPowers(z.im)
	return number{falling.add(rising).mul(z.re.cos()), falling.sub(rising).mul(z.re.sin())}
}

// tanh(a + ib) is (2 sinh 2a + 4i cos b sin b) / (2 cosh 2a - 2 + 4 cos² b).
func (z number) tanh() number {
	e, twice, unit := z.re.expander, z.re.add(z.re), onUnitCircle(z.im)
	rising, falling := twice.expm1(), twice.neg().expm1()
	sum, top := rising.add(falling), number{rising.sub(falling), unit.re.mul(unit.im).times(4)}
	quotient, isFar, hasNoAngle := top.shrink(sum.add(unit.re.square().times(4))), z.re.isInfinite(), top.im.isNaN()
	re := quotient.re.unless(sum.is(gomath.Inf(1)), e.constant(1).withSignOf(z.re))
	return number{
		re.unless(hasNoAngle, e.nan().unless(isFar, re)),
		quotient.im.unless(z.im.is(0).or(isFar.and(hasNoAngle)), e.constant(0)),
	}
}

// unary is -i tanh(iz).
func (TanOp) unary(z number) number {
	turned := number{z.im.neg(), z.re}.tanh()
	return number{turned.im, turned.re.neg()}
}

// binary is -i log((x + iy) / sqrt(x² + y²)).
func (Atan2Op) binary(y, x number) number {
	e := x.re.expander
	return e.number(0, -1).mul(x.add(e.number(0, 1).mul(y)).div(x.mul(x).add(y.mul(y)).sqrt()).log())
}

func (z number) pow(w number) number {
	e, radius, angle := z.re.expander, z.abs(), z.angle()
	power := onUnitCircle(w.re.mul(angle).add(w.im.mul(radius.log()))).scale(radius.pow(w.re).mul(w.im.neg().mul(angle).exp()))
	zero, isRealPower := e.constant(0), w.im.is(0)
	isOfInfinity := z.isReal(gomath.Inf(1)).and(isRealPower)
	return power.
		unless(radius.is(0).and(isRealPower).and(zero.atMost(w.re)), number{zero, zero}).
		unless(w.isReal(0).or(z.isReal(1)), e.number(1, 0)).
		unless(isOfInfinity.and(zero.below(w.re)), number{e.infinity(), zero}).
		unless(isOfInfinity.and(w.re.below(zero)), number{zero, zero})
}
