package ir

import "strings"

// maxAliasExpansion bounds the bytes by which aliases may lengthen the definition of
// another. A few lines of aliases that each use the last twice would otherwise stand
// for more text than can be printed.
const maxAliasExpansion = 1 << 24

// maxGrowth bounds, beyond that, how many times its own length all the uses of aliases may add to a text.
const maxGrowth = 100

// alias is what "!name" or "#name" stands for: a type or an attribute.
type alias struct {
	typ   Type
	attr  Attribute
	size  int // Of its text, with the aliases in that written out.
	depth int // Of the aliases in it.
}

// aliasTable holds what a text names or numbers once and may use many times.
type aliasTable struct {
	aliases   map[string]alias // By name, with the sigil.
	distinct  map[uint64]DistinctAttr
	resources map[string]*Resource
	wideBits  int
	// The sizes and the greatest depth of the aliases used in the latest definition.
	expansion, deepest int
	growth             int // The sizes of all the aliases used outside definitions.
}

func newAliasTable() aliasTable {
	return aliasTable{aliases: map[string]alias{}, distinct: map[uint64]DistinctAttr{}, resources: map[string]*Resource{}}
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
	start, growth := p.start(), p.growth
	p.expansion, p.deepest = 0, 0
	if name[0] == '!' {
		a.typ = p.Type()
	} else {
		a.attr = p.Attribute()
	}
	if p.expansion > maxAliasExpansion {
		p.Failf(loc, "alias '%s' expands to more than %d bytes", name, maxAliasExpansion)
	}
	a.size, a.depth = p.lastEnd-start+p.expansion, p.deepest+1
	if aliased, ok := a.attr.(Aliased); ok && aliased.Alias() != "" {
		a.size = len(name) // It is printed once, however often it is used.
	}
	p.aliases[name], p.growth = a, growth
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
	if p.expansion, p.deepest = p.expansion+a.size, max(p.deepest, p.depth+a.depth); p.depth+a.depth > MaxNesting {
		p.Failf(p.locOf(name), "nesting is deeper than %d levels", MaxNesting)
	}
	p.grow(p.locOf(name), a.size)
	return a
}

func (p *Parser) grow(loc Loc, size int) {
	if p.growth += size; p.growth > 2*maxAliasExpansion+maxGrowth*len(p.text) {
		p.Failf(loc, "aliases expand to more than %d times the length of the text", maxGrowth)
	}
}
