package objfile

import (
	"debug/elf"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir/ints"
)

// elfGOTDistanceARM64 is R_AARCH64_GOTPCREL32, which debug/elf lacks.
const elfGOTDistanceARM64 = 315

var archARM64 = arch{
	rules: []relocRule{
		asm.Abs64:           {8, absolute, uint32(elf.R_AARCH64_ABS64), nil},
		asm.PCRel32:         {4, direct, uint32(elf.R_AARCH64_PREL32), patchRel32},
		asm.GOTRel32:        {4, viaSlot, elfGOTDistanceARM64, patchRel32},
		asm.Branch26:        {4, branch, uint32(elf.R_AARCH64_CALL26), patchBranch26},
		asm.Page21:          {4, direct, uint32(elf.R_AARCH64_ADR_PREL_PG_HI21), patchPage21},
		asm.PageOffset12:    {4, direct, uint32(elf.R_AARCH64_ADD_ABS_LO12_NC), patchAddOffset},
		asm.GOTPage21:       {4, viaSlot, uint32(elf.R_AARCH64_ADR_GOT_PAGE), patchPage21},
		asm.GOTPageOffset12: {4, viaSlot, uint32(elf.R_AARCH64_LD64_GOT_LO12_NC), patchLoadOffset},
	},
	padding:  0, // udf
	pageSize: 64 << 10,
	stub:     sync.OnceValue(stubARM64),
	start:    startARM64,

	machine:       elf.EM_AARCH64,
	interpreters:  [...]string{Glibc: "/lib/ld-linux-aarch64.so.1", Musl: "/lib/ld-musl-aarch64.so.1"},
	elfRelative:   uint32(elf.R_AARCH64_RELATIVE),
	elfSlot:       uint32(elf.R_AARCH64_GLOB_DAT),
	elfAbsolute:   uint32(elf.R_AARCH64_ABS64),
	elfAbsolute32: uint32(elf.R_AARCH64_ABS32),
	elfDistance32: uint32(elf.R_AARCH64_PREL32),
}

// setBits replaces width bits of an instruction, from lsb up, with the low ones of value.
func setBits(inst []byte, lsb, width int, value int64) {
	mask := (uint32(1)<<width - 1) << lsb
	le.PutUint32(inst, le.Uint32(inst)&^mask|uint32(value)<<lsb&mask)
}

func patchBranch26(inst []byte, from, to uint64) bool {
	distance := int64(to - from)
	setBits(inst, 0, 26, distance>>2)
	return distance%4 == 0 && ints.FitsSigned(distance>>2, 26)
}

func patchPage21(inst []byte, from, to uint64) bool {
	pages := int64(to&^0xFFF-from&^0xFFF) >> 12
	setBits(inst, 29, 2, pages)
	setBits(inst, 5, 19, pages>>2)
	return ints.FitsSigned(pages, 21)
}

func patchAddOffset(inst []byte, _, to uint64) bool {
	setBits(inst, 10, 12, int64(to))
	return true
}

func patchLoadOffset(inst []byte, _, to uint64) bool {
	setBits(inst, 10, 12, int64(to&0xFFF/wordSize))
	return to%wordSize == 0
}

func stubARM64() *asm.Symbol {
	var a arm64.Assembler
	a.Emit(asm.I(arm64.LDR, 8, arm64.X16).WithMem(a.GOT(asm.Ref{})))
	a.Emit(asm.I(arm64.BR, 8, arm64.X16))
	stub := a.Finish("")
	stub.Align = 4
	return stub
}

// startARM64 calls __libc_start_main(main, argc, argv, 0, 0, rtld_fini, stack_end).
// The kernel left argc and then argv on the stack, and the loader rtld_fini in x0.
func startARM64(main string) *asm.Symbol {
	var a arm64.Assembler
	for _, r := range []asm.Reg{arm64.FP, arm64.LR, arm64.X3, arm64.X4} { // The first two end the chain of frames.
		a.Emit(asm.I(arm64.MOVI, 8, r))
	}
	a.Emit(asm.I(arm64.MOV, 8, arm64.X5, arm64.X0))
	a.Emit(asm.I(arm64.MOV, 8, arm64.X6, arm64.SP))
	a.Emit(asm.I(arm64.ADR, 8, arm64.X0).WithMem(a.Symbol(asm.Ref{Name: main})))
	a.Emit(asm.I(arm64.LDR, 8, arm64.X1).WithMem(asm.At(arm64.SP, 0)))
	a.Emit(asm.I(arm64.ADDI, 8, arm64.X2, arm64.SP).WithImm(wordSize))
	a.Emit(asm.I(arm64.BL, 0).WithMem(a.Symbol(libcStart)))
	a.Emit(asm.I(arm64.BRK, 0))
	return a.Finish("_start")
}
