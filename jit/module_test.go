package jit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

func compile(t testing.TB, options jit.Options, name, text string) *jit.Module {
	t.Helper()
	testenv.Native(t)
	options.Passes.VerifyEach = true
	m, err := jit.Compile(options, ksc.Text(name, text))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, m.Close()) })
	return m
}

func lookup[F any](t testing.TB, m *jit.Module, name string) F {
	t.Helper()
	f, err := jit.Lookup[F](m, name)
	require.NoError(t, err)
	return f
}

func lookupError[F any](m *jit.Module, name string) string {
	_, err := jit.Lookup[F](m, name)
	first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return first
}

const scalars = `func.func @mix(%a: i64, %x: f64, %b: index) -> f64 {
  %c = arith.index_cast %b : index to i64
  %d = arith.subi %a, %c : i64
  %y = arith.sitofp %d : i64 to f64
  %z = arith.mulf %x, %y : f64
  return %z : f64
}
func.func @less(%a: i64, %b: i64) -> i1 { %c = arith.cmpi slt, %a, %b : i64  return %c : i1 }
func.func @nothing() { return }
func.func @reverse(%a: i1, %b: i8, %c: ui16, %d: i32, %e: f32, %f: f64, %g: !llvm.ptr, %h: i64, %i: i64, %j: i8)
    -> (i8, i64, i64, !llvm.ptr, f64, f32, i32, ui16, i8, i1) {
  return %j, %i, %h, %g, %f, %e, %d, %c, %b, %a : i8, i64, i64, !llvm.ptr, f64, f32, i32, ui16, i8, i1
}
func.func private @hidden() { return }`

func TestScalarsCrossInBothWays(t *testing.T) {
	type cents int64
	m := compile(t, jit.Options{}, "p.mlir", scalars)
	assert.InDelta(t, -1.5, lookup[func(cents, float64, int) float64](t, m, "mix")(2, 0.5, 5), 0)
	less := lookup[func(a, b int) (bool, error)](t, m, "less")
	for _, b := range []int{-1, 1} {
		got, err := less(0, b)
		require.NoError(t, err)
		assert.Equal(t, b > 0, got)
	}
	require.NoError(t, lookup[func(context.Context) error](t, m, "nothing")(t.Context()))
	lookup[func(context.Context)](t, m, "nothing")(t.Context())

	reverse := lookup[func(bool, int8, uint16, int32, float32, float64, unsafe.Pointer, int64, uint64, uint8) (
		uint8, uint64, int64, unsafe.Pointer, float64, float32, int32, uint16, int8, bool)](t, m, "reverse")
	all := func(values ...any) []any { return values }
	p := unsafe.Pointer(new(int))
	assert.Equal(t,
		all(uint8(200), uint64(math.MaxUint64), int64(-7), p, 2.5, float32(-1.5), int32(-3), uint16(60000), int8(-2), true),
		all(reverse(true, -2, 60000, -3, -1.5, 2.5, p, -7, math.MaxUint64, 200)))
}

func TestLookupSaysWhatDoesNotMatch(t *testing.T) {
	m := compile(t, jit.Options{}, "p.mlir", scalars+arrays)
	assert.Equal(t, "the module has no public function 'mixx'; did you mean 'mix'?", lookupError[func()](m, "mixx"))
	assert.Contains(t, lookupError[func()](m, "hidden"), "no public function")
	assert.Equal(t, "p.mlir:8:1: error: 'less' cannot be called as a func(int, int32) bool: argument 1 is of type 'i64', not int32",
		lookupError[func(int, int32) bool](m, "less"))
	assert.Contains(t, lookupError[func(int, int) int](m, "less"), "result 0 is of type 'i1', not int")
	assert.Contains(t, lookupError[func(int) bool](m, "less"), "its type is (i64, i64) -> i1")
	assert.Contains(t, lookupError[int](m, "less"), "not the type of a function")
	assert.Contains(t, lookupError[func([]float32) float64](m, "sum"), "not []float32")
	assert.Contains(t, lookupError[func(*jit.View[float64]) float64](m, "sum"), "argument 0")
	assert.Contains(t, lookupError[func(int) []int32](m, "iota"), "only as a jit.View")
}

