package linalg_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everySyntax string

func load(text string) (ir.ModuleOp, error) {
	registry := ir.NewRegistry(arith.Dialect, complex.Dialect, fn.Dialect, linalg.Dialect, math.Dialect, memref.Dialect, scf.Dialect, tensor.Dialect)
	module, err := ir.Parse(ir.NewSource("test.mlir", text), registry)
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

func after(t *testing.T, text string, options ir.PrintOptions, steps ...*passes.Pass) string {
	t.Helper()
	module, err := load(text)
	require.NoError(t, err)
	require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, passes.Throughout(steps)).Run(passes.UnitOf(module)))
	var printed strings.Builder
	require.NoError(t, ir.Print(&printed, module.Op, options))
	return strings.TrimSpace(printed.String())
}

func TestTextIsMLIRs(t *testing.T) {
	custom, generic := after(t, everySyntax, ir.PrintOptions{}), after(t, everySyntax, ir.PrintOptions{Generic: true})
	assert.Equal(t, custom, after(t, generic, ir.PrintOptions{}))
	assert.Equal(t, custom, strings.TrimSpace(testenv.Run(t, everySyntax, "mlir-opt-22")))
	assert.Equal(t, custom, strings.TrimSpace(testenv.Run(t, generic, "mlir-opt-22")))
	assert.Equal(t, custom, after(t, testenv.Run(t, everySyntax, "mlir-opt-22", "--mlir-print-op-generic"), ir.PrintOptions{}))
}

// inFunction puts some ops on the second line of a function that has arguments of many types.
func inFunction(results, ops string) string {
	return "!v = tensor<4xf32> !m = tensor<4x6xf32> !n = tensor<6x4xf32> !s = tensor<4x4xf32> !d = tensor<?xf32> !r = memref<4xf32> " +
		"!p = tensor<2x3x2x2xf32> #i = affine_map<(i) -> (i)> #ik = affine_map<(i, j, k) -> (i, k)> #kj = affine_map<(i, j, k) -> (k, j)> " +
		"#ij = affine_map<(i, j, k) -> (i, j)> #j = affine_map<(i, j, k) -> (j)> " +
		"func.func @f(%v: !v, %w: !v, %m: !m, %n: !n, %s: !s, %d: !d, %r: !r, %p: !p, %x: f32, %k: index, %ints: tensor<4xi32>) -> (" + results + ") {\n" + ops + " }"
}

