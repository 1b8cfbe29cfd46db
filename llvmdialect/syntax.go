package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// parseKeywords reads a case of each of the given enums in turn, where one is next.
func parseKeywords(p *ir.Parser, op *ir.Op, attrs ...ir.AttrDef) {
	for _, a := range attrs {
		if p.AtEnum(a.Enum) {
			op.SetAttr(a.Name, p.Enum(a.Enum))
		}
	}
}

// printKeywords prints those of the given enums that do not have their defaults.
func printKeywords(p *ir.Printer, op *ir.Op, attrs ...ir.AttrDef) {
	for _, a := range attrs {
		if value := op.Attr(a.Name); value != a.Default {
			p.Text(" ")
			p.Enum(value.(ir.EnumAttr))
		}
	}
}

// parseSignature reads "(operand types) -> result types" and gives op those operands and results.
func parseSignature(p *ir.Parser, op *ir.Op, operands []ir.OperandRef) {
	inputs, results := p.FunctionType()
	p.AddOperands(op, operands, inputs)
	for _, t := range results {
		op.AddResult(t)
	}
}

// Parse implements [ir.CustomSyntax].
func (op FuncOp) Parse(p *ir.Parser) {
	parseKeywords(p, op.Op, linkage, unnamedAddr, convention)
	p.Function(op.Op, func(inputs, results []ir.Type, isVariadic bool) ir.Type {
		if len(results) > 1 {
			p.Failf(op.Loc(), "'%s' op cannot have several results", op.Name())
		}
		return FuncType{Params: ir.ListOf(inputs...), Results: ir.ListOf(results...), Variadic: isVariadic}
	})
}

// Print implements [ir.CustomSyntax].
func (op FuncOp) Print(p *ir.Printer) {
	printKeywords(p, op.Op, linkage, unnamedAddr, convention)
	p.Function(op.Op, linkage.Name, unnamedAddr.Name, convention.Name)
}

// Parse implements [ir.CustomSyntax].
func (op CallOp) Parse(p *ir.Parser) {
	parseKeywords(p, op.Op, convention, tailCallKind)
	var target []ir.OperandRef
	if p.AtOperand() {
		target = append(target, p.Operand())
	} else {
		op.SetCallee(p.SymbolName())
	}
	p.Expect("(")
	arguments := p.Operands()
	p.Expect(")")
	if p.Accept("vararg") {
		p.Expect("(")
		op.SetVarCalleeType(p.Type())
		p.Expect(")")
	}
	p.AttrDict(op.Op)
	p.Expect(":")
	if target != nil {
		p.AddOperands(op.Op, target, []ir.Type{p.Type()})
		p.Expect(",")
	}
	parseSignature(p, op.Op, arguments)
}

// Print implements [ir.CustomSyntax].
func (op CallOp) Print(p *ir.Printer) {
	printKeywords(p, op.Op, convention, tailCallKind)
	p.Text(" ")
	target := op.Target()
	if target != nil {
		p.Value(target)
	} else {
		p.SymbolName(op.Callee())
	}
	p.Text("(")
	p.Operands(op.Arguments())
	p.Text(")")
	if op.IsVariadic() {
		p.Text(" vararg(")
		p.Type(op.VarCalleeType())
		p.Text(")")
	}
	p.AttrDict(op.Op, "callee", "var_callee_type", convention.Name, tailCallKind.Name)
	p.Text(" : ")
	if target != nil {
		p.Type(Ptr)
		p.Text(", ")
	}
	p.FunctionalType(op.Arguments(), op.Results())
}

// Parse implements [ir.CustomSyntax].
func (op GlobalOp) Parse(p *ir.Parser) {
	parseKeywords(p, op.Op, linkage, unnamedAddr)
	op.SetConstant(p.Accept("constant"))
	op.SetSymName(p.SymbolName())
	p.Expect("(")
	if !p.At(")") {
		op.SetValue(p.Attribute())
	}
	p.Expect(")")
	p.AttrDict(op.Op)
	if op.Attr("addr_space") == nil {
		op.SetAddrSpace(0)
	}
	if text, ok := op.Value().(ir.StringAttr); ok && !p.At(":") {
		op.SetGlobalType(stringType(string(text)))
		return
	}
	p.Expect(":")
	op.SetGlobalType(p.Type())
	if p.At("{") {
		p.Region(op.Initializer())
	}
}

// Print implements [ir.CustomSyntax].
func (op GlobalOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Text(linkages.Cases[op.Linkage()])
	printKeywords(p, op.Op, unnamedAddr)
	if op.Constant() {
		p.Text(" constant")
	}
	p.Text(" ")
	p.SymbolName(op.SymName())
	p.Text("(")
	if op.Value() != nil {
		p.Attribute(op.Value())
	}
	p.Text(")")
	p.AttrDict(op.Op, "sym_name", "global_type", "constant", "value", linkage.Name, unnamedAddr.Name)
	if _, isString := op.Value().(ir.StringAttr); !isString {
		p.Text(" : ")
		p.Type(op.GlobalType())
		if op.Initializer().Entry() != nil {
			p.Text(" ")
			p.Region(op.Initializer())
		}
	}
}

