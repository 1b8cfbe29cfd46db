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

// callbackARM64 holds the callback in its gate, which may also use x10 to x12. The assembler has x17.
const callbackARM64 = arm64.X9

func (a *gatesARM64) set(r asm.Reg, value uint64) {
	a.Emit(asm.I(arm64.MOVI, wordSize, r).WithImm(int64(value)))
}

func (a *gatesARM64) stub(callback uint64) {
	a.set(callbackARM64, callback)
	a.Emit(asm.I(arm64.LDAR, wordSize, arm64.X16, callbackARM64))
	a.Emit(asm.I(arm64.BR, wordSize, arm64.X16))
}

func (a *gatesARM64) callC(function uint64, args ...uint64) {
	for i, arg := range args {
		a.set(arm64.X0+asm.Reg(i), arg)
	}
	a.set(arm64.X16, function)
	a.Emit(asm.I(arm64.BLR, wordSize, arm64.X16))
}

func (a *gatesARM64) callBack(outside uint64) {
	const x, y, args, target, sp, fp = arm64.X10, arm64.X11, arm64.X12, arm64.X16, arm64.SP, arm64.FP
	const dwarfContext, dwarfFP, dwarfLR, dwarfSP = 27, 29, 30, 31
	word := func(op asm.Opcode, regs ...asm.Reg) asm.Inst { return asm.I(op, wordSize, regs...) }
	field := func(offset int32) asm.Mem { return asm.At(callbackARM64, offset) }
	found, hasFrame, isOutside, differs, next, copied := a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel()

	a.copy(args, sp)
	a.Emit(word(arm64.LDR, target).WithMem(field(callbackFunction)))
	a.Emit(word(arm64.LDR, y).WithMem(field(callbackFrames)))
	a.Emit(word(arm64.UBFM, x, args).WithImm(arm64.Extract(cellShift, 64-cellShift)))
	a.Emit(word(arm64.ADD, y, y, x).WithImm(3))
	for i := range int32(cellsPerStack + 1) {
		a.Emit(word(arm64.LDR, x).WithMem(asm.At(y, i*wordSize)))
		a.Emit(word(arm64.CMP, args, x))
		a.Branch(arm64.LO, found)
	}
	a.Bind(isOutside)
	a.set(x, outside)
	a.Emit(word(arm64.STR, x).WithMem(field(callbackRanOutside)))
	a.Branch(arm64.Always, hasFrame)
	a.Bind(found)
	a.set(y, frameOffset)
	a.Emit(word(arm64.ADD, y, y, args))
	a.Emit(word(arm64.CMP, x, y))
	a.Branch(arm64.HS, isOutside)
	a.Bind(hasFrame)
	a.Emit(word(arm64.CMP, x, contextARM64))
	a.Branch(arm64.NE, differs)
	a.Emit(word(arm64.BR, target))

	a.Bind(differs)
	a.stackPair(arm64.STP, arm64.STPF, fp, arm64.PreIndex, -gateSaves)
	a.Unwind(asm.FrameAt, dwarfSP, gateSaves)
	a.Unwind(asm.SavedAt, dwarfFP, -gateSaves)
	a.Unwind(asm.SavedAt, dwarfLR, wordSize-gateSaves)
	a.copy(fp, sp)
	a.Unwind(asm.FrameAt, dwarfFP, gateSaves)
	a.Emit(word(arm64.STR, contextARM64).WithMem(asm.At(fp, 2*wordSize)))
	a.Unwind(asm.SavedAt, dwarfContext, 2*wordSize-gateSaves)
	a.copy(contextARM64, x)
	a.Emit(word(arm64.LDR, y).WithMem(field(callbackRoom)))
	a.Emit(word(arm64.SUB, y, args, y))
	a.copy(sp, y)
	a.Emit(word(arm64.LDR, x).WithMem(field(callbackArgs)))
	a.Bind(next)
	a.Emit(word(arm64.CMPI, x))
	a.Branch(arm64.EQ, copied)
	a.Emit(word(arm64.ADDI, x, x).WithImm(-wordSize))
	a.Emit(word(arm64.LDR, callbackARM64).WithMem(asm.Mem{Kind: asm.MemBase, Base: args, Index: x}))
	a.Emit(word(arm64.STR, callbackARM64).WithMem(asm.Mem{Kind: asm.MemBase, Base: y, Index: x}))
	a.Branch(arm64.Always, next)
	a.Bind(copied)
	a.Emit(word(arm64.BLR, target))
	a.Emit(word(arm64.LDR, contextARM64).WithMem(asm.At(fp, 2*wordSize)))
	a.Unwind(asm.Restored, dwarfContext, 0)
	a.copy(sp, fp)
	a.stackPair(arm64.LDP, arm64.LDPF, fp, arm64.PostIndex, gateSaves)
	a.Unwind(asm.FrameAt, dwarfSP, 0)
	a.Unwind(asm.Restored, dwarfFP, 0)
	a.Unwind(asm.Restored, dwarfLR, 0)
	a.justReturn()
}
