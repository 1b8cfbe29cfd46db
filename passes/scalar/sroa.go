package scalar

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// SROA splits a stack array or struct whose parts are only ever accessed one at a time
// into a slot for each part, which [Mem2Reg] can then promote.
var SROA = passes.BodyPass("sroa", "split stack aggregates into their parts", (*splitter).run)

type splitter struct{ pending []*ir.Op }

func (s *splitter) run(body *ir.Region) {
	if !body.Arena().MayHoldTrait(ir.StackAllocates) {
		return
	}
	consider := func(op *ir.Op) {
		if op.Has(ir.StackAllocates) {
			s.pending = append(s.pending, op)
		}
	}
	body.Walk(consider)
	b := ir.Builder{OnCreate: consider} // A part may have parts of its own.
	for next := 0; next < len(s.pending); next++ {
		if aggregate, ok := s.pending[next].Typed().(ir.Aggregate); ok {
			b.Before(s.pending[next])
			aggregate.Split(&b)
		}
	}
	s.pending = s.pending[:0]
}
