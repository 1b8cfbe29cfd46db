//go:build !(linux || darwin) || !(amd64 || arm64)

package engine

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ksc/ksc/objfile"
)

func checkPlatform() error {
	return fmt.Errorf("%w: the JIT knows the calling conventions and memory protection of Linux and macOS on amd64 and arm64, not those of %s/%s",
		errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func systemSymbol(string) (addr uint64, function bool, err error) { return 0, false, checkPlatform() }

// The rest need an engine, and there can be none.

var unwinderLibraries [0]unwinderLibrary

func mapMemory(uint64) ([]byte, error)   { return nil, checkPlatform() }
func unmapMemory([]byte) error           { return checkPlatform() }
func protect([]byte, protection) error   { return checkPlatform() }
func discard([]byte)                     {}
func syncCode([]byte) error              { return checkPlatform() }
func syncThreads() error                 { return checkPlatform() }
func callC(uint64, unsafe.Pointer) int32 { return 0 }
func openSystem() (handle, error)        { return 0, checkPlatform() }
func openLibrary(string) (handle, error) { return 0, checkPlatform() }
func findLoaded(string) (handle, bool)   { return 0, false }
func (handle) close() error              { return checkPlatform() }
func (handle) symbol(string) uint64      { return 0 }

func openGenerated(func(objfile.OS) ([]byte, error)) (handle, error) { return 0, checkPlatform() }

func chainHandler(int, uint64, *uint64) error { return checkPlatform() }
