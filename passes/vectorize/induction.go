package vectorize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// An induction variable is a carried value that each iteration changes by the same amount, so that it can run ahead of the rest.
// Kaleidoscope counts with one. If it is a float that may be rounded, it is still computed one iteration at a time.

func isInduction(arg, next *ir.Value) bool {
	op := next.Op()
	if op == nil || op.Block() != arg.Block() {
		return false
	}
	switch op.Def() {
	case arith.AddFDef, arith.SubFDef, arith.MulFDef, arith.AddIDef, arith.SubIDef:
		return op.Operand(0) == arg && op.Operand(1).Block() != arg.Block() && arg.Type() != ir.I1
	}
	return false
}

// An exitTest is that of a while loop which goes on until an induction variable passes a bound, which it can do only once.
type exitTest struct {
	lane      int
	predicate arith.FloatPredicate
	bound     *ir.Value
	isUpward  bool
	// wholeStep is what the variable gains in each iteration, if that is a whole number towards the bound, or else zero.
	wholeStep float64
}

// exactBelow is a bound under which no whole number is rounded, with room to spare.
const exactBelow = 1 << 52

func exitTestOf(loop scf.WhileOp) (t exitTest, ok bool) {
	before, body := loop.Before().Entry(), loop.After().Entry()
	compare, ok := ir.Is[arith.CmpFOp](before.First())
	if !ok || compare.Next() != before.Last() || before.Last().Operand(0) != compare.Result() ||
		!ir.UsesExactly(before.Last().Operands()[1:], before.Args()) {
		return t, false
	}
	induction := compare.LHS()
	if t.bound, t.predicate = compare.RHS(), compare.Predicate(); induction.Block() != before {
		induction, t.bound, t.predicate = t.bound, induction, t.predicate.Swapped()
	}
	if t.lane, t.isUpward = induction.Index(), t.predicate.Holds(0, 1); induction.Block() != before || t.bound.Block() == before || t.isUpward == t.predicate.Holds(1, 0) {
		return t, false
	}
	next := body.Last().Operand(t.lane)
	if !isInduction(body.Args()[t.lane], next) || next.Op().Def() == arith.MulFDef {
		return t, false
	}
	step, isKnown := constantStep(next.Op())
	if isKnown && induction.Type() == ir.F64 && step == math.Trunc(step) && math.Abs(step) < 1<<31 && t.isUpward == (step > 0) {
		t.wholeStep = step
	}
	return t, true
}

func constantStep(op *ir.Op) (step float64, ok bool) {
	if step, ok = op.Operand(1).FloatConstant(); op.Def() == arith.SubFDef {
		step = -step
	}
	return step, ok
}

func whileTrips(loop scf.WhileOp) trips {
	if t, ok := exitTestOf(loop); ok {
		start, knowsStart := loop.Operand(t.lane).FloatConstant()
		bound, knowsBound := t.bound.FloatConstant()
		step, knowsStep := constantStep(loop.After().Entry().Last().Operand(t.lane).Op())
		if count := (bound - start) / step; knowsStart && knowsBound && knowsStep && count < exactBelow {
			return trips{cost(max(math.Ceil(count), 0)), true}
		}
		return trips{count: usualTrips}
	}
	return trips{count: usualTrips / 4}
}

// isExact reports whether an induction variable can jump over several iterations.
func (p *plan) isExact(lane int) bool {
	return isInteger(p.carried[lane].arg.Type()) || p.isTested(lane) && p.test.wholeStep != 0
}

// stepInduction takes an induction variable on by one iteration.
func (e *emitter) stepInduction(c carried, now *ir.Value) *ir.Value {
	return e.b.Create(c.next.Op().Def(), now.Type(), now, c.next.Op().Operand(1)).Result()
}

// spread returns an induction variable in all the lanes, and after the last of them.
func (e *emitter) spread(lane int, first *ir.Value) (ticks, after *ir.Value) {
	b, c := &e.b, e.carried[lane]
	op, t := c.next.Op(), c.arg.Type()
	switch {
	case isInteger(t):
		width := widthOf(t)
		offsets := arith.MulI(b, e.multiples(width, 1), e.vectorAs(op.Operand(1), width))
		stride := arith.MulI(b, op.Operand(1), arith.IntConstant(b, t, e.lanes))
		return b.Create(op.Def(), offsets.Type(), e.broadcast(b, first, width), offsets).Result(), b.Create(op.Def(), t, first, stride).Result()
	case e.isExact(lane):
		offsets := []ir.Attribute{ir.FloatAttrOf(ir.F64, math.Copysign(0, -1))}
		for i := int64(1); i < e.lanes; i++ {
			offsets = append(offsets, ir.FloatAttrOf(ir.F64, float64(i)*e.test.wholeStep))
		}
		ticks = arith.AddF(b, e.broadcast(b, first, 64), arith.Constant(&e.outside, ir.DenseOf(ir.VectorOf(t, e.lanes), offsets...)))
		return ticks, arith.AddF(b, first, e.float(float64(e.lanes)*e.test.wholeStep))
	}
	each := make([]*ir.Value, e.lanes)
	for i := range each {
		each[i], first = first, e.stepInduction(c, first)
	}
	return vector.FromElements(b, ir.VectorOf(t, e.lanes), each...), first
}

// isWorthVectorizingWhile returns whether a while loop has a few iterations, and whether what the plan takes to be exact is so.
func (e *emitter) isWorthVectorizingWhile() *ir.Value {
	b, c := &e.b, e.carried[e.test.lane]
	later := c.init
	for range leastTrips - 1 {
		later = e.stepInduction(c, later)
	}
	ok := arith.CmpF(b, e.test.predicate, later, e.test.bound)
	if !e.isExact(e.test.lane) {
		return ok
	}
	ok = arith.AndI(b, ok, arith.AndI(b, e.isWhole(c.init), e.isBetween(e.test.bound, -exactBelow, exactBelow)))
	for _, count := range e.carried {
		if count.isCount {
			ok = arith.AndI(b, ok, arith.AndI(b, e.isWhole(count.init), e.isBetween(arith.SubF(b, e.test.bound, c.init), -longestWay, longestWay)))
		}
	}
	return ok
}
