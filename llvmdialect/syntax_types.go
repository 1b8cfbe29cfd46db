package llvm

import (
	"strconv"

	"github.com/ksc/ksc/ir"
)

func parseType(p *ir.Parser, mnemonic string) ir.Type {
	loc := p.Loc()
	var t ir.Type
	switch mnemonic {
	case "void":
		return Void
	case "ptr":
		if p.At("<") {
			p.Failf(loc, "pointers with an address space are not supported")
		}
		return Ptr
	case "array":
		p.Expect("<")
		shape := p.Dimensions()
		if len(shape) != 1 || shape[0] == ir.Dynamic {
			p.Failf(loc, "an array needs exactly one length, which is a number")
		}
		t = ArrayOf(shape[0], parseMemberType(p))
	case "struct":
		p.Expect("<")
		packed := p.Accept("packed")
		if !p.At("(") {
			p.Expected("'(': structs with names are not supported")
		}
		var fields []ir.Type
		p.List("(", ")", func() { fields = append(fields, parseMemberType(p)) })
		t = StructOf(packed, fields...)
	case "func":
		p.Expect("<")
		t = parseFuncType(p)
	default:
		return nil
	}
	p.Expect(">")
	return t
}

func parseFuncType(p *ir.Parser) FuncType {
	var params []ir.Type
	result, variadic := parseNestedType(p), false
	p.List("(", ")", func() {
		if variadic {
			p.Expected("no parameter after '...'")
		}
		if variadic = p.Accept("..."); !variadic {
			params = append(params, parseMemberType(p))
		}
	})
	return FuncOf(result, params, variadic)
}

// parseMemberType reads the type of an element, field or parameter.
func parseMemberType(p *ir.Parser) ir.Type {
	loc, t := p.Loc(), parseNestedType(p)
	if !isStorable(t) {
		p.Failf(loc, "expected an integer, float, pointer, array or struct type, but got '%s'", t)
	}
	return t
}

// parseNestedType reads a type inside one of this dialect, where "!llvm." may be left out.
func parseNestedType(p *ir.Parser) (t ir.Type) {
	if p.AtType() || !p.AtKeyword() {
		return p.Type()
	}
	loc, mnemonic := p.Loc(), p.Keyword()
	if p.Nested(func() { t = parseType(p, mnemonic) }); t == nil {
		p.Failf(loc, "unknown type '%s%s'", typePrefix, mnemonic)
	}
	return t
}

const typePrefix = "!llvm."

func (PointerType) String() string  { return typePrefix + "ptr" }
func (VoidType) String() string     { return typePrefix + "void" }
func (t ArrayType) String() string  { return string(appendNestedType([]byte(typePrefix), t)) }
func (t StructType) String() string { return string(appendNestedType([]byte(typePrefix), t)) }
func (t FuncType) String() string   { return string(appendNestedType([]byte(typePrefix), t)) }

// appendNestedType appends the text of a type, less the prefix of this dialect.
func appendNestedType(text []byte, t ir.Type) []byte {
	switch t := t.(type) {
	case PointerType, VoidType:
		return append(text, t.String()[len(typePrefix):]...)
	case ArrayType:
		text = strconv.AppendInt(append(text, "array<"...), t.length, 10)
		return append(appendNestedType(append(text, " x "...), t.elem), '>')
	case StructType:
		if text = append(text, "struct<"...); t.packed {
			text = append(text, "packed "...)
		}
		return append(appendMembers(text, t.Fields(), false), '>')
	case FuncType:
		text = append(appendNestedType(append(text, "func<"...), t.Result()), ' ')
		return append(appendMembers(text, t.Params.Items(), t.Variadic), '>')
	}
	return append(text, t.String()...)
}

func appendMembers(text []byte, types []ir.Type, variadic bool) []byte {
	separator := ""
	text = append(text, '(')
	for _, t := range types {
		text, separator = appendNestedType(append(text, separator...), t), ", "
	}
	if variadic {
		text = append(append(text, separator...), "..."...)
	}
	return append(text, ')')
}

func (t KeywordType) String() string { return typePrefix + string(t) }
func (t TargetType) String() string  { return typePrefix + t.Name }
