package engine

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

func cplusplusLibrary(t *testing.T, source string, flags ...string) *objfile.Library {
	t.Helper()
	path, compiler := filepath.Join(t.TempDir(), "library.so"), strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)+"-linux-gnu-g++"
	testenv.Run(t, source, compiler, append(flags, "-shared", "-fPIC", "-o", path, "-xc++", "-")...)
	arch, _ := host()
	library, err := objfile.OpenLibrary(path, objfile.Linux, arch)
	require.NoError(t, err)
	return library
}

func compileMLIR(t *testing.T, text string) []*asm.Object {
	t.Helper()
	compiler, err := ksc.NewCompiler(ksc.Options{}, ksc.Memory)
	require.NoError(t, err)
	program, err := compiler.CompileLibrary(ksc.Text("code.mlir", text))
	require.NoError(t, err)
	return program.Objects
}

const (
	throwsUnlessZero = `extern "C" long risky(long n) { if (n) throw n; return 7; }`
	callsRisky       = `llvm.func @risky(i64) -> i64
func.func @passing(%n: i64) -> i64 {
  %x = llvm.call @risky(%n) : (i64) -> i64
  %y = arith.addi %x, %x : i64
  return %y : i64
}`
	catchesRisky = `llvm.func @passing(i64) -> i64
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.func @__cxa_end_catch()
func.func @catching(%n: i64) -> i64 {
  %any = llvm.mlir.zero : !llvm.ptr
  %x = llvm.invoke @passing(%n) to ^returned unwind ^pad : (i64) -> i64
^returned:
  return %x : i64
^pad:
  %exception = llvm.landingpad (catch %any : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %address = llvm.extractvalue %exception[0] : !llvm.struct<(ptr, i32)>
  llvm.call @__cxa_begin_catch(%address) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @__cxa_end_catch() : () -> ()
  return %n : i64
}`
)

func TestExceptionsReachCodeThatWasLoadedBeforeTheLibrary(t *testing.T) {
	for _, flags := range [][]string{nil, {"-static-libstdc++"}} {
		e := newTestEngine(t, Options{})
		require.NoError(t, e.Load(compileMLIR(t, callsRisky)...))
		require.NoError(t, e.Load(compileMLIR(t, catchesRisky)...))
		e.unresolved("catching", "risky")
		assert.Empty(t, e.unwinders)

		library := cplusplusLibrary(t, throwsUnlessZero, flags...)
		for range 2 {
			require.NoError(t, e.AddLibraries(library))
			assert.Len(t, e.libraries, 1)
			assert.EqualValues(t, 14, e.result("catching", Int(0)).Int())
			assert.EqualValues(t, 5, e.result("catching", Int(5)).Int())
			assert.ErrorContains(t, e.failure("passing", Int(5)), "uncaught C++ exception")
		}
	}
}

// New code comes to lie where old code was, with frames of another shape.
func TestFramesGoWithTheirCode(t *testing.T) {
	e := newTestEngine(t, Options{Libraries: []*objfile.Library{cplusplusLibrary(t, throwsUnlessZero)}})
	require.NoError(t, e.Load(compileMLIR(t, catchesRisky)...))
	shapes := [][]*asm.Object{compileMLIR(t, callsRisky), compileMLIR(t, strings.Replace(callsRisky, "%x, %x", "%x, %n", 1))}
	for n := range 50 {
		require.NoError(t, e.Load(shapes[n/2%2]...))
		require.EqualValues(t, 5, e.result("catching", Int(5)).Int())
		require.Len(t, e.loads, 3) // With the gates.
	}
}

func TestFramesLastUntilTheirEngineIsClosed(t *testing.T) {
	e, err := New(Options{Libraries: []*objfile.Library{cplusplusLibrary(t, throwsUnlessZero)}})
	require.NoError(t, err)
	require.NoError(t, e.Load(compileMLIR(t, callsRisky)...))
	dropped, frames := weak.Make(e), weak.Make(&e.loads[1].frames.Data[0])
	runtime.GC()
	require.NotNil(t, frames.Value())
	require.NoError(t, dropped.Value().Close())
	runtime.GC()
	assert.Nil(t, dropped.Value())
}

func TestALibraryWithAHiddenUnwinderCannotBeCaught(t *testing.T) {
	e := newTestEngine(t, Options{Libraries: []*objfile.Library{cplusplusLibrary(t, throwsUnlessZero, "-static-libstdc++", "-static-libgcc")}})
	require.NoError(t, e.Load(compileMLIR(t, callsRisky)...))
	assert.EqualValues(t, 14, e.result("passing", Int(0)).Int())
	require.ErrorContains(t, e.Load(compileMLIR(t, catchesRisky)...), "library.so throws, as that has an unwinder of its own")
}

func TestAProgramsLibrariesAreItsOwn(t *testing.T) {
	first, second := cplusplusLibrary(t, `extern "C" long risky(long) { return 1; }`), cplusplusLibrary(t, `extern "C" long risky(long) { return 2; }`)
	e := newTestEngine(t, Options{})
	link := func(libraries ...*objfile.Library) func() (int64, error) {
		p, err := e.Link(compileMLIR(t, callsRisky), true, libraries...)
		require.NoError(t, err)
		return func() (int64, error) {
			result, err := e.call(t.Context(), nil, func() (uint64, *load, error) { return p.Address("passing"), nil, nil })
			return result.Int(), err
		}
	}
	withFirst, withSecond, withNone := link(first), link(second, first), link()
	for want, call := range map[int64]func() (int64, error){2: withFirst, 4: withSecond} {
		got, err := call()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := withNone()
	require.EqualError(t, err, `no function "risky" is defined`)
}
