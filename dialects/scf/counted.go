package scf

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Counter returns the loop's counter.
func (op ForOp) Counter() *ir.Value { return op.Body().Entry().Args()[0] }

// Continues returns whether the loop runs its body when its counter has some value.
func (op ForOp) Continues(b *ir.Builder, counter *ir.Value) *ir.Value {
	below := arith.IntSLT
	if op.UnsignedCmp() {
		below = arith.IntULT
	}
	return arith.CmpI(b, below, counter, op.UpperBound())
}

// Trips returns how often the loop runs, if its bounds and its step are constants.
func (op ForOp) Trips() (count uint64, ok bool) {
	lower, knowsLower := op.LowerBound().IntConstant()
	upper, knowsUpper := op.UpperBound().IntConstant()
	step, knowsStep := op.Step().IntConstant()
	switch (Range{op.LowerBound(), op.UpperBound(), op.Step()}).trips(op.UnsignedCmp()) {
	case never:
		return 0, true
	case badStep:
		return 0, false
	}
	if !knowsLower || !knowsUpper || !knowsStep || step.Width() > 64 {
		return 0, false
	}
	return (upper.Sub(lower).Unsigned()-1)/step.Unsigned() + 1, true
}

// Guard makes sure that the code beside the loop runs only if its body does, by putting it in an if where need be.
func (op ForOp) Guard() {
	if count, _ := op.Trips(); count > 0 {
		return
	}
	b := ir.BuilderBefore(op.Op)
	guard := If(b, ir.TypesOf(op.Results()), op.Continues(b, op.LowerBound()))
	for i, result := range op.Results() {
		result.ReplaceUses(guard.Results()[i])
	}
	b.AtEnd(guard.ThenRegion().AddBlock())
	op.MoveBefore(Yield(b, op.Results()...).Op)
	b.AtEnd(guard.ElseRegion().AddBlock())
	Yield(b, ir.ValuesOf(op.InitArgs())...)
}
