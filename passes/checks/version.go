package checks

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// version reports whether it has dealt with a loop and all those in it.
func (w *walker) version(loop *ir.Op) bool {
	p := planFor(loop, &w.facts)
	switch {
	case p.obstacle != "":
		if w.remarks != nil && hasGuard(loop) {
			w.remarks.Addf(loop.Loc(), "keeps its checks, as %s", p.obstacle)
		}
		return false
	case p.isBetterInside():
		return false
	case !p.pays():
		if hasGuard(loop) {
			w.remarks.Addf(loop.Loc(), "keeps its checks, as too few of them follow from its bounds")
		}
		return false
	case len(p.kept) == 0:
		w.remarks.Addf(loop.Loc(), "its checks are made once, in front")
	default:
		w.remarks.Addf(loop.Loc(), "%d of its %d checks are made once, in front; that on line %d stays", p.guards, p.guards+len(p.kept), lineBeside(p.kept[0].Loc(), loop.Loc()))
	}
	w.copy(p)
	return true
}

// lineBeside returns the line of a place, or of the call that has brought it into the file of a loop.
func lineBeside(place, loop ir.Loc) int {
	for caller, ok := place.Caller(); ok && place.Source() != loop.Source(); caller, ok = place.Caller() {
		place = caller
	}
	return place.Line()
}

// hasGuard looks only directly in a loop.
func hasGuard(loop *ir.Op) bool {
	for op := range loop.Regions()[len(loop.Regions())-1].Entry().Ops() {
		if isGuard(op) {
			return true
		}
	}
	return false
}

// copy makes a scope whose body is the test and then the loop without its guards. The handler has a copy of the loop as it was.
func (w *walker) copy(p *plan) {
	t, loop := tester{known: &w.facts}, p.loop
	t.Before(loop)
	scope := kaleidoscope.Scope(&t.Builder, ir.TypesOf(loop.Results()))
	scope.SetAttr(depend.RareAttr, ir.UnitAttr{})
	for i, result := range loop.Results() {
		result.ReplaceUses(scope.Results()[i])
	}
	fast, slow := scope.Body().AddBlock(kaleidoscope.LabelType{}), scope.Handler().AddBlock()
	t.AtEnd(fast)
	loop.MoveBefore(kaleidoscope.Yield(&t.Builder, loop.Results()...).Op)
	t.AtEnd(slow)
	end := kaleidoscope.Yield(&t.Builder)
	w.cloner.Reset()
	w.cloner.Body(end.Op, fast)
	for _, result := range loop.Results() {
		end.AddOperands(w.cloner.Lookup(result))
	}

	height := len(w.stack)
	t.label, t.loop = scope.Label(), loop
	t.Before(loop)
	for _, s := range p.steps {
		t.step(s)
	}
	t.finish()
	for _, s := range p.steps {
		if s.needs != nil {
			for _, c := range s.needs.whiles {
				c.makeStrict()
			}
		}
	}
	w.forget(height)
}

// A tester builds the test in front of a loop.
type tester struct {
	ir.Builder
	known     *facts
	label     *ir.Value
	loop      *ir.Op
	isRunning bool // It has been tested that the loop runs.

	// These have yet to be tested. They wait so that the weaker of two can be left out.
	notNegative []depend.Linear
	small       []limited
}

type limited struct {
	value *ir.Value
	limit int64
}

func (t *tester) step(s step) {
	switch {
	case s.needs != nil:
		t.add(s.needs)
	case isGuard(s.op):
		t.require(s.op.Operand(0))
	default:
		if s.ifRuns {
			t.requireFirstIteration()
		} else if s.ifWithin {
			t.requireWithin(memref.Access{Op: s.op})
		}
		s.op.MoveBefore(t.loop)
		s.op.SetLoc(t.loop.Loc())
		return
	}
	s.op.Erase()
}