const arrays = `
func.func @sum(%x: memref<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  %zero = arith.constant 0.0 : f64
  %sum = affine.for %i = 0 to %n iter_args(%s = %zero) -> f64 {
    %v = affine.load %x[%i] : memref<?xf64>
    %t = arith.addf %s, %v : f64
    affine.yield %t : f64
  }
  return %sum : f64
}
!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func @copy(%from: !any, %to: memref<?x?xi32>) { memref.copy %from, %to : !any to memref<?x?xi32>  return }
func.func @corner(%m: memref<2x3xi32>) -> i32 { %v = affine.load %m[1, 2] : memref<2x3xi32>  return %v : i32 }
func.func @same(%m: !any) -> !any { return %m : !any }
func.func @drop(%m: memref<?xf64>) { memref.dealloc %m : memref<?xf64>  return }
func.func @iota(%n: index) -> memref<?xi32> {
  %m = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n { %v = arith.index_cast %i : index to i32  affine.store %v, %m[%i] : memref<?xi32> }
  return %m : memref<?xi32>
}
memref.global "private" @table : memref<2xi32> = dense<[8, 9]>
func.func @global() -> memref<2xi32> { %m = memref.get_global @table : memref<2xi32>  return %m : memref<2xi32> }`

func TestSlicesAndViewsAreMemRefs(t *testing.T) {
	m := compile(t, jit.Options{}, "p.mlir", arrays)
	sum := lookup[func([]float64) float64](t, m, "sum")
	assert.InDelta(t, 7, sum([]float64{1, 2, 4}), 0)
	assert.Zero(t, sum(nil))
	lookup[func([]float64)](t, m, "drop")(make([]float64, 3)) // Go's memory cannot be freed.

	data, copied := []int32{1, 2, 3, 4, 5, 6}, make([]int32, 4)
	matrix := jit.ViewOf(data, 2, 3)
	copyTo := lookup[func(from, to jit.View[int32]) error](t, m, "copy")
	require.NoError(t, copyTo(matrix.Transpose(0, 1).Slice(0, 1, 3), jit.ViewOf(copied, 2, 2)))
	assert.Equal(t, []int32{2, 5, 3, 6}, copied)
	backwards := jit.StridedViewOf(data, 5, []int{1, 3}, []int{0, -2})
	require.NoError(t, copyTo(backwards, matrix.Slice(0, 0, 1)))
	assert.Equal(t, []int32{6, 4, 4, 4, 5, 6}, data, "the copy is in place, so it reads what it has written")
	require.NoError(t, copyTo(jit.View[int32]{}, jit.View[int32]{}))
	require.EqualError(t, copyTo(matrix.Slice(1, 0, 2), matrix.Slice(1, 0, 2)),
		"argument 1 of 'copy' has sizes [2 2] and strides [3 1], which 'memref<?x?xi32>' does not allow")

	corner := lookup[func([]int32) (int32, error)](t, m, "corner")
	got, err := corner([]int32{0, 0, 0, 0, 0, 9})
	require.NoError(t, err)
	assert.EqualValues(t, 9, got)
	_, err = corner(copied)
	require.EqualError(t, err, "argument 0 of 'corner' has 4 elements, but 'memref<2x3xi32>' has 6")

	same := lookup[func(jit.View[int32]) jit.View[int32]](t, m, "same")(backwards)
	same.Set(-1, 0, 2)
	assert.Equal(t, []int32{-1, 6}, []int32{data[1], same.At(0, 0)})
	made, global := lookup[func(int) jit.View[int32]](t, m, "iota")(4), lookup[func() jit.View[int32]](t, m, "global")()
	require.NoError(t, m.Close())
	assert.Equal(t, jit.ErrClosed.Error(), lookupError[func([]float64) float64](m, "sum"))
	assert.Equal(t, [][]int32{{0, 1, 2, 3}, {8, 9}}, [][]int32{made.Elements(), global.Elements()})
	require.NoError(t, errors.Join(made.Free(), made.Free(), global.Free(), same.Free()))

	assert.Panics(t, func() { jit.ViewOf(data, 2, 2) })
	assert.Panics(t, func() { jit.ViewOf(data, 1<<32, 1<<32, 6) })
	assert.Panics(t, func() { jit.StridedViewOf(data, 3, []int{3}, []int{-2}) })
	assert.Panics(t, func() { matrix.At(0, 3) })
}

