package ir

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Attribute reads an attribute.
func (p *Parser) Attribute() Attribute {
	switch kind := p.token.kind; {
	case kind == integerToken || kind == floatToken || p.At("-"):
		return p.typedNumber()
	case kind == stringToken:
		return StringAttr(p.Quoted())
	case kind == symbolToken:
		return SymbolAttr(p.SymbolName())
	case p.At("true") || p.At("false"):
		return BoolAttrOf(p.next() == "true")
	case p.Accept("unit"):
		return UnitAttr{}
	case p.AtType():
		return TypeAttr{p.Type()}
	}
	var a Attribute
	p.Nested(func() { a = p.compoundAttribute() })
	return a
}

func (p *Parser) compoundAttribute() Attribute {
	switch name := p.token.text; name {
	case "[":
		var items []Attribute
		p.List("[", "]", func() { items = append(items, p.Attribute()) })
		return ArrayAttr{ListOf(items...)}
	case "{":
		return p.dictionary()
	case "array":
		return p.denseArray()
	case "dense", "dense_resource", "sparse", "affine_map", "affine_set", "strided", "distinct", "loc":
		p.Failf(p.Loc(), "'%s' attributes are not supported", name)
	}
	if p.token.kind != hashToken {
		p.Expected("an attribute value")
	}
	if strings.Contains(p.token.text, ".") {
		return p.dialectAttribute()
	}
	loc, a := p.Loc(), p.aliasUse().attr
	if a == nil {
		p.Failf(loc, "'loc' attributes are not supported")
	}
	return a
}

func (p *Parser) dialectAttribute() Attribute {
	loc, name := p.Loc(), p.token.text[1:]
	p.dialectName()
	enum := p.registry.enums[name]
	if enum == nil {
		p.Failf(loc, "unknown attribute '#%s'%s", name, Suggest(name, slices.Collect(maps.Keys(p.registry.enums))))
	}
	return p.bracketedEnum(enum)
}

func (p *Parser) bracketedEnum(e *Enum) EnumAttr {
	p.Expect("<")
	a := p.Enum(e)
	p.Expect(">")
	return a
}

// AtEnum reports whether a bare word that names a case of the enum is next.
func (p *Parser) AtEnum(e *Enum) bool {
	_, ok := e.valueOf(p.token.text)
	return ok
}

// Enum reads a case of an enum, or a list of its flags. A name may be in quotes.
func (p *Parser) Enum(e *Enum) EnumAttr {
	a, separator := EnumAttr{Enum: e}, strings.TrimSpace(e.Separator)
	for more := true; more; more = e.Flags && separator != "" && p.Accept(separator) {
		name := p.token.text
		if p.token.kind == stringToken {
			name = unquote(name)
		}
		value, ok := e.valueOf(name)
		if !ok {
			cases := slices.DeleteFunc(append(slices.Clone(e.Cases), e.All), func(c string) bool { return c == "" })
			p.Expected("one of: " + strings.Join(cases, ", "))
		}
		p.next()
		a.Value |= value
	}
	return a
}

func (e *Enum) valueOf(name string) (value uint32, ok bool) {
	switch i := slices.Index(e.Cases, name); {
	case name == "":
		return 0, false
	case !e.Flags:
		return uint32(i), i >= 0
	case i >= 0:
		return 1 << i, true
	case name == e.All:
		return e.allFlags(), true
	}
	return 0, name == "none"
}

func (e *Enum) allFlags() (flags uint32) {
	for i, name := range e.Cases {
		if name != "" {
			flags |= 1 << i
		}
	}
	return flags
}

// holds reports whether a number is a value of the enum.
func (e *Enum) holds(value uint64) bool {
	if e.Flags {
		return value&^uint64(e.allFlags()) == 0
	}
	return value < uint64(len(e.Cases)) && e.Cases[value] != ""
}

// Quoted reads a string literal.
func (p *Parser) Quoted() string { return unquote(p.expectKind(stringToken, "a string").text) }

// SymbolName reads "@name".
func (p *Parser) SymbolName() string {
	name := p.expectKind(symbolToken, "a symbol name that starts with '@'").text[1:]
	if strings.HasPrefix(p.text[p.start():], "::") {
		p.Failf(p.Loc(), "nested symbol references are not supported")
	}
	if name[0] == '"' {
		return unquote(name)
	}
	return name
}

// number is a literal whose type is not known yet.
type number struct {
	token
	isNegative bool
}

func (p *Parser) number() number {
	isNegative := p.Accept("-")
	n := number{p.token, isNegative}
	if n.kind != integerToken && n.kind != floatToken {
		p.Expected("a number")
	}
	p.next()
	return n
}

func (n number) magnitude() (value uint64, fits bool) {
	digits, isHex := strings.CutPrefix(n.text, "0x")
	base := 10
	if isHex {
		base = 16
	}
	value, err := strconv.ParseUint(digits, base, 64)
	return value, err == nil
}

func (p *Parser) typedNumber() Attribute {
	n, t := p.number(), Type(I64)
	if p.Accept(":") {
		t = p.Type()
	} else if n.kind == floatToken {
		t = F64
	}
	if float, ok := t.(FloatType); ok {
		return p.floatOf(n, float)
	}
	return IntegerAttrOf(t, p.integerOf(n, t))
}

