// Package vector is MLIR's vector dialect, as far as printing.
package vector

import (
	"reflect"

	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Punctuation is what a print op writes after its value.
type Punctuation uint32

// The kinds of punctuation.
const (
	NoPunctuation Punctuation = iota
	NewLine
	Comma
	Open
	Close
)

var punctuation = &ir.Enum{
	Go: reflect.TypeFor[Punctuation](), Mnemonic: "vector.punctuation",
	Cases: []string{"no_punctuation", "newline", "comma", "open", "close"},
}

var printable = ir.Constraint{Summary: "a number or a vector", Accepts: func(t ir.Type) bool {
	return ir.IntegerWidth(t) > 0 || ir.IsA[ir.FloatType](t) || ir.IsA[ir.VectorType](t)
}}

// Dialect is the vector dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "vector", Enums: []*ir.Enum{punctuation}, Ops: [][]*ir.OpDef{{
	{
		Name:     "print",
		Summary:  "writes a value and some punctuation, or a string, to standard output",
		Operands: ir.Maybe(printable, "source"),
		Attrs: []ir.AttrDef{
			punctuation.Defaulted("punctuation", uint32(NewLine)),
			{Name: "stringLiteral", Kind: ir.StringKind, Optional: true},
		},
		Format: "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
	},
}}})

// PrintsString reports whether the op has a string, which may be empty.
func (op PrintOp) PrintsString() bool { return op.Attr("stringLiteral") != nil }

// Verify implements [ir.Verifier].
func (op PrintOp) Verify() error {
	if op.PrintsString() && (op.Source() != nil || op.Punctuation() != NewLine) {
		return op.Errorf("cannot have a value or punctuation as well as a string")
	}
	return nil
}
