package ir

// SymbolTable maps names to the symbols of one op with the [HoldsSymbols] trait.
type SymbolTable map[string]*Op

// Symbols returns the symbols directly inside op. Of two with one name it holds the first.
func Symbols(op *Op) SymbolTable {
	table := make(SymbolTable, op.Regions()[0].arena.NumValues())
	for symbol := range op.Regions()[0].first.Ops() {
		if name := symbol.SymbolName(); name != "" && table[name] == nil {
			table[name] = symbol
		}
	}
	return table
}

// SymbolName returns the name of an op with the [Symbol] trait, or "".
func (op *Op) SymbolName() string {
	if !op.Has(Symbol) {
		return ""
	}
	name, _ := op.Attr("sym_name").(StringAttr)
	return string(name)
}

// IsPrivate reports whether a symbol is hidden from everything outside its symbol table.
func (op *Op) IsPrivate() bool { return op.Attr("sym_visibility") == StringAttr("private") }

// SymbolAttrs declares the attributes of an op with the [Symbol] trait, then others.
func SymbolAttrs(others ...AttrDef) []AttrDef {
	return append([]AttrDef{
		{Name: "sym_name", Kind: StringKind},
		{Name: "sym_visibility", Kind: StringKind, Optional: true},
	}, others...)
}

// FunctionAttrs declares the attributes of every [Function], then others.
func FunctionAttrs(others ...AttrDef) []AttrDef {
	return SymbolAttrs(append([]AttrDef{
		{Name: "function_type", Kind: TypeKind},
		{Name: "arg_attrs", Kind: ArrayKind, Optional: true},
		{Name: "res_attrs", Kind: ArrayKind, Optional: true},
		Flag("no_inline"),
	}, others...)...)
}

// SymbolUses visits each symbol that the op's own attributes name, however deep in arrays
// and dictionaries. A path starts in the nearest symbol table, and lasts only for the call.
func (op *Op) SymbolUses(visit func(path []string)) {
	visitSymbols(op.attr, visit)
	if op.extra != nil {
		for _, a := range op.extra.attrs {
			visitSymbols(a, visit)
		}
		visitSymbols(op.extra.discardable, visit)
	}
}

func visitSymbols(a Attribute, visit func(path []string)) {
	switch a := a.(type) {
	case SymbolAttr:
		visit([]string{string(a)})
	case NestedSymbolAttr:
		visit(a.Items())
	case ArrayAttr:
		for _, item := range a.Items() {
			visitSymbols(item, visit)
		}
	case DictAttr:
		for _, entry := range a.Entries() {
			visitSymbols(entry.Value, visit)
		}
	}
}
