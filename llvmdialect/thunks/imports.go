package thunks

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

func (l *lowering) lowerSymbol(op ffi.SymbolOp) ([]*ir.Value, error) {
	address, err := l.addressOf(op.Op, op.Symbol())
	return []*ir.Value{address}, err
}

func (l *lowering) lowerAddress(op ffi.AddressOp) ([]*ir.Value, error) {
	address, err := l.addressOfDeclared(op.Op, op.Declared())
	return []*ir.Value{address}, err
}

func (l *lowering) addressOfDeclared(user *ir.Op, name string) (*ir.Value, error) {
	return l.addressOf(user, ffi.ExportedName(l.declarations[name]))
}

// addressOf returns the address of what a library exports. Until a call gives that a type, it is declared as data.
func (l *lowering) addressOf(user *ir.Op, name string) (*ir.Value, error) {
	if l.ForBackEnd {
		name = llvm.LibmPrefix + name
	}
	symbol := l.symbols[name]
	if symbol == nil {
		l.imports[name] = true
		symbol = l.define(func(b *ir.Builder) *ir.Op {
			if t, ok := standardType(name); ok {
				return llvm.Func(b, name, t).Op
			}
			return llvm.Global(b, name, llvm.ArrayOf(0, ir.I8)).Op
		})
	}
	switch own := symbol.Typed().(type) {
	case fn.FuncOp:
		if own.Body().Entry() == nil {
			return l.Cast(fn.Constant(&l.Builder, own.Type(), name), llvm.Ptr), nil
		}
	case llvm.FuncOp:
		if own.Body().Entry() == nil {
			return llvm.AddressOf(&l.Builder, name), nil
		}
	case llvm.GlobalOp:
		if own.IsDeclaration() && own.AddrSpace() == 0 {
			return llvm.AddressOf(&l.Builder, name), nil
		}
	}
	return nil, user.Errorf("needs a library's '%s', but the module has its own, which only ksc's back end could tell from that", name).
		Notef(symbol.Loc(), "the module's is here")
}

// standardType returns the type of a function that later lowerings may call, and would not declare again.
func standardType(name string) (_ llvm.FuncType, ok bool) {
	of := func(result ir.Type, params ...ir.Type) (llvm.FuncType, bool) {
		return llvm.FuncOf(result, params, false), true
	}
	switch name {
	case "malloc":
		return of(llvm.Ptr, ir.I64)
	case "free", "puts":
		return of(llvm.Void, llvm.Ptr)
	case "abort":
		return of(llvm.Void)
	}
	name = strings.TrimPrefix(name, llvm.LibmPrefix)
	for def := range math.Dialect.All() {
		switch suffix, isNamed := strings.CutPrefix(name, def.Library); {
		case !isNamed || def.Library == "":
		case suffix == "":
			return of(ir.F64, slices.Repeat([]ir.Type{ir.F64}, len(def.Operands))...)
		case suffix == "f":
			return of(ir.F32, slices.Repeat([]ir.Type{ir.F32}, len(def.Operands))...)
		}
	}
	return llvm.FuncType{}, false
}

// directName returns the name by which an address can be called as f, or "" if it is none, or is declared in another way.
func (l *lowering) directName(address *ir.Value, f *abi.Function) string {
	op, ok := ir.DefinedBy[llvm.AddressOfOp](address)
	if !ok {
		return ""
	}
	name := op.GlobalName()
	var named ir.ArrayAttr
	if f.ArgAttrs.Len() > 0 {
		named.List = ir.ListOf(f.ArgAttrs.Items()[:f.Type.Params.Len()]...)
	}
	if data := l.symbols[name]; l.imports[name] && data.Def() == llvm.GlobalDef {
		l.define(func(b *ir.Builder) *ir.Op {
			b.Before(data)
			return setPassing(llvm.Func(b, name, f.Type).Op, named, f.ResAttrs)
		})
		data.Erase()
	}
	if callee, ok := ir.Is[llvm.FuncOp](l.symbols[name]); ok && callee.Type() == f.Type && callee.CConv() == llvm.CCC &&
		callee.ArgAttrs() == named && callee.ResAttrs() == f.ResAttrs {
		return name
	}
	return ""
}

// setPassing gives a function or a call the attributes of its parameters and its result.
func setPassing(op *ir.Op, arguments, results ir.ArrayAttr) *ir.Op {
	if arguments.Len() > 0 {
		op.SetAttr("arg_attrs", arguments)
	}
	if results.Len() > 0 {
		op.SetAttr("res_attrs", results)
	}
	return op
}
