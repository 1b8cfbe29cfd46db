package engine

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/arm64"
)

const (
	intArgsARM64 = 8
	contextARM64 = arm64.X27
	statusARM64  = arm64.X9 // It is neither an argument nor preserved.
)

// preservedARM64 holds the first register of each pair that a call has to keep.
var preservedARM64 = [...]asm.Reg{
	arm64.FP, arm64.X19, arm64.X21, arm64.X23, arm64.X25, arm64.X27,
	arm64.V8, arm64.V10, arm64.V12, arm64.V14,
}

// gatesARM64 is a [gateAssembler] for AAPCS64, and for Apple's variant.
type gatesARM64 struct{ arm64.Assembler }

func (a *gatesARM64) move(d direction, offset uintptr, r asm.Reg) {
	ops := [...]asm.Opcode{fromFrame: arm64.LDR, toFrame: arm64.STR}
	if r >= arm64.V0 {
		ops = [...]asm.Opcode{fromFrame: arm64.LDRF, toFrame: arm64.STRF}
	}
	a.Emit(asm.I(ops[d], wordSize, r).WithMem(asm.At(contextARM64, int32(offset))))
}

func (a *gatesARM64) copy(to, from asm.Reg) { a.Emit(asm.I(arm64.MOV, wordSize, to, from)) }

// moveSP goes through x16, since sp cannot be loaded or stored.
func (a *gatesARM64) moveSP(d direction, offset uintptr) {
	if d == toFrame {
		a.copy(arm64.X16, arm64.SP)
	}
	a.move(d, offset, arm64.X16)
	if d == fromFrame {
		a.copy(arm64.SP, arm64.X16)
	}
}

func (a *gatesARM64) setStatus(why status) {
	a.Emit(asm.I(arm64.MOVI, 4, statusARM64).WithImm(int64(why)))
}

func (a *gatesARM64) moveArgs(d direction) {
	for i := range intArgsARM64 {
		a.move(d, frameInts+uintptr(i)*wordSize, arm64.X0+asm.Reg(i))
	}
	for i := range len(registers{}.floats) {
		a.move(d, frameFloats+uintptr(i)*wordSize, arm64.V0+asm.Reg(i))
	}
}

func (a *gatesARM64) moveResults(d direction) {
	a.move(d, frameIntResult, arm64.X0)
	a.move(d, frameFloatResult, arm64.V0)
}

func (a *gatesARM64) keepException() {
	a.move(toFrame, frameException, arm64.X0)
	a.move(toFrame, frameSelector, arm64.X1)
}

// stackPair pushes or pops r and the next register.
func (a *gatesARM64) stackPair(op, vectorOp asm.Opcode, r asm.Reg, mode asm.Cond, step int32) {
	if r >= arm64.V0 {
		op = vectorOp
	}
	a.Emit(asm.I(op, wordSize, r, r+1).WithMem(asm.At(arm64.SP, step)).WithCond(mode))
}

func (a *gatesARM64) save() {
	for _, r := range preservedARM64 {
		a.stackPair(arm64.STP, arm64.STPF, r, arm64.PreIndex, -2*wordSize)
	}
}

func (a *gatesARM64) restoreAndReturn() {
	for _, r := range slices.Backward(preservedARM64[:]) {
		a.stackPair(arm64.LDP, arm64.LDPF, r, arm64.PostIndex, 2*wordSize)
	}
	a.justReturn()
}

func (a *gatesARM64) justReturn() { a.Emit(asm.I(arm64.RET, 0)) }

func (a *gatesARM64) toNative() {
	// Another core may have published the code. That cleaned every core's cache, but
	// only an isb here discards what this one has already fetched.
	a.Emit(asm.I(arm64.ISB, 0))
	a.save()
	a.Emit(asm.I(arm64.LDR, wordSize, contextARM64).WithMem(asm.At(arm64.X0, 0)))
	a.move(toFrame, frameCall, arm64.X0)
	a.moveSP(toFrame, frameHostSP)
	a.moveSP(fromFrame, frameNativeSP)
}

func (a *gatesARM64) suspend() {
	a.save()
	a.moveSP(toFrame, frameNativeSP)
}

func (a *gatesARM64) toHost() {
	a.moveSP(fromFrame, frameHostSP)
	a.copy(arm64.X0, statusARM64)
	a.restoreAndReturn()
}

func (a *gatesARM64) callTarget() {
	a.move(fromFrame, frameTarget, arm64.X16)
	a.Emit(asm.I(arm64.BLR, wordSize, arm64.X16))
}

func (a *gatesARM64) callAdapter() {
	a.Emit(asm.I(arm64.LDR, wordSize, arm64.X16).WithMem(asm.At(arm64.X0, int32(callAdapter))))
	a.Emit(asm.I(arm64.BLR, wordSize, arm64.X16))
}

func (a *gatesARM64) jumpToCallOut() {
	a.move(fromFrame, frameCallOut, arm64.X16)
	a.Emit(asm.I(arm64.BR, wordSize, arm64.X16))
}

func (a *gatesARM64) jumpThroughDoor() {
	a.Emit(asm.I(arm64.LDR, wordSize, arm64.X16).WithMem(asm.At(arm64.X0, int32(callDoor))))
	a.Emit(asm.I(arm64.LDAR, wordSize, arm64.X16, arm64.X16))
	a.Emit(asm.I(arm64.BR, wordSize, arm64.X16))
}

func (a *gatesARM64) refuse(why status) {
	a.Emit(asm.I(arm64.MOVI, 4, arm64.X0).WithImm(int64(why)))
	a.justReturn()
}
