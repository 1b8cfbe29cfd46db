package llvm

import (
	"encoding/binary"
	"reflect"

	"github.com/ksc/ksc/ir"
)

var globalOps = []*ir.OpDef{
	{
		Name: "mlir.global", GoName: "Global",
		Summary: "defines data with a name, or declares it",
		Attrs: ir.SymbolAttrs(
			ir.AttrDef{Name: "global_type", Kind: ir.TypeKind},
			ir.AttrDef{Name: "value", Optional: true},
			ir.Flag("constant"), linkage, alignment, unnamedAddr, visibility,
			ir.AttrDef{Name: "addr_space", Kind: ir.I32Kind, Optional: true},
		),
		Regions: []string{"initializer"},
		Traits:  ir.Isolated | ir.Symbol,
	},
	{
		Name: "mlir.addressof", GoName: "AddressOf",
		Summary: "is the address of a global or a function",
		Attrs:   []ir.AttrDef{{Name: "global_name", Kind: ir.SymbolKind}},
		Results: ir.Values(pointer, "res"),
		Traits:  ir.Pure,
		Format:  "$global_name attr-dict `:` type($res)",
	},
}

// Linkage says which other objects can see a symbol, and whether they can replace it.
type Linkage uint32

// The linkages.
const (
	External Linkage = iota
	Internal
	Private
	Weak
	WeakODR
	LinkOnce
	LinkOnceODR
)

// IsLocal reports whether other objects cannot see the symbol.
func (l Linkage) IsLocal() bool { return l == Internal || l == Private }

// IsWeak reports whether the symbol gives way to another definition of its name.
func (l Linkage) IsWeak() bool { return l >= Weak }

var linkages = &ir.Enum{
	Go: reflect.TypeFor[Linkage](), Mnemonic: "llvm.linkage",
	Cases: []string{"external", "internal", "private", "weak", "weak_odr", "linkonce", "linkonce_odr"},
}

var unnamedAddrs = &ir.Enum{
	Go: reflect.TypeFor[uint32](), Storage: ir.I64,
	Cases: []string{"none", "local_unnamed_addr", "unnamed_addr"},
}

var (
	linkage     = linkages.Defaulted("linkage", uint32(External))
	unnamedAddr = unnamedAddrs.Defaulted("unnamed_addr", 0)
	visibility  = onlyDefault("visibility_", "default")
)

func stringType(text string) ir.Type { return ArrayOf(int64(len(text)), ir.I8) }

// IsDeclaration reports whether the data is in another object.
func (op GlobalOp) IsDeclaration() bool { return op.Value() == nil && op.Linkage() == External }

// Layout returns the room that the data takes.
func (op GlobalOp) Layout() ir.Layout {
	layout, _ := layoutOf(op.GlobalType())
	return ir.Layout{Size: layout.Size, Align: max(layout.Align, op.Alignment())}
}

// Bytes returns the initial contents, or nil if the op gives none.
func (op GlobalOp) Bytes() []byte {
	var bits uint64
	switch value := op.Value().(type) {
	case ir.StringAttr:
		return []byte(value)
	case ir.IntegerAttr:
		bits = value.Int().Unsigned()
	case ir.FloatAttr:
		bits = value.Bits()
	default:
		return nil
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:op.Layout().Size]
}

// Verify implements [ir.Verifier].
func (op GlobalOp) Verify() error {
	t := op.GlobalType()
	valueType := t
	switch value := op.Value().(type) {
	case nil:
	case ir.StringAttr:
		valueType = stringType(string(value))
	case ir.IntegerAttr, ir.FloatAttr:
		valueType = ConvertType(value.(ir.TypedAttr).Type())
	default:
		return op.Errorf("value must be a string, an integer or a float")
	}
	switch {
	case valueType != t:
		return op.Errorf("has type '%s', but its value has type '%s'", t, valueType)
	case op.Initializer().Entry() != nil:
		return op.Errorf("with an initializer region is not supported")
	case op.AddrSpace() != 0:
		return op.Errorf("must be in address space 0")
	}
	if err := verifySized(op.Op, t); err != nil {
		return err
	}
	return verifyAlignment(op.Op, op.Alignment())
}

// VerifySymbols implements [ir.SymbolUser].
func (op AddressOfOp) VerifySymbols(symbols ir.SymbolTable) error {
	if target := symbols[op.GlobalName()]; target == nil || target.Def() != GlobalDef && target.Def() != FuncDef {
		return op.Errorf("must reference an 'llvm.mlir.global' or 'llvm.func', and '%s' is neither", op.GlobalName())
	}
	return nil
}
