package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A typedBridge joins the type of a Go function to that of one of typed Kaleidoscope.
type typedBridge struct {
	goFunction
	*hostabi.Signature
	params []*codec
	result *codec // Nil if it is void.
}

func typedBridgeBetween(t reflect.Type, signature *hostabi.Signature, d direction, isBound bool) (*typedBridge, error) {
	if signature.Obstacle != "" {
		return nil, errors.New(signature.Obstacle)
	}
	function, in, out, err := goFunctionOf(t)
	if err != nil {
		return nil, err
	}
	f, declared := &typedBridge{goFunction: function, Signature: signature}, signature.Params
	if signature.Result != types.Void {
		declared = append(slices.Clip(declared), signature.Result)
	}
	if len(in) != len(signature.Params) || len(in)+len(out) != len(declared) {
		return nil, fmt.Errorf("its type is func(%s): %s", types.Join(signature.Params, (*types.Type).String), signature.Result)
	}
	for i, goType := range slices.Concat(in, out) {
		known := &codecs{made: map[codecKey]*codec{}, libraries: signature.Libraries, isBound: isBound}
		known.isCopied = i < len(in) && signature.CopiesArguments || i == len(in) && d == toGo
		c, err := known.between(goType, declared[i])
		switch {
		case err != nil && i < len(in):
			return nil, fmt.Errorf("in argument %d, %w", i, err)
		case err != nil:
			return nil, fmt.Errorf("in the result, %w", err)
		case i < len(in):
			f.params = append(f.params, c)
		default:
			f.result = c
		}
	}
	return f, nil
}

func (f *typedBridge) field(frame unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(frame, f.Frame.Fields[i].Offset)
}

// frameBridge is the one by which Go passes the address of a frame.
var frameBridge = sync.OnceValue(func() *bridge {
	return must(bridgeBetween(reflect.TypeFor[func(uintptr)](), ksc.Signature{Inputs: []ir.Type{ir.Index}, IsPlain: true}, fromGo))
})

// directBridge returns one by which a call needs no reflection, or nil.
func (f *typedBridge) directBridge() *bridge {
	b := &bridge{goFunction: f.goFunction, frame: f.Frame}
	for _, c := range f.params {
		switch {
		case c.IsScalar() && c.isSame:
			b.in = append(b.in, b.addSlot(c.goType, c.IR(), asScalar))
		case c.goType.Kind() == reflect.Slice && c.parts[0].isSame:
			b.in = append(b.in, b.addSlot(c.goType, llvm.Ptr, asSlice))
		case c.Kind == types.Text && !c.isCallback:
			b.in = append(b.in, b.addSlot(c.goType, llvm.Ptr, asString))
		default:
			return nil
		}
	}
	if f.Result.IsScalar() {
		b.out = []slot{b.addSlot(f.result.goType, f.Result.IR(), asScalar)}
	}
	if !f.Result.IsScalar() && f.result != nil || directFor(b) == nil {
		return nil
	}
	return b
}

// call is a [caller].
func (f *typedBridge) call(ctx context.Context, e *entry, args, results []reflect.Value) error {
	x, frame := &marshaller{needsPacking: f.CopiesArguments}, allocate(uintptr(f.Frame.Layout().Size))
	x.omitsBlocks = e.binding != nil && f.result != nil && f.result.pointee != nil && (!f.result.isObject || !f.result.isCounted())
	for i, c := range f.params {
		if err := x.putValue(c, f.field(frame, i), args[i]); err != nil {
			return fmt.Errorf("argument %d of '%s' %w", i, e.name, err)
		}
	}
	var deliver func(unsafe.Pointer)
	if f.Result.HasOwners() {
		deliver = func(result unsafe.Pointer) { results[0] = x.getValue(f.result, result) }
	}
	call := struct {
		engine.Call
		frame uintptr
	}{e.call, x.keepAlive(frame)}
	if x.callbacks != nil {
		ctx = context.WithValue(orBackground(ctx), e.binding, x.callbacks)
	}
	err := e.runLocked(ctx, &call.Call, deliver)
	if x.writeBack(); err == nil && f.result != nil && deliver == nil {
		results[0] = x.getValue(f.result, f.field(frame, len(f.params)))
	}
	runtime.KeepAlive(x)
	runtime.KeepAlive(args) // A library's struct may hold pointers of Go's.
	return x.conclude(e, err)
}

// conclude returns the first thing to have gone wrong in a call.
func (x *marshaller) conclude(e *entry, err error) error {
	if err = e.asFault(err); err == nil && x.failure != nil {
		err = fmt.Errorf("'%s' %w", e.name, x.failure)
	}
	for _, block := range x.toRelease {
		err = cmp.Or(err, e.module.releaseBlock(block))
	}
	if x.callbacks != nil {
		err = cmp.Or(x.callbacks.failure(), err)
	}
	return err
}

// callback returns how a Go function serves an extern that has a frame. Its block has the address of that, and whether the result has been copied.
func (f *typedBridge) callback(function reflect.Value) callback {
	var results sync.Map // Those that are being copied, by their frames.
	return func(ctx context.Context, block unsafe.Pointer) error {
		frame := *(*unsafe.Pointer)(block)
		if isDone := *(*bool)(unsafe.Add(block, wordSize)); isDone {
			results.Delete(frame)
			return nil
		}
		x, args := &marshaller{needsPacking: true, mayAlias: true}, make([]reflect.Value, len(f.params))
		for i, c := range f.params {
			args[i] = x.getValue(c, f.field(frame, i))
		}
		var out []reflect.Value
		err := callback(func(ctx context.Context, _ unsafe.Pointer) (err error) {
			out, err = f.invoke(ctx, function, args)
			return err
		}).unlocked(ctx, nil) // Only now that the arguments have been read may another call change them.
		if err != nil || f.result == nil {
			return err
		}
		if err := x.putValue(f.result, f.field(frame, len(args)), out[0]); err != nil {
			return fmt.Errorf("the result of '%s' %w", f.Symbol, err)
		}
		if f.Result.HasOwners() {
			results.Store(frame, x)
		}
		return nil
	}
}

// callbackBridge is the one by which a Go function is given a frame.
var callbackBridge = sync.OnceValue(func() *bridge {
	return must(bridgeBetween(reflect.TypeFor[func(uintptr, bool)](), ksc.Signature{Inputs: []ir.Type{ir.Index, ir.I1}, IsPlain: true}, toGo))
})

// ranksIn lists those of the arrays that a function's types lead to.
func ranksIn(signature *hostabi.Signature) string {
	var ranks []byte
	seen := map[*types.Type]int{nil: 0}
	for pending := append(slices.Clone(signature.Params), signature.Result); len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if first, ok := seen[t]; ok {
			ranks = fmt.Append(ranks, " =", first)
			continue
		}
		seen[t], ranks, pending = len(seen), fmt.Append(ranks, " ", t.Count), append(pending, t.Key, t.Elem)
		for _, field := range t.Fields {
			pending = append(pending, field.Type)
		}
	}
	return string(ranks)
}
