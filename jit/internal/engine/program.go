package engine

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/objfile"
)

// Program is code whose names are its own, and which nothing replaces. So its calls take no lock.
type Program struct {
	engine *Engine
	id     uint64
	door   atomic.Uint64 // Where a call goes next: to the gate, or to be refused.
	doorway
	usesC      bool
	load       *load
	code, data span // By address.
	exports    map[string]uint64
}

// Call is the start of a block of memory that holds the arguments and results of one call. The
// block may be on a goroutine's stack, which moves while Go runs.
type Call struct {
	frame uint64
	door  uint64 // The address of its program's.
	// Adapter is the function that is run, on the address of the block. Callee is for it to read.
	Adapter, Callee uint64
}

// The offsets that an adapter needs. The block's first word is the address of a frame, and after
// any call, the word at BlockOffset in that frame is where the block is now.
const (
	CalleeOffset = int64(unsafe.Offsetof(Call{}.Callee))
	BlockOffset  = int64(frameCall)
)

// Link loads objects as a program. It can use what the engine has, and defines nothing for others.
// If it uses C for more than computing, a call stays on its thread, and C's output is flushed after it.
// Any libraries are searched first, and for this program alone, but stay loaded until the engine is closed.
func (e *Engine) Link(objects []*asm.Object, usesC bool, libraries ...*objfile.Library) (*Program, error) {
	image, err := objfile.Link(objects, objfile.LinkOptions{})
	if err != nil {
		return nil, err
	}
	doorway, err := placeDoorway()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	l, err := e.placePublished(image, libraries...)
	if err != nil {
		return nil, err
	}
	e.lastOwner++
	e.running++ // For all that the engine knows, it is.
	p := &Program{engine: e, doorway: doorway, id: e.lastOwner, usesC: usesC, load: l, exports: map[string]uint64{}}
	p.door.Store(e.gates.adapt)
	base := addressOf(l.chunk.mem)
	p.code, p.data = span{base + l.code.start, base + l.code.end}, span{base + l.data.start, base + l.data.end}
	for symbol, address := range image.Exports() {
		p.exports[symbol.Name] = address
	}
	e.programs[p] = struct{}{}
	return p, nil
}

// LinkPermanently loads an object of one function that lasts as long as the engine, and returns its address.
func (e *Engine) LinkPermanently(object *asm.Object, name string) (uint64, error) {
	image, err := objfile.Link([]*asm.Object{object}, objfile.LinkOptions{Entry: name})
	if err != nil {
		return 0, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	_, err = e.placePublished(image)
	return image.Entry(), err
}

func (e *Engine) placePublished(image *objfile.Image, libraries ...*objfile.Library) (*load, error) {
	if e.closed {
		return nil, ErrClosed
	}
	own, err := e.open(libraries)
	if err != nil {
		return nil, err
	}
	l, err := e.place(image, own...)
	if err != nil {
		return nil, err
	}
	if err := e.memory.publish(); err != nil {
		e.free(l)
		return nil, err
	}
	return l, nil
}

// IsClosed reports whether Close has been called.
func (p *Program) IsClosed() bool { return p.door.Load() == p.refuse }

// Hold keeps the program's memory, even if it is closed meanwhile, until release is called.
func (p *Program) Hold() (release func(), err error) {
	s, err := p.engine.slots.takeShared(p.id)
	if err != nil {
		return nil, err
	}
	return func() { s.owner.Store(0) }, nil
}

// Reserve is [Program.Hold] for the sake of one call, which must be made, and can be even after Close.
func (p *Program) Reserve() (run func(*Call) error, err error) {
	s, err := p.engine.slots.takeShared(p.id)
	if err != nil {
		return nil, err
	}
	if p.IsClosed() {
		s.owner.Store(0)
		return nil, ErrClosed
	}
	return func(c *Call) error {
		defer s.owner.Store(0)
		if err := p.engine.ensureStack(s); err != nil {
			return err
		}
		return p.engine.execute(context.Background(), s.stack, c, p.engine.gates.adapt)
	}, nil
}

// Address returns where a public symbol is, or zero.
func (p *Program) Address(name string) uint64 { return p.exports[name] }

// Run makes a call, with the errors of [Engine.Call]. The context may be nil.
//
// A call takes a slot and then looks whether the program is closed; Close does the same the other
// way round. With a fence between the two steps, one of them sees the other. Leaving Go is such a
// fence, so the call looks afterwards, at the door, and pays for none of its own.
func (p *Program) Run(ctx context.Context, c *Call) (err error) {
	s := p.engine.slots.takeOwn(p.id)
	if s == nil {
		if s, err = p.engine.slots.takeShared(p.id); err != nil {
			return err
		}
	}
	if s.stack == nil || p.usesC || ctx != nil && ctx.Done() != nil {
		return p.runSlowPath(ctx, s, c)
	}
	c.frame, c.door = s.stack.frameAddress(), uint64(uintptr(unsafe.Pointer(&p.door)))
	if why := status(callC(p.knock, unsafe.Pointer(c))); why != statusReturned {
		return p.serveAndFinish(ctx, s, c, why)
	}
	s.set(0)
	return nil
}

func (p *Program) serveAndFinish(ctx context.Context, s *slot, c *Call, why status) error {
	defer s.set(0)
	if why == statusClosed {
		return ErrClosed
	}
	return p.engine.serve(ctx, s.stack, c, why)
}

func (p *Program) runSlowPath(ctx context.Context, s *slot, c *Call) error {
	defer s.owner.Store(0) // Whoever is next reads the stack that this may have given the slot.
	if s.owner.Store(p.id); p.IsClosed() {
		return ErrClosed
	}
	if err := p.engine.ensureStack(s); err != nil {
		return err
	}
	if p.usesC {
		runtime.LockOSThread() // C's frames and errno belong to a thread, and may be live across a host function.
		defer runtime.UnlockOSThread()
		defer p.engine.FlushLibc()
	}
	return p.engine.execute(ctx, s.stack, c, p.engine.gates.adapt)
}

// join keeps the first error as it is, if it is the only one.
func join(first, second error) error {
	if second == nil {
		return first
	}
	return errors.Join(first, second)
}

// Close frees the program's memory. If calls are in progress, they continue, and it is freed soon after them.
func (p *Program) Close() error {
	if p.door.Swap(p.refuse) == p.refuse {
		return nil
	}
	return p.freeWhenIdle(100 * time.Microsecond)
}

// freeWhenIdle looks again and again, so that the end of a call has nothing to check.
func (p *Program) freeWhenIdle(wait time.Duration) error {
	e := p.engine
	if e.slots.has(p.id) {
		time.AfterFunc(wait, func() { _ = p.freeWhenIdle(min(2*wait, time.Second)) }) // Nobody is left to tell of a failure.
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.slots.shrinkShared()
	e.free(p.load)
	delete(e.programs, p)
	e.running--
	return e.collect()
}

// Contains reports whether an address is in the program's own memory.
func (p *Program) Contains(address uint64) bool {
	return address-p.data.start < p.data.size() || address-p.code.start < p.code.size()
}
