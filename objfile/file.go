package objfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ksc/ksc/asm"
)

// Kind is a kind of file.
type Kind uint8

// The kinds of file.
const (
	// Executable is a position-independent program. It has what [Options.Main] reaches.
	Executable Kind = iota
	// Relocatable is an object file for a system linker. It has all symbols but the
	// Weak ones that yield.
	Relocatable
	// Shared is a shared library. It exports the Global and Weak symbols, except Weak
	// ones that start with [PrivatePrefix], and has what they reach. Its references
	// to its own symbols cannot be interposed.
	Shared
)

// PrivatePrefix starts the names of run-time support, which each shared library keeps to itself.
const PrivatePrefix = "ksc."

// Options says what [Write] makes.
type Options struct {
	Platform
	Kind Kind
	// Main names the function that an executable runs as C's main. It may be Local.
	Main string
	// Name is what a shared library is needed as: its SONAME or install name.
	Name string
	// Libraries are searched in order, before the C library, for names that no object
	// defines. So is the run time of C++, if one needs that. An object file does not record them.
	Libraries []*Library
}

// Import is a symbol that a file needs and does not define.
type Import struct {
	Name    string
	User    string   // A symbol that refers to it.
	Called  bool     // It has to be a function.
	Library *Library // Nil if it is left to the C library.
}

// CaptureError reports that a file cannot both export a name and refer to the system
// library's symbol of that name: its format has no way to tell them apart.
type CaptureError struct {
	Name string
	User string // A symbol that needs the library's.
}

func (e *CaptureError) Error() string {
	return fmt.Sprintf("the file cannot export %q, because %q needs the system library's symbol of that name", e.Name, e.User)
}

// Write links objects into a file, whose bytes depend on nothing but the arguments.
// For an executable or a shared library it also lists the imports: the file will not
// load if one is missing. The error may be a [*CaptureError].
func Write(objects []*asm.Object, opts Options) ([]byte, []Import, error) {
	if opts.OS > Darwin || opts.Libc > Musl || opts.Kind > Shared {
		return nil, nil, errors.New("unknown platform or kind of file")
	}
	if strings.IndexByte(opts.Name, 0) >= 0 {
		return nil, nil, errors.New("the library's name holds a NUL")
	}
	for _, l := range opts.Libraries {
		if opts.OS == Linux && opts.Kind != Relocatable && strings.ContainsAny(l.folder, ":$") {
			return nil, nil, fmt.Errorf("the loader cannot be told to look for %s in %s, which has a ':' or a '$' in its name", l.Name, l.folder)
		}
	}
	im, err := linkFile(objects, &opts)
	if err != nil {
		return nil, nil, err
	}
	if len(opts.Libraries) > 0 {
		opts.Libraries = im.withRuntimes(opts.Libraries)
	}
	write := writeELF
	if opts.OS == Darwin {
		write = writeMachO
	}
	out, err := write(im, &opts)
	if err != nil || opts.Kind == Relocatable {
		return out, nil, err
	}
	return out, im.listImports(&opts), nil
}

// linkFile returns an image whose symbols have places. Unless it is for an object file,
// it has stubs, GOT slots and pointers too. In an executable, start is where the system enters.
func linkFile(objects []*asm.Object, opts *Options) (*Image, error) {
	r, err := newResolver(objects)
	if err != nil {
		return nil, err
	}
	im := &Image{resolver: r, shared: opts.Kind == Shared}
	switch opts.Kind {
	case Executable:
		if im.start, err = r.entry(opts.Main); err != nil {
			return nil, err
		}
		if opts.OS == Linux {
			start := r.arch.start(opts.Main)
			start.Unwind = []asm.UnwindStep{{Kind: asm.Outermost}}
			im.start = r.add(start, r.symbols[im.start].object)
		}
		r.keep(im.start)
	case Shared:
		r.keepIf((*symbol).public)
	case Relocatable:
		if opts.OS == Linux {
			r.words = map[symbolID]symbolID{}
		}
		r.keepIf(func(*symbol) bool { return true })
		if err := im.layOut(); err != nil {
			return nil, err
		}
		return im, im.checkCapture((*symbol).exported)
	}
	return im, im.link()
}

// checkCapture fails if a reference to the system's libraries has the name of a visible definition.
func (im *Image) checkCapture(visible func(*symbol) bool) error {
	for i := range im.symbols {
		if s := &im.symbols[i]; s.Library {
			if id, ok := im.globals[s.Name]; ok && visible(&im.symbols[id]) {
				return &CaptureError{s.Name, im.symbols[s.user].Name}
			}
		}
	}
	return nil
}

// provider returns the first of the libraries that exports a name, or nil.
func (o *Options) provider(name string) *Library {
	for _, library := range o.Libraries {
		if library.Has(name) {
			return library
		}
	}
	return nil
}

// listImports lists each imported name once, with or without Ref.Library.
func (im *Image) listImports(opts *Options) []Import {
	var imports []Import
	index := map[string]int{}
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.def != nil {
			continue
		}
		at, seen := index[s.Name]
		if !seen {
			at, index[s.Name] = len(imports), len(imports)
			imports = append(imports, Import{Name: s.Name, User: im.symbols[s.user].Name, Library: opts.provider(s.Name)})
		}
		imports[at].Called = imports[at].Called || s.stub.exists()
	}
	return imports
}
