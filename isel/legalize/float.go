package legalize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A format is the shape of a binary float's encoding.
type format struct {
	fraction int // In bits.
	bias     int64
}

func formatOf(t ir.Type) format {
	float := ir.ElementOf(t).(ir.FloatType)
	fraction := float.Precision() - 1
	return format{fraction, 1<<(float.Width()-fraction-2) - 1}
}

func (f format) infinity() int64 { return (2*f.bias + 1) << f.fraction }
func (f format) quietBit() int64 { return 1 << (f.fraction - 1) }

// These return the bits of a float, with the sign alone, without it, or with its opposite.
func (e *emitter) signBit(x value) value {
	return e.and(e.bitsOf(x), e.exactLike(x, ir.MinSigned(x.width())))
}
func (e *emitter) magnitude(x value) value {
	return e.and(e.bitsOf(x), e.exactLike(x, ir.MaxSigned(x.width())))
}
func (e *emitter) flipSign(x value) value {
	return e.xor(e.bitsOf(x), e.exactLike(x, ir.MinSigned(x.width())))
}

// convert changes the type of a float, with at most one rounding.
func (e *emitter) convert(x value, t ir.Type) value {
	switch t = ir.ElementOf(t); {
	case x.elem() == t:
		return x
	case isHalf(x.elem()):
		return e.convert(e.fromHalf(x), t)
	case isHalf(t):
		return e.toHalf(x, t)
	case x.isVector() && t == ir.F64:
		return e.widen(simd.FPExtDef, x, t)
	case x.isVector():
		return e.narrow(simd.FPTruncDef, x, t)
	case t == ir.F64:
		return e.emit(llvm.FPExtDef, t, x)
	}
	return e.emit(llvm.FPTruncDef, t, x)
}

// promoted returns a float in the narrowest legal type that holds it.
func (e *emitter) promoted(x value) value {
	if isHalf(x.elem()) {
		return e.fromHalf(x)
	}
	return x
}

func (e *emitter) fromHalf(x value) value {
	widen := func(bits value, by int) value { return e.shl(e.resize(bits, 32, unsigned), by) }
	if x.elem() == ir.BF16 {
		return e.bitcast(widen(e.bitsOf(x), 16), ir.F32)
	}
	if x.isVector() && e.vectors.Has(simd.FPExtDef, ir.I16) {
		return e.widen(simd.FPExtDef, x, ir.F32)
	} else if bits, ok := x.known(); ok && !x.isVector() {
		return e.whole(llvm.Constant(&e.b, ir.FloatAttrOfBits(ir.F16, bits).Convert(ir.F32)))
	}
	// In f32's fields, the number is too small by the difference of the biases, even if subnormal.
	from, to, magnitude := formatOf(x.t), formatOf(ir.F32), e.magnitude(x)
	tiny := e.bitcast(widen(magnitude, to.fraction-from.fraction), ir.F32)
	bits := e.bitsOf(e.emit(llvm.FMulDef, ir.F32, tiny, e.float(tiny.t, math.Ldexp(1, int(to.bias-from.bias)))))
	bits = e.choose(e.compareTo(arith.IntUGE, magnitude, from.infinity()), e.or(bits, e.number(bits.t, to.infinity())), bits)
	return e.bitcast(e.or(bits, widen(e.signBit(x), 16)), ir.F32)
}

// toHalf rounds an f32 or f64 to the nearest f16 or bf16, and a tie to the even one.
func (e *emitter) toHalf(x value, t ir.Type) value {
	if t == ir.F16 && x.elem() == ir.F32 && e.has(simd.FPTruncDef, x) {
		return e.narrow(simd.FPTruncDef, x, t)
	}
	from, to, magnitude := formatOf(x.t), formatOf(t), e.magnitude(x)
	number := func(n int64) value { return e.number(magnitude.t, n) }
	dropped, rebias := from.fraction-to.fraction, (from.bias-to.bias)<<from.fraction

	kept := e.lshr(magnitude, dropped)
	rounded := e.add(e.add(magnitude, number(1<<(dropped-1)-1-rebias)), e.and(kept, number(1)))
	bits := e.extreme(arith.IntULT, e.lshr(rounded, dropped), number(to.infinity()))
	if rebias != 0 {
		// Adding a number whose last place is the least subnormal makes the hardware round.
		anchor := number(rebias + int64(dropped+1)<<from.fraction)
		sum := e.emit(llvm.FAddDef, x.t, e.bitcast(magnitude, x.t), e.bitcast(anchor, x.t))
		isSubnormal := e.compareTo(arith.IntULT, magnitude, rebias+1<<from.fraction)
		bits = e.choose(isSubnormal, e.sub(e.bitsOf(sum), anchor), bits)
	}
	nan := e.or(e.and(kept, number(to.quietBit()-1)), number(to.infinity()|to.quietBit()))
	bits = e.choose(e.compareTo(arith.IntUGT, magnitude, from.infinity()), nan, bits)
	return e.resize(e.or(bits, e.lshr(e.signBit(x), x.width()-16)), 16, unsigned).as(t)
}

