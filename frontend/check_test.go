package frontend_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
)

// Each line of the file that is not indented is a program, and those under it are its errors and notes.
func TestTypeErrors(t *testing.T) {
	text, err := os.ReadFile("testdata/errors.txt")
	require.NoError(t, err)
	for _, c := range regexp.MustCompile(`(?m)^\S.*\n(\t.*\n)*`).FindAllString(string(text), -1) {
		lines := strings.Split(strings.TrimSpace(c), "\n\t")
		assert.Equal(t, lines[1:], errorsOf(lines[0]), lines[0])
	}
}

func TestImports(t *testing.T) {
	files := map[string]string{
		"lib/a.ks": `import "b.ks"; import "../t.ks"; def a() b() + 1; printd(1)`,
		"lib/b.ks": `import "a.ks"; extern printd(x); def b() 41; printd(2)`,
		"bad.ks":   "def bad()\n  nothing",
	}
	options := frontend.Options{Import: func(path string) (*ir.Source, error) {
		if text, ok := files[path]; ok {
			return ir.NewSource(path, text), nil
		}
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}}
	program, err := frontend.Parse(options, ir.NewSource("t.ks", `import "lib/a.ks"; import "lib/b.ks"; printd(a())`), ir.NewSource("lib/b.ks", files["lib/b.ks"]))
	require.NoError(t, err)
	var m machine
	m.load(t, program.Unit())
	m.call(hostabi.Entry)
	assert.Equal(t, "2.000000\n1.000000\n42.000000\n", m.output.String())

	_, err = frontend.Parse(options, ir.NewSource("t.ks", `import "bad.ks"; import "lib/none.ks"`))
	assert.ErrorContains(t, err, "t.ks:1:25: error: cannot import lib/none.ks: file does not exist")
	assert.ErrorContains(t, err, "bad.ks:2:3: error: unknown variable 'nothing'")
}
