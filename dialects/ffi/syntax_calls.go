package ffi

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Parse implements [ir.CustomSyntax]. The types are those of all the operands, in the order that they are written:
//
//	ffi.call @make(%n) into %room : (i32, !llvm.ptr) -> ()
//	ffi.call %code(%n) as (si32) -> f64 : (!llvm.ptr, i32) -> f64
func (op CallOp) Parse(p *ir.Parser) {
	var target, into []ir.OperandRef
	if p.AtOperand() {
		target = append(target, p.Operand())
	} else {
		op.SetAttrAt(0, ir.SymbolAttr(p.SymbolName()))
	}
	p.Expect("(")
	arguments := slices.Clone(p.Operands())
	if p.Expect(")"); p.Accept("into") {
		into = append(into, p.Operand())
	}
	if target != nil {
		p.Expect("as")
		op.SetAttrAt(1, ir.TypeAttr{Value: parseSignature(p)})
	}
	p.AttrDict(op.Op)
	p.Expect(":")
	inputs, results := p.FunctionType()
	p.AddOperands(op.Op, slices.Concat(target, arguments, into), inputs)
	op.SetOperandGroups(int32(len(target)), int32(len(arguments)), int32(len(into)))
	for _, t := range results {
		op.AddResult(t)
	}
}

// Print implements [ir.CustomSyntax].
func (op CallOp) Print(p *ir.Printer) {
	if p.Text(" "); op.Pointer() != nil {
		p.Value(op.Pointer())
	} else {
		p.SymbolName(op.Declared())
	}
	p.Text("(")
	p.Operands(op.OperandGroup(1))
	if p.Text(")"); op.Into() != nil {
		p.Text(" into ")
		p.Value(op.Into())
	}
	if op.Pointer() != nil {
		p.Text(" as ")
		op.Type(nil).printBare(p)
	}
	p.AttrDict(op.Op, "callee", signature.Name)
	p.Text(" : ")
	p.FunctionalType(op.Operands(), op.Results())
}
