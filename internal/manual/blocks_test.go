package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// A reader follows one page from top to bottom, in a folder of its own.
type reader struct {
	*testing.T
	page  page
	dir   string
	place string // Of the block in hand.
}

func TestCodeBlocks(t *testing.T) {
	eachPage(t, written, func(t *testing.T, p page) {
		needed := "^examples/"
		if *rebuild {
			needed = ""
		}
		r := &reader{T: t, page: p, dir: copyOf(t, needed)}
		for _, b := range p.blocks {
			r.place = fmt.Sprintf("%s:%d", p.path, b.line)
			r.follow(b)
		}
	})
}

func (r *reader) follow(b block) {
	name := captures(`\A(?:#|//) (\S+\.\w+)\n`, b.text)
	promised := captures(`(?:#|//)=> ?(.*\n)`, b.text)
	switch {
	case b.kind == "":
		r.Errorf("%s: the block does not say what it holds", r.place)
	case b.kind == "text":
	case b.kind == "sh":
		assert.NotRegexp(r, `(?m)^(\$ )?ksc\b`, b.text, "%s: ksc belongs in a console block, where it is run", r.place)
	case b.kind == "console":
		r.transcript(b.text)
	case b.kind == "diff":
		r.patch(b.text)
	case name != nil:
		write(r.T, filepath.Join(r.dir, name[0]), b.text)
		if b.kind != "go" { // The go command finds files for itself.
			assert.Regexp(r, `(?m)^\$ .*`+regexp.QuoteMeta(name[0]), r.page.text, "%s: no command uses the file", r.place)
		}
	case promised != nil:
		write(r.T, filepath.Join(r.dir, "example."+b.kind), b.text)
		for _, level := range []string{"-O0", "-O2"} {
			output, err := r.shell("ksc run -verify-each "+level+" example."+b.kind, "")
			assert.NoError(r, err, r.place)
			assert.Equal(r, strings.Join(promised, ""), output, "%s at %s", r.place, level)
		}
	default:
		r.excerpt(b)
	}
}

// excerpt checks that, spacing aside, a file of the block's language has its text.
func (r *reader) excerpt(b block) {
	words := strings.Fields(b.text)
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	for _, path := range filesMatching(`\.` + b.kind + `$`) {
		text := testenv.ReadFile(r.T, filepath.Join(root, path))
		if strings.Contains(text, longest) && strings.Contains(strings.Join(strings.Fields(text), " "), strings.Join(words, " ")) {
			return
		}
	}
	r.Errorf("%s: no .%s file has this code:\n%s", r.place, b.kind, b.text)
}

// patch applies a diff with no line numbers: each hunk starts with "--- PATH", and must fit in just one place.
func (r *reader) patch(diff string) {
	for _, hunk := range strings.Split("\n"+diff, "\n--- ")[1:] {
		path, lines, _ := strings.Cut(strings.TrimSuffix(hunk, "\n")+"\n", "\n")
		before, after := strings.Join(captures(`(?m)^[ -](.*\n)`, lines), ""), strings.Join(captures(`(?m)^[ +](.*\n)`, lines), "")
		require.Equal(r, 1, strings.Count(testenv.ReadFile(r.T, filepath.Join(root, path)), before), "%s: the places in %s that have:\n%s", r.place, path, before)
		if path = filepath.Join(r.dir, path); *rebuild {
			write(r.T, path, strings.Replace(testenv.ReadFile(r.T, path), before, after, 1))
		}
	}
}

// transcript runs each line that starts with "$ ", and compares what it prints with the lines under it.
func (r *reader) transcript(text string) {
	require.True(r, strings.HasPrefix(text, "$ "), "%s: a transcript starts with a command", r.place)
	const typed = `(?m)^(?:ready>|  \.\.\.>) (.*\n)`
	for _, step := range strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\n$ ")[1:] {
		command, shown, _ := strings.Cut(step+"\n", "\n")
		if folder, ok := strings.CutPrefix(command, "cd "); ok {
			r.dir = filepath.Join(r.dir, folder)
			continue
		}
		if goCommand.MatchString(command) && !*rebuild {
			continue
		}
		input := strings.Join(captures(typed, shown), "")
		shown = regexp.MustCompile(typed).ReplaceAllString(shown, "")
		output, err := r.shell(command, input)
		assert.Equal(r, strings.Contains(shown, "error: "), err != nil, "%s: %s must fail if and only if it shows an error: %v\n%s", r.place, command, err, output)
		switch {
		case shows(shown, output):
		case *update && input == "":
			r.rewrite(command, shown, output)
		default:
			assert.Equal(r, shown, output, "%s: %s\nIf the new output is right, run with -update.", r.place, command)
		}
	}
}

// shows reports whether a page shows an output. A line of "..." stands for any lines, and so does showing none.
func shows(shown, output string) bool {
	pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(shown), `(?:.*\n)*`)
	return shown == "" || regexp.MustCompile(`\A`+pattern+`\z`).MatchString(regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(output, ""))
}

// rewrite puts all of an output on the page. Whoever asked for it can trim it again.
func (r *reader) rewrite(command, shown, output string) {
	head := "$ " + command + "\n"
	r.page.text = strings.Replace(r.page.text, head+shown, head+regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(output, ""), 1)
	write(r.T, filepath.Join(root, r.page.path), r.page.text)
}

// shell returns both outputs of a command. If it needs what this machine lacks, the rest of the page is skipped.
func (r *reader) shell(command, input string) (string, error) {
	testenv.Native(r)
	for _, program := range captures(`(?:^|\| |&& )(?:\w+=\S* )*([\w+-]+)(?: |$)`, command) {
		testenv.Tool(r, program)
	}
	if strings.Contains(r.page.text, `import "libc.so.6"`) {
		testenv.LibcDebugInfo(r)
	}
	cmd := exec.CommandContext(r.Context(), testenv.Tool(r, "sh"), "-c", command)
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "GOWORK=off", "GOFLAGS=-trimpath") // So that the copies of the checkout share a build cache.
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestShows(t *testing.T) {
	assert.True(t, shows("a\n  ...\nd\n", "a\nb\nc\nd\n"))
	assert.True(t, shows("...\na.\n...\n", "a. \n"))
	assert.False(t, shows("a\n...\nd\n", "a\nb\nd\ne\n"))
	assert.False(t, shows("...\nb.\n", "a\nbc\n"))
}
