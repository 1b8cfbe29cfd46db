package ir

import (
	"fmt"
	"slices"
	"strings"
)

// CustomAttr is an attribute of another dialect, which [Dialect.ParseAttr] reads.
type CustomAttr interface {
	Attribute
	// Print writes all of the attribute, from the '#' on.
	Print(p *Printer)
}

// typeElision says when an attribute is printed with no type after it.
type typeElision uint8

const (
	keepType         typeElision = iota
	elideDefaultType             // If the parser would assume it.
	elideType
)

// Attribute prints an attribute.
func (p *Printer) Attribute(a Attribute) { p.attribute(a, keepType) }

// AttributeWithoutType prints what [Parser.AttributeOfType] reads.
func (p *Printer) AttributeWithoutType(a Attribute) { p.attribute(a, elideType) }

func (p *Printer) attribute(a Attribute, elision typeElision) {
	switch a := a.(type) {
	case IntegerAttr:
		if a.typ == I1 {
			p.number(I1, a.value)
			return
		}
		p.integer(a.value, IsA[UnsignedType](a.typ))
		p.typeSuffix(a.typ, elision == elideType || elision == elideDefaultType && a.typ == I64)
	case FloatAttr:
		var isHex bool
		p.text, isHex = p.floats.append(p.text, a)
		p.typeSuffix(a.typ, elision == elideType || elision == elideDefaultType && a.typ == F64 && !isHex)
	case StringAttr:
		p.Quoted(string(a))
	case SymbolAttr:
		p.SymbolName(string(a))
	case UnitAttr:
		p.Text("unit")
	case LocAttr:
		p.use(hole{alias: p.locAlias(a.Loc)})
	default:
		if name := attrAlias(a); name != "" {
			p.aliased(aliasKey{attr: a}, "#"+name, func() { p.compoundAttribute(a, keepType) })
		} else {
			p.compoundAttribute(a, elision)
		}
	}
}

func attrAlias(a Attribute) string {
	switch a := a.(type) {
	case AffineMap:
		return "map"
	case IntegerSet:
		return "set"
	case DistinctAttr:
		if a.Value() != (UnitAttr{}) {
			return "distinct"
		}
	case Aliased:
		return a.Alias()
	}
	return ""
}

func (p *Printer) typeSuffix(t Type, isElided bool) {
	if !isElided {
		p.Text(" : ")
		p.Type(t)
	}
}

func (p *Printer) compoundAttribute(a Attribute, elision typeElision) {
	p.level++
	switch a := a.(type) {
	case TypeAttr:
		p.Type(a.Value)
	case ArrayAttr:
		p.list("[", a.Len(), func(i int) { p.attribute(a.Items()[i], elideDefaultType) }, "]")
	case DenseArrayAttr:
		p.denseArray(a)
	case DictAttr:
		p.dictionary(a.Entries())
	case EnumAttr:
		p.enumAttr(a, elision)
	case TypedStringAttr:
		p.Quoted(a.Value)
	case NestedSymbolAttr:
		for i, name := range a.Items() {
			if i > 0 {
				p.Text("::")
			}
			p.SymbolName(name)
		}
	case AffineMap:
		p.affineBody("affine_map<", a, " -> (", nil)
	case IntegerSet:
		p.affineBody("affine_set<", a.Map, " : (", a.IsEquality.Items())
	case StridedLayout:
		if p.list("strided<[", a.Strides.Len(), func(i int) { p.size(a.Strides.Items()[i]) }, "]"); a.Offset != 0 {
			p.Text(", offset: ")
			p.size(a.Offset)
		}
		p.Text(">")
	case DistinctAttr:
		p.Text("distinct[")
		p.addHole(hole{distinct: a})
		if p.Text("]<"); a.Value() != (UnitAttr{}) {
			p.Attribute(a.Value())
		}
		p.Text(">")
	case OpaqueAttr:
		p.opaque("#", a.Dialect, a.Text)
	case CustomAttr:
		a.Print(p)
		elision = elideType
	case ElementsAttr:
		p.elementsAttr(a)
	default:
		p.text = fmt.Append(p.text, a)
	}
	if typed, ok := a.(TypedAttr); ok {
		p.typeSuffix(typed.Type(), elision == elideType || IsA[NoneType](typed.Type()))
	}
	p.level--
}

