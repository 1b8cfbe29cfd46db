package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) intrinsicRules() {
	t.Rule(func(op *ir.Op) { t.Define(op, t.onBits(op, x86.POPCNT)) }, llvm.CtPopDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.onBits(op, x86.BSWAP)) }, llvm.ByteSwapDef)
	t.Rule(t.selectCtlz, llvm.CtlzDef)
	t.Rule(t.selectCttz, llvm.CttzDef)
	t.Rule(t.selectFence, llvm.FenceDef)
	if t.Level >= V3 {
		t.Rule(func(op *ir.Op) { t.Define(op, t.unitFor(op).fusedMultiplyAdd(op)) }, llvm.FMADef)
	}
}

func (t *target) onBits(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return x86.I(opcode, t.Kind(op.Result()).Size(), out, t.Reg(op.Operand(0)))
}

// scan returns the instruction that gives the place of a set bit, or none if there is no such bit.
func (t *target) scan(op *ir.Op, opcode asm.Opcode, none int64) asm.Inst {
	return x86.I(x86.CMOV, 4, out, t.Fresh(isel.I64, t.onBits(op, opcode)), t.Const(isel.I64, none)).WithCond(x86.Equal)
}

func (t *target) selectCtlz(op *ir.Op) {
	if bits := t.Kind(op.Result()).Bits(); t.Level < V3 {
		t.Define(op, x86.I(x86.XORI, 4, out, t.Fresh(isel.I64, t.scan(op, x86.BSR, 2*bits-1))).WithImm(bits-1))
	} else {
		t.Define(op, t.onBits(op, x86.LZCNT))
	}
}

func (t *target) selectCttz(op *ir.Op) {
	if t.Level < V3 {
		t.Define(op, t.scan(op, x86.BSF, t.Kind(op.Result()).Bits()))
	} else {
		t.Define(op, t.onBits(op, x86.TZCNT))
	}
}

// selectFence has nothing to do for the weaker orderings: the processor lets only a load
// pass an earlier store.
func (t *target) selectFence(op *ir.Op) {
	if (llvm.FenceOp{Op: op}).Ordering() == llvm.SeqCst {
		t.Emit(x86.I(x86.MFENCE, 0))
	}
}

// Atomic implements isel.Target.
func (t *target) Atomic(a isel.Atomic, k isel.Kind, dst, address, x, y asm.Reg) {
	switch at := asm.At(address, 0); a {
	case isel.AtomicLoad:
		t.Load(k, dst, at)
	case isel.StoreRelease:
		t.Store(k, x, at)
	case isel.AtomicStore:
		t.Fresh(k, x86.I(x86.XCHG, k.Size(), out, x).WithMem(at))
	case isel.Swap:
		t.Emit(x86.I(x86.XCHG, k.Size(), dst, x).WithMem(at))
	case isel.FetchAdd:
		t.Emit(x86.I(x86.XADD, k.Size(), dst, x).WithMem(at))
	case isel.CompareSwap:
		t.Copy(x86.RAX, x)
		t.Emit(x86.I(x86.CMPXCHG, k.Size(), y).WithMem(at))
		t.Copy(dst, x86.RAX)
	}
}
