package vectorize

import (
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/ranges"
)

// signedWidth returns the narrowest lane that holds some numbers with their signs.
func signedWidth(s ranges.Span) uint8 {
	width := 8
	for !ranges.AnyOf(width).Holds(s) {
		width *= 2
	}
	return uint8(width)
}

// leastWidth returns the narrowest lane that holds some numbers, which need no sign if none is negative.
func leastWidth(s ranges.Span) uint8 {
	if s.Low >= 0 {
		s = ranges.Span{High: s.High / 2}
	}
	return signedWidth(s)
}

// spanOf returns the span of any integer, once those of the loop's own have been set.
func (p *plan) spanOf(v *ir.Value) ranges.Span {
	if p.holds(v) {
		return p.factOf(v).span
	}
	return findSpan(v, func(operand *ir.Value) ranges.Span { return findSpan(operand, ranges.OfType) })
}

// findSpan is [ranges.Of] for the counters and results of structured control flow too.
func findSpan(v *ir.Value, of func(*ir.Value) ranges.Span) ranges.Span {
	switch op := v.Op(); {
	case widthOf(v.Type()) < 8 || !isInteger(v.Type()):
	case op == nil:
		if loop, ok := ir.Is[scf.ForOp](v.Block().Region().Op()); ok && v == loop.Counter() && !loop.UnsignedCmp() {
			least := of(loop.LowerBound()).Low
			return ranges.Span{Low: least, High: max(least, of(loop.UpperBound()).High)}
		}
	case op.Def() == scf.IfDef:
		choice := choiceOf(v)
		return of(choice[1]).Join(of(choice[2]))
	}
	return ranges.Of(v, of)
}
