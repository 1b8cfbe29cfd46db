package loops

import (
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// Unroll returns the pattern that replaces a short loop with a copy of its body for each iteration.
// It trades size for speed, so it is not a canonicalisation.
func Unroll(remarks *passes.Remarks) rewrite.Pattern {
	return rewrite.NewPattern("unroll-for", func(r *rewrite.Rewriter, loop scf.ForOp) rewrite.Result { return unroll(r, loop, remarks) })
}

// The most iterations of a loop that is unrolled, and the most ops in all the copies.
const mostTrips, mostUnrolled = 8, 64

// cloners are used again, because each has a table as long as the function.
var cloners = sync.Pool{New: func() any { return new(ir.Cloner) }}

func unroll(r *rewrite.Rewriter, loop scf.ForOp, remarks *passes.Remarks) rewrite.Result {
	trips, ok := loop.Trips()
	if !ok || trips == 0 || trips > mostTrips {
		return rewrite.Decline("the loop may run many times")
	}
	if spend(loop.Body(), mostUnrolled/int(trips)) < 0 { // First, as it looks at only so many ops.
		return rewrite.Decline("the body is too long")
	}
	body := loop.Body().Entry()
	for op := body.First(); op != nil; op = op.Next() {
		if len(op.Regions()) > 0 || op.Has(ir.StackAllocates) || op.Has(ir.NoDuplicate) || !op.IsRemovable() && len(op.Results()) > 0 {
			return rewrite.Decline("the body does far more than the loop adds")
		}
	}
	remarks.Addf(loop.Loc(), "unrolled, as it has only %d iterations", trips)
	counter, _ := loop.LowerBound().IntConstant()
	step, _ := loop.Step().IntConstant()
	carried, before := ir.ValuesOf(loop.InitArgs()), loop.Prev()
	cloner := cloners.Get().(*ir.Cloner)
	defer cloners.Put(cloner)
	for range trips {
		repeat(cloner, loop.Op, body, arith.Constant(&r.Builder, ir.IntegerAttrOfInt(loop.Counter().Type(), counter)), carried)
		counter = counter.Add(step)
	}
	for op := loop.Prev(); op != before; op = op.Prev() {
		r.Revisit(op)
	}
	if outer, ok := ir.Is[scf.ForOp](loop.Parent()); ok {
		r.Revisit(outer.Op)
	}
	return r.Replace(loop.Op, carried...)
}

// repeat copies one iteration of a counted loop in front of an op, and updates the values that the loop carries.
func repeat(cloner *ir.Cloner, before *ir.Op, body *ir.Block, counter *ir.Value, carried []*ir.Value) {
	cloner.Map(body.Args()[0], counter)
	for i, v := range carried {
		cloner.Map(body.Args()[1+i], v)
	}
	cloner.Body(before, body)
	for i := range carried {
		carried[i] = cloner.Lookup(body.Last().Operand(i))
	}
	cloner.Reset()
}
