package tutorials

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

const module = "github.com/ksc/ksc"

func read(t *testing.T, path ...string) string {
	return testenv.ReadFile(t, filepath.Join(path...))
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func goFiles(t *testing.T, dir string) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// outsideModule is a folder with a module that requires ours.
type outsideModule string

func newOutsideModule(t *testing.T, files string) outsideModule {
	m, root := outsideModule(t.TempDir()), testenv.Root(t)
	require.NoError(t, os.CopyFS(string(m), os.DirFS(files)))
	// Our requirements are a superset of its own, and are all in the module cache.
	for _, name := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(string(m), name), read(t, root, name))
	}
	m.goCommand(t, "mod", "edit", "-module=example.com/outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	return m
}

func (m outsideModule) goCommand(t *testing.T, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = string(m), append(os.Environ(), "GOWORK=off")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", cmd, output)
	return string(output)
}

func TestExamplesWorkInAnotherModule(t *testing.T) {
	testenv.Native(t)
	examples := filepath.Join(testenv.Root(t), "examples")
	entries, err := os.ReadDir(examples)
	require.NoError(t, err)
	for _, entry := range entries {
		if len(goFiles(t, filepath.Join(examples, entry.Name()))) == 0 {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			m, generated := newOutsideModule(t, filepath.Join(examples, entry.Name())), map[string]string{}
			for _, path := range goFiles(t, string(m)) {
				if strings.HasSuffix(path, "_gen.go") {
					generated[path] = read(t, path)
					require.NoError(t, os.Remove(path))
				} else {
					write(t, path, strings.ReplaceAll(read(t, path), module+"/examples/"+entry.Name(), "example.com/outside"))
				}
			}
			m.goCommand(t, "generate", "./...")
			for path, want := range generated {
				assert.Equal(t, want, read(t, path))
			}
			if m.goCommand(t, "vet", "./..."); testenv.Long() { // The same tests also run in this module.
				assert.Contains(t, m.goCommand(t, "test", "./..."), "ok  \texample.com/outside")
			}
		})
	}
}

func TestTheGeneratorCompilesOnlyWhatItMust(t *testing.T) {
	m := newOutsideModule(t, "testdata/awkward")
	m.goCommand(t, "generate")
	m.goCommand(t, "vet")
}
