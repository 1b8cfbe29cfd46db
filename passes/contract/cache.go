package contract

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

const (
	// leastReuse is how many rows pay for packing, and sharedReuse how many for bringing the panels to another core's cache.
	leastReuse, sharedReuse = 24, 512
	// plenty is how many tasks keep threads busy.
	plenty = 8
)

// blockBytes returns how much stays in the second cache, with room for what passes through. Processors with wider vectors have more.
func (p *plan) blockBytes() int64 { return int64(max(p.machine.VectorBytes, 32)) << 13 }

// Limits say when an array is as quick to read where it is as when it is packed: if it spans no more
// than tiny elements, or no more than near and its rows are not a multiple of clash apart. Such rows
// fall in the same few sets of a cache.
type limits struct{ tiny, near, clash int64 }

func (p *plan) limitsFor(elementBytes int64) limits {
	return limits{p.blockBytes() / 16 / elementBytes, 2 * p.blockBytes() / elementBytes, cacheLine * int64(p.machine.VectorBytes) / elementBytes}
}

// masksLoads reports whether one instruction loads part of a vector of some elements.
func (p *plan) masksLoads(elementBytes int64) bool {
	return p.machine.HasMasks || p.machine.HasMaskedAccess && elementBytes >= 4
}

// reuse returns about how many rows read each element of some arrays.
func (n *nest) reuse(shared arraySet) float64 {
	return runs(slices.DeleteFunc(slices.Clone(n.parallel), func(l *loop) bool { return l.moves()&shared != 0 }))
}

// planCache decides what to do with the shared arrays, and adds what that costs.
func (p *planner) planCache(to *plan, movingDown arraySet) {
	to.shared = p.formula.reads() & p.columns.moves() &^ movingDown
	isStatic := !p.columns.isDynamic() && !slices.ContainsFunc(p.reductions, (*loop).isDynamic)
	reuse, room := p.reuse(to.shared), float64(p.blockBytes())
	copies := runs(p.parallel) / reuse / p.columns.guess
	for i := range p.arrays {
		cost := 2.0
		if p.turned.has(i) {
			cost += turnCost
		} else if !to.shared.has(i) || reuse < leastReuse || isStatic && p.readsWell(i) {
			continue
		}
		to.packed |= 1 << i
		to.mayNotPack = !isStatic && to.shared == 1<<i && len(p.reductions) == 1 && p.columns.strides[i] == one
		to.cycles += copies * (allocCost + cost*runs(p.reductions)*math.Ceil(p.columns.guess/float64(p.lanes)))
	}
	to.splitsColumns = to.packed != 0 && reuse < sharedReuse && copies < plenty && !slices.ContainsFunc(p.parallel, (*loop).isDynamic)
	to.isBlocked = to.shared != 0 && (!isStatic || to.splitsColumns || runs(p.reductions)*p.columns.guess*float64(p.bytesOf(to.shared)) > room)
	to.prefetches = to.isBlocked && (!isStatic || runs(p.parallel)*float64(p.bytesOf(1<<result)) > 2*room)
}

// readsWell reports whether packing would do nothing for a shared array of static size.
func (p *planner) readsWell(array int) bool {
	bytes, columns, stride := p.bytesOf(1<<array), p.columns.size.Static, p.reductions[len(p.reductions)-1].strides[array].Static
	isRagged := columns%p.lanes != 0
	if p.columns.strides[array] != one || isRagged && !p.masksLoads(bytes) {
		return false
	}
	reach, limits := p.columns.guess, p.limitsFor(bytes)
	for _, l := range p.reductions {
		reach += (l.guess - 1) * math.Abs(float64(l.strides[array].Static)) // A dynamic stride counts as huge.
	}
	isPanel := !isRagged && stride == columns && columns <= mostLooseVectors*p.lanes
	return isPanel || reach <= float64(limits.tiny) || reach <= float64(limits.near) && stride%limits.clash != 0
}

// readsBadly is the opposite of readsWell, for when the code runs. There is one reduction.
func (k *kernel) readsBadly(array int) *ir.Value {
	bytes, stride := k.bytesOf(1<<array), k.reductions[0].strides[array]
	reach, limits := k.Mul(k.reductions[0].size, stride), k.limitsFor(bytes)
	isMultiple := func(x extent, powerOfTwo int64) *ir.Value {
		return k.compare(arith.IntEQ, k.dynamic(arith.AndI, x, memref.Known(powerOfTwo-1)), zero)
	}
	limit := arith.Select(k.b, isMultiple(stride, limits.clash), k.Value(memref.Known(limits.tiny)), k.Value(memref.Known(limits.near)))
	isFar := k.compare(arith.IntSGT, reach, memref.ExtentOf(limit))
	if k.masksLoads(bytes) {
		return isFar
	}
	return arith.Select(k.b, isMultiple(k.columns.size, k.lanes), isFar, arith.IntConstant(k.b, ir.I1, 1))
}

// depthOf returns how many points of the reductions suit a block. A deeper one passes over the result
// less often, and a wider one over the other inputs.
func (p *planner) depthOf(blocked *plan, w work) int64 {
	// Rows that are far apart are each a stream for the prefetcher, and may all fall in the same sets of a cache.
	const leastWidth, mostFarRows = 192, 256
	switch {
	case blocked.packed == 0 && blocked.down != none && len(p.reductions) == 1 && p.reuse(blocked.shared) < leastReuse:
		return int64(p.machine.VectorBytes) / 2
	case w.misses > 0:
		return mostFarRows
	}
	return p.blockBytes() / p.bytesOf(blocked.shared) / leastWidth
}

// blockSizes returns how many columns a block has, and how many steps of the outermost reduction.
func (k *kernel) blockSizes() (columns, steps extent) {
	width := memref.Known(k.width())
	tiles, steps := k.ceilDiv(k.columns.size, width), k.reductions[0].size
	if k.isBlocked {
		steps = k.evenShare(steps, k.div(memref.Known(k.deepest), k.pointsIn(one)))
		most := k.div(memref.Known(k.blockBytes()/k.bytesOf(k.shared)/k.width()), k.pointsIn(steps))
		if k.splitsColumns {
			most = k.min(most, k.div(tiles, memref.Known(plenty)))
		}
		tiles = k.evenShare(tiles, most)
	}
	return k.Mul(tiles, width), steps
}
