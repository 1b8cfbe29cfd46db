package ir

import (
	"slices"
	"sync/atomic"
)

// Dialect is a named family of ops, types and attributes. Make one with [Define].
type Dialect struct {
	Name string
	// Ops holds the declarations, in as many tables as suit the source files.
	Ops [][]*OpDef
	// Constant is the op that holds what this dialect's ops fold to. The default is
	// the dialect's own first op with the [ConstantLike] trait.
	Constant *OpDef
	// Directives are what custom<Name> means in the ops' formats, besides DynamicIndexList.
	Directives []*Directive
	// Enums lists the enums that have a [Enum.Mnemonic].
	Enums []*Enum
	// ParseType reads what follows "!dialect.mnemonic". It returns nil for an unknown mnemonic.
	ParseType func(p *Parser, mnemonic string) Type
	// Records lists the attributes that are lists of fields.
	Records []*RecordDef
	// ParseAttr is like ParseType for any other attribute, which is a [CustomAttr].
	ParseAttr func(p *Parser, mnemonic string) Attribute
}

// lastDefID counts declarations, which happens while packages are initialised.
var lastDefID atomic.Int32

// Define completes the declarations of a dialect and returns it.
func Define(d *Dialect) *Dialect {
	for _, def := range slices.Concat(d.Ops...) {
		def.id, def.dialect, def.fullName = int(lastDefID.Add(1)), d, d.Name+"."+def.Name
		if def.Terminator != "" {
			def.terminator = d.Op(def.Terminator)
		}
		for _, group := range def.Operands {
			if group.Count != One {
				def.varyingGroups++
			}
		}
		if d.Constant == nil && def.Traits&ConstantLike != 0 {
			d.Constant = def
		}
	}
	return d
}

// Op returns the declaration of that name, without the dialect's, or nil.
func (d *Dialect) Op(name string) *OpDef {
	for _, table := range d.Ops {
		for _, def := range table {
			if def.Name == name {
				return def
			}
		}
	}
	return nil
}

// Bind ties a declaration to its generated type. Only generated code calls it.
func (d *Dialect) Bind(name string, wrap func(*Op) TypedOp) *OpDef {
	def := d.Op(name)
	def.wrap = wrap
	_, def.folds = wrap(nil).(Folder)
	return def
}

// Zero returns the zero value of the op's generated type, to ask which interfaces it has.
func (d *OpDef) Zero() TypedOp { return d.wrap(nil) }
