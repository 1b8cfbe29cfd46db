package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Module is a program in memory. It is safe for concurrent use, though its globals are shared by all calls.
// Those of Kaleidoscope that could change the same reference counts take turns.
type Module struct {
	runtime        *Runtime
	ownsRuntime    bool
	program        *engine.Program
	signatures     map[string]ksc.Signature
	hostSignatures map[string]*hostabi.Signature
	turns          *turns // Nil unless the program is typed Kaleidoscope.
	release        atomic.Pointer[func(uintptr) error]
}

// Compile is [Runtime.Compile] with a runtime that is made for the module, and closed with it.
func Compile(options Options, inputs ...ksc.Input) (*Module, error) {
	r, err := NewRuntime(options)
	if err != nil {
		return nil, err
	}
	m, err := r.Compile(inputs...)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	m.ownsRuntime = true
	return m, nil
}

// Compile makes a module of the parts of a program. Each outside symbol that it uses must exist and be allowed.
// If it has top-level expressions of Kaleidoscope, its function [ksc.Entry] runs them.
func (r *Runtime) Compile(inputs ...ksc.Input) (*Module, error) {
	return r.compile(r.options.Functions, inputs...)
}

func (r *Runtime) compile(functions map[string]Function, inputs ...ksc.Input) (*Module, error) {
	if r.engine == nil {
		return nil, errors.New("a Runtime must come from NewRuntime")
	}
	var program *ksc.Program
	if err := r.withCompiler(func(compiler *ksc.Compiler) (err error) {
		program, err = compiler.CompileLibrary(inputs...)
		return err
	}); err != nil {
		return nil, err
	}
	l, err := r.prepare(program, functions, nil)
	if err != nil || l.missing != nil {
		return nil, errors.Join(append(l.missing, err)...)
	}
	loaded, err := r.engine.Link(l.objects, l.usesC, program.Libraries...)
	if err != nil {
		return nil, err
	}
	m := &Module{runtime: r, program: loaded, signatures: program.Signatures, hostSignatures: program.HostSignatures}
	if m.hostSignatures != nil {
		m.turns = newTurns()
	}
	if loaded.Address(hostabi.Finish) != 0 {
		r.unfinished.Store(m, nil)
	}
	return m, nil
}

// Close frees the module's memory. Calls that are in progress go on, and it is freed soon after them.
// Later calls fail with [ErrClosed].
func (m *Module) Close() error {
	switch {
	case m == nil || m.program == nil:
		return nil
	case m.ownsRuntime:
		return m.runtime.Close()
	}
	return m.close()
}

// close has the globals released after the last call that can touch them.
func (m *Module) close() error {
	if _, isUnfinished := m.runtime.unfinished.LoadAndDelete(m); !isUnfinished {
		return m.program.Close()
	}
	var run func(*engine.Call) error
	adapter, err := m.runtime.adapterFor(frameBridge()) // Its argument does no harm.
	if err == nil {
		run, err = m.program.Reserve()
	}
	if errors.Is(err, ErrClosed) { // Another Close has overtaken this one.
		return nil
	} else if err != nil {
		return errors.Join(err, m.program.Close())
	}
	return errors.Join(m.program.Close(), m.turns.close(func() error {
		call := struct {
			engine.Call
			unused uintptr
		}{Call: engine.Call{Adapter: adapter, Callee: m.program.Address(hostabi.Finish)}}
		return explain(run(&call.Call))
	}))
}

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
// A call is direct if it has up to three arguments that are slices for memref<?xT> or for [T] of a type without references, or scalars; at most one
// result, which is a scalar; and an error if it has a context. Two arguments of under 64 bits may be neighbours only if all are integers of 32.
// A direct call allocates only to watch a context
// that can end. Other calls go through package reflect.
func Lookup[F any](m *Module, name string) (F, error) { return lookup[F](m, name, nil) }

// lookup is given the binding of a forwarder.
func lookup[F any](m *Module, name string, bound *binding) (f F, err error) {
	if m == nil || m.program == nil || m.program.IsClosed() {
		return f, ErrClosed
	}
	e := &entry{module: m, binding: bound, program: m.program, name: name, signature: m.hostSignatures[name], call: engine.Call{Callee: m.program.Address(name)}}
	declared, t := m.signatures[name], reflect.TypeFor[F]()
	if e.signature == nil && !declared.IsDefined || e.signature != nil && e.signature.Obstacle == "" && !m.signatures[e.signature.Symbol].IsDefined {
		return f, fmt.Errorf("the module has no public function '%s'%s", name, ir.Suggest(name, m.names()))
	}
	var typed *framing
	if e.signature != nil {
		declared.Loc, e.call.Callee = e.signature.Loc, m.program.Address(e.signature.Symbol)
		if typed, err = framingBetween(t, e.signature, fromGo, bound != nil); e.signature.SharesCounts || e.signature.InitializesGlobals {
			e.turns = m.turns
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
	turns     *turns // Nil unless it may need one.
	signature *hostabi.Signature
	bridge    *bridge
	name      string
	module    *Module
	binding   *binding // Nil unless it is from [Bind].
}

// explain leaves out the place of a fault in a forwarder, which is not the caller's text.
func (e *entry) explain(err error) error {
	err = explain(err)
	if f, ok := err.(*Fault); ok && e.binding != nil { //nolint:errorlint // As in explain.
		return &Fault{Err: f.Err, Message: f.Message, Function: e.name}
	}
	return err
}

// call is a [caller].
func (b *bridge) call(ctx context.Context, e *entry, args, results []reflect.Value) error {
	const header = unsafe.Sizeof(engine.Call{}) / wordSize
	block := make([]uint64, int(header)+b.words)
	for i, p := range b.in {
		if err := p.put(block[header:], args[i]); err != nil {
			return fmt.Errorf("argument %d of '%s' %w", i, e.name, err)
		}
	}
	if slices.ContainsFunc(b.out, func(p passage) bool { return p.form == asDescriptor }) {
		release, err := e.program.Hold() // A result may be in it.
		if err != nil {
			return explain(err)
		}
		defer release()
	}
	call := (*engine.Call)(unsafe.Pointer(&block[0]))
	*call = e.call
	if err := e.runInTurn(ctx, call, nil); err != nil {
		return e.explain(err)
	}
	for i, p := range b.out {
		results[i] = p.get(block[header:], e.program)
	}
	runtime.KeepAlive(args) // The block hides their addresses from the collector.
	return nil
}
