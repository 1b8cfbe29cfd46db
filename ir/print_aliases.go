package ir

import (
	"cmp"
	"slices"
	"strconv"
)

// Which attributes get an alias, and its number, is known only once a whole module has been
// seen. So that a module is walked just once, the printer leaves a hole for each such name
// and fills the holes when it writes the text out.

// Aliased is a type or attribute that a module defines once, at its top, and uses by name.
type Aliased interface {
	// Alias returns the name, with no sigil or number, or "" for none.
	Alias() string
}

// maxInlineSize is the most text that is repeated in place of an alias that MLIR would not make.
const maxInlineSize = 1 << 20

// fragment is text with holes in it.
type fragment struct {
	text  []byte
	holes []hole
}

// hole is the place of an alias, a resource's name or a distinct attribute's number.
type hole struct {
	offset   int
	alias    *outputAlias
	resource *Resource
	distinct DistinctAttr
	// isInnerLoc drops "loc(" and ")" from a definition that stands in for the alias.
	isInnerLoc bool
}

type outputAlias struct {
	fragment // The definition.
	key      aliasKey
	name     string // With the sigil and, at the end, the number.
	// depth counts the levels of attributes and types from this one down to the deepest alias inside.
	depth     int
	size      int // Of the definition with every alias in it written out.
	isDefined bool
	isLeading bool // Defined before the module, as all are but those only for the locations of ops.
}

// aliasState is the part of a [Printer] that makes aliases.
type aliasState struct {
	holes   []hole     // In the printer's text.
	earlier []fragment // What came before that text.

	aliases map[aliasKey]*outputAlias
	defined []*outputAlias // In order of first use.
	muted   int            // Above zero while uses define nothing.
	missed  int            // Counts such uses.
	// level counts the attributes and types around the present one, and deepest is the
	// greatest level plus depth of an alias, both within the alias being defined.
	level, deepest int

	distinct  map[DistinctAttr]int
	resources []*Resource
	isListed  map[*Resource]bool
}

type aliasKey struct {
	typ  Type
	attr Attribute
}

func (p *Printer) addHole(h hole) {
	h.offset = len(p.text)
	p.holes = append(p.holes, h)
}

// aliased prints an alias for what body prints. The name has its sigil.
func (p *Printer) aliased(key aliasKey, name string, body func()) {
	p.use(hole{alias: p.aliasFor(key, name, body)})
}

func (p *Printer) use(h hole) {
	if p.addHole(h); p.muted == 0 {
		p.define(h.alias, true)
	} else {
		p.missed++
	}
}

func (p *Printer) aliasFor(key aliasKey, name string, body func()) *outputAlias {
	a := p.aliases[key]
	if a == nil {
		outer, level, deepest := fragment{p.text, p.holes}, p.level, p.deepest
		p.text, p.holes, p.level, p.deepest = nil, nil, 0, 0
		p.withoutNewAliases(body)
		a = &outputAlias{fragment: fragment{p.text, p.holes}, key: key, name: name, depth: max(p.deepest, 1), size: len(p.text)}
		p.text, p.holes, p.level, p.deepest = outer.text, outer.holes, level, deepest
		for _, h := range a.holes {
			if h.alias != nil {
				a.size = min(a.size+h.alias.size, maxInlineSize)
			}
		}
		if p.aliases == nil {
			p.aliases = map[aliasKey]*outputAlias{}
		}
		if p.aliases[key] = a; a.size >= maxInlineSize && len(a.holes) > 0 {
			p.define(a, true)
		}
	}
	p.deepest = max(p.deepest, p.level+a.depth)
	return a
}

// define gives a definition to an alias and to those in it.
func (p *Printer) define(a *outputAlias, isLeading bool) {
	if a.isDefined && (a.isLeading || !isLeading) {
		return
	}
	if !a.isDefined {
		p.defined = append(p.defined, a)
	}
	a.isDefined, a.isLeading = true, isLeading
	for _, h := range a.holes {
		if h.alias != nil {
			p.define(h.alias, isLeading)
		}
	}
}

// withoutNewAliases calls body for text in which MLIR does not look for aliases, such as the
// attributes of a function's named arguments. It uses only those that other text brings about.
func (p *Printer) withoutNewAliases(body func()) {
	p.muted++
	body()
	p.muted--
}

