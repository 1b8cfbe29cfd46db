package engine

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

func TestLibrariesComeBeforeTheSystems(t *testing.T) {
	testenv.Native(t)
	dir := t.TempDir()
	t.Chdir(dir)
	for name, object := range map[string]*asm.Object{
		"libfirst.so":  at.Object(at.Returning("both", asm.Global, 1), at.Word("variable", asm.Global, 0)),
		"libsecond.so": at.Object(at.Returning("both", asm.Global, 2), at.Returning("labs", asm.Global, 3)),
		"libbroken.so": at.Object(at.Calling("f", asm.Global, "nowhere")),
	} {
		file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Shared})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(name, file, 0o755))
	}
	libraries, err := objfile.FindLibraries([]string{"first", "second", "broken"}, []string{"."}, objfile.Linux, asm.Arch(at.Host()))
	require.NoError(t, err)
	_, err = New(Options{Libraries: libraries})
	require.ErrorContains(t, err, "nowhere")

	e := newTestEngine(t, Options{Libraries: libraries[:2]})
	e.returns("both", 1)
	e.returns("labs", 3)
	e.unresolved("variable", "variable")
	assert.EqualValues(t, 4, e.result("llabs", Int(-4)).Int())
	assert.EqualValues(t, 5, newTestEngine(t, Options{}).result("labs", Int(-5)).Int())
}

func TestForeignCodeIsRefused(t *testing.T) {
	other := at.AMD64 + at.ARM64 - at.Host()
	err := newTestEngine(t, Options{}).Load(other.Object(other.Returning("f", asm.Global, 1)))
	assert.ErrorContains(t, err, "the code is not for")
}

func TestPerfMap(t *testing.T) {
	var out bytes.Buffer
	e := newTestEngine(t, Options{PerfMap: &out, Host: map[string]HostFunc{"host": constantHost(0)}})
	var want []string
	for range 3 {
		f := at.Calling("f", asm.Global, "host")
		e.load(f)
		want = append(want, fmt.Sprintf("%x %x f\n", e.bindings[asm.Ref{Name: "f"}].addr, f.CodeSize))
	}
	for _, line := range append(want, " host@plt\n", " host@go\n", " ksc.enter\n") {
		assert.Contains(t, out.String(), line)
	}
	assert.Equal(t, 5, e.blocks(), "the gates, the thunk and every definition")

	reader, broken := io.Pipe()
	require.NoError(t, reader.Close())
	_, err := New(Options{PerfMap: broken})
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

// describedFunctions reads the list of symbol files as a debugger does.
func describedFunctions(t *testing.T) map[string][]uint64 {
	list, err := openCodeList()
	require.NoError(t, err)
	require.Equal(t, uint64(uintptr(unsafe.Pointer(list.first))), list.descriptor.first)
	functions := map[string][]uint64{}
	for entry := list.first; entry != nil; entry = entry.next {
		f, err := elf.NewFile(bytes.NewReader(unsafe.Slice(entry.file, entry.size)))
		require.NoError(t, err)
		symbols, err := f.Symbols()
		require.NoError(t, err)
		for _, s := range symbols {
			functions[s.Name] = append(functions[s.Name], s.Value)
		}
	}
	return functions
}

func TestOnlyLiveCodeIsDescribed(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Returning("plain", asm.Global, 0))
	assert.Empty(t, describedFunctions(t))
	for range 3 {
		f := at.Returning("f", asm.Global, 1)
		position := asm.Position{File: "f.ks", Line: 1}
		f.Debug = &asm.Debug{
			Lines:  []asm.Line{{Line: position.Line, Column: position.Column}},
			Scopes: []asm.Scope{{Routine: &asm.Routine{Name: "f", Position: position}, Ranges: []asm.Range{{End: f.CodeSize}}}},
		}
		e.load(f)
		e.returns("f", 1)
		assert.Equal(t, []uint64{e.bindings[asm.Ref{Name: "f"}].addr}, describedFunctions(t)["f"])
	}
	require.NoError(t, e.Close())
	assert.Empty(t, describedFunctions(t))
}

func TestGDBSeesSource(t *testing.T) {
	testenv.Native(t)
	if testing.Short() {
		t.Skip("it builds the command")
	}
	dir := t.TempDir()
	source, command := filepath.Join(dir, "p.ks"), filepath.Join(dir, "ksc")
	require.NoError(t, os.WriteFile(source, []byte(`def inner(x)
  var y = x * 2 in
    y + 1;
def outer(n)
  inner(n + 1) * 3;
outer(20);
`), 0o644))
	testenv.Run(t, "", "go", "build", "-ldflags=-s -w", "-o", command, "github.com/ksc/ksc/cmd/ksc") // Stripped, as by "go run".

	gdb := exec.Command(testenv.Tool(t, "gdb"), "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set breakpoint pending on")
	for _, line := range []string{"handle SIGURG nostop noprint", "break p.ks:5", "run", "step", "until 3", "info locals", "backtrace", "continue"} {
		gdb.Args = append(gdb.Args, "-ex", line)
	}
	gdb.Args = append(gdb.Args, "--args", command, "run", "-g", "-O0", source)
	out, err := gdb.CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, want := range []string{
		`outer \(n=20\) at .*p.ks:5\n5\s+inner\(n \+ 1\) \* 3;`, `\ny = 42\n`,
		`#0 +inner \(x=21\) at .*p.ks:3\n#1 .* outer \(n=20\) at .*p.ks:5\n(#.*\n)+#. .* ksc.enter.? \(\)\n[^#]`, `exited normally`,
	} {
		assert.Regexp(t, want, string(out))
	}
}
