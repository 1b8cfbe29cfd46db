package unwinding_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

func cString(start unsafe.Pointer) string {
	size := 0
	for *(*byte)(unsafe.Add(start, size)) != 0 {
		size++
	}
	return string(unsafe.Slice((*byte)(start), size))
}

// compile has Go stand in for the thrower's functions that print, so pads leave to Go and are resumed.
func compile(t *testing.T, options ksc.Options, note func(line string), inputs ...ksc.Input) *jit.Module {
	t.Helper()
	module, err := jit.Compile(jit.Options{Options: options, Functions: map[string]jit.Function{
		"note":      jit.Func(func(what unsafe.Pointer, x int64) { note(fmt.Sprintln(cString(what), x)) }),
		"note_real": jit.Func(func(what unsafe.Pointer, x float64) { note(fmt.Sprintf("%s %.17g\n", cString(what), x)) }),
	}}, inputs...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, module.Close()) })
	return module
}

func lookUp[F any](t *testing.T, module *jit.Module, name string) F {
	t.Helper()
	f, err := jit.Lookup[F](module, name)
	require.NoError(t, err)
	return f
}

func TestCodeInMemoryDoesAsClangsDoes(t *testing.T) {
	want := expected(t)
	for _, level := range []string{"-O0", "-O2"} {
		for _, isUnoptimized := range []bool{false, true} {
			var output strings.Builder
			options := host.options(t)
			options.Unoptimized, options.Debug = isUnoptimized, isUnoptimized
			module := compile(t, options, func(line string) { output.WriteString(line) }, host.imported(t, level))
			_, err := lookUp[func() (int32, error)](t, module, "main")()
			require.NoError(t, err)
			assert.Equal(t, want, output.String(), "clang %s, unoptimized %v", level, isUnoptimized)
		}
	}
}

func TestAnUncaughtExceptionIsAnError(t *testing.T) {
	var output strings.Builder
	escape := lookUp[func(int64) (int64, error)](t, compile(t, host.options(t), func(line string) { output.WriteString(line) }, host.imported(t, "-O2")), "escape")
	for _, c := range []struct {
		n                int64
		message, printed string
	}{
		{9, "uncaught C++ exception of type 'std::runtime_error': failed at 9", "destroy 9\n"},
		{5, "uncaught C++ exception of type 'Problem'", "destroy 5\n"},
		{-4, "uncaught C++ exception of type 'Own': our own", "destroy -4\ndestroy own -4\n"}, // Its methods are in memory too.
	} {
		output.Reset()
		_, err := escape(c.n)
		require.ErrorIs(t, err, jit.ErrException)
		require.EqualError(t, err, c.message)
		assert.Equal(t, c.printed, output.String())
	}
	n, err := escape(2)
	require.NoError(t, err)
	assert.EqualValues(t, 38, n)

	err = jit.Run(t.Context(), jit.Options{Options: host.options(t)}, ksc.Text("uncaught.mlir", uncaught))
	require.ErrorContains(t, err, "failed at 9")
}

// While some goroutines throw, others collect garbage, and load and unload code.
func TestGoroutinesThrowAtOnce(t *testing.T) {
	options := host.options(t)
	options.Passes.VerifyEach = false
	escape := lookUp[func(int64) (int64, error)](t, compile(t, options, func(string) {}, host.imported(t, "-O2")), "escape")
	r, err := jit.NewRuntime(jit.Options{Options: options})
	require.NoError(t, err)
	defer r.Close()

	var throwers, others sync.WaitGroup
	var isDone atomic.Bool
	others.Go(func() {
		for !isDone.Load() {
			runtime.GC()
		}
	})
	others.Go(func() {
		for seed := uint64(0); !isDone.Load(); seed++ {
			program, want := randomProgram(seed)
			if module, err := r.Compile(program); assert.NoError(t, err) {
				assert.Equal(t, want, lookUp[func() int64](t, module, "sum")())
				assert.NoError(t, module.Close())
			}
		}
	})
	for range 8 {
		throwers.Go(func() {
			for n := range int64(400) {
				switch got, err := escape(n); n & 7 {
				case 1:
					assert.ErrorContains(t, err, fmt.Sprint("failed at ", n))
				case 3:
					assert.EqualValues(t, -4, got)
				case 5, 6:
					assert.ErrorIs(t, err, jit.ErrException)
				default:
					assert.Equal(t, 6*n+26, got)
				}
			}
		})
	}
	throwers.Wait()
	isDone.Store(true)
	others.Wait()
}

// The result of the invoke is used only to be passed on, the first pad heads a loop, and the second is reached from a callee that pops its arguments.
const awkward = prelude + `
llvm.func tailcc @popping(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64, %f: i64, %g: i64, %h: i64, %i: i64, %j: i64) -> i64 attributes {no_inline} {
  %result = llvm.call @risky(%j) : (i64) -> i64
  %sum = llvm.add %result, %i : i64
  llvm.return %sum : i64
}
func.func @popped(%n: i64) -> i64 {
` + clauseValues + `
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = scf.for %i = %zero to %n step %one iter_args(%before = %zero) -> i64 : i64 {
    %x = scf.execute_region -> i64 {
      %result = llvm.invoke tailcc @popping(%n, %n, %n, %n, %n, %n, %n, %n, %one, %i) to ^returned unwind ^pad : (i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) -> i64
    ^returned:
      scf.yield %result : i64
    ^pad:
      %exception = llvm.landingpad (catch %any : !llvm.ptr) : !exception
      %address = llvm.extractvalue %exception[0] : !exception
      llvm.call @__cxa_begin_catch(%address) : (!llvm.ptr) -> !llvm.ptr
      llvm.call @__cxa_end_catch() : () -> ()
      %stack = llvm.intr.stacksave : !llvm.ptr
      %height = llvm.ptrtoint %stack : !llvm.ptr to i64
      scf.yield %height : i64
    }
    %after = arith.xori %before, %x : i64
    scf.yield %after : i64
  }
  return %total : i64
}
func.func @retry(%n: i64, %scale: i64) -> i64 {
` + clauseValues + `
  %first = llvm.invoke @risky(%n) to ^atOnce unwind ^pad(%n : i64) : (i64) -> i64
^atOnce:
  cf.br ^done(%first : i64)
^pad(%last: i64):
  %exception = llvm.landingpad (catch %any : !llvm.ptr) : !exception
  %address = llvm.extractvalue %exception[0] : !exception
  llvm.call @__cxa_begin_catch(%address) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @__cxa_end_catch() : () -> ()
  %step = arith.muli %scale, %scale : i64
  %next = arith.addi %last, %step : i64
  %later = llvm.invoke @risky(%next) to ^atLast unwind ^pad(%next : i64) : (i64) -> i64
^atLast:
  cf.br ^done(%later : i64)
^done(%result: i64):
  return %result : i64
}`

func TestAwkwardPads(t *testing.T) {
	for _, isUnoptimized := range []bool{false, true} {
		options := host.options(t)
		options.Unoptimized = isUnoptimized
		module := compile(t, options, nil, ksc.Text("awkward.mlir", awkward))
		assert.EqualValues(t, 22, lookUp[func(n, scale int64) int64](t, module, "retry")(5, 1))
		// The four heights cancel only if each pad leaves the stack pointer where it should be.
		assert.EqualValues(t, 2^8^14^23, lookUp[func(int64) int64](t, module, "popped")(8))
	}
}
