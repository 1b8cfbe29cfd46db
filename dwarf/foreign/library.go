package foreign

import (
	"errors"

	"github.com/ksc/ksc/ir"
)

// Library is a shared library and its debug information, which is decoded as names are asked for. It is safe for concurrent use.
//
// Each name is an identifier. What C++ calls geo::Box<int> is geo_Box_int, and also Box_int unless something
// else is. A static member f of a class C is C_f. A record is also known by its typedefs.
type Library struct {
	// Path is where it was found.
	Path string
	// MayThrow says that it uses the run-time support for the exceptions of C++.
	MayThrow bool
}

// Open reads a library. If that has no debug information, the error says how to get some.
func Open(path string) (*Library, error) { return nil, errors.ErrUnsupported }

// Functions returns the overloads of a name. What is exported but not described is there, with an obstacle and no type.
func (l *Library) Functions(name string) []*Function { return nil }

// Variable returns a global, or nil.
func (l *Library) Variable(name string) *Variable { return nil }

// Constant returns an enumerator, or nil.
func (l *Library) Constant(name string) *Constant { return nil }

// Type returns what the tag of a record or an enum, or a typedef, stands for, or nil.
func (l *Library) Type(name string) *Type { return nil }

// Names is what a library offers, each once and under its shortest name, in order.
type Names struct{ Functions, Variables, Constants, Types []string }

// Names leaves out the types and constants that no exported function or variable leads to, and the standard library of C++.
func (l *Library) Names() Names { return Names{} }

// Methods returns the public methods that a class itself declares, but for the static ones.
func (t *Type) Methods() []*Function { return nil }

// Constructors returns the public ones that a class declares.
func (t *Type) Constructors() []*Function { return nil }

// Destructor returns nil if there is nothing to do when an object ends.
func (t *Type) Destructor() *Function { return nil }

// IR returns the type as a signature or a record of the ffi dialect has it. That of a function is a signature, and void is nil.
func (t *Type) IR() ir.Type { return nil }
