package legalize

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// callHelper calls a function of the compiler's own, whose result has the type of x. The
// module gets one copy for each such type, whose body define builds.
func (e *emitter) callHelper(stem string, define func(e *emitter, x, y value), x, y value) value {
	name, abi, types := "ksc."+stem+"."+x.t.String(), e.ABI, []ir.Type{x.t, y.t}
	s := e.signature(x.t, types, ir.ArrayAttr{}, len(types))
	e.fn.Request(name, func(b *ir.Builder) {
		inner := emitter{target: &target{ABI: abi}, fn: llvm.Func(b, name, s.funcType(false)), b: ir.Builder{Loc: b.Loc}}
		inner.fn.SetLinkage(llvm.Internal)
		inner.fn.Body().AddBlock()
		params := inner.enter(s, types)
		define(&inner, params[0], params[1])
	})
	var hidden *ir.Value
	if s.hidden {
		hidden = e.slotFor(x.t)
	}
	call := llvm.Call(&e.b, orNil(s.result), e.arguments(s, hidden, []value{x, y}, ir.ArrayAttr{})...)
	call.SetCallee(name)
	return e.returned(x.t, s, call.Op, hidden)
}

// returnIf leaves a helper early.
func (e *emitter) returnIf(condition value, result func() value) {
	yes, no := e.fn.Body().AddBlock(), e.fn.Body().AddBlock()
	llvm.CondBr(&e.b, condition.only(), yes, nil, no)
	e.b.AtEnd(yes)
	e.leave(result())
	e.b.AtEnd(no)
}
