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
