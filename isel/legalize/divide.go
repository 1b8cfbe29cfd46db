package legalize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// divide serves sdiv, udiv, srem and urem.
func (e *emitter) divide(def *ir.OpDef, x, y value) value {
	isSigned := def == llvm.SDivDef || def == llvm.SRemDef
	switch {
	case x.isOdd():
		return e.divide(def, e.filled(x, isSigned), e.filled(y, isSigned)).as(x.t)
	case x.isVector():
		return e.divideVectors(def, x, y)
	case len(x.parts) == 1:
		return e.emit(def, x.t, x, y)
	case def == llvm.UDivDef:
		return e.callHelper("udiv", (*emitter).defineQuotient, x, y)
	case def == llvm.SDivDef:
		return e.negateIf(e.fill(e.xor(x, y), signed), e.udiv(e.abs(x), e.abs(y)))
	case def == llvm.SRemDef:
		return e.sub(x, e.mul(e.divide(llvm.SDivDef, x, y), y))
	}
	return e.sub(x, e.mul(e.udiv(x, y), y))
}

func (e *emitter) udiv(x, y value) value { return e.divide(llvm.UDivDef, x, y) }

// defineQuotient builds unsigned division from that of half the width, by Knuth's algorithm D.
func (e *emitter) defineQuotient(x, y value) {
	widen := func(half value) value { return e.resize(half, x.width(), unsigned) }
	xLow, xHigh := x.halves()
	yLow, yHigh := y.halves()
	e.returnIf(e.compareTo(arith.IntEQ, e.or(xHigh, yHigh), 0), func() value { return widen(e.udiv(xLow, yLow)) })
	e.returnIf(e.compareTo(arith.IntEQ, yHigh, 0), func() value {
		high, n := e.udiv(xHigh, yLow), e.leadingZeros(yLow)
		rest := e.join(xLow, e.sub(xHigh, e.mul(high, yLow)))
		return e.join(e.divideNormal(e.shift(llvm.ShlDef, rest, n), e.shift(llvm.ShlDef, yLow, n)), high)
	})

	// Dividing by the leading bits of y gives the quotient, or one more.
	n := e.leadingZeros(yHigh)
	_, leading := e.shift(llvm.ShlDef, y, n).halves()
	estimate := e.shift(llvm.LShrDef, e.divideNormal(e.lshr(x, 1), leading), e.sub(e.number(n.t, int64(yHigh.width()-1)), n))
	oneIf := func(condition value) value { return e.resize(condition, estimate.width(), unsigned) }
	q := e.sub(estimate, oneIf(e.compareTo(arith.IntNE, estimate, 0)))
	e.leave(widen(e.add(q, oneIf(e.compare(arith.IntUGE, e.sub(x, e.mul(widen(q), y)), y)))))
}

// divideNormal divides x by a y of half its width, whose top bit is set and which is
// above x's upper half. A digit is half as wide as y.
func (e *emitter) divideNormal(x, y value) value {
	digit := y.width() / 2
	lowDigit := func(v value) value { return e.resize(e.resize(v, digit, unsigned), y.width(), unsigned) }
	yHigh, yLow := e.lshr(y, digit), lowDigit(y)
	low, rest := x.halves()
	quotient := e.number(y.t, 0)
	for _, next := range [...]value{e.lshr(low, digit), lowDigit(low)} {
		q := e.udiv(rest, yHigh)
		owed := e.mul(q, yLow)
		rest = e.or(e.shl(e.sub(rest, e.mul(q, yHigh)), digit), next)

		// The guess is at most two too large. Once rest wraps round, it covers what is owed.
		excess := e.number(ir.I1, 1)
		for range 2 {
			excess = e.and(excess, e.compare(arith.IntULT, rest, owed))
			q = e.sub(q, e.resize(excess, q.width(), unsigned))
			rest = e.choose(excess, e.add(rest, y), rest)
			excess = e.and(excess, e.compare(arith.IntUGE, rest, y))
		}
		quotient, rest = e.or(e.shl(quotient, digit), q), e.sub(rest, owed)
	}
	return quotient
}
