package ksc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/internal/testenv"
)

const module = "github.com/ksc/ksc"

// layers lists the top folders so that each imports only those after it. "" is the root package.
var layers = []string{"examples", "cmd", "jit", "", "frontend", "objfile", "dwarf", "isel", "regalloc", "asm", "llvmdialect", "passes", "dialects", "ir"}

func topFolder(importPath string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(importPath, module), "/"), "/")
	return folder
}

func TestImportsPointDown(t *testing.T) {
	listing := testenv.Run(t, "", "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	assert.Contains(t, listing, module+"/jit ")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		importer := topFolder(paths[0])
		if importer == "internal" {
			continue // Test support may use anything, and only tests may use it.
		}
		assert.Contains(t, layers, importer)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) {
				assert.GreaterOrEqual(t, slices.Index(layers, topFolder(imported)), slices.Index(layers, importer), "%s imports %s", paths[0], imported)
			}
			assert.False(t, strings.Contains(imported, "purego") && importer != "jit", "%s imports purego", paths[0])
		}
	}
}

func TestAProgramThatOnlyCompilesIsStatic(t *testing.T) {
	all := testenv.Run(t, "", "go", "list", "-deps", ".", "./dialects/...", "./passes/...", "./ir/...")
	for _, dynamic := range []string{"purego", "runtime/cgo", "\nnet\n", "\nos/user\n", "\nplugin\n"} {
		assert.NotContains(t, all, dynamic)
	}
}
