package jit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Module is a program in memory. It is safe for concurrent use, though its globals are shared by all calls.
type Module struct {
	runtime     *Runtime
	ownsRuntime bool
	program     *engine.Program
	signatures  map[string]ksc.Signature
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
	l, err := r.prepare(program, nil)
	if err != nil || l.missing != nil {
		return nil, errors.Join(append(l.missing, err)...)
	}
	loaded, err := r.engine.Link(l.objects, l.usesC)
	if err != nil {
		return nil, err
	}
	return &Module{runtime: r, program: loaded, signatures: program.Signatures}, nil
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
	return m.program.Close()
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
// Nothing is copied but a result that is one of the module's globals. The code must not keep the address of Go's memory after it returns.
//
// F may take a [context.Context] first, whose end stops the code, and may return an error last. That is a
// [*Fault], [ErrClosed], or what a [Function] returned. If F has no error to return, it panics with it.
//
// A call is direct if it has up to three arguments that are slices for memref<?xT> or numbers of 64 bits; at most one
// result, which is such a number or a bool; and an error if it has a context. It then allocates only to watch a context
// that can end. Other calls go through package reflect.
func Lookup[F any](m *Module, name string) (f F, err error) {
	if m == nil || m.program == nil || m.program.IsClosed() {
		return f, ErrClosed
	}
	declared := m.signatures[name]
	if !declared.IsDefined {
		defined := slices.DeleteFunc(slices.Collect(maps.Keys(m.signatures)), func(name string) bool { return !m.signatures[name].IsDefined })
		return f, fmt.Errorf("the module has no public function '%s'%s", name, ir.Suggest(name, defined))
	}
	b, err := bridgeBetween(reflect.TypeFor[F](), declared, fromGo)
	if err != nil {
		return f, declared.Loc.Errorf("'%s' cannot be called as a %s: %v", name, reflect.TypeFor[F](), err)
	}
	e := &entry{program: m.program, bridge: b, name: name, call: engine.Call{Callee: m.program.Address(name)}}
	if e.call.Adapter, err = m.runtime.adapterFor(b); err != nil {
		return f, err
	}
	if direct := directFor(b); direct != nil {
		direct.entry(e, unsafe.Pointer(&f))
	} else {
		reflect.ValueOf(&f).Elem().Set(reflect.MakeFunc(b.goType, e.callByReflection))
	}
	return f, nil
}

// entry is a function that Go can call.
type entry struct {
	program *engine.Program
	call    engine.Call
	bridge  *bridge
	name    string
}

func (e *entry) callByReflection(args []reflect.Value) []reflect.Value {
	b := e.bridge
	results := make([]reflect.Value, b.goType.NumOut())
	err := e.tryByReflection(args, results)
	if err != nil && !b.hasError {
		panic(err)
	}
	for i, result := range results {
		if !result.IsValid() {
			results[i] = reflect.Zero(b.goType.Out(i))
		}
	}
	if err != nil {
		results[len(results)-1] = reflect.ValueOf(&err).Elem()
	}
	return results
}

func (e *entry) tryByReflection(args, results []reflect.Value) error {
	var ctx context.Context
	b := e.bridge
	if b.hasContext {
		ctx, _ = reflect.TypeAssert[context.Context](args[0])
		args = args[1:]
	}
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
	if err := e.program.Run(ctx, call); err != nil {
		return explain(err)
	}
	for i, p := range b.out {
		results[i] = p.get(block[header:], e.program)
	}
	runtime.KeepAlive(args) // The block hides their addresses from the collector.
	return nil
}
