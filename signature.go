package ksc

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// Signature is what it takes to call a function, in the types that it had before any pass.
type Signature struct {
	Loc             ir.Loc
	Inputs, Results []ir.Type
	// IsDefined is false for a declaration. IsPlain says that it is called as C would call it,
	// and is not variadic.
	IsDefined, IsPlain bool
}

// AddSignatures notes the functions that a unit declares, and those that it defines in public.
// A definition takes the place of a declaration.
func AddSignatures(to map[string]Signature, unit *passes.Unit) {
	isDefined := make(map[*ir.Op]bool, len(unit.Functions))
	for _, f := range unit.Functions {
		isDefined[f.Op] = true
	}
	for op := range unit.Module.Body().Ops() {
		function, ok := op.Typed().(ir.Function)
		if !ok || len(op.Regions()) == 0 {
			continue
		}
		s := Signature{Loc: op.Loc(), IsDefined: isDefined[op], IsPlain: llvm.IsPlainC(op)}
		if s.Inputs, s.Results = function.Signature(); s.IsDefined && !op.IsPrivate() || !s.IsDefined && !to[op.SymbolName()].IsDefined {
			to[op.SymbolName()] = s
		}
	}
}
