package isel

import "github.com/ksc/ksc/asm"

// Unwinder turns what the code does to the stack into unwind steps. Each method
// describes the instruction that has just been encoded.
//
// A tail call may move the arguments and the return address, but not the place where
// the stack pointer ends up. So that is the frame address, and it holds for the callee too.
type Unwinder struct {
	buffer     *asm.Buffer
	convention *Convention
	rules
}

type rules struct {
	base   asm.Reg // What the frame address is found from.
	height int32   // From the stack pointer up to the frame address.
}

func (u *Unwinder) start(popped int32) {
	u.rules = rules{base: u.convention.StackPointer}
	if u.convention.PushesReturnAddress {
		u.height = stackWord
	}
	if u.Lowered(popped); popped != 0 {
		u.returnAt(-popped)
	}
}

func (u *Unwinder) step(kind asm.UnwindKind, reg asm.Reg, value int32) {
	u.buffer.Unwind(kind, u.convention.DWARFNumber(reg), value)
}

// Lowered notes that the stack pointer has gone down by some bytes, or up if they are negative.
func (u *Unwinder) Lowered(bytes int32) {
	if u.height += bytes; bytes != 0 && u.base == u.convention.StackPointer {
		u.step(asm.FrameAt, u.base, u.height)
	}
}

// From finds the frame from reg, which is now offset bytes above the stack pointer.
func (u *Unwinder) From(reg asm.Reg, offset int32) {
	u.base = reg
	u.step(asm.FrameAt, reg, u.height-offset)
}

// Probing runs code that takes the stack pointer, by stages, down to reg: bytes below where it is.
func (u *Unwinder) Probing(reg asm.Reg, bytes int32, code func()) {
	sp := u.convention.StackPointer
	if u.base == sp {
		u.From(reg, -bytes)
		defer u.From(sp, 0)
	}
	code()
	u.height += bytes
}

// Saved notes that the caller's reg is offset bytes above the stack pointer.
func (u *Unwinder) Saved(reg asm.Reg, offset int32) { u.step(asm.SavedAt, reg, offset-u.height) }

// Restored notes that reg is the caller's again.
func (u *Unwinder) Restored(reg asm.Reg) { u.step(asm.Restored, reg, 0) }

// ReturnIn notes that the return address is in reg.
func (u *Unwinder) ReturnIn(reg asm.Reg) {
	u.step(asm.SavedIn, u.convention.ReturnAddress, int32(u.convention.DWARFNumber(reg)))
}

// returnAt notes that a return address on the stack ends offset bytes above the frame address.
func (u *Unwinder) returnAt(offset int32) {
	if u.convention.PushesReturnAddress {
		u.step(asm.SavedAt, u.convention.ReturnAddress, offset-stackWord)
	}
}

func (u *Unwinder) remember() rules {
	u.buffer.Unwind(asm.Remember, 0, 0)
	return u.rules
}

func (u *Unwinder) recall(r rules) {
	u.buffer.Unwind(asm.Recall, 0, 0)
	u.rules = r
}
