package objfile_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	at "github.com/ksc/ksc/internal/asmtest"
	mac "github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

var darwin = objfile.Platform{OS: objfile.Darwin}

// buildForMac compiles Kaleidoscope, and returns the path of the file.
func buildForMac(t *testing.T, m mac.Machine, kind objfile.Kind, options ksc.Options, name, source string) string {
	t.Helper()
	options.Target = ksc.Target{Arch: m.Arch, Platform: darwin}
	out, err := ksc.Build(kind, options, ir.NewSource(name+".ks", source))
	require.NoError(t, err)
	return testenv.TempFile(t, name, out)
}

// writeForMac links objects, and returns the path of the file.
func writeForMac(t *testing.T, name string, options objfile.Options, objects ...*asm.Object) string {
	t.Helper()
	options.Platform, options.Main = darwin, "main"
	out, _, err := objfile.Write(objects, options)
	require.NoError(t, err)
	return testenv.TempFile(t, name, out)
}

func compileForMac(t *testing.T, m mac.Machine, text string) *asm.Object {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	compiler, err := ksc.NewCompiler(ksc.Options{Target: ksc.Target{Arch: m.Arch, Platform: darwin}, Unoptimized: true}, ksc.File)
	require.NoError(t, err)
	object, err := compiler.Compile(passes.UnitOf(module))
	require.NoError(t, err)
	return object
}

func contentsOf(t *testing.T, path string) []byte {
	t.Helper()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return contents
}

func TestMachOConformance(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(testenv.Shared(t, "kaleidoscope", "cases"), "*.ks"))
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		loader := m.Loader(t)
		for _, path := range cases {
			t.Run(filepath.Base(path), func(t *testing.T) {
				want := string(contentsOf(t, strings.TrimSuffix(path, ".ks")+".out"))
				for _, unoptimized := range []bool{true, false} {
					program := buildForMac(t, m, objfile.Executable, ksc.Options{Unoptimized: unoptimized}, "case", string(contentsOf(t, path)))
					assert.Equal(t, want, loader.Run(t, program), "unoptimized: %v", unoptimized)
				}
			})
		}
	})
}

func TestMachOProgramsReachTheSystem(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		loader := m.Loader(t)
		program := buildForMac(t, m, objfile.Executable, ksc.Options{}, "system", `
			var path = readLine() in {
				println(args(), try readFile(path) catch e replace(e, path, "it"));
				writeFile(path, readAll());
				print(readFile(path));
				exit(0)
			};`)
		output := testenv.Run(t, filepath.Join(t.TempDir(), "new")+"\nthe rest", loader[0], loader.Args(program)...)
		assert.Equal(t, "[] cannot open it: no such file or directory\nthe rest", output)
	})
}

func TestMachOStack(t *testing.T) {
	const deep = "extern printd(x); def deep(n) if n < 1 then 0 else deep(n - 1) * 1.0000001 + 1; printd(0 < deep(%d));"
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		loader, options := m.Loader(t), ksc.Options{Unoptimized: true}
		// Frames have 16 bytes or more, so these do not fit in the usual 8 MiB.
		assert.Equal(t, "1.000000\n", loader.Run(t, buildForMac(t, m, objfile.Executable, options, "fits", fmt.Sprintf(deep, 600_000))))

		cmd := exec.Command(loader[0], loader.Args(buildForMac(t, m, objfile.Executable, options, "overflows", fmt.Sprintf(deep, 1<<30)))...)
		out, _ := cmd.CombinedOutput()
		assert.Equal(t, "error: stack overflow\n", string(out))
		assert.Equal(t, 1, cmd.ProcessState.ExitCode())
	})
}

