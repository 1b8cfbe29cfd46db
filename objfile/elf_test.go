package objfile_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// printResult prints the integer result, and the floating-point one too if the format asks for it.
func printResult(b *at.Body, format string) {
	b.Move(b.Args[1], b.Result)
	b.PointTo(b.Args[0], format)
	b.CallLibrary("printf")
}

// tour is a program that uses every kind of symbol, binding and relocation.
func tour(m machine, main string) (objects []*asm.Object, output string) {
	aligned := at.Word("aligned", asm.Local, 1)
	aligned.Align = objfile.MaxAlign
	first := m.Object(
		at.String("integer", "%ld\n"), at.String("both", "%ld %.3f\n"), at.String("text", "xxpointer"),
		at.Pointer("tail", asm.ReadOnly, "text", 2), at.Pointer("putter", asm.Writable, "puts", 0),
		at.Word("zero", asm.Local, 0), aligned,
		m.Returning("helper", asm.Local, 1), m.Returning("printf", asm.Local, 2), m.Returning("exit", asm.Local, 3),
		m.Returning("yields", asm.Weak, -1), m.Returning("earlier", asm.Weak, 6),
		m.Func(main, asm.Global, func(b *at.Body) {
			b.Move(b.Result, b.Args[0])
			b.KeepLow(b.Result, 31)
			printResult(b, "integer")
			for _, callee := range []string{"helper", "printf", "exit", "other", "yields", "usesEarlier"} {
				b.Call(callee)
				printResult(b, "integer")
			}
			b.AddressOf(b.Result, "shared")
			b.Load(b.Result, asm.At(b.Result, 0))
			b.Load(b.Scratch, b.Named("zero"))
			b.Add(b.Result, b.Scratch)
			b.Store(b.Result, b.Named("zero"))
			b.Load(b.Result, b.Named("zero"))
			printResult(b, "integer")

			b.SetDouble(1)
			b.Call("exp")
			b.CallLibrary("exp")
			b.PointTo(b.Result, "aligned")
			b.KeepLow(b.Result, bits.TrailingZeros(objfile.MaxAlign))
			printResult(b, "both")

			b.Load(b.Args[0], b.Named("tail"))
			b.CallThrough(b.Named("putter"))
			b.PointTo(b.Args[0], "text")
			b.AddressOf(b.Args[1], "stdout")
			b.Load(b.Args[1], asm.At(b.Args[1], 0))
			b.Call("fputs")
			b.Set(b.Result, 0)
		}),
	)
	second := m.Object(
		m.Returning("helper", asm.Local, 4), m.Calling("other", asm.Global, "helper"),
		m.Returning("yields", asm.Global, 5),
		m.Returning("earlier", asm.Weak, -1), m.Calling("usesEarlier", asm.Global, "earlier"),
		at.Word("shared", asm.Global, 7),
	)
	return []*asm.Object{first, second}, "3\n1\n2\n3\n4\n5\n6\n7\n0 15.154\npointer\nxxpointer"
}

func executable(t *testing.T, main string, objects ...*asm.Object) []byte {
	t.Helper()
	return link(t, objfile.Options{Main: main}, objects...)
}

func parse(t *testing.T, contents []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(contents))
	require.NoError(t, err)
	return f
}

func TestExecutableRuns(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		objects, want := tour(m, "entry")
		objects[1].Symbols = append(objects[1].Symbols, m.Returning("main", asm.Local, 1), m.Returning("_start", asm.Global, 1))
		assert.Equal(t, want, m.run(t, testenv.TempFile(t, "out.o", executable(t, "entry", objects...)), "a", "b"))
	})
}

func TestLargePages(t *testing.T) {
	objects, want := tour(arm, "main")
	program := testenv.TempFile(t, "out.o", executable(t, "main", objects...))
	for _, size := range []string{"16384", "65536"} {
		assert.Equal(t, want, testenv.Run(t, "", "qemu-aarch64", "-L", testenv.ARM64Root, "-p", size, program, "a", "b"))
	}
}

func TestMusl(t *testing.T) {
	testenv.Native(t)
	musl := objfile.Platform{Libc: objfile.Musl}
	objects, want := tour(machine{Arch: at.Host()}, "main")
	program := link(t, objfile.Options{Platform: musl, Main: "main"}, objects...)
	needed, err := parse(t, program).ImportedLibraries()
	require.NoError(t, err)
	assert.Equal(t, []string{"libc.so"}, needed)
	assert.NotContains(t, string(program), "GLIBC")

	library := testenv.TempFile(t, "out.o", link(t, objfile.Options{Platform: musl, Kind: objfile.Shared}, at.Object(at.Calling("magnitude", asm.Global, "labs"))))
	testenv.Run(t, "", compileC(t, "musl-gcc", "program", `long magnitude(long); int main() { return magnitude(-3) != 3; }`, library))
	assert.Equal(t, want, testenv.Run(t, "", testenv.TempFile(t, "out.o", program), "a", "b"))
}

