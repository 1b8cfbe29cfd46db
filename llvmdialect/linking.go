package llvm

import (
	"reflect"

	"github.com/ksc/ksc/ir"
)

var (
	comdat      = ir.AttrDef{Name: "comdat", Optional: true, Summary: "a symbol reference", Accepts: isSymbolRef}
	comdatKinds = &ir.Enum{Go: reflect.TypeFor[uint32](), Storage: ir.I64, Cases: []string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}}
)

func isSymbolRef(a ir.Attribute) bool {
	return ir.IsAttr[ir.SymbolAttr](a) || ir.IsAttr[ir.NestedSymbolAttr](a)
}

// linkingOps speak to the linker, or name what only it can place.
var linkingOps = []*ir.OpDef{
	structors("GlobalCtors", "ctors", "lists functions that run before the program"),
	structors("GlobalDtors", "dtors", "lists functions that run after the program"),
	{
		Name: "mlir.alias", GoName: "Alias",
		Summary: "is another name for the address that its region returns",
		Attrs:   ir.SymbolAttrs(required("alias_type", ir.TypeKind), linkage, unnamedAddr, visibility, dsoLocal, threadLocal),
		Regions: []string{"initializer"},
		Traits:  ir.Isolated | ir.Symbol | ir.SingleBlock,
	},
	{
		Name: "mlir.ifunc", GoName: "IFunc",
		Summary: "is a function that another chooses when the program is loaded",
		Attrs: ir.SymbolAttrs(required("i_func_type", ir.TypeKind), required("resolver", ir.SymbolKind), required("resolver_type", ir.TypeKind),
			linkage, unnamedAddr, visibility, dsoLocal, ir.AttrDef{Name: "address_space", Kind: ir.I32Kind, Default: ir.ZeroOf(ir.I32)}),
		Traits: ir.Symbol,
		Format: "custom<Linkage>($linkage) ($visibility_^)? ($unnamed_addr^)? $sym_name `:` $i_func_type `,` $resolver_type $resolver attr-dict",
	},
	{
		Name:    "comdat",
		Summary: "holds groups of symbols of which the linker keeps one copy",
		Attrs:   ir.SymbolAttrs(),
		Regions: []string{"body"},
		Traits:  ir.Symbol | ir.HoldsSymbols | ir.SingleBlock | ir.NoTerminator,
		Format:  "$sym_name $body attr-dict",
	},
	{
		Name:    "comdat_selector",
		Summary: "names such a group, and says how the copy is chosen",
		Attrs:   ir.SymbolAttrs(comdatKinds.Required("comdat")),
		Traits:  ir.Symbol,
		Format:  "$sym_name $comdat attr-dict",
	},
	{
		Name:    "linker_options",
		Summary: "passes options to the linker",
		Attrs:   attrs(arrayAttr("options", "strings", ir.IsAttr[ir.StringAttr])),
		Format:  "$options attr-dict",
	},
	{
		Name:    "module_flags",
		Summary: "gives facts about the module, and how to merge them with another's",
		Attrs:   attrs(arrayAttr("flags", "module flags", func(a ir.Attribute) bool { return isRecord(a, "llvm.mlir.module_flag") })),
		Format:  "$flags attr-dict",
	},
	{
		Name: "dso_local_equivalent", GoName: "DSOLocalEquivalent",
		Summary: "is an address in this shared object that acts as a function's",
		Attrs:   attrs(required("function_name", ir.SymbolKind)),
		Results: result(pointer),
		Traits:  ir.Pure,
		Format:  "$function_name attr-dict `:` type($res)",
	},
	{
		Name: "blockaddress", GoName: "BlockAddress",
		Summary: "is the address of a tagged block",
		Attrs:   attrs(recordAttr("block_addr", "llvm.blockaddress")),
		Results: result(pointer),
		Traits:  ir.Pure,
		Format:  "custom<BlockAddress>($block_addr) attr-dict `:` type($res)",
	},
	{
		Name: "blocktag", GoName: "BlockTag",
		Summary: "gives its block a number, by which its address may be taken",
		Attrs:   attrs(recordAttr("tag", "llvm.blocktag")),
		Traits:  ir.NoDuplicate,
		Format:  "custom<BlockTag>($tag) attr-dict",
	},
}

var linkageDirective = &ir.Directive{
	Name: "Linkage",
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) {
		if p.AtEnum(linkages) {
			args.SetAttr(0, p.Enum(linkages))
		}
	},
	Print: func(p *ir.Printer, args ir.DirectiveArgs) { p.Enum(args.Attr(0).(ir.EnumAttr)) },
}

func structors(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "mlir.global_" + name, GoName: goName, Summary: summary,
		Attrs: attrs(arrayAttr(name, "symbols", ir.IsAttr[ir.SymbolAttr]), arrayAttr("priorities", "integers", ir.IsAttr[ir.IntegerAttr]),
			arrayAttr("data", "symbols or #llvm.zero", func(a ir.Attribute) bool { return ir.IsAttr[ir.SymbolAttr](a) || isRecord(a, "llvm.zero") })),
		Format: "`" + name + "` `=` $" + name + " `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
	}
}

