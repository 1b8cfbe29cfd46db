package jit

import (
	"errors"
	"sync/atomic"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend/hostabi"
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
	lock           *countLock // Nil unless the program is typed Kaleidoscope.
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
	l, err := r.resolveImports(program, functions, nil)
	if err != nil || l.missing != nil {
		return nil, errors.Join(append(l.missing, err)...)
	}
	loaded, err := r.engine.Link(l.objects, l.usesC, program.Libraries...)
	if err != nil {
		return nil, err
	}
	m := &Module{runtime: r, program: loaded, signatures: program.Signatures, hostSignatures: program.HostSignatures}
	if m.hostSignatures != nil {
		m.lock = newCountLock()
	}
	if loaded.Address(hostabi.Finish) != 0 {
		r.withGlobals.Store(m, nil)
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
	if _, isUnfinished := m.runtime.withGlobals.LoadAndDelete(m); !isUnfinished {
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
	return errors.Join(m.program.Close(), m.lock.close(func() error {
		call := struct {
			engine.Call
			unused uintptr
		}{Call: engine.Call{Adapter: adapter, Callee: m.program.Address(hostabi.Finish)}}
		return asFault(run(&call.Call))
	}))
}
