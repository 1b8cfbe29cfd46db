package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/internal/testenv"
)

const codeSpan = "`([^`\n]+)`"

func TestLinks(t *testing.T) {
	eachPage(t, `\.md$`, func(t *testing.T, p page) {
		for _, link := range captures(`\]\(([^):\s]+)\)`, regexp.MustCompile(codeSpan).ReplaceAllString(p.prose, "code")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = path.Join(path.Dir(p.path), file)
			}
			if _, err := os.Stat(filepath.Join(root, target)); assert.NoError(t, err, "%s links to %s", p.path, link) && anchor != "" {
				assert.Contains(t, anchors(readPage(t, target)), anchor, "%s links to %s", p.path, link)
			}
		}
	})
}

// anchors returns what GitHub makes of the headings.
func anchors(p page) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range captures(`(?m)^#+ (.*)`, p.prose) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return names
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, path := range filesMatching(`^docs/[^/]+\.md$`) {
		assert.True(t, strings.Contains(readme.prose, "]("+path+")"), path)
	}
}

// A path in a code span is a Go file, or starts with a top folder. It may leave out the folders that the context gives.
func TestPathsExist(t *testing.T) {
	all := "/" + strings.Join(files(), "/\n/") + "/"
	eachPage(t, written, func(t *testing.T, p page) {
		for _, span := range captures("`([a-z0-9_/]+\\.go|[a-z]+/[a-z0-9_/.-]+)`", p.prose) {
			top, _, _ := strings.Cut(span, "/")
			if info, err := os.Stat(filepath.Join(root, top)); path.Ext(span) == ".go" || err == nil && info.IsDir() {
				assert.True(t, strings.Contains(all, "/"+span+"/") || strings.Contains(p.text, "// "+span), "%s names %s", p.path, span)
			}
		}
	})
}

// goCommand matches the verb and the arguments of a go command.
var goCommand = regexp.MustCompile("\\bgo (test|run|build|install|generate|vet) ([^#|&`\n]*)")

// Most go commands take too long to run. What they name must exist.
func TestGoCommands(t *testing.T) {
	eachPage(t, written, func(t *testing.T, p page) {
		code := captures(codeSpan, p.prose)
		for _, b := range p.blocks {
			if b.kind == "sh" || b.kind == "console" {
				code = append(code, b.text)
			}
		}
		for _, match := range goCommand.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
			checkGoCommand(t, match[0], match[1], strings.Fields(strings.ReplaceAll(match[2], "'", "")))
		}
	})
}

func checkGoCommand(t *testing.T, command, verb string, args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return arg == "." || strings.HasPrefix(arg, "./") })
	if at < 0 || args[at] == "./..." {
		return
	}
	folder, source := path.Clean(strings.TrimSuffix(args[at], "/...")), ""
	for _, file := range filesMatching(`\.go$`) {
		if path.Dir(file) == folder || strings.HasSuffix(args[at], "/...") && strings.HasPrefix(file, folder+"/") {
			source += testenv.ReadFile(t, filepath.Join(root, file))
		}
	}
	if !assert.NotEmpty(t, source, "%s: there is no such package", command) || verb != "test" && !strings.HasPrefix(folder, "internal/") {
		return
	}
	selectors := map[string]string{"-run": "Test|Example|Fuzz", "-bench": "Benchmark", "-fuzz": "Fuzz"}
	standard := strings.Fields("v short race count timeout exec benchtime benchmem fuzztime fuzzminimizetime cpuprofile memprofile")
	known := slices.Concat(standard, captures(`(?:flag\.\w+|testenv\.Count\S*)\((?:&[\w.]+, )?"([\w-]+)"`, source))
	for i, arg := range args {
		if kinds, selects := selectors[arg]; selects {
			pattern, _, _ := strings.Cut(args[i+1], "/")
			names := captures(`(?m)^func ((?:`+kinds+`)\w*)`, source)
			assert.True(t, pattern == "^$" || slices.ContainsFunc(names, regexp.MustCompile(pattern).MatchString), "%s: nothing matches %s", command, pattern)
		} else if name, isFlag := strings.CutPrefix(arg, "-"); isFlag {
			name, _, _ = strings.Cut(name, "=")
			assert.Contains(t, known, name, command)
		}
	}
}

// A ksc command in a sentence cannot be run, but its flags and passes must exist.
func TestFlagsInProse(t *testing.T) {
	help := "-h "
	for _, command := range captures(`(?m)^  ksc ([a-z]+) `, testenv.Run(t, "", "ksc", "help")) {
		help += testenv.Run(t, "", "ksc", "help", command)
	}
	known := captures(`-([\w-]*\w)`, strings.ReplaceAll(help, "--", "-"))
	eachPage(t, written, func(t *testing.T, p page) {
		for _, command := range captures("`(ksc [^`]*)`", p.prose) {
			for _, name := range captures(` --?([\w-]*\w)`, command) {
				assert.True(t, slices.Contains(known, name), "%s: %s: there is no -%s", p.path, command, name)
			}
		}
	})
}
