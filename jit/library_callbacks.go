package jit

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// A bound function is lent Go functions for one call. The library is given an extern in the place of each,
// which finds the function through the call's context. So calls on several goroutines do not meet.

// maxCallbacks is how many functions one call can take. The compiler must know beforehand which externs are Go's.
const maxCallbacks = 8

func callbackName(i int) string { return "ksc_go_callback" + strconv.Itoa(i) }

// A callbackSet is the functions of one call. Once one fails, none is called again, and the library is let run to its end.
type callbackSet struct {
	functions []reflect.Value
	err       error
	panicked  any
}

func (x *marshaller) putFunction(c *codec, from unsafe.Pointer) error {
	if c.at(from).IsNil() {
		return fmt.Errorf("is a nil %s", c.goType)
	} else if x.callbacks == nil {
		x.callbacks = &callbackSet{}
	}
	x.callbacks.functions = append(x.callbacks.functions, c.at(from))
	return nil
}

// callbackStub returns the Go function for the extern that stands for the binding's next function.
func (b *binding) callbackStub(f goFunction, in, out []reflect.Type) Function {
	index, contextType, errorType := len(b.stubs), reflect.TypeFor[context.Context](), reflect.TypeFor[error]()
	t := reflect.FuncOf(slices.Insert(slices.Clone(in), 0, contextType), append(slices.Clip(out), errorType), false)
	return Function{direct: directFor, isCallbackStub: true, value: reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		ctx, _ := reflect.TypeAssert[context.Context](args[0])
		results := make([]reflect.Value, t.NumOut())
		for i := range results {
			results[i] = reflect.Zero(t.Out(i))
		}
		if l, ok := ctx.Value(b).(*callbackSet); ok {
			copy(results[:len(out)], l.call(ctx, f, index, args[1:]))
		} else {
			err := fmt.Errorf("the library has kept a Go function that '%s' lent it for one call", b.name)
			results[len(out)] = reflect.ValueOf(&err).Elem()
		}
		return results
	})}
}

// call returns nothing if there has been a failure.
func (l *callbackSet) call(ctx context.Context, f goFunction, index int, args []reflect.Value) (results []reflect.Value) {
	if l.err == nil && l.panicked == nil {
		defer func() {
			if value := recover(); value != nil {
				l.panicked = value
			}
		}()
		results, l.err = f.invoke(ctx, l.functions[index], args)
	}
	return results
}

// failure returns the error of a callback, or resumes its panic, now that no frame of the library's is in the way.
func (l *callbackSet) failure() error {
	if l.panicked != nil {
		panic(l.panicked)
	}
	return l.err
}
