// Package asmtest writes small objects by hand, for either instruction set, for tests
// of what links and loads them.
package asmtest

import (
	"encoding/binary"
	"runtime"

	"github.com/ksc/ksc/asm"
)

// Arch makes functions and objects for one instruction set.
type Arch asm.Arch

// The instruction sets.
const (
	AMD64 = Arch(asm.AMD64)
	ARM64 = Arch(asm.ARM64)
)

// Host returns the instruction set that tests can run directly.
func Host() Arch {
	if runtime.GOARCH == "arm64" {
		return ARM64
	}
	return AMD64
}

// Func returns a function that runs what body emits and then returns.
func (a Arch) Func(name string, binding asm.Binding, body func(*Body)) *asm.Symbol {
	b := newBody(a)
	unwind := b.enter()
	body(b)
	b.leave()
	symbol := b.Finish(name)
	symbol.Binding, symbol.Unwind = binding, unwind
	return symbol
}

// Returning returns a function whose result is an integer constant.
func (a Arch) Returning(name string, binding asm.Binding, value int64) *asm.Symbol {
	return a.Func(name, binding, func(b *Body) { b.Set(b.Result, value) })
}

// Calling returns a function that passes its arguments to callee and returns its result.
func (a Arch) Calling(name string, binding asm.Binding, callee string) *asm.Symbol {
	return a.Func(name, binding, func(b *Body) { b.Call(callee) })
}

// Object returns an object.
func (a Arch) Object(symbols ...*asm.Symbol) *asm.Object {
	return &asm.Object{Arch: asm.Arch(a), Symbols: symbols}
}

// The same, for the host.
var (
	Func      = Host().Func
	Returning = Host().Returning
	Calling   = Host().Calling
	Object    = Host().Object
)

// String returns a Local C string.
func String(name, text string) *asm.Symbol {
	return &asm.Symbol{Name: name, Kind: asm.ReadOnly, Align: 1, Data: []byte(text + "\x00")}
}

// Word returns a 64-bit variable.
func Word(name string, binding asm.Binding, value uint64) *asm.Symbol {
	return &asm.Symbol{Name: name, Kind: asm.Writable, Binding: binding, Align: 8, Data: binary.LittleEndian.AppendUint64(nil, value)}
}

// Pointer returns a Local word that holds the address of target plus addend.
func Pointer(name string, kind asm.SymbolKind, target string, addend int32) *asm.Symbol {
	reloc := asm.Reloc{Kind: asm.Abs64, Addend: addend, Target: asm.Ref{Name: target}}
	return &asm.Symbol{Name: name, Kind: kind, Align: 8, Data: make([]byte, 8), Relocs: []asm.Reloc{reloc}}
}
