package ranges

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
)

// A span is the least and the greatest value that an integer of up to 64 bits may have, with its sign.
type span struct{ lo, hi int64 }

// anyOf returns the span of every integer of a width.
func anyOf(width int) span { return span{math.MinInt64 >> (64 - width), math.MaxInt64 >> (64 - width)} }

func (s span) isNonNegative() bool     { return s.lo >= 0 }
func (s span) holds(t span) bool       { return s.lo <= t.lo && t.hi <= s.hi }
func (s span) join(t span) span        { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }
func (s span) constant() (int64, bool) { return s.lo, s.lo == s.hi }

// magnitude returns the least n for which the span is within -2^n to 2^n-1.
func (s span) magnitude() int { return bits.Len64(uint64(s.lo^s.lo>>63) | uint64(s.hi^s.hi>>63)) }

// These are exact, and not ok if a result may need more than 64 bits.

func (s span) plus(t span) (_ span, ok bool) {
	sum := span{s.lo + t.lo, s.hi + t.hi}
	return sum, sum.lo < s.lo == (t.lo < 0) && sum.hi < s.hi == (t.hi < 0)
}

func (s span) minus(t span) (_ span, ok bool) {
	difference, ok := s.plus(span{-t.hi, -t.lo})
	return difference, ok && t.lo != math.MinInt64
}

func (s span) times(t span) (_ span, ok bool) {
	corners := []int64{s.lo * t.lo, s.lo * t.hi, s.hi * t.lo, s.hi * t.hi}
	return span{slices.Min(corners), slices.Max(corners)}, s.magnitude()+t.magnitude() <= 62 ||
		s.isNonNegative() && t.isNonNegative() && s.magnitude()+t.magnitude() == 63
}

// given returns what is left of s if it stands in some relation to a value in t.
func (s span) given(p arith.IntPredicate, t span) span {
	left := s
	switch {
	case p == arith.IntEQ:
		left = span{max(s.lo, t.lo), min(s.hi, t.hi)}
	case p == arith.IntNE && t == span{s.lo, s.lo} && s.lo < s.hi:
		left.lo++
	case p == arith.IntNE && t == span{s.hi, s.hi} && s.lo < s.hi:
		left.hi--
	case p == arith.IntSLT && t.hi > math.MinInt64:
		left.hi = min(s.hi, t.hi-1)
	case p == arith.IntSLE:
		left.hi = min(s.hi, t.hi)
	case p == arith.IntSGT && t.lo < math.MaxInt64:
		left.lo = max(s.lo, t.lo+1)
	case p == arith.IntSGE:
		left.lo = max(s.lo, t.lo)
	case p == arith.IntULT && t.isNonNegative():
		left = span{max(s.lo, 0), min(s.hi, t.hi-1)}
	case p == arith.IntULE && t.isNonNegative():
		left = span{max(s.lo, 0), min(s.hi, t.hi)}
	}
	if left.lo > left.hi { // It cannot be so, and any answer will do.
		return s
	}
	return left
}

// widened returns a span that holds s and t. Each end that must move goes to the next of a few
// marks, so that a search soon ends. The last but one leaves room for a step of one.
func (s span) widened(t span, width int) span {
	all := anyOf(width)
	modest := anyOf(min(width-1, 32))
	if t.lo < s.lo {
		marks := []int64{0, modest.lo, all.lo + 1, all.lo}
		s.lo = marks[slices.IndexFunc(marks, func(mark int64) bool { return mark <= t.lo })]
	}
	if t.hi > s.hi {
		marks := []int64{modest.hi, all.hi - 1, all.hi}
		s.hi = marks[slices.IndexFunc(marks, func(mark int64) bool { return mark >= t.hi })]
	}
	return s
}
