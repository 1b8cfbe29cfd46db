package frontend

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// expressionName names a top-level expression. No name in a program starts with "ksc.".
const expressionName = "ksc.expr"

// Options says how source becomes IR.
type Options struct {
	// LLVMLoops selects the for loop of LLVM's tutorial, which runs its body before the test.
	LLVMLoops bool
	// Export makes a file's definitions public C symbols. Otherwise they are private.
	Export bool
	// Optimized says that variables will be promoted to values, so that no debugger can change one.
	Optimized bool
	// KeepsUncalled makes a definition public if nothing calls it, whatever its types, so that its code can be read.
	KeepsUncalled bool
	// Linked, if set, says whether a library that the program is linked with defines a
	// function, which then wins over libm's of that name.
	Linked func(name string) bool
	// ForGo, with Export, gives a typed program its [Program.HostSignatures], in the place of gates for C.
	ForGo bool
	// Hosted names the functions that Go defines.
	Hosted []string
	// Functions are those that MLIR defines in the same program. They need no extern.
	Functions ir.SymbolTable
	// Debug gives locations their scopes, from which all debug information comes.
	Debug bool
	// Import, if set, reads the file that an import names. Otherwise that is an error.
	Import func(path string) (*ir.Source, error)
	// ImportLibrary, if set, does so for a shared library. It is also given the name as that is written, which may be a system's library.
	ImportLibrary func(path, written string) (*foreign.Library, error)

	inSession bool
}

func (o Options) links(name string) bool { return o.Linked != nil && o.Linked(name) }

// Program is one or more files without errors.
type Program struct {
	// Warnings is in the order of the source.
	Warnings []*ir.Diagnostic

	// files are the sources and what they import.
	sources, files []*ir.Source
	numTopLevel    int // How many top-level expressions and globals have been checked.
	items          []*function
	checker        *checker
	entry          *function
}

// Parse parses and checks the files of a program, as if each followed the one before.
// The error joins an [*ir.Diagnostic] for each of the first 20 mistakes.
func Parse(options Options, sources ...*ir.Source) (_ *Program, err error) {
	defer ir.Recover(&err, "parse")
	for _, source := range sources {
		if err := cmp.Or(source.CheckSize(), checkEncoding(source)); err != nil {
			return nil, err
		}
	}
	p := parseClassic(options, sources)
	if p == nil {
		p = parseWhole(options, sources)
	}
	c := p.checker
	if !c.hasTooManyErrors() {
		c.checkExterns(p.items)
	}
	if len(c.errors) > 0 {
		return nil, c.err(p.files...)
	}
	p.finish(sources)
	p.Warnings = c.warnings
	if main := c.names.intern("main").definition; main != nil && !options.Export && !slices.ContainsFunc(p.items, func(f *function) bool { return f.kind == expression }) {
		p.Warnings = append(p.Warnings, main.loc.Warningf("nothing calls 'main': a program is its top-level expressions, and this one has none"))
	}
	return p, c.err()
}

// parseClassic is the fast path, which checks each item as soon as it is read, while it is in cache. That is right only if no later
// item can change its meaning, so it gives up, and returns nil, at the first error or the first item that is not classic.
func parseClassic(options Options, sources []*ir.Source) *Program {
	r := newReader(options)
	p := &Program{sources: sources, files: sources, checker: newChecker(r.names, options)}
	r.accepts = func(f *function) bool {
		if f.isTyped {
			return false
		} else if f.kind != expression {
			p.checker.declareInFile(f)
		}
		p.checkCode(f)
		return !f.isTyped && len(p.checker.errors) == 0
	}
	if r.readAll(sources); r.hasStopped {
		return nil
	}
	p.items = r.items
	return p
}

// parseWhole reads all the items before it checks any.
func parseWhole(options Options, sources []*ir.Source) *Program {
	r := newReader(options)
	r.readAll(sources)
	p := &Program{sources: sources, files: r.sources, items: r.items, checker: newChecker(r.names, options)}
	for _, err := range r.errors {
		p.checker.report(err)
	}
	p.check()
	return p
}

