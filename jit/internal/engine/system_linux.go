//go:build amd64 || arm64

package engine

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/ksc/ksc/objfile"
)

const (
	// From Linux 6.7, MAP_STACK keeps out huge pages, which would make the first touch clear 2 MiB.
	mapFlags      = unix.MAP_NORESERVE | unix.MAP_STACK
	discardAdvice = unix.MADV_DONTNEED
	onlyIfLoaded  = 0x4 // RTLD_NOLOAD
)

var unwinderLibraries = [...]unwinderLibrary{{"libgcc_s.so.1", false}, {"libunwind.so.1", true}}

// system is libm and, since dlsym searches what a library depends on, libc.
type system struct {
	handle
	dladdr1 uintptr
}

var openSystem = sync.OnceValues(func() (s system, err error) {
	// As in an executable, other libraries may use libm without saying that they need it.
	if s.handle, err = dlopen("libm.so.6", purego.RTLD_GLOBAL); err == nil {
		s.dladdr1, err = purego.Dlsym(purego.RTLD_DEFAULT, "dladdr1")
	}
	return s, err
})

// keepHeap stops glibc from giving back pages that the next call will need again, as llvmdialect/crt does for an executable.
var keepHeap = sync.OnceFunc(func() {
	const large = 31 << 20
	s, _ := openSystem()
	block, _, _ := purego.SyscallN(uintptr(s.symbol("malloc")), large)
	_, _, _ = purego.SyscallN(uintptr(s.symbol("free")), block)
})

// systemSymbol returns the address of a name in libm or libc, or zero.
func systemSymbol(name string) (addr uint64, function bool, err error) {
	s, err := openSystem()
	if err != nil {
		return 0, false, err
	}
	if addr = s.symbol(name); addr == 0 && strings.HasPrefix(name, "pthread_") {
		addr = handle(purego.RTLD_DEFAULT).symbol(name) // Before glibc 2.34 they have a library of their own, which purego needs too.
	}
	if addr == 0 {
		return 0, false, nil
	}
	if name == "malloc" {
		keepHeap()
	}
	const wantSymbol = 1 // RTLD_DL_SYMENT
	var (
		info   [4]uintptr // Dl_info
		symbol *elf.Sym64
	)
	inLibrary, _, _ := purego.SyscallN(s.dladdr1, uintptr(addr), uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&symbol)), wantSymbol)
	if int32(inLibrary) == 0 {
		return 0, false, nil // A thread-local variable has no one address.
	}
	// What an indirect function, such as sin, selects for this CPU has no symbol.
	return addr, symbol == nil || elf.ST_TYPE(symbol.Info) == elf.STT_FUNC || elf.ST_TYPE(symbol.Info) == elf.STT_GNU_IFUNC, nil
}

// openGenerated loads a library for good. Its file is in memory, and stays open under
// a path that a debugger can read whenever it attaches.
func openGenerated(write func(objfile.OS) ([]byte, error)) (handle, error) {
	contents, err := write(objfile.Linux)
	if err != nil {
		return 0, err
	}
	fd, err := unix.MemfdCreate("ksc", unix.MFD_CLOEXEC)
	if err != nil {
		return 0, os.NewSyscallError("memfd_create", err)
	}
	if _, err := unix.Write(fd, contents); err != nil {
		return 0, errors.Join(os.NewSyscallError("write", err), unix.Close(fd))
	}
	return openLibrary(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd))
}

// chainHandler replaces the handler of a signal, if it has one, and keeps its flags and
// mask. It stores the old one first. It asks the kernel, so as not to open libc.
func chainHandler(signal int, handler uint64, previous *uint64) error {
	const ignored = 1 // SIG_IGN, after SIG_DFL.
	var action struct{ handler, flags, restorer, mask uint64 }
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&action)), unsafe.Sizeof(action.mask), 0, 0)
	if errno == 0 && action.handler > ignored {
		*previous, action.handler = action.handler, handler
		_, _, errno = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, unsafe.Sizeof(action.mask), 0, 0)
	}
	if errno != 0 {
		return os.NewSyscallError("rt_sigaction", errno)
	}
	return nil
}
