package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/scf"
)

// A loop with fewer iterations than this cannot fill vectors.
const fewTrips = 8

// reorder gives an innermost loop the nest that suits it.
func (s *shaper) reorder(loop scf.ForOp) bool {
	b := bandTo(loop)
	if len(b) < 2 {
		return false
	}
	w, ok := s.sweepOf(loop)
	return ok && (s.turn(w, b) || w.isOrdered && s.isolate(w, b[len(b)-2:]))
}

// turn makes innermost the loop along which most accesses are adjacent, and next to it the one that suits the rest.
func (s *shaper) turn(w sweep, b band) bool {
	// The vectoriser does better to keep a short sum in registers, with the loop around it in the lanes.
	const shortSum = 32
	last := len(b) - 1
	first := s.bestLoop(w, b)
	if first == last-1 && s.kindOf(w, w.ForOp) == reduces && tripsOf(w.ForOp) <= shortSum {
		return false
	}
	var order []int
	for depth := range b {
		if depth != first {
			order = append(order, depth)
		}
	}
	if second := s.partnerOf(w, b, first); second >= 0 {
		order = append(slices.DeleteFunc(order, func(depth int) bool { return depth == second }), second)
	}
	order = append(order, first)
	kept := 0
	for kept < len(b) && order[kept] == kept {
		kept++
	}
	if kept == len(b) {
		return false
	}
	b, order = b[kept:], order[kept:]
	for i := range order {
		order[i] -= kept
	}
	loc := w.Loc()
	if len(b[0].Results()) > 0 || !b.isRectangular() || !s.try(b, func(b band) bool { return s.makePerfect(b) && s.interchange(b, order) }) {
		if !s.hasAssumed {
			s.remarks.Addf(loc, "not interchanged, though its accesses are far apart: the bounds, the rest of the nest or the order of some accesses forbid it")
		}
		return false
	}
	s.remarks.Addf(loc, "interchanged, so that the innermost loop goes along adjacent elements")
	return true
}

// A kind says what a loop would be like as the innermost, from best to worst.
type kind uint8

const (
	independent kind = iota
	reduces
	recurs
)

func (s *shaper) kindOf(w sweep, loop scf.ForOp) kind {
	switch {
	case s.isParallel(loop, w.accesses):
		return independent
	case slices.ContainsFunc(w.accesses, func(a access) bool { return a.IsStore() && a.stride(loop) != still }):
		return recurs
	}
	return reduces
}

// bestLoop returns the depth of the loop that should be innermost.
func (s *shaper) bestLoop(w sweep, b band) int {
	costs := [...]int{near: 1, far: 4}
	costOf := func(loop scf.ForOp) (sum int) {
		for _, a := range w.accesses {
			sum += costs[a.stride(loop)]
		}
		return sum
	}
	best := len(b) - 1
	if !w.strays {
		return best
	}
	for depth, loop := range slices.Backward(b[:best]) {
		if costOf(loop) < costOf(b[best]) && tripsOf(loop) >= fewTrips && len(loop.Results()) == 0 &&
			slices.ContainsFunc(w.accesses, func(a access) bool { return a.stride(loop) == adjacent }) &&
			s.kindOf(w, loop) <= max(s.kindOf(w, w.ForOp), reduces) {
			best = depth
		}
	}
	return best
}

// partnerOf returns the depth of an independent loop along which the accesses that are far apart in the first
// are adjacent, or -1. With the two together, the vectoriser can transpose blocks in registers.
func (s *shaper) partnerOf(w sweep, b band, first int) int {
	for depth, loop := range slices.Backward(b) {
		if depth != first && slices.ContainsFunc(w.accesses, func(a access) bool { return a.stride(b[first]) == far && a.stride(loop) == adjacent }) &&
			tripsOf(loop) >= fewTrips && s.isParallel(loop, w.accesses) {
			return depth
		}
	}
	return -1
}

// isolate gives the ordered sums of a loop a nest of their own, if the rest of the loop around them keeps their rows from going side by side.
func (s *shaper) isolate(w sweep, b band) bool {
	rows := b[0]
	if len(rows.Results()) > 0 || tripsOf(rows) < fewTrips || tripsOf(w.ForOp) < 2*fewTrips || !b.isRectangular() ||
		!slices.ContainsFunc(w.accesses, func(a access) bool { return a.stride(w.ForOp) == adjacent && a.stride(rows) == far }) {
		return false
	}
	all, ok := surveyOf(rows.Op)
	if !ok || all.loops == 2 && s.isParallel(rows, all.accesses) {
		return false
	}
	loc := w.Loc()
	if !s.try(b, func(b band) bool {
		leaf := b.leaf()
		if !s.demote(b) {
			return false
		}
		readBack(leaf)
		if !s.extract(b[0], func(a access) bool { return a.IsWithin(leaf.Op) && a.stride(leaf) == still }) {
			return false
		}
		left, _ := surveyOf(b[0].Op)
		return left.loops == 2 && s.isParallel(b[0], left.accesses)
	}) {
		return false
	}
	s.remarks.Addf(loc, "given a nest of its own, so that the sums of several rows can go side by side")
	return true
}
