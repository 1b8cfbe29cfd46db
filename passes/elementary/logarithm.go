package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// decompose writes a positive normal x as 2^k * (1+f), with 1+f between the roots of 1/2 and 2. It adds an offset to k.
func (c calculator) decompose(x, offset *ir.Value) (k, f *ir.Value) {
	least := c.encoding(gomath.Sqrt2 / 2)
	moved := arith.AddI(c.b, c.bitsOf(x), c.integer(c.encoding(1)-least))
	fraction := arith.AndI(c.b, moved, c.integer(1<<c.fraction-1))
	shifted := arith.OrI(c.b, c.shiftRight(moved, c.fraction), c.integer(c.encoding(c.shifter())))
	return c.add(c.fromBits(shifted), offset), c.plus(c.fromBits(arith.AddI(c.b, fraction, c.integer(least))), -1)
}

// unbiased returns the offset for decompose that undoes a scaling by 2^n.
func (c calculator) unbiased(n int64) *ir.Value { return c.number(-c.shifter() - float64(c.bias+n)) }

// logarithm gives a formula the parts of x, and sees to the numbers that have none.
func (c calculator) logarithm(x *ir.Value, formula func(k, f *ir.Value) *ir.Value) *ir.Value {
	isTiny := c.is(x, arith.FloatOLT, gomath.Ldexp(1, int(1-c.bias)))
	normal := c.choose(isTiny, c.times(x, gomath.Ldexp(1, int(c.fraction))), x)
	y := formula(c.decompose(normal, c.choose(isTiny, c.unbiased(c.fraction), c.unbiased(0))))
	y = c.choose(c.is(x, arith.FloatOLT, gomath.Inf(1)), y, x)
	y = c.choose(c.is(x, arith.FloatOLT, 0), c.number(gomath.NaN()), y)
	return c.choose(c.is(x, arith.FloatOEQ, 0), c.number(gomath.Inf(-1)), y)
}

// logTail returns s and t such that log(1+f) = f - h + s*t, where h is f²/2.
func (c calculator) logTail(f, h *ir.Value) (s, t *ir.Value) {
	s = c.div(f, c.plus(f, 2))
	z := c.mul(s, s)
	return s, c.mulAdd(c.polynomial(z, c.numbers(logTerms)), z, h)
}

func (c calculator) log(x *ir.Value) *ir.Value {
	return c.logarithm(x, func(k, f *ir.Value) *ir.Value {
		ln2High, ln2Low := c.ln2()
		h := c.mul(c.times(f, 0.5), f)
		s, t := c.logTail(f, h)
		return c.mulAdd(k, c.number(ln2High), c.add(c.sub(c.mulAdd(s, t, c.times(k, ln2Low)), h), f))
	})
}

// logOfParts returns log(1+f) as a sum of two floats.
func (c calculator) logOfParts(f *ir.Value) (high, low *ir.Value) {
	high, lost := c.mulAddExactly(c.times(f, -0.5), f, f)
	s, t := c.logTail(f, c.sub(c.sub(f, high), lost))
	return high, c.mulAdd(s, t, lost)
}

// logToBase is given the logarithms of 2, as a short float and the rest, and of e, as an f64 and the rest.
func (c calculator) logToBase(x *ir.Value, twoHigh, twoLow, e, eLow float64) *ir.Value {
	return c.logarithm(x, func(k, f *ir.Value) *ir.Value {
		high, low := c.logOfParts(f)
		y, lost := c.mulAddExactly(high, c.number(e), c.times(k, twoHigh))
		if twoLow != 0 {
			lost = c.mulAdd(k, c.number(twoLow), lost)
		}
		return c.add(y, c.mulAdd(low, c.number(e), c.mulAdd(high, c.number(e-c.rounded(e)+eLow), lost)))
	})
}

func (c calculator) log2(x *ir.Value) *ir.Value {
	const e = 0x1.71547652b82fep0
	return c.logToBase(x, 1, 0, e, gomath.Log2E-e)
}

func (c calculator) log10(x *ir.Value) *ir.Value {
	const two, single, double, e = gomath.Ln2 / gomath.Ln10, 0x1.3442p-2, 0x1.34413509f8p-2, 0x1.bcb7b1526e50ep-2
	return c.logToBase(x, c.pick(single, double), c.pick(two-single, two-double), e, gomath.Log10E-e)
}
