package scf

import "github.com/ksc/ksc/ir"

// unsignedCompare is the attribute with which MLIR's scf.for reads its bounds as unsigned.
const unsignedCompare = "unsignedCmp"

// Parse implements [ir.CustomSyntax]:
//
//	scf.if %condition -> (types) {...} else {...} {attributes}
func (op IfOp) Parse(p *ir.Parser) {
	op.AddOperands(p.Resolve(p.Operand(), ir.I1))
	if p.Accept("->") {
		addResults(op.Op, p.ResultTypes())
	}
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
	printResults(p, op.Op)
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
//	scf.for %i = %lower to %upper step %step iter_args(%a = %initial) -> (types) : type {...} {attributes}
func (op ForOp) Parse(p *ir.Parser) {
	if p.Accept("unsigned") {
		op.SetAttr(unsignedCompare, ir.UnitAttr{})
	}
	counter := ir.Argument{Name: p.Operand(), Type: ir.Index}
	var bounds [3]ir.OperandRef
	for i, before := range [...]string{"=", "to", "step"} {
		p.Expect(before)
		bounds[i] = p.Operand()
	}
	var carried assignments
	var types []ir.Type
	if p.Accept("iter_args") {
		carried.parse(p)
		p.Expect("->")
		types = p.ResultTypes()
	}
	if p.Accept(":") {
		counter.Type = p.Type()
	}
	for _, bound := range bounds {
		op.AddOperands(p.Resolve(bound, counter.Type))
	}
	addResults(op.Op, types)
	p.Body(op.Body(), append([]ir.Argument{counter}, carried.bind(p, op.Op, types)...)...)
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op ForOp) Print(p *ir.Printer) {
	args := op.Body().Entry().Args()
	p.Text(" ")
	p.Value(args[0])
	for i, before := range [...]string{" = ", " to ", " step "} {
		p.Text(before)
		p.Value(op.Operand(i))
	}
	printAssignments(p, " iter_args(", args[1:], op.InitArgs())
	printResults(p, op.Op)
	p.Text(" ")
	if t := args[0].Type(); t != ir.Index {
		p.Text(" : ")
		p.Type(t)
		p.Text(" ")
	}
	p.Body(op.Body())
	p.AttrDict(op.Op)
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.while (%a = %initial) : (types) -> types {...} do {...} attributes {attributes}
func (op WhileOp) Parse(p *ir.Parser) {
	var carried assignments
	if p.At("(") {
		carried.parse(p)
	}
	p.Expect(":")
	inputs, results := p.FunctionType()
	addResults(op.Op, results)
	p.Region(op.Before(), carried.bind(p, op.Op, inputs)...)
	p.Expect("do")
	p.Region(op.After())
	p.AttrDictWithKeyword(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op WhileOp) Print(p *ir.Printer) {
	printAssignments(p, " (", op.Before().Entry().Args(), op.Inits())
	p.Text(" : ")
	p.FunctionalType(op.Inits(), op.Results())
	p.Text(" ")
	p.Body(op.Before())
	p.Text(" do ")
	p.Region(op.After())
	p.AttrDictWithKeyword(op.Op)
}

func addResults(op *ir.Op, types []ir.Type) {
	for _, t := range types {
		op.AddResult(t)
	}
}

func printResults(p *ir.Printer, op *ir.Op) {
	if results := op.Results(); len(results) > 0 {
		p.Text(" -> (")
		p.ValueTypes(results)
		p.Text(")")
	}
}

// assignments is "(%argument = %initial, ...)": the values that a loop carries.
type assignments struct {
	args     []ir.Argument
	initials []ir.OperandRef
}

func (a *assignments) parse(p *ir.Parser) {
	p.List("(", ")", func() {
		a.args = append(a.args, ir.Argument{Name: p.Operand()})
		p.Expect("=")
		a.initials = append(a.initials, p.Operand())
	})
}

// bind makes the initial values operands of op, and returns the arguments with their types.
func (a *assignments) bind(p *ir.Parser, op *ir.Op, types []ir.Type) []ir.Argument {
	p.AddOperands(op, a.initials, types)
	for i, t := range types {
		a.args[i].Type = t
	}
	return a.args
}

func printAssignments(p *ir.Printer, opening string, args []*ir.Value, initials []ir.Use) {
	if len(args) == 0 {
		return
	}
	before := opening
	for i, arg := range args {
		p.Text(before)
		p.Value(arg)
		p.Text(" = ")
		p.Value(initials[i].Value())
		before = ", "
	}
	p.Text(")")
}
