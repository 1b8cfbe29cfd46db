// Package syntax holds the pieces of text that the ops of several dialects share.
package syntax

import "github.com/ksc/ksc/ir"

// AddResults gives op a result of each type.
func AddResults(op *ir.Op, types []ir.Type) {
	for _, t := range types {
		op.AddResult(t)
	}
}

// ParseResults reads any "-> types" as the results of op.
func ParseResults(p *ir.Parser, op *ir.Op) {
	if p.Accept("->") {
		AddResults(op, p.ResultTypes())
	}
}

// PrintResults prints " -> (types)" if op has results.
func PrintResults(p *ir.Printer, op *ir.Op) {
	if results := op.Results(); len(results) > 0 {
		p.Text(" -> (")
		p.ValueTypes(results)
		p.Text(")")
	}
}

// PrintBareResults is [PrintResults] with parentheses only where they are needed.
func PrintBareResults(p *ir.Printer, op *ir.Op) {
	if results := op.Results(); len(results) > 0 {
		p.Text(" -> ")
		p.ResultTypes(ir.TypesOf(results))
	}
}

// PrintList prints an opening text, items with commas between them, and ")".
func PrintList(p *ir.Printer, opening string, count int, item func(i int)) {
	p.Text(opening)
	for i := range count {
		if i > 0 {
			p.Text(", ")
		}
		item(i)
	}
	p.Text(")")
}

// ParseCounters reads "(%i, %j)" as arguments of the index type.
func ParseCounters(p *ir.Parser) (counters []ir.Argument) {
	p.List("(", ")", func() { counters = append(counters, ir.Argument{Name: p.Operand(), Type: ir.Index}) })
	return counters
}

// PrintCounters prints " (%i, %j)".
func PrintCounters(p *ir.Printer, counters []*ir.Value) {
	PrintList(p, " (", len(counters), func(i int) { p.Value(counters[i]) })
}

// AddIndices makes some values of the index type operands of op.
func AddIndices(p *ir.Parser, op *ir.Op, refs ...ir.OperandRef) {
	for _, ref := range refs {
		op.AddOperands(p.Resolve(ref, ir.Index))
	}
}

// ParseOperands reads brackets around any number of values.
func ParseOperands(p *ir.Parser, opening, closing string) []ir.OperandRef {
	p.Expect(opening)
	refs := p.Operands()
	p.Expect(closing)
	return refs
}

// PrintOperands prints what [ParseOperands] reads.
func PrintOperands(p *ir.Printer, opening string, uses []ir.Use, closing string) {
	p.Text(opening)
	p.Operands(uses)
	p.Text(closing)
}

// Assignments is "(%argument = %initial, ...)": the values that a loop carries.
type Assignments struct {
	args     []ir.Argument
	initials []ir.OperandRef
}

// Parse reads the assignments.
func (a *Assignments) Parse(p *ir.Parser) {
	p.List("(", ")", func() {
		a.args = append(a.args, ir.Argument{Name: p.Operand()})
		p.Expect("=")
		a.initials = append(a.initials, p.Operand())
	})
}

// Bind makes the initial values operands of op, and returns the arguments with their types.
func (a *Assignments) Bind(p *ir.Parser, op *ir.Op, types []ir.Type) []ir.Argument {
	p.AddOperands(op, a.initials, types)
	for i, t := range types {
		a.args[i].Type = t
	}
	return a.args
}

// PrintAssignments prints [Assignments], if there are any, after a text that ends with "(".
func PrintAssignments(p *ir.Printer, opening string, args []*ir.Value, initials []ir.Use) {
	if len(args) > 0 {
		PrintList(p, opening, len(args), func(i int) {
			p.Value(args[i])
			p.Text(" = ")
			p.Value(initials[i].Value())
		})
	}
}

// ParseCarried reads any "keyword(assignments) -> types" as operands and results of op,
// and returns the arguments.
func ParseCarried(p *ir.Parser, keyword string, op *ir.Op) []ir.Argument {
	var carried Assignments
	if p.Accept(keyword) {
		carried.Parse(p)
		ParseResults(p, op)
	}
	return carried.Bind(p, op, ir.TypesOf(op.Results()))
}

// PrintPrefetchHints prints ", read, locality<3>, data" and the like.
func PrintPrefetchHints(p *ir.Printer, isWrite bool, locality int64, isDataCache bool) {
	access, cache := "read", "instr"
	if isWrite {
		access = "write"
	}
	if isDataCache {
		cache = "data"
	}
	p.Text(", " + access + ", locality<")
	p.Integer(locality)
	p.Text(">, " + cache)
}
