package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Scope runs an op whose first region takes a label. If an [ir.Exits] op names that, the second region gets its other operands.
func (f *Frame) Scope(op *ir.Op) {
	last := f.runUntilExit(op)
	if exit := f.exit; exit != nil {
		f.exit = nil
		last = f.runForOp(op.Regions()[1], f.Values(exit.Operands()[1:]))
	}
	if last != nil {
		f.Set(op, f.Values(last.Operands())...)
	}
}

// leaveEarly panics, so that the loops that it leaves need know nothing of it.
func (f *Frame) leaveEarly(exit *ir.Op) {
	f.exit = exit
	panic(exit)
}

func (f *Frame) runUntilExit(op *ir.Op) (last *ir.Op) {
	depth := f.machine.depth
	defer func() {
		if f.exit != nil && f.exit.ExitTarget() == op && recover() != nil {
			f.machine.depth, f.op = depth, op
		}
	}()
	return f.runForOp(op.Regions()[0], []Value{Unset(op)})
}

func isScope(op *ir.Op) bool {
	return slices.ContainsFunc(op.Def().Flows, func(flow ir.Flow) bool { return flow.From[0].Region == ir.ByLabel })
}
