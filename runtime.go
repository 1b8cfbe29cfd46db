package ksc

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

var (
	//go:embed start.mlir
	startText string
	//go:embed start_linux.mlir
	linuxText string
	//go:embed start_darwin.mlir
	darwinText string
	//go:embed stdout.mlir
	stdoutText string
)

// Library compiles the functions that [frontend.LibraryNames] lists.
func (c *Compiler) Library() (*asm.Object, error) { return c.compileRuntime(frontend.Library()) }

// withRuntime returns a program's object, followed by the support that it needs in a file.
func (c *Compiler) withRuntime(program *Program, needsMain bool) ([]*asm.Object, error) {
	var sources []*ir.Source
	if slices.ContainsFunc(frontend.LibraryNames(), program.imports) {
		sources = append(sources, frontend.Library())
	}
	if needsMain {
		system := [...]string{objfile.Linux: linuxText, objfile.Darwin: darwinText}[c.options.Target.OS]
		sources = append(sources, ir.NewSource("start.mlir", startText+system))
	}
	if len(sources) > 0 {
		sources = append(sources, ir.NewSource("stdout.mlir", stdoutText))
	}
	objects := []*asm.Object{program.Object}
	for _, source := range sources {
		object, err := c.compileRuntime(source)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (p *Program) imports(name string) bool {
	_, declared := p.Places[name]
	return declared && !defines(p.Object, name)
}

// compileRuntime compiles a piece of run-time support, out of sight of the debugging
// aids. Its calls into libc go there whatever names the program defines.
func (c *Compiler) compileRuntime(source *ir.Source) (*asm.Object, error) {
	defer c.options.Passes.Timing.Start("run-time support")()
	module, err := ir.Parse(source, ir.NewRegistry(llvm.Dialect))
	if err != nil {
		return nil, err
	}
	options := Options{Target: c.options.Target, CPU: c.options.CPU, Unoptimized: true}
	compiler, err := NewCompiler(options, c.destination)
	if err != nil {
		return nil, err
	}
	object, err := compiler.Compile(passes.UnitOf(module))
	if err != nil {
		return nil, err
	}
	for _, symbol := range object.Symbols {
		for i := range symbol.Relocs {
			target := &symbol.Relocs[i].Target
			target.Library = !defines(object, target.Name) && !strings.HasPrefix(target.Name, objfile.PrivatePrefix)
		}
	}
	return object, nil
}
