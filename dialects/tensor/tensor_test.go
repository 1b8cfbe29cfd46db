package tensor_test

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/internal/dialecttest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everyOp string

var dialects = dialecttest.Dialects{tensor.Dialect, arith.Dialect, fn.Dialect, scf.Dialect, vector.Dialect}

func TestTextIsMLIRs(t *testing.T) { dialects.CheckText(t, everyOp) }

func run(t *testing.T, options jit.Options, text string) ([]string, error) {
	t.Helper()
	var output strings.Builder
	options.Output = &output
	err := jit.Run(t.Context(), options, ir.NewSource("test.mlir", text))
	return strings.Fields(output.String()), err
}

var decompose = passes.BodyPass("decompose", "", func(b *ir.Builder, body *ir.Region) {
	var whole []*ir.Op
	body.Walk(func(op *ir.Op) { whole = append(whole, op) })
	for _, op := range whole {
		if decomposable, ok := ir.Implementer[tensor.Decomposable](op); ok {
			b.Before(op)
			op.Result().ReplaceUses(decomposable.Decompose(b))
			op.Erase()
		}
	}
})

func TestOpsKeepTheirMeaning(t *testing.T) {
	testenv.Native(t)
	var want []string
	for _, comment := range regexp.MustCompile(`\(\) // (.*)`).FindAllStringSubmatch(everyOp, -1) {
		want = append(want, strings.Fields(comment[1])...)
	}
	decomposed := dialects.After(t, everyOp, decompose)
	assert.NotRegexp(t, `tensor\.(concat|gather|scatter)`, decomposed)
	for name, text := range map[string]string{
		"as written": everyOp,
		"canonical":  dialects.After(t, everyOp, scalar.Canonicalize()),
		"decomposed": decomposed,
		"both":       dialects.After(t, everyOp, scalar.Canonicalize(), decompose, scalar.Canonicalize()),
	} {
		for way, options := range map[string]jit.Options{"interpreted": {Interpret: true}, "-O0": {Options: ksc.Options{Unoptimized: true}}, "-O2": {}} {
			got, err := run(t, options, text)
			require.NoError(t, err, "%s, %s", name, way)
			assert.Equal(t, want, got, "%s, %s", name, way)
		}
	}
}

func TestTheInterpreterFindsUndefinedBehaviour(t *testing.T) {
	for op, want := range map[string]string{
		"tensor.extract_slice %t[%two] [%two] [1] : tensor<?xi32> to tensor<?xi32>":       "out of bounds",
		"tensor.insert_slice %t into %t[0] [%two] [1] : tensor<?xi32> into tensor<?xi32>": "shape [3] to a part of shape [2]",
		"tensor.insert %x into %t[%three] : tensor<?xi32>":                                "out of bounds",
		"tensor.empty(%three) : tensor<?xi32>":                                            "tensor.empty",
		"tensor.reshape %t(%sizes) : (tensor<?xi32>, tensor<1xindex>) -> tensor<?xi32>":   "does not fit",
	} {
		_, err := run(t, jit.Options{Interpret: true}, `func.func @main() {
		  %x = arith.constant 1 : i32
		  %zero = arith.constant 0 : index
		  %two = arith.constant 2 : index
		  %three = arith.constant 3 : index
		  %sizes = tensor.from_elements %two : tensor<1xindex>
		  %t = tensor.splat %x[%three] : tensor<?xi32>
		  %r = `+op+`
		  %y = tensor.extract %r[%zero] : tensor<?xi32>
		  vector.print %y : i32
		  return
		}`)
		assert.ErrorContains(t, err, want, op)
	}
}

const parameters = "%t: tensor<4x6xf32>, %d: tensor<?x6xf32>, %row: tensor<6xf32>, %at: tensor<3x1xindex>, %x: f32, %i: index"

