package typedgen_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	_ "github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/internal/typedgen"
	"github.com/ksc/ksc/ir/interp/libc"
)

func interpret(t *testing.T, program string) (string, error) {
	var output strings.Builder
	err := ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &output}}, ksc.Text("case.ks", program))
	return output.String(), err
}

// The interpreter also finds any bad access or leak.
func TestProgramsPrintWhatTheySay(t *testing.T) {
	found, err := os.ReadFile("../../jit/testdata/typed/found.ks")
	require.NoError(t, err)
	programs := []string{string(found)}
	for seed := range uint64(30) {
		programs = append(programs, typedgen.Program(seed))
	}
	for _, program := range programs {
		output, err := interpret(t, program)
		require.NoError(t, err, program)
		require.Equal(t, typedgen.Output(program), output, program)
	}
}

func TestAProgramShrinksAndStillSaysWhatItPrints(t *testing.T) {
	fails := func(program string) bool { return strings.Contains(typedgen.Output(program), "out of range") }
	seed := uint64(0)
	for !fails(typedgen.Program(seed)) {
		seed++
	}
	small := typedgen.Shrink(seed, fails)
	assert.True(t, fails(small))
	assert.Less(t, len(small), len(typedgen.Program(seed))/4, small)
	output, err := interpret(t, small)
	require.NoError(t, err, small)
	assert.Equal(t, typedgen.Output(small), output, small)
}
