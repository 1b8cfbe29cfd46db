package amd64

import (
	"math"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
)

const pageSize = 4096

// Prologue implements isel.Encoder. It has one shape, and the epilogue undoes it in reverse:
//
//	cmp rsp, [r15]; jb trap      in guarded code
//	sub rsp, TailRoom
//	push rbp; mov rbp, rsp       in a dynamic frame
//	push each saved register
//	sub rsp, size
func (t *target) Prologue() {
	f := &t.Frame
	saved := 8 * int32(f.Saved.Len())
	above := 8 + f.TailRoom + saved // From the return address down.
	if f.Dynamic {
		above += 8
	}
	t.size = f.Size()
	if t.size > 0 || f.Calls || f.Dynamic {
		t.size += above % 16
	}
	f.Depth, f.PointerAt, f.ShortEpilogue = t.size+above, t.size+saved, f.Saved.Len() <= 1

	if margin, trap, ok := t.EntryCheck(); margin > 0 && ok {
		t.asm.Emit(x86.I(x86.LEA, 8, scratch).WithMem(asm.At(x86.RSP, -margin)))
		t.checkLimit(scratch, trap)
	} else if ok {
		t.checkLimit(x86.RSP, trap)
	}
	t.growFrame(f.TailRoom)
	if f.Dynamic {
		t.push(x86.RBP, x86.RBP)
		t.asm.Emit(x86.I(x86.MOV, 8, x86.RBP, x86.RSP))
		t.Unwind.From(x86.RBP, 0)
	}
	for reg := range f.Saved.All() {
		t.push(reg, reg)
	}
	t.growFrame(t.size)
}

// push saves reg, which holds what the caller knows as original.
func (t *target) push(reg, original asm.Reg) {
	t.asm.Emit(x86.I(x86.PUSH, 8, reg))
	t.Unwind.Lowered(8)
	t.Unwind.Saved(original, 0)
}

func (t *target) pop(reg asm.Reg) {
	t.asm.Emit(x86.I(x86.POP, 8, reg))
	t.Unwind.Lowered(-8)
}

// epilogue leaves the stack pointer shift bytes above where it was on entry.
func (t *target) epilogue(shift int32) {
	f := &t.Frame
	if !f.LeavesWide {
		t.clearUpper()
	}
	if f.Dynamic {
		t.asm.Emit(x86.I(x86.LEA, 8, x86.RSP).WithMem(asm.At(x86.RBP, t.size-f.PointerAt)))
		t.Unwind.Lowered(-t.size)
	} else {
		t.lowerStack(-t.size)
	}
	for reg := x86.R15; f.Saved != 0 && reg >= x86.RBX; reg-- {
		if f.Saved.Has(reg) {
			t.pop(reg)
			t.Unwind.Restored(reg)
		}
	}
	if f.Dynamic {
		t.pop(x86.RBP)
		t.Unwind.From(x86.RSP, 0)
		t.Unwind.Restored(x86.RBP)
	}
	t.lowerStack(-f.TailRoom - shift)
}

// Leave implements isel.Encoder.
func (t *target) Leave() {
	t.epilogue(0)
	switch popped := t.Frame.Popped; {
	case popped > math.MaxUint16:
		t.pop(scratch)
		t.Unwind.ReturnIn(scratch)
		t.lowerStack(-popped)
		t.push(scratch, returnAddress)
		fallthrough
	case popped == 0:
		t.asm.Emit(x86.I(x86.RET, 0))
	default:
		t.asm.Emit(x86.I(x86.RETI, 0).WithImm(int64(popped)))
	}
}

// TailCall implements isel.Encoder.
func (t *target) TailCall(callee asm.Mem, shift int32) {
	if t.epilogue(shift); callee.Kind == asm.NoMem {
		t.asm.Emit(x86.I(x86.JMPM, 8, scratch))
	} else {
		t.asm.Emit(x86.I(x86.JMP, 0).WithMem(callee))
	}
}

// Trap implements isel.Encoder.
func (t *target) Trap(bool) {
	t.clearUpper()
	t.asm.Emit(x86.I(x86.CALLM, 8).WithMem(asm.At(context, asm.ContextTrap)))
}

// Record implements isel.Encoder.
func (t *target) Record(fault asm.Fault, file asm.Mem) {
	t.asm.Emit(x86.I(x86.MOVI, 8, scratch).WithImm(int64(fault)))
	t.asm.Emit(x86.I(x86.STORE, 8, scratch).WithMem(asm.At(context, asm.ContextFault)))
	t.asm.Emit(x86.I(x86.LEA, 8, scratch).WithMem(file))
	t.asm.Emit(x86.I(x86.STORE, 8, scratch).WithMem(asm.At(context, asm.ContextFile)))
}

func (t *target) lowerStack(bytes int32) {
	if bytes > 0 {
		t.asm.Emit(x86.I(x86.SUBI, 8, x86.RSP, x86.RSP).WithImm(int64(bytes)))
	} else if bytes < 0 {
		t.asm.Emit(x86.I(x86.ADDI, 8, x86.RSP, x86.RSP).WithImm(int64(-bytes)))
	}
	t.Unwind.Lowered(bytes)
}

func (t *target) growFrame(bytes int32) {
	if bytes < pageSize || t.Guarded {
		t.lowerStack(bytes)
		return
	}
	t.asm.Emit(x86.I(x86.LEA, 8, scratch).WithMem(asm.At(x86.RSP, -bytes)))
	t.Unwind.Probing(scratch, bytes, func() { t.probeDownTo(scratch) })
}

// probeDownTo lowers the stack pointer to reg. It touches each page on the way, so
// that it cannot step over the guard page at the end of the stack.
func (t *target) probeDownTo(reg asm.Reg) {
	touch := x86.I(x86.TEST, 8, x86.RSP).WithMem(asm.At(x86.RSP, 0))
	loop := t.asm.NewLabel()
	t.asm.Bind(loop)
	t.asm.Emit(touch)
	t.asm.Emit(x86.I(x86.SUBI, 8, x86.RSP, x86.RSP).WithImm(pageSize))
	t.asm.Emit(x86.I(x86.CMP, 8, x86.RSP, reg))
	t.asm.Branch(x86.Above, loop)
	t.asm.Emit(x86.I(x86.MOV, 8, x86.RSP, reg))
	t.asm.Emit(touch)
}

// growStack allocates size bytes, a multiple of 16, above the outgoing arguments.
func (t *target) growStack(result, size asm.Reg) {
	t.asm.Emit(x86.I(x86.MOV, 8, result, x86.RSP))
	t.asm.Emit(x86.I(x86.SUB, 8, result, result, size))
	if t.Guarded {
		t.asm.Branch(x86.Below, t.OverflowLabel())
		t.checkLimit(result, t.OverflowLabel())
		t.asm.Emit(x86.I(x86.MOV, 8, x86.RSP, result))
	} else {
		// A size beyond the address space must fault too, not wrap around.
		fits := t.asm.NewLabel()
		t.asm.Branch(x86.AboveEqual, fits)
		t.asm.Emit(x86.I(x86.MOVI, 4, result))
		t.asm.Bind(fits)
		t.probeDownTo(result)
	}
	t.asm.Emit(x86.I(x86.LEA, 8, result).WithMem(asm.At(x86.RSP, t.Frame.Outgoing)))
}

func (t *target) checkLimit(reg asm.Reg, trap asm.Label) {
	t.asm.Emit(x86.I(x86.CMP, 8, reg).WithMem(asm.At(context, t.LimitOffset())))
	t.asm.Branch(x86.Below, trap)
}
