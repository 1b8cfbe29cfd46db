// Package scf is MLIR's dialect of structured control flow: conditionals and loops
// whose bodies are regions.
package scf

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

var outside = ir.Port{Region: ir.Outside}

// Dialect is the scf dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "scf", Ops: [][]*ir.OpDef{{
	{
		Name:       "if",
		Summary:    "runs one of two regions; the second may be empty if there are no results",
		Operands:   ir.Values(ir.BoolLike, "condition"),
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"thenRegion", "elseRegion"},
		Traits:     ir.RecursiveEffects | ir.SingleBlock,
		Terminator: "yield",
		Flows:      []ir.Flow{{From: []ir.Port{{Region: 0}, {Region: 1}}, To: []ir.Port{outside}}},
	},
	{
		Name:    "for",
		Summary: "runs its body for each value of a counter below a bound",
		Operands: slices.Concat(
			ir.Values(ir.IntOrIndex, "lowerBound"),
			[]ir.ValueDef{{Name: "upperBound", From: "lowerBound"}, {Name: "step", From: "lowerBound"}},
			ir.Many(ir.AnyType, "initArgs")),
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     ir.RecursiveEffects | ir.SingleBlock | ir.Loop,
		Terminator: "yield",
		Flows: []ir.Flow{{
			From: []ir.Port{{Region: ir.Outside, Skip: 3}, {Region: 0}},
			To:   []ir.Port{outside, {Region: 0, Skip: 1}},
		}},
	},
	{
		// It may never end, so it does not have RecursiveEffects: an empty one must stay.
		Name:     "while",
		Summary:  "runs its two regions in turn until the condition that ends the first is false",
		Operands: ir.Many(ir.AnyType, "inits"),
		Results:  ir.Many(ir.AnyType, "results"),
		Regions:  []string{"before", "after"},
		Traits:   ir.SingleBlock | ir.Loop,
		Flows: []ir.Flow{
			{From: []ir.Port{outside, {Region: 1}}, To: []ir.Port{{Region: 0}}},
			{From: []ir.Port{{Region: 0, Skip: 1}}, To: []ir.Port{outside, {Region: 1}}},
		},
	},
	{
		Name:     "condition",
		Summary:  "passes values to the second region of a while loop, or out of the loop",
		Operands: slices.Concat(ir.Values(ir.BoolLike, "condition"), ir.Many(ir.AnyType, "args")),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"scf.while"},
		Format:   "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
	},
	{
		Name:     "yield",
		Summary:  "ends a region with some values",
		Operands: ir.Many(ir.AnyType, "results"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"scf.if", "scf.for", "scf.while"},
		Format:   "attr-dict ($results^ `:` type($results))?",
	},
}}})

// Verify implements [ir.Verifier].
func (op IfOp) Verify() error {
	then, otherwise := op.ThenRegion().Entry(), op.ElseRegion().Entry()
	switch {
	case then == nil:
		return op.Errorf("must have a then block")
	case otherwise == nil && len(op.Results()) > 0:
		return op.Errorf("must have an else block if defining values")
	case len(then.Args()) > 0 || otherwise != nil && len(otherwise.Args()) > 0:
		return op.Errorf("blocks must have no arguments")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ForOp) Verify() error {
	body := op.Body().Entry()
	if body == nil || len(body.Args()) == 0 || body.Args()[0].Type() != op.Step().Type() {
		return op.Errorf("body must take a counter of the same type as the bounds and step")
	}
	if op.Attr(unsignedCompare) != nil {
		return op.Errorf("with unsigned bounds is not supported")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op WhileOp) Verify() error {
	endsWith := func(r *ir.Region, def *ir.OpDef) bool {
		return r.Entry() != nil && r.Entry().Last() != nil && r.Entry().Last().Def() == def
	}
	if !endsWith(op.Before(), ConditionDef) || !endsWith(op.After(), YieldDef) {
		return op.Errorf("must have one region that ends with 'scf.condition', then one that ends with 'scf.yield'")
	}
	return nil
}
