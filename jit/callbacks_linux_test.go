package jit_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

func buildCallbacks(t testing.TB) (folder string) {
	folder = t.TempDir()
	compiler := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-linux-gnu-g++"
	testenv.Run(t, "", compiler, "-O1", "-shared", "-fPIC", "-o", filepath.Join(folder, "libcallbacks.so"), "testdata/callbacks.cc")
	return folder
}

func compileCallbacks(t testing.TB, folder string) *jit.Module {
	text, err := os.ReadFile("testdata/callbacks.mlir")
	require.NoError(t, err)
	options := jit.Options{
		Options:   ksc.Options{Libraries: []string{"callbacks"}, LibraryDirs: []string{folder}},
		Functions: map[string]jit.Function{"twice": jit.Func(func(x int64) int64 { runtime.Gosched(); return 2 * x })},
	}
	return compile(t, options, "callbacks.mlir", string(text))
}

func TestCallbacksFromC(t *testing.T) {
	m := compileCallbacks(t, buildCallbacks(t))
	nest := lookup[func(int64) (int64, error)](t, m, "nest")
	assertNests := func(depth int64) {
		got, err := nest(depth)
		assert.NoError(t, err)
		assert.Equal(t, depth+2, got)
	}
	var group sync.WaitGroup
	for i := range int64(16) {
		group.Go(func() {
			for range 20 {
				assertNests(100 * i)
			}
		})
	}
	group.Wait()

	_, err := nest(-1)
	require.ErrorIs(t, err, jit.ErrStackOverflow)
	assertNests(100_000)

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = lookup[func(context.Context) (int64, error)](t, m, "spin")(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	_, err = lookup[func(int64) (int64, error)](t, m, "throw_through")(1)
	require.ErrorContains(t, err, "uncaught C++ exception of type 'long'")

	assert.True(t, lookup[func() bool](t, m, "is_same")())
	assert.EqualValues(t, 1, lookup[func(int64) int64](t, m, "chain")(5_000_000))
	assert.EqualValues(t, 1810, lookup[func() int64](t, m, "named")())
	assert.EqualValues(t, 12, lookup[func() int64](t, m, "unnamed")())
	assert.EqualValues(t, 7, lookup[func(int64) int64](t, m, "crowd")(7))
	assert.EqualValues(t, 21, lookup[func() int64](t, m, "next_in_thread")())
}

// Each of these is run by a process of its own, as some end it.
func TestCallbacksOutsideACall(t *testing.T) {
	const functionVariable, libraryVariable = "KSC_TEST_CALLBACK", "KSC_TEST_LIBRARY"
	if function := os.Getenv(functionVariable); function != "" {
		m := compileCallbacks(t, os.Getenv(libraryVariable))
		result := lookup[func() int64](t, m, function)()
		require.NoError(t, m.Close())
		if function == "next_pointer" {
			lookup[func(int64) int64](t, compileCallbacks(t, os.Getenv(libraryVariable)), "apply_pointer")(result)
		}
		return
	}
	folder := buildCallbacks(t)
	for function, want := range map[string]string{
		"next_on_closing":  "^closing 7\n(?s:.*)<nil>$",
		"divide_in_thread": "^ksc: error: .* from a thread of its own.* that code failed\nexit status 1$",
		"go_in_thread":     "^ksc: error: .* cannot print or call Go\nexit status 1$",
		"next_pointer":     "^ksc: error: .* whose module has been closed\nexit status 1$",
	} {
		child := testenv.Command(t, runtime.GOARCH, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), functionVariable+"="+function, libraryVariable+"="+folder)
		output, err := child.CombinedOutput()
		assert.Regexp(t, want, fmt.Sprint(string(output), err), function)
	}
}

func BenchmarkCallback(b *testing.B) {
	count := lookup[func(int64) int64](b, compileCallbacks(b, buildCallbacks(b)), "count")
	b.ResetTimer()
	require.EqualValues(b, b.N, count(int64(b.N)))
}

// Only a pointer that C may get is read from the GOT, and so leads through a callback.
func TestClosuresAndGlobalsAreReachedDirectly(t *testing.T) {
	compiler, err := ksc.NewCompiler(ksc.Options{Unoptimized: true}, ksc.Memory)
	require.NoError(t, err)
	program, err := compiler.CompileLibrary(ksc.Text("a.ks", `global step: int = 1;
		def bump(x: int): int step += x;
		def apply(f: func(int): int): int f(1);
		def both(n: int): int apply(bump) + apply(def(x) x * n);`))
	require.NoError(t, err)
	defined, direct := map[string]asm.SymbolKind{}, map[asm.SymbolKind]int{}
	for _, symbol := range program.Objects[0].Symbols {
		defined[symbol.Name] = symbol.Kind
	}
	for _, symbol := range program.Objects[0].Symbols {
		for _, reloc := range symbol.Relocs {
			if kind, ok := defined[reloc.Target.Name]; ok && kind != asm.ReadOnly {
				assert.NotContains(t, []asm.RelocKind{asm.GOTRel32, asm.GOTPage21}, reloc.Kind, reloc.Target.Name)
				direct[kind]++
			}
		}
	}
	assert.GreaterOrEqual(t, direct[asm.Text], 2)
	assert.Positive(t, direct[asm.Writable])
}
