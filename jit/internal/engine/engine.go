// Package engine runs machine code inside the Go process.
//
// An [Engine] loads objects one at a time, and a later definition of a name reaches
// every caller; or it holds many a [Program]. Code runs as a foreign call on a stack of its own, so it holds up
// neither the garbage collector nor other goroutines. Guarded code (see
// [asm.ContextLimit]) that overflows that stack, or whose context is cancelled,
// ends with an error and leaves the engine fit for use.
//
// To read the source, start with load.go, which links code into memory (memory.go), and call.go, which runs it on a
// stack (stack.go) by way of the gates (gates*.go). program.go is the fast path for calls. The rest is each one feature:
// calls back from C (callback.go), exceptions of C++ (unwind.go), crashes (signals.go), parallel loops (threads.go),
// and the GDB JIT interface and perf maps (debuggers.go).
//
// The engine is for Linux with glibc, and for macOS, on amd64 and arm64; it has never been
// run on macOS. Elsewhere the package builds, and [New] fails.
package engine

import (
	"context"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/objfile"
)

// Options says where an engine looks for a name that no load defines: in
// Host, then through Provide, then in Libraries, then in libc and libm. A reference
// with [asm.Ref.Library] set skips the first two.
type Options struct {
	// Host holds functions written in Go. Only guarded code can call them.
	Host map[string]HostFunc
	// Provide is asked about a name when it is first referred to, and returns an
	// object that exports it, or nil. That object replaces no definition, and its
	// references to its own symbols are never redirected. Provide must not use the engine.
	Provide func(name string) (*asm.Object, error)
	// Libraries are loaded into the process, which runs their constructors, until the
	// engine is closed. [objfile.FindLibraries] finds them.
	Libraries []*objfile.Library
	// Sharing, if it has a name, adds that to Host. It gives code threads, which end when the engine is closed.
	Sharing Sharing
	// PerfMap gets a line for each function that is loaded, in the format that perf reads
	// from /tmp/perf-PID.map. That format cannot say that an address has been reused,
	// so the engine then keeps the memory of all code until it is closed.
	PerfMap io.Writer
	// CatchCrashes makes a wild access, an illegal instruction or an abort, in loaded code
	// or a library that it calls, end the call with a [*FaultError] rather than end the
	// process. It installs signal handlers for good, which pass all else on to Go's.
	// It has no effect on macOS.
	//
	// What the code has overwritten stays so. A library may be left holding a lock, so after
	// a crash in one the goroutine stays on its thread, and no other should call that library.
	CatchCrashes bool
}

// Engine holds loaded code. It is safe for concurrent use, and a host function may use it.
type Engine struct {
	opts    Options
	gates   gates    // Never changes.
	catcher *catcher // Nil unless crashes are caught.
	slots   slots
	crew    crew
	thunks  atomic.Pointer[[]thunk] // By the number that each reports. It only grows.
	fflush  atomic.Uint64           // Its address, once code can reach libc.
	// cplusplus is the run time of the first library to bring one.
	cplusplus atomic.Pointer[cplusplus]

	mu        sync.Mutex
	memory    memory
	bindings  map[asm.Ref]*binding
	retired   []*load  // Out of reach of new calls, but perhaps not of running ones.
	stacks    []*stack // Of all the slots.
	programs  map[*Program]struct{}
	lastOwner uint64 // Of a slot.
	running   int    // Calls in progress, and programs that are not freed.
	closed    bool

	callbackGate uint64 // Zero until there is a callback.
	callbacks    map[*callback]struct{}

	libraries scope                    // Those that all code can use.
	handles   []handle                 // Of every library that is open.
	code      map[*load][]objfile.Code // For placing a crash. Nil unless they are caught.
	described map[*codeEntry]struct{}  // What debuggers know of. Nil until code has debug information.

	loads       []*load // All that are in memory.
	unwinders   []unwinder
	unreachable string // The path of a library whose unwinder cannot be told of them.
}

// pinnedEngines holds, until they are closed, the engines into whose Go memory an unwinder or a thread points. The collector cannot
// see that. All else that native code keeps an address in is mapped, or belongs to the process.
var pinnedEngines sync.Map

// ErrClosed is the error of using an engine after [Engine.Close].
var ErrClosed = errors.New("the module or its runtime is closed")

// New returns an engine with nothing loaded. On a platform where it cannot
// run, the error matches [errors.ErrUnsupported].
func New(opts Options) (*Engine, error) {
	if err := checkPlatform(); err != nil {
		return nil, err
	}
	e := &Engine{opts: opts, bindings: map[asm.Ref]*binding{}, programs: map[*Program]struct{}{}, lastOwner: ownCall}
	e.slots.init()
	if opts.Sharing.Name != "" {
		e.Define(opts.Sharing.Name, e.share)
	}
	e.thunks.Store(new([]thunk))
	var err error
	if opts.CatchCrashes && runtime.GOOS == "linux" {
		e.code = map[*load][]objfile.Code{}
		e.catcher, err = installCatcher()
	}
	if err == nil {
		e.gates, err = e.placeGates()
	}
	if err == nil {
		e.libraries, err = e.open(opts.Libraries)
	}
	if err != nil {
		return nil, errors.Join(err, e.unmap())
	}
	return e, nil
}

