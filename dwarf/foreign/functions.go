package foreign

import (
	"cmp"
	"debug/dwarf"
	"slices"
)

// prototype gathers from the entries of a function those that give its type.
type prototype struct {
	// source is the one that has the parameters, and named the one that has their names.
	source, named *entry
	result        *entry
	params        []*entry
}

func prototypeOf(e *entry) prototype {
	all := e.lineage()
	// The entry of the code itself may leave out parameters, or have them in another order.
	p := prototype{source: all.last(), named: all.last(), result: all.with(dwarf.AttrType).typ()}
	if i := slices.IndexFunc(all, func(e *entry) bool { return !e.has(dwarf.AttrAbstractOrigin) }); i >= 0 {
		p.named = all[i]
	}
	if p.source.unit.language != languageCxx || !p.source.Children {
		p.source = p.named
	}
	p.params = p.source.parameters()
	return p
}

const obstacleNoTypes = "its unit has no types in its debug information; build that with -g, not -g1 or -gline-tables-only"

// newFunction fills in what an entry can say, which is not the symbol or the class.
func (l *Library) newFunction(name string, qualified *path, e *entry) *Function {
	f := &Function{Name: name, Spelling: name}
	if qualified != nil {
		f.Spelling = qualified.String()
	}
	p := prototypeOf(e)
	switch u := p.source.unit; {
	case p.source.Tag != dwarf.TagSubprogram && p.source.Tag != dwarf.TagSubroutineType:
		f.Obstacle = "its debug information is damaged"
	case u.language != languageC && u.language != languageCxx:
		f.Obstacle = "it is not written in C or C++, so its calling convention is unknown"
	case !u.hasTypes:
		f.Obstacle = obstacleNoTypes
	}
	if f.Obstacle != "" {
		return f
	}
	f.parameterKey = l.parameterKey(p.params)
	result := l.declaratorOf(p.result)
	f.Type = &Type{Spelling: declarator{result.before, l.spellParameters(p.params, nil) + result.after}.around(""), Align: 1, library: l}
	l.decodeSignature(f.Type, p.result, p.params, name)
	l.finish()
	if named := p.named.parameters(); len(named) == len(p.params) {
		for i := range f.Type.Params {
			f.Type.Params[i].Name = named[i].name()
		}
	}
	f.Spelling += l.spellParameters(p.params, f.Type.Params) + methodQualifiers(p.source)
	if qualified == nil || qualified.parent == nil || (&class{path: qualified.parent}).kindOf(p.source) == plainMethod {
		f.Spelling = result.around(f.Spelling)
	}
	f.Obstacle = cmp.Or(obstacleInEntries(e, p, f.Type), f.Type.Obstacle)
	return f
}
