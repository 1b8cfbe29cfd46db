package jit

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Lookup returns a public function of a module as a Go function of type F, which it checks against the function's own:
//
//	i1                   bool
//	i8, i16, i32, i64    an integer of that size, signed or not
//	index                int, or another integer of 64 bits
//	f32, f64             float32, float64
//	!llvm.ptr            unsafe.Pointer
//	memref<?xT>          []T
//	memref<2x3xT>        []T, of that many elements, in row-major order
//	any ranked memref    View[T], which is also the only form for a result
//
// A def of typed Kaleidoscope, or a method by a name such as "Point.norm", is checked against its own types:
//
//	scalars              the same; an integer of the same size and sign
//	string               string
//	a struct             a struct whose fields suit, in order
//	[T]                  []T, or View[T]
//	[T, N]               View[T]
//	vec[T, N]            [N]T
//	*T                   *T
//	map[K]V              map[K]V
//
// Its result is a copy. Its changes to elements that hold no references are made in Go's memory; all else that it is given is a copy.
//
// For MLIR, nothing is copied but a result that is one of the module's globals. The code must not keep the address of Go's memory after it returns.
//
// F may take a [context.Context] first, whose end stops the code, and may return an error last. That is a
// [*Fault], [ErrClosed], or what a [Function] returned. If F has no error to return, it panics with it.
//
// A call is direct if it has up to three arguments that are slices for memref<?xT> or for [T] of a type without references, strings, or scalars; at most one
// result, which is a scalar; and an error if it has a context. Two arguments of under 64 bits may be neighbours only if all are integers of 32.
// A direct call allocates only to watch a context
// that can end. Other calls go through package reflect.
func Lookup[F any](m *Module, name string) (F, error) { return lookup[F](m, name, nil) }

// lookup serves [Bind] too, which passes the binding that the module was made for.
func lookup[F any](m *Module, name string, bound *binding) (f F, err error) {
	if m == nil || m.program == nil || m.program.IsClosed() {
		return f, ErrClosed
	}
	e := &entry{module: m, binding: bound, program: m.program, name: name, signature: m.hostSignatures[name], call: engine.Call{Callee: m.program.Address(name)}}
	declared, t := m.signatures[name], reflect.TypeFor[F]()
	if e.signature == nil && !declared.IsDefined || e.signature != nil && e.signature.Obstacle == "" && !m.signatures[e.signature.Symbol].IsDefined {
		return f, fmt.Errorf("the module has no public function '%s'%s", name, ir.Suggest(name, m.names()))
	}
	var typed *typedBridge
	if e.signature != nil {
		declared.Loc, e.call.Callee = e.signature.Loc, m.program.Address(e.signature.Symbol)
		if typed, err = typedBridgeBetween(t, e.signature, fromGo, bound != nil); e.signature.SharesCounts || e.signature.InitializesGlobals {
			e.lock = m.lock
		}
	}
	isFramed := typed != nil && typed.Frame != nil
	if isFramed {
		e.bridge = cmp.Or(typed.directBridge(), frameBridge())
	} else if err == nil {
		e.bridge, err = bridgeBetween(t, declared, fromGo)
	}
	if err != nil && bound != nil {
		return f, err
	} else if err != nil {
		return f, declared.Loc.Errorf("'%s' cannot be called as a %s: %v", name, t, err)
	}
	if bound != nil {
		e.name = bound.name
	}
	if e.call.Adapter, err = m.runtime.adapterFor(e.bridge); err != nil {
		return f, err
	}
	if isFramed && e.bridge.frame == nil {
		reflect.ValueOf(&f).Elem().Set(typed.implement(e, typed.call))
	} else if direct := directFor(e.bridge); direct != nil {
		direct.entry(e, unsafe.Pointer(&f))
	} else {
		reflect.ValueOf(&f).Elem().Set(e.bridge.implement(e, e.bridge.call))
	}
	return f, nil
}

// names returns those that [Lookup] knows.
func (m *Module) names() (names []string) {
	for name, declared := range m.signatures {
		if declared.IsDefined {
			names = append(names, strings.TrimPrefix(name, hostabi.GatePrefix))
		}
	}
	return names
}

// entry is a function that Go can call.
type entry struct {
	program   *engine.Program
	call      engine.Call
	lock      *countLock // Nil unless a call may need it.
	signature *hostabi.Signature
	bridge    *bridge
	name      string
	module    *Module
	binding   *binding // Nil unless it is from [Bind].
}

// asFault leaves out the place of a fault in a forwarder, which is not the caller's text.
func (e *entry) asFault(err error) error {
	err = asFault(err)
	if f, ok := err.(*Fault); ok && e.binding != nil { //nolint:errorlint // As in explain.
		return &Fault{Err: f.Err, Message: f.Message, Function: e.name}
	}
	return err
}
