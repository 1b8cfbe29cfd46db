// Package amd64 selects x86-64 instructions for the System V ABI.
//
// Guarded code keeps the address of its context block in r15.
//
// Start at [New], which registers the rules. Those for scalars are in integer.go, float.go, memory.go and
// condition.go, and those for vectors start in vector.go. frame.go makes prologues and epilogues, and encode.go
// replaces pseudo-instructions. Package isel/arm64 has the same files.
package amd64

import (
	"encoding/binary"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/isel"
)

// The levels of the x86-64 psABI.
const (
	V2 isel.Level = iota // SSE4.2.
	V3                   // AVX2, BMI2, LZCNT, FMA and F16C.
	V4                   // AVX-512 F, VL, DQ, BW and CD.
)

const (
	context = x86.R15
	// scratch is free as a function starts and ends: it passes nothing, and is not preserved.
	scratch       = x86.R11
	returnAddress = asm.NoReg
)

var systemV = isel.Convention{
	Args: [asm.NumClasses][]asm.Reg{
		asm.Int:    {x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9},
		asm.Vector: {x86.X0, x86.X1, x86.X2, x86.X3, x86.X4, x86.X5, x86.X6, x86.X7},
	},
	Results: [asm.NumClasses][]asm.Reg{asm.Int: {x86.RAX, x86.RDX}, asm.Vector: {x86.X0, x86.X1}},
	VaList: isel.VaList{Size: 24, Stack: 8, Rows: []isel.VaRow{
		asm.Int:    {Cursor: 0, Pointer: 16, End: 48},
		asm.Vector: {Cursor: 4, Pointer: 16, End: 176},
	}},
	StackPointer:        x86.RSP,
	FramePointer:        x86.RBP,
	PushesReturnAddress: true,
	ReturnAddress:       returnAddress,
	VectorCount:         x86.RAX,
	Context:             context,
	TailPointer:         scratch,
	DWARFNumber:         dwarfNumber,
	VectorsOnly:         x86.HighVectorRegs,
	Remainder:           x86.RDX,
	LoopAlign:           32,
}

func dwarfNumber(r asm.Reg) uint8 {
	switch {
	case r >= x86.K0:
		return uint8(r-x86.K0) + 118
	case r >= x86.X16:
		return uint8(r-x86.X16) + 67
	case r >= x86.X0:
		return uint8(r-x86.X0) + 17
	case r >= x86.R8:
		return uint8(r-x86.R8) + 8
	}
	return [...]uint8{x86.RAX: 0, x86.RDX: 1, x86.RCX: 2, x86.RBX: 3, x86.RSI: 4, x86.RDI: 5, x86.RBP: 6, x86.RSP: 7, returnAddress: 16}[r]
}

type target struct {
	*isel.Selector
	asm         x86.Assembler
	vectorRules ruleTable
	size        int32 // Of the frame being encoded, below the saved registers.
}

// New returns a compiler for x86-64.
func New(opts isel.Options) *isel.Compiler {
	t := &target{asm: x86.Assembler{VEX: opts.Level >= V3}}
	t.Selector = isel.NewSelector(opts, &systemV, &t.asm.Buffer)
	t.DefineMask, t.AddVectorRules = t.defineMask, t.addVectorRules
	t.integerRules()
	t.floatRules()
	t.conditionRules()
	t.memoryRules()
	t.intrinsicRules()

	machine := asm.Machine{
		Forms:       x86.Forms(t.asm.VEX, pseudoForms[:]...),
		Allocatable: [asm.NumClasses]asm.RegSet{asm.Int: x86.IntRegs &^ x86.RSP.Set(), asm.Vector: x86.VectorRegs},
		Preserved:   x86.RBX.Set() | x86.RBP.Set() | x86.R12.Set() | x86.R13.Set() | x86.R14.Set() | x86.R15.Set(),
	}
	if opts.Level >= V4 {
		machine.Allocatable[asm.Vector] |= x86.HighVectorRegs
		machine.Allocatable[asm.Mask] = x86.MaskRegs
	}
	return isel.NewCompiler(t.Selector, t, machine)
}

const out = isel.Out

// hasHighRegs reports whether the current function may get registers that only EVEX can name.
func (t *target) hasHighRegs() bool { return t.Level >= V4 && t.Frame.VectorBytes > 0 }

// Constant implements isel.Target.
func (t *target) Constant(class asm.Class, size uint8, bits int64) asm.Inst {
	switch {
	case class == asm.Int:
		return x86.I(x86.MOVI, 8).WithImm(bits)
	case bits == 0:
		return x86.I(x86.ZEROPS, 16)
	}
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], uint64(bits))
	binary.LittleEndian.PutUint64(data[8:], uint64(bits))
	op := x86.MOVS
	if size == 16 {
		op = x86.MOVAPS
	}
	return x86.I(op, size).WithMem(t.asm.Constant(data[:size]))
}

// Call implements isel.Target.
func (t *target) Call(c isel.Call) {
	in := x86.I(x86.CALL, 0).WithMem(c.Callee)
	if c.Pointer != asm.NoReg {
		in = x86.I(x86.CALLM, 8, c.Pointer)
	}
	if t.usesWideRegs() && !c.WideArgs {
		in.Cond = afterClearing
	}
	t.Emit(in.WithImm(int64(c.Args)))
}

// Halt implements isel.Target.
func (t *target) Halt(resumable bool) {
	if resumable {
		t.Emit(asm.I(x86.INT3, 0))
	} else {
		t.Emit(asm.I(x86.UD2, 0))
	}
}
