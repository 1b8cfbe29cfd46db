package jit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
)

// interpret runs a program in the interpreter. Its calls on numbers go to this machine's libraries,
// so that math functions have the same bits as in compiled code.
func (r *runner) interpret(ctx context.Context, options ksc.Options, inputs []ksc.Input) error {
	host := ksc.Host{System: libc.System{Output: &r.output, Errors: os.Stderr}, Function: func(name string) interp.Function {
		switch name {
		case "ksc.flush":
			return func(f *interp.Frame, _ []interp.Value) []interp.Value { return stopOn(f, r.output.Flush()) }
		case "ksc.put_unbuffered":
			return func(f *interp.Frame, args []interp.Value) []interp.Value {
				_, err := io.WriteString(r.output.destination, f.String(args[0]))
				return stopOn(f, err)
			}
		}
		if _, isFunction, _ := r.engine.librarySymbol(name); !isFunction {
			return nil
		}
		return func(f *interp.Frame, args []interp.Value) []interp.Value { return r.callNative(ctx, f, name, args) }
	}}
	err := ksc.Interpret(ctx, options, host, inputs...)
	if failure, ok := errors.AsType[*interp.Failure](err); ok {
		err = &AssertionError{failure.Message}
	}
	return cmp.Or(err, r.output.Flush())
}

func stopOn(f *interp.Frame, err error) []interp.Value {
	if err != nil {
		f.Stop(err)
	}
	return nil
}

func (r *runner) callNative(ctx context.Context, f *interp.Frame, name string, args []interp.Value) []interp.Value {
	inputs, t := f.Signature()
	if slices.ContainsFunc(append(inputs, t), func(t ir.Type) bool { return t != nil && !fitsRegister(t) }) {
		f.Refuse("'%s' is native code, which can only take and return numbers", name)
	}
	passed := make([]Value, len(args))
	for i, arg := range args {
		switch inputs[i] {
		case ir.F32:
			passed[i] = Float32(float32(f.FloatOf(arg)))
		case ir.F64:
			passed[i] = Float64(f.FloatOf(arg))
		default:
			passed[i] = Int(f.IntOf(arg).Signed())
		}
	}
	result, err := r.engine.Call(ctx, name, passed...)
	stopOn(f, err)
	switch t {
	case ir.F32:
		return []interp.Value{ir.FloatAttrOf(ir.F32, float64(result.Float32()))}
	case ir.F64:
		return []interp.Value{ir.FloatAttrOf(ir.F64, result.Float64())}
	}
	return []interp.Value{ir.IntegerAttrOf(ir.I64, result.Int())}
}

func fitsRegister(t ir.Type) bool {
	return t == ir.F32 || t == ir.F64 || ir.IntegerWidth(t) > 0 && ir.IntegerWidth(t) <= 64
}