func TestExitStatusOfLocalMain(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		assert.Equal(t, 42, m.status(t, executable(t, "run", m.Object(), m.Object(m.Returning("run", asm.Local, 42)))))
	})
}

func TestSystemLinkersAcceptObject(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		objects, want := tour(m, "main")
		object := testenv.TempFile(t, "out.o", link(t, objfile.Options{Kind: objfile.Relocatable}, objects...))
		for _, pie := range []string{"-pie", "-no-pie"} {
			m.withEachLinker(t, func(t *testing.T, cc string, flags ...string) {
				program := filepath.Join(t.TempDir(), "program")
				testenv.Run(t, "", cc, append(flags, pie, object, "-lm", "-o", program)...)
				assert.Equal(t, want, m.run(t, program, "a", "b"))
			})
		}
	})
}

func TestToolsReadFiles(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		objects, _ := tour(m, "main")
		for _, kind := range []objfile.Kind{objfile.Relocatable, objfile.Executable, objfile.Shared} {
			path := testenv.TempFile(t, "out.o", link(t, objfile.Options{Kind: kind, Main: "main"}, objects...))
			// Run fails on any warning.
			for _, readelf := range []string{"llvm-readelf-22", "readelf"} {
				assert.Regexp(t, `FUNC +GLOBAL +DEFAULT +\d+ usesEarlier`, testenv.Run(t, "", readelf, "--all", "--unwind", path))
			}
			listing := testenv.Run(t, "", "llvm-objdump-22", "-dr", path)
			assert.Regexp(t, `(call|bl|R_).*\bhelper\b`, listing)
			if kind != objfile.Relocatable {
				assert.Regexp(t, `(call|bl).*<exp@plt>`, listing)
			}
			if m == arm {
				assert.Regexp(t, `\.word\s+0x3ff00000`, listing, "the constant 1.0 is shown as data")
			}
		}
	})
}

func TestDebuggerNamesFrames(t *testing.T) {
	testenv.Native(t)
	objects, _ := tour(machine{Arch: at.Host()}, "main")
	out := testenv.Run(t, "", "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
		"-ex", "break *other", "-ex", "run", "-ex", "backtrace 2", testenv.TempFile(t, "out.o", executable(t, "main", objects...)))
	assert.Regexp(t, `#0 .* in other \(\)\n#1 .* in main \(\)`, out)
}

// C's backtrace finds the unwind tables as exceptions do, through the program headers.
func TestRunningProgramUnwinds(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		depth := func(levels int) int {
			buffer := at.Word("buffer", asm.Local, 0)
			buffer.Data = make([]byte, 8*100)
			object := m.Object(buffer, m.Func("f0", asm.Local, func(b *at.Body) {
				b.PointTo(b.Args[0], "buffer")
				b.Set(b.Args[1], 100)
				b.Call("backtrace")
			}))
			for i := range levels {
				object.Symbols = append(object.Symbols, m.Calling(fmt.Sprint("f", i+1), asm.Local, fmt.Sprint("f", i)))
			}
			return m.status(t, executable(t, fmt.Sprint("f", levels), object))
		}
		assert.Equal(t, depth(0)+20, depth(20))
	})
}

func TestExecutableIsHardened(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		objects, _ := tour(m, "main")
		f := parse(t, executable(t, "main", objects...))
		assert.Equal(t, elf.ET_DYN, f.Type)
		flags, err := f.DynValue(elf.DT_FLAGS_1)
		require.NoError(t, err)
		assert.Equal(t, []uint64{uint64(elf.DF_1_NOW | elf.DF_1_PIE)}, flags)

		progs := map[elf.ProgType]*elf.Prog{}
		for _, p := range f.Progs {
			progs[p.Type] = p
			assert.False(t, p.Flags&elf.PF_W != 0 && p.Flags&elf.PF_X != 0, "%v is writable and executable", p.ProgHeader)
			if p.Type == elf.PT_LOAD {
				assert.Equal(t, m.page, p.Align)
				assert.Equal(t, p.Off%m.page, p.Vaddr%m.page)
			}
		}
		require.Contains(t, progs, elf.PT_GNU_STACK)
		relRO := progs[elf.PT_GNU_RELRO]
		for name, want := range map[string]bool{".dynamic": true, ".got": true, ".data.rel.ro": true, ".data": false, ".bss": false} {
			s := f.Section(name)
			assert.Equal(t, want, s.Addr >= relRO.Vaddr && s.Addr+s.Size <= (relRO.Vaddr+relRO.Memsz)&^(m.page-1), name)
		}
	})
}

