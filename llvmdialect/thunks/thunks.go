// Package thunks lowers the ffi dialect, by the rules of package abi.
//
// A call is lowered where it stands, so nothing comes between the caller and C, and what is made is
// optimised and inlined like any other code. A record value becomes a struct of numbers. Only a callback,
// the handling of an exception, and a call of the program's own that an exception may leave get functions.
package thunks

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
	"github.com/ksc/ksc/passes"
)

// Options say what the dialect is lowered for.
type Options struct {
	Platform abi.Platform
	// ForBackEnd is for code that ksc itself will compile. It can then tell a library's symbol from the program's own of that name.
	ForBackEnd bool
}

// Convert returns the pass that lowers the ffi dialect in a module.
func Convert(options Options) *passes.Pass {
	return &passes.Pass{
		Name:     "convert-ffi-to-llvm",
		Summary:  "lowers calls of C and C++ to the llvm dialect, by a target's conventions",
		OnModule: true,
		Lowers:   []*ir.Dialect{ffi.Dialect},
		Creates:  []*ir.Dialect{llvm.Dialect, arith.Dialect, cf.Dialect, complex.Dialect, fn.Dialect, memref.Dialect, scf.Dialect},
		New:      func() passes.Runner { return options.lowerModule },
	}
}

// A lowering is the state of the pass in one module.
type lowering struct {
	Options
	*rewrite.Converter
	module ir.ModuleOp
	// symbols has those of the module, as they come and go. The function in hand names declarations, which may be the support's.
	symbols, declarations ir.SymbolTable
	pending               []function

	imports  map[string]bool // The names under which it has declared a library's symbols.
	shapes   map[ffi.RecordType]*shape
	throwers map[string]bool
	support  ir.SymbolTable
	wrappers int

	// The rest is about the function in hand.
	made   []*ir.Op
	frames map[*ir.Block]*frame
	pieces map[*ir.Value][]*ir.Value // Of the structs that it has built.
	alive  map[*ir.Op]*ir.Value      // For a call, the list of objects to destroy if it throws.
}

// A function is an isolated op that is yet to be lowered.
type function struct {
	op           *ir.Op
	declarations ir.SymbolTable
}

func (o Options) lowerModule(root *ir.Op) error {
	module, ok := ir.Is[ir.ModuleOp](root)
	if !ok {
		return root.Errorf("cannot have its ffi lowered alone; run the pass on the module")
	}
	l := &lowering{
		Options: o, module: module, symbols: ir.Symbols(root), imports: map[string]bool{}, shapes: map[ffi.RecordType]*shape{},
		frames: map[*ir.Block]*frame{}, pieces: map[*ir.Value][]*ir.Value{}, alive: map[*ir.Op]*ir.Value{},
	}
	l.Converter = rewrite.NewConverter(l.convertType, l.rules()...)
	enqueue := l.OnCreate
	l.OnCreate = func(op *ir.Op) { l.made = append(l.made, op); enqueue(op) }
	if err := l.survey(); err != nil {
		return err
	}
	for i := 0; i < len(l.pending); i++ {
		if err := l.lowerFunction(l.pending[i]); err != nil {
			return err
		}
	}
	return nil
}

// survey lists the functions, and takes the declarations out of the module to free their names.
func (l *lowering) survey() error {
	declarations := ir.SymbolTable{}
	aside := ir.NewBuilder(ir.NewModule(l.module.Loc()).Body())
	for op := range l.module.Body().Ops() {
		switch {
		case op.Def() == ffi.FuncDef || op.Def() == ffi.GlobalDef:
			aside.Loc = op.Loc()
			declarations[op.SymbolName()] = copySymbol(aside, op)
			delete(l.symbols, op.SymbolName())
			op.Erase()
		case op.Def() == ir.ModuleDef:
			if err := l.lowerModule(op); err != nil {
				return err
			}
		case op.Has(ir.Isolated):
			l.pending = append(l.pending, function{op, declarations})
		case op.Any(func(inner *ir.Op) bool { return inner.Def().Dialect() == ffi.Dialect }):
			return op.Errorf("cannot be lowered here, outside a function")
		}
	}
	return nil
}

// copySymbol makes a symbol like one of another module.
func copySymbol(b *ir.Builder, symbol *ir.Op) *ir.Op {
	op := b.Create(symbol.Def(), nil)
	op.CopyAttrsFrom(symbol)
	for i, r := range symbol.Regions() {
		new(ir.Cloner).Region(op.Regions()[i], r)
	}
	return op
}

func (l *lowering) lowerFunction(f function) error {
	l.declarations, l.made = f.declarations, l.made[:0]
	clear(l.frames)
	clear(l.pieces)
	clear(l.alive)
	if body := f.op.Regions()[0]; body.Arena().MayHoldOp(ffi.ScopeDef) {
		if err := l.lowerScopes(body, nil); err != nil {
			return err
		}
	}
	if err := l.RunAndRetype(f.op); err != nil {
		return err
	}
	// Rules make all the pieces of a record, and the address of a callee, before they know what is wanted.
	for _, op := range slices.Backward(l.made) {
		if op.Block() != nil && len(op.Regions()) == 0 && op.IsRemovable() && !op.IsUsed() {
			op.Erase()
		}
	}
	return nil
}

func (l *lowering) convertType(t ir.Type) ir.Type {
	if record, ok := t.(ffi.RecordType); ok && ffi.IsValue(record) {
		return l.shapeOf(record).lowered
	}
	return t
}

// rule makes a rule of a function that gives an op's results. It sees records as they are.
func rule[T interface{ ~struct{ *ir.Op } }](def *ir.OpDef, lower func(T) ([]*ir.Value, error)) rewrite.Rule {
	return rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error {
		results, err := lower(T{op})
		if err != nil {
			return err
		}
		return c.Replace(op, results...)
	}).Keeping(ffi.IsOwnType)
}

// simpleRule is rule for an op with at most one result, which can always be lowered.
func simpleRule[T ir.Wrapper](lower func(T) *ir.Value) rewrite.Rule {
	var zero T
	return rule(zero.Declaration(), func(op T) ([]*ir.Value, error) { return ir.IfPresent(lower(op)), nil })
}

func (l *lowering) rules() []rewrite.Rule {
	return []rewrite.Rule{
		rule(ffi.SymbolDef, l.lowerSymbol), rule(ffi.AddressDef, l.lowerAddress),
		rule(ffi.CallDef, l.lowerCall), rule(ffi.TryCallDef, l.lowerCall), rule(ffi.CallbackDef, l.lowerCallback),
		simpleRule(l.lowerPack), rule(ffi.UnpackDef, l.lowerUnpack), simpleRule(l.lowerGet), simpleRule(l.lowerSet),
		simpleRule(l.lowerAlloca), simpleRule(l.lowerLoad), simpleRule(l.lowerStore), simpleRule(l.lowerMember),
		simpleRule(l.lowerView), simpleRule(l.lowerData), simpleRule(l.lowerVirtual), simpleRule(l.lowerUpcast),
	}
}

// define adds a symbol to the module. It is placed at the op that needs it, but not in the scope of that op's function.
func (l *lowering) define(build func(b *ir.Builder) *ir.Op) *ir.Op {
	b := ir.NewBuilder(l.module.Body())
	if source := l.Loc.Source(); source != nil {
		b.Loc = source.At(l.Loc.Line(), l.Loc.Column())
	}
	op := build(b)
	l.symbols[op.SymbolName()] = op
	return op
}
