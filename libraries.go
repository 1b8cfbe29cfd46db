package ksc

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
)

// FindLibraries returns the files that [Options.Libraries] names.
func (o Options) FindLibraries() ([]*objfile.Library, error) {
	if o.found != nil || len(o.Libraries) == 0 {
		return o.found, nil
	}
	target, dirs := o.Target.orDefault(), slices.Clip(o.LibraryDirs)
	if target.IsHost() {
		multiarch := map[asm.Arch]string{asm.AMD64: "x86_64-linux-gnu", asm.ARM64: "aarch64-linux-gnu"}[target.Arch]
		dirs = append(dirs, "/usr/local/lib", "/usr/lib/"+multiarch, "/usr/lib64", "/usr/lib")
	}
	return objfile.FindLibraries(o.Libraries, dirs, target.OS, target.Arch)
}

// links reports whether something outside the program and outside ksc has a function.
func (o Options) links(name string) bool {
	return slices.Contains(o.Externs, name) || slices.ContainsFunc(o.found, func(l *objfile.Library) bool { return l.HasFunction(name) })
}

// withoutRepeats keeps the first library of each name, as a loader would.
func withoutRepeats(libraries []*objfile.Library) (kept []*objfile.Library) {
	for _, library := range libraries {
		if !slices.ContainsFunc(kept, func(l *objfile.Library) bool { return l.Name == library.Name }) {
			kept = append(kept, library)
		}
	}
	return kept
}

// leavesToLibrary reports whether op defines a variable of which the process must have one copy, and a library has that.
// The library could not be made to use the program's. libc++ tells types apart by the addresses of such variables.
func (c *Compiler) leavesToLibrary(op *ir.Op) bool {
	global, ok := ir.Is[llvm.GlobalOp](op)
	return ok && (global.Linkage() == llvm.LinkOnceODR || global.Linkage() == llvm.WeakODR) &&
		slices.ContainsFunc(c.options.found, func(l *objfile.Library) bool { return l.Has(op.SymbolName()) })
}
