package jit

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/jit/internal/engine"
)

// turns lets one call at a time have the counted state of a module, as counts are not atomic.
type turns struct {
	token     chan struct{} // Is full while a call has its turn.
	isStarted atomic.Bool   // The globals have their values.

	mu    sync.Mutex
	calls int // That have a turn, wait for one, or have lent theirs.
	// last is for the last of those to run, once the module is closed.
	last     func() error
	isClosed bool
}

func newTurns() *turns { return &turns{token: make(chan struct{}, 1)} }

// A visit is the context of a call that Go's side must know more about.
type visit struct {
	context.Context
	turns   *turns // If it has a turn.
	deliver func(result unsafe.Pointer)
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

// runInTurn makes a call that may need a turn, or has a result to deliver.
func (e *entry) runInTurn(ctx context.Context, call *engine.Call, deliver func(unsafe.Pointer)) error {
	t := e.turns
	if t == nil || !e.signature.SharesCounts && t.isStarted.Load() {
		if deliver != nil {
			ctx = &visit{orBackground(ctx), nil, deliver}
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
	err := e.program.Run(&visit{ctx, t, deliver}, call)
	if err == nil && e.signature.InitializesGlobals {
		t.isStarted.Store(true)
	}
	return err
}

func (t *turns) join() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isClosed {
		t.calls++
	}
	return !t.isClosed
}

func (t *turns) leave() {
	t.mu.Lock()
	t.calls--
	isLast := t.calls == 0 && t.isClosed
	if t.mu.Unlock(); isLast {
		_ = t.last() // Close has returned, so nobody is left to tell.
	}
}

// close runs a function once no call can touch the state any more.
func (t *turns) close(last func() error) error {
	t.mu.Lock()
	t.last, t.isClosed = last, true
	isIdle := t.calls == 0
	if t.mu.Unlock(); isIdle {
		return last()
	}
	return nil
}

// outside runs a Go function for a call. That lends its turn meanwhile, so the function may call the module again.
func (call callback) outside(ctx context.Context, block unsafe.Pointer) error {
	if v, ok := ctx.(*visit); ok {
		if ctx = v.Context; v.turns != nil {
			<-v.turns.token
			defer func() { v.turns.token <- struct{}{} }()
		}
	}
	return call(ctx, block)
}

func deliver(ctx context.Context, args engine.Args) (engine.Value, error) {
	ctx.(*visit).deliver(args.Pointer(0))
	return engine.Value{}, nil
}
