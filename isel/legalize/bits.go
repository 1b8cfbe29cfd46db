package legalize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// isCountable reports whether the targets count and swap the bits of a type themselves.
func isCountable(t ir.Type) bool { return t == ir.I32 || t == ir.I64 }

// countable widens an integer with zeros until it is countable or has halves.
func (e *emitter) countable(x value) value {
	return e.resize(x, max(container(x.width()), 32), unsigned)
}

// count returns a count of the bits of a countable integer. Like all counts here, it is
// an i64, and is defined for zero.
func (e *emitter) count(def *ir.OpDef, x value) value {
	return e.resize(e.emit(def, x.t, x), wordBits, unsigned)
}

func (e *emitter) ones(x value) value {
	if x = e.countable(x); len(x.parts) == 1 {
		return e.count(llvm.CtPopDef, x)
	}
	low, high := x.halves()
	return e.add(e.ones(low), e.ones(high))
}

func (e *emitter) leadingZeros(x value) value {
	switch wide := e.countable(x); {
	case wide.t != x.t:
		return e.sub(e.leadingZeros(wide), e.number(ir.I64, int64(wide.width()-x.width())))
	case len(x.parts) == 1:
		return e.count(llvm.CtlzDef, x)
	}
	low, high := x.halves()
	return e.zerosAcross(high, low, e.leadingZeros)
}

func (e *emitter) trailingZeros(x value) value {
	switch wide := e.countable(x); {
	case wide.t != x.t:
		return e.trailingZeros(e.or(wide, e.shl(e.number(wide.t, 1), x.width())))
	case len(x.parts) == 1:
		return e.count(llvm.CttzDef, x)
	}
	low, high := x.halves()
	return e.zerosAcross(low, high, e.trailingZeros)
}

// zerosAcross counts a run of zeros that starts in one half and may go on into the other.
func (e *emitter) zerosAcross(first, second value, zeros func(value) value) value {
	isEmpty := e.compareTo(arith.IntEQ, first, 0)
	skipped := e.choose(isEmpty, e.number(ir.I64, int64(first.width())), e.number(ir.I64, 0))
	return e.add(zeros(e.choose(isEmpty, second, first)), skipped)
}

// mirror reverses the order of the words of x, and applies an op to each.
func (e *emitter) mirror(x value, each func(value) value) value {
	switch wide := e.countable(x); {
	case wide.t != x.t:
		return e.resize(e.lshr(e.mirror(wide, each), wide.width()-x.width()), x.width(), unsigned)
	case len(x.parts) == 1:
		return each(x)
	}
	low, high := x.halves()
	return e.join(e.mirror(high, each), e.mirror(low, each))
}

func (e *emitter) swapBytes(x value) value {
	return e.mirror(x, func(word value) value { return e.emit(llvm.ByteSwapDef, word.t, word) })
}

func (e *emitter) reverseBits(x value) value {
	return e.mirror(x, func(word value) value {
		word = e.swapBytes(word)
		for i, pattern := range [...]int64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
			mask := e.number(word.t, pattern)
			word = e.or(e.shl(e.and(word, mask), 1<<i), e.and(e.lshr(word, 1<<i), mask))
		}
		return word
	})
}

// funnel shifts the concatenation of high and low, by an amount modulo their width, and
// returns the half at the end that it shifts toward.
func (e *emitter) funnel(def *ir.OpDef, high, low, amount value) value {
	kept, other, opposite := high, low, llvm.LShrDef
	if def == llvm.LShrDef {
		kept, other, opposite = low, high, llvm.ShlDef
	}
	width := int64(high.width())
	switch {
	case width == 1:
		return kept
	case ints.IsPowerOfTwo(width):
		amount = e.and(amount, e.number(amount.t, width-1))
	default:
		amount = e.divide(llvm.URemDef, amount, e.number(amount.t, width))
	}
	if n, ok := e.resize(amount, min(container(amount.width()), wordBits), unsigned).known(); ok && n > 0 {
		return e.or(e.shiftBy(def, kept, int(n)), e.shiftBy(opposite, other, int(width)-int(n)))
	}
	rest := e.sub(e.number(amount.t, width-1), amount)
	return e.or(e.shift(def, kept, amount), e.shift(opposite, e.shiftBy(opposite, other, 1), rest))
}

// checked returns the wrapped result of an add, sub, mul or shl, and whether it is not the true one.
func (e *emitter) checked(def *ir.OpDef, isSigned bool, x, y value) (result, overflows value) {
	switch def {
	case llvm.MulDef:
		width := 2 * container(x.width())
		product := e.mul(e.resize(x, width, isSigned), e.resize(y, width, isSigned))
		result = e.resize(product, x.width(), isSigned)
		return result, e.compare(arith.IntNE, e.resize(result, width, isSigned), product)
	case llvm.ShlDef:
		back := llvm.LShrDef
		if isSigned {
			back = llvm.AShrDef
		}
		result = e.shift(def, x, y)
		return result, e.compare(arith.IntNE, e.shift(back, result, y), x)
	}
	switch result = e.wrapping(def, x, y); {
	case isSigned && def == llvm.AddDef:
		return result, e.isNegative(e.and(e.xor(x, result), e.xor(y, result)))
	case isSigned:
		return result, e.isNegative(e.and(e.xor(x, result), e.xor(x, y)))
	case def == llvm.AddDef:
		return result, e.compare(arith.IntULT, result, x)
	}
	return result, e.compare(arith.IntULT, x, y)
}

// saturated returns the result of an add, sub or shl, or else the bound that it passes.
func (e *emitter) saturated(def *ir.OpDef, isSigned bool, x, y value) value {
	result, overflows := e.checked(def, isSigned, x, y)
	switch {
	case isSigned: // The true result has x's sign.
		return e.choose(overflows, e.xor(e.fill(x, signed), e.exactLike(x, ir.MaxSigned(x.width()))), result)
	case def == llvm.SubDef:
		return e.choose(overflows, e.number(x.t, 0), result)
	}
	return e.choose(overflows, e.number(x.t, -1), result)
}
