package cli

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

func TestEveryCommandHasHelp(t *testing.T) {
	general := testenv.Run(t, "", "ksc", "help")
	assert.Equal(t, general, testenv.Run(t, "", "ksc", "--help"))
	for _, c := range commands() {
		assert.Contains(t, general, "\n  ksc "+c.name+" ")
		text := testenv.Run(t, "", "ksc", c.name, "-h")
		assert.Regexp(t, `(?s)\nUsage:\n.*  ksc `+c.name, text)
		assert.Equal(t, c.name == "help", text == general, c.name)
		assert.Equal(t, text, testenv.Run(t, "", "ksc", "help", c.name))
	}
}

func TestEveryFlagIsDescribed(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/command-line.md")
	require.NoError(t, err)
	aliases := []string{"dump-mlir", "dump-llvm-ir", "emit-object"}
	new(job).flags().VisitAll(func(f *flag.Flag) {
		mention := regexp.MustCompile("[ `]--?" + f.Name + `[^\w-]`)
		assert.True(t, mention.Match(manual), "the manual lacks -%s", f.Name)
		assert.True(t, mention.MatchString(buildHelp+runHelp) || slices.Contains(aliases, f.Name), "the help lacks -%s", f.Name)
	})
}