// pointerTour reaches code and data in every way that needs a relocation.
func pointerTour(t *testing.T, m mac.Machine) (objects []*asm.Object, output string) {
	first := compileForMac(t, m, `
llvm.mlir.global private constant @text("xxdirect\00")
llvm.mlir.global private @zero(0 : i64) : i64
llvm.mlir.global external @tail() : !llvm.ptr
llvm.mlir.global external @putter() : !llvm.ptr
llvm.mlir.global external @beforePuts() : !llvm.ptr
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @putchar(i32) -> i32
llvm.func @main() -> i32 {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  %0 = llvm.call @puts(%text) : (!llvm.ptr) -> i32
  %tail = llvm.mlir.addressof @tail : !llvm.ptr
  %string = llvm.load %tail : !llvm.ptr -> !llvm.ptr
  %putter = llvm.mlir.addressof @putter : !llvm.ptr
  %puts = llvm.load %putter : !llvm.ptr -> !llvm.ptr
  %1 = llvm.call %puts(%string) : !llvm.ptr, (!llvm.ptr) -> i32
  %before = llvm.mlir.addressof @beforePuts : !llvm.ptr
  %near = llvm.load %before : !llvm.ptr -> !llvm.ptr
  %again = llvm.getelementptr %near[200] : (!llvm.ptr) -> !llvm.ptr, i8
  %2 = llvm.call %again(%string) : !llvm.ptr, (!llvm.ptr) -> i32
  %zero = llvm.mlir.addressof @zero : !llvm.ptr
  %status = llvm.load %zero : !llvm.ptr -> i32
  %letter = llvm.mlir.constant(65 : i32) : i32
  llvm.store %letter, %zero : i32, !llvm.ptr
  %3 = llvm.call @putchar(%letter) : (i32) -> i32
  llvm.return %status : i32
}`)
	// Selection folds no offset into this reference, so give it one here.
	for _, symbol := range first.Symbols {
		for i := range symbol.Relocs {
			if r := &symbol.Relocs[i]; r.Target.Name == "text" {
				r.Addend += 2
			}
		}
	}
	second := at.Object(
		at.String("text", "xxxpointer"), at.Pointer("tail", asm.ReadOnly, "text", 3),
		at.Pointer("putter", asm.Writable, "puts", 0), at.Pointer("beforePuts", asm.ReadOnly, "puts", -200),
	)
	second.Arch = m.Arch
	for _, symbol := range second.Symbols[1:] {
		symbol.Binding = asm.Global
	}
	return []*asm.Object{first, second}, "direct\npointer\npointer\nA"
}

func TestMachOPointers(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		loader := m.Loader(t)
		objects, want := pointerTour(t, m)
		assert.Equal(t, want, loader.Run(t, writeForMac(t, "ours", objfile.Options{}, objects...)))

		relocatable := objfile.Options{Kind: objfile.Relocatable}
		merged := writeForMac(t, "merged.o", relocatable, objects...)
		assert.Equal(t, want, loader.Run(t, m.Link(t, "merged", merged)))
		first, second := writeForMac(t, "first.o", relocatable, objects[0]), writeForMac(t, "second.o", relocatable, objects[1])
		assert.Equal(t, want, loader.Run(t, m.Link(t, "apart", "-dead_strip", second, first)))
	})
}

// C calls a function of ours, which passes the arguments back to C in reverse, so that
// a mistake in taking them cannot undo one in passing them. Both ways, small ones go on the stack.
func TestMachOCallsWithTwentyArguments(t *testing.T) {
	cTypes := map[string]string{"i8": "signed char", "i16": "short", "i32": "int", "i64": "long", "f32": "float", "f64": "double"}
	types := strings.Fields("i8 i16 f32 i8 f64 i64 f64 i32 f32 f64 i64 f64 f32 i32 f64 i16 i8 f32 i8 i32")
	var irParameters, irTypes, irValues, cParameters, cValues, cPrints []string
	var want strings.Builder
	for i, typ := range types {
		attribute, value := "", -float64(i+1)
		if typ == "i8" || typ == "i16" {
			attribute = " {llvm.signext}"
		}
		if typ[0] == 'f' {
			value -= 0.5
		}
		irParameters, irTypes = append(irParameters, fmt.Sprintf("%%a%d: %s%s", i, typ, attribute)), append(irTypes, typ+attribute)
		irValues = append(irValues, fmt.Sprint("%a", i))
		cParameters, cValues = append(cParameters, fmt.Sprintf("%s a%d", cTypes[typ], i)), append(cValues, fmt.Sprint(value))
		cPrints = append(cPrints, fmt.Sprintf(`printf("%%g ", (double)a%d);`, i))
		fmt.Fprint(&want, value, " ")
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	reversed := func(items []string) string {
		items = slices.Clone(items)
		slices.Reverse(items)
		return list(items)
	}
	ours := fmt.Sprintf("llvm.func @show(%s)\nllvm.func @reverse(%s) {\n llvm.call @show(%s) : (%s) -> ()\n llvm.return\n}",
		reversed(irTypes), list(irParameters), reversed(irValues), reversed(types))
	theirs := fmt.Sprintf("int printf(const char *, ...); void reverse(%s); void show(%s) { %s } int main(void) { reverse(%s); }",
		list(cParameters), reversed(cParameters), strings.Join(cPrints, " "), list(cValues))
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		object := writeForMac(t, "ours.o", objfile.Options{Kind: objfile.Relocatable}, compileForMac(t, m, ours))
		assert.Equal(t, want.String(), m.Loader(t).Run(t, m.Link(t, "program", m.CompileC(t, theirs), object)))
	})
}

