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
	// afterClearing marks a call that [target.clearUpper] precedes. That has to wait for the call's spills.
	afterClearing
)

// The pseudo-instructions. A gather or scatter is the instruction Imm, with a register for it to use up
// and a mask, which is left out if it is full. For the last two, see [underMask].
const (
	same          = x86.NumOpcodes + iota // d is a, seen as a register of another size
	sum                                   // d = a + m: an add or a lea, whichever saves a move
	setLowByte                            // d = a, with Cond as its low byte
	gather                                // d, the spare register, the mask
	scatter                               // The spare register, a, the mask
	merging                               // d, which is a, a, m, the mask
	maskedCompare                         // k, a, m, the mask
)

var pseudoForms = [...]asm.Form{
	{Roles: [4]asm.Role{asm.Def | asm.Tied, asm.Use}},
	{Roles: [4]asm.Role{asm.Def, asm.Use, asm.Use | asm.MayBeMemory}, Traits: asm.Commutes},
	{Roles: [4]asm.Role{asm.Def | asm.Tied, asm.Use}},
	{Roles: [4]asm.Role{asm.Def | asm.Early, asm.Def | asm.Early, asm.Use}},
	{Roles: [4]asm.Role{asm.Def | asm.Early, asm.Use, asm.Use}},
	{Roles: [4]asm.Role{asm.Def | asm.Tied, asm.Use, asm.Use | asm.MayBeMemory, asm.Use}},
	{Roles: [4]asm.Role{asm.Def, asm.Use, asm.Use | asm.MayBeMemory, asm.Use}},
}

func (t *target) usesWideRegs() bool { return t.Frame.VectorBytes > 16 }

// clearUpper is for the ways out of a function. Code without VEX is slow while any wide register is in use.
func (t *target) clearUpper() {
	if t.usesWideRegs() {
		t.asm.Emit(x86.I(x86.ZEROUPPER, 0))
	}
}

// Finish implements isel.Encoder.
func (t *target) Finish(name string) *asm.Symbol { return t.asm.Finish(name) }

// Encode implements isel.Encoder.
func (t *target) Encode(in *asm.Inst, rest []asm.Inst) {
	switch in.Op {
	case asm.Copy:
		in.Op = byClass(in, x86.MOV, x86.MOVAPS, x86.MOVAPS, x86.KMOV)
	case asm.Reload:
		in.Op = byClass(in, x86.MOV, x86.MOVS, x86.MOVUPS, x86.KMOV)
	case asm.Spill:
		in.Op = byClass(in, x86.STORE, x86.STORES, x86.STOREUPS, x86.KSTORE)
	case x86.MOVI:
		if in.Imm == 0 && !readsFlags(rest) {
			*in = x86.I(x86.XOR, 4, in.Regs[0], in.Regs[0], in.Regs[0])
		}
	case x86.CALL, x86.CALLM:
		if in.Cond == afterClearing {
			t.clearUpper()
		}
	case same:
		return
	case sum:
		t.placeSum(in)
	case setLowByte:
		in.Op = x86.SETCC
	case merging, maskedCompare:
		in.Op, in.Imm = asm.Opcode(in.Imm>>8), in.Imm&0xFF
	case gather, scatter:
		t.encodeScattered(in)
		return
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

// placeSum turns a sum into a real instruction.
func (t *target) placeSum(in *asm.Inst) {
	switch d, a, b := in.Regs[0], in.Regs[1], in.Regs[2]; {
	case d == a:
		in.Op = x86.ADD
	case d == b:
		*in = x86.I(x86.ADD, in.Size, d, d, a)
	case b != asm.NoReg:
		*in = x86.I(x86.LEA, in.Size, d).WithMem(asm.Mem{Kind: asm.MemBase, Base: a, Index: b})
	default:
		t.asm.Emit(x86.I(x86.MOV, in.Size, d).WithMem(in.Mem))
		*in = x86.I(x86.ADD, in.Size, d, d, a)
	}
}

// byClass picks the opcode that moves the first operand of in.
func byClass(in *asm.Inst, integer, scalar, vector, mask asm.Opcode) asm.Opcode {
	switch {
	case in.Regs[0] < x86.X0:
		return integer
	case in.Regs[0] >= x86.K0:
		return mask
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
		case x86.CMOV, setLowByte, asm.Branch:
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
