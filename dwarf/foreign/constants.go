package foreign

import (
	"debug/dwarf"
	"maps"
)

// enumerators is those of all units. One that is not scoped has two paths, of which one is through its enum.
type enumerators struct {
	*directory
	byPath map[*path]*enumerator
}

type enumerator struct {
	enum  *entry
	value int64
	// isDisputed says that units give it different values.
	isDisputed bool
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

func (l *Library) readEnumerators() *enumerators {
	own, others := map[*path]*enumerator{}, map[*path]*enumerator{}
	for _, at := range l.enums {
		enum := at.load()
		for _, e := range enum.children() {
			value, ok := e.constant(dwarf.AttrConstValue)
			if e.Tag != dwarf.TagEnumerator || !ok {
				continue
			}
			note := func(all map[*path]*enumerator, p *path) {
				if known := all[p]; known != nil {
					known.isDisputed = known.isDisputed || known.value != value
				} else if p != nil {
					all[p] = &enumerator{enum: enum, value: value}
				}
			}
			p, other := l.pathsOf(enum, e.name())
			note(own, p)
			note(others, other)
		}
	}
	d := newDirectory(false, maps.Keys(own), maps.Keys(others))
	maps.Copy(others, own)
	return &enumerators{d, others}
}

// Constant returns an enumerator, or nil. Color::Red is Color_Red, and also Red unless something else is.
// It is nil too if units disagree on the value.
func (l *Library) Constant(name string) *Constant {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	all := l.enumerators()
	found := all.byPath[all.paths[name]]
	if found == nil || found.isDisputed {
		return nil
	}
	t := l.typeOf(found.enum)
	if t.Kind == Opaque {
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
