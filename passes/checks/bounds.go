package checks

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// needs is enough for a comparison to hold on every iteration of a nest. It speaks only of values that the nest does not change.
//
// The reasoning is about true integers, to which the program's are equal but for wrapping round. So
// the values are held to a size at which no sum that it relies on can wrap.
type needs struct {
	notNegative []depend.Linear
	small       []*ir.Value // Each is at least -limit, and below limit.
	limit       int64
	whiles      []counter // Those that this shows to be counters.
}

// A bounder finds the needs of one comparison.
type bounder struct {
	*plan
	needs
	exact []depend.Linear // The sums that must not wrap.
}

func (p *plan) needsOf(compare arith.CmpIOp) (_ *needs, ok bool) {
	x, y, predicate := compare.LHS(), compare.RHS(), compare.Predicate()
	if !isWord(x) {
		return nil, false
	}
	switch predicate {
	case arith.IntUGT, arith.IntUGE, arith.IntSGT, arith.IntSGE:
		x, y, predicate = y, x, predicate.Swapped()
	case arith.IntEQ:
		return nil, false
	}
	b, low, high := bounder{plan: p}, depend.LinearOf(x), depend.LinearOf(y)
	if predicate == arith.IntNE { // A divisor, which is most likely positive.
		if !isConstant(y, 0) {
			return nil, false
		}
		low, high = high, low
	}
	gap := high.Minus(low)
	if predicate != arith.IntULE && predicate != arith.IntSLE {
		gap.Constant--
	}
	if b.exact = append(b.exact, high); predicate == arith.IntULT || predicate == arith.IntULE {
		ok = b.require(low)
	} else {
		b.exact, ok = append(b.exact, low), true
	}
	return &b.needs, ok && b.require(gap) && b.chooseLimit()
}

// require sees to it that a sum is never negative, by putting for each counter, from the innermost out, the bound that makes it least.
func (b *bounder) require(l depend.Linear) bool {
	for l.Uses(b.changes) {
		c, ok := b.innermostIn(l)
		if !ok || !b.requireCounting(c) {
			return false
		}
		slope, rest := l.Split(c.value)
		if slope.Uses(b.changes) {
			return false
		}
		falls := slope.Constant < 0
		if !slope.IsConstant() { // It is most likely a size, or minus one.
			if falls = slope.Terms[0].Factor < 0; falls {
				b.note(slope.Times(-1))
			} else {
				b.note(slope)
			}
		}
		extreme := c.low
		if falls {
			extreme = c.high
		}
		if b.exact = append(b.exact, extreme); falls {
			extreme.Constant--
		}
		if l, ok = slope.Product(extreme); !ok {
			return false
		}
		if l = l.Plus(rest); !l.IsModest() {
			return false
		}
	}
	b.note(l)
	return !l.IsConstant() || l.Constant >= 0
}

func (b *bounder) isCounting(c counter) bool {
	return c.test.Op == nil || slices.ContainsFunc(b.whiles, func(known counter) bool { return known.value == c.value })
}

func (b *bounder) requireCounting(c counter) bool {
	if b.isCounting(c) {
		return true
	}
	b.whiles, b.exact = append(b.whiles, c), append(b.exact, depend.LinearOf(c.value).Times(2))
	return b.require(c.stride)
}

func (b *bounder) note(l depend.Linear) {
	if l.IsConstant() {
		return
	}
	if b.notNegative = append(b.notNegative, l); !isComparison(l) {
		b.exact = append(b.exact, l)
	}
}

// isComparison reports whether l >= 0 can be tested with no arithmetic.
func isComparison(l depend.Linear) bool {
	if slices.ContainsFunc(l.Terms, func(t depend.Term) bool { return t.By != nil || t.Factor != 1 && t.Factor != -1 }) {
		return false
	}
	return len(l.Terms) == 1 || len(l.Terms) == 2 && l.Terms[0].Factor != l.Terms[1].Factor && (l.Constant == 0 || l.Constant == -1)
}

// innermostIn is not ok unless all that changes in a sum is counters.
func (b *bounder) innermostIn(l depend.Linear) (innermost counter, ok bool) {
	ok = !l.Uses(func(v *ir.Value) bool {
		if !b.changes(v) {
			return false
		}
		c, ok := b.asCounter(v)
		if ok && (innermost.loop == nil || depend.ChangesIn(innermost.loop)(v)) {
			innermost = c
		}
		return !ok
	})
	return innermost, ok
}

func (b *bounder) chooseLimit() bool {
	const safe = 1 << 62
	b.exact = slices.DeleteFunc(b.exact, func(l depend.Linear) bool {
		return len(l.Terms) == 1 && l.Constant == 0 && l.Terms[0].Factor == 1 && l.Terms[0].By == nil
	})
	for _, b.limit = range [...]int64{1 << 48, 1 << 29, 1 << 24, 1 << 16} {
		if !slices.ContainsFunc(b.exact, func(l depend.Linear) bool { return !(b.magnitude(l, deepestLogic) < safe) }) {
			return true
		}
	}
	return false
}

// magnitude returns how far from zero a sum can be, and lists the values that must be small for that.
func (b *bounder) magnitude(l depend.Linear, depth int) float64 {
	of := func(v *ir.Value) float64 {
		if v == nil {
			return 1
		} else if !b.changes(v) {
			if !slices.Contains(b.small, v) {
				b.small = append(b.small, v)
			}
			return float64(b.limit)
		}
		c, ok := b.asCounter(v)
		if !ok || depth == 0 || !b.isCounting(c) {
			return math.Inf(1)
		}
		return 1 + max(b.magnitude(c.low, depth-1), b.magnitude(c.high, depth-1)) + b.magnitude(c.stride, depth-1)
	}
	sum := math.Abs(float64(l.Constant))
	for _, t := range l.Terms {
		sum += math.Abs(float64(t.Factor)) * of(t.Value) * of(t.By)
	}
	return sum
}
