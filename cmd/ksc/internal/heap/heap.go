// Package heap fits Go's heap to the command, whose jobs are short.
package heap

import (
	"runtime"
	"runtime/debug"
	"unsafe"
)

// Appetite is how many bytes of heap each byte of a source takes: while its function is in hand, and to the end.
type Appetite struct {
	working, kept int
	reuseStart    int // How large the heap is likely to be when memory starts to be reused.
}

// The appetites.
var (
	Kaleidoscope          = Appetite{200, 26, 36 << 20}
	KaleidoscopeWithDebug = Appetite{260, 42, 48 << 20}
	MLIR                  = Appetite{32, 4, 36 << 20}
)

// Tune prepares for an input, which will make little garbage. The collector is
// off until the heap is large for that input, as one huge function is all in use at once.
// Most compilations end before that, and the rest then collect as usual.
func Tune(inputSize int, appetite Appetite) {
	const (
		largeHeap    = 256 << 20
		hugeHeap     = 1 << 30
		mostPerInput = 1000
		tinyInput    = 1 << 10 // To prepare the heap takes a millisecond.
		leastSize    = 6 << 20
		leastSpare   = 48 << 20 // A short program can ask for much, by way of the library or of its loops.
	)
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(-1)
	limit = min(limit, fitAddressSpace())
	if inputSize >= tinyInput {
		// Page faults would take half of the time. Another core can take them in advance.
		working := min(leastSize+inputSize*appetite.working, appetite.reuseStart)
		size := max(working, int(min(int64(inputSize)*int64(appetite.kept), largeHeap/2, limit/8)))
		spare := int(min(max(2*int64(working), leastSpare), limit/8))
		start := grow(size + spare)
		runtime.GC()
		go populateLarge(start, uintptr(size), uintptr(spare))
	}
	debug.SetMemoryLimit(min(limit, max(largeHeap, min(int64(inputSize)*mostPerInput, hugeHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// Spare returns what "ulimit -v" leaves for the heap.
func Spare() int64 {
	const reserved = 1750 << 20 // By Go, libc and the JIT, at the start.
	return max(addressSpace()-reserved, addressSpace()/8)
}

// fitAddressSpace keeps the threads within "ulimit -v", and returns what that leaves for the heap.
func fitAddressSpace() int64 {
	const perThread = 256 << 20 // Libc gives each a stack and an arena, and they must not take most of the rest.
	spare := Spare()
	if threads := max(2, spare/perThread); threads < int64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(threads))
	}
	return spare
}

// grow returns the address of size bytes of garbage, untouched, at the end of the heap.
//
//go:noinline
func grow(size int) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, size))))
}

// growStack makes room for the smallest job in one step. To move a stack, Go reads the tables
// of each function on it from the executable, so that is cheapest while there are few.
//
//go:noinline
func growStack(i int) byte {
	var frame [20 << 10]byte
	return frame[i]
}

// This prepares the memory that even the smallest job will take, before the dialects are declared.
func init() {
	const ownPages, dialects, smallestJob = 40 << 10, 512 << 10, 1 << 20
	start := grow(ownPages) + ownPages
	go populate(start+dialects, smallestJob)
	populate(start, dialects) // Another thread would come too late for these.
	growStack(0)
}
