package difftest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

func TestEngines(t *testing.T) {
	testenv.Native(t)
	compiler, err := Build(t.TempDir())
	require.NoError(t, err)
	run := func(t *testing.T, options Options) Result {
		options.KSC, options.MaxFailures, options.Shrink = compiler, 1, true
		result, err := Run(t.Context(), options)
		require.NoError(t, err)
		return result
	}
	agree := func(t *testing.T, programs int, engines []Engine) {
		checkFoundFaults(t, sandbox{t.Context(), compiler, t.TempDir()}, engines)
		result := run(t, Options{Engines: engines, Programs: programs})
		for _, failure := range result.Failures {
			t.Fatal(failure)
		}
		for _, engine := range engines {
			assert.Positive(t, result.Agreed[engine.Name], engine.Name)
		}
		assert.Equal(t, programs, result.Agreed["-O0"])
	}

	t.Run("ours agree", func(t *testing.T) {
		engines := Native()
		t.Run("arm64 is among them", func(t *testing.T) {
			testenv.Tool(t, "qemu-aarch64")
			engines = append(engines, Emulated()...)
		})
		for _, cpu := range Lacking() {
			t.Run(cpu.String(), func(t *testing.T) { t.Skip("this machine lacks it") })
		}
		agree(t, testenv.Size(QuickPrograms, LongPrograms), engines)
	})
	t.Run("LLVM agrees", func(t *testing.T) {
		for _, tool := range []string{"mlir-opt-22", "mlir-runner-22", "lli-22"} {
			testenv.Tool(t, tool)
		}
		agree(t, testenv.Size(24, 60), append(LLVM(), Native()[0]))
	})

	t.Run("a failure need not repeat", func(t *testing.T) {
		script := testenv.TempFile(t, "once.sh", "test -e seen || { touch seen; exit 1; }")
		result := run(t, Options{Engines: []Engine{{Name: "flaky", Commands: []string{"sh " + script, "ksc run FILE"}}}, Programs: 2})
		require.Len(t, result.Failures, 1)
		assert.Contains(t, result.Failures[0].String(), "a second run did not fail")
	})

	// These engines spoil a program on its way to ksc.
	spoiled := func(t *testing.T, only *language, script string) Failure {
		testenv.Tool(t, "sed")
		engine := Engine{Name: "spoiled", only: []*language{only}, Commands: []string{"sed -i -e " + script + " FILE", "ksc run -O0 FILE"}}
		result := run(t, Options{Engines: []Engine{engine}, Programs: 16})
		require.Len(t, result.Failures, 1)
		require.Len(t, result.Failures[0].Seeds, 1)
		return result.Failures[0]
	}
	t.Run("wrong MLIR shrinks", func(t *testing.T) {
		testenv.OnlyLong(t)
		failure := spoiled(t, portableMLIR, "s/arith.mulf/arith.addf/")
		assert.Contains(t, failure.Text, "arith.mulf")
		assert.Less(t, strings.Count(failure.Text, "\n"), 40, failure.Text)
		assert.Regexp(t, `(?s)^seed \d+ fails on spoiled: line \d+ .*&& ksc run -O0 case.mlir\n$`, failure.String())
	})
	for _, op := range []string{"tensor.insert_slice", "vector.contract"} {
		t.Run("a program shrinks to its "+op, func(t *testing.T) {
			s, shortest := sandbox{t.Context(), compiler, t.TempDir()}, ""
			for _, seed := range (Options{Programs: 40, OnlyArrays: true}).seeds() {
				if _, text := Program(seed); strings.Contains(text, op) && (shortest == "" || len(text) < len(shortest)) {
					shortest = text
				}
			}
			small := shrinkMLIR(shortest, func(text string) bool {
				return strings.Contains(text, op) && s.run(interpreter, anyArrays.file, text).err == nil
			})
			assert.Contains(t, small, op)
			assert.Less(t, strings.Count(small, "\n"), 40, small)
		})
	}
	t.Run("wrong Kaleidoscope shrinks", func(t *testing.T) {
		failure := spoiled(t, kaleidoscope, "s/+/-/")
		assert.Less(t, len(failure.Text), 400, failure.Text)
	})
	t.Run("a crash or a hang is one program's failure", func(t *testing.T) {
		testenv.OnlyLong(t)
		s := sandbox{t.Context(), compiler, t.TempDir()}
		crash := s.run(Native()[0], "case.mlir", "llvm.func @main() -> i32 {\n%p = llvm.mlir.zero : !llvm.ptr\n%x = llvm.load %p : !llvm.ptr -> i32\nllvm.return %x : i32 }")
		assert.ErrorContains(t, crash.err, "ksc: ")
		assert.ErrorContains(t, s.run(Native()[0], "case.ks", "for i = 0, 1 in 0").err, "did not end")
	})
}

// checkFoundFaults runs the programs in testdata, each of which an engine once got wrong.
func checkFoundFaults(t *testing.T, s sandbox, engines []Engine) {
	paths, err := filepath.Glob("testdata/*.mlir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		want := strings.Fields(regexp.MustCompile(`// prints: (.*)`).FindStringSubmatch(string(text))[1])
		for _, engine := range slices.Concat(engines, []Engine{interpreter}) {
			if engine.takes(anyMLIR) {
				got := s.run(engine, anyMLIR.file, string(text))
				assert.NoError(t, got.err, "%s on %s", path, engine.Name)
				assert.Equal(t, want, strings.Fields(got.output), "%s on %s", path, engine.Name)
			}
		}
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	for seed := range uint64(24) {
		_, first := Program(seed)
		_, second := Program(seed)
		require.Equal(t, first, second)
	}
}