// Load links objects together and adds them to the engine, which keeps no reference
// to them. Their Global and Weak symbols replace earlier ones of the same names for
// all code, old and new; if it fails, nothing is replaced. A name that resolves to
// nothing is an error only when it is called.
//
// The memory is freed once all those symbols have been replaced in turn, unless code
// took the address of one. Addresses of Local symbols must not outlive that.
func (e *Engine) Load(objects ...*asm.Object) error { return e.load(objects, 0) }

// LoadPermanently is [Engine.Load] for code that may keep the addresses of its Local symbols. Its memory lasts as long as the engine.
func (e *Engine) LoadPermanently(objects ...*asm.Object) error { return e.load(objects, 1) }

func (e *Engine) load(objects []*asm.Object, holds int) error {
	image, err := objfile.Link(objects, objfile.LinkOptions{Replaceable: true})
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return ErrClosed
	}
	return e.install(image, holds, func(*binding) bool { return true })
}

// Define adds a host function, under a name that nothing has referred to yet.
func (e *Engine) Define(name string, f HostFunc) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.opts.Host[name] = f
}

// Has reports whether a reference resolves to something.
func (e *Engine) Has(ref asm.Ref) (bool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return false, ErrClosed
	}
	b, err := e.resolve(ref)
	if err == nil && b.addr == 0 && b.thunk == 0 {
		delete(e.bindings, ref) // Failed compilations must not pile up.
	}
	return err == nil && b.addr != 0, err
}

// Call calls the function that a name resolves to, with the C calling convention.
//
// If the code does not return, the error is a [*StackOverflowError], a [*FaultError], a
// [*CanceledError], an [*UnresolvedError], an [*ExceptionError] or that of a host function. A panic in a
// host function continues in the caller. A call into libc cannot be interrupted.
//
// On darwin/arm64 the function must not be variadic, and its integers that do not fit
// in registers must have 64 bits: a [Value] says too little for Apple's convention.
func (e *Engine) Call(ctx context.Context, name string, args ...Value) (Result, error) {
	return e.call(ctx, args, func() (uint64, *load, error) {
		b, err := e.resolve(asm.Ref{Name: name})
		if err != nil {
			return 0, nil, err
		}
		if !b.function {
			return 0, nil, &UnresolvedError{name}
		}
		return b.addr, nil, nil
	})
}

// Run loads an object, calls its function of the given name as [Engine.Call] does,
// and frees it. The object can use what is loaded, but defines nothing for others.
func (e *Engine) Run(ctx context.Context, object *asm.Object, name string, args ...Value) (Result, error) {
	return e.RunLinked(ctx, []*asm.Object{object}, name, args...)
}

// RunLinked is [Engine.Run] for several objects.
func (e *Engine) RunLinked(ctx context.Context, objects []*asm.Object, name string, args ...Value) (Result, error) {
	if name == "" {
		return Result{}, &UnresolvedError{}
	}
	image, err := objfile.Link(objects, objfile.LinkOptions{Entry: name})
	if err != nil {
		return Result{}, err
	}
	return e.call(ctx, args, func() (uint64, *load, error) {
		l, err := e.place(image)
		return image.Entry(), l, err
	})
}

// Close frees all the engine's memory. If calls are in progress, they continue, and
// the last of them to end frees it.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.closed = true
	programs, err := slices.Collect(maps.Keys(e.programs)), e.collect()
	e.mu.Unlock()
	for _, p := range programs {
		err = join(err, p.Close())
	}
	return err
}

// collect frees what has become unreachable, unless a running call may be using it.
func (e *Engine) collect() error {
	if e.running > 0 {
		return nil
	}
	if e.closed {
		return e.unmap()
	}
	for _, l := range e.retired {
		e.free(l)
	}
	clear(e.retired)
	e.retired = e.retired[:0]
	return nil
}

func (e *Engine) unmap() error {
	for entry := range e.described {
		e.retract(entry)
	}
	for len(e.loads) > 0 {
		e.dropFrames(e.loads[0])
	}
	clear(e.code)
	err := e.crew.stop()
	pinnedEngines.Delete(e)
	callbacks := slices.Collect(maps.Keys(e.callbacks))
	if slices.ContainsFunc(callbacks, (*callback).mayBeRunning) {
		e.handles, e.memory, callbacks = nil, memory{}, nil // They stay for good.
	}
	for _, library := range slices.Backward(e.handles) {
		err = errors.Join(err, library.close())
	}
	e.retire(callbacks)
	for _, c := range e.memory.chunks {
		err = errors.Join(err, unmapMemory(c.mem))
	}
	for _, s := range e.stacks {
		err = errors.Join(err, s.free())
	}
	e.memory, e.stacks, e.bindings, e.retired, e.libraries, e.handles = memory{}, nil, nil, nil, nil, nil
	return err
}
