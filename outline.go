package ksc

import (
	"context"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/threads"
)

// This file is the fast path for a large MLIR file. It only matches braces at first, and parses each body when that is compiled.
// On any error the driver starts again and reads the module whole, so results and messages are the same either way.

// outlineOf returns the outline of a program that is one large MLIR text, or nil. Its functions can
// go from text to machine code one at a time, unless something has to see the module whole.
func (o Options) outlineOf(inputs []Input) *ir.Outline {
	if len(inputs) != 1 || len(o.Extensions) > 0 || o.CheckPasses || o.Passes.Prints() || o.Passes.Watch != nil {
		return nil
	}
	source, _ := inputs[0].(*ir.Source)
	known, err := extensions(nil).registry()
	if source == nil || err != nil || o.isKaleidoscope(source) {
		return nil
	}
	defer o.Passes.Timing.Start("parse")()
	return ir.ParseOutline(source, known)
}

// compileOutline gives what compiling the whole module would, or else an error that is not fit to show.
func (c *Compiler) compileOutline(ctx context.Context, outline *ir.Outline, export bool) (_ *Program, err error) {
	defer ir.Recover(&err, "driver")
	if err := checkDeclarations(outline.Module); err != nil {
		return nil, err
	}
	if c.options.Debug {
		addScopes(outline.Module)
	}
	if !export {
		if err := c.options.addEntry([]ir.ModuleOp{outline.Module}); err != nil {
			return nil, err
		}
	}
	unit := passes.UnitOf(outline.Module)
	if hasArrays(unit) || unit.HasComposites || unit.HasForeign {
		return nil, ir.ErrOutline
	}
	for i := range outline.Bodies { // They are in the module's order, in front of any entry.
		body, f := &outline.Bodies[i], &unit.Functions[i]
		if f.Op != body.Function {
			return nil, ir.ErrOutline
		}
		f.References, f.Size, f.Read = body.Symbols, body.Size, func() error { return c.options.readBody(outline, body) }
	}
	program, err := c.compileUnits(ctx, []*passes.Unit{unit}, nil, export)
	if err != nil {
		return nil, err
	}
	return program, outline.VerifyRest()
}

// readBody reads a body, and checks that it holds nothing that the unit has not allowed for.
func (o Options) readBody(outline *ir.Outline, body *ir.UnreadBody) error {
	var found passes.Unit
	var references []string
	if err := outline.Read(body, func() { references = found.Note(body.Function) }); err != nil {
		return err
	}
	if hasArrays(&found) || found.HasComposites || found.HasForeign || found.HasBlocks || threads.HasParallelCall(body.Function) || !slices.Equal(references, body.Symbols) {
		return outline.Fail()
	}
	if o.Debug {
		placeBody(body.Function)
	}
	return nil
}
