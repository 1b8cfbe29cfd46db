// Package scf is MLIR's dialect of structured control flow: conditionals and loops
// whose bodies are regions.
//
// [ForEach], [ForWith], [WhileDo], [IfThen] and [IfElse] build them whole. Each calls its closures once, with the
// builder inside the new op, and leaves the builder behind that op. The slices that they hand out are the caller's to change.
package scf

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

var outside = ir.Port{Region: ir.Outside}

const countedLoop = ir.RecursiveEffects | ir.SingleBlock | ir.Loop | ir.AutomaticAllocationScope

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
		Attrs:      []ir.AttrDef{ir.Flag("unsignedCmp")},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     countedLoop,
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
		Parents:  []string{"scf.if", "scf.for", "scf.while", "scf.execute_region", "scf.index_switch"},
		Format:   "attr-dict ($results^ `:` type($results))?",
	},
	{
		// Its blocks may form a loop that never ends, so it does not have RecursiveEffects either.
		Name:    "execute_region",
		Summary: "runs a region of any number of blocks once",
		Attrs:   []ir.AttrDef{ir.Flag("no_inline")},
		Results: ir.Many(ir.AnyType, "results"),
		Regions: []string{"body"},
	},
	{
		Name:       "index_switch",
		Summary:    "runs the region of the case that equals an index, or else a default one",
		Operands:   ir.Values(ir.IndexLike, "arg"),
		Attrs:      []ir.AttrDef{{Name: "cases", Kind: ir.I64ArrayKind}},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"defaultRegion", "caseRegions"},
		Traits:     ir.RecursiveEffects | ir.SingleBlock | ir.VariadicRegions,
		Terminator: "yield",
	},
}, parallelOps}})

// Verify implements [ir.Verifier].
func (op IfOp) Verify() error { return ir.VerifyArms(op.Op) }

// Verify implements [ir.Verifier].
func (op ForOp) Verify() error {
	body := op.Body().Entry()
	if body == nil || len(body.Args()) == 0 || body.Args()[0].Type() != op.Step().Type() {
		return op.Errorf("body must take a counter of the same type as the bounds and step")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op WhileOp) Verify() error {
	if !op.Before().EndsWith(ConditionDef) || !op.After().EndsWith(YieldDef) {
		return op.Errorf("must have one region that ends with 'scf.condition', then one that ends with 'scf.yield'")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExecuteRegionOp) Verify() error {
	switch entry := op.Body().Entry(); {
	case entry == nil:
		return op.Errorf("region needs to have at least one block")
	case len(entry.Args()) > 0:
		return op.Errorf("region cannot have any arguments")
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op ExecuteRegionOp) VerifyRegions() error { return checkYields(op.Op) }

// Verify implements [ir.Verifier].
func (op IndexSwitchOp) Verify() error {
	if regions, cases := len(op.CaseRegions()), len(op.Cases()); regions != cases {
		return op.Errorf("has %d case regions but %d case values", regions, cases)
	}
	sorted := slices.Sorted(slices.Values(op.Cases()))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return op.Errorf("has duplicate case value: %d", sorted[i])
		}
	}
	for _, r := range op.Regions() {
		if !r.EndsWith(YieldDef) || len(r.Entry().Args()) > 0 {
			return op.Errorf("expected each region to have no arguments and to end with 'scf.yield'")
		}
	}
	return checkYields(op.Op)
}

// checkYields checks that each yield that ends a block of op gives the op's results.
func checkYields(op *ir.Op) error {
	for _, r := range op.Regions() {
		for block := range r.Blocks() {
			if yield, ok := ir.Is[YieldOp](block.Last()); ok && !ir.HaveSameTypes(yield.Operands(), op.Results()) {
				return op.Errorf("expected each region to yield values of the types of its %d results", len(op.Results())).
					Notef(yield.Loc(), "see yield operation here")
			}
		}
	}
	return nil
}
