package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
)

// These keep a merged loop within the registers, and within what the prefetchers can follow.
const mostMergedOps, mostMergedAccesses = 160, 24

// merge joins to a nest each later one that has the same loops, goes over one of its arrays, and suits vectors in the same way.
func (s *shaper) merge(loop scf.ForOp) (changed bool) {
	for hasLoopAfter(loop, haveSameBounds) && s.mergeNext(loop) {
		changed = true
	}
	if changed { // The inner loops now stand side by side, and are pending.
		s.shareAccesses(loop)
	}
	return changed
}

func (s *shaper) mergeNext(loop scf.ForOp) bool {
	g, ok := s.groupOf(loop)
	if !ok {
		return false
	}
	g.gather(func(m member) (joins, goesOn bool) {
		if joins = s.areAlike(g.members[0], m); joins {
			g.members = append(g.members, m)
		}
		return joins, !joins
	})
	if len(g.members) == 1 || !s.isSure(loop) {
		return false
	}
	s.remarks.Addf(g.members[1].Loc(), "merged with the loop on line %d", loop.Loc().Line())
	g.join()
	return true
}

// chainOf returns the loops of a nest, or nil unless each is directly in the last.
func chainOf(m member) band {
	chain := band{m.ForOp}
	for len(chain) < m.loops {
		inner := innerLoops(chain.leaf())
		if len(inner) != 1 || !isPlain(inner[0]) {
			return nil
		}
		chain = append(chain, inner[0])
	}
	return chain
}

func (s *shaper) areAlike(x, y member) bool {
	if x.loops != y.loops || x.ops+y.ops > mostMergedOps || len(x.accesses)+len(y.accesses) > mostMergedAccesses || !haveSameBounds(x.ForOp, y.ForOp) {
		return false
	}
	xs, ys := chainOf(x), chainOf(y)
	if xs == nil || !slices.EqualFunc(xs, ys, haveSameBounds) {
		return false
	}
	v, isSweep := s.sweepOf(xs.leaf())
	w, isOtherSweep := s.sweepOf(ys.leaf())
	if !isSweep || !isOtherSweep || v.isOrdered != w.isOrdered || v.recurs || w.recurs || v.strays || w.strays ||
		!shareArray(member{ForOp: v.ForOp, survey: v.survey}, member{ForOp: w.ForOp, survey: w.survey}) {
		return false
	}
	// Ordered sums need their rows to stay independent, and costly loops gain more from threads than from sharing loads.
	if len(xs) > 1 && (v.isOrdered || x.isCostly || y.isCostly) && s.isParallel(x.ForOp, x.accesses) != s.isParallel(y.ForOp, y.accesses) {
		return false
	}
	changes := changesIn(x.Op, y.Op)
	return allPairs(x.accesses, y.accesses, func(a, b access) bool {
		for depth := range xs {
			d := s.distance(a, b, xs[depth].Counter(), ys[depth].Counter(), changes)
			if d.IsEmpty() || !d.IsZero() || !a.IsWithin(xs[depth].Op) || !b.IsWithin(ys[depth].Op) {
				return d.IsEmpty()
			}
		}
		return true
	})
}

// shareAccesses removes the loads of a loop whose elements are at hand, and the stores that are overwritten unread.
func (s *shaper) shareAccesses(loop scf.ForOp) {
	defer func(mayAssume bool) { s.mayAssume = mayAssume }(s.mayAssume)
	s.mayAssume = false
	found, ok := surveyOf(loop.Op)
	if !ok || found.loops > 1 {
		return
	}
	var known, unread []access
	var dead []memref.Access
	for _, a := range found.accesses {
		isAlways, meets := a.Block() == bodyOf(loop), func(b access) bool { return s.mayMeet(a, b, nothingChanges) }
		if i := slices.IndexFunc(known, a.isAt); i >= 0 && !a.IsStore() {
			a.Result().ReplaceUses(known[i].Element())
			dead = append(dead, a.Access)
			continue
		}
		if !a.IsStore() {
			unread = slices.DeleteFunc(unread, meets)
		} else if known = slices.DeleteFunc(known, meets); isAlways {
			if i := slices.IndexFunc(unread, a.isAt); i >= 0 {
				dead, unread = append(dead, unread[i].Access), slices.Delete(unread, i, i+1)
			}
			unread = append(unread, a)
		}
		if isAlways {
			known = append(known, a)
		}
	}
	for _, a := range dead {
		a.Erase()
	}
}
