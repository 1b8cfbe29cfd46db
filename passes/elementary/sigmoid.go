package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// These functions are odd, and approach 1. Each has one formula below 1 and another above, and in both the
// part that is approximated is under a quarter of the result, which shrinks its errors.

// tanh is x - x*x²/P(x²), or 1 - 2/(exp 2x + 1). The two share their division.
func (c calculator) tanh(x *ir.Value) *ir.Value {
	const certainlyOne = 20
	a := c.atMost(c.abs(x), certainlyOne)

	// With exp 2a = 2*exp(2r) / v, the fraction is v / (exp 2r + v/2).
	minusN, low := c.nearest(a, c.number(-2*gomath.Log2E), c.bias+1)
	r, v := c.mulAdd(minusN, c.number(gomath.Ln2/2), a), c.powerOfTwo(low)
	far := []*ir.Value{c.mulAdd(v, c.number(0.5), c.number(1)), c.number(2)}
	for i, k := range c.coefficients(expTerms) {
		far = append(far, c.number(gomath.Ldexp(k, i+2)))
	}

	t, isNear := c.mul(a, a), c.is(a, arith.FloatOLT, 1)
	dividend := c.choose(isNear, t, v)
	nearDivisor, farDivisor := c.polynomials(isNear, t, c.numbers(tanhTerms), r, far)
	fraction := c.div(dividend, c.choose(isNear, nearDivisor, farDivisor))
	whole := c.atMost(a, 1)
	return c.withSignOf(c.bitsOf(x), c.lessProduct(whole, fraction, whole))
}

const erfcOfOne = 0.157299207050285130658779364917390740703933

// erf is x + x*P(x²), or 1 - erfc x with a polynomial for the logarithm of that.
func (c calculator) erf(x *ir.Value) *ir.Value {
	certainlyOne := 6.0
	if c.isCoarse {
		certainlyOne = 4
	}
	a := c.atMost(c.abs(x), certainlyOne)

	t, u, isNear, p := c.mul(a, a), c.plus(a, -1), c.is(a, arith.FloatOLT, 1), c.numbers(erfTerms)
	upper, slope := c.polynomials(isNear, t, p[2:], u, c.numbers(erfcTerms))
	near := c.mulAdd(a, c.mulAdd(c.mul(t, t), upper, c.polynomial(t, p[:2])), a)

	n, low := c.nearest(u, slope, c.bias)
	scaled := []*ir.Value{c.number(erfcOfOne)}
	for _, k := range c.coefficients(exp2Terms) {
		scaled = append(scaled, c.number(k*erfcOfOne))
	}
	far := c.lessProduct(c.number(1), c.powerOfTwo(low), c.polynomial(c.mulAdd(u, slope, arith.NegF(c.b, n)), scaled))

	return c.withSignOf(c.bitsOf(x), c.choose(isNear, near, far))
}
