package engine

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
type StackOverflowError struct{ asm.Position }

func (*StackOverflowError) Error() string { return "stack overflow" }

// CanceledError reports that a call was stopped because its context was done.
type CanceledError struct {
	Cause error // From [context.Cause].
	asm.Position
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
	statusClosed
	statusThrew
	statusCallOut // Plus the number of a thunk. The code can be resumed.
)

// ownCall is the owner of a slot whose call is not in a [Program].
const ownCall = 1

// activation is one call in progress.
type activation struct {
	slot      *slot
	transient *load // Lives as long as the call.
}

// call runs the function that prepare, called with the engine locked, returns.
func (e *Engine) call(ctx context.Context, args []Value, prepare func() (uint64, *load, error)) (result Result, err error) {
	if len(args) > maxArgs {
		return Result{}, fmt.Errorf("a call has %d arguments, and the limit is %d", len(args), maxArgs)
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
	s := a.slot.stack
	if err := e.execute(ctx, s, new(Call), e.gates.enter); err != nil {
		return Result{}, err
	}
	return s.frame.result, nil
}

// ensureStack gives a slot a stack, if it has none.
func (e *Engine) ensureStack(s *slot) (err error) {
	if s.stack == nil {
		if s.stack, err = newStack(e.gates, e.catcher); err == nil {
			e.slots.grow.Lock()
			defer e.slots.grow.Unlock()
			e.stacks = append(e.stacks, s.stack)
		}
	}
	return err
}

func (e *Engine) begin(args []Value, prepare func() (uint64, *load, error)) (a activation, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return a, ErrClosed
	}
	s, err := e.slots.takeShared(ownCall)
	if err != nil {
		return a, err
	}
	defer func() {
		if err != nil {
			s.owner.Store(0)
		}
	}()
	if err := e.ensureStack(s); err != nil {
		return a, err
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
	e.running++
	s.stack.prepare(target, args)
	return activation{s, transient}, nil
}

// FlushLibc empties C's buffers, which Go would not do on exit.
func (e *Engine) FlushLibc() {
	if fflush := e.fflush.Load(); fflush != 0 {
		callC(fflush, nil)
	}
}

func (e *Engine) end(a activation) error {
	e.FlushLibc()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running--
	a.slot.stack.reset()
	a.slot.owner.Store(0)
	if a.transient != nil {
		e.free(a.transient)
	}
	return e.collect()
}

// execute enters native code through a gate, and stays until it ends.
func (e *Engine) execute(ctx context.Context, s *stack, c *Call, gate uint64) error {
	if ctx != nil && ctx.Done() != nil {
		if ctx.Err() != nil {
			return &CanceledError{Cause: context.Cause(ctx)}
		}
		defer s.reset()
		defer stopWhenDone(ctx, s.alone[:])()
	}
	c.frame = s.frameAddress()
	return e.serve(ctx, s, c, status(callC(gate, unsafe.Pointer(c))))
}

// serve runs each host function that the code has left for, and resumes it, until it ends.
func (e *Engine) serve(ctx context.Context, s *stack, c *Call, why status) error {
	if why == statusReturned {
		return nil
	}
	if ctx == nil {
		ctx = context.Background()
	}
	defer s.rewind()
	for ; why != statusReturned; why = status(callC(e.gates.resume, unsafe.Pointer(c))) {
		value, err := e.answer(ctx, s, why)
		if err != nil {
			return err
		}
		s.frame.result = Result{value.bits, value.bits}
	}
	return nil
}

// answer runs the host function that the code has left for, or else says why it cannot go on.
func (e *Engine) answer(ctx context.Context, s *stack, why status) (Value, error) {
	f := s.frame
	switch {
	case f.fault != 0 && asm.Cause(f.fault) != asm.PastLimit:
		return Value{}, &FaultError{Cause: asm.Cause(f.fault), Position: f.position()}
	case f.crash.signal != 0:
		return Value{}, e.explain(s)
	case why == statusThrew:
		return Value{}, e.catch(s)
	case why == statusTrapped && atomic.LoadUint64(&f.limit) == stopLimit && ctx.Err() != nil:
		return Value{}, &CanceledError{context.Cause(ctx), f.position()}
	case why == statusTrapped:
		s.shrink()
		return Value{}, &StackOverflowError{f.position()}
	}
	called := &(*e.thunks.Load())[why-statusCallOut]
	if called.host == nil {
		return Value{}, &UnresolvedError{called.name}
	}
	return called.host(ctx, Args{&f.args})
}

// stopWhenDone makes the code that uses some stacks trap once ctx is done. After the returned
// function returns, nothing will touch them, so another call can have them.
func stopWhenDone(ctx context.Context, stacks []*stack) (disarm func()) {
	stored := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		for _, s := range stacks {
			atomic.StoreUint64(&s.frame.limit, stopLimit)
			atomic.StoreUint64(&s.frame.internalLimit, stopLimit)
		}
		close(stored)
	})
	return func() {
		if !stop() {
			<-stored
		}
	}
}
