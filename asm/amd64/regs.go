// Package amd64 encodes and disassembles x86-64 instructions. It is usable alone:
//
//	var a amd64.Assembler
//	a.Emit(amd64.I(amd64.MOV, 8, amd64.RAX).WithMem(asm.At(amd64.RDI, 16))) // mov rax, [rdi+16]
//	a.Emit(amd64.I(amd64.ADD, 8, amd64.RAX, amd64.RAX, amd64.RSI))          // add rax, rsi
//	a.Emit(amd64.I(amd64.RET, 0))
//	sym := a.Finish("f")
//
// Instructions are written with their result apart from their inputs, as VEX has
// it. Where the encoding has only two operands, the first two must be the same.
package amd64

import "github.com/ksc/ksc/asm"

// The registers, in the order of their encoding.
const (
	RAX asm.Reg = iota + 1
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	X0
	X1
	X2
	X3
	X4
	X5
	X6
	X7
	X8
	X9
	X10
	X11
	X12
	X13
	X14
	X15
	X16
	X17
	X18
	X19
	X20
	X21
	X22
	X23
	X24
	X25
	X26
	X27
	X28
	X29
	X30
	X31
	K0
	K1
	K2
	K3
	K4
	K5
	K6
	K7
)

// The registers of each class.
const (
	IntRegs    asm.RegSet = 0xFFFF << (RAX - 1)
	VectorRegs asm.RegSet = 0xFFFF << (X0 - 1)
	// The rest need AVX-512. K0 cannot mask an instruction.
	HighVectorRegs asm.RegSet = 0xFFFF << (X16 - 1)
	MaskRegs       asm.RegSet = 0xFE << (K0 - 1)
)

// number returns the low four of the bits that encode r.
func number(r asm.Reg) byte { return byte(r-1) & 15 }

// The conditions, in the order of their encoding: c^1 is the opposite of c.
const (
	Overflow asm.Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
	// Always makes a branch unconditional.
	Always
	// Broadcast, as the Cond of a vector instruction, repeats one lane from memory. See [BroadcastSize].
	Broadcast
)
