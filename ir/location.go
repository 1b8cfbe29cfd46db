package ir

import (
	"fmt"
	"strings"
)

// Source is a text that locations point into.
type Source struct {
	Name string
	// Text is what diagnostics quote. It is empty if only the name is known.
	Text string
	// SkippedLines is how many lines of the input came before Text, as in a REPL.
	SkippedLines int

	origin origin
}

// NewSource returns a source with the given text, less any byte-order mark.
func NewSource(name, text string) *Source {
	s := &Source{Name: name, Text: strings.TrimPrefix(text, "\uFEFF")}
	s.origin.source = s
	return s
}

// At returns the location of a line of Text and a byte within it, both counted from 1.
func (s *Source) At(line, column int) Loc {
	return Loc{&s.origin, uint32(line + s.SkippedLines), uint32(column)}
}

// line returns the text of a line, numbered as in a location.
func (s *Source) line(number int) (text string, ok bool) {
	number -= s.SkippedLines
	for line := range strings.Lines(s.Text) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\r\n"), true
		}
	}
	return "", false
}

// Loc is where an op came from. The zero Loc is unknown.
type Loc struct {
	origin       *origin
	line, column uint32
}

// origin is what many locations share, so that making one allocates nothing.
type origin struct {
	source *Source
	scope  *Scope
	caller Loc // Of the call that was inlined; unknown if there is none.
}

// Source returns the text that the location points into, or nil if it is unknown.
func (l Loc) Source() *Source {
	if l.origin == nil {
		return nil
	}
	return l.origin.source
}

// Line returns the line, counted from 1.
func (l Loc) Line() int { return int(l.line) }

// Column returns the byte within the line, counted from 1.
func (l Loc) Column() int { return int(l.column) }

// Caller returns the call that code at this location was inlined into, if any.
func (l Loc) Caller() (caller Loc, inlined bool) {
	if l.origin == nil {
		return Loc{}, false
	}
	return l.origin.caller, l.origin.caller.origin != nil
}

// CalledFrom returns the location of this code once it is inlined at call.
func (l Loc) CalledFrom(call Loc) Loc {
	if l.origin == nil {
		return call
	}
	l.origin = &origin{l.origin.source, l.origin.scope, l.origin.caller.CalledFrom(call)}
	return l
}

// String returns file:line:column.
func (l Loc) String() string {
	if l.Source() == nil {
		return "<unknown>"
	}
	return fmt.Sprintf("%s:%d:%d", l.Source().Name, l.line, l.column)
}
