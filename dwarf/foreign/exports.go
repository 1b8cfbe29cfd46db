package foreign

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// describes reports whether an entry is of the right sort for an export.
func describes(e *entry, exported *export) bool {
	return (e.Tag == dwarf.TagSubprogram) == exported.isFunction()
}

// entriesAt returns the entries whose code or data is at an export's address.
func (l *Library) entriesAt(exported *export) []*entry {
	var all []*entry
	if exported.kind != exportedThreadLocal {
		for _, at := range l.atAddress[exported.address] {
			if e := at.load(); describes(e, exported) {
				all = append(all, e)
			}
		}
	}
	return all
}

func (l *Library) entriesWithSymbol(exported *export, areDeclarations bool) []*entry {
	var all []*entry
	for _, at := range l.bySymbol[exported.name] {
		if e := at.load(); describes(e, exported) && e.isDeclaration() == areDeclarations {
			all = append(all, e)
		}
	}
	return all
}

func isAssembly(e *entry) bool { return e.unit.language == languageAssembly }

// ownDefinition returns the one that has an export's own symbol, or nil.
func (l *Library) ownDefinition(exported *export) *entry {
	lying := l.entriesAt(exported)
	for _, e := range lying {
		if exported.kind != exportedResolver && !isAssembly(e) && e.lineage().symbol() == exported.name {
			return e
		}
	}
	if exported.hasOtherVersions {
		return nil
	}
	// It may have no address, or another's, if its code was the same as that of another function.
	for _, e := range l.entriesWithSymbol(exported, false) {
		isResolver := exported.kind == exportedResolver && (slices.Contains(lying, e) || e.lineage().name() != exported.name && !isMangled(exported.name))
		if !isAssembly(e) && !isResolver && !l.isOverridden(e, exported) {
			return e
		}
	}
	return nil
}

// isOverridden reports whether a definition is of other code than an export's, as a weak one may be.
func (l *Library) isOverridden(e *entry, exported *export) bool {
	addresses, _ := e.addresses()
	// A linker puts zero or all ones for the address of what it has dropped.
	isLive := len(addresses) > 0 && addresses[0] != 0 && int64(addresses[0]) > 0
	return isLive && exported.kind != exportedResolver && !isMangled(exported.name) && !slices.Contains(addresses, exported.address)
}

// describe returns the entry that gives the type of an export, or why there is none.
func (l *Library) describe(exported *export) (*entry, string) {
	if e := l.ownDefinition(exported); e != nil {
		return e, ""
	}
	sources := []func(*export) []*entry{l.aliasedDefinitions, l.ownDeclarations, l.resolvedTypes, l.aliasedDeclarations}
	if isMangled(exported.name) {
		sources = sources[1:2]
	}
	obstacle := ""
	for _, source := range sources {
		candidates := source(exported)
		if len(candidates) == 0 {
			continue
		}
		if !slices.ContainsFunc(candidates[1:], func(e *entry) bool { return !l.haveSameType(candidates[0], e) }) {
			return candidates[0], ""
		}
		obstacle = "the debug information gives it several types, as when a linker has merged functions with the same code"
	}
	switch {
	case obstacle != "":
		return nil, obstacle
	case slices.ContainsFunc(l.entriesAt(exported), isAssembly):
		return nil, "it is written in assembly, and no unit declares its type"
	case l.hasSkeletons:
		return nil, "the debug information does not describe it; build all of the library with -g and without -gsplit-dwarf"
	}
	return nil, "the debug information does not describe it"
}

