package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
)

// The conditions of a branch that tests a register, or its bit Imm, and not the flags.
// As with the processor's own, c^1 is the opposite of c.
const (
	isZero asm.Cond = a64.Always + 2 + iota
	isNotZero
	bitIsClear
	bitIsSet
)

// Finish implements isel.Encoder.
func (t *target) Finish(name string) *asm.Symbol { return t.asm.Finish(name) }

// Encode implements isel.Encoder.
func (t *target) Encode(in *asm.Inst, rest []asm.Inst) {
	if t.paired {
		t.paired = false
		return
	}
	switch in.Op = realOpcode(in); in.Op {
	case asm.Unpop:
		t.asm.Emit(asm.I(a64.ADDI, 8, a64.SP, a64.SP).WithImm(-in.Imm))
		return
	case same:
		return
	case asm.SetStack:
		*in = asm.I(a64.MOV, 8, a64.SP, in.Regs[0])
	case asm.Switch:
		in.Op = a64.BR
	case asm.FailIfZero:
		in.Op, in.Mem = a64.CBZ, t.FaultLabel(in).Mem()
	case asm.Poll:
		t.checkLimit(a64.SP, t.FaultLabel(in))
		return
	case asm.GrowStack:
		t.growStack(in.Regs[0], in.Regs[1])
		return
	case swap, fetchAdd, compareSwap:
		t.encodeUpdate(in)
		return
	case a64.FMOVTOV:
		if in.Regs[1] == scratch { // It is a constant.
			t.asm.Emit(asm.I(a64.MOVI, in.Size, scratch).WithImm(in.Imm))
		}
	case a64.LDR, a64.STR, a64.LDRF, a64.STRF:
		t.paired = t.pair(in, &rest[0])
	}
	t.asm.Encode(in)
}

// realOpcode replaces the opcodes of the allocator's moves.
func realOpcode(in *asm.Inst) asm.Opcode {
	if in.Op > asm.Reload {
		return in.Op
	}
	if in.Op == asm.Copy && in.Size == vectorBytes {
		return a64.VMOV
	}
	if in.Regs[0] >= a64.V0 {
		return [...]asm.Opcode{asm.Copy: a64.FMOV, asm.Spill: a64.STRF, asm.Reload: a64.LDRF}[in.Op]
	}
	return [...]asm.Opcode{asm.Copy: a64.MOV, asm.Spill: a64.STR, asm.Reload: a64.LDR}[in.Op]
}

func pairOpcode(single asm.Opcode) asm.Opcode {
	switch single {
	case a64.LDR:
		return a64.LDP
	case a64.STR:
		return a64.STP
	case a64.LDRF:
		return a64.LDPF
	}
	return a64.STPF
}

// pair makes the load or store in do the work of next too, if their addresses are adjacent.
func (t *target) pair(in, next *asm.Inst) bool {
	if realOpcode(next) != in.Op || next.Size != in.Size || in.Size < 4 || in.Imm == volatile || next.Imm == volatile {
		return false
	}
	first, second := in.Regs[0], next.Regs[0]
	if isLoad := in.Op == a64.LDR || in.Op == a64.LDRF; isLoad && (first == second || first == in.Mem.Base) {
		return false
	}
	low, high := in.Mem, t.Locate(next.Mem)
	if low.Disp > high.Disp {
		low, high, first, second = high, low, second, first
	}
	if low != asm.At(low.Base, low.Disp) || high != asm.At(low.Base, low.Disp+int32(in.Size)) || !a64.IsPairOffset(in.Size, low.Disp) {
		return false
	}
	*in = asm.I(pairOpcode(in.Op), in.Size, first, second).WithMem(low)
	return true
}

// Goto implements isel.Encoder.
func (t *target) Goto(to asm.Label) { t.asm.Branch(a64.Always, to) }

// BranchTo implements isel.Encoder.
func (t *target) BranchTo(in *asm.Inst, yes, _ asm.Label) {
	if in.Cond < isZero {
		t.asm.Branch(in.Cond, yes)
		return
	}
	in.Op, in.Mem = [...]asm.Opcode{a64.CBZ, a64.CBNZ, a64.TBZ, a64.TBNZ}[in.Cond-isZero], yes.Mem()
	t.asm.Encode(in)
}
