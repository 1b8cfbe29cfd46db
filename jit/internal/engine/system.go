package engine

import (
	"path/filepath"
	"slices"
)

// protection is what may be done with a page.
type protection uint8

const (
	noAccess protection = iota
	readWrite
	readExecute
)

// handle is an open shared library.
type handle uintptr

// HasLibraryFunction reports whether this machine's libc or libm has a function of
// the given name. It fails where [New] would, or if they cannot be opened.
func HasLibraryFunction(name string) (bool, error) {
	_, function, err := systemSymbol(name)
	return function, err
}

// Free gives back memory from C's malloc.
func Free(address uint64) error {
	free, _, err := systemSymbol("free")
	if err == nil {
		callC(free, pointerTo(address))
	}
	return err
}

func (e *Engine) openLibraries() error {
	// Backwards, because on cc's command line a library comes before those that it needs.
	for _, library := range slices.Backward(e.opts.Libraries) {
		if _, err := openSystem(); err != nil {
			return err
		}
		path, err := filepath.Abs(library.Path) // The loader would search for a bare name.
		if err != nil {
			return err
		}
		h, err := openLibrary(path)
		if err != nil {
			return err
		}
		e.libraries = slices.Insert(e.libraries, 0, h)
	}
	return nil
}

// librarySymbol returns the address of a name in the engine's libraries or the system's, or zero.
func (e *Engine) librarySymbol(name string) (addr uint64, function bool, err error) {
	for i, library := range e.opts.Libraries {
		if library.Has(name) { // The handle would find libc's names too, ahead of later libraries'.
			return e.libraries[i].symbol(name), library.HasFunction(name), nil
		}
	}
	return systemSymbol(name)
}
