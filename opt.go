package ksc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Opt is one job for "ksc opt": it reads MLIR, runs passes and prints the result.
// [ParseOpt] makes one from a command line.
type Opt struct {
	Registry *ir.Registry
	Steps    []passes.Step
	Passes   passes.Options
	Print    ir.PrintOptions
	// SplitMarker, if set, starts the lines that divide the input into modules of their own.
	SplitMarker string
	// Expectations says whether comments such as "expected-error {{text}}" are checked.
	Expectations Expectations
	// CheckPasses, if set, names a function to interpret before the passes and after each, as [Options.CheckPasses] does.
	CheckPasses string
}

// Run writes what the passes make of a source. A part that fails leaves the others to
// go on, and the error joins those of all parts.
func (o *Opt) Run(w io.Writer, source *ir.Source) (err error) {
	defer ir.Recover(&err, "opt")
	manager := passes.NewManager(o.Passes, o.Steps...)
	var failures []error
	for i, part := range splitSource(source, o.SplitMarker) {
		if i > 0 {
			if _, err := fmt.Fprintln(w, o.SplitMarker); err != nil {
				return err
			}
		}
		if err := o.reformat(w, part); err == nil {
			continue
		} else if !errors.Is(err, ir.ErrOutline) {
			return err
		}
		module, err := o.transform(manager, part)
		if err == nil {
			if err := o.print(w, func() error { return ir.Print(w, module.Op, o.Print) }); err != nil {
				return err
			}
		}
		if o.Expectations != IgnoreExpectations {
			err = checkExpectations(part, err, o.Expectations)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// reformat does a job that has no passes one function at a time, or else returns [ir.ErrOutline].
func (o *Opt) reformat(w io.Writer, source *ir.Source) error {
	if len(o.Steps) > 0 || o.Expectations != IgnoreExpectations || o.Print.Generic || o.Passes.Timing != nil {
		return ir.ErrOutline
	}
	outline := ir.ParseOutline(source, o.Registry)
	if outline == nil {
		return ir.ErrOutline
	}
	return o.print(w, func() error { return outline.Print(w, o.Print) })
}

func (o *Opt) transform(manager *passes.Manager, source *ir.Source) (ir.ModuleOp, error) {
	stop := o.Passes.Timing.Start("parse")
	module, err := ir.Parse(source, o.Registry)
	stop()
	if err == nil {
		err = o.verify(module)
	}
	if err != nil || len(o.Steps) == 0 {
		return module, err
	}
	if o.Registry.AllowsUnregistered() {
		if err := checkBranchesAreKnown(module.BodyRegion()); err != nil {
			return module, err
		}
	}
	if o.CheckPasses != "" {
		checker, err := newPassChecker(context.Background(), o.CheckPasses, 0, module)
		if err != nil {
			return module, err
		}
		options := o.Passes
		options.Inspect = checker.inspect
		manager = passes.NewManager(options, o.Steps...)
	}
	if err := manager.Run(&passes.Unit{Module: module}); err != nil {
		return module, err
	}
	return module, o.verify(module)
}

// checkBranchesAreKnown refuses an unregistered op with successors. Passes change the
// values on edges, and nothing says which of its operands those are.
func checkBranchesAreKnown(r *ir.Region) (err error) {
	r.Walk(func(op *ir.Op) {
		switch {
		case err != nil:
		case op.Has(ir.Isolated):
			err = checkBranchesAreKnown(op.Regions()[0])
		case op.Has(ir.Unregistered) && len(op.Successors()) > 0:
			err = op.Errorf("is unregistered and has successors, so no pass can run on the code around it")
		}
	})
	return err
}

func (o *Opt) verify(module ir.ModuleOp) error {
	defer o.Passes.Timing.Start("verify")()
	return ir.Verify(module.Op)
}

func (o *Opt) print(w io.Writer, printModule func() error) error {
	defer o.Passes.Timing.Start("print")()
	// Like mlir-opt, end a whole file with an empty line.
	if err := printModule(); err != nil || o.Print.LocalScope {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

// splitSource divides a source at the lines that start with a marker. Lines keep their numbers.
func splitSource(source *ir.Source, marker string) (parts []*ir.Source) {
	if marker == "" {
		return []*ir.Source{source}
	}
	start, end, firstLine, lines := 0, 0, 0, 0
	cut := func() {
		part := ir.NewSource(source.Name, source.Text[start:end])
		part.SkippedLines = source.SkippedLines + firstLine
		parts = append(parts, part)
	}
	for line := range strings.Lines(source.Text) {
		if lines++; strings.HasPrefix(strings.TrimSpace(line), marker) {
			cut()
			start, firstLine = end+len(line), lines
		}
		end += len(line)
	}
	cut()
	return parts
}
