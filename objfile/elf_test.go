package objfile_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// printRAX prints rax, and xmm0 too if the format asks for it.
func printRAX(b *at.Body, format string) {
	b.Op(amd64.MOV, amd64.RSI, amd64.RAX)
	b.OpMem(amd64.LEA, b.Named(format), amd64.RDI)
	b.Set(amd64.RAX, 1)
	b.CallLibrary("printf")
}

// tour is a program that uses every kind of symbol, binding and relocation.
func tour(main string) (objects []*asm.Object, output string) {
	aligned := at.Word("aligned", asm.Local, 1)
	aligned.Align = objfile.MaxAlign
	first := at.Object(
		at.String("integer", "%ld\n"), at.String("both", "%ld %.3f\n"), at.String("text", "xxpointer"),
		at.Pointer("tail", asm.ReadOnly, "text", 2), at.Pointer("putter", asm.Writable, "puts", 0),
		at.Word("zero", asm.Local, 0), aligned,
		at.Returning("helper", asm.Local, 1), at.Returning("printf", asm.Local, 2), at.Returning("exit", asm.Local, 3),
		at.Returning("yields", asm.Weak, -1), at.Returning("earlier", asm.Weak, 6),
		at.Func(main, asm.Global, func(b *at.Body) {
			b.Op(amd64.MOV, amd64.RAX, amd64.RDI)
			b.Emit(amd64.I(amd64.MOV, 4, amd64.RAX, amd64.RAX))
			printRAX(b, "integer")
			for _, callee := range []string{"helper", "printf", "exit", "other", "yields", "usesEarlier"} {
				b.Call(callee)
				printRAX(b, "integer")
			}
			b.AddressOf(amd64.RAX, "shared")
			b.OpMem(amd64.MOV, asm.At(amd64.RAX, 0), amd64.RAX)
			b.OpMem(amd64.ADD, b.Named("zero"), amd64.RAX, amd64.RAX)
			b.OpMem(amd64.STORE, b.Named("zero"), amd64.RAX)
			b.OpMem(amd64.MOV, b.Named("zero"), amd64.RAX)
			printRAX(b, "integer")

			b.OpMem(amd64.MOVS, b.Double(1), amd64.X0)
			b.Call("exp")
			b.CallLibrary("exp")
			b.OpMem(amd64.LEA, b.Named("aligned"), amd64.RAX)
			b.Emit(amd64.I(amd64.ANDI, 8, amd64.RAX, amd64.RAX).WithImm(objfile.MaxAlign - 1))
			printRAX(b, "both")

			b.OpMem(amd64.MOV, b.Named("tail"), amd64.RDI)
			b.OpMem(amd64.CALLM, b.Named("putter"))
			b.OpMem(amd64.LEA, b.Named("text"), amd64.RDI)
			b.AddressOf(amd64.RSI, "stdout")
			b.OpMem(amd64.MOV, asm.At(amd64.RSI, 0), amd64.RSI)
			b.Call("fputs")
			b.Set(amd64.RAX, 0)
		}),
	)
	second := at.Object(
		at.Returning("helper", asm.Local, 4), at.Calling("other", asm.Global, "helper"),
		at.Returning("yields", asm.Global, 5),
		at.Returning("earlier", asm.Weak, -1), at.Calling("usesEarlier", asm.Global, "earlier"),
		at.Word("shared", asm.Global, 7),
	)
	return []*asm.Object{first, second}, "3\n1\n2\n3\n4\n5\n6\n7\n0 15.154\npointer\nxxpointer"
}

func write(t *testing.T, contents []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.o")
	require.NoError(t, os.WriteFile(path, contents, 0o755))
	return path
}

func executable(t *testing.T, main string, objects ...*asm.Object) []byte {
	t.Helper()
	out, _, err := objfile.Write(objects, objfile.Options{Main: main})
	require.NoError(t, err)
	return out
}

func parse(t *testing.T, contents []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(contents))
	require.NoError(t, err)
	return f
}

func TestExecutableRuns(t *testing.T) {
	testenv.Native(t)
	objects, want := tour("entry")
	objects[1].Symbols = append(objects[1].Symbols, at.Returning("main", asm.Local, 1), at.Returning("_start", asm.Global, 1))
	assert.Equal(t, want, testenv.Run(t, "", write(t, executable(t, "entry", objects...)), "a", "b"))
}

func TestExitStatusOfLocalMain(t *testing.T) {
	testenv.Native(t)
	program := executable(t, "run", at.Object(), at.Object(at.Returning("run", asm.Local, 42)))
	var exit *exec.ExitError
	require.ErrorAs(t, exec.Command(write(t, program)).Run(), &exit)
	assert.Equal(t, 42, exit.ExitCode())
}

