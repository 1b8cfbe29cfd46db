package jit

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
)

// Library is a shared library of C or C++, whose functions are called as its debug information describes them.
// It is safe for concurrent use, if they are. Calls that both take and return an [Object], or take a function, take turns with one another and with [Library.Release].
type Library struct {
	runtime   *Runtime
	source    string // The item that imports it.
	described *foreign.Library
	first     *Module    // It has only that.
	lock      *countLock // Of all its modules, which count the same objects.
}

// Import loads a library. The name is a path, or else a file in [ksc.Options.LibraryDirs] or where the system has its libraries.
func Import(options Options, name string) (*Library, error) {
	var opened struct {
		sync.Once
		*foreign.Library
		err error
	}
	open := options.ImportLibrary
	if open == nil {
		open = foreign.OpenFor
	}
	options.ImportLibrary = func(path string, arch asm.Arch) (*foreign.Library, error) {
		opened.Do(func() { opened.Library, opened.err = open(path, arch) })
		return opened.Library, opened.err
	}
	if !foreign.IsLibraryName(name) {
		return nil, fmt.Errorf("cannot import %s: the name of a library ends in .so, with any version, or in .dylib", name)
	}
	options.Functions = map[string]Function{}
	for i := range maxCallbacks {
		options.Functions[callbackName(i)] = Function{} // Each binding has its own.
	}
	r, err := NewRuntime(options)
	if err != nil {
		return nil, err
	}
	l := &Library{runtime: r, source: "import " + strconv.Quote(name) + ";\n", lock: newCountLock()}
	l.first, err = l.compile("", nil)
	l.described = opened.Library
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return l, nil
}

// compile leaves the places out of an error, as the text is not the caller's.
func (l *Library) compile(text string, functions map[string]Function) (*Module, error) {
	m, err := l.runtime.compile(functions, ksc.Text("go", l.source+text))
	if err != nil {
		return nil, withoutPlace(err)
	}
	m.lock = l.lock
	return m, nil
}

// Close ends the use of the library. Later calls fail with [ErrClosed].
func (l *Library) Close() error { return l.runtime.Close() }

// Release is [Module.Release] for an object that a function from [Bind] has returned.
func (l *Library) Release(o Object) error { return l.first.Release(o) }

var memberName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:([A-Za-z_]\w*)\.)?([A-Za-z_]\w*)$`) })

// Bind returns a function of a library as a Go function of type F. The name is the one that Kaleidoscope would call: that of a function,
// that of a class for its constructor, or "Class.method", which takes the object first. "Class.delete" deletes an object that the library has made.
// For "Class.field", a variable or an enumerator, F returns the value, or else takes a new one and returns nothing.
//
// The types of F are those of the arguments and the result in Kaleidoscope, as for [Lookup], and so they choose among overloads and
// give the arguments of a variadic function. A struct or an [Object] must have a Go type with one of the library's names for it.
// A pointer is never to a copy, and a string takes the text of any pointer to char. An exception of C++ is a [*Fault] that matches [ErrThrown].
//
// An argument may be a function, as for [Func], which the library may call on the same thread until it returns. If that panics or
// returns an error, this and later calls of it give zero, and the failure goes on once the library has returned.
func Bind[F any](l *Library, name string) (f F, err error) {
	b, err := l.find(name)
	if err != nil {
		return f, err
	}
	m, err := l.forward(b, reflect.TypeFor[F]())
	if err == nil {
		if f, err = lookup[F](m, hostabi.Forwarder, b); err != nil {
			m.lock = newCountLock() // Closing the shared one would end all the bindings. This module has never run.
			err = errors.Join(err, m.Close())
		}
	}
	if err != nil {
		return f, fmt.Errorf("'%s' cannot be called as a %s: %w", name, reflect.TypeFor[F](), err)
	}
	return f, nil
}

// find keeps Kaleidoscope's own functions from being bound.
func (l *Library) find(name string) (*binding, error) {
	parts, d := memberName().FindStringSubmatch(name), l.described
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%q is not a name such as f, Class or Class.member", name)
	case parts[1] != "" && classNamed(d, parts[1]) == nil:
		return nil, fmt.Errorf("the library has no '%s'%s", parts[1], ir.Suggest(parts[1], d.Names().Types))
	case parts[1] == "" && d.Functions(name) == nil && d.Type(name) == nil && d.Variable(name) == nil && d.Constant(name) == nil:
		names := d.Names()
		return nil, fmt.Errorf("the library has no '%s'%s", name, ir.Suggest(name, slices.Concat(names.Functions, names.Variables, names.Constants, names.Types)))
	}
	return &binding{library: d, name: name, class: parts[1], member: parts[2], stubs: map[string]Function{}}, nil
}

// forward compiles a binding's forwarder. Only the checker knows which overload it calls, and so whether a string has to be read from a pointer.
func (l *Library) forward(b *binding, t reflect.Type) (*Module, error) {
	if err := b.write(t); err != nil {
		return nil, err
	}
	m, err := l.compile(b.text(b.body), b.stubs)
	if err == nil {
		return m, nil
	} else if b.result == "string" {
		if m, other := l.compile(b.text("textAt("+b.body+")"), b.stubs); other == nil {
			return m, nil
		}
	}
	return nil, b.inGoTerms(err)
}

func withoutPlace(err error) error {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return errors.New(d.Message)
	}
	return err
}
