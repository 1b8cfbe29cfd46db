package regex

import (
	"math/big"

	"github.com/ksc/ksc/ir"
)

// automaton is Glushkov's. It has a state for each occurrence of a set of bytes in a
// pattern, which only those bytes can enter, and state 0 for the start.
type automaton struct {
	sets  []ByteSet // By state.
	links []link
	steps int
	err   error
}

// states has a bit for each state. One that is shared does not change.
type states = *big.Int

func none() states             { return new(big.Int) }
func only(state int) states    { return none().SetBit(none(), state, 1) }
func union(x, y states) states { return none().Or(x, y) }

// link says that any state of one set may be followed by any of another.
type link struct{ from, to states }

// fragment is the part of an automaton that stands for one pattern.
type fragment struct {
	first, last  states
	matchesEmpty bool
}

func emptyFragment() fragment { return fragment{none(), none(), true} }

// patternOp is an op that can add the pattern that it stands for to an automaton.
type patternOp interface {
	addTo(a *automaton) fragment
}

// Repeats multiply, so a short pattern can pass these limits.
const maxStates, maxSteps = 512, 100_000

// add adds a new copy of a pattern. After an error it adds nothing.
func (a *automaton) add(v *ir.Value) fragment {
	op, ok := ir.Implementer[patternOp](v.Op())
	switch a.steps++; {
	case a.err != nil:
	case !ok:
		a.err = v.Loc().Errorf("the pattern is not known until the program runs")
	case len(a.sets) >= maxStates || a.steps > maxSteps:
		a.err = v.Loc().Errorf("the pattern is too large")
	default:
		return op.addTo(a)
	}
	return emptyFragment()
}

func (a *automaton) link(from, to states) {
	if from.Sign() != 0 && to.Sign() != 0 {
		a.links = append(a.links, link{from, to})
	}
}

func (a *automaton) concat(x, y fragment) fragment {
	a.link(x.last, y.first)
	both := fragment{x.first, y.last, x.matchesEmpty && y.matchesEmpty}
	if x.matchesEmpty {
		both.first = union(x.first, y.first)
	}
	if y.matchesEmpty {
		both.last = union(x.last, y.last)
	}
	return both
}

func (EmptyOp) addTo(*automaton) fragment { return emptyFragment() }

func (op ByteOp) addTo(a *automaton) fragment {
	state := only(len(a.sets))
	a.sets = append(a.sets, op.Set())
	return fragment{first: state, last: state}
}

func (op ConcatOp) addTo(a *automaton) fragment { return a.concat(a.add(op.Head()), a.add(op.Tail())) }

func (op EitherOp) addTo(a *automaton) fragment {
	x, y := a.add(op.LHS()), a.add(op.RHS())
	return fragment{union(x.first, y.first), union(x.last, y.last), x.matchesEmpty || y.matchesEmpty}
}

// addTo makes a{2,4} as aaa?a?, and a{2,} as aa+.
func (op RepeatOp) addTo(a *automaton) fragment {
	copies := op.Max()
	if copies == Unbounded {
		copies = max(op.Min(), 1)
	}
	whole := emptyFragment()
	for i := range copies {
		body := a.add(op.Body())
		if i == copies-1 && op.Max() == Unbounded {
			a.link(body.last, body.first)
		}
		body.matchesEmpty = body.matchesEmpty || i >= op.Min()
		whole = a.concat(whole, body)
	}
	return whole
}
