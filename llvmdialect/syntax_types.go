package llvm

import (
	"strconv"

	"github.com/ksc/ksc/ir"
)

// typeParser reads one type of this dialect, with those inside it.
type typeParser struct {
	*ir.Parser
	open map[string]bool // The names of the structs being read.
}

func parseType(p *ir.Parser, mnemonic string) ir.Type { return typeParser{Parser: p}.named(mnemonic) }

func (p typeParser) named(mnemonic string) (t ir.Type) {
	var body func(typeParser) ir.Type
	switch mnemonic {
	case "void":
		return Void
	case string(Token), string(Label), string(Metadata), string(PPCFP128), string(X86AMX):
		return KeywordType(mnemonic)
	case "ptr":
		if !p.At("<") {
			return Ptr
		}
		body = typeParser.pointer
	case "array":
		body = typeParser.array
	case "struct":
		body = typeParser.structure
	case "func":
		body = typeParser.function
	case "target":
		body = typeParser.target
	default:
		return nil
	}
	p.Expect("<")
	t = body(p)
	p.Expect(">")
	return t
}

func (p typeParser) pointer() ir.Type { return PointerType{uint32(p.Integer(ir.I32))} }

func (p typeParser) array() ir.Type {
	loc, shape := p.Loc(), p.Dimensions()
	if len(shape) != 1 || shape[0] == ir.Dynamic {
		p.Failf(loc, "an array needs exactly one length, which is a number")
	}
	return ArrayOf(shape[0], p.nestedWhere("array element", isMemberType))
}

func (p typeParser) structure() ir.Type {
	loc, name, isNamed := p.Loc(), "", !p.At("(") && !p.AtKeyword()
	if isNamed {
		name = p.Quoted()
		switch isOpen := p.open[name]; {
		case p.At(">") && isOpen:
			return StructType{name: name, isNamed: true, isReference: true}
		case p.At(">"):
			p.Failf(loc, "struct without a body only allowed in a recursive struct")
		case isOpen:
			p.Failf(loc, "identifier already used for an enclosing struct")
		}
		if p.Expect(","); p.Accept("opaque") {
			return StructType{name: name, isNamed: true, isOpaque: true}
		}
		if p.open == nil {
			p.open = map[string]bool{}
		}
		p.open[name] = true
		defer delete(p.open, name)
	}
	var fields []ir.Type
	packed := p.Accept("packed")
	p.List("(", ")", func() { fields = append(fields, p.nestedWhere("LLVM structure element", isMemberType)) })
	t := StructOf(packed, fields...)
	t.name, t.isNamed = name, isNamed
	return t
}

func (p typeParser) function() ir.Type {
	var params []ir.Type
	result, variadic := p.nestedWhere("function result", isResultType), false
	p.List("(", ")", func() {
		if variadic {
			p.Expected("no parameter after '...'")
		}
		if variadic = p.Accept("..."); !variadic {
			params = append(params, p.nestedWhere("function argument", isParamType))
		}
	})
	return FuncOf(result, params, variadic)
}

func (p typeParser) target() ir.Type {
	var types []ir.Type
	var integers []int64
	name := p.Quoted()
	for p.Accept(",") {
		if integers == nil && (p.AtType() || p.AtKeyword()) {
			types = append(types, p.nested())
		} else {
			integers = append(integers, int64(uint32(p.Integer(ir.I32))))
		}
	}
	return TargetType{name, ir.ListOf(types...), ir.ListOf(integers...)}
}

func isParamType(t ir.Type) bool { return t != Void && !ir.IsA[FuncType](t) }

func isResultType(t ir.Type) bool { return t != Label && t != Metadata && !ir.IsA[FuncType](t) }

func isMemberType(t ir.Type) bool { return isGlobalType(t) && !ir.IsA[FuncType](t) }

func isGlobalType(t ir.Type) bool { return t != Void && t != Token && t != Label && t != Metadata }

func (p typeParser) nestedWhere(role string, isValid func(ir.Type) bool) ir.Type {
	loc, t := p.Loc(), p.nested()
	if !isValid(t) {
		p.Failf(loc, "invalid %s type: '%s'", role, t)
	}
	return t
}

// nested reads a type inside one of this dialect, where "!llvm." may be left out.
func (p typeParser) nested() (t ir.Type) {
	loc, mnemonic := p.Loc(), "struct"
	switch {
	case p.open != nil && p.Accept(typePrefix+mnemonic):
	case p.AtType() || !p.AtKeyword():
		return p.Type()
	default:
		mnemonic = p.Keyword()
	}
	if p.Nested(func() { t = p.named(mnemonic) }); t == nil {
		p.Failf(loc, "unknown type '%s%s'", typePrefix, mnemonic)
	}
	return t
}

const typePrefix = "!llvm."

func (t PointerType) String() string {
	if t.AddrSpace == 0 {
		return typePrefix + "ptr"
	}
	return typePrefix + "ptr<" + strconv.Itoa(int(t.AddrSpace)) + ">"
}

func (VoidType) String() string      { return typePrefix + "void" }
func (t KeywordType) String() string { return typePrefix + string(t) }
func (t ArrayType) String() string   { return string(appendNestedType([]byte(typePrefix), t)) }
func (t StructType) String() string  { return string(appendNestedType([]byte(typePrefix), t)) }
func (t FuncType) String() string    { return string(appendNestedType([]byte(typePrefix), t)) }
func (t TargetType) String() string  { return string(appendNestedType([]byte(typePrefix), t)) }

// appendNestedType appends the text of a type, less the prefix of this dialect.
func appendNestedType(text []byte, t ir.Type) []byte {
	if t == PPCFP128 {
		return append(text, t.String()...) // MLIR keeps this one's prefix.
	}
	switch t := t.(type) {
	case PointerType, VoidType, KeywordType:
		return append(text, t.String()[len(typePrefix):]...)
	case ArrayType:
		text = strconv.AppendInt(append(text, "array<"...), t.length, 10)
		return append(appendNestedType(append(text, " x "...), t.elem), '>')
	case StructType:
		return append(t.appendBody(append(text, "struct<"...)), '>')
	case FuncType:
		text = append(appendNestedType(append(text, "func<"...), t.Result()), ' ')
		return append(appendMembers(text, t.Params.Items(), t.Variadic), '>')
	case TargetType:
		text = append(append(text, "target<"...), ir.AttrString(ir.StringAttr(t.Name))...)
		for _, param := range t.Types.Items() {
			if text = append(text, ", "...); ir.IsA[TargetType](param) {
				text = appendNestedType(append(text, typePrefix...), param)
			} else {
				text = append(text, param.String()...)
			}
		}
		for _, param := range t.Integers.Items() {
			text = strconv.AppendInt(append(text, ", "...), param, 10)
		}
		return append(text, '>')
	}
	return append(text, t.String()...)
}

func (t StructType) appendBody(text []byte) []byte {
	if t.isNamed {
		if text = append(text, ir.AttrString(ir.StringAttr(t.name))...); t.isReference {
			return text
		}
		text = append(text, ", "...)
	}
	if t.isOpaque {
		return append(text, "opaque"...)
	}
	if t.packed {
		text = append(text, "packed "...)
	}
	return appendMembers(text, t.Fields(), false)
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
