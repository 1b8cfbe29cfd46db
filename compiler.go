package ksc

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/legalize"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/inline"
)

// Destination is where compiled code will run.
type Destination uint8

// The destinations.
const (
	// File is an object file, an executable or a shared library.
	File Destination = iota
	// Memory is this process. Such code checks its stack, and can be stopped.
	Memory
)

// Compiler turns modules into machine code, and keeps its memory from one to the next.
// It is for one goroutine at a time.
type Compiler struct {
	options      Options
	destination  Destination
	isExecutable bool // The destination is an executable, and not another kind of file.
	inliner      inline.Library
	analyses     moduleAnalyses
	level        isel.Level
	managers     map[features]*passes.Manager
	checker      *passChecker // For the program that is being compiled, if its passes are checked.

	// These describe the module that is being compiled.
	defined      map[string]bool
	variables    map[string]bool
	declarations isel.Declarations
	mu           sync.Mutex
	symbols      []*asm.Symbol // By op id.
}

// NewCompiler returns a compiler that has seen no module.
func NewCompiler(options Options, destination Destination) (*Compiler, error) {
	if options.Target = options.Target.orDefault(); destination == Memory && options.Target != DefaultTarget() {
		return nil, fmt.Errorf("this machine cannot run code for %s", options.Target)
	}
	level, err := options.CPU.level(options.Target, destination)
	if err != nil {
		return nil, err
	}
	if options.foundLibraries, err = options.FindLibraries(); err != nil {
		return nil, err
	}
	options.isForGo, options.lastImport = destination == Memory, &lastImport{}
	return &Compiler{
		options: options, destination: destination, level: level,
		managers: map[features]*passes.Manager{}, defined: map[string]bool{}, variables: map[string]bool{}, declarations: isel.Declarations{},
	}, nil
}

func (c *Compiler) manager(has features) *passes.Manager {
	if c.managers[has] == nil {
		target := c.options.Target
		vectors := backEnds[target.Arch].vectors(c.level)
		p := pipeline{c.options, has, backEnds[target.Arch].machines[c.level], &c.inliner, &c.analyses, llvm.ConvertForBackEnd, llvm.ConvertThreadsForBackEnd}
		steps := append(p.steps(), legalize.Pass(target.abi(), vectors, c.declarations), c.generateCode())
		c.managers[has] = passes.NewManager(c.passOptions(), passes.Nested{Steps: steps})
	}
	return c.managers[has]
}

func (c *Compiler) passOptions() passes.Options {
	options := c.options.Passes
	if options.DiscardBodies = true; c.options.CheckPasses {
		options.Inspect = c.inspect
	}
	return options
}

// FrontendOptions returns the settings of a Kaleidoscope front end that suits the compiler.
func (c *Compiler) FrontendOptions() frontend.Options { return c.options.frontendOptions() }

func (c *Compiler) inspect(pass string, module ir.ModuleOp) error {
	if c.checker == nil {
		return errors.New("passes can be checked only on a whole program, which can be run")
	}
	return c.checker.inspect(pass, module)
}

