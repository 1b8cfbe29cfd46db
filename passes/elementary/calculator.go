package elementary

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// A calculator builds the arithmetic that replaces an op. None of it has fast-math flags, as the formulas count on each rounding.
type calculator struct {
	b       *ir.Builder
	op      *ir.Op
	t, bits ir.Type // The floats that it computes with, and integers of their width.
	// fraction is the number of bits below the exponent in those floats, and bias the exponent of 1.
	fraction, bias int64
	// isCoarse says that results need only be good enough for f32.
	isCoarse         bool
	hasFMA, hasMasks bool
}

func newCalculator(b *ir.Builder, op *ir.Op, machine passes.Machine) calculator {
	elem := op.ResultElement().(ir.FloatType)
	return calculator{b: b, op: op, isCoarse: elem == ir.F32, hasFMA: machine.HasFMA, hasMasks: machine.HasMasks}.in(elem)
}

func (c calculator) in(float ir.FloatType) calculator {
	c.t, c.bits = ir.WithElement(c.op.Result().Type(), float), ir.WithElement(c.op.Result().Type(), ir.IntegerType(float.Width()))
	c.fraction, c.bias = int64(float.Precision()-1), 1<<(float.Width()-float.Precision()-1)-1
	return c
}

// widened returns a calculator that works in f64, to the same accuracy.
func (c calculator) widened() calculator { return c.in(ir.F64) }

func (c calculator) extended(x *ir.Value) *ir.Value { return arith.ExtF(c.b, c.t, x) }

func (c calculator) isSingle() bool { return ir.ElementOf(c.t) == ir.F32 }

// pick returns the number for f32 or that for f64, by the type that is computed with.
func (c calculator) pick(single, double float64) float64 {
	if c.isSingle() {
		return single
	}
	return double
}

// rounded returns x as a constant would hold it.
func (c calculator) rounded(x float64) float64 { return c.pick(float64(float32(x)), x) }

func (c calculator) number(x float64) *ir.Value { return arith.FloatConstant(c.b, c.t, x) }
func (c calculator) integer(n int64) *ir.Value  { return arith.IntConstant(c.b, c.bits, n) }

func (c calculator) add(x, y *ir.Value) *ir.Value { return arith.AddF(c.b, x, y) }
func (c calculator) sub(x, y *ir.Value) *ir.Value { return arith.SubF(c.b, x, y) }
func (c calculator) mul(x, y *ir.Value) *ir.Value { return arith.MulF(c.b, x, y) }
func (c calculator) div(x, y *ir.Value) *ir.Value { return arith.DivF(c.b, x, y) }
func (c calculator) abs(x *ir.Value) *ir.Value    { return math.AbsF(c.b, x) }

func (c calculator) plus(x *ir.Value, k float64) *ir.Value  { return c.add(x, c.number(k)) }
func (c calculator) times(x *ir.Value, k float64) *ir.Value { return c.mul(x, c.number(k)) }

// These keep a NaN.
func (c calculator) atMost(x *ir.Value, k float64) *ir.Value {
	return arith.MinimumF(c.b, x, c.number(k))
}
func (c calculator) atLeast(x *ir.Value, k float64) *ir.Value {
	return arith.MaximumF(c.b, x, c.number(k))
}

func (c calculator) is(x *ir.Value, p arith.FloatPredicate, k float64) *ir.Value {
	return arith.CmpF(c.b, p, x, c.number(k))
}

func (c calculator) choose(condition, yes, no *ir.Value) *ir.Value {
	return arith.Select(c.b, condition, yes, no)
}

func (c calculator) bitsOf(x *ir.Value) *ir.Value      { return arith.Bitcast(c.b, c.bits, x) }
func (c calculator) fromBits(bits *ir.Value) *ir.Value { return arith.Bitcast(c.b, c.t, bits) }

func (c calculator) shiftLeft(bits *ir.Value, n int64) *ir.Value {
	return arith.ShLI(c.b, bits, c.integer(n))
}

func (c calculator) shiftRight(bits *ir.Value, n int64) *ir.Value {
	return arith.ShRUI(c.b, bits, c.integer(n))
}

// withSignOf negates x where the top one of some bits is set.
func (c calculator) withSignOf(bits, x *ir.Value) *ir.Value {
	sign := arith.AndI(c.b, bits, c.integer(c.encoding(gomath.Copysign(0, -1))))
	return c.fromBits(arith.XOrI(c.b, c.bitsOf(x), sign))
}

// encoding returns the bits of a constant.
func (c calculator) encoding(x float64) int64 {
	return ir.FloatAttrOf(ir.ElementOf(c.t).(ir.FloatType), x).Encoding().Signed()
}

// mulAdd returns x*y + z, rounded once if the machine can.
func (c calculator) mulAdd(x, y, z *ir.Value) *ir.Value {
	if c.hasFMA {
		return math.Fma(c.b, x, y, z)
	}
	return c.add(c.mul(x, y), z)
}

// lessProduct returns z - x*y in the same way.
func (c calculator) lessProduct(z, x, y *ir.Value) *ir.Value {
	if c.hasFMA {
		return math.Fma(c.b, arith.NegF(c.b, x), y, z)
	}
	return c.sub(z, c.mul(x, y))
}

