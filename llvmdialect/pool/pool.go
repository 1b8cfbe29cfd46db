// Package pool is the threads that share long loops, as IR over pthreads. pool.mlir explains how they work.
package pool

import (
	_ "embed"

	"github.com/ksc/ksc/ir"
)

var (
	//go:embed pool.mlir
	poolText string
	//go:embed crew.mlir
	crewText string
	//go:embed linux.mlir
	linuxText string
	//go:embed darwin.mlir
	darwinText string
	//go:embed file.mlir
	fileText string
	//go:embed executable.mlir
	executableText string
	//go:embed library.mlir
	libraryText string
	//go:embed guarded.mlir
	guardedText string
)

// Client is the kind of code that a pool serves.
type Client uint8

// The clients.
const (
	// Library is an object file or a shared library. Its pool defines llvm.Share.
	Library Client = iota
	// Executable is Library for code that cannot be unloaded.
	Executable
	// Guarded is code that runs inside a Go process. guarded.mlir has its interface.
	Guarded
)

// Source returns a module with the pool, for Linux or else for macOS.
func Source(client Client, isDarwin bool) *ir.Source {
	system := linuxText
	if isDarwin {
		system = darwinText
	}
	own := [...]string{Library: fileText + libraryText, Executable: fileText + executableText, Guarded: guardedText}[client]
	return ir.NewSource("pool.mlir", poolText+crewText+system+own)
}
