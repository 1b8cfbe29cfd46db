package llvm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/complexes"
)

func convert(module ir.ModuleOp, pass *passes.Pass) error {
	run := pass.New()
	for function := range module.Body().Ops() {
		if err := run(function); err != nil {
			return err
		}
	}
	return ir.Verify(module.Op)
}

func lowered(t *testing.T, module ir.ModuleOp) string {
	t.Helper()
	require.NoError(t, convert(module, llvm.ConvertAll))
	return printed(t, module, false)
}

func TestLoweringIsMLIRs(t *testing.T) {
	text := testdata(t, "sources.mlir")
	ours := lowered(t, mustLoad(t, text))
	assert.Equal(t, testenv.Run(t, text, "mlir-opt-22", "--convert-to-llvm"), ours)
	assert.Contains(t, testenv.Run(t, ours, "mlir-translate-22", "--mlir-to-llvmir"), "define i1 @floats")
}

func TestLoweredMemoryAndCallsRun(t *testing.T) {
	ours := lowered(t, mustLoad(t, testdata(t, "memory.mlir")))
	assert.Equal(t, testenv.Run(t, ours, "mlir-opt-22"), ours)
	assert.Contains(t, ours, "attributes {no_inline, sym_visibility")
	assert.Contains(t, ours, "{note}")

	exported := testenv.Run(t, ours, "mlir-translate-22", "--mlir-to-llvmir")
	assert.Contains(t, exported, "define internal tailcc i64 @digit(ptr")
	assert.Contains(t, exported, "define weak i64 @main()")
	assert.Contains(t, exported, "alloca i64, i64 6, align 32")
	assert.Equal(t, 2, strings.Count(exported, "call tailcc"))
	assert.Equal(t, "231\n", testenv.Run(t, ours, "mlir-runner-22", "--entry-point-result=i64"))
}

func TestPartialConversionsRunInAnyOrder(t *testing.T) {
	text := testdata(t, "sources.mlir")
	assertUsesEveryOp(t, printed(t, mustLoad(t, text), true)+printed(t, scalarOps(t), true), arith.Dialect, math.Dialect)
	want := lowered(t, mustLoad(t, text))
	require.NotContains(t, want, "unrealized_conversion_cast")

	var permute func(done, rest []*passes.Pass)
	permute = func(done, rest []*passes.Pass) {
		for i, pass := range rest {
			permute(append(done, pass), slices.Delete(slices.Clone(rest), i, i+1))
		}
		if len(rest) > 0 {
			return
		}
		module, order := mustLoad(t, text), ""
		for _, pass := range done {
			order += " --" + pass.Name
			require.NoError(t, convert(module, pass), order)
		}
		require.Equal(t, want, printed(t, module, false), order)
	}
	permute(nil, []*passes.Pass{llvm.ConvertArith, llvm.ConvertMath, llvm.ConvertCF, llvm.ConvertFunc, llvm.ConvertMemRef})
}

func withAnyDialect(t *testing.T, text string) ir.ModuleOp {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("in.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err)
	return module
}

func TestTheComplexConversionLeavesOtherOps(t *testing.T) {
	module := withAnyDialect(t, `func.func @f(%v: vector<2x4xf32>, %x: f32, %z: complex<f32>) {
	  %sum = arith.addf %v, %v : vector<2x4xf32>
	  %root = math.sqrt %x : f32
	  %length = complex.abs %z : complex<f32>
	  return
	}`)
	require.NoError(t, convert(module, llvm.ConvertComplex))
	text := printed(t, module, false)
	assert.Equal(t, 1, strings.Count(text, "arith."), text)
	assert.Equal(t, 1, strings.Count(text, "math."), text)
	assert.Contains(t, text, "llvm.intr.sqrt")
}

func TestConversionsLeaveTheBodyOfANamedOp(t *testing.T) {
	for _, elem := range []string{"f32", "complex<f32>"} {
		text := strings.ReplaceAll(`func.func @f(%v: memref<2xT>, %sum: memref<T>) {
		  linalg.dot ins(%v, %v : memref<2xT>, memref<2xT>) outs(%sum : memref<T>)
		  return
		}`, "T", elem)
		for _, pass := range []*passes.Pass{llvm.ConvertArith, llvm.ConvertComplex, llvm.ConvertAll, complexes.ToStandard} {
			assert.NoError(t, convert(withAnyDialect(t, text), pass), pass.Name, elem)
		}
	}
}

func TestRequestsBecomeInherent(t *testing.T) {
	module := mustLoad(t, "func.func private @f() {\ncall @f() : () -> ()\nreturn\n}")
	llvm.RequestLinkage(module.Body().First(), llvm.Weak)
	llvm.RequestTailCC(module.Body().First())
	llvm.RequestTailCC(opsOf[fn.CallOp](module)[0].Op)
	text := lowered(t, module)
	assert.Contains(t, text, `llvm.func weak tailcc @f() attributes {sym_visibility = "private"} {`)
	assert.Contains(t, text, "llvm.call tailcc @f() : () -> ()")
}

func TestWhatCannotBeLoweredIsRefused(t *testing.T) {
	inBody := func(ops string) string { return "func.func @f(%n: index) {\n" + ops + "\nreturn\n}" }
	for text, want := range map[string]string{
		"func.func private @f(memref<4xf32, affine_map<(i) -> (i mod 2)>>)": "1:1: error: 'func.func' op cannot be lowered: type 'memref<4xf32",
		"func.func private @f() attributes {CConv = 1}":                     "must be a #llvm.cconv",
		inBody("memref.alloca(%n) : memref<?xi8, strided<[2]>>"):            "2:1: error: 'memref.alloca' op cannot be lowered",
		inBody("memref.alloca() : memref<4294967296x4294967296xi8>"):        "is too large",
	} {
		assert.ErrorContains(t, convert(mustLoad(t, text), llvm.ConvertAll), want)
	}
}

func BenchmarkConvert(b *testing.B) {
	const count = 1000
	for _, c := range []struct{ name, t, op string }{
		{"float", "f64", "arith.addf %%v%d, %%v0 : f64"},
		{"index", "index", "arith.addi %%v%d, %%v0 : index"},
		{"call", "f64", "call @f(%%v%d) {CConv = #llvm.cconv<tailcc>} : (f64) -> f64"},
	} {
		var text strings.Builder
		fmt.Fprintf(&text, "func.func @f(%%v0: %[1]s) -> %[1]s {\n", c.t)
		for i := range count {
			fmt.Fprintf(&text, "%%v%d = "+c.op+"\n", i+1, i)
		}
		fmt.Fprintf(&text, "return %%v%d : %s\n}", count, c.t)
		b.Run(c.name, func(b *testing.B) {
			run := llvm.ConvertAll.New()
			for b.Loop() {
				b.StopTimer()
				function := mustLoad(b, text.String()).Body().First()
				b.StartTimer()
				require.NoError(b, run(function))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/IR-op")
		})
	}
}
