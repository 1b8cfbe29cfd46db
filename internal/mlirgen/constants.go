package mlirgen

import (
	"fmt"
	"math"
	"math/big"

	"github.com/ksc/ksc/ir"
)

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func plus(x *big.Int, n int) *big.Int { return new(big.Int).Add(x, big.NewInt(int64(n))) }

// wrapped returns the low bits of x, as a signed number.
func wrapped(x *big.Int, bits int) *big.Int {
	low := new(big.Int).Mod(x, powerOfTwo(bits))
	if low.Bit(bits-1) == 1 {
		low.Sub(low, powerOfTwo(bits))
	}
	return low
}

// chooseFavourites picks the numbers that recur among constants and inputs, so that
// comparisons are often ties.
func (g *generator) chooseFavourites() {
	g.favoursSpecials = g.oneIn(3)
	for range 3 {
		g.favouriteInts = append(g.favouriteInts, g.unusualInteger(g.scalar(isIntegral).bits))
		g.favouriteReals = append(g.favouriteReals, g.unusualReal(pick(g, f32, f64)))
	}
}

func (g *generator) someInteger(t *typ) *big.Int {
	var x *big.Int
	switch roll := g.IntN(10); {
	case roll < 2:
		x = big.NewInt(int64(g.between(-1, 1)))
	case roll < 4:
		x = plus(pick(g, g.favouriteInts...), pick(g, -1, 0, 0, 0, 1))
	default:
		x = g.unusualInteger(t.bits)
	}
	return wrapped(x, t.bits)
}

func (g *generator) unusualInteger(bits int) *big.Int {
	x := new(big.Int)
	switch g.IntN(9) {
	case 0:
		x.SetInt64(int64(g.between(2, 10)))
	case 1:
		x = plus(powerOfTwo(bits-1), g.between(-1, 1))
	case 2: // The limits of immediates, of narrower types and of exact floats.
		x = plus(powerOfTwo(pick(g, 5, 7, 8, 11, 12, 15, 16, 24, 31, 32, 53, 63, 64)%bits), g.between(-1, 1))
	case 3:
		x = plus(powerOfTwo(g.IntN(bits)), pick(g, -1, 0, 0, 1))
	case 4: // A run of ones.
		x.Sub(powerOfTwo(g.IntN(bits+1)), powerOfTwo(g.IntN(bits)))
	case 5: // A tie, or just over one, when it is rounded to a float.
		top := g.between(bits/2, bits-1)
		x = plus(x.Add(powerOfTwo(top), powerOfTwo(max(0, top-pick(g, 8, 11, 24, 53)))), g.IntN(2))
	case 6: // Pieces that an instruction can make.
		for range (bits + 15) / 16 {
			x = plus(x.Lsh(x, 16), pick(g, 0, 0, 0xffff, 0x5555, g.IntN(1<<16)))
		}
	default:
		for range (bits + 15) / 16 {
			x = plus(x.Lsh(x, 16), g.IntN(1<<16))
		}
		x.Rsh(x, uint(pick(g, 0, g.IntN(bits))))
	}
	if g.oneIn(4) {
		x.Neg(x)
	}
	return x
}

func (g *generator) someReal(t *typ) float64 {
	switch roll := g.IntN(10); {
	case roll < 4, roll < 8 && g.favoursSpecials:
		return pick(g, 0, 0, math.Copysign(0, -1), math.Copysign(0, -1), 1, 1, -1, 2, math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1))
	case roll < 6:
		return pick(g, g.favouriteReals...)
	}
	return g.unusualReal(t)
}

func (g *generator) unusualReal(t *typ) float64 {
	bitsOf := func(x float64) uint64 { return ir.FloatAttrOf(t.format, x).Bits() }
	var bits uint64
	switch g.IntN(7) {
	case 6: // Few digits, as an immediate has.
		bits = bitsOf(math.Ldexp(float64(g.between(32, 63)), g.between(-10, 2)))
	case 0:
		bits = bitsOf(float64(g.IntN(12)) / 2)
	case 1: // Next to the limit of an integer type, or to a tie.
		bits = bitsOf(math.Ldexp(1, pick(g, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127))) - uint64(g.IntN(2))
	case 2:
		bits = pick(g, 1, 3, bitsOf(math.Inf(1))-1, g.Uint64N(bitsOf(math.Inf(1))))
	case 3: // A tie, or just over one, in a narrower float.
		bits = bitsOf(1+math.Ldexp(1, -pick(g, 8, 11, 24))) + uint64(g.IntN(2))
	default:
		bits = bitsOf(g.ExpFloat64() * pick(g, 1.0, 100, 1e4))
	}
	return ir.FloatAttrOfBits(t.format, bits).Float() * pick(g, 1.0, 1, -1)
}

func integerLiteral(t *typ, x *big.Int) string {
	if t == i1 {
		return fmt.Sprint(x.Bit(0) == 1)
	}
	return wrapped(x, t.bits).String()
}

func realLiteral(t *typ, x float64) string {
	return fmt.Sprintf("0x%0*X", t.bits/4, ir.FloatAttrOf(t.format, x).Bits())
}

func (g *generator) someLiteral(t *typ) string {
	if isComplex(t) {
		return fmt.Sprintf("(%s, %s)", g.someLiteral(t.elem), g.someLiteral(t.elem))
	}
	if isFloat(t) {
		return realLiteral(t, g.someReal(t))
	}
	return integerLiteral(t, g.someInteger(t))
}

func attribute(t *typ, literal string) string {
	if t == i1 {
		return literal
	}
	return literal + " : " + t.name
}

func (g *generator) llvmLiteral(t *typ, text string) *value {
	return g.op(t, "llvm.mlir.constant(%s) : %s", attribute(t, text), t)
}

func (g *generator) literal(t *typ, text string) *value {
	if g.lifted != nil {
		return g.lane(t, func(array *typ) *value { return g.dense(array, text) })
	}
	if g.inLLVM(t) {
		return g.llvmLiteral(t, text)
	}
	return g.op(t, "arith.constant %s", attribute(t, text))
}

func (g *generator) constant(t *typ) *value {
	if g.lifted != nil {
		return g.lane(t, g.arrayConstant)
	}
	return g.literal(t, g.someLiteral(t))
}

func (g *generator) exact(t *typ, x *big.Int) *value { return g.literal(t, integerLiteral(t, x)) }
func (g *generator) int(t *typ, n int) *value        { return g.exact(t, big.NewInt(int64(n))) }
func (g *generator) real(t *typ, x float64) *value   { return g.literal(t, realLiteral(t, x)) }
