//go:build linux

package twins_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/internal/twins"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

// The arguments of each example. With the bad ones it throws the error while it holds memory.
var examples = map[string]struct{ small, large, bad, error string }{
	"nbody":     {"200", "2000000", "many", `cannot convert "many"`},
	"raytracer": {"24", "800", "8 missing/image.ppm", "cannot create missing/image.ppm: no such file or directory"},
	"words":     {"40", "10", "3 twins.go missing.txt", "cannot open missing.txt: no such file or directory"},
	"trees":     {"6", "17", "deep", `cannot convert "deep"`},
	"network":   {"2 48", "200 64", "2 -1", "an array cannot have the size -1"},
}

func names() []string { return slices.Sorted(maps.Keys(twins.All())) }

func source(t testing.TB, name string) *ir.Source {
	return ksc.Text(name+".ks", testenv.ReadFile(t, "../../examples/"+name+".ks"))
}

func build(t testing.TB, name string, options ksc.Options) string {
	return buildtest.File(t, objfile.Executable, options, source(t, name))
}

// prose returns made-up words, whose frequencies fall off as those of real ones do.
func prose(words int) string {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 50000)
	for i := range vocabulary {
		for range 1 + random.IntN(3+int(math.Log2(float64(i+1)))) {
			vocabulary[i] += string(rune('a' + random.IntN(26)))
		}
	}
	ranks := rand.NewZipf(random, 1.1, 2, uint64(len(vocabulary)-1))
	var text strings.Builder
	for range words {
		text.WriteString(vocabulary[ranks.Uint64()])
		text.WriteString([]string{"\n", ", ", ". A", " "}[min(random.IntN(12), 3)])
	}
	return text.String()
}

func inGo(t testing.TB, name, args, input string) string {
	var output strings.Builder
	require.NoError(t, twins.All()[name](strings.Fields(args), strings.NewReader(input), &output))
	return output.String()
}

func inMemory(t testing.TB, name, args, input string) string {
	testenv.Native(t)
	var output strings.Builder
	options := jit.Options{Args: strings.Fields(args), Input: strings.NewReader(input), Output: &output}
	require.NoError(t, jit.Run(t.Context(), options, source(t, name)))
	return output.String()
}

func finish(command *exec.Cmd, input string) (stdout, stderr string, status int) {
	var out, errors strings.Builder
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &out, &errors
	_ = command.Run() // The status is -1 if it does not start.
	return out.String(), errors.String(), command.ProcessState.ExitCode()
}

func TestExamplesPrintWhatTheirTwinsDo(t *testing.T) {
	input := prose(6000)
	for _, name := range names() {
		t.Run(name, func(t *testing.T) {
			if name == "raytracer" && runtime.GOARCH != "amd64" {
				t.Skip("Go fuses products and sums here, which changes some pixels")
			}
			assert.Equal(t, inGo(t, name, examples[name].small, input), inMemory(t, name, examples[name].small, input))
		})
	}
}

func TestExamplesPrintTheSameOnARM64(t *testing.T) {
	target, err := ksc.ParseTarget("linux/arm64")
	require.NoError(t, err)
	input := prose(6000)
	for _, name := range names() {
		t.Run(name, func(t *testing.T) {
			args := examples[name].small
			stdout, stderr, status := finish(testenv.Command(t, "arm64", build(t, name, ksc.Options{Target: target}), strings.Fields(args)...), input)
			require.Zero(t, status, stderr)
			assert.Equal(t, inMemory(t, name, args, input), stdout)
		})
	}
}

func TestExamplesLeakNothingAndTouchOnlyTheirOwn(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("valgrind does not run under qemu")
	}
	valgrind, input := testenv.Tool(t, "valgrind"), prose(6000)
	for _, name := range names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, example := build(t, name, ksc.Options{}), examples[name]
			watch := func(args string, environment ...string) (stdout, stderr string, status int) {
				flags := "-q --error-exitcode=99 --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=definite,indirect,possible --read-inline-info=no"
				command := exec.Command(valgrind, slices.Concat(strings.Fields(flags), []string{path}, strings.Fields(args))...)
				command.Env = append([]string{"KSC_THREADS=2"}, environment...)
				return finish(command, input)
			}
			stdout, stderr, status := watch(example.small, "KSC_MALLOC=1")
			assert.Zero(t, status)
			assert.Empty(t, stderr)
			assert.Equal(t, inGo(t, name, example.small, input), stdout)

			_, stderr, status = watch(example.bad, "KSC_MALLOC=1")
			assert.Equal(t, 1, status, stderr)
			assert.Contains(t, stderr, "error: "+example.error)
			assert.Contains(t, stderr, "\n  in run at "+name+".ks:")
			assert.NotRegexp(t, `loss record \d+ of (\d\d|[2-9])`, stderr, "only the report of the error may be left")

			if name == "words" { // Once with the heap's own lists.
				_, stderr, status = watch(example.small)
				assert.Zero(t, status)
				assert.Empty(t, stderr)
			}
		})
	}
}

// BenchmarkExamples runs each executable and its twin by turns, and reports the best time of each, and how many times as fast
// the executable is. That is for this machine's CPU, has all its checks, and pays for starting a process. The twin runs in this one.
func BenchmarkExamples(b *testing.B) {
	text := testenv.TempFile(b, "prose", prose(4_000_000))
	cpu, err := ksc.ParseCPU("native")
	require.NoError(b, err)
	var logs []float64
	for _, name := range names() {
		b.Run(name, func(b *testing.B) {
			path, args := build(b, name, ksc.Options{CPU: cpu}), strings.Fields(examples[name].large)
			ours, theirs := math.Inf(1), math.Inf(1)
			for b.Loop() {
				ours = min(ours, seconds(b, text, func(in *os.File, out *bytes.Buffer) error {
					command := exec.Command(path, args...)
					command.Stdin, command.Stdout = in, out
					return command.Run()
				}))
				runtime.GC()
				theirs = min(theirs, seconds(b, text, func(in *os.File, out *bytes.Buffer) error { return twins.All()[name](args, in, out) }))
			}
			compare(b, ours, theirs)
			logs = append(logs, math.Log(theirs/ours))
		})
	}
	mean := 0.0
	for _, log := range logs {
		mean += log / float64(len(logs))
	}
	fmt.Printf("geometric mean: %.2f x\n", math.Exp(mean))
}

func compare(b *testing.B, ours, theirs float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e3*ours, "ksc-ms")
	b.ReportMetric(1e3*theirs, "go-ms")
	b.ReportMetric(theirs/ours, "x")
}

func seconds(b *testing.B, input string, run func(in *os.File, out *bytes.Buffer) error) float64 {
	in, err := os.Open(input)
	require.NoError(b, err)
	defer in.Close()
	start := time.Now()
	require.NoError(b, run(in, new(bytes.Buffer)))
	return time.Since(start).Seconds()
}
