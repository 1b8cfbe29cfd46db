package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// parseBundles reads any `["tag"(%a, %b : types), ...]`, and returns the values in them.
func parseBundles(p *ir.Parser, op *ir.Op) (values []*ir.Value) {
	if !p.At("[") {
		return nil
	}
	var sizes []int64
	var tags []ir.Attribute
	p.List("[", "]", func() {
		tags = append(tags, ir.StringAttr(p.Quoted()))
		p.Expect("(")
		refs := p.Operands()
		for i, ref := range refs {
			if i == 0 {
				p.Expect(":")
			} else {
				p.Expect(",")
			}
			values = append(values, p.Resolve(ref, p.Type()))
		}
		p.Expect(")")
		sizes = append(sizes, int64(len(refs)))
	})
	if tags != nil {
		op.SetAttr(bundleSizes.Name, ir.DenseArrayAttr{Elem: ir.I32, List: ir.ListOf(sizes...)})
		op.SetAttr(bundleTags.Name, ir.ArrayAttrOf(tags...))
	}
	return values
}

func printBundles(p *ir.Printer, op *ir.Op, sizes []int64, tags ir.ArrayAttr) {
	if len(sizes) == 0 {
		return
	}
	own, separator := op.OwnOperands(), " ["
	rest := own[int64(len(own))-sum(sizes):]
	for i, size := range sizes {
		p.Text(separator)
		p.Attribute(tags.Items()[i])
		p.Text("(")
		if p.Operands(rest[:size]); size > 0 {
			p.Text(" : ")
			p.OperandTypes(rest[:size])
		}
		p.Text(")")
		rest, separator = rest[size:], ", "
	}
	p.Text("]")
}

// parsedCall is the operands of a call, which get their types at its end.
type parsedCall struct {
	target, arguments []ir.OperandRef
	bundles           []*ir.Value
}

func (c *parsedCall) parseCallee(p *ir.Parser, op *ir.Op) {
	if p.AtOperand() {
		c.target = []ir.OperandRef{p.Operand()}
	} else {
		op.SetAttrAt(0, ir.SymbolAttr(p.SymbolName()))
	}
	c.parseArguments(p)
}

func (c *parsedCall) parseArguments(p *ir.Parser) {
	p.Expect("(")
	c.arguments = p.Operands()
	p.Expect(")")
}

// parseRest reads all from "vararg" on.
func (c *parsedCall) parseRest(p *ir.Parser, op *ir.Op) {
	if op.Def() != CallIntrinsicDef && p.Accept("vararg") {
		p.Expect("(")
		op.SetAttr(varCalleeType.Name, ir.TypeAttr{Value: p.Type()})
		p.Expect(")")
	}
	c.bundles = parseBundles(p, op)
	p.AttrDict(op)
	p.Expect(":")
	if c.target != nil {
		p.AddOperands(op, c.target, []ir.Type{p.Type()})
		p.Expect(",")
	}
	var buffer [8]ir.Type
	p.AddOperands(op, c.arguments, parsePassed(p, op, "arg_attrs", buffer[:0]))
	op.AddOperands(c.bundles...)
	p.Expect("->")
	results := buffer[:0]
	if p.At("(") {
		results = parsePassed(p, op, "res_attrs", results)
	} else {
		results = append(results, p.Type())
	}
	if len(results) > 1 || slices.Contains(results, Void) {
		p.Failf(op.Loc(), "'%s' op can have at most one result, which is not void", op.Name())
	}
	for _, t := range results {
		op.AddResult(t)
	}
}

// parsePassed appends "(type {attributes}, ...)" to types, and keeps any attributes under a name.
func parsePassed(p *ir.Parser, op *ir.Op, name string, types []ir.Type) []ir.Type {
	var dicts []ir.Attribute // As far as the last type that has any.
	pad := func() { dicts = append(dicts, slices.Repeat([]ir.Attribute{ir.DictAttr{}}, len(types)-len(dicts))...) }
	p.List("(", ")", func() {
		if types = append(types, p.Type()); !p.At("{") {
			return
		}
		if dict := p.Attribute(); dict != (ir.DictAttr{}) {
			pad()
			dicts[len(dicts)-1] = dict
		}
	})
	if dicts != nil {
		pad()
		op.SetAttr(name, ir.ArrayAttrOf(dicts...))
	}
	return types
}

func printPassed(p *ir.Printer, values []*ir.Value, dicts ir.ArrayAttr) {
	p.Text("(")
	for i, v := range values {
		if i > 0 {
			p.Text(", ")
		}
		if p.Type(v.Type()); i < dicts.Len() && dicts.Items()[i] != (ir.DictAttr{}) {
			p.Text(" ")
			p.Attribute(dicts.Items()[i])
		}
	}
	p.Text(")")
}

// callLike is an op that is written as a call.
type callLike interface {
	OpBundleSizes() []int64
	OpBundleTags() ir.ArrayAttr
	ArgAttrs() ir.ArrayAttr
	ResAttrs() ir.ArrayAttr
}

