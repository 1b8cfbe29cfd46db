package frontend

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// registerParameters is how many doubles C passes in registers, on every target. A tail
// call with more needs tailcc, in which the callee pops its arguments.
const registerParameters = 8

// target is how a function is called. It is fixed when a unit is made, so that bodies
// can be built while a session moves on.
type target struct {
	op     *ir.OpDef    // The op that stands for the call, if any. Otherwise:
	symbol ir.Attribute // An [ir.SymbolAttr], allocated once for many calls.
	tailcc bool
}

func (t target) symbolName() string { return string(t.symbol.(ir.SymbolAttr)) }

// unitBuilder declares the functions of one module.
type unitBuilder struct {
	unit    *passes.Unit
	options Options
	builder ir.Builder
}

func newUnitBuilder(options Options) *unitBuilder {
	u := &unitBuilder{unit: &passes.Unit{Module: ir.NewModule(ir.Loc{})}, options: options}
	u.builder.AtEnd(u.unit.Module.Body())
	return u
}

func (u *unitBuilder) target(n *name) target {
	if n.definition == nil {
		if known := libraryFunctionNamed(n.text); known.op != nil && known.arity == n.arity() && (u.options.Linked == nil || !u.options.Linked(n.text)) {
			return target{op: known.op}
		}
	}
	symbol, tailcc := n.text, n.definition != nil && len(n.definition.params) > registerParameters
	if tailcc && u.options.Export {
		symbol += ".tail" // The name itself goes to a wrapper that C can call.
	}
	return target{symbol: ir.SymbolAttr(symbol), tailcc: tailcc}
}

// function adds a function without a body that has the parameters of f.
func (u *unitBuilder) function(f *function, t target, public bool) fn.FuncOp {
	u.builder.Loc = f.loc
	double := []ir.Type{ir.F64}
	op := fn.Func(&u.builder, t.symbolName(), ir.FunctionOf(slices.Repeat(double, len(f.params)), double))
	if !public {
		op.SetSymVisibility("private")
	}
	if t.tailcc {
		llvm.RequestTailCC(op.Op)
	}
	return op
}

// declare adds a function that is defined elsewhere, unless an op stands for it.
func (u *unitBuilder) declare(n *name) {
	if t := u.target(n); t.op == nil {
		u.function(n.declaration, t, false)
	}
}

func (u *unitBuilder) define(f *function, public bool) {
	self := u.target(f.name)
	wrapped := self.symbolName() != f.name.text
	op := u.function(f, self, public && !wrapped)
	if u.options.Debug {
		scope := &ir.Scope{Loc: f.loc, Name: f.name.text, Result: ir.F64}
		op.SetLoc(scope.Place(f.loc))
	}
	targets, references := make([]target, len(f.callees)), make([]string, 0, len(f.callees))
	for i, callee := range f.callees {
		if targets[i] = u.target(callee); targets[i].op == nil {
			references = append(references, targets[i].symbolName())
		}
	}
	llvmLoops := u.options.LLVMLoops
	u.add(op, references, func() { generate(op, f, targets, llvmLoops) })
	if u.unit.Functions[len(u.unit.Functions)-1].Size = f.size; wrapped {
		u.defineWrapper(f, self)
	}
}

func (u *unitBuilder) add(op fn.FuncOp, references []string, build func()) {
	u.unit.Functions = append(u.unit.Functions, passes.Function{Op: op.Op, References: references, Build: build})
}

// defineWrapper adds a function in C's convention that passes its arguments to body.
func (u *unitBuilder) defineWrapper(f *function, body target) {
	op := u.function(f, target{symbol: ir.SymbolAttr(f.name.text)}, true)
	u.add(op, []string{body.symbolName()}, func() {
		b := startBody(op)
		result := body.call(b, b.Block().Args()...)
		fn.CallOp{Op: result.Op()}.SetNoInline(true) // A copy here would be hidden from debuggers.
		fn.Return(b, result)
	})
}

func (u *unitBuilder) defineEntry(loc ir.Loc, expressions []*function) {
	if u.builder.Loc = loc; len(expressions) > 0 {
		u.builder.Loc = expressions[0].loc
	}
	op := fn.Func(&u.builder, Entry, ir.FunctionType{})
	llvm.RequestLinkage(op.Op, llvm.Weak)
	references := make([]string, len(expressions))
	for i, f := range expressions {
		references[i] = f.name.text
	}
	u.add(op, references, func() {
		b := startBody(op)
		for _, f := range expressions {
			b.Loc = f.loc
			fn.Call(b, []ir.Type{ir.F64}, f.name.text).SetNoInline(true) // It runs once.
		}
		fn.Return(b)
	})
}
