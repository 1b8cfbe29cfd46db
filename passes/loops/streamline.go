package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Streamline serves the counted loops of straight scalar code that no vector loop has replaced. It regroups
// sums so that each iteration waits less for the last, and gives a long loop with a short body several copies of it.
var Streamline = passes.BodyPass("streamline-inner-loops", "shorten and unroll innermost scalar loops", (*streamliner).run)

type streamliner struct {
	cloner ir.Cloner
	loops  []scf.ForOp
	ready  []int32 // By value id, for the loop in hand.
}

func (s *streamliner) run(body *ir.Region) {
	s.loops = s.loops[:0]
	s.find(body)
	for _, loop := range s.loops {
		if size, ok := straightSize(loop.Body().Entry()); ok {
			s.balance(loop)
			s.unroll(loop, size)
		}
	}
}

func (s *streamliner) find(r *ir.Region) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			if op.Def() == scf.ForDef {
				s.loops = append(s.loops, scf.ForOp{Op: op})
			}
			for _, inner := range op.Regions() {
				if !op.Has(ir.Isolated) {
					s.find(inner)
				}
			}
		}
	}
}

// straightSize counts the ops of a body, if each is about one scalar instruction.
func straightSize(body *ir.Block) (size int, ok bool) {
	for op := body.First(); op != body.Last(); op = op.Next() {
		if len(op.Regions()) > 0 || op.Has(ir.StackAllocates) || op.Has(ir.NoDuplicate) || op.IsCostly() || len(op.Results()) > 1 {
			return 0, false
		}
		v := op.Result()
		if store, isStore := op.Typed().(ir.SlotStore); isStore {
			_, v = store.Stored()
		} else if !op.IsRemovable() {
			return 0, false
		}
		if v == nil || !isScalar(v) {
			return 0, false
		}
		if op.Def() != arith.IndexCastDef && op.Def() != arith.TruncIDef {
			size++
		}
	}
	return size, true
}

// A loop is unrolled if it has at least so many iterations, to at most so many copies and ops.
const leastTrips, mostCopies, mostCopiedOps = 32, 4, 72

func (s *streamliner) unroll(loop scf.ForOp, size int) {
	trips, isKnown := loop.Trips()
	copies := uint64(mostCopies)
	for copies*uint64(size) > mostCopiedOps {
		copies /= 2
	}
	if !isKnown || trips < leastTrips || copies < 2 || loop.Counter().Type() != ir.Index || loop.UnsignedCmp() {
		return
	}
	lower, _ := loop.LowerBound().IntConstant()
	step, _ := loop.Step().IntConstant()
	if !step.FitsSigned(32) || !lower.FitsSigned(32) || trips>>30 != 0 {
		return
	}
	b := ir.BuilderBefore(loop.Op)
	steps := func(n uint64) *ir.Value { return arith.IntConstant(b, ir.Index, int64(n)*step.Signed()) }
	end, body := arith.IntConstant(b, ir.Index, lower.Signed()+int64(trips-trips%copies)*step.Signed()), loop.Body().Entry()
	results := scf.ForWith(b, loop.LowerBound(), end, steps(copies), ir.ValuesOf(loop.InitArgs()), func(i *ir.Value, first []*ir.Value) []*ir.Value {
		carried, mark := slices.Clone(first), scf.Yield(b)
		b.Before(mark.Op)
		for n := range copies {
			repeat(&s.cloner, mark.Op, body, arith.AddI(b, i, steps(n)), carried)
		}
		for lane, start := range first {
			if times, plus, ok := linearStep(body, lane); ok {
				carried[lane] = leap(b, start, times, plus, copies)
			}
		}
		b.AtEnd(mark.Block())
		mark.Erase()
		return carried
	})
	loop.SetOperand(0, end)
	for i, v := range results {
		loop.InitArgs()[i].Set(v)
	}
}

// linearStep matches a lane that each iteration multiplies by one constant before it adds another.
func linearStep(body *ir.Block, lane int) (times, plus ir.Int, ok bool) {
	next := body.Last().Operand(lane)
	sum, isSum := ir.DefinedBy[arith.AddIOp](next)
	if !isSum {
		return times, plus, false
	}
	product, isProduct := ir.DefinedBy[arith.MulIOp](sum.LHS())
	if plus, ok = sum.RHS().IntConstant(); !ok || !isProduct || product.LHS() != body.Args()[1+lane] || !isScalar(next) {
		return times, plus, false
	}
	times, ok = product.RHS().IntConstant()
	return times, plus, ok
}

// leap takes n such steps at once, so that the next iteration need not wait for each.
func leap(b *ir.Builder, x *ir.Value, times, plus ir.Int, n uint64) *ir.Value {
	factor, offset := times, plus
	for range n - 1 {
		factor, offset = factor.Mul(times), offset.Mul(times).Add(plus)
	}
	constant := func(n ir.Int) *ir.Value { return arith.Constant(b, ir.IntegerAttrOfInt(x.Type(), n)) }
	return arith.AddI(b, arith.MulI(b, x, constant(factor)), constant(offset))
}
