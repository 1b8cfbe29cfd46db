// Package ksc is the compiler's driver. It takes Kaleidoscope and MLIR through the passes to machine code.
//
//	file, err := ksc.Build(objfile.Executable, ksc.Options{}, ksc.Text("hello.ks", `println("hello")`))
//
// [Build] writes an executable, a shared library or an object file. [Emit] prints a program at some stage of its way,
// and [Interpret] runs it with no machine code. Each takes [Options], and inputs that are [Text] or modules built with package ir.
// An [Extension] adds a dialect of your own. [Opt] and [Translate] do what mlir-opt and mlir-translate do.
//
// To run code in memory, use package jit. That is built on [Compiler] and [Program], which few other programs need.
package ksc

// To read the source, follow a program: load.go makes IR of the inputs, compiler.go runs the passes that pipeline_module.go
// and pipeline.go list and then the back end, support.go adds run-time support, and build.go links.

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Input is a program or a part of one: some [Text], or an [ir.ModuleOp], which ksc only reads.
type Input = ir.Input

// Text returns a source. Its name stands in messages, and says that it is MLIR if it ends in ".mlir".
func Text(name, text string) *ir.Source { return ir.NewSource(name, text) }

// Syntax is a language that ksc reads.
type Syntax uint8

// The syntaxes.
const (
	// ByName takes a source whose name ends in ".mlir" for MLIR, and any other for Kaleidoscope.
	ByName Syntax = iota
	KaleidoscopeSyntax
	MLIRSyntax
)

// Options are the settings of a compilation. The zero Options optimise for this machine.
type Options struct {
	Target Target
	CPU    CPU
	// Unoptimized leaves out the optimisations, as -O0 does. Tail calls remain guaranteed.
	Unoptimized bool
	// Small leaves out what buys speed with size: vector loops, threads, and the unrolling of loops and of recursion.
	Small bool
	// FastMath gives every op on floats all the liberties of the fastmath attribute. A program must then have no NaN
	// or infinity, and its results may change with the optimisations and the CPU.
	FastMath bool
	// Debug adds DWARF debug information. It never changes the code.
	Debug bool
	// CheckBounds makes an access outside a memref, or a view or cast that goes beyond it, a failed assertion.
	CheckBounds bool
	// LLVMLoops selects the for loop of LLVM's tutorial, which runs its body before the test.
	LLVMLoops bool
	// Syntax is what all the sources are written in. By default the name of each tells.
	Syntax Syntax
	// Main names the function of an MLIR program that is run; the default is "main".
	// What it returns is printed last. MainResult, if set, is the type that it must have, or
	// "void". As under mlir-runner, the result then overtakes output that is still buffered.
	Main, MainResult string
	// Libraries are shared libraries, searched before libc and libm for the externs that have no
	// definition. Each is named as for cc's -l: "z" is libz.so, and ":libz.so.1" is that file. They are
	// looked for in LibraryDirs and then, if the target is this machine, in the usual places.
	Libraries, LibraryDirs []string
	// Externs names functions that something else will define, in the place of any that ksc or libm has.
	Externs []string
	// Hosted names those of the Externs that are Go's, which Kaleidoscope calls as a [hostabi.Signature] says.
	Hosted []string
	// Import, if set, reads a file that Kaleidoscope imports, whose path is relative to the importer's name. Otherwise an import is an error.
	Import func(path string) (*ir.Source, error)
	// ImportLibrary, if set, reads a shared library that Kaleidoscope imports, as [foreign.OpenFor] does. Otherwise that is an error.
	// To allow it is to let a program run any native code.
	ImportLibrary func(path string, arch asm.Arch) (*foreign.Library, error)
	// LibraryName is the name by which programs will ask for a shared library.
	LibraryName string
	// Warn, if set, is given each warning.
	Warn func(*ir.Diagnostic)
	// Remarks, if set, collects what the optimiser did to each loop, or why it did nothing.
	Remarks *passes.Remarks
	// KeepsUncalled makes a public symbol of a Kaleidoscope definition that nothing calls, even if C cannot. [Emit] always does.
	KeepsUncalled bool
	// RecordsOrigins gives each compiled function an [asm.Trace] in place of debug information, as package explore needs.
	RecordsOrigins bool
	// HasLibraryFunction, if set, says whether the target's libc or libm has a function.
	// A missing one is then an error when an executable is built, rather than when it starts.
	HasLibraryFunction func(name string) (bool, error)
	// CheckPasses interprets a whole program before the passes and after each. If one changes
	// what it does, the error is a [*PassError]. It is also an error if the program faults at first.
	CheckPasses bool
	// Extensions add dialects, and the passes that lower them.
	Extensions []Extension
	// InterpreterMemory, unless it is zero, is about how many bytes the interpreter may take.
	InterpreterMemory int64
	// Passes holds the bound on goroutines and the aids for debugging the compiler.
	// VerifyEach also checks register allocation. DiscardBodies is the driver's to set.
	Passes passes.Options

	foundLibraries []*objfile.Library // Those that Libraries names, once they have been looked for.
	lastImport     *lastImport        // Nil but in a [Compiler].
	isForGo        bool               // The destination is [Memory].
}

func (o Options) warn(warnings ...*ir.Diagnostic) {
	for _, warning := range warnings {
		if o.Warn != nil {
			o.Warn(warning)
		}
	}
}

// frontendOptions returns the settings that concern Kaleidoscope's front end.
func (o Options) frontendOptions() frontend.Options {
	language := frontend.Options{LLVMLoops: o.LLVMLoops, Debug: o.Debug, Optimized: !o.Unoptimized, Linked: o.isProvidedOutside, Hosted: o.Hosted, Import: o.Import}
	if o.ImportLibrary != nil {
		language.ImportLibrary = o.importLibrary
	}
	return language
}