func TestWrongOpsAreRefused(t *testing.T) {
	const body = "{ ^bb0(%a: index): tensor.yield %x : f32 }"
	dialects.CheckRefusals(t, parameters, map[string]string{
		"tensor.empty(%i) : tensor<4xf32>":                                                                                            "1 sizes for 0 dynamic",
		"tensor.splat %x : tensor<?xf32>":                                                                                             "0 sizes for 1 dynamic",
		"tensor.from_elements %x : tensor<2xf32>":                                                                                     "do not fill",
		"tensor.from_elements %x : tensor<?xf32>":                                                                                     "statically shaped",
		"tensor.generate " + body + " : tensor<2x2xf32>":                                                                              "each of its 2 dimensions",
		"tensor.generate " + body + " : tensor<2xf64>":                                                                                "of type 'f64'",
		"tensor.generate { ^bb0(%a: index): } : tensor<2xf64>":                                                                        "tensor.yield",
		"tensor.pad %row low[1] high[2] " + body + " : tensor<6xf32> to tensor<?xf32>":                                                "sizes [9]",
		"tensor.pad %row low[1, 1] high[2] " + body + " : tensor<6xf32> to tensor<9xf32>":                                             "1 low values",
		"tensor.concat dim(0) : () -> tensor<1xf32>":                                                                                  "at least one",
		"tensor.concat dim(-1) %row : (tensor<6xf32>) -> tensor<6xf32>":                                                               "does not have",
		"tensor.concat dim(0) %row, %t : (tensor<6xf32>, tensor<4x6xf32>) -> tensor<?xf32>":                                           "rank or elements",
		"tensor.concat dim(1) %d, %t : (tensor<?x6xf32>, tensor<4x6xf32>) -> tensor<5x12xf32>":                                        "tensor<4x12xf32>",
		"tensor.extract %t[%i] : tensor<4x6xf32>":                                                                                     "1 indices",
		"tensor.insert %x into %row[] : tensor<6xf32>":                                                                                "0 indices",
		"tensor.gather %t[%at] gather_dims([0, 1]) : (tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<3xf32>":                           "last size",
		"tensor.gather %t[%at] gather_dims([2]) : (tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<3xf32>":                              "below 2",
		"tensor.gather %t[%at] gather_dims([0]) : (tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>":                            "tensor<3x6xf32>",
		"tensor.scatter %t into %t[%at] scatter_dims([0]) : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<4x6xf32>": "unique",
		"tensor.extract_slice %t[0] [1] [1] : tensor<4x6xf32> to tensor<1xf32>":                                                       "2 offset values",
		"tensor.extract_slice %t[0, 0] [2, 3] [1, 1] : tensor<4x6xf32> to tensor<3xf32>":                                              "tensor<2x3xf32>",
		"tensor.extract_slice %t[0, 2] [1, 3] [1, 2] : tensor<4x6xf32> to tensor<3xf32>":                                              "out of bounds",
		"tensor.insert_slice %row into %t[0, 0] [1, %i] [1, 1] : tensor<6xf32> into tensor<4x6xf32>":                                  "tensor<1x?xf32>",
		"tensor.parallel_insert_slice %row into %row[0] [6] [1] : tensor<6xf32> into tensor<6xf32>":                                   "scf.forall.in_parallel",
		"tensor.cast %t : tensor<4x6xf32> to tensor<?x5xf32>":                                                                         "incompatible",
		"tensor.bitcast %t : tensor<4x6xf32> to tensor<4x6xi16>":                                                                      "incompatible",
		"tensor.collapse_shape %d [[0, 1]] : tensor<?x6xf32> into tensor<24xf32>":                                                     "product of its group",
		"tensor.expand_shape %row [[1, 0]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>":                                  "count up",
		"tensor.expand_shape %row [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf64>":                                  "element types",
	})
}

