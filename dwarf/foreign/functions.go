package foreign

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"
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
	if p.source.unit.language != languageCxx {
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
	f.Obstacle = cmp.Or(obstacleInEntries(e, p, f.Type), l.obstacleInType(f.Type))
	return f
}

func obstacleInEntries(e *entry, p prototype, t *Type) string {
	if !e.lineage().with(dwarf.AttrCalling).hasNormalConvention() {
		return "it does not use the calling convention of C"
	}
	// A definition in the old style lists its parameters, but takes them as if they were variadic.
	isPromoted := func(p Param) bool {
		return p.Type.Kind == Float && p.Type.Size < 8 || p.Type.Kind <= Unsigned && p.Type.Size < 4
	}
	if !p.source.isPrototyped() && (t.IsVariadic || slices.ContainsFunc(t.Params, isPromoted)) {
		return "it has no prototype"
	}
	for _, param := range p.params {
		if param.Tag != dwarf.TagUnspecifiedParameters && isVaList(param.parameterType()) {
			return "it takes a va_list, which only a variadic function of C can make"
		}
	}
	return ""
}

// isVaList knows it by its typedef, or on amd64 by the pointer that it decays to.
func isVaList(t *entry) bool {
	for depth := 0; t != nil && depth < maxDepth; depth++ {
		switch name := t.name(); {
		case name == "va_list", strings.HasSuffix(name, "_va_list"), strings.HasSuffix(name, "__va_list_tag"):
			return true
		case t.isTagged(), t.Tag == dwarf.TagSubroutineType:
			return false
		}
		t = t.typ()
	}
	return false
}

// problem says why a value of the type cannot be passed, in words that can follow "which".
func (t *Type) problem() string {
	if t.Kind == Void || t.Kind == Array || t.Kind == Func {
		return cmp.Or(t.flaw, "is not a value")
	}
	return t.flaw
}

func (l *Library) obstacleInType(t *Type) string {
	for _, p := range t.Params {
		if problem := p.Type.problem(); problem != "" {
			return fmt.Sprintf("it takes a '%s', which %s", p.Type.Spelling, problem)
		}
	}
	if problem := t.Elem.problem(); problem != "" && t.Elem.Kind != Void {
		return fmt.Sprintf("it returns a '%s', which %s", t.Elem.Spelling, problem)
	}
	return l.obstacleInConvention(t)
}

// dangerOf knows the functions of the C library that no ordinary call can make safely.
func dangerOf(symbol string) string {
	switch strings.TrimLeft(symbol, "_") {
	case "setjmp", "sigsetjmp", "vfork", "getcontext", "savectx":
		return "it returns twice"
	case "longjmp", "siglongjmp", "longjmp_chk", "setcontext", "swapcontext":
		return "it leaves its callers without returning through them"
	}
	return ""
}
