// Package arm64 selects AArch64 instructions for AAPCS64, or for Apple's variant of it.
//
// Guarded code keeps the address of its context block in x27. No code touches x18,
// which is the platform's, or x28, which is Go's.
//
// Start at [New], which registers the rules. Those for scalars are in integer.go, float.go, memory.go and
// condition.go, and those for vectors start in vector.go. frame.go makes prologues and epilogues, and encode.go
// replaces pseudo-instructions. Package isel/amd64 has the same files.
package arm64

import (
	"encoding/binary"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/isel"
)

const (
	context = a64.X27
	// scratch holds a value within the expansion of one instruction. The assembler has x17.
	scratch     = a64.X16
	tailPointer = a64.X9

	out = isel.Out
)

var aapcs = isel.Convention{
	Args: [asm.NumClasses][]asm.Reg{
		asm.Int:    {a64.X0, a64.X1, a64.X2, a64.X3, a64.X4, a64.X5, a64.X6, a64.X7},
		asm.Vector: {a64.V0, a64.V1, a64.V2, a64.V3, a64.V4, a64.V5, a64.V6, a64.V7},
	},
	Results:       [asm.NumClasses][]asm.Reg{asm.Int: {a64.X0, a64.X1}, asm.Vector: {a64.V0, a64.V1, a64.V2, a64.V3}},
	ResultAddress: a64.X8,
	VaList:        isel.VaList{Size: 32, Rows: []isel.VaRow{asm.Int: {Cursor: 24, Pointer: 8}, asm.Vector: {Cursor: 28, Pointer: 16}}},
	StackPointer:  a64.SP,
	FramePointer:  a64.FP,
	ReturnAddress: a64.LR,
	Context:       context,
	TailPointer:   tailPointer,
	DWARFNumber:   dwarfNumber,
}

func dwarfNumber(r asm.Reg) uint8 {
	if r >= a64.V0 {
		return uint8(r-a64.V0) + 64
	}
	return uint8(r - a64.X0)
}

func between(first, last asm.Reg) asm.RegSet { return last.Set()<<1 - first.Set() }

type target struct {
	*isel.Selector
	asm a64.Assembler

	// While encoding.
	saves     []save
	saveSize  int32
	hasRecord bool
	paired    bool // The next instruction has been encoded with the last.
}

// New returns a compiler for arm64.
func New(opts isel.Options) *isel.Compiler {
	t, convention := &target{}, aapcs
	if opts.Apple {
		convention.Packed, convention.VaList = true, isel.VaList{Size: 8}
	}
	t.Selector = isel.NewSelector(opts, &convention, &t.asm.Buffer)
	t.integerRules()
	t.floatRules()
	t.conditionRules()
	t.memoryRules()
	t.intrinsicRules()
	t.AddVectorRules = t.vectorRules

	return isel.NewCompiler(t.Selector, t, asm.Machine{
		Forms:           forms(),
		Allocatable:     [asm.NumClasses]asm.RegSet{asm.Int: between(a64.X0, a64.X15) | between(a64.X19, a64.X27), asm.Vector: a64.VectorRegs},
		Preserved:       between(a64.X19, a64.X27) | between(a64.V8, a64.V15),
		PartlyPreserved: between(a64.V8, a64.V15),
	})
}

// Constant implements isel.Target.
func (t *target) Constant(class asm.Class, size uint8, bits int64) asm.Inst {
	switch {
	case class == asm.Int:
		return asm.I(a64.MOVI, 8).WithImm(bits)
	case bits == 0:
		return asm.I(a64.VZERO, 16)
	case a64.IsFloat(size, bits):
		return asm.I(a64.FMOVI, size).WithImm(bits)
	case a64.MoveLength(size, bits) == 1: // That takes less room than a load and its constant.
		return asm.I(a64.FMOVTOV, size, out, scratch).WithImm(bits)
	}
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], uint64(bits))
	return asm.I(a64.LDRF, size).WithMem(t.asm.Constant(data[:size]))
}

// Call implements isel.Target.
func (t *target) Call(c isel.Call) {
	in := asm.I(a64.BL, 0).WithMem(c.Callee)
	if c.Pointer != asm.NoReg {
		in = asm.I(a64.BLR, 8, c.Pointer)
	}
	t.Emit(in.WithImm(int64(c.Args)))
}

// Halt implements isel.Target.
func (t *target) Halt(resumable bool) {
	if resumable {
		t.Emit(asm.I(a64.BRKDEBUG, 0))
	} else {
		t.Emit(asm.I(a64.BRK, 0))
	}
}
