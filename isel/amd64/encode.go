package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
)

// Two conditions on floats need both the zero flag and the parity flag. As with the
// processor's own, c^1 is the opposite of c.
const (
	orderedEqual asm.Cond = x86.Always + 2 + iota
	unorderedOrUnequal
)

// Finish implements isel.Encoder.
func (t *target) Finish(name string) *asm.Symbol { return t.asm.Finish(name) }

// Encode implements isel.Encoder.
func (t *target) Encode(in *asm.Inst, rest []asm.Inst) {
	switch in.Op {
	case asm.Copy:
		in.Op = byClass(in, x86.MOV, x86.MOVAPS, x86.MOVAPS)
	case asm.Reload:
		in.Op = byClass(in, x86.MOV, x86.MOVS, x86.MOVUPS)
	case asm.Spill:
		in.Op = byClass(in, x86.STORE, x86.STORES, x86.STOREUPS)
	case x86.MOVI:
		if in.Imm == 0 && !readsFlags(rest) {
			*in = x86.I(x86.XOR, 4, in.Regs[0], in.Regs[0], in.Regs[0])
		}
	case asm.Unpop:
		*in = x86.I(x86.SUBI, 8, x86.RSP, x86.RSP).WithImm(in.Imm)
	case asm.SetStack:
		*in = x86.I(x86.MOV, 8, x86.RSP, in.Regs[0])
	case asm.Switch:
		in.Op = x86.JMPM
	case asm.FailIfZero:
		t.asm.Emit(x86.I(x86.TEST, in.Size, in.Regs[0], in.Regs[0]))
		t.asm.Branch(x86.Equal, t.FaultLabel(in))
		return
	case asm.Poll:
		t.checkLimit(x86.RSP, t.FaultLabel(in))
		return
	case asm.GrowStack:
		t.growStack(in.Regs[0], in.Regs[1])
		return
	}
	t.asm.Encode(in)
}

// byClass picks the opcode that moves the first operand of in.
func byClass(in *asm.Inst, integer, scalar, vector asm.Opcode) asm.Opcode {
	switch {
	case in.Regs[0] < x86.X0:
		return integer
	case in.Size <= 8:
		return scalar
	}
	return vector
}

// readsFlags reports whether code may depend on the flags that it starts with.
// Selection keeps each comparison next to its user, so only moves come between.
func readsFlags(code []asm.Inst) bool {
	const lookahead = 8
	for i := range code[:min(len(code), lookahead)] {
		switch code[i].Op {
		case asm.Copy, asm.Spill, asm.Reload, asm.Remat:
		case x86.CMOV, x86.SETCC, asm.Branch:
			return true
		default:
			return false
		}
	}
	return true
}

// Goto implements isel.Encoder.
func (t *target) Goto(to asm.Label) { t.asm.Branch(x86.Always, to) }

// BranchTo implements isel.Encoder.
func (t *target) BranchTo(in *asm.Inst, yes, no asm.Label) {
	switch in.Cond {
	case orderedEqual:
		t.asm.Branch(x86.Parity, no)
		t.asm.Branch(x86.Equal, yes)
	case unorderedOrUnequal:
		t.asm.Branch(x86.NotEqual, yes)
		t.asm.Branch(x86.Parity, yes)
	default:
		t.asm.Branch(in.Cond, yes)
	}
}
