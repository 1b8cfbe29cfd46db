package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// jamFactor is how many rows one loop usually takes.
const jamFactor = 4

// jam has an innermost loop take several passes of the loop around it, if those share enough of their accesses.
// A sum for each column is then loaded and stored once for them all, and the rows of a stencil are loaded once.
func (s *shaper) jam(loop scf.ForOp) bool {
	b := bandTo(loop)
	if len(b) < 2 {
		return false
	}
	b = b[len(b)-2:]
	rows := b[0]
	w, ok := s.sweepOf(loop)
	if !ok || !w.isRegular() || len(rows.Results()) > 0 || tripsOf(loop) < 2*fewTrips || !b.isRectangular() {
		return false
	}
	factor := s.factorFor(w, rows)
	if all, ok := surveyOf(rows.Op); factor == 1 || !ok || all.loops > 2 {
		return false
	}
	loc := rows.Loc()
	if !s.try(b, func(b band) bool { return s.unrollAndJam(b, rows, factor) }) {
		return false
	}
	s.remarks.Addf(loc, "unrolled and jammed, %d passes at a time", factor)
	return true
}

// factorFor returns how many rows a loop should take.
func (s *shaper) factorFor(w sweep, rows scf.ForOp) int64 {
	const mostJammedOps = 200
	// Each pass over a short row of sums has to wait for the stores of the last.
	most := int64(jamFactor)
	if w.accesses[0].bytesPerPass(rows) <= 16*int64(s.machine.VectorBytes) && !s.isParallel(rows, w.accesses) {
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

// isRowAfter reports whether an access goes to the element that another will in the next pass of a loop.
func (a access) isRowAfter(b access, rows scf.ForOp) bool {
	return a.Array() == b.Array() && slices.EqualFunc(a.subscripts, b.subscripts, func(x, y depend.Linear) bool {
		slope, _ := y.Split(rows.Counter())
		gap, ok := gapBetween(y.Plus(slope), x)
		return ok && gap == 0
	})
}

// unrollAndJam changes a copy of a nest of two loops, and follows it with another for the rows that are left over.
func (s *shaper) unrollAndJam(b band, original scf.ForOp, factor int64) bool {
	rows, leaf := b[0], b[1]
	var builder ir.Builder
	builder.Before(rows.Op)
	end := wholeSteps(&builder, rows.LowerBound(), rows.UpperBound(), factor)
	rows.SetOperand(1, end)
	rows.SetOperand(2, index(&builder, factor))
	builder.After(rows.Op)
	rest := s.copyLoop(&builder, original)
	rest.SetOperand(0, end)
	mark(rest.Op, rareAttr)

	for row := int64(1); row < factor; row++ {
		builder.Before(bodyOf(rows).Last())
		s.cloner.Reset()
		s.cloner.Map(original.Counter(), plus(&builder, rows.Counter(), row))
		s.cloner.Body(bodyOf(rows).Last(), bodyOf(original))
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
