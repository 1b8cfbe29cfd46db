// Package amd64 selects x86-64 instructions for the System V ABI.
//
// Guarded code keeps the address of its context block in r15.
package amd64

import (
	"encoding/binary"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The levels of the x86-64 psABI.
const (
	V2 isel.Level = iota // SSE4.2.
	V3                   // AVX2 and BMI2.
	V4                   // AVX-512, which scalar code has no use for.
)

const (
	context = x86.R15
	// scratch is free as a function starts and ends: it passes nothing, and is not preserved.
	scratch = x86.R11
)

var systemV = isel.Convention{
	Args: [asm.NumClasses][]asm.Reg{
		asm.Int:    {x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9},
		asm.Vector: {x86.X0, x86.X1, x86.X2, x86.X3, x86.X4, x86.X5, x86.X6, x86.X7},
	},
	Result:              [asm.NumClasses]asm.Reg{asm.Int: x86.RAX, asm.Vector: x86.X0},
	StackPointer:        x86.RSP,
	FramePointer:        x86.RBP,
	PushesReturnAddress: true,
}

type target struct {
	*isel.Selector
	asm x86.Assembler

	// While encoding.
	size     int32     // Of the frame, below the saved registers.
	depth    int32     // From the stack pointer up to the incoming arguments.
	exit     asm.Label // A block that only returns, and is short enough to repeat.
	trap     asm.Label
	trapUsed bool
}

// New returns a compiler for x86-64.
func New(opts isel.Options) *isel.Compiler {
	t := &target{asm: x86.Assembler{VEX: opts.Level >= V3}}
	t.Selector = isel.NewSelector(opts, &systemV, &t.asm.Buffer)
	t.integerRules()
	t.floatRules()
	t.conditionRules()
	t.memoryRules()
	t.Rule(func(*ir.Op) { t.Emit(x86.I(x86.UD2, 0)) }, llvm.UnreachableDef)

	machine := asm.Machine{
		Forms:       forms(t.asm.VEX),
		Allocatable: [asm.NumClasses]asm.RegSet{asm.Int: x86.IntRegs &^ x86.RSP.Set(), asm.Vector: x86.VectorRegs},
		Preserved:   x86.RBX.Set() | x86.RBP.Set() | x86.R12.Set() | x86.R13.Set() | x86.R14.Set() | x86.R15.Set(),
	}
	if opts.Guarded {
		machine.Allocatable[asm.Int] &^= context.Set()
	}
	return isel.NewCompiler(t.Selector, t, machine)
}

// result returns the register that the rule for op must define, and its kind.
func (t *target) result(op *ir.Op) (asm.Reg, isel.Kind) {
	return t.Reg(op.Result()), t.Kind(op.Result())
}

// fresh emits in with a new register of kind k as its result, and returns that.
func (t *target) fresh(k isel.Kind, in asm.Inst) asm.Reg {
	in.Regs[0] = t.Temp(k)
	t.Emit(in)
	return in.Regs[0]
}

// out stands for the result in an instruction that is passed to fresh.
const out = asm.NoReg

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

// Poll implements isel.Target.
func (t *target) Poll() { t.Emit(asm.Inst{Op: pollOp}) }

// Return implements isel.Target.
func (t *target) Return(results asm.RegSet) { t.Emit(asm.Inst{Op: returnOp, Imm: int64(results)}) }

// Call implements isel.Target.
func (t *target) Call(c isel.Call) {
	if c.Variadic {
		t.Copy(x86.RAX, t.Const(isel.I32, int64((c.Args&x86.VectorRegs).Len())))
		c.Args |= x86.RAX.Set()
	}
	in := x86.I(x86.CALL, 0).WithMem(c.Callee)
	switch {
	case c.Jump:
		if c.Pointer != asm.NoReg {
			t.Copy(scratch, c.Pointer)
			c.Args |= scratch.Set()
		}
		in.Op, in.Mem.Disp = tailCallOp, c.Shift
	case c.Pointer != asm.NoReg:
		in = x86.I(x86.CALLM, 8, c.Pointer)
	}
	t.Emit(in.WithImm(int64(c.Args)))
	if c.Popped != 0 {
		t.Emit(asm.Inst{Op: unpopOp, Imm: int64(c.Popped)})
	}
}
