package ir

import (
	"maps"
	"slices"
	"strings"
)

// atAlias reports whether the next token, which starts with '!' or '#', names an alias and not a dialect.
func (p *Parser) atAlias() bool {
	return !strings.Contains(p.token.text, ".") && p.byteAt(p.end) != '<'
}

// dialectName returns the dialect that the next token starts with, and whether that is registered.
func (p *Parser) dialectName() (name string, isKnown bool) {
	name, _, _ = strings.Cut(p.token.text[1:], ".")
	isKnown = p.registry.dialects[name] != nil
	// Front ends describe the target with dlti on their modules. It is kept as text.
	if !isKnown && name != "dlti" && (!p.registry.allowsUnregistered || !isWord(name)) {
		p.Failf(p.Loc(), "unknown dialect '%s' in '%s'%s", name, p.token.text, p.registry.suggestDialect(name))
	}
	return name, isKnown
}

// mnemonic reads "#dialect.mnemonic" and then the rest, or "#dialect<mnemonic rest>".
func (p *Parser) mnemonic(rest func(mnemonic string)) {
	if _, mnemonic, hasDot := strings.Cut(p.next(), "."); hasDot {
		rest(mnemonic)
		return
	}
	p.Expect("<")
	rest(p.Keyword())
	p.Expect(">")
}

func (p *Parser) dialectType() (t Type) {
	loc := p.Loc()
	name, isKnown := p.dialectName()
	if !isKnown {
		return OpaqueType{name, p.opaqueText()}
	}
	p.mnemonic(func(mnemonic string) {
		if parse := p.registry.dialects[name].ParseType; parse != nil {
			t = parse(p, mnemonic)
		}
		if t == nil {
			p.Failf(loc, "unknown type '!%s.%s'", name, mnemonic)
		}
	})
	return t
}

func (p *Parser) dialectAttribute(t Type) (a Attribute) {
	loc, isBracketed := p.Loc(), !strings.Contains(p.token.text, ".")
	name, isKnown := p.dialectName()
	if !isKnown {
		text := p.opaqueText()
		return OpaqueAttr{name, text, p.typeOrNone(t)}
	}
	p.mnemonic(func(mnemonic string) {
		full := name + "." + mnemonic
		switch enum, record, parse := p.registry.enums[full], p.registry.records[full], p.registry.dialects[name].ParseAttr; {
		case enum != nil && isBracketed && !p.At("<"):
			a = p.Enum(enum)
		case enum != nil:
			a = p.bracketedEnum(enum)
		case record != nil:
			a = p.record(record)
		case parse != nil:
			a = parse(p, mnemonic)
		}
		if a == nil {
			known := slices.AppendSeq(slices.Collect(maps.Keys(p.registry.enums)), maps.Keys(p.registry.records))
			p.Failf(loc, "unknown attribute '#%s'%s", full, Suggest(full, known))
		}
	})
	return a
}

// typeOrNone returns t or, if that is nil, reads any ": type".
func (p *Parser) typeOrNone(t Type) Type {
	switch {
	case t != nil:
		return t
	case p.Accept(":"):
		return p.Type()
	}
	return NoneType{}
}

// opaqueText reads a type or attribute of an unregistered dialect, and returns what follows the dialect's name.
func (p *Parser) opaqueText() string {
	start, end, dot := p.start(), p.end, strings.IndexByte(p.token.text, '.')
	body := end
	if p.byteAt(end) == '<' {
		end = p.skipBrackets(end)
	}
	if p.resumeAt(end); dot < 0 {
		return p.text[body+1 : end-1]
	}
	return p.text[start+dot+1 : end]
}

// skipBrackets returns the end of the balanced text that a bracket at an offset opens.
func (l *lexer) skipBrackets(i int) int {
	const opening, closing = "<[({", ">])}"
	var awaited []byte
	for loc := l.locOf(l.token); ; {
		switch c := l.byteAt(i); {
		case i == len(l.text):
			fail(loc.Errorf("unbalanced '<' character in pretty dialect name"))
		case c == '\n':
			l.line, l.lineStart = l.line+1, i+1
		case c == '"':
			i = l.scanString(i) - 1
		case c == '-' && l.byteAt(i+1) == '>':
			i++
		case strings.IndexByte(opening, c) >= 0:
			awaited = append(awaited, closing[strings.IndexByte(opening, c)])
		case c == awaited[len(awaited)-1]:
			awaited = awaited[:len(awaited)-1]
		case strings.IndexByte(closing, c) >= 0:
			fail(loc.Errorf("unbalanced '%c' character in pretty dialect name", c))
		}
		if i++; len(awaited) == 0 {
			return i
		}
	}
}