func TestCommonCallsAllocateNothing(t *testing.T) {
	m := compile(t, jit.Options{Functions: map[string]jit.Function{"half": jit.Func(func(x float64) float64 { return x / 2 })}},
		"p.mlir", scalars+arrays+`func.func private @half(f64) -> f64
		func.func @quarter(%x: f64) -> f64 { %y = call @half(%x) : (f64) -> f64  %z = call @half(%y) : (f64) -> f64  return %z : f64 }`)
	quarter, data := lookup[func(float64) float64](t, m, "quarter"), []float64{1, 2}
	sum := lookup[func(context.Context, []float64) (float64, error)](t, m, "sum")
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		if total, _ := sum(context.Background(), data); quarter(total) != 0.75 {
			t.Fail()
		}
	}))
}

const failing = `func.func @divide(%a: i64, %b: i64) -> i64 {
  %q = arith.divsi %a, %b : i64
  return %q : i64
}
func.func @deep(%n: i64) -> i64 {
  %m = call @deep(%n) : (i64) -> i64
  %r = arith.xori %m, %n : i64
  return %r : i64
}
func.func @spin() {
  cf.br ^again
^again:
  cf.br ^again
}
func.func @check(%ok: i1) { cf.assert %ok, "it: is not"  return }`

func TestFaultsSayWhereAndLeaveTheModuleFit(t *testing.T) {
	m := compile(t, jit.Options{}, "a:b.mlir", failing)
	divide := lookup[func(a, b int64) (int64, error)](t, m, "divide")
	check := func(err, cause error, line int, text string) {
		t.Helper()
		fault, ok := errors.AsType[*jit.Fault](err)
		require.True(t, ok, "%v", err)
		require.ErrorIs(t, err, cause)
		assert.Equal(t, []any{"a:b.mlir", line, text}, []any{fault.File, fault.Line, fault.Message})
		q, err := divide(7, 2)
		require.NoError(t, err)
		assert.EqualValues(t, 3, q)
	}
	_, err := divide(1, 0)
	check(err, jit.ErrDivision, 2, "integer division by zero")
	_, err = lookup[func(int64) (int64, error)](t, m, "deep")(1)
	check(err, jit.ErrStackOverflow, 5, "stack overflow")
	check(lookup[func(bool) error](t, m, "check")(false), jit.ErrAssertion, 15, "assertion failed: it: is not")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	check(lookup[func(context.Context) error](t, m, "spin")(ctx), context.DeadlineExceeded, 13, "execution stopped: context deadline exceeded")
	assert.PanicsWithError(t, "a:b.mlir:2:8: error: integer division by zero", func() { lookup[func(a, b int64) int64](t, m, "divide")(1, 0) })
}

type contextKey struct{}

func TestGoFunctions(t *testing.T) {
	var down func(context.Context, float64) (float64, error)
	errOdd := errors.New("odd")
	functions := map[string]jit.Function{
		"sin": jit.Func[any](func(float64) float64 { return 42 }),
		"step": jit.Func(func(ctx context.Context, n float64) (float64, error) {
			switch n {
			case 0:
				return ctx.Value(contextKey{}).(float64), nil
			case 0.5:
				return 0, errOdd
			case 0.25:
				panic("a quarter")
			}
			return down(ctx, n-1)
		}),
		"putchard": jit.Func(func(x float64) float64 { return x }),
		"weigh":    jit.Func(func(a, b, c, d float64) float64 { return a + 10*b + 100*c + 1000*d }),
	}
	const text = "extern sin(x); extern step(n); extern weigh(a b c d); def down(n) step(n) + 1; def others() sin(0) + weigh(1, 2, 3, 4)"
	m := compile(t, jit.Options{Functions: functions}, "p.ks", text)
	assert.InDelta(t, 4363, lookup[func() float64](t, m, "others")(), 0)

	down = lookup[func(context.Context, float64) (float64, error)](t, m, "down")
	ctx := context.WithValue(t.Context(), contextKey{}, 1000.0)
	_, err := down(ctx, 3.5)
	assert.Equal(t, errOdd, err)
	assert.PanicsWithValue(t, "a quarter", func() { _, _ = down(ctx, 3.25) })
	got, err := down(ctx, 200) // The goroutine's stack grows, and so moves, under the calls.
	require.NoError(t, err)
	assert.InDelta(t, 1201, got, 0)
	if !testing.Short() {
		_, err = down(ctx, -1)
		require.ErrorIs(t, err, jit.ErrStackOverflow)
	}

	for _, interpret := range []bool{false, true} {
		var output strings.Builder
		options := jit.Options{Functions: functions, Output: &output, Interpret: interpret}
		require.NoError(t, jit.Run(t.Context(), options, ksc.Text("p.ks", text+"; extern printd(x); extern putchard(x); printd(putchard(others()))")))
		assert.Equal(t, "4363.000000\n", output.String())
		assert.PanicsWithValue(t, "a quarter", func() { _ = jit.Run(t.Context(), options, ksc.Text("p.ks", text+"; down(0.25)")) })
	}
	_, err = jit.Compile(jit.Options{Functions: functions}, ksc.Text("p.ks", "extern weigh(a); def f() weigh(1)"))
	require.ErrorContains(t, err, "p.ks:1:8: error: 'weigh' cannot be Go's func(float64, float64, float64, float64) float64: its type is (f64) -> f64")
}

