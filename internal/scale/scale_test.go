//go:build linux

package scale_test

import (
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

var (
	inputs  = flag.String("inputs", "", "a folder in which to keep the generated programs")
	timeout = flag.Duration("patience", 20*time.Second, "how long one compilation may take")
)

// shape is a family of programs, as a template for [scale.Expand].
type shape struct {
	name string // With the extension of its language.
	n    int    // The smaller size that is measured.
	text string
}

func shapes() []shape { return slices.Concat(kaleidoscopeShapes, mlirShapes, arrayShapes) }

func TestShapesCompile(t *testing.T) {
	for _, s := range shapes() {
		t.Run(s.name, func(t *testing.T) {
			for _, unoptimized := range []bool{false, true} {
				options := ksc.Options{Unoptimized: unoptimized, Debug: true, Passes: passes.Options{VerifyEach: true}}
				_, err := ksc.Build(objfile.Relocatable, options, ir.NewSource(s.name, scale.Expand(s.text, 100)))
				assert.NoError(t, err)
			}
		})
	}
}

// cost is the least that some runs of a command took.
type cost struct{ seconds, kilobytes float64 }

// measure leaves the peak of memory to GNU time: a child of this process would inherit ours.
func (c *cost) measure(b *testing.B, command ...string) {
	report := filepath.Join(b.TempDir(), "peak")
	cmd := exec.Command(testenv.Tool(b, "time"), append([]string{"-o", report, "-f", "%M", "timeout", strconv.Itoa(int(timeout.Seconds()))}, command...)...)
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", output[:min(len(output), 500)])
	peak, err := os.ReadFile(report)
	require.NoError(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	require.NoError(b, err)
	c.seconds = min(c.seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	c.kilobytes = min(c.kilobytes, kilobytes)
}

// commands returns the ways in which a shape is compiled.
func (s shape) commands() (commands []string) {
	for _, level := range []string{"-O0", "-O2"} {
		for _, target := range []string{"-target=amd64", "-target=arm64"} {
			commands = append(commands, "-c "+level+" "+target, "-c "+level+" "+target+" -g")
		}
	}
	if commands = append(commands, "-emit=llvm-ir"); filepath.Ext(s.name) == ".mlir" {
		commands = append(commands, "opt --reconcile-unrealized-casts --mem2reg --sccp --canonicalize --cse --symbol-dce")
	}
	return commands
}

func buildCommand(b *testing.B) string {
	compiler := filepath.Join(b.TempDir(), "ksc")
	testenv.Run(b, "", "go", "build", "-o", compiler, filepath.Join(testenv.Root(b), "cmd", "ksc"))
	return compiler
}

// BenchmarkTenfold reports how many times the CPU time and the peak memory of the command
// grow when its input has ten times as many parts.
func BenchmarkTenfold(b *testing.B) {
	dir, compiler := b.TempDir(), buildCommand(b)
	if *inputs != "" {
		dir = *inputs
	}
	for _, s := range shapes() {
		b.Run(s.name, func(b *testing.B) {
			paths := []string{filepath.Join(dir, "small-"+s.name), filepath.Join(dir, s.name)}
			for i, n := range []int{s.n, 10 * s.n} {
				require.NoError(b, os.WriteFile(paths[i], []byte(scale.Expand(s.text, n)), 0o600))
			}
			for _, command := range s.commands() {
				b.Run(command, func(b *testing.B) {
					costs := slices.Repeat([]cost{{math.Inf(1), math.Inf(1)}}, len(paths))
					for b.Loop() {
						for i, path := range paths {
							costs[i].measure(b, slices.Concat([]string{compiler}, strings.Fields(command), []string{"-o", os.DevNull, path})...)
						}
					}
					small, large := costs[0], costs[1]
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(large.seconds*1000, "large-ms")
					b.ReportMetric(large.kilobytes/1024, "large-MiB")
					b.ReportMetric(large.seconds/small.seconds, "x-time")
					b.ReportMetric(large.kilobytes/small.kilobytes, "x-memory")
				})
			}
		})
	}
}
