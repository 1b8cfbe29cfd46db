package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// These become loops of an exclusive load and store only as they are encoded, because a
// spill between the two could make the store fail for ever. Their operands are the
// result, the address, and those of the [isel.Atomic].
const (
	swap = a64.NumOpcodes + iota
	fetchAdd
	compareSwap
)

// same gives its operand as its result. It has no code, but the allocator may need a copy.
const same = compareSwap + 1

func forms() []asm.Form {
	update := asm.Form{Roles: [4]asm.Role{asm.Def | asm.Early, asm.Use, asm.Use, asm.Use}}
	return append(a64.Forms(), update, update, update, asm.Form{Roles: [4]asm.Role{asm.Def | asm.Tied, asm.Use}})
}

func (t *target) intrinsicRules() {
	t.Rule(func(op *ir.Op) { t.unary(op, a64.CLZ) }, llvm.CtlzDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.REV) }, llvm.ByteSwapDef)
	t.Rule(func(op *ir.Op) { t.series(op, isel.I64, a64.RBIT, a64.CLZ) }, llvm.CttzDef)
	t.Rule(func(op *ir.Op) { t.series(op, isel.F64, a64.FMOVTOV, a64.CNT, a64.ADDV, a64.FMOVTOR) }, llvm.CtPopDef)
	t.Rule(t.selectFMA, llvm.FMADef)
	t.Rule(func(*ir.Op) { t.Emit(asm.I(a64.DMB, 0)) }, llvm.FenceDef)
}

// series selects op as instructions that each take the result of the last, which has kind k.
func (t *target) series(op *ir.Op, k isel.Kind, opcodes ...asm.Opcode) {
	size, x, last := t.Kind(op.Result()).Size(), t.Reg(op.Operand(0)), len(opcodes)-1
	for _, opcode := range opcodes[:last] {
		x = t.Fresh(k, asm.I(opcode, size, out, x))
	}
	t.Define(op, asm.I(opcodes[last], size, out, x))
}

func (t *target) selectFMA(op *ir.Op) {
	in := t.binary(op, a64.FMADD)
	in.Regs[3] = t.Reg(op.Operand(2))
	t.Define(op, in)
}

// Atomic implements isel.Target.
func (t *target) Atomic(a isel.Atomic, k isel.Kind, dst, address, x, y asm.Reg) {
	switch a {
	case isel.AtomicLoad:
		t.Emit(asm.I(a64.LDAR, k.Size(), dst, address))
	case isel.StoreRelease, isel.AtomicStore:
		t.Emit(asm.I(a64.STLR, k.Size(), x, address))
	default:
		opcode := [...]asm.Opcode{isel.Swap: swap, isel.FetchAdd: fetchAdd, isel.CompareSwap: compareSwap}[a]
		t.Emit(asm.I(opcode, k.Size(), dst, address, x, y))
	}
}

func (t *target) encodeUpdate(in *asm.Inst) {
	const failed = a64.X17
	old, address, stored := in.Regs[0], in.Regs[1], in.Regs[2]
	retry, done := t.asm.NewLabel(), t.asm.NewLabel()
	t.asm.Bind(retry)
	t.asm.Emit(asm.I(a64.LDAXR, in.Size, old, address))
	switch in.Op {
	case fetchAdd:
		t.asm.Emit(asm.I(a64.ADD, 8, scratch, old, stored))
		stored = scratch
	case compareSwap:
		t.asm.Emit(asm.I(a64.CMP, max(in.Size, 4), old, stored))
		t.asm.Branch(a64.NE, done)
		stored = in.Regs[3]
	}
	t.asm.Emit(asm.I(a64.STLXR, in.Size, failed, stored, address))
	t.asm.Emit(asm.I(a64.CBNZ, 4, failed).WithMem(retry.Mem()))
	t.asm.Bind(done)
}
