package ir

import (
	"iter"
	"slices"
)

// Flow describes how values pass into, between and out of the regions of a structured op: whenever
// control goes from one of the From ports to one of the To ports, a list of values goes with it.
// Each position in that list is called a lane, which has nothing to do with vectors. In
//
//	%r = scf.for %i = %lo to %hi step %s iter_args(%x = %init) -> f64 { ...; scf.yield %next : f64 }
//
// there is one flow with one lane, which sends %init or %next to %x or %r.
// An op's flows let generic code check its types, drop lanes that nothing reads,
// and add lanes for promoted variables.
//
// An op with flows has regions of at most one block, and each port is in one flow.
type Flow struct{ From, To []Port }

// Port is one end of a [Flow]. As a source it is the operands of a region's
// terminator, and as a target the arguments of the region's block.
type Port struct {
	// Region is the index of the region. [Outside] means the op's own operands or results.
	Region int
	// Skip is how many values come before the first lane, such as the bounds or the counter of a loop.
	Skip int
}

// Outside is the [Port.Region] of an op's own operands and results.
const Outside = -1

// ByLabel is the [Port.Region] of the ops with the [Exits] trait that use an op's label, which is
// the first argument of its first region.
const ByLabel = -2

// ExitTarget returns the op that an op with the [Exits] trait leaves.
func (op *Op) ExitTarget() *Op { return op.Operand(0).Block().region.op }

// Senders yields the ops whose operands are a source port.
func (op *Op) Senders(p Port) iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		if p.Region != ByLabel {
			if sender := op.Sender(p); sender != nil {
				yield(sender)
			}
			return
		}
		use := op.extra.regions[0].first.args[0].uses
		for use != nil && yield(use.op) {
			use = use.next
		}
	}
}

// IsSender reports whether sender is one of [Op.Senders].
func (op *Op) IsSender(p Port, sender *Op) bool {
	if p.Region == ByLabel {
		return sender.Has(Exits) && sender.ExitTarget() == op
	}
	return op.Sender(p) == sender
}

// Sender returns the one op whose operands are a source port other than [ByLabel], or nil if its region is empty.
func (op *Op) Sender(p Port) *Op {
	if p.Region == Outside {
		return op
	}
	if block := op.extra.regions[p.Region].first; block != nil {
		return block.last
	}
	return nil
}

// Receivers returns the values of a target port, one for each lane.
func (op *Op) Receivers(p Port) []*Value {
	if p.Region == Outside {
		return op.Results()[p.Skip:]
	}
	return op.extra.regions[p.Region].first.args[p.Skip:]
}

// RemoveLanes removes some lanes, given in rising order, whose receivers have no uses.
func (op *Op) RemoveLanes(f Flow, lanes []int) {
	if len(lanes) == 0 {
		return
	}
	for _, p := range f.From {
		for _, sender := range slices.Collect(op.Senders(p)) { // This relinks their uses.
			sender.removeOperands(lanes, p.Skip, 0)
		}
	}
	for _, p := range f.To {
		if p.Region == Outside {
			op.removeResults(lanes, p.Skip)
		} else {
			block := op.extra.regions[p.Region].first
			block.args = removeValues(block.args, lanes, p.Skip)
		}
	}
}

// AddReceiver adds a value to the end of a target port. The caller completes the lane.
func (op *Op) AddReceiver(p Port, t Type) *Value {
	if p.Region == Outside {
		return op.AddResult(t)
	}
	return op.extra.regions[p.Region].first.AddArg(t)
}

// FillRegions gives each region of op a block, and each block the terminator that
// [OpDef.Terminator] names, where they are missing.
func (op *Op) FillRegions() {
	for _, r := range op.Regions() {
		r.fill()
	}
}

func (r *Region) fill() {
	if r.first == nil {
		r.AddBlock()
	}
	if def, last := r.op.def.terminator, r.last.last; def != nil && (last == nil || !last.Has(Terminator)) {
		b := Builder{Loc: r.op.loc, block: r.last}
		b.Create(def, nil)
	}
}
