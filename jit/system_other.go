//go:build !linux || !amd64

package jit

import (
	"errors"
	"fmt"
	"runtime"
)

func checkPlatform() error {
	return fmt.Errorf("%w: the JIT runs on linux/amd64, not on %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func librarySymbol(string) (addr uint64, function bool, err error) { return 0, false, checkPlatform() }

// The rest need an engine, and there can be none.

func mapMemory(uint64) ([]byte, error)  { return nil, checkPlatform() }
func unmapMemory([]byte) error          { return checkPlatform() }
func protect([]byte, protection) error  { return checkPlatform() }
func discard([]byte)                    {}
func flushLibc(uint64)                  {}
func enterNative(uint64, *frame) status { return statusTrapped }
