package depend

import (
	"math"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// An Interval is the numbers from Least to Most. It is empty if those are the wrong way round.
type Interval struct{ Least, Most int64 }

// The distances between accesses that never meet, and between those of which nothing is known.
var (
	Never = Interval{math.MaxInt64, -math.MaxInt64}
	Any   = Interval{-math.MaxInt64, math.MaxInt64}
)

// IsEmpty reports whether d has no number.
func (d Interval) IsEmpty() bool { return d.Least > d.Most }

// IsZero reports whether d has no number but zero, if that.
func (d Interval) IsZero() bool { return d.IsEmpty() || d == Interval{} }

// Distance bounds to - from, over all the times that subscripts x and y pick one element. Those are the counters of loops
// around x and y, or of one loop around both, or nil. Only the values that change can differ from x's time to y's.
func Distance(x, y []Linear, from, to *ir.Value, changes func(*ir.Value) bool) Interval {
	d := Any
	for i := range x {
		if isBelow(x[i], y[i], Linear{}, changes) || isBelow(y[i], x[i], Linear{}, changes) {
			return Never
		} else if from != nil {
			d = d.within(distanceIn(x[i], y[i], from, to, changes))
		}
	}
	if from == nil || d.IsZero() {
		return d
	}
	// As between a[i, j] and a[j, i], for a loop over j: each counter has only one value at which they can meet.
	if first, ok := Pinned(x, y, from, changes); ok {
		if second, ok := Pinned(y, x, to, changes); ok && second.Minus(first).IsConstant() {
			gap := second.Minus(first).Constant
			return d.within(Interval{gap, gap})
		}
	}
	return d
}

func (d Interval) within(e Interval) Interval {
	return Interval{max(d.Least, e.Least), min(d.Most, e.Most)}
}

// Pinned returns what the counter of x must be, if some subscript that it moves is to equal one of y's that stays the same.
func Pinned(x, y []Linear, counter *ir.Value, changes func(*ir.Value) bool) (_ Linear, ok bool) {
	for i := range x {
		if slope, rest := x[i].Split(counter); slope.IsConstant() && slope.Constant == 1 && !rest.Uses(changes) && !y[i].Uses(changes) {
			return y[i].Minus(rest), true
		}
	}
	return Linear{}, false
}

// distanceIn solves slope * from + s = slope * to + t.
func distanceIn(x, y Linear, from, to *ir.Value, changes func(*ir.Value) bool) Interval {
	slope, s := x.Split(from)
	ySlope, t := y.Split(to)
	if gap := slope.Minus(ySlope); !gap.IsConstant() || gap.Constant != 0 || slope.Uses(changes) {
		return Any
	}
	if slope.IsConstant() && slope.Constant < 0 {
		slope, s, t = slope.Times(-1), t, s
	}
	if !slope.IsConstant() || slope.Constant == 0 { // As in i * n + j, where j is below n.
		if isBelow(s, t, slope, changes) && isBelow(t, s, slope, changes) {
			return Interval{}
		}
		return Any
	}
	d := Any
	if most, ok := mostAbove(s, t, changes); ok {
		d.Most = ints.FloorDiv(most, slope.Constant)
	}
	if most, ok := mostAbove(t, s, changes); ok {
		d.Least = -ints.FloorDiv(most, slope.Constant)
	}
	return d
}

// mostAbove returns an upper bound of s - t, if each is from a time of its own.
func mostAbove(s, t Linear, changes func(*ir.Value) bool) (_ int64, ok bool) {
	most, hasMost := s.most(changes)
	least, hasLeast := t.least(changes)
	gap := most.Minus(least)
	return gap.Constant, hasMost && hasLeast && gap.IsConstant()
}

// MayAlias is [memref.MayAlias] for arrays from different times. A promise that they are apart holds only for the time when it was made.
func MayAlias(x, y *ir.Value, changes func(*ir.Value) bool) bool {
	return memref.MayAlias(x, y) || changes(memref.ViewRoot(x)) && memref.MayShareAllocation(x, y)
}
