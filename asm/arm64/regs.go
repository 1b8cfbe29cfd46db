// Package arm64 encodes and disassembles AArch64 instructions. It is usable alone:
//
//	var a arm64.Assembler
//	a.Emit(asm.I(arm64.LDR, 8, arm64.X0).WithMem(asm.At(arm64.X0, 16))) // ldr x0, [x0, #16]
//	a.Emit(asm.I(arm64.ADD, 8, arm64.X0, arm64.X0, arm64.X1))           // add x0, x0, x1
//	a.Emit(asm.I(arm64.RET, 0))
//	sym := a.Finish("f")
//
// No operand is ever cut short. An address, or a number to move or add, that does not
// fit one instruction takes several, which may overwrite x17. Reaching a constant over
// 1 MiB away, or branching over 128 MiB, overwrites x16 and x17.
package arm64

import "github.com/ksc/ksc/asm"

// The registers, in the order of their encoding.
const (
	// ZR reads as zero, and is what an operand that is left out means. It has the
	// same encoding as SP: each opcode says where that is the one meant.
	ZR asm.Reg = iota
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
	SP
	V0
	V1
	V2
	V3
	V4
	V5
	V6
	V7
	V8
	V9
	V10
	V11
	V12
	V13
	V14
	V15
	V16
	V17
	V18
	V19
	V20
	V21
	V22
	V23
	V24
	V25
	V26
	V27
	V28
	V29
	V30
	V31

	FP = X29
	LR = X30
)

// The registers of each class.
const (
	IntRegs    asm.RegSet = 0x7FFFFFFF << (X0 - 1)
	VectorRegs asm.RegSet = 0xFFFFFFFF << (V0 - 1)
)

// number returns the five bits that encode r.
func number(r asm.Reg) uint32 { return uint32(r-1) & 31 }

// The conditions, in the order of their encoding: c^1 is the opposite of c.
const (
	EQ asm.Cond = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	// Always makes a branch unconditional.
	Always
)

// The modes of a load or store, which are kept in Inst.Cond.
const (
	// Offset addresses Mem as it is.
	Offset asm.Cond = iota
	// PreIndex adds Mem.Disp to the base register first, and PostIndex afterwards.
	PreIndex
	PostIndex
	// IndexSXTW takes the low 32 bits of Mem.Index, as a signed number.
	IndexSXTW
)
