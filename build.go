package ksc

import (
	"context"
	"errors"
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/crt"
	"github.com/ksc/ksc/objfile"
)

// Build compiles the files of one program and links them, with no outside tool.
//
// An executable runs as [Compiler.CompileProgram] says. In an object file or a shared
// library each function is a C symbol, beside weak definitions of what the program takes
// from the libraries that come with ksc. If there are top-level expressions, an object file also
// has a weak main that runs them.
func Build(kind objfile.Kind, options Options, inputs ...Input) (_ []byte, err error) {
	defer ir.Recover(&err, "link")
	c, err := NewCompiler(options, File)
	if err != nil {
		return nil, err
	}
	c.isExecutable = kind == objfile.Executable
	program, err := c.compileInputs(context.Background(), inputs, !c.isExecutable)
	if err != nil {
		return nil, err
	}
	c.options.foundLibraries = uniqueByName(slices.Concat(program.Libraries, c.options.foundLibraries))
	var roots []string
	if options.needsMain(kind, program) {
		roots = []string{crt.Start}
	}
	objects, err := c.withSupport(program.Objects, roots...)
	if err != nil {
		return nil, err
	}
	main := crt.Start
	if len(roots) > 0 && !program.defines("main") {
		main = "main" // C's start-up code, and debuggers, know it by this name.
		for _, symbol := range objects[len(program.Objects)].Symbols {
			if symbol.Name == crt.Start {
				symbol.Name = main
			}
		}
	}
	defer options.Passes.Timing.Start("link")()
	file, imports, err := objfile.Write(objects, objfile.Options{
		Platform: c.options.Target.Platform, Kind: kind, Main: main, Name: options.LibraryName, Libraries: c.options.foundLibraries,
	})
	if capture, ok := errors.AsType[*objfile.CaptureError](err); ok {
		err = program.Places[capture.Name].Errorf(
			"this file cannot export '%s', because '%s' needs the C library's; rename it", capture.Name, capture.User)
	}
	if blamed, ok := errors.AsType[*objfile.SymbolError](err); ok {
		err = program.Places[blamed.Name].Errorf("%v", blamed)
	}
	if err == nil && kind == objfile.Executable {
		err = checkImports(program, imports, options.HasLibraryFunction)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// needsMain reports whether the file gets a main that runs the top-level expressions,
// and warns if nothing will run them.
func (o Options) needsMain(kind objfile.Kind, program *Program) bool {
	switch {
	case kind == objfile.Executable:
		return true
	case !program.defines(Entry):
	case kind == objfile.Shared:
		o.warn(program.Places[Entry].Warningf("in a shared library the top-level expressions will not run"))
	case program.defines("main"):
		o.warn(program.Places["main"].Warningf("in an object file this is C's main, so the top-level expressions will not run"))
	default:
		return true
	}
	return false
}

func checkImports(program *Program, imports []objfile.Import, hasFunction func(string) (bool, error)) error {
	var missing []error
	for _, imported := range imports {
		loc, declared := program.Places[imported.Name]
		switch {
		case imported.Name == llvm.DefaultPersonality && imported.Library == nil:
			missing = append(missing, UndefinedError(program.Places[imported.User], imported.Name))
		case !declared || !imported.Called:
		case imported.Library != nil:
			if !imported.Library.HasFunction(imported.Name) {
				missing = append(missing, loc.Errorf("'%s' in %s is not a function", imported.Name, imported.Library.Path))
			}
		case hasFunction != nil:
			// A library that cannot be asked is no reason to refuse the program.
			if found, err := hasFunction(imported.Name); err == nil && !found {
				missing = append(missing, UndefinedError(loc, imported.Name))
			}
		}
	}
	return errors.Join(missing...)
}
