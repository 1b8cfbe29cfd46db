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
			ir.Flag("dso_local"), ir.Flag("thread_local_"), optional("section", ir.StringKind),
		),
		Regions: []string{"initializer"},
		Traits:  ir.Isolated | ir.Symbol,
	},
	{
		Name: "mlir.addressof", GoName: "AddressOf",
		Summary: "is the address of a global or a function",
		Attrs:   []ir.AttrDef{{Name: "global_name", Kind: ir.SymbolKind}},
		Results: ir.Values(ir.Constraint{Only: Ptr}, "res"),
		Traits:  ir.Pure,
		Format:  "$global_name attr-dict `:` type($res)",
	},
	structors("GlobalCtors", "ctors", "lists functions that run before the program"),
	structors("GlobalDtors", "dtors", "lists functions that run after the program"),
}

func structors(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "mlir.global_" + name, GoName: goName, Summary: summary,
		Attrs:  attrs(arrayAttr(name, "symbols", is[ir.SymbolAttr]), arrayAttr("priorities", "integers", is[ir.IntegerAttr]), required("data", ir.ArrayKind)),
		Format: "`" + name + "` `=` $" + name + " `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
	}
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
	ExternWeak
	Common
	AvailableExternally
	Appending
)

// IsLocal reports whether other objects cannot see the symbol.
func (l Linkage) IsLocal() bool { return l == Internal || l == Private }

// IsWeak reports whether the symbol gives way to another definition of its name.
func (l Linkage) IsWeak() bool { return l >= Weak && l <= Common }

var linkages = &ir.Enum{
	Go: reflect.TypeFor[Linkage](), Mnemonic: "llvm.linkage",
	Cases: []string{"external", "internal", "private", "weak", "weak_odr", "linkonce", "linkonce_odr",
		"extern_weak", "common", "available_externally", "appending"},
}

// Visibility says whether a symbol can be seen or replaced from outside its shared object.
type Visibility uint32

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

var visibilities = &ir.Enum{Go: reflect.TypeFor[Visibility](), Storage: ir.I64, Cases: []string{"default", "hidden", "protected"}}

var unnamedAddrs = &ir.Enum{
	Go: reflect.TypeFor[uint32](), Storage: ir.I64,
	Cases: []string{"none", "local_unnamed_addr", "unnamed_addr"},
}

var (
	linkage     = linkages.Defaulted("linkage", uint32(External))
	unnamedAddr = unnamedAddrs.Defaulted("unnamed_addr", 0)
	visibility  = visibilities.Defaulted("visibility_", 0)
)

func stringType(text string) ir.Type { return ArrayOf(int64(len(text)), ir.I8) }

// IsDeclaration reports whether the data is in another object.
func (op GlobalOp) IsDeclaration() bool {
	return op.Value() == nil && op.Initializer().Entry() == nil && (op.Linkage() == External || op.Linkage() == ExternWeak)
}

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
	return verifyAlignment(op.Op, op.Alignment())
}

// VerifySymbols implements [ir.SymbolUser].
func (op AddressOfOp) VerifySymbols(symbols ir.SymbolTable) error {
	if target := symbols[op.GlobalName()]; target == nil || target.Def() != GlobalDef && target.Def() != FuncDef {
		return op.Errorf("must reference an 'llvm.mlir.global' or 'llvm.func', and '%s' is neither", op.GlobalName())
	}
	return nil
}
