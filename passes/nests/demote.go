package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// demote puts in memory what the loops of a band carry, and what those beside them do. Each iteration of the loops
// around them gets an element of its own, so that those loops can be split and moved. Later passes bring it back to registers.
func (s *shaper) demote(b band) bool {
	var owners band
	carries := make([]bool, len(b))
	for i, loop := range b {
		carries[i] = len(loop.Results()) > 0
	}
	for i, outer := range b[:len(b)-1] {
		if !carries[i] {
			owners = append(owners, outer)
		}
		for _, loop := range innerLoops(outer) {
			if len(loop.Results()) > 0 && !s.demoteLoop(loop, owners) {
				return false
			}
		}
	}
	return true
}

// A home is the element that holds a carried value.
type home struct {
	array   *ir.Value
	indices []*ir.Value
}

func (s *shaper) demoteLoop(loop scf.ForOp, owners band) bool {
	body := bodyOf(loop)
	var b ir.Builder
	var lanes []int
	for lane, result := range loop.Results() {
		if !ir.IsNumber(result.Type()) {
			return false
		}
		h, store := s.borrowHome(loop, result, owners)
		if store == nil {
			around, ok := surveyOf(loop.Parent())
			if !ok || !isAffordable(owners, around.accesses) {
				return false
			} else if h.array = newArray(owners, result.Type()); h.array == nil {
				return false
			}
			for _, owner := range owners {
				h.indices = append(h.indices, owner.Counter())
			}
		}
		if initial := loop.InitArgs()[lane].Value(); store == nil || !isStillAt(initial, memref.Access{Op: store}, loop.Op) {
			b.Before(loop.Op)
			memref.Store(&b, initial, h.array, h.indices...)
		}
		b.AtStart(body)
		b.Loc = loop.Loc()
		body.Args()[1+lane].ReplaceUses(memref.Load(&b, h.array, h.indices...))
		b.Before(body.Last())
		memref.Store(&b, body.Last().Operand(lane), h.array, h.indices...)
		b.After(loop.Op)
		if use := result.OnlyUse(); use != nil && use.Op() == store {
			store.Erase()
		} else {
			result.ReplaceUses(memref.Load(&b, h.array, h.indices...))
		}
		lanes = append(lanes, lane)
	}
	for _, lane := range slices.Backward(lanes) {
		body.Last().RemoveOperands(lane)
		loop.RemoveOperands(len(loop.Operands()) - 1)
		body.RemoveArgs(1 + lane)
	}
	loop.RemoveResults(lanes...)
	return true
}

// isStillAt reports whether a value was loaded from some place, with no store between that and a later op.
func isStillAt(v *ir.Value, place memref.Access, later *ir.Op) bool {
	load, ok := ir.DefinedBy[memref.LoadOp](v)
	if !ok || load.Block() != later.Block() || !place.IsAt(memref.Access(load)) {
		return false
	}
	op := load.Op
	for op != later && op.IsRemovable() && len(op.Regions()) == 0 {
		op = op.Next()
	}
	return op == later
}

// borrowHome looks after a loop for a store of something made from its result, to an element that nothing uses until then.
func (s *shaper) borrowHome(loop scf.ForOp, result *ir.Value, owners band) (_ home, store *ir.Op) {
	between, ok := surveyOf(loop.Op)
	for op := loop.Next(); ok && op != nil; op = op.Next() {
		var found survey
		if found, ok = surveyOf(op); ok && op.Def() == memref.StoreDef {
			a := found.accesses[0]
			indices := ir.ValuesOf(a.Place()[1:])
			if a.Element().Type() == result.Type() && dependsOn(a.Element(), result, 4) && a.movesWithAll(owners) &&
				s.commute(between.accesses, found.accesses) && liftAbove(loop.Op, ir.ValuesOf(a.Place()), 4) {
				return home{a.Array(), indices}, op
			}
		}
		between.accesses = append(between.accesses, found.accesses...)
	}
	return home{}, nil
}

// liftAbove makes some values available in front of an op, if a few pure ops are all that need move.
func liftAbove(op *ir.Op, values []*ir.Value, depth int) bool {
	for _, v := range values {
		maker := v.Op()
		if maker == nil || maker.Block() != op.Block() || comesBefore(maker, op) {
			continue
		}
		if depth == 0 || !maker.CanSpeculate() || len(maker.Regions()) > 0 || !liftAbove(op, ir.ValuesOf(maker.Operands()), depth-1) {
			return false
		}
		maker.MoveBefore(op)
	}
	return true
}

func comesBefore(x, y *ir.Op) bool {
	for x = x.Next(); x != nil && x != y; {
		x = x.Next()
	}
	return x != nil
}

// isAffordable reports whether an array with an element for each point of some loops is small, or no larger than one that they use already.
func isAffordable(owners band, accesses []access) bool {
	const small = 1 << 18
	points := uint64(1)
	for _, loop := range owners {
		trips, isKnown := loop.Trips()
		if !isKnown {
			trips = small
		}
		points = min(points*min(trips, small), small)
	}
	return points < small || slices.ContainsFunc(accesses, func(a access) bool { return a.spans(owners) })
}

// newArray allocates an array round some loops, with an element for each of their points, or returns nil.
func newArray(owners band, element ir.Type) *ir.Value {
	if !owners.isRectangular() {
		return nil
	}
	b := ir.BuilderBefore(owners[0].Op)
	var sizes []memref.Extent
	for _, owner := range owners {
		const highestStart = 64
		if lower := memref.ExtentOf(owner.LowerBound()).Static; lower < 0 || lower > highestStart {
			return nil
		}
		size := memref.ExtentOf(owner.UpperBound())
		if size.Static < 0 {
			size = memref.ExtentOf(arith.MaxSI(b, owner.UpperBound(), index(b, 0)))
		}
		sizes = append(sizes, size)
	}
	array := memref.Alloc(b, ir.MemRefOf(element, memref.Statics(sizes)...), memref.Dynamics(sizes))
	b.After(owners[0].Op)
	memref.Dealloc(b, array)
	return array
}
