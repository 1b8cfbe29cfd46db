package imports_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// library builds one in a folder, from a source of the same name.
func library(t testing.TB, dir, compiler, source string) string {
	t.Helper()
	testenv.Native(t)
	words := strings.Fields(compiler)
	path := filepath.Join(dir, "lib"+strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))+".so")
	testenv.Run(t, "", words[0], append(words[1:], "-g", "-shared", "-fPIC", "-w", "-o", path, source)...)
	return path
}

func options() ksc.Options {
	return ksc.Options{ImportLibrary: foreign.OpenFor, Passes: passes.Options{VerifyEach: true}}
}

// A program says what it prints, in comments that start with "#=>".
type program struct {
	*ir.Source
	wanted string
}

// programIn returns one as if it stood in a folder.
func programIn(t *testing.T, dir, text string) program {
	return program{ir.NewSource(filepath.Join(dir, "main.ks"), text), testenv.ExpectedOutput(t, text)}
}

// elsewhere returns the program in a copy of its folder.
func (p program) elsewhere(t *testing.T) program {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(p.Name))))
	return programIn(t, dir, p.Text)
}

func (p program) runsInMemory(t *testing.T, o ksc.Options) {
	var output strings.Builder
	require.NoError(t, jit.Run(t.Context(), jit.Options{Options: o, Output: &output}, p.Source))
	assert.Equal(t, p.wanted, output.String())
}

func (p program) runsInSession(t *testing.T) {
	var output strings.Builder
	session, err := jit.NewSession(frontend.Input{}, jit.Options{Options: options(), Output: &output})
	require.NoError(t, err)
	for item, err := range session.Load(p.Source) {
		require.NoError(t, err)
		_, err = session.Execute(t.Context(), item)
		require.NoError(t, err)
	}
	require.NoError(t, session.Close())
	assert.Equal(t, p.wanted, output.String())
}

func (p program) executable(t testing.TB, o ksc.Options) string {
	path := buildtest.File(t, objfile.Executable, o, p.Source)
	return path
}

func (p program) prints(t *testing.T, command *exec.Cmd) {
	output, err := command.CombinedOutput()
	assert.NoError(t, err)
	assert.Equal(t, p.wanted, string(output))
}

func (p program) leaksNothing(t *testing.T) {
	command := exec.Command(testenv.Tool(t, "valgrind"), "-q", "--leak-check=full", "--read-inline-info=no", p.executable(t, options()))
	command.Env = []string{"KSC_MALLOC=1"}
	p.prints(t, command)
}

func TestPrograms(t *testing.T) {
	for _, c := range []struct{ source, gcc, clang, cross string }{
		{"testdata/plain.c", "gcc -O2", "clang-22 -gdwarf-4", "aarch64-linux-gnu-gcc -O1"},
		{"testdata/standard.cpp", "g++ -O2", "clang++-22 -O1 -fstandalone-debug", ""},
		{"testdata/classes.cpp", "g++ -gdwarf-4", "clang++-22 -O2", "aarch64-linux-gnu-g++"},
	} {
		start := func(t *testing.T, compiler string) program {
			dir := t.TempDir()
			library(t, dir, compiler, c.source)
			return programIn(t, dir, testenv.ReadFile(t, strings.TrimSuffix(c.source, filepath.Ext(c.source))+".ks"))
		}
		t.Run(c.gcc, func(t *testing.T) {
			p := start(t, c.gcc)
			p.runsInMemory(t, options())
			p.leaksNothing(t)
		})
		t.Run(c.clang, func(t *testing.T) {
			unoptimized := options()
			unoptimized.Unoptimized, unoptimized.Debug = true, true
			p := start(t, c.clang)
			p.runsInMemory(t, unoptimized)
			p.elsewhere(t).runsInSession(t) // Each run in this process must find the library's globals as they started.
		})
		if c.cross == "" {
			continue
		}
		t.Run(c.cross, func(t *testing.T) {
			p, o := start(t, c.cross), options()
			o.Target = ksc.DefaultTarget()
			o.Target.Arch = asm.ARM64
			p.prints(t, testenv.Command(t, "arm64", p.executable(t, o)))
		})
	}
}