// generateCode returns the pass that selects instructions, allocates registers and encodes.
func (c *Compiler) generateCode() *passes.Pass {
	options := isel.Options{
		Level:           c.level,
		Apple:           c.options.Target.OS == objfile.Darwin,
		Guarded:         c.destination == Memory,
		Unoptimized:     c.options.Unoptimized,
		CheckAllocation: c.options.Passes.VerifyEach,
		RecordsOrigins:  c.options.RecordsOrigins,
		Declarations:    c.declarations,
		Defined:         func(name string) bool { return c.defined[name] },
		IsFunction:      func(name string) bool { return !c.variables[name] },
	}
	return &passes.Pass{Name: "generate-code", Summary: "turn the llvm dialect into machine code", New: func() passes.Runner {
		backEnd := backEnds[c.options.Target.Arch].newCompiler(options)
		return func(op *ir.Op) (err error) {
			if !isDefinition(op) || c.leavesToLibrary(op) {
				return nil
			}
			var symbol *asm.Symbol
			switch op.Typed().(type) {
			case llvm.FuncOp:
				symbol, err = backEnd.Function(op)
			case llvm.GlobalOp:
				symbol, err = backEnd.Global(op)
			default:
				err = op.Errorf("cannot be turned into machine code")
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			*ir.At(&c.symbols, op.ID()) = symbol
			return err
		}
	}}
}

func isDefinition(op *ir.Op) bool {
	if global, ok := ir.Is[llvm.GlobalOp](op); ok {
		return !global.IsDeclaration()
	}
	return op.Regions()[0].Entry() != nil
}

// Compile returns the machine code of a unit, whose IR must be valid and in ksc's own dialects, and cannot be used afterwards.
// Private functions that nothing leads to are left out.
func (c *Compiler) Compile(unit *passes.Unit) (*asm.Object, error) {
	c.inliner.Reset()
	defer c.inliner.Reset()
	c.inliner.ServesSeries = false
	return c.compile(unit)
}

// Extend is Compile for one of a series of units that share their names, as the items
// of a REPL do, and so define nothing private. It may inline what earlier ones defined.
func (c *Compiler) Extend(unit *passes.Unit) (*asm.Object, error) {
	c.inliner.ServesSeries = true
	return c.compile(unit)
}

func (c *Compiler) compile(unit *passes.Unit) (_ *asm.Object, err error) {
	defer ir.Recover(&err, "driver")
	unit.DropUnreachable()
	if err := c.options.prepareModule(unit, c.passOptions(), true); err != nil {
		return nil, err
	}
	has := featuresOf(unit)
	if err := lowerGlobals(unit); err != nil {
		return nil, err
	}
	if c.options.CheckPasses {
		if err := c.inspect("lower-globals", unit.Build().Clone()); err != nil {
			return nil, err
		}
	}
	if err := checkGlobals(unit.Module); err != nil {
		return nil, err
	}
	if err := c.noteSymbols(unit); err != nil {
		return nil, err
	}
	c.inliner.Survey(unit)
	c.analyses.run(unit, c.options)
	c.symbols = nil
	if err := c.manager(has).Run(unit); err != nil {
		return nil, err
	}
	symbols := slices.DeleteFunc(c.symbols, func(s *asm.Symbol) bool { return s == nil })
	return &asm.Object{Arch: c.options.Target.Arch, Symbols: symbols}, nil
}

// noteSymbols records what the back end must know of a unit's symbols while it compiles each function by itself.
func (c *Compiler) noteSymbols(unit *passes.Unit) error {
	clear(c.defined)
	clear(c.variables)
	clear(c.declarations)
	for _, f := range unit.Functions {
		c.defined[f.Op.SymbolName()] = true
	}
	for op := range unit.Module.Body().Ops() {
		if op.Def() == llvm.ModuleFlagsDef || op.Def() == llvm.ComdatDef {
			continue // Flags are for LLVM alone, and linkage says enough about what may be merged.
		}
		if !op.Has(ir.Isolated | ir.Symbol) {
			return op.Errorf("cannot be compiled here, outside a function")
		}
		if c.declarations.Add(op); isDefinition(op) && !c.leavesToLibrary(op) {
			c.defined[op.SymbolName()] = true
		}
		if op.Def() == llvm.GlobalDef {
			c.variables[op.SymbolName()] = true
		}
	}
	return nil
}

// checkGlobals refuses the globals that the linker would, before memory is spent on them.
func checkGlobals(module ir.ModuleOp) error {
	var total int64
	for op := range module.Body().Ops() {
		global, ok := ir.Is[llvm.GlobalOp](op)
		if !ok || global.IsDeclaration() {
			continue
		}
		layout := global.Layout()
		if total += layout.Size; total > isel.MaxGlobalSize {
			return op.Errorf("takes the module's globals over the limit of %d bytes", isel.MaxGlobalSize)
		}
		if layout.Align > objfile.MaxAlign {
			return op.Errorf("has an alignment over the limit of %d bytes", objfile.MaxAlign)
		}
	}
	return nil
}

// Forget says that [Compiler.Extend] is about to compile some functions anew. It returns their
// names, with those of the functions that inlined them and so need the same.
func (c *Compiler) Forget(names ...string) []string { return c.inliner.Forget(names...) }
