package frontend_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func TestLibraryDefinesItsNames(t *testing.T) {
	module, err := ir.Parse(frontend.ExternSource("printd"), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	var defined []string
	for op := range module.Body().Ops() {
		if op.Def() == llvm.FuncDef && op.Regions()[0].Entry() != nil {
			defined = append(defined, op.SymbolName())
		}
	}
	assert.Equal(t, []string{"printd", "putchard"}, defined)
	assert.NotNil(t, frontend.ExternSource("putchard"))
	assert.Nil(t, frontend.ExternSource("sqrt"))
}

func TestLibraryCompiledByLLVM(t *testing.T) {
	testenv.Native(t)
	const caller = `
		#include <float.h>
		#include <math.h>
		#include <stdio.h>
		double printd(double), putchard(double);
		void output(const char *, long) __asm__("` + hostabi.Write + `");
		void output(const char *bytes, long n) { fwrite(bytes, 1, n, stdout); }
		int main(void) {
			double numbers[] = {-0.0, 1.5, -INFINITY, NAN, -NAN, -DBL_MAX}, sum = 0;
			double bytes[] = {65.9, -1.5, 322, 0x1p40 + 67, 0x1p63, -1e300, NAN};
			for (int i = 0; i < 6; i++) sum += printd(numbers[i]);
			for (int i = 0; i < 7; i++) sum += putchard(bytes[i]);
			return sum != 0;
		}`
	dir := t.TempDir()
	library, program := filepath.Join(dir, "library.ll"), filepath.Join(dir, "program")
	checked := testenv.Run(t, frontend.ExternSource("printd").Text, "mlir-opt-22")
	require.NoError(t, os.WriteFile(library, []byte(testenv.Run(t, checked, "mlir-translate-22", "--mlir-to-llvmir")), 0o600))
	testenv.Run(t, caller, "clang-22", "-w", "-O2", "-o", program, library, "-xc", "-")
	want := "-0.000000\n1.500000\n-inf\nnan\nnan\n" + format(-0x1.fffffffffffffp1023) + "\nA\xffBC\x00\x00\x00"
	assert.Equal(t, want, testenv.Run(t, "", program))
}

func TestMLIRAcceptsGeneratedIR(t *testing.T) {
	text := manyFunctions(1) + "extern fmod(x y); def wide(a b c d e f g h i) fmod(a, i < 1); wide(1,2,3,4,5,6,7,8,9)"
	for _, options := range []frontend.Options{{}, {Export: true, LLVMLoops: true}} {
		var printed strings.Builder
		require.NoError(t, ir.Print(&printed, build(t, parse(t, text, options).Unit()).Op, ir.PrintOptions{Generic: true}))
		assert.Contains(t, testenv.Run(t, printed.String(), "mlir-opt-22", "--allow-unregistered-dialect"), "arith.remf")
	}
}
