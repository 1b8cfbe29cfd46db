package manual

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/cmd/ksc/cli"
	"github.com/ksc/ksc/internal/testenv"
)

const root = "../.."

var (
	update  = flag.Bool("update", false, "rewrite the output that the pages show, where it is wrong")
	rebuild = flag.Bool("rebuild", false, "also run the go commands of transcripts, and install ksc")
)

// TestMain puts this binary on the path as ksc.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ksc": func() { cli.Main() }}) }

// A page is a Markdown file of the checkout.
type page struct {
	path   string // From the root.
	text   string
	prose  string // All that is outside the blocks.
	blocks []block
}

// A block is fenced code.
type block struct {
	kind, text string
	line       int
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readPage(t *testing.T, path string) page {
	p := page{path: path, text: testenv.ReadFile(t, filepath.Join(root, path))}
	p.prose = fence.ReplaceAllString(p.text, "")
	for _, at := range fence.FindAllStringSubmatchIndex(p.text, -1) {
		p.blocks = append(p.blocks, block{p.text[at[2]:at[3]], p.text[at[4]:at[5]], 1 + strings.Count(p.text[:at[0]], "\n")})
	}
	return p
}

// eachPage runs a test on each page whose path matches a regular expression.
func eachPage(t *testing.T, pattern string, test func(t *testing.T, p page)) {
	paths := filesMatching(pattern)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "docs/"), func(t *testing.T) {
			t.Parallel()
			test(t, readPage(t, path))
		})
	}
}

// written matches the pages of the manual, without those that are generated.
const written = `^(README|docs/[^/]+)\.md$`

// files lists the checkout, with slashes, but not Git's own files.
var files = sync.OnceValue(func() (paths []string) {
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && path != ".git" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		panic(err)
	}
	return paths
})

func filesMatching(pattern string) (paths []string) {
	re := regexp.MustCompile(pattern)
	for _, path := range files() {
		if re.MatchString(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// copyOf returns a new folder with the files of the checkout that match a regular expression.
func copyOf(t *testing.T, pattern string) string {
	dir := t.TempDir()
	for _, path := range filesMatching(pattern) {
		write(t, filepath.Join(dir, path), testenv.ReadFile(t, filepath.Join(root, path)))
	}
	return dir
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

// captures returns the first group of each match of a regular expression.
func captures(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}
