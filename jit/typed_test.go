package jit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// printsWhatItSays runs a program that says what it prints, in comments that start with "#=>".
func printsWhatItSays(t *testing.T, name, text string) {
	t.Helper()
	var wanted strings.Builder
	for _, match := range regexp.MustCompile(`#=> ?(.*\n)`).FindAllStringSubmatch(text, -1) {
		wanted.WriteString(match[1])
	}
	require.NotEmpty(t, wanted.String())
	for level, isUnoptimized := range map[string]bool{"O0": true, "O2": false} {
		t.Run(name+"/"+level, func(t *testing.T) {
			var output strings.Builder
			options := jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: true}}, Output: &output}
			require.NoError(t, jit.Run(t.Context(), options, ksc.Text(name, text)))
			assert.Equal(t, wanted.String(), output.String())
		})
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestTypedProgramsPrintWhatTheySay(t *testing.T) {
	paths, err := filepath.Glob("../testdata/typed/*.ks")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		printsWhatItSays(t, filepath.Base(path), contents(t, path))
	}
}

func TestTheLanguageReference(t *testing.T) {
	examples := regexp.MustCompile("(?s)```ks\n(.*?)```").FindAllStringSubmatch(contents(t, "../docs/language.md"), -1)
	require.NotEmpty(t, examples)
	for i, example := range examples {
		printsWhatItSays(t, fmt.Sprintf("example%d.ks", i), example[1])
	}
}

func TestTheSpecification(t *testing.T) {
	example := strings.Split(contents(t, testenv.Shared(t, "language.md")), "```")[1]
	printsWhatItSays(t, "language.ks", regexp.MustCompile(`(?m)^( *(println|try).*)# `).ReplaceAllString(example, "$1#=> "))
}
