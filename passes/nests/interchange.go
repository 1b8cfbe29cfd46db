package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// makePerfect leaves a rectangular band with nothing but the work of its last loop, and all of that inside it.
func (s *shaper) makePerfect(b band) bool {
	leaf := b.leaf()
	if !s.demote(b) || !s.extract(b[0], func(a access) bool { return a.IsWithin(leaf.Op) }) {
		return false
	}
	inner, _ := surveyOf(leaf.Op)
	for i := len(b) - 1; i > 0; i-- {
		for op := b[i].Prev(); op != nil; op = b[i].Prev() {
			found, _ := surveyOf(op)
			if found.isCostly || found.loops > 0 || !allPairs(found.accesses, inner.accesses, func(x, y access) bool {
				return !s.mayMeet(x, y, depend.ChangesIn(b[i].Op))
			}) {
				return false
			}
			op.MoveBefore(bodyOf(leaf).First())
		}
	}
	return true
}

// interchange puts the loops of a perfect band in another order, in which each is given by its present depth.
func (s *shaper) interchange(b band, order []int) bool {
	if !s.mayInterchange(b, order) {
		return false
	}
	var builder ir.Builder
	builder.Before(b[0].Op)
	counters := make([]*ir.Value, len(b))
	var build func(order []int)
	build = func(order []int) {
		if len(order) == 0 {
			for i, loop := range b {
				loop.Counter().ReplaceUses(counters[i])
			}
			moveBody(&builder, b.leaf(), counters[len(b)-1])
			return
		}
		loop := b[order[0]]
		builder.Loc = loop.Loc()
		scf.ForEach(&builder, loop.LowerBound(), loop.UpperBound(), loop.Step(), func(counter *ir.Value) {
			counters[order[0]] = counter
			build(order[1:])
		})
	}
	build(order)
	b[0].Erase()
	return true
}

func (s *shaper) mayInterchange(b band, order []int) bool {
	found, _ := surveyOf(b.leaf().Op)
	return allPairs(found.accesses, found.accesses, func(x, y access) bool { return s.keepsOrder(b, order, x, y) })
}

// keepsOrder reports whether two accesses get to an element in the same order as before. They do if the
// loops in which their iterations differ keep their own order, or if they differ in the same direction in all.
func (s *shaper) keepsOrder(b band, order []int, x, y access) bool {
	var differing []int
	rises, falls := false, false
	for depth, loop := range b {
		outermost := loop // Of those whose counters are not known to be the same for both.
		if len(differing) > 0 {
			outermost = b[differing[0]]
		}
		d := s.distance(x, y, loop.Counter(), loop.Counter(), depend.ChangesIn(outermost.Op))
		if d.IsEmpty() {
			return true
		} else if !d.IsZero() {
			differing, rises, falls = append(differing, depth), rises || d.Most > 0, falls || d.Least < 0
		}
	}
	return !rises || !falls || slices.IsSortedFunc(differing, func(p, q int) int { return slices.Index(order, p) - slices.Index(order, q) })
}
