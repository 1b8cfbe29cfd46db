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
	}
	if len(name) > 1 && name[0] == 'i' && byteClasses[name[1]]&digit != 0 {
		if width, err := strconv.Atoi(name[1:]); err == nil && width > 0 && width <= MaxIntegerWidth {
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
	switch name := p.token.text; {
	case name == "(":
		return FunctionOf(p.FunctionType())
	case name == "memref":
		return p.memRefType()
	case p.token.kind == bangToken && strings.Contains(name, "."):
		return p.dialectType()
	case p.token.kind == bangToken:
		return p.aliasUse().typ
	case isSized(name, "i"):
		p.Failf(p.Loc(), "integer types must have from 1 to %d bits", MaxIntegerWidth)
	case isUnsupportedType(name):
		p.Failf(p.Loc(), "type '%s' is not supported", name)
	}
	p.Expected("a type")
	return nil
}

// isSized reports whether a name is a prefix and then a number.
func isSized(name, prefix string) bool {
	size, ok := strings.CutPrefix(name, prefix)
	return ok && size != "" && strings.Trim(size, "0123456789") == ""
}

// isUnsupportedType reports whether a word starts one of MLIR's builtin types that this package lacks.
func isUnsupportedType(name string) bool {
	switch name {
	case "tensor", "vector", "complex", "tuple", "none", "bf16", "tf32", "f16", "f80", "f128":
		return true
	}
	smallFloat, _, hasExponent := strings.Cut(name, "E")
	return isSized(name, "si") || isSized(name, "ui") || hasExponent && isSized(smallFloat, "f")
}

// AtType reports whether a builtin type, or one that starts with '!', is next.
func (p *Parser) AtType() bool {
	name := p.token.text
	return p.token.kind == bangToken || name == "(" || name == "memref" ||
		scalarType(name) != nil || isSized(name, "i") || isUnsupportedType(name)
}

func (p *Parser) memRefType() Type {
	p.next()
	p.Expect("<")
	if p.At("*") {
		p.Failf(p.Loc(), "unranked memrefs are not supported")
	}
	shape := p.Dimensions()
	loc, elem := p.Loc(), p.Type()
	if IsA[FunctionType](elem) {
		p.Failf(loc, "invalid memref element type")
	}
	if p.At(",") {
		p.Failf(p.Loc(), "memref layouts and memory spaces are not supported")
	}
	p.Expect(">")
	return MemRefOf(elem, shape...)
}

// Dimensions reads any number of sizes, each followed by 'x'. A '?' is [Dynamic].
func (p *Parser) Dimensions() []int64 {
	var shape []int64
	for p.token.kind == integerToken || p.At("?") {
		size, end := int64(Dynamic), p.end
		if p.token.kind == integerToken {
			end = p.skip(p.start(), digit) // The token may be "0xf32".
			var err error
			if size, err = strconv.ParseInt(p.text[p.start():end], 10, 64); err != nil {
				p.Failf(p.Loc(), "invalid dimension")
			}
		}
		if end = p.skipBlanks(end); p.byteAt(end) != 'x' {
			p.failAtOffset(end, "expected 'x' in dimension list")
		}
		p.resumeAt(end + 1)
		shape = append(shape, size)
	}
	return shape
}

func (p *Parser) dialectType() Type {
	loc, name := p.Loc(), p.token.text
	dialect, mnemonic := p.dialectName()
	if dialect.ParseType != nil {
		if t := dialect.ParseType(p, mnemonic); t != nil {
			return t
		}
	}
	p.Failf(loc, "unknown type '%s'", name)
	return nil
}

// dialectName reads "!dialect.mnemonic" or "#dialect.mnemonic".
func (p *Parser) dialectName() (dialect *Dialect, mnemonic string) {
	name, mnemonic, _ := strings.Cut(p.token.text[1:], ".")
	if dialect = p.registry.dialects[name]; dialect == nil {
		p.Failf(p.Loc(), "unknown dialect '%s' in '%s'%s", name, p.token.text, p.registry.suggestDialect(name))
	}
	p.next()
	return dialect, mnemonic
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
