package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/internal/testenv"
)

// The table quotes the compiler's source, so a change there can outdate it.
func TestEveryFaultHasItsPlace(t *testing.T) {
	t.Chdir(testenv.Root(t))
	for _, f := range faults {
		_, err := f.writeOverlay(t.TempDir())
		assert.NoError(t, err, f.name)
	}
}
