// Package cf is MLIR's dialect of unstructured control flow: branches between blocks.
//
// It is small, and so a good first dialect to read: cf.go declares the ops, and ops_gen.go is generated from that.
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
		Attrs:      []ir.AttrDef{{Name: "branch_weights", Kind: ir.I32ArrayKind, Optional: true}},
		Successors: []string{"trueDest", "falseDest"},
		Traits:     ir.Terminator | ir.Pure,
		Format:     "$condition (`weights` `(` $branch_weights^ `)`)? `,` $trueDest `,` $falseDest attr-dict",
	},
	{
		Name:         "switch",
		Summary:      "goes to the block of the first case that equals an integer, or else to a default one",
		Operands:     ir.Values(ir.AnyInteger, "flag"),
		Attrs:        []ir.AttrDef{ir.AttrOf[ir.DenseAttr]("case_values", "integer elements").OrAbsent()},
		Successors:   []string{"defaultDestination", "caseDestinations"},
		CaseSegments: "case_operand_segments",
		Traits:       ir.Terminator | ir.Pure,
	},
	{
		Name:     "assert",
		Summary:  "ends the program with a message unless a condition holds",
		Operands: ir.Values(ir.BoolLike, "arg"),
		Attrs:    []ir.AttrDef{{Name: "msg", Kind: ir.StringKind}},
		Format:   "$arg `,` $msg attr-dict",
	},
}}})

// Verify implements [ir.Verifier].
func (op CondBrOp) Verify() error {
	switch weights := op.BranchWeights(); {
	case len(weights) == 0:
	case len(weights) != 2:
		return op.Errorf("expects number of branch weights to match number of successors: %d vs 2", len(weights))
	case weights[0] == 0 && weights[1] == 0:
		return op.Errorf("branch weights cannot all be zero")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op SwitchOp) Verify() error {
	count := int64(0)
	if op.AttrAt(0) != nil {
		values := op.CaseValues()
		if t := values.Shaped().Element(); t != op.Flag().Type() {
			return op.Errorf("'flag' type (%s) should match case value type (%s)", op.Flag().Type(), t)
		}
		count = values.Len()
	}
	if cases := len(op.CaseDestinations()); count != int64(cases) {
		return op.Errorf("number of case values (%d) should match number of case destinations (%d)", count, cases)
	}
	return nil
}

// Case returns the value of one case, whose edge is the successor after that index.
func (op SwitchOp) Case(i int) ir.Int { return ir.BitsOf(op.CaseValues().At(int64(i))) }

// SetCases sets the values of the cases, which have the flag's type.
func (op SwitchOp) SetCases(values []ir.Attribute) {
	if op.SetAttrAt(0, nil); len(values) > 0 {
		op.SetCaseValues(ir.DenseOf(ir.VectorOf(op.Flag().Type(), int64(len(values))), values...))
	}
}
