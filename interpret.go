package ksc

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/system"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/runner"
	"github.com/ksc/ksc/passes"
)

// Host is what an interpreted program can reach outside itself.
type Host struct {
	libc.System
	// Process is what Kaleidoscope's library can reach. Nil is nothing.
	Process *system.Process
	// Function, if set, is asked for each function that neither the program, nor ksc's own
	// libraries, nor the System has. If it returns nil, [libc.Math] is the last to be asked.
	Function func(name string) interp.Function

	externs  []string // Function is the first to be asked for these.
	runtimes map[frontend.Runtime]*ir.ModuleOp
}

// Interpret runs the files of a program from [Entry], with no machine code, and no pass but the one that flattens
// Kaleidoscope's composites. Its errors are those of [interp.Machine.Call], and a fault if Kaleidoscope's heap is not empty at the end.
func Interpret(ctx context.Context, options Options, host Host, inputs ...Input) (err error) {
	defer ir.Recover(&err, "interpret")
	units, err := options.load(inputs, false)
	if err != nil {
		return err
	}
	host.externs = options.Externs
	defer options.Passes.Timing.Start("interpret")()
	for _, unit := range units {
		if err := refuseForeign(unit); err != nil {
			return err
		}
		if err := lowerComposites(unit, options.Passes); err != nil {
			return err
		}
	}
	settings := host.Options()
	settings.Memory = options.InterpreterMemory
	machine := interp.New(settings, modulesOf(units)...)
	if _, err := machine.Call(ctx, Entry); err != nil {
		return err
	}
	return host.leak(machine)
}

// Options returns the settings of an interpreter whose programs have this host, C's library, and
// the libraries that come with ksc. They may serve one machine after another.
func (h *Host) Options() interp.Options {
	parsed := map[string]*ir.ModuleOp{}
	return interp.Options{Extern: h.extern, Library: func(name string) (*ir.ModuleOp, error) {
		if runtime, ok := frontend.RuntimeOf(name); ok && runtime != frontend.System { // The host is the system.
			return h.runtime(runtime)
		}
		if parsed[name] == nil && IsSupportFunction(name) && !slices.Contains(h.externs, name) {
			module, err := ir.Parse(librarySource(name), registry())
			if err != nil {
				return nil, err
			}
			parsed[name] = &module
		}
		return parsed[name], nil
	}}
}

func (h *Host) runtime(r frontend.Runtime) (*ir.ModuleOp, error) {
	if h.runtimes == nil {
		h.runtimes = map[frontend.Runtime]*ir.ModuleOp{}
	}
	if h.runtimes[r] == nil {
		unit := r.Unit()
		if err := lowerComposites(unit, passes.Options{Workers: 1}); err != nil {
			return nil, err
		}
		h.runtimes[r] = &unit.Module
	}
	return h.runtimes[r], nil
}

// leak returns a fault if a program that has returned has left a block on Kaleidoscope's heap.
func (h *Host) leak(machine *interp.Machine) error {
	if h.runtimes[frontend.Heap] == nil {
		return nil
	}
	return machine.Leak()
}

func (h *Host) extern(name string) interp.Function {
	name = strings.TrimPrefix(name, llvm.LibmPrefix)
	found := h.System.Function(name)
	if h.Function != nil && (found == nil || slices.Contains(h.externs, name)) {
		found = h.Function(name)
	}
	if found == nil {
		found = h.support(name)
	}
	if found == nil {
		found = libc.Math(name)
	}
	return found
}

// support returns one of the functions that run-time support expects of its host, or nil.
func (h *Host) support(name string) interp.Function {
	put := func(f *interp.Frame, text string) {
		if h.Output != nil {
			if _, err := io.WriteString(h.Output, text); err != nil {
				f.Stop(err)
			}
		}
	}
	if function, ok := system.Functions()[name]; ok {
		return function.Interpreted(cmp.Or(h.Process, &system.Process{Errors: h.Errors}))
	}
	switch name {
	case hostabi.Write:
		return func(f *interp.Frame, args []interp.Value) []interp.Value {
			put(f, string(f.Read(f.IntOf(args[0]).Unsigned(), f.IntOf(args[1]).Signed())))
			return nil
		}
	case runner.PutUnbuffered:
		return func(f *interp.Frame, args []interp.Value) []interp.Value {
			put(f, f.String(args[0]))
			return nil
		}
	case runner.Flush:
		return func(*interp.Frame, []interp.Value) []interp.Value { return nil }
	case llvm.Share:
		return func(*interp.Frame, []interp.Value) []interp.Value {
			return []interp.Value{ir.IntegerAttrOf(ir.I64, llvm.Declined)}
		}
	case llvm.Fail:
		return func(f *interp.Frame, args []interp.Value) []interp.Value {
			f.Stop(&interp.Failure{Message: f.String(args[0]), IsAssertion: true})
			return nil
		}
	}
	return nil
}

// refuseForeign is for the interpreter, whose memory no library could reach.
func refuseForeign(unit *passes.Unit) (err error) {
	if !unit.HasForeign {
		return nil
	}
	unit.Build().WalkAll(func(op *ir.Op) {
		if err == nil && op.Def().Dialect() == ffi.Dialect && !op.Has(ir.Symbol) {
			err = op.Errorf("cannot be interpreted: only machine code can call C and C++, or share their memory")
		}
	})
	return err
}