// defineAliasesIn defines the aliases of what body prints, and keeps none of its text.
func (p *Printer) defineAliasesIn(body func()) {
	text, holes := len(p.text), len(p.holes)
	body()
	p.text, p.holes = p.text[:text], p.holes[:holes]
}

// setAside starts a new piece of text, so that a long one is never copied.
func (p *Printer) setAside() {
	p.earlier = append(p.earlier, fragment{p.text, p.holes})
	p.text, p.holes = make([]byte, 0, flushSize+flushSize/8), nil
}

// nameAliases puts the definitions in MLIR's order, and numbers those of one name.
func (p *Printer) nameAliases() {
	slices.SortStableFunc(p.defined, func(a, b *outputAlias) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.name, b.name)) // '!' is before '#'.
	})
	counts := map[string]int{}
	for _, a := range p.defined {
		number := counts[a.name]
		if counts[a.name]++; number == 0 {
			continue
		}
		if byteClasses[a.name[len(a.name)-1]]&digit != 0 {
			a.name += "_"
		}
		a.name += strconv.Itoa(number)
	}
}

// fill appends a fragment with its holes filled.
func (p *Printer) fill(out []byte, f fragment) []byte {
	done := 0
	for _, h := range f.holes {
		out, done = append(out, f.text[done:h.offset]...), h.offset
		switch {
		case h.alias != nil && h.alias.isDefined:
			out = append(out, h.alias.name...)
		case h.isInnerLoc:
			start := len(out)
			out = p.fill(out, h.alias.fragment)
			out = slices.Delete(out[:len(out)-1], start, start+len("loc("))
		case h.alias != nil:
			out = p.fill(out, h.alias.fragment)
		case h.resource != nil:
			if out = appendWordOrQuoted(out, h.resource.Name); h.resource.Align != 0 && !p.isListed[h.resource] {
				p.isListed[h.resource], p.resources = true, append(p.resources, h.resource)
			}
		default:
			if _, known := p.distinct[h.distinct]; !known {
				p.distinct[h.distinct] = len(p.distinct)
			}
			out = strconv.AppendInt(out, int64(p.distinct[h.distinct]), 10)
		}
	}
	return append(out, f.text[done:]...)
}

// finish passes on all that was printed, in pieces. A whole file has the definitions of aliases and resources too.
func (p *Printer) finish(isFile bool, write func([]byte)) {
	p.distinct, p.isListed = map[DistinctAttr]int{}, map[*Resource]bool{}
	p.nameAliases()
	var buffer []byte
	definitions := func(isLeading bool) {
		for _, a := range p.defined {
			if isFile && a.isLeading == isLeading {
				buffer = append(p.fill(append(append(buffer, a.name...), " = "...), a.fragment), '\n')
			}
		}
	}
	definitions(true)
	for _, f := range append(p.earlier, fragment{p.text, p.holes}) {
		if write(buffer); len(f.holes) == 0 {
			buffer = buffer[:0]
			write(f.text)
		} else {
			buffer = p.fill(buffer[:0], f)
		}
	}
	if definitions(false); isFile && len(p.resources) > 0 {
		buffer = p.appendResources(buffer)
	}
	write(buffer)
}

func (p *Printer) appendResources(out []byte) []byte {
	out = append(out, "\n{-#\n  dialect_resources: {\n    builtin: {"...)
	for i, r := range p.resources {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendWordOrQuoted(append(out, "\n      "...), r.Name), ": "...)
		out = appendHexString(out, string(UintOf(32, uint64(r.Align)).AppendBytes(nil)), r.Data)
	}
	return append(out, "\n    }\n  }\n#-}\n"...)
}

// finishString is [Printer.finish] into a string.
func (p *Printer) finishString(isFile bool) string {
	var text []byte
	p.finish(isFile, func(piece []byte) { text = append(text, piece...) })
	return string(text)
}

// TypeString returns a type's text, with no aliases. It suits the String method of a [CustomType].
func TypeString(t Type) string { return inlineString(func(p *Printer) { p.Type(t) }) }

// AttrString returns an attribute's text, with no aliases.
func AttrString(a Attribute) string { return inlineString(func(p *Printer) { p.Attribute(a) }) }

func inlineString(body func(*Printer)) string {
	var p Printer
	p.withoutNewAliases(func() { body(&p) })
	return p.finishString(false)
}
