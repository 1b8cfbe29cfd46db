package jit

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/jit/internal/engine"
	"github.com/ksc/ksc/llvmdialect/runner"
)

// interpret runs a program in the interpreter. Its calls on numbers go to Go's functions and to this
// machine's libraries, so that math functions have the same bits as in compiled code.
func (r *Runtime) interpret(ctx context.Context, inputs []ksc.Input) error {
	host := ksc.Host{System: libc.System{Output: r.output, Errors: os.Stderr}, Process: r.process, Function: func(name string) interp.Function {
		switch name {
		case hostabi.Throw:
			return func(f *interp.Frame, args []interp.Value) []interp.Value {
				return stopOn(f, faultOf(hostabi.ReadUncaught(interpreterMemory{f}, f.IntOf(args[0]).Unsigned())))
			}
		case runner.Flush:
			return func(f *interp.Frame, _ []interp.Value) []interp.Value { return stopOn(f, r.output.Flush()) }
		case runner.PutUnbuffered:
			return func(f *interp.Frame, args []interp.Value) []interp.Value {
				return stopOn(f, r.output.writeUnbuffered(f.String(args[0])))
			}
		}
		if function, ok := r.options.Functions[name]; ok {
			return func(f *interp.Frame, args []interp.Value) []interp.Value {
				return function.interpret(ctx, f, name, args)
			}
		}
		isInLibrary := r.engine.IsInLibraries(name)
		if isFunction, _ := HasLibraryFunction(name); !isFunction && !isInLibrary || !r.allows(name, isInLibrary) {
			return nil
		}
		native := func(f *interp.Frame, args []interp.Value) []interp.Value { return r.callNative(ctx, f, name, args) }
		if libc.Math(name) != nil {
			return libc.Pure(native)
		}
		return native
	}}
	err := ksc.Interpret(ctx, r.options.Options, host, inputs...)
	failure, failed := errors.AsType[*interp.Failure](err)
	panicked, didPanic := errors.AsType[hostPanic](err)
	switch {
	case didPanic:
		panic(panicked.value)
	case failed && failure.IsAssertion:
		return faultFrom(failure.Message, ErrAssertion)
	case failed:
		return faultFrom(failure.Message, ErrTrap)
	case errors.Is(err, interp.ErrStackOverflow):
		return faultFrom(strings.SplitN(err.Error(), "\n", 2)[0], ErrStackOverflow)
	}
	return err
}

// interpreterMemory is the memory of the interpreter.
type interpreterMemory struct{ *interp.Frame }

func (m interpreterMemory) Bytes(address uint64, size int) []byte {
	return m.Read(address, int64(size))
}
func (m interpreterMemory) CString(address uint64) string {
	return m.ReadString(address, math.MaxInt64)
}

// hostPanic carries the panic of a Go function past the interpreter, which would take it for its own.
type hostPanic struct{ value any }

func (hostPanic) Error() string { return "a Go function panicked" }

func (call callback) guarded(ctx context.Context, block unsafe.Pointer) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = hostPanic{value}
		}
	}()
	return call(ctx, block)
}

func stopOn(f *interp.Frame, err error) []interp.Value {
	if err != nil {
		f.Stop(err)
	}
	return nil
}

// numericSignature returns that of the call in hand, whose callee cannot reach the interpreter's memory.
func numericSignature(f *interp.Frame, name string) ksc.Signature {
	inputs, results := f.Signature()
	for _, t := range slices.Concat(inputs, results) {
		if t != ir.F32 && t != ir.F64 && (ir.IntegerWidth(t) == 0 || ir.IntegerWidth(t) > 64) {
			f.Refuse("'%s' is native code, which can only take and return numbers", name)
		}
	}
	return ksc.Signature{Inputs: inputs, Results: results, IsPlain: true}
}

func (function Function) interpret(ctx context.Context, f *interp.Frame, name string, args []interp.Value) (results []interp.Value) {
	call, b, err := function.callbackFor(name, numericSignature(f, name), nil, ir.Loc{})
	stopOn(f, err)
	block := make([]uint64, b.words+1)
	for i, arg := range args {
		block[i] = ir.BitsOf(f.Need(arg)).Unsigned()
	}
	stopOn(f, call.guarded(ctx, unsafe.Pointer(&block[0])))
	for _, p := range b.out {
		results = append(results, ir.NumberOf(p.irType, ir.UintOf(ir.BitWidth(p.irType), block[p.word])))
	}
	return results
}

func (r *Runtime) callNative(ctx context.Context, f *interp.Frame, name string, args []interp.Value) []interp.Value {
	declared, passed := numericSignature(f, name), make([]engine.Value, len(args))
	for i, arg := range args {
		switch declared.Inputs[i] {
		case ir.F32:
			passed[i] = engine.Float32(float32(f.FloatOf(arg)))
		case ir.F64:
			passed[i] = engine.Float64(f.FloatOf(arg))
		default:
			passed[i] = engine.Int(f.IntOf(arg).Signed())
		}
	}
	result, err := r.engine.Call(ctx, name, passed...)
	switch stopOn(f, asFault(err)); {
	case slices.Contains(declared.Results, ir.Type(ir.F32)):
		return []interp.Value{ir.FloatAttrOf(ir.F32, float64(result.Float32()))}
	case slices.Contains(declared.Results, ir.Type(ir.F64)):
		return []interp.Value{ir.FloatAttrOf(ir.F64, result.Float64())}
	}
	return []interp.Value{ir.IntegerAttrOf(ir.I64, result.Int())}
}
