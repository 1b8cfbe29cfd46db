package ir

import (
	"math"
	"slices"
)

// maxCallDepth bounds the callers in one location.
const maxCallDepth = 1 << 10

type locationTable struct {
	files    map[string]*Source
	origins  map[origin]*origin // So that locations with equal text are ==.
	deferred []deferredLocation
}

// writtenLocation is any "loc(...)" after an op or argument.
type writtenLocation struct {
	loc       Loc
	alias     token // Of loc(#alias), which may precede the definition.
	isPresent bool
}

type deferredLocation struct {
	to    *Loc
	alias token
}

func (p *Parser) trailingLocation() (written writtenLocation) {
	if written.isPresent = p.Accept("loc"); !written.isPresent {
		return written
	}
	p.Expect("(")
	if p.token.kind == hashToken {
		written.alias = p.expectKind(hashToken, "an alias")
	} else {
		written.loc = p.location()
	}
	p.Expect(")")
	return written
}

// place stores a location that the text has, now or once all aliases are known.
func (p *Parser) place(to *Loc, written writtenLocation) {
	switch {
	case !written.isPresent || p.source.IgnoresLocations:
	case written.alias.text != "":
		p.deferred = append(p.deferred, deferredLocation{to, written.alias})
	default:
		*to = written.loc
	}
}

func (p *Parser) resolveLocations() {
	for _, d := range p.deferred {
		*d.to = p.aliasedLocation(d.alias)
	}
}

func (p *Parser) aliasedLocation(name token) Loc {
	a := p.aliasNamed(name)
	attr, ok := a.attr.(LocAttr)
	if !ok {
		p.Failf(p.locOf(name), "expected a location, but '%s' is another attribute", name.text)
	}
	return attr.Loc
}

// location reads what is inside "loc(...)".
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

// shared returns loc with the first origin seen that equals its own.
func (p *Parser) shared(loc Loc) Loc {
	if p.origins == nil {
		p.origins = map[origin]*origin{}
	}
	if known := p.origins[*loc.origin]; known != nil {
		loc.origin = known
	} else {
		p.origins[*loc.origin] = loc.origin
	}
	return loc
}

func (p *Parser) fileOrNameLocation() Loc {
	name := p.Quoted()
	if p.Accept(":") {
		return p.fileLocation(name)
	}
	var child Loc
	if p.Accept("(") {
		child = p.location()
		p.Expect(")")
	}
	return p.shared(child.as(locForm{kind: namedLoc, name: name, parts: ListOf(child)}))
}

func (p *Parser) fileLocation(name string) Loc {
	if p.files[name] == nil {
		p.files[name] = NewSource(name, "")
	}
	position := func() int { return p.integerIn(0, math.MaxUint32, "a line or column") }
	line, column := position(), 0
	if p.Accept(":") {
		column = position()
	}
	start := p.files[name].At(line, column)
	if !p.Accept("to") {
		return start
	}
	endLine := line
	if !p.At(":") {
		endLine = position()
	}
	p.Expect(":")
	endColumn := position()
	if endLine == line && endColumn == column {
		return start
	}
	return p.shared(start.as(locForm{kind: rangeLoc, endLine: uint32(endLine), endColumn: uint32(endColumn)}))
}

func (p *Parser) callSiteLocation() Loc {
	start := p.Loc()
	p.next()
	p.Expect("(")
	callee := p.location()
	p.Expect("at")
	caller := p.location()
	p.Expect(")")
	depth := 0
	for outer, inlined := caller, true; inlined; outer, inlined = outer.Caller() {
		depth++
	}
	if depth > maxCallDepth {
		p.Failf(start, "location has more than %d callers", maxCallDepth)
	}
	if _, inlined := callee.Caller(); inlined || callee.origin == nil || caller.origin == nil {
		return p.shared(callee.as(locForm{kind: callSiteLoc, parts: ListOf(callee, caller)}))
	}
	return p.shared(callee.calledFrom(caller))
}

// fusedLocation drops unknown and repeated parts, and opens those fused with the same metadata, as MLIR does.
func (p *Parser) fusedLocation() Loc {
	var metadata Attribute
	if p.Accept("<") {
		metadata = p.Attribute()
		p.Expect(">")
	}
	var parts []Loc
	seen := map[Loc]bool{{}: true}
	p.List("[", "]", func() {
		inner := []Loc{p.location()}
		if form := inner[0].outerForm(); form.kind == fusedLoc && form.metadata == metadata {
			inner = form.parts.Items()
		}
		for _, part := range inner {
			if !seen[part] {
				parts, seen[part] = append(parts, part), true
			}
		}
	})
	if len(parts) == 0 {
		parts = []Loc{{}}
	}
	if len(parts) == 1 && metadata == nil {
		return parts[0]
	}
	first := max(0, slices.IndexFunc(parts, func(part Loc) bool { return part.Source() != nil }))
	return p.shared(parts[first].as(locForm{kind: fusedLoc, metadata: metadata, parts: ListOf(parts...)}))
}

// argumentLocation prints " loc(...)" for an argument, if locations are asked for.
// MLIR defines an alias for it, and does not use that.
func (p *Printer) argumentLocation(v *Value) {
	if p.options.Locations {
		p.defineAliasesIn(func() { p.innerLocation(v.Loc()) })
		p.list(" loc(", 1, func(int) { p.location(v.Loc()) }, ")")
	}
}

// locatedOp prints an op and its location, whose alias may be defined after the module.
func (p *Printer) locatedOp(op *Op) {
	alias := p.locAlias(op.loc)
	if p.muted == 0 {
		p.define(alias, false)
	}
	p.bareOp(op)
	p.list(" loc(", 1, func(int) { p.addHole(hole{alias: alias, isInnerLoc: true}) }, ")")
}

func (p *Printer) location(loc Loc) {
	form := loc.outerForm()
	switch parts := form.parts.Items(); form.kind {
	case namedLoc:
		if p.Quoted(form.name); parts[0] != (Loc{}) {
			p.list("(", 1, func(int) { p.innerLocation(parts[0]) }, ")")
		}
	case callSiteLoc:
		p.Text("callsite(")
		p.innerLocation(parts[0])
		p.Text(" at ")
		p.innerLocation(parts[1])
		p.Text(")")
	case fusedLoc:
		if p.Text("fused"); form.metadata != nil {
			p.list("<", 1, func(int) { p.Attribute(form.metadata) }, ">")
		}
		p.list("[", len(parts), func(i int) { p.innerLocation(parts[i]) }, "]")
	default:
		p.position(loc, form)
	}
}

func (p *Printer) position(loc Loc, form locForm) {
	if loc.Source() == nil {
		p.Text("unknown")
		return
	}
	p.Quoted(loc.Source().Name)
	p.Text(":")
	p.Integer(int64(loc.line))
	p.Text(":")
	p.Integer(int64(loc.column))
	if form.kind == rangeLoc {
		if p.Text(" to "); form.endLine != loc.line {
			p.Integer(int64(form.endLine))
		}
		p.Text(":")
		p.Integer(int64(form.endColumn))
	}
}
