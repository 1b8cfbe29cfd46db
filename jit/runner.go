package jit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
)

// Options are the settings for running a program in memory.
type Options struct {
	ksc.Options
	// Output gets what the program prints. Without it, that is discarded.
	Output io.Writer
	// LineBuffered passes on each line as it ends, as suits a terminal. Otherwise
	// output is passed on in blocks, and whenever the code returns.
	LineBuffered bool
	// Interpret makes [Run] use [ksc.Interpret], and no machine code but the libraries'.
	Interpret bool
	// PerfMap and CatchCrashes are as in [EngineOptions].
	PerfMap      io.Writer
	CatchCrashes bool
}

// Run compiles the files of a program and runs it, as [ksc.Compiler.CompileProgram] says.
// An error at run time wraps one of those that [Engine.Call] lists.
func Run(ctx context.Context, options Options, inputs ...ksc.Input) (err error) {
	r, err := newRunner(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.engine.Close()) }()
	if options.Interpret {
		return r.interpret(ctx, options.Options, inputs)
	}
	program, err := r.compiler.CompileProgram(ctx, inputs...)
	if err != nil {
		return err
	}
	r.externs = program.Places
	_, err = r.run(ctx, program.Objects, ksc.Entry)
	return err
}

// runner joins a compiler to an engine that has the libraries that come with ksc.
type runner struct {
	compiler *ksc.Compiler
	engine   *Engine
	output   output
	externs  map[string]ir.Loc
}

func newRunner(options Options) (r *runner, err error) {
	destination := cmp.Or(options.Output, io.Discard)
	r = &runner{output: output{
		Writer:       bufio.NewWriter(destination),
		destination:  destination,
		lineBuffered: options.LineBuffered,
		unbuffered:   len(options.Libraries) > 0, // One may print too, or end the process.
	}}
	if r.compiler, err = ksc.NewCompiler(options.Options, ksc.Memory); err != nil {
		return nil, err
	}
	libraries, err := options.FindLibraries()
	if err != nil {
		return nil, err
	}
	r.engine, err = NewEngine(EngineOptions{
		Host: map[string]HostFunc{
			frontend.Write: r.write, "ksc.flush": r.flush, "ksc.put_unbuffered": r.putUnbuffered, "ksc.fail": fail, "abort": abort,
		},
		Provide: r.provide, Libraries: libraries, PerfMap: options.PerfMap, CatchCrashes: options.CatchCrashes,
	})
	return r, err
}

// provide is asked about each name that the program does not define.
func (r *runner) provide(name string) (object *asm.Object, err error) {
	if object, err = r.compiler.Support(name); object != nil || err != nil {
		return object, err
	}
	if !r.output.unbuffered && !slices.Contains([]string{"malloc", "aligned_alloc", "free"}, name) {
		// A function of libc may print too, or end the process and take the buffer with it.
		r.output.unbuffered, err = HasLibraryFunction(name)
	}
	return nil, err
}

func (r *runner) write(args Args) (Value, error) {
	if r.output.unbuffered {
		r.engine.flushLibc() // What C has printed comes first.
	}
	return WriteTo(&r.output)(args)
}

func (r *runner) flush(Args) (Value, error) {
	r.engine.flushLibc()
	return Value{}, r.output.Flush()
}

func (r *runner) putUnbuffered(args Args) (Value, error) {
	_, err := io.WriteString(r.output.destination, args.String(0))
	return Value{}, err
}

// AssertionError reports that a check in the program failed. It reads as a diagnostic.
type AssertionError struct{ Message string }

func (e *AssertionError) Error() string { return e.Message }

func fail(args Args) (Value, error) { return Value{}, &AssertionError{args.String(0)} }

// abort stands in for C's, which would end this whole process.
func abort(Args) (Value, error) { return Value{}, errors.New("the program called abort") }

func (r *runner) run(ctx context.Context, objects []*asm.Object, name string) (Result, error) {
	result, err := r.engine.runLinked(ctx, objects, name)
	if unresolved, ok := errors.AsType[*UnresolvedError](err); ok {
		err = &locatedError{ksc.Unresolved(r.externs[unresolved.Name], unresolved.Name), err}
	}
	return result, cmp.Or(err, r.output.Flush())
}

// locatedError reads as a diagnostic, and matches the engine's error too.
type locatedError struct{ diagnostic, cause error }

func (e *locatedError) Error() string   { return e.diagnostic.Error() }
func (e *locatedError) Unwrap() []error { return []error{e.diagnostic, e.cause} }

// output buffers what a program prints.
type output struct {
	*bufio.Writer
	destination              io.Writer
	lineBuffered, unbuffered bool
}

func (o *output) Write(p []byte) (n int, err error) {
	n, err = o.Writer.Write(p)
	if err == nil && (o.unbuffered || o.lineBuffered && bytes.IndexByte(p, '\n') >= 0) {
		err = o.Flush()
	}
	return n, err
}
