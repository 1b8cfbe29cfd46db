package ranges

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
)

// An analysis works out the spans of integers on demand. It rests on no promise such as nsw.
type analysis struct {
	body         *ir.Region
	dominance    ir.Dominance
	hasDominance bool

	slots []int32 // By value id: 1 + its index in facts, or 0.
	facts []fact  // In the order in which they were begun, so that those which rest on a guess can be dropped.
	steps int     // What is left for the present question.
}

type fact struct {
	value *ir.Value
	span  Span
}

// These bound the work for one question, and for each value that it comes to.
const mostSteps, mostUses, mostWaysIn = 300, 12, 8

func (a *analysis) reset(body *ir.Region) {
	a.forget(0)
	a.body, a.hasDominance = body, false
}

func (a *analysis) forget(keep int) {
	for _, f := range a.facts[keep:] {
		a.slots[f.value.ID()] = 0
	}
	a.facts = a.facts[:keep]
}

func (a *analysis) dominates(x, y *ir.Block) bool {
	if x == y {
		return true
	}
	if !a.hasDominance {
		a.hasDominance = true
		a.dominance.Compute(a.body)
	}
	return a.dominance.IsReachable(x) && a.dominance.IsReachable(y) && a.dominance.Dominates(x, y)
}

// A place is where a value is used: in a block, or on an edge from it.
type place struct {
	block *ir.Block
	edge  *ir.Edge
}

// ask returns the span of v in a block.
func (a *analysis) ask(v *ir.Value, block *ir.Block) Span {
	a.steps = mostSteps
	return a.at(v, place{block: block})
}

// at narrows the span of v by the comparisons that must have come out one way to reach a place.
func (a *analysis) at(v *ir.Value, p place) Span {
	s := a.of(v)
	if s.Low == s.High || v.Block() == p.block && p.edge == nil {
		return s
	}
	left := mostUses
	for use := range v.Uses() {
		if left--; left < 0 {
			break
		}
		if compare, ok := ir.Is[arith.CmpIOp](use.Op()); ok {
			if outcome, ok := a.outcome(compare.Result(), p, logicDepth); ok {
				predicate, other := relation(compare, v, outcome)
				s = s.given(predicate, a.of(other))
			}
		}
	}
	return s
}

// relation returns how v stands to the other operand of a comparison with some outcome.
func relation(compare arith.CmpIOp, v *ir.Value, outcome bool) (p arith.IntPredicate, other *ir.Value) {
	if p, other = compare.Predicate(), compare.RHS(); compare.LHS() != v {
		p, other = p.Swapped(), compare.LHS()
	}
	if !outcome {
		p = p.Negated()
	}
	return p, other
}

const logicDepth = 4

// outcome returns what an i1 must be at a place, if a branch on it, or on logic that holds it, leads there.
func (a *analysis) outcome(condition *ir.Value, p place, depth int) (isTrue, ok bool) {
	left := logicDepth
	for use := range condition.Uses() {
		op := use.Op()
		if left--; left < 0 {
			break
		}
		if op.Def() == cf.CondBrDef && op.Operand(0) == condition && op.Block().Region() == a.body {
			for i := range 2 {
				if e := &op.Successors()[i]; e == p.edge || e.Target().OnlyPredecessor() == e && a.dominates(e.Target(), p.block) {
					return i == 0, true
				}
			}
		} else if x, y, isAnd, isLogic := logicOf(op); isLogic && depth > 0 && (x == condition || y == condition) {
			if whole, ok := a.outcome(op.Result(), p, depth-1); ok && whole == isAnd {
				return whole, true
			}
		}
	}
	return false, false
}

// logicOf takes apart an i1 that is x and y, or x or y, in either spelling.
func logicOf(op *ir.Op) (x, y *ir.Value, isAnd, ok bool) {
	switch {
	case op == nil || op.Result() == nil || op.Result().Type() != ir.I1:
	case op.Def() == arith.AndIDef, op.Def() == arith.OrIDef:
		return op.Operand(0), op.Operand(1), op.Def() == arith.AndIDef, true
	case op.Def() == arith.SelectDef:
		if n, ok := op.Operand(2).IntConstant(); ok && n.IsZero() || op.Operand(2) == op.Operand(0) {
			return op.Operand(0), op.Operand(1), true, true
		}
		if n, ok := op.Operand(1).IntConstant(); ok && !n.IsZero() || op.Operand(1) == op.Operand(0) {
			return op.Operand(0), op.Operand(2), false, true
		}
	}
	return nil, nil, false, false
}

// of returns the span that v has wherever it is defined.
func (a *analysis) of(v *ir.Value) Span {
	if n, ok := v.IntConstant(); ok {
		return Span{n.Signed(), n.Signed()}
	}
	if slot := *ir.At(&a.slots, v.ID()); slot != 0 {
		return a.facts[slot-1].span
	}
	all := OfType(v)
	if a.steps--; a.steps < 0 || v.Block().Region() != a.body || v.Op() == nil && v.Block().IsEntry() {
		return all
	}
	if v.Op() == nil {
		index := a.note(v, all)
		s := a.ofArgument(v, index)
		a.facts[index].span = s
		return s
	}
	// A search that comes round a loop to this op again must work it out again, from the guess that it then has.
	s := Of(v, func(operand *ir.Value) Span { return a.at(operand, place{block: v.Block()}) })
	a.note(v, s)
	return s
}

func (a *analysis) note(v *ir.Value, s Span) (index int) {
	a.facts = append(a.facts, fact{v, s})
	a.slots[v.ID()] = int32(len(a.facts))
	return len(a.facts) - 1
}

// ofArgument guesses that a loop keeps to the span that it starts with, and widens the guess until it is true.
func (a *analysis) ofArgument(v *ir.Value, index int) Span {
	all := a.facts[index].span
	guess, isLoop := a.incoming(v, false)
	for isLoop && guess != all {
		a.forget(index + 1)
		a.facts[index].span = guess
		found, _ := a.incoming(v, true)
		if guess.Holds(found) {
			return found
		}
		if guess = guess.widened(found, widthOf(v)); guess == all {
			a.forget(index + 1)
		}
	}
	return guess
}

// incoming joins what the edges pass to an argument, and reports whether it left out any that go back.
func (a *analysis) incoming(v *ir.Value, withBackEdges bool) (s Span, leftOut bool) {
	all, ways := OfType(v), 0
	s = Span{math.MaxInt64, math.MinInt64}
	for e := range v.Block().Predecessors() {
		from := e.Op().Block()
		if ways++; ways > mostWaysIn {
			return all, false
		}
		if !withBackEdges && a.dominates(v.Block(), from) {
			leftOut = true
		} else if s = s.Join(a.at(e.Args()[v.Index()].Value(), place{from, e})); s == all {
			return all, false
		}
	}
	if s.Low > s.High {
		return all, false
	}
	return s, leftOut
}
