package objfile_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// folder returns a folder that holds one file.
func folder(t *testing.T, name string, contents []byte) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), contents, 0o755))
	return dir
}

func TestCUsesSharedLibrary(t *testing.T) {
	const program = `
#include <dlfcn.h>
#include <stdio.h>
long outer(void), viaPointer(void), usesSupport(void), magnitude(long);
long inner(void) { return -1; }
int main(void) {
	void *library = dlopen("libown.so", RTLD_NOW);
	long sum = 0;
	for (int i = 0; i < 100; i++) {
		char name[20];
		sprintf(name, "numbered_%d", i);
		sum += ((long (*)(void))dlsym(library, name))();
	}
	printf("%ld %ld %ld %ld %ld %ld", outer(), viaPointer(), usesSupport(), magnitude(-4), *(long *)dlsym(library, "variable"), sum);
	return dlsym(library, "ksc.support") || dlsym(library, "local") || !dlsym(library, "weak");
}`
	onEachMachine(t, func(t *testing.T, m machine) {
		object := m.Object(
			m.Returning("inner", asm.Global, 1), m.Calling("outer", asm.Global, "inner"),
			m.Returning("local", asm.Local, 2), at.Pointer("pointer", asm.ReadOnly, "local", 0),
			m.Func("viaPointer", asm.Global, func(b *at.Body) { b.CallThrough(b.Named("pointer")) }),
			m.Returning("ksc.support", asm.Weak, 3), m.Calling("usesSupport", asm.Global, "ksc.support"),
			m.Calling("magnitude", asm.Global, "labs"), at.Word("variable", asm.Global, 5),
			m.Returning("weak", asm.Weak, 0), m.Calling("ksc.unused", asm.Weak, "nowhere"),
		)
		for i := range int64(100) {
			object.Symbols = append(object.Symbols, m.Returning(fmt.Sprint("numbered_", i), asm.Global, i))
		}
		library := link(t, objfile.Options{Kind: objfile.Shared, Name: "libown.so"}, object)
		names, err := parse(t, library).DynString(elf.DT_SONAME)
		require.NoError(t, err)
		assert.Equal(t, []string{"libown.so"}, names)
		dir := folder(t, "libown.so", library)
		m.withEachLinker(t, func(t *testing.T, cc string, flags ...string) {
			user := compileC(t, cc, "program", program, append(flags, "-L"+dir, "-lown", "-Wl,-rpath,"+dir)...)
			assert.Equal(t, "1 2 3 4 5 4950", m.run(t, user))
		})
	})
}

func TestSharedLibraryWithoutCodeLoads(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		loader := compileC(t, m.gcc(), "program", "#include <dlfcn.h>\nint main(int n, char **v) { return !dlopen(v[1], RTLD_NOW); }")
		for _, object := range []*asm.Object{m.Object(), m.Object(at.Word("zero", asm.Global, 0))} {
			m.run(t, loader, testenv.TempFile(t, "out.o", link(t, objfile.Options{Kind: objfile.Shared}, object)))
		}
	})
}

func TestExecutableUsesCLibrary(t *testing.T) {
	const library = `
long variable = 1;
long old(void) { return 1; }
long new(void) { return 2; }
long exp2f(void) { return 3; }
__asm__(".symver old, changed@V1\n.symver new, changed@@V2");`
	versions := testenv.TempFile(t, "out.o", []byte("V1 { global: variable; }; V2 {} V1;"))
	onEachMachine(t, func(t *testing.T, m machine) {
		path := compileC(t, m.gcc(), "libtheirs.so", library, "-shared", "-fPIC", "-fno-builtin", "-Wl,-soname,libtheirs.so.1,--version-script,"+versions)
		require.NoError(t, os.Link(path, path+".1"))
		t.Setenv("LD_LIBRARY_PATH", filepath.Dir(path))
		libraries, err := objfile.FindLibraries([]string{"m", "theirs", "pthread", "theirs"}, []string{t.TempDir(), filepath.Dir(path)}, objfile.Linux, asm.Arch(m.Arch))
		require.NoError(t, err)
		require.Len(t, libraries, 1)
		theirs := libraries[0]
		assert.Equal(t, "libtheirs.so.1", theirs.Name)
		assert.True(t, theirs.HasFunction("changed"))
		assert.True(t, theirs.Has("variable"))
		assert.False(t, theirs.HasFunction("variable"))

		object := m.Object(at.String("format", "%ld "), m.Func("main", asm.Global, func(b *at.Body) {
			for _, callee := range []string{"changed", "exp2f"} {
				b.Call(callee)
				printResult(b, "format")
			}
			b.Set(b.Result, 0)
		}))
		program, imports, err := objfile.Write([]*asm.Object{object}, objfile.Options{Main: "main", Libraries: libraries})
		require.NoError(t, err)
		assert.Contains(t, imports, objfile.Import{Name: "changed", User: "main", Called: true, Library: theirs})
		assert.Contains(t, imports, objfile.Import{Name: "printf", User: "main", Called: true})
		assert.NotContains(t, string(program), filepath.Dir(path))
		assert.Equal(t, "2 3 ", m.run(t, testenv.TempFile(t, "out.o", program)))
	})
}