func TestWrongOpsAreRefused(t *testing.T) {
	const generic, copies = `generic {iterator_types = ["parallel"], indexing_maps = `, " { ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 } -> !v"
	var all []string
	for op, want := range map[string]string{
		generic + "[#i]} ins(%v : !v) outs(%v : !v)" + copies:                                      "2 operands and 1 maps",
		generic + "[#i, #i]} ins(%r : !r) outs(%v : !v)" + copies:                                  "either tensors or memrefs",
		generic + "[#i, #i]} ins(%m : !m) outs(%v : !v)" + copies:                                  "has rank 2",
		generic + "[#j, #i]} ins(%v : !v) outs(%v : !v)" + copies:                                  "there are 1 loops",
		generic + "[affine_map<(i)[s] -> (s)>, #i]} ins(%v : !v) outs(%v : !v)" + copies:           "no symbols",
		generic + "[affine_map<(i) -> (i + 1)>, #i]} ins(%v : !v) outs(%v : !v)" + copies:          "the loops cover 5",
		generic + "[affine_map<(i) -> (2 - i)>, #i]} ins(%v : !v) outs(%v : !v)" + copies:          "is negative",
		generic + "[#i, #i]} ins(%ints : tensor<4xi32>) outs(%v : !v)" + copies:                    "argument #0",
		generic + "[#i, #i]} ins(%v : !v) outs(%d : !d)" + copies:                                  "result #0 must have",
		generic + "[#i, #i]} outs(%v, %v : !v, !v)" + copies:                                       "has 2 destinations",
		generic + "[affine_map<(i) -> (0)>]} ins(%v : !v) { ^bb0(%a: f32): linalg.yield }":         "size of loop #0",
		generic + "[#i]} ins(%v : !v) { ^bb0(%a: f32): %i = linalg.index 1 : index linalg.yield }": "asks for loop #1",
		"index 0 : index": "directly in the body",
		"matmul ins(%m, %m : !m, !m) outs(%s : !s) -> !s":                                                "has size 4, but the loops cover 6",
		"matmul ins(%m : !m) outs(%s : !s) -> !s":                                                        "takes 3 operands",
		"matmul indexing_maps = [#ij, #kj, #ij] ins(%s, %s : !s, !s) outs(%s : !s) -> !s":                "neither a transposition nor a broadcast",
		"matmul indexing_maps = [#ik, #j, #ij] ins(%s, %v : !s, !v) outs(%s : !s) -> !s":                 "neither a transposition nor a broadcast",
		"contract indexing_maps = [#ik, #j, #ij] ins(%s, %v : !s, !v) outs(%s : !s) -> !s":               "both inputs",
		"fill ins(%k : index) outs(%r : !r)":                                                             "cannot fill",
		"exp ins(%ints : tensor<4xi32>) outs(%ints : tensor<4xi32>) -> tensor<4xi32>":                    "cannot apply 'exp'",
		"map { math.exp } ins(%d : !d) outs(%v : !v)":                                                    "call for the shape",
		"reduce { arith.addf } ins(%m : !m) outs(%v : !v) dimensions = [0]":                              "tensor<6xf32>",
		"reduce { arith.addf } ins(%p : !p) outs(%s : !s) dimensions = [1, 0]":                           "must rise",
		"transpose ins(%m : !m) outs(%n : !n) permutation = [1, 1]":                                      "once",
		"transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]":                                      "tensor<6x4xf32>",
		"broadcast ins(%v : !v) outs(%m : !m) dimensions = [2]":                                          "below the rank",
		"softmax dimension(1) ins(%r : !r) outs(%r : !r)":                                                "has rank 1",
		"pack %m inner_dims_pos = [0, 0] inner_tiles = [2, 2] into %p : !m -> !p":                        "must differ",
		"pack %n inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : !n -> !p":                        "tensor<3x2x2x2xf32>",
		"unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, %k] into %m : !p -> !m":                     "those of a tile",
		"pack %v inner_dims_pos = [0] inner_tiles = [0] into %m : !v -> !m":                              "must be positive",
		"winograd_filter_transform fmr(F_2_3) ins(%p : !p) outs(%p : !p) -> !p":                          "needs a filter",
		"pooling_nhwc_sum {strides = dense<1> : tensor<1xi64>} ins(%p, %m : !p, !m) outs(%p : !p) -> !p": "2 dense elements",
	} {
		text := inFunction("", "linalg."+op+" return")
		_, err := load(text)
		assert.ErrorContains(t, err, "test.mlir:2:", op)
		assert.ErrorContains(t, err, want, op)
		all = append(all, strings.Replace(text, "\n", "\n// expected-error-re @+1 {{{{.}}}}\n", 1))
	}
	testenv.Run(t, strings.Join(all, "\n// -----\n"), "mlir-opt-22", "--split-input-file", "--verify-diagnostics")
}

func TestCanonicalFormsAreMLIRs(t *testing.T) {
	const fill = "%f = linalg.fill ins(%x : f32) outs(%m : !m) -> !m "
	var all []string
	for _, c := range [][2]string{
		{"", "%0 = linalg.matmul ins(%m, %n : !m, !n) outs(%s : !s) -> !s return"},
		{"", "linalg.copy ins(%r : !r) outs(%r : !r) return"},
		{"", "%c = memref.cast %r : !r to memref<?xf32> linalg.fill ins(%x : f32) outs(%c : memref<?xf32>) return"},
		{"!d", "%c = tensor.cast %v : !v to !d %0 = linalg.exp ins(%c : !d) outs(%c : !d) -> !d return %0 : !d"},
		{"!v", "%0 = linalg.broadcast ins(%v : !v) outs(%w : !v) dimensions = [] return %0 : !v"},
		{"!m", "%0 = linalg.transpose ins(%m : !m) outs(%n : !n) permutation = [1, 0] " +
			"%1 = linalg.transpose ins(%0 : !n) outs(%m : !m) permutation = [1, 0] return %1 : !m"},
		{"!n", fill + "%0 = linalg.transpose ins(%f : !m) outs(%n : !n) permutation = [1, 0] return %0 : !n"},
		{"f32", fill + "%0 = tensor.extract %f[%k, %k] : !m return %0 : f32"},
		{"!p", fill + "%0 = linalg.pack %f inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : !m -> !p return %0 : !p"},
		{"!m", "%0 = linalg.pack %m inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : !m -> !p " +
			"%1 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %m : !p -> !m return %1 : !m"},
	} {
		all = append(all, inFunction(c[0], c[1]))
	}
	const separator = "\n// -----\n"
	theirs := strings.Split(testenv.Run(t, strings.Join(all, separator), "mlir-opt-22", "--split-input-file", "--canonicalize"), separator)
	for i, text := range all {
		assert.Equal(t, strings.TrimSpace(theirs[i]), after(t, text, ir.PrintOptions{}, scalar.Canonicalize()))
	}
}

