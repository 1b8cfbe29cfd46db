package objfile

import (
	"path"
	"slices"
	"strings"
)

// Code that calls a C++ library needs a little of the same run time: to catch, to allocate, to name types.
// Which one that is, the library says. So there is no need of its file, nor of a sysroot.

// cplusplusPrefixes start the names of the Itanium ABI's functions, of new and delete, and of all in std.
const cplusplusPrefixes = `__gxx_personality_ __cxa_ __dynamic_cast _Znw _Zna _Zdl _Zda _ZS _ZNS _ZNKS`

// isCPlusPlusName reports whether a name that no other library has would be one of the run time's.
func isCPlusPlusName(name string) bool {
	if name == "__cxa_atexit" || name == "__cxa_finalize" {
		return false // They are the C library's.
	}
	if len(name) > 4 && strings.HasPrefix(name, "_ZT") && strings.ContainsAny(name[3:4], "ISV") {
		// A type info, type name or vtable: of a built-in type, or of a class of std or of the ABI.
		t := strings.TrimLeft(name[4:], "PKN")
		return len(t) == 1 || strings.HasPrefix(t, "D") || strings.HasPrefix(t, "S") || strings.HasPrefix(t, "10__cxxabiv1")
	}
	return slices.ContainsFunc(strings.Fields(cplusplusPrefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// needed returns the first of some libraries, by the start of its file name, that l needs. That may be nil.
func (l *Library) needed(stems ...string) *Library {
	for _, stem := range stems {
		if i := slices.IndexFunc(l.needs, func(name string) bool { return strings.HasPrefix(path.Base(name), stem) }); i >= 0 {
			return &Library{Path: l.needs[i], Name: l.needs[i], currentVersion: version1, compatibleVersion: version1}
		}
	}
	return nil
}

// standard returns the C++ library that l needs, or nil. LLVM's has libc++abi's names too, or else needs it.
func (l *Library) standard() *Library { return l.needed("libstdc++.", "libc++.", "libc++abi.") }

// HasCPlusPlus reports whether the library brings a run time of C++ with it, so that what it throws can be caught.
func (l *Library) HasCPlusPlus() bool { return l.standard() != nil || l.Has("__gxx_personality_v0") }

// runtimeWith returns the part of C++'s run time that l needs and that should have a name, or nil.
func (l *Library) runtimeWith(name string) (runtime *Library) {
	switch {
	case !strings.HasPrefix(name, "_"):
	case !strings.HasPrefix(name, "_Unwind_"):
		if isCPlusPlusName(name) {
			runtime = l.standard()
		}
	case l.system != Darwin: // There the unwinder is in libSystem.
		if runtime = l.needed("libunwind.", "libgcc_s."); runtime == nil {
			runtime = l.standard() // That needs it in turn, and ELF's loader searches them all.
		}
	}
	if runtime != nil {
		runtime.exports = map[string]export{name: {function: !strings.HasPrefix(name, "_ZT")}}
	}
	return runtime
}

// Brings reports whether a name should be in the run time of C++ that the library needs.
func (l *Library) Brings(name string) bool {
	return l.runtimeWith(name) != nil || l.system == Darwin && l.HasCPlusPlus() && strings.HasPrefix(name, "_Unwind_")
}

// withRuntimes returns the libraries, followed by the parts of C++'s run time that have the imports which they lack.
func (im *Image) withRuntimes(libraries []*Library) []*Library {
	given := libraries
	libraries = slices.Clone(given)
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.def != nil || slices.ContainsFunc(given, func(l *Library) bool { return l.Has(s.Name) }) {
			continue
		}
		for _, l := range given {
			runtime := l.runtimeWith(s.Name)
			if runtime == nil {
				continue
			}
			// If it is among those that are given, it has been read, and does not have the name.
			if at := slices.IndexFunc(libraries, func(l *Library) bool { return l.Name == runtime.Name }); at < 0 {
				libraries = append(libraries, runtime)
			} else if at >= len(given) {
				libraries[at].exports[s.Name] = runtime.exports[s.Name]
			}
			break
		}
	}
	return libraries
}
