// Package jit compiles programs to memory, and calls their functions from Go.
//
//	module, err := jit.Compile(jit.Options{}, ksc.Text("area.ks", "def area(w h) w * h"))
//	...
//	defer module.Close()
//	area, err := jit.Lookup[func(w, h float64) float64](module, "area")
//	...
//	fmt.Println(area(3, 4))
//
// [Lookup] gives a function as a Go value, and [Func] lets code call back into Go. A [Runtime] makes
// many modules quickly. [Run] runs a whole program, and a [Session] is a REPL. A [View] passes an array
// of several dimensions. [Import] and [Bind] call a C or C++ library from Go, with no cgo and no declarations.
//
// Code runs as a foreign call on a stack of its own, so it holds up neither the garbage collector nor
// other goroutines. An overflow of that stack, a division by zero, a failed assertion and the end of a
// context all end a call with a [*Fault], and leave the module fit for use. Memory accesses are not
// checked unless [ksc.Options.CheckBounds] is set, and those of the llvm dialect never are.
//
// The package is for Linux with glibc, and for macOS, on amd64 and arm64; it has never been run on
// macOS. Elsewhere it builds, and its errors match [errors.ErrUnsupported]. It needs no cgo, but a
// program that imports it is linked dynamically.
package jit

// To read the source, follow a module: runtime.go and module.go compile it, link.go resolves what it imports,
// internal/engine loads and runs it, and fault.go says what went wrong. The rest passes values in and out.
//
//	lookup.go, host.go  Go calls compiled code, and compiled code calls Go.
//	bridge*.go          Scalars and memrefs cross in a block of words, which a compiled adapter unpacks.
//	typed*.go           The strings, structs and maps of Kaleidoscope are marshalled into a frame.
//	library*.go         Each function that is bound from a library is a small module of Kaleidoscope, which forwards the call.
