package jit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
)

// Object is a pointer to something of a C or C++ library's that Go cannot hold: an object of a class, a struct that is
// not described, or void. Define a type for each, under the library's name for it:
//
//	type Circle jit.Object
//
// Object itself is a pointer to void. The zero value is nil.
type Object struct{ block, address uint64 }

// IsNil reports whether it points to nothing.
func (o Object) IsNil() bool { return o.address == 0 }

var objectType = reflect.TypeFor[Object]()

// classOf returns the name of the type that a Go type points to, if that is defined as an [Object].
func classOf(t reflect.Type) (name string, ok bool) {
	if t == objectType {
		return "void", true
	}
	return t.Name(), t.Kind() == reflect.Struct && t.ConvertibleTo(objectType)
}

// Release gives up an object that a function of the module has returned, which must not be used afterwards. If Kaleidoscope made
// it, and nothing else points to it, its destructor runs. For what a library made, this does nothing.
func (m *Module) Release(o Object) error {
	release, err := Lookup[func(uint64) error](m, frontend.Release)
	if err != nil {
		return err
	}
	return release(o.block)
}

// Library is a shared library of C or C++, whose functions are called as its debug information describes them.
// It is safe for concurrent use, if they are. Calls that both take and return an [Object] take turns with one another and with [Library.Release].
type Library struct {
	runtime   *Runtime
	source    string // The item that imports it.
	described *foreign.Library
	release   func(uint64) error
	turns     *turns // Of all its modules, which count the same objects.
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
	if !frontend.IsLibraryFile(name) {
		return nil, fmt.Errorf("cannot import %s: the name of a library ends in .so, with any version, or in .dylib", name)
	}
	r, err := NewRuntime(options)
	if err != nil {
		return nil, err
	}
	l := &Library{runtime: r, source: "import " + strconv.Quote(name) + ";\n", turns: newTurns()}
	m, err := l.compile("")
	if l.described = opened.Library; err == nil {
		l.release, err = Lookup[func(uint64) error](m, frontend.Release)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return l, nil
}

// compile leaves the places out of an error, as the text is not the caller's.
func (l *Library) compile(text string) (*Module, error) {
	m, err := l.runtime.Compile(ksc.Text("go", l.source+text))
	if err != nil {
		return nil, withoutPlace(err)
	}
	m.turns = l.turns
	return m, nil
}

// Close ends the use of the library. Later calls fail with [ErrClosed].
func (l *Library) Close() error { return l.runtime.Close() }

// Release is [Module.Release] for an object that a function from [Bind] has returned.
func (l *Library) Release(o Object) error { return l.release(o.block) }

var memberName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:([A-Za-z_]\w*)\.)?([A-Za-z_]\w*)$`) })

// Bind returns a function of a library as a Go function of type F. The name is the one that Kaleidoscope would call: that of a function,
// that of a class for its constructor, or "Class.method", which takes the object first. "Class.delete" deletes an object that the library has made.
//
// The types of F are those of the arguments and the result in Kaleidoscope, as for [Lookup], and so they choose among overloads and
// give the arguments of a variadic function. A struct or an [Object] must have a Go type of the same name as the library's.
// An exception of C++ is a [*Fault] that matches [ErrThrown].
func Bind[F any](l *Library, name string) (f F, err error) {
	parts := memberName().FindStringSubmatch(name)
	if parts == nil {
		return f, fmt.Errorf("%q is not the name of a function, a class or a method", name)
	}
	if !l.has(parts[1], parts[2]) {
		return f, fmt.Errorf("the library has no '%s'%s", name, ir.Suggest(name, l.described.Names().Functions))
	}
	text, err := forwarder(reflect.TypeFor[F](), parts[1], parts[2])
	var m *Module
	if err == nil {
		m, err = l.compile(text)
	}
	if err == nil {
		f, err = Lookup[F](m, forwarderName(parts[2]))
	}
	if err != nil {
		return f, fmt.Errorf("'%s' cannot be called as a %s: %w", name, reflect.TypeFor[F](), withoutPlace(err))
	}
	return f, nil
}

// has keeps Kaleidoscope's own functions from being bound.
func (l *Library) has(class, name string) bool {
	return class != "" || l.described.Functions(name) != nil || l.described.Type(name) != nil
}

func forwarderName(name string) string { return "ksc_go_" + name }

// forwarder returns a definition that passes its arguments on.
func forwarder(t reflect.Type, class, name string) (string, error) {
	_, in, out, err := goFunctionOf(t)
	if err != nil {
		return "", err
	} else if len(out) > 1 {
		return "", errors.New("it has more than one result")
	}
	spelled := make([]string, len(in)+1)
	for i, t := range append(in[:len(in):len(in)], out...) {
		if spelled[i] = spell(t); spelled[i] == "" {
			return "", fmt.Errorf("a library has nothing like %s", t)
		}
	}
	params, args := make([]string, len(in)), make([]string, len(in))
	for i := range in {
		args[i] = "argument" + strconv.Itoa(i)
		params[i] = args[i] + ": " + spelled[i]
	}
	if class != "" && (len(in) == 0 || strings.TrimPrefix(spelled[0], "*") != class) {
		return "", fmt.Errorf("it must first take a %s", class)
	}
	callee := name
	if class != "" && name != "delete" {
		callee, args = args[0]+"."+name, args[1:]
	}
	return fmt.Sprintf("def %s(%s): %s %s(%s)", forwarderName(name), strings.Join(params, ", "), cmp.Or(spelled[len(in)], "void"), callee, strings.Join(args, ", ")), nil
}

// spell returns the type in Kaleidoscope for one of Go's, or "".
func spell(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch class, isObject := classOf(t); {
	case isObject:
		return "*" + class
	case zero.CanInt():
		return "i" + strconv.Itoa(t.Bits())
	case zero.CanUint():
		return "u" + strconv.Itoa(t.Bits())
	case t.Kind() == reflect.Struct && memberName().MatchString(t.Name()):
		return t.Name()
	case (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) && t.Name() == "" && spell(t.Elem()) != "":
		return fmt.Sprintf(map[reflect.Kind]string{reflect.Pointer: "*%s", reflect.Slice: "[%s]"}[t.Kind()], spell(t.Elem()))
	}
	return map[reflect.Kind]string{reflect.Bool: "bool", reflect.Float32: "float", reflect.Float64: "double", reflect.String: "string"}[t.Kind()]
}

func withoutPlace(err error) error {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return errors.New(d.Message)
	}
	return err
}
