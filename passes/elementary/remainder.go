package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// remainder is fmod. While a quotient has places to spare for a fraction, rounding can make its whole part
// too large by one at most. What is left over is then a float either way, and is negative if that happened.
func (c calculator) remainder(x, y *ir.Value) *ir.Value {
	dividend := c.abs(x)
	k, isKnown := arith.ExactFloat(y.SplatConstant())
	k = gomath.Abs(k)
	isKnown = isKnown && 0x1p-100 < k && k < 0x1p100

	var divisor, quotient *ir.Value
	if isKnown {
		divisor, quotient = c.number(k), c.times(dividend, c.reciprocalAbove(k))
	} else {
		divisor = c.abs(y)
		quotient = c.div(dividend, divisor)
	}
	whole := math.Trunc(c.b, quotient)
	if fraction, _ := gomath.Frexp(k); isKnown && fraction == 0.5 && k >= 1 { // Nothing is rounded.
		return c.withSignOf(c.bitsOf(x), c.lessProduct(dividend, whole, divisor))
	}
	rest := c.lessWholeMultiple(dividend, whole, divisor)
	isRow := ir.IsA[ir.VectorType](c.t)
	if isRow { // Among many lanes, that is not rare enough.
		rest = c.choose(c.is(rest, arith.FloatOLT, 0), c.add(rest, divisor), rest)
	}
	isHard := arith.OrI(c.b, c.is(quotient, arith.FloatUGE, gomath.Ldexp(1, int(c.fraction)-2)), c.is(rest, arith.FloatULT, 0))
	if isRow && !isKnown { // An idle lane may well divide by zero, and has its NaN already.
		isHard = arith.AndI(c.b, isHard, c.is(divisor, arith.FloatOGT, 0))
	}
	return c.unlessHard(isHard, c.withSignOf(c.bitsOf(x), rest))
}

// reciprocalAbove returns the least float that is not below 1/k.
func (c calculator) reciprocalAbove(k float64) float64 {
	r := c.rounded(1 / k)
	if gomath.FMA(r, k, -1) >= 0 {
		return r
	}
	return c.pick(float64(gomath.Nextafter32(float32(r), gomath.MaxFloat32)), gomath.Nextafter(r, gomath.MaxFloat64))
}

// lessWholeMultiple returns x - n*y exactly, given that this is a float. Without FMA it takes
// Dekker's product, of halves, and is a NaN or negative if that overflows.
func (c calculator) lessWholeMultiple(x, n, y *ir.Value) *ir.Value {
	if c.hasFMA {
		return c.lessProduct(x, n, y)
	}
	nHigh, nLow := c.halves(n)
	yHigh, yLow := c.halves(y)
	product := c.mul(n, y)
	lost := c.mulAdd(nLow, yLow, c.mulAdd(nLow, yHigh, c.mulAdd(nHigh, yLow, c.sub(c.mul(nHigh, yHigh), product))))
	return c.sub(c.sub(x, product), lost)
}

// halves splits a float into two with half as many digits, after Veltkamp.
func (c calculator) halves(x *ir.Value) (high, low *ir.Value) {
	scaled := c.times(x, float64(int64(1)<<(c.fraction/2+1)+1))
	high = c.sub(scaled, c.sub(scaled, x))
	return high, c.sub(x, high)
}
