package foreign

import (
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
)

// Declarations returns an ffi.func or an ffi.global for each thing in [Library.Names] that has a symbol and no obstacle.
// The members of a class C are C_method, C_construct and C_destroy. Further overloads are numbered from f_2.
func (l *Library) Declarations() ir.ModuleOp {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	names := l.Names()
	// A made-up name gives way to all that the library has.
	isOwn, isUsed, isDeclared := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(names.Functions, names.Variables) {
		isOwn[name] = true
	}
	claim := func(wanted string, isMadeUp bool) string {
		name := numbered(wanted, func(name string) bool { return isUsed[name] || isOwn[name] && (isMadeUp || name != wanted) })
		isUsed[name] = true
		return name
	}
	declare := func(name string, functions ...*Function) {
		for _, f := range functions {
			if f != nil && f.Obstacle == "" && f.Symbol != "" && !isDeclared[f.Symbol] {
				isDeclared[f.Symbol] = true
				name := claim(name, f.Class != nil)
				if op := ffi.Func(b, name, f.Type.IR()); name != f.Symbol {
					op.SetSymbol(f.Symbol)
				}
			}
		}
	}
	for _, name := range names.Functions {
		declare(name, l.Functions(name)...)
	}
	for _, name := range names.Types {
		t := l.Type(name)
		declare(name+"_construct", t.Constructors()...)
		declare(name+"_destroy", t.Destructor())
		for _, f := range t.Methods() {
			if f.Class == t {
				declare(name+"_"+f.Name, f)
			}
		}
	}
	for _, name := range names.Variables {
		if v := l.Variable(name); v.Obstacle == "" {
			name := claim(name, false)
			if op := ffi.Global(b, name, v.Type.IR()); name != v.Symbol {
				op.SetSymbol(v.Symbol)
			}
		}
	}
	return module
}
