package frontend

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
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
	Struct     = ItemKind(structItem)
	// Global is run as an expression is, which gives it its value.
	Global = ItemKind(globalItem)
	// Import is that of a shared library. A file is seen only as its items.
	Import = ItemKind(importItem)
	// Command is a line that starts with a colon and a letter where an item could start.
	Command = Import + 1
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
	// Build lists what must be compiled for the item, in one [Session.Unit]: itself if it has code, the
	// globals and the functions that it is the first to need, and the definitions whose IR it has made wrong.
	Build []string
	// Type is that of an expression that is not classic. Unless it is a double or void, the value goes to [hostabi.Show].
	Type     *types.Type
	Warnings []*ir.Diagnostic
}

// Session is the front end of a REPL. It reads no more input than each item needs, and
// keeps the operators and definitions. It is for one goroutine, but the bodies of its
// units may be built on any, at any time.
type Session struct {
	input   Input
	names   *names
	parser  *parser
	checker *checker
	importer
	importing []*parser // Those of the files that have items left, innermost last.
	// What the items so far have defined, by their names in a module.
	symbols map[string]*symbol
	globals map[string]*global
	items   int

	lines   int   // Read so far.
	readErr error // Why there is no next line.
	// misdeclared lists the externs that cannot be called as they are. They are not errors yet, because a def may follow.
	misdeclared []misdeclaration
}

type misdeclaration struct {
	*function
	why *ir.Diagnostic
}

// NewSession returns a session with nothing defined. [Options.Export] has no effect on it.
func NewSession(input Input, options Options) *Session {
	options.Export, options.inSession = false, true
	s := &Session{
		input: input, names: newNames(false), importer: importer{options.Import, map[string]bool{}},
		symbols: map[string]*symbol{}, globals: map[string]*global{},
	}
	s.checker = newChecker(s.names, options)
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
	for p := s.parser; ; {
		if f, malformed := s.nextImported(0); f != nil {
			return s.accept(f, malformed)
		} else if !p.startItem() {
			return Item{}, s.takeReadError()
		}
		p.current = nil
		if word := s.commandWord(); word != "" && (!p.atUserUnary() || slices.Contains(s.input.Commands, word)) {
			end := p.endOfLine(p.offset)
			item := Item{Kind: Command, Loc: p.loc, Name: word, Argument: strings.TrimSpace(p.text[p.offset+len(word) : end])}
			p.offset, p.token = end, tokEnd
			return item, nil
		}
		f, malformed := s.itemOf(p)
		if s.readErr != nil && !errors.Is(s.readErr, io.EOF) {
			return Item{}, s.takeReadError()
		} else if f != nil {
			return s.accept(f, malformed)
		}
	}
}

// itemOf parses an item. If that is an import, it opens the file and returns nil.
func (s *Session) itemOf(p *parser) (*function, *ir.Diagnostic) {
	f, malformed := p.item()
	if malformed != nil || f.kind != importItem || f.importsLibrary() {
		return f, malformed
	}
	source, err := s.sourceFor(f)
	if err != nil {
		return f, err
	} else if source != nil {
		s.startFile(source)
	}
	return nil, nil
}

func (s *Session) startFile(source *ir.Source) {
	p := newParser(s.names)
	p.open(source)
	s.importing = append(s.importing, p)
}

// nextImported returns the next item of the files that are open, beyond so many, or nil.
func (s *Session) nextImported(beyond int) (*function, *ir.Diagnostic) {
	for len(s.importing) > beyond {
		if p := s.importing[len(s.importing)-1]; !p.startItem() {
			s.importing = s.importing[:len(s.importing)-1]
		} else if f, malformed := s.itemOf(p); f != nil {
			return f, malformed
		}
	}
	return nil, nil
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

// DiscardLine drops the items that remain on the line last read, and in any file that it has imported.
func (s *Session) DiscardLine() {
	s.parser.offset, s.parser.token, s.importing = len(s.parser.text), tokEnd, nil
}

// Load yields the items of a file, or their errors, as if it were piped to the session.
// A file has no commands. Each item takes effect just before it is yielded.
func (s *Session) Load(source *ir.Source) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		if err := checkEncoding(source); err != nil {
			yield(Item{}, err)
			return
		}
		others := len(s.importing)
		s.isNew(source.Name)
		s.startFile(source)
		for f, malformed := s.nextImported(others); f != nil && yield(s.accept(f, malformed)); {
			f, malformed = s.nextImported(others)
		}
		s.importing = s.importing[:min(others, len(s.importing))]
	}
}

// Unit returns a new module with the present definitions of the named functions and globals, public
// and in that order, and declarations of the others that they use. The name of an
// expression's [Item] stands for the latest expression, until the next item.
func (s *Session) Unit(names ...string) (*passes.Unit, error) {
	u := newUnitBuilder(s.checker)
	var definitions []*function
	present, defined := map[*symbol]bool{}, map[*global]bool{}
	for _, text := range names {
		switch known, g := s.symbols[text], s.globals[text]; {
		case g != nil:
			u.global(g)
			defined[g] = true
		case known == nil:
			return nil, fmt.Errorf("'%s' is not defined%s", text, ir.Suggest(text, s.names.callable()))
		case known.definition == nil:
			return nil, fmt.Errorf("'%s' is an extern, and has no definition", text)
		case known.definition.isGeneric():
			return nil, fmt.Errorf("'%[1]s' is generic, so only its instances have code; name one that has been used, as in %[1]s[int]", text)
		case !present[known]:
			present[known], definitions = true, append(definitions, known.definition)
		}
	}
	for _, f := range definitions {
		for _, callee := range u.uses(f) {
			if !present[callee.symbol] {
				present[callee.symbol] = true
				u.declare(callee.symbol)
			}
		}
		for _, g := range f.globals {
			if !defined[g] {
				defined[g] = true
				u.global(g).SetExternal(true)
			}
		}
		u.define(f, true)
	}
	return u.unit, nil
}

// IsTyped reports whether some item has needed more than classic Kaleidoscope has.
func (s *Session) IsTyped() bool { return s.checker.isTyped }

// Names returns the keywords, and what the session has declared or need not declare, sorted, for completion.
func (s *Session) Names() []string {
	all := slices.Concat(s.names.callable(), keywords[:], softKeywords[1:], predeclaredNames())
	all = append(all, s.checker.nativeNames(func(n foreign.Names) []string { return slices.Concat(n.Functions, n.Variables, n.Constants, n.Types) })...)
	for text, n := range s.names.byText {
		if n.global != nil || n.structure != nil {
			all = append(all, text)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