func TestConstantPointersAreReadOnlyAtRunTime(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		for kind, want := range map[asm.SymbolKind]string{asm.Writable: "<nil>", asm.ReadOnly: "signal: segmentation fault"} {
			main := m.Func("main", asm.Global, func(b *at.Body) {
				b.Set(b.Result, 0)
				b.Store(b.Result, b.Named("p"))
			})
			cmd := testenv.Command(t, m.name, testenv.TempFile(t, "out.o", executable(t, "main", m.Object(main, at.Pointer("p", kind, "main", 0)))))
			cmd.Dir = t.TempDir() // For a core file.
			assert.Contains(t, fmt.Sprint(cmd.Run()), want)
		}
	})
}

func TestImportsHaveCurrentVersions(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		want := map[string]string{
			"__libc_start_main": " ", "sin": " ", "log": "libm.so.6 GLIBC_2.29", "pow": "libm.so.6 GLIBC_2.29",
			"powf": "libm.so.6 GLIBC_2.27", "memcpy": "libc.so.6 GLIBC_2.14", "pthread_cond_wait": "libc.so.6 GLIBC_2.3.2",
		}
		if m == arm { // Its glibc is younger than those versions.
			want["memcpy"], want["pthread_cond_wait"] = " ", " "
		}
		program := executable(t, "main", m.Object(m.Func("main", asm.Global, func(b *at.Body) {
			for name := range want {
				b.AddressOf(b.Result, name)
			}
			b.Set(b.Result, 0)
		})))
		symbols, err := parse(t, program).ImportedSymbols()
		require.NoError(t, err)
		got := map[string]string{}
		for _, s := range symbols {
			got[s.Name] = s.Library + " " + s.Version
		}
		assert.Equal(t, want, got)
		m.run(t, testenv.TempFile(t, "out.o", program)) // The loader checks the hash of each version.
	})
}

func TestBranchRange(t *testing.T) {
	const reach = 128 << 20
	for distance, ok := range map[int32]bool{reach - 4: true, reach: false, -reach: true, -reach - 4: false, 2: false} {
		f := arm.Calling("f", asm.Global, "f")
		call := &f.Relocs[0]
		call.Addend = distance + int32(call.Offset)
		out, _, err := objfile.Write([]*asm.Object{arm.Object(f)}, objfile.Options{Kind: objfile.Shared})
		if !ok {
			assert.ErrorContains(t, err, "out of reach", distance)
			continue
		}
		require.NoError(t, err)
		inst, err := arm64asm.Decode(out[parse(t, out).Section(".text").Offset+uint64(call.Offset):])
		require.NoError(t, err)
		assert.Equal(t, arm64asm.PCRel(distance), inst.Args[0])
	}
}

func TestUnreachableSymbolsAreDropped(t *testing.T) {
	object := at.Object(
		at.Calling("main", asm.Global, "used"), at.Calling("unused", asm.Global, "nowhere"),
		at.Func("used", asm.Local, func(b *at.Body) { b.Call("sin"); b.CallLibrary("sin"); b.AddressOf(b.Result, "stdout") }),
	)
	out, imports, err := objfile.Write([]*asm.Object{object}, objfile.Options{Main: "main"})
	require.NoError(t, err)
	assert.Equal(t, []objfile.Import{{"__libc_start_main", "_start", true, nil}, {"sin", "used", true, nil}, {"stdout", "used", false, nil}}, imports)
	assert.NotContains(t, string(out), "unused")
	assert.NotContains(t, string(out), "nowhere")
}

func TestCapturedLibraryReference(t *testing.T) {
	user := at.Object(at.Func("f", asm.Global, func(b *at.Body) { b.CallLibrary("exp") }))
	for _, kind := range []objfile.Kind{objfile.Relocatable, objfile.Shared} {
		for _, binding := range []asm.Binding{asm.Global, asm.Weak} {
			_, _, err := objfile.Write([]*asm.Object{user, at.Object(at.Returning("exp", binding, 0))}, objfile.Options{Kind: kind})
			var captured *objfile.CaptureError
			require.ErrorAs(t, err, &captured)
			assert.Equal(t, objfile.CaptureError{Name: "exp", User: "f"}, *captured)
		}
	}
}

func TestEmptyObject(t *testing.T) {
	out, _, err := objfile.Write([]*asm.Object{at.Object()}, objfile.Options{Kind: objfile.Relocatable})
	require.NoError(t, err)
	assert.NotNil(t, parse(t, out).Section(".note.GNU-stack"))
}

func TestBadInputIsRefused(t *testing.T) {
	main := func(edit func(*asm.Symbol)) []*asm.Object {
		s := x86.Calling("main", asm.Global, "sin")
		edit(s)
		return []*asm.Object{x86.Object(s, at.Word("variable", asm.Local, 0))}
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
			for range 145 {
				b.Set(b.Result, random.Int64())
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
