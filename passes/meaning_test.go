package passes_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// Each program tempts some pass to a change that would be wrong. Its first line has its output.
func TestOptimizationKeepsMeaning(t *testing.T) {
	testenv.Native(t)
	archive, err := txtar.ParseFile("testdata/meaning.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			first, _, _ := strings.Cut(string(file.Data), "\n")
			for name, options := range map[string]jit.Options{
				"interpreted": {Interpret: true},
				"O0":          {Options: ksc.Options{Unoptimized: true}},
				"O2":          {},
			} {
				var output strings.Builder
				options.Output, options.CatchCrashes = &output, true
				require.NoError(t, jit.Run(t.Context(), options, ir.NewSource(file.Name, string(file.Data))), name)
				require.Equal(t, strings.Fields(first)[1:], strings.Fields(output.String()), name)
			}
		})
	}
}
