package interp

import "github.com/ksc/ksc/ir"

// RunExpansion gives an op that has one result the meaning of the simpler ops that it lowers to, so that a formula
// is written only once. The function builds those from stand-ins for the operands. It is called once for each op.
func (f *Frame) RunExpansion(op *ir.Op, expand func(b *ir.Builder, operands []*ir.Value) *ir.Value) {
	e, ok := f.machine.expansions[op]
	if !ok {
		e.holder = ir.NewModule(op.Loc())
		b := ir.NewBuilder(e.holder.Body())
		b.Loc = op.Loc()
		for _, t := range typesOf(op.Operands()) {
			e.holder.Body().AddArg(t)
		}
		e.result = expand(b, e.holder.Body().Args())
		f.machine.expansions[op] = e
	}
	inner := f.enter(&symbol{op: e.holder.Op, scope: f.scope})
	inner.run(e.holder.BodyRegion(), f.Values(op.Operands()))
	f.Set(op, inner.Value(e.result))
	f.leave(inner)
}

// expansion is the ops that stand for another, in an arena of their own.
type expansion struct {
	holder ir.ModuleOp
	result *ir.Value
}
