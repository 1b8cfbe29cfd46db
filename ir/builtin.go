package ir

//go:generate go run ./opgen

// Builtin is the dialect that every other builds on.
var Builtin = Define(&Dialect{Name: "builtin", Ops: [][]*OpDef{{
	{
		Name:    "module",
		Summary: "holds functions and other symbols",
		Attrs: []AttrDef{
			{Name: "sym_name", Kind: StringKind, Optional: true},
			{Name: "sym_visibility", Kind: StringKind, Optional: true},
		},
		Regions: []string{"bodyRegion"},
		Traits:  Isolated | SingleBlock | NoTerminator | Symbol | HoldsSymbols | GraphRegions | AffineScope,
		Format:  "($sym_name^)? attr-dict-with-keyword $bodyRegion",

		DefaultDialect: "builtin",
	},
	{
		Name:     "unrealized_conversion_cast",
		GoName:   "UnrealizedCast",
		Summary:  "stands between two type systems while a lowering is under way",
		Operands: Many(AnyType, "inputs"),
		Results:  Many(AnyType, "outputs"),
		Traits:   Pure,
		Format:   "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
	},
}}})

// Input is a program, or a part of one: a [*Source] or a [ModuleOp].
type Input interface{ isInput() }

func (*Source) isInput()  {}
func (ModuleOp) isInput() {}

// NewModule returns an empty module that is inside no other op.
func NewModule(loc Loc) ModuleOp {
	module := Module(&Builder{Loc: loc, block: NewRegion().AddBlock()})
	module.BodyRegion().AddBlock()
	return module
}

// Body returns the block that holds the module's symbols.
func (op ModuleOp) Body() *Block { return op.BodyRegion().Entry() }

// Clone returns a copy of the module that shares nothing which can change.
func (op ModuleOp) Clone() ModuleOp {
	clone := Module(&Builder{Loc: op.loc, block: NewRegion().AddBlock()})
	new(Cloner).Region(clone.BodyRegion(), op.BodyRegion())
	return clone
}

// AppendCopy puts a copy of a symbol, which uses no value, at the end of the module.
func (op ModuleOp) AppendCopy(symbol *Op) { new(Cloner).op(NewBuilder(op.Body()), symbol) }

// Verify implements [Verifier].
func (op ModuleOp) Verify() error {
	if op.Body() == nil || len(op.Body().Args()) > 0 {
		return op.Errorf("must have one block, with no arguments")
	}
	if err := op.checkDialectAttrs(op.DiscardableAttrs()); err != nil {
		return err
	}
	return nil
}

// Verify implements [Verifier].
func (op UnrealizedCastOp) Verify() error {
	if op.Result() == nil {
		return op.Errorf("must have at least one result")
	}
	return nil
}
