// Package frontend turns Kaleidoscope into IR. [Parse] takes a whole file, and a
// [Session] takes one item at a time, as a REPL does.
//
// Which characters are operators depends on the definitions so far, so each item goes
// through the lexer, the parser and the checker before the next is read. The checker
// resolves every name and finds every error. That leaves the generator nothing to
// refuse and nothing to share: it builds each body on demand, on any goroutine.
package frontend

import (
	"cmp"
	"strconv"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Entry names the function, of type () -> (), that runs a program's top-level
// expressions in order. It is weak, so that several objects may each have one.
const Entry = "ksc.main"

// expressionName names a top-level expression. No name in a program has a dot.
const expressionName = "ksc.expr"

// Options says how source becomes IR.
type Options struct {
	// LLVMLoops selects the for loop of LLVM's tutorial, which runs its body before the test.
	LLVMLoops bool
	// Export makes a file's definitions public C symbols. Otherwise they are private.
	Export bool
	// Linked, if set, says whether a library that the program is linked with defines a
	// function, which then wins over libm's of that name.
	Linked func(name string) bool
	// Debug gives locations their scopes, from which all debug information comes.
	Debug bool
}

// Program is one or more files without errors.
type Program struct {
	// Warnings is in the order of the source.
	Warnings []*ir.Diagnostic

	expressions []*function
	start       ir.Loc // Of the first file with a top-level expression, or else of the last.
	options     Options
	items       []*function
}

// Parse parses and checks the files of a program, as if each followed the one before.
// The error joins an [*ir.Diagnostic] for each of the first 20 mistakes.
func Parse(options Options, sources ...*ir.Source) (_ *Program, err error) {
	defer ir.Recover(&err, "parse")
	program := &Program{options: options}
	names := newNames()
	c := checker{names: names}
	for _, source := range sources {
		if err := cmp.Or(source.CheckSize(), checkEncoding(source)); err != nil {
			return nil, err
		}
		program.parseFile(source, &c)
	}
	if !c.full() {
		c.checkExterns(program.items)
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	program.Warnings = c.warnings
	if main := names.intern("main").definition; main != nil && len(program.expressions) == 0 && !options.Export {
		program.Warnings = append(program.Warnings,
			main.loc.Warningf("nothing calls 'main': a program is its top-level expressions, and this one has none"))
	}
	return program, nil
}

func (p *Program) parseFile(source *ir.Source, c *checker) {
	if len(p.expressions) == 0 {
		p.start = source.At(1, 1)
	}
	parser := newParser(c.names)
	for parser.open(source); !c.full() && parser.startItem(); {
		f, err := parser.item()
		if err != nil {
			c.report(err)
		} else {
			c.checkAgainstFile(f)
			c.checkBody(f)
		}
		switch {
		case f.kind == expression:
			f.name = &name{text: expressionName + "." + strconv.Itoa(len(p.expressions)), definition: f}
			p.expressions = append(p.expressions, f)
		case f.name != nil && f.name.definition == nil:
			// Even a bad item declares its name, or each use would be reported too.
			c.names.declare(f)
		}
		p.items = append(p.items, f)
	}
}

// Unit returns a new module for the program. With [Options.Export], it has an [Entry]
// only if the program has a top-level expression.
func (p *Program) Unit() *passes.Unit {
	u := newUnitBuilder(p.options)
	for _, f := range p.items {
		switch f.kind {
		case extern:
			if f.name.declaration == f {
				u.declare(f.name)
			}
		case definition:
			u.define(f, p.options.Export)
		case expression:
			u.define(f, false)
		}
	}
	if len(p.expressions) > 0 || !p.options.Export {
		u.defineEntry(p.start, p.expressions)
	}
	return u.unit
}
