package testenv

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// ReadFile returns the text of a file.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TempFile writes a file, which may be run, in a new folder that lasts until the test ends. It returns the path.
func TempFile[T string | []byte](t testing.TB, name string, contents T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// ExpectedOutput returns what a program says that it prints, in comments that start with "#=>" or "//=>". There must be one.
func ExpectedOutput(t testing.TB, program string) string {
	t.Helper()
	var output strings.Builder
	for _, match := range regexp.MustCompile(`(?:#|//)=> ?(.*\n)`).FindAllStringSubmatch(program, -1) {
		output.WriteString(match[1])
	}
	if output.Len() == 0 {
		t.Fatal("the program does not say what it prints")
	}
	return output.String()
}
