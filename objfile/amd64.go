package objfile

import (
	"debug/elf"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
)

var archAMD64 = arch{
	rules: []relocRule{
		asm.Abs64:    {8, absolute, uint32(elf.R_X86_64_64), nil},
		asm.Branch32: {4, branch, uint32(elf.R_X86_64_PLT32), patchRel32},
		asm.PCRel32:  {4, direct, uint32(elf.R_X86_64_PC32), patchRel32},
		asm.GOTRel32: {4, viaSlot, uint32(elf.R_X86_64_GOTPCREL), patchRel32},
	},
	padding:  0xCC, // int3
	pageSize: 4096,
	stub:     sync.OnceValue(stubAMD64),
	start:    startAMD64,

	machine:       elf.EM_X86_64,
	interpreters:  [...]string{Glibc: "/lib64/ld-linux-x86-64.so.2", Musl: "/lib/ld-musl-x86_64.so.1"},
	elfRelative:   uint32(elf.R_X86_64_RELATIVE),
	elfSlot:       uint32(elf.R_X86_64_GLOB_DAT),
	elfAbsolute:   uint32(elf.R_X86_64_64),
	elfAbsolute32: uint32(elf.R_X86_64_32),
	elfDistance32: uint32(elf.R_X86_64_PC32),
	versions: []symbolVersion{
		{libc, "GLIBC_2.3", []string{"realpath"}},
		{libc, "GLIBC_2.3.2", []string{
			"pthread_cond_broadcast", "pthread_cond_destroy", "pthread_cond_init",
			"pthread_cond_signal", "pthread_cond_timedwait", "pthread_cond_wait",
		}},
		{libc, "GLIBC_2.3.4", []string{"sched_getaffinity", "sched_setaffinity"}},
		{libc, "GLIBC_2.14", []string{"memcpy"}},
	},
}

func patchRel32(field []byte, from, to uint64) bool {
	distance := int64(to - from)
	le.PutUint32(field, uint32(distance))
	return distance == int64(int32(distance))
}

func stubAMD64() *asm.Symbol {
	var a amd64.Assembler
	a.Emit(amd64.I(amd64.JMPM, 8).WithMem(a.GOT(asm.Ref{})))
	a.Emit(amd64.I(amd64.UD2, 0))
	stub := a.Finish("")
	stub.Align = 8
	return stub
}

// startAMD64 calls __libc_start_main(main, argc, argv, 0, 0, rtld_fini, stack_end).
// The kernel left argc and then argv on the stack, and the loader rtld_fini in rdx.
func startAMD64(main string) *asm.Symbol {
	var a amd64.Assembler
	zero := func(r asm.Reg) { a.Emit(amd64.I(amd64.XOR, 4, r, r, r)) }
	zero(amd64.RBP) // Ends the chain of frames.
	a.Emit(amd64.I(amd64.LEA, 8, amd64.RDI).WithMem(a.Symbol(asm.Ref{Name: main})))
	a.Emit(amd64.I(amd64.POP, 8, amd64.RSI))
	a.Emit(amd64.I(amd64.MOV, 8, amd64.R9, amd64.RDX))
	a.Emit(amd64.I(amd64.MOV, 8, amd64.RDX, amd64.RSP))
	zero(amd64.RCX)
	zero(amd64.R8)
	a.Emit(amd64.I(amd64.ANDI, 8, amd64.RSP, amd64.RSP).WithImm(-16))
	a.Emit(amd64.I(amd64.PUSH, 8, amd64.RAX)) // Keeps the stack aligned.
	a.Emit(amd64.I(amd64.PUSH, 8, amd64.RSP))
	a.Emit(amd64.I(amd64.CALL, 0).WithMem(a.Symbol(libcStart)))
	a.Emit(amd64.I(amd64.UD2, 0))
	return a.Finish("_start")
}
