// Package darwintest links and runs programs for macOS on Linux, for tests.
//
// They run in a loader (testdata/loader.c) that shares no code with ksc's writer. It maps
// the segments at a slid address, applies the rebase and bind tables, and calls the entry
// point on a stack of the size that the file asks for. A few functions with Apple's
// conventions (testdata/libsystem.c) stand in for libSystem. This shows that the code and
// the tables are right, and not that Apple's kernel and dyld accept the file.
package darwintest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
)

// Machine is a Mac with one instruction set.
type Machine struct {
	Arch asm.Arch
	Name string // As Apple's tools write it.

	compiler string   // Of the loader.
	emulator []string // Runs the loader.
}

// The machines.
var (
	AMD64 = Machine{asm.AMD64, "x86_64", "gcc", nil}
	ARM64 = Machine{asm.ARM64, "arm64", "aarch64-linux-gnu-gcc", []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}}
)

// Each runs a parallel subtest for each machine.
func Each(t *testing.T, test func(t *testing.T, m Machine)) {
	t.Helper()
	for _, m := range []Machine{AMD64, ARM64} {
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func testdata(t testing.TB, name string) string {
	return filepath.Join(testenv.Root(t), "internal", "darwintest", "testdata", name)
}

// CompileC returns the path of an object file that clang makes of C source without headers.
func (m Machine) CompileC(t testing.TB, source string) string {
	t.Helper()
	object := filepath.Join(t.TempDir(), "c.o")
	testenv.Run(t, source, "clang-22", "-target", m.Name+"-apple-macos11", "-O1", "-fno-stack-protector", "-xc", "-c", "-", "-o", object)
	return object
}

// Link runs ld64.lld, which must not warn, and returns the path of its output, which has the given name.
func (m Machine) Link(t testing.TB, name string, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	testenv.Run(t, "", "ld64.lld-22", slices.Concat([]string{
		"-arch", m.Name, "-platform_version", "macos", "11.0", "11.0", "-no_fixup_chains", "-fatal_warnings", "-o", out,
	}, args, []string{testdata(t, "libSystem.tbd")})...)
	return out
}

// Loader is a command that runs the executable whose path follows it.
type Loader []string

// Loader builds the loader.
func (m Machine) Loader(t testing.TB) Loader {
	t.Helper()
	testenv.Native(t)
	path := filepath.Join(t.TempDir(), "loader")
	testenv.Run(t, "", m.compiler, "-Wall", "-o", path, testdata(t, "loader.c"), testdata(t, "libsystem.c"))
	command := slices.Concat(m.emulator, []string{path})
	command[0] = testenv.Tool(t, command[0])
	return command
}

// Args returns the arguments, after the first word, of the command that runs an executable.
func (l Loader) Args(executable string) []string { return slices.Concat(l[1:], []string{executable}) }

// Run runs an executable, which must succeed, and returns its standard output.
func (l Loader) Run(t testing.TB, executable string) string {
	t.Helper()
	return testenv.Run(t, "", l[0], l.Args(executable)...)
}
