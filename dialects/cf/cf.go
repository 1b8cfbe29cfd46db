// Package cf is MLIR's dialect of unstructured control flow: branches between blocks.
package cf

import "github.com/ksc/ksc/ir"

//go:generate go run ../../ir/opgen

// Dialect is the cf dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "cf", Ops: [][]*ir.OpDef{{
	{
		Name:       "br",
		Summary:    "goes to a block",
		Successors: []string{"dest"},
		Traits:     ir.Terminator | ir.Jump | ir.Pure,
		Format:     "$dest attr-dict",
	},
	{
		Name:       "cond_br",
		Summary:    "goes to one of two blocks",
		Operands:   ir.Values(ir.BoolLike, "condition"),
		Successors: []string{"trueDest", "falseDest"},
		Traits:     ir.Terminator | ir.Pure,
		Format:     "$condition `,` $trueDest `,` $falseDest attr-dict",
	},
}}})