// Both objects have weak definitions of printd and its support.
func TestMachOObjectsLinkTogether(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		options := ksc.Options{Debug: true}
		first := buildForMac(t, m, objfile.Relocatable, options, "first", "extern printd(x);\nextern scale(x);\ndef show(x)\n  printd(scale(x));\nshow(2);")
		second := buildForMac(t, m, objfile.Relocatable, options, "second", "extern printd(x);\nextern half(x);\ndef scale(x)\n  printd(x) + half(x) * 7;")
		program := m.Link(t, "program", first, second, m.CompileC(t, "double half(double x) { return x / 2; }"))
		assert.Equal(t, "2.000000\n7.000000\n", m.Loader(t).Run(t, program))
		requireFramesCover(t, program, "_show", "_scale", "_printd")

		testenv.Run(t, "", "dsymutil-22", program)
		for _, path := range []string{first, second, program + ".dSYM"} {
			verifyMachODWARF(t, path)
		}
		for name, place := range map[string]string{"show": "first.ks:4", "scale": "second.ks:4"} {
			assert.Regexp(t, "where = program`"+name+".* at "+place, lldbBreakpoint(t, program, place))
		}
	})
}

func TestMachOLibraries(t *testing.T) {
	const exports = "extern sin(x); extern printd(x); def a(x) x + 1; def ab(x) x + 2; def abc(x) printd(x); def abd(x) sin(x) + 4;"
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		loader := m.Loader(t)
		ours := buildForMac(t, m, objfile.Shared, ksc.Options{LibraryName: "@rpath/libours.dylib"}, "libours.dylib", exports)
		dir := filepath.Dir(ours)
		var names []string
		for line := range strings.Lines(testenv.Run(t, "", "llvm-objdump-22", "--macho", "--exports-trie", ours)) {
			if fields := strings.Fields(line); strings.HasPrefix(line, "0x") {
				names = append(names, fields[1])
			}
		}
		assert.ElementsMatch(t, []string{"_a", "_ab", "_abc", "_abd", "_printd"}, names)

		caller := m.CompileC(t, "double a(double), ab(double), abc(double), abd(double); int main(void) { abc(a(ab(abd(0)))); }")
		assert.Equal(t, "7.000000\n", loader.Run(t, m.Link(t, "caller", caller, ours, "-rpath", dir)))

		theirs := m.Link(t, "libtheirs.dylib", "-dylib", "-install_name", "@loader_path/libtheirs.dylib", "-compatibility_version", "2.1",
			m.CompileC(t, "double half(double x) { return x / 2; } double a(double x) { return -1; }"))
		require.NoError(t, os.Rename(theirs, filepath.Join(dir, "libtheirs.dylib")))
		program := filepath.Join(dir, "program")
		require.NoError(t, os.Rename(buildForMac(t, m, objfile.Executable, ksc.Options{Libraries: []string{"ours", "theirs"}, LibraryDirs: []string{dir}}, "program",
			"extern a(x); extern half(x); extern cos(x); extern abc(x); abc(cos(a(0) - 1) + half(3));"), program))
		assert.Equal(t, "2.500000\n", loader.Run(t, program))
		listing := testenv.Run(t, "", "llvm-objdump-22", "--macho", "--bind", "--dylibs-used", program)
		for _, want := range []string{`libours +_a\n`, `libtheirs +_half\n`, `libSystem +_cos\n`, `libtheirs.dylib \(compatibility version 2.1.0`} {
			assert.Regexp(t, want, listing)
		}
	})
}

// The loader must not let glibc supply what macOS lacks.
func TestMachOLoaderHasOnlyLibSystem(t *testing.T) {
	loader := mac.AMD64.Loader(t)
	program := writeForMac(t, "program", objfile.Options{}, at.Object(at.Calling("main", asm.Global, "fflush_unlocked")))
	out, err := exec.Command(loader[0], loader.Args(program)...).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "symbol not found: _fflush_unlocked")
}

// An immediate after the field changes the type of the relocation, and must not change its target.
func TestMachOStoresOfImmediates(t *testing.T) {
	main := at.AMD64.Func("main", asm.Global, func(b *at.Body) {
		b.Emit(amd64.I(amd64.STOREI, 4).WithMem(b.Named("word")).WithImm('d'<<24 | 'c'<<16))
		b.Emit(amd64.I(amd64.STOREI, 2).WithMem(b.Named("word")).WithImm('b' << 8))
		b.Emit(amd64.I(amd64.STOREI, 1).WithMem(b.Named("word")).WithImm('a'))
		b.PointTo(amd64.RDI, "word")
		b.CallLibrary("puts")
		b.Set(amd64.RAX, 0)
	})
	object := writeForMac(t, "stores.o", objfile.Options{Kind: objfile.Relocatable}, at.AMD64.Object(at.Word("word", asm.Local, 0), main))
	assert.Regexp(t, `(?s)SIGNED1.*SIGNED2.*SIGNED4`, testenv.Run(t, "", "llvm-objdump-22", "--macho", "-r", object))
	assert.Equal(t, "abcd\n", mac.AMD64.Loader(t).Run(t, mac.AMD64.Link(t, "stores", object)))
}
