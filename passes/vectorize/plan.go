package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// A plan is what is known of a loop whose iterations can run side by side.
type plan struct {
	machine passes.Machine
	refusal string

	op   *ir.Op
	body *ir.Block
	loop scf.ForOp // Unless it is a while loop, which has a test.
	step int64
	test exitTest
	// carried is the arguments of the body, without the counter of a for loop.
	carried       []carried
	trips         trips
	skipsLongArms bool

	slots []uint16 // By value id: where its fact is. The first is that of all values from outside.
	facts []fact
	findings
}

// findings are made anew by each sweep over the body.
type findings struct {
	accesses []access
	guarded  []*ir.Block // Those that must not run unless some lane takes them.

	holdsLoops, diverges bool
	losesSight           bool // A step needs a value that is not there when it runs.
	needsSweep           bool

	steps     []*ir.Value // The serial values that are needed, in order.
	narrowest uint8       // The width of the narrowest lanes, other than those of masks.
	mostLive  int         // How many bits each lane has to hold at once.

	isBackward bool // The first lane has the last iteration.
	mostLanes  int64
	hazards    []hazard
	pairs      []depend.Pair
}

// A carried value goes from one iteration to the next, as an induction variable, a reduction or a serial value.
type carried struct {
	arg, init, next      *ir.Value
	isInduction, isCount bool
	reduction            *ir.OpDef
}

func (p *plan) refuse(reason string) bool {
	p.refusal = reason
	return false
}

// factOf returns the fact of a value, to be read.
func (p *plan) factOf(v *ir.Value) *fact {
	if id := v.ID(); id < len(p.slots) {
		return &p.facts[p.slots[id]]
	}
	return &p.facts[0]
}

// ownFact returns the fact of a value of the loop, to be changed until the next call.
func (p *plan) ownFact(v *ir.Value) *fact {
	slot := ir.At(&p.slots, v.ID())
	if *slot == 0 {
		*slot, p.facts = uint16(len(p.facts)), append(p.facts, fact{id: int32(v.ID())})
	}
	return &p.facts[*slot]
}

func (p *plan) holds(v *ir.Value) bool { return p.factOf(v) != &p.facts[0] }

func (p *plan) forget() {
	for i := 1; i < len(p.facts); i++ {
		p.slots[p.facts[i].id] = 0
	}
	p.facts = append(p.facts[:0], fact{})
}

const (
	// leastTrips is how many iterations pay for vectors.
	leastTrips = 4
	// mostValues keeps the number of facts within a slot.
	mostValues = 1 << 14
)

// analyze reports whether a loop can be vectorised.
func (p *plan) analyze(op *ir.Op) bool {
	if !p.begin(op) {
		return false
	}
	// A serial value cannot be computed from what is in an arm that may be skipped.
	p.skipsLongArms = true
	if p.try() {
		return true
	}
	p.skipsLongArms = false
	return p.losesSight && p.try()
}

func (p *plan) try() bool {
	// What looked like a reduction may still do as a serial value.
	mayReduce := func(c carried) bool { return !c.isInduction && p.mayReduce(c.arg) }
	if !p.inferShapes(mayReduce) && (!slices.ContainsFunc(p.carried, mayReduce) || !p.inferShapes(func(carried) bool { return false })) {
		return false
	}
	if !p.planAccesses() || !p.inferWidths() {
		return false
	}
	// That saves reversing each access, if they all fall and nothing else cares for the order of the lanes.
	p.isBackward = p.reachesMemory(spaced) && !slices.ContainsFunc(p.accesses, func(a access) bool { return a.kind != same && a.stride != -1 }) &&
		!slices.ContainsFunc(p.carried, func(c carried) bool { return c.reduction == nil })
	return p.findHazards()
}

