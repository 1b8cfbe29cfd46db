package ksc

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
)

// FindLibraries returns the files that [Options.Libraries] names.
func (o Options) FindLibraries() ([]*objfile.Library, error) {
	if o.foundLibraries != nil || len(o.Libraries) == 0 {
		return o.foundLibraries, nil
	}
	target := o.Target.orDefault()
	return objfile.FindLibraries(o.Libraries, o.libraryDirs(), target.OS, target.Arch)
}

func (o Options) libraryDirs() []string {
	target := o.Target.orDefault()
	if !target.IsHost() {
		return o.LibraryDirs
	}
	multiarch := map[asm.Arch]string{asm.AMD64: "x86_64-linux-gnu", asm.ARM64: "aarch64-linux-gnu"}[target.Arch]
	return append(slices.Clip(o.LibraryDirs), "/usr/local/lib", "/usr/lib/"+multiarch, "/lib/"+multiarch, "/usr/lib64", "/usr/lib")
}

// LocateLibrary returns the file that an import of a library means, given its path and the name as it is written.
// A name with no folder is also looked for where [Options.Libraries] are.
func (o Options) LocateLibrary(path, written string) string {
	candidates := []string{path}
	for _, dir := range o.libraryDirs() {
		if filepath.Base(written) == written {
			candidates = append(candidates, filepath.Join(dir, written))
		}
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}))]
}

func (o Options) importLibrary(path, written string) (*foreign.Library, error) {
	path, target := o.LocateLibrary(path, written), o.Target.orDefault()
	described, err := o.ImportLibrary(path, target.Arch)
	if err != nil {
		_, reason := objfile.OpenLibrary(path, target.OS, target.Arch) // It knows better what else a file may be.
		return nil, cmp.Or(reason, err)
	} else if _, err := o.openForLinking(described); err != nil {
		return nil, err
	}
	return described, nil
}

// lastImport saves reading a library's exports again, for the link and for each further program that is given the same description.
type lastImport struct {
	sync.Mutex
	described *foreign.Library
	linkable  *objfile.Library
}

func (o Options) openForLinking(described *foreign.Library) (*objfile.Library, error) {
	last, target := cmp.Or(o.lastImport, &lastImport{}), o.Target.orDefault()
	last.Lock()
	defer last.Unlock()
	if last.described != described {
		library, err := objfile.OpenLibrary(described.Path, target.OS, target.Arch)
		if err == nil {
			err = library.FindAtRunTime()
		}
		if err != nil {
			return nil, err
		}
		last.described, last.linkable = described, library
	}
	return last.linkable, nil
}

// Linkable returns some libraries that Kaleidoscope has imported, as a program is linked with them.
func (o Options) Linkable(imported []*foreign.Library) (libraries []*objfile.Library, err error) {
	for _, described := range imported {
		library, err := o.openForLinking(described)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, library)
	}
	return libraries, nil
}

// isProvidedOutside reports whether something outside the program and outside ksc has a function.
func (o Options) isProvidedOutside(name string) bool {
	return slices.Contains(o.Externs, name) || slices.ContainsFunc(o.foundLibraries, func(l *objfile.Library) bool { return l.HasFunction(name) })
}

// uniqueByName keeps the first library of each name, as a loader would.
func uniqueByName(libraries []*objfile.Library) (kept []*objfile.Library) {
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
		slices.ContainsFunc(c.options.foundLibraries, func(l *objfile.Library) bool { return l.Has(op.SymbolName()) })
}
