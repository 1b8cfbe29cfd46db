package foreign

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc/asm"
)

// Library is a shared library and its debug information, which is decoded as names are asked for. It is safe for concurrent use.
//
// Each name is an identifier. What C++ calls geo::Box<int> is geo_Box_int, and also Box_int unless something
// else is. A static member f of a class C is C_f. A record is also known by its typedefs.
// If units give one name to records that differ, the second is Name_2. Things whose full identifiers clash, as those of a_b::c and a::b_c do,
// are also numbered, and the plain identifier is for none of them unless they are functions or one is called just that.
// A record of C such as stat64 is one type with stat if the two have the same members.
type Library struct {
	// Path is where it was found.
	Path string
	// Arch and IsMachO say what it is for. Otherwise it is ELF, for Linux.
	Arch    asm.Arch
	IsMachO bool
	// MayThrow says that it uses the run-time support for the exceptions of C++.
	MayThrow bool

	image *image
	*index
	functionIdentifiers, variableIdentifiers, typeIdentifiers func() *identifierTable
	enumerators, statics                                      func() *constants
	names                                                     func() Names

	// mutex guards all that is decoded on demand, including the index's entries and paths.
	mutex     sync.Mutex
	overloads map[*path][]*Function
	globals   map[*path]*Variable
	void      *Type
	// declarations stand for the records that have no definition.
	declarations map[*path]*entry
	// unlisted has the types whose names are not in typeIdentifiers.
	unlisted    map[string]*Type
	enumEntries map[*Type]*entry
	alike       map[entryPair]bool

	unfinished []func()
	depth      int
}

var libraryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(so(\.\d+)*|dylib)$`) })

// IsLibraryName reports whether a file is named as a shared library is: it ends in .so, with any version, or in .dylib.
func IsLibraryName(name string) bool { return libraryName().MatchString(name) }

// Open reads a library. If that has no debug information, the error says how to get some.
func Open(path string) (*Library, error) {
	if runtime.GOARCH == "arm64" {
		return OpenFor(path, asm.ARM64)
	}
	return OpenFor(path, asm.AMD64)
}

// OpenFor is like [Open], but of a fat file it prefers the part for the given instruction set to that for this machine.
func OpenFor(file string, preferred asm.Arch) (*Library, error) {
	m, err := readImage(file, preferred)
	var x *index
	if err == nil {
		x, err = newIndex(m)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	l := &Library{
		Path: file, Arch: m.arch, IsMachO: m.isMachO, MayThrow: m.mayThrow, image: m, index: x,
		overloads: map[*path][]*Function{}, globals: map[*path]*Variable{},
		declarations: map[*path]*entry{}, unlisted: map[string]*Type{}, enumEntries: map[*Type]*entry{}, alike: map[entryPair]bool{},
	}
	l.void = &Type{Kind: Void, Spelling: "void", Align: 1, library: l}
	l.functionIdentifiers = sync.OnceValue(func() *identifierTable {
		return newIdentifierTable(true, slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(x.functions)), maps.Keys(x.instances))))
	})
	l.variableIdentifiers = sync.OnceValue(func() *identifierTable { return newIdentifierTable(true, maps.Keys(x.variables)) })
	l.typeIdentifiers = sync.OnceValue(func() *identifierTable { return newIdentifierTable(false, maps.Keys(x.tags), maps.Keys(x.typedefs)) })
	l.enumerators = sync.OnceValue(l.readEnumerators)
	l.statics = sync.OnceValue(l.readStatics)
	l.names = sync.OnceValue(l.listNames)
	return l, nil
}

// Functions returns the overloads of a name, among which are the instances of a template, and the functions of all namespaces that have an equal claim to it.
// What is exported but not described is there, with an obstacle and no type.
func (l *Library) Functions(name string) []*Function {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	d := l.functionIdentifiers()
	all := l.functionsAt(d.paths[name])
	for _, p := range d.shared[name] {
		all = append(all, l.functionsAt(p)...)
	}
	return all
}

func (l *Library) functionsAt(p *path) []*Function {
	if p == nil || l.overloads[p] != nil {
		return l.overloads[p]
	}
	var all []*Function
	name, isPlain := l.functionIdentifiers().shortest[p], map[string]bool{}
	for _, exported := range l.functions[p] {
		f := l.functionOf(name, p, exported)
		all, isPlain[f.parameterKey] = append(all, f), true
	}
	for _, exported := range l.instances[p] {
		// As in C++, an instance gives way to a function that takes the same.
		if f := l.functionOf(name, p, exported); !isPlain[f.parameterKey] {
			all = append(all, f)
		}
	}
	l.overloads[p] = slices.Clip(all)
	return l.overloads[p]
}

// Variable returns a global, or nil. If the name could mean several, that is its obstacle.
func (l *Library) Variable(name string) *Variable {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	d := l.variableIdentifiers()
	if d.shared[name] != nil && l.constant(name) == nil {
		return &Variable{Name: name, Obstacle: d.ambiguity(name)}
	}
	return l.variableAt(d.paths[name])
}

func (l *Library) variableAt(p *path) *Variable {
	if p != nil && l.globals[p] == nil {
		l.globals[p] = l.variableOf(l.variableIdentifiers().shortest[p], l.variables[p][0])
	}
	return l.globals[p]
}

// Type returns what the tag of a record or an enum, or a typedef, stands for, or nil.
func (l *Library) Type(name string) *Type {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if t := l.unlisted[name]; t != nil {
		return t
	}
	if p := l.typeIdentifiers().paths[name]; p != nil {
		return l.typeAt(p)
	}
	// A made-up name, such as Outer_member or Name_2, comes to be when what it is made from is decoded.
	for stem := name; l.unlisted[name] == nil && strings.Contains(stem, "_"); {
		stem = stem[:strings.LastIndexByte(stem, '_')]
		l.variableAt(l.variableIdentifiers().paths[stem])
		l.functionsAt(l.functionIdentifiers().paths[stem])
		if p := l.typeIdentifiers().paths[stem]; l.families[p] != nil {
			for l.classifyNext(l.families[p]) {
			}
			for _, variant := range l.families[p].variants {
				l.typeOf(variant)
			}
		}
	}
	return l.unlisted[name]
}

func (l *Library) typeAt(p *path) *Type {
	if f := l.families[p]; f != nil {
		return l.typeOf(f.definitions[0].load())
	}
	if at := l.tags[p]; at.unit != nil {
		return l.typeOf(at.load())
	}
	return l.typeOf(l.typedefs[p][0].load())
}

// Names is what a library offers, each once and under its shortest name, in order.
type Names struct{ Functions, Variables, Constants, Types []string }

// Names leaves out the types and constants that no exported function or variable leads to, and the standard library of C++.
// All callers share the lists, so they must not change them.
func (l *Library) Names() Names { return l.names() }

func (l *Library) listNames() Names {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var names Names
	var reached []*Type
	isReached := map[*Type]bool{nil: true}
	reach := func(t *Type) {
		if !isReached[t] {
			isReached[t], reached = true, append(reached, t)
		}
	}
	reachAll := func(functions ...*Function) {
		for _, f := range functions {
			reach(f.Type)
		}
	}
	names.Functions = l.functionIdentifiers().listing(func(p *path) bool { return l.functions[p] != nil })
	for _, name := range names.Functions {
		reachAll(l.functionsAt(l.functionIdentifiers().paths[name])...)
	}
	names.Variables = l.variableIdentifiers().listing(func(*path) bool { return true })
	for _, name := range names.Variables {
		reach(l.variableAt(l.variableIdentifiers().paths[name]).Type)
	}
	for _, p := range l.classesWithExports() {
		reach(l.typeAt(p))
	}
	for i := 0; i < len(reached); i++ {
		t := reached[i]
		reach(t.Elem)
		if t.class != nil && t.class.path != nil && t.class.path.isStandard() {
			continue
		}
		for _, p := range t.Params {
			reach(p.Type)
		}
		for _, base := range t.Bases {
			reach(base.Type)
		}
		for _, field := range t.Fields {
			if !field.IsHidden {
				reach(field.Type)
			}
		}
		if t.class != nil {
			offers := l.memberFunctionsOf(t)
			reachAll(slices.Concat(offers.constructors, offers.methods)...)
			names.Constants = append(names.Constants, l.staticNames(t)...)
		}
		if e := l.enumEntries[t]; e != nil {
			if p := l.pathOf(e); p != nil && p.isStandard() {
				continue
			}
			names.Constants = append(names.Constants, l.constantNames(e)...)
		}
		if t.Name != "" {
			names.Types = append(names.Types, t.Name)
		}
	}
	slices.Sort(names.Types)
	slices.Sort(names.Constants)
	names.Types, names.Constants = slices.Compact(names.Types), slices.Compact(names.Constants)
	return Names{slices.Clip(names.Functions), slices.Clip(names.Variables), slices.Clip(names.Constants), slices.Clip(names.Types)}
}

// classesWithExports returns in order those that have an exported member.
func (l *Library) classesWithExports() []*path {
	d := l.typeIdentifiers()
	var all []*path
	for p, members := range l.members {
		isExported := func(m member) bool { return l.image.exports[m.symbol] != nil }
		if l.tags[p].unit != nil && !p.isStandard() && slices.ContainsFunc(members, isExported) {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b *path) int { return strings.Compare(d.shortest[a], d.shortest[b]) })
	return all
}