// Parse implements [ir.CustomSyntax].
func (op AllocaOp) Parse(p *ir.Parser) {
	count := p.Operand()
	p.Expect("x")
	op.SetElemType(p.Type())
	p.AttrDict(op.Op)
	p.Expect(":")
	parseSignature(p, op.Op, []ir.OperandRef{count})
}

// Print implements [ir.CustomSyntax].
func (op AllocaOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.ArraySize())
	p.Text(" x ")
	p.Type(op.ElemType())
	p.AttrDict(op.Op, elemType.Name)
	p.Text(" : ")
	p.FunctionalType(op.Operands(), op.Results())
}

// noWrapWords lists the keywords of [NoWrap] in the order in which they are printed.
var noWrapWords = []struct {
	word  string
	flags NoWrap
}{{"inbounds", InBounds}, {"nusw", NoSignedWrap}, {"nuw", NoUnsignedWrap}}

func parseNoWrap(p *ir.Parser) NoWrap {
	for _, w := range noWrapWords {
		if p.Accept(w.word) {
			return w.flags
		}
	}
	p.Expected("'inbounds', 'nusw' or 'nuw'")
	return 0
}

// Parse implements [ir.CustomSyntax].
func (op GEPOp) Parse(p *ir.Parser) {
	for more := p.AtKeyword(); more; more = p.Accept("|") {
		op.SetNoWrapFlags(op.NoWrapFlags() | parseNoWrap(p))
	}
	operands, indices := []ir.OperandRef{p.Operand()}, []int64(nil)
	p.List("[", "]", func() {
		if p.AtOperand() {
			operands, indices = append(operands, p.Operand()), append(indices, DynamicIndex)
			return
		}
		loc, index := p.Loc(), p.Integer(ir.I64)
		if index <= DynamicIndex || index >= -DynamicIndex {
			p.Failf(loc, "a constant index must fit in an i32; pass a larger one as a value")
		}
		indices = append(indices, index)
	})
	op.SetRawConstantIndices(indices)
	p.AttrDict(op.Op)
	p.Expect(":")
	parseSignature(p, op.Op, operands)
	p.Expect(",")
	op.SetElemType(p.Type())
}

// Print implements [ir.CustomSyntax].
func (op GEPOp) Print(p *ir.Printer) {
	rest, separator := op.NoWrapFlags(), " "
	for _, w := range noWrapWords {
		if rest&w.flags == w.flags {
			p.Text(separator)
			p.Text(w.word)
			rest, separator = rest&^w.flags, "|"
		}
	}
	p.Text(" ")
	p.Value(op.Base())
	p.Text("[")
	dynamic := op.DynamicIndices()
	for i, index := range op.RawConstantIndices() {
		if i > 0 {
			p.Text(", ")
		}
		if index == DynamicIndex {
			p.Value(dynamic[0].Value())
			dynamic = dynamic[1:]
		} else {
			p.Integer(index)
		}
	}
	p.Text("]")
	p.AttrDict(op.Op, elemType.Name, "rawConstantIndices", "noWrapFlags")
	p.Text(" : ")
	p.FunctionalType(op.Operands(), op.Results())
	p.Text(", ")
	p.Type(op.ElemType())
}

// Parse implements [ir.CustomSyntax].
func (op ICmpOp) Parse(p *ir.Parser) { parseCompare(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op ICmpOp) Print(p *ir.Printer) { printCompare(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op FCmpOp) Parse(p *ir.Parser) { parseCompare(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op FCmpOp) Print(p *ir.Printer) { printCompare(p, op.Op) }

// predicateName returns this dialect's spelling of one of arith's predicates.
func predicateName(name string) string {
	if name == "false" || name == "true" {
		return "_" + name
	}
	return name
}

func parseCompare(p *ir.Parser, op *ir.Op) {
	loc, name, predicates := p.Loc(), p.Quoted(), op.Def().Attrs[0].Enum
	predicate := slices.IndexFunc(predicates.Cases, func(c string) bool { return predicateName(c) == name })
	if predicate < 0 {
		p.Failf(loc, "%q is not a predicate of '%s'", name, op.Name())
	}
	op.SetAttrAt(0, predicates.Attr(uint32(predicate)))
	lhs := p.Operand()
	p.Expect(",")
	rhs := p.Operand()
	p.AttrDict(op)
	p.Expect(":")
	t := p.Type()
	op.AddOperands(p.Resolve(lhs, t), p.Resolve(rhs, t))
	op.AddResult(ir.I1)
}

func printCompare(p *ir.Printer, op *ir.Op) {
	predicate := op.AttrAt(0).(ir.EnumAttr)
	p.Text(" ")
	p.Quoted(predicateName(predicate.Enum.Cases[predicate.Value]))
	p.Text(" ")
	p.Operands(op.Operands())
	p.AttrDict(op, "predicate")
	p.Text(" : ")
	p.Type(op.Operand(0).Type())
}
