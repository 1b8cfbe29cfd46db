package engine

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
