package foreign

import (
	"debug/dwarf"
	"maps"
)

// constants is the enumerators of all units, or their static members that have values.
// An enumerator that is not scoped has two paths, of which one is through its enum.
type constants struct {
	*identifierTable
	byPath definitions
	// ofClass has the static members of each.
	ofClass map[*path][]*path
}

type definitions map[*path]*definition

type definition struct {
	typ   *entry
	value int64
	// isDisputed says that units give it different values.
	isDisputed bool
}

func (all definitions) note(p *path, typ *entry, value int64) {
	if known := all[p]; known != nil {
		known.isDisputed = known.isDisputed || known.value != value
	} else if p != nil {
		all[p] = &definition{typ: typ, value: value}
	}
}

// pathsOf returns the path by which the source knows an enumerator, and any other.
func (l *Library) pathsOf(enum *entry, name string) (own, other *path) {
	var outer *path
	if p := l.pathOf(enum); p != nil {
		if own, outer = l.child(p, name), p.parent; enum.flag(dwarf.AttrEnumClass) {
			return own, nil
		}
	} else {
		declaration := enum.lineage().last()
		outer = l.pathOfScope(declaration.unit.scopeAt(declaration.Offset), 0)
	}
	return l.child(outer, name), own
}

func (l *Library) readEnumerators() *constants {
	own, others := definitions{}, definitions{}
	for _, at := range l.enums {
		enum := at.load()
		for _, e := range enum.children() {
			if value, ok := e.constant(dwarf.AttrConstValue); ok && e.Tag == dwarf.TagEnumerator {
				p, other := l.pathsOf(enum, e.name())
				own.note(p, enum, value)
				others.note(other, enum, value)
			}
		}
	}
	d := newIdentifierTable(false, maps.Keys(own), maps.Keys(others))
	maps.Copy(others, own)
	return &constants{identifierTable: d, byPath: others}
}

func (l *Library) readStatics() *constants {
	all := &constants{byPath: definitions{}, ofClass: map[*path][]*path{}}
	for _, at := range l.staticConstants {
		e, class := at.load(), at.unit.scopeAt(at.offset)
		value, ok := e.constant(dwarf.AttrConstValue)
		if p := l.pathOf(e); ok && p != nil && class != nil && isPublic(e, class.at.load()) {
			if all.byPath[p] == nil {
				all.ofClass[p.parent] = append(all.ofClass[p.parent], p)
			}
			all.byPath.note(p, e.typ(), value)
		}
	}
	all.identifierTable = newIdentifierTable(true, maps.Keys(all.byPath))
	return all
}

// Constant returns an enumerator or a constant static member, or nil. Color::Red is Color_Red, and also Red unless something else is.
// It is nil too if units disagree on the value.
func (l *Library) Constant(name string) *Constant {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.constant(name)
}

func (l *Library) constant(name string) *Constant {
	all := l.enumerators()
	if !all.isTaken(name) {
		all = l.statics()
	}
	found := all.byPath[all.paths[name]]
	if found == nil || found.isDisputed {
		return nil
	}
	t := l.typeOf(found.typ)
	if t.Kind != Bool && t.Kind != Signed && t.Kind != Unsigned {
		return nil
	}
	return &Constant{Name: name, Type: t, Value: found.value}
}

func (l *Library) constantNames(enum *entry) []string {
	all := l.enumerators()
	var names []string
	for _, e := range enum.parts() {
		if p, _ := l.pathsOf(enum, e.name()); all.byPath[p] != nil && !all.byPath[p].isDisputed {
			names = append(names, all.shortest[p])
		}
	}
	return names
}

// staticNames leaves out those that are also exported, and so are listed as variables.
func (l *Library) staticNames(class *Type) []string {
	all := l.statics()
	var names []string
	for _, p := range all.ofClass[class.class.path] {
		if name := all.shortest[p]; l.variables[p] == nil && l.constant(name) != nil {
			names = append(names, name)
		}
	}
	return names
}
