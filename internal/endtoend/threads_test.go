package endtoend_test

import (
	"bytes"
	"debug/macho"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

var threadCounts = []string{"1", "2", "3", "7"}

func sharedLoops(t *testing.T) ksc.Input {
	t.Helper()
	return ksc.Text("threads.mlir", testenv.ReadFile(t, "testdata/threads/loops.mlir"))
}

// onOneThread returns what a program prints when no loop is optimised.
func onOneThread(t *testing.T, program ksc.Input) string {
	t.Helper()
	testenv.Native(t)
	var output strings.Builder
	require.NoError(t, jit.Run(t.Context(), jit.Options{Options: ksc.Options{Unoptimized: true}, Output: &output}, program))
	return output.String()
}

func buildFor(t *testing.T, target string, kind objfile.Kind, program ksc.Input) string {
	t.Helper()
	parsed, err := ksc.ParseTarget(target)
	require.NoError(t, err)
	return buildtest.File(t, kind, ksc.Options{Target: parsed, Debug: true, Passes: passes.Options{VerifyEach: true}}, program)
}

func TestResultsDoNotDependOnTheNumberOfThreads(t *testing.T) {
	program := sharedLoops(t)
	want := onOneThread(t, program)
	for _, count := range threadCounts {
		t.Setenv("KSC_THREADS", count)
		var got strings.Builder
		options := ksc.Options{Remarks: new(passes.Remarks), Passes: passes.Options{VerifyEach: true}}
		require.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &got}, program))
		assert.Equal(t, want, got.String(), "on %s threads", count)
		shared := 0
		for _, remark := range options.Remarks.Take() {
			shared += strings.Count(remark.Text, "shared among threads")
		}
		assert.Equal(t, 8, shared)
	}
}

func TestExecutablesShareLoops(t *testing.T) {
	program := sharedLoops(t)
	want := onOneThread(t, program)
	for target, counts := range map[string][]string{"linux/amd64": append(threadCounts, "", "0", "many"), "linux/arm64": {"3"}, "linux/amd64/musl": {"3"}} {
		t.Run(target, func(t *testing.T) {
			if strings.HasSuffix(target, "musl") {
				testenv.Tool(t, "/lib/ld-musl-x86_64.so.1")
			}
			path := buildFor(t, target, objfile.Executable, program)
			for _, count := range counts {
				t.Setenv("KSC_THREADS", count)
				got, err := testenv.Command(t, strings.Split(target, "/")[1], path).CombinedOutput()
				require.NoError(t, err, "%s", got)
				assert.Equal(t, want, string(got), "with KSC_THREADS=%s", count)
			}
		})
	}
}

func TestAnExecutableThatCannotStartThreadsRunsAlone(t *testing.T) {
	program := sharedLoops(t)
	want, path := onOneThread(t, program), buildFor(t, runtime.GOARCH, objfile.Executable, program)
	if command := testenv.Command(t, runtime.GOARCH, path); command.Path != path {
		t.Skip("the limit would be the emulator's")
	}
	t.Setenv("KSC_THREADS", "3")
	for _, kilobytes := range []string{"60000", "120000"} { // Room for no worker's stack, and for one.
		assert.Equal(t, want, testenv.Run(t, "", "sh", "-c", "ulimit -v "+kilobytes+" && exec "+path))
	}
}

func TestAnExecutableReportsTheFirstFailure(t *testing.T) {
	testenv.Native(t)
	path := buildFor(t, runtime.GOARCH, objfile.Executable, ksc.Text("p.mlir", `func.func @main() {
		%a = memref.alloc() : memref<2000000xindex>
		%middle = arith.constant 999000 : index
		scf.forall (%i) in (2000000) {
			%not_at = arith.cmpi ne, %i, %middle : index
			cf.assert %not_at, "the first"
			%before = arith.cmpi ule, %i, %middle : index
			cf.assert %before, "a later one"
			memref.store %i, %a[%i] : memref<2000000xindex>
		}
		return
	}`))
	for _, count := range threadCounts {
		t.Setenv("KSC_THREADS", count)
		got, err := testenv.Command(t, runtime.GOARCH, path).CombinedOutput()
		require.EqualError(t, err, "exit status 1")
		assert.Regexp(t, `^p.mlir:6:4: error: .*the first\n$`, string(got))
	}
}

// The caller never ends its own chunk, so it is a worker that gets to the other.
func TestAWorkerOfAnExecutableReportsStackOverflow(t *testing.T) {
	testenv.Native(t)
	path := buildFor(t, runtime.GOARCH, objfile.Executable, ksc.Text("p.mlir", `func.func @depth(%n: i64) -> i64 {
		%zero = arith.constant 0 : i64
		%is_first = arith.cmpi eq, %n, %zero : i64
		scf.while : () -> () { scf.condition(%is_first) } do { scf.yield }
		%below = func.call @depth(%n) : (i64) -> i64
		%quotient = arith.divui %n, %below : i64
		return %quotient : i64
	}
	func.func @main() {
		%two = arith.constant 2 : i64
		vector.print %two : i64
		threads.share %two width %two grain 1 {
		^bb0(%start: i64, %end: i64):
			%depth = func.call @depth(%start) : (i64) -> i64
			threads.yield
		}
		return
	}`))
	t.Setenv("KSC_THREADS", "2")
	got, err := testenv.Command(t, runtime.GOARCH, path).CombinedOutput()
	require.EqualError(t, err, "exit status 1")
	assert.Equal(t, "2\nerror: stack overflow\n", string(got))
}

