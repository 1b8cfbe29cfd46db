package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/isel"
)

// The pseudo-instructions, which are expanded once the frame is known.
const (
	// branchOp takes its first edge if Cond holds, else its second.
	branchOp = x86.NumOpcodes + iota
	returnOp
	// tailCallOp jumps to the symbol or label in Mem, or else to the scratch register.
	// Mem.Disp is how far the return address has moved up.
	tailCallOp
	// unpopOp takes back the Imm bytes that a callee has popped.
	unpopOp
	// pollOp traps if the stack limit has been raised.
	pollOp
	// growStackOp sets Regs[0] to Regs[1] new bytes of stack.
	growStackOp
	numOpcodes
)

func forms(vex bool) []asm.Form {
	all := append(x86.Forms(vex), make([]asm.Form, numOpcodes-x86.NumOpcodes)...)
	all[returnOp].Traits = asm.ReadsImm
	all[tailCallOp].Traits = asm.ReadsImm
	all[growStackOp].Roles = [4]asm.Role{asm.Def | asm.Early, asm.Use}
	return all
}

// Two conditions on floats need both the zero flag and the parity flag. As with the
// processor's own, c^1 is the opposite of c.
const (
	orderedEqual asm.Cond = x86.Always + 2 + iota
	unorderedOrUnequal
)

const loopAlign = 32

// Encode implements isel.Target.
func (t *target) Encode(name string, blocks []isel.Placed) *asm.Symbol {
	t.trap, t.trapUsed = t.asm.NewLabel(), false
	t.exit = t.trap // No jump leads there.
	for i := range blocks {
		if blocks[i].Code[0].Op == returnOp && t.Frame.Saved.Len() <= 1 {
			t.exit = blocks[i].Label
		}
	}
	t.prologue()
	for i := range blocks {
		b := &blocks[i]
		if b.InnerLoop {
			t.asm.Align(loopAlign)
		}
		t.asm.Bind(b.Label)
		for i := range b.Code {
			t.encode(b, i)
		}
	}
	if t.trapUsed {
		t.asm.Bind(t.trap)
		t.asm.Emit(x86.I(x86.CALLM, 8).WithMem(asm.At(context, asm.ContextTrap)))
	}
	return t.asm.Finish(name)
}

func (t *target) encode(b *isel.Placed, i int) {
	in := &b.Code[i]
	if in.Op == asm.Remat {
		dst := in.Regs[0]
		*in = *t.Func.ConstDef(asm.Reg(in.Imm))
		in.Regs[0] = dst
	}
	if in.Mem.Kind >= asm.MemSpill {
		t.locate(&in.Mem)
	}
	switch in.Op {
	case asm.Copy:
		in.Op = byClass(in, x86.MOV, x86.MOVAPS, x86.MOVAPS)
	case asm.Reload:
		in.Op = byClass(in, x86.MOV, x86.MOVS, x86.MOVUPS)
	case asm.Spill:
		in.Op = byClass(in, x86.STORE, x86.STORES, x86.STOREUPS)
	case x86.MOVI:
		if in.Imm == 0 && !readsFlags(b.Code[i+1:]) {
			*in = x86.I(x86.XOR, 4, in.Regs[0], in.Regs[0], in.Regs[0])
		}
	case asm.Jump:
		t.jump(b, b.Targets[0])
		return
	}
	if in.Op < x86.NumOpcodes {
		t.asm.Encode(in)
	} else {
		t.expand(b, in)
	}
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
		case x86.CMOV, x86.SETCC, branchOp:
			return true
		default:
			return false
		}
	}
	return true
}

func (t *target) expand(b *isel.Placed, in *asm.Inst) {
	switch in.Op {
	case branchOp:
		t.branch(b, in.Cond)
	case returnOp:
		t.leave()
	case tailCallOp:
		t.epilogue(in.Mem.Disp)
		if in.Mem.Disp = 0; in.Mem.Kind == asm.NoMem {
			t.asm.Emit(x86.I(x86.JMPM, 8, scratch))
		} else {
			t.asm.Emit(x86.I(x86.JMP, 0).WithMem(in.Mem))
		}
	case unpopOp:
		t.moveStack(x86.SUBI, int32(in.Imm))
	case pollOp:
		t.checkLimit(x86.RSP)
	case growStackOp:
		t.growStack(in.Regs[0], in.Regs[1])
	}
}

func (t *target) jump(b *isel.Placed, to asm.Label) {
	switch to {
	case b.Next:
	case t.exit:
		t.leave()
	default:
		t.asm.Branch(x86.Always, to)
	}
}

func (t *target) branch(b *isel.Placed, cond asm.Cond) {
	yes, no := b.Targets[0], b.Targets[1]
	if yes == b.Next || no != b.Next && no <= b.Label {
		yes, no, cond = no, yes, cond^1
	}
	switch {
	case yes == no:
	case cond == orderedEqual:
		t.asm.Branch(x86.Parity, no)
		t.asm.Branch(x86.Equal, yes)
	case cond == unorderedOrUnequal:
		t.asm.Branch(x86.NotEqual, yes)
		t.asm.Branch(x86.Parity, yes)
	default:
		t.asm.Branch(cond, yes)
	}
	t.jump(b, no)
}
