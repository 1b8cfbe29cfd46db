package ir

import (
	"slices"
	"strings"
)

// RecordDef declares an attribute that is a list of named fields. List it in [Dialect.Records].
type RecordDef struct {
	// Mnemonic includes the dialect, as in "llvm.di_file".
	Mnemonic string
	// Alias, if set, is the name under which the printer defines each such attribute once.
	Alias  string
	Fields []Field
	// Format is the text after the mnemonic; the default is "<$*>". In it, "$name" is a
	// field, and "$*" is "name = value" for each field that it does not name, in any order.
	// Braces enclose text that is left out unless the first field in it is set. The rest
	// is keywords, punctuation and spaces: "<$name in $directory{, line = $line}>".
	Format string
	// Verify, if set, checks an attribute that has been read.
	Verify func(RecordAttr) error
}

// Field declares a field of a [RecordDef]. Make one with a method of [FieldSyntax].
type Field struct {
	Name     string
	Syntax   FieldSyntax
	Optional bool
	Default  Attribute // Of an optional field, which is not printed when it has this value.
}

// FieldSyntax reads and writes the value of a field.
type FieldSyntax struct {
	Parse func(*Parser) Attribute
	Print func(*Printer, Attribute)
	// Zero, if set, is the default of an optional field.
	Zero Attribute
}

// Required declares a field that every such attribute has.
func (s FieldSyntax) Required(name string) Field { return Field{Name: name, Syntax: s} }

// Optional declares a field that may be left out.
func (s FieldSyntax) Optional(name string) Field { return s.Defaulted(name, s.Zero) }

// Defaulted declares a field that has the given value if it is left out.
func (s FieldSyntax) Defaulted(name string, value Attribute) Field {
	return Field{name, s, true, value}
}

// AttrField is a field that holds any attribute that is a T, such as [StringAttr], [TypeAttr] or [Attribute].
func AttrField[T Attribute]() FieldSyntax {
	return FieldSyntax{Print: (*Printer).Attribute, Parse: func(p *Parser) Attribute {
		loc := p.Loc()
		a, ok := p.Attribute().(T)
		if !ok {
			p.Failf(loc, "invalid kind of attribute specified")
		}
		return a
	}}
}

// NumberField is a field that holds a number of type t, written with no type; an i1 is true or false.
func NumberField(t Type) FieldSyntax {
	return FieldSyntax{
		Parse: func(p *Parser) Attribute { return NumberOf(t, p.bitsOf(p.numberOrBool(), t)) },
		Print: (*Printer).AttributeWithoutType,
		Zero:  ZeroOf(t),
	}
}

// EnumField is a field that holds an [EnumAttr], written as bare names.
func EnumField(e *Enum) FieldSyntax {
	return FieldSyntax{
		Parse: func(p *Parser) Attribute { return p.Enum(e) },
		Print: func(p *Printer, a Attribute) { p.Enum(a.(EnumAttr)) },
		Zero:  e.Attr(0),
	}
}

// RecordField is a field that holds a record of one kind, written as an alias or with no mnemonic.
func RecordField(d *RecordDef) FieldSyntax {
	return FieldSyntax{
		Parse: func(p *Parser) Attribute { return p.Record(d) },
		Print: func(p *Printer, a Attribute) { p.Record(a.(RecordAttr)) },
	}
}

// ListField is a field that holds an [ArrayAttr], written as items with commas between them.
// The brackets around them may both be empty.
func ListField(opening string, item FieldSyntax, closing string) FieldSyntax {
	return FieldSyntax{
		Parse: func(p *Parser) Attribute {
			var items []Attribute
			add := func() { items = append(items, item.Parse(p)) }
			if opening != "" {
				p.List(opening, closing, add)
			} else {
				for add(); !p.atNextField() && p.Accept(","); {
					add()
				}
			}
			return ArrayAttr{ListOf(items...)}
		},
		Print: func(p *Printer, a Attribute) {
			items := a.(ArrayAttr).Items()
			p.list(opening, len(items), func(i int) { item.Print(p, items[i]) }, closing)
		},
		Zero: ArrayAttr{},
	}
}

// RecordAttr is a value of a [RecordDef].
type RecordAttr struct {
	Def    *RecordDef
	values List[Attribute] // Nil for a field that has its default.
}

// Attr returns a record with the given fields, and defaults for the rest.
func (d *RecordDef) Attr(fields ...NamedAttr) RecordAttr {
	return RecordAttr{Def: d}.With(fields...)
}

func (d *RecordDef) fieldIndex(name string) int {
	return slices.IndexFunc(d.Fields, func(f Field) bool { return f.Name == name })
}

// With returns the record with some of its fields replaced.
func (a RecordAttr) With(fields ...NamedAttr) RecordAttr {
	values := make([]Attribute, len(a.Def.Fields))
	copy(values, a.values.Items())
	for _, field := range fields {
		i := a.Def.fieldIndex(field.Name)
		if values[i] = field.Value; field.Value == a.Def.Fields[i].Default {
			values[i] = nil
		}
	}
	return RecordAttr{a.Def, ListOf(values...)}
}

// Get returns the value of a declared field: its default if it is not set, which may be nil.
func (a RecordAttr) Get(name string) Attribute {
	i := a.Def.fieldIndex(name)
	if value := a.values.Items()[i]; value != nil {
		return value
	}
	return a.Def.Fields[i].Default
}

// Alias implements [Aliased].
func (a RecordAttr) Alias() string { return a.Def.Alias }

