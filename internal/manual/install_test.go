package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

const module, version = "github.com/ksc/ksc", "v0.0.1"

// A machine has only some programs, an empty module cache and no network.
type machine struct {
	*testing.T
	bin, modules string
	env          []string
}

// newMachine takes modules from some folders, and then from this machine's module cache.
func newMachine(t *testing.T, programs []string, proxies ...string) machine {
	m := machine{T: t, bin: t.TempDir(), modules: t.TempDir()}
	for _, program := range programs {
		require.NoError(t, os.Symlink(testenv.Tool(t, program), filepath.Join(m.bin, program)))
	}
	here := strings.Split(testenv.Run(t, "", "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE"), "\n")
	proxies = append(proxies, filepath.Join(here[2], "cache", "download"))
	m.env = []string{
		"PATH=" + m.bin, "GOBIN=" + m.bin, "HOME=" + t.TempDir(), "GOROOT=" + here[0], "GOCACHE=" + here[1], "GOMODCACHE=" + m.modules,
		"GOPROXY=file://" + strings.Join(proxies, ",file://"), "GOSUMDB=off", "GOTOOLCHAIN=local", "GIT_ALLOW_PROTOCOL=file",
		"CGO_ENABLED=0", "GOFLAGS=-trimpath -modcacherw",
	}
	return m
}

func (m machine) run(dir, command string, env ...string) string {
	m.Helper()
	var stderr strings.Builder
	words := strings.Fields(command)
	cmd := exec.CommandContext(m.Context(), filepath.Join(m.bin, words[0]), words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, slices.Concat(m.env, env), strings.NewReader("some words to count\n"), &stderr
	output, err := cmd.Output()
	require.NoError(m, err, "%s\n%s", command, &stderr)
	return string(output)
}

// runsEveryExample compares the installed ksc, in memory and through an executable, with the one under test.
func (m machine) runsEveryExample() {
	assert.Contains(m, m.run("", "ksc version"), "ksc "+version+"\n")
	dir, examples := copyOf(m.T, "^examples/"), filesMatching(`^examples/[^/]+\.(ks|mlir)$`)
	require.NotEmpty(m, examples)
	for _, example := range examples {
		want := testenv.Run(m, "some words to count\n", "ksc", "run", filepath.Join(dir, example))
		assert.NotEmpty(m, want, example)
		assert.Equal(m, want, m.run(dir, "ksc run "+example), example)
		m.run(dir, "ksc -o "+filepath.Join(m.bin, "example")+" "+example)
		assert.Equal(m, want, m.run(dir, "example"), example)
	}
	testenv.Run(m, "", "g++", "-g", "-shared", "-fPIC", "-o", filepath.Join(dir, "examples/geo/libgeo.so"), filepath.Join(dir, "examples/geo/geo.cpp"))
	assert.Contains(m, m.run(dir, "ksc run examples/geo/main.ks"), "a radius cannot be negative")
}

func TestInstalling(t *testing.T) {
	if !*rebuild {
		t.Skip("it builds ksc anew; run it with -rebuild")
	}
	testenv.Native(t)
	origin, clone := copyOf(t, ""), t.TempDir()
	withGit := newMachine(t, []string{"go", "git"})
	for _, command := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test", "tag " + version, "clone . " + clone} {
		withGit.run(origin, "git "+command)
	}

	t.Log("the README's first command, in a clean clone")
	first := goCommand.FindString(readPage(t, "README.md").text)
	assert.Contains(t, withGit.run(clone, first), "########")

	t.Log("go install, from a Git URL")
	install := "go install " + module + "/cmd/ksc@" + version
	withGit.run(t.TempDir(), install, "GOPRIVATE="+module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+origin+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	withGit.runsEveryExample()

	t.Log("go install, from the module zip that Go made of the repository")
	withZip := newMachine(t, []string{"go"}, filepath.Join(withGit.modules, "cache", "download"))
	withZip.run(t.TempDir(), install)
	withZip.runsEveryExample()
}
