package jit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

func TestATensorIsReadFromASliceAndComesBackInNewMemory(t *testing.T) {
	testenv.Native(t)
	module, err := jit.Compile(jit.Options{}, ksc.Text("square.mlir", `!t = tensor<?xcomplex<f64>>
		func.func @square(%z: !t) -> !t {
			%squares = linalg.mul ins(%z, %z : !t, !t) outs(%z : !t) -> !t
			return %squares : !t
		}`))
	require.NoError(t, err)
	defer module.Close()

	_, err = jit.Lookup[func([]complex64) jit.View[complex128]](module, "square")
	require.Error(t, err)
	square, err := jit.Lookup[func([]complex128) jit.View[complex128]](module, "square")
	require.NoError(t, err)
	input := []complex128{1 + 2i, 3i}
	squares := square(input)
	assert.Equal(t, []complex128{-3 + 4i, -9}, squares.Elements())
	assert.Equal(t, []complex128{1 + 2i, 3i}, input)
	assert.NoError(t, squares.Free())
}
