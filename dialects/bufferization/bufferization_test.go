package bufferization_test

import (
	"cmp"
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everyOp string

func load(text string) (ir.ModuleOp, error) {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(arith.Dialect, bufferization.Dialect, fn.Dialect, memref.Dialect))
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

func function(results, body string) string {
	return "!t = tensor<4xf32>\n!m = memref<4xf32>\nfunc.func @f(%t: !t, %m: !m, %c: i1, %n: index) -> (" + results + ") {\n" + body + "\n}"
}

func TestTextIsMLIRs(t *testing.T) {
	for def := range bufferization.Dialect.All() {
		assert.Regexp(t, def.FullName()+"[ (]", everyOp)
	}
	module, err := load(everyOp)
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(testenv.Run(t, everyOp, "mlir-opt-22")), strings.TrimSpace(module.String()))
}

func TestWrongOpsAreRefused(t *testing.T) {
	for op, want := range map[string]string{
		"alloc_tensor(%n) : !t":                                         "1 sizes for 0",
		"alloc_tensor(%n) copy(%t) : !t":                                "cannot be given any",
		"materialize_in_destination %t in %t : (!t, !t) -> ()":          "needs a result",
		"materialize_in_destination %t in restrict %t : (!t, !t) -> !t": "'restrict' only if",
		"materialize_in_destination %t in %m : (!t, !m) -> ()":          "must be 'writable'",
		"materialize_in_destination %t in writable %m : (!t, !m) -> !t": "has no result",
		"to_buffer %t : !t to memref<?xf32>":                            "same shape",
		"to_buffer %t : !t to memref<*xf32>":                            "same shape",
		"to_tensor %m : !m to tensor<4xi32>":                            "same shape and element type",
		"dealloc (%m, %m : !m, !m) if (%c)":                             "1 conditions for 2",
		"dealloc_tensor %t {bufferization.manual_deallocation} : !t":    "neither makes nor frees",
		"clone %m {bufferization.writable = true} : !m to !m":           "cannot have the attribute",
	} {
		_, err := load(function("", "bufferization."+op+"\nreturn"))
		assert.ErrorContains(t, err, want, op)
	}
	for attr, want := range map[string]string{
		"writable = true":   "has no body",
		"writable = 1":      "true or false",
		`access = "all"`:    `"read-write"`,
		"buffer_layout = 1": "memref layout",
		"other":             "cannot have the attribute",
	} {
		_, err := load("func.func private @f(tensor<4xf32> {bufferization." + attr + "})")
		assert.ErrorContains(t, err, want, attr)
	}
}

func TestCanonicalForms(t *testing.T) {
	for _, c := range []struct{ results, body, want string }{
		{"!t", "%b = bufferization.to_buffer %t : !t to !m\n%r = bufferization.to_tensor %b : !m to !t\nreturn %r : !t", "return %t : !t"},
		{"!m", "%b = bufferization.to_tensor %m : !m to !t\n%r = bufferization.to_buffer %b : !t to !m\nreturn %r : !m", "return %m : !m"},
		{"!m", "%r = bufferization.clone %m : !m to !m\nmemref.dealloc %m : !m\nreturn %r : !m", "return %m : !m"},
		{"i1", "%no = arith.constant false\n%r = bufferization.dealloc (%m : !m) if (%no) retain (%m : !m)\nreturn %r : i1",
			"%no = arith.constant false\nreturn %no : i1"},
		{"i1", "%r:2 = bufferization.dealloc (%m, %m : !m, !m) if (%c, %c) retain (%m, %m : !m, !m)\nreturn %r#1 : i1",
			"%r = bufferization.dealloc (%m : !m) if (%c) retain (%m : !m)\nreturn %r : i1"},
		{"!t", "%b = bufferization.to_buffer %t : !t to !m\nmemref.copy %m, %b : !m to !m\n%r = bufferization.to_tensor %b : !m to !t\nreturn %r : !t", ""},
	} {
		got, err := load(function(c.results, c.body))
		require.NoError(t, err)
		require.NoError(t, scalar.Canonicalize().New()(got.Body().Last()))
		want, err := load(function(c.results, cmp.Or(c.want, c.body)))
		require.NoError(t, err)
		assert.Equal(t, want.String(), got.String())
	}
}

func TestABufferHasTheLayoutThatIsAskedFor(t *testing.T) {
	module, err := load(`!m = memref<2x2xi32, strided<[?, 3], offset: 5>>
		func.func @f() -> (i32, !m) {
		  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
		  %m = bufferization.to_buffer %t : tensor<2x2xi32> to !m
		  %c0 = arith.constant 0 : index
		  %c1 = arith.constant 1 : index
		  %x = memref.load %m[%c1, %c0] : !m
		  return %x, %m : i32, !m
		}`)
	require.NoError(t, err)
	results, err := interp.New(interp.Options{}, module).Call(t.Context(), "f")
	require.NoError(t, err)
	assert.Equal(t, ir.IntegerAttrOf(ir.I32, 3), results[0])
	assert.Equal(t, []int64{6, 3}, results[1].(*interp.MemRef).Strides)
}
