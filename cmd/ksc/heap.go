package main

import (
	"runtime"
	"runtime/debug"
	"unsafe"
)

// tuneHeap suits the heap to a short job that makes little garbage. The collector is
// off until the heap is large; most compilations end before that, and the rest then
// collect as usual.
func tuneHeap(inputSize int) {
	const (
		largeHeap    = 256 << 20
		largeInput   = 32 << 10
		heapPerInput = 200 // In bytes for each byte, until memory starts to be reused.
		reuseStart   = 36 << 20
	)
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
	if inputSize >= largeInput {
		// Page faults would take half of the time. Another core can take them in advance.
		size := min(inputSize*heapPerInput, reuseStart)
		start := growHeap(size)
		runtime.GC()
		go populate(start, uintptr(size))
	}
	debug.SetMemoryLimit(min(limit, largeHeap))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// growHeap returns the address of size bytes of garbage, untouched, at the end of the heap.
//
//go:noinline
func growHeap(size int) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, size))))
}

// warmHeap prepares the memory that even the smallest job will take.
func warmHeap() {
	const ownPages, smallestJob = 40 << 10, 1 << 20
	populate(growHeap(ownPages)+ownPages, smallestJob)
}
