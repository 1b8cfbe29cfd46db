package jit

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/objfile"
)

// allows reports whether code may use an outside symbol; see [Options.Allow].
func (r *Runtime) allows(name string, isInLibrary bool) bool {
	if r.options.Allow != nil {
		return r.options.Allow(name)
	}
	return isInLibrary || IsBasic(name)
}

// undefinedRefs returns what some objects use and do not define, in order.
func undefinedRefs(objects []*asm.Object) (refs []asm.Ref) {
	known := map[asm.Ref]bool{}
	for _, object := range objects {
		for _, symbol := range object.Symbols {
			known[asm.Ref{Name: symbol.Name}] = known[asm.Ref{Name: symbol.Name}] || symbol.Binding != asm.Local
		}
	}
	for _, object := range objects {
		local := map[string]bool{}
		for _, symbol := range object.Symbols {
			local[symbol.Name] = true
		}
		for _, symbol := range object.Symbols {
			for ref := range symbol.Refs() {
				if !known[ref] && (ref.Library || !local[ref.Name]) {
					known[ref], refs = true, append(refs, ref)
				}
			}
		}
	}
	return refs
}

// linkage is what it takes to load a program.
type linkage struct {
	objects []*asm.Object
	// usesC says that it calls C for more than computing. Such a function may print, or end the process.
	usesC   bool
	missing []error
}

// resolveImports checks each symbol that a program reaches outside itself, and adds an adapter for each Go function.
func (r *Runtime) resolveImports(program *ksc.Program, functions map[string]Function, isDefined func(name string) bool) (l linkage, err error) {
	l.objects = program.Objects
	for _, ref := range undefinedRefs(program.Objects) {
		name, place := ref.Name, program.Places[ref.Name]
		if !ref.Library && (strings.HasPrefix(name, objfile.PrivatePrefix) || isDefined != nil && isDefined(name)) {
			continue
		}
		if function, ok := functions[name]; ok && !ref.Library {
			object, err := r.hostObject(name, function, program)
			if err != nil {
				return l, err
			}
			l.objects = append(slices.Clip(l.objects), object)
			continue
		}
		isInLibrary := slices.ContainsFunc(program.Libraries, func(l *objfile.Library) bool { return l.Has(name) || l.Brings(name) })
		exists := isInLibrary
		if !exists {
			exists, err = r.engine.Has(ref)
			isInLibrary = r.engine.IsInLibraries(name)
		}
		declared, isDeclared := program.Signatures[name]
		switch {
		case err != nil:
			return l, err
		case !exists && len(functions) > 0:
			hint := ir.Suggest(name, slices.Collect(maps.Keys(functions)))
			l.missing = append(l.missing, place.Errorf("extern '%s' has no definition, and is in neither a library nor the Go functions%s", name, hint))
		case !exists:
			l.missing = append(l.missing, ksc.UndefinedError(place, name))
		case isDeclared && !ref.Library && !isInLibrary && !suitsLibm(name, declared):
			return l, place.Errorf("'%s' has no definition but libm's, which is of another type", name)
		case !r.allows(name, isInLibrary):
			return l, place.Errorf("'%s' is outside the program, and the options do not allow it", name)
		case isInLibrary || !IsBasic(name):
			l.usesC = true
		}
	}
	if l.usesC {
		r.output.stopBuffering()
	}
	return l, nil
}

// suitsLibm is false for a declaration that has the name of a math function, but cannot be meant for it.
func suitsLibm(name string, declared ksc.Signature) bool {
	var float ir.Type
	switch {
	case isMath(name):
		float = ir.F64
	case isMath(strings.TrimSuffix(name, "f")):
		float = ir.F32
	default:
		return true
	}
	isOther := func(t ir.Type) bool { return t != float && (ir.IsA[ir.FloatType](t) || libc.Math(name) != nil) }
	return slices.Contains(declared.Inputs, float) && !slices.ContainsFunc(slices.Concat(declared.Inputs, declared.Results), isOther)
}
