package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Attribute prints an attribute.
func (p *Printer) Attribute(a Attribute) { p.attribute(a, false) }

// attribute prints an attribute. In an array, a number has no type if the parser would assume it.
func (p *Printer) attribute(a Attribute, inArray bool) {
	switch a := a.(type) {
	case IntegerAttr:
		if p.element(a.typ, a.value.Signed()); a.typ != I1 && (!inArray || a.typ != I64) {
			p.Text(" : ")
			p.Type(a.typ)
		}
	case FloatAttr:
		var isHex bool
		if p.text, isHex = p.floats.append(p.text, a); !inArray || a.typ != F64 || isHex {
			p.Text(" : ")
			p.Type(a.typ)
		}
	case StringAttr:
		p.Quoted(string(a))
	case SymbolAttr:
		p.SymbolName(string(a))
	case UnitAttr:
		p.Text("unit")
	case TypeAttr:
		p.Type(a.Value)
	case ArrayAttr:
		p.list("[", a.Len(), func(i int) { p.attribute(a.Items()[i], true) }, "]")
	case DenseArrayAttr:
		p.Text("array<")
		if p.Type(a.Elem); a.Len() > 0 {
			p.list(": ", a.Len(), func(i int) { p.element(a.Elem, a.Items()[i]) }, "")
		}
		p.Text(">")
	case DictAttr:
		p.dictionary(a.Entries())
	case EnumAttr:
		if a.Enum.Mnemonic == "" {
			p.attribute(IntegerAttrOf(a.Enum.Storage, int64(a.Value)), inArray)
		} else {
			p.Text("#")
			p.Text(a.Enum.Mnemonic)
			p.bracketedEnum(a)
		}
	default:
		p.text = fmt.Append(p.text, a)
	}
}

// element prints an integer of type t without that type.
func (p *Printer) element(t Type, value int64) {
	switch {
	case t != I1:
		p.Integer(value)
	case value != 0:
		p.Text("true")
	default:
		p.Text("false")
	}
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

func appendEscaped(out []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			out = append(out, c, c)
		case c < ' ' || c > '~' || c == '"':
			out = append(out, '\\', hex[c>>4], hex[c&15])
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

func (p *Printer) wordOrQuoted(name string) {
	if isWord(name) {
		p.Text(name)
	} else {
		p.Quoted(name)
	}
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

func (p *Printer) attrDict(before string, op *Op, elided []string) {
	if op.attr == nil && op.extra == nil {
		return
	}
	entries := p.entries[:0]
	entries = append(entries, op.DiscardableAttrs().Entries()...)
	for i := range op.def.Attrs {
		if a, name := op.storedAttr(i), op.def.Attrs[i].Name; a != nil && !slices.Contains(elided, name) {
			entries = append(entries, NamedAttr{name, a})
		}
	}
	p.sortedDictionary(before, entries, "")
}
