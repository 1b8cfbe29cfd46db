package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// The leading digits of ln 2, few enough that any exponent times them is exact.
const ln2Single, ln2Double = 0x1.62e4p-1, 0x1.62e42fefa38p-1

func (c calculator) ln2() (high, low float64) {
	return c.pick(ln2Single, ln2Double), c.pick(gomath.Ln2-ln2Single, gomath.Ln2-ln2Double)
}

// withinRange limits x to where 2^(x/unit) goes from a certain zero to a certain infinity.
func (c calculator) withinRange(x *ir.Value, unit float64) *ir.Value {
	return c.atMost(c.atLeast(x, -float64(c.bias+c.fraction+1)*unit), float64(c.bias+2)*unit)
}

// scaled returns x * 2^n, given n + 2*bias in some low bits. It takes two factors, as 2^n may not be a normal float.
func (c calculator) scaled(x, low *ir.Value) *ir.Value {
	half := c.shiftRight(low, 1)
	return c.mul(c.mul(x, c.powerOfTwo(half)), c.powerOfTwo(arith.SubI(c.b, low, half)))
}

// exp is 2^n * exp(r), where x = n*ln 2 + r.
func (c calculator) exp(x *ir.Value) *ir.Value {
	x = c.withinRange(x, gomath.Ln2)
	n, low := c.nearest(x, c.number(gomath.Log2E), 2*c.bias)
	ln2High, ln2Low := c.ln2()
	head, one := c.mulAdd(n, c.number(-ln2High), x), c.number(1)
	if c.hasFMA {
		r := c.mulAdd(n, c.number(-ln2Low), head)
		return c.scaled(c.mulAdd(c.mulAdd(c.polynomial(r, c.numbers(expTerms)), r, one), r, one), low)
	}
	tail := c.times(n, -ln2Low) // It joins the small terms, which saves a rounding of r.
	r := c.add(head, tail)
	return c.scaled(c.add(c.add(c.mulAdd(c.mul(r, r), c.polynomial(r, c.numbers(expTerms)), tail), head), one), low)
}

func (c calculator) exp2(x *ir.Value) *ir.Value {
	x = c.withinRange(x, 1)
	n, low := c.nearest(x, c.number(1), 2*c.bias)
	r := c.sub(x, n)
	return c.scaled(c.mulAdd(c.polynomial(r, c.numbers(exp2Terms)), r, c.number(1)), low)
}

// wholeExponent returns that of a math.powf if it is a small whole constant, and else zero.
func wholeExponent(op *ir.Op) int64 {
	if y, ok := arith.ExactFloat(op.Operand(1).SplatConstant()); ok && y == gomath.Trunc(y) && gomath.Abs(y) <= greatestPower {
		return int64(y)
	}
	return 0
}

// power computes an f32 in f64, which has the digits that its logarithm needs.
func (c calculator) power(x, y *ir.Value) *ir.Value {
	n, wide := wholeExponent(c.op), c.widened()
	base := wide.extended(x)
	if n != 0 {
		return arith.TruncF(c.b, c.t, wide.wholePower(base, n))
	}
	fine := wide
	fine.isCoarse = false
	exponent := c.mul(wide.times(fine.log(base), gomath.Log2E), wide.extended(y))
	isHard := arith.OrI(c.b, wide.is(exponent, arith.FloatUNO, 0), arith.CmpI(c.b, arith.IntSLT, c.bitsOf(x), c.integer(0)))
	return c.unlessHard(isHard, arith.TruncF(c.b, c.t, wide.exp2(exponent)))
}

func (c calculator) wholePower(x *ir.Value, n int64) *ir.Value {
	switch {
	case n < 0:
		return c.div(c.number(1), c.wholePower(x, -n))
	case n == 1:
		return x
	case n%2 == 1:
		return c.mul(c.wholePower(x, n-1), x)
	}
	return c.wholePower(c.mul(x, x), n/2)
}
