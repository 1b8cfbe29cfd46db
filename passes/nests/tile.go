package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// tile takes a nest of two loops a strip of columns at a time, if what each row shares with the next would not stay in the first cache.
func (s *shaper) tile(loop scf.ForOp) bool {
	b := bandTo(loop)
	if len(b) < 2 || len(loop.Results()) > 0 {
		return false
	}
	b = b[len(b)-2:]
	rows := b[0]
	w, ok := s.sweepOf(loop)
	if !ok || w.isOrdered || w.recurs || len(rows.Results()) > 0 || tripsOf(rows) < fewTrips || isMarked(rows.Parent(), fittedAttr) || !b.isRectangular() {
		return false
	}
	width := s.stripWidth(w, rows)
	if all, ok := surveyOf(rows.Op); width == 0 || !ok || all.loops > 2 {
		return false
	}
	loc := loop.Loc()
	if !s.try(b, func(b band) bool {
		return s.makePerfect(b) && s.mayInterchange(b, []int{1, 0}) && s.cutStrips(b, width)
	}) {
		return false
	}
	s.remarks.Addf(loc, "tiled, in strips of %d iterations", width)
	return true
}

// stripWidth returns 0 if whole rows will do.
func (s *shaper) stripWidth(w sweep, rows scf.ForOp) int64 {
	trips, isKnown := w.Trips()
	shared := int64(0) // In bytes for each iteration.
	for i, a := range w.accesses {
		if a.stride(w.ForOp) == adjacent && !a.movesWithAll(band{rows}) && !slices.ContainsFunc(w.accesses[:i], a.isAt) {
			shared += a.bytesPerIteration(w.ForOp)
		}
	}
	if !isKnown || shared == 0 || trips <= uint64(s.caches.first/shared) {
		return 0
	}
	width := int64(1)
	for 2*width*shared <= s.caches.first/4 {
		width *= 2
	}
	return width
}

func (s *shaper) cutStrips(b band, width int64) bool {
	rows, leaf := b[0], b[1]
	var builder ir.Builder
	builder.After(rows.Op)
	rest := innerLoops(s.copyLoop(&builder, rows))[0]
	builder.Before(rows.Op)
	end := wholeSteps(&builder, leaf.LowerBound(), leaf.UpperBound(), width)
	rest.SetOperand(0, end)
	strips := scf.For(&builder, nil, leaf.LowerBound(), end, index(&builder, width))
	mark(strips.Op, fittedAttr)
	zero, one, length := index(&builder, 0), index(&builder, 1), index(&builder, width)
	builder.AtEnd(strips.Body().AddBlock(ir.Index))
	rows.MoveBefore(scf.Yield(&builder).Op)
	builder.Before(leaf.Op)
	scf.ForEach(&builder, zero, length, one, func(column *ir.Value) { moveBody(&builder, leaf, arith.AddI(&builder, strips.Counter(), column)) })
	leaf.Erase()
	return true
}