func (p *plan) begin(op *ir.Op) bool {
	p.op, p.loop, p.carried, p.trips = op, scf.ForOp{}, p.carried[:0], tripsOf(op)
	var args []*ir.Value
	inits := op.Operands()
	if loop, ok := ir.Is[scf.ForOp](op); ok {
		p.loop, p.body, inits = loop, loop.Body().Entry(), loop.InitArgs()
		args = p.body.Args()[1:]
		step, width := depend.LinearOf(loop.Step()), ir.BitWidth(loop.Counter().Type())
		if p.step = step.Constant; !step.IsConstant() || p.step < 1 || width != ir.IndexWidth && (width != 32 || p.step != 1) {
			return p.refuse("has a step that is not a small constant, or an unusual counter")
		}
	} else {
		p.body = scf.WhileOp{Op: op}.After().Entry()
		args = p.body.Args()
		if p.test, ok = exitTestOf(scf.WhileOp{Op: op}); !ok {
			return p.refuse("does not count to a bound")
		}
	}
	if p.trips.count < leastTrips {
		return p.refuse("has too few iterations")
	} else if len(args) > mostOps {
		return p.refuse("is too long")
	}
	for lane, arg := range args {
		c := carried{arg: arg, init: inits[lane].Value(), next: p.body.Last().Operand(lane)}
		c.isInduction = isInduction(arg, c.next) && !op.Results()[lane].IsUsed() && (arg.OnlyUse() == nil || c.next.OnlyUse() == nil || p.isTested(lane))
		p.carried = append(p.carried, c)
	}
	return p.loop.Op != nil || p.carried[p.test.lane].isInduction || p.refuse("has a counter that is used after it")
}

func (p *plan) isTested(lane int) bool { return p.loop.Op == nil && lane == p.test.lane }

// mayReduce reports whether the uses of a carried value leave it possible that it is a reduction.
func (p *plan) mayReduce(v *ir.Value) bool {
	for use := range v.Uses() {
		if op := use.Op(); op.Def() != arith.SelectDef && op.Def() != scf.YieldDef && combinerOf(op) == nil && !p.counts(op, v) {
			return false
		}
	}
	return widthOf(v.Type()) > 0
}

// combinerOf returns the op that puts together the parts of a reduction by op, or nil if their order matters.
func combinerOf(op *ir.Op) *ir.OpDef {
	switch def := op.Def(); def {
	case arith.AddIDef, arith.MulIDef, arith.AndIDef, arith.OrIDef, arith.XOrIDef,
		arith.MinSIDef, arith.MinUIDef, arith.MaxSIDef, arith.MaxUIDef, arith.MinimumFDef, arith.MaximumFDef:
		return def
	case arith.SubIDef:
		return arith.AddIDef
	case arith.AddFDef, arith.SubFDef, arith.MulFDef, arith.MinNumFDef, arith.MaxNumFDef:
		if !arith.Allows(op, arith.Reassociate) {
			return nil
		} else if def == arith.SubFDef {
			return arith.AddFDef
		}
		return def
	}
	return nil
}

func (c carried) kind() (kind vector.Kind) {
	for kind.Def(c.arg.Type()) != c.reduction {
		kind++
	}
	return kind
}

// trips is how often a loop runs its body if it runs at all, or else a guess.
type trips struct {
	count   cost
	isExact bool
}

const usualTrips = 200

func tripsOf(op *ir.Op) trips {
	loop, ok := ir.Is[scf.ForOp](op)
	if !ok {
		return whileTrips(scf.WhileOp{Op: op})
	}
	if count, ok := loop.Trips(); ok {
		return trips{cost(count), count < exactBelow}
	}
	length := depend.LinearOf(loop.UpperBound()).Minus(depend.LinearOf(loop.LowerBound()))
	if step := depend.LinearOf(loop.Step()); length.IsConstant() && step.IsConstant() && step.Constant > 0 {
		return trips{cost(max(length.Constant+step.Constant-1, 0) / step.Constant), true}
	}
	// On average it goes half of the way.
	if most, ok := depend.WidestRange(loop); ok {
		return trips{count: min(cost(most)/2, usualTrips)}
	}
	return trips{count: usualTrips}
}
