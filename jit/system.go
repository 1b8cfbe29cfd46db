package jit

// protection is what may be done with a page.
type protection uint8

const (
	noAccess protection = iota
	readWrite
	readExecute
)

// HasLibraryFunction reports whether this machine's libc or libm has a function of
// the given name. It fails where [NewEngine] would, or if they cannot be opened.
func HasLibraryFunction(name string) (bool, error) {
	_, function, err := librarySymbol(name)
	return function, err
}
