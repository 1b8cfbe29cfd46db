package ir

import "slices"

// Function reads an op with [FunctionAttrs] from its name to the end of its body:
//
//	@name(%a: type {attrs}, ...) -> (type {attrs}) attributes {attrs} {body}
//
// typeOf makes its function_type, and may call [Parser.Failf]. The body may stay empty until [Parse] returns.
func (p *Parser) Function(op *Op, typeOf func(inputs, results []Type, isVariadic bool) Type) {
	op.SetAttr("sym_name", StringAttr(p.SymbolName()))
	var inputs, results attributedTypes
	var args []Argument
	isVariadic := false
	p.List("(", ")", func() {
		if isVariadic {
			p.Failf(p.Loc(), "'...' must be the last argument")
		}
		if isVariadic = p.Accept("..."); isVariadic {
			return
		}
		if len(inputs.types) > 0 && p.AtOperand() != (len(args) > 0) {
			p.Failf(p.Loc(), "either all arguments have names or none has")
		}
		if p.AtOperand() {
			name := p.Operand()
			p.Expect(":")
			args = append(args, Argument{name, inputs.read(p), p.trailingLocation()})
		} else {
			inputs.read(p)
			p.trailingLocation()
		}
	})
	if p.Accept("->") {
		if p.At("(") {
			p.List("(", ")", func() { results.read(p) })
		} else {
			results.types = p.oneType()
		}
	}
	op.SetAttr("function_type", TypeAttr{typeOf(inputs.types, results.types, isVariadic)})
	op.SetAttr("arg_attrs", inputs.attribute())
	op.SetAttr("res_attrs", results.attribute())
	p.AttrDictWithKeyword(op)
	if p.At("{") {
		p.functionBody(op.Regions()[0], args)
	}
}

// attributedTypes is the inputs or results of a signature.
type attributedTypes struct {
	types []Type
	attrs []Attribute // As far as the last type that has any.
}

func (a *attributedTypes) read(p *Parser) Type {
	t := p.Type()
	a.types = append(a.types, t)
	if p.At("{") {
		if dict := p.dictionary(); len(dict.Entries()) > 0 {
			a.pad()
			a.attrs[len(a.attrs)-1] = dict
		}
	}
	return t
}

func (a *attributedTypes) pad() {
	a.attrs = append(a.attrs, slices.Repeat([]Attribute{DictAttr{}}, len(a.types)-len(a.attrs))...)
}

func (a *attributedTypes) attribute() Attribute {
	if a.attrs == nil {
		return nil
	}
	a.pad()
	return ArrayAttr{ListOf(a.attrs...)}
}

// Function prints what [Parser.Function] reads, after a space. It leaves out the
// named attributes, which the caller has shown in its own way.
func (p *Printer) Function(op *Op, elided ...string) {
	inputs, results := op.Typed().(Function).Signature()
	body := op.Regions()[0]
	argAttrs, _ := op.Attr("arg_attrs").(ArrayAttr)
	resultAttrs, _ := op.Attr("res_attrs").(ArrayAttr)
	p.Text(" ")
	p.SymbolName(op.SymbolName())
	p.list("(", len(inputs), func(i int) {
		if body.first != nil {
			p.Value(body.first.args[i])
			p.Text(": ")
		}
		if attrs := argAttrs.DictAt(i).Entries(); body.first != nil && len(attrs) > 0 {
			p.Type(inputs[i])
			p.Text(" ")
			p.withoutNewAliases(func() { p.dictionary(attrs) })
		} else {
			p.attributedType(inputs[i], attrs)
		}
		if body.first != nil {
			p.argumentLocation(body.first.args[i])
		}
	}, "")
	if isVariadic(op) {
		if len(inputs) > 0 {
			p.Text(", ")
		}
		p.Text("...")
	}
	p.Text(")")
	if len(results) == 1 && len(resultAttrs.DictAt(0).Entries()) == 0 {
		p.Text(" -> ")
		p.ResultTypes(results)
	} else if len(results) > 0 {
		p.list(" -> (", len(results), func(i int) { p.attributedType(results[i], resultAttrs.DictAt(i).Entries()) }, ")")
	}
	if f, ok := op.Typed().(SignatureClauses); ok {
		f.PrintClauses(p)
	}
	p.AttrDictWithKeyword(op, append([]string{"sym_name", "function_type", "arg_attrs", "res_attrs"}, elided...)...)
	if body.first != nil {
		p.Text(" ")
		p.Body(body)
	}
}

// SignatureClauses is a [Function] with syntax of its own after the signature, which it reads as it makes its type.
type SignatureClauses interface {
	PrintClauses(p *Printer)
}

func (p *Printer) attributedType(t Type, attrs []NamedAttr) {
	p.Type(t)
	if len(attrs) > 0 {
		p.Text(" ")
		p.dictionary(attrs)
	}
}
