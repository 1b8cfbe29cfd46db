package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages grows the heap by size bytes, untouched, that the kernel may back with
// huge pages. Page faults and TLB misses otherwise take a third of a large compilation.
func preferHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // It is only advice.
	runtime.GC()
}