func TestALibraryWithThreadsServesC(t *testing.T) {
	testenv.Native(t)
	fill := ksc.Text("fill.mlir", `func.func @fill(%a: memref<?xindex>, %first: index) {
		%c0 = arith.constant 0 : index
		%n = memref.dim %a, %c0 : memref<?xindex>
		scf.forall (%i) in (%n) {
			%x = arith.addi %first, %i : index
			memref.store %x, %a[%i] : memref<?xindex>
		}
		return
	}`)
	gcc, client, linked := testenv.Tool(t, "gcc"), filepath.Join(t.TempDir(), "client"), filepath.Join(t.TempDir(), "linked.so")
	testenv.Run(t, "", gcc, "-O", "-o", client, "testdata/threads/client.c", "-pthread", "-ldl")
	testenv.Run(t, "", gcc, "-shared", "-o", linked, buildFor(t, "amd64", objfile.Relocatable, fill), "-pthread", "-ldl")
	t.Setenv("KSC_THREADS", "3")
	for _, library := range []string{buildFor(t, "amd64", objfile.Shared, fill), linked} {
		got, err := testenv.Command(t, "amd64", client, library).CombinedOutput()
		require.NoError(t, err, "%s", got)
		assert.Equal(t, "before: 1\nafter: 3\nchild: 0\nchild: 0\nloaded: 1\n", string(got))
	}
}

func TestTheDarwinPoolImportsOnlyWhatDarwinHas(t *testing.T) {
	for _, target := range []string{"darwin/amd64", "darwin/arm64"} {
		file, err := macho.Open(buildFor(t, target, objfile.Executable, sharedLoops(t)))
		require.NoError(t, err)
		imported, err := file.ImportedSymbols()
		require.NoError(t, err)
		assert.Subset(t, imported, []string{"_pthread_create", "_sysconf"})
		assert.NotContains(t, imported, "_sched_getaffinity")
		require.NoError(t, file.Close())
	}
}

func TestOnlyLongLoopsAtFullOptimisationBringThePool(t *testing.T) {
	hasPool := func(options ksc.Options, program ksc.Input) bool {
		file, err := ksc.Build(objfile.Executable, options, program)
		require.NoError(t, err)
		return bytes.Contains(file, []byte("pthread_create"))
	}
	assert.True(t, hasPool(ksc.Options{}, sharedLoops(t)))
	assert.False(t, hasPool(ksc.Options{Small: true}, sharedLoops(t)))
	assert.False(t, hasPool(ksc.Options{Unoptimized: true}, sharedLoops(t)))
	assert.False(t, hasPool(ksc.Options{}, ksc.Text("p.mlir", `func.func @main() {
		%a = memref.alloc() : memref<999xindex>
		scf.forall (%i) in (999) { memref.store %i, %a[%i] : memref<999xindex> }
		return
	}`)))
}

func TestSharedLoopsAreTheSameCodeOnAnyNumberOfCoresAndWithDebugInformation(t *testing.T) {
	var listings [2]strings.Builder
	for i := range listings {
		options := ksc.Options{Debug: i > 0, Passes: passes.Options{Workers: 1 + 3*i}}
		require.NoError(t, ksc.Emit(&listings[i], ksc.Assembly, options, sharedLoops(t)))
	}
	assert.Contains(t, listings[0].String(), "ksc.loop.main.1")
	assert.Equal(t, listings[0].String(), listings[1].String())
}

// Vectors can divide the counter only in lanes of 32 bits.
func TestASharedLoopStillKnowsTheRangeOfItsCounter(t *testing.T) {
	options := wideVectors
	options.Remarks = new(passes.Remarks)
	require.NoError(t, ksc.Emit(io.Discard, ksc.LLVMDialect, options, ksc.Text("p.mlir", `func.func @f(%a: memref<4000000xi32>) {
		%c7 = arith.constant 7 : index
		affine.for %i = 0 to 4000000 {
			%q = arith.divsi %i, %c7 : index
			%x = arith.index_cast %q : index to i32
			affine.store %x, %a[%i] : memref<4000000xi32>
		}
		return
	}`)))
	assert.Regexp(t, "remark: shared among threads .* remark: vectorised", fmt.Sprint(options.Remarks.Take()))
}

func TestEmittedCodeWithSharedLoopsStandsAlone(t *testing.T) {
	var lowered strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, ksc.Options{}, sharedLoops(t)))
	assert.Contains(t, lowered.String(), "llvm.call @ksc.threads.share(")
	assert.Equal(t, onOneThread(t, sharedLoops(t)), onOneThread(t, ksc.Text("lowered.mlir", lowered.String())))
}

func TestPassesCanBeCheckedOnSharedLoops(t *testing.T) {
	testenv.Native(t)
	var output strings.Builder
	options := ksc.Options{CheckPasses: true, Remarks: new(passes.Remarks)}
	require.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &output}, ksc.Text("p.mlir", `
		memref.global @bound : memref<index> = dense<17>
		func.func @sum(%n: index) -> index attributes {no_inline} {
			%c1 = arith.constant 1 : index
			%c3 = arith.constant 3 : index
			%sum = scf.parallel (%i) = (%c3) to (%n) step (%c3) init(%c1) -> index {
				scf.reduce(%i : index) {
				^bb0(%p: index, %q: index):
					%r = arith.addi %p, %q : index
					scf.reduce.return %r : index
				}
			}
			return %sum : index
		}
		func.func @main() {
			%bound = memref.get_global @bound : memref<index>
			%n = memref.load %bound[] : memref<index>
			%sum = func.call @sum(%n) : (index) -> index
			vector.print %sum : index
			return
		}`)))
	assert.Equal(t, "46\n", output.String())
	assert.Contains(t, fmt.Sprint(options.Remarks.Take()), "shared among threads")
}
