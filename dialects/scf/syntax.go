package scf

import (
	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// Parse implements [ir.CustomSyntax]:
//
//	scf.if %condition -> (types) {...} else {...} {attributes}
func (op IfOp) Parse(p *ir.Parser) {
	op.AddOperands(p.Resolve(p.Operand(), ir.I1))
	syntax.ParseResults(p, op.Op)
	p.Body(op.ThenRegion())
	if p.Accept("else") {
		p.Body(op.ElseRegion())
	}
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op IfOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.Condition())
	syntax.PrintResults(p, op.Op)
	p.Text(" ")
	p.Body(op.ThenRegion())
	if op.ElseRegion().Entry() != nil {
		p.Text(" else ")
		p.Body(op.ElseRegion())
	}
	p.AttrDict(op.Op)
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.for unsigned %i = %lower to %upper step %step iter_args(%a = %initial) -> (types) : type {...} {attributes}
func (op ForOp) Parse(p *ir.Parser) {
	op.SetUnsignedCmp(p.Accept("unsigned"))
	counter := ir.Argument{Name: p.Operand(), Type: ir.Index}
	var bounds [3]ir.OperandRef
	for i, before := range [...]string{"=", "to", "step"} {
		p.Expect(before)
		bounds[i] = p.Operand()
	}
	var carried syntax.Assignments
	var types []ir.Type
	if p.Accept("iter_args") {
		carried.Parse(p)
		p.Expect("->")
		types = p.ResultTypes()
	}
	if p.Accept(":") {
		counter.Type = p.Type()
	}
	for _, bound := range bounds {
		op.AddOperands(p.Resolve(bound, counter.Type))
	}
	syntax.AddResults(op.Op, types)
	p.Body(op.Body(), append([]ir.Argument{counter}, carried.Bind(p, op.Op, types)...)...)
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op ForOp) Print(p *ir.Printer) {
	args := op.Body().Entry().Args()
	if op.UnsignedCmp() {
		p.Text(" unsigned")
	}
	p.Text(" ")
	p.Value(args[0])
	for i, before := range [...]string{" = ", " to ", " step "} {
		p.Text(before)
		p.Value(op.Operand(i))
	}
	syntax.PrintAssignments(p, " iter_args(", args[1:], op.InitArgs())
	syntax.PrintResults(p, op.Op)
	p.Text(" ")
	if t := args[0].Type(); t != ir.Index {
		p.Text(" : ")
		p.Type(t)
		p.Text(" ")
	}
	p.Body(op.Body())
	p.AttrDict(op.Op, "unsignedCmp")
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.while (%a = %initial) : (types) -> types {...} do {...} attributes {attributes}
func (op WhileOp) Parse(p *ir.Parser) {
	var carried syntax.Assignments
	if p.At("(") {
		carried.Parse(p)
	}
	p.Expect(":")
	inputs, results := p.FunctionType()
	syntax.AddResults(op.Op, results)
	p.Region(op.Before(), carried.Bind(p, op.Op, inputs)...)
	p.Expect("do")
	p.Region(op.After())
	p.AttrDictWithKeyword(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op WhileOp) Print(p *ir.Printer) {
	syntax.PrintAssignments(p, " (", op.Before().Entry().Args(), op.Inits())
	p.Text(" : ")
	p.FunctionalType(op.Inits(), op.Results())
	p.Text(" ")
	p.Body(op.Before())
	p.Text(" do ")
	p.Region(op.After())
	p.AttrDictWithKeyword(op.Op)
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.execute_region -> types no_inline {...} {attributes}
func (op ExecuteRegionOp) Parse(p *ir.Parser) {
	syntax.ParseResults(p, op.Op)
	op.SetNoInline(p.Accept("no_inline"))
	p.Region(op.Body())
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op ExecuteRegionOp) Print(p *ir.Printer) {
	syntax.PrintBareResults(p, op.Op)
	if p.Text(" "); op.NoInline() {
		p.Text("no_inline ")
	}
	p.Body(op.Body())
	p.AttrDict(op.Op, "no_inline")
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.index_switch %index {attributes} -> types case 2 {...} case 5 {...} default {...}
func (op IndexSwitchOp) Parse(p *ir.Parser) {
	op.AddOperands(p.Resolve(p.Operand(), ir.Index))
	if p.AttrDict(op.Op); p.Accept("->") {
		syntax.AddResults(op.Op, p.Types())
	}
	var cases []int64
	for p.Accept("case") {
		cases = append(cases, p.Integer(ir.I64))
		p.Region(op.AddRegion())
	}
	op.SetCases(cases)
	p.Expect("default")
	p.Body(op.DefaultRegion())
}

// Print implements [ir.CustomSyntax].
func (op IndexSwitchOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.Arg())
	if p.AttrDict(op.Op, "cases"); len(op.Results()) > 0 {
		p.Text(" -> ")
		p.ValueTypes(op.Results())
	}
	p.Text(" ")
	for i, value := range op.Cases() {
		p.Newline()
		p.Text("case ")
		p.Integer(value)
		p.Text(" ")
		p.WholeBody(op.CaseRegions()[i])
	}
	p.Newline()
	p.Text("default ")
	p.Body(op.DefaultRegion())
}
