package frontend

import (
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A native library is one of C or C++ that a program imports. Nothing in it is declared: a name that the program
// does not have is looked up in its debug information, and each use becomes ops of the ffi dialect where it stands.

// natives is what the checker knows of the libraries, and of the types that it has taken from them.
type natives struct {
	libraries []*foreign.Library
	records   map[*types.Type]*record
	// bySpelling has the structs for each spelling, so that two libraries may share one.
	bySpelling  map[string]*spelling
	destructors map[*foreign.Type]*destructor
	// isUsed says that there are ops of the ffi dialect, and hasDestructors that a release may run C++.
	isUsed, hasDestructors bool
	// keepable has the functions that a library could keep, and so call from a destructor.
	keepable []*function
}

func (f *function) importsLibrary() bool {
	written, ok := f.body.(*stringExpr)
	return f.kind == importItem && ok && foreign.IsLibraryName(written.text)
}

func (c *checker) importLibrary(f *function) {
	if !f.importsLibrary() {
		return
	}
	written := f.body.(*stringExpr)
	if c.isTyped = true; c.options.ImportLibrary == nil {
		c.errorf(written.loc, "the options do not allow a library to be imported")
	} else if library, err := c.options.ImportLibrary(importedPath(f), written.text); err != nil {
		c.errorf(written.loc, "cannot import %s: %v", written.text, err)
	} else if !slices.ContainsFunc(c.natives.libraries, func(l *foreign.Library) bool { return l.Path == library.Path }) {
		setUndoably(c, &c.natives.libraries, append(c.natives.libraries, library))
	}
}

// Libraries returns those that the program imports, which it must be linked with.
func (p *Program) Libraries() []*foreign.Library { return p.checker.natives.libraries }

// Libraries returns those that the session has imported, which its code must be linked with.
func (s *Session) Libraries() []*foreign.Library { return s.checker.natives.libraries }

// findNative returns what the first library that has a name gives for it.
func findNative[T any](c *checker, n *name, find func(*foreign.Library, string) *T) *T {
	for _, library := range c.natives.libraries {
		if found := find(library, n.text); found != nil && !n.isLibrary {
			return found
		}
	}
	return nil
}

// nativeFunctions returns the overloads of a name. As for the linker, the first library that has it wins.
func (c *checker) nativeFunctions(n *name) []*foreign.Function {
	for _, library := range c.natives.libraries {
		if overloads := library.Functions(n.text); len(overloads) > 0 && !n.isLibrary {
			return overloads
		}
	}
	return nil
}

func (c *checker) mayThrowNatively() bool {
	return slices.ContainsFunc(c.natives.libraries, func(l *foreign.Library) bool { return l.MayThrow })
}

// mayDestroy reports whether a release may run a library's code. A session cannot know what objects it will come to have.
func (c *checker) mayDestroy() bool {
	return c.natives.hasDestructors || c.options.inSession && c.mayThrowNatively()
}

// findEffects is [findEffects] for a program in which a destructor may call back a function that replaces references. Any release is then like a call of that.
func (c *checker) findEffects(functions []*function) {
	findEffects(functions)
	if c.mayDestroy() && (c.options.inSession || slices.ContainsFunc(c.natives.keepable, func(f *function) bool { return f.symbol.overwritesUserMemory })) {
		for _, f := range functions {
			if d := f.detailed(); !f.isLibrary || f.typeArgs != nil {
				d.overwrites, d.releasesOverwrite = true, true
			}
		}
		findEffects(functions)
	}
}

// nativeNames returns those of some sort, for suggestions.
func (c *checker) nativeNames(sort func(foreign.Names) []string) (all []string) {
	for _, library := range c.natives.libraries {
		all = append(all, sort(library.Names())...)
	}
	return all
}

func (c *checker) isNativeValue(n *name) bool {
	return n.declaration == nil && c.nativeFunctions(n) == nil &&
		(findNative(c, n, (*foreign.Library).Variable) != nil || findNative(c, n, (*foreign.Library).Constant) != nil)
}

// nativeValue checks the name of a library's variable or constant.
func (c *checker) nativeValue(e *nameExpr) expr {
	v := findNative(c, e.name, (*foreign.Library).Variable)
	if c.current.isTyped = true; v == nil {
		constant := findNative(c, e.name, (*foreign.Library).Constant)
		return integerLiteral(e.loc, constant.Value, constant.Type.Kind == foreign.Signed)
	} else if v.Obstacle != "" {
		return c.errorf(e.loc, "'%s' cannot be used: %s", e.name.text, v.Obstacle)
	}
	address := c.voidPointer(e.loc, symbolAddress(e.loc, v.Symbol))
	return c.member(e.loc, member{pointer: address, Field: foreign.Field{Name: e.name.text, Type: v.Type, IsConst: v.IsConst}})
}

// integerLiteral returns a checked number that takes the integer type of its context.
func integerLiteral(loc ir.Loc, n int64, isSigned bool) expr {
	at := node{loc, types.Integer}
	if isSigned && n < 0 {
		return &unaryExpr{node: at, operator: '-', operand: integerLiteral(loc, -n, false)}
	}
	return &numberExpr{at, wholeLiteral(uint64(n))}
}