func TestLibc(t *testing.T) {
	testenv.LibcDebugInfo(t)
	p := programIn(t, t.TempDir(), testenv.ReadFile(t, "testdata/libc.ks"))
	p.runsInMemory(t, options())
	p.prints(t, exec.Command(p.executable(t, options())))
	_, err := ksc.Build(objfile.Executable, options(), ksc.Text("t.ks", `import "libc.so.6"; var n = 3 in printf("100%% %*s %d %g", 1, "", n)`))
	assert.ErrorContains(t, err, "t.ks:1:67: error: the format's %d needs an integer, but is given a float")
	assert.ErrorContains(t, err, "the format has no argument for its %g")
}

// Each line of the file that is not indented is a program, and the one under it is a part of its error.
func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	opened, o := map[string]*foreign.Library{}, options()
	for compiler, source := range map[string]string{"gcc": "testdata/plain.c", "g++": "testdata/classes.cpp"} {
		l, err := foreign.Open(library(t, dir, compiler, source))
		require.NoError(t, err)
		opened[filepath.Base(l.Path)] = l
	}
	o.ImportLibrary = func(path string, _ asm.Arch) (*foreign.Library, error) { return opened[filepath.Base(path)], nil }
	build := func(o ksc.Options, text string) error {
		_, err := ksc.Build(objfile.Relocatable, o, ksc.Text(filepath.Join(dir, "t.ks"), text))
		return err
	}
	const imports = "import \"libplain.so\"; import \"libclasses.so\";\n"
	for _, c := range regexp.MustCompile(`(?m)^(\S.*)\n\t(.*)`).FindAllStringSubmatch(testenv.ReadFile(t, "testdata/errors.txt"), -1) {
		if err := build(o, imports+c[1]); assert.ErrorContains(t, err, c[2], c[1]) {
			assert.Contains(t, err.Error(), "t.ks:2:")
		}
	}
	assert.ErrorContains(t, build(ksc.Options{}, imports), "do not allow a library")
	assert.ErrorContains(t, build(options(), `import "./none.so"`), "t.ks:1:8: error: cannot import ./none.so")
	o.Target = ksc.DefaultTarget()
	o.Target.Arch = asm.ARM64 + asm.AMD64 - ksc.DefaultTarget().Arch
	assert.ErrorContains(t, build(o, imports), "is for another architecture")
	testenv.Run(t, "", "strip", "-g", filepath.Join(dir, "libplain.so"))
	assert.ErrorContains(t, build(options(), imports), "-g")
}

func TestDeclarationsCanStandInForTheImport(t *testing.T) {
	dir := t.TempDir()
	declarations := func(path string) string {
		l, err := foreign.Open(path)
		require.NoError(t, err)
		text, err := frontend.Declarations(l)
		require.NoError(t, err)
		return text
	}
	o := options()
	o.Libraries, o.LibraryDirs = []string{"plain"}, []string{dir}
	programIn(t, dir, declarations(library(t, dir, "gcc", "testdata/plain.c"))+`
		println(grow(Box{{0, 0}, {1, 1}}, 1), after(Green) == Blue, *same(&Point{1, 2}));  #=> {{-1 -1} {2 2}} true {1 2}
		var by = 3 in println(mapped(Point{1, 2}, def(p, n) Point{p.x * by, p.y}));       #=> {9 2}
	`).runsInMemory(t, o)
	classes := declarations(library(t, dir, "g++", "testdata/classes.cpp"))
	assert.Contains(t, classes, "#   area(): double\n")
	testenv.LibcDebugInfo(t)
	for _, text := range []string{classes, declarations(o.LocateLibrary("libc.so.6", "libc.so.6"))} {
		_, err := frontend.Parse(frontend.Options{}, ir.NewSource("bound.ks", text))
		assert.NoError(t, err)
	}
}
