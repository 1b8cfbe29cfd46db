package legalize

import (
	"math/bits"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// How an integer is read, and so how it is widened.
const (
	unsigned = false
	signed   = true
)

// resize truncates or extends an integer.
func (e *emitter) resize(x value, width int, isSigned bool) value {
	if x.isVector() {
		return e.resizeVector(x, width, isSigned)
	}
	t := integer(width)
	part, count := partsOf(t)
	if width <= x.width() {
		if count > 1 {
			return value{t, x.parts[:count]}
		}
		return e.resizePart(x.only(), part, unsigned).as(t)
	}
	last := (x.width() - 1) / wordBits
	used, top := x.width()-last*wordBits, e.resizePart(x.parts[last], part, isSigned)
	if used != ir.BitWidth(x.parts[last].Type()) {
		if spare := top.width() - used; isSigned {
			top = e.ashr(e.shl(top, spare), spare)
		} else {
			top = e.and(top, e.number(part, 1<<used-1))
		}
	}
	wide := e.blank(t, count)
	copy(wide.parts, x.parts[:last])
	wide.parts[last] = top.only()
	if last+1 < count {
		fill := e.fill(top, isSigned).only()
		for i := last + 1; i < count; i++ {
			wide.parts[i] = fill
		}
	}
	return wide
}

// fill returns the bits that stand above x when it is widened.
func (e *emitter) fill(x value, isSigned bool) value {
	if isSigned {
		return e.ashr(x, x.width()-1)
	}
	return e.number(x.t, 0)
}

func (e *emitter) resizePart(part *ir.Value, t ir.Type, isSigned bool) value {
	x := e.whole(part)
	n, isConstant := constantOf(part)
	switch {
	case x.t == t:
		return x
	case isConstant && isSigned:
		return e.number(t, n.Signed())
	case isConstant:
		return e.number(t, int64(n.Unsigned()))
	case ir.BitWidth(t) < x.width():
		return e.emit(llvm.TruncDef, t, x)
	case isSigned:
		return e.emit(llvm.SExtDef, t, x)
	}
	return e.emit(llvm.ZExtDef, t, x)
}

// filled extends an integer to the whole of its container, and raw just takes what is there.
func (e *emitter) filled(x value, isSigned bool) value {
	return e.resize(x, container(x.width()), isSigned)
}

func (x value) raw() value { return x.as(integer(container(x.width()))) }

func (e *emitter) add(x, y value) value { return e.wrapping(llvm.AddDef, x, y) }
func (e *emitter) sub(x, y value) value { return e.wrapping(llvm.SubDef, x, y) }
func (e *emitter) mul(x, y value) value { return e.wrapping(llvm.MulDef, x, y) }
func (e *emitter) and(x, y value) value { return e.wrapping(llvm.AndDef, x, y) }
func (e *emitter) or(x, y value) value  { return e.wrapping(llvm.OrDef, x, y) }
func (e *emitter) xor(x, y value) value { return e.wrapping(llvm.XOrDef, x, y) }

// wrapping serves the ops in which no bit of the result depends on a higher bit of an operand.
func (e *emitter) wrapping(def *ir.OpDef, x, y value) value {
	switch absorbs := def == llvm.MulDef || def == llvm.AndDef; {
	case y.isZero() && absorbs, x.isZero() && !absorbs && def != llvm.SubDef:
		return y
	case y.isZero(), x.isZero() && absorbs:
		return x
	case x.isOdd():
		return e.wrapping(def, x.raw(), y.raw()).as(x.t)
	case x.isMask():
		return e.wrappingMasks(def, x, y)
	case x.isSingle():
		m, knowsX := x.known()
		if n, knowsY := y.known(); knowsX && knowsY && def == llvm.AndDef {
			return e.number(x.t, int64(m&n)) // So that a constant stays one when it is widened.
		} else if x.isVector() && def == llvm.MulDef && knowsY && n&(n-1) == 0 {
			return e.shl(x, bits.TrailingZeros64(n))
		}
		return e.emit(def, x.t, x, y)
	}
	xLow, xHigh := x.halves()
	yLow, yHigh := y.halves()
	low := e.wrapping(def, xLow, yLow)
	switch def {
	case llvm.AddDef:
		carry := e.resize(e.compare(arith.IntULT, low, xLow), low.width(), unsigned)
		return e.join(low, e.add(e.add(xHigh, yHigh), carry))
	case llvm.SubDef:
		borrow := e.resize(e.compare(arith.IntULT, xLow, yLow), low.width(), unsigned)
		return e.join(low, e.sub(e.sub(xHigh, yHigh), borrow))
	case llvm.MulDef:
		if x.isWidenedWord() && y.isWidenedWord() {
			return e.join(low, e.mulWords(llvm.SignedHighProduct, xLow, yLow))
		}
		return e.join(low, e.add(e.mulHigh(xLow, yLow), e.add(e.mul(xLow, yHigh), e.mul(xHigh, yLow))))
	}
	return e.join(low, e.wrapping(def, xHigh, yHigh))
}

// isWidenedWord reports whether x is plainly an i128 that was made from a signed i64.
func (x value) isWidenedWord() bool {
	shift, ok := ir.DefinedBy[llvm.AShrOp](x.parts[1])
	if !ok || len(x.parts) != 2 || shift.Operand(0) != x.parts[0] {
		return false
	}
	n, ok := constantOf(shift.Operand(1))
	return ok && n.Unsigned() == wordBits-1
}

func (e *emitter) mulWords(intrinsic string, x, y value) value {
	return e.whole(llvm.CallIntrinsic(&e.b, ir.I64, intrinsic, x.only(), y.only()).Result())
}

// mulHigh returns the upper half of the unsigned product of two integers of whole words.
func (e *emitter) mulHigh(x, y value) value {
	switch {
	case x.isZero() || y.isZero():
		return e.number(x.t, 0)
	case len(x.parts) == 1:
		return e.mulWords(llvm.UnsignedHighProduct, x, y)
	}
	widen := func(half value) value { return e.resize(half, x.width(), unsigned) }
	product := func(a, b value) value { return e.join(e.mul(a, b), e.mulHigh(a, b)) }
	xLow, xHigh := x.halves()
	yLow, yHigh := y.halves()
	middle, first := e.add(product(xHigh, yLow), widen(e.mulHigh(xLow, yLow))).halves()
	_, second := e.add(product(xLow, yHigh), widen(middle)).halves()
	return e.add(e.add(product(xHigh, yHigh), widen(first)), widen(second))
}

func (e *emitter) shl(x value, n int) value  { return e.shiftBy(llvm.ShlDef, x, n) }
func (e *emitter) lshr(x value, n int) value { return e.shiftBy(llvm.LShrDef, x, n) }
func (e *emitter) ashr(x value, n int) value { return e.shiftBy(llvm.AShrDef, x, n) }

// shiftable returns x in its container, with the bits defined that a shift would bring in.
func (e *emitter) shiftable(def *ir.OpDef, x value) value {
	if def == llvm.ShlDef {
		return x.raw()
	}
	return e.filled(x, def == llvm.AShrDef)
}

// shiftBy shifts by a constant below the width.
func (e *emitter) shiftBy(def *ir.OpDef, x value, n int) value {
	switch {
	case n == 0 || x.isZero():
		return x
	case x.isOdd():
		return e.shiftBy(def, e.shiftable(def, x), n).as(x.t)
	case x.isVector():
		return e.shiftVector(def, x, n)
	case len(x.parts) == 1:
		return e.emit(def, x.t, x, e.number(x.t, int64(n)))
	}
	low, high := x.halves()
	switch half := low.width(); {
	case def == llvm.ShlDef && n >= half:
		return e.join(e.number(low.t, 0), e.shl(low, n-half))
	case def == llvm.ShlDef:
		return e.join(e.shl(low, n), e.or(e.shl(high, n), e.lshr(low, half-n)))
	case n >= half:
		return e.join(e.shiftBy(def, high, n-half), e.fill(high, def == llvm.AShrDef))
	default:
		return e.join(e.or(e.lshr(low, n), e.shl(high, half-n)), e.shiftBy(def, high, n))
	}
}

// shift shifts by an integer of any width. The result is arbitrary unless that is below x's width.
func (e *emitter) shift(def *ir.OpDef, x, amount value) value {
	amount = e.resize(amount, min(container(x.width()), wordBits), unsigned)
	if n, ok := amount.known(); ok {
		return e.shiftBy(def, x, int(n%uint64(x.width())))
	}
	switch {
	case x.isOdd():
		return e.shift(def, e.shiftable(def, x), amount).as(x.t)
	case x.isSingle():
		return e.emit(def, x.t, x, amount)
	}
	low, high := x.halves()
	mask := e.number(ir.I64, int64(low.width()-1))
	n, crosses := e.and(amount, mask), e.compare(arith.IntUGT, amount, mask)
	// What passes between the halves moves in two steps, since neither may be a whole half.
	rest := e.xor(n, mask)
	if def == llvm.ShlDef {
		moved := e.shift(def, low, n)
		upper := e.or(e.shift(def, high, n), e.shift(llvm.LShrDef, e.lshr(low, 1), rest))
		return e.choose(crosses, e.join(e.number(low.t, 0), moved), e.join(moved, upper))
	}
	moved := e.shift(def, high, n)
	lower := e.or(e.shift(llvm.LShrDef, low, n), e.shift(llvm.ShlDef, e.shl(high, 1), rest))
	return e.choose(crosses, e.join(moved, e.fill(high, def == llvm.AShrDef)), e.join(lower, moved))
}

func (e *emitter) compare(p arith.IntPredicate, x, y value) value {
	isSigned := arith.IntSLT <= p && p <= arith.IntSGE
	switch {
	case x.isOdd():
		return e.compare(p, e.filled(x, isSigned), e.filled(y, isSigned))
	case x.isVector():
		return e.compareVectors(p, x, y)
	case len(x.parts) == 1:
		return e.whole(llvm.ICmp(&e.b, p, x.only(), y.only()))
	case p == arith.IntEQ || p == arith.IntNE:
		return e.compareTo(p, e.or(e.xor(x, y).halves()), 0)
	}
	xLow, xHigh := x.halves()
	yLow, yHigh := y.halves()
	onHigh := e.compare(p, xHigh, yHigh)
	if y.isZero() && (p == arith.IntSLT || p == arith.IntSGE) {
		return onHigh
	}
	if isSigned {
		p += arith.IntULT - arith.IntSLT
	}
	return e.choose(e.compare(arith.IntEQ, xHigh, yHigh), e.compare(p, xLow, yLow), onHigh)
}

func (e *emitter) compareTo(p arith.IntPredicate, x value, n int64) value {
	return e.compare(p, x, e.number(x.t, n))
}

func (e *emitter) isNegative(x value) value { return e.compareTo(arith.IntSLT, x, 0) }

// negateIf returns -x where sign is all ones, and x where it is zero.
func (e *emitter) negateIf(sign, x value) value { return e.sub(e.xor(x, sign), sign) }

func (e *emitter) abs(x value) value { return e.negateIf(e.fill(x, signed), x) }

// extreme returns x if it stands in the relation p to y, and else y.
func (e *emitter) extreme(p arith.IntPredicate, x, y value) value {
	return e.choose(e.compare(p, x, y), x, y)
}
