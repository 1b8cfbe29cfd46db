package engine

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
)

// The System V convention, and the register that guarded code leaves alone.
var (
	intArgsAMD64   = [...]asm.Reg{amd64.RDI, amd64.RSI, amd64.RDX, amd64.RCX, amd64.R8, amd64.R9}
	preservedAMD64 = [...]asm.Reg{amd64.RBX, amd64.RBP, amd64.R12, amd64.R13, amd64.R14, amd64.R15}
)

const contextAMD64 = amd64.R15

// gatesAMD64 is a [gateAssembler] that keeps the status in eax.
type gatesAMD64 struct{ amd64.Assembler }

// onFrame emits an instruction whose memory operand is a word of the frame.
func (a *gatesAMD64) onFrame(op asm.Opcode, offset uintptr, regs ...asm.Reg) {
	a.Emit(asm.I(op, wordSize, regs...).WithMem(asm.At(contextAMD64, int32(offset))))
}

func (a *gatesAMD64) move(d direction, offset uintptr, r asm.Reg) {
	ops := [...]asm.Opcode{fromFrame: amd64.MOV, toFrame: amd64.STORE}
	if r >= amd64.X0 {
		ops = [...]asm.Opcode{fromFrame: amd64.MOVS, toFrame: amd64.STORES}
	}
	a.onFrame(ops[d], offset, r)
}

func (a *gatesAMD64) setEAX(value int) { a.Emit(asm.I(amd64.MOVI, 4, amd64.RAX).WithImm(int64(value))) }

func (a *gatesAMD64) setStatus(why status) { a.setEAX(int(why)) }

func (a *gatesAMD64) moveArgs(d direction) {
	for i, r := range intArgsAMD64 {
		a.move(d, frameInts+uintptr(i)*wordSize, r)
	}
	for i := range len(registers{}.floats) {
		a.move(d, frameFloats+uintptr(i)*wordSize, amd64.X0+asm.Reg(i))
	}
}

func (a *gatesAMD64) moveResults(d direction) {
	a.move(d, frameIntResult, amd64.RAX)
	a.move(d, frameFloatResult, amd64.X0)
}

func (a *gatesAMD64) keepException() {
	a.move(toFrame, frameException, amd64.RAX)
	a.move(toFrame, frameSelector, amd64.RDX)
}

func (a *gatesAMD64) save() {
	for _, r := range preservedAMD64 {
		a.Emit(asm.I(amd64.PUSH, wordSize, r))
	}
}

func (a *gatesAMD64) restoreAndReturn() {
	for _, r := range slices.Backward(preservedAMD64[:]) {
		a.Emit(asm.I(amd64.POP, wordSize, r))
	}
	a.justReturn()
}

func (a *gatesAMD64) justReturn() { a.Emit(asm.I(amd64.RET, 0)) }

func (a *gatesAMD64) toNative() {
	a.save()
	a.Emit(asm.I(amd64.MOV, wordSize, contextAMD64).WithMem(asm.At(intArgsAMD64[0], 0)))
	a.move(toFrame, frameCall, intArgsAMD64[0])
	a.move(toFrame, frameHostSP, amd64.RSP)
	a.move(fromFrame, frameNativeSP, amd64.RSP)
}

func (a *gatesAMD64) suspend() {
	a.save()
	a.move(toFrame, frameNativeSP, amd64.RSP)
}

func (a *gatesAMD64) toHost() {
	a.move(fromFrame, frameHostSP, amd64.RSP)
	a.restoreAndReturn()
}

func (a *gatesAMD64) callTarget() {
	a.setEAX(len(registers{}.floats)) // A variadic function needs a bound on the vector registers in use.
	a.onFrame(amd64.CALLM, frameTarget)
}

func (a *gatesAMD64) callAdapter() {
	a.Emit(asm.I(amd64.CALLM, wordSize).WithMem(asm.At(intArgsAMD64[0], int32(callAdapter))))
}

func (a *gatesAMD64) jumpToCallOut() { a.onFrame(amd64.JMPM, frameCallOut) }

func (a *gatesAMD64) jumpThroughDoor() {
	a.Emit(asm.I(amd64.MOV, wordSize, amd64.RAX).WithMem(asm.At(intArgsAMD64[0], int32(callDoor))))
	a.Emit(asm.I(amd64.JMPM, wordSize).WithMem(asm.At(amd64.RAX, 0)))
}

func (a *gatesAMD64) refuse(why status) {
	a.setStatus(why)
	a.justReturn()
}

// callbackAMD64 holds the callback in its gate. Like r10, it passes nothing, and is not preserved.
const callbackAMD64 = amd64.R11