// arithmetic applies an op to floats of one type, and rounds to that type.
func (e *emitter) arithmetic(def *ir.OpDef, operands ...value) value {
	var buffer [3]value
	wide := buffer[:0]
	for _, x := range operands {
		wide = append(wide, e.promoted(x))
	}
	return e.convert(e.emit(def, wide[0].t, wide...), operands[0].t)
}

// fused returns a*b + c, rounded once. In f64 the product of narrower floats is exact. The sum is
// rounded to odd, so that it cannot pass for a tie when it is rounded again.
func (e *emitter) fused(a, b, c value) value {
	if a.elem() == ir.F64 {
		return e.emit(llvm.FMADef, a.t, a, b, c)
	}
	minus := func(x, y value) value { return e.arithmetic(llvm.FSubDef, x, y) }
	product, addend := e.arithmetic(llvm.FMulDef, e.convert(a, ir.F64), e.convert(b, ir.F64)), e.convert(c, ir.F64)
	sum := e.arithmetic(llvm.FAddDef, product, addend)
	taken := minus(sum, product)
	lost := e.arithmetic(llvm.FAddDef, minus(product, minus(sum, taken)), minus(addend, taken))

	bits := e.bitsOf(sum)
	truncated := e.sub(bits, e.lshr(e.xor(bits, e.bitsOf(lost)), wordBits-1))
	isInexact := e.compareFloats(arith.FloatONE, lost, e.float(lost.t, 0))
	return e.convert(e.choose(isInexact, e.bitcast(e.or(truncated, e.number(bits.t, 1)), sum.t), sum), a.t)
}

func (e *emitter) compareFloats(p arith.FloatPredicate, x, y value) value {
	if x.isVector() {
		return e.compareFloatVectors(p, e.promoted(x), e.promoted(y))
	}
	return e.whole(llvm.FCmp(&e.b, p, e.promoted(x).only(), e.promoted(y).only()))
}

// toFloat converts an integer, with one rounding.
func (e *emitter) toFloat(x value, t ir.Type, isSigned bool) value {
	def, exactBits := llvm.UIToFPDef, ir.F64.Precision()
	if isSigned {
		def = llvm.SIToFPDef
	}
	switch {
	case x.isVector():
		return e.toFloatVector(x, ir.ElementOf(t), isSigned)
	case len(x.parts) == 1 && !isHalf(t):
		return e.emit(def, t, e.filled(x, isSigned))
	case len(x.parts) == 1 && t == ir.F16: // What f32 must round is infinite in f16.
		return e.convert(e.toFloat(x, ir.F32, isSigned), t)
	case x.width() <= exactBits:
		return e.convert(e.toFloat(x, ir.F64, isSigned), t)
	case isSigned:
		sign := e.shl(e.resize(e.isNegative(x), ir.BitWidth(t), unsigned), ir.BitWidth(t)-1)
		return e.bitcast(e.or(e.bitsOf(e.toFloat(e.abs(x), t, unsigned)), sign), t)
	}

	// Rounding needs only the leading bits, and whether any after them is set.
	kept := wordBits
	if t != ir.F64 {
		kept = exactBits
	}
	x = e.filled(x, unsigned)
	zeros := e.leadingZeros(e.or(x, e.number(x.t, 1)))
	normal := e.shift(llvm.ShlDef, x, zeros)
	sticky := e.resize(e.compareTo(arith.IntNE, e.shl(normal, kept), 0), wordBits, unsigned)
	leading := e.or(e.resize(e.lshr(normal, x.width()-kept), wordBits, unsigned), sticky)
	f64 := formatOf(ir.F64)
	scale := e.shl(e.sub(e.number(ir.I64, f64.bias+int64(x.width()-kept)), zeros), f64.fraction)
	return e.convert(e.arithmetic(llvm.FMulDef, e.toFloat(leading, ir.F64, unsigned), e.bitcast(scale, ir.F64)), t)
}

