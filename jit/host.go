package jit

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
	"github.com/ksc/ksc/objfile"
)

// Function is a Go function that compiled code can call. [Func] makes one.
type Function struct {
	value reflect.Value
	// direct is [directFor], so that a program that calls no Go function does not link all the shapes.
	direct         func(*bridge) shape
	isCallbackStub bool // Bind has made it, for one module.
}

// Func returns f, which is a function, for [Options.Functions]. Its type is checked against a program's
// declaration as [Lookup] says, but to MLIR it can return only numbers. A slice, a view or a pointer that it is given
// lasts until it returns.
//
// It runs on the goroutine that called the code, and may call that or any other module. It may take that call's context
// first, and may return an error last, which ends that call with the error. A panic in it goes on in the caller.
func Func[F any](f F) Function { return Function{value: reflect.ValueOf(f), direct: directFor} }

// callback is a Go function that takes its arguments from a block, and leaves its results there.
type callback func(ctx context.Context, block unsafe.Pointer) error

// callbackFor returns how the function serves a declaration.
func (f Function) callbackFor(name string, declared ksc.Signature, signature *hostabi.Signature, place ir.Loc) (callback, *bridge, error) {
	if f.value.Kind() != reflect.Func || f.value.IsNil() {
		return nil, nil, fmt.Errorf("the Go function for '%s' is not a function", name)
	}
	refuse := func(err error) error { return place.Errorf("'%s' cannot be Go's %s: %v", name, f.value.Type(), err) }
	if signature != nil {
		if typed, err := typedBridgeBetween(f.value.Type(), signature, toGo, false); err != nil {
			return nil, nil, refuse(err)
		} else if typed.Frame != nil {
			return typed.callback(f.value), callbackBridge(), nil
		}
	}
	b, err := bridgeBetween(f.value.Type(), declared, toGo)
	if err != nil {
		return nil, nil, refuse(err)
	}
	if direct := f.direct(b); direct != nil {
		variable := reflect.New(f.value.Type())
		variable.Elem().Set(f.value)
		return direct.callback(b, variable.UnsafePointer()), b, nil
	}
	return func(ctx context.Context, block unsafe.Pointer) error {
		return f.callByReflection(ctx, b, unsafe.Slice((*uint64)(block), b.words))
	}, b, nil
}

func (f Function) callByReflection(ctx context.Context, b *bridge, block []uint64) error {
	args := make([]reflect.Value, 0, 1+len(b.in))
	for _, p := range b.in {
		args = append(args, p.get(block, nil))
	}
	results, err := b.invoke(ctx, f.value, args)
	if err != nil {
		return err
	}
	for i, p := range b.out {
		if err := p.put(block, results[i]); err != nil {
			return err
		}
	}
	return nil
}

// hostObject returns code that defines a declaration as a call of a Go function.
func (r *Runtime) hostObject(name string, f Function, program *ksc.Program) (*asm.Object, error) {
	signature := program.HostSignatures[name]
	call, b, err := f.callbackFor(name, program.Signatures[name], signature, program.Places[name])
	if err != nil {
		return nil, err
	}
	r.adaptersMu.Lock()
	defer r.adaptersMu.Unlock()
	key := name + " " + b.String() // The function's own type fixes the layout of any frame, but for the ranks of views.
	if signature != nil {
		key += ranksIn(signature)
	}
	if f.isCallbackStub {
		key = fmt.Sprint(len(r.hostAdapters)) // It shares with no other.
	}
	if r.hostAdapters[key] == nil {
		thunk := fmt.Sprint(objfile.PrivatePrefix, "go.", name, ".", len(r.hostAdapters))
		if r.hostAdapters[key], err = r.compileGlue(hostAdapter(b, name, thunk)); err != nil {
			return nil, err
		}
		if signature == nil || signature.Frame == nil {
			call = call.unlocked
		}
		r.engine.Define(thunk, func(ctx context.Context, args engine.Args) (engine.Value, error) {
			return engine.Value{}, call(ctx, args.Pointer(0))
		})
	}
	return r.hostAdapters[key], nil
}
