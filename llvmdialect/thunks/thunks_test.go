package thunks_test

import (
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

func read(t testing.TB, path string) *ir.Source {
	return ksc.Text(filepath.Base(path), testenv.ReadFile(t, path))
}

// programs returns those of testdata, and the example of the manual.
func programs(t *testing.T) (sources []*ir.Source) {
	for name := range strings.FieldsSeq("records symbols objects messages cancel arrays") {
		sources = append(sources, read(t, "testdata/"+name+".mlir"))
	}
	example := regexp.MustCompile("(?s)```mlir\n(.*?)```").FindStringSubmatch(read(t, "../../docs/ffi.md").Text)
	return append(sources, ksc.Text("manual.mlir", example[1]))
}

// withLibrary builds a file of testdata, and returns options that link with it.
func withLibrary(t testing.TB, name, compiler, file string, flags ...string) ksc.Options {
	dir := t.TempDir()
	testenv.Run(t, "", compiler, append(flags, "-shared", "-fPIC", "-o", filepath.Join(dir, "lib"+name+".so"), filepath.Join("testdata", file))...)
	return ksc.Options{Libraries: []string{name}, LibraryDirs: []string{dir}}
}

func TestProgramsCallCPlusPlus(t *testing.T) {
	for _, c := range []struct {
		arch, compiler string
		isOptimized    bool // In memory, and not in a file, or else the other way round.
	}{{runtime.GOARCH, "g++", true}, {runtime.GOARCH, "clang++-22", false}, {"arm64", "aarch64-linux-gnu-g++", false}} {
		t.Run(c.compiler, func(t *testing.T) {
			t.Parallel()
			testenv.Native(t)
			options := withLibrary(t, "judge", c.compiler, "library.cc", "-O1", "-w")
			options.Target, _ = ksc.ParseTarget("linux/" + c.arch)
			options.Passes = passes.Options{VerifyEach: true}
			for _, source := range programs(t) {
				options.Unoptimized, options.Debug, options.CheckBounds = c.isOptimized, c.isOptimized, c.isOptimized
				assert.Equal(t, testenv.ExpectedOutput(t, source.Text), runExecutable(t, c.arch, options, source), source.Name)
				if options.Unoptimized = !c.isOptimized; c.arch == runtime.GOARCH && source.Name != "cancel.mlir" { // Go cannot have its threads cancelled.
					var output strings.Builder
					allowAll := func(string) bool { return true }
					assert.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &output, Allow: allowAll}, source))
					assert.Equal(t, testenv.ExpectedOutput(t, source.Text), output.String(), source.Name)
				}
			}
		})
	}
}

func runExecutable(t *testing.T, arch string, options ksc.Options, source *ir.Source) string {
	path := buildtest.File(t, objfile.Executable, options, source)
	command := testenv.Command(t, arch, path)
	command.Env = append(command.Environ(), "LD_LIBRARY_PATH="+options.LibraryDirs[0])
	output, err := command.CombinedOutput()
	assert.NoError(t, err, source.Name)
	return string(output)
}

func convert(source *ir.Source, flag string) (string, error) {
	var output strings.Builder
	command, err := ksc.ParseOpt([]string{flag}, io.Discard)
	if err == nil {
		err = command.Run(&output, source)
	}
	return output.String(), err
}

func TestMLIRAcceptsWhatIsMade(t *testing.T) {
	for i, source := range append(programs(t), read(t, "../../dialects/ffi/testdata/ops.mlir")) {
		text, err := convert(source, "--convert-ffi-to-llvm=target="+[]string{"linux/amd64", "darwin/arm64", "linux/arm64"}[i%3])
		require.NoError(t, err)
		assert.NotContains(t, testenv.Run(t, text, "mlir-opt-22"), "!ffi.")
	}
}

// The lowering of memrefs and of math calls these too, and LLVM IR has only one name for each.
func TestSymbolsShareTheirDeclarations(t *testing.T) {
	var text strings.Builder
	require.NoError(t, ksc.Emit(&text, ksc.LLVMIR, ksc.Options{Passes: passes.Options{VerifyEach: true}}, read(t, "testdata/symbols.mlir")))
	for name := range strings.FieldsSeq("malloc free cbrt next") {
		assert.Len(t, regexp.MustCompile(`(?m)^declare .*@`+name+`\(`).FindAllString(text.String(), -1), 1, name)
	}
}

const shadowed = `
	func.func @abs(%n: i32) -> i32 attributes {no_inline} { return %n : i32 }
	func.func @main() {
		%n = arith.constant -3 : i32
		%abs = ffi.symbol "abs" : !llvm.ptr
		%theirs = ffi.call %abs(%n) as (si32) -> si32 : (!llvm.ptr, i32) -> i32
		%ours = call @abs(%n) : (i32) -> i32
		vector.print %theirs : i32 //=> 3
		vector.print %ours : i32 //=> -3
		return
	}`

