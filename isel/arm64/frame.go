package arm64

import (
	"slices"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir/ints"
)

const (
	pageSize = 4096
	// unprobed is the most that a frame may grow unseen. A callee's first store may be
	// below all the registers that it saves, and must still be within a page.
	unprobed   = pageSize - 256
	recordSize = 16
)

// A save is one or two registers of a class, at an offset among the saved registers.
type save struct {
	first, second asm.Reg
	offset        int32
}

func (s save) size() int32 {
	if s.second == asm.NoReg {
		return 8
	}
	return 16
}

// Prologue implements isel.Encoder. It has one shape, and the epilogue undoes it in reverse:
//
//	ldr x17, [x27]; cmp sp, x17; b.lo trap    in guarded code
//	sub sp, sp, TailRoom
//	stp each pair of saved registers          the first lowers sp for them all
//	stp x29, x30; add x29, sp                 above those, unless it is a leaf with a small frame
//	sub sp, sp, size
func (t *target) Prologue() {
	f := &t.Frame
	t.planSaves()
	f.Depth, f.PointerAt = f.Size()+t.saveSize+f.TailRoom, f.Size()+t.saveSize-recordSize
	f.ShortEpilogue = len(t.saves)+int(min(f.Size(), 1)) <= 1

	if margin, trap, ok := t.EntryCheck(); margin > 0 && ok {
		t.asm.Emit(asm.I(a64.ADDI, 8, scratch, a64.SP).WithImm(int64(-margin)))
		t.checkLimit(scratch, trap)
	} else if ok {
		t.checkLimit(a64.SP, trap)
	}
	t.growFrame(f.TailRoom)
	t.saveRegisters(t.saves, t.saveSize)
	t.growFrame(f.Size())
}

func (t *target) planSaves() {
	f := &t.Frame
	t.saves, t.saveSize = t.saves[:0], 0
	for _, class := range [...]asm.RegSet{a64.VectorRegs, a64.IntRegs} {
		for left := f.Saved & class; left != 0; {
			s := save{left.First(), (left & (left - 1)).First(), t.saveSize}
			left &^= s.first.Set() | s.second.Set()
			t.saves, t.saveSize = append(t.saves, s), t.saveSize+s.size()
		}
	}
	t.saveSize = ints.AlignUp(t.saveSize, 16)
	if t.hasRecord = f.Calls || f.Dynamic || f.Size() > unprobed; t.hasRecord {
		t.saves, t.saveSize = append(t.saves, save{a64.FP, a64.LR, t.saveSize}), t.saveSize+recordSize
	}
}

// transfer returns the Spill or Reload of s as a real instruction.
func (s save) transfer(op asm.Opcode) asm.Inst {
	in := asm.I(op, 8, s.first, s.second).WithMem(asm.At(a64.SP, s.offset))
	if in.Op = realOpcode(&in); s.second != asm.NoReg {
		in.Op = pairOpcode(in.Op)
	}
	return in
}

func (t *target) saveRegisters(saves []save, size int32) {
	for _, s := range saves {
		if in := s.transfer(asm.Spill); s.offset == 0 {
			t.asm.Emit(in.WithMem(asm.At(a64.SP, -size)).WithCond(a64.PreIndex))
			t.Unwind.Lowered(size)
		} else {
			t.asm.Emit(in)
		}
		if t.Unwind.Saved(s.first, s.offset); s.second != asm.NoReg {
			t.Unwind.Saved(s.second, s.offset+8)
		}
		if s.first == a64.FP {
			t.asm.Emit(asm.I(a64.ADDI, 8, a64.FP, a64.SP).WithImm(int64(s.offset)))
			t.Unwind.From(a64.FP, s.offset)
		}
	}
}

// epilogue leaves the stack pointer shift bytes above where it was on entry.
func (t *target) epilogue(shift int32) {
	f := &t.Frame
	if f.Dynamic || f.Size() > unprobed {
		t.asm.Emit(asm.I(a64.ADDI, 8, a64.SP, a64.FP).WithImm(int64(recordSize - t.saveSize)))
		t.Unwind.Lowered(-f.Size())
	} else {
		t.lowerStack(-f.Size())
	}
	if t.hasRecord {
		t.Unwind.From(a64.SP, 0)
	}
	for _, s := range slices.Backward(t.saves) {
		if in := s.transfer(asm.Reload); s.offset == 0 {
			t.asm.Emit(in.WithMem(asm.At(a64.SP, t.saveSize)).WithCond(a64.PostIndex))
			t.Unwind.Lowered(-t.saveSize)
		} else {
			t.asm.Emit(in)
		}
		if t.Unwind.Restored(s.first); s.second != asm.NoReg {
			t.Unwind.Restored(s.second)
		}
	}
	t.lowerStack(-f.TailRoom - shift)
}

