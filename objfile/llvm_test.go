package objfile

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/internal/llvmmc"
)

// codeAndRelocations describes the start of an object's code.
func codeAndRelocations(t *testing.T, file *elf.File, size int) (text string) {
	code, err := file.Section(".text").Data()
	require.NoError(t, err)
	entries, err := file.Section(".rela.text").Data()
	require.NoError(t, err)
	symbols, err := file.Symbols()
	require.NoError(t, err)
	for ; len(entries) > 0; entries = entries[24:] {
		info := le.Uint64(entries[8:])
		text += fmt.Sprintf("%d: type %d, %s%+d\n", le.Uint64(entries), elf.R_TYPE64(info), symbols[elf.R_SYM64(info)-1].Name, int64(le.Uint64(entries[16:])))
	}
	return fmt.Sprintf("%s% x", text, code[:size])
}

func TestRelocatedInstructionsMatchLLVM(t *testing.T) {
	near, far := asm.Ref{Name: "cell"}, asm.Ref{Name: "other"}
	past := func(m asm.Mem) asm.Mem { m.Disp = 8; return m }
	var x amd64.Assembler
	x.Emit(asm.I(amd64.LEA, 8, amd64.R9).WithMem(past(x.Symbol(near))))
	x.Emit(asm.I(amd64.STOREI, 2).WithMem(x.Symbol(near)).WithImm(300))
	x.Emit(asm.I(amd64.CMPI, 8).WithMem(past(x.Symbol(near))).WithImm(1))
	x.Emit(asm.I(amd64.MOV, 8, amd64.RAX).WithMem(x.GOT(far)))
	x.Emit(asm.I(amd64.CALL, 0).WithMem(x.Symbol(far)))
	x.Emit(asm.I(amd64.JMP, 0).WithMem(x.Symbol(far)))
	var a arm64.Assembler
	a.Emit(asm.I(arm64.ADR, 8, arm64.LR).WithMem(past(a.Symbol(near))))
	a.Emit(asm.I(arm64.STR, 2, arm64.X1).WithMem(a.Symbol(near)))
	a.Emit(asm.I(arm64.LDR, 8, arm64.X21).WithMem(a.GOT(far)))
	a.Emit(asm.I(arm64.BL, 0).WithMem(a.Symbol(far)))
	a.Emit(asm.I(arm64.B, 0).WithMem(a.Symbol(far)))
	for _, c := range []struct {
		arch   asm.Arch
		target llvmmc.Target
		f      *asm.Symbol
		text   string
	}{
		{asm.AMD64, llvmmc.AMD64 + " -x86-relax-relocations=false", x.Finish("f"), `lea r9, [rip + cell + 8]
			mov word ptr [rip + cell], 300; cmp qword ptr [rip + cell + 8], 1; mov rax, [rip + other@GOTPCREL]; call other; jmp other`},
		{asm.ARM64, llvmmc.ARM64, a.Finish("f"), `adrp x30, cell+8; add x30, x30, :lo12:cell+8; adrp x17, cell; add x17, x17, :lo12:cell
			strh w1, [x17]; adrp x21, :got:other; ldr x21, [x21, :got_lo12:other]; bl other; b other`},
	} {
		for kind, rule := range archOf(c.arch).rules {
			isForData := c.arch == asm.ARM64 && (kind == int(asm.PCRel32) || kind == int(asm.GOTRel32))
			assert.True(t, rule.patch == nil || isForData || slices.ContainsFunc(c.f.Relocs, func(r asm.Reloc) bool { return int(r.Kind) == kind }), "no instruction has kind %d", kind)
		}
		c.f.Binding = asm.Global
		cell := &asm.Symbol{Name: "cell", Kind: asm.Writable, Binding: asm.Global, Align: 8, Zeros: 16}
		object, _, err := Write([]*asm.Object{{Arch: c.arch, Symbols: []*asm.Symbol{c.f, cell}}}, Options{Kind: Relocatable})
		require.NoError(t, err)
		ours, err := elf.NewFile(bytes.NewReader(object))
		require.NoError(t, err)
		assert.Equal(t, codeAndRelocations(t, c.target.Object(t, c.text), len(c.f.Data)), codeAndRelocations(t, ours, len(c.f.Data)))
	}
}

func TestStubsAreWhatLLVMReads(t *testing.T) {
	assert.Equal(t, []string{"jmp qword ptr [rip]", "ud2"}, llvmmc.AMD64.Disassemble(t, stubAMD64().Data))
	assert.Equal(t, []string{"adrp x16, #0", "ldr x16, [x16]", "br x16"}, llvmmc.ARM64.Disassemble(t, stubARM64().Data))
}
