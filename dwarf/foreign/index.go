package foreign

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// index says where things are described. Its lists are in the order of the file.
type index struct {
	paths     map[pathKey]*path
	byAddress map[uint64][]*export // In order of their names.

	bySymbol  map[string][]entryRef // By exported symbol, the entries that say they are it.
	atAddress map[uint64][]entryRef // By exported address.
	labels    map[string][]entryRef // By another name that assembly has for an export, its declarations.
	typedefs  map[*path][]entryRef
	tags      map[*path]entryRef // The first mention of each record and enum.
	families  map[*path]*family
	enums     []entryRef
	// namingTypedefs has the typedef that names each record or enum without a name of its own.
	namingTypedefs map[entryRef]namingTypedef
	// members has for each class the exported methods and the code of its constructors and destructors, from all units.
	members map[*path][]member

	functions, variables map[*path][]*export
	// instances has the exported ones of each function template, which are among the functions too.
	instances map[*path][]*export
	// staticConstants has the static members that have values.
	staticConstants []entryRef
	hasSkeletons    bool
	spellingDepth   int
}

type namingTypedef struct {
	typedef     *entry
	isOfPointer bool
}

type member struct {
	symbol string
	at     entryRef
}

func newIndex(m *image) (*index, error) {
	x := &index{
		paths: map[pathKey]*path{}, byAddress: map[uint64][]*export{}, bySymbol: map[string][]entryRef{}, atAddress: map[uint64][]entryRef{},
		typedefs: map[*path][]entryRef{}, tags: map[*path]entryRef{}, families: map[*path]*family{}, namingTypedefs: map[entryRef]namingTypedef{}, members: map[*path][]member{},
		labels: map[string][]entryRef{}, functions: map[*path][]*export{}, variables: map[*path][]*export{}, instances: map[*path][]*export{},
	}
	symbols := slices.Sorted(maps.Keys(m.exports))
	for _, name := range symbols {
		if e := m.exports[name]; e.kind != exportedThreadLocal {
			x.byAddress[e.address] = append(x.byAddress[e.address], e)
		}
	}
	units, err := readUnits(m)
	if err != nil {
		return nil, damaged("debug information", err)
	}
	found, err := x.scanAll(m, units)
	if err != nil {
		return nil, damaged("debug information", err)
	}
	x.hasSkeletons = slices.ContainsFunc(units, (*unit).isSkeleton)
	if !slices.ContainsFunc(units, func(u *unit) bool { return u.hasTypes }) {
		if x.hasSkeletons {
			return nil, errors.New("its debug information is in .dwo files, which are not read: build it with -g but without -gsplit-dwarf")
		}
		return nil, errors.New("its debug information has no types: build it with -g, not -g1 or -gline-tables-only")
	}
	x.merge(units, found)
	for _, name := range symbols {
		x.nameExport(m.exports[name])
	}
	return x, nil
}

func readUnits(m *image) ([]*unit, error) {
	var shared *part
	var sharedUnits []*unit
	if m.shared != nil {
		var err error
		if shared, err = newPart(m.shared, nil); err != nil {
			return nil, err
		}
		sharedUnits = shared.units
	}
	own, err := newPart(m.debug, shared)
	if err != nil {
		return nil, err
	}
	return slices.Concat(own.units, sharedUnits), nil
}

func (x *index) scanAll(m *image, units []*unit) ([][]finding, error) {
	var (
		workers  sync.WaitGroup
		taken    atomic.Int64
		found    = make([][]finding, len(units))
		failures = make([]error, len(units))
	)
	for range min(runtime.GOMAXPROCS(0), len(units)) {
		workers.Go(func() {
			s := scanner{exports: m.exports, byAddress: x.byAddress, named: map[dwarf.Offset]bool{}}
			for i := taken.Add(1) - 1; i < int64(len(units)); i = taken.Add(1) - 1 {
				s.reader = units[i].part.data.Reader()
				found[i], failures[i] = s.scan(units[i])
			}
		})
	}
	workers.Wait()
	for i, err := range failures {
		if err != nil {
			return nil, fmt.Errorf("unit %s: %w", units[i], err)
		}
	}
	return found, nil
}

// findNamingTypedefs gives each record or enum without a name to the first typedef of it, or failing that, of a pointer to it.
func (x *index) findNamingTypedefs(units []*unit, found [][]finding) {
	unqualified := func(e *entry) *entry {
		if e != nil && (e.Tag == dwarf.TagConstType || e.Tag == dwarf.TagVolatileType) {
			return e.typ()
		}
		return e
	}
	for i, u := range units {
		for _, seen := range found[i] {
			if seen.role != definesTypedef || seen.value == 0 || seen.name == "" {
				continue
			}
			by := namingTypedef{typedef: entryRef{u, seen.offset}.load()}
			named := unqualified(by.typedef.typ())
			if by.isOfPointer = named != nil && named.Tag == dwarf.TagPointerType; by.isOfPointer {
				named = unqualified(named.typ())
			}
			if named == nil || !named.isTagged() || named.lineage().name() != "" {
				continue
			}
			if rival, isNamed := x.namingTypedefs[named.ref()]; !isNamed || rival.isOfPointer && !by.isOfPointer {
				x.namingTypedefs[named.ref()] = by
			}
		}
	}
}

