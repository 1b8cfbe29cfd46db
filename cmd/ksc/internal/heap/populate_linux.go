package heap

import "golang.org/x/sys/unix"

// populate has the kernel back a range of the heap with memory now, which costs far less
// than a fault for each page. It changes no contents, and failing does no harm.
func populate(start, size uintptr) {
	const step = 512 << 10 // Other threads cannot map memory during one call.
	for end := start + size; start < end; start += step {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, min(step, end-start), unix.MADV_POPULATE_WRITE)
	}
}
