// Package symbols holds the interprocedural passes that need a whole module: [DeadSymbols] erases
// unused functions and globals, and [Specialize] propagates constant arguments and sizes into private functions.
package symbols

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// DeadSymbols erases the private symbols that nothing else leads to, in nested modules too.
var DeadSymbols = &passes.Pass{
	Name: "symbol-dce", Summary: "remove private symbols that nothing refers to", OnModule: true,
	New: func() passes.Runner {
		return func(module *ir.Op) error {
			EraseDead(module, func(*ir.Op) bool { return true })
			return nil
		}
	},
}

// EraseDead erases those private symbols of a module that nothing else leads to and
// that mayErase accepts.
func EraseDead(module *ir.Op, mayErase func(*ir.Op) bool) {
	l := liveness{live: map[*ir.Op]bool{}, tables: map[*ir.Op]ir.SymbolTable{}, mayErase: mayErase}
	l.keep(module)
	for len(l.pending) > 0 {
		op := lists.Pop(&l.pending)
		l.visit(op)
	}
	l.sweep(module)
}

type liveness struct {
	live     map[*ir.Op]bool
	pending  []*ir.Op
	tables   map[*ir.Op]ir.SymbolTable
	mayErase func(*ir.Op) bool
}

func (l *liveness) keep(op *ir.Op) {
	if !l.live[op] {
		l.live[op], l.pending = true, append(l.pending, op)
	}
}

// visit keeps what op refers to, and what it holds apart from private symbols.
func (l *liveness) visit(op *ir.Op) {
	follow := func(user *ir.Op) { user.SymbolUses(func(path []string) { l.resolve(op.Parent(), path) }) }
	follow(op)
	for _, r := range op.Regions() {
		if !op.Has(ir.HoldsSymbols) {
			r.Walk(follow)
			continue
		}
		for block := range r.Blocks() {
			for inner := range block.Ops() {
				if inner.SymbolName() == "" || !inner.IsPrivate() || inner.IsUsed() || !l.mayErase(inner) {
					l.keep(inner)
				}
			}
		}
	}
}

func (l *liveness) resolve(scope *ir.Op, path []string) {
	for _, name := range path {
		if scope == nil || !scope.Has(ir.HoldsSymbols) {
			return
		}
		if l.tables[scope] == nil {
			l.tables[scope] = ir.Symbols(scope)
		}
		if scope = l.tables[scope][name]; scope != nil {
			l.keep(scope)
		}
	}
}

func (l *liveness) sweep(module *ir.Op) {
	for block := range module.Regions()[0].Blocks() {
		for op := range block.Ops() {
			if !l.live[op] {
				op.Erase()
			} else if op.Has(ir.HoldsSymbols) {
				l.sweep(op)
			}
		}
	}
}
