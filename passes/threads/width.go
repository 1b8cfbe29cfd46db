package threads

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// widthOf computes, in front of a loop, how many threads its work would pay for. If
// that is known to be under two, it returns nil and leaves no trace. A wrong answer costs only time.
func widthOf(l *loop, earlier []*loop, quantum int64) *ir.Value {
	e := estimator{calculator: calculatorBefore(l.Op), typical: map[*ir.Value]*ir.Value{}}
	work := e.total(l, func(l *loop) float64 { return l.own + 1 })
	// What this thread has just written is in its own cache. To bring a byte to other cores, and
	// take it back when it is next written, cancels the gain on about a cycle of work.
	const nearest, cacheSize = 2, 1 << 20
	for _, source := range earlier[max(0, len(earlier)-nearest):] {
		if !source.isShared && source.Block() == l.Block() && feeds(source, l) {
			bytes := e.apply(arith.MinUIDef, e.total(source, func(l *loop) float64 { return l.stored }), e.word(cacheSize))
			work = e.apply(arith.SubIDef, work, e.apply(arith.MinUIDef, work, e.apply(arith.MulIDef, bytes, e.word(quantum/quantumCycles))))
		}
	}
	width := e.apply(arith.DivUIDef, work, e.word(quantum))
	if n, isKnown := width.IntConstant(); isKnown && n.Unsigned() < 2 {
		width = nil
	}
	e.sweep(width)
	return width
}

// feeds reports whether one loop writes an array that another uses.
func feeds(source, l *loop) (found bool) {
	written := map[*ir.Value]bool{}
	eachArray(source, func(user *ir.Op, array *ir.Value) { written[array] = written[array] || !user.IsRemovable() })
	eachArray(l, func(_ *ir.Op, array *ir.Value) { found = found || written[array] })
	return found
}

func eachArray(l *loop, visit func(user *ir.Op, array *ir.Value)) {
	l.Body().Walk(func(op *ir.Op) {
		for _, use := range op.Operands() {
			if ir.IsMemRef(use.Value().Type()) {
				visit(op, memref.ViewRoot(use.Value()))
			}
		}
	})
}

// An estimator takes each inner loop to be as long as it is halfway through the loops around it.
type estimator struct {
	*calculator
	isInside func(*ir.Value) bool
	typical  map[*ir.Value]*ir.Value // Nil for a value that cannot be had in advance.
}

// total adds up some measure of one iteration, over all the iterations of a loop and of those inside it.
func (e *estimator) total(l *loop, measure func(*loop) float64) *ir.Value {
	e.isInside = depend.ChangesIn(l.Op)
	return e.sum(l, measure)
}

func (e *estimator) sum(l *loop, measure func(*loop) float64) *ir.Value {
	trips := e.typicalTrips(l.ForOp)
	pass := e.word(int64(min(measure(l), math.MaxInt32)))
	for _, inner := range l.inner {
		work := e.sum(inner, measure)
		if inner.often < 1 {
			work = e.apply(arith.DivUIDef, work, e.word(int64(min(1/inner.often, math.MaxInt32))))
		} else {
			work = e.apply(arith.MulIDef, work, e.word(int64(min(inner.often, math.MaxInt32))))
		}
		pass = e.apply(arith.AddIDef, pass, work)
	}
	return e.apply(arith.MulIDef, trips, pass)
}

func (e *estimator) typicalTrips(l scf.ForOp) *ir.Value {
	const depth = 8
	r := scf.Range{Lower: e.typicalOf(l.LowerBound(), depth), Upper: e.typicalOf(l.UpperBound(), depth), Step: e.typicalOf(l.Step(), depth)}
	if r.Lower == nil || r.Upper == nil || r.Step == nil {
		return e.word(int64(min(mostTrips(l), guessedTrips)))
	}
	if t := r.Lower.Type(); ir.BitWidth(t) > 1 {
		e.typical[l.Counter()] = e.apply(arith.ShRSIDef, e.apply(arith.AddIDef, r.Lower, r.Upper), arith.IntConstant(&e.Builder, t, 1))
	}
	return e.tripsOf(r, l.UnsignedCmp())
}

func (e *estimator) typicalOf(v *ir.Value, depth int) *ir.Value {
	if !e.isInside(v) {
		return v
	}
	known, isKnown := e.typical[v]
	op := v.Op()
	if isKnown || depth == 0 || op == nil || op.Def().Dialect() != arith.Dialect && op.Def().Eval == nil || !op.CanSpeculate() || len(op.Results()) != 1 {
		return known
	}
	e.typical[v] = nil
	operands := ir.ValuesOf(op.Operands())
	for i, operand := range operands {
		if operands[i] = e.typicalOf(operand, depth-1); operands[i] == nil {
			return nil
		}
	}
	copied := e.Create(op.Def(), v.Type(), operands...)
	copied.CopyAttrsFrom(op)
	arith.DropOverflowFlags(copied) // They need not hold at a point that the loop does not reach.
	e.typical[v] = e.folded(copied.Result())
	return e.typical[v]
}
