package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A sweep is an innermost loop, as the vectoriser will find it.
type sweep struct {
	scf.ForOp
	survey
	// isOrdered says that it has a sum whose order matters, so that only its rows can go side by side.
	isOrdered bool
	// recurs says that its iterations depend on one another through memory, other than by way of a sum.
	recurs bool
	// strays says that it has an access that is far from the last.
	strays bool
}

func (s *shaper) sweepOf(loop scf.ForOp) (w sweep, ok bool) {
	if _, ok := loadsInLeaf(loop); !ok {
		return w, false
	}
	if w.survey, ok = surveyOf(loop.Op); !ok || w.loops > 1 || len(w.accesses) == 0 {
		return w, false
	}
	w.ForOp = loop
	for i, sum := range bodyOf(loop).Args()[1:] {
		w.isOrdered = w.isOrdered || !mayRegroup(bodyOf(loop).Last().Operand(i), sum)
	}
	for _, a := range w.accesses {
		w.strays = w.strays || a.stride(loop) == far
		if w.isSum(a) {
			w.isOrdered = w.isOrdered || !slices.ContainsFunc(w.accesses, func(old access) bool { return old.isAt(a) && mayRegroup(a.Element(), old.Element()) })
		}
	}
	w.recurs = !allPairs(w.accesses, w.accesses, func(x, y access) bool { return s.across(loop, x, y).IsZero() || x.isAt(y) && x.stride(loop) == still })
	return w, true
}

// isSum reports whether an access is a store to one element in every iteration.
func (w sweep) isSum(a access) bool { return a.IsStore() && a.stride(w.ForOp) == still }

// isRegular reports whether the loop's own iterations can go side by side, on whole vectors.
func (w sweep) isRegular() bool { return !w.isOrdered && !w.recurs && !w.strays }

// mayRegroup reports whether next comes from a sum by an op whose order does not matter.
func mayRegroup(next, sum *ir.Value) bool {
	if use := sum.OnlyUse(); use == nil || use.Op() != next.Op() {
		return false
	}
	_, isFloat := sum.Type().(ir.FloatType)
	op := next.Op()
	return op.Has(ir.Commutative) && (!isFloat || op.Def() == arith.MaximumFDef || op.Def() == arith.MinimumFDef || arith.Allows(op, arith.Reassociate))
}
