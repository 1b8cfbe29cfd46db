package engine

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
)

// A child does the work, since a process cannot take back its promise to make no more code.
func TestRefusalOfExecutableMemoryIsAnError(t *testing.T) {
	if os.Getenv("JIT_TEST_CHILD") != "" {
		if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
			t.Skip("this system cannot refuse it:", err)
		}
		e := newTestEngine(t, Options{})
		e.load(at.Returning("f", asm.Global, 1))
		for range 2 {
			require.ErrorIs(t, e.failure("f"), unix.EACCES)
		}
		return
	}
	child := testenv.Command(t, runtime.GOARCH, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "JIT_TEST_CHILD=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	if strings.Contains(string(output), "--- SKIP") {
		t.Skip("it needs PR_SET_MDWE, from Linux 6.3")
	}
}

func TestNoPageIsWritableAndExecutable(t *testing.T) {
	var e testEngine
	check := func(context.Context, Args) (Value, error) {
		require.NotEmpty(t, e.mappings())
		require.NotContains(t, strings.Join(e.mappings(), " "), "wx")
		return Value{}, nil
	}
	e = newTestEngine(t, Options{Host: map[string]HostFunc{"check": check}})
	for range 3 {
		e.load(at.Calling("f", asm.Global, "check"))
		_, _ = check(t.Context(), Args{})
		e.result("f")
	}
}

func TestClosedEnginesLeaveNoMappings(t *testing.T) {
	size := func() (bytes uint64) {
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		for line := range strings.Lines(string(maps)) {
			var start, end uint64
			_, err := fmt.Sscanf(line, "%x-%x", &start, &end)
			require.NoError(t, err)
			bytes += end - start
		}
		return bytes
	}
	const engines = 2000
	before := size()
	for range engines {
		e := newTestEngine(t, Options{})
		e.load(at.Returning("f", asm.Global, 1))
		e.returns("f", 1)
		require.NoError(t, e.Close())
	}
	require.Less(t, size(), before+engines*chunkSize/2)
}
