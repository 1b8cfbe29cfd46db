package thunks

import (
	_ "embed"
	"fmt"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

//go:embed support.mlir
var supportText string

// The names of what the lowering adds to a module.
const (
	ownPrefix   = "ksc.ffi."
	messageName = ownPrefix + "message"
	destroyName = ownPrefix + "destroy"
)

// supporting returns one of the symbols of support.mlir, having added it to the module with those that it needs.
func (l *lowering) supporting(name string) *ir.Op {
	if l.symbols[name] != nil {
		return l.symbols[name]
	}
	if l.support == nil {
		module, err := ir.Parse(ir.NewSource("support.mlir", supportText), ir.NewRegistry(ffi.Dialect, llvm.Dialect))
		if err != nil {
			panic(fmt.Errorf("the support for exceptions is invalid: %w", err))
		}
		l.support = ir.Symbols(module.Op)
	}
	symbol := l.define(func(b *ir.Builder) *ir.Op { return copySymbol(b, l.support[name]) })
	l.pending = append(l.pending, function{symbol, l.support})
	symbol.WalkAll(func(op *ir.Op) {
		op.SetLoc(l.module.Loc())
		op.SymbolUses(func(path []string) {
			if l.support[path[0]].Def().Dialect() == llvm.Dialect {
				l.supporting(path[0])
			}
		})
	})
	return symbol
}

// invoking makes a call in a region of its own, as structured control flow has no room for its blocks. If the call returns, so does the
// region, with its result and some other values. If it throws, onThrow is given the exception, at the start of a block that it must end.
func (l *lowering) invoking(s site, others []*ir.Value, catches bool, onThrow func(exception *ir.Value)) (results []*ir.Value) {
	b, types := &l.Builder, append(s.Type.Results.Items(), ir.TypesOf(others)...)
	region := scf.ExecuteRegion(b, types)
	l.Within(region.Body().AddBlock(), func() {
		result := l.invoke(s, catches, onThrow)
		scf.Yield(b, append(ir.IfPresent(result), others...)...)
	})
	return region.Results()
}

// invoke ends the builder's block with a call, and leaves the builder where that returns to.
func (l *lowering) invoke(s site, catches bool, onThrow func(exception *ir.Value)) *ir.Value {
	b, region := &l.Builder, l.Block().Region()
	function := region.Op()
	for !function.Has(ir.Isolated) {
		function = function.Parent()
	}
	if function.Def() == llvm.FuncDef || !l.ForBackEnd { // Only ksc's own conversion would see to this.
		if function.Attr("personality") == nil {
			function.SetAttr("personality", ir.SymbolAttr(l.supporting(llvm.DefaultPersonality).SymbolName()))
		}
	}
	var clauses []*ir.Value
	if catches {
		clauses = append(clauses, llvm.Zero(b, llvm.Ptr))
	}
	normal, pad := region.AddBlock(), region.AddBlock()
	op := s.describe(llvm.Invoke(b, s.resultType(), s.operands, normal, nil, pad).Op)
	b.AtEnd(pad)
	exception := llvm.Landingpad(b, llvm.StructOf(false, llvm.Ptr, ir.I32), clauses...)
	llvm.LandingpadOp{Op: exception.Op()}.SetCleanup(!catches)
	onThrow(exception)
	b.AtEnd(normal)
	return op.Result()
}

// destroying returns what to do with an exception that only passes through: destroy a list of objects.
func (l *lowering) destroying(alive *ir.Value) func(exception *ir.Value) {
	return func(exception *ir.Value) {
		llvm.CallFunc(&l.Builder, llvm.FuncOp{Op: l.supporting(destroyName)}, alive)
		llvm.Resume(&l.Builder, exception)
	}
}

// cleaningUp makes a call, during which some objects may be alive.
func (l *lowering) cleaningUp(s site, alive *ir.Value) *ir.Value {
	if alive == nil {
		return s.call(&l.Builder)
	}
	if results := l.invoking(s, nil, false, l.destroying(alive)); len(results) > 0 {
		return results[0]
	}
	return nil
}

// catching makes a call that lets no exception out, unless the thread is being cancelled. The message leaves
// the region as an integer, so that a test of it can be decided on the way from a call that returns.
func (l *lowering) catching(s site, alive *ir.Value, onCatch func()) (result, message *ir.Value) {
	b := &l.Builder
	results := l.invoking(s, []*ir.Value{zero(b, ir.I64)}, true, func(exception *ir.Value) {
		ask := siteOf(llvm.FuncOp{Op: l.supporting(messageName)}, llvm.Extract(b, exception, 0))
		var text *ir.Value
		if alive == nil {
			text = ask.call(b)
		} else {
			text = l.invoke(ask, false, l.destroying(alive))
		}
		onCatch()
		if t := s.resultType(); t != nil {
			scf.Yield(b, zero(b, t), asInteger(b, text))
		} else {
			scf.Yield(b, asInteger(b, text))
		}
	})
	if len(results) > 1 {
		result = results[0]
	}
	return result, recast(b, results[len(results)-1], llvm.Ptr)
}