func (a *gatesAMD64) set(r asm.Reg, value uint64) {
	a.Emit(asm.I(amd64.MOVI, wordSize, r).WithImm(int64(value)))
}

func (a *gatesAMD64) stub(callback uint64) {
	a.set(callbackAMD64, callback)
	a.Emit(asm.I(amd64.JMPM, wordSize).WithMem(asm.At(callbackAMD64, 0)))
}

func (a *gatesAMD64) callC(function uint64, args ...uint64) {
	a.Emit(asm.I(amd64.ANDI, wordSize, amd64.RSP, amd64.RSP).WithImm(-stackAlign))
	for i, arg := range args {
		a.set(intArgsAMD64[i], arg)
	}
	a.set(amd64.RAX, function)
	a.Emit(asm.I(amd64.CALLM, wordSize, amd64.RAX))
}

func (a *gatesAMD64) callBack(outside uint64) {
	const x, sp, fp = amd64.R10, amd64.RSP, amd64.RBP
	const dwarfFP, dwarfSP, dwarfContext = 6, 7, 15
	word := func(op asm.Opcode, regs ...asm.Reg) asm.Inst { return asm.I(op, wordSize, regs...) }
	field := func(offset int32) asm.Mem { return asm.At(callbackAMD64, offset) }
	found, hasFrame, isOutside, differs, next, copied := a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel()

	a.Emit(word(amd64.MOV, x, sp))
	a.Emit(word(amd64.SHRI, x, x).WithImm(cellShift))
	a.Emit(word(amd64.SHLI, x, x).WithImm(3))
	a.Emit(word(amd64.ADD, x, x).WithMem(field(callbackFrames)))
	for range cellsPerStack {
		a.Emit(word(amd64.CMP, sp).WithMem(asm.At(x, 0)))
		a.Branch(amd64.Below, found)
		a.Emit(word(amd64.ADDI, x, x).WithImm(wordSize))
	}
	a.Bind(found)
	a.Emit(word(amd64.MOV, x).WithMem(asm.At(x, 0)))
	a.Emit(word(amd64.SUB, x, x, sp))
	a.Emit(word(amd64.CMPI, x).WithImm(frameOffset))
	a.Branch(amd64.AboveEqual, isOutside)
	a.Emit(word(amd64.ADD, x, x, sp))
	a.Bind(hasFrame)
	a.Emit(word(amd64.CMP, x, contextAMD64))
	a.Branch(amd64.NotEqual, differs)
	a.Emit(word(amd64.JMPM).WithMem(field(callbackFunction)))

	a.Bind(isOutside)
	a.Emit(word(amd64.STOREI).WithMem(field(callbackRanOutside)).WithImm(1))
	a.set(x, outside)
	a.Branch(amd64.Always, hasFrame)

	const args = 2 * wordSize // Above the frame pointer.
	a.Bind(differs)
	a.Emit(word(amd64.PUSH, fp))
	a.Unwind(asm.FrameAt, dwarfSP, args)
	a.Unwind(asm.SavedAt, dwarfFP, -args)
	a.Emit(word(amd64.MOV, fp, sp))
	a.Unwind(asm.FrameAt, dwarfFP, args)
	a.Emit(word(amd64.PUSH, contextAMD64))
	a.Unwind(asm.SavedAt, dwarfContext, -args-wordSize)
	a.Emit(word(amd64.MOV, contextAMD64, x))
	a.Emit(word(amd64.LEA, x).WithMem(asm.At(fp, args)))
	a.Emit(word(amd64.SUB, x, x).WithMem(field(callbackRoom)))
	a.Emit(word(amd64.MOV, sp, x))
	a.Emit(word(amd64.MOV, x).WithMem(field(callbackArgs)))
	a.Bind(next)
	a.Emit(word(amd64.SUBI, x, x).WithImm(wordSize))
	a.Branch(amd64.Below, copied)
	a.Emit(word(amd64.MOVS, amd64.X8).WithMem(asm.Mem{Kind: asm.MemBase, Base: fp, Index: x, Disp: args}))
	a.Emit(word(amd64.STORES, amd64.X8).WithMem(asm.Mem{Kind: asm.MemBase, Base: sp, Index: x}))
	a.Branch(amd64.Always, next)
	a.Bind(copied)
	a.Emit(word(amd64.CALLM).WithMem(field(callbackFunction)))
	a.Emit(word(amd64.MOV, contextAMD64).WithMem(asm.At(fp, -wordSize)))
	a.Unwind(asm.Restored, dwarfContext, 0)
	a.Emit(word(amd64.MOV, sp, fp))
	a.Emit(word(amd64.POP, fp))
	a.Unwind(asm.FrameAt, dwarfSP, wordSize)
	a.Unwind(asm.Restored, dwarfFP, 0)
	a.justReturn()
}
