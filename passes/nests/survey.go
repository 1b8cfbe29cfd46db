package nests

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// A survey lists what an op does, if that is only to compute, load and store, in scf.for and scf.if.
type survey struct {
	accesses   []access // In the order of the text.
	ops, loops int
	isCostly   bool
}

// These bound the work for one nest.
const mostOps, mostAccesses = 500, 64

func surveyOf(op *ir.Op) (s survey, ok bool) {
	if !s.add(op) {
		return s, false
	}
	for i := range s.accesses {
		a := &s.accesses[i]
		a.top, a.subscripts = op, subscriptsOf(a.Place()[1:])
	}
	return s, true
}

func (s *survey) add(op *ir.Op) bool {
	a, isAccess := memref.AccessOf(op)
	switch s.ops++; {
	case s.ops > mostOps:
		return false
	case isAccess:
		s.accesses = append(s.accesses, access{Access: a})
		return len(s.accesses) <= mostAccesses && ir.IsNumber(a.Element().Type())
	case op.Def() == scf.ForDef:
		s.loops++
	case op.Def() != scf.IfDef:
		s.isCostly = s.isCostly || op.IsCostly()
		return op.Def() == scf.YieldDef || op.Has(ir.NoMemoryEffect) && len(op.Regions()) == 0 && !op.Has(ir.NoDuplicate)
	}
	for _, r := range op.Regions() {
		for block := range r.Blocks() {
			for inner := block.First(); inner != nil; inner = inner.Next() {
				if !s.add(inner) {
					return false
				}
			}
		}
	}
	return true
}

// changes tells which values may differ between the times of two accesses.
type changes = func(*ir.Value) bool

func nothingChanges(*ir.Value) bool { return false }

func changesIn(x, y *ir.Op) changes {
	inX, inY := depend.ChangesIn(x), depend.ChangesIn(y)
	return func(v *ir.Value) bool { return inX(v) || inY(v) }
}

// distance is [depend.Distance] for accesses, whose order matters only if one is a store.
func (s *shaper) distance(x, y access, from, to *ir.Value, changes changes) depend.Interval {
	a, b := x.Array(), y.Array()
	switch {
	case !x.IsStore() && !y.IsStore(), !depend.MayAlias(a, b, changes):
		return depend.Never
	case changes(a), changes(b):
	case a == b && depend.IsOneToOne(a):
		return depend.Distance(x.subscripts, y.subscripts, from, to, changes)
	case s.mayAssume && memref.Origin(a) != memref.Origin(b):
		s.hasAssumed = true
		return depend.Never
	}
	return depend.Any
}

// across returns how many iterations of a loop y may come after x.
func (s *shaper) across(loop scf.ForOp, x, y access) depend.Interval {
	return s.distance(x, y, loop.Counter(), loop.Counter(), depend.ChangesIn(loop.Op))
}

func (s *shaper) mayMeet(x, y access, changes changes) bool {
	return !s.distance(x, y, nil, nil, changes).IsEmpty()
}

// allPairs reports whether something holds for each access of one list with each of another, where one of the two is a store.
func allPairs(xs, ys []access, holds func(x, y access) bool) bool {
	for _, x := range xs {
		for _, y := range ys {
			if (x.IsStore() || y.IsStore()) && !holds(x, y) {
				return false
			}
		}
	}
	return true
}

// commute reports whether ops of one block, with these accesses, may change places.
func (s *shaper) commute(xs, ys []access) bool {
	return allPairs(xs, ys, func(x, y access) bool { return !s.mayMeet(x, y, changesIn(x.top, y.top)) })
}

// isParallel reports whether the iterations of a loop are independent, as far as some accesses go.
func (s *shaper) isParallel(loop scf.ForOp, accesses []access) bool {
	return len(loop.Results()) == 0 && allPairs(accesses, accesses, func(x, y access) bool { return s.across(loop, x, y).IsZero() })
}
