package ir_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	mathdialect "github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

var (
	standardDialects = []*ir.Dialect{ir.Builtin, arith.Dialect, cf.Dialect, fn.Dialect, mathdialect.Dialect, memref.Dialect, scf.Dialect}
	allDialects      = append(slices.Clone(standardDialects), kaleidoscope.Dialect, testDialect)
	registry         = ir.NewRegistry(allDialects...)

	custom, generic = ir.PrintOptions{}, ir.PrintOptions{Generic: true}
)

func load(text string) (ir.ModuleOp, error) {
	module, err := ir.Parse(ir.NewSource("in.mlir", text), registry)
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

func mustLoad(t testing.TB, text string) ir.ModuleOp {
	t.Helper()
	module, err := load(text)
	require.NoError(t, err)
	return module
}

func printed(t testing.TB, op *ir.Op, options ir.PrintOptions) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, ir.Print(&text, op, options))
	return text.String()
}

// samples returns the files in testdata, by name.
func samples(t testing.TB) (names, texts []string) {
	names, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return names, texts
}

// mlirOpt returns what mlir-opt prints, less the blank line that it ends with.
func mlirOpt(t *testing.T, text string, flags ...string) string {
	return strings.TrimSuffix(testenv.Run(t, text, "mlir-opt-22", flags...), "\n")
}

func requireRoundTrips(t *testing.T, module ir.ModuleOp) {
	t.Helper()
	want := printed(t, module.Op, generic)
	for _, options := range []ir.PrintOptions{custom, generic, {Locations: true}} {
		require.Equal(t, want, printed(t, mustLoad(t, printed(t, module.Op, options)).Op, generic))
	}
}

func TestSamples(t *testing.T) {
	names, texts := samples(t)
	for i, text := range texts {
		t.Run(names[i], func(t *testing.T) {
			module := mustLoad(t, text)
			requireRoundTrips(t, module)
			assert.Equal(t, mlirOpt(t, text), printed(t, module.Op, custom))
			assert.Equal(t, mlirOpt(t, text, "--mlir-print-op-generic"), printed(t, module.Op, generic))
			assert.Equal(t, mlirOpt(t, text), mlirOpt(t, printed(t, module.Op, ir.PrintOptions{Locations: true})))
		})
	}
}

func TestKaleidoscopeDialect(t *testing.T) {
	const text = `func.func @f(%arg0: f64, %arg1: !kaleidoscope.var) {
  %0 = kaleidoscope.var "x" = %arg0 {argumentNumber = 1 : i64} : f64
  %1 = kaleidoscope.read %0 : f64
  kaleidoscope.assign %1 to %0 : f64
  return
}`
	module := mustLoad(t, text)
	assert.Equal(t, text, module.Body().First().String())
	requireRoundTrips(t, module)
}

func TestFloatsPrintAsInMLIR(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	add := func(x float64) {
		fmt.Fprintf(&text, "arith.constant 0x%X : f64\narith.constant 0x%X : f32\n", math.Float64bits(x), math.Float32bits(float32(x)))
	}
	for exponent := -324; exponent <= 308; exponent++ {
		x := math.Pow10(exponent)
		add(x)
		add(math.Nextafter(x, 0))
		add(math.Ldexp(1, exponent))
	}
	for range 2000 {
		add(math.Float64frombits(random.Uint64()))
		add(float64(math.Float32frombits(random.Uint32())))
		add(float64(random.Int64N(int64(math.Pow10(1+random.IntN(18))))) / math.Pow10(random.IntN(24)-6))
	}
	module := mustLoad(t, text.String())
	requireRoundTrips(t, module)
	assert.Equal(t, mlirOpt(t, text.String()), printed(t, module.Op, custom))
}

func TestFloatIsParsedAtItsOwnWidth(t *testing.T) {
	// Just above halfway between two f32s; as an f64 it is exactly halfway, and would round down.
	value := mustLoad(t, "arith.constant 1.00000005960464477539062501 : f32").Body().First().Result().Constant()
	assert.Equal(t, ir.FloatAttrOfBits(ir.F32, 0x3F800001), value)
}

func TestLocations(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       `"in.mlir":1:6`,
		`loc(unknown)`:                           `unknown`,
		`loc("name")`:                            `"name"`,
		`loc("a":1)`:                             `"a":1:0`,
		`loc("a":1:2 to 3:4)`:                    `"a":1:2 to 3:4`,
		`loc("a":1:2 to :4)`:                     `"a":1:2 to :4`,
		`loc("name"("a":1:2))`:                   `"name"("a":1:2)`,
		`loc(#a) #a = loc("a":1:2)`:              `"a":1:2`,
		`loc(fused<1>["n", "a":1:2, "b":3:4])`:   `fused<1 : i64>["n", "a":1:2, "b":3:4]`,
		`loc(callsite("a":1:2 at "b\n.ks":3:4))`: `callsite("a":1:2 at "b\0A.ks":3:4)`,
	} {
		op := mustLoad(t, "%0 = arith.constant true "+text).Body().First()
		assert.Contains(t, printed(t, op, ir.PrintOptions{Locations: true}), "true loc("+want+")\n", text)
	}
}

func TestTextConventions(t *testing.T) {
	assert.Equal(t, "module {\n}", mustLoad(t, "").String())
	module := mustLoad(t, "\uFEFF// é\r\nmodule {\r\n\tfunc.func private @f() // no last newline\r\n}//")
	assert.Equal(t, "module {\n  func.func private @f()\n}", module.String())
	assert.Nil(t, module.Parent())
	assert.Equal(t, "in.mlir:3:2", module.Body().First().Loc().String())
}