func TestSystemLinkersAcceptObject(t *testing.T) {
	testenv.Native(t)
	objects, want := tour("main")
	contents, _, err := objfile.Write(objects, objfile.Options{Kind: objfile.Relocatable})
	require.NoError(t, err)
	object := write(t, contents)
	for _, pie := range []string{"-pie", "-no-pie"} {
		for name, driver := range map[string][]string{
			"ld":  {"gcc", "-fuse-ld=bfd"},
			"lld": {"clang-22", "--ld-path=" + testenv.Tool(t, "ld.lld-22")},
		} {
			t.Run(name+pie, func(t *testing.T) {
				program := filepath.Join(t.TempDir(), "program")
				testenv.Run(t, "", driver[0], driver[1], pie, "-Wl,--fatal-warnings,-z,text", object, "-lm", "-o", program)
				assert.Equal(t, want, testenv.Run(t, "", program, "a", "b"))
			})
		}
	}
}

func TestToolsReadFiles(t *testing.T) {
	objects, _ := tour("main")
	object, _, err := objfile.Write(objects, objfile.Options{Kind: objfile.Relocatable})
	require.NoError(t, err)
	program := write(t, executable(t, "main", objects...))
	// Run fails on any warning.
	for _, path := range []string{write(t, object), program} {
		assert.Regexp(t, `FUNC +GLOBAL +DEFAULT +\d+ usesEarlier`, testenv.Run(t, "", "llvm-readelf-22", "--all", path))
	}
	listing := testenv.Run(t, "", "llvm-objdump-22", "-d", program)
	assert.Regexp(t, `call.*<helper>`, listing)
	assert.Regexp(t, `call.*<exp@plt>`, listing)
}

func TestDebuggerNamesFrames(t *testing.T) {
	testenv.Native(t)
	objects, _ := tour("main")
	out := testenv.Run(t, "", "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
		"-ex", "break *other", "-ex", "run", "-ex", "backtrace 2", write(t, executable(t, "main", objects...)))
	assert.Regexp(t, `#0 .* in other \(\)\n#1 .* in main \(\)`, out)
}

func TestExecutableIsHardened(t *testing.T) {
	objects, _ := tour("main")
	f := parse(t, executable(t, "main", objects...))
	assert.Equal(t, elf.ET_DYN, f.Type)
	flags, err := f.DynValue(elf.DT_FLAGS_1)
	require.NoError(t, err)
	assert.Equal(t, []uint64{uint64(elf.DF_1_NOW | elf.DF_1_PIE)}, flags)

	progs := map[elf.ProgType]*elf.Prog{}
	for _, p := range f.Progs {
		progs[p.Type] = p
		assert.False(t, p.Flags&elf.PF_W != 0 && p.Flags&elf.PF_X != 0, "%v is writable and executable", p.ProgHeader)
	}
	require.Contains(t, progs, elf.PT_GNU_STACK)
	relRO := progs[elf.PT_GNU_RELRO]
	for name, want := range map[string]bool{".dynamic": true, ".got": true, ".data.rel.ro": true, ".data": false, ".bss": false} {
		s := f.Section(name)
		assert.Equal(t, want, s.Addr >= relRO.Vaddr && s.Addr+s.Size <= (relRO.Vaddr+relRO.Memsz)&^4095, name)
	}
}

func TestConstantPointersAreReadOnlyAtRunTime(t *testing.T) {
	testenv.Native(t)
	for kind, want := range map[asm.SymbolKind]string{asm.Writable: "<nil>", asm.ReadOnly: "signal: segmentation fault"} {
		main := at.Func("main", asm.Global, func(b *at.Body) {
			b.Set(amd64.RAX, 0)
			b.OpMem(amd64.STORE, b.Named("p"), amd64.RAX)
		})
		cmd := exec.Command(write(t, executable(t, "main", at.Object(main, at.Pointer("p", kind, "main", 0)))))
		cmd.Dir = t.TempDir() // For a core file.
		assert.Contains(t, fmt.Sprint(cmd.Run()), want)
	}
}

func TestImportsHaveCurrentVersions(t *testing.T) {
	want := map[string]string{
		"__libc_start_main": " ", "sin": " ", "log": "libm.so.6 GLIBC_2.29", "pow": "libm.so.6 GLIBC_2.29",
		"powf": "libm.so.6 GLIBC_2.27", "memcpy": "libc.so.6 GLIBC_2.14", "pthread_cond_wait": "libc.so.6 GLIBC_2.3.2",
	}
	program := executable(t, "main", at.Object(at.Func("main", asm.Global, func(b *at.Body) {
		for name := range want {
			b.AddressOf(amd64.RAX, name)
		}
		b.Set(amd64.RAX, 0)
	})))
	symbols, err := parse(t, program).ImportedSymbols()
	require.NoError(t, err)
	got := map[string]string{}
	for _, s := range symbols {
		got[s.Name] = s.Library + " " + s.Version
	}
	assert.Equal(t, want, got)
	testenv.Native(t)
	testenv.Run(t, "", write(t, program)) // The loader checks the hash of each version.
}

