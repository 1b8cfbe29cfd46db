package jit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// bridge joins the type of a Go function to that of a compiled one. The arguments and then the
// results cross it in a block of words, which an adapter on the other side reads and writes.
type bridge struct {
	goFunction
	in, out []slot
	words   int
	// frame, if the function takes one, is the struct to which the adapter moves the block's numbers and slices.
	frame *types.Type
}

// direction says who calls.
type direction uint8

const (
	fromGo direction = iota
	toGo
)

// A slot is the place and the form of one argument or result in the block.
type slot struct {
	goType reflect.Type
	irType ir.Type
	form   form
	word   int // Its first in the block.
}

// form is what a value is in a block.
type form uint8

const (
	asScalar     form = iota // One word, or its start.
	asSlice                  // Three words, as in Go.
	asString                 // Two words, as in Go. Only a frame takes one.
	asDescriptor             // The words of MLIR's descriptor.
)

const wordSize = 8

func (p slot) size() int {
	switch p.form {
	case asSlice:
		return 3
	case asString:
		return 2
	case asDescriptor:
		return 3 + 2*p.irType.(ir.MemRefType).Shape.Len()
	}
	return 1
}

func bridgeBetween(t reflect.Type, declared ksc.Signature, d direction) (*bridge, error) {
	function, in, out, err := goFunctionOf(t)
	if err != nil {
		return nil, err
	} else if !declared.IsPlain {
		return nil, errors.New("it is not a function with C's convention and fixed parameters")
	}
	b := &bridge{goFunction: function}
	if len(in) != len(declared.Inputs) || len(out) != len(declared.Results) {
		return nil, fmt.Errorf("its type is %s", ir.FunctionOf(declared.Inputs, declared.Results))
	}
	if b.in, err = b.assignSlots("argument", in, declared.Inputs, d); err == nil {
		b.out, err = b.assignSlots("result", out, declared.Results, 1-d)
	}
	for i, p := range b.out {
		if err == nil && p.form != asScalar && (d == toGo || p.goType.Kind() == reflect.Slice) {
			err = fmt.Errorf("result %d is a memref, which only compiled code can return, and only as a jit.View", i)
		}
	}
	return b, err
}

// assignSlots gives some values, which travel in a direction, the next places in the block.
func (b *bridge) assignSlots(role string, goTypes []reflect.Type, irTypes []ir.Type, d direction) ([]slot, error) {
	slots := make([]slot, len(goTypes))
	for i, t := range goTypes {
		form, ok := formOf(t, irTypes[i], d)
		if !ok {
			return nil, fmt.Errorf("%s %d is of type '%s', not %s", role, i, irTypes[i], t)
		}
		slots[i] = b.addSlot(t, irTypes[i], form)
	}
	return slots, nil
}

func (b *bridge) addSlot(goType reflect.Type, irType ir.Type, f form) slot {
	p := slot{goType, irType, f, b.words}
	b.words += p.size()
	return p
}

func formOf(goType reflect.Type, irType ir.Type, d direction) (f form, ok bool) {
	t, isMemRef := irType.(ir.MemRefType)
	if !isMemRef {
		return asScalar, suits(goType, irType) || goType.Kind() == reflect.UnsafePointer && irType == llvm.Ptr
	}
	strides, offset, isStrided := t.StridesAndOffset()
	if !isStrided || t.Space != nil {
		return 0, false
	}
	if view := viewOf(goType); view != nil {
		return asDescriptor, suitsInMemory(view.element(), t.Elem)
	}
	if goType.Kind() != reflect.Slice || !suitsInMemory(goType.Elem(), t.Elem) {
		return 0, false
	}
	// A slice suits a layout that leaves things open, but such a memref need not be a slice.
	allows := func(declared, n int64) bool { return declared == n || declared == ir.Dynamic && d == fromGo }
	if slices.Equal(t.Shape.Items(), []int64{ir.Dynamic}) {
		return asSlice, allows(strides[0], 1) && allows(offset, 0)
	}
	return asDescriptor, ir.HasStaticShape(t) && (d == fromGo || memref.HasIdentityLayout(t))
}

// suits reports whether a Go type holds the same numbers, in the same bytes.
func suits(goType reflect.Type, irType ir.Type) bool {
	switch goType.Kind() {
	case reflect.Bool:
		return irType == ir.I1
	case reflect.Float32:
		return irType == ir.F32
	case reflect.Float64:
		return irType == ir.F64
	}
	zero := reflect.Zero(goType)
	return (zero.CanInt() || zero.CanUint()) && ir.IntegerWidth(irType) == goType.Bits()
}