func TestGoFunctionsTakeMemRefs(t *testing.T) {
	m := compile(t, jit.Options{Functions: map[string]jit.Function{
		"fill": jit.Func(func(row []int64) {
			runtime.GC()
			row[len(row)-1] = 5
		}),
		"look": jit.Func(func(v jit.View[int64], all []int64, scale float32) (int16, bool) {
			return int16(v.At(1)*int64(scale) + all[0]), v.Sizes()[0] == 2
		}),
	}}, "p.mlir", `func.func private @fill(memref<?xi64>)
func.func private @look(memref<2xi64, strided<[2], offset: 1>>, memref<4xi64>, f32) -> (i16, i1)
func.func @f(%x: memref<?xi64>) -> (i16, i1) {
  call @fill(%x) : (memref<?xi64>) -> ()
  %all = memref.cast %x : memref<?xi64> to memref<4xi64>
  %odd = memref.subview %all[1] [2] [2] : memref<4xi64> to memref<2xi64, strided<[2], offset: 1>>
  %scale = arith.constant -3.0 : f32
  %r:2 = call @look(%odd, %all, %scale) : (memref<2xi64, strided<[2], offset: 1>>, memref<4xi64>, f32) -> (i16, i1)
  return %r#0, %r#1 : i16, i1
}`)
	n, ok := lookup[func([]int64) (int16, bool)](t, m, "f")([]int64{1, 2, 3, 4})
	assert.Equal(t, []any{int16(-14), true}, []any{n, ok})
}

func TestTheEmbedderDecidesWhatCodeReaches(t *testing.T) {
	testenv.Native(t)
	refusal := func(options jit.Options, name string) string {
		text := fmt.Sprintf("llvm.func @%[1]s() -> i32\nllvm.func @main() -> i32 { %%x = llvm.call @%[1]s() : () -> i32  llvm.return %%x : i32 }", name)
		m, err := jit.Compile(options, ksc.Text("p.mlir", text))
		if err == nil {
			return fmt.Sprint(m.Close())
		}
		require.Error(t, jit.Run(t.Context(), options, ksc.Text("p.mlir", text)))
		options.Interpret = true
		require.Error(t, jit.Run(t.Context(), options, ksc.Text("p.mlir", text)))
		return err.Error()
	}
	assert.Contains(t, refusal(jit.Options{}, "getpid"), "p.mlir:1:1: error: 'getpid' is outside the program, and the options do not allow it")
	assert.Contains(t, refusal(jit.Options{}, "ksc.libm.getpid"), "names that start with 'ksc.' are ksc's own")
	_, err := jit.Compile(jit.Options{}, ksc.Text("p.mlir", `func.func private @log(i64) -> i64
		func.func @f(%x: i64) -> i64 { %y = call @log(%x) : (i64) -> i64  return %y : i64 }`))
	require.ErrorContains(t, err, "'log' has no definition but libm's, which is of another type")
	assert.EqualValues(t, 3, lookup[func(float64) int32](t, compile(t, jit.Options{}, "p.mlir", `func.func private @ilogb(f64) -> i32
		func.func @f(%x: f64) -> i32 { %y = call @ilogb(%x) : (f64) -> i32  return %y : i32 }`), "f")(9))
	assert.Contains(t, refusal(jit.Options{}, "nowhere"), "p.mlir:1:1: error: extern 'nowhere' has no definition")
	assert.Equal(t, "<nil>", refusal(jit.Options{Allow: func(name string) bool { return name == "getpid" }}, "getpid"))

	const printing = "extern printd(x); extern cos(x); def f(x) printd(cos(x)); f(0)"
	var output strings.Builder
	lookup[func()](t, compile(t, jit.Options{Output: &output}, "p.ks", printing), ksc.Entry)()
	assert.Equal(t, "1.000000\n", output.String())
	_, err = jit.Compile(jit.Options{Allow: func(name string) bool { return name == "cos" }}, ksc.Text("p.ks", printing))
	require.ErrorContains(t, err, "'printd' is outside the program")
}

