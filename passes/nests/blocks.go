package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// These bound a group, and how far its loops may be out of step or differ in their bounds.
const mostMembers, longestLag = 12, 8

// fuseInBlocks has neighbouring nests take turns at a few rows each, so that what one leaves in the cache is still there
// for the next. Each keeps its own loops. One that needs the rows after its own, as a stencil does, lags behind.
func (s *shaper) fuseInBlocks(loop scf.ForOp) bool {
	if len(loop.Results()) > 0 || isMarked(loop.Parent(), fittedAttr) || tripsOf(loop) < 2*jamFactor || !hasLoopAfter(loop, haveNearBounds) {
		return false
	}
	g, ok := s.groupOf(loop)
	if !ok || g.footprint()*tripsOf(loop) <= s.caches.first/2 {
		return false
	}
	gaining, hasAssumed := 1, false
	g.gather(func(m member) (joins, goesOn bool) {
		gains := slices.ContainsFunc(g.members, func(other member) bool { return other.loops > 1 == (m.loops > 1) && shareArray(other, m) })
		if joins = (gains || !g.commutesWithMembers(m.accesses)) && g.admits(&m); joins {
			if g.members = append(g.members, m); gains && (m.loops > 1 || g.members[0].loops == 1) {
				gaining, hasAssumed = len(g.members), s.hasAssumed
			}
		}
		return joins, len(g.members) < mostMembers
	})
	g.members = g.members[:gaining]
	rows := g.blockRows()
	if s.hasAssumed = hasAssumed; gaining == 1 || rows == 0 || !s.isSure(loop) {
		return false
	}
	for _, m := range g.members {
		s.remarks.Addf(m.Loc(), "takes turns with its neighbours at %d iterations each, so that they share the cache", rows)
	}
	temporaries := g.temporaries()
	blocks := g.interleave(rows)
	for _, array := range temporaries {
		s.remarks.Addf(array.Op().Loc(), "shrunk to the %d rows that are in use at a time", rows)
		shrink(array, blocks, rows)
	}
	return true
}

// gaps returns how far the bounds of a loop are past those of another.
func gaps(first, second scf.ForOp) (lower, upper int64, ok bool) {
	lower, knowsLower := gapBetween(depend.LinearOf(first.LowerBound()), depend.LinearOf(second.LowerBound()))
	upper, knowsUpper := gapBetween(depend.LinearOf(first.UpperBound()), depend.LinearOf(second.UpperBound()))
	return lower, upper, knowsLower && knowsUpper && max(lower, -lower, upper, -upper) <= longestLag
}

func haveNearBounds(first, second scf.ForOp) bool {
	_, _, ok := gaps(first, second)
	return ok
}

// admits finds how far a loop must lag, if it can join.
func (g *group) admits(m *member) bool {
	if !haveNearBounds(g.members[0].ForOp, m.ForOp) || len(m.Results()) > 0 {
		return false
	}
	for _, other := range g.members {
		changes := changesIn(other.Op, m.Op)
		if !allPairs(other.accesses, m.accesses, func(x, y access) bool {
			d := g.distance(x, y, other.Counter(), m.Counter(), changes)
			if d.IsEmpty() || d.Least < -longestLag {
				return d.IsEmpty()
			}
			m.lag = max(m.lag, other.lag-d.Least)
			return m.lag <= longestLag
		}) {
			return false
		}
	}
	return true
}

// footprint estimates the bytes that the members newly go over in each iteration.
func (g *group) footprint() (bytes int64) {
	widest := map[*ir.Value]int64{}
	for _, m := range g.members {
		for _, a := range m.accesses {
			if width := a.bytesPerIteration(m.ForOp); a.movesWithAll(band{m.ForOp}) && width > widest[a.Array()] {
				bytes, widest[a.Array()] = bytes+width-widest[a.Array()], width
			}
		}
	}
	return bytes
}

// blockRows returns how many iterations make a block, or 0 if blocks would not pay.
func (g *group) blockRows() int64 {
	// A loop whose own iterations go in the lanes needs enough to fill them. Others need only enough to jam.
	const lanes, vectors = 16, 256
	least, trips, perRow, isCostly := int64(jamFactor), tripsOf(g.members[0].ForOp), max(g.footprint(), 1), false
	for _, m := range g.members {
		isCostly = isCostly || m.isCostly
		if chain := chainOf(m); len(chain) == 1 {
			least = max(least, lanes)
		} else if len(chain) == 2 {
			if w, ok := g.sweepOf(chain.leaf()); !ok || !w.isRegular() {
				least = max(least, lanes)
			}
		}
	}
	if g.members[0].loops == 1 {
		least = min(vectors, g.caches.first/lanes)
	}
	if g.losesThreads(isCostly, perRow*trips) {
		return 0
	}
	for _, cache := range [...]int64{g.caches.first, g.caches.second} {
		if rows := max(cache/2/perRow/least, 1) * least; rows*perRow <= cache && trips*perRow > cache && trips >= 2*rows {
			if cache == g.caches.second {
				return least
			}
			return rows
		}
	}
	return 0
}

// losesThreads reports whether blocks would chain together independent iterations that have more to gain from threads.
func (g *group) losesThreads(isCostly bool, bytes int64) bool {
	const threadsPayFrom = 4 << 20
	lags := slices.ContainsFunc(g.members, func(m member) bool { return m.lag > 0 })
	parallel := 0
	for _, m := range g.members {
		if g.isParallel(m.ForOp, m.accesses) {
			parallel++
		}
	}
	return parallel > 0 && (lags && (isCostly || bytes >= threadsPayFrom) || isCostly && parallel < len(g.members))
}

// interleave makes the loop over blocks. The iterations that come before the first whole block, or after the last, get copies of the members.
func (g *group) interleave(rows int64) scf.ForOp {
	g.lift()
	first := g.members[0]
	b := ir.BuilderBefore(first.Op)
	startGap, endGap := int64(0), int64(0)
	for _, m := range g.members {
		lower, upper, _ := gaps(first.ForOp, m.ForOp)
		startGap, endGap = max(startGap, lower+m.lag), min(endGap, upper+m.lag)
	}
	start := plus(b, first.LowerBound(), startGap)
	end := wholeSteps(b, start, plus(b, first.UpperBound(), endGap), rows)
	edge := func(m member, lower, upper *ir.Value) { mark(g.copyPart(b, m.ForOp, lower, upper).Op, rareAttr) }
	for _, m := range g.members {
		if lower, _, _ := gaps(first.ForOp, m.ForOp); lower+m.lag < startGap {
			edge(m, m.LowerBound(), arith.MinSI(b, plus(b, start, -m.lag), m.UpperBound()))
		}
	}
	blocks := scf.For(b, nil, start, end, index(b, rows))
	mark(blocks.Op, fittedAttr)
	for _, m := range g.members {
		edge(m, plus(b, end, -m.lag), m.UpperBound())
	}
	b.AtEnd(blocks.Body().AddBlock(ir.Index))
	for _, m := range g.members {
		b.Loc = m.Loc()
		base := plus(b, blocks.Counter(), -m.lag)
		scf.ForEach(b, index(b, 0), index(b, rows), index(b, 1), func(row *ir.Value) { moveBody(b, m.ForOp, arith.AddI(b, base, row)) })
		m.Erase()
	}
	scf.Yield(b)
	return blocks
}
