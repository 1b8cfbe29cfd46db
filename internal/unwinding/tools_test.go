package unwinding_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/passes"
)

// scratch holds what several tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "unwinding"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// A machine is Linux on one architecture, by Go's name for that.
type machine string

const host = machine(runtime.GOARCH)

func eachMachine(t *testing.T, test func(t *testing.T, m machine)) {
	for _, m := range []machine{"amd64", "arm64"} {
		t.Run(string(m), func(t *testing.T) { test(t, m) })
	}
}

func (m machine) triple() string {
	return map[machine]string{"amd64": "x86_64", "arm64": "aarch64"}[m] + "-linux-gnu"
}

func (m machine) gxx() string { return m.triple() + "-g++" }

// once returns the path of a file that build writes the first time that it is asked for.
func (m machine) once(t *testing.T, name string, build func(path string)) string {
	t.Helper()
	path := filepath.Join(scratch, string(m), name)
	if _, err := os.Stat(path); err != nil {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		build(path)
	}
	return path
}

// thrower returns the path of the library that the programs call.
func (m machine) thrower(t *testing.T) string {
	t.Helper()
	return m.once(t, "libthrower.so", func(path string) {
		testenv.Run(t, "", m.gxx(), "-O1", "-shared", "-fPIC", "-o", path, "testdata/thrower.cpp")
	})
}

// imported returns catcher.cpp as clang gives it to MLIR at some level.
func (m machine) imported(t *testing.T, level string) ksc.Input {
	t.Helper()
	text, err := os.ReadFile(m.once(t, "catcher"+level+".mlir", func(path string) {
		text := testenv.Run(t, "", "clang++-22", "--target="+m.triple(), level, "-fwrapv", "-ffp-contract=off", "-fno-vectorize", "-S", "-emit-llvm", "-o-", "testdata/catcher.cpp")
		testenv.Run(t, text, "mlir-translate-22", "--import-llvm", "-o", path)
	}))
	require.NoError(t, err)
	return ksc.Text("catcher.mlir", string(text))
}

// expected returns what catcher.cpp prints when clang has compiled it.
func expected(t *testing.T) string {
	t.Helper()
	return host.run(t, host.once(t, "catcher", func(path string) {
		testenv.Run(t, "", "clang++-22", "--target="+host.triple(), "-fwrapv", "-ffp-contract=off", "-o", path, "testdata/catcher.cpp", host.thrower(t))
	}))
}

// options check every pass, and link with the thrower alone.
func (m machine) options(t *testing.T) ksc.Options {
	t.Helper()
	target, err := ksc.ParseTarget("linux/" + string(m))
	require.NoError(t, err)
	return ksc.Options{Target: target, Libraries: []string{":" + m.thrower(t)}, Passes: passes.Options{VerifyEach: true}}
}

func (m machine) try(t *testing.T, program string) (output string, err error) {
	t.Helper()
	command := testenv.Command(t, string(m), program)
	command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+filepath.Join(scratch, string(m)))
	text, err := command.CombinedOutput()
	return string(text), err
}

func (m machine) run(t *testing.T, program string) string {
	t.Helper()
	output, err := m.try(t, program)
	require.NoError(t, err, output)
	return output
}
