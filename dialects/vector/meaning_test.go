package vector_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// runInMLIR returns what a program prints under MLIR's default lowering.
func runInMLIR(t *testing.T, text string) string {
	t.Helper()
	lowered := testenv.Run(t, text, "mlir-opt-22", "--convert-elementwise-to-linalg", "--one-shot-bufferize", "--convert-linalg-to-loops", "--lower-affine",
		"--lower-vector-mask", "--lower-vector-multi-reduction", "--convert-vector-to-scf", "--expand-strided-metadata", "--lower-affine",
		"--convert-scf-to-cf", "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts")
	dir := strings.TrimSpace(testenv.Run(t, "", "llvm-config-22", "--libdir"))
	return testenv.Run(t, lowered, "mlir-runner-22", "--entry-point-result=void", "--shared-libs="+filepath.Join(dir, "libmlir_c_runner_utils.so"))
}

// checkMeaning checks that a program prints the same before and after it is simplified, and under MLIR.
func checkMeaning(t *testing.T, text string) {
	t.Helper()
	got, err := interpret(after(t, text))
	require.NoError(t, err)
	require.NotEmpty(t, got)
	simplified, err := interpret(after(t, text, simplifying()...))
	require.NoError(t, err)
	assert.Equal(t, got, simplified)
	assert.Equal(t, runInMLIR(t, text), got)
}

func TestProgramsMeanWhatTheyDoInMLIR(t *testing.T) {
	for _, name := range []string{"meaning.mlir", "llvm.mlir"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("testdata", name))
			require.NoError(t, err)
			checkMeaning(t, string(text))
		})
	}
}

// MLIR cannot lower these, or they have no meaning.
func TestWhatOnlyTheInterpreterJudges(t *testing.T) {
	const grid = "%g = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !g  "
	const six = "%a = arith.constant dense<[1, 2, 3, 4, 5, 6]> : !six  %b = arith.constant dense<[1, 10, 100]> : vector<3xi32>  "
	const prelude = `!g = vector<2x3xi32>  !six = vector<6xi32>  !r = vector<2xi32>  !k = vector<2xi1>
#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>}
func.func @main() {
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c2 = arith.constant 2 : index  %x = arith.constant 9 : i32
  %r = arith.constant dense<[3, -4]> : !r  %k = arith.constant dense<[false, true]> : !k  %t = arith.constant dense<[5, 6]> : tensor<2xi32>
  %m = memref.alloca() : memref<2xi32>  %p = ub.poison : !r
`
	for body, want := range map[string]string{
		"%y = vector.mask %k, %r { vector.transfer_read %t[%c0], %x : tensor<2xi32>, !r } : !k -> !r":                                                                                                                                                                                          "( 3, 6 )",
		"%a = arith.addi %r, %r : !r  %y = vector.mask %k, %r { vector.yield %a : !r } : !k -> !r":                                                                                                                                                                                             "( 3, -8 )",
		"%a = arith.constant dense<[-1, 1]> : vector<2xi8>  %b = vector.contract #dot %a, %a, %x : vector<2xi8>, vector<2xi8> into i32  %y = vector.broadcast %b : i32 to !r":                                                                                                                  "( 9, 9 )",
		"%i = vector.step : vector<2xindex>  %u = vector.scatter %t[%c0][%i], %k, %r : tensor<2xi32>, vector<2xindex>, !k, !r -> tensor<2xi32>  %y = vector.transfer_read %u[%c0], %x : tensor<2xi32>, !r":                                                                                     "( 5, -4 )",
		"%w = memref.alloca() : memref<2x!r>  %a = vector.broadcast %r : !r to vector<2x2xi32>  vector.transfer_write %a, %w[%c1] : vector<2x2xi32>, memref<2x!r>  %b = vector.transfer_read %w[%c1], %p : memref<2x!r>, vector<2x2xi32>  %y = vector.extract %b[0] : !r from vector<2x2xi32>": "( 3, -4 )",
		"%s = arith.constant sparse<[[1]], [7]> : tensor<2xi32>  %y = vector.transfer_read %s[%c0], %x : tensor<2xi32>, !r":                                                                                                                                                                    "( 0, 7 )",
		"%a = vector.insert %x, %p[1] : i32 into !r  %b = arith.addi %a, %r : !r  %y = arith.select %k, %b, %r : !k, !r":                                                                                                                                                                       "( 3, 5 )",

		grid + "%a, %y = vector.scan <add>, %g, %r {inclusive = true, reduction_dim = 1} : !g, !r":                                                                                                                 "( 6, 15 )",
		grid + "%a, %y = vector.scan <mul>, %g, %r {inclusive = false, reduction_dim = 1} : !g, !r":                                                                                                                "( 6, -80 )",
		grid + "%a, %b = vector.scan <add>, %g, %r {inclusive = false, reduction_dim = 1} : !g, !r  %c = vector.transpose %a, [1, 0] : !g to vector<3x2xi32>  %y = vector.extract %c[1] : !r from vector<3x2xi32>": "( 4, 0 )",

		six + "%y = llvm.intr.matrix.multiply %a, %b {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} : (!six, vector<3xi32>) -> !r": "( 531, 642 )",
		six + "%c = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 3 : i32} : !six into !six  %y = llvm.shufflevector %c, %c [1, 3] : !six":  "( 3, 2 )",
		six + `%two = arith.constant 2 : i32  %four = arith.constant 4 : i32  %q = llvm.alloca %x x !six : (i32) -> !llvm.ptr
		llvm.intr.matrix.column.major.store %a, %q, <stride = %four> {isVolatile = false, rows = 3 : i32, columns = 2 : i32} : !six to !llvm.ptr stride i32
		%c = llvm.intr.matrix.column.major.load %q, <stride = %two> {isVolatile = false, rows = 1 : i32, columns = 3 : i32} : vector<3xi32> from !llvm.ptr stride i32
		%y = llvm.shufflevector %c, %c [1, 2] : vector<3xi32>`: "( 3, 4 )",

		"%y = vector.insert %x, %p[1] : i32 into !r":                                     "'vector.print' op depends on a poison value",
		"%y = vector.insert %x, %r[%c2] : i32 into !r":                                   "its position is out of bounds",
		"%y = vector.load %m[%c0] : memref<2xi32>, !r":                                   "never set",
		"%y = vector.load %m[%c1] : memref<2xi32>, !r":                                   "'vector.load' op is out of bounds",
		"%y = vector.transfer_read %t[%c1], %x {in_bounds = [true]} : tensor<2xi32>, !r": "index 0 is 2, but that dimension has size 2",
		"%a = arith.extui %k : !k to !r  %y = arith.divsi %r, %a : !r":                   "divides by zero",
		"%a = vector.step : vector<[2]xindex>  %y = arith.addi %r, %r : !r":              "'vector<[2]xindex>' is scalable",
	} {
		got, err := interpret(after(t, prelude+body+"\nvector.print %y : !r\nreturn\n}"))
		if strings.HasPrefix(want, "(") {
			assert.NoError(t, err, body)
			assert.Equal(t, want+"\n", got, body)
		} else {
			assert.ErrorContains(t, err, want, body)
		}
	}
}
