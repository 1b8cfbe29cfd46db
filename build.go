package ksc

import (
	"errors"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

// ObjectFile compiles Kaleidoscope to an ELF object in which each function is a C symbol.
// It has weak definitions of what the program takes from the library and, if there
// are top-level expressions, of a main that runs them.
func ObjectFile(source *ir.Source, options Options) ([]byte, error) {
	c, err := NewCompiler(options, File)
	if err != nil {
		return nil, err
	}
	program, err := c.compileSource(source, true)
	if err != nil {
		return nil, err
	}
	needsMain := defines(program.Object, frontend.Entry)
	if needsMain && defines(program.Object, "main") {
		needsMain = false
		options.warn(program.Places["main"].Warningf("in an object file this is C's main, so the top-level expressions will not run"))
	}
	objects, err := c.withRuntime(program, needsMain)
	if err != nil {
		return nil, err
	}
	defer options.Passes.Timing.Start("link")()
	file, _, err := objfile.Write(objects, objfile.Options{Kind: objfile.Relocatable})
	if capture, ok := errors.AsType[*objfile.CaptureError](err); ok {
		return nil, program.Places[capture.Name].Errorf(
			"an object file cannot export '%s', because '%s' needs the C library's; rename it", capture.Name, capture.User)
	}
	return file, err
}

// Executable compiles Kaleidoscope to a position-independent ELF executable that
// runs the top-level expressions in order.
func Executable(source *ir.Source, options Options) ([]byte, error) {
	c, err := NewCompiler(options, File)
	if err != nil {
		return nil, err
	}
	program, err := c.CompileProgram(source)
	if err != nil {
		return nil, err
	}
	objects, err := c.withRuntime(program, true)
	if err != nil {
		return nil, err
	}
	defer options.Passes.Timing.Start("link")()
	file, imports, err := objfile.Write(objects, objfile.Options{Main: "main"})
	if err == nil && options.HasLibraryFunction != nil {
		err = checkImports(program, imports, options.HasLibraryFunction)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

func checkImports(program *Program, imports []objfile.Import, hasFunction func(string) (bool, error)) error {
	var missing []error
	for _, imported := range imports {
		if !program.imports(imported.Name) {
			continue
		}
		found, err := hasFunction(imported.Name)
		if err != nil {
			return err
		}
		if !found {
			missing = append(missing, Unresolved(program.Places[imported.Name], imported.Name))
		}
	}
	return errors.Join(missing...)
}
