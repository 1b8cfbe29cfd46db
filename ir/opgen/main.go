// Command opgen turns the declarations of a dialect into Go: for each op a type with
// accessors, and a builder. The dialect's package holds it in a variable named Dialect,
// and has the line
//
//	//go:generate go run github.com/ksc/ksc/ir/opgen
//
// The command writes ops_gen.go. It compiles only the declarations that Dialect
// refers to, so the rest of the package may already use the types that it will write.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/ksc/ksc/ir"
)

const outputFile = "ops_gen.go"

const program = `package main

import (
	"log"
	"os"

	dialect %q
	%q
)

func main() {
	source, err := generate.Source(dialect.%s, %q)
	if err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(source)
}
`

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("opgen: ", err)
	}
}

func run() error {
	var pkg struct {
		Dir, ImportPath, Name string
		GoFiles               []string
	}
	listing, err := goCommand("list", "-e", "-json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(listing, &pkg); err != nil {
		return err
	}
	// The generator itself needs all of package ir, so that one is not pruned.
	irPath, variable, files := reflect.TypeFor[ir.Op]().PkgPath(), "Builtin", map[string]string{}
	if pkg.ImportPath != irPath {
		variable = "Dialect"
		if files, err = prune(pkg.GoFiles, variable); err != nil {
			return err
		}
	}
	mainFile := filepath.Join("_opgen", "main.go")
	files[mainFile] = fmt.Sprintf(program, pkg.ImportPath, irPath+"/opgen/generate", variable, pkg.Name)
	source, err := runWithOverlay(pkg.Dir, mainFile, files)
	if err != nil {
		return err
	}
	return os.WriteFile(outputFile, source, 0o666)
}

// runWithOverlay runs a Go program as if the files of dir had the given contents.
func runWithOverlay(dir, mainFile string, files map[string]string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "opgen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	replace := map[string]string{}
	for name, text := range files {
		standIn := filepath.Join(scratch, strings.ReplaceAll(name, string(filepath.Separator), "-"))
		replace[filepath.Join(dir, name)] = standIn
		if err := os.WriteFile(standIn, []byte(text), 0o666); err != nil {
			return nil, err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return nil, err
	}
	overlayFile := filepath.Join(scratch, "overlay.json")
	if err := os.WriteFile(overlayFile, overlay, 0o666); err != nil {
		return nil, err
	}
	return goCommand("run", "-overlay", overlayFile, mainFile)
}

func goCommand(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}
