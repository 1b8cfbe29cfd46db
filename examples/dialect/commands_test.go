package regex_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommands(t *testing.T) {
	run := func(stdin, program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Stdin = strings.NewReader(stdin)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", cmd, output)
		return string(output)
	}
	dir := t.TempDir()
	run("", "go", "build", "-o", dir, "./cmd/...")
	assert.Equal(t, "color\ncolour\n", run("color\ncollar\ncolour\n", filepath.Join(dir, "grep"), "colou?r"))

	const sample = "testdata/digits.mlir"
	regexc, executable := filepath.Join(dir, "regexc"), filepath.Join(dir, "digits")
	assert.Contains(t, run("", regexc, "opt", "--canonicalize", sample), `regex.byte #regex.set<"0" to "9">`)
	assert.Contains(t, run("", regexc, "opt", "--lower-regex", sample), "scf.while")
	for _, flag := range []string{"-O0", "-interpret", "-check-passes"} {
		assert.Equal(t, "1\n", run("", regexc, "run", flag, sample), flag)
	}
	run("", regexc, "-g", "-o", executable, sample)
	assert.Equal(t, "1\n", run("", executable))
}
