package nests

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// split runs apart the one iteration of an innermost loop that may write an element which all its iterations read, as
// that of a pivot does. The iterations before it are then independent, and so are those after it.
func (s *shaper) split(loop scf.ForOp) bool {
	const worthHalving = 4 * fewTrips
	if len(loop.Results()) > 0 || tripsOf(loop) < worthHalving || isMarked(loop.Op, fittedAttr) {
		return false
	}
	w, ok := s.sweepOf(loop)
	if !ok || !w.recurs || w.strays || w.isOrdered {
		return false
	}
	var pivot *depend.Linear
	if !allPairs(w.accesses, w.accesses, func(x, y access) bool {
		if s.across(loop, x, y).IsZero() {
			return true
		} else if y.IsStore() {
			x, y = y, x
		}
		at, ok := depend.Linear{}, x.Array() == y.Array() && !y.IsStore() && y.stride(loop) == still
		if ok {
			at, ok = depend.Pinned(x.subscripts, y.subscripts, loop.Counter(), depend.ChangesIn(loop.Op))
		}
		if pivot == nil {
			pivot = &at
		}
		return ok && areSame([]depend.Linear{at}, []depend.Linear{*pivot})
	}) {
		return false
	}
	s.remarks.Addf(loop.Loc(), "split round the one iteration that writes what the others read")
	b := ir.BuilderBefore(loop.Op)
	at := valueOf(b, *pivot)
	lower, upper, after := loop.LowerBound(), loop.UpperBound(), plus(b, at, 1)
	mark(loop.Op, fittedAttr)
	s.copyPart(b, loop, lower, arith.MinSI(b, at, upper))
	mark(s.copyPart(b, loop, arith.MaxSI(b, at, lower), arith.MinSI(b, after, upper)).Op, rareAttr)
	loop.SetOperand(0, arith.MaxSI(b, after, lower))
	return true
}
