package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Count returns the pattern that turns a while loop into a for loop, if all its test does is compare
// a bound with an integer that goes up or down by one. The passes for counted loops then serve it.
func Count() rewrite.Pattern { return rewrite.NewPattern("count-while", countWhile) }

// An inductionVar is the lane of a while loop that decides when it ends.
type inductionVar struct {
	lane, passedAs int // Among the arguments of the test, and of the body.
	bound          *ir.Value
	// The loop goes on while the lane stands in this relation to the bound.
	predicate arith.IntPredicate
	isFalling bool
}

func inductionVarOf(loop scf.WhileOp) (s inductionVar, ok bool) {
	test, body := loop.Before().Entry(), loop.After().Entry()
	compare, ok := ir.Is[arith.CmpIOp](test.First())
	if !ok || compare.Next() != test.Last() || test.Last().Operand(0) != compare.Result() || compare.Result().OnlyUse() == nil {
		return s, false
	}
	counter := compare.LHS()
	if s.bound, s.predicate = compare.RHS(), compare.Predicate(); counter.Block() != test {
		counter, s.bound, s.predicate = s.bound, counter, s.predicate.Swapped()
	}
	s.lane = slices.Index(test.Args(), counter)
	s.passedAs = slices.Index(ir.ValuesOf(test.Last().Operands()[1:]), counter)
	if s.lane < 0 || s.passedAs < 0 || s.bound.Block() == test || ir.BitWidth(counter.Type()) != ir.IndexWidth {
		return s, false
	}
	step := body.Last().Operand(s.lane).Op()
	if step == nil || step.Def() != arith.AddIDef && step.Def() != arith.SubIDef || step.Operand(0) != body.Args()[s.passedAs] {
		return s, false
	}
	by, ok := step.Operand(1).IntConstant()
	if !ok || !by.IsOne() && !by.IsAllOnes() {
		return s, false
	}
	s.isFalling = by.IsOne() == (step.Def() == arith.SubIDef)
	strict, loose := arith.IntSLT, arith.IntSLE
	if s.isFalling {
		strict, loose = arith.IntSGT, arith.IntSGE
	}
	return s, s.predicate == strict || s.predicate == loose && isModest(s.bound, modestDepth)
}

const modestDepth = 4

// isModest reports whether an integer as wide as an index is plainly far from both ends of its range. A loop that takes in
// its bound would never end if that were one of them.
func isModest(v *ir.Value, depth int) bool {
	if n, ok := v.IntConstant(); ok {
		return n.FitsSigned(56)
	}
	op := v.Op()
	if op == nil || depth == 0 {
		return false
	}
	switch op.Def() {
	case arith.AddIDef, arith.SubIDef:
		return isModest(op.Operand(0), depth-1) && isModest(op.Operand(1), depth-1)
	case arith.IndexCastDef, arith.ExtSIDef, arith.ExtUIDef:
		width := ir.BitWidth(op.Operand(0).Type())
		return width <= 32 || width == ir.IndexWidth && isModest(op.Operand(0), depth-1)
	case arith.ShRUIDef, arith.ShRSIDef:
		n, ok := op.Operand(1).IntConstant()
		return ok && n.Signed() >= 8
	case arith.AndIDef, arith.RemUIDef, arith.RemSIDef:
		n, ok := op.Operand(1).IntConstant()
		return ok && !n.IsNegative() && isModest(op.Operand(1), depth)
	}
	return false
}

func countWhile(r *rewrite.Rewriter, loop scf.WhileOp) rewrite.Result {
	s, ok := inductionVarOf(loop)
	if !ok {
		return rewrite.Decline("it does not step one integer to a bound")
	}
	b, test, body := &r.Builder, loop.Before().Entry(), loop.After().Entry()
	start, end, t := loop.Operand(s.lane), s.bound, s.bound.Type()
	advance, last := arith.AddI, arith.MaxSI
	if s.isFalling {
		advance, last = arith.SubI, arith.MinSI
	}
	if s.predicate == arith.IntSLE || s.predicate == arith.IntSGE {
		end = advance(b, end, arith.IntConstant(b, t, 1))
	}
	final := last(b, start, end)

	// A falling counter is the complement of a rising one.
	convert := func(to ir.Type, v *ir.Value) *ir.Value {
		if v.Type() != to {
			v = arith.IndexCast(b, to, v)
		}
		if s.isFalling {
			return arith.SubI(b, arith.IntConstant(b, to, -1), v)
		}
		return v
	}
	passed := func(counter *ir.Value, carried []*ir.Value) []*ir.Value {
		lanes, values := slices.Insert(carried, s.lane, counter), ir.ValuesOf(test.Last().Operands()[1:])
		for i, v := range values {
			if v.Block() == test {
				values[i] = lanes[v.Index()]
			}
		}
		return values
	}
	others := func(lanes []ir.Use) []*ir.Value { return slices.Delete(ir.ValuesOf(lanes), s.lane, s.lane+1) }
	results := scf.ForWith(b, convert(ir.Index, start), convert(ir.Index, end), arith.IntConstant(b, ir.Index, 1), others(loop.Operands()),
		func(i *ir.Value, carried []*ir.Value) []*ir.Value {
			args, yield := passed(convert(t, i), carried), body.Last()
			mark := scf.Yield(b)
			body.MergeBefore(mark.Op, args...)
			next := others(yield.Operands())
			mark.Erase()
			r.Erase(yield)
			return next
		})
	return r.Replace(loop.Op, passed(final, results)...)
}
