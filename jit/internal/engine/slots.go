package engine

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// maxCalls is how many calls may be in progress in an engine. Each takes four of the 65,530
// mappings that Linux allows a process.
const maxCalls = 10_000

// ErrTooManyCalls is the error of one more.
var ErrTooManyCalls = errors.New("stack overflow: 10000 calls into native code are in progress")

// slot is the right to a stack. Its owner says which program is in use.
type slot struct {
	owner atomic.Uint64 // Zero if it is free.
	stack *stack        // Nil until it is needed.
	used  atomic.Bool   // Since its stack was last shrunk. Only shared slots keep this.
	_     [44]byte      // Neighbours are for other cores.
}

// set comes after all earlier stores, but perhaps also after a later load. On amd64 that is
// a plain store, where an atomic one would add a fifth to the time of a call.
//
//go:norace
func (s *slot) set(owner uint64) {
	if runtime.GOARCH == "amd64" {
		*(*uint64)(unsafe.Pointer(&s.owner)) = owner
	} else {
		s.owner.Store(owner)
	}
}

// slots never shrinks, and is read without a lock.
type slots struct {
	// own has a slot for each of the scheduler's processors. Only a goroutine that is pinned to
	// one takes its slot, so that needs no atomic operation.
	own    []slot
	grow   sync.Mutex
	shared atomic.Pointer[[]*slot]
}

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

func (t *slots) init() {
	t.own = make([]slot, runtime.GOMAXPROCS(0))
	t.shared.Store(new([]*slot))
}

// takeOwn returns nil if the slot is in use: by a long call, or by one that has called Go.
func (t *slots) takeOwn(owner uint64) (s *slot) {
	if i := procPin(); uint(i) < uint(len(t.own)) && t.own[i].owner.Load() == 0 {
		s = &t.own[i]
		s.set(owner)
	}
	procUnpin()
	return s
}

func (t *slots) takeShared(owner uint64) (*slot, error) {
	for _, s := range *t.shared.Load() {
		if s.owner.Load() == 0 && s.owner.CompareAndSwap(0, owner) {
			s.used.Store(true)
			return s, nil
		}
	}
	t.grow.Lock()
	defer t.grow.Unlock()
	if len(*t.shared.Load()) >= maxCalls {
		return nil, ErrTooManyCalls
	}
	s := new(slot)
	s.owner.Store(owner)
	s.used.Store(true)
	shared := append(*t.shared.Load(), s)
	t.shared.Store(&shared)
	return s, nil
}

// shrinkShared gives back the pages of idle stacks, of which there may be thousands.
func (t *slots) shrinkShared() {
	for _, s := range *t.shared.Load() {
		if s.used.Load() && s.owner.CompareAndSwap(0, ownCall) {
			if s.used.Store(false); s.stack != nil {
				s.stack.shrink()
			}
			s.owner.Store(0)
		}
	}
}

func (t *slots) has(owner uint64) bool {
	for i := range t.own {
		if t.own[i].owner.Load() == owner {
			return true
		}
	}
	return slices.ContainsFunc(*t.shared.Load(), func(s *slot) bool { return s.owner.Load() == owner })
}
