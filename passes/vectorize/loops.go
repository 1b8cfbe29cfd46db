package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

func emit(p *plan, l layout) {
	e := emitter{plan: p, lanes: l.lanes}
	// To a debugger, the variables that the loop sets are unknown where they have a value for each lane.
	for _, r := range e.op.Regions() {
		r.Walk(func(op *ir.Op) {
			for binding := range op.Bindings() {
				e.op.Bind(binding.Variable, binding.Loc, nil)
			}
		})
	}
	e.b.Before(e.op)
	if e.loop.Op == nil {
		e.either(e.isWorthVectorizingWhile(), e.tickingLoop)
	} else {
		e.countedLoops(l)
	}
}

// either runs new loops in place of the old one, if a condition holds.
func (e *emitter) either(condition *ir.Value, loops func() []*ir.Value) {
	old := e.op.Results()
	results := scf.IfElse(&e.b, condition, loops, func() []*ir.Value { return old })
	guard := e.op.Prev()
	yield := guard.Regions()[1].Entry().Last()
	for i, v := range old {
		v.ReplaceUses(results[i])
		yield.SetOperand(i, v)
	}
	e.op.MoveBefore(yield)
}

// start begins a new loop.
func (e *emitter) start(lanes int64) {
	e.lanes, e.made, e.mask, e.lastIteration, e.b.Loc = lanes, map[*ir.Value]*made{}, nil, nil, e.op.Loc()
	e.outside.Before(e.index(0).Op())
}

// enter returns what a new loop carries at first. A reduction is a vector, and any other is as it is in the first lane.
func (e *emitter) enter() []*ir.Value {
	state := make([]*ir.Value, len(e.carried))
	for i, c := range e.carried {
		switch width := widthOf(c.arg.Type()); c.reduction {
		case nil:
			state[i] = c.init
		case arith.MinNumFDef, arith.MaxNumFDef, arith.MinimumFDef, arith.MaximumFDef:
			// Their neutral elements are NaNs and infinities, which fastmath flags may rule out. To count the start again does no harm.
			state[i] = e.broadcast(&e.b, c.init, width)
		default:
			state[i] = e.splat(c.kind().Neutral(laneType(c.arg.Type(), width)))
		}
	}
	return state
}

// narrow combines the lanes of each reduction until they are as few as the new loop has.
func (e *emitter) narrow(state []*ir.Value) {
	for i, c := range e.carried {
		for c.reduction != nil && vector.ShapeOf(state[i])[0] > e.lanes {
			half := []int64{vector.ShapeOf(state[i])[0] / 2}
			state[i] = vector.Combine(&e.b, c.kind(), vector.ExtractStridedSlice(&e.b, state[i], []int64{0}, half), vector.ExtractStridedSlice(&e.b, state[i], half, half))
		}
	}
}

// leave returns what the old loop would carry.
func (e *emitter) leave(state []*ir.Value) []*ir.Value {
	b := &e.b
	b.Loc = e.op.Loc()
	for i, c := range e.carried {
		if c.reduction != nil {
			whole := vector.Reduction(b, c.kind(), state[i], resize(b, c.init, vector.TypeOf(state[i]).Elem, true))
			state[i] = resize(b, whole, c.arg.Type(), true)
		}
	}
	return state
}

// iteration makes the body of a new loop.
func (e *emitter) iteration(state []*ir.Value) []*ir.Value {
	b := &e.b
	for i, c := range e.carried {
		if c.isInduction {
			var ticks *ir.Value
			ticks, state[i] = e.spread(i, state[i])
			e.define(c.arg, ticks)
		} else if c.reduction != nil {
			e.define(c.arg, state[i])
		}
	}
	if e.loop.Op == nil {
		e.mask = arith.CmpF(b, e.test.predicate, e.vector(e.carried[e.test.lane].arg), e.vector(e.test.bound))
	}
	e.ops(e.body)
	e.runSteps(state)
	b.Loc = e.op.Loc()
	for i, c := range e.carried {
		if c.reduction != nil && e.mask != nil {
			state[i] = arith.Select(b, e.mask, e.vector(c.next), state[i])
		} else if c.reduction != nil {
			state[i] = e.vector(c.next)
		}
	}
	return state
}

func (e *emitter) tickingLoop() []*ir.Value {
	e.start(e.lanes)
	return e.leave(scf.WhileDo(&e.b, e.enter(), func(state []*ir.Value) *ir.Value {
		return arith.CmpF(&e.b, e.test.predicate, state[e.test.lane], e.test.bound)
	}, e.iteration))
}

// countedIteration is iteration for a for loop.
func (e *emitter) countedIteration(first *ir.Value, state []*ir.Value) []*ir.Value {
	counter := e.loop.Counter()
	e.defineScalar(counter, first)
	if f := e.factOf(counter); f.needed > 0 {
		e.define(counter, arith.AddI(&e.b, e.broadcast(&e.b, first, f.width), e.multiples(f.width, e.step)))
	}
	return e.iteration(state)
}

