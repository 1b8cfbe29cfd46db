package ir

import (
	"slices"
	"strings"
)

// Attribute reads an attribute.
func (p *Parser) Attribute() Attribute { return p.AttributeOfType(nil) }

// AttributeOfType reads an attribute whose type is t, and so is not written after it.
// If t is nil, the text gives the type.
func (p *Parser) AttributeOfType(t Type) Attribute {
	switch kind := p.token.kind; {
	case kind == integerToken || kind == floatToken || p.At("-"):
		return p.typedNumber(t)
	case kind == stringToken:
		text := p.Quoted()
		if t = p.typeOrNone(t); !IsA[NoneType](t) {
			return TypedStringAttr{text, t}
		}
		return StringAttr(text)
	case kind == symbolToken:
		return p.SymbolRef()
	case p.At("true") || p.At("false"):
		return BoolAttrOf(p.next() == "true")
	case p.Accept("unit"):
		return UnitAttr{}
	case p.AtType():
		return TypeAttr{p.Type()}
	}
	var a Attribute
	p.Nested(func() { a = p.compoundAttribute(t) })
	return a
}

func (p *Parser) compoundAttribute(t Type) Attribute {
	switch p.token.text {
	case "[":
		var items []Attribute
		p.List("[", "]", func() { items = append(items, p.Attribute()) })
		return ArrayAttr{ListOf(items...)}
	case "{":
		return p.dictionary()
	case "array":
		return p.denseArray()
	case "dense":
		return p.denseElements(t)
	case "dense_resource":
		return p.resourceElements(t)
	case "sparse":
		return p.sparseElements(t)
	case "affine_map":
		return p.affineBody("->", (*affineParser).sum)
	case "affine_set":
		return p.integerSet()
	case "strided":
		return p.stridedLayout()
	case "distinct":
		return p.distinctAttribute()
	case "loc":
		return p.locAttr()
	}
	if p.token.kind != hashToken {
		p.Expected("an attribute value")
	}
	if p.atAlias() {
		return p.aliasUse().attr
	}
	return p.dialectAttribute(t)
}

func (p *Parser) distinctAttribute() DistinctAttr {
	loc, value := p.Loc(), Attribute(UnitAttr{})
	p.next()
	p.Expect("[")
	id := p.integerOf(p.number(), UnsignedType(64)).bits
	p.Expect("]")
	if p.Expect("<"); !p.At(">") {
		value = p.Attribute()
	}
	p.Expect(">")
	if _, known := p.distinct[id]; !known {
		p.distinct[id] = newDistinct(value)
	}
	if p.distinct[id].Value() != value {
		p.Failf(loc, "referenced attribute does not match previous definition")
	}
	return p.distinct[id]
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
	if name[0] == '"' {
		return unquote(name)
	}
	return name
}

// SymbolRef reads "@name" as a [SymbolAttr], or "@outer::@inner" as a [NestedSymbolAttr].
func (p *Parser) SymbolRef() Attribute {
	atSeparator := func() bool {
		ahead := p.lexer
		return ahead.next() == ":" && ahead.token.text == ":"
	}
	name := p.SymbolName()
	if !p.At(":") || !atSeparator() {
		return SymbolAttr(name)
	}
	path := []string{name}
	for atSeparator() {
		p.next()
		p.next()
		path = append(path, p.SymbolName())
	}
	return NestedSymbolAttr{ListOf(path...)}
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
