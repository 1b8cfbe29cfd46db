package thunks

import (
	_ "embed"
	"fmt"
	"slices"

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
		op.SetLoc(symbol.Loc())
		op.SymbolUses(func(path []string) {
			if l.support[path[0]].Def().Dialect() == llvm.Dialect {
				l.supporting(path[0])
			}
		})
	})
	return symbol
}

// inRegion builds some blocks in a region of their own, as structured control flow has no room for them.
// The region gives what build returns, from the block where that leaves the builder.
func (l *lowering) inRegion(build func() []*ir.Value) []*ir.Value {
	region := scf.ExecuteRegion(&l.Builder, nil)
	l.Within(region.Body().AddBlock(), func() {
		results := build()
		for _, v := range results {
			region.AddResult(v.Type())
		}
		scf.Yield(&l.Builder, results...)
	})
	return region.Results()
}

// invoke ends the builder's block with a call. It leaves the builder where that returns to, and gives the landing pad too.
func (l *lowering) invoke(s site, catches bool) (result, exception *ir.Value) {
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
	exception = llvm.Landingpad(b, llvm.StructOf(false, llvm.Ptr, ir.I32), clauses...)
	llvm.LandingpadOp{Op: exception.Op()}.SetCleanup(!catches)
	b.AtEnd(normal)
	return op.Result(), exception
}

// callCleanly makes a call, in a region that can have blocks. If that throws, it destroys the objects that are alive.
func (l *lowering) callCleanly(s site, alive *ir.Value) *ir.Value {
	if alive == nil {
		return s.call(&l.Builder)
	}
	result, exception := l.invoke(s, false)
	l.Within(exception.Block(), func() {
		llvm.CallFunc(&l.Builder, llvm.FuncOp{Op: l.supporting(destroyName)}, alive)
		llvm.Resume(&l.Builder, exception)
	})
	return result
}

// passing makes a call that lets exceptions pass, and returns the pieces of its result.
func (l *lowering) passing(s site, alive *ir.Value) []*ir.Value {
	build := func() []*ir.Value { return s.pieces(&l.Builder, l.callCleanly(s, alive)) }
	if alive == nil {
		return build()
	}
	return l.inRegion(build)
}

// catching is passing for a call that lets no exception out, unless the thread is being cancelled. The message and other addresses leave
// its region as integers: where there are only numbers, later passes can take a call that returns round the test of the message.
func (l *lowering) catching(s site, alive *ir.Value, onCatch func()) (pieces []*ir.Value, message *ir.Value) {
	b := &l.Builder
	var types []ir.Type
	results := l.inRegion(func() (returned []*ir.Value) {
		result, exception := l.invoke(s, true)
		returned = s.pieces(b, result)
		types = ir.TypesOf(returned)
		for i, v := range returned {
			if v.Type() == llvm.Ptr {
				returned[i] = asInteger(b, v)
			}
		}
		l.Within(exception.Block(), func() {
			text := l.callCleanly(siteOf(llvm.FuncOp{Op: l.supporting(messageName)}, llvm.Extract(b, exception, 0)), alive)
			onCatch()
			var zeros []*ir.Value
			for _, v := range returned {
				zeros = append(zeros, zero(b, v.Type()))
			}
			scf.Yield(b, append(zeros, asInteger(b, text))...)
		})
		return append(returned, zero(b, ir.I64))
	})
	for i, t := range types {
		pieces = append(pieces, recast(b, results[i], t))
	}
	return pieces, results[len(types)]
}

// replaceMessage gives each user its own address of the message, to keep that out of the way of a call that returns.
func (l *lowering) replaceMessage(result, message *ir.Value) *ir.Value {
	b := l.Builder
	for _, use := range slices.Collect(result.Uses()) {
		b.Before(use.Op())
		use.Set(recast(&b, message, llvm.Ptr))
	}
	return recast(&l.Builder, message, llvm.Ptr)
}
