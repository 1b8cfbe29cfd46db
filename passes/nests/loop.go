package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// isPlain reports whether a loop counts indices one by one.
func isPlain(loop scf.ForOp) bool {
	return loop.Counter().Type() == ir.Index && !loop.UnsignedCmp() && memref.ExtentOf(loop.Step()).Static == 1
}

func bodyOf(loop scf.ForOp) *ir.Block { return loop.Body().Entry() }

// A band is some plain loops, each directly inside the one before. Other ops may stand beside them.
type band []scf.ForOp

func (b band) leaf() scf.ForOp { return b[len(b)-1] }

// bandTo returns the longest band that ends in a loop, up to a depth that bounds the work.
func bandTo(leaf scf.ForOp) (b band) {
	const deepest = 8
	for loop, ok := leaf, true; ok && isPlain(loop) && len(b) < deepest; loop, ok = ir.Is[scf.ForOp](loop.Parent()) {
		b = append(b, loop)
	}
	slices.Reverse(b)
	return b
}

// isRectangular reports whether the bounds of all the loops are known in front of the first.
func (b band) isRectangular() bool {
	changes := depend.ChangesIn(b[0].Op)
	return !slices.ContainsFunc(b[1:], func(loop scf.ForOp) bool { return slices.ContainsFunc(ir.ValuesOf(loop.Operands()[:3]), changes) })
}

func innerLoops(loop scf.ForOp) (inner []scf.ForOp) {
	for op := range bodyOf(loop).Ops() {
		if found, ok := ir.Is[scf.ForOp](op); ok {
			inner = append(inner, found)
		}
	}
	return inner
}

// manyTrips is what a loop is taken to have if its bounds do not say.
const manyTrips = 1000

// tripsOf estimates how often a plain loop runs.
func tripsOf(loop scf.ForOp) int64 {
	if most, ok := depend.WidestRange(loop); ok {
		return most
	}
	return manyTrips
}

func haveSameBounds(x, y scf.ForOp) bool {
	return slices.EqualFunc(x.Operands()[:2], y.Operands()[:2], func(x, y ir.Use) bool { return memref.ExtentOf(x.Value()) == memref.ExtentOf(y.Value()) })
}

func index(b *ir.Builder, n int64) *ir.Value { return arith.IntConstant(b, ir.Index, n) }

func plus(b *ir.Builder, v *ir.Value, n int64) *ir.Value {
	numbers := memref.IndexArithmetic(b)
	return numbers.Value(numbers.Add(memref.ExtentOf(v), memref.Known(n)))
}

// wholeSteps returns where a loop from lower to upper stops if it takes only whole steps of some length.
func wholeSteps(b *ir.Builder, lower, upper *ir.Value, length int64) *ir.Value {
	upper = arith.MaxSI(b, upper, lower)
	return arith.SubI(b, upper, arith.RemUI(b, arith.SubI(b, upper, lower), index(b, length)))
}

// copyLoop makes a copy of a loop. Until it is next reset, the cloner leads from the original's values to the copy's.
func (s *shaper) copyLoop(b *ir.Builder, loop scf.ForOp) scf.ForOp {
	s.cloner.Reset()
	copied := scf.For(b, ir.TypesOf(loop.Results()), loop.LowerBound(), loop.UpperBound(), loop.Step(), ir.ValuesOf(loop.InitArgs())...)
	copied.SetLoc(loop.Loc())
	copied.SetDiscardableAttrs(loop.DiscardableAttrs())
	s.cloner.Region(copied.Body(), loop.Body())
	return copied
}

// copyPart makes a copy of a loop with other bounds.
func (s *shaper) copyPart(b *ir.Builder, loop scf.ForOp, lower, upper *ir.Value) scf.ForOp {
	copied := s.copyLoop(b, loop)
	copied.SetOperand(0, lower)
	copied.SetOperand(1, upper)
	return copied
}

// try has a change made to a copy of a band, whose first loop carries nothing. If it succeeds, then the
// copy and whatever has been put beside it take the place of the original. Otherwise they are thrown away.
func (s *shaper) try(original band, change func(band) bool) bool {
	top := original[0]
	if s.hasAssumed = false; !new(survey).add(top.Op) { // No change would succeed, and a copy for each of its loops would take quadratic time.
		return false
	}
	previous := top.Prev()
	b := ir.BuilderBefore(top.Op)
	s.copyLoop(b, top)
	copied := make(band, len(original))
	for i, loop := range original {
		copied[i] = scf.ForOp{Op: s.cloner.Lookup(loop.Counter()).Block().Region().Op()}
	}
	if !change(copied) || !s.isSure(top) {
		for top.Prev() != previous {
			top.Prev().Erase()
		}
		return false
	}
	for op := top.Prev(); op != previous; op = op.Prev() {
		s.findLoopsAt(op)
	}
	top.Erase()
	return true
}

// moveBody moves the ops of a loop to the end of the block that b is building, with another value for its counter.
func moveBody(b *ir.Builder, loop scf.ForOp, counter *ir.Value) {
	end := scf.Yield(b)
	bodyOf(loop).Last().Erase()
	bodyOf(loop).MergeBefore(end.Op, counter)
	end.Erase()
}

// extentOf computes a linear form.
func extentOf(b *ir.Builder, l depend.Linear) memref.Extent {
	numbers := memref.IndexArithmetic(b)
	asIndex := func(v *ir.Value) memref.Extent {
		if v.Type() != ir.Index {
			v = arith.IndexCast(b, ir.Index, v)
		}
		return memref.ExtentOf(v)
	}
	sum := memref.Known(l.Constant)
	for _, t := range l.Terms {
		term := numbers.Mul(asIndex(t.Value), memref.Known(t.Factor))
		if t.By != nil {
			term = numbers.Mul(term, asIndex(t.By))
		}
		sum = numbers.Add(sum, term)
	}
	return sum
}

func valueOf(b *ir.Builder, l depend.Linear) *ir.Value {
	return memref.IndexArithmetic(b).Value(extentOf(b, l))
}
