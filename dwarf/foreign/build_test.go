package foreign_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

const forMac = "-target arm64-apple-macos11"

// build runs a compiler, given with its options, on files of testdata or others, and returns the library that it makes.
func build(t testing.TB, command string, sources ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the libraries are built by the compilers of linux/amd64")
	}
	words := strings.Fields(command)
	folder := t.TempDir()
	library := filepath.Join(folder, "libtest.so")
	inputs := slices.Clone(sources)
	for i, source := range sources {
		if !filepath.IsAbs(source) {
			inputs[i] = filepath.Join("testdata", source)
		}
	}
	options := slices.Concat(words[1:], []string{"-w", "-fPIC"})
	if !strings.Contains(command, "apple") {
		testenv.Run(t, "", words[0], slices.Concat(options, inputs, []string{"-shared", "-nostdlib", "-o", library})...)
		return library
	}
	for i, source := range inputs {
		inputs[i] = filepath.Join(folder, filepath.Base(source)+".o")
		testenv.Run(t, "", words[0], slices.Concat(options, []string{"-c", source, "-o", inputs[i]})...)
	}
	arch, _, _ := strings.Cut(words[slices.Index(words, "-target")+1], "-")
	testenv.Run(t, "", "ld64.lld-22", append(inputs, "-dylib", "-arch", arch, "-platform_version", "macos", "11", "11", "-undefined", "dynamic_lookup", "-o", library)...)
	testenv.Run(t, "", "dsymutil-22", library)
	return library
}

func open(t testing.TB, path string) *foreign.Library {
	t.Helper()
	l, err := foreign.Open(path)
	require.NoError(t, err)
	return l
}

func only(t testing.TB, l *foreign.Library, name string) *foreign.Function {
	t.Helper()
	overloads := l.Functions(name)
	require.Len(t, overloads, 1, name)
	return overloads[0]
}

// spelling returns that of a function which can be called.
func spelling(t testing.TB, l *foreign.Library, name string) string {
	t.Helper()
	f := only(t, l, name)
	require.Empty(t, f.Obstacle, name)
	return f.Spelling
}

func forEach(t *testing.T, commands []string, test func(t *testing.T, command string)) {
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			test(t, command)
		})
	}
}

// openLibc needs the package libc6-dbg.
func openLibc(t testing.TB) *foreign.Library {
	l, err := foreign.Open(libc)
	if err != nil && (os.Getenv("CI") == "" || runtime.GOARCH != "amd64") && (errors.Is(err, os.ErrNotExist) || strings.Contains(err.Error(), "no debug information")) {
		t.Skip(err)
	}
	require.NoError(t, err)
	return l
}

// checkDeclarations returns their text, once it has seen that they verify and read back the same.
func checkDeclarations(t testing.TB, l *foreign.Library) string {
	module := l.Declarations()
	require.NoError(t, ir.Verify(module.Op))
	var text, again strings.Builder
	require.NoError(t, ir.Print(&text, module.Op, ir.PrintOptions{}))
	parsed, err := ir.Parse(ir.NewSource("declarations.mlir", text.String()), ir.NewRegistry(ffi.Dialect, llvm.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Print(&again, parsed.Op, ir.PrintOptions{}))
	require.Equal(t, text.String(), again.String())
	return text.String()
}
