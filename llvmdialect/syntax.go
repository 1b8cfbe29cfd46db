package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// parseKeywords reads a case of each of the given enums in turn, where one is next.
func parseKeywords(p *ir.Parser, op *ir.Op, attrs ...*ir.AttrDef) {
	for _, a := range attrs {
		if p.AtEnum(a.Enum) {
			op.SetAttr(a.Name, p.Enum(a.Enum))
		}
	}
}

// printKeywords prints those of the given enums that do not have their defaults.
func printKeywords(p *ir.Printer, op *ir.Op, attrs ...*ir.AttrDef) {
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

func printFlag(p *ir.Printer, isSet bool, text string) {
	if isSet {
		p.Text(text)
	}
}

func parseComdat(p *ir.Parser, op *ir.Op) {
	if p.Accept("comdat") {
		p.Expect("(")
		op.SetAttr(comdat.Name, p.SymbolRef())
		p.Expect(")")
	}
}

func printComdat(p *ir.Printer, reference ir.Attribute) {
	if reference != nil {
		p.Text(" comdat(")
		p.Attribute(reference)
		p.Text(")")
	}
}

// Parse implements [ir.CustomSyntax].
func (op FuncOp) Parse(p *ir.Parser) {
	parseKeywords(p, op.Op, &linkage, &visibility, &unnamedAddr, &convention)
	p.Function(op.Op, func(inputs, results []ir.Type, isVariadic bool) ir.Type {
		result := Void
		if len(results) > 1 {
			p.Failf(op.Loc(), "'%s' op cannot have several results", op.Name())
		} else if len(results) == 1 {
			result = results[0]
		}
		t := FuncOf(result, inputs, isVariadic)
		if !isCompatible(t) || !isResultType(result) || slices.ContainsFunc(inputs, func(t ir.Type) bool { return !isParamType(t) }) {
			p.Failf(op.Loc(), "'%s' op can take and return only LLVM types", op.Name())
		}
		if p.Accept("vscale_range") {
			p.Expect("(")
			low := ir.NamedAttr{Name: "minRange", Value: ir.IntegerAttrOf(ir.I32, p.Integer(ir.I32))}
			p.Expect(",")
			op.SetVscaleRange(vscaleRangeRecord.Attr(low, ir.NamedAttr{Name: "maxRange", Value: ir.IntegerAttrOf(ir.I32, p.Integer(ir.I32))}))
			p.Expect(")")
		}
		parseComdat(p, op.Op)
		return t
	})
}

// Print implements [ir.CustomSyntax].
func (op FuncOp) Print(p *ir.Printer) {
	printKeywords(p, op.Op, &linkage, &visibility, &unnamedAddr, &convention)
	p.Function(op.Op, linkage.Name, visibility.Name, unnamedAddr.Name, convention.Name, comdat.Name, "vscale_range")
}

// PrintClauses implements [ir.SignatureClauses].
func (op FuncOp) PrintClauses(p *ir.Printer) {
	if bounds, ok := op.VscaleRange().(ir.RecordAttr); ok {
		p.Text(" vscale_range(")
		p.AttributeWithoutType(bounds.Get("minRange"))
		p.Text(", ")
		p.AttributeWithoutType(bounds.Get("maxRange"))
		p.Text(")")
	}
	printComdat(p, op.Comdat())
}

// parseLinking reads the keywords that start a global or an alias.
func parseLinking(p *ir.Parser, op *ir.Op) {
	parseKeywords(p, op, &linkage, &visibility)
	op.SetAttr(threadLocal.Name, ir.UnitAttrIf(p.Accept("thread_local")))
	parseKeywords(p, op, &unnamedAddr)
}

func printLinking(p *ir.Printer, op *ir.Op) {
	p.Text(" ")
	p.Enum(op.Attr(linkage.Name).(ir.EnumAttr))
	printKeywords(p, op, &visibility)
	printFlag(p, op.Attr(threadLocal.Name) != nil, " thread_local")
	printKeywords(p, op, &unnamedAddr)
}

// parseInitialized reads ": type {region}", where the region may be left out.
func parseInitialized(p *ir.Parser, initializer *ir.Region) ir.Type {
	p.Expect(":")
	t := p.Type()
	if p.At("{") {
		p.Region(initializer)
	}
	return t
}

func printInitialized(p *ir.Printer, t ir.Type, initializer *ir.Region) {
	p.Text(" : ")
	if p.Type(t); initializer.Entry() != nil {
		p.Text(" ")
		p.Region(initializer)
	}
}

// Parse implements [ir.CustomSyntax].
func (op GlobalOp) Parse(p *ir.Parser) {
	parseLinking(p, op.Op)
	op.SetConstant(p.Accept("constant"))
	op.SetSymName(p.SymbolName())
	p.Expect("(")
	if !p.At(")") {
		op.SetValue(p.Attribute())
	}
	p.Expect(")")
	parseComdat(p, op.Op)
	p.AttrDict(op.Op)
	switch text, isString := op.Value().(ir.StringAttr); {
	case p.At(":"):
		op.SetGlobalType(parseInitialized(p, op.Initializer()))
	case isString:
		op.SetGlobalType(stringType(string(text)))
	default:
		p.Failf(op.Loc(), "'%s' op type can only be omitted for string globals", op.Name())
	}
}

// Print implements [ir.CustomSyntax].
func (op GlobalOp) Print(p *ir.Printer) {
	printLinking(p, op.Op)
	printFlag(p, op.Constant(), " constant")
	p.Text(" ")
	p.SymbolName(op.SymName())
	p.Text("(")
	if op.Value() != nil {
		p.Attribute(op.Value())
	}
	p.Text(")")
	printComdat(p, op.Comdat())
	p.AttrDictShowing(op.Op, "addr_space", "sym_name", "global_type", "constant", "value", linkage.Name, visibility.Name, unnamedAddr.Name, threadLocal.Name, comdat.Name)
	if !ir.IsAttr[ir.StringAttr](op.Value()) {
		printInitialized(p, op.GlobalType(), op.Initializer())
	}
}

// Parse implements [ir.CustomSyntax].
func (op AliasOp) Parse(p *ir.Parser) {
	parseLinking(p, op.Op)
	op.SetSymName(p.SymbolName())
	p.AttrDict(op.Op)
	op.SetAliasType(parseInitialized(p, op.Initializer()))
}

// Print implements [ir.CustomSyntax].
func (op AliasOp) Print(p *ir.Printer) {
	printLinking(p, op.Op)
	p.Text(" ")
	p.SymbolName(op.SymName())
	p.AttrDict(op.Op, "sym_name", "alias_type", linkage.Name, visibility.Name, unnamedAddr.Name, threadLocal.Name)
	printInitialized(p, op.AliasType(), op.Initializer())
}

// Parse implements [ir.CustomSyntax].
func (op AllocaOp) Parse(p *ir.Parser) {
	op.SetInalloca(p.Accept("inalloca"))
	count := p.Operand()
	p.Expect("x")
	op.SetElemType(p.Type())
	p.AttrDict(op.Op)
	if a, ok := op.Attr(alignment.Name).(ir.IntegerAttr); ok && a.Int().IsZero() {
		op.SetAttr(alignment.Name, nil)
	}
	p.Expect(":")
	parseSignature(p, op.Op, []ir.OperandRef{count})
}

// Print implements [ir.CustomSyntax].
func (op AllocaOp) Print(p *ir.Printer) {
	printFlag(p, op.Inalloca(), " inalloca")
	p.Text(" ")
	p.Value(op.ArraySize())
	p.Text(" x ")
	p.Type(op.ElemType())
	if op.Alignment() == 0 {
		p.AttrDict(op.Op, elemType.Name, "inalloca", alignment.Name)
	} else {
		p.AttrDict(op.Op, elemType.Name, "inalloca")
	}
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
	op.AddResult(ir.BoolOfShape(t))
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
