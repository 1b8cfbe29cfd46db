package vectorize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A hazard is a store and another access that may meet, for all that is known before the loop runs.
type hazard struct{ store, other memref.Access }

const mostHazards = 12

func (p *plan) moves(a memref.Access) bool { return p.shapeOf(a.Place()) != uniform }

// hazards returns false if some passes that would run side by side are known to depend on one another.
func (p *plan) hazards(lanes int64) (found []hazard, ok bool) {
	for i, store := range p.accesses {
		for j, other := range p.accesses {
			if !store.IsStore() || other.IsStore() && j >= i || !memref.MayAlias(store.Array(), other.Array()) {
				continue
			}
			distance, isKnown := store.Distance(other)
			if isEarlier := j < i; isEarlier != p.falls {
				distance = -distance
			}
			// The later access must not touch what the earlier one is yet to, in a later lane.
			if isKnown && 0 < distance && distance < lanes {
				return nil, false
			} else if !isKnown {
				found = append(found, hazard{store, other})
			}
		}
	}
	return found, len(found) <= mostHazards
}

// lowestAddress returns the lowest address that an access goes to, and how many bytes it takes.
func (e *emitter) lowestAddress(a memref.Access) (address *ir.Value, size int64) {
	numbers, array := memref.IndexArithmetic(&e.b), e.atLowest(a.Array())
	_, g := memref.Metadata(&e.b, array)
	position := g.Offset
	for i, index := range a.Place()[1:] {
		position = numbers.Add(position, numbers.Mul(memref.ExtentOf(e.atLowest(index.Value())), g.Strides[i]))
	}
	size = int64(laneSize(a.Element().Type()))
	return arith.AddI(&e.b, memref.ExtractAlignedPointerAsIndex(&e.b, array), numbers.Value(numbers.Mul(position, memref.Known(size)))), size
}

// isHarmless tests a hazard, for a loop of some passes.
func (e *emitter) isHarmless(h hazard, passes *ir.Value) *ir.Value {
	b := &e.b
	store, storeSize := e.lowestAddress(h.store)
	other, otherSize := e.lowestAddress(h.other)
	storeReach, otherReach := arith.MulI(b, passes, e.index(storeSize)), e.index(otherSize)
	if e.moves(h.other) {
		otherReach = arith.MulI(b, passes, otherReach)
	}
	isInStep := e.moves(h.other) && storeSize == otherSize
	if isInStep { // They stay the same distance apart.
		storeReach, otherReach = e.index(e.lanes*storeSize), e.index(e.lanes*storeSize)
	}
	isApart := arith.AndI(b,
		arith.CmpI(b, arith.IntUGE, arith.SubI(b, other, store), storeReach),
		arith.CmpI(b, arith.IntUGE, arith.SubI(b, store, other), otherReach))
	if isInStep {
		return arith.OrI(b, isApart, arith.CmpI(b, arith.IntEQ, store, other))
	}
	return isApart
}

// isComputable reports whether a uniform or linear value can be had in front of the loop, which a load cannot.
func (p *plan) isComputable(operands []ir.Use, depth int) bool {
	for i := range operands {
		if op := operands[i].Value().Op(); op != nil && p.holds(op) && (depth == 0 || !op.CanSpeculate() || !p.isComputable(op.Operands(), depth-1)) {
			return false
		}
	}
	return true
}

// holds reports whether an op that an access can see is in the loop.
func (p *plan) holds(op *ir.Op) bool { return op.Block() == p.body }

// atLowest returns what such a value is in the pass that has the lowest addresses.
func (e *emitter) atLowest(v *ir.Value) *ir.Value {
	if v == e.loop.Counter() {
		return e.lowestPass
	} else if v.Op() == nil || !e.holds(v.Op()) {
		return v
	}
	return e.copyOf(v.Op(), v.Type(), e.atLowest)
}
