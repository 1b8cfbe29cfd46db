package complexes_test

import (
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	dialect "github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/complexes"
)

// grid runs BODY for each number %x whose parts are among some hard ones, with several others as %y.
const grid = `
memref.global "private" constant @parts : memref<11xf64> =
  dense<[0.0, -0.0, 1.0, -1.0, 0.3, -2.5, 89.0, HUGE, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000]>
func.func private @part(%i: index) -> PART {
  %parts = memref.get_global @parts : memref<11xf64>
  %wide = memref.load %parts[%i] : memref<11xf64>
  %part = NARROW %wide : f64 to PART
  return %part : PART
}
func.func private @number(%n: index) -> complex<PART> {
  %i, %j = affine.delinearize_index %n into (11, 11) : index, index
  %re = call @part(%i) : (index) -> PART
  %im = call @part(%j) : (index) -> PART
  %z = complex.create %re, %im : complex<PART>
  return %z : complex<PART>
}
func.func private @show(%z: complex<PART>) {
  %re = complex.re %z : complex<PART>
  %im = complex.im %z : complex<PART>
  %wideRe = WIDEN %re : PART to f64
  %wideIm = WIDEN %im : PART to f64
  %reBits = arith.bitcast %wideRe : f64 to i64
  %imBits = arith.bitcast %wideIm : f64 to i64
  vector.print %reBits : i64
  vector.print %imBits : i64
  return
}
func.func @main() {
  %zero = arith.constant 0.0 : PART
  affine.for %i = 0 to 121 {
    %x = func.call @number(%i) : (index) -> complex<PART>
    affine.for %k = 0 to PARTNERS {
      %j = affine.apply affine_map<(i, k) -> ((i * 7 + k * 15) mod 121)>(%i, %k)
      %y = func.call @number(%j) : (index) -> complex<PART>
      %count = arith.index_cast %k : index to i2
      BODY
    }
  }
  return
}`

const partners = 8

// applications shows the result of each op as a complex number.
func applications(defs []*ir.OpDef) string {
	var body strings.Builder
	for _, def := range defs {
		operands := "%x, %y : complex<PART>"
		if def == dialect.PowiDef {
			operands = "%x, %count : complex<PART>, i2"
		} else if len(def.Operands) == 1 {
			operands = "%x : complex<PART>"
		}
		text := "%z = " + def.FullName() + " " + operands
		if def.Results[0].Type.Only == ir.I1 {
			text = "%r" + text[2:] + "\n%z = arith.select %r, %x, %y : complex<PART>"
		} else if def.Results[0].Derive != nil {
			text = "%r" + text[2:] + "\n%z = complex.create %r, %zero : complex<PART>"
		}
		text += "\nfunc.call @show(%z) : (complex<PART>) -> ()\n"
		body.WriteString(strings.NewReplacer("%zero", "%zero", "%z", "%z."+def.Name, "%r", "%r."+def.Name).Replace(text))
	}
	return body.String()
}

func program(part string, defs []*ir.OpDef) string {
	narrow, widen, huge := "arith.bitcast", "arith.bitcast", "1.0e300"
	if part != "f64" {
		narrow, widen, huge = "arith.truncf", "arith.extf", "1.0e30"
	}
	return strings.NewReplacer("PARTNERS", strconv.Itoa(partners), "PART", part, "NARROW", narrow, "WIDEN", widen, "HUGE", huge).
		Replace(strings.Replace(grid, "BODY", applications(defs), 1))
}

func numbers(t *testing.T, output string) (all []complex128) {
	t.Helper()
	for pair := range slices.Chunk(strings.Fields(output), 2) {
		var z [2]float64
		for i, text := range pair {
			bits, err := strconv.ParseInt(text, 10, 64)
			require.NoError(t, err)
			z[i] = math.Float64frombits(uint64(bits))
		}
		all = append(all, complex(z[0], z[1]))
	}
	return all
}