// Leave implements isel.Encoder.
func (t *target) Leave() {
	t.epilogue(t.Frame.Popped)
	t.asm.Emit(asm.I(a64.RET, 0))
}

// TailCall implements isel.Encoder.
func (t *target) TailCall(callee asm.Mem, shift int32) {
	if t.epilogue(shift); callee.Kind == asm.NoMem {
		t.asm.Emit(asm.I(a64.BR, 8, tailPointer))
	} else {
		t.asm.Emit(asm.I(a64.B, 0).WithMem(callee))
	}
}

// Trap implements isel.Encoder. The call overwrites x30, so it needs a frame record.
func (t *target) Trap(inFrame bool) {
	if !inFrame || !t.hasRecord {
		t.saveRegisters([]save{{a64.FP, a64.LR, 0}}, recordSize)
	}
	t.asm.Emit(asm.I(a64.LDR, 8, scratch).WithMem(asm.At(context, asm.ContextTrap)))
	t.asm.Emit(asm.I(a64.BLR, 8, scratch))
}

// Record implements isel.Encoder.
func (t *target) Record(fault asm.Fault, file asm.Mem) {
	t.asm.Emit(asm.I(a64.MOVI, 8, scratch).WithImm(int64(fault)))
	t.asm.Emit(asm.I(a64.STR, 8, scratch).WithMem(asm.At(context, asm.ContextFault)))
	t.asm.Emit(asm.I(a64.ADR, 8, scratch).WithMem(file))
	t.asm.Emit(asm.I(a64.STR, 8, scratch).WithMem(asm.At(context, asm.ContextFile)))
}

// lowerStack moves the stack pointer in one instruction, so that one unwind step can follow it.
func (t *target) lowerStack(bytes int32) {
	switch n := int64(-bytes); {
	case n == 0:
	case a64.IsArithmetic(n):
		t.asm.Emit(asm.I(a64.ADDI, 8, a64.SP, a64.SP).WithImm(n))
	default:
		t.asm.Emit(asm.I(a64.MOVI, 8, scratch).WithImm(n))
		t.asm.Emit(asm.I(a64.ADDX, 8, a64.SP, a64.SP, scratch).WithImm(a64.UXTX))
	}
	t.Unwind.Lowered(bytes)
}

func (t *target) growFrame(bytes int32) {
	if bytes <= unprobed || t.Guarded {
		t.lowerStack(bytes)
		return
	}
	t.asm.Emit(asm.I(a64.ADDI, 8, scratch, a64.SP).WithImm(int64(-bytes)))
	t.Unwind.Probing(scratch, bytes, func() { t.probeDownTo(scratch) })
}

// probeDownTo lowers the stack pointer to reg. It touches each page on the way, so
// that it cannot step over the guard page at the end of the stack.
func (t *target) probeDownTo(reg asm.Reg) {
	touch := asm.I(a64.LDR, 8, a64.ZR).WithMem(asm.At(a64.SP, 0))
	loop := t.asm.NewLabel()
	t.asm.Bind(loop)
	t.asm.Emit(touch)
	t.asm.Emit(asm.I(a64.ADDI, 8, a64.SP, a64.SP).WithImm(-pageSize))
	t.asm.Emit(asm.I(a64.CMPX, 8, a64.SP, reg).WithImm(a64.UXTX))
	t.asm.Branch(a64.HI, loop)
	t.asm.Emit(asm.I(a64.MOV, 8, a64.SP, reg))
	t.asm.Emit(touch)
}

// growStack allocates size bytes, a multiple of 16, above the outgoing arguments.
func (t *target) growStack(result, size asm.Reg) {
	t.asm.Emit(asm.I(a64.SUBSX, 8, result, a64.SP, size).WithImm(a64.UXTX))
	// A size beyond the address space must fault too, not wrap around.
	t.asm.Emit(asm.I(a64.CSEL, 8, result, result, a64.ZR).WithCond(a64.HS))
	if t.Guarded {
		t.checkLimit(result, t.OverflowLabel())
		t.asm.Emit(asm.I(a64.MOV, 8, a64.SP, result))
	} else {
		t.probeDownTo(result)
	}
	if t.Frame.Outgoing != 0 {
		t.asm.Emit(asm.I(a64.ADDI, 8, result, result).WithImm(int64(t.Frame.Outgoing)))
	}
}

func (t *target) checkLimit(reg asm.Reg, trap asm.Label) {
	t.asm.Emit(asm.I(a64.LDR, 8, a64.X17).WithMem(asm.At(context, t.LimitOffset())))
	t.asm.Emit(asm.I(a64.CMPX, 8, reg, a64.X17).WithImm(a64.UXTX))
	t.asm.Branch(a64.LO, trap)
}
