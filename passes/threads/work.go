package threads

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Work is counted in the bytes that ops produce, as if all of them were vectorised. That errs on the side
// of too little, which costs a chance to gain, where too much would cost time.

// quantumCycles is the least time that pays for a thread: about 20 µs.
const quantumCycles = 1 << 16

// quantumOf returns that as work, at two registers a cycle.
func quantumOf(machine passes.Machine) int64 { return quantumCycles * 2 * int64(machine.VectorBytes) }

const (
	// These are relative to plain arithmetic.
	accessWeight, costlyWeight = 3, 16
	// tunedFactor is for ops that are on vectors already, as such code tends to keep every unit busy.
	tunedFactor = 0.4
	// These are guesses, of how often a loop runs whose bounds cannot be had, and of how often a branch is taken.
	guessedTrips, branchChance = 16, 0.5
)

// A loop is an scf.for, with the work that it does.
type loop struct {
	scf.ForOp
	inner []*loop
	// own is the work of one iteration, without the inner loops. often is how many times an iteration of the loop around runs this one.
	own, often float64
	stored     float64 // Bytes, likewise.
	isShared   bool    // It, or one inside it.
	// most bounds the work of all its iterations, and may be infinite.
	most                 float64
	hasVectors, hasWhile bool
}

// survey adds the ops of a region that runs some number of times in each iteration.
func (l *loop) survey(r *ir.Region, often float64, callees *Callees) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			switch {
			case op.Def() == scf.ForDef:
				inner := loopOf(scf.ForOp{Op: op}, often, callees)
				l.inner, l.hasVectors = append(l.inner, inner), l.hasVectors || inner.hasVectors
			case callees.work != nil && callees.knows(calleeOf(op)):
				l.own += often * callees.work[calleeOf(op)]
			case len(op.Regions()) == 0:
				l.add(op, often)
			case op.Has(ir.Isolated), isShare(op):
			default:
				factor := 1.0
				if op.Has(ir.Loop) {
					factor, l.hasWhile = guessedTrips, true
				} else if len(op.Regions()) > 1 {
					factor = branchChance
				}
				for _, inner := range op.Regions() {
					l.survey(inner, often*factor, callees)
				}
			}
		}
	}
}

func loopOf(op scf.ForOp, often float64, callees *Callees) *loop {
	l := &loop{ForOp: op, often: often}
	l.survey(op.Body(), 1, callees)
	if trips := mostTrips(op); trips > 0 {
		l.most = trips * l.mostPerIteration()
	}
	return l
}

func (l *loop) mostPerIteration() float64 {
	work := l.own + 1
	for _, inner := range l.inner {
		work += inner.often * inner.most
	}
	return work
}

func (l *loop) add(op *ir.Op, often float64) {
	if often == 0 || op.Has(ir.Terminator) || op.Has(ir.ConstantLike) {
		return
	}
	v, weight := op.Result(), 1.0
	if v == nil && len(op.Operands()) == 0 {
		return
	} else if v == nil {
		v = op.Operand(0)
		if last := op.Operand(len(op.Operands()) - 1); ir.IsA[ir.VectorType](last.Type()) {
			v = last
		}
	}
	if op.IsCostly() {
		weight = costlyWeight
	} else if !op.IsMemoryEffectFree() {
		weight = accessWeight
	}
	t, lanes := v.Type(), int64(1)
	if !ir.IsNumber(ir.ElementOf(t)) || ir.IsMemRef(t) || t == ir.Index && weight == 1 { // The arithmetic of subscripts mostly disappears.
		return
	}
	if vector, ok := t.(ir.VectorType); ok {
		lanes, _ = ir.ElementCount(vector)
		t, weight, l.hasVectors = vector.Elem, weight*tunedFactor, true
	}
	bytes := often * float64(lanes) * float64((ir.BitWidth(t)+7)/8)
	if l.own += weight * bytes; op.Result() == nil {
		l.stored += bytes
	}
}

// mostTrips is an upper bound, by the loops around this one or by an array whose size is known.
func mostTrips(op scf.ForOp) float64 {
	if trips, ok := op.Trips(); ok {
		return float64(trips)
	}
	most, step := math.Inf(1), 1.0
	if n, ok := op.Step().IntConstant(); ok && n.Width() <= ir.IndexWidth && n.Signed() > 0 {
		step = float64(n.Signed())
	}
	for use := range op.Counter().Uses() {
		if access, ok := memref.AccessOf(use.Op()); ok {
			for i, size := range access.Array().Type().(ir.MemRefType).Shape.Items() {
				if size != ir.Dynamic && access.Place()[i+1].Value() == op.Counter() {
					most = min(most, float64(size))
				}
			}
		}
	}
	if widest, ok := depend.WidestRange(op); ok {
		most = min(most, float64(widest))
	}
	return math.Ceil(most / step)
}

// below returns the loop that is some levels down a perfect nest.
func (l *loop) below(levels int) *loop {
	for range levels {
		l = l.inner[0]
	}
	return l
}

func (l *loop) mayGain(quantum int64) bool { return l.most >= 2*float64(quantum) }

// isLikelyShort reports whether the loop is an innermost one of unknown length that is entered often. The
// test and the call would slow it, and it would need a length of 100,000 or so to gain.
func (l *loop) isLikelyShort(depth int) bool {
	if _, isKnown := l.Trips(); isKnown || len(l.inner) > 0 || depth == 0 && !isInLoop(l.Op) {
		return false
	}
	around := l.Parent()
	return depth > 1 || around.Def() != scf.ForDef ||
		slices.ContainsFunc([]*ir.Value{l.LowerBound(), l.UpperBound(), l.Step()}, depend.ChangesIn(around))
}

func isInLoop(op *ir.Op) bool {
	for outer := op.Parent(); !outer.Has(ir.Isolated); outer = outer.Parent() {
		if outer.Has(ir.Loop) {
			return true
		}
	}
	return false
}

// grain returns the number of iterations of which a chunk should be a multiple, so that it fills the lanes of vectors.
func (l *loop) grain() int64 {
	switch {
	case l.hasVectors:
		return 1
	case len(l.inner) == 0 && !l.hasWhile:
		return 256
	}
	return 16
}