// aliasedDefinitions returns those of the code or data of which an export is another name.
func (l *Library) aliasedDefinitions(exported *export) []*entry {
	if exported.kind == exportedResolver || exported.kind == exportedThreadLocal {
		return nil
	}
	all := slices.DeleteFunc(l.entriesAt(exported), isAssembly)
	for _, e := range all {
		if e.lineage().name() == exported.name {
			return []*entry{e}
		}
	}
	for _, other := range l.byAddress[exported.address] {
		if e := l.ownDefinition(other); e != nil && other.kind == exported.kind && !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	return all
}

// ownDeclarations returns those by which units use an export, unless they could be of another version.
func (l *Library) ownDeclarations(exported *export) []*entry {
	if exported.hasOtherVersions {
		return nil
	}
	return slices.DeleteFunc(l.entriesWithSymbol(exported, true), func(e *entry) bool {
		// gcc declares the built-in functions that it calls with no types.
		isBuiltIn := e.name() != exported.name && !e.has(dwarf.AttrType) && !e.Children && !isMangled(exported.name)
		return !e.unit.hasTypes || isBuiltIn || exported.isFunction() && !e.isPrototyped()
	})
}

func (l *Library) aliasedDeclarations(exported *export) []*entry {
	var all []*entry
	for _, other := range l.byAddress[exported.address] {
		if other.kind == exported.kind {
			all = append(all, l.ownDeclarations(other)...)
		}
	}
	for _, code := range l.entriesAt(exported) {
		if isAssembly(code) && exported.kind == exportedCode {
			for _, at := range l.labels[strings.TrimPrefix(code.name(), glibcAlias)] {
				all = append(all, at.load())
			}
		}
	}
	return all
}

// resolvedTypes returns the type of function that the resolver of an ifunc says it returns, unless that is the void(void) which stands for any.
func (l *Library) resolvedTypes(exported *export) []*entry {
	if exported.kind != exportedResolver {
		return nil
	}
	var all []*entry
	for _, resolver := range l.entriesAt(exported) {
		if pointer := resolver.lineage().with(dwarf.AttrType).bareType(); pointer != nil && pointer.Tag == dwarf.TagPointerType {
			if e := pointer.bareType(); e != nil && e.Tag == dwarf.TagSubroutineType && e.isPrototyped() && (e.Children || e.has(dwarf.AttrType)) {
				all = append(all, e)
			}
		}
	}
	return all
}

// haveSameType compares two functions or two variables.
func (l *Library) haveSameType(a, b *entry) bool {
	same := func(a, b *entry) bool {
		a, _ = a.bare()
		b, _ = b.bare()
		return l.areAlike(a, b)
	}
	x, y := prototypeOf(a), prototypeOf(b)
	return x.source.unit.hasTypes == y.source.unit.hasTypes && same(x.result, y.result) && slices.EqualFunc(x.params, y.params, func(a, b *entry) bool {
		return a.Tag == b.Tag && (a.Tag == dwarf.TagUnspecifiedParameters || same(a.parameterType(), b.parameterType()))
	})
}

func (l *Library) functionOf(name string, p *path, exported *export) *Function {
	e, obstacle := l.describe(exported)
	f := &Function{Name: name, Spelling: p.String(), Obstacle: obstacle}
	if e != nil {
		if isMangled(exported.name) {
			p = l.pathOf(e) // That by which it is filed may not be the source's.
		}
		f = l.newFunction(name, p, e)
	} else if known := l.glibcFunction(exported.name); known != nil {
		f = known
	}
	f.Symbol = exported.name
	if reason := dangerOf(exported.name); reason != "" {
		f.Obstacle = reason
	}
	return f
}

func (l *Library) variableOf(name string, exported *export) *Variable {
	v := &Variable{Name: name, Symbol: exported.name}
	e, obstacle := l.describe(exported)
	if v.Obstacle = obstacle; e == nil {
		return v
	}
	described := e.lineage().with(dwarf.AttrType).typ()
	if described == nil {
		v.Obstacle = obstacleNoTypes
		return v
	}
	v.Type, v.IsConst = l.decode(described, name+"_type"), isConstObject(described)
	l.finish()
	switch t := v.Type; {
	case exported.name == "errno" && l.isGlibc():
		v.Obstacle = "it is thread-local; write *__errno_location()"
	case exported.kind == exportedThreadLocal:
		v.Obstacle = "it is thread-local"
	case !t.hasSize(), t.Kind == Opaque:
		v.Obstacle = "it is a '" + t.Spelling + "', which " + t.problem()
	case exported.size != 0 && uint64(t.Size) > exported.size:
		v.Obstacle = "it is smaller than the type that the debug information gives it"
	}
	return v
}