func (x *index) merge(units []*unit, found [][]finding) {
	x.inheritTraits(units, found)
	x.findNamingTypedefs(units, found)
	for i, u := range units {
		for _, seen := range found[i] {
			if u.language == languageAssembly && seen.role == isAtExport {
				x.labels[strings.TrimPrefix(seen.name, glibcAlias)] = nil
			}
		}
	}
	type membership struct {
		class  *path
		symbol string
		role   role
	}
	isMember := map[membership]bool{}
	for i, u := range units {
		for _, seen := range found[i] {
			at := entryRef{u, seen.offset}
			if class := x.add(seen, at); class != nil && class.isClass && !isMember[membership{class, seen.symbol, seen.role}] {
				isMember[membership{class, seen.symbol, seen.role}] = true
				x.members[class] = append(x.members[class], member{seen.symbol, at})
			}
		}
	}
}

// add returns the scope of a function or a variable, if it has just noted one.
func (x *index) add(seen finding, at entryRef) *path {
	switch seen.role {
	case declaresType, definesType:
		p := x.pathOfFinding(seen, at)
		if p != nil && x.tags[p].unit == nil {
			x.tags[p] = at
		}
		if seen.role == declaresType {
			break
		}
		if p != nil {
			if x.families[p] == nil {
				x.families[p] = &family{}
			}
			x.families[p].definitions = append(x.families[p].definitions, at)
		}
		if seen.isEnum {
			x.enums = append(x.enums, at)
		}
	case definesTypedef:
		if p := x.pathOfFinding(seen, at); p != nil {
			x.typedefs[p] = append(x.typedefs[p], at)
		}
	case definesConstant:
		x.staticConstants = append(x.staticConstants, at)
	case declaresOther:
		if others, isLabel := x.labels[seen.symbol]; isLabel {
			x.labels[seen.symbol] = append(others, at)
		}
	case isAtExport:
		x.atAddress[seen.value] = append(x.atAddress[seen.value], at)
	case hasExportedSymbol:
		x.bySymbol[seen.symbol] = append(x.bySymbol[seen.symbol], at)
		fallthrough
	case definesStructor:
		if isMangled(seen.symbol) && !isLocal(seen.symbol) {
			if p := x.pathOfFinding(seen, at); p != nil {
				return p.parent
			}
		}
	}
	return nil
}

// inheritTraits tells each unit that does not say what wrote it, as partial units and type units do not.
func (x *index) inheritTraits(units []*unit, found [][]finding) {
	imports := map[*unit][]*unit{}
	var known []*unit
	var firstOfCxx *unit
	for i, u := range units {
		for _, seen := range found[i] {
			if seen.role == importsUnit {
				imports[u] = append(imports[u], entryRef{u, seen.offset}.load().target(dwarf.AttrImport).unit)
			}
		}
		if u.root.Tag == dwarf.TagCompileUnit {
			known = append(known, u)
			if firstOfCxx == nil && u.language == languageCxx {
				firstOfCxx = u
			}
		}
	}
	for i := 0; i < len(known); i++ {
		from := known[i]
		for _, u := range imports[from] {
			if u != nil && u.language == languageUnstated && from.language != languageUnstated {
				u.language, u.isByGCC, u.isStrict, u.hasTypes = from.language, from.isByGCC, from.isStrict, u.hasTypes || from.hasTypes
				known = append(known, u)
			}
			from.hasTypes = from.hasTypes || u != nil && u.hasTypes
		}
	}
	for _, u := range units {
		if u.root.Tag == dwarf.TagTypeUnit && firstOfCxx != nil {
			u.isByGCC, u.isStrict = firstOfCxx.isByGCC, firstOfCxx.isStrict
		}
	}
}

// nameExport files an export under the name that its source has for it.
func (x *index) nameExport(e *export) {
	var p *path
	if !isMangled(e.name) {
		p = x.child(nil, e.name)
	} else if p = x.pathOfMangled(e); p == nil {
		return
	}
	if !e.isFunction() {
		x.variables[p] = append(x.variables[p], e)
		return
	}
	x.functions[p] = append(x.functions[p], e)
	if template, args := splitInstance(p.name); args != nil && !p.isStandard() {
		p = x.child(p.parent, template)
		x.instances[p] = append(x.instances[p], e)
	}
}

// pathOfMangled returns nil for what is not public, needs an object, or is not described.
func (x *index) pathOfMangled(e *export) *path {
	if len(x.bySymbol[e.name]) == 0 || isLocal(e.name) {
		return nil
	}
	declaration := x.bySymbol[e.name][0].load().lineage().last()
	p := x.pathOf(declaration)
	if p != nil && p.parent != nil && p.parent.isClass {
		class := declaration.unit.scopeAt(declaration.Offset)
		if class == nil || !isPublic(declaration, class.at.load()) || takesObject(declaration) {
			return nil
		}
	}
	if p != nil && e.isFunction() && strings.HasPrefix(p.name, "operator") {
		return x.child(p.parent, distinctName(declaration))
	}
	return p
}