func TestCLibrariesByName(t *testing.T) {
	testenv.Native(t)
	dir := t.TempDir()
	library, err := ksc.Build(objfile.Shared, ksc.Options{LibraryName: "libtwice.so"}, ksc.Text("twice.ks", "def twice(x) x + x"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "libtwice.so"), library, 0o600))
	options := jit.Options{Options: ksc.Options{Libraries: []string{"twice"}, LibraryDirs: []string{dir}}}
	m := compile(t, options, "p.ks", "extern twice(x); def f(x) twice(x) + 1")
	assert.InDelta(t, 7, lookup[func(float64) float64](t, m, "f")(3), 0)
}

func TestModulesOfOneRuntimeKeepApart(t *testing.T) {
	testenv.Native(t)
	var first *jit.Module
	r, err := jit.NewRuntime(jit.Options{Functions: map[string]jit.Function{"close": jit.Func(func() (float64, error) { return 0, first.Close() })}})
	require.NoError(t, err)
	first, err = r.Compile(ksc.Text("a.ks", "extern close(); def g() 1; def f() close() + g()"))
	require.NoError(t, err)
	second, err := r.Compile(ksc.Text("b.ks", "def g() 2; def f() g()"))
	require.NoError(t, err)
	_, err = r.Compile(ksc.Text("c.ks", "extern g(); def f() g()"))
	require.ErrorContains(t, err, "'g' has no definition")

	f1, f2 := lookup[func() (float64, error)](t, first, "f"), lookup[func() float64](t, second, "f")
	got, err := f1() // It closes its own module, and goes on.
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2}, []float64{got, f2()})
	_, err = f1()
	require.ErrorIs(t, err, jit.ErrClosed)

	require.NoError(t, r.Close())
	assert.PanicsWithError(t, jit.ErrClosed.Error(), func() { f2() })
	_, err = r.Compile(ksc.Text("d.ks", "def f() 1"))
	require.ErrorIs(t, err, jit.ErrClosed)
	require.NoError(t, errors.Join(second.Close(), r.Close()))
}

// The adapter is in neither the first chunk of memory nor the last, nor that of its module.
func TestClosingARuntimeSparesACallInProgress(t *testing.T) {
	testenv.Native(t)
	var r *jit.Runtime
	r, err := jit.NewRuntime(jit.Options{Functions: map[string]jit.Function{"close": jit.Func(func() (float64, error) { return 1, r.Close() })}})
	require.NoError(t, err)
	m, err := r.Compile(ksc.Text("p.ks", "extern close(); def f() close() + 1"))
	require.NoError(t, err)
	fill := func() {
		for range 600 {
			_, err := r.Compile(ksc.Text("p.ks", "def g() 1"))
			require.NoError(t, err)
		}
	}
	fill()
	f := lookup[func() float64](t, m, "f")
	fill()
	assert.InDelta(t, 2, f(), 0)
}

func TestMistakesInGoAreErrors(t *testing.T) {
	testenv.Native(t)
	for _, input := range []ksc.Input{nil, ir.ModuleOp{}, (*ir.Source)(nil)} {
		m, err := jit.Compile(jit.Options{}, input)
		require.EqualError(t, err, "an input is nil")
		require.NoError(t, m.Close())
		assert.Equal(t, jit.ErrClosed.Error(), lookupError[func()](m, "f"))
	}
	build := func(body func(b *ir.Builder)) (*jit.Module, error) {
		program := ir.NewModule(ir.Loc{})
		b := ir.NewBuilder(program.Body())
		b.LocateInGo()
		fn.Define(b, "f", nil, nil, func([]*ir.Value) []*ir.Value { body(b); return nil })
		return jit.Compile(jit.Options{}, program)
	}
	_, err := build(func(b *ir.Builder) { arith.FloatConstant(b, ir.I64, 1) })
	require.ErrorContains(t, err, "'arith.constant' op")
	m, err := build(func(b *ir.Builder) { cf.Assert(b, "no", arith.IntConstant(b, ir.I1, 0)) })
	require.NoError(t, err)
	defer m.Close()
	assert.Regexp(t, `module_test.go:\d+: error: assertion failed: no$`, lookup[func() error](t, m, "f")().Error())
}
