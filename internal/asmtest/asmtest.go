// Package asmtest writes small amd64 objects by hand, for tests of what links and
// loads them.
package asmtest

import (
	"encoding/binary"
	"math"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
)

// Body assembles the inside of a function, in which the stack is aligned for calls.
type Body struct{ amd64.Assembler }

// Func returns a function that runs what body emits and then returns.
func Func(name string, binding asm.Binding, body func(*Body)) *asm.Symbol {
	var b Body
	b.Op(amd64.PUSH, amd64.RBX)
	body(&b)
	b.Op(amd64.POP, amd64.RBX)
	b.Op(amd64.RET)
	symbol := b.Finish(name)
	symbol.Binding = binding
	return symbol
}

// Op emits a 64-bit instruction on registers.
func (b *Body) Op(op asm.Opcode, regs ...asm.Reg) { b.Emit(amd64.I(op, 8, regs...)) }

// OpMem emits a 64-bit instruction with a memory operand.
func (b *Body) OpMem(op asm.Opcode, mem asm.Mem, regs ...asm.Reg) {
	b.Emit(amd64.I(op, 8, regs...).WithMem(mem))
}

// Set loads an integer.
func (b *Body) Set(r asm.Reg, value int64) { b.Emit(amd64.I(amd64.MOVI, 8, r).WithImm(value)) }

// Double returns the address of a constant.
func (b *Body) Double(value float64) asm.Mem {
	return b.Constant(binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)))
}

// Named returns the PC-relative address of a symbol.
func (b *Body) Named(name string) asm.Mem { return b.Symbol(asm.Ref{Name: name}) }

// AddressOf loads the address of a symbol from the GOT.
func (b *Body) AddressOf(r asm.Reg, name string) { b.OpMem(amd64.MOV, b.GOT(asm.Ref{Name: name}), r) }

// Call calls whatever a name binds to.
func (b *Body) Call(name string) { b.OpMem(amd64.CALL, b.Named(name)) }

// CallLibrary calls a function of the system's libraries.
func (b *Body) CallLibrary(name string) {
	b.OpMem(amd64.CALL, b.Symbol(asm.Ref{Name: name, Library: true}))
}

// Returning returns a function whose result is an integer constant.
func Returning(name string, binding asm.Binding, value int64) *asm.Symbol {
	return Func(name, binding, func(b *Body) { b.Set(amd64.RAX, value) })
}

// Calling returns a function that passes its arguments to callee and returns its result.
func Calling(name string, binding asm.Binding, callee string) *asm.Symbol {
	return Func(name, binding, func(b *Body) { b.Call(callee) })
}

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

// Object returns an amd64 object.
func Object(symbols ...*asm.Symbol) *asm.Object {
	return &asm.Object{Arch: asm.AMD64, Symbols: symbols}
}
