package legalize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// widen applies a conversion to lanes twice as wide.
func (e *emitter) widen(def *ir.OpDef, x value, elem ir.Type) value {
	held := simd.Lanes(x.parts[0].Type())
	return e.byPart(x, elem, func(t ir.Type, i int) *ir.Value {
		lanes := simd.Lanes(t)
		source, which := x.parts[i*lanes/held], i*lanes%held/lanes
		if sizeOf(t) > simd.MinBytes {
			source = e.piece(source, lanes, which)
		} else if which == 1 {
			source = e.slice(e.whole(source), lanes, lanes).only()
		}
		return e.b.Create(def, t, source).Result()
	})
}

// narrow applies a conversion of floats to lanes half as wide.
func (e *emitter) narrow(def *ir.OpDef, x value, elem ir.Type) value {
	t := e.vectorOf(elem, simd.Lanes(x.parts[0].Type()))
	pieces, l := make([]value, len(x.parts)), e.layoutOf(simd.Lanes(t), elem)
	for i, part := range x.parts {
		pieces[i] = e.assemble(t, l, func(t ir.Type, _ int) *ir.Value { return e.b.Create(def, t, part).Result() })
	}
	return e.chain(x.count(), pieces)
}

// pack halves the width of integers that fill their lanes.
func (e *emitter) pack(x value) value {
	return e.byPart(x, integer(x.width()/2), func(t ir.Type, i int) *ir.Value {
		if sizeOf(t) < sizeOf(x.parts[0].Type()) {
			return simd.Pack(&e.b, t, e.half(x.only(), 0), e.half(x.only(), 1))
		}
		return simd.Pack(&e.b, t, x.parts[2*i], x.parts[min(2*i+1, len(x.parts)-1)])
	})
}

// resizeVector is [emitter.resize] for a vector.
func (e *emitter) resizeVector(x value, width int, isSigned bool) value {
	t, from := ir.WithElement(x.t, integer(width)), x.width()
	switch {
	case from == width:
		return value{t, x.parts}
	case x.isConstant():
		return e.constantVector(t, func(i int) int64 {
			n := ir.IntOf(from, x.knownAt(i))
			if isSigned {
				return n.Signed()
			}
			return int64(n.Unsigned())
		})
	case from == 1 && isSigned:
		return e.maskAsLanes(x, container(width)).as(t)
	case from == 1 && e.vectors.MaskRegisters:
		return e.choose(x, e.number(t, 1), e.number(t, 0))
	case from == 1:
		return e.and(e.resize(x, width, signed), e.number(t, 1))
	case width == 1:
		return e.isNegative(e.shl(x.raw(), container(from)-1))
	}
	x = x.raw()
	if spare := x.width() - from; from < width && isSigned {
		x = e.ashr(e.shl(x, spare), spare)
	} else if from < width && spare > 0 {
		x = e.and(x, e.number(x.t, 1<<from-1))
	}
	extend := simd.ZExtDef
	if isSigned {
		extend = simd.SExtDef
	}
	for x.width() < container(width) {
		wider := e.widen(extend, x, integer(2*x.width()))
		if x.width() == 32 && (isSigned || from < 32) { // A gather can take twice as many of those.
			e.derive(derivation{result: wider, source: x})
		}
		x = wider
	}
	for x.width() > container(width) {
		x = e.pack(x)
	}
	return x.as(t)
}

// toFloatVector is [emitter.toFloat] for a vector.
func (e *emitter) toFloatVector(x value, float ir.Type, isSigned bool) value {
	width := x.width()
	switch {
	case float == ir.F16, float == ir.BF16 && width <= ir.F32.Precision():
		return e.convert(e.toFloat(x, ir.F32, isSigned), float)
	case float == ir.BF16 && width <= ir.F64.Precision():
		return e.convert(e.toFloat(x, ir.F64, isSigned), float)
	case float != ir.F64 && width > 32:
		return e.convert(e.toFloat(e.fitForDouble(e.resize(x, wordBits, isSigned), isSigned), ir.F64, isSigned), float)
	case width < 32 || x.isOdd():
		return e.toFloat(e.resize(x, max(container(width), 32), isSigned), float, signed)
	case width < ir.BitWidth(float) && !e.has(simd.SIToFPDef, x):
		return e.toFloat(e.resize(x, wordBits, isSigned), float, signed)
	case width < ir.BitWidth(float) && isSigned:
		return e.widen(simd.SIToFPDef, x, float)
	case width < ir.BitWidth(float):
		biased := e.toFloat(e.flipSign(x), float, signed)
		return e.arithmetic(llvm.FAddDef, biased, e.float(biased.t, 1<<31))
	case isSigned:
		return e.emit(llvm.SIToFPDef, float, x)
	case e.has(llvm.UIToFPDef, x) || !e.has(llvm.SIToFPDef, x):
		return e.emit(llvm.UIToFPDef, float, x)
	}
	// Each half is exact, so their sum is the one rounding.
	high, low := e.toFloat(e.lshr(x, width/2), float, signed), e.toFloat(e.and(x, e.number(x.t, 1<<(width/2)-1)), float, signed)
	return e.arithmetic(llvm.FAddDef, e.arithmetic(llvm.FMulDef, high, e.float(high.t, math.Ldexp(1, width/2))), low)
}

// fitForDouble rounds to odd the i64 that have too many digits for an f64, so that a narrower float is rounded only once.
func (e *emitter) fitForDouble(x value, isSigned bool) value {
	const digits, dropped = 53, 1<<11 - 1
	fits := e.compareTo(arith.IntULT, x, 1<<digits)
	if isSigned {
		fits = e.compareTo(arith.IntULT, e.add(x, e.number(x.t, 1<<digits)), 2<<digits)
	}
	sticky := e.add(e.and(x, e.number(x.t, dropped)), e.number(x.t, dropped))
	return e.choose(fits, x, e.and(e.or(x, sticky), e.number(x.t, ^dropped)))
}

// toIntegerVector is [emitter.toInteger] for a vector of f32 or f64.
func (e *emitter) toIntegerVector(x value, width int, isSigned bool) value {
	narrows := x.width() == wordBits && width <= 32 && e.has(simd.FPToSIDef, x)
	computed := x.width()
	if narrows {
		computed = 32
	}
	switch {
	case width > computed:
		return e.toIntegerVector(e.convert(x, ir.F64), width, isSigned)
	case width < computed:
		return e.resize(e.toIntegerVector(x, computed, signed), width, unsigned)
	case isSigned && narrows:
		return e.narrow(simd.FPToSIDef, x, ir.I32)
	case isSigned:
		return e.emit(llvm.FPToSIDef, integer(width), x)
	case !narrows && (e.has(llvm.FPToUIDef, x) || !e.has(llvm.FPToSIDef, x)):
		return e.emit(llvm.FPToUIDef, integer(width), x)
	}
	top := e.float(x.t, math.Ldexp(1, width-1))
	large := e.flipSign(e.toIntegerVector(e.arithmetic(llvm.FSubDef, x, top), width, signed))
	return e.choose(e.compareFloats(arith.FloatOGE, x, top), large, e.toIntegerVector(x, width, signed))
}
