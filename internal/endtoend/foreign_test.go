package endtoend_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// promised returns what some sources say that they print, in comments that start with "=>".
func promised(t *testing.T, sources ...*ir.Source) string {
	t.Helper()
	var text string
	for _, source := range sources {
		text += source.Text
	}
	return testenv.ExpectedOutput(t, text)
}

// foreignSources returns the files of testdata/foreign, by name.
func foreignSources(t *testing.T) map[string]*ir.Source {
	t.Helper()
	paths, err := filepath.Glob("testdata/foreign/*")
	require.NoError(t, err)
	sources := map[string]*ir.Source{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		sources[filepath.Base(path)] = ksc.Text(filepath.Base(path), string(text))
	}
	return sources
}

func TestKaleidoscopeCallsMLIRInMemory(t *testing.T) {
	testenv.Native(t)
	sources := foreignSources(t)
	for _, names := range [][]string{{"kernels.ks", "kernels.mlir"}, {"classic.ks", "kernels.mlir"}} {
		var inputs []ksc.Input
		for _, name := range names {
			inputs = append(inputs, sources[name])
		}
		for _, isUnoptimized := range []bool{false, true} {
			var output strings.Builder
			options := jit.Options{Output: &output, Allow: func(string) bool { return true }}
			options.Unoptimized, options.Passes = isUnoptimized, passes.Options{VerifyEach: true}
			require.NoError(t, jit.Run(t.Context(), options, inputs...))
			assert.Equal(t, promised(t, sources[names[0]]), output.String())
		}
	}
}

// Unlike gcc, clang counts on the other side to have widened narrow integers.
func TestObjectsLinkWithC(t *testing.T) {
	sources := foreignSources(t)
	for _, c := range []struct {
		arch, compiler string
		kind           objfile.Kind
		client         string
		objects        [][]string
	}{
		{runtime.GOARCH, "gcc", objfile.Shared, "main.c", [][]string{{"stats.ks"}}},
		{runtime.GOARCH, "clang-22", objfile.Relocatable, "client.c", [][]string{{"exports.ks"}, {"stats.ks"}}},
		{"arm64", "aarch64-linux-gnu-gcc", objfile.Relocatable, "client.c", [][]string{{"exports.ks"}, {"stats.ks"}}},
		{"arm64", "aarch64-linux-gnu-gcc", objfile.Relocatable, "", [][]string{{"kernels.ks", "kernels.mlir"}}},
	} {
		t.Run(c.arch+"/"+c.objects[0][0], func(t *testing.T) {
			target, err := ksc.ParseTarget("linux/" + c.arch)
			require.NoError(t, err)
			program := filepath.Join(t.TempDir(), "program")
			args, speaker, client := []string{"-O2", "-o", program, "-xc", "-", "-xnone"}, sources[c.objects[0][0]], ""
			for _, names := range c.objects {
				var inputs []ksc.Input
				for _, name := range names {
					inputs = append(inputs, sources[name])
				}
				file, err := ksc.Build(c.kind, ksc.Options{Target: target}, inputs...)
				require.NoError(t, err)
				args = append(args, filepath.Join(t.TempDir(), "part.o"))
				require.NoError(t, os.WriteFile(args[len(args)-1], file, 0o600))
			}
			if c.client != "" {
				speaker, client = sources[c.client], sources[c.client].Text
			}
			testenv.Run(t, client, c.compiler, append(args, "-lm")...)
			output, err := testenv.Command(t, c.arch, program).CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Equal(t, promised(t, speaker), string(output))
		})
	}
}

func TestWhatCannotBeCalledIsRefused(t *testing.T) {
	kernels := foreignSources(t)["kernels.mlir"]
	for text, want := range map[string]string{
		"struct P { x: [u8] }; extern f(n, p: P); f(1, P{})":       "1:35: error: 'f' has no definition, and C cannot be given P: it holds counted references",
		"extern f(): [int]; f()":                                   "1:8: error: 'f' has no definition, and C cannot return [int]: nothing would say how long it is",
		"extern f(s: [string]); f(nil)":                            "string holds counted references",
		"extern f(a: [double, 2]); f(zeros(1, 1))":                 "its rows may have gaps",
		"extern f(g: func(): string); f(nil)":                      "C cannot call a function that takes another or returns a string",
		`extern printf(s: string, n: int): i32; printf("%d", 1)`:   "'printf' is variadic, so an extern cannot give it more than 1 argument",
		"extern half(x y); half(1, 2)":                             "MLIR's 'half' cannot be called as 'half(x y)': its type is (f64) -> f64",
		"extern fill(a: [float, 2], x): void; fill(zeros(1,1), 2)": "MLIR's 'fill' cannot be called as",
		"extern f(n: int, ...)":                                    "no function can be variadic",
		"pair()":                                                   "unknown function 'pair'; MLIR has one, but it has several results",
		"hidden()":                                                 "MLIR has one, but it is private",
		"first(nil)":                                               "only an extern can say what its pointers lead to",
		`half("a")`:                                                "string",
		"tiny(1)":                                                  "Kaleidoscope has no type like 'f16'",
	} {
		_, err := ksc.Build(objfile.Relocatable, ksc.Options{}, ksc.Text("t.ks", text), kernels)
		assert.ErrorContains(t, err, want, text)
	}
}