func TestALibraryIsFoundAtRunTime(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		giving := func(n int) string {
			return compileC(t, m.gcc(), "libfile.so", fmt.Sprintf("long number(void) { return %d; }", n), "-shared", "-fPIC", "-Wl,-soname,libother.so.1,--default-symver")
		}
		var libraries []*objfile.Library
		for _, path := range []string{giving(1), strings.TrimSpace(testenv.Run(t, "", m.gcc(), "-print-file-name=libc.so.6"))} {
			library, err := objfile.OpenLibrary(path, objfile.Linux, asm.Arch(m.Arch))
			require.NoError(t, err)
			require.NoError(t, library.FindAtRunTime())
			libraries = append(libraries, library)
		}
		assert.True(t, libraries[1].Has("stdout"))
		assert.False(t, libraries[1].Has("errno")) // It is thread-local.

		object := m.Object(at.String("format", "%ld"), m.Func("main", asm.Global, func(b *at.Body) {
			b.Call("number")
			printResult(b, "format")
			b.Set(b.Result, 0)
		}))
		contents := link(t, objfile.Options{Main: "main", Libraries: libraries}, object)
		needed, err := parse(t, contents).ImportedLibraries()
		require.NoError(t, err)
		assert.Equal(t, []string{"libfile.so", "libc.so.6", "libm.so.6"}, needed)
		paths, err := parse(t, contents).DynString(elf.DT_RUNPATH)
		require.NoError(t, err)
		assert.Equal(t, []string{"$ORIGIN:" + filepath.Dir(libraries[0].Path)}, paths)

		program := testenv.TempFile(t, "out.o", contents)
		assert.Equal(t, "1", m.run(t, program))
		require.NoError(t, os.Rename(giving(2), filepath.Join(filepath.Dir(program), "libfile.so")))
		assert.Equal(t, "2", m.run(t, program))
	})
}

func TestALibraryBringsTheRunTimeThatItNeeds(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine) {
		open := func(flags ...string) *objfile.Library {
			library, err := objfile.OpenLibrary(compileC(t, m.gcc(), "libown.so", "int own;", append(flags, "-shared")...), objfile.Linux, asm.Arch(m.Arch))
			require.NoError(t, err)
			return library
		}
		plain, library := open(), open("-Wl,--no-as-needed", "-lstdc++", "-lgcc_s")
		assert.False(t, plain.HasCPlusPlus() || plain.Brings("_ZdlPv"))
		assert.True(t, library.HasCPlusPlus())
		for _, name := range []string{"_Znwm", "_ZdlPv", "__cxa_throw", "_Unwind_Resume", "_ZTISt9exception", "_ZTIPKc", "_ZTVN10__cxxabiv117__class_type_infoE", "_ZNSt7__cxx114listD1Ev"} {
			assert.True(t, library.Brings(name), name)
		}
		for _, name := range []string{"printf", "__cxa_atexit", "_Z3foov", "_ZN5Shape4areaEv", "_ZTI5Shape", "_ZTIN3geo5ShapeE"} {
			assert.False(t, library.Brings(name), name)
		}
		object := m.Object(m.Calling("f", asm.Global, "_ZdlPv"), m.Calling("g", asm.Global, "_Unwind_Resume"), m.Calling("h", asm.Global, "_Znwm"))
		needed, err := parse(t, link(t, objfile.Options{Kind: objfile.Shared, Libraries: []*objfile.Library{library}}, object)).ImportedLibraries()
		require.NoError(t, err)
		assert.Equal(t, []string{"libown.so", "libstdc++.so.6", "libgcc_s.so.1", "libm.so.6", "libc.so.6"}, needed)
	})
}

func TestUnusableLibraries(t *testing.T) {
	file := func(m machine, kind objfile.Kind) []byte {
		return link(t, objfile.Options{Kind: kind, Main: "f"}, m.Object(m.Returning("f", asm.Global, 0)))
	}
	find := func(name string, dirs ...string) ([]*objfile.Library, error) {
		return objfile.FindLibraries([]string{name}, dirs, objfile.Linux, asm.AMD64)
	}
	foreign, good := folder(t, "libx.so", file(arm, objfile.Shared)), folder(t, "libx.so", file(x86, objfile.Shared))
	for want, dirs := range map[string][]string{
		"name one with -L":        nil,
		"there is no libx.so in":  {t.TempDir()},
		"static archive":          {folder(t, "libx.a", []byte("!<arch>\n")), good},
		"linker script":           {folder(t, "libx.so", []byte("/* GNU ld script */\nGROUP ( libx.so.1 )"))},
		"another architecture":    {foreign},
		"not an ELF file":         {folder(t, "libx.so", nil)},
		"is not a shared library": {folder(t, "libx.so", file(x86, objfile.Executable))},
	} {
		_, err := find("x", dirs...)
		assert.ErrorContains(t, err, want)
	}
	for _, name := range []string{"x", ":libx.so"} {
		found, err := find(name, foreign, good)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(good, "libx.so"), found[0].Path)
		assert.Equal(t, "libx.so", found[0].Name)
	}
}
