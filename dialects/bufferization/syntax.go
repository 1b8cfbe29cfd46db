package bufferization

import (
	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// Parse implements [ir.CustomSyntax].
func (op AllocTensorOp) Parse(p *ir.Parser) {
	var source, hint []ir.OperandRef
	sizes := syntax.ParseOperands(p, "(", ")")
	if p.Accept("copy") {
		p.Expect("(")
		source = append(source, p.Operand())
		p.Expect(")")
	}
	if p.Accept("size_hint") {
		p.Expect("=")
		hint = append(hint, p.Operand())
	}
	p.AttrDict(op.Op)
	p.Expect(":")
	t := op.AddResult(p.Type()).Type()
	syntax.AddIndices(p, op.Op, sizes...)
	for _, ref := range source {
		op.AddOperands(p.Resolve(ref, t))
	}
	syntax.AddIndices(p, op.Op, hint...)
	op.SetOperandGroups(int32(len(sizes)), int32(len(source)), int32(len(hint)))
}

// Print implements [ir.CustomSyntax].
func (op AllocTensorOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, "(", op.DynamicSizes(), ")")
	if op.Copy() != nil {
		syntax.PrintOperands(p, " copy(", op.OperandGroup(1), ")")
	}
	if op.SizeHint() != nil {
		p.Text(" size_hint=")
		p.Value(op.SizeHint())
	}
	p.AttrDict(op.Op)
	p.Text(" : ")
	p.Type(op.Result().Type())
}

// Parse implements [ir.CustomSyntax].
func (op DeallocOp) Parse(p *ir.Parser) {
	var memrefs, conditions, retained int
	if p.At("(") {
		memrefs = parseTyped(p, op.Op)
		p.Expect("if")
		for _, ref := range syntax.ParseOperands(p, "(", ")") {
			op.AddOperands(p.Resolve(ref, ir.I1))
			conditions++
		}
	}
	if p.Accept("retain") {
		retained = parseTyped(p, op.Op)
	}
	p.AttrDict(op.Op)
	op.SetOperandGroups(int32(memrefs), int32(conditions), int32(retained))
	for range retained {
		op.AddResult(ir.I1)
	}
}

// parseTyped reads "(values : types)" as further operands of op, and returns how many they are.
func parseTyped(p *ir.Parser, op *ir.Op) int {
	refs := syntax.ParseOperands(p, "(", ":")
	p.AddOperands(op, refs, p.Types())
	p.Expect(")")
	return len(refs)
}

// Print implements [ir.CustomSyntax].
func (op DeallocOp) Print(p *ir.Printer) {
	printTyped := func(opening string, uses []ir.Use) {
		syntax.PrintOperands(p, opening, uses, " : ")
		p.OperandTypes(uses)
		p.Text(")")
	}
	if len(op.Memrefs()) > 0 {
		printTyped(" (", op.Memrefs())
		syntax.PrintOperands(p, " if (", op.Conditions(), ")")
	}
	if len(op.Retained()) > 0 {
		printTyped(" retain (", op.Retained())
	}
	p.AttrDict(op.Op)
}