// counterAfter returns the counter after some iterations.
func (e *emitter) counterAfter(iterations *ir.Value) *ir.Value {
	b, lower := &e.b, e.loop.LowerBound()
	return arith.AddI(b, lower, resize(b, arith.MulI(b, iterations, e.index(e.step)), lower.Type(), false))
}

// iterations returns how many the loop has, if it has any.
func (e *emitter) iterations() *ir.Value {
	if e.trips.isExact {
		return e.index(int64(e.trips.count))
	}
	b := &e.b
	length := resize(b, arith.SubI(b, e.loop.UpperBound(), e.loop.LowerBound()), ir.Index, false)
	if e.step == 1 {
		return length
	}
	return arith.AddI(b, arith.DivUI(b, arith.SubI(b, length, e.index(1)), e.index(e.step)), e.index(1))
}

func (e *emitter) countedLoops(l layout) {
	b, loop := &e.b, e.loop
	iterations := e.iterations()
	least := l.lanes
	if l.tailLanes > 0 {
		least = e.leastIterations(l)
	}
	ok := arith.AndI(b, loop.Continues(b, loop.LowerBound()), arith.CmpI(b, arith.IntUGE, iterations, e.index(least)))
	ok = arith.AndI(b, ok, depend.AreApart(b, e.pairs))
	for _, h := range e.hazards {
		ok = arith.AndI(b, ok, e.isHarmless(h, iterations))
	}

	done := e.index(0)
	if l.hasMain {
		done = arith.AndI(b, iterations, e.index(-l.lanes))
	}
	end := e.counterAfter(done)
	main := func() []*ir.Value {
		e.start(l.lanes)
		state := e.enter()
		if l.hasMain {
			state = e.forLike(loop, loop.LowerBound(), end, arith.IntConstant(b, end.Type(), l.lanes*e.step), state, e.countedIteration)
		}
		return state
	}
	switch {
	case l.tailLanes > 0:
		e.either(ok, func() []*ir.Value { return e.leave(e.tail(l, done, iterations, main())) })
	case e.trips.isExact && int64(e.trips.count)%l.lanes == 0:
		e.either(ok, func() []*ir.Value { return e.leave(main()) })
	default:
		rest := scf.IfElse(b, ok,
			func() []*ir.Value { return append([]*ir.Value{end}, e.leave(main())...) },
			func() []*ir.Value { return append([]*ir.Value{loop.LowerBound()}, ir.ValuesOf(loop.InitArgs())...) })
		loop.SetOperand(0, rest[0])
		for i, v := range rest[1:] {
			loop.InitArgs()[i].Set(v)
		}
	}
}

// leastIterations is how many pay for a masked loop.
func (p *plan) leastIterations(l layout) int64 {
	if p.trips.isExact || p.holdsLoops {
		return leastTrips
	}
	if slices.ContainsFunc(p.accesses, func(a access) bool { return a.IsStore() }) { // A load soon after a masked store has to wait for it.
		return 4 * leastTrips
	}
	return min(l.tailLanes, 2*leastTrips)
}

// tail counts iterations, as a counter that went past the bound might wrap round.
func (e *emitter) tail(l layout, done, iterations *ir.Value, state []*ir.Value) []*ir.Value {
	b, lanes := &e.b, l.tailLanes
	e.start(lanes)
	e.narrow(state)
	lastIteration := e.counterAfter(arith.SubI(b, iterations, e.index(1)))
	masked := func(iteration, left *ir.Value, state []*ir.Value) []*ir.Value {
		e.lastIteration, e.mask = lastIteration, arith.CmpI(b, arith.IntSLT, e.multiples(e.narrowest, 1), e.broadcast(b, left, e.narrowest))
		return e.countedIteration(e.counterAfter(iteration), state)
	}
	count, first := int64(e.trips.count), int64(0)
	if l.hasMain {
		first = count - count%l.lanes
	}
	if !e.trips.isExact || count-first > lanes && !e.unrollsTail(l) {
		return scf.ForWith(b, done, iterations, e.index(lanes), state, func(iteration *ir.Value, state []*ir.Value) []*ir.Value {
			return masked(iteration, arith.MinUI(b, arith.SubI(b, iterations, iteration), e.index(lanes)), state)
		})
	}
	for iteration := first; iteration < count; iteration += lanes {
		if count-iteration >= lanes {
			state = e.countedIteration(e.counterAfter(e.index(iteration)), state)
		} else {
			state = masked(e.index(iteration), e.index(count-iteration), state)
		}
	}
	return state
}

// unrollsTail reports whether the few rounds of a tail are written out, if their number is known. Only the last then needs a mask.
func (p *plan) unrollsTail(l layout) bool {
	return l.hasMain && !p.holdsLoops && len(p.facts) <= shortBody
}

// shortBody is the most values in a body that is repeated.
const shortBody = 24
