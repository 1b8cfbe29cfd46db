package ir_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

func corpusFiles(t *testing.T, set string) []string {
	names, err := filepath.Glob(filepath.Join(testenv.Shared(t, "mlir", set), "*.mlir"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

func chunks(t *testing.T, name string) []string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.Split(string(text), "// -----\n")
}

// TestCorpusText requires that valid text is either printed as MLIR prints it, or
// refused for using something that the dialects here lack.
func TestCorpusText(t *testing.T) {
	unsupported := regexp.MustCompile(`unknown (op|dialect|type|attribute)|supported|from 1 to 64 bits`)
	undeclaredAttr := regexp.MustCompile(`branch_weights|to_nearest_even`)
	matched := 0
	for _, name := range corpusFiles(t, "text") {
		outputs := chunks(t, strings.TrimSuffix(name, ".mlir")+".out")
		for i, text := range chunks(t, name) {
			if undeclaredAttr.MatchString(text) {
				continue
			}
			module, err := load(text)
			if err != nil {
				assert.True(t, unsupported.MatchString(err.Error()), "%s, chunk %d: %v", name, i, err)
			} else if assert.Equal(t, strings.TrimSpace(outputs[i]), module.String(), "%s, chunk %d", name, i) {
				matched++
			}
		}
	}
	assert.NotZero(t, matched)
	t.Logf("%d chunks are printed as MLIR prints them", matched)
}

func TestCorpusInvalid(t *testing.T) {
	for _, name := range corpusFiles(t, "invalid") {
		for _, text := range chunks(t, name) {
			_, err := load(text)
			assert.Error(t, err, "%s:\n%s", name, text)
		}
	}
}