// toInteger rounds a float toward zero. The result is arbitrary if it does not fit.
func (e *emitter) toInteger(x value, t ir.Type, isSigned bool) value {
	if x.isVector() {
		return e.toIntegerVector(e.promoted(x), widthOf(t), isSigned)
	} else if part, count := partsOf(t); count == 1 && isSigned {
		return e.emit(llvm.FPToSIDef, part, e.promoted(x)).as(t)
	} else if count == 1 {
		return e.emit(llvm.FPToUIDef, part, e.promoted(x)).as(t)
	}
	x = e.convert(x, ir.F64)
	f64, width := formatOf(ir.F64), ir.BitWidth(t)
	bits, one := e.bitsOf(x), e.number(ir.I64, 1<<f64.fraction)
	exponent := e.sub(e.lshr(e.magnitude(x), f64.fraction), e.number(ir.I64, f64.bias+int64(f64.fraction)))
	significand := e.or(e.and(bits, e.number(ir.I64, 1<<f64.fraction-1)), one)
	large := e.shift(llvm.ShlDef, e.resize(significand, width, unsigned), exponent)
	if isSigned {
		large = e.negateIf(e.resize(e.fill(bits, signed), width, signed), large)
	}
	return e.choose(e.isNegative(exponent), e.resize(e.toInteger(x, ir.I64, signed), width, signed), large)
}

// boundedBy is [emitter.extremeFloat] for a constant with which one comparison will do.
func (e *emitter) boundedBy(p arith.FloatPredicate, keepsNaN bool, x, bound value) (value, bool) {
	if isHalf(x.elem()) {
		return value{}, false
	}
	bits, isKnown := knownBits(bound.parts[0])
	if x.isVector() {
		n, ok := bound.knownSplat()
		bits, isKnown = n.Signed(), ok
	}
	n := ir.NumberOf(x.elem(), ir.IntOf(x.width(), bits)).(ir.FloatAttr).Float()
	winsTies := math.Signbit(n) == (p == arith.FloatOLT)
	switch {
	case !isKnown || math.IsNaN(n):
	case !keepsNaN && (n != 0 || winsTies):
		return e.preferring(p, x, bound), true
	case keepsNaN && (n != 0 || !winsTies):
		return e.preferring(p, bound, x), true
	case keepsNaN && p == arith.FloatOGT: // The sum turns -0 into +0.
		return e.arithmetic(llvm.FAddDef, e.preferring(p, bound, x), bound), true
	}
	return value{}, false
}

// preferring returns a if it is strictly less than b, or for FloatOGT greater, and else b. That is one instruction on amd64.
func (e *emitter) preferring(p arith.FloatPredicate, a, b value) value {
	return e.choose(e.compareFloats(p, a, b), a, b)
}

// extremeFloat returns the lesser of two floats for FloatOLT, and the greater for FloatOGT,
// with -0 below +0. Of a NaN and a number, it returns the NaN only if asked to.
func (e *emitter) extremeFloat(p arith.FloatPredicate, keepsNaN bool, a, b value) value {
	if bounded, ok := e.boundedBy(p, keepsNaN, a, b); ok {
		return bounded
	}
	// These two differ only if they are zeros of both signs, or one is a NaN. Its bits and any others make a NaN.
	x, y := e.bitsOf(e.preferring(p, a, b)), e.bitsOf(e.preferring(p, b, a))
	float := func(bits value) value { return e.bitcast(bits, a.t) }
	var extreme value
	switch {
	case p == arith.FloatOLT:
		extreme = float(e.or(x, y))
	case !keepsNaN:
		extreme = float(e.and(x, y))
	case isHalf(a.elem()) || a.isVector() && e.vectors.MaskRegisters: // There, all this logic is one instruction.
		extreme = float(e.xor(e.or(x, y), e.signBit(e.xor(x, y))))
	default:
		extreme = e.arithmetic(llvm.FSubDef, float(e.or(x, y)), float(e.xor(x, y)))
	}
	if keepsNaN {
		return extreme
	}
	number := func() value { return e.choose(e.compareFloats(arith.FloatUNO, a, a), b, a) }
	if a.isVector() {
		return e.choose(e.compareFloats(arith.FloatUNO, a, b), number(), extreme)
	}
	return e.either(e.compareFloats(arith.FloatORD, a, b), func() value { return extreme }, number) // A branch keeps that out of a loop's chain.
}

