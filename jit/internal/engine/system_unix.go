//go:build (linux || darwin) && (amd64 || arm64)

package engine

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func checkPlatform() error { return nil }

// cgocall tells the scheduler that the thread is leaving Go, and calls fn(arg) on the
// system stack. Importing purego makes it work without cgo.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn, arg unsafe.Pointer) int32

// callC calls a C function of at most one argument.
func callC(function uint64, arg unsafe.Pointer) int32 { return cgocall(pointerTo(function), arg) }

// mapMemory reserves zeroed, writable pages.
func mapMemory(size uint64) ([]byte, error) {
	return unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|mapFlags)
}

func unmapMemory(mem []byte) error { return unix.Munmap(mem) }

func protect(mem []byte, p protection) error {
	return unix.Mprotect(mem, [...]int{
		noAccess:    unix.PROT_NONE,
		readWrite:   unix.PROT_READ | unix.PROT_WRITE,
		readExecute: unix.PROT_READ | unix.PROT_EXEC,
	}[p])
}

// discard lets the system take back pages whose contents no longer matter. If it
// declines, they merely stay.
func discard(mem []byte) { _ = unix.Madvise(mem, discardAdvice) }

func dlopen(path string, scope int) (handle, error) {
	runtime.LockOSThread() // The reason for a failure is kept by the thread.
	defer runtime.UnlockOSThread()
	h, err := purego.Dlopen(path, purego.RTLD_NOW|scope)
	if err != nil {
		return 0, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return handle(h), nil
}

func openLibrary(path string) (handle, error) { return dlopen(path, purego.RTLD_LOCAL) }

// findLoaded opens a library only if the process has it already.
func findLoaded(name string) (handle, bool) {
	h, err := dlopen(name, purego.RTLD_LOCAL|onlyIfLoaded)
	return h, err == nil
}

func (h handle) close() error { return purego.Dlclose(uintptr(h)) }

// symbol returns the address of a name in a library or those that it needs, or zero.
func (h handle) symbol(name string) uint64 {
	if strings.IndexByte(name, 0) >= 0 {
		return 0
	}
	addr, _ := purego.Dlsym(uintptr(h), name) // It fails only by not finding the name.
	return uint64(addr)
}
