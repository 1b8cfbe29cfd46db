// Package ub is MLIR's dialect of undefined behaviour.
//
// Its poison op stands for a value that may be anything, such as that of a variable which was never set.
package ub

import "github.com/ksc/ksc/ir"

//go:generate go run ../../ir/opgen

// Dialect is the ub dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "ub", ParseAttr: parseAttr, Ops: [][]*ir.OpDef{{
	{
		Name:    "poison",
		Summary: "is a value that must not decide anything",
		Attrs: []ir.AttrDef{{
			Name: "value", Default: PoisonAttr{}, Summary: "a #ub.poison",
			Accepts: func(a ir.Attribute) bool { return a == PoisonAttr{} },
		}},
		Results: ir.Values(ir.AnyType, "result"),
		Traits:  ir.Pure,
		Format:  "attr-dict (`<` $value^ `>`)? `:` type($result)",
	},
	{
		Name:    "unreachable",
		Summary: "marks a place that the program never gets to",
		Traits:  ir.Terminator,
		Format:  "attr-dict",
	},
}}})

// PoisonAttr says that all of a value is poison.
type PoisonAttr struct{}

// IsAttribute implements [ir.Attribute].
func (PoisonAttr) IsAttribute() {}

// Print implements [ir.CustomAttr].
func (PoisonAttr) Print(p *ir.Printer) { p.Text("#ub.poison") }

func parseAttr(_ *ir.Parser, mnemonic string) ir.Attribute {
	if mnemonic == "poison" {
		return PoisonAttr{}
	}
	return nil
}
