package frontend

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Input is where a [Session] reads from.
type Input struct {
	// Name stands for the file in locations.
	Name string
	// ReadLine returns the next line, with or without its line end. It is told whether
	// the line continues an unfinished item. [io.EOF] ends the input. Any other error
	// abandons the unfinished item, and [Session.Next] returns it.
	ReadLine func(continues bool) (string, error)
	// Terminal makes an item that is complete at the end of a line end there.
	Terminal bool
	// Commands lists the words, without their colon, that stay commands even after the
	// program defines a unary ':'.
	Commands []string
}

// ItemKind says what an [Item] is.
type ItemKind uint8

// The kinds of item.
const (
	Expression = ItemKind(expression)
	Definition = ItemKind(definition)
	Extern     = ItemKind(extern)
	// Command is a line that starts with a colon and a letter where an item could start.
	Command = Extern + 1
)

// Item is something that a [Session] has accepted.
type Item struct {
	Kind ItemKind
	Loc  ir.Loc
	// Name is the function, or a command's word without its colon. Each expression
	// redefines one function, of type () -> f64, whose name no program can write.
	Name string
	// Argument is the rest of a command's line, without the space around it.
	Argument string
	// Rebuild lists the definitions whose IR assumed that Name had no definition.
	Rebuild  []string
	Warnings []*ir.Diagnostic
}

// Session is the front end of a REPL. It reads no more input than each item needs, and
// keeps the operators and definitions. It is for one goroutine, but the bodies of its
// units may be built on any, at any time.
type Session struct {
	input   Input
	options Options
	names   *names
	parser  *parser
	checker checker

	lines   int   // Read so far.
	readErr error // Why there is no next line.
	// misdeclared lists externs with a library function's name but not its arity. They
	// are not errors yet, because a def may follow.
	misdeclared []*function
}

// NewSession returns a session with nothing defined. [Options.Export] has no effect on it.
func NewSession(input Input, options Options) *Session {
	options.Export = false
	s := &Session{input: input, options: options, names: newNames()}
	s.checker.names = s.names
	s.parser = newParser(s.names)
	s.parser.refill, s.parser.linesEndItems = s.readLine, input.Terminal
	s.parser.atBoundary = func() bool { return slices.Contains(input.Commands, s.commandWord()) }
	return s
}

func (s *Session) readLine(continues bool) bool {
	if s.readErr != nil {
		return false
	}
	var line string
	if line, s.readErr = s.input.ReadLine(continues); s.readErr != nil {
		return false
	}
	source := ir.NewSource(s.input.Name, line)
	source.SkippedLines = s.lines
	if s.readErr = checkEncoding(source); s.readErr != nil {
		if !s.input.Terminal { // The rest of a pipe would give the same message again.
			s.input.ReadLine = func(bool) (string, error) { return "", io.EOF }
		}
		return false
	}
	s.parser.open(source)
	s.lines += 1 + strings.Count(strings.TrimSuffix(s.parser.text, "\n"), "\n")
	return true
}

// Next returns the next item. The error is [io.EOF] at the end of the input, one from
// [Input.ReadLine], or the diagnostics of an item, which has then changed nothing.
// Next may be called again after any error.
func (s *Session) Next() (_ Item, err error) {
	defer ir.Recover(&err, "parse")
	p := s.parser
	if !p.startItem() {
		return Item{}, s.takeReadError()
	}
	p.current = nil
	if word := s.commandWord(); word != "" && (!p.atUnaryOperator() || slices.Contains(s.input.Commands, word)) {
		end := p.endOfLine(p.offset)
		item := Item{Kind: Command, Loc: p.loc, Name: word, Argument: strings.TrimSpace(p.text[p.offset+len(word) : end])}
		p.offset, p.token = end, tokEnd
		return item, nil
	}
	f, malformed := p.item()
	if s.readErr != nil && !errors.Is(s.readErr, io.EOF) {
		return Item{}, s.takeReadError()
	}
	return s.accept(f, malformed)
}

// takeReadError returns why reading stopped, and lets it resume unless the input ended.
func (s *Session) takeReadError() error {
	err := s.readErr
	if !errors.Is(err, io.EOF) {
		s.readErr = nil
	}
	return err
}

// commandWord returns the word after a colon that starts a line, or "" at any other token.
func (s *Session) commandWord() string {
	p := s.parser
	if p.token != ':' || p.offset == len(p.text) || !isLetter(p.text[p.offset]) || !p.startsLine() {
		return ""
	}
	end := p.offset
	for end < len(p.text) && isAlphanumeric(p.text[end]) {
		end++
	}
	return p.text[p.offset:end]
}

// DiscardLine drops the items that remain on the line last read.
func (s *Session) DiscardLine() { s.parser.offset, s.parser.token = len(s.parser.text), tokEnd }

