package ffi

import (
	"cmp"
	"strings"

	"github.com/ksc/ksc/ir"
)

var (
	exportedAs = ir.AttrDef{Name: "symbol", Kind: ir.StringKind, Optional: true}
	address    = ir.Values(pointer, "address")
)

var symbolOps = []*ir.OpDef{
	{
		Name:    "func",
		Summary: "declares a function that a library exports, under its name or else as 'symbol'",
		Attrs:   ir.SymbolAttrs(signature, exportedAs),
		Traits:  ir.Symbol,
		Format:  "$sym_name `` custom<Signature>($signature) (`symbol` $symbol^)? attr-dict",
	},
	{
		Name:    "global",
		Summary: "declares a variable that a library exports, under its name or else as 'symbol'",
		Attrs:   ir.SymbolAttrs(dataType, exportedAs),
		Traits:  ir.Symbol,
		Format:  "$sym_name `:` $type (`symbol` $symbol^)? attr-dict",
	},
	{
		Name:    "address",
		Summary: "is the address of a declared function or variable",
		Attrs:   []ir.AttrDef{{Name: "declared", Kind: ir.SymbolKind}},
		Results: address,
		Traits:  ir.Pure,
		Format:  "$declared attr-dict `:` type($address)",
	},
	{
		Name: "symbol", HasOwnBuilder: true,
		Summary: "is the address of what a library exports, with no declaration",
		Attrs:   []ir.AttrDef{{Name: "symbol", Kind: ir.StringKind}},
		Results: address,
		Traits:  ir.Pure,
		Format:  "$symbol attr-dict `:` type($address)",
	},
}

// Symbol makes the address of a library's function or variable. A call of it is direct.
func Symbol(b *ir.Builder, pointerType ir.Type, name string) *ir.Value {
	op := SymbolOp{b.Create(SymbolDef, pointerType)}
	op.SetSymbol(name)
	return op.Result()
}

// ExportedName returns the name by which a library knows an ffi.func or an ffi.global.
func ExportedName(declaration *ir.Op) string {
	symbol, _ := declaration.Attr(exportedAs.Name).(ir.StringAttr)
	return cmp.Or(string(symbol), declaration.SymbolName())
}

// reservedPrefix starts the names of the compiler's own symbols.
const reservedPrefix = "ksc."

func verifyExportedName(op *ir.Op, name string) error {
	switch {
	case name == "" || strings.ContainsRune(name, 0):
		return op.Errorf("cannot name the symbol %q", name)
	case strings.HasPrefix(name, reservedPrefix) || strings.HasPrefix(name, "llvm."):
		return op.Errorf("cannot name the symbol %q, as such names are the compiler's own", name)
	}
	return nil
}

func verifyDeclaration(op *ir.Op, t ir.Type) error {
	return cmp.Or(verifyType(op, t), verifyExportedName(op, ExportedName(op)))
}

// Type returns the function's signature.
func (op FuncOp) Type() SignatureType { return op.Signature().(SignatureType) }

// Verify implements [ir.Verifier].
func (op FuncOp) Verify() error { return verifyDeclaration(op.Op, op.Signature()) }

// Verify implements [ir.Verifier].
func (op GlobalOp) Verify() error { return verifyDeclaration(op.Op, op.Type()) }

// Verify implements [ir.Verifier].
func (op SymbolOp) Verify() error { return verifyExportedName(op.Op, op.Symbol()) }

// VerifySymbols implements [ir.SymbolUser].
func (op AddressOp) VerifySymbols(symbols ir.SymbolTable) error {
	if target := symbols[op.Declared()]; target == nil || target.Def() != FuncDef && target.Def() != GlobalDef {
		return op.Errorf("%q is neither an 'ffi.func' nor an 'ffi.global'", op.Declared())
	}
	return nil
}

// declared returns the signature of a function that op names.
func declared(op *ir.Op, symbols ir.SymbolTable, name string) (SignatureType, error) {
	function, ok := ir.Is[FuncOp](symbols[name])
	if !ok {
		return SignatureType{}, op.Errorf("%q is not an 'ffi.func'", name)
	}
	return function.Type(), nil
}
