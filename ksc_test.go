package ksc_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/ksgen"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

func emit(t *testing.T, text string, stage ksc.Stage, options ksc.Options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, ksc.Emit(&out, stage, options, ir.NewSource("test.ks", text)))
	return out.String()
}

func TestExecutablesOfRandomPrograms(t *testing.T) {
	testenv.Native(t)
	for seed := range uint64(60) {
		source, want := ksgen.Program(1000 + seed)
		options := ksc.Options{Unoptimized: seed%3 == 0, Passes: passes.Options{VerifyEach: true}}
		file, err := ksc.Build(objfile.Executable, options, ir.NewSource("test.ks", source))
		require.NoError(t, err, source)
		path := testenv.TempFile(t, "program", file)
		require.Equal(t, want, testenv.Run(t, "", path), source)
	}
}

func TestMLIRAcceptsTheLLVMDialect(t *testing.T) {
	var modules []string
	for seed := range uint64(40) {
		source, _ := ksgen.Program(seed)
		modules = append(modules, emit(t, source, ksc.LLVMDialect, ksc.Options{Unoptimized: seed%2 == 0}))
	}
	text := strings.Join(modules, "// -----\n")
	printed := testenv.Run(t, text, "mlir-opt-22", "--split-input-file")
	require.Equal(t, strings.Fields(text), strings.Fields(printed))
	testenv.Run(t, text, "mlir-translate-22", "--split-input-file", "--mlir-to-llvmir")
}

// generated returns a program from the benchmarks' generator.
func generated(t testing.TB, language string, args ...string) *ir.Source {
	t.Helper()
	script := testenv.Shared(t, "bench", "gen.py")
	return ir.NewSource("generated."+language, testenv.Run(t, "", "python3", append([]string{script, language}, args...)...))
}

func TestOutputDoesNotDependOnWorkers(t *testing.T) {
	source := generated(t, "ks", "--functions=150", "--main")
	for _, name := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"} {
		target, err := ksc.ParseTarget(name)
		require.NoError(t, err)
		build := func(workers int) []byte {
			file, err := ksc.Build(objfile.Executable, ksc.Options{Target: target, Debug: true, Passes: passes.Options{Workers: workers}}, source)
			require.NoError(t, err)
			return file
		}
		require.True(t, bytes.Equal(build(1), build(7)), name)
	}
}

func BenchmarkObjectFile(b *testing.B) {
	for _, language := range []string{"ks", "mlir"} {
		for shape, functions := range map[string]string{"many": "1000", "one": "150"} {
			source := generated(b, language, "--seed=99", "--shape="+shape, "--functions="+functions)
			for flag, options := range map[string]ksc.Options{"O0": {Unoptimized: true}, "O2": {}, "g": {Debug: true}} {
				b.Run(language+"/"+shape+"/"+flag, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						_, err := ksc.Build(objfile.Relocatable, options, source)
						require.NoError(b, err)
					}
				})
			}
		}
	}
}
