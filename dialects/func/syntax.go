package fn

import "github.com/ksc/ksc/ir"

// Parse implements [ir.CustomSyntax].
func (op FuncOp) Parse(p *ir.Parser) {
	var visibility ir.Attribute
	if p.At("private") || p.At("public") || p.At("nested") {
		visibility = ir.StringAttr(p.Keyword())
	}
	p.Function(op.Op, func(inputs, results []ir.Type, isVariadic bool) ir.Type {
		if isVariadic {
			p.Failf(op.Loc(), "'%s' op cannot be variadic", op.Name())
		}
		return ir.FunctionOf(inputs, results)
	})
	if op.Attr("sym_visibility") != nil {
		p.Failf(op.Loc(), "'%s' op takes its visibility as a keyword before its name, not as an attribute", op.Name())
	}
	op.SetAttr("sym_visibility", visibility)
}

// Print implements [ir.CustomSyntax].
func (op FuncOp) Print(p *ir.Printer) {
	if visibility := op.SymVisibility(); visibility != "" {
		p.Text(" ")
		p.Text(visibility)
	}
	p.Function(op.Op, "sym_visibility")
}

// Parse implements [ir.CustomSyntax]:
//
//	func.call_indirect %callee(%arguments) {attributes} : (types) -> types
func (op CallIndirectOp) Parse(p *ir.Parser) {
	callee := p.Operand()
	p.Expect("(")
	arguments := p.Operands()
	p.Expect(")")
	p.AttrDict(op.Op)
	p.Expect(":")
	t, ok := p.Type().(ir.FunctionType)
	if !ok {
		p.Failf(op.Loc(), "'%s' op needs a function type", op.Name())
	}
	op.AddOperands(p.Resolve(callee, t))
	p.AddOperands(op.Op, arguments, t.Inputs.Items())
	for _, result := range t.Results.Items() {
		op.AddResult(result)
	}
}

// Print implements [ir.CustomSyntax].
func (op CallIndirectOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.Callee())
	p.Text("(")
	p.Operands(op.CalleeOperands())
	p.Text(")")
	p.AttrDict(op.Op)
	p.Text(" : ")
	p.Type(op.Callee().Type())
}

// AppendResultName implements [ir.ResultNamer].
func (ConstantOp) AppendResultName(name []byte) []byte { return append(name, 'f') }
