package ksc

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/inline"
)

// Stage is a form that a program takes on its way to machine code.
type Stage uint8

// The stages, in order.
const (
	AST         Stage = iota // The syntax tree.
	MLIR                     // The IR as the front end builds it, before any pass.
	LLVMDialect              // The IR after every pass.
	Assembly                 // The machine code, disassembled.
)

var stageNames = [...]string{AST: "ast", MLIR: "mlir", LLVMDialect: "llvm-dialect", Assembly: "asm"}

// ParseStage reads the name of a stage.
func ParseStage(text string) (Stage, error) {
	if i := slices.Index(stageNames[:], text); i >= 0 {
		return Stage(i), nil
	}
	return 0, fmt.Errorf("unknown stage %q: choose from %s", text, strings.Join(stageNames[:], ", "))
}

// Emit writes a Kaleidoscope program as text, at one stage of its way to an object file.
func Emit(w io.Writer, stage Stage, options Options, sources ...*ir.Source) error {
	program, err := options.parse(sources, true)
	if err != nil {
		return err
	}
	switch stage {
	case AST:
		_, err = io.WriteString(w, program.String())
		return err
	case Assembly:
		return emitAssembly(w, program.Unit(), options)
	}
	unit := program.Unit()
	var steps []passes.Step
	if stage == LLVMDialect {
		var library inline.Library
		library.Survey(unit)
		steps = pipeline(options.Unoptimized, &library)
	}
	options.Passes.DiscardBodies = false
	if err := passes.NewManager(options.Passes, passes.Nested{Steps: steps}).Run(unit); err != nil {
		return err
	}
	return ir.Print(w, unit.Module.Op, ir.PrintOptions{})
}

func emitAssembly(w io.Writer, unit *passes.Unit, options Options) error {
	c, err := NewCompiler(options, File)
	if err != nil {
		return err
	}
	object, err := c.Compile(unit)
	if err != nil {
		return err
	}
	listings := make([]string, len(object.Symbols))
	for i, symbol := range object.Symbols {
		listings[i] = options.Target.Disassemble(symbol)
	}
	_, err = io.WriteString(w, strings.Join(listings, "\n"))
	return err
}
