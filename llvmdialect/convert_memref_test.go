package llvm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/scalar"
)

// afterPasses runs each pass on the functions of a module and then on the module.
func afterPasses(t *testing.T, text string, steps ...*passes.Pass) string {
	t.Helper()
	registry := ir.NewRegistry(append([]*ir.Dialect{llvm.Dialect, scf.Dialect}, sourceDialects...)...)
	module, err := ir.Parse(ir.NewSource("test.mlir", text), registry)
	require.NoError(t, err)
	for _, pass := range steps {
		run := pass.New()
		for op := range module.Body().Ops() {
			if op.Has(ir.Isolated) {
				require.NoError(t, run(op), pass.Name)
			}
		}
		require.NoError(t, run(module.Op), pass.Name)
		ir.AddRequested(module.Op)
		require.NoError(t, ir.Verify(module.Op), pass.Name)
	}
	return printed(t, module, false)
}

func runEntry(t *testing.T, lowered, entry string) string {
	t.Helper()
	const utils = "--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so"
	return strings.TrimSpace(testenv.Run(t, lowered, "mlir-runner-22", "-e", entry, "--entry-point-result=i64", utils))
}

func TestLoweredMemRefsRun(t *testing.T) {
	answers := map[string]string{"subviews": "22", "copies": "21", "unranked": "113", "reshapes": "21", "reallocs": "77", "atomics": "464"}
	for name, steps := range map[string][]*passes.Pass{
		"at once":      {llvm.ConvertAll},
		"canonical":    {scalar.Canonicalize(), llvm.ConvertAll},
		"memref first": {llvm.ConvertMemRef, llvm.ConvertArith, llvm.ConvertFunc},
		"expanded": {
			lower.ExpandRealloc, lower.ExpandMemRef, lower.ExpandStridedMetadata, lower.SCFToCF,
			llvm.ConvertFunc, llvm.ConvertCF, llvm.ConvertArith, llvm.ConvertMemRef,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours := afterPasses(t, testdata(t, "descriptors.mlir"), steps...)
			require.NotContains(t, ours, "unrealized_conversion_cast")
			for entry, want := range answers {
				assert.Equal(t, want, runEntry(t, ours, entry), entry)
			}
		})
	}
}

func TestCInterfacesMeet(t *testing.T) {
	const signature = "(%n: i64, %m: memref<?xi64>) -> (memref<?xi64>, i64)"
	callee := afterPasses(t, "func.func @f"+signature+` attributes {llvm.emit_c_interface} {
		return %m, %n : memref<?xi64>, i64
	}`, llvm.ConvertAll)
	caller := afterPasses(t, "func.func private @f"+signature+` attributes {llvm.emit_c_interface}
	func.func @main() -> i64 {
		%c0 = arith.constant 0 : index
		%c7 = arith.constant 7 : index
		%n = arith.constant 6 : i64
		%m = memref.alloca(%c7) : memref<?xi64>
		%same, %six = call @f(%n, %m) : (i64, memref<?xi64>) -> (memref<?xi64>, i64)
		%size = memref.dim %same, %c0 : memref<?xi64>
		%seven = arith.index_cast %size : index to i64
		%product = arith.muli %six, %seven : i64
		return %product : i64
	}`, llvm.ConvertAll)
	const declaration = "llvm.func @_mlir_ciface_f(!llvm.ptr, i64, !llvm.ptr)"
	require.Contains(t, caller, declaration)
	definitions := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(callee), "module {"), "}")
	linked := strings.Replace(caller, declaration, strings.ReplaceAll(definitions, "@f(", "@defined("), 1)
	assert.Equal(t, "42", runEntry(t, linked, "main"))
}

func TestStaticAccessNeedsNoDescriptor(t *testing.T) {
	ours := afterPasses(t, `func.func @f(%m: memref<8xf32>, %i: index) -> f32 {
		%cell = memref.alloca() : memref<f32>
		%x = memref.load %m[%i] : memref<8xf32>
		memref.store %x, %cell[] : memref<f32>
		return %x : f32
	}`, llvm.ConvertAll)
	var names []string
	for op := range (llvm.FuncOp{Op: mustLoad(t, ours).Body().First()}).Body().Entry().Ops() {
		names = append(names, strings.TrimPrefix(op.Name(), "llvm."))
	}
	assert.Equal(t, []string{"mlir.constant", "alloca", "getelementptr", "load", "store", "return"}, names)
}
