package ksc

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// This file reads the inputs of a program, and makes units of IR of them.

// load returns a unit for each module or MLIR source, and one for all the Kaleidoscope. Unless
// their functions are exported, one of them has an [Entry].
func (o Options) load(inputs []Input, export bool) ([]*passes.Unit, error) {
	units, _, err := o.loadWithSource(inputs, export)
	return units, err
}

// loadWithSource also returns the Kaleidoscope, if there is any.
func (o Options) loadWithSource(inputs []Input, export bool) (units []*passes.Unit, source *frontend.Program, err error) {
	if o.foundLibraries, err = o.FindLibraries(); err != nil {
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

func (o Options) isKaleidoscope(input Input) bool {
	source, ok := input.(*ir.Source)
	return ok && o.Syntax.Of(source) == KaleidoscopeSyntax
}

// Of returns the language in which a source is read, which is never [ByName].
func (s Syntax) Of(source *ir.Source) Syntax {
	if s != ByName {
		return s
	}
	// Bytecode counts as MLIR, so that the parser can say what to do with it.
	if extension := strings.ToLower(filepath.Ext(source.Name)); extension == ".mlir" || extension == ".mlirbc" {
		return MLIRSyntax
	}
	return KaleidoscopeSyntax
}

func (o Options) kaleidoscopeAmong(inputs []Input) (sources []*ir.Source) {
	for _, input := range inputs {
		if o.isKaleidoscope(input) {
			sources = append(sources, input.(*ir.Source))
		}
	}
	return sources
}

// parseKaleidoscope reads a program. Unless its functions are exported, only its
// top-level expressions can reach them.
func (o Options) parseKaleidoscope(sources []*ir.Source, export bool, linked ...ir.ModuleOp) (*frontend.Program, error) {
	defer o.Passes.Timing.Start("parse")()
	language := o.frontendOptions()
	language.Export, language.ForGo, language.KeepsUncalled = export, o.isForGo, o.KeepsUncalled
	defined := ir.SymbolTable{}
	for _, module := range linked {
		maps.Copy(defined, definedFunctions(module))
	}
	language.Functions = defined
	language.Linked = func(name string) bool { return defined[name] != nil || o.isProvidedOutside(name) }
	program, err := frontend.Parse(language, sources...)
	if err == nil {
		o.warn(program.Warnings...)
	}
	return program, err
}

// moduleOf parses or copies an input, so that the compiler may change it, and verifies it.
func (o Options) moduleOf(input Input) (module ir.ModuleOp, err error) {
	defer o.Passes.Timing.Start("parse")()
	switch input := input.(type) {
	case *ir.Source:
		var known *ir.Registry
		if known, err = extensions(o.Extensions).registry(); err != nil {
			return module, err
		}
		if module, err = ir.Parse(input, known); err == nil {
			err = ir.Verify(module.Op)
		}
	case ir.ModuleOp:
		if err = ir.Verify(input.Op); err == nil {
			module = input.Clone()
		}
	}
	if err == nil {
		err = checkDeclarations(module)
	}
	if err == nil && o.Debug {
		addScopes(module)
	}
	return module, err
}

// checkDeclarations keeps a program from calling the run-time support's own functions.
func checkDeclarations(module ir.ModuleOp) error {
	for op := range module.Body().Ops() {
		if _, isFunction := op.Typed().(ir.Function); isFunction && strings.HasPrefix(op.SymbolName(), objfile.PrivatePrefix) &&
			(len(op.Regions()) == 0 || op.Regions()[0].Entry() == nil) {
			return op.Errorf("cannot declare '%s': names that start with '%s' are ksc's own", op.SymbolName(), objfile.PrivatePrefix)
		}
	}
	return nil
}

// addScopes gives each function debug information, with the lines that its locations name.
func addScopes(module ir.ModuleOp) {
	for op := range module.Body().Ops() {
		function, ok := op.Typed().(ir.Function)
		if !ok || op.Loc().Source() == nil {
			continue
		}
		scope := &ir.Scope{Loc: op.Loc(), Name: op.SymbolName()}
		if _, results := function.Signature(); len(results) == 1 && isScalar(results[0]) {
			scope.Result = results[0]
		}
		op.SetLoc(scope.Place(op.Loc()))
		placeBody(op)
	}
}

// placeBody puts the ops of a function in its scope, if it has one.
func placeBody(function *ir.Op) {
	scope := function.Loc().Scope()
	function.Regions()[0].Walk(func(op *ir.Op) {
		if scope != nil && op.Loc().Source() != nil {
			op.SetLoc(scope.Place(op.Loc()))
		}
	})
}

func definedFunctions(module ir.ModuleOp) ir.SymbolTable {
	symbols := ir.Symbols(module.Op)
	maps.DeleteFunc(symbols, func(_ string, op *ir.Op) bool {
		_, isFunction := op.Typed().(ir.Function)
		return !isFunction || op.Regions()[0].Entry() == nil
	})
	return symbols
}
