// Package buildtest compiles programs to files, for tests. It is apart from testenv, which the compiler's own packages use in their tests.
package buildtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

// File builds a program, and returns the path of the result, which is named "out".
func File(t testing.TB, kind objfile.Kind, options ksc.Options, inputs ...ksc.Input) string {
	t.Helper()
	file, err := ksc.Build(kind, options, inputs...)
	require.NoError(t, err)
	return testenv.TempFile(t, "out", file)
}
