package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// These functions are odd, and approach 1. Each has one formula below 1 and another above, and in both the
// part that is approximated is under a quarter of the result, which shrinks its errors.

// tanh is x - x*x²/P(x²), or 1 - 2/(exp 2x + 1). The two share their division.
func (c calculator) tanh(x *ir.Value) *ir.Value {
	const certainlyOne = 20
	a := c.atMost(c.abs(x), certainlyOne)

	// With exp 2a = exp(r) / u, the fraction is 2u / (exp r + u).
	twice := c.add(a, a)
	minusN, low := c.nearest(twice, c.number(-gomath.Log2E), c.bias)
	r, u := c.mulAdd(minusN, c.number(gomath.Ln2), twice), c.powerOfTwo(low)
	far := c.mulAdd(c.expSlope(r), r, c.plus(u, 1))

	t, isNear := c.mul(a, a), c.is(a, arith.FloatOLT, 1)
	fraction := c.div(c.choose(isNear, t, c.add(u, u)), c.choose(isNear, c.polynomial(t, c.coefficients(tanhTerms)), far))
	whole := c.atMost(a, 1)
	return math.CopySign(c.b, c.lessProduct(whole, fraction, whole), x)
}

const erfcOfOne = 0.157299207050285130658779364917390740703933

// erf is x + x*P(x²), or 1 - erfc x with a polynomial for the logarithm of that.
func (c calculator) erf(x *ir.Value) *ir.Value {
	certainlyOne := 6.0
	if c.isCoarse {
		certainlyOne = 4
	}
	a := c.atMost(c.abs(x), certainlyOne)

	t, p := c.mul(a, a), c.coefficients(erfTerms)
	near := c.mulAdd(a, c.mulAdd(c.mul(t, t), c.polynomial(t, p[2:]), c.polynomial(t, p[:2])), a)

	u := c.plus(a, -1)
	slope := c.polynomial(u, c.coefficients(erfcTerms))
	n, low := c.nearest(u, slope, c.bias)
	power := c.exp2NearZero(c.mulAdd(u, slope, arith.NegF(c.b, n)))
	far := c.mulAdd(c.times(c.powerOfTwo(low), -erfcOfOne), power, c.number(1))

	return math.CopySign(c.b, c.choose(c.is(a, arith.FloatOLT, 1), near, far), x)
}
