package engine

import (
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// MaxCalls is how many calls may be in progress in an engine. Each takes four of the 65,530
// mappings that Linux allows a process.
const MaxCalls = 10_000

// ErrTooManyCalls is the error of one more.
var ErrTooManyCalls = errors.New("stack overflow: 10000 calls into native code are in progress")

// slot is the right to a stack. Its owner also says which program is in use, so a call
// needs just one atomic operation.
type slot struct {
	owner atomic.Uint64 // Zero if it is free.
	stack *stack        // Nil until it is needed.
	_     [48]byte      // Neighbours are for other cores.
}

// release frees the slot. On amd64 every store comes after those before it, which is all that is
// needed, and an atomic one would add a fifth to the time of a call.
//
//go:norace
func (s *slot) release() {
	if runtime.GOARCH == "amd64" {
		*(*uint64)(unsafe.Pointer(&s.owner)) = 0
	} else {
		s.owner.Store(0)
	}
}

// slots never shrinks, and is read without a lock.
type slots struct {
	first  [64]slot
	spread uintptr // A mask for the hints, so that few stacks serve few cores.
	grow   sync.Mutex
	more   atomic.Pointer[[]*slot]
}

func (t *slots) init() {
	t.spread = min(1<<bits.Len(uint(2*runtime.GOMAXPROCS(0)-1)), uintptr(len(t.first))) - 1
	t.more.Store(new([]*slot))
}

// preferred returns the slot to try first. Goroutines give addresses on their stacks, and so tend to keep apart.
func (t *slots) preferred(address uintptr) *slot {
	const smallestStack, golden = 11, 0x9E3779B97F4A7C15
	return &t.first[uintptr(uint64(address>>smallestStack)*golden>>58)&t.spread%uintptr(len(t.first))]
}

func (t *slots) all(yield func(*slot) bool) {
	for i := range t.first {
		if !yield(&t.first[i]) {
			return
		}
	}
	for _, s := range *t.more.Load() {
		if !yield(s) {
			return
		}
	}
}

// take returns any free slot, now with an owner.
func (t *slots) take(owner uint64) (*slot, error) {
	for s := range t.all {
		if s.owner.Load() == 0 && s.owner.CompareAndSwap(0, owner) {
			return s, nil
		}
	}
	t.grow.Lock()
	defer t.grow.Unlock()
	if len(t.first)+len(*t.more.Load()) >= MaxCalls {
		return nil, ErrTooManyCalls
	}
	s := new(slot)
	s.owner.Store(owner)
	more := append(*t.more.Load(), s)
	t.more.Store(&more)
	return s, nil
}

func (t *slots) has(owner uint64) bool {
	for s := range t.all {
		if s.owner.Load() == owner {
			return true
		}
	}
	return false
}
