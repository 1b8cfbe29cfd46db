package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// jamFactor is how many rows one loop usually takes.
const jamFactor = 4

// mostJammedOps bounds the loop that takes them.
const mostJammedOps = 200

// jam has an innermost loop take several iterations of the loop around it, if those share enough of their accesses.
// A sum for each column is then loaded and stored once for them all, and the rows of a stencil are loaded once.
// If each element has to wait for the one before, the rows are jammed so that they wait together.
func (s *shaper) jam(loop scf.ForOp) bool {
	b := bandTo(loop)
	if len(b) < 2 {
		return false
	}
	b = b[len(b)-2:]
	rows := b[0]
	w, ok := s.sweepOf(loop)
	if !ok || w.isOrdered || w.strays || len(rows.Results()) > 0 || tripsOf(loop) < 2*fewTrips || !b.isRectangular() {
		return false
	}
	factor, fuse, how := s.factorFor(w, rows), s.joinRows, ""
	if w.recurs {
		factor, fuse, how = s.skewedFactorFor(w, rows), s.skewRows, ", each a little behind the last"
	}
	if all, ok := surveyOf(rows.Op); factor == 1 || !ok || all.loops > 2 {
		return false
	}
	loc := rows.Loc()
	if !s.try(b, func(b band) bool { s.unroll(b[0], rows, factor); return fuse(b[1], factor) }) {
		return false
	}
	s.remarks.Addf(loc, "unrolled and jammed, %d iterations at a time%s", factor, how)
	return true
}

// factorFor returns how many rows a loop should take.
func (s *shaper) factorFor(w sweep, rows scf.ForOp) int64 {
	// Each iteration over a short row of sums has to wait for the stores of the last.
	most := int64(jamFactor)
	if w.accesses[0].bytesPerIteration(rows) <= 16*int64(s.machine.VectorBytes) && !s.isParallel(rows, w.accesses) {
		most *= 2
	}
	for factor := most; factor > 1; factor /= 2 {
		if tripsOf(rows) < factor || int(factor)*w.ops > mostJammedOps || int(factor)*len(w.accesses) > mostAccesses {
			continue
		}
		// Each value that the rows carry, or that stays the same along them, holds a register.
		registers, saved, all := len(w.Results())+1, 0, 0
		for i, a := range w.accesses {
			if a.stride(w.ForOp) == still {
				registers++
				continue
			}
			all += int(factor)
			if !a.movesWithAll(band{rows}) {
				// To load a row that is only read costs little, as it stays in the first cache.
				if slices.ContainsFunc(w.accesses, func(b access) bool { return b.IsStore() && b.isAt(a) }) {
					saved += int(factor) - 1
				}
			} else if slices.ContainsFunc(w.accesses, func(b access) bool { return !a.IsStore() && b.isRowAfter(a, rows) }) && !slices.ContainsFunc(w.accesses[:i], a.isAt) {
				saved += int(factor) - 1
			}
		}
		if !w.isCostly && 6*saved >= all && int(factor)*registers <= s.machine.VectorRegisters*3/4 {
			return factor
		}
	}
	return 1
}

// isRowAfter reports whether an access goes to the element that another will in the next iteration of a loop.
func (a access) isRowAfter(b access, rows scf.ForOp) bool {
	return a.Array() == b.Array() && slices.EqualFunc(a.subscripts, b.subscripts, func(x, y depend.Linear) bool {
		slope, _ := y.Split(rows.Counter())
		gap, ok := gapBetween(y.Plus(slope), x)
		return ok && gap == 0
	})
}

// skewedFactorFor is factorFor for a loop that waits for the float which its last iteration has stored.
// If the rows were independent, vectors would serve better.
func (s *shaper) skewedFactorFor(w sweep, rows scf.ForOp) int64 {
	waits := !allPairs(w.accesses, w.accesses, func(x, y access) bool {
		return y.IsStore() || !ir.IsA[ir.FloatType](y.Element().Type()) || s.across(w.ForOp, x, y) != depend.Interval{Least: 1, Most: 1}
	})
	if !waits || len(w.Results()) > 0 || tripsOf(rows) < jamFactor || jamFactor*w.ops > mostJammedOps || s.isParallel(rows, w.accesses) {
		return 1
	}
	return jamFactor
}

// unroll gives a copy of a loop several of the original's bodies, and follows it with another for the iterations that are left over.
func (s *shaper) unroll(rows, original scf.ForOp, factor int64) {
	b := ir.BuilderBefore(rows.Op)
	end := wholeSteps(b, rows.LowerBound(), rows.UpperBound(), factor)
	rows.SetOperand(1, end)
	rows.SetOperand(2, index(b, factor))
	b.After(rows.Op)
	mark(s.copyPart(b, original, end, original.UpperBound()).Op, rareAttr)
	b.Before(bodyOf(rows).Last())
	for row := int64(1); row < factor; row++ {
		s.cloner.Reset()
		s.cloner.Map(original.Counter(), plus(b, rows.Counter(), row))
		s.cloner.Body(bodyOf(rows).Last(), bodyOf(original))
	}
}

// joinRows makes one of a loop and its copies.
func (s *shaper) joinRows(leaf scf.ForOp, count int64) bool {
	for range count - 1 {
		g, ok := s.groupOf(leaf)
		if !ok {
			return false
		}
		g.gather(func(m member) (joins, goesOn bool) {
			if joins = s.areInStep(leaf, m.ForOp, g.members[0].accesses, m.accesses); joins {
				g.members = append(g.members, m)
			}
			return joins, false
		})
		if len(g.members) == 1 {
			return false
		}
		g.join()
	}
	s.shareAccesses(leaf)
	return true
}

// skewRows has a loop and its copies take turns at one iteration each.
func (s *shaper) skewRows(leaf scf.ForOp, count int64) bool {
	g, _ := s.groupOf(leaf)
	g.gather(func(m member) (joins, goesOn bool) {
		if joins = g.admits(&m); joins {
			g.members = append(g.members, m)
		}
		return joins, joins
	})
	if int64(len(g.members)) < count {
		return false
	}
	g.interleave(1)
	return true
}
