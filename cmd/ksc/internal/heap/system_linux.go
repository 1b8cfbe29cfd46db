package heap

import (
	"math"
	"time"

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
		advise(start, min(step, end-start), unix.MADV_POPULATE_WRITE)
	}
}

// populateLarge is [populate] with huge pages, for as long as they come quickly. They mostly
// cost far less than small ones. But a virtual machine may have handed its free ones back to its host,
// and then they cost more.
// If they all come quickly, the spare bytes that follow get them too, when they are first touched.
func populateLarge(start, size, spare uintptr) {
	const hugePage, slow = 2 << 20, time.Millisecond
	// The caller is at work in the first already.
	first, end := (start+hugePage)&^(hugePage-1), (start+size)&^(hugePage-1)
	next := first
	isQuick := true
	for ; isQuick && next < end; next += hugePage {
		began := time.Now()
		advise(next, hugePage, unix.MADV_HUGEPAGE)
		advise(next, hugePage, unix.MADV_POPULATE_WRITE)
		isQuick = time.Since(began) < slow
	}
	if isQuick {
		advise(end, spare, unix.MADV_HUGEPAGE)
	}
	populate(start, first-start)
	populate(next, end-min(next, end))
}

func advise(start, size, advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, advice)
}
