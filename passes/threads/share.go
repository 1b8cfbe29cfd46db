package threads

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

func isShare(op *ir.Op) bool { return op.Def() == threads.ShareDef }

func isInShare(op *ir.Op) bool {
	for !op.Has(ir.Isolated) && !isShare(op) {
		op = op.Parent()
	}
	return isShare(op)
}

func rangeOf(l scf.ForOp) scf.Range {
	return scf.Range{Lower: l.LowerBound(), Upper: l.UpperBound(), Step: l.Step()}
}

// share puts a perfect nest of loops, whose bounds are all known in front of it, in a threads.share, as one loop.
func share(nest []scf.ForOp, grain int64, width *ir.Value, apart []depend.Pair, reductions []reduction) {
	l := nest[0]
	c := calculatorBefore(l.Op)
	defer c.sweep(nil)
	trips := make([]*ir.Value, len(nest))
	count := c.word(1)
	for i, dimension := range nest {
		trips[i] = c.tripsOf(rangeOf(dimension), dimension.UnsignedCmp())
		count = c.apply(arith.MulIDef, trips[i], count)
	}
	if len(apart) > 0 {
		width = c.unlessOverlapping(width, apart)
	}
	if len(nest) > 1 {
		c.coalesce(nest, trips, count)
		grain = 1
	}

	initial, names := ir.ValuesOf(l.InitArgs()), make([]ir.Attribute, len(reductions))
	for i, r := range reductions {
		initial[i], names[i] = c.asInteger(initial[i]), threads.NameOf(r.kind)
	}
	op := threads.Share(&c.Builder, ir.TypesOf(initial), grain, count, width, initial...)
	if len(names) > 0 {
		op.SetCombiners(ir.ArrayAttrOf(names...))
	}
	for i, result := range l.Results() {
		result.ReplaceUses(c.convert(op.Results()[i], result.Type(), false))
	}

	chunk := op.Body().AddBlock(ir.I64, ir.I64)
	c.AtEnd(chunk)
	yield := threads.Yield(&c.Builder)
	l.MoveBefore(yield.Op)
	c.Before(l.Op)
	lower, upper := c.counterAt(rangeOf(l), chunk.Args()[0]), c.counterAt(rangeOf(l), chunk.Args()[1])
	if !l.UnsignedCmp() { // This changes nothing, but later passes can still see what range the counter has.
		lower, upper = c.apply(arith.MaxSIDef, lower, l.LowerBound()), c.apply(arith.MinSIDef, upper, l.UpperBound())
	}
	l.SetOperand(0, lower)
	l.SetOperand(1, upper)
	for i, r := range reductions {
		if r.kind == memref.AtomicAddI || r.kind == memref.AtomicXOrI { // With the others, the initial value can count twice.
			l.InitArgs()[i].Set(arith.IntConstant(&c.Builder, l.Results()[i].Type(), 0))
		}
		if r.kind == memref.AtomicAddI {
			arith.DropOverflowFlags(r.combiner) // A part may overflow where the whole does not.
		}
	}
	c.Before(yield.Op)
	for _, part := range l.Results() {
		yield.AddOperands(c.asInteger(part))
	}
}

func (c *calculator) asInteger(v *ir.Value) *ir.Value {
	if v.Type() != ir.Index {
		return v
	}
	return c.convert(v, ir.I64, false)
}

// counterAt returns what a counter is after some iterations, given as an i64.
func (c *calculator) counterAt(r scf.Range, passes *ir.Value) *ir.Value {
	return c.apply(arith.AddIDef, c.apply(arith.MulIDef, c.convert(passes, r.Step.Type(), true), r.Step), r.Lower)
}

// unlessOverlapping returns width, or zero. A short loop does not pay for the test.
func (c *calculator) unlessOverlapping(width *ir.Value, apart []depend.Pair) *ir.Value {
	b, alone := &c.Builder, c.word(0)
	test := func() []*ir.Value { return []*ir.Value{arith.Select(b, depend.AreApart(b, apart), width, alone)} }
	if width.Constant() != nil {
		return test()[0]
	}
	return scf.IfElse(b, arith.CmpI(b, arith.IntUGT, width, c.word(1)), test, func() []*ir.Value { return []*ir.Value{alone} })[0]
}

// coalesce makes the outermost loop of a nest count all its points, and does away with the others.
func (c *calculator) coalesce(nest []scf.ForOp, trips []*ir.Value, count *ir.Value) {
	l, inside := nest[0], *c
	inside.Before(nest[1].Op)
	point := arith.IndexCast(&inside.Builder, ir.I64, nil)
	counters, rest := make([]*ir.Value, len(nest)), point
	for i, dimension := range slices.Backward(nest) {
		place := rest
		if i > 0 {
			place, rest = inside.apply(arith.RemUIDef, rest, trips[i]), inside.apply(arith.DivUIDef, rest, trips[i])
		}
		counters[i] = inside.counterAt(rangeOf(dimension), place)
	}
	l.Counter().ReplaceUses(counters[0])
	point.Op().SetOperand(0, l.Counter())
	for i, dimension := range nest[1:] {
		yield := dimension.Body().Entry().Last()
		dimension.Body().Entry().MergeBefore(dimension.Op, append(counters[i+1:i+2:i+2], ir.ValuesOf(dimension.InitArgs())...)...)
		for lane, result := range dimension.Results() {
			result.ReplaceUses(yield.Operand(lane))
		}
		yield.Erase()
		dimension.Erase()
	}
	for i, bound := range []*ir.Value{c.word(0), count, c.word(1)} {
		l.SetOperand(i, c.convert(bound, ir.Index, false))
	}
}
