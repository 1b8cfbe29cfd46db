package jit

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"
	"sync"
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

func enterNative(gate uint64, f *frame) status {
	return status(cgocall(pointerTo(gate), unsafe.Pointer(f)))
}

// flushLibc calls fflush(NULL), given its address.
func flushLibc(fflush uint64) { cgocall(pointerTo(fflush), nil) }

// mapMemory reserves zeroed, writable pages. From Linux 6.7, MAP_STACK keeps out huge
// pages, which would make the first touch clear 2 MiB.
func mapMemory(size uint64) ([]byte, error) {
	return unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE|unix.MAP_STACK)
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
func discard(mem []byte) { _ = unix.Madvise(mem, unix.MADV_DONTNEED) }

// libraries is libm and, since dlsym searches what a library depends on, libc.
type libraries struct{ handle, dladdr1 uintptr }

var openLibraries = sync.OnceValues(func() (l libraries, err error) {
	if l.handle, err = purego.Dlopen("libm.so.6", purego.RTLD_NOW|purego.RTLD_LOCAL); err == nil {
		l.dladdr1, err = purego.Dlsym(purego.RTLD_DEFAULT, "dladdr1")
	}
	if err != nil {
		return l, fmt.Errorf("cannot open the system's libraries: %w", err)
	}
	return l, nil
})

// librarySymbol returns the address of a name in libm or libc, or zero.
func librarySymbol(name string) (addr uint64, function bool, err error) {
	l, err := openLibraries()
	if err != nil || strings.IndexByte(name, 0) >= 0 {
		return 0, false, err
	}
	found, err := purego.Dlsym(l.handle, name)
	if errors.As(err, new(purego.Dlerror)) {
		return 0, false, nil
	}
	const wantSymbol = 1 // RTLD_DL_SYMENT
	var (
		info   [4]uintptr // Dl_info
		symbol *elf.Sym64
	)
	inLibrary, _, _ := purego.SyscallN(l.dladdr1, found, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&symbol)), wantSymbol)
	if int32(inLibrary) == 0 {
		return 0, false, err // A thread-local variable has no one address.
	}
	// What an indirect function, such as sin, selects for this CPU has no symbol.
	return uint64(found), symbol == nil || elf.ST_TYPE(symbol.Info) == elf.STT_FUNC || elf.ST_TYPE(symbol.Info) == elf.STT_GNU_IFUNC, err
}
