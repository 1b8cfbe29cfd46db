package frontend

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoTwoItemsOfTheLibraryShareAName(t *testing.T) {
	var names []string
	for _, source := range readEmbedded("library/*.ks") {
		for _, match := range regexp.MustCompile(`(?m)^(?:def|struct|global) (\w+)`).FindAllStringSubmatch(source.Text, -1) {
			assert.NotContains(t, names, match[1])
			names = append(names, match[1])
		}
	}
}

func TestTheReferenceListsWhatAProgramCanCall(t *testing.T) {
	text, err := os.ReadFile("../docs/library.md")
	require.NoError(t, err)
	var listed []string
	for line := range strings.Lines(string(text)) {
		if cells := strings.Split(line, "|"); len(cells) > 1 {
			for _, match := range regexp.MustCompile("`(\\w+)").FindAllStringSubmatch(cells[1], -1) {
				listed = append(listed, match[1])
			}
		}
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	assert.Equal(t, distinct(predeclaredNames()), distinct(listed))
}