func TestInnerOpPrintsWithItsFunctionsNames(t *testing.T) {
	body := mustLoad(t, "func.func @f(%a: i8) -> i8 { %b = arith.addi %a, %a : i8 return %b : i8 }").Body().First().Regions()[0].Entry()
	assert.Equal(t, "%0 = arith.addi %arg0, %arg0 : i8", body.First().String())
	assert.Equal(t, "func.return %0 : i8", body.Last().String())
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestPrintReportsWriteErrors(t *testing.T) {
	assert.ErrorIs(t, ir.Print(failingWriter{}, mustLoad(t, "").Op, custom), io.ErrClosedPipe)
}

func nestedIfs(depth int) string {
	return "func.func @f(%c: i1) {\n" + strings.Repeat("scf.if %c {\n", depth) + strings.Repeat("}\n", depth) + "return }"
}

func TestNestingIsBounded(t *testing.T) {
	require.NoError(t, ir.Print(io.Discard, mustLoad(t, nestedIfs(10_000)).Op, custom))
	const depth = ir.MaxNesting + 1
	for _, text := range []string{
		nestedIfs(depth),
		"!t = " + strings.Repeat("(", depth),
		"!t = " + strings.Repeat("memref<", depth),
		"#a = " + strings.Repeat("[{a = ", depth),
		"#a = loc(" + strings.Repeat("fused[", depth),
	} {
		_, err := load(text)
		assert.ErrorContains(t, err, "nesting is deeper than")
	}
}

func TestAliasesCannotExplode(t *testing.T) {
	for step, want := range map[string]string{"[#a%d, #a%[2]d]": "expands to more than", "loc(callsite(#a%d at #a%[2]d))": "expands to more than"} {
		text := "#a0 = 1\n"
		if strings.HasPrefix(step, "loc") {
			text = "#a0 = loc(\"a\":1:1)\n"
		}
		for i := range 64 {
			text += fmt.Sprintf("#a%d = "+step+"\n", i+1, i)
		}
		_, err := load(text)
		assert.ErrorContains(t, err, want)
	}
}

// checkAnyInput requires that a text is refused with a diagnostic, or round-trips.
func checkAnyInput(t *testing.T, text string) {
	t.Helper()
	var module ir.ModuleOp
	var err error
	require.NotPanics(t, func() { module, err = load(text) }, text)
	if err == nil {
		requireRoundTrips(t, module)
		return
	}
	_, isDiagnostic := errors.AsType[*ir.Diagnostic](err)
	require.True(t, isDiagnostic && err.Error() != "", text)
	if module.Op != nil {
		require.NotPanics(t, func() { printed(t, module.Op, generic) }, text)
	}
}

func TestDamagedInputNeverPanics(t *testing.T) {
	_, texts := samples(t)
	texts = append(texts, testDialectSample)
	for _, text := range texts {
		texts = append(texts, printed(t, mustLoad(t, text).Op, generic))
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range texts {
		words, lines := strings.SplitAfter(text, " "), strings.SplitAfter(text, "\n")
		replaceOne := func(parts []string) string {
			parts = slices.Clone(parts)
			parts[random.IntN(len(parts))] = []string{"", parts[random.IntN(len(parts))]}[random.IntN(2)]
			return strings.Join(parts, "")
		}
		for range 250 {
			at := random.IntN(len(text))
			checkAnyInput(t, text[:at])
			checkAnyInput(t, text[:at]+string([]byte{byte(random.IntN(256))})+text[at+1:])
			checkAnyInput(t, replaceOne(words))
			checkAnyInput(t, replaceOne(lines))
		}
	}
}

func FuzzParse(f *testing.F) {
	_, texts := samples(f)
	for _, text := range append(texts, testDialectSample) {
		f.Add(text)
		f.Add(printed(f, mustLoad(f, text).Op, generic))
	}
	f.Fuzz(checkAnyInput)
}

// benchmarkText returns a module of 500 functions, and the number of ops in it.
func benchmarkText(b *testing.B) (text string, ops int) {
	var out strings.Builder
	for f := range 500 {
		fmt.Fprintf(&out, "func.func @f%d(%%v0: f64, %%i: index, %%m: memref<?xf64>) -> f64 {\n", f)
		for i := range 20 {
			fmt.Fprintf(&out, `%%k%[1]d = arith.constant %[1]d.3 : f64
				%%a%[1]d = memref.load %%m[%%i] : memref<?xf64>
				%%b%[1]d = arith.mulf %%a%[1]d, %%k%[1]d : f64
				%%d%[1]d = arith.addf %%b%[1]d, %%v%[1]d : f64
				%%c%[1]d = arith.cmpf olt, %%d%[1]d, %%v0 : f64
				%%v%[2]d = scf.if %%c%[1]d -> f64 {
					%%r = func.call @f0(%%d%[1]d, %%i, %%m) : (f64, index, memref<?xf64>) -> f64
					scf.yield %%r : f64
				} else {
					memref.store %%b%[1]d, %%m[%%i] : memref<?xf64>
					scf.yield %%b%[1]d : f64
				}
				`, i, i+1)
		}
		out.WriteString("return %v20 : f64 }\n")
	}
	return printed(b, mustLoad(b, out.String()).Op, custom), 500 * (20*10 + 2)
}

func BenchmarkText(b *testing.B) {
	text, ops := benchmarkText(b)
	module := mustLoad(b, text)
	run := func(name string, step func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, step())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/IRop")
		})
	}
	run("Parse", func() error { _, err := ir.Parse(ir.NewSource("", text), registry); return err })
	run("Verify", func() error { return ir.Verify(module.Op) })
	run("Print", func() error { return ir.Print(io.Discard, module.Op, custom) })
	run("PrintGeneric", func() error { return ir.Print(io.Discard, module.Op, generic) })
}
