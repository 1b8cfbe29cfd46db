package jit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/jit/internal/engine"
)

// A countLock lets one call at a time change the reference counts of a module, which are not atomic.
type countLock struct {
	token     chan struct{} // Is full while a call holds the lock. Unlike a mutex, it can be waited for along with a context.
	isStarted atomic.Bool   // The globals have their values.

	mu    sync.Mutex
	calls int // That hold the lock, wait for it, or have let go of it while they call Go.
	// finishers wait for the last of those to end. There are several if the modules of a [Library] share the lock.
	finishers []func() error
	isClosed  bool
}

func newCountLock() *countLock { return &countLock{token: make(chan struct{}, 1)} }

// A callContext is the context of a call, with what the Go functions that it calls must know of it.
type callContext struct {
	context.Context
	lock    *countLock // If the call holds one.
	deliver func(result unsafe.Pointer)
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

// runLocked makes a call that may need the lock, or has a result to deliver.
func (e *entry) runLocked(ctx context.Context, call *engine.Call, deliver func(unsafe.Pointer)) error {
	t := e.lock
	if t == nil || !e.signature.SharesCounts && t.isStarted.Load() {
		if deliver != nil {
			ctx = &callContext{orBackground(ctx), nil, deliver}
		}
		return e.program.Run(ctx, call)
	}
	if !t.join() {
		return ErrClosed
	}
	defer t.leave()
	ctx = orBackground(ctx)
	select {
	case t.token <- struct{}{}:
		defer func() { <-t.token }()
	case <-ctx.Done():
		return &engine.CanceledError{Cause: context.Cause(ctx)}
	}
	err := e.program.Run(&callContext{ctx, t, deliver}, call)
	if err == nil && e.signature.InitializesGlobals {
		t.isStarted.Store(true)
	}
	return err
}

func (t *countLock) join() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isClosed {
		t.calls++
	}
	return !t.isClosed
}

func (t *countLock) leave() {
	t.mu.Lock()
	t.calls--
	_ = t.finishAndUnlock() // Close has returned, so nobody is left to tell.
}

// close runs a function once no call can touch the state any more.
func (t *countLock) close(finish func() error) error {
	t.mu.Lock()
	t.finishers, t.isClosed = append(t.finishers, finish), true
	return t.finishAndUnlock()
}

// finishAndUnlock unlocks mu, and runs the finishers if no call is left.
func (t *countLock) finishAndUnlock() (err error) {
	var due []func() error
	if t.calls == 0 {
		due, t.finishers = t.finishers, nil
	}
	t.mu.Unlock()
	for _, finish := range due {
		t.token <- struct{}{} // Another goroutine may be finishing another module.
		err = errors.Join(err, finish())
		<-t.token
	}
	return err
}

// unlocked runs a Go function for a call. That lets go of its lock meanwhile, so the function may call the module again.
func (call callback) unlocked(ctx context.Context, block unsafe.Pointer) error {
	if v, ok := ctx.(*callContext); ok {
		if ctx = v.Context; v.lock != nil {
			<-v.lock.token
			defer func() { v.lock.token <- struct{}{} }()
		}
	}
	return call(ctx, block)
}

func deliver(ctx context.Context, args engine.Args) (engine.Value, error) {
	ctx.(*callContext).deliver(args.Pointer(0))
	return engine.Value{}, nil
}
