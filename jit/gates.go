package jit

import (
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
)

// gates holds the addresses of the code that switches between Go and native stacks.
// Native code never calls Go: it leaves with a status, and Go may then resume it.
type gates struct {
	enter   uint64 // A C function of a frame: calls its target on its stack, and returns a status.
	resume  uint64 // Likewise, but returns the frame's result to the code that called out.
	trap    uint64 // Abandons the native stack.
	callOut uint64 // Leaves with the status in eax, keeping what resume needs.
}

// The System V convention, and the register that guarded code leaves alone.
var (
	intArgRegs    = [len(Args{}.ints)]asm.Reg{amd64.RDI, amd64.RSI, amd64.RDX, amd64.RCX, amd64.R8, amd64.R9}
	preservedRegs = [...]asm.Reg{amd64.RBX, amd64.RBP, amd64.R12, amd64.R13, amd64.R14, amd64.R15}
)

const contextReg = amd64.R15

// The offsets of a frame's words.
const (
	frameCallOut     = unsafe.Offsetof(frame{}.callOut)
	frameTarget      = unsafe.Offsetof(frame{}.target)
	frameHostSP      = unsafe.Offsetof(frame{}.hostSP)
	frameNativeSP    = unsafe.Offsetof(frame{}.nativeSP)
	frameInts        = unsafe.Offsetof(frame{}.args) + unsafe.Offsetof(Args{}.ints)
	frameFloats      = unsafe.Offsetof(frame{}.args) + unsafe.Offsetof(Args{}.floats)
	frameIntResult   = unsafe.Offsetof(frame{}.result) + unsafe.Offsetof(Result{}.integer)
	frameFloatResult = unsafe.Offsetof(frame{}.result) + unsafe.Offsetof(Result{}.float)
)

type gateAssembler struct{ amd64.Assembler }

// onFrame emits an instruction whose memory operand is a word of the frame.
func (a *gateAssembler) onFrame(op asm.Opcode, offset uintptr, regs ...asm.Reg) {
	a.Emit(amd64.I(op, wordSize, regs...).WithMem(asm.At(contextReg, int32(offset))))
}

func (a *gateAssembler) setEAX(value int32) {
	a.Emit(amd64.I(amd64.MOVI, 4, amd64.RAX).WithImm(int64(value)))
}

// moveArgs loads or stores the argument registers.
func (a *gateAssembler) moveArgs(intOp, floatOp asm.Opcode) {
	for i, r := range intArgRegs {
		a.onFrame(intOp, frameInts+uintptr(i)*wordSize, r)
	}
	for i := range len(Args{}.floats) {
		a.onFrame(floatOp, frameFloats+uintptr(i)*wordSize, amd64.X0+asm.Reg(i))
	}
}

// moveResults loads or stores the result registers.
func (a *gateAssembler) moveResults(intOp, floatOp asm.Opcode) {
	a.onFrame(intOp, frameIntResult, amd64.RAX)
	a.onFrame(floatOp, frameFloatResult, amd64.X0)
}

func (a *gateAssembler) save() {
	for _, r := range preservedRegs {
		a.Emit(amd64.I(amd64.PUSH, wordSize, r))
	}
}

func (a *gateAssembler) restoreAndReturn() {
	for i := len(preservedRegs) - 1; i >= 0; i-- {
		a.Emit(amd64.I(amd64.POP, wordSize, preservedRegs[i]))
	}
	a.Emit(amd64.I(amd64.RET, 0))
}

func (a *gateAssembler) toNative() {
	a.save()
	a.Emit(amd64.I(amd64.MOV, wordSize, contextReg, intArgRegs[0]))
	a.onFrame(amd64.STORE, frameHostSP, amd64.RSP)
	a.onFrame(amd64.MOV, frameNativeSP, amd64.RSP)
}

func (a *gateAssembler) toHost() {
	a.onFrame(amd64.MOV, frameHostSP, amd64.RSP)
	a.restoreAndReturn()
}

func (e *Engine) placeGates() (g gates, err error) {
	var a gateAssembler
	finish := func(addr *uint64) {
		if code := a.Finish("").Data; err == nil {
			*addr, err = e.placeCode(code)
		}
	}

	a.toNative()
	a.moveArgs(amd64.MOV, amd64.MOVS)
	a.setEAX(int32(len(Args{}.floats))) // A variadic function needs a bound on the vector registers in use.
	a.onFrame(amd64.CALLM, frameTarget)
	a.moveResults(amd64.STORE, amd64.STORES)
	a.setEAX(int32(statusReturned))
	a.toHost()
	finish(&g.enter)

	a.setEAX(int32(statusTrapped))
	a.toHost()
	finish(&g.trap)

	a.moveArgs(amd64.STORE, amd64.STORES)
	a.save()
	a.onFrame(amd64.STORE, frameNativeSP, amd64.RSP)
	a.toHost()
	finish(&g.callOut)

	a.toNative()
	a.moveResults(amd64.MOV, amd64.MOVS)
	a.restoreAndReturn()
	finish(&g.resume)
	return g, err
}

// assembleThunk returns a function that calls out with the given status.
func assembleThunk(why status) []byte {
	var a gateAssembler
	a.setEAX(int32(why))
	a.onFrame(amd64.JMPM, frameCallOut)
	return a.Finish("").Data
}
