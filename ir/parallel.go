package ir

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// itemsPerWorker is how many functions make another goroutine worth starting.
const itemsPerWorker = 16

// inParallel does items 0 to n-1, each started after those before it. Every goroutine
// calls newWorker once, for a function that may keep memory from one item to the next.
// A panic in any of them goes on in the caller.
func inParallel(n int, newWorker func() func(item int)) {
	var next atomic.Int64
	var crash atomic.Pointer[InternalError]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash.CompareAndSwap(nil, internalError(cause, ""))
			}
		}()
		do := newWorker()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n/itemsPerWorker) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if e := crash.Load(); e != nil {
		panic(e)
	}
}
