package dwarf_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/ksgen"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

var programs = testenv.Count[uint64]("programs", 1, 3, "how many random programs to check")

const (
	armRoot  = "/usr/aarch64-linux-gnu"
	tourFile = "testdata/tour.ks"
)

func tour(t *testing.T) *ir.Source { return read(t, tourFile) }

func read(t *testing.T, path string) *ir.Source {
	return ir.NewSource(path, testenv.ReadFile(t, path))
}

func optionsFor(t testing.TB, target string, unoptimized bool) ksc.Options {
	parsed, err := ksc.ParseTarget(target)
	require.NoError(t, err)
	return ksc.Options{Target: parsed, Unoptimized: unoptimized, Debug: true, LibraryName: "out"}
}

// forEach runs a test for each target at both levels.
func forEach(t *testing.T, test func(*testing.T, ksc.Options), targets ...string) {
	for _, target := range targets {
		for i, level := range []string{"O0", "O2"} {
			t.Run(target+"/"+level, func(t *testing.T) {
				t.Parallel()
				test(t, optionsFor(t, target, i == 0))
			})
		}
	}
}

var linux = []string{"linux/amd64", "linux/arm64"}

// debug runs gdb's commands on a program that has stopped in main, and returns what gdb printed.
func debug(t *testing.T, options ksc.Options, program string, commands ...string) string {
	testenv.Native(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	gdb, start := "gdb", []string{"tbreak main", "run >/dev/null"}
	if options.Target.Arch == asm.ARM64 {
		socket := filepath.Join(filepath.Dir(program), "s")
		qemu := exec.CommandContext(ctx, testenv.Tool(t, "qemu-aarch64"), "-L", armRoot, "-g", socket, program)
		require.NoError(t, qemu.Start())
		t.Cleanup(func() { _ = qemu.Wait() }) // It ends by being killed.
		require.Eventually(t, func() bool { _, err := os.Stat(socket); return err == nil }, time.Minute, 5*time.Millisecond)
		gdb, start = "gdb-multiarch", []string{"set sysroot " + armRoot, "target remote " + socket, "tbreak main", "continue"}
	}
	// The C library's own debug information, if it is installed, only slows gdb down.
	args := []string{"-nx", "-batch", "-iex", "set debug-file-directory", "-iex", "set debuginfod enabled off", program}
	for _, command := range append(start, commands...) {
		args = append(args, "-ex", command)
	}
	output, err := exec.CommandContext(ctx, testenv.Tool(t, gdb), args...).CombinedOutput()
	require.NoError(t, err, "%s", output[max(0, len(output)-2000):])
	return string(output)
}

// session runs commands, each followed by a pattern for its output.
func session(t *testing.T, options ksc.Options, source *ir.Source, script ...string) {
	const separator = "<next>"
	var commands []string
	for i := 0; i < len(script); i += 2 {
		commands = append(commands, "echo "+separator, script[i])
	}
	output := debug(t, options, buildtest.File(t, objfile.Executable, options, source), commands...)
	for i, reply := range strings.Split(output, separator)[1:] {
		require.Regexp(t, "(?s)"+script[2*i+1], reply, "after %q in\n%s", script[2*i], output)
	}
}

func TestStepping(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		session(t, options, tour(t),
			"tbreak sum", "",
			"continue", `sum \(n=5, step=2\) at testdata/tour.ks:[789]\n`,
			"tbreak tour.ks:11", "",
			"continue", `\n11\t`,
			"info locals", `^i = 1\ntotal = 0\n$`,
			"step", `scale \(v=1, by=2\) at testdata/tour.ks:[45]\n`,
			"backtrace", `#0 +scale .*#1 .*sum \(n=5, step=2\) at testdata/tour.ks:11\n.* main `,
			"finish", `sum \(n=5, step=2\)`,
			"tbreak tour.ks:11", "",
			"continue", `\n11\t`,
			"info locals", `^i = 3\ntotal = 2\n$`,
			"next", `^10\t`,
			"next", `^9\t`,
			"tbreak printd", "",
			"continue", "printd",
			"up", `sum \(n=5, step=2\) at testdata/tour.ks:12\n`,
			"print total", `= 8\n`,
			"ptype total", "double",
			"print i", `No symbol "i"`,
			"break wide if k == 0", "",
			"continue", `wide \(a=1, b=2, .* i=9, j=10, k=0\)`,
			"delete", "",
			"tbreak hide", "",
			"continue", `hide \(x=8, unused=7\)`,
			"tbreak tour.ks:28", "",
			"continue", `\n28\t`,
			"info locals", `^x = 3\ny = 2\n$`,
		)
	}, linux...)
}