// mulAddExactly also returns what the rounding lost. The result must be within a factor of two of z, or z be zero.
func (c calculator) mulAddExactly(x, y, z *ir.Value) (sum, lost *ir.Value) {
	sum = c.mulAdd(x, y, z)
	return sum, c.mulAdd(x, y, c.sub(z, sum))
}

// shifter returns the number whose last place is worth 1. Adding it rounds a small float to
// an integer, which is then in the low bits of the sum.
func (c calculator) shifter() float64 { return gomath.Ldexp(1.5, int(c.fraction)) }

// nearest returns the integer closest to x*y: as a float, and with an offset in the low bits of an integer.
func (c calculator) nearest(x, y *ir.Value, offset int64) (n, low *ir.Value) {
	shifter := c.number(c.shifter() + float64(offset))
	shifted := c.mulAdd(x, y, shifter)
	return c.sub(shifted, shifter), c.bitsOf(shifted)
}

// powerOfTwo returns the float that has the low bits of an integer as its exponent field.
func (c calculator) powerOfTwo(low *ir.Value) *ir.Value {
	return c.fromBits(c.shiftLeft(low, c.fraction))
}

// terms holds the coefficients of a polynomial, the lowest first, for each accuracy.
type terms struct{ f32, f64 []float64 }

func (c calculator) coefficients(p terms) []float64 {
	if c.isCoarse {
		return p.f32
	}
	return p.f64
}

func (c calculator) numbers(p terms) []*ir.Value { return lists.Map(c.coefficients(p), c.number) }

// longestChain is the most steps of Horner's rule that wait for one another.
const longestChain = 6

// polynomial evaluates by Horner's rule. A long one takes its higher terms in pairs, which shortens the chain.
func (c calculator) polynomial(x *ir.Value, coefficients []*ir.Value) *ir.Value {
	k := len(coefficients) - 1
	sum := coefficients[k]
	if k > longestChain {
		square := c.mul(x, x)
		for sum, k = c.mulAdd(sum, x, coefficients[k-1]), k-1; k >= 4; k -= 2 {
			sum = c.mulAdd(sum, square, c.polynomial(x, coefficients[k-2:k]))
		}
	}
	for k--; k >= 0; k-- {
		sum = c.mulAdd(sum, x, coefficients[k])
	}
	return sum
}

// polynomials returns p(x) for where a condition holds, and q(y), which has no fewer terms, for where it does not.
// If a choice costs less than a product, short ones share their last steps, and are one value.
func (c calculator) polynomials(condition, x *ir.Value, p []*ir.Value, y *ir.Value, q []*ir.Value) (yes, no *ir.Value) {
	if !c.hasMasks || len(q) > longestChain+1 {
		no = c.polynomial(y, q)
		return c.polynomial(x, p), no
	}
	top, at := len(p)-1, c.choose(condition, x, y)
	sum := c.choose(condition, p[top], c.polynomial(y, q[top:]))
	for k := top - 1; k >= 0; k-- {
		sum = c.mulAdd(sum, at, c.choose(condition, p[k], q[k]))
	}
	return sum, sum
}

// unlessHard returns a result, with libm's in its place wherever a condition holds, which should be rare.
func (c calculator) unlessHard(isHard, result *ir.Value) *ir.Value {
	b, isAny := c.b, isHard
	row, isRow := c.t.(ir.VectorType)
	if isRow {
		isAny = vector.Reduction(b, vector.Or, isHard, nil)
	}
	return scf.IfElse(b, isAny, func() []*ir.Value {
		if !isRow {
			return []*ir.Value{c.callLibm(func(x *ir.Value) *ir.Value { return x })}
		}
		index := func(n int64) *ir.Value { return arith.IntConstant(b, ir.Index, n) }
		return scf.ForWith(b, index(0), index(row.Shape.Items()[0]), index(1), []*ir.Value{result}, func(i *ir.Value, rows []*ir.Value) []*ir.Value {
			return c.mendLane(rows[0], isHard, i)
		})
	}, func() []*ir.Value { return []*ir.Value{result} })[0]
}

func (c calculator) mendLane(row, isHard, i *ir.Value) []*ir.Value {
	lane := func(x *ir.Value) *ir.Value { return vector.ExtractAt(c.b, x, memref.ExtentOf(i)) }
	return scf.IfElse(c.b, lane(isHard), func() []*ir.Value {
		return []*ir.Value{vector.InsertAt(c.b, c.callLibm(lane), row, memref.ExtentOf(i))}
	}, func() []*ir.Value { return []*ir.Value{row} })
}

// callLibm repeats the op on a scalar from each of its operands, and returns that in the type that is computed with.
func (c calculator) callLibm(scalar func(*ir.Value) *ir.Value) *ir.Value {
	call := c.b.Create(c.op.Def(), c.op.ResultElement(), lists.Map(ir.ValuesOf(c.op.Operands()), scalar)...)
	math.RequireLibm(call)
	if elem := ir.ElementOf(c.t); elem != call.ResultElement() {
		return arith.ExtF(c.b, elem, call.Result())
	}
	return call.Result()
}