// Load yields the items of a file, or their errors, as if it were piped to the session.
// A file has no commands. Each item takes effect just before it is yielded.
func (s *Session) Load(source *ir.Source) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		if err := checkEncoding(source); err != nil {
			yield(Item{}, err)
			return
		}
		p := newParser(s.names)
		for p.open(source); p.startItem(); {
			if !yield(s.accept(p.item())) {
				return
			}
		}
	}
}

// accept checks what the parser returned and, if nothing is wrong, puts it into effect.
func (s *Session) accept(f *function, syntax *ir.Diagnostic) (Item, error) {
	if syntax != nil {
		return Item{}, syntax
	}
	c := &s.checker
	c.errors, c.warnings, c.unknownFunctions = nil, nil, nil
	if f.kind == expression {
		f.name = s.names.intern(expressionName)
	} else if changesArity(f) {
		s.checkNewArity(f)
	}
	c.checkBody(f)
	if f.kind == expression {
		s.checkReachableExterns(f)
	}
	if err := c.err(); err != nil {
		return Item{}, err
	}
	item := Item{Kind: ItemKind(f.kind), Loc: f.loc, Name: f.name.text, Warnings: c.warnings}
	switch f.kind {
	case expression:
		f.name.definition = f
		return item, nil
	case definition:
		item.Rebuild = invalidatedBy(f)
		for _, callee := range f.callees {
			callee.callers = append(callee.callers, f)
		}
	case extern:
		if warning := libraryMismatch(f); warning != nil && f.name.definition == nil {
			warning.Severity = ir.Warning
			item.Warnings, s.misdeclared = append(item.Warnings, warning), append(s.misdeclared, f)
		}
	}
	s.names.declare(f)
	return item, nil
}

// checkNewArity lets a def replace a def, or an extern an extern, that nothing else calls.
func (s *Session) checkNewArity(f *function) {
	if f.kind != f.name.declaration.kind {
		s.checker.report(arityConflict(f))
	} else if callers := f.name.otherCallers(); len(callers) > 0 {
		caller := callers[0]
		s.checker.report(f.loc.Errorf("'%s' must keep its %s, because '%s' calls it", f.name.text, count(f.name.arity(), "parameter"), caller.name.text).
			Notef(caller.loc, "'%s' is defined here", caller.name.text))
	}
}

// checkReachableExterns refuses an expression that could call a library function with
// the wrong number of arguments.
func (s *Session) checkReachableExterns(e *function) {
	s.misdeclared = slices.DeleteFunc(s.misdeclared, func(f *function) bool { return f.name.declaration != f })
	for _, f := range s.misdeclared {
		reaches := map[*name]bool{f.name: true}
		for work := []*name{f.name}; len(work) > 0; work = work[1:] {
			for _, caller := range work[0].otherCallers() {
				if !reaches[caller.name] {
					reaches[caller.name], work = true, append(work, caller.name)
				}
			}
		}
		if len(s.checker.errors) == 0 && slices.ContainsFunc(e.callees, func(n *name) bool { return reaches[n] }) {
			s.checker.report(libraryMismatch(f).Notef(e.loc, "this expression needs it"))
		}
	}
}

// invalidatedBy returns the definitions that call f in a way that suits only an extern.
func invalidatedBy(f *function) []string {
	if f.name.definition != nil || f.name.declaration == nil {
		return nil
	}
	if len(f.params) <= registerParameters && libraryFunctionNamed(f.name.text).op == nil {
		return nil
	}
	var stale []string
	for _, caller := range f.name.otherCallers() {
		stale = append(stale, caller.name.text)
	}
	return stale
}

// Unit returns a new module with the present definitions of the named functions, public
// and in that order, and declarations of the others that they call. The name of an
// expression's [Item] stands for the latest expression, until the next item.
func (s *Session) Unit(functions ...string) (*passes.Unit, error) {
	var definitions []*function
	present := map[*name]bool{}
	for _, text := range functions {
		n := s.names.byText[text]
		switch {
		case n == nil || n.definition == nil && n.declaration == nil:
			return nil, fmt.Errorf("'%s' is not defined%s", text, ir.Suggest(text, s.names.callable()))
		case n.definition == nil:
			return nil, fmt.Errorf("'%s' is an extern, and has no definition", text)
		case !present[n]:
			present[n], definitions = true, append(definitions, n.definition)
		}
	}
	u := newUnitBuilder(s.options)
	for _, f := range definitions {
		for _, callee := range f.callees {
			if !present[callee] {
				present[callee] = true
				u.declare(callee)
			}
		}
		u.define(f, true)
	}
	return u.unit, nil
}

// Names returns the keywords and the declared functions, sorted, for completion.
func (s *Session) Names() []string {
	all := append(s.names.callable(), keywords[:]...)
	slices.Sort(all)
	return all
}
