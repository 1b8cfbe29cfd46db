package engine

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/ksc/ksc/asm"
)

// Pool is the machine code of the threads that share loops: llvmdialect/pool, for guarded code. It
// is never unloaded, so no engine's care for its own pages can disturb a worker that waits in it.
type Pool struct{ open, run, close uint64 }

// LoadPool loads that code for good.
func LoadPool(object *asm.Object) (*Pool, error) {
	e, err := New(Options{})
	if err != nil {
		return nil, err
	}
	p, err := e.Link([]*asm.Object{object}, false)
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return &Pool{p.Address("ksc.crew.open"), p.Address("ksc.crew.run"), p.Address("ksc.crew.close")}, nil
}

// Sharing is how an engine's code gets threads.
type Sharing struct {
	// Name is that of the function that code calls, which llvm.Share describes.
	Name string
	// Pool is asked when that is first called.
	Pool func() (*Pool, error)
}

// declined is the result that leaves a loop to its caller.
const declined = -1

// crew is an engine's worker threads. Each thread, the caller's too, has a stack for its chunks of a loop, so a chunk
// that traps leaves only that stack, and the call goes on to wait for the other chunks.
type crew struct {
	mu     sync.Mutex // Held for a job.
	isOpen bool
	code   *Pool
	stacks []*stack // None if there can be no second thread.
	posts  []post
	shared sharedWithPool
}

// sharedWithPool is !crew in guarded.mlir.
type sharedWithPool struct {
	pool                uint64
	_                   [3]uint64
	count, width, grain uint64
	closure             uint64
	outcome             int64
	posts               *post
	enter, resume       uint64
	sharing             uint64
	setting             *byte
}

// post is !post in guarded.mlir. To a gate it is a [Call].
type post struct {
	frame                      *frame
	args, result, stackPointer *uint64
	why                        uint64
}

// share is the host function of [Sharing]. A call that finds the crew busy runs its loop alone.
func (e *Engine) share(ctx context.Context, args Args) (Value, error) {
	c := &e.crew
	if !c.mu.TryLock() {
		return Int(declined), nil
	}
	defer c.mu.Unlock()
	if !c.isOpen {
		if err := e.openCrew(); err != nil {
			return Value{}, err
		}
	}
	if len(c.stacks) == 0 {
		return Int(declined), nil
	}
	for _, s := range c.stacks {
		s.reset()
		s.frame.target = args.ints[0]
	}
	if ctx.Done() != nil {
		defer stopWhenDone(ctx, c.stacks)()
	}
	c.shared.closure, c.shared.count, c.shared.width, c.shared.grain = args.ints[1], args.ints[2], args.ints[3], args.ints[4]
	callC(c.code.run, unsafe.Pointer(&c.shared))
	for i := range c.posts {
		if p := &c.posts[i]; uintptr(c.shared.outcome) == uintptr(unsafe.Pointer(p)) {
			return Value{}, e.whyChunkLeft(ctx, c.stacks[i], status(p.why))
		}
	}
	return Int(c.shared.outcome), nil
}

// whyChunkLeft returns the error of a chunk that did not return. It cannot be resumed, as later ones have been given up.
func (e *Engine) whyChunkLeft(ctx context.Context, s *stack, why status) error {
	if _, err := e.answer(ctx, s, why); err != nil {
		return err
	}
	return errors.New("a loop that threads share cannot call Go")
}

func (e *Engine) openCrew() (err error) {
	c := &e.crew
	if c.code, err = e.opts.Sharing.Pool(); err != nil {
		return err
	}
	sharing := statusCallOut + status(slices.IndexFunc(*e.thunks.Load(), func(t thunk) bool { return t.name == e.opts.Sharing.Name }))
	setting := append([]byte(os.Getenv("KSC_THREADS")), 0)
	c.shared = sharedWithPool{enter: e.gates.enter, resume: e.gates.resume, sharing: uint64(sharing), setting: &setting[0]}
	pinnedEngines.Store(e, nil)
	callC(c.code.open, unsafe.Pointer(&c.shared))
	if c.isOpen = true; c.shared.pool == 0 {
		return nil
	}
	limit := (*uint64)(pointerTo(c.shared.pool))
	for *limit > 1 && uint64(len(c.stacks)) < *limit {
		s, err := newStack(e.gates, e.catcher)
		if err != nil {
			*limit = uint64(len(c.stacks)) // Fewer threads will do.
			break
		}
		f := s.frame
		c.stacks, c.posts = append(c.stacks, s), append(c.posts, post{frame: f, args: &f.args.ints[0], result: &f.result.integer, stackPointer: &f.nativeSP})
	}
	c.shared.posts = unsafe.SliceData(c.posts)
	return nil
}

// stop ends the threads, once no call is in progress.
func (c *crew) stop() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shared.pool != 0 {
		callC(c.code.close, unsafe.Pointer(&c.shared))
	}
	for _, s := range c.stacks {
		err = errors.Join(err, s.free())
	}
	c.shared, c.stacks, c.posts = sharedWithPool{}, nil, nil
	return err
}
