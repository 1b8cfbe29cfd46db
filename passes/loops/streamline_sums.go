package loops

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// When an iteration of a loop has its values, in cycles. What depends on no earlier iteration can be had long
// before, and so can a lane that only hands on what another held.
const handedOn, carriedIn = 1000, 2000

const mostTerms = 8

func isAssociative(def *ir.OpDef) bool {
	return def == arith.AddIDef || def == arith.XOrIDef || def == arith.OrIDef || def == arith.AndIDef ||
		def == arith.MinSIDef || def == arith.MaxSIDef || def == arith.MinUIDef || def == arith.MaxUIDef
}

func latency(op *ir.Op) int32 {
	switch {
	case op.Has(ir.OnlyReads), op.Has(ir.Divides):
		return 5
	case op.Def() == arith.MulIDef:
		return 3
	}
	return 1
}

// balance regroups each tree of one associative op so that the terms that come last are the last to join.
func (s *streamliner) balance(loop scf.ForOp) {
	body := loop.Body().Entry()
	if len(loop.Results()) == 0 {
		return
	}
	*ir.At(&s.ready, loop.Counter().ID()) = 0
	for i, lane := range body.Args()[1:] {
		if *ir.At(&s.ready, lane.ID()) = carriedIn; body.Last().Operand(i).Op() == nil {
			s.ready[lane.ID()] = handedOn
		}
	}
	for op := body.First(); op != body.Last(); {
		next := op.Next()
		if op.Result() != nil && s.time(op) > carriedIn && isAssociative(op.Def()) && !isPartOf(op.Result(), op) {
			s.regroup(op)
		}
		op = next
	}
}

// isPartOf reports whether only another op like root, beside it, uses v.
func isPartOf(v *ir.Value, root *ir.Op) bool {
	use := v.OnlyUse()
	return use != nil && use.Op().Def() == root.Def() && v.Op() != nil && v.Op().Def() == root.Def() && v.Block() == root.Block()
}

func (s *streamliner) readyIn(body *ir.Block, v *ir.Value) int32 {
	if v.Block() != body {
		return 0
	}
	return s.ready[v.ID()]
}

// time notes when the result of an op is ready.
func (s *streamliner) time(op *ir.Op) (t int32) {
	for i := range op.Operands() {
		t = max(t, s.readyIn(op.Block(), op.Operand(i)))
	}
	t += latency(op)
	*ir.At(&s.ready, op.Result().ID()) = t
	return t
}

func (s *streamliner) regroup(root *ir.Op) {
	if !isPartOf(root.Operand(0), root) && !isPartOf(root.Operand(1), root) {
		return
	}
	terms, parts := ir.ValuesOf(root.Operands()), []*ir.Op{root}
	for i := 0; i < len(terms) && len(terms) < mostTerms; {
		if part := terms[i].Op(); isPartOf(terms[i], root) {
			terms[i] = part.Operand(0)
			terms, parts = append(terms, part.Operand(1)), append(parts, part)
		} else {
			i++
		}
	}
	ready := func(v *ir.Value) int32 { return s.readyIn(root.Block(), v) }
	times := lists.Map(terms, ready)
	for len(times) > 1 {
		slices.Sort(times)
		times = times[1:]
		times[0]++
	}
	if times[0] >= ready(root.Result()) {
		return
	}
	b := ir.BuilderBefore(root)
	for len(terms) > 1 {
		slices.SortStableFunc(terms, func(x, y *ir.Value) int { return cmp.Compare(ready(x), ready(y)) })
		joined := b.Create(root.Def(), root.Result().Type(), terms[1], terms[0])
		s.time(joined)
		terms = terms[1:]
		terms[0] = joined.Result()
	}
	root.Result().ReplaceUses(terms[0])
	for _, part := range parts {
		part.Erase()
	}
}
