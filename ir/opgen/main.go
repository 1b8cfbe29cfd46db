// Command opgen turns the declarations of a dialect into Go: for each op a type with
// accessors, and a builder. The dialect's package holds it in a variable named Dialect,
// and has the line
//
//	//go:generate go run github.com/ksc/ksc/ir/opgen
//
// The command writes ops_gen.go. For an op "add_one" that holds:
//
//	type AddOneOp struct{ *ir.Op }          // With a method for each operand, attribute and region.
//	var AddOneDef *ir.OpDef                 // Its declaration.
//	func AddOne(b *ir.Builder, ...) ...     // Its builder.
//
// A builder takes the result types that cannot be inferred, the required attributes, the operands and the
// successors. It returns the op's result if that is all there is to the op, and else the op.
//
// It compiles only the declarations that Dialect refers to, so the rest of the package may
// already use what it will write. A mistake in a declaration is reported here, and so is a method that
// just misses one of the commonest interfaces.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/ksc/ksc/ir"
)

const outputFile = "ops_gen.go"

var errNoDialect = errors.New("the package has no variable named Dialect")

const program = `package main

import (
	"log"
	"os"

	dialect %q
	%q
)

func main() {
	log.SetFlags(0)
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
		GoFiles, Imports      []string
	}
	listing, err := goCommand("list", "-e", "-json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(listing, &pkg); err != nil {
		return err
	}
	if pkg.Name == "main" {
		return errors.New("a dialect needs a package that can be imported, and main cannot")
	}
	// The generator itself needs all of package ir, so that one is not pruned.
	irPath, variable, files := reflect.TypeFor[ir.Op]().PkgPath(), "Builtin", map[string]string{}
	if pkg.ImportPath != irPath {
		variable = "Dialect"
		if err := checkMethods(pkg.GoFiles); err != nil {
			return err
		}
		if files, err = prunePackage(pkg.GoFiles, pkg.Imports, variable); err != nil {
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

// prunePackage is [prune] with the imports as the go command compiles them.
func prunePackage(names, imports []string, root string) (map[string]string, error) {
	listing, err := goCommand(append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, imports...)...)
	if err != nil {
		return nil, err
	}
	compiled := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	positions := token.NewFileSet()
	open := func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }
	return prune(names, root, importer.ForCompiler(positions, "gc", open), positions)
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
