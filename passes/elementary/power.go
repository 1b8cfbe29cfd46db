package elementary

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Powers returns the pass that computes the squares, cubes, roots and reciprocals that a math.powf on f64 asks for. It keeps
// the bits of any pow that is within 0.519 ULP for results from 2^-200 to 2^200, as those of glibc and musl are. Such a
// function has to give the nearest float unless the truth is close to halfway between two, so only then is it called.
func Powers(machine passes.Machine, _ *passes.Remarks) *passes.Pass {
	return exactPass("expand-powers", "compute common powers without a call, with the bits of glibc and musl", math.PowFDef, machine,
		func(op *ir.Op) bool { return machine.HasFMA && op.ResultElement() == ir.F64 && precisePower(op) != nil },
		func(c calculator) *ir.Value {
			const margin, limit = 1.04, 0x1p200
			y, lost := precisePower(c.op)(c, c.op.Operand(0))
			isClose, size := arith.CmpF(c.b, arith.FloatUNE, c.mulAdd(lost, c.number(margin), y), y), c.abs(y)
			isOutside := arith.OrI(c.b, c.is(size, arith.FloatOLT, 1/limit), c.is(size, arith.FloatOGT, limit))
			return c.unlessHard(arith.OrI(c.b, isClose, isOutside), y)
		})
}

// precisePower returns the formula for an op's power and what its rounding has lost, or nil.
func precisePower(op *ir.Op) func(c calculator, x *ir.Value) (y, lost *ir.Value) {
	switch exponent, _ := arith.ExactFloat(op.Operand(1).SplatConstant()); exponent {
	case 2:
		return func(c calculator, x *ir.Value) (y, lost *ir.Value) { return c.product(x, x) }
	case 3:
		return func(c calculator, x *ir.Value) (y, lost *ir.Value) {
			square, squareLost := c.product(x, x)
			cube, cubeLost := c.product(square, x)
			rest := c.mulAdd(squareLost, x, cubeLost)
			y = c.add(cube, rest)
			return y, c.add(c.sub(cube, y), rest)
		}
	case 0.5:
		return func(c calculator, x *ir.Value) (y, lost *ir.Value) {
			y = math.Sqrt(c.b, x)
			return y, c.div(c.lessProduct(x, y, y), c.add(y, y))
		}
	case -1:
		return func(c calculator, x *ir.Value) (y, lost *ir.Value) {
			y = c.div(c.number(1), x)
			return y, c.mul(c.lessProduct(c.number(1), y, x), y)
		}
	}
	return nil
}

func (c calculator) product(x, y *ir.Value) (rounded, lost *ir.Value) {
	rounded = c.mul(x, y)
	return rounded, c.mulAdd(x, y, arith.NegF(c.b, rounded))
}
