// Package ksc is the compiler's driver. It takes Kaleidoscope, or IR built in Go,
// through the passes to machine code, and writes object files, executables and shared libraries.
// Package jit runs the same code in memory.
package ksc

import (
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Options are the settings of a compilation. The zero Options optimise for this machine.
type Options struct {
	Target Target
	CPU    CPU
	// Unoptimized leaves out the optimisations, as -O0 does. Tail calls remain guaranteed.
	Unoptimized bool
	// Debug adds DWARF debug information. It never changes the code.
	Debug bool
	// LLVMLoops selects the for loop of LLVM's tutorial, which runs its body before the test.
	LLVMLoops bool
	// Libraries are searched, before libc and libm, for the externs that have no definition.
	Libraries []*objfile.Library
	// LibraryName is the name by which programs will ask for a shared library.
	LibraryName string
	// Warn, if set, is given each warning.
	Warn func(*ir.Diagnostic)
	// HasLibraryFunction, if set, says whether the target's libc or libm has a function.
	// A missing one is then an error when an executable is built, rather than when it starts.
	HasLibraryFunction func(name string) (bool, error)
	// Passes holds the bound on goroutines and the aids for debugging the compiler.
	// VerifyEach also checks register allocation. DiscardBodies is the driver's to set.
	Passes passes.Options
}

func (o Options) warn(warnings ...*ir.Diagnostic) {
	for _, warning := range warnings {
		if o.Warn != nil {
			o.Warn(warning)
		}
	}
}

// parse reads a Kaleidoscope program. Unless its functions are exported, only its
// top-level expressions can reach them.
func (o Options) parse(sources []*ir.Source, export bool) (*frontend.Program, error) {
	defer o.Passes.Timing.Start("parse")()
	program, err := frontend.Parse(frontend.Options{LLVMLoops: o.LLVMLoops, Export: export, Debug: o.Debug}, sources...)
	if err == nil {
		o.warn(program.Warnings...)
	}
	return program, err
}