func TestAProgramsNameDoesNotHideALibrarys(t *testing.T) {
	testenv.Native(t)
	source := ksc.Text("t.mlir", shadowed)
	assert.Equal(t, testenv.ExpectedOutput(t, source.Text), runExecutable(t, runtime.GOARCH, ksc.Options{LibraryDirs: []string{"."}}, source))
	_, err := convert(source, "--convert-ffi-to-llvm")
	assert.ErrorContains(t, err, "t.mlir:5:10: error: 'ffi.symbol' op needs a library's 'abs', but the module has its own")
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	testenv.Native(t)
	inMain := func(body string) *ir.Source {
		return ksc.Text("t.mlir", "ffi.func @missing(!llvm.ptr)\nfunc.func private @f(tensor<2xf32>)\nfunc.func @main() {\n"+
			"%p = llvm.mlir.zero : !llvm.ptr\n"+body+"\nreturn\n}")
	}
	for body, want := range map[string]string{
		`ffi.call @missing(%p) : (!llvm.ptr) -> ()`: "t.mlir:5:1: error: extern 'missing' has no definition",
		`ffi.call %p(%p) as (!ffi.record<size 8 align 8 {!ffi.opaque<size 8 align 8> at 0}>) : (!llvm.ptr, !llvm.ptr) -> ()`: "t.mlir:5:1: error: 'ffi.call' op cannot be made: argument 1",
		`%t = tensor.empty() : tensor<2xf32>
		ffi.scope { ffi.defer @missing(%p) : !llvm.ptr func.call @f(%t) : (tensor<2xf32>) -> () ffi.yield }`: "cannot pass 'tensor<2xf32>' inside an 'ffi.scope'",
	} {
		assert.ErrorContains(t, jit.Run(t.Context(), jit.Options{}, inMain(body)), want)
	}
	call := inMain(`ffi.call @missing(%p) : (!llvm.ptr) -> ()`)
	const refusal = "t.mlir:5:1: error: 'ffi.call' op cannot be interpreted"
	assert.ErrorContains(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{}, call), refusal)
	assert.ErrorContains(t, jit.Run(t.Context(), jit.Options{Options: ksc.Options{CheckPasses: true}, Output: io.Discard}, call), refusal)
	_, err := convert(ksc.Text("t.mlir", `ffi.symbol "x" : !llvm.ptr`), "--convert-ffi-to-llvm")
	assert.ErrorContains(t, err, "outside a function")
}

// The second unit inlines a function of the first, and so comes to use what the lowering added to that.
func TestUnitsOfASeriesShareWhatIsAdded(t *testing.T) {
	testenv.Native(t)
	compiler, err := ksc.NewCompiler(ksc.Options{}, ksc.Memory)
	require.NoError(t, err)
	isShared, used := map[string]bool{}, map[string]bool{}
	for _, text := range []string{`
		func.func private @visit(i32)
		func.func @first() -> !llvm.ptr {
			%each = ffi.symbol "each" : !llvm.ptr
			%visit = ffi.callback @visit as (si32) : !llvm.ptr
			%message = ffi.try_call %each(%visit) as (!llvm.ptr) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
			return %message : !llvm.ptr
		}`, `
		func.func private @first() -> !llvm.ptr
		func.func @second() -> !llvm.ptr {
			%message = call @first() : () -> !llvm.ptr
			return %message : !llvm.ptr
		}`,
	} {
		module, err := ir.Parse(ksc.Text("item.mlir", text), ir.NewRegistry(ksc.Dialects()...))
		require.NoError(t, err)
		object, err := compiler.Extend(passes.UnitOf(module))
		require.NoError(t, err)
		for _, symbol := range object.Symbols {
			isShared[symbol.Name] = symbol.Binding != asm.Local
			for _, reloc := range symbol.Relocs {
				if symbol.Name == "second" && strings.HasPrefix(reloc.Target.Name, "ksc.ffi.") {
					used[reloc.Target.Name] = true
				}
			}
		}
	}
	assert.Len(t, used, 2)
	for name := range used {
		assert.True(t, isShared[name], name)
	}
}

func TestSmallRecordsStayInRegisters(t *testing.T) {
	for _, name := range []string{"linux/amd64", "linux/arm64"} {
		target, err := ksc.ParseTarget(name)
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, ksc.Emit(&text, ksc.LLVMDialect, ksc.Options{Target: target}, read(t, "testdata/loops.mlir")))
		loops, _, _ := strings.Cut(text.String(), "llvm.func linkonce_odr")
		assert.Contains(t, loops, "llvm.call @add(")
		assert.NotRegexp(t, `llvm\.(alloca|load|store)`, loops)
	}
}

// BenchmarkCalls times loops of calls into a library, beside the same loops from clang.
func BenchmarkCalls(b *testing.B) {
	testenv.Native(b)
	callees := withLibrary(b, "callees", "clang++-22", "loops.cc", "-O2", "-DCALLEES")
	options := withLibrary(b, "callers", "clang++-22", "loops.cc", "-O2", "-fno-plt", filepath.Join(callees.LibraryDirs[0], "libcallees.so"))
	options.Libraries, options.LibraryDirs = append(options.Libraries, "callees"), append(options.LibraryDirs, callees.LibraryDirs...)
	module, err := jit.Compile(jit.Options{Options: options}, read(b, "testdata/loops.mlir"))
	require.NoError(b, err)
	for name := range strings.FieldsSeq("scalars points mixed catching") {
		for _, compiler := range []string{"ksc", "clang"} {
			loop, err := jit.Lookup[func(int64) float64](module, name+"_"+compiler)
			require.NoError(b, err)
			b.Run(name+"/"+compiler, func(b *testing.B) { assert.InDelta(b, b.N, loop(int64(b.N)), 0) })
		}
	}
}
