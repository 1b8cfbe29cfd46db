package arith

import (
	"strconv"

	"github.com/ksc/ksc/ir"
)

// AppendResultName implements [ir.ResultNamer]: cst, true, c0 for an index, or c-3_i32.
func (op ConstantOp) AppendResultName(name []byte) []byte {
	x, isInteger := op.Result().IntConstant()
	switch t := op.Result().Type(); {
	case !isInteger:
		return append(name, "cst"...)
	case t == ir.I1:
		return strconv.AppendBool(name, x.IsOne())
	case x.Width() > 64:
		return append(append(x.BigSigned().Append(append(name, 'c'), 10), '_'), t.String()...)
	case t == ir.Index:
		return strconv.AppendInt(append(name, 'c'), x.Signed(), 10)
	}
	name = strconv.AppendInt(append(name, 'c'), x.Signed(), 10)
	return strconv.AppendInt(append(name, "_i"...), int64(x.Width()), 10)
}

// Parse implements [ir.CustomSyntax]. A condition that is not an i1 has its type written first.
func (op SelectOp) Parse(p *ir.Parser) {
	condition := p.Operand()
	p.Expect(",")
	yes := p.Operand()
	p.Expect(",")
	no := p.Operand()
	p.AttrDict(op.Op)
	p.Expect(":")
	conditionType, t := ir.Type(ir.I1), p.Type()
	if p.Accept(",") {
		conditionType, t = t, p.Type()
	}
	op.AddOperands(p.Resolve(condition, conditionType), p.Resolve(yes, t), p.Resolve(no, t))
	op.AddResult(t)
}

// Print implements [ir.CustomSyntax].
func (op SelectOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Operands(op.Operands())
	p.AttrDict(op.Op)
	p.Text(" : ")
	if t := op.Condition().Type(); t != ir.I1 {
		p.Type(t)
		p.Text(", ")
	}
	p.Type(op.Result().Type())
}
