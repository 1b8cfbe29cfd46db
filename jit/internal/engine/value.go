package engine

import (
	"context"
	"fmt"
	"io"
	"math"
	"unsafe"
)

// Value is a scalar that Go hands to native code. The zero Value is the integer 0.
type Value struct {
	bits          uint64
	float, single bool
}

// Int returns a value for an integer or pointer of any width.
func Int(v int64) Value { return Value{bits: uint64(v)} }

// Float64 returns a value for a double.
func Float64(v float64) Value { return Value{bits: math.Float64bits(v), float: true} }

// Float32 returns a value for a float.
func Float32(v float32) Value {
	return Value{bits: uint64(math.Float32bits(v)), float: true, single: true}
}

// Result is what a function returned. Only the method for its type has a meaning.
type Result struct{ integer, float uint64 }

// Int returns an integer or pointer. Bits beyond the width of its type are arbitrary.
func (r Result) Int() int64 { return int64(r.integer) }

// Float64 returns a double.
func (r Result) Float64() float64 { return math.Float64frombits(r.float) }

// Float32 returns a float.
func (r Result) Float32() float32 { return math.Float32frombits(uint32(r.float)) }

// Args is the arguments that native code passed in registers: the first six integers
// or pointers (eight on arm64), and the first eight floating-point numbers.
// It lasts only until the host function returns.
type Args struct{ *registers }

type registers struct {
	ints   [8]uint64
	floats [8]uint64
}

// Int returns the nth argument, counting from zero and only integers and pointers.
// Bits beyond the width of its type are arbitrary.
func (a Args) Int(n int) int64 { return int64(a.ints[n]) }

// Float64 returns the nth argument, counting from zero and only floating-point numbers.
func (a Args) Float64(n int) float64 { return math.Float64frombits(a.floats[n]) }

// Pointer returns the nth integer or pointer, which is not one to memory that moves.
func (a Args) Pointer(n int) unsafe.Pointer { return pointerTo(a.ints[n]) }

// String returns a copy of the C string that the nth integer or pointer points to.
func (a Args) String(n int) string { return cString(a.ints[n]) }

func cString(addr uint64) string {
	start, length := pointerTo(addr), 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(start), length))
}

// HostFunc is a Go function that native code can call. It runs on the goroutine that
// called that code. If it returns an error, that call ends at once with the error.
type HostFunc func(context.Context, Args) (Value, error)

// WriteTo returns a host function that takes a pointer and a 64-bit length, writes
// those bytes to w, and returns their number.
func WriteTo(w io.Writer) HostFunc {
	return func(_ context.Context, args Args) (Value, error) {
		addr, size := args.ints[0], args.Int(1)
		if size < 0 || addr == 0 && size > 0 {
			return Value{}, fmt.Errorf("cannot write %d bytes from address %#x", size, addr)
		}
		n, err := w.Write(unsafe.Slice((*byte)(pointerTo(addr)), size))
		return Int(int64(n)), err
	}
}

// pointerTo converts the address of memory that Go does not manage.
func pointerTo(addr uint64) unsafe.Pointer {
	word := uintptr(addr)
	return *(*unsafe.Pointer)(unsafe.Pointer(&word))
}
