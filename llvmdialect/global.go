package llvm

import (
	"math/bits"
	"reflect"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

var globalOps = []*ir.OpDef{
	{
		Name: "mlir.global", GoName: "Global",
		Summary: "defines data with a name, or declares it",
		Attrs: ir.SymbolAttrs(
			ir.AttrDef{Name: "global_type", Kind: ir.TypeKind},
			ir.AttrDef{Name: "value", Optional: true},
			ir.Flag("constant"), linkage, alignment, unnamedAddr, visibility,
			ir.AttrDef{Name: "addr_space", Kind: ir.I32Kind, Default: ir.IntegerAttrOf(ir.I32, 0)},
			dsoLocal, threadLocal, optional("section", ir.StringKind), comdat, ir.Flag("externally_initialized"),
			recordsAttr("dbg_exprs", "llvm.di_global_variable_expression"), optional("target_specific_attrs", ir.ArrayKind),
		),
		Regions: []string{"initializer"},
		Traits:  ir.Isolated | ir.Symbol | ir.SingleBlock,
	},
	{
		Name: "mlir.addressof", GoName: "AddressOf", HasOwnBuilder: true,
		Summary: "is the address of a global or a function",
		Attrs:   []ir.AttrDef{{Name: "global_name", Kind: ir.SymbolKind}},
		Results: result(pointer),
		Traits:  ir.Pure,
		Format:  "$global_name attr-dict `:` type($res)",
	},
}

// AddressOf makes a new [AddressOfOp] for a symbol in the default address space.
func AddressOf(b *ir.Builder, globalName string) *ir.Value {
	op := AddressOfOp{b.Create(AddressOfDef, Ptr)}
	op.SetGlobalName(globalName)
	return op.Result()
}

const keptFromC = "ksc.kept_from_c"

// ownAddressOf is [AddressOf] for a function that only ksc's own code will call through the address.
func ownAddressOf(b *ir.Builder, function string) *ir.Value {
	address := AddressOf(b, function)
	address.Op().SetAttr(keptFromC, ir.UnitAttr{})
	return address
}

// IsKeptFromC reports whether the address is of a function, and is known not to be given to C.
func (op AddressOfOp) IsKeptFromC() bool { return op.DiscardableAttrs().Get(keptFromC) != nil }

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
	dsoLocal    = ir.Flag("dso_local")
	threadLocal = ir.Flag("thread_local_")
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

// Verify implements [ir.Verifier].
func (op GlobalOp) Verify() error {
	t, align := op.GlobalType(), op.Alignment()
	text, isString := op.Value().(ir.StringAttr)
	target, isTarget := t.(TargetType)
	switch {
	case !isGlobalType(t) || !isCompatible(t) && !isAggregate(t) && !ir.IsA[FuncType](t):
		return op.Errorf("expects type to be a valid element type for an LLVM global")
	case isString && t != stringType(string(text)):
		return op.Errorf("requires an i8 array type of the length equal to that of the string attribute")
	case isTarget && (!strings.HasPrefix(target.Name, "spirv.") || op.Value() != nil):
		return op.Errorf("cannot have this target extension type, or a value for one")
	case op.Linkage() == Common && op.Value() != nil && !isZero(op.Value()):
		return op.Errorf("expected zero value for 'common' linkage")
	case op.Linkage() == Appending && !ir.IsA[ArrayType](t):
		return op.Errorf("expected array type for 'appending' linkage")
	case op.AddrSpace() < 0:
		return op.Errorf("cannot have a negative address space")
	case op.Attr(alignment.Name) != nil && bits.OnesCount64(uint64(align)) != 1:
		return op.Errorf("alignment attribute is not a power of 2")
	}
	return verifyInModule(op.Op)
}

func isZero(value ir.Attribute) bool {
	switch value := value.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		return ir.BitsOf(value).IsZero()
	case ir.DenseAttr:
		return strings.Trim(value.Bytes(), "\x00") == ""
	case ir.ArrayAttr:
		return lists.All(value.Items(), isZero)
	}
	return false
}

// VerifyRegions implements [ir.RegionVerifier].
func (op GlobalOp) VerifyRegions() error {
	if op.Initializer().Entry() == nil {
		return nil
	}
	if returnedType(op.Initializer()) != op.GlobalType() {
		return op.Errorf("initializer region must return a value of the global's type, '%s'", op.GlobalType())
	}
	if err := verifyEffectless(op.Initializer()); err != nil || op.Value() == nil {
		return err
	}
	return op.Errorf("cannot have both initializer value and region")
}

// returned returns the value of an initializer, or nil if it has none.
func returned(initializer *ir.Region) *ir.Value {
	if block := initializer.Entry(); block != nil {
		if ret, ok := ir.Is[ReturnOp](block.Last()); ok {
			return ret.Arg()
		}
	}
	return nil
}

func returnedType(initializer *ir.Region) ir.Type {
	if v := returned(initializer); v != nil {
		return v.Type()
	}
	return Void
}

func verifyEffectless(initializer *ir.Region) error {
	for op := range initializer.Entry().Ops() {
		if !op.Has(ir.NoMemoryEffect) {
			return op.Errorf("has side effects, which are not allowed in an initializer")
		}
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op GlobalOp) VerifySymbols(symbols ir.SymbolTable) error {
	return verifyComdat(op.Op, op.Comdat(), symbols)
}

// VerifySymbols implements [ir.SymbolUser].
func (op AddressOfOp) VerifySymbols(symbols ir.SymbolTable) error {
	var t ir.Type
	if target := symbols[op.GlobalName()]; target != nil {
		switch target := target.Typed().(type) {
		case FuncOp, IFuncOp:
			return nil
		case GlobalOp:
			t = PointerType{uint32(target.AddrSpace())}
		case AliasOp:
			t = returnedType(target.Initializer())
		}
	}
	switch t {
	case nil:
		return op.Errorf("must reference an 'llvm.mlir.global' or 'llvm.func', and '%s' is neither", op.GlobalName())
	case op.Result().Type():
		return nil
	}
	return op.Errorf("pointer address space must match address space of the referenced global or alias")
}
