package foreign

import (
	"cmp"
	"debug/dwarf"
	"slices"
)

// ancestors returns each direct or indirect base once, the nearest first.
func (t *Type) ancestors() []*Type {
	all, isFound := []*Type{t}, map[*Type]bool{t: true}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].Bases {
			if !isFound[base.Type] {
				all, isFound[base.Type] = append(all, base.Type), true
			}
		}
	}
	return all[1:]
}

// methodsFromUsing returns those that "using Base::f" brings into a class. Where it is not known whether a call could
// reach one, that has an obstacle, so that a call which suits it best is not given to another overload.
func (l *Library) methodsFromUsing(t *Type) []*Function {
	c := t.class
	if len(t.Bases) == 0 || c.path != nil && c.path.isStandard() {
		return nil
	}
	hasName, hasSignature := map[string]bool{}, map[string]bool{}
	for _, e := range c.declarations() {
		if takesObject(e) && !e.flag(dwarf.AttrArtificial) {
			hasName[e.name()], hasSignature[l.signatureOf(e)] = true, true
		}
	}
	var all []*Function
	borrow := func(base *Type, e *entry, doubt string) {
		if base.class.kindOf(e) != plainMethod || !takesObject(e) || e.flag(dwarf.AttrArtificial) || e.flag(dwarf.AttrDeleted) || hasSignature[l.signatureOf(e)] {
			return
		}
		hasSignature[l.signatureOf(e)] = true
		f := l.newMethod(base, &method{declaration: e, definition: e, symbols: []string{e.linkageName()}}, plainMethod)
		f.Obstacle, all = cmp.Or(doubt, f.Obstacle), append(all, f)
	}
	ancestors := t.ancestors()
	if !c.entry.unit.isByGCC {
		for _, base := range ancestors {
			for _, e := range base.class.declarations() {
				if hasName[e.name()] && isPublic(e, base.class.entry) {
					borrow(base, e, "a method of "+t.Spelling+" hides it, unless that class has 'using "+base.Spelling+"::"+e.name()+
						"', and clang does not say; call it through a pointer to the base, or convert the arguments to suit the other")
				}
			}
		}
		return all
	}
	for _, using := range c.entry.children() {
		if using.Tag != dwarf.TagImportedDeclaration || !using.has(dwarf.AttrImport) {
			continue
		}
		e := using.follow(dwarf.AttrImport).lineage().last()
		p := l.pathOf(e)
		i := slices.IndexFunc(ancestors, func(base *Type) bool { return p != nil && base.class.path == p.parent })
		switch {
		case i < 0, e.Tag != dwarf.TagSubprogram:
		case isPublic(e, ancestors[i].class.entry):
			borrow(ancestors[i], e, "")
		default:
			borrow(ancestors[i], e, "it is not public in its class, and gcc does not say whether the 'using' in "+t.Spelling+" is")
		}
	}
	return all
}
