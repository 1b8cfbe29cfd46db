package jit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/system"
	"github.com/ksc/ksc/jit/internal/engine"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/runner"
	"github.com/ksc/ksc/objfile"
)

// Runtime compiles modules, which share its options, its stacks, its threads and the compiler's memory.
// A small module then takes some tens of microseconds. It is safe for concurrent use.
type Runtime struct {
	options Options
	engine  *engine.Engine
	output  *output
	process *system.Process
	shown   strings.Builder // By the expression that a session is running.

	withGlobals sync.Map // Has the modules whose globals have yet to be released.

	mu   sync.Mutex
	idle []*ksc.Compiler

	adaptersMu   sync.Mutex
	adapters     map[string]uint64      // By what they convert.
	hostAdapters map[string]*asm.Object // Likewise.
}

// NewRuntime returns a runtime with no module. It loads the libraries, which runs their constructors.
func NewRuntime(options Options) (*Runtime, error) { return newRuntime(options, unbuffered) }

func newRuntime(options Options, mode buffering) (_ *Runtime, err error) {
	options.Functions = maps.Clone(options.Functions)
	options.Hosted = slices.Collect(maps.Keys(options.Functions))
	if options.Externs = slices.Concat(options.Externs, options.Hosted); !options.CheckPasses { // The interpreter that checks them has no such function.
		options.Externs = append(options.Externs, hostabi.Throw)
	}
	r := &Runtime{options: options, adapters: map[string]uint64{}, hostAdapters: map[string]*asm.Object{}}
	libraries, err := options.FindLibraries()
	if err != nil {
		return nil, err
	}
	if err := r.withCompiler(func(*ksc.Compiler) error { return nil }); err != nil {
		return nil, err
	}
	r.output = newOutput(options.Output, mode, func() { r.engine.FlushLibc() })
	r.engine, err = engine.New(engine.Options{
		Host: r.withProcess(map[string]engine.HostFunc{
			hostabi.Write: r.write(), hostabi.Show: engine.WriteTo(&r.shown),
			hostabi.Throw: throw, hostabi.Deliver: deliver,
			runner.Flush: r.flush, runner.PutUnbuffered: r.putUnbuffered, llvm.Fail: fail, "abort": abort,
		}),
		Sharing: engine.Sharing{Name: llvm.Share, Pool: threadPool},
		Provide: r.supportFor, Libraries: libraries, PerfMap: options.PerfMap, CatchCrashes: options.CatchCrashes,
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Close closes every module, and frees all else once no call is in progress.
func (r *Runtime) Close() (err error) {
	for m := range r.withGlobals.Range {
		err = errors.Join(err, m.(*Module).close())
	}
	r.mu.Lock()
	r.idle = nil
	r.mu.Unlock()
	return errors.Join(err, r.engine.Close(), r.process.Close())
}

// addLibraries loads libraries that all later code can use, ahead of those so far. To add one again does no harm.
func (r *Runtime) addLibraries(libraries ...*objfile.Library) error {
	if len(libraries) == 0 {
		return nil
	}
	return r.engine.AddLibraries(libraries...)
}

// withCompiler lends a compiler that no other goroutine has.
func (r *Runtime) withCompiler(use func(*ksc.Compiler) error) (err error) {
	var compiler *ksc.Compiler
	r.mu.Lock()
	if last := len(r.idle) - 1; last >= 0 {
		compiler, r.idle = r.idle[last], r.idle[:last]
	}
	r.mu.Unlock()
	if compiler == nil {
		if compiler, err = ksc.NewCompiler(r.options.Options, ksc.Memory); err != nil {
			return err
		}
	}
	err = use(compiler)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, compiler)
	return err
}

// threadPool is compiled once, when some loop first proves long enough.
var threadPool = sync.OnceValues(func() (*engine.Pool, error) {
	object, err := ksc.CompileThreadPool()
	if err != nil {
		return nil, err
	}
	return engine.LoadPool(object)
})

// supportFor compiles the run-time support that defines a name, if any does. The engine asks it about each undefined symbol.
func (r *Runtime) supportFor(name string) (object *asm.Object, err error) {
	err = r.withCompiler(func(compiler *ksc.Compiler) error {
		object, err = compiler.Support(name)
		return err
	})
	return object, err
}

func (r *Runtime) flush(context.Context, engine.Args) (engine.Value, error) {
	return engine.Value{}, r.process.Flush()
}

func (r *Runtime) putUnbuffered(_ context.Context, args engine.Args) (engine.Value, error) {
	return engine.Value{}, r.output.writeUnbuffered(args.String(0))
}
