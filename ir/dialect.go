package ir

import (
	"iter"
	"strings"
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
	// VerifyAttr checks an attribute whose name has the dialect's prefix. It is on an op of any
	// dialect, or else on an argument of the function that op is.
	VerifyAttr func(op *Op, attr NamedAttr, isOnArgument bool) *Diagnostic

	bound int    // How many declarations have their types.
	bit   uint64 // In an arena's set of dialects. Two may share one.
}

// These count declarations and dialects, which happens while packages are initialised.
var lastDefID, lastDialectID atomic.Int32

// attrVerifiers lists the dialects that have a VerifyAttr. It too grows while packages are initialised.
var attrVerifiers []*Dialect

// Define completes the declarations of a dialect and returns it.
func Define(d *Dialect) *Dialect {
	if d.VerifyAttr != nil {
		attrVerifiers = append(attrVerifiers, d)
	}
	d.bit = 1 << (lastDialectID.Add(1) % 64)
	count, size := 0, 0
	for def := range d.All() {
		count, size = count+1, size+len(d.Name)+len(".")+len(def.Name)
	}
	var names strings.Builder
	names.Grow(size)
	id := int(lastDefID.Add(int32(count))) - count
	for def := range d.All() {
		start := names.Len()
		names.WriteString(d.Name)
		names.WriteByte('.')
		names.WriteString(def.Name)
		id++
		def.id, def.dialect, def.fullName = id, d, names.String()[start:]
		if def.Terminator != "" {
			def.terminator = d.Op(def.Terminator)
		}
		for i := range def.Operands {
			if def.Operands[i].Count != One {
				def.varyingGroups++
			}
		}
		if d.Constant == nil && def.Traits&ConstantLike != 0 {
			d.Constant = def
		}
	}
	return d
}

// All yields the declarations in order.
func (d *Dialect) All() iter.Seq[*OpDef] {
	return func(yield func(*OpDef) bool) {
		for _, table := range d.Ops {
			for _, def := range table {
				if !yield(def) {
					return
				}
			}
		}
	}
}

// Op returns the declaration of that name, without the dialect's, or nil.
func (d *Dialect) Op(name string) *OpDef {
	for def := range d.All() {
		if def.Name == name {
			return def
		}
	}
	return nil
}

// Bind ties a declaration to its generated type. Only generated code calls it, and in
// the order of the declarations, so the one wanted is the first that is still unbound.
func (d *Dialect) Bind(name string, wrap func(*Op) TypedOp) *OpDef {
	def := d.declaration(d.bound)
	if d.bound++; def == nil || def.Name != name {
		def = d.Op(name) // The generated file is out of date.
	}
	def.wrap = wrap
	return def
}

func (d *Dialect) declaration(position int) *OpDef {
	for _, table := range d.Ops {
		if position < len(table) {
			return table[position]
		}
		position -= len(table)
	}
	return nil
}

// Zero returns the zero value of the op's generated type, to ask which interfaces it has.
func (d *OpDef) Zero() TypedOp { return d.wrap(nil) }
