package ir

import (
	"math"
	"strings"
)

// maxAliasExpansion bounds the bytes by which aliases may lengthen the definition of
// another. A few lines of aliases that each use the last twice would otherwise stand
// for more text than can be printed.
const maxAliasExpansion = 1 << 24

// maxCallDepth bounds the callers in one location.
const maxCallDepth = 1 << 10

// alias is what "!name" or "#name" stands for: a type, an attribute or else a location.
type alias struct {
	typ  Type
	attr Attribute
	loc  Loc
	size int // Of its text, with the aliases in that written out.
}

type aliasTable struct {
	aliases   map[string]alias // By name, with the sigil.
	expansion int              // The sizes of the aliases used in the latest definition.
}

func (p *Parser) aliasDefinition() {
	loc, name := p.Loc(), p.next()
	if strings.Contains(name, ".") {
		p.Failf(loc, "names with a '.' are reserved for dialects")
	}
	if _, defined := p.aliases[name]; defined {
		p.Failf(loc, "redefinition of alias '%s'", name)
	}
	p.Expect("=")
	var a alias
	start := p.start()
	p.expansion = 0
	switch {
	case name[0] == '!':
		a.typ = p.Type()
	case p.Accept("loc"):
		p.Expect("(")
		a.loc = p.location()
		p.Expect(")")
	default:
		a.attr = p.Attribute()
	}
	if p.expansion > maxAliasExpansion {
		p.Failf(loc, "alias '%s' expands to more than %d bytes", name, maxAliasExpansion)
	}
	a.size = p.lastEnd - start + p.expansion
	p.aliases[name] = a
}

func (p *Parser) aliasUse() alias {
	a := p.aliasNamed(p.token)
	p.next()
	return a
}

func (p *Parser) aliasNamed(name token) alias {
	a, ok := p.aliases[name.text]
	if !ok {
		p.Failf(p.locOf(name), "undefined alias '%s'", name.text)
	}
	p.expansion += a.size
	return a
}

type locationTable struct {
	files    map[string]*Source
	deferred []deferredLocation
}

// deferredLocation is loc(#alias) after an op or argument, which may precede the alias.
type deferredLocation struct {
	op    *Op
	alias token
}

// trailingLocation reads any "loc(...)" into op. Arguments, which keep no location, pass nil.
func (p *Parser) trailingLocation(op *Op) {
	if !p.Accept("loc") {
		return
	}
	p.Expect("(")
	if p.token.kind == hashToken {
		p.deferred = append(p.deferred, deferredLocation{op, p.token})
		p.next()
	} else if loc := p.location(); op != nil {
		op.loc = loc
	}
	p.Expect(")")
}

func (p *Parser) resolveLocations() {
	for _, d := range p.deferred {
		if loc := p.aliasedLocation(d.alias); d.op != nil {
			d.op.loc = loc
		}
	}
}

func (p *Parser) aliasedLocation(name token) Loc {
	a := p.aliasNamed(name)
	if a.attr != nil {
		p.Failf(p.locOf(name), "expected a location, but '%s' is another attribute", name.text)
	}
	return a.loc
}

// location reads what is inside "loc(...)". A [Loc] is a position and its callers, so
// a name, a range or a fused location stands for the first position in it.
func (p *Parser) location() (loc Loc) {
	p.Nested(func() {
		switch {
		case p.token.kind == hashToken:
			loc = p.aliasedLocation(p.expectKind(hashToken, "an alias"))
		case p.token.kind == stringToken:
			loc = p.fileOrNameLocation()
		case p.At("callsite"):
			loc = p.callSiteLocation()
		case p.Accept("fused"):
			loc = p.fusedLocation()
		case !p.Accept("unknown"):
			p.Expected("a location")
		}
	})
	return loc
}

func (p *Parser) fileOrNameLocation() (loc Loc) {
	name := p.Quoted()
	if p.Accept("(") {
		loc = p.location()
		p.Expect(")")
		return loc
	}
	if !p.Accept(":") {
		return Loc{}
	}
	position := func() int { return p.integerIn(0, math.MaxInt32, "a line or column") }
	line, column := position(), 0
	if p.Accept(":") {
		column = position()
	}
	if p.Accept("to") {
		if !p.At(":") {
			position()
		}
		p.Expect(":")
		position()
	}
	if p.files[name] == nil {
		p.files[name] = NewSource(name, "")
	}
	return p.files[name].At(line, column)
}

func (p *Parser) callSiteLocation() Loc {
	start := p.Loc()
	p.next()
	p.Expect("(")
	callee := p.location()
	p.Expect("at")
	loc := callee.CalledFrom(p.location())
	p.Expect(")")
	depth := 0
	for caller, inlined := loc.Caller(); inlined; caller, inlined = caller.Caller() {
		depth++
	}
	if depth > maxCallDepth {
		p.Failf(start, "location has more than %d callers", maxCallDepth)
	}
	return loc
}

func (p *Parser) fusedLocation() (first Loc) {
	if p.Accept("<") {
		p.Attribute()
		p.Expect(">")
	}
	p.List("[", "]", func() {
		if loc := p.location(); first.Source() == nil {
			first = loc
		}
	})
	return first
}
