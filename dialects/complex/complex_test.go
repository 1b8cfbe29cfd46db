package complex_test

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/dialecttest"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everyOp string

var dialects = dialecttest.Dialects{complex.Dialect, arith.Dialect, fn.Dialect}

func TestTextIsMLIRs(t *testing.T) { dialects.CheckText(t, everyOp) }

func TestWrongOpsAreRefused(t *testing.T) {
	dialects.CheckRefusals(t, "%z: complex<f32>, %n: complex<i32>, %i: i64, %x: index", map[string]string{
		"complex.constant [1.0] : complex<f64>":                         "two numbers",
		"complex.constant [1.0 : f32, 1.0] : complex<f32>":              "of type 'f32'",
		`complex.constant ["1", "2"] : complex<f32>`:                    "two numbers",
		"complex.constant [1.0, 2.0] : f64":                             "complex-type",
		"complex.add %n, %n : complex<i32>":                             "floating-point elements",
		"complex.bitcast %i : i64 to f64":                               "exactly one side",
		"complex.bitcast %z : complex<f32> to complex<i32>":             "exactly one side",
		"complex.bitcast %i : i64 to complex<f64>":                      "same width",
		"complex.bitcast %x : index to complex<f32>":                    "same width",
		"complex.powi %z, %x : complex<f32>, index":                     "operand #1",
		"complex.neg %z {a = #complex.number<:i8 1, 2>} : complex<f32>": "must be floats",
	})
}

func TestOnlyExactIdentitiesFold(t *testing.T) {
	assert.Equal(t, `module {
  func.func @f(%arg0: complex<f32>) -> (complex<f32>, f32, complex<f32>) {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = complex.log %arg0 : complex<f32>
    %1 = complex.exp %0 : complex<f32>
    return %arg0, %cst, %1 : complex<f32>, f32, complex<f32>
  }
}`, dialects.After(t, `func.func @f(%z: complex<f32>) -> (complex<f32>, f32, complex<f32>) {
	  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
	  %a = complex.neg %z : complex<f32>
	  %b = complex.neg %a : complex<f32>
	  %c = complex.conj %b : complex<f32>
	  %d = complex.conj %c : complex<f32>
	  %e = complex.bitcast %d : complex<f32> to i64
	  %f = complex.bitcast %e : i64 to complex<f32>
	  %g = complex.sub %f, %zero : complex<f32>
	  %re = complex.re %g : complex<f32>
	  %im = complex.im %g : complex<f32>
	  %same = complex.create %re, %im : complex<f32>
	  %part = complex.im %zero : complex<f32>
	  %log = complex.log %z : complex<f32>
	  %rounded = complex.exp %log : complex<f32>
	  return %same, %part, %rounded : complex<f32>, f32, complex<f32>
	}`, scalar.Canonicalize()))
}
