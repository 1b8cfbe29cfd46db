package ir

// SymbolTable maps names to the symbols of one op with the [HoldsSymbols] trait.
type SymbolTable map[string]*Op

// Symbols returns the symbols directly inside op. Of two with one name it holds the first.
func Symbols(op *Op) SymbolTable {
	table := SymbolTable{}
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
