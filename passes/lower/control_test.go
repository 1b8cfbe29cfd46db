package lower_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/scalar"
)

// afterPasses returns the text of a module whose functions have been through some passes.
func afterPasses(text string, pipeline ...*passes.Pass) (string, error) {
	registry := ir.NewRegistry(affine.Dialect, arith.Dialect, cf.Dialect, fn.Dialect, memref.Dialect, scf.Dialect)
	module, err := ir.Parse(ir.NewSource("in.mlir", text), registry)
	if err != nil {
		return "", err
	}
	for _, pass := range pipeline {
		if err := ir.Verify(module.Op); err != nil {
			return "", err
		}
		for function := range module.Body().Ops() {
			if err := pass.New()(function); err != nil {
				return "", err
			}
		}
		ir.AddRequested(module.Op)
	}
	return module.String(), ir.Verify(module.Op)
}

func TestControlFlowAgreesWithMLIR(t *testing.T) {
	source, err := os.ReadFile("testdata/control.mlir")
	require.NoError(t, err)
	opt := testenv.Tool(t, "mlir-opt-22")
	runner, err := filepath.EvalSymlinks(testenv.Tool(t, "mlir-runner-22"))
	require.NoError(t, err)
	run := func(text string) string {
		return testenv.Run(t, testenv.Run(t, text, opt, "--convert-to-llvm", "--reconcile-unrealized-casts"), runner,
			"--entry-point-result=void", "--shared-libs="+filepath.Join(filepath.Dir(runner), "../lib/libmlir_c_runner_utils.so"))
	}
	printed, err := afterPasses(string(source))
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(testenv.Run(t, string(source), opt)), printed)

	want := run(testenv.Run(t, string(source), opt, "--lower-affine", "--convert-scf-to-cf"))
	require.NotEmpty(t, want)
	simplify := []*passes.Pass{scalar.SCCP, scalar.Mem2Reg, loops.Hoist, scalar.DeadCode, scalar.Canonicalize()}
	for _, first := range [][]*passes.Pass{nil, simplify} {
		lowered, err := afterPasses(string(source), append(first, lower.Affine, lower.SCFToCF, llvm.ConvertCF)...)
		require.NoError(t, err)
		assert.NotRegexp(t, `affine\.|cf\.`, lowered)
		assert.Equal(t, want, run(lowered))
	}
}

func TestUndefinedAffineOpsAreNotFoldedAndAreRefused(t *testing.T) {
	for body, want := range map[string]string{
		"%0 = affine.apply affine_map<() -> (1 floordiv 0)>() affine.store %0, %m[] : memref<index>": "non-positive constant",
		"affine.for %i = 0 to 1 step 0 { affine.store %i, %m[] : memref<index> }":                    "a step must be positive",
	} {
		_, err := afterPasses("func.func @f(%m: memref<index>) { "+body+" return }", scalar.Canonicalize(), lower.Affine)
		assert.ErrorContains(t, err, want)
	}
}
