package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/ir"
)

func TestACrashLeavesAShortReportAndAReproducer(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	source := filepath.Join(dir, "p.ks")
	require.NoError(t, os.WriteFile(source, []byte("def f(x) x\n"), 0o600))
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	require.NoError(t, err)
	defer func(was *os.File) { os.Stderr = was }(os.Stderr)
	os.Stderr = stderr

	var in inputs
	_, err = in.read(source)
	require.NoError(t, err)
	crash := &ir.InternalError{Stage: "cse", Function: "f", Cause: "no luck", Stack: "goroutine 1"}
	assert.Equal(t, 3, conclude(fmt.Errorf("wrapped: %w", crash), []string{"-O2", source}, &in))

	written, err := filepath.Glob(filepath.Join(dir, "ksc-crash-*.txt"))
	require.NoError(t, err)
	require.Len(t, written, 1)
	archive, err := txtar.ParseFile(written[0])
	require.NoError(t, err)
	assert.Equal(t, []txtar.File{{Name: source, Data: []byte("def f(x) x\n")}}, archive.Files)
	assert.Regexp(t, `(?s)arguments: \["-O2" .*goroutine 1`, string(archive.Comment))

	report, err := os.ReadFile(stderr.Name())
	require.NoError(t, err)
	assert.Regexp(t, `^ksc: internal compiler error in 'cse', on function 'f': no luck\n.*\n.*`+filepath.Base(written[0])+`.*\n$`, string(report))
}