// expandExtreme takes the liberties that the flags of a minimum or a maximum allow.
func (l *legalizer) expandExtreme(op *ir.Op, x []value) value {
	const carefree = llvm.NoNaNs | llvm.NoSignedZeros
	switch def := op.Def(); {
	case (llvm.MaximumOp{Op: op}).FastmathFlags()&carefree != carefree || l.vectors.Has(def, x[0].elem()):
		return l.combine(def, x[0], x[1])
	case def == llvm.MinimumDef || def == llvm.MinNumDef:
		return l.preferring(arith.FloatOLT, x[0], x[1])
	}
	return l.preferring(arith.FloatOGT, x[0], x[1])
}

// roundAway rounds an f32 or f64 to an integer, and a tie away from zero.
func (e *emitter) roundAway(x value) value {
	// With a whole half, the float just below a half would round up to one.
	nearlyHalf := e.exactLike(x, ir.IntOf(x.width(), ir.FloatAttrOf(x.elem().(ir.FloatType), 0.5).Encoding().Signed()-1))
	return e.emit(llvm.FTruncDef, x.t, e.arithmetic(llvm.FAddDef, x, e.bitcast(e.or(e.signBit(x), nearlyHalf), x.t)))
}

// isInClasses tests a float against a mask of classes. From bit 0 they are the signalling
// and the quiet NaNs, and then all the others in rising order.
func (e *emitter) isInClasses(x value, mask uint64) value {
	f, bits := formatOf(x.t), e.bitsOf(x)
	result := e.number(ir.BoolOfShape(x.t), 0)
	test := func(class int, of value, from, to int64) {
		if mask>>class&1 != 0 {
			result = e.or(result, e.compareTo(arith.IntULT, e.sub(of, e.number(of.t, from)), to-from))
		}
	}
	quiet := f.infinity() + f.quietBit()
	test(0, e.magnitude(x), f.infinity()+1, quiet)
	test(1, e.magnitude(x), quiet, quiet+f.quietBit())
	negated := e.flipSign(x)
	starts := [...]int64{0, 1, 1 << f.fraction, f.infinity(), f.infinity() + 1} // Zero, subnormal, normal, infinite.
	for i, start := range starts[:4] {
		test(5-i, negated, start, starts[i+1])
		test(6+i, bits, start, starts[i+1])
	}
	return result
}

// decompose splits an f64 into a fraction from 0.5 up to 1, and a power of two.
func (e *emitter) decompose(x value) (fraction, exponent value) {
	const boost = 64 // Enough to make a subnormal normal.
	f, magnitude := formatOf(x.t), e.magnitude(x)
	number := func(n int64) value { return e.number(ir.I64, n) }
	isTiny := e.compareTo(arith.IntULT, magnitude, 1<<f.fraction)
	normal := e.choose(isTiny, e.arithmetic(llvm.FMulDef, x, e.float(x.t, 1<<boost)), x)
	exponent = e.sub(e.lshr(e.magnitude(normal), f.fraction), e.choose(isTiny, number(f.bias-1+boost), number(f.bias-1)))
	fraction = e.bitcast(e.or(e.and(e.bitsOf(normal), number(^f.infinity())), number((f.bias-1)<<f.fraction)), x.t)
	hasDigits := e.compareTo(arith.IntULT, e.sub(magnitude, number(1)), f.infinity()-1)
	return e.choose(hasDigits, fraction, x), e.choose(hasDigits, exponent, number(0))
}

// definePower raises x to an i64 by squaring, in the order that C's run-time libraries do.
func (e *emitter) definePower(x, n value) {
	loop, done := e.fn.Body().AddBlock(x.t, x.t, n.t), e.fn.Body().AddBlock()
	one := e.float(x.t, 1)
	llvm.Br(&e.b, loop, one.only(), x.only(), e.abs(n).only())

	e.b.AtEnd(loop)
	product, square, bits := e.whole(loop.Args()[0]), e.whole(loop.Args()[1]), e.whole(loop.Args()[2])
	product = e.choose(e.resize(bits, 1, unsigned), e.arithmetic(llvm.FMulDef, product, square), product)
	square, bits = e.arithmetic(llvm.FMulDef, square, square), e.lshr(bits, 1)
	llvm.CondBr(&e.b, e.compareTo(arith.IntNE, bits, 0).only(), loop, []*ir.Value{product.only(), square.only(), bits.only()}, done)

	e.b.AtEnd(done)
	e.leave(e.choose(e.isNegative(n), e.arithmetic(llvm.FDivDef, one, product), product))
}
