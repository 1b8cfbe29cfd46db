package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// A suite is one of the outside ones, which come with a script to judge a compiler.
type suite struct{ name, folder string }

var (
	kaleidoscopeSuite = suite{"kaleidoscope", "kaleidoscope/cases"}
	replSuite         = suite{"repl", "kaleidoscope/repl"}
	runSuite          = suite{"run", "mlir/run"}
	textSuite         = suite{"text", "mlir/text"}
	invalidSuite      = suite{"invalid", "mlir/invalid"}
)

// A share of a suite is one case in so many. The long run ignores it, and takes them all.
type share struct{ oneIn, first int }

var whole = share{oneIn: 1}

func (s share) has(index int) bool { return index%s.oneIn == s.first%s.oneIn }

// passes has the script judge ksc, with some more arguments.
func (s suite) passes(t *testing.T, part share, args ...string) {
	t.Run(strings.Join(append([]string{s.name}, args...), " "), func(t *testing.T) {
		testenv.Native(t)
		if slices.Contains(args, "--mode=arm64") {
			testenv.Tool(t, "qemu-aarch64")
		}
		if slices.Contains(args, "--lowered") {
			testenv.Tool(t, "mlir-opt-22")
		}
		command := exec.Command(testenv.Tool(t, "python3"), testenv.Shared(t, "conform.py"), s.name, "--ksc", testenv.Tool(t, "ksc"))
		if command.Args = append(command.Args, args...); part != whole && !testenv.Long() {
			command.Args = append(command.Args, "--dir", s.links(t, part))
		}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	})
}

// links returns a folder that looks like the suite's, but has only a share of its cases.
func (s suite) links(t *testing.T, part share) string {
	from, to := testenv.Shared(t, s.folder), t.TempDir()
	var names []string
	if programs, _ := filepath.Glob(filepath.Join(from, "*.ks")); programs != nil {
		for i, path := range programs {
			if part.has(i) {
				names = append(names, strings.TrimSuffix(filepath.Base(path), ".ks"))
			}
		}
	} else {
		index, rows := s.index(t)
		for i, row := range rows {
			if part.has(i) {
				names, index = append(names, row[0]), index+"\n"+strings.Join(row, "\t")
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(to, "index.tsv"), []byte(index), 0o600))
	}
	files, err := os.ReadDir(from)
	require.NoError(t, err)
	for _, file := range files {
		if name := file.Name(); slices.Contains(names, strings.TrimSuffix(name, filepath.Ext(name))) {
			require.NoError(t, os.Symlink(filepath.Join(from, name), filepath.Join(to, name)))
		}
	}
	return to
}

func (s suite) read(t *testing.T, name string) string {
	text, err := os.ReadFile(testenv.Shared(t, s.folder, name))
	require.NoError(t, err)
	return string(text)
}

// index returns the table of an MLIR suite's cases. A row starts with a file's name.
func (s suite) index(t *testing.T) (heading string, rows [][]string) {
	heading, rest, _ := strings.Cut(s.read(t, "index.tsv"), "\n")
	for line := range strings.Lines(rest) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	require.NotEmpty(t, rows)
	return heading, rows
}

func TestKaleidoscopeConformance(t *testing.T) {
	for i, flags := range []string{"--flags=-O0 -verify-each", "--flags=-O2 -verify-each"} {
		kaleidoscopeSuite.passes(t, whole, flags)
		kaleidoscopeSuite.passes(t, share{4, i}, flags, "--mode=exe")
		kaleidoscopeSuite.passes(t, share{4, 2 + i}, flags, "--mode=arm64")
		replSuite.passes(t, whole, flags)
	}
}

func TestMLIRConformance(t *testing.T) {
	runSuite.passes(t, whole, "--flags=-O2 -verify-each")
	runSuite.passes(t, share{16, 0}, "--flags=-O0 -verify-each")
	for i, way := range []string{"--mode=exe", "--mode=arm64", "--lowered"} {
		runSuite.passes(t, share{16, 2*i + 1}, "--flags=-O0 -verify-each", way)
		runSuite.passes(t, share{16, 2*i + 2}, "--flags=-O2 -verify-each", way)
	}
	// The next two tests have all of these, with no process for each.
	textSuite.passes(t, share{64, 0})
	invalidSuite.passes(t, share{64, 0}, "--need=99")
}

// chunk returns the case that a row of the index names, from the file with some extension.
func (s suite) chunk(t *testing.T, row []string, extension string) string {
	number, err := strconv.Atoi(row[1])
	require.NoError(t, err)
	return strings.Split(s.read(t, row[0]+extension), "\n// -----\n")[number]
}

func reprint(t *testing.T, text string) (string, error) {
	command, err := ksc.ParseOpt(nil, io.Discard)
	require.NoError(t, err)
	var printed strings.Builder
	err = command.Run(&printed, ir.NewSource("<stdin>", text))
	return printed.String(), err
}

func TestOutsideTextPrintsAsInMLIR(t *testing.T) {
	_, rows := textSuite.index(t)
	for _, row := range rows {
		got, err := reprint(t, textSuite.chunk(t, row, ".mlir"))
		if assert.NoError(t, err, row[:2]) {
			assert.Equal(t, strings.TrimSpace(textSuite.chunk(t, row, ".out")), strings.TrimSpace(got), row[:2])
		}
	}
}

func TestOutsideErrorsAreFoundWhereMLIRFindsThem(t *testing.T) {
	_, rows := invalidSuite.index(t)
	said, found := regexp.MustCompile(`error at line (\d+)`), regexp.MustCompile(`:(\d+):\d+: error: `)
	var missed []string
	for _, row := range rows {
		answer, text, _ := strings.Cut(invalidSuite.chunk(t, row, ".mlir"), "\n")
		_, err := reprint(t, "\n"+text+"\n")
		assert.NotContains(t, fmt.Sprint(err), "internal compiler error", row[:2])
		if line := found.FindStringSubmatch(fmt.Sprint(err)); line == nil || line[1] != said.FindStringSubmatch(answer)[1] {
			missed = append(missed, fmt.Sprint(row[:2], answer, ", but got ", err))
		}
	}
	assert.LessOrEqual(t, len(missed), len(rows)/100, strings.Join(missed, "\n"))
}

func TestInterpreterConformance(t *testing.T) {
	for i, flags := range []string{"--flags=-interpret", "--flags=-check-passes"} {
		kaleidoscopeSuite.passes(t, share{8, i}, flags)
		runSuite.passes(t, share{16, 7 + i}, flags, "--tier=core")
		runSuite.passes(t, share{16, 9 + i}, flags, "--tier=core", "--lowered")
	}
}
