// Package frontend turns Kaleidoscope into IR. [Parse] takes a whole file, and a
// [Session] takes one item at a time, as a REPL does.
//
// Which characters are operators depends on the definitions so far, so each item goes
// through the lexer, the parser and the checker before the next is read. The checker
// resolves every name and finds every error. That leaves the generator nothing to
// refuse and nothing to share: it builds each body on demand, on any goroutine.
package frontend

import (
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
	// Debug gives locations their scopes, from which all debug information comes.
	Debug bool
}

// Program is a file without errors.
type Program struct {
	// Warnings is in the order of the source.
	Warnings []*ir.Diagnostic

	source  *ir.Source
	options Options
	items   []*function
}

// Parse parses and checks a file. The error joins an [*ir.Diagnostic] for each of the
// first 20 mistakes.
func Parse(source *ir.Source, options Options) (*Program, error) {
	if err := checkEncoding(source); err != nil {
		return nil, err
	}
	program := &Program{source: source, options: options}
	names := newNames()
	p, c := newParser(names), checker{names: names}
	p.open(source)
	expressions := 0
	for !c.full() && p.startItem() {
		f, err := p.item()
		if err != nil {
			c.report(err)
		} else {
			c.checkAgainstFile(f)
			c.checkBody(f)
		}
		switch {
		case f.kind == expression:
			f.name = &name{text: expressionName + "." + strconv.Itoa(expressions), definition: f}
			expressions++
		case f.name != nil && f.name.definition == nil:
			// Even a bad item declares its name, or each use would be reported too.
			names.declare(f)
		}
		program.items = append(program.items, f)
	}
	if !c.full() {
		c.checkExterns(program.items)
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	program.Warnings = c.warnings
	if main := names.intern("main").definition; main != nil && expressions == 0 && !options.Export {
		program.Warnings = append(program.Warnings,
			main.loc.Warningf("nothing calls 'main': a program is its top-level expressions, and this one has none"))
	}
	return program, nil
}

// Unit returns a new module for the program. With [Options.Export], it has an [Entry]
// only if the program has a top-level expression.
func (p *Program) Unit() *passes.Unit {
	u := newUnitBuilder(p.source.At(1, 1), p.options)
	var expressions []*function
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
			expressions = append(expressions, f)
		}
	}
	if len(expressions) > 0 || !p.options.Export {
		u.defineEntry(expressions)
	}
	return u.unit
}
