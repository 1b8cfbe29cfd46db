package ranges

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
)

// A Span is the least and the greatest value that an integer of up to 64 bits may have, with its sign.
type Span struct{ Low, High int64 }

// AnyOf returns the span of every integer of a width.
func AnyOf(width int) Span { return Span{math.MinInt64 >> (64 - width), math.MaxInt64 >> (64 - width)} }

// Holds reports whether all of t is in s.
func (s Span) Holds(t Span) bool { return s.Low <= t.Low && t.High <= s.High }

// Join returns the least span that holds s and t.
func (s Span) Join(t Span) Span { return Span{min(s.Low, t.Low), max(s.High, t.High)} }

func (s Span) isNonNegative() bool     { return s.Low >= 0 }
func (s Span) constant() (int64, bool) { return s.Low, s.Low == s.High }

// magnitude returns the least n for which the span is within -2^n to 2^n-1.
func (s Span) magnitude() int { return bits.Len64(uint64(s.Low^s.Low>>63) | uint64(s.High^s.High>>63)) }

// These are exact, and not ok if a result may need more than 64 bits.

func (s Span) plus(t Span) (_ Span, ok bool) {
	sum := Span{s.Low + t.Low, s.High + t.High}
	return sum, sum.Low < s.Low == (t.Low < 0) && sum.High < s.High == (t.High < 0)
}

func (s Span) minus(t Span) (_ Span, ok bool) {
	difference, ok := s.plus(Span{-t.High, -t.Low})
	return difference, ok && t.Low != math.MinInt64
}

func (s Span) times(t Span) (_ Span, ok bool) {
	corners := []int64{s.Low * t.Low, s.Low * t.High, s.High * t.Low, s.High * t.High}
	return Span{slices.Min(corners), slices.Max(corners)}, s.magnitude()+t.magnitude() <= 62 ||
		s.isNonNegative() && t.isNonNegative() && s.magnitude()+t.magnitude() == 63
}

// given returns what is left of s if it stands in some relation to a value in t.
func (s Span) given(p arith.IntPredicate, t Span) Span {
	left := s
	switch {
	case p == arith.IntEQ:
		left = Span{max(s.Low, t.Low), min(s.High, t.High)}
	case p == arith.IntNE && t == Span{s.Low, s.Low} && s.Low < s.High:
		left.Low++
	case p == arith.IntNE && t == Span{s.High, s.High} && s.Low < s.High:
		left.High--
	case p == arith.IntSLT && t.High > math.MinInt64:
		left.High = min(s.High, t.High-1)
	case p == arith.IntSLE:
		left.High = min(s.High, t.High)
	case p == arith.IntSGT && t.Low < math.MaxInt64:
		left.Low = max(s.Low, t.Low+1)
	case p == arith.IntSGE:
		left.Low = max(s.Low, t.Low)
	case p == arith.IntULT && t.isNonNegative():
		left = Span{max(s.Low, 0), min(s.High, t.High-1)}
	case p == arith.IntULE && t.isNonNegative():
		left = Span{max(s.Low, 0), min(s.High, t.High)}
	}
	if left.Low > left.High { // It cannot be so, and any answer will do.
		return s
	}
	return left
}

// widened returns a span that holds s and t. Each end that must move goes to the next of a few
// marks, so that a search soon ends. The last but one leaves room for a step of one.
func (s Span) widened(t Span, width int) Span {
	all := AnyOf(width)
	modest := AnyOf(min(width-1, 32))
	if t.Low < s.Low {
		marks := []int64{0, modest.Low, all.Low + 1, all.Low}
		s.Low = marks[slices.IndexFunc(marks, func(mark int64) bool { return mark <= t.Low })]
	}
	if t.High > s.High {
		marks := []int64{modest.High, all.High - 1, all.High}
		s.High = marks[slices.IndexFunc(marks, func(mark int64) bool { return mark >= t.High })]
	}
	return s
}
