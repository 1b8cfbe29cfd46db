package jit

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/asm"
)

// StackOverflowError reports that a call used up its stack.
type StackOverflowError struct{}

func (*StackOverflowError) Error() string { return "stack overflow" }

// CanceledError reports that a call was stopped because its context was done.
type CanceledError struct {
	Cause error // From [context.Cause].
}

func (e *CanceledError) Error() string { return "execution stopped: " + e.Cause.Error() }

func (e *CanceledError) Unwrap() error { return e.Cause }

// UnresolvedError reports a call of a name that resolves to no function.
type UnresolvedError struct{ Name string }

func (e *UnresolvedError) Error() string { return fmt.Sprintf("no function %q is defined", e.Name) }

// status is why native code came back to Go.
type status int32

const (
	statusReturned status = iota
	statusTrapped
	statusCallOut // Plus the number of a thunk. The code can be resumed.
)

// activation is one call in progress.
type activation struct {
	stack     *stack
	transient *load // Lives as long as the call.
}

// call runs the function that prepare, called with the engine locked, returns.
func (e *Engine) call(ctx context.Context, args []Value, prepare func() (uint64, *load, error)) (result Result, err error) {
	if len(args) > maxArgs {
		return Result{}, fmt.Errorf("a call has %d arguments, and the limit is %d", len(args), maxArgs)
	}
	if ctx.Err() != nil {
		return Result{}, &CanceledError{context.Cause(ctx)}
	}
	a, err := e.begin(args, prepare)
	if err != nil {
		return Result{}, err
	}
	defer func() {
		if endErr := e.end(a); endErr != nil {
			err = errors.Join(err, endErr)
		}
	}()
	// C frames and errno belong to a thread, and may be live across a host function.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if ctx.Done() != nil {
		defer a.stack.frame.stopWhenDone(ctx)()
	}
	return e.execute(ctx, a.stack)
}

func (e *Engine) begin(args []Value, prepare func() (uint64, *load, error)) (a activation, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return a, ErrClosed
	}
	if len(e.stacks) == 0 {
		s, err := newStack(e.gates, e.catcher)
		if err != nil {
			return a, err
		}
		e.stacks = append(e.stacks, s)
	}
	target, transient, err := prepare()
	if err != nil {
		return a, err
	}
	if err := e.memory.publish(); err != nil {
		if transient != nil {
			e.free(transient)
		}
		return a, err
	}
	last := len(e.stacks) - 1
	a = activation{e.stacks[last], transient}
	e.stacks = e.stacks[:last]
	e.running++
	a.stack.prepare(target, args)
	return a, nil
}

func (e *Engine) flushLibc() {
	if fflush := e.fflush.Load(); fflush != 0 {
		callC(fflush, nil)
	}
}

func (e *Engine) end(a activation) error {
	e.flushLibc() // Go exits without emptying libc's buffers.
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running--
	e.stacks = append(e.stacks, a.stack)
	if a.transient != nil {
		e.free(a.transient)
	}
	return e.collect()
}

// execute enters native code, and resumes it after each host function, until it ends.
func (e *Engine) execute(ctx context.Context, s *stack) (Result, error) {
	f := s.frame
	for gate := e.gates.enter; ; gate = e.gates.resume {
		why := status(callC(gate, unsafe.Pointer(f)))
		switch {
		case why == statusReturned:
			return f.result, nil
		case f.fault != 0 && asm.Cause(f.fault) != asm.PastLimit:
			return Result{}, f.reported()
		case f.crash.signal != 0:
			return Result{}, e.explain(s)
		case atomic.LoadUint64(&f.limit) == stopLimit:
			return Result{}, &CanceledError{context.Cause(ctx)}
		case why == statusTrapped:
			s.shrink()
			return Result{}, &StackOverflowError{}
		}
		e.mu.Lock()
		b := e.thunks[why-statusCallOut]
		host := b.host
		e.mu.Unlock()
		if host == nil {
			return Result{}, &UnresolvedError{b.name}
		}
		value, err := host(f.args)
		if err != nil {
			return Result{}, err
		}
		f.result = Result{value.bits, value.bits}
	}
}

// stopWhenDone makes the code that uses f trap once ctx is done. After the returned
// function returns, nothing will touch f, so another call can have it.
func (f *frame) stopWhenDone(ctx context.Context) (disarm func()) {
	stored := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		atomic.StoreUint64(&f.limit, stopLimit)
		close(stored)
	})
	return func() {
		if !stop() {
			<-stored
		}
	}
}
