package lower

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
)

// This file is the part of [SCFToCF] that lowers Kaleidoscope's ways of leaving structured code early.

func (f *scfLowering) lowerScope(op kaleidoscope.ScopeOp) {
	body, handler := op.Body().Entry(), op.Handler().Entry()
	if f.handlers == nil {
		f.handlers = map[*ir.Op]*ir.Block{}
	}
	for use := range op.Label().Uses() {
		f.handlers[use.Op()] = handler
		use.Set(nil)
	}
	body.RemoveArgs(0)
	rest := f.inlineRegions(op.Op)
	cf.Br(&f.Builder, body)
	f.join(op.Op, rest)
}

// lowerGuard puts the failure at the end, out of the way.
func (f *scfLowering) lowerGuard(op kaleidoscope.GuardOp) {
	failure, rest := op.Failure().Entry(), op.SplitAfter()
	failure.MoveToEnd(rest.Region())
	f.Before(op.Op)
	cf.CondBr(&f.Builder, op.Condition(), rest, nil, failure)
	op.Erase()
}

// lowerExit leaves what follows an exit in a block that nothing reaches, as it may define values that others use.
func (f *scfLowering) lowerExit(op *ir.Op) {
	handler := f.handlers[op]
	if handler == nil {
		return
	}
	delete(f.handlers, op)
	if op.Next().Has(ir.Terminator) {
		op.Next().Erase()
	} else {
		op.SplitAfter()
	}
	f.Before(op)
	cf.Br(&f.Builder, handler, f.valuesOf(op.Operands()[1:])...)
	op.Erase()
}

func (f *scfLowering) strandedExit() error {
	first := slices.MinFunc(slices.Collect(maps.Keys(f.handlers)), func(a, b *ir.Op) int { return cmp.Compare(a.ID(), b.ID()) })
	clear(f.handlers)
	return first.Errorf("cannot leave the op around it")
}
