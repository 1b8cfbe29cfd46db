package foreign

import (
	"debug/dwarf"
	"strings"
)

// path is a qualified name. Equal ones are one pointer, and that of the global scope is nil.
type path struct {
	pathKey
	isClass, isInline bool
}

type pathKey struct {
	parent *path
	name   string
}

const unnamedScope = "(anonymous)"

func (x *index) child(parent *path, name string) *path {
	key := pathKey{parent, name}
	p := x.paths[key]
	if p == nil {
		p = &path{pathKey: key}
		x.paths[key] = p
	}
	return p
}

func (x *index) pathOfFinding(seen finding, at entryRef) *path {
	if seen.name == "" {
		return x.pathOf(at.load())
	}
	return x.child(x.pathOfScope(seen.scope, 0), seen.name)
}

// pathOf returns nil for what has no name, not even from a typedef.
func (x *index) pathOf(e *entry) *path { return x.pathWithin(e, 0) }

func (x *index) pathWithin(e *entry, depth int) *path {
	if e.has(dwarf.AttrSignature) {
		e = e.follow(dwarf.AttrSignature)
	}
	by, isNamed := x.namingTypedefs[e.ref()]
	if isNamed {
		e = by.typedef
	}
	all := e.lineage()
	e, name := all.last(), all.name()
	if name == "" || e.Tag == tagDamaged || depth > maxDepth {
		return nil
	}
	if e.unit.hasSimpleNames && e.isRecord() && !strings.Contains(name, "<") {
		name += x.spellArguments(e)
	}
	if by.isOfPointer {
		name += "_target"
	}
	return x.child(x.pathOfScope(e.unit.scopeAt(e.Offset), depth+1), name)
}

func (x *index) pathOfScope(s *scope, depth int) *path {
	if s == nil {
		return nil
	}
	if s.path != nil {
		return s.path
	}
	var p *path
	if s.name != "" {
		p = x.child(x.pathOfScope(s.parent, depth+1), s.name)
	} else if p = x.pathWithin(s.at.load(), depth); p == nil {
		p = x.child(x.pathOfScope(s.parent, depth+1), unnamedScope)
		p.isInline = true
	}
	p.isClass = p.isClass || s.isClass
	p.isInline = p.isInline || s.isInline
	s.path = p
	return p
}

func (p *path) String() string {
	if p.parent == nil {
		return p.name
	}
	return p.parent.String() + "::" + p.name
}

// isStandard reports whether it belongs to the standard library of C++.
func (p *path) isStandard() bool {
	if p.parent == nil {
		return false
	}
	for p.parent != nil {
		p = p.parent
	}
	return p.name == "std" || p.name == "__cxxabiv1" || strings.HasPrefix(p.name, "__gnu_")
}

// stringInFull is libstdc++'s std::string, as that has been since C++11.
const stringInFull = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

func (p *path) isString() bool {
	return p != nil && strings.HasPrefix(p.name, "basic_string<char,") &&
		strings.ReplaceAll(p.String(), " ", "") == strings.ReplaceAll(stringInFull, " ", "")
}