func (t *tester) require(condition *ir.Value) {
	if t.known.holds(condition) {
		return
	}
	t.known.learn(condition, true, deepestLogic)
	t.Within(kaleidoscope.Guard(&t.Builder, condition).Failure().AddBlock(), func() {
		kaleidoscope.Exit(&t.Builder, t.label)
		kaleidoscope.Yield(&t.Builder)
	})
}

func (t *tester) compare(x *ir.Value, predicate arith.IntPredicate, y *ir.Value) {
	t.require(arith.CmpI(&t.Builder, predicate, x, y))
}

// requireFirstIteration makes sure that the loop would have come this far.
func (t *tester) requireFirstIteration() {
	if t.finish(); !t.isRunning {
		loop := scf.ForOp{Op: t.loop}
		t.compare(loop.LowerBound(), arith.IntSLT, loop.UpperBound())
		t.isRunning = true
	}
}

func (t *tester) requireWithin(load memref.Access) {
	view := kaleidoscope.ViewOp{Op: load.Array().Op()}
	if !view.Elements() {
		t.compare(view.Address(), arith.IntNE, t.index(0))
	}
	for i, size := range sizesOf(view) {
		t.compare(load.Place()[1+i].Value(), arith.IntULT, size)
	}
}

func (t *tester) add(n *needs) {
	for _, l := range n.notNegative {
		i := slices.IndexFunc(t.notNegative, func(other depend.Linear) bool { return other.Minus(l).IsConstant() })
		if i < 0 {
			t.notNegative = append(t.notNegative, l)
		} else if l.Constant < t.notNegative[i].Constant {
			t.notNegative[i] = l
		}
	}
	for _, v := range n.small {
		if i := slices.IndexFunc(t.small, func(other limited) bool { return other.value == v }); i >= 0 {
			t.small[i].limit = min(t.small[i].limit, n.limit)
		} else {
			t.small = append(t.small, limited{v, n.limit})
		}
	}
}

// finish tests what is waiting.
func (t *tester) finish() {
	b := &t.Builder
	for len(t.small) > 0 {
		limit, bits := t.small[0].limit, t.index(0)
		t.small = slices.DeleteFunc(t.small, func(s limited) bool {
			if s.limit == limit {
				bits = arith.OrI(b, bits, arith.AddI(b, t.asIndex(s.value), t.index(limit)))
			}
			return s.limit == limit
		})
		t.compare(bits, arith.IntULT, t.index(2*limit))
	}
	for _, l := range t.notNegative {
		t.requireNotNegative(l)
	}
	t.notNegative = t.notNegative[:0]
}

func (t *tester) requireNotNegative(l depend.Linear) {
	first := l.Terms[0]
	switch {
	case !isComparison(l):
		sum := t.index(l.Constant)
		for _, term := range l.Terms {
			product := t.asIndex(term.Value)
			if term.By != nil {
				product = arith.MulI(&t.Builder, product, t.asIndex(term.By))
			}
			sum = arith.AddI(&t.Builder, sum, arith.MulI(&t.Builder, product, t.index(term.Factor)))
		}
		t.compare(sum, arith.IntSGE, t.index(0))
	case len(l.Terms) == 1 && first.Factor > 0:
		t.compare(t.asIndex(first.Value), arith.IntSGE, t.index(-l.Constant))
	case len(l.Terms) == 1:
		t.compare(t.asIndex(first.Value), arith.IntSLE, t.index(l.Constant))
	default:
		low, high, predicate := first.Value, l.Terms[1].Value, arith.IntSLE
		if first.Factor > 0 {
			low, high = high, low
		}
		if l.Constant < 0 {
			predicate = arith.IntSLT
		}
		t.compare(t.asIndex(low), predicate, t.asIndex(high))
	}
}

func (t *tester) index(n int64) *ir.Value { return arith.IntConstant(&t.Builder, ir.Index, n) }

func (t *tester) asIndex(v *ir.Value) *ir.Value {
	if v.Type() == ir.Index {
		return v
	}
	return arith.IndexCast(&t.Builder, ir.Index, v)
}
