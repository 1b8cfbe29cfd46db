package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Type reads a type.
func (p *Parser) Type() Type {
	if t := scalarType(p.token.text); t != nil {
		p.next()
		return t
	}
	start, spelling := p.start(), p.typeSpelling()
	if t := p.knownTypes[spelling]; t != nil {
		p.resumeAt(start + len(spelling))
		return t
	}
	var t Type
	types := len(p.types)
	p.Nested(func() { t = p.compoundType() })
	p.types = p.types[:types]
	if p.lastEnd == start+len(spelling) {
		p.knownTypes[spelling] = t
	}
	return t
}

func scalarType(name string) Type {
	switch name {
	case "f64":
		return F64
	case "f32":
		return F32
	case "index":
		return Index
	case "i64":
		return I64
	case "i32":
		return I32
	}
	if len(name) > 1 && name[0] == 'i' && byteClasses[name[1]]&digit != 0 {
		if width, err := strconv.Atoi(name[1:]); err == nil && width <= MaxIntegerWidth {
			return IntegerType(width)
		}
	}
	return nil
}

// typeSpelling guesses the text of a short type of the form name<...>, so that a type
// that recurs is built and interned once. It returns "" for any other, and for one
// that uses an alias, since each use of those is counted.
func (p *Parser) typeSpelling() string {
	const longest = 200
	if p.byteAt(p.end) != '<' {
		return ""
	}
	depth := 0
	for i := p.end; i < min(len(p.text), p.end+longest); i++ {
		switch p.text[i] {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return p.text[p.start() : i+1]
			}
		case '\n', '!', '#':
			return ""
		}
	}
	return ""
}

func (p *Parser) compoundType() Type {
	loc, name := p.Loc(), p.token.text
	switch {
	case name == "(":
		return FunctionOf(p.FunctionType())
	case p.token.kind == bangToken && p.atAlias():
		return p.aliasUse().typ
	case p.token.kind == bangToken:
		return p.dialectType()
	case !p.AtType():
		p.Expected("a type")
	}
	switch p.next(); {
	case name == "none":
		return NoneType{}
	case floatNamed(name) != 0:
		return floatNamed(name)
	case isIntegerName(name):
		width, err := strconv.Atoi(strings.TrimLeft(name, "sui"))
		if err != nil || width > MaxIntegerWidth {
			p.Failf(loc, "integer bitwidth is limited to %d bits", MaxIntegerWidth)
		}
		if name[0] == 's' {
			return SignedType(width)
		}
		return UnsignedType(width)
	case name == "tuple":
		first := len(p.types)
		p.List("<", ">", func() { p.oneType() })
		return TupleType{ListOf(p.types[first:]...)}
	}
	var t Type
	switch p.Expect("<"); name {
	case "memref":
		t = p.memRefType(loc)
	case "tensor":
		t = p.tensorType()
	case "vector":
		t = p.vectorType()
	default:
		t = ComplexType{p.elementType(func(t Type) bool { return IsNumber(t) && t != Index }, "invalid element type for complex")}
	}
	p.Expect(">")
	return t
}

func isIntegerName(name string) bool {
	sign, width, _ := strings.Cut(name, "i")
	return (sign == "" || sign == "s" || sign == "u") && width != "" && strings.Trim(width, "0123456789") == ""
}

// floatNamed returns the floating-point type of that name, or zero.
func floatNamed(name string) FloatType {
	return FloatType(max(0, slices.IndexFunc(floatFormats[:], func(f floatFormat) bool { return f.name == name })))
}

// AtType reports whether a builtin type, or one that starts with '!', is next.
func (p *Parser) AtType() bool {
	switch name := p.token.text; name {
	case "(", "index", "none", "complex", "tuple", "vector", "tensor", "memref":
		return true
	default:
		return p.token.kind == bangToken || isIntegerName(name) || floatNamed(name) != 0
	}
}

// Types reads one or more types, with commas between them.
func (p *Parser) Types() []Type {
	first := len(p.types)
	for more := true; more; more = p.Accept(",") {
		p.oneType()
	}
	return slices.Clip(p.types[first:])
}

func (p *Parser) oneType() []Type {
	t := p.Type()
	p.types = append(p.types, t)
	return slices.Clip(p.types[len(p.types)-1:])
}

func (p *Parser) parenthesizedTypes() []Type {
	first := len(p.types)
	p.List("(", ")", func() { p.oneType() })
	return slices.Clip(p.types[first:])
}

// ResultTypes reads what follows an arrow: one type, or any number in parentheses.
func (p *Parser) ResultTypes() []Type {
	if p.At("(") {
		return p.parenthesizedTypes()
	}
	return p.oneType()
}

// FunctionType reads "(inputs) -> results".
func (p *Parser) FunctionType() (inputs, results []Type) {
	if p.token.kind == bangToken {
		loc := p.Loc()
		t, ok := p.Type().(FunctionType)
		if !ok {
			p.Failf(loc, "expected a function type")
		}
		return t.Inputs.Items(), t.Results.Items()
	}
	inputs = p.parenthesizedTypes()
	p.Expect("->")
	return inputs, p.ResultTypes()
}
