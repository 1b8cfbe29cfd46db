package memref_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/internal/dialecttest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everyOp string

var dialects = dialecttest.Dialects{memref.Dialect, arith.Dialect, fn.Dialect}

func TestTextIsMLIRs(t *testing.T) { dialects.CheckText(t, everyOp) }

func TestWrongViewsAreRefused(t *testing.T) {
	for op, want := range map[string]string{
		"subview %m[1, 0] [2, 2] [1, 1] : !m to memref<2x2xf32, strided<[6, 1]>>":            "offset: 6",
		"subview %m[0, 0] [2, 2] [1, 1] : !m to memref<2xf32>":                               "rank-reduced",
		"subview %m[0, 0] [3, 1] [2, 1] : !m to memref<3xf32, strided<[12]>>":                "out of bounds",
		"cast %m : !m to memref<4x6xf32, strided<[7, 1]>>":                                   "incompatible",
		"expand_shape %m [[0], [1, 2]] output_shape [4, 2, 2] : !m into memref<4x2x2xf32>":   "product of its group",
		"collapse_shape %gaps [[0, 1]] : !gaps into memref<24xf32, strided<[1]>>":            "not contiguous",
		"transpose %m (i, j) -> (j, i) : !m to memref<6x4xf32>":                              "strided<[1, 6]>",
		"reinterpret_cast %m to offset: [1], sizes: [2], strides: [1] : !m to memref<2xf32>": "offset: 1",
	} {
		_, err := dialects.Load("!m = memref<4x6xf32> !gaps = memref<4x6xf32, strided<[8, 1]>>\n" +
			"func.func @f(%m: !m, %gaps: !gaps) {\nmemref." + op + "\nreturn }")
		assert.ErrorContains(t, err, "test.mlir:3:1", op)
		assert.ErrorContains(t, err, want, op)
	}
}

func TestCanonicalFormsAreMLIRs(t *testing.T) {
	for name, text := range map[string]string{
		"dim": `(%n: index) -> index {
			%c1 = arith.constant 1 : index
			%m = memref.alloc(%n) : memref<2x?xf32>
			%u = memref.cast %m : memref<2x?xf32> to memref<?x?xf32>
			%d = memref.dim %u, %c1 : memref<?x?xf32>
			return %d : index`,
		"never read": `(%x: f32) {
			%m = memref.alloc() : memref<f32>
			memref.store %x, %m[] : memref<f32>
			memref.dealloc %m : memref<f32>
			return`,
		"constant sizes": `() -> memref<?xf32> {
			%c3 = arith.constant 3 : index
			%m = memref.alloc(%c3) {alignment = 32} : memref<?xf32>
			return %m : memref<?xf32>`,
		"whole subview": `(%m: memref<4xf32>) -> memref<4xf32, strided<[1]>> {
			%v = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32, strided<[1]>>
			return %v : memref<4xf32, strided<[1]>>`,
		"constant subview": `(%m: memref<4x4xf32>, %i: index) -> f32 {
			%c2 = arith.constant 2 : index
			%v = memref.subview %m[%c2, 0] [1, %c2] [1, 1] : memref<4x4xf32> to memref<?xf32, strided<[1], offset: ?>>
			%x = memref.load %v[%i] : memref<?xf32, strided<[1], offset: ?>>
			return %x : f32`,
	} {
		text = "func.func @f" + text + "}"
		assert.Equal(t, strings.TrimSpace(testenv.Run(t, text, "mlir-opt-22", "--canonicalize")), dialects.After(t, text, scalar.Canonicalize()), name)
	}
}

func TestArraysSplitIntoValues(t *testing.T) {
	const text = `func.func @f(%x: f32, %y: f32, %i: index) -> f32 {
		%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%m = memref.alloca() : memref<2x2xf32>
		memref.store %x, %m[%c0, %c1] : memref<2x2xf32>
		memref.store %y, %m[%c1, %c0] : memref<2x2xf32>
		%z = memref.load %m[%c0, INDEX] : memref<2x2xf32>
		return %z : f32
	}`
	split := dialects.After(t, strings.Replace(text, "INDEX", "%c1", 1), scalar.SROA, scalar.Mem2Reg)
	assert.NotContains(t, split, "memref")
	assert.Contains(t, split, "return %arg0")
	assert.Contains(t, dialects.After(t, strings.Replace(text, "INDEX", "%i", 1), scalar.SROA), "memref.alloca() : memref<2x2xf32>")
}
