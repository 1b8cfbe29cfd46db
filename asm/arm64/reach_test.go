package arm64_test

import (
	bin "encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// The program goes back and forth over bytes that are no instructions, and returns 0 if all is well.
func TestFarCodeRuns(t *testing.T) {
	for _, distance := range []int{1 << 15, 1<<20 - 96, 1 << 20, 1 << 27} {
		var a a64.Assembler
		there, back, again, callee, end, wrong := a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel(), a.NewLabel()
		a.Emit(asm.I(a64.MOV, 8, a64.X9, a64.LR))
		a.Emit(asm.I(a64.LDRF, 8, a64.V0).WithMem(a.Constant(bin.LittleEndian.AppendUint64(nil, 42))))
		a.Emit(asm.I(a64.FMOVTOR, 8, a64.X0, a64.V0))
		a.Emit(asm.I(a64.TBNZ, 8, a64.X0).WithImm(0).WithMem(wrong.Mem()))
		a.Emit(asm.I(a64.TBZ, 8, a64.X0).WithImm(40).WithMem(there.Mem()))
		a.Emit(asm.I(a64.BRK, 0))
		a.Bind(back)
		a.Emit(asm.I(a64.BL, 0).WithMem(callee.Mem()))
		a.Emit(asm.I(a64.CMPI, 8, a64.X0).WithImm(0))
		a.Branch(a64.NE, wrong)
		a.Branch(a64.EQ, again)
		a.Emit(asm.I(a64.BRK, 0))
		a.Bind(end)
		a.Emit(asm.I(a64.BR, 8, a64.X9))
		a.Code = append(a.Code, make([]byte, distance)...)
		a.Bind(there)
		a.Emit(asm.I(a64.CBZ, 8, a64.X0).WithMem(end.Mem()))
		a.Emit(asm.I(a64.CBNZ, 8, a64.X0).WithMem(back.Mem()))
		a.Bind(wrong)
		a.Emit(asm.I(a64.BRK, 0))
		a.Bind(callee)
		a.Emit(asm.I(a64.ADDI, 8, a64.X0, a64.X0).WithImm(-42))
		a.Emit(asm.I(a64.RET, 0))
		a.Bind(again)
		a.Emit(asm.I(a64.ADR, 8, a64.X1).WithMem(end.Mem()))
		a.Emit(asm.I(a64.BR, 8, a64.X1))

		main := a.Finish("main")
		main.Binding = asm.Global
		file, _, err := objfile.Write([]*asm.Object{{Arch: asm.ARM64, Symbols: []*asm.Symbol{main}}}, objfile.Options{Kind: objfile.Relocatable})
		require.NoError(t, err)
		object, exe := filepath.Join(t.TempDir(), "far.o"), filepath.Join(t.TempDir(), "far")
		require.NoError(t, os.WriteFile(object, file, 0o600))
		testenv.Run(t, "", "clang-22", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-o", exe, object)
		testenv.Run(t, "", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", exe)
	}
}
