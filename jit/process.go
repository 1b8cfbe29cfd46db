package jit

import (
	"context"
	"unsafe"

	"github.com/ksc/ksc/frontend/system"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Exit is the error of a call in which a Kaleidoscope program has called exit, even with zero. It ends only that call.
type Exit = libc.Exit

// withProcess gives programs the world that the options describe, and adds its functions to some others.
func (r *Runtime) withProcess(functions map[string]engine.HostFunc) map[string]engine.HostFunc {
	r.process = &system.Process{
		Args: r.options.Args, Input: r.options.Input, Errors: r.options.Errors,
		MayOpen: func() bool { return r.options.Allow != nil && r.options.Allow("open") },
		Flush:   func() error { r.engine.FlushLibc(); return r.output.Flush() },
	}
	for name, function := range system.Functions() {
		functions[name] = func(_ context.Context, args engine.Args) (engine.Value, error) {
			result, err := function.Call(r.process, args.Int(0), unsafe.Slice((*byte)(args.Pointer(1)), args.Int(2)))
			return engine.Int(result), err
		}
	}
	return functions
}