// A stop is what gdb shows at one instruction.
type stop struct {
	Prints int
	Frames []struct {
		Function  string
		Line      int
		Variables map[string]string
	}
}

// walk steps through a program, and requires a full backtrace at each instruction.
func walk(t *testing.T, options ksc.Options, source *ir.Source, limit int) (stops []stop) {
	output := debug(t, options, buildtest.File(t, objfile.Executable, options, source), "source testdata/trace.py", fmt.Sprint("walk ", limit))
	for line := range strings.Lines(output) {
		if record, ok := strings.CutPrefix(line, "@"); ok {
			var s stop
			require.NoError(t, json.Unmarshal([]byte(record), &s))
			for _, frame := range s.Frames {
				require.NotEmpty(t, frame.Function, record)
			}
			require.Equal(t, "main", s.Frames[len(s.Frames)-1].Function, record)
			stops = append(stops, s)
		}
	}
	require.NotEmpty(t, stops, output)
	return stops
}

func TestBacktraceAtEveryInstruction(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		// The tail calls from narrow to wide leave no frame, unless they are inlined.
		valid := regexp.MustCompile(`^(binary: |(scale |binary: )?sum |((wide|narrow) )+|hide )?(ksc\.expr\.\d )?$`)
		seen := map[string]bool{}
		for _, s := range walk(t, options, tour(t), 10000) {
			var names string
			for _, frame := range s.Frames {
				if frame.Line != 0 {
					names += frame.Function + " "
				}
			}
			require.Regexp(t, valid, names)
			seen[s.Frames[0].Function] = true
		}
		assert.Subset(t, seen, map[string]bool{"scale": true, "sum": true, "wide": true, "hide": true})
	}, linux...)
}

// A sighting is a variable between two calls of printd, at a line. Either may be all.
type sighting struct {
	prints, line       int
	function, variable string
}

const all = -1

// compareLevels requires each value that -O2 shows to be one that -O0 shows, and
// returns how many it compared. With a token on each line, a line is one operation;
// where that is arithmetic or a call, the values must agree at that very line. It steps through at most limit instructions.
func compareLevels(t *testing.T, target, text string, limit int) (compared int) {
	lines := strings.Fields(text)
	source := ir.NewSource("p.ks", strings.Join(lines, "\n"))
	isArithmetic, isCall := regexp.MustCompile(`^[-+*]$`).MatchString, regexp.MustCompile(`^\(*\w+\(`).MatchString
	each := func(stops []stop, visit func(s sighting, value string, outer bool)) {
		for _, s := range stops {
			for depth, frame := range s.Frames {
				for variable, value := range frame.Variables {
					visit(sighting{s.Prints, frame.Line, frame.Function, variable}, value, depth > 0)
				}
			}
		}
	}

	plain, shown := walk(t, optionsFor(t, target, true), source, limit), map[sighting]map[string]bool{}
	each(plain, func(s sighting, value string, _ bool) {
		for _, at := range [][2]int{{s.prints, s.line}, {all, s.line}, {all, all}} {
			if s.prints, s.line = at[0], at[1]; shown[s] == nil {
				shown[s] = map[string]bool{}
			}
			shown[s][value] = true
		}
	})
	each(walk(t, optionsFor(t, target, false), source, limit/2), func(s sighting, value string, outer bool) {
		if s.prints >= plain[len(plain)-1].Prints {
			return
		}
		line := s.line
		switch {
		case isArithmetic(lines[line-1]) && !outer:
		case isCall(lines[line-1]) && lines[line-2] != "def" && !strings.HasSuffix(lines[line-1], "(for"):
			s.prints = all // At -O0 a tail call may have taken the frame by now.
		default:
			s.prints, s.line = all, all
		}
		require.Contains(t, shown[s], value, "%+v at line %d", s, line)
		compared++
	})
	return compared
}

func TestOptimizedValuesAreRight(t *testing.T) {
	for _, target := range linux {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			compared := compareLevels(t, target, tour(t).Text, 4000)
			assert.Greater(t, compared, 500)
			for seed := range programs() {
				text, _ := ksgen.Program(seed)
				// Constant arguments would leave little to run.
				text = "extern cbrt(x);" + regexp.MustCompile(`(?m)^printd\(f\d+\(`).ReplaceAllString(text, "${0}cbrt(0) + ")
				t.Run(fmt.Sprint(seed), func(t *testing.T) { compared += compareLevels(t, target, text, testenv.Size(600, 4000)) })
			}
			t.Logf("compared %d values", compared)
		})
	}
}
