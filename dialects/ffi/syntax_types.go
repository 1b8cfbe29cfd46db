package ffi

import (
	"fmt"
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
		f.Name = parseName(p)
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

func parseName(p *ir.Parser) string { return p.Quoted() }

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

func quoted(text string) string { return ir.AttrString(ir.StringAttr(text)) }

func (t RecordType) String() string {
	var text strings.Builder
	text.WriteString("!ffi.record<")
	if t.name != "" {
		text.WriteString(quoted(t.name) + " ")
	}
	fmt.Fprintf(&text, "size %d align %d", t.Size(), t.Align())
	if !t.isTrivial {
		text.WriteString(" nontrivial")
	}
	separator := " {"
	for _, field := range t.Fields() {
		text.WriteString(separator + field.String())
		separator = ", "
	}
	if t.fields.Len() > 0 {
		text.WriteString("}")
	}
	return text.String() + ">"
}

func (f Field) String() string {
	text := fmt.Sprintf("%v at %d", f.Type, f.Offset)
	if f.Name != "" {
		text = quoted(f.Name) + ": " + text
	}
	if f.Shift != 0 {
		text += fmt.Sprintf(" shift %d", f.Shift)
	}
	if f.Width != 0 {
		text += fmt.Sprintf(" width %d", f.Width)
	}
	return text
}

func (t ArrayType) String() string { return fmt.Sprintf("!ffi.array<%d x %v>", t.Count, t.Elem) }

func (t OpaqueType) String() string {
	return fmt.Sprintf("!ffi.opaque<size %d align %d>", t.Size, t.Align)
}

func (t SignatureType) String() string { return "!ffi.signature<" + t.bare() + ">" }

// bare is the text that parseSignature reads.
func (t SignatureType) bare() string {
	var params []string
	for _, param := range t.Params() {
		params = append(params, fmt.Sprint(param))
	}
	if t.isVariadic {
		params = append(params, "...")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if t.result != nil {
		text += " -> " + t.result.String()
	}
	return text
}
