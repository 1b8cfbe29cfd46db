package ir

// LocAttr is a location as an attribute.
type LocAttr struct{ Loc Loc }

// IsAttribute implements [Attribute].
func (LocAttr) IsAttribute() {}

// locAttr reads "loc(...)".
func (p *Parser) locAttr() LocAttr {
	p.next()
	p.Expect("(")
	loc := p.location()
	p.Expect(")")
	return LocAttr{loc}
}

// locAlias returns the alias of a location.
func (p *Printer) locAlias(loc Loc) *outputAlias {
	return p.aliasFor(aliasKey{attr: LocAttr{loc}}, "#loc", func() {
		p.level++
		p.list("loc(", 1, func(int) { p.location(loc) }, ")")
		p.level--
	})
}

// innerLocation prints a location's alias, or what is inside its "loc(...)".
func (p *Printer) innerLocation(loc Loc) { p.use(hole{alias: p.locAlias(loc), isInnerLoc: true}) }
