package ir

import (
	"reflect"
	"runtime"
	"strings"
)

// LocateInGo makes the builder give each op the file and line of the Go code that asks for it,
// whenever [Builder.Loc] is unknown. That walks the stack for each op, so it suits a program
// with no source text of its own to point at.
func (b *Builder) LocateInGo() {
	b.callers = &callers{locs: map[uintptr]Loc{}, files: map[string]*Source{}}
}

// callers remembers what return addresses stand for.
type callers struct {
	locs  map[uintptr]Loc // Unknown for an address in a builder function.
	files map[string]*Source
}

// loc returns the place of the nearest call from outside the builder functions.
func (c *callers) loc() Loc {
	// Most are called directly, and each frame that is walked takes time.
	var stack [16]uintptr
	for _, depth := range [...]int{2, len(stack)} {
		for _, pc := range stack[:runtime.Callers(3, stack[:depth])] {
			loc, known := c.locs[pc]
			if !known {
				loc = c.resolve(pc)
				c.locs[pc] = loc
			}
			if loc.origin != nil {
				return loc
			}
		}
	}
	return Loc{}
}

func (c *callers) resolve(pc uintptr) Loc {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	if isBuilderFunction(frame) {
		return Loc{}
	}
	if c.files[frame.File] == nil {
		c.files[frame.File] = NewSource(frame.File, "")
	}
	return c.files[frame.File].At(frame.Line, 0)
}

// isBuilderFunction reports whether a frame is in generated code, this package or one of our dialects.
func isBuilderFunction(frame runtime.Frame) bool {
	name, isOurs := strings.CutPrefix(frame.Function, strings.TrimSuffix(reflect.TypeFor[Op]().PkgPath(), "ir"))
	isOurs = isOurs && (strings.HasPrefix(name, "ir.") || strings.HasPrefix(name, "dialects/") || strings.HasPrefix(name, "llvmdialect."))
	return isOurs && !strings.HasSuffix(frame.File, "_test.go") || strings.HasSuffix(frame.File, "/ops_gen.go")
}
