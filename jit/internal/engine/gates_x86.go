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