// printCall prints all from the callee on.
func printCall(p *ir.Printer, op *ir.Op, call callLike, variadic ir.Type) {
	arguments := argumentsOf(op, call.OpBundleSizes())
	if p.Text(" "); op.AttrAt(0) == nil {
		p.Value(op.Operand(0))
	} else {
		p.Attribute(op.AttrAt(0))
	}
	p.Text("(")
	p.Operands(arguments)
	p.Text(")")
	if edges := op.Successors(); len(edges) > 0 {
		p.Text(" to ")
		p.Successor(&edges[0])
		p.Text(" unwind ")
		p.Successor(&edges[1])
	}
	if variadic != nil {
		p.Text(" vararg(")
		p.Type(variadic)
		p.Text(")")
	}
	printBundles(p, op, call.OpBundleSizes(), call.OpBundleTags())
	p.AttrDict(op, op.Def().Attrs[0].Name, varCalleeType.Name, convention.Name, tailCallKind.Name, bundleSizes.Name, bundleTags.Name, "arg_attrs", "res_attrs")
	if p.Text(" : "); op.AttrAt(0) == nil {
		p.Type(op.Operand(0).Type())
		p.Text(", ")
	}
	if call.ArgAttrs().Len()+call.ResAttrs().Len() == 0 {
		p.FunctionalType(arguments, op.Results())
		return
	}
	printPassed(p, ir.ValuesOf(arguments), call.ArgAttrs())
	if p.Text(" -> "); op.Result() != nil && call.ResAttrs().Len() == 0 {
		p.Type(op.Result().Type())
	} else {
		printPassed(p, op.Results(), call.ResAttrs())
	}
}

// Parse implements [ir.CustomSyntax].
func (op CallOp) Parse(p *ir.Parser) {
	var call parsedCall
	parseKeywords(p, op.Op, &convention, &tailCallKind)
	call.parseCallee(p, op.Op)
	call.parseRest(p, op.Op)
}

// Print implements [ir.CustomSyntax].
func (op CallOp) Print(p *ir.Printer) {
	printKeywords(p, op.Op, &convention, &tailCallKind)
	printCall(p, op.Op, op, op.VarCalleeType())
}

// Parse implements [ir.CustomSyntax].
func (op InvokeOp) Parse(p *ir.Parser) {
	var call parsedCall
	parseKeywords(p, op.Op, &convention)
	call.parseCallee(p, op.Op)
	p.Expect("to")
	p.Successor(op.Op)
	p.Expect("unwind")
	p.Successor(op.Op)
	call.parseRest(p, op.Op)
}

// Print implements [ir.CustomSyntax].
func (op InvokeOp) Print(p *ir.Printer) {
	printKeywords(p, op.Op, &convention)
	printCall(p, op.Op, op, op.VarCalleeType())
}

// Parse implements [ir.CustomSyntax].
func (op CallIntrinsicOp) Parse(p *ir.Parser) {
	var call parsedCall
	op.SetIntrin(p.Quoted())
	call.parseArguments(p)
	call.parseRest(p, op.Op)
}

// Print implements [ir.CustomSyntax].
func (op CallIntrinsicOp) Print(p *ir.Printer) { printCall(p, op.Op, op, nil) }

// Parse implements [ir.CustomSyntax].
func (op AssumeOp) Parse(p *ir.Parser) {
	condition, bundles := p.Operand(), parseBundles(p, op.Op)
	p.Expect(":")
	op.AddOperands(p.Resolve(condition, p.Type()))
	op.AddOperands(bundles...)
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op AssumeOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.Cond())
	printBundles(p, op.Op, op.OpBundleSizes(), op.OpBundleTags())
	p.Text(" : i1")
	p.AttrDict(op.Op, bundleSizes.Name, bundleTags.Name)
}

// Parse implements [ir.CustomSyntax].
func (op LandingpadOp) Parse(p *ir.Parser) {
	op.SetCleanup(p.Accept("cleanup"))
	for p.Accept("(") {
		if !p.Accept("filter") {
			p.Expect("catch")
		}
		clause := p.Operand()
		p.Expect(":")
		op.AddOperands(p.Resolve(clause, p.Type()))
		p.Expect(")")
	}
	p.AttrDict(op.Op)
	p.Expect(":")
	op.AddResult(p.Type())
}

// Print implements [ir.CustomSyntax].
func (op LandingpadOp) Print(p *ir.Printer) {
	printFlag(p, op.Cleanup(), " cleanup")
	for _, clause := range ir.ValuesOf(op.Clauses()) {
		if ir.IsA[ArrayType](clause.Type()) {
			p.Text(" (filter ")
		} else {
			p.Text(" (catch ")
		}
		p.Value(clause)
		p.Text(" : ")
		p.Type(clause.Type())
		p.Text(")")
	}
	p.AttrDict(op.Op, "cleanup")
	p.Text(" : ")
	p.Type(op.Result().Type())
}
