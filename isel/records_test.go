package isel_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// viaClang returns the path of an object that ksc makes of clang's LLVM IR for a C program.
func viaClang(t *testing.T, triple, program string) string {
	lowered := testenv.Run(t, program, "clang-22", "-target", triple, "-DWHO=ours", "-O1", "-fno-stack-protector", "-S", "-emit-llvm", "-xc", "-", "-o", "-")
	target, err := ksc.ParseTarget(triple)
	require.NoError(t, err)
	source := ksc.Text("ours.mlir", testenv.Run(t, lowered, "mlir-translate-22", "--import-llvm"))
	object, err := ksc.Build(objfile.Relocatable, ksc.Options{Target: target}, source)
	require.NoError(t, err)
	return testenv.TempFile(t, "ours.o", object)
}

// The attributes of a declaration stay with their arguments, though a memref and an i128 before them become several.
func TestDeclaredAttributesFollowTheirArguments(t *testing.T) {
	source := ksc.Text("ours.mlir", `
		func.func private @theirs(memref<i8>, i128, i8 {llvm.zeroext}, !llvm.ptr {llvm.byval = i64}, i8 {llvm.signext})
		func.func @ours(%m: memref<i8>, %wide: i128, %x: i8, %p: !llvm.ptr) {
			call @theirs(%m, %wide, %x, %p, %x) : (memref<i8>, i128, i8, !llvm.ptr, i8) -> ()
			return
		}`)
	object, err := ksc.Build(objfile.Relocatable, ksc.Options{Target: ksc.Target{Arch: asm.AMD64}}, source)
	require.NoError(t, err)
	exe := filepath.Join(t.TempDir(), "exe")
	testenv.Run(t, `int printf(const char *, ...);
		void ours(long, long, long, __int128, int, long *);
		void theirs(long a, long b, long c, __int128 wide, int zeros, long copy, int sign) { printf("%d %ld %d", zeros, copy, sign); }
		int main(void) { ours(0, 0, 0, 0, 200, &(long){7}); }`, v2.gcc()[0], "-o", exe, testenv.TempFile(t, "ours.o", object), "-xc", "-")
	require.Equal(t, "200 7 -56", v2.run(t, exe))
}

func TestRecordsTravelAsLLVMHasThem(t *testing.T) {
	ours := testdata(t, "records.c")
	theirs := "#define WHO theirs\n#define MAIN\n" + ours
	each(t, []machine{v2, aapcs}, func(t *testing.T, m machine) {
		exe := filepath.Join(t.TempDir(), "exe")
		testenv.Run(t, theirs, "clang-22", "-target", m.triple(), "-O1", "-o", exe, viaClang(t, m.triple(), ours), "-xc", "-")
		require.Equal(t, "8\n", m.run(t, exe))
	})
	darwintest.Each(t, func(t *testing.T, mac darwintest.Machine) {
		exe := mac.Link(t, "exe", viaClang(t, mac.Name+"-apple-macos11", ours), mac.CompileC(t, theirs))
		require.Equal(t, "8\n", mac.Loader(t).Run(t, exe))
	})
}