func TestUnreachableSymbolsAreDropped(t *testing.T) {
	object := at.Object(
		at.Calling("main", asm.Global, "used"), at.Calling("unused", asm.Global, "nowhere"),
		at.Func("used", asm.Local, func(b *at.Body) { b.Call("sin"); b.CallLibrary("sin"); b.AddressOf(amd64.RAX, "stdout") }),
	)
	out, imports, err := objfile.Write([]*asm.Object{object}, objfile.Options{Main: "main", Interpreter: "/lib/other.so"})
	require.NoError(t, err)
	assert.Equal(t, []objfile.Import{{"__libc_start_main", "_start", true}, {"sin", "used", true}, {"stdout", "used", false}}, imports)
	assert.NotContains(t, string(out), "unused")
	assert.NotContains(t, string(out), "nowhere")
	interpreter, err := parse(t, out).Section(".interp").Data()
	require.NoError(t, err)
	assert.Equal(t, "/lib/other.so\x00", string(interpreter))
}

func TestCapturedLibraryReference(t *testing.T) {
	user := at.Object(at.Func("f", asm.Global, func(b *at.Body) { b.CallLibrary("exp") }))
	for _, binding := range []asm.Binding{asm.Global, asm.Weak} {
		_, _, err := objfile.Write([]*asm.Object{user, at.Object(at.Returning("exp", binding, 0))}, objfile.Options{Kind: objfile.Relocatable})
		var captured *objfile.CaptureError
		require.ErrorAs(t, err, &captured)
		assert.Equal(t, objfile.CaptureError{Name: "exp", User: "f"}, *captured)
	}
}

func TestEmptyObject(t *testing.T) {
	out, _, err := objfile.Write([]*asm.Object{at.Object()}, objfile.Options{Kind: objfile.Relocatable})
	require.NoError(t, err)
	assert.NotNil(t, parse(t, out).Section(".note.GNU-stack"))
}

func TestBadInputIsRefused(t *testing.T) {
	main := func(edit func(*asm.Symbol)) []*asm.Object {
		s := at.Calling("main", asm.Global, "sin")
		edit(s)
		return []*asm.Object{at.Object(s, at.Word("variable", asm.Local, 0))}
	}
	good := main(func(*asm.Symbol) {})[0]
	for want, objects := range map[string][]*asm.Object{
		"no objects":               nil,
		"unknown architecture":     {{}},
		"different architectures":  {good, {}},
		"defined in two objects":   {good, good},
		"twice in one object":      main(func(s *asm.Symbol) { s.Name = "variable" }),
		"no function defines":      main(func(s *asm.Symbol) { s.Kind = asm.ReadOnly }),
		"holds a NUL":              main(func(s *asm.Symbol) { s.Relocs[0].Target.Name = "sin\x00" }),
		"alignment 24":             main(func(s *asm.Symbol) { s.Align = 24 }),
		"alignment 8192":           main(func(s *asm.Symbol) { s.Align = 8192 }),
		"unknown kind 99":          main(func(s *asm.Symbol) { s.Relocs[0].Kind = 99 }),
		"past the end":             main(func(s *asm.Symbol) { s.Relocs[0].Offset = 1<<32 - 1 }),
		"absolute address in code": main(func(s *asm.Symbol) { s.Relocs[0].Kind, s.Relocs[0].Offset = asm.Abs64, 0 }),
		"must be defined":          main(func(s *asm.Symbol) { s.Relocs[0].Kind = asm.PCRel32 }),
		"not a function":           main(func(s *asm.Symbol) { s.Relocs[0].Target.Name = "variable" }),
		"out of reach":             main(func(s *asm.Symbol) { s.Relocs[0].Addend = 1<<31 - 1 }),
	} {
		_, _, err := objfile.Write(objects, objfile.Options{Main: "main"})
		assert.ErrorContains(t, err, want)
	}
}

// largeObject has 2,000 functions, 3 MB of code and 20,000 relocations.
func largeObject() *asm.Object {
	const functions = 2000
	random := rand.New(rand.NewPCG(1, 2))
	object := at.Object()
	for i := range functions {
		object.Symbols = append(object.Symbols, at.Func(fmt.Sprint("f", i), asm.Global, func(b *at.Body) {
			b.Call(fmt.Sprint("f", (i+1)%functions))
			b.Call([]string{"sin", "exp", "memcpy"}[i%3])
			for range 8 {
				b.Call(fmt.Sprint("f", random.IntN(functions)))
			}
			for len(b.Code) < 1500 {
				b.Set(amd64.RAX, random.Int64())
			}
		}))
	}
	return object
}

func TestOutputIsDeterministic(t *testing.T) {
	object := largeObject()
	assert.True(t, bytes.Equal(executable(t, "f0", object), executable(t, "f0", object)))
}

func BenchmarkExecutable(b *testing.B) {
	objects := []*asm.Object{largeObject()}
	for b.Loop() {
		_, _, err := objfile.Write(objects, objfile.Options{Main: "f0"})
		require.NoError(b, err)
	}
}

func BenchmarkRelocatable(b *testing.B) {
	object := largeObject()
	for b.Loop() {
		_, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Relocatable})
		require.NoError(b, err)
	}
}
