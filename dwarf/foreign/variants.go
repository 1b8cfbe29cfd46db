package foreign

import (
	"debug/dwarf"
	"strconv"
)

// family is the definitions, in all units, of the records or enums of one name.
type family struct {
	definitions []entryRef
	// variants has the first definition of each layout among those that have been classified, which is done in order. So what a type is called does not depend on what was asked for earlier.
	variants      []*entry
	numClassified int
	// locals counts the variants, last of all, that functions define.
	locals int
}

// canonical returns the entry that stands for a record or an enum of a path, and which variant of the name that is.
// It is a declaration if no unit defines it, or if units disagree.
func (l *Library) canonical(e *entry, p *path) (*entry, int) {
	if p == nil {
		return e, 0
	}
	f := l.families[p]
	if f == nil {
		f = &family{}
	}
	if e.isDeclaration() && !p.isString() {
		if !l.isDisputed(f) && len(f.variants) > f.locals && f.variants[0].isRecord() == e.isRecord() {
			return f.variants[0], 0
		}
	}
	if e.isDeclaration() || p.isString() {
		if l.declarations[p] == nil {
			l.declarations[p] = e
		}
		if p.isString() {
			return l.declarations[p], 0
		}
		return l.declarations[p], len(f.definitions) // No definition has this number.
	}
	for i := 0; ; i++ {
		for i == len(f.variants) {
			if !l.classifyNext(f) {
				f.variants = append(f.variants, e)
				f.locals++
			}
		}
		if l.areAlike(f.variants[i], e) {
			return f.variants[i], i
		}
	}
}

// isDisputed reports whether units give the name to types that differ.
func (l *Library) isDisputed(f *family) bool {
	for len(f.variants) < 2 {
		if !l.classifyNext(f) {
			break
		}
	}
	return len(f.variants)-f.locals > 1
}

// classifyNext finds the variant of the next definition. It reports false if no definition is left.
func (l *Library) classifyNext(f *family) bool {
	if f.numClassified == len(f.definitions) {
		return false
	}
	e := f.definitions[f.numClassified].load()
	f.numClassified++
	for _, variant := range f.variants {
		if l.areAlike(variant, e) {
			return true
		}
	}
	f.variants = append(f.variants, e)
	return true
}

type entryPair [2]*entry

// comparison decides whether two types are the same, by assuming so until it finds a difference in what they lead to.
type comparison struct {
	*Library
	assumed map[entryPair]bool
	pending []entryPair
}

func (l *Library) areAlike(a, b *entry) bool {
	if a == b || l.alike[entryPair{a, b}] {
		return true
	}
	c := comparison{Library: l, assumed: map[entryPair]bool{}}
	for c.require(a, b); len(c.pending) > 0; {
		pair := c.pending[0]
		c.pending = c.pending[1:]
		if !c.match(pair[0], pair[1]) {
			return false
		}
	}
	for pair := range c.assumed {
		l.alike[pair] = true
	}
	return true
}

func (c *comparison) require(a, b *entry) {
	if pair := (entryPair{a, b}); a != b && !c.alike[pair] && !c.assumed[pair] {
		c.assumed[pair] = true
		c.pending = append(c.pending, pair)
	}
}

// match compares two bare types, but for the types that they lead to.
func (c *comparison) match(a, b *entry) bool {
	if a == nil || b == nil || a.Tag != b.Tag && (!a.isRecord() || !b.isRecord()) {
		return false
	}
	switch {
	case a.Tag == dwarf.TagBaseType:
		return agree(a, b, dwarf.AttrByteSize, dwarf.AttrEncoding)
	case a.isTagged():
		if c.pathOf(a) != c.pathOf(b) && !c.areTwins(a, b) {
			return false
		}
		return a.isDeclaration() || b.isDeclaration() || agree(a, b, dwarf.AttrByteSize, dwarf.AttrAlignment) && c.matchParts(a, b)
	case a.Tag == dwarf.TagArrayType:
		c.require(a.bareType(), b.bareType())
		return c.matchParts(a, b)
	case a.isPointer():
		// Headers often hide what a pointer leads to from some units, as void.
		if to, other := a.bareType(), b.bareType(); to != nil && other != nil {
			c.require(to, other)
		}
	case a.Tag == dwarf.TagSubroutineType:
		c.require(a.bareType(), b.bareType())
		return c.matchParts(a, b)
	}
	return true
}

func (e *entry) isPointer() bool {
	return e.Tag == dwarf.TagPointerType || e.Tag == dwarf.TagReferenceType || e.Tag == dwarf.TagRvalueReferenceType
}

func agree(a, b *entry, attrs ...dwarf.Attr) bool {
	for _, attr := range attrs {
		if a.number(attr) != b.number(attr) {
			return false
		}
	}
	return true
}

// parts returns the children of a type that every unit gives it.
func (e *entry) parts() []*entry {
	var all []*entry
	for _, child := range e.children() {
		switch child.Tag {
		case dwarf.TagMember, dwarf.TagInheritance, dwarf.TagEnumerator, dwarf.TagSubrangeType, dwarf.TagFormalParameter, dwarf.TagUnspecifiedParameters, tagDamaged:
			if !child.isDeclaration() {
				all = append(all, child)
			}
		}
	}
	return all
}

func (c *comparison) matchParts(a, b *entry) bool {
	ours, theirs := a.parts(), b.parts()
	if len(ours) != len(theirs) {
		return false
	}
	for i, x := range ours {
		y := theirs[i]
		if x.Tag != y.Tag {
			return false
		}
		switch {
		case x.Tag == dwarf.TagSubrangeType:
			if x.count() != y.count() {
				return false
			}
		case x.Tag == dwarf.TagEnumerator:
			if x.name() != y.name() || !agree(x, y, dwarf.AttrConstValue) {
				return false
			}
		case x.Tag == dwarf.TagMember && x.flag(dwarf.AttrArtificial): // Compilers name and type the pointer to a vtable differently.
		case x.Tag == dwarf.TagMember && x.name() != y.name(), x.bitOffset() != y.bitOffset(), !agree(x, y, dwarf.AttrBitSize, dwarf.AttrVirtuality):
			return false
		default:
			c.require(x.bareType(), y.bareType())
		}
	}
	return true
}

// nameOf returns the identifier of a record or an enum. The hint serves if the source gives it no name.
func (l *Library) nameOf(p *path, variant int, hint string) string {
	d := l.typeIdentifiers()
	name := d.shortest[p]
	switch {
	case name != "" && variant == 0 && l.tags[p].unit != nil:
		return name
	case name != "" && variant > 0:
		hint = name + "_" + strconv.Itoa(variant+1)
	case p != nil:
		hint = identifier(p.name)
	}
	return numbered(hint, func(name string) bool { return d.isTaken(name) || l.unlisted[name] != nil })
}
