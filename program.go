package ksc

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Entry names the function, of type () -> (), that runs a whole program.
const Entry = frontend.Entry

// Program is some source files as machine code. Each one in Kaleidoscope is read as if
// it followed the one before.
type Program struct {
	Objects []*asm.Object
	// Places says where the source declares or defines each symbol.
	Places map[string]ir.Loc
	// Signatures has each function that it declares, or defines in public, if the destination is [Memory].
	Signatures map[string]Signature
	// Borders has the types of Kaleidoscope that go with those, and more functions, as [frontend.Program.Borders] says.
	Borders map[string]*frontend.Border
	// Libraries are those that the source itself asks for. They are searched before [Options.Libraries].
	Libraries []*objfile.Library
}

// CompileProgram compiles the files of a program that will be run as a whole, from [Entry].
// That runs Kaleidoscope's top-level expressions, or if all the files are MLIR, [Options.Main].
// The context can stop [Options.CheckPasses].
func (c *Compiler) CompileProgram(ctx context.Context, inputs ...Input) (*Program, error) {
	return c.compileInputs(ctx, inputs, false)
}

// CompileLibrary compiles the parts of a program whose public functions will be called from outside.
// If it has top-level expressions, [Entry] runs them.
func (c *Compiler) CompileLibrary(inputs ...Input) (*Program, error) {
	return c.compileInputs(context.Background(), inputs, true)
}

func (c *Compiler) compileInputs(ctx context.Context, inputs []Input, export bool) (_ *Program, err error) {
	defer ir.Recover(&err, "driver")
	if outline := c.options.outlineOf(inputs); outline != nil {
		if program, err := c.compileOutline(ctx, outline, export); err == nil {
			return program, nil
		}
	}
	units, source, err := c.options.loadWithSource(inputs, export)
	if err != nil {
		return nil, err
	}
	program, err := c.compileUnits(ctx, units, inputs, export)
	if err == nil && source != nil {
		program.Borders = source.Borders()
		program.Libraries, err = c.options.Linkable(source.Libraries())
	}
	return program, err
}

func (c *Compiler) compileUnits(ctx context.Context, units []*passes.Unit, inputs []Input, export bool) (_ *Program, err error) {
	if c.options.CheckPasses && !export {
		if c.checker, err = newPassChecker(ctx, Entry, c.options.InterpreterMemory, modulesOf(units)...); err != nil {
			return nil, err
		}
		defer func() { c.checker = nil }()
	}
	if slices.ContainsFunc(units, func(unit *passes.Unit) bool { return unit.UsesHeap }) {
		go c.runtime(frontend.Heap)() //nolint:errcheck // Whoever needs it gets the error.
	}
	program := &Program{Places: map[string]ir.Loc{}, Signatures: map[string]Signature{}}
	for i, unit := range units {
		if c.checker != nil {
			c.checker.inHand = i
		}
		if err := extensions(c.options.Extensions).lower(unit, c.options, c.passOptions()); err != nil {
			return nil, err
		}
		if err := c.options.lowerModule(unit, c.passOptions(), true); err != nil { // Before the signatures are noted.
			return nil, err
		}
		for op := range unit.Module.Body().Ops() {
			if name, isImport := strings.CutPrefix(op.SymbolName(), llvm.LibmPrefix); !isImport || program.Places[name] == (ir.Loc{}) {
				program.Places[name] = op.Loc()
			}
		}
		if c.destination == Memory {
			AddSignatures(program.Signatures, unit)
		}
		object, err := c.Compile(unit)
		if err != nil {
			return nil, extensions(c.options.Extensions).explain(err, inputs)
		}
		program.Objects = append(program.Objects, object)
	}
	return program, nil
}

func modulesOf(units []*passes.Unit) (modules []ir.ModuleOp) {
	for _, unit := range units {
		modules = append(modules, unit.Build())
	}
	return modules
}

func (o Options) isKaleidoscope(input Input) bool {
	source, ok := input.(*ir.Source)
	if !ok || o.Syntax != ByName {
		return ok && o.Syntax == KaleidoscopeSyntax
	}
	// Bytecode counts as MLIR, so that the parser can say what to do with it.
	extension := strings.ToLower(filepath.Ext(source.Name))
	return extension != ".mlir" && extension != ".mlirbc"
}

func (o Options) kaleidoscopeAmong(inputs []Input) (sources []*ir.Source) {
	for _, input := range inputs {
		if o.isKaleidoscope(input) {
			sources = append(sources, input.(*ir.Source))
		}
	}
	return sources
}

// load returns a unit for each module or MLIR source, and one for all the Kaleidoscope. Unless
// their functions are exported, one of them has an [Entry].
func (o Options) load(inputs []Input, export bool) ([]*passes.Unit, error) {
	units, _, err := o.loadWithSource(inputs, export)
	return units, err
}

// loadWithSource also returns the Kaleidoscope, if there is any.
func (o Options) loadWithSource(inputs []Input, export bool) (units []*passes.Unit, source *frontend.Program, err error) {
	if o.found, err = o.FindLibraries(); err != nil {
		return nil, nil, err
	}
	var modules []ir.ModuleOp
	for _, input := range inputs {
		if input == nil || input == (ir.ModuleOp{}) || input == (*ir.Source)(nil) {
			return nil, nil, errors.New("an input is nil")
		}
		if !o.isKaleidoscope(input) {
			module, err := o.moduleOf(input)
			if err != nil {
				return nil, nil, err
			}
			modules = append(modules, module)
		}
	}
	if kaleidoscope := o.kaleidoscopeAmong(inputs); len(kaleidoscope) > 0 || len(modules) == 0 {
		if source, err = o.parseKaleidoscope(kaleidoscope, export, modules...); err != nil {
			return nil, nil, err
		}
		units = append(units, source.Unit())
	} else if !export {
		if err := o.addEntry(modules); err != nil {
			return nil, nil, err
		}
	}
	for _, module := range modules {
		units = append(units, passes.UnitOf(module))
	}
	return units, source, nil
}

// parseKaleidoscope reads a program. Unless its functions are exported, only its
// top-level expressions can reach them.
func (o Options) parseKaleidoscope(sources []*ir.Source, export bool, linked ...ir.ModuleOp) (*frontend.Program, error) {
	defer o.Passes.Timing.Start("parse")()
	language := o.language()
	language.Export, language.ForGo = export, o.isForGo
	defined := ir.SymbolTable{}
	for _, module := range linked {
		maps.Copy(defined, definedFunctions(module))
	}
	language.Functions = defined
	language.Linked = func(name string) bool { return defined[name] != nil || o.links(name) }
	program, err := frontend.Parse(language, sources...)
	if err == nil {
		o.warn(program.Warnings...)
	}
	return program, err
}

func (p *Program) defines(name string) bool {
	return slices.ContainsFunc(p.Objects, func(object *asm.Object) bool { return defines(object, name) })
}

func defines(object *asm.Object, name string) bool {
	return slices.ContainsFunc(object.Symbols, func(s *asm.Symbol) bool { return s.Name == name })
}

// Unresolved returns the error for a function, declared at loc, that nothing defines.
func Unresolved(loc ir.Loc, name string) error {
	if name == llvm.DefaultPersonality {
		return loc.Errorf("a landing pad needs the run time of C++, and no library brings it; link with libstdc++ or libc++")
	}
	return loc.Errorf("extern '%s' has no definition, and no library has it", name)
}
