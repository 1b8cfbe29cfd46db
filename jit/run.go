package jit

import (
	"cmp"
	"context"
	"errors"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Run compiles the parts of a whole program and runs it, as [ksc.Compiler.CompileProgram] says.
// A function that nothing defines is an error only if it is called.
func Run(ctx context.Context, options Options, inputs ...ksc.Input) (err error) {
	r, err := newRuntime(options, bufferingFor(options))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(cmp.Or(err, r.output.Flush()), r.Close()) }()
	if options.Interpret {
		return r.interpret(ctx, inputs)
	}
	var program *ksc.Program
	if err := r.withCompiler(func(compiler *ksc.Compiler) (err error) {
		program, err = compiler.CompileProgram(ctx, inputs...)
		return err
	}); err != nil {
		return err
	}
	if err := r.addLibraries(program.Libraries...); err != nil {
		return err
	}
	l, err := r.resolveImports(program, r.options.Functions, nil)
	if err != nil {
		return err
	}
	_, err = r.run(ctx, l.objects, ksc.Entry, program.Places)
	return err
}

// run calls one function of some objects, and then frees them. With none, the function is loaded already.
func (r *Runtime) run(ctx context.Context, objects []*asm.Object, name string, places map[string]ir.Loc) (result engine.Result, err error) {
	if objects == nil {
		result, err = r.engine.Call(ctx, name)
	} else {
		result, err = r.engine.RunLinked(ctx, objects, name)
	}
	if unresolved, ok := errors.AsType[*engine.UnresolvedError](err); ok {
		return result, ksc.UndefinedError(places[unresolved.Name], unresolved.Name)
	}
	return result, asFault(err)
}
