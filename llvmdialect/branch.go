package llvm

import (
	"github.com/ksc/ksc/ir"
)

var (
	branchWeights  = optional("branch_weights", ir.I32ArrayKind)
	loopAnnotation = recordAttr("loop_annotation", "llvm.loop_annotation").OrAbsent()
)

var branchOps = []*ir.OpDef{
	{
		Name:       "br",
		Summary:    "goes to a block",
		Attrs:      attrs(loopAnnotation),
		Successors: []string{"dest"},
		Traits:     ir.Terminator | ir.Jump | ir.Pure,
		Format:     "$dest attr-dict",
	},
	{
		Name:       "cond_br",
		Summary:    "goes to one of two blocks",
		Attrs:      attrs(branchWeights, loopAnnotation),
		Operands:   ir.Values(ir.BoolLike, "condition"),
		Successors: []string{"trueDest", "falseDest"},
		Traits:     ir.Terminator | ir.Pure,
		Format:     "$condition (`weights` `(` $branch_weights^ `)`)? `,` $trueDest `,` $falseDest attr-dict",
	},
	{
		Name:         "switch",
		Summary:      "goes to the block of the first case that equals an integer, or else to its default",
		Attrs:        attrs(ir.AttrOf[ir.DenseAttr]("case_values", "dense integers").OrAbsent(), branchWeights),
		Operands:     ir.Values(integer, "value"),
		Successors:   []string{"defaultDestination", "caseDestinations"},
		CaseSegments: "case_operand_segments",
		Traits:       ir.Terminator | ir.Pure,
	},
	{
		Name: "indirectbr", GoName: "IndirectBr",
		Summary:      "goes to the one of its blocks that has a given address",
		Operands:     ir.Values(pointer, "addr"),
		Successors:   []string{"destinations"},
		CaseSegments: "indbr_operand_segments",
		Traits:       ir.Terminator | ir.Pure,
	},
	{
		Name:    "unreachable",
		Summary: "marks a place that the program never gets to",
		Traits:  ir.Terminator,
		Format:  "attr-dict",
	},
}

// Case returns the value that leads to one of [SwitchOp.CaseDestinations].
func (op SwitchOp) Case(i int) ir.Int { return op.CaseValues().At(int64(i)).(ir.IntegerAttr).Int() }

// Choice implements [ir.Chooser].
func (op SwitchOp) Choice(value ir.Int) int {
	for i := range op.CaseDestinations() {
		if op.Case(i) == value {
			return i + 1
		}
	}
	return 0
}

// Choice implements [ir.Chooser].
func (CondBrOp) Choice(condition ir.Int) int { return ir.ChoiceOf(condition) }

func verifyWeights(op *ir.Op, weights []int64) error {
	if len(weights) > 0 && len(weights) != len(op.Successors()) {
		return op.Errorf("expects number of branch weights to match number of successors: %d vs %d", len(weights), len(op.Successors()))
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op CondBrOp) Verify() error { return verifyWeights(op.Op, op.BranchWeights()) }

// Verify implements [ir.Verifier].
func (op SwitchOp) Verify() error {
	var count int64
	if op.AttrAt(0) != nil {
		if count = op.CaseValues().Len(); op.CaseValues().Shaped().Element() != op.Value().Type() {
			return op.Errorf("expects case value type to match condition value type")
		}
	}
	if count != int64(len(op.CaseDestinations())) {
		return op.Errorf("expects number of case values to match number of case destinations")
	}
	return verifyWeights(op.Op, op.BranchWeights())
}

// parseSelector reads "%value : type,".
func parseSelector(p *ir.Parser) (ir.OperandRef, ir.Type) {
	value := p.Operand()
	p.Expect(":")
	t := p.Type()
	p.Expect(",")
	return value, t
}

func printSelector(p *ir.Printer, op *ir.Op) {
	p.Text(" ")
	p.Value(op.Operand(0))
	p.Text(" : ")
	p.Type(op.Operand(0).Type())
	p.Text(", ")
}

// printCases prints "[...]" with a line for each edge, which label starts.
func printCases(p *ir.Printer, edges []ir.Edge, label func(i int)) {
	p.Text("[")
	for i := range edges {
		if i > 0 {
			p.Text(",")
		}
		p.Newline()
		label(i)
		p.Successor(&edges[i])
	}
	p.Newline()
	p.Text("]")
}

// Parse implements [ir.CustomSyntax].
func (op SwitchOp) Parse(p *ir.Parser) {
	value, t := parseSelector(p)
	if !ir.IsA[ir.IntegerType](t) {
		p.Failf(op.Loc(), "'%s' op needs an integer, but got '%s'", op.Name(), t)
	}
	p.Successor(op.Op)
	var values []ir.Attribute
	p.List("[", "]", func() {
		if p.At("]") {
			p.Failf(p.Loc(), "expected another case after the comma")
		}
		values = append(values, ir.IntegerAttrOf(t, p.Integer(ir.I64)))
		p.Expect(":")
		p.Successor(op.Op)
	})
	op.AddOperands(p.Resolve(value, t))
	if values != nil {
		op.SetCaseValues(ir.DenseOf(ir.VectorOf(t, int64(len(values))), values...))
	}
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op SwitchOp) Print(p *ir.Printer) {
	printSelector(p, op.Op)
	p.Successor(op.DefaultDestination())
	p.Text(" ")
	printCases(p, op.CaseDestinations(), func(i int) {
		p.Text("  ")
		p.Integer(op.Case(i).Signed())
		p.Text(": ")
	})
	p.AttrDict(op.Op, "case_values")
}

// Parse implements [ir.CustomSyntax].
func (op IndirectBrOp) Parse(p *ir.Parser) {
	op.AddOperands(p.Resolve(parseSelector(p)))
	p.List("[", "]", func() { p.Successor(op.Op) })
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op IndirectBrOp) Print(p *ir.Printer) {
	printSelector(p, op.Op)
	printCases(p, op.Destinations(), func(int) {})
	p.AttrDict(op.Op)
}
