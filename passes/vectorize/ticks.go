package vectorize

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A ticker is an f64 that a while loop counts with, in whole numbers, so that each of its values is exact.
type ticker struct {
	lane        int
	start, step float64
	bound       *ir.Value
}

// exactBelow is a bound under which a ticker cannot be rounded.
const exactBelow = 1 << 52

func smallWhole(v *ir.Value) (float64, bool) {
	x, ok := v.FloatConstant()
	return x, ok && v.Type() == ir.F64 && x == math.Trunc(x) && !math.Signbit(x) && x < 1<<31
}

// tickerOf takes a loop whose test is only that its ticker is below a bound.
func tickerOf(loop scf.WhileOp) (t ticker, ok bool) {
	test, body := loop.Before().Entry(), loop.After().Entry()
	compare, ok := ir.Is[arith.CmpFOp](test.First())
	if !ok || compare.Next() != test.Last() || test.Last().Operand(0) != compare.Result() ||
		compare.Predicate() != arith.FloatULT && compare.Predicate() != arith.FloatOLT || compare.LHS().Block() != test || compare.RHS().Block() == test ||
		!slices.EqualFunc(test.Last().Operands()[1:], test.Args(), func(use ir.Use, arg *ir.Value) bool { return use.Value() == arg }) {
		return t, false
	}
	t.lane, t.bound = compare.LHS().Index(), compare.RHS()
	next, ok := ir.DefinedBy[arith.AddFOp](body.Last().Operand(t.lane))
	if !ok || next.LHS() != body.Args()[t.lane] {
		return t, false
	}
	if t.start, ok = smallWhole(loop.Operand(t.lane)); ok {
		t.step, ok = smallWhole(next.RHS())
	}
	bound, isKnown := t.bound.FloatConstant()
	return t, ok && t.step > 0 && (!isKnown || bound >= t.start+leastTrips*t.step)
}

func (e *emitter) float(x float64) *ir.Value { return arith.Constant(&e.b, ir.FloatAttrOf(ir.F64, x)) }

// vectorizeTicks puts a vector loop in front of a while loop.
func (e *emitter) vectorizeTicks() {
	b, t := &e.b, e.ticker
	e.begin()
	isWorthwhile := arith.AndI(b,
		arith.CmpF(b, arith.FloatOGE, t.bound, e.float(t.start+float64(e.lanes)*t.step)),
		arith.CmpF(b, arith.FloatOLT, t.bound, e.float(exactBelow)))
	rest := scf.IfElse(b, isWorthwhile, func() []*ir.Value {
		// Rounding may add at most the pass that is begun.
		whole := arith.FPToSI(b, ir.I64, arith.DivF(b, arith.SubF(b, t.bound, e.float(t.start)), e.float(t.step)))
		return e.vectorLoop(e.index(0), arith.AndI(b, arith.IndexCast(b, ir.Index, whole), e.index(-e.lanes)))
	}, func() []*ir.Value { return ir.ValuesOf(e.inits) })
	for lane, v := range rest {
		e.op.SetOperand(lane, v)
	}
}

// firstTicks returns the ticker in the first passes.
func (e *emitter) firstTicks() *ir.Value {
	ticks := make([]ir.Attribute, e.lanes)
	for i := range ticks {
		ticks[i] = ir.FloatAttrOf(ir.F64, e.ticker.start+float64(i)*e.ticker.step)
	}
	return arith.Constant(&e.b, ir.DenseOf(ir.VectorOf(ir.F64, e.lanes), ticks...))
}

func (e *emitter) nextTicks(ticks *ir.Value) *ir.Value {
	stride := ir.FloatAttrOf(ir.F64, float64(e.lanes)*e.ticker.step)
	return arith.AddF(&e.b, ticks, arith.Constant(&e.outside, ir.DenseOf(ir.VectorOf(ir.F64, e.lanes), stride)))
}
