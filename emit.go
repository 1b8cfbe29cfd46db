package ksc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/export"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/inline"
)

// Stage is a form that a program takes on its way to machine code.
type Stage uint8

// The stages, in order.
const (
	AST         Stage = iota // Kaleidoscope's syntax tree.
	MLIR                     // The IR before any pass.
	LLVMDialect              // The IR after every pass.
	LLVMIR                   // The same as LLVM's own text.
	Assembly                 // The machine code, disassembled.
)

var stageNames = [...]string{AST: "ast", MLIR: "mlir", LLVMDialect: "llvm-dialect", LLVMIR: "llvm-ir", Assembly: "asm"}

// ParseStage reads the name of a stage.
func ParseStage(text string) (Stage, error) {
	if i := slices.Index(stageNames[:], text); i >= 0 {
		return Stage(i), nil
	}
	return 0, fmt.Errorf("unknown stage %q: choose from %s", text, strings.Join(stageNames[:], ", "))
}

// Emit writes a program as text, at one stage of its way to an object file.
func Emit(w io.Writer, stage Stage, options Options, inputs ...Input) (err error) {
	defer ir.Recover(&err, "emit")
	options.KeepsUncalled = true
	switch stage {
	case AST:
		return emitAST(w, options, inputs)
	case Assembly:
		return emitAssembly(w, options, inputs)
	}
	units, err := options.load(inputs, true)
	if err != nil {
		return err
	}
	if len(units) > 1 {
		return errors.New("each MLIR file is a module of its own: print them one at a time")
	}
	unit := units[0]
	var steps []passes.Step
	if stage > MLIR {
		if err := extensions(options.Extensions).lower(unit, options, options.Passes); err != nil {
			return err
		}
		if err := options.prepareModule(unit, options.Passes, false); err != nil {
			return err
		}
		target := options.Target.orDefault()
		level, err := options.CPU.level(target, File)
		if err != nil {
			return err
		}
		var library inline.Library
		var surveys moduleAnalyses
		library.Survey(unit)
		surveys.run(unit, options)
		steps = pipeline{options, featuresOf(unit), backEnds[target.Arch].machines[level], &library, &surveys, llvm.ConvertAll, llvm.ConvertThreads}.steps()
		if err := lowerGlobals(unit); err != nil {
			return err
		}
	}
	options.Passes.DiscardBodies = false
	if err := passes.NewManager(options.Passes, passes.Nested{Steps: steps}).Run(unit); err != nil {
		return err
	}
	if stage == LLVMIR {
		return export.Write(w, unit.Module)
	}
	return ir.Print(w, unit.Module.Op, ir.PrintOptions{})
}

// Translate writes a module that is all in the llvm dialect as LLVM IR, with no pass between.
func Translate(w io.Writer, source *ir.Source) (err error) {
	defer ir.Recover(&err, "translate")
	module, err := Options{}.moduleOf(source)
	if err != nil {
		return err
	}
	return export.Write(w, module)
}

func emitAST(w io.Writer, options Options, inputs []Input) error {
	sources := options.kaleidoscopeAmong(inputs)
	if len(sources) < len(inputs) {
		return errors.New("only Kaleidoscope has a syntax tree")
	}
	program, err := options.parseKaleidoscope(sources, true)
	if err == nil {
		_, err = io.WriteString(w, program.String())
	}
	return err
}

func emitAssembly(w io.Writer, options Options, inputs []Input) error {
	c, err := NewCompiler(options, File)
	if err != nil {
		return err
	}
	program, err := c.compileInputs(context.Background(), inputs, true)
	if err != nil {
		return err
	}
	var symbols []*asm.Symbol
	for _, object := range program.Objects {
		symbols = append(symbols, object.Symbols...)
	}
	listings := make([]string, len(symbols))
	var group errgroup.Group
	group.SetLimit(cmp.Or(options.Passes.Workers, runtime.GOMAXPROCS(0)))
	for i, symbol := range symbols {
		group.Go(func() (err error) {
			defer ir.Recover(&err, "emit")
			listings[i] = options.Target.Disassemble(symbol).String()
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err = io.WriteString(w, strings.Join(listings, "\n"))
	return err
}
