package cf

import "github.com/ksc/ksc/ir"

// Parse implements [ir.CustomSyntax]:
//
//	cf.switch %flag : type, [default: ^block, 42: ^block(%value : type), ...] {attributes}
func (op SwitchOp) Parse(p *ir.Parser) {
	flag := p.Operand()
	p.Expect(":")
	t := p.Type()
	if !ir.IsInteger(t) {
		p.Failf(op.Loc(), "'%s' op operand #0 must be integer, but got '%s'", op.Name(), t)
	}
	op.AddOperands(p.Resolve(flag, t))
	p.Expect(",")
	if p.Expect("["); !p.Accept("default") {
		p.Failf(p.Loc(), "expected 'default'")
	}
	p.Expect(":")
	var values []ir.Attribute
	for p.Successor(op.Op); p.Accept(","); p.Successor(op.Op) {
		if !p.AtInteger() {
			p.Failf(p.Loc(), "expected integer value")
		}
		values = append(values, ir.IntegerAttrOf(t, p.Integer(ir.I64)))
		p.Expect(":")
	}
	p.Expect("]")
	op.SetCases(values)
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op SwitchOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.Flag())
	p.Text(" : ")
	p.Type(op.Flag().Type())
	p.Text(", [")
	p.Newline()
	p.Text("  default: ")
	p.Successor(op.DefaultDestination())
	cases := op.CaseDestinations()
	for i := range cases {
		p.Text(",")
		p.Newline()
		p.Text("  ")
		// MLIR prints every case as unsigned, but cannot read one that large as an i64's.
		p.Integer(op.Case(i).ResizeUnsigned(64).Signed())
		p.Text(": ")
		p.Successor(&cases[i])
	}
	if len(cases) > 0 {
		p.Newline()
	}
	p.Text("]")
	p.AttrDict(op.Op, "case_values")
}