// integerOf returns a literal as a signed number. It may be written as signed or,
// except for an index, as unsigned.
func (p *Parser) integerOf(n number, t Type) int64 {
	width := IntegerWidth(t)
	if n.kind != integerToken || width == 0 {
		p.Failf(p.locOf(n.token), "literal is not valid for type '%s'", t)
	}
	limit := uint64(math.MaxUint64) >> (64 - width)
	if n.isNegative {
		limit = limit/2 + 1
	} else if t == Index {
		limit /= 2
	}
	value, fits := n.magnitude()
	if !fits || value > limit {
		p.Failf(p.locOf(n.token), "integer constant out of range for type '%s'", t)
	}
	if n.isNegative {
		value = -value
	}
	return IntOf(width, int64(value)).Signed()
}

func (p *Parser) floatOf(n number, t FloatType) FloatAttr {
	loc := p.locOf(n.token)
	if n.kind == floatToken {
		value, err := strconv.ParseFloat(n.text, t.Width())
		if err != nil {
			p.Failf(loc, "floating point value too large for type '%s'", t)
		}
		if n.isNegative {
			value = -value
		}
		return FloatAttrOf(t, value)
	}
	bits, fits := n.magnitude()
	switch {
	case !strings.HasPrefix(n.text, "0x"):
		p.Failf(loc, "unexpected decimal integer literal for a floating point value; add a trailing dot")
	case n.isNegative:
		p.Failf(loc, "hexadecimal float literal should not have a leading minus")
	case !fits || bits>>t.Width() != 0:
		p.Failf(loc, "hexadecimal float constant out of range for type '%s'", t)
	}
	return FloatAttrOfBits(t, bits)
}

// Integer reads an integer that fits in type t, with no type after it.
func (p *Parser) Integer(t IntegerType) int64 { return p.integerOf(p.number(), t) }

func (p *Parser) integerIn(least, most int, what string) int {
	loc, value := p.Loc(), p.Integer(I64)
	if value < int64(least) || value > int64(most) {
		p.Failf(loc, "%s must be from %d to %d", what, least, most)
	}
	return int(value)
}

func (p *Parser) denseArray() Attribute {
	p.next()
	p.Expect("<")
	loc := p.Loc()
	elem, ok := p.Type().(IntegerType)
	if !ok || elem != I1 && elem%8 != 0 {
		p.Failf(loc, "dense arrays are supported only for i1 and integers of whole bytes")
	}
	var items []int64
	for more := p.Accept(":"); more; more = p.Accept(",") {
		if elem == I1 && (p.At("true") || p.At("false")) {
			items = append(items, BoolAttrOf(p.next() == "true").value.Signed())
		} else {
			items = append(items, p.Integer(elem))
		}
	}
	p.Expect(">")
	return DenseArrayAttr{elem, ListOf(items...)}
}

// entries reads "{name = value, flag}".
func (p *Parser) entries(add func(Loc, NamedAttr)) {
	seen := map[string]bool{}
	p.List("{", "}", func() {
		loc, entry := p.Loc(), NamedAttr{Value: UnitAttr{}}
		if p.token.kind == stringToken {
			entry.Name = p.Quoted()
		} else {
			entry.Name = p.expectKind(wordToken, "an attribute name").text
		}
		switch {
		case entry.Name == "":
			p.Failf(loc, "an attribute's name cannot be empty")
		case seen[entry.Name]:
			p.Failf(loc, "duplicate key '%s' in dictionary attribute", escaped(entry.Name))
		}
		seen[entry.Name] = true
		if p.Accept("=") {
			entry.Value = p.Attribute()
		}
		add(loc, entry)
	})
}

func (p *Parser) dictionary() DictAttr {
	var entries []NamedAttr
	p.entries(func(_ Loc, entry NamedAttr) { entries = append(entries, entry) })
	return DictAttrOf(entries...)
}

// AttrDict reads a dictionary of op's attributes, declared or not, if one is next.
func (p *Parser) AttrDict(op *Op) {
	if p.At("{") {
		p.opAttrs(op, func(Loc, NamedAttr) bool { return false })
	}
}

// AttrDictWithKeyword is [Parser.AttrDict] with "attributes" in front of the dictionary.
func (p *Parser) AttrDictWithKeyword(op *Op) {
	if p.Accept("attributes") {
		if !p.At("{") {
			p.Expected("'{'")
		}
		p.AttrDict(op)
	}
}

// opAttrs reads a dictionary into op's attributes, but for the entries that claim takes.
func (p *Parser) opAttrs(op *Op, claim func(Loc, NamedAttr) bool) {
	discardable := op.DiscardableAttrs().Entries()
	p.entries(func(loc Loc, entry NamedAttr) {
		switch i := op.def.AttrIndex(entry.Name); {
		case claim(loc, entry):
		case i < 0:
			discardable = append(discardable, entry)
		case op.storedAttr(i) != nil:
			p.Failf(loc, "attribute '%s' is given twice", entry.Name)
		default:
			op.SetAttrAt(i, op.def.Attrs[i].fromText(entry.Value))
		}
	})
	if len(discardable) > 0 {
		op.SetDiscardableAttrs(DictAttrOf(discardable...))
	}
}

// fromText turns the integer that the text has for an enum with no mnemonic into the enum.
func (d *AttrDef) fromText(a Attribute) Attribute {
	if n, ok := a.(IntegerAttr); ok && d.Kind == EnumKind && d.Enum.Mnemonic == "" && n.typ == d.Enum.Storage && d.Enum.holds(n.value.bits) {
		return EnumAttr{d.Enum, uint32(n.value.bits)}
	}
	return a
}