func runInMLIR(t *testing.T, text string, first ...string) []complex128 {
	t.Helper()
	dir := strings.TrimSpace(testenv.Run(t, "", "llvm-config-22", "--libdir"))
	lowered := testenv.Run(t, text, "mlir-opt-22", append(first, "--affine-expand-index-ops", "--lower-affine", "--convert-scf-to-cf",
		"--convert-vector-to-llvm", "--convert-math-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts")...)
	return numbers(t, testenv.Run(t, lowered, "mlir-runner-22", "--entry-point-result=void", "--shared-libs="+filepath.Join(dir, "libmlir_c_runner_utils.so")))
}

func run(t *testing.T, text string, options jit.Options) []complex128 {
	t.Helper()
	testenv.Native(t)
	var output strings.Builder
	options.Output = &output
	require.NoError(t, jit.Run(t.Context(), options, ir.NewSource("test.mlir", text)))
	return numbers(t, output.String())
}

// requireSame allows a relative error, except in zeros, infinities and NaNs.
func requireSame(t *testing.T, defs []*ir.OpDef, want, got []complex128, tolerance float64) {
	t.Helper()
	require.Len(t, want, 121*partners*len(defs))
	require.Len(t, got, len(want))
	for i, w := range want {
		same := func(x, y float64) bool {
			return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y) ||
				x != y && !math.IsInf(x-y, 0) && math.Abs(x-y) <= tolerance*cmplx.Abs(w)
		}
		if !same(real(w), real(got[i])) || !same(imag(w), imag(got[i])) {
			t.Errorf("%s of number %d: want %v, got %v", defs[i%len(defs)].Name, i/len(defs)/partners, w, got[i])
		}
	}
}

func TestResultsAreMLIRs(t *testing.T) {
	for _, part := range []string{"f32", "f64"} {
		t.Run(part, func(t *testing.T) {
			defs := dialect.Arithmetic()
			text := program(part, defs)
			want := runInMLIR(t, text, "--convert-complex-to-standard")
			requireSame(t, defs, want, run(t, text, jit.Options{}), 0)
			requireSame(t, defs, want, run(t, text, jit.Options{Options: ksc.Options{Unoptimized: true}}), 0)
			if part == "f32" { // The interpreter has a math library of its own.
				requireSame(t, defs, want, run(t, text, jit.Options{Interpret: true}), 1e-4)
			}
		})
	}
}

func TestRangeChoosesTheDivision(t *testing.T) {
	defs := []*ir.OpDef{dialect.DivDef}
	text := program("f32", defs)
	for pass, options := range map[*passes.Pass][]string{
		complexes.ToStandard: {"", "complex-range=basic"},
		llvm.ConvertComplex:  {"", "complex-range=improved"},
	} {
		for _, option := range options {
			module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(ksc.Dialects()...))
			require.NoError(t, err)
			configured, err := pass.With(option)
			require.NoError(t, err)
			require.NoError(t, configured.New()(module.Body().Last()))
			require.NotContains(t, module.String(), "complex.div")
			want := runInMLIR(t, text, strings.TrimSuffix("--"+pass.Name+"="+option, "="))
			requireSame(t, defs, want, run(t, module.String(), jit.Options{}), 0)
		}
	}
}

func TestBitcastGivesTheRealPartTheLowBits(t *testing.T) {
	const text = `func.func @main() {
	  %z = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>
	  %bits = complex.bitcast %z : complex<f32> to i64
	  %double = complex.bitcast %z : complex<f32> to f64
	  %integers = complex.bitcast %double : f64 to complex<i32>
	  %again = complex.bitcast %integers : complex<i32> to i64
	  %back = complex.bitcast %again : i64 to complex<f32>
	  %im = complex.im %back : complex<f32>
	  %wide = arith.extf %im : f32 to f64
	  %imBits = arith.bitcast %wide : f64 to i64
	  vector.print %bits : i64
	  vector.print %imBits : i64
	  return
	}`
	for _, options := range []jit.Options{{}, {Interpret: true}, {Options: ksc.Options{Unoptimized: true}}} {
		require.Equal(t, []complex128{complex(math.Float64frombits(0xC0000000_3F800000), -2)}, run(t, text, options))
	}
}
