package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// quarterTurn returns π/2 as a sum of three floats. Without FMA, any count of turns times the first two must be exact.
func (c calculator) quarterTurn() [3]float64 {
	const turn = gomath.Pi / 2
	switch {
	case c.isSingle():
		const first, second = 0x1.921fb6p0, -0x1.777a5cp-25
		return [...]float64{first, second, turn - first - second}
	case !c.hasFMA:
		const first, second = 0x1.921fb544p0, 0x1.0b4611a6p-34
		return [...]float64{first, second, turn - first - second}
	}
	const first, second = 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54
	return [...]float64{first, second, turn - first - second}
}

func (c calculator) sin(x *ir.Value) *ir.Value {
	y, sign := c.sinAfter(0, x)
	return c.unlessHuge(x, c.withSignOf(arith.XOrI(c.b, sign, c.bitsOf(x)), y))
}

func (c calculator) cos(x *ir.Value) *ir.Value {
	y, sign := c.sinAfter(1, x)
	return c.unlessHuge(x, c.withSignOf(sign, y))
}

// unlessHuge leaves to libm the angles for which three floats of π are too few.
func (c calculator) unlessHuge(x, y *ir.Value) *ir.Value {
	limit := 0x1p30
	if c.isCoarse {
		limit = 0x1p17
	}
	return c.unlessHard(c.is(c.abs(x), arith.FloatOGE, limit), y)
}

// sinAfter returns the sine of |x| and some quarter turns more, but for a factor of -1 where the top bit of sign is set.
func (c calculator) sinAfter(turns int64, x *ir.Value) (y, sign *ir.Value) {
	x = c.abs(x)
	n, quadrant := c.nearest(x, c.number(2/gomath.Pi), turns)

	// What is left of the angle is r + low.
	turn := c.quarterTurn()
	head, tail := c.mulAdd(n, c.number(-turn[0]), x), c.times(n, turn[1])
	r := c.sub(head, tail)
	low := c.mulAdd(n, c.number(-turn[2]), c.mulAdd(n, c.number(-turn[1]), c.sub(head, r)))

	t := c.mul(r, r)
	cos, lost := c.mulAddExactly(c.times(r, -0.5), r, c.number(1))
	sin := c.add(r, c.mulAdd(c.mul(r, t), c.polynomial(t, c.numbers(sinTerms)), low))
	cos = c.add(cos, c.mulAdd(c.mul(t, t), c.polynomial(t, c.numbers(cosTerms)), c.lessProduct(lost, r, low)))

	isEven := arith.CmpI(c.b, arith.IntEQ, arith.AndI(c.b, quadrant, c.integer(1)), c.integer(0))
	return c.choose(isEven, sin, cos), c.shiftLeft(quadrant, int64(ir.BitWidth(ir.ElementOf(c.t))-2))
}