func (p *Printer) enumAttr(a EnumAttr, elision typeElision) {
	if a.Enum.Mnemonic == "" {
		p.attribute(IntegerAttrOf(a.Enum.Storage, int64(a.Value)), elision)
		return
	}
	p.Text("#")
	if a.Enum.Bare {
		p.Text(strings.Replace(a.Enum.Mnemonic, ".", "<", 1) + " ")
		p.Enum(a)
		p.Text(">")
		return
	}
	p.Text(a.Enum.Mnemonic)
	p.bracketedEnum(a)
}

func (p *Printer) bracketedEnum(a EnumAttr) {
	p.Text("<")
	p.Enum(a)
	p.Text(">")
}

// Enum prints the name of a case, or a list of flags.
func (p *Printer) Enum(a EnumAttr) {
	switch e := a.Enum; {
	case !e.holds(uint64(a.Value)):
		p.Integer(int64(a.Value))
	case !e.Flags:
		p.Text(e.Cases[a.Value])
	case a.Value == 0:
		p.Text("none")
	case e.All != "" && a.Value == e.allFlags():
		p.Text(e.All)
	default:
		separator := ""
		for bit, name := range e.Cases {
			if a.Value&(1<<bit) != 0 {
				p.Text(separator)
				p.Text(name)
				separator = e.Separator
			}
		}
	}
}

// Quoted prints a string literal.
func (p *Printer) Quoted(text string) { p.text = append(appendEscaped(append(p.text, '"'), text), '"') }

const hexDigits = "0123456789ABCDEF"

func appendEscaped(out []byte, text string) []byte {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			out = append(out, c, c)
		case c < ' ' || c > '~' || c == '"':
			out = append(out, '\\', hexDigits[c>>4], hexDigits[c&15])
		default:
			out = append(out, c)
		}
	}
	return out
}

// escaped makes a name from the input safe to show in a message.
func escaped(name string) string { return string(appendEscaped(nil, name)) }

// SymbolName prints "@name".
func (p *Printer) SymbolName(name string) {
	p.Text("@")
	p.wordOrQuoted(name)
}

func (p *Printer) wordOrQuoted(name string) { p.text = appendWordOrQuoted(p.text, name) }

func appendWordOrQuoted(out []byte, name string) []byte {
	if isWord(name) {
		return append(out, name...)
	}
	return append(appendEscaped(append(out, '"'), name), '"')
}

func (p *Printer) dictionary(entries []NamedAttr) {
	p.list("{", len(entries), func(i int) {
		p.wordOrQuoted(entries[i].Name)
		if _, isUnit := entries[i].Value.(UnitAttr); !isUnit {
			p.Text(" = ")
			p.Attribute(entries[i].Value)
		}
	}, "}")
}

// sortedDictionary prints entries, which were gathered in p.entries, if there are any.
func (p *Printer) sortedDictionary(before string, entries []NamedAttr, after string) {
	if len(entries) == 0 {
		return
	}
	p.entries = entries
	slices.SortFunc(entries, func(a, b NamedAttr) int { return strings.Compare(a.Name, b.Name) })
	p.Text(before)
	p.dictionary(entries)
	p.Text(after)
}

// AttrDict prints a space and a dictionary of op's attributes, less those named and
// those that have their defaults. It prints nothing if that leaves none.
func (p *Printer) AttrDict(op *Op, elided ...string) { p.attrDict(" ", op, elided) }

// AttrDictWithKeyword is [Printer.AttrDict] with "attributes" in front of the dictionary.
func (p *Printer) AttrDictWithKeyword(op *Op, elided ...string) {
	p.attrDict(" attributes ", op, elided)
}

// AttrDictShowing is [Printer.AttrDict] that shows one attribute even if it has its default.
func (p *Printer) AttrDictShowing(op *Op, shown string, elided ...string) {
	p.attrDict(" ", op, append(elided, shown), NamedAttr{shown, op.Attr(shown)})
}

func (p *Printer) attrDict(before string, op *Op, elided []string, more ...NamedAttr) {
	if op.attr == nil && op.extra == nil {
		return
	}
	entries := p.entries[:0]
	entries = append(append(entries, more...), op.DiscardableAttrs().Entries()...)
	for i := range op.def.Attrs {
		if a, name := op.storedAttr(i), op.def.Attrs[i].Name; a != nil && name != "" && !slices.Contains(elided, name) {
			entries = append(entries, NamedAttr{name, a})
		}
	}
	p.sortedDictionary(before, entries, "")
}
