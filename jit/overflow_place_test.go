package jit_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

// The library's frames lie below the program's, and so would be the first to pass a limit that both had.
func TestAnOverflowIsBlamedOnTheProgram(t *testing.T) {
	const text = `
def deep(n: int, s: string): int deep(n + 1, (s + "ab")[0..2]) + len(s);
deep(0, "");`
	for _, isUnoptimized := range []bool{true, false} {
		err := jit.Run(t.Context(), jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized}, Output: io.Discard}, ksc.Text("deep.ks", text))
		require.ErrorIs(t, err, jit.ErrStackOverflow)
		assert.ErrorContains(t, err, "deep.ks:2:")
	}
}