// Print implements [CustomAttr].
func (a RecordAttr) Print(p *Printer) {
	p.Text("#")
	p.Text(a.Def.Mnemonic)
	p.recordBody(a)
}

func (d *RecordDef) format() string {
	if d.Format == "" {
		return "<$*>"
	}
	return d.Format
}

// cutPiece splits off the start of a format: a field, a word, an arrow or one byte.
func cutPiece(format string) (piece, rest string) {
	l, end := lexer{text: format}, 1
	if strings.HasPrefix(format, "$*") || strings.HasPrefix(format, "->") {
		end = 2
	} else if l.has(0, wordPart) {
		end = l.skip(0, wordPart)
	}
	return format[:end], format[end:]
}

// isKeyed reports whether a field is part of "$*".
func (d *RecordDef) isKeyed(name string) bool {
	for rest := d.Format; rest != ""; {
		var piece string
		if piece, rest = cutPiece(rest); piece[0] == '$' && piece[1:] == name {
			return false
		}
	}
	return true
}

// Record reads a record of one kind: in full, as an alias or with no mnemonic.
func (p *Parser) Record(d *RecordDef) (a RecordAttr) {
	if p.token.kind != hashToken {
		p.Nested(func() { a = p.record(d) })
		return a
	}
	loc := p.Loc()
	if a, _ = p.Attribute().(RecordAttr); a.Def != d {
		p.Failf(loc, "invalid kind of attribute specified: expected '#%s'", d.Mnemonic)
	}
	return a
}

func (p *Parser) record(d *RecordDef) RecordAttr {
	loc := p.Loc()
	var fields []NamedAttr
	has := func(name string) bool {
		return slices.ContainsFunc(fields, func(f NamedAttr) bool { return f.Name == name })
	}
	read := func(name string) {
		fields = append(fields, NamedAttr{name, d.Fields[d.fieldIndex(name)].Syntax.Parse(p)})
	}
	for rest := d.format(); rest != ""; {
		var piece string
		switch piece, rest = cutPiece(rest); {
		case piece == " " || piece == "}":
		case piece == "{":
			if _, after, _ := strings.Cut(rest, "}"); !p.atGroup(rest, after) {
				rest = after
			}
		case piece == "$*":
			for more := p.AtKeyword(); more; more = p.Accept(",") {
				loc, name := p.Loc(), p.Keyword()
				if d.fieldIndex(name) < 0 || !d.isKeyed(name) || has(name) {
					p.Failf(loc, "duplicate or unknown struct parameter name: %s", name)
				}
				p.Expect("=")
				read(name)
			}
		case piece[0] == '$':
			read(piece[1:])
		default:
			p.Expect(piece)
		}
	}
	for _, field := range d.Fields {
		if !field.Optional && !has(field.Name) {
			p.Failf(loc, "struct is missing required parameter: %s", field.Name)
		}
	}
	a := d.Attr(fields...)
	if d.Verify != nil {
		if err := d.Verify(a); err != nil {
			p.Failf(loc, "%v", err)
		}
	}
	return a
}

// atGroup reports whether an optional group is next: its leading keywords and punctuation
// are or, if it starts with a field, what follows the group is not.
func (p *Parser) atGroup(group, after string) bool {
	if group = strings.TrimLeft(group, " "); group[0] == '$' {
		return !p.atLiterals(after)
	}
	return p.atLiterals(group)
}

// atLiterals reports whether the text goes on as a format does up to its first field.
func (p *Parser) atLiterals(format string) bool {
	for ahead := p.lexer; format != "" && format[0] != '$' && format[0] != '}' && format[0] != '{'; {
		var piece string
		if piece, format = cutPiece(format); piece != " " && ahead.next() != piece {
			return false
		}
	}
	return true
}

// atNextField reports whether ", name =" is next.
func (p *Parser) atNextField() bool {
	ahead := p.lexer
	return ahead.next() == "," && isWord(ahead.next()) && ahead.token.text == "="
}

// Record prints a record's alias if it has one, and else what follows its mnemonic.
func (p *Printer) Record(a RecordAttr) {
	if a.Def.Alias != "" {
		p.Attribute(a)
		return
	}
	p.level++
	p.recordBody(a)
	p.level--
}

func (p *Printer) recordBody(a RecordAttr) {
	d, values := a.Def, a.values.Items()
	isShown := func(i int) bool { return values[i] != nil && d.isKeyed(d.Fields[i].Name) }
	for rest := d.format(); rest != ""; {
		var piece string
		switch piece, rest = cutPiece(rest); {
		case piece == "}":
		case piece == "{":
			anchor, _ := cutPiece(rest[strings.IndexByte(rest, '$'):])
			isSet := anchor != "$*" && values[d.fieldIndex(anchor[1:])] != nil
			for i := range values {
				isSet = isSet || anchor == "$*" && isShown(i)
			}
			if !isSet {
				_, rest, _ = strings.Cut(rest, "}")
			}
		case piece == "$*":
			shown := 0
			for i, field := range d.Fields {
				if isShown(i) {
					p.comma(shown)
					p.Text(field.Name)
					p.Text(" = ")
					field.Syntax.Print(p, values[i])
					shown++
				}
			}
		case piece[0] == '$':
			d.Fields[d.fieldIndex(piece[1:])].Syntax.Print(p, a.Get(piece[1:]))
		default:
			p.Text(piece)
		}
	}
}
