package frontend

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// C passes at least this many arguments in registers, on every target.
const integerRegisters, floatRegisters, floatRegisterSize = 6, 8, 16

// outgrowsRegisters reports whether a call may pass some arguments on the stack, given how many more integers it
// passes. As a tail call, it then needs tailcc, in which the callee pops them.
func outgrowsRegisters(params []*types.Type, integers int64) bool {
	floats := int64(0)
	integers++ // For the address of a large result.
	for _, t := range params {
		if t == types.Double {
			floats++
			continue
		}
		for _, leaf := range kaleidoscope.Leaves(t.IR()) {
			if ir.IntOrIndex.Accepts(leaf.Type) {
				integers++
			} else if size := kaleidoscope.LayoutOf(leaf.Type).Size; ir.IsNumber(leaf.Type) || size == floatRegisterSize {
				floats++
			} else {
				return true // How it travels depends on the machine.
			}
		}
	}
	return integers > integerRegisters || floats > floatRegisters
}

func (f *function) needsTailCC() bool {
	if f.kind == lambda {
		return outgrowsRegisters(f.paramTypes(), 1)
	}
	return !f.isC && (f.isTyped || len(f.params) > floatRegisters) && outgrowsRegisters(f.paramTypes(), 0)
}

// unitBuilder declares the functions of one module.
type unitBuilder struct {
	unit    *passes.Unit
	options Options
	trace   *symbol
	// destroys says that a release may run a destructor.
	destroys bool
	builder  ir.Builder
}

func newUnitBuilder(c *checker) *unitBuilder {
	u := &unitBuilder{unit: &passes.Unit{Module: ir.NewModule(ir.Loc{}), HasComposites: c.isTyped, HasVectors: c.usesVectors, UsesHeap: c.usesHeap}, options: c.options, trace: c.library.trace}
	u.unit.HasForeign, u.destroys = c.natives.isUsed, c.mayDestroy()
	u.builder.AtEnd(u.unit.Module.Body())
	return u
}

func (u *unitBuilder) target(s *symbol) target {
	f := s.declaration
	if s.definition == nil && f.hasClassicSignature() && !f.isLibrary {
		if known := classicExternNamed(s.text); known.op != nil && known.arity == len(f.params) && !u.options.links(s.text) {
			return target{op: known.op, result: f.result}
		}
	}
	t := target{symbol: ir.SymbolAttr(s.linkName()), result: f.result, effects: s.effects}
	t.tailcc, t.noInline = s.definition != nil && f.needsTailCC(), f.noInline || f.kind == expression || f.kind == globalItem
	if t.entry = s.linkName(); f.kind == lambda && u.options.inSession {
		t.entry += ".entry"
	}
	return t
}

// function adds a function without a body that has the parameters of f.
func (u *unitBuilder) function(f *function, name string, t target, public bool) fn.FuncOp {
	u.builder.Loc = f.loc
	inputs := make([]ir.Type, len(f.params), len(f.params)+1)
	for i := range f.params {
		inputs[i] = f.params[i].typ.IR()
	}
	if f.kind == lambda {
		inputs = append(inputs, ir.Index)
	}
	signature := ir.FunctionOf(inputs, t.results())
	if f.native != nil {
		signature = f.nativeSignature()
	}
	op := fn.Func(&u.builder, name, signature)
	if !public {
		op.SetSymVisibility("private")
	}
	if t.tailcc {
		llvm.RequestTailCC(op.Op)
	}
	if f.kind == extern && f.symbol.definition == nil && slices.ContainsFunc(f.params, func(v variable) bool { return isNarrow(v.typ) }) {
		op.SetAttr("arg_attrs", extensions(f.paramTypes()...))
	} else if f.isExported && isNarrow(f.result) {
		op.SetAttr("res_attrs", extensions(f.result))
	}
	return op
}

// declare adds a function that is defined elsewhere, unless an op stands for it.
func (u *unitBuilder) declare(s *symbol) {
	if t := u.target(s); t.op == nil {
		if u.function(s.declaration, t.symbolName(), t, false); t.entry != t.symbolName() {
			u.function(s.declaration, t.entry, t, false)
		}
	}
}

// uses returns the functions that the body of f refers to.
func (u *unitBuilder) uses(f *function) []call {
	if !f.isHidden && (f.mayFail || slices.ContainsFunc(f.callees, func(c call) bool { return c.throws })) {
		return append(slices.Clip(f.callees), call{symbol: u.trace})
	}
	return f.callees
}

func (u *unitBuilder) define(f *function, public bool) fn.FuncOp {
	uses := u.uses(f)
	p := &plan{function: f, self: u.target(f.symbol), targets: make([]target, len(uses)), llvmLoops: u.options.LLVMLoops && !f.isLibrary}
	p.releasesOverwrite, p.forwards = f.releasesOverwrite, u.options.Optimized && f.size >= hugeFunction
	op := u.function(f, p.self.symbolName(), p.self, public)
	if u.options.Debug && !f.isHidden {
		op.SetLoc(f.debugScope().Place(f.loc))
	}
	if p.self.hasTailCallChain && (f.isTyped || p.self.throws) {
		op.SetAttr(kaleidoscope.TailCallsAttr, ir.UnitAttr{})
	}
	if p.self.noInline { // Its calls say so too, but then no copy of it is kept for them.
		op.SetNoInline(true)
	}
	if u.destroys {
		op.SetAttr(kaleidoscope.DestructorsAttr, ir.UnitAttr{})
	}
	references := make([]string, 0, len(uses))
	for i, callee := range uses {
		if p.targets[i] = u.target(callee.symbol); p.targets[i].op == nil {
			references = append(references, p.targets[i].symbolName())
		}
	}
	if len(uses) > len(f.callees) {
		p.trace = p.targets[len(f.callees)]
	}
	u.unit.Functions = append(u.unit.Functions, passes.Function{Op: op.Op, References: references, Size: f.size, Build: func() { generate(op, p) }})
	if p.self.entry != p.self.symbolName() {
		u.defineEntry(f, p.self)
	}
	return op
}

// defineEntry adds the code whose address a closure holds in a session. That may outlast the body, if what it calls is defined anew.
func (u *unitBuilder) defineEntry(f *function, body target) {
	op := u.function(f, body.entry, body, true)
	u.unit.Functions = append(u.unit.Functions, passes.Function{Op: op.Op, References: []string{body.symbolName()}, Build: func() {
		b := startBody(op)
		body.noInline = true
		fn.Return(b, body.call(b, b.Block().Args()...).Results()...)
	}})
}

func (u *unitBuilder) global(g *global) kaleidoscope.GlobalOp {
	if u.builder.Loc = g.loc; u.options.Debug {
		u.builder.Loc = g.debugLoc()
	}
	return kaleidoscope.Global(&u.builder, g.link, g.typ.IR())
}
