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

// Options are the settings for running Kaleidoscope in memory.
type Options struct {
	ksc.Options
	// Output gets what the program prints. Without it, that is discarded.
	Output io.Writer
	// LineBuffered passes on each line as it ends, as suits a terminal. Otherwise
	// output is passed on in blocks, and whenever the code returns.
	LineBuffered bool
	// PerfMap is as in [EngineOptions].
	PerfMap io.Writer
}

// Run compiles the files of a Kaleidoscope program and runs its top-level expressions in order.
// An error at run time wraps one of those that [Engine.Call] lists.
func Run(ctx context.Context, options Options, sources ...*ir.Source) (err error) {
	r, err := newRunner(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.engine.Close()) }()
	program, err := r.compiler.CompileProgram(sources...)
	if err != nil {
		return err
	}
	r.externs = program.Places
	_, err = r.run(ctx, program.Object, frontend.Entry)
	return err
}

// runner joins a compiler to an engine that has Kaleidoscope's library.
type runner struct {
	compiler *ksc.Compiler
	engine   *Engine
	output   output
	externs  map[string]ir.Loc
}

func newRunner(options Options) (r *runner, err error) {
	r = &runner{output: output{
		Writer:       bufio.NewWriter(cmp.Or(options.Output, io.Discard)),
		lineBuffered: options.LineBuffered,
		unbuffered:   len(options.Libraries) > 0, // One may print too, or end the process.
	}}
	if r.compiler, err = ksc.NewCompiler(options.Options, ksc.Memory); err != nil {
		return nil, err
	}
	r.engine, err = NewEngine(EngineOptions{
		Host: map[string]HostFunc{frontend.Write: WriteTo(&r.output)}, Provide: r.provide,
		Libraries: options.Libraries, PerfMap: options.PerfMap,
	})
	return r, err
}

// provide is asked about each name that the program does not define.
func (r *runner) provide(name string) (object *asm.Object, err error) {
	if slices.Contains(frontend.LibraryNames(), name) {
		return r.compiler.Library()
	}
	if !r.output.unbuffered {
		// A function of libc may end the process, and take the buffer with it.
		r.output.unbuffered, err = HasLibraryFunction(name)
	}
	return nil, err
}

func (r *runner) run(ctx context.Context, object *asm.Object, name string) (Result, error) {
	result, err := r.engine.Run(ctx, object, name)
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
	lineBuffered, unbuffered bool
}

func (o *output) Write(p []byte) (n int, err error) {
	n, err = o.Writer.Write(p)
	if err == nil && (o.unbuffered || o.lineBuffered && bytes.IndexByte(p, '\n') >= 0) {
		err = o.Flush()
	}
	return n, err
}
