package legalize

import (
	"math/bits"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// divideVectors is [emitter.divide] for vectors whose elements fill their lanes. No machine has that, and
// only scalar code reports a division by zero, so the divisors must be known.
func (e *emitter) divideVectors(def *ir.OpDef, x, y value) value {
	isSigned := def == llvm.SDivDef || def == llvm.SRemDef
	divisor, isUniform := y.knownSplat()
	isUniform = isUniform && divisor.Signed() > 0
	isPower := isUniform && ints.IsPowerOfTwo(divisor.Signed())
	isSafe := y.isConstant() && x.width() <= 32
	for i := 0; isSafe && i < y.count(); i++ {
		isSafe = y.knownAt(i) != 0
	}
	var quotient value
	switch n := bits.TrailingZeros64(divisor.Unsigned()); {
	case isPower && def == llvm.UDivDef:
		return e.lshr(x, n)
	case isPower && def == llvm.URemDef:
		return e.and(x, e.number(x.t, 1<<n-1))
	case isPower && def == llvm.SDivDef:
		return e.ashr(e.add(x, e.and(e.fill(x, signed), e.number(x.t, 1<<n-1))), n)
	case isPower:
		return e.sub(x, e.shl(e.divideVectors(llvm.SDivDef, x, y), n))
	case isUniform && x.width() == 8:
		return e.resize(e.divideVectors(def, e.resize(x, 16, isSigned), e.resize(y, 16, isSigned)), 8, unsigned)
	case isUniform && e.has(simd.MulHighDef, x) && isSigned:
		quotient = e.signedQuotient(x, divisor.Signed())
	case isUniform && e.has(simd.MulHighDef, x):
		quotient = e.unsignedQuotient(x, divisor.Signed())
	case isSafe:
		quotient = e.quotientInFloats(x, y, isSigned)
	default:
		return e.emit(def, x.t, x, y)
	}
	if def == llvm.SDivDef || def == llvm.UDivDef {
		return quotient
	}
	return e.sub(x, e.mul(quotient, y))
}

// These divide by a positive constant that is no power of two, by way of its reciprocal.

func (e *emitter) signedQuotient(x value, divisor int64) value {
	m, shift := isel.Reciprocal(divisor, int64(x.width()-1), int64(x.width()))
	factor, sign := e.number(x.t, int64(m)), e.fill(x, signed)
	high := e.sub(e.emit(simd.MulHighDef, x.t, x, factor), e.and(sign, factor))
	return e.sub(e.ashr(high, int(shift)-x.width()), sign) // The floor is one short if x is negative.
}

func (e *emitter) unsignedQuotient(x value, divisor int64) value {
	width := x.width()
	high := func(m uint64) value { return e.emit(simd.MulHighDef, x.t, x, e.number(x.t, int64(m))) }
	if m, shift := isel.Reciprocal(divisor, int64(width), int64(width)); m != 0 && bits.Len64(m) <= width {
		return e.lshr(high(m), int(shift)-width)
	}
	// The reciprocal has one bit more than a lane, which adds x.
	log := bits.Len64(uint64(divisor))
	m, _ := bits.Div64(1<<log-uint64(divisor), 0, uint64(divisor))
	estimate := high(m>>(wordBits-width) + 1)
	return e.lshr(e.add(estimate, e.lshr(e.sub(x, estimate), 1)), log-1)
}

// quotientInFloats counts on this: a float with more digits than the integers never rounds their quotient up to the next whole number.
func (e *emitter) quotientInFloats(x, y value, isSigned bool) value {
	float := ir.F64
	if x.width() < 32 {
		float = ir.F32
	}
	return e.toInteger(e.arithmetic(llvm.FDivDef, e.toFloat(x, float, isSigned), e.toFloat(y, float, isSigned)), x.t, isSigned)
}
