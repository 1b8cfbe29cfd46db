package vectorize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A span is the least and the most that an integer can be, as a signed number.
type span struct{ low, high int64 }

func fullSpan(width uint8) span {
	return span{math.MinInt64 >> (64 - width), math.MaxInt64 >> (64 - width)}
}

func (s span) union(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

func (s span) isWithin(t span) bool { return s.union(t) == t }

// signedWidth returns the narrowest lane that holds the numbers with their signs.
func (s span) signedWidth() uint8 {
	width := uint8(8)
	for !s.isWithin(fullSpan(width)) {
		width *= 2
	}
	return width
}

// width returns the narrowest lane that holds the numbers, which need no sign if none is negative.
func (s span) width() uint8 {
	if s.low >= 0 {
		s = span{0, s.high / 2}
	}
	return s.signedWidth()
}

// asUnsigned returns the span of the same bits, in a wider integer that has zeros above them.
func (s span) asUnsigned(width uint8) span {
	if s.low >= 0 || width == 64 {
		return s
	}
	return span{0, 1<<width - 1}
}

// spanOf returns the span of any integer, once those of the loop's own have been set.
func (p *plan) spanOf(v *ir.Value) span {
	if p.holds(v) {
		return p.of(v).span
	}
	return findSpan(v, func(operand *ir.Value) span { return findSpan(operand, typeSpan) })
}

func typeSpan(v *ir.Value) span { return fullSpan(max(widthOf(v.Type()), 1)) }

// findSpan works out the span of a value from those of its operands.
func findSpan(v *ir.Value, of func(*ir.Value) span) span {
	full := typeSpan(v)
	if !isInteger(v.Type()) || widthOf(v.Type()) < 8 {
		return full
	} else if n, ok := v.IntConstant(); ok {
		return span{n.Signed(), n.Signed()}
	}
	s, ok := span{}, false
	if op := v.Op(); op == nil {
		s, ok = counterSpan(v, of)
	} else if op.Def() == scf.IfDef || op.Def() == arith.SelectDef {
		choice := choiceOf(v)
		s, ok = of(choice[1]).union(of(choice[2])), true
	} else if operands := op.Operands(); len(operands) == 1 && widthOf(op.Operand(0).Type()) > 0 {
		s, ok = castSpan(op, of(op.Operand(0)))
	} else if len(operands) == 2 && op.Has(ir.SameTypes) {
		s, ok = binarySpan(op.Def(), of(op.Operand(0)), of(op.Operand(1)), widthOf(v.Type()))
	}
	if !ok || s.low > s.high || !s.isWithin(full) {
		return full
	}
	return s
}

func counterSpan(v *ir.Value, of func(*ir.Value) span) (span, bool) {
	loop, ok := ir.Is[scf.ForOp](v.Block().Region().Op())
	if !ok || v != loop.Counter() || loop.UnsignedCmp() {
		return span{}, false
	}
	return span{of(loop.LowerBound()).low, of(loop.UpperBound()).high}, true
}

func castSpan(op *ir.Op, x span) (span, bool) {
	switch op.Def() {
	case arith.ExtUIDef, arith.IndexCastUIDef:
		return x.asUnsigned(widthOf(op.Operand(0).Type())), true
	case arith.ExtSIDef, arith.IndexCastDef, arith.TruncIDef:
		return x, true
	}
	return span{}, false
}

func binarySpan(def *ir.OpDef, x, y span, width uint8) (span, bool) {
	small := fullSpan(32)
	areSmall, areNatural, isByConstant := x.isWithin(small) && y.isWithin(small), x.low >= 0 && y.low >= 0, y.low == y.high && y.low > 0
	switch def {
	case arith.AddIDef:
		return span{x.low + y.low, x.high + y.high}, areSmall
	case arith.SubIDef:
		return span{x.low - y.high, x.high - y.low}, areSmall
	case arith.MulIDef:
		a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
		return span{min(a, b, c, d), max(a, b, c, d)}, areSmall
	case arith.AndIDef:
		if x.low < 0 || y.low >= 0 && y.high < x.high {
			x = y
		}
		return span{0, x.high}, x.low >= 0
	case arith.OrIDef, arith.XOrIDef:
		return span{0, x.high + y.high}, areSmall && areNatural
	case arith.MinSIDef:
		return span{min(x.low, y.low), min(x.high, y.high)}, true
	case arith.MaxSIDef:
		return span{max(x.low, y.low), max(x.high, y.high)}, true
	case arith.MinUIDef, arith.MaxUIDef:
		return x.union(y), true
	}
	if !isByConstant {
		return span{}, false
	}
	switch by := y.low; def {
	case arith.ShLIDef:
		return span{x.low << (by & 31), x.high << (by & 31)}, areSmall && by < 32
	case arith.ShRSIDef:
		return span{x.low >> by, x.high >> by}, true
	case arith.ShRUIDef:
		if x.low < 0 {
			return span{0, fullSpan(width).high >> (by - 1)}, true
		}
		return span{x.low >> by, x.high >> by}, true
	case arith.DivSIDef, arith.DivUIDef:
		return span{x.low / by, x.high / by}, x.low >= 0 || def == arith.DivSIDef
	case arith.RemUIDef, arith.RemSIDef:
		if x.low < 0 && def == arith.RemSIDef {
			return span{1 - by, by - 1}, true
		}
		return span{0, by - 1}, true
	}
	return span{}, false
}
