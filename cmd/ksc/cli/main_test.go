package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/internal/testenv"
)

// TestMain puts this binary on the path as ksc.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ksc": func() { Main() }}) }

func TestScripts(t *testing.T) {
	testenv.Native(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", filepath.Join(testenv.Root(t), "examples"))
			env.Values[scriptTest{}] = env.T()
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "long" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return testenv.Long(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"capped": capped, "expand": expand, "need": need, "status": status},
	})
}

type scriptTest struct{}

// need skips the script unless some programs are installed.
func need(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		testenv.Tool(ts.Value(scriptTest{}).(testing.TB), program)
	}
}

// status runs a command and checks its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want %s", got, args[0])
	}
}

// capped is status with 2 GiB of address space. No Go stack trace may appear.
func capped(ts *testscript.TestScript, _ bool, args []string) {
	status(ts, false, append([]string{args[0], "sh", "-c", `ulimit -v 2097152 && exec "$@"`, "sh"}, args[1:]...))
	if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "goroutine ") {
		ts.Fatalf("there is a stack trace")
	}
}

// expand takes a count, and replaces some files with what [scale.Expand] makes of them.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	for _, name := range args[1:] {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(scale.Expand(ts.ReadFile(name), n)), 0o600))
	}
}

// The benchmarks' generator prints a checksum, which a C compiler can confirm.
func TestGeneratedProgramsAgreeWithC(t *testing.T) {
	testenv.Native(t)
	dir := t.TempDir()
	source, twin, program := filepath.Join(dir, "p.ks"), filepath.Join(dir, "p.c"), filepath.Join(dir, "p")
	for _, shape := range []string{"many", "one"} {
		text := testenv.Run(t, "", "python3", testenv.Shared(t, "bench", "gen.py"), "ks", "--main", "--functions=60", "--shape", shape)
		require.NoError(t, os.WriteFile(source, []byte(text), 0o600))
		testenv.Run(t, "", "python3", testenv.Shared(t, "bench", "ks2c.py"), source, "-o", twin)
		testenv.Run(t, "", "gcc", "-w", "-ffp-contract=off", twin, "-lm", "-o", program)
		want := testenv.Run(t, "", program)
		for _, level := range []string{"-O0", "-O2"} {
			require.Equal(t, want, testenv.Run(t, "", "ksc", "run", "-verify-each", level, source), "%s %s", shape, level)
		}
	}
}
