package heap

import (
	"math"

	"golang.org/x/sys/unix"
)

// addressSpace returns the limit that "ulimit -v" sets.
func addressSpace() int64 {
	limit := unix.Rlimit{Cur: math.MaxInt64}
	_ = unix.Getrlimit(unix.RLIMIT_AS, &limit)
	return int64(min(limit.Cur, math.MaxInt64))
}

// populate has the kernel back a range of the heap with memory now, which costs far less
// than a fault for each page. It changes no contents, and failing does no harm.
func populate(start, size uintptr) {
	const step = 512 << 10 // Other threads cannot map memory during one call.
	for end := start + size; start < end; start += step {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, min(step, end-start), unix.MADV_POPULATE_WRITE)
	}
}
