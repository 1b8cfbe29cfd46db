package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// handOn moves the storage of an operand into a lane, or else a copy. It reports whether the storage went.
func (a *analysis) handOn(op *ir.Op, operand int) bool {
	if !a.mayMove(op, operand, true) {
		a.detach(&op.Operands()[operand], false)
		return false
	}
	a.placeOf(op.Operand(operand)).storage.claimedBy = op
	return true
}

// jump is for a terminator with one successor, each of whose arguments has a storage of its own.
func (a *analysis) jump(op *ir.Op) {
	for i := range op.Operands() {
		if v := op.Operand(i); a.isTensor(v) && a.handOn(op, i) {
			a.placeOf(v).storage.isMoved = true
		}
	}
}

// entry is the operand that a loop starts a lane with, if that was not copied.
type entry struct {
	use       *ir.Use
	isMovable bool
}

// carried is a tensor lane of a loop.
type carried struct {
	laneGroup[*entry]
	entry     *entry
	receivers []*ir.Value
}

// loop treats each lane as a storage of its own, which nothing else is in at the start of a run.
// Where it turns out always to be the one that it started as, the result is in that too.
func (a *analysis) loop(op *ir.Op, junctions []junction) {
	var all []*carried
	sent := map[*ir.Use]*carried{}
	inside := map[*storage]*carried{}
	for _, j := range junctions {
		for i, v := range j.lanes() {
			if !a.isTensor(v) {
				continue
			}
			lane := new(carried)
			all = append(all, lane)
			for _, r := range j.receivers {
				if lane.receivers = append(lane.receivers, r.values()[i]); r.block != nil {
					p := newPlace(a.start(r.block.First()))
					p.house(a.tenant(r.values()[i]), false)
					inside[p.storage] = lane
				}
			}
			for _, s := range j.senders {
				if sent[&s.uses()[i]] = lane; s.op == op {
					a.enter(op, s.skip+i, lane)
				}
			}
		}
	}
	for _, r := range op.Regions() {
		a.repeated(op, r, func(terminator *ir.Op) { a.goRound(terminator, sent, inside) })
	}
	for _, lane := range all {
		a.finish(op, lane)
	}
}

func (a *analysis) enter(loop *ir.Op, operand int, lane *carried) {
	t := a.tenant(loop.Operand(operand))
	c := claim{op: loop, operand: operand, place: t.place, isBlind: t.isBlank, isFirst: true}
	if !a.mayOverwrite(t, c) {
		a.blameSlices(c)
		a.detach(c.use(), false)
		lane.root().isMixed = true
		return
	}
	lane.entry = &entry{c.use(), a.mayMove(loop, operand, true)}
	lane.enter(lane.entry)
	t.place.storage.claimedBy = loop
}

// goRound hands the operands of a terminator on to their lanes. A tensor that stays in its lane has the first claim.
func (a *analysis) goRound(terminator *ir.Op, sent map[*ir.Use]*carried, inside map[*storage]*carried) {
	for _, stays := range [...]bool{true, false} {
		for i := range terminator.Operands() {
			lane := sent[&terminator.Operands()[i]]
			if lane == nil {
				continue
			}
			p := a.placeOf(terminator.Operand(i))
			switch from := inside[p.storage]; {
			case stays != (from == lane):
			case a.handOn(terminator, i) && from != nil && p.parent == nil && !p.storage.isMoved:
				lane.join(&from.laneGroup)
			default:
				lane.root().isMixed = true
			}
		}
	}
}

// finish gives the result of a lane its place.
func (a *analysis) finish(loop *ir.Op, lane *carried) {
	result := newPlace(a.start(loop))
	switch first := lane.only(); {
	case first != nil:
		result = a.placeOf(first.use.Value())
	case lane.entry == nil:
	case lane.entry.isMovable:
		a.placeOf(lane.entry.use.Value()).storage.isMoved = true
	default:
		a.detach(lane.entry.use, false) // The result could otherwise be in it or not.
	}
	for _, v := range lane.receivers {
		if v.Op() == loop {
			result.house(a.tenant(v), false)
		} else if a.placeOf(v).storage.isWritten {
			result.storage.isWritten = true
		}
	}
}

// arrival is what one arm of a choice gives for a result.
type arrival struct {
	use       *ir.Use
	place     *place
	isBlank   bool
	isMovable bool
}

// choice is for an op that runs one of its regions once.
func (a *analysis) choice(op *ir.Op) {
	arrivals := make([][]arrival, len(op.Results()))
	leave := func(terminator *ir.Op) {
		for i := range terminator.Operands() {
			if v := terminator.Operand(i); a.isTensor(v) {
				t := a.tenant(v)
				arrivals[i] = append(arrivals[i], arrival{&terminator.Operands()[i], t.place, t.isBlank, a.mayMove(terminator, i, false)})
			}
		}
	}
	for _, r := range op.Regions() {
		if r.Entry() == r.Last() {
			a.region(r, leave)
		} else {
			a.repeated(op, r, leave) // Its blocks may form a loop.
		}
	}
	for i, result := range op.Results() {
		if a.isTensor(result) {
			a.merge(result, arrivals[i]).house(a.tenant(result), false)
		}
	}
}

// merge returns the place of a result: the one that all arms agree on, or a storage that each hands on its own
// to, or failing that one that is borrowed from them all.
func (a *analysis) merge(result *ir.Value, arrivals []arrival) *place {
	born := a.start(result.Op())
	var places []*place
	var movable, stuck int
	for _, arrived := range arrivals {
		if places = append(places, arrived.place); arrived.isMovable {
			movable++
		} else if !arrived.isBlank {
			stuck++
		}
	}
	if len(slices.Compact(slices.Clone(places))) == 1 && (places[0].storage.born < born || len(places) == 1 && result.Op().Regions()[0].HasOneBlock()) {
		return places[0]
	}
	if stuck > 0 && (movable == 0 || !a.isToBeTaken(result)) {
		if s := borrow(places, born); s != nil {
			return &s.whole
		}
	}
	for _, arrived := range arrivals {
		if arrived.isMovable {
			arrived.place.storage.isMoved = true
		} else {
			a.detach(arrived.use, false)
		}
	}
	return newPlace(born)
}

// isToBeTaken reports whether some op would have to copy a tensor that is only borrowed.
func (a *analysis) isToBeTaken(v *ir.Value) bool {
	return slices.ContainsFunc(a.tenant(v).reads, func(r read) bool {
		op := r.use.Op()
		return op.Has(ir.Terminator) || flowsOf(op) != nil || a.access(op, r.use.Index())&bufferization.Writes != 0
	})
}