// suitsInMemory is suits for the elements of an array, which need not fit a register.
func suitsInMemory(goType reflect.Type, irType ir.Type) bool {
	switch goType.Kind() {
	case reflect.Complex64:
		return irType == ir.ComplexType{Elem: ir.F32}
	case reflect.Complex128:
		return irType == ir.ComplexType{Elem: ir.F64}
	}
	return suits(goType, irType)
}

// String returns all that an adapter depends on.
func (b *bridge) String() string {
	text := fmt.Append(nil, len(b.in))
	for _, p := range slices.Concat(b.in, b.out) {
		text = append(append(text, ' ', '0'+byte(p.form)), p.irType.String()...)
	}
	if b.frame != nil { // Its layout follows from the rest.
		text = append(text, " framed"...)
	}
	return string(text)
}

// put writes a value in a block. The error completes "argument 0".
func (p slot) put(block []uint64, v reflect.Value) error {
	words := block[p.word : p.word+p.size()]
	switch {
	case p.form == asSlice:
		words[0], words[1] = uint64(v.Pointer()), uint64(v.Len())
	case p.form == asDescriptor && v.Kind() == reflect.Slice:
		t := p.irType.(ir.MemRefType)
		if count, _ := ir.ElementCount(t); int64(v.Len()) != count {
			return fmt.Errorf("has %d elements, but '%s' has %d", v.Len(), t, count)
		}
		sizes := make([]int, t.Shape.Len())
		for i, size := range t.Shape.Items() {
			sizes[i] = int(size)
		}
		return rowMajor(sizes).writeDescriptor(words, t, v.UnsafePointer(), p.goType.Elem().Size())
	case p.form == asDescriptor:
		view := v.Interface().(anyView)
		start, shape := view.parts()
		return shape.writeDescriptor(words, p.irType.(ir.MemRefType), start, view.element().Size())
	case v.Kind() == reflect.UnsafePointer:
		words[0] = uint64(v.Pointer())
	default:
		reflect.NewAt(p.goType, unsafe.Pointer(&words[0])).Elem().Set(v)
	}
	return nil
}

// get reads a value from a block. A view can be freed if it is a result of a program.
func (p slot) get(block []uint64, owner *engine.Program) reflect.Value {
	words := block[p.word : p.word+p.size()]
	if p.form != asDescriptor {
		v := reflect.New(p.goType).Elem()
		v.Set(reflect.NewAt(p.goType, unsafe.Pointer(&words[0])).Elem())
		return v
	}
	if p.goType.Kind() == reflect.Slice {
		start, count, _ := readDescriptor(words, p.goType.Elem().Size())
		return reflect.SliceAt(p.goType.Elem(), start, count).Convert(p.goType)
	}
	view := reflect.Zero(p.goType).Interface().(anyView)
	switch {
	case owner == nil:
		return reflect.ValueOf(view.from(words, 0))
	case owner.Contains(words[alignedWord]): // The view may outlive the module.
		return reflect.ValueOf(view.from(words, 0).clone())
	}
	return reflect.ValueOf(view.from(words, words[allocatedWord]))
}

// call is a [caller].
func (b *bridge) call(ctx context.Context, e *entry, args, results []reflect.Value) error {
	const header = unsafe.Sizeof(engine.Call{}) / wordSize
	block := make([]uint64, int(header)+b.words)
	for i, p := range b.in {
		if err := p.put(block[header:], args[i]); err != nil {
			return fmt.Errorf("argument %d of '%s' %w", i, e.name, err)
		}
	}
	if slices.ContainsFunc(b.out, func(p slot) bool { return p.form == asDescriptor }) {
		release, err := e.program.Hold() // A result may be in it.
		if err != nil {
			return asFault(err)
		}
		defer release()
	}
	call := (*engine.Call)(unsafe.Pointer(&block[0]))
	*call = e.call
	if err := e.runLocked(ctx, call, nil); err != nil {
		return e.asFault(err)
	}
	for i, p := range b.out {
		results[i] = p.get(block[header:], e.program)
	}
	runtime.KeepAlive(args) // The block hides their addresses from the collector.
	return nil
}
