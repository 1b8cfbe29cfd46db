// Package crt is the C run-time support of code that is written to a file, as IR: the start-up
// code of an executable, and the way to C's standard output, the arguments and errno.
// Code in memory gets these from package jit instead.
package crt

import (
	_ "embed" // For the sources.
	"strings"

	"github.com/ksc/ksc/ir"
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
	//go:embed process.mlir
	processText string
)

// Start names the function that serves as C's main. It sets up the stack and runs the program.
const Start = "ksc.start"

// Source returns a module that defines the named function, for Linux or else for macOS.
// It returns nil if the function is not one of this package's.
func Source(name string, isDarwin bool) *ir.Source {
	definition := "llvm.func weak @" + name + "("
	switch {
	case name == Start && isDarwin:
		return ir.NewSource("start.mlir", startText+darwinText)
	case name == Start:
		return ir.NewSource("start.mlir", startText+linuxText)
	case strings.Contains(stdoutText, definition):
		return ir.NewSource("stdout.mlir", withNamesOfLibc(stdoutText, isDarwin))
	case strings.Contains(processText, definition):
		return ir.NewSource("process.mlir", withNamesOfLibc(processText, isDarwin))
	}
	return nil
}

// withNamesOfLibc respells text that is written for Linux. C's headers hide these names behind macros.
func withNamesOfLibc(text string, isDarwin bool) string {
	if !isDarwin {
		return text
	}
	return strings.NewReplacer("@stdout", "@__stdoutp", "@__errno_location", "@__error").Replace(text)
}
