package vectors_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/vectors"
)

var (
	rounds = testenv.Count[uint64]("rounds", 4, 8, "how many random functions to try for each kind of op")
	seed   = flag.Uint64("seed", 1, "chooses those functions")
)

// program returns a random program that tries one kind of op several times.
func program(kind string, write func(*writer), first, count uint64) string {
	var functions, calls strings.Builder
	for round := first; round < first+count; round++ {
		w := writer{Rand: rand.New(rand.NewPCG(*seed, round)), name: fmt.Sprint(kind, round)}
		write(&w)
		fmt.Fprintf(&functions, "%sfunc.func @%s() {\n  vector.print str \"%[2]s\\n\"\n%s  return\n}\n", &w.helpers, w.name, &w.body)
		fmt.Fprintf(&calls, "  func.call @%s() : () -> ()\n", w.name)
	}
	return functions.String() + "func.func @main() {\n" + calls.String() + "  return\n}\n"
}

func forEachKind(t *testing.T, try func(t *testing.T, text, want string)) {
	t.Helper()
	for _, kind := range slices.Sorted(maps.Keys(cases)) {
		t.Run(kind, func(t *testing.T) {
			text := program(kind, cases[kind], 0, rounds())
			try(t, text, mustRun(t, text, interpreted))
		})
	}
}

var interpreted = jit.Options{Interpret: true}

func run(t *testing.T, text string, options jit.Options) (string, error) {
	t.Helper()
	var output strings.Builder
	options.Output, options.CatchCrashes = &output, true
	err := jit.Run(t.Context(), options, ir.NewSource("in.mlir", text))
	return output.String(), err
}

func mustRun(t *testing.T, text string, options jit.Options) string {
	t.Helper()
	output, err := run(t, text, options)
	require.NoError(t, err)
	return output
}

// assertSame names the function whose output is the first to differ.
func assertSame(t *testing.T, want, got, stage string) {
	t.Helper()
	wanted, function := strings.Split(want, "\n"), ""
	for i, line := range strings.Split(got, "\n") {
		if i < len(wanted) && line != wanted[i] {
			assert.Equal(t, wanted[i], line, "%s of @%s", stage, function)
			return
		} else if line > "a" {
			function = line
		}
	}
	assert.Equal(t, want, got, stage)
}

func apply(text string, pipeline ...*passes.Pass) (ir.ModuleOp, error) {
	module, err := ir.Parse(ir.NewSource("in.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	if err == nil {
		err = ir.Verify(module.Op)
	}
	if err == nil {
		err = passes.NewManager(passes.Options{VerifyEach: true}, passes.Throughout(pipeline)).Run(passes.UnitOf(module))
	}
	return module, err
}

func mustApply(t *testing.T, text string, pipeline ...*passes.Pass) ir.ModuleOp {
	t.Helper()
	module, err := apply(text, pipeline...)
	require.NoError(t, err)
	return module
}

func named(names string) []*passes.Pass {
	all := ksc.Passes()
	return each(strings.Fields(names), func(name string) *passes.Pass {
		return all[slices.IndexFunc(all, func(p *passes.Pass) bool { return p.Name == name })]
	})
}

const inSteps = `lower-vector-mask lower-vector-multi-reduction convert-vector-to-scf convert-scf-to-cf convert-math-to-funcs
	convert-vector-to-llvm convert-math-to-llvm convert-arith-to-llvm convert-to-llvm reconcile-unrealized-casts`

func TestLoweringKeepsMeaning(t *testing.T) {
	forEachKind(t, func(t *testing.T, text, want string) {
		rows := mustApply(t, text, vectors.Lower)
		rows.WalkAll(func(op *ir.Op) {
			if op.Def().Dialect() == vector.Dialect {
				require.True(t, vectors.IsCore(op), op.Name())
			}
		})
		assertSame(t, want, mustRun(t, rows.String(), interpreted), "rows")
		checked := mustApply(t, text, lower.CheckBounds, llvm.ConvertVector, lower.SCFToCF, llvm.ConvertAll)
		assertSame(t, want, mustRun(t, checked.String(), interpreted), "checked code in the llvm dialect")
	})
}

func TestLoweringInStepsRunsUnderLLVM(t *testing.T) {
	runner, err := filepath.EvalSymlinks(testenv.Tool(t, "mlir-runner-22"))
	require.NoError(t, err)
	library := filepath.Join(filepath.Dir(runner), "../lib/libmlir_c_runner_utils.so")
	forEachKind(t, func(t *testing.T, text, want string) {
		var exported strings.Builder
		require.NoError(t, ksc.Translate(&exported, ir.NewSource("in.mlir", mustApply(t, text, named(inSteps)...).String())))
		// The exit status is what main returns.
		code := strings.Replace(exported.String(), "@main(", "@run(", 1) + "define i32 @main() {\n  call void @run()\n  ret i32 0\n}\n"
		assertSame(t, want, testenv.Run(t, code, "lli-22", "-O0", "--dlopen="+library), "LLVM's code")
	})
}

func TestOtherDialectsTakeVectors(t *testing.T) {
	testenv.Native(t)
	text, err := os.ReadFile("testdata/others.mlir")
	require.NoError(t, err)
	want := mustRun(t, string(text), interpreted)
	require.Contains(t, want, "( ( 0, 0.966105, 0 ), ( 0, 0, 0.999593 ) )\n")
	assert.Equal(t, want, mustRun(t, string(text), jit.Options{}))
	calls := mustApply(t, string(text), lower.MathToLibm, lower.MathToFuncs, lower.ExpandArith).String()
	assert.NotRegexp(t, `math\.(erf|exp|cbrt|ipowi)`, calls)
	assert.Equal(t, want, mustRun(t, calls, jit.Options{Options: ksc.Options{Unoptimized: true}}))
}

func TestNativeCodeKeepsMeaning(t *testing.T) {
	testenv.Native(t)
	forEachKind(t, func(t *testing.T, text, want string) {
		assertSame(t, want, mustRun(t, text, jit.Options{Options: ksc.Options{Unoptimized: true}}), "-O0")
		assertSame(t, want, mustRun(t, text, jit.Options{}), "-O2")
	})
}

func TestLargeContractionsKeepTheirBits(t *testing.T) {
	text := program("contract", (*writer).largeContract, 0, rounds())
	want, rows := mustRun(t, text, interpreted), mustApply(t, text, vectors.Lower).String()
	assert.Less(t, strings.Count(rows, "arith.mulf"), 4*int(rounds()))
	testenv.Native(t)
	assertSame(t, want, mustRun(t, text, jit.Options{}), "loops")
}
