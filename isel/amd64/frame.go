package amd64

import (
	"math"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
)

const (
	pageSize = 4096
	// smallFrame is how far guarded code may go below the limit without looking.
	smallFrame = 256
)

// The prologue has one shape, and the epilogue undoes it in reverse:
//
//	cmp rsp, [r15]; jb trap      in guarded code
//	sub rsp, TailRoom
//	push rbp; mov rbp, rsp       in a dynamic frame
//	push each saved register
//	sub rsp, size
func (t *target) prologue() {
	f := &t.Frame
	above := 8 + f.TailRoom + 8*int32(f.Saved.Len()) // From the return address down.
	if f.Dynamic {
		above += 8
	}
	t.size = f.Outgoing + f.Spills + f.Locals
	if t.size > 0 || f.Calls || f.Dynamic {
		t.size += above % 16
	}
	t.depth = t.size + above

	switch {
	case !t.Guarded:
	case t.depth > smallFrame:
		t.asm.Emit(x86.I(x86.LEA, 8, scratch).WithMem(asm.At(x86.RSP, -t.depth)))
		t.checkLimit(scratch)
	case f.Calls || f.TailCalls:
		t.checkLimit(x86.RSP)
	}
	t.growFrame(f.TailRoom)
	if f.Dynamic {
		t.asm.Emit(x86.I(x86.PUSH, 8, x86.RBP))
		t.asm.Emit(x86.I(x86.MOV, 8, x86.RBP, x86.RSP))
	}
	for reg := range f.Saved.All() {
		t.asm.Emit(x86.I(x86.PUSH, 8, reg))
	}
	t.growFrame(t.size)
}

// epilogue leaves the stack pointer shift bytes above where it was on entry.
func (t *target) epilogue(shift int32) {
	f := &t.Frame
	if f.Dynamic {
		t.asm.Emit(x86.I(x86.LEA, 8, x86.RSP).WithMem(asm.At(x86.RBP, -8*int32(f.Saved.Len()))))
	} else {
		t.moveStack(x86.ADDI, t.size)
	}
	for reg := x86.R15; f.Saved != 0 && reg >= x86.RBX; reg-- {
		if f.Saved.Has(reg) {
			t.asm.Emit(x86.I(x86.POP, 8, reg))
		}
	}
	if f.Dynamic {
		t.asm.Emit(x86.I(x86.POP, 8, x86.RBP))
	}
	t.moveStack(x86.ADDI, f.TailRoom+shift)
}

func (t *target) leave() {
	t.epilogue(0)
	switch popped := t.Frame.Popped; {
	case popped > math.MaxUint16:
		t.asm.Emit(x86.I(x86.POP, 8, scratch))
		t.moveStack(x86.ADDI, popped)
		t.asm.Emit(x86.I(x86.PUSH, 8, scratch))
		fallthrough
	case popped == 0:
		t.asm.Emit(x86.I(x86.RET, 0))
	default:
		t.asm.Emit(x86.I(x86.RETI, 0).WithImm(int64(popped)))
	}
}

func (t *target) moveStack(op asm.Opcode, bytes int32) {
	if bytes != 0 {
		t.asm.Emit(x86.I(op, 8, x86.RSP, x86.RSP).WithImm(int64(bytes)))
	}
}

func (t *target) growFrame(bytes int32) {
	if bytes < pageSize || t.Guarded {
		t.moveStack(x86.SUBI, bytes)
		return
	}
	t.asm.Emit(x86.I(x86.LEA, 8, scratch).WithMem(asm.At(x86.RSP, -bytes)))
	t.probeDownTo(scratch)
}

// probeDownTo lowers the stack pointer to reg. It touches each page on the way, so
// that it cannot step over the guard page at the end of the stack.
func (t *target) probeDownTo(reg asm.Reg) {
	touch := x86.I(x86.TEST, 8, x86.RSP).WithMem(asm.At(x86.RSP, 0))
	loop := t.asm.NewLabel()
	t.asm.Bind(loop)
	t.asm.Emit(touch)
	t.moveStack(x86.SUBI, pageSize)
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
		t.asm.Branch(x86.Below, t.trap)
		t.checkLimit(result)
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

func (t *target) checkLimit(reg asm.Reg) {
	t.asm.Emit(x86.I(x86.CMP, 8, reg).WithMem(asm.At(context, asm.ContextLimit)))
	t.asm.Branch(x86.Below, t.trap)
	t.trapUsed = true
}

// locate turns an address in the frame into one relative to a register.
func (t *target) locate(m *asm.Mem) {
	f := &t.Frame
	switch m.Kind {
	case asm.MemSpill:
		m.Disp += f.Outgoing
	case asm.MemLocal:
		m.Disp += f.Outgoing + f.Spills
	case asm.MemIncoming:
		m.Disp += t.depth
	}
	m.Kind, m.Base = asm.MemBase, x86.RSP
	if f.Dynamic {
		m.Base, m.Disp = x86.RBP, m.Disp-t.size-8*int32(f.Saved.Len())
	}
}
