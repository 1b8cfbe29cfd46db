package jit_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// Each program says what it prints, in comments that start with "#=>".
func TestTypedProgramsPrintWhatTheySay(t *testing.T) {
	paths, err := filepath.Glob("../testdata/typed/*.ks")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		var wanted strings.Builder
		for _, match := range regexp.MustCompile(`#=> ?(.*\n)`).FindAllSubmatch(text, -1) {
			wanted.Write(match[1])
		}
		for level, isUnoptimized := range map[string]bool{"O0": true, "O2": false} {
			t.Run(filepath.Base(path)+"/"+level, func(t *testing.T) {
				var output strings.Builder
				options := jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: true}}, Output: &output}
				require.NoError(t, jit.Run(t.Context(), options, ksc.Text(filepath.Base(path), string(text))))
				assert.Equal(t, wanted.String(), output.String())
			})
		}
	}
}
