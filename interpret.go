package ksc

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/runner"
)

// Host is what an interpreted program can reach outside itself.
type Host struct {
	libc.System
	// Function, if set, is asked for each function that neither the program, nor ksc's own
	// libraries, nor the System has. If it returns nil, [libc.Math] is the last to be asked.
	Function func(name string) interp.Function

	externs []string // Function is the first to be asked for these.
}

// Interpret runs the files of a program from [Entry], as they are parsed, with no pass and no
// machine code. Its errors are those of [interp.Machine.Call].
func Interpret(ctx context.Context, options Options, host Host, inputs ...Input) (err error) {
	defer ir.Recover(&err, "interpret")
	units, err := options.load(inputs, false)
	if err != nil {
		return err
	}
	host.externs = options.Externs
	defer options.Passes.Timing.Start("interpret")()
	settings := host.Options()
	settings.Memory = options.InterpreterMemory
	_, err = interp.New(settings, modulesOf(units)...).Call(ctx, Entry)
	return err
}

// Options returns the settings of an interpreter whose programs have this host, C's library, and
// the libraries that come with ksc. They may serve one machine after another.
func (h *Host) Options() interp.Options {
	parsed := map[string]*ir.ModuleOp{}
	return interp.Options{Extern: h.extern, Library: func(name string) (*ir.ModuleOp, error) {
		if parsed[name] == nil && HasFunction(name) && !slices.Contains(h.externs, name) {
			module, err := ir.Parse(librarySource(name), registry())
			if err != nil {
				return nil, err
			}
			parsed[name] = &module
		}
		return parsed[name], nil
	}}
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
	switch name {
	case frontend.Write:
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
