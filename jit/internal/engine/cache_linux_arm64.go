package engine

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncCode makes every core's instruction cache agree with what has been written to code.
// The kernel does that only when a page first becomes executable, not when it is reused.
func syncCode(code []byte) error {
	start := addressOf(code)
	flushCaches(start, start+uint64(len(code)))
	return nil
}

// flushCaches needs start to be below end.
func flushCaches(start, end uint64)

// syncThreads makes the threads that are running native code discard the instructions
// that they have fetched ahead. Others do so when they pass a gate.
func syncThreads() error {
	// MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, after the command that registers for it.
	const register, synchronize = 1 << 6, 1 << 5
	for _, command := range [...]uintptr{register, synchronize} {
		if _, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0); errno != 0 {
			return os.NewSyscallError("membarrier", errno)
		}
	}
	return nil
}
