package checks

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// A counter is an argument of a loop's body that is at least low and below high.
type counter struct {
	value     *ir.Value
	loop      *ir.Op
	low, high depend.Linear
	// That of a while stays in those bounds only if it does not wrap round, and its stride towards the end is not negative.
	test   arith.CmpIOp
	stride depend.Linear
}

// isCounted reports whether a loop's counter is a word that takes each signed value from one bound to below the other.
func isCounted(loop scf.ForOp) bool {
	return !loop.UnsignedCmp() && isWord(loop.Counter()) && isConstant(loop.Step(), 1)
}

// counterIn returns that of a loop, if it has one.
func (p *plan) counterIn(op *ir.Op) (_ counter, ok bool) {
	switch loop := op.Typed().(type) {
	case scf.ForOp:
		return counter{value: loop.Counter(), loop: op, low: depend.LinearOf(loop.LowerBound()), high: depend.LinearOf(loop.UpperBound())}, isCounted(loop)
	case scf.WhileOp:
		return p.counterInWhile(loop)
	}
	return counter{}, false
}

func (p *plan) asCounter(v *ir.Value) (_ counter, ok bool) {
	c, ok := p.counterIn(v.Block().Region().Op())
	return c, ok && c.value == v
}

func (p *plan) counterInWhile(loop scf.WhileOp) (c counter, ok bool) {
	test, body := loop.Before().Entry(), loop.After().Entry()
	if c.test, ok = ir.DefinedBy[arith.CmpIOp](test.Last().Operand(0)); !ok || c.test.Block() != test || !isWord(c.test.LHS()) {
		return c, false
	}
	lane, passedAs := slices.Index(test.Args(), c.test.LHS()), slices.Index(ir.ValuesOf(test.Last().Operands()[1:]), c.test.LHS())
	if lane < 0 || passedAs < 0 {
		return c, false
	}
	c.value, c.loop = body.Args()[passedAs], loop.Op
	inside, one := depend.ChangesIn(loop.Op), depend.Linear{Constant: 1}
	changes := func(v *ir.Value) bool { return inside(v) && !p.steady[v] }
	start, end := depend.LinearOf(loop.Operand(lane)), depend.LinearOf(c.test.RHS())
	c.stride = depend.LinearOf(body.Last().Operand(lane)).Minus(depend.LinearOf(c.value))
	switch c.test.Predicate() {
	case arith.IntSLT:
		c.low, c.high = start, end
	case arith.IntSLE:
		c.low, c.high = start, end.Plus(one)
	case arith.IntSGT:
		c.low, c.high, c.stride = end.Plus(one), start.Plus(one), c.stride.Times(-1)
	case arith.IntSGE:
		c.low, c.high, c.stride = end, start.Plus(one), c.stride.Times(-1)
	default:
		return c, false
	}
	return c, !changes(c.test.RHS()) && !c.stride.Uses(changes)
}

// makeStrict has a while compare with the value just past its bound, which is known not to wrap. It may then become a for.
func (c counter) makeStrict() {
	strict, past := arith.IntSLT, int64(1)
	if c.test.Predicate() == arith.IntSGE {
		strict, past = arith.IntSGT, -1
	} else if c.test.Predicate() != arith.IntSLE {
		return
	}
	b := ir.BuilderBefore(c.loop)
	bound := c.test.RHS()
	c.test.SetOperand(1, arith.AddI(b, bound, arith.IntConstant(b, bound.Type(), past)))
	c.test.SetPredicate(strict)
}
