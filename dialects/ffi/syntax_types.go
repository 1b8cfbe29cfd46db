package ffi

import (
	"strings"

	"github.com/ksc/ksc/ir"
)

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	var body func(*ir.Parser) ir.Type
	switch mnemonic {
	case "record":
		body = parseRecord
	case "array":
		body = parseArray
	case "opaque":
		body = func(p *ir.Parser) ir.Type { return OpaqueType(parseLayout(p)) }
	case "signature":
		body = func(p *ir.Parser) ir.Type { return parseSignature(p) }
	default:
		return nil
	}
	loc := p.Loc()
	p.Expect("<")
	t := body(p)
	p.Expect(">")
	if err := Check(t); err != nil {
		p.Failf(loc, "%v", err)
	}
	return t
}

func parseLayout(p *ir.Parser) ir.Layout {
	p.Expect("size")
	size := p.Integer(ir.I64)
	p.Expect("align")
	return ir.Layout{Size: size, Align: p.Integer(ir.I64)}
}

func parseRecord(p *ir.Parser) ir.Type {
	var name string
	var fields []Field
	if !p.AtKeyword() {
		name = p.Quoted()
	}
	layout, isTrivial := parseLayout(p), !p.Accept("nontrivial")
	if p.At("{") {
		p.List("{", "}", func() { fields = append(fields, parseField(p)) })
	}
	return RecordOf(name, layout.Size, layout.Align, isTrivial, fields...)
}

// parseField reads "name: type at offset", which "shift 3 width 5" makes a bit-field. The name may be left out.
func parseField(p *ir.Parser) (f Field) {
	loc := p.Loc()
	if !p.AtType() {
		f.Name = p.Quoted()
		p.Expect(":")
	}
	f.Type = p.Type()
	p.Expect("at")
	f.Offset = p.Integer(ir.I64)
	if p.Accept("shift") {
		f.Shift = int(p.Integer(ir.I32))
	}
	if p.Accept("width") {
		if f.Width = int(p.Integer(ir.I32)); f.Width == 0 {
			p.Failf(loc, "a bit-field cannot be 0 bits wide")
		}
	}
	if err := f.check(); err != nil {
		p.Failf(loc, "%v", err)
	}
	return f
}

func parseArray(p *ir.Parser) ir.Type {
	loc, shape := p.Loc(), p.Dimensions()
	if len(shape) != 1 || shape[0] == ir.Dynamic {
		p.Failf(loc, "an array needs exactly one length, which is a number")
	}
	return ArrayType{Elem: p.Type(), Count: shape[0]}
}

// parseSignature reads "(types, ...) -> type", where void has no arrow.
func parseSignature(p *ir.Parser) SignatureType {
	var params []ir.Type
	var result ir.Type
	isVariadic := false
	p.List("(", ")", func() {
		if isVariadic {
			p.Expected("no parameter after '...'")
		}
		if isVariadic = p.Accept("..."); !isVariadic {
			params = append(params, p.Type())
		}
	})
	if p.Accept("->") {
		result = p.Type()
	}
	return SignatureOf(params, result, isVariadic)
}

func (t RecordType) String() string    { return ir.TypeString(t) }
func (t ArrayType) String() string     { return ir.TypeString(t) }
func (t OpaqueType) String() string    { return ir.TypeString(t) }
func (t SignatureType) String() string { return ir.TypeString(t) }

// Alias implements [ir.Aliased], so that a module spells each record out once.
func (t RecordType) Alias() string {
	isLetter := func(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	words := strings.FieldsFunc(t.name, func(c rune) bool { return !isLetter(c) && (c < '0' || c > '9') })
	switch name := strings.Join(words, "_"); {
	case name == "" || !isLetter(rune(name[0])):
		return "record"
	case !isLetter(rune(name[len(name)-1])):
		return name + "_" // A number at the end tells records of one name apart.
	default:
		return name
	}
}

func printNumber(p *ir.Printer, keyword string, n int64) {
	p.Text(keyword)
	p.Integer(n)
}

func printLayout(p *ir.Printer, l ir.Layout) {
	printNumber(p, "size ", l.Size)
	printNumber(p, " align ", l.Align)
}

// Print implements [ir.CustomType]:
//
//	!ffi.record<"Cell" size 16 align 8 {"x": f64 at 0, "kind": ui32 at 8 shift 3 width 5}>
func (t RecordType) Print(p *ir.Printer) {
	if p.Text("!ffi.record<"); t.name != "" {
		p.Quoted(t.name)
		p.Text(" ")
	}
	if printLayout(p, t.layout); !t.isTrivial {
		p.Text(" nontrivial")
	}
	separator := " {"
	for _, field := range t.Fields() {
		p.Text(separator)
		field.print(p)
		separator = ", "
	}
	if t.fields.Len() > 0 {
		p.Text("}")
	}
	p.Text(">")
}

func (f Field) print(p *ir.Printer) {
	if f.Name != "" {
		p.Quoted(f.Name)
		p.Text(": ")
	}
	p.Type(f.Type)
	if printNumber(p, " at ", f.Offset); f.Shift != 0 {
		printNumber(p, " shift ", int64(f.Shift))
	}
	if f.Width != 0 {
		printNumber(p, " width ", int64(f.Width))
	}
}

// Print implements [ir.CustomType].
func (t ArrayType) Print(p *ir.Printer) {
	printNumber(p, "!ffi.array<", t.Count)
	p.Text(" x ")
	p.Type(t.Elem)
	p.Text(">")
}

// Print implements [ir.CustomType].
func (t OpaqueType) Print(p *ir.Printer) {
	p.Text("!ffi.opaque<")
	printLayout(p, ir.Layout(t))
	p.Text(">")
}

// Print implements [ir.CustomType].
func (t SignatureType) Print(p *ir.Printer) {
	p.Text("!ffi.signature<")
	t.printBare(p)
	p.Text(">")
}

// printBare writes what parseSignature reads.
func (t SignatureType) printBare(p *ir.Printer) {
	p.Text("(")
	p.Types(t.Params())
	if t.isVariadic && t.params.Len() > 0 {
		p.Text(", ")
	}
	if t.isVariadic {
		p.Text("...")
	}
	if p.Text(")"); t.result != nil {
		p.Text(" -> ")
		p.Type(t.result)
	}
}

// bareSignature is custom<Signature>($signature), which needs no "!ffi.signature" around it.
var bareSignature = &ir.Directive{
	Name:  "Signature",
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) { args.SetAttr(0, ir.TypeAttr{Value: parseSignature(p)}) },
	Print: func(p *ir.Printer, args ir.DirectiveArgs) {
		args.Attr(0).(ir.TypeAttr).Value.(SignatureType).printBare(p)
	},
}