func TestEffectsDependOnOperands(t *testing.T) {
	const generic = `linalg.generic {iterator_types = ["parallel"], indexing_maps = [#i]} `
	text := after(t, inFunction("", `
		scf.for %i = %k to %k step %k {
			linalg.fill ins(%x : f32) outs(%r : !r)
			linalg.fill ins(%x : f32) outs(%r : !r)
			linalg.softmax dimension(0) ins(%r : !r) outs(%r : !r)
			linalg.softmax dimension(0) ins(%r : !r) outs(%r : !r)
			%dead = linalg.fill ins(%x : f32) outs(%v : !v) -> !v
			%alsoDead = linalg.softmax dimension(0) ins(%v : !v) outs(%v : !v) -> !v
			%stores = `+generic+`outs(%v : !v) {
			^bb0(%a: f32):
				%outer = linalg.index 0 : index
				`+generic+`outs(%r : !r) {
				^bb0(%b: f32):
					%inner = linalg.index 0 : index
					%c = tensor.extract %s[%outer, %inner] : !s
					linalg.yield %c : f32
				}
				linalg.yield %a : f32
			} -> !v
		}
		return`), ir.PrintOptions{}, loops.Hoist, scalar.CSE, scalar.DeadCode)
	_, inLoop, _ := strings.Cut(text, "scf.for")
	for _, op := range []string{"fill", "softmax", "generic", "index"} {
		assert.Equal(t, 2, strings.Count(inLoop, "linalg."+op), op)
	}
}

func TestTooManyOperandsAreRefused(t *testing.T) {
	_, err := load(scale.Expand(`func.func @f(%m: memref<2xf32>) {
		linalg.map ins(«%m|, » : «memref<2xf32>|, ») outs(%m : memref<2xf32>) («%e$i: f32, »%old: f32) { linalg.yield %old : f32 }
		return
	}`, 4096))
	assert.ErrorContains(t, err, "test.mlir:2:3: error: 'linalg.map' op has more than 4096 operands")
}

func TestWhatOnlyLooksRightIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"linalg.pooling_nwc_max_unsigned ins(%b, %w : !b, memref<1xi1>) outs(%b : !b)": "cannot apply 'max_unsigned'",
		"linalg.pooling_nwc_min_unsigned ins(%b, %w : !b, memref<1xi1>) outs(%b : !b)": "cannot apply 'min_unsigned'",
		`"linalg.elementwise"(%v, %v) <{kind = #linalg.elementwise_kind<exp>, operandSegmentSizes = array<i32: 1, 1>}> ({
		^bb0(%x: f32, %y: f32):
		  %e = math.exp %x : f32
		  linalg.yield %e : f32
		}) : (memref<2xf32>, memref<2xf32>) -> ()`: "requires attribute 'indexing_maps'",
		"%c = arith.constant dense<[0, 1]> : vector<[2]xi32>": "which is scalable",
	} {
		text = "!b = memref<1x1x1xi1>\nfunc.func @f(%b: !b, %w: memref<1xi1>, %v: memref<2xf32>) {\n" + text + "\nreturn\n}"
		_, err := load(text)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "test.mlir:3:")
	}
}
