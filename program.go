package ksc

import (
	"context"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Entry names the function, of type () -> (), that runs a whole program.
const Entry = hostabi.Entry

// Program is some source files as machine code. Each one in Kaleidoscope is read as if
// it followed the one before.
type Program struct {
	Objects []*asm.Object
	// Places says where the source declares or defines each symbol.
	Places map[string]ir.Loc
	// Signatures has each function that it declares, or defines in public, if the destination is [Memory].
	Signatures map[string]Signature
	// HostSignatures has the functions of typed Kaleidoscope in its own types, as [frontend.Program.HostSignatures] says.
	HostSignatures map[string]*hostabi.Signature
	// Libraries are those that the source itself asks for. They are searched before [Options.Libraries].
	Libraries []*objfile.Library
}

// Signature is what it takes to call a function, in the types that it had before any pass.
type Signature struct {
	Loc             ir.Loc
	Inputs, Results []ir.Type
	// IsDefined is false for a declaration. IsPlain says that it is called as C would call it,
	// and is not variadic.
	IsDefined, IsPlain bool
}

// AddSignatures notes the functions that a unit declares, and those that it defines in public.
// A definition takes the place of a declaration.
func (p *Program) AddSignatures(unit *passes.Unit) {
	if p.Signatures == nil {
		p.Signatures = map[string]Signature{}
	}
	isDefined := make(map[*ir.Op]bool, len(unit.Functions))
	for _, f := range unit.Functions {
		isDefined[f.Op] = true
	}
	for op := range unit.Module.Body().Ops() {
		function, ok := op.Typed().(ir.Function)
		if !ok || len(op.Regions()) == 0 {
			continue
		}
		s := Signature{Loc: op.Loc(), IsDefined: isDefined[op], IsPlain: llvm.IsPlainC(op)}
		if s.Inputs, s.Results = function.Signature(); s.IsDefined && !op.IsPrivate() || !s.IsDefined && !p.Signatures[op.SymbolName()].IsDefined {
			p.Signatures[op.SymbolName()] = s
		}
	}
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
		program.HostSignatures = source.HostSignatures()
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
	program := &Program{Places: map[string]ir.Loc{}}
	for i, unit := range units {
		if c.checker != nil {
			c.checker.current = i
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
			program.AddSignatures(unit)
		}
		object, err := c.Compile(unit)
		if err != nil {
			return nil, extensions(c.options.Extensions).blameUnknownDialect(err, inputs)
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

func (p *Program) defines(name string) bool {
	return slices.ContainsFunc(p.Objects, func(object *asm.Object) bool { return defines(object, name) })
}

func defines(object *asm.Object, name string) bool {
	return slices.ContainsFunc(object.Symbols, func(s *asm.Symbol) bool { return s.Name == name })
}

// UndefinedError returns the error for a function, declared at loc, that nothing defines.
func UndefinedError(loc ir.Loc, name string) error {
	if name == llvm.DefaultPersonality {
		return loc.Errorf("a landing pad needs the run time of C++, and no library brings it; link with libstdc++ or libc++")
	}
	return loc.Errorf("extern '%s' has no definition, and no library has it", name)
}