// each visits the items of some kinds.
func (p *Program) each(visit func(*function), kinds ...itemKind) {
	for _, f := range p.items {
		if slices.Contains(kinds, f.kind) && !p.checker.hasTooManyErrors() {
			visit(f)
		}
	}
}

// check takes the items in such an order that each may use any struct and any function, and a function any global.
func (p *Program) check() {
	c := p.checker
	if p.each(c.importLibrary, importItem); len(c.errors) > 0 && slices.ContainsFunc(p.items, (*function).importsLibrary) {
		return // All that it has would be reported as unknown.
	}
	p.each(c.declareStruct, structItem)
	p.each(c.checkStruct, structItem)
	p.each(c.declareInFile, definition, extern)
	p.items = append(p.items, c.declareLinked()...)
	if slices.ContainsFunc(p.items, func(f *function) bool { return f.kind == globalItem }) {
		p.each(p.checkCode, expression, globalItem)
		p.each(p.checkCode, definition)
	} else {
		p.each(p.checkCode, expression, definition) // So that the errors that are reported are the first.
	}
	if c.checkSynthesized(); !c.isTyped {
		for _, err := range c.forwardCalls {
			c.report(err)
		}
	}
}

func (p *Program) checkCode(f *function) {
	if f.kind == expression || f.kind == globalItem {
		f.symbol = &symbol{text: expressionName + "." + strconv.Itoa(p.numTopLevel), declaration: f, definition: f}
		p.numTopLevel++
	}
	if f.kind == globalItem {
		p.checker.checkGlobal(f)
	} else {
		p.checker.checkBody(f)
	}
}

func (f *function) hasCode() bool { return f.body != nil && f.symbol != nil && !f.isGeneric() }

func withCode(functions ...[]*function) []*function {
	return slices.DeleteFunc(slices.Concat(functions...), func(f *function) bool { return !f.hasCode() })
}

// finish works out the effects, and then adds the entry and the gates, which depend on what may throw.
func (p *Program) finish(sources []*ir.Source) {
	c := p.checker
	analyse := func(functions []*function) {
		if c.isTyped {
			noteCallers(functions)
			c.findEffects(functions)
		}
	}
	analyse(withCode(p.items, c.synthesized))
	known := len(c.synthesized)
	var e *exports
	if c.options.Export {
		e = p.exports()
		p.each(e.export, definition)
	}
	var starts []*function
	p.each(func(f *function) { starts = append(starts, f) }, expression, globalItem)
	if len(starts) > 0 && (e == nil || len(starts) > len(e.globals)) {
		p.entry = c.entry(starts[0].loc, starts)
	} else if !c.options.Export {
		var last ir.Loc
		if len(sources) > 0 {
			last = sources[len(sources)-1].At(1, 1)
		}
		p.entry = c.entry(last, nil)
	}
	if c.checkSynthesized(); e == nil || !c.isTyped {
		analyse(withCode(c.synthesized[known:]))
		return
	}
	if p.entry != nil && c.options.ForGo {
		e.gates[p.entry] = c.hostSignature(p.entry)
		e.gates[p.entry].InitializesGlobals = len(e.globals) > 0
	}
	e.addFinish()
	e.addRelease(sources[0].At(1, 1))
	c.checkSynthesized()
	analyse(withCode(c.synthesized[known:]))
	e.findSharing(withCode(p.items, c.synthesized))
}

// Unit returns a new module for the program. With [Options.Export], it has an [hostabi.Entry]
// only if the program has a top-level expression.
func (p *Program) Unit() *passes.Unit {
	c := p.checker
	u := newUnitBuilder(c)
	for _, g := range c.allGlobals {
		u.global(g).SetSymVisibility("private")
	}
	for _, f := range slices.Concat(p.items, c.synthesized) {
		switch {
		case f == p.entry:
			llvm.RequestLinkage(u.define(f, true).Op, llvm.Weak)
		case f.hasCode():
			isUncalled := f.kind == definition && !f.isLibrary && !f.isHidden && len(f.symbol.otherCallers()) == 0
			u.define(f, f.isExported || c.options.KeepsUncalled && isUncalled)
		case f.kind == extern && f.symbol.declaration == f && f.symbol.definition == nil:
			u.declare(f.symbol)
		}
	}
	return u.unit
}
