package frontend

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/system"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// A Runtime is a part of the library that is compiled by itself, and serves all the modules that are linked with it.
// It is the prefix of the names of its functions.
type Runtime string

// The runtimes. Nothing may interrupt the collector of cycles.
const (
	Heap   Runtime = kaleidoscope.HeapPrefix
	Cycles Runtime = "ksc.cycles."
	System Runtime = system.Prefix
)

// RuntimeOf returns the runtime that a function is part of, if any.
func RuntimeOf(name string) (_ Runtime, ok bool) {
	for _, r := range [...]Runtime{Heap, Cycles, System} {
		if strings.HasPrefix(name, string(r)) {
			return r, true
		}
	}
	return "", false
}

// Unit returns a new module with weak definitions of the runtime's functions.
func (r Runtime) Unit() *passes.Unit {
	items := indexOf(readEmbedded("library/words.ks", "library/runtime/"+strings.TrimPrefix(string(r), "ksc.")+"ks"))
	c := newChecker(newNames(false), Options{})
	c.isTyped, c.library.index = true, func() libraryItems { return items }
	for _, text := range slices.Sorted(maps.Keys(items)) {
		if strings.HasPrefix(libraryLink(text), string(r)) {
			c.helper(ir.Loc{}, text).definition.isExported = true
		}
	}
	if c.checkSynthesized(); len(c.errors) > 0 {
		panic(c.err())
	}
	unit := (&Program{checker: c}).Unit()
	for _, f := range unit.Functions {
		if !f.Op.IsPrivate() {
			llvm.RequestLinkage(f.Op, llvm.Weak)
		}
	}
	return unit
}
