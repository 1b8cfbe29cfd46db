package ir

import (
	"cmp"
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
	// IsInternal says that the text is the compiler's own, so that a fault at run time should blame its caller.
	IsInternal bool
	// IgnoresLocations gives each op that is parsed its place in this text, whatever its loc(...) says.
	IgnoresLocations bool

	origin origin
}

// MaxSourceSize is the length in bytes of the longest text that ksc reads.
const MaxSourceSize = 1 << 28

// CheckSize refuses a text that is over [MaxSourceSize].
func (s *Source) CheckSize() error {
	if len(s.Text) > MaxSourceSize {
		return TooLong(s.Name)
	}
	return nil
}

// TooLong returns the error for a text of some name that is over [MaxSourceSize].
func TooLong(name string) error {
	return NewSource(name, "").At(1, 1).Errorf("the input is over the limit of %d bytes", MaxSourceSize)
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
	form   locForm
	callee *origin // This one less its caller, if it has one.
}

// locForm is what MLIR's locations hold beyond a position. The [Loc] of one that is
// made of others has the first position in them.
type locForm struct {
	kind               locKind
	endLine, endColumn uint32
	name               string
	metadata           Attribute
	parts              List[Loc]
}

type locKind uint8

const (
	plainLoc locKind = iota
	rangeLoc
	namedLoc
	fusedLoc
	callSiteLoc
)

// as returns a location of another form at the same position.
func (l Loc) as(form locForm) Loc {
	l.origin = &origin{source: l.Source(), scope: l.Scope(), form: form}
	return l
}

// outerForm returns the form that the location's text has.
func (l Loc) outerForm() locForm {
	if l.origin == nil {
		return locForm{}
	}
	if caller, inlined := l.Caller(); inlined {
		l.origin = l.origin.callee
		return locForm{kind: callSiteLoc, parts: List[Loc]{&[]Loc{l, caller}}} // It is only read, so it need not be interned.
	}
	return l.origin.form
}

// placedArgument is where the text declares an argument of a block.
type placedArgument struct {
	value *Value
	loc   Loc
}

// placeAt gives the newest argument of a block a location, and returns where that is kept.
func (v *Value) placeAt(loc Loc) *Loc {
	arena := v.block.region.arena
	placed := &arena.places.take(1)[0]
	*placed, v.block.places = placedArgument{v, loc}, arena.placeRefs.append(v.block.places, placed)
	return &placed.loc
}

// Loc returns where the value came from. An argument that no text declared has the location of the op around it.
func (v *Value) Loc() Loc {
	if v.op != nil {
		return v.op.loc
	}
	if v.block == nil || v.block.region == nil {
		return Loc{}
	}
	// An argument only ever moves towards the front.
	for _, placed := range v.block.places[min(v.Index(), len(v.block.places)):] {
		if placed.value == v {
			return placed.loc
		}
	}
	if op := v.block.region.op; op != nil {
		return op.loc
	}
	return Loc{}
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

// calledFrom returns the location of this code once it is inlined at call.
func (l Loc) calledFrom(call Loc) Loc {
	if l.origin == nil {
		return call
	}
	return l.withCaller(l.origin.caller.calledFrom(call))
}

func (l Loc) withCaller(caller Loc) Loc {
	inlined := *l.origin
	inlined.caller, inlined.callee = caller, cmp.Or(inlined.callee, l.origin)
	l.origin = &inlined
	return l
}

// String returns file:line:column, or file:line for a place in Go.
func (l Loc) String() string {
	if l.Source() == nil {
		return "<unknown>"
	}
	if l.column == 0 && strings.HasSuffix(l.Source().Name, ".go") {
		return fmt.Sprintf("%s:%d", l.Source().Name, l.line)
	}
	return fmt.Sprintf("%s:%d:%d", l.Source().Name, l.line, l.column)
}
