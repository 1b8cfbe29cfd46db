package engine

import (
	"path/filepath"
	"slices"

	"github.com/ksc/ksc/objfile"
)

// library is a shared library that an engine has opened.
type library struct {
	*objfile.Library
	handle
}

// A scope is libraries in the order in which they are searched.
type scope []library

// symbol returns the address of a name in the libraries, or else in the run time of C++ that they bring, or zero.
func (s scope) symbol(name string) (addr uint64, function bool) {
	for _, l := range s {
		if l.Has(name) { // The handle would find libc's names too, ahead of later libraries'.
			return l.symbol(name), l.HasFunction(name)
		}
	}
	for _, l := range s {
		if l.Brings(name) {
			return l.symbol(name), true // Only a call of data would tell, and a type info is never called.
		}
	}
	return 0, false
}

// open loads some libraries into the process, until the engine is closed.
func (e *Engine) open(libraries []*objfile.Library) (scope, error) {
	opened := make(scope, len(libraries))
	// Backwards, because on cc's command line a library comes before those that it needs.
	for i, l := range slices.Backward(libraries) {
		if _, err := openSystem(); err != nil {
			return nil, err
		}
		path, err := filepath.Abs(l.Path) // The loader would search for a bare name.
		if err != nil {
			return nil, err
		}
		h, err := openLibrary(path)
		if err != nil {
			return nil, err
		}
		if opened[i] = (library{l, h}); slices.Contains(e.handles, h) {
			if err := h.close(); err != nil { // One count of it is enough.
				return nil, err
			}
			continue
		}
		if e.handles = append(e.handles, h); h.symbol("__gxx_personality_v0") != 0 { // Perhaps by way of another.
			e.meetCPlusPlus(opened[i])
		}
	}
	return opened, nil
}

// AddLibraries loads libraries, which are searched before all those so far. Code that is loaded keeps what
// its names have resolved to, and gains those that had resolved to nothing.
func (e *Engine) AddLibraries(libraries ...*objfile.Library) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return ErrClosed
	}
	added, err := e.open(libraries)
	if err != nil {
		return err
	}
	isAdded := func(old library) bool {
		return slices.ContainsFunc(added, func(l library) bool { return l.handle == old.handle })
	}
	e.libraries = slices.Concat(added, slices.DeleteFunc(e.libraries, isAdded))
	for ref, b := range e.bindings {
		if !b.searched || b.owner != nil || b.host != nil {
			continue
		}
		switch addr, function := added.symbol(ref.Name); {
		case addr == 0, addr == b.addr:
		case b.addr == 0:
			b.redirect(addr, function)
		default:
			delete(e.bindings, ref)
		}
	}
	return e.findFlush()
}

// IsInLibraries reports whether a name is in one of the libraries that all the engine's code can use.
func (e *Engine) IsInLibraries(name string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.ContainsFunc(e.libraries, func(l library) bool { return l.Has(name) || l.Brings(name) })
}

// librarySymbol returns the address of a name in the engine's libraries or the system's, or zero.
func (e *Engine) librarySymbol(name string) (addr uint64, function bool, err error) {
	if addr, function = e.libraries.symbol(name); addr != 0 {
		return addr, function, nil
	}
	return systemSymbol(name)
}

// findFlush is for when code can reach libc.
func (e *Engine) findFlush() error {
	if e.fflush.Load() != 0 {
		return nil
	}
	addr, _, err := systemSymbol("fflush")
	e.fflush.Store(addr)
	return err
}
