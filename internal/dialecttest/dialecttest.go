// Package dialecttest holds what the tests of several dialects do alike.
package dialecttest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Dialects are those that some tests' texts use. The first is the one under test.
type Dialects []*ir.Dialect

// Load parses and verifies a text.
func (d Dialects) Load(text string) (ir.ModuleOp, error) {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(d...))
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

// After returns a module's text once some passes have run on its last function.
func (d Dialects) After(t *testing.T, text string, steps ...*passes.Pass) string {
	t.Helper()
	module, err := d.Load(text)
	require.NoError(t, err)
	for _, pass := range steps {
		require.NoError(t, pass.New()(module.Body().Last()))
		require.NoError(t, ir.Verify(module.Op))
	}
	return strings.TrimSpace(module.String())
}

// CheckText checks that a text has every op, and prints as it does in MLIR, in the custom and the generic form.
func (d Dialects) CheckText(t *testing.T, everyOp string) {
	t.Helper()
	for def := range d[0].All() {
		assert.Regexp(t, def.FullName()+"[ (]", everyOp)
	}
	want := strings.TrimSpace(testenv.Run(t, everyOp, "mlir-opt-22"))
	assert.Equal(t, want, d.After(t, everyOp))
	assert.Equal(t, want, d.After(t, testenv.Run(t, everyOp, "mlir-opt-22", "--mlir-print-op-generic")))
}

// CheckRefusals checks that each op, in a function with some parameters, gets an error that contains its text.
func (d Dialects) CheckRefusals(t *testing.T, parameters string, errors map[string]string) {
	t.Helper()
	for op, want := range errors {
		_, err := d.Load("func.func @f(" + parameters + ") {\n" + op + "\nreturn\n}")
		if assert.Error(t, err, op) {
			summary, _, _ := strings.Cut(err.Error(), "\n") // The rest quotes the op.
			assert.Contains(t, summary, want, op)
		}
	}
}

// CheckRoundTrip checks that a text reads back from what is printed of it, in the custom and the generic form.
func (d Dialects) CheckRoundTrip(t *testing.T, text string) {
	t.Helper()
	module, err := d.Load(text)
	require.NoError(t, err)
	for _, form := range []ir.PrintOptions{{}, {Generic: true}} {
		var printed strings.Builder
		require.NoError(t, ir.Print(&printed, module.Op, form))
		again, err := d.Load(printed.String())
		require.NoError(t, err)
		assert.Equal(t, module.String(), again.String())
	}
}
