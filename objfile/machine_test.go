package objfile_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// machine is a Linux target, with its tools.
type machine struct {
	at.Arch
	name, triple string
	page         uint64
}

var (
	x86 = machine{at.AMD64, "amd64", "x86_64-linux-gnu", 4 << 10}
	arm = machine{at.ARM64, "arm64", "aarch64-linux-gnu", 64 << 10}
)

func onEachMachine(t *testing.T, test func(*testing.T, machine)) {
	for _, m := range []machine{x86, arm} {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

func (m machine) gcc() string { return m.triple + "-gcc" }

func (m machine) withEachLinker(t *testing.T, test func(t *testing.T, cc string, flags ...string)) {
	const strict = "-Wl,--fatal-warnings,-z,text"
	t.Run("ld", func(t *testing.T) { test(t, m.gcc(), "-fuse-ld=bfd", strict) })
	t.Run("lld", func(t *testing.T) {
		test(t, "clang-22", "--target="+m.triple, "--ld-path="+testenv.Tool(t, "ld.lld-22"), strict)
	})
}

func (m machine) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := testenv.Command(t, m.name, program, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// status returns the exit status of a program, which must not be zero.
func (m machine) status(t *testing.T, program []byte) int {
	t.Helper()
	var exit *exec.ExitError
	require.ErrorAs(t, testenv.Command(t, m.name, testenv.TempFile(t, "out.o", program)).Run(), &exit)
	return exit.ExitCode()
}

func link(t *testing.T, opts objfile.Options, objects ...*asm.Object) []byte {
	t.Helper()
	out, _, err := objfile.Write(objects, opts)
	require.NoError(t, err)
	return out
}

// compileC returns the path of what cc makes of a source.
func compileC(t *testing.T, cc, output, source string, args ...string) string {
	t.Helper()
	dir := folder(t, "source.c", []byte(source))
	path := filepath.Join(dir, output)
	testenv.Run(t, "", cc, append([]string{"-o", path, filepath.Join(dir, "source.c")}, args...)...)
	return path
}
