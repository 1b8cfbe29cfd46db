package main

import (
	"runtime"
	"runtime/debug"
)

// tuneHeap suits the heap to a short job that makes little garbage. The collector is
// off until the heap is large; most compilations end before that, and the rest then
// collect as usual.
func tuneHeap(inputSize int) {
	const (
		largeHeap    = 256 << 20
		largeInput   = 32 << 10
		heapPerInput = 400 // At most, in bytes for each byte.
	)
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
	if inputSize >= largeInput {
		preferHugePages(min(inputSize*heapPerInput, largeHeap*3/4))
	}
	debug.SetMemoryLimit(min(limit, largeHeap))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