// Each case is ops that end with %r, the type of that, and the ops that must be left, apart from constants.
func TestCanonicalForms(t *testing.T) {
	const constants = "%c0 = arith.constant 0 : index\n%c2 = arith.constant 2 : index\n"
	for _, c := range [][3]string{
		{`%e = tensor.empty(%i) : tensor<?xf32>
		  %f = tensor.insert %x into %e[%c0] : tensor<?xf32>
		  %r = tensor.dim %f, %c0 : tensor<?xf32>`, "index", "return %arg5"},
		{`%u = tensor.cast %t : tensor<4x6xf32> to tensor<*xf32>
		  %r = tensor.dim %u, %c0 : tensor<*xf32>`, "index", "return %c4"},
		{`%s = tensor.extract_slice %t[0, 0] [1, %i] [1, 1] : tensor<4x6xf32> to tensor<?xf32>
		  %r = tensor.dim %s, %c0 : tensor<?xf32>`, "index", "return %arg5"},
		{`%k = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xindex>
		  %m = tensor.expand_shape %k [[0, 1]] output_shape [3, 2] : tensor<6xindex> into tensor<3x2xindex>
		  %r = tensor.extract %m[%c2, %c0] : tensor<3x2xindex>`, "index", "return %c5"},
		{`%l = tensor.from_elements %c0, %c0, %i : tensor<3xindex>
		  %r = tensor.extract %l[%c2] : tensor<3xindex>`, "index", "return %arg5"},
		{`%f = tensor.insert %x into %row[%i] : tensor<6xf32>
		  %r = tensor.extract %f[%i] : tensor<6xf32>`, "f32", "return %arg4"},
		{`%f = tensor.insert %x into %row[%i] : tensor<6xf32>
		  %r = tensor.extract %f[%c2] : tensor<6xf32>`, "f32", "insert extract return %extracted"},
		{`%a = tensor.cast %t : tensor<4x6xf32> to tensor<*xf32>
		  %b = tensor.cast %a : tensor<*xf32> to tensor<?x6xf32>
		  %r = tensor.cast %b : tensor<?x6xf32> to tensor<4x6xf32>`, "tensor<4x6xf32>", "return %arg0"},
		{`%r = tensor.extract_slice %t[%c0, 0] [4, 6] [1, 1] : tensor<4x6xf32> to tensor<4x6xf32>`, "tensor<4x6xf32>", "return %arg0"},
		{`%f = tensor.insert_slice %row into %d[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<?x6xf32>
		  %r = tensor.extract_slice %f[%i, 0] [1, 6] [1, 1] : tensor<?x6xf32> to tensor<6xf32>`, "tensor<6xf32>", "return %arg2"},
		{`%s = tensor.extract_slice %d[%i, 0] [1, 6] [1, 1] : tensor<?x6xf32> to tensor<6xf32>
		  %r = tensor.insert_slice %s into %d[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<?x6xf32>`, "tensor<?x6xf32>", "return %arg1"},
		{`%s = tensor.extract_slice %row[%i] [%c2] [1] : tensor<6xf32> to tensor<?xf32>
		  %p = tensor.pad %s low[%c2] high[0] { ^bb0(%a: index): tensor.yield %x : f32 } : tensor<?xf32> to tensor<?xf32>
		  %r = tensor.cast %p : tensor<?xf32> to tensor<4xf32>`, "tensor<4xf32>", "extract_slice pad yield return %padded"},
		{`%a = tensor.expand_shape %d [[0], [1, 2]] output_shape [%i, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
		  %b = tensor.expand_shape %a [[0], [1, 2], [3]] output_shape [%i, 2, 1, 3] : tensor<?x2x3xf32> into tensor<?x2x1x3xf32>
		  %r = tensor.collapse_shape %b [[0], [1, 2, 3]] : tensor<?x2x1x3xf32> into tensor<?x6xf32>`, "tensor<?x6xf32>", "return %arg1"},
		// The sizes are shared out anew.
		{`%a = tensor.empty(%i, %i) : tensor<?x?xf32>
		  %b = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
		  %r = tensor.expand_shape %b [[0, 1]] output_shape [%c2, %i] : tensor<?xf32> into tensor<?x?xf32>`,
			"tensor<?x?xf32>", "empty collapse_shape expand_shape return %expanded"},
		// Code that never runs may be out of bounds, which no type may say.
		{`%far = arith.constant 9 : index
		  %r = tensor.extract_slice %row[%far] [1] [1] : tensor<6xf32> to tensor<f32>`, "tensor<f32>", "extract_slice return %extracted_slice"},
	} {
		text := dialects.After(t, "func.func @f("+parameters+") -> "+c[1]+" {\n"+constants+c[0]+"\nreturn %r : "+c[1]+"\n}", scalar.Canonicalize())
		left := strings.Join(regexp.MustCompile(`tensor\.\w+|return \S+`).FindAllString(text, -1), " ")
		assert.Equal(t, c[2], strings.ReplaceAll(left, "tensor.", ""), c[0])
	}
}