func verifyStructors(op *ir.Op, symbols ir.SymbolTable, functions, priorities, data ir.ArrayAttr) error {
	if functions.Len() != priorities.Len() || functions.Len() != data.Len() {
		return op.Errorf("must have the same number of functions, priorities and data")
	}
	for _, name := range functions.Items() {
		if f, ok := ir.Is[FuncOp](symbols[string(name.(ir.SymbolAttr))]); !ok || f.Body().Entry() == nil {
			return op.Errorf("'%s' does not reference an 'llvm.func' with a definition", name)
		}
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op GlobalCtorsOp) VerifySymbols(symbols ir.SymbolTable) error {
	return verifyStructors(op.Op, symbols, op.Ctors(), op.Priorities(), op.Data())
}

// VerifySymbols implements [ir.SymbolUser].
func (op GlobalDtorsOp) VerifySymbols(symbols ir.SymbolTable) error {
	return verifyStructors(op.Op, symbols, op.Dtors(), op.Priorities(), op.Data())
}

// verifyIndirectLinkage checks the linkage of a symbol that stands for another.
func verifyIndirectLinkage(op *ir.Op, l Linkage) error {
	if l == Appending || l == Common || l == ExternWeak || l == AvailableExternally && op.Def() == IFuncDef {
		return op.Errorf("cannot have '%s' linkage", linkages.Cases[l])
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op AliasOp) VerifyRegions() error {
	if !isGlobalType(op.AliasType()) {
		return op.Errorf("expects type to be a valid element type for an LLVM global alias")
	}
	if err := verifyIndirectLinkage(op.Op, op.Linkage()); err != nil {
		return err
	}
	if !ir.IsA[PointerType](returnedType(op.Initializer())) {
		return op.Errorf("initializer region must always return a pointer")
	}
	return verifyEffectless(op.Initializer())
}

// Signature returns what a call to the op passes and gets.
func (op IFuncOp) Signature() (inputs, results []ir.Type) {
	t, _ := op.IFuncType().(FuncType)
	return t.Params.Items(), t.Results.Items()
}

// IsVariadic implements [ir.VariadicFunction].
func (op IFuncOp) IsVariadic() bool {
	t, _ := op.IFuncType().(FuncType)
	return t.Variadic
}

// Verify implements [ir.Verifier].
func (op IFuncOp) Verify() error { return verifyIndirectLinkage(op.Op, op.Linkage()) }

// VerifySymbols implements [ir.SymbolUser].
func (op IFuncOp) VerifySymbols(symbols ir.SymbolTable) error {
	target := symbols[op.Resolver()]
	for range len(symbols) { // Aliases may go round in a circle.
		alias, ok := ir.Is[AliasOp](target)
		if !ok {
			break
		}
		address, ok := ir.DefinedBy[AddressOfOp](returned(alias.Initializer()))
		if !ok {
			return nil // As in MLIR, a computed address is not followed.
		}
		target = symbols[address.GlobalName()]
	}
	switch resolver, ok := ir.Is[FuncOp](target); {
	case !ok:
		return op.Errorf("must have a function resolver")
	case resolver.Body().Entry() == nil || resolver.Linkage() == AvailableExternally:
		return op.Errorf("resolver must be a definition")
	case !ir.IsA[PointerType](resolver.Type().Result()):
		return op.Errorf("resolver must return a pointer")
	case op.ResolverType() != PointerType{uint32(op.AddressSpace())}:
		return op.Errorf("resolver has incorrect type")
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op ComdatOp) VerifyRegions() error {
	for inner := range op.Body().Entry().Ops() {
		if inner.Def() != ComdatSelectorDef {
			return inner.Errorf("is in a comdat region, where only comdat selector symbols can appear")
		}
	}
	return nil
}

func verifyComdat(op *ir.Op, reference ir.Attribute, symbols ir.SymbolTable) error {
	if reference == nil {
		return nil
	}
	if path, _ := reference.(ir.NestedSymbolAttr); path.Len() == 2 {
		if table, ok := ir.Is[ComdatOp](symbols[path.Items()[0]]); ok {
			for selector := range table.Body().Entry().Ops() {
				if selector.SymbolName() == path.Items()[1] {
					return nil
				}
			}
		}
	}
	return op.Errorf("expected comdat symbol")
}

func verifyInModule(op *ir.Op) error {
	if parent := op.Parent(); parent != nil && !parent.Has(ir.HoldsSymbols|ir.Isolated) {
		return op.Errorf("must appear at the module level")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op LinkerOptionsOp) Verify() error { return verifyInModule(op.Op) }

// Verify implements [ir.Verifier].
func (op ModuleFlagsOp) Verify() error { return verifyInModule(op.Op) }

// VerifySymbols implements [ir.SymbolUser].
func (op DSOLocalEquivalentOp) VerifySymbols(symbols ir.SymbolTable) error {
	target := symbols[op.FunctionName()]
	switch {
	case target == nil || target.Def() != FuncDef && target.Def() != AliasDef:
		return op.Errorf("must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'")
	case target.Def() == AliasDef && !ir.IsA[FuncType](AliasOp{target}.AliasType()):
		return op.Errorf("must reference an alias to a function")
	case target.Def() == FuncDef && FuncOp{target}.Linkage() == ExternWeak:
		return op.Errorf("target function with 'extern_weak' linkage not allowed")
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op BlockAddressOp) VerifySymbols(symbols ir.SymbolTable) error {
	address, found := op.BlockAddr().(ir.RecordAttr), false
	if f, ok := ir.Is[FuncOp](symbols[string(address.Get("function").(ir.SymbolAttr))]); ok {
		f.Body().Walk(func(inner *ir.Op) {
			found = found || inner.Def() == BlockTagDef && inner.AttrAt(0) == address.Get("tag")
		})
	}
	if !found {
		return op.Errorf("expects an existing block label target in the referenced function")
	}
	return nil
}
