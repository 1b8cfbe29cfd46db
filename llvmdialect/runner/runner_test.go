package runner_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// program prints and compares memrefs of one element type: of rank 3, strided, and of rank 0.
const program = `
memref.global "private" @a : memref<2x2x3xELEM> = dense<[[[1DOT, 0DOT, 66DOT], [67DOT, 68DOT, -69DOT]], [[70DOT, 71DOT, 72DOT], [73DOT, 74DOT, 75DOT]]]>
func.func private @printMemrefSUFFIX(memref<*xELEM>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefSUFFIX(memref<*xELEM>, memref<*xELEM>) -> i64 attributes {llvm.emit_c_interface}
func.func @main() {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<2x2x3xELEM>
  %whole = memref.cast %a : memref<2x2x3xELEM> to memref<*xELEM>
  call @printMemrefSUFFIX(%whole) : (memref<*xELEM>) -> ()
  %view = memref.subview %a[0, 1, 0] [2, 1, 2] [1, 1, 2] : memref<2x2x3xELEM> to memref<2x2xELEM, strided<[6, 2], offset: 3>>
  %part = memref.cast %view : memref<2x2xELEM, strided<[6, 2], offset: 3>> to memref<*xELEM>
  call @printMemrefSUFFIX(%part) : (memref<*xELEM>) -> ()
  %b = memref.alloca() : memref<2x2xELEM>
  memref.copy %view, %b : memref<2x2xELEM, strided<[6, 2], offset: 3>> to memref<2x2xELEM>
  %copy = memref.cast %b : memref<2x2xELEM> to memref<*xELEM>
  call @printMemrefSUFFIX(%copy) : (memref<*xELEM>) -> ()
  %x = memref.load %b[%c0, %c0] : memref<2x2xELEM>
  %cell = memref.alloca() : memref<ELEM>
  memref.store %x, %cell[] : memref<ELEM>
  %scalar = memref.cast %cell : memref<ELEM> to memref<*xELEM>
  call @printMemrefSUFFIX(%scalar) : (memref<*xELEM>) -> ()

  %c = memref.alloca() : memref<2x2x3xELEM>
  memref.copy %a, %c : memref<2x2x3xELEM> to memref<2x2x3xELEM>
  %other = memref.cast %c : memref<2x2x3xELEM> to memref<*xELEM>
  %same = call @verifyMemRefSUFFIX(%whole, %other) : (memref<*xELEM>, memref<*xELEM>) -> i64
  memref.store %x, %c[%c0, %c0, %c0] : memref<2x2x3xELEM>
  %changed = call @verifyMemRefSUFFIX(%whole, %other) : (memref<*xELEM>, memref<*xELEM>) -> i64
  %unlike = call @verifyMemRefSUFFIX(%part, %copy) : (memref<*xELEM>, memref<*xELEM>) -> i64
  vector.print %same : i64 punctuation <comma>
  vector.print %changed : i64 punctuation <close>
  vector.print %unlike : i64 punctuation <open>
  vector.print %x : ELEM
  return
}`

// requireSameOutput runs a program with MLIR's libraries, and with ours.
func requireSameOutput(t *testing.T, text string) {
	t.Helper()
	testenv.Native(t)
	dir := strings.TrimSpace(testenv.Run(t, "", "llvm-config-22", "--libdir"))
	libraries := fmt.Sprintf("--shared-libs=%s,%s", filepath.Join(dir, "libmlir_runner_utils.so"), filepath.Join(dir, "libmlir_c_runner_utils.so"))
	source := ir.NewSource("test.mlir", text)
	var lowered, got strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, ksc.Options{}, source))
	theirs := exec.Command(testenv.Tool(t, "mlir-runner-22"), "--entry-point-result=void", libraries)
	theirs.Stdin = strings.NewReader(lowered.String())
	want, err := theirs.Output()
	require.NoError(t, err)
	require.NotEmpty(t, want)
	require.NoError(t, jit.Run(context.Background(), jit.Options{Output: &got}, source))
	address := regexp.MustCompile(`0x[0-9a-f]+`)
	require.Equal(t, address.ReplaceAllString(string(want), ""), address.ReplaceAllString(got.String(), ""))
}

func TestPrintsWhatMLIRsLibraryDoes(t *testing.T) {
	for suffix, elem := range map[string]string{
		"I8": "i8", "I16": "i16", "I32": "i32", "I64": "i64", "Ind": "index", "F16": "f16", "BF16": "bf16", "F32": "f32", "F64": "f64",
	} {
		dot := ""
		if strings.Contains(elem, "f") {
			dot = ".25"
		}
		t.Run(suffix, func(t *testing.T) {
			requireSameOutput(t, strings.NewReplacer("SUFFIX", suffix, "ELEM", elem, "DOT", dot).Replace(program))
		})
	}
}

func TestServicesAreThoseOfMLIRsLibrary(t *testing.T) {
	programs, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, programs)
	for _, path := range programs {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { requireSameOutput(t, string(text)) })
	}
}
