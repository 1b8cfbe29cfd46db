package engine

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/ksc/ksc/objfile"
)

// Code is never writable and executable at once, so it needs no MAP_JIT. A program that
// opts in to the hardened runtime needs the allow-unsigned-executable-memory entitlement.
const (
	mapFlags      = 0
	discardAdvice = unix.MADV_FREE
	onlyIfLoaded  = 0x10 // RTLD_NOLOAD
)

const libSystem = "/usr/lib/libSystem.B.dylib"

var unwinderLibraries = [...]unwinderLibrary{{libSystem, true}}

// system is libSystem, which holds libc and libm.
type system struct {
	handle
	dladdr, sectionData, invalidateCode uintptr
}

var openSystem = sync.OnceValues(func() (s system, err error) {
	if s.handle, err = openLibrary(libSystem); err != nil {
		return s, err
	}
	var errs [3]error
	s.dladdr, errs[0] = purego.Dlsym(uintptr(s.handle), "dladdr")
	s.sectionData, errs[1] = purego.Dlsym(uintptr(s.handle), "getsectiondata")
	s.invalidateCode, errs[2] = purego.Dlsym(uintptr(s.handle), "sys_icache_invalidate")
	return s, errors.Join(errs[:]...)
})

// systemSymbol returns the address of a name in libSystem, or zero.
func systemSymbol(name string) (addr uint64, function bool, err error) {
	s, err := openSystem()
	if err != nil {
		return 0, false, err
	}
	if addr = s.symbol(name); addr == 0 {
		return 0, false, nil
	}
	var info struct{ _, header, _, _ uintptr } // Dl_info
	if inLibrary, _, _ := purego.SyscallN(s.dladdr, uintptr(addr), uintptr(unsafe.Pointer(&info))); int32(inLibrary) == 0 {
		return 0, false, nil // A thread-local variable has no one address.
	}
	// Mach-O symbols have no type, so a function is whatever is among the instructions.
	var size uint64
	segment, section := []byte("__TEXT\x00"), []byte("__text\x00")
	start, _, _ := purego.SyscallN(s.sectionData, info.header,
		uintptr(unsafe.Pointer(&segment[0])), uintptr(unsafe.Pointer(&section[0])), uintptr(unsafe.Pointer(&size)))
	return addr, addr-uint64(start) < size, nil
}

// syncCode makes instruction fetches see what has been written to code.
func syncCode(code []byte) error {
	if runtime.GOARCH == "amd64" {
		return nil
	}
	s, err := openSystem()
	if err == nil {
		purego.SyscallN(s.invalidateCode, uintptr(addressOf(code)), uintptr(len(code)))
	}
	return err
}

// syncThreads does nothing: macOS asks for no more than syncCode, and offers no more.
func syncThreads() error { return nil }

// openGenerated loads a library for good.
func openGenerated(write func(objfile.OS) ([]byte, error)) (handle, error) {
	contents, err := write(objfile.Darwin)
	if err != nil {
		return 0, err
	}
	file, err := os.CreateTemp("", "ksc-*.dylib")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Close()); err != nil {
		return 0, err
	}
	return openLibrary(file.Name())
}

func chainHandler(int, uint64, *uint64) error { return errors.ErrUnsupported }
