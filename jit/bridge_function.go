package jit

import (
	"context"
	"errors"
	"reflect"
	"slices"
)

// goFunction is the type of a Go function, which may take a context first and return an error last.
type goFunction struct {
	goType               reflect.Type
	hasContext, hasError bool
}

// goFunctionOf also returns the other parameters and results.
func goFunctionOf(t reflect.Type) (f goFunction, in, out []reflect.Type, err error) {
	switch {
	case t.Kind() != reflect.Func:
		return f, nil, nil, errors.New("that is not the type of a function")
	case t.IsVariadic():
		return f, nil, nil, errors.New("that is variadic")
	}
	f, in, out = goFunction{goType: t}, slices.Collect(t.Ins()), slices.Collect(t.Outs())
	if f.hasContext = len(in) > 0 && in[0] == reflect.TypeFor[context.Context](); f.hasContext {
		in = in[1:]
	}
	if f.hasError = len(out) > 0 && out[len(out)-1] == reflect.TypeFor[error](); f.hasError {
		out = out[:len(out)-1]
	}
	return f, in, out, nil
}

// A caller calls compiled code with the other arguments, and sets the other results. The context may be nil.
type caller func(ctx context.Context, e *entry, args, results []reflect.Value) error

// implement returns a function of the type.
func (f goFunction) implement(e *entry, call caller) reflect.Value {
	return reflect.MakeFunc(f.goType, func(args []reflect.Value) []reflect.Value {
		var ctx context.Context
		if f.hasContext {
			ctx, _ = reflect.TypeAssert[context.Context](args[0])
			args = args[1:]
		}
		results := make([]reflect.Value, f.goType.NumOut())
		if err := call(ctx, e, args, results); err != nil {
			if !f.hasError {
				panic(err)
			}
			clear(results)
			results[len(results)-1] = reflect.ValueOf(&err).Elem()
		}
		for i, result := range results {
			if !result.IsValid() {
				results[i] = reflect.Zero(f.goType.Out(i))
			}
		}
		return results
	})
}

// invoke calls a function of the type.
func (f goFunction) invoke(ctx context.Context, function reflect.Value, args []reflect.Value) ([]reflect.Value, error) {
	if f.hasContext {
		args = slices.Insert(args, 0, reflect.ValueOf(ctx))
	}
	results := function.Call(args)
	if f.hasError && !results[len(results)-1].IsNil() {
		return nil, results[len(results)-1].Interface().(error)
	}
	return results, nil
}
