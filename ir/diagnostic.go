package ir

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Severity says how grave a diagnostic is.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Diagnostic is a message about a place in the input.
type Diagnostic struct {
	Severity Severity
	Loc      Loc
	Message  string
	Notes    []*Diagnostic
}

// Errorf returns an error at this location.
func (l Loc) Errorf(format string, args ...any) *Diagnostic {
	return &Diagnostic{Loc: l, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at this location.
func (l Loc) Warningf(format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Loc: l, Message: fmt.Sprintf(format, args...)}
}

// Errorf returns an error at the op's location that starts with the op's name.
func (op *Op) Errorf(format string, args ...any) *Diagnostic {
	return op.loc.Errorf("'%s' op %s", op.Name(), fmt.Sprintf(format, args...))
}

// Notef adds a note and returns d.
func (d *Diagnostic) Notef(loc Loc, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, &Diagnostic{Severity: Note, Loc: loc, Message: fmt.Sprintf(format, args...)})
	return d
}

// Error returns "file:line:column: error: message", then the source line, a caret
// under the column, and the notes in the same form.
func (d *Diagnostic) Error() string {
	text := d.Severity.String() + ": " + d.Message
	if source := d.Loc.Source(); source != nil {
		text = d.Loc.String() + ": " + text
		if line, ok := source.line(d.Loc.Line()); ok {
			text += "\n" + quoteLine(line, d.Loc.Column()-1)
		}
	}
	for _, note := range d.Notes {
		text += "\n" + note.Error()
	}
	return text
}

// quoteLine returns the part of line near a byte offset, and a caret under that byte.
func quoteLine(line string, offset int) string {
	const reach = 100
	offset = max(0, min(offset, len(line)))
	before, after := line[:offset], line[offset:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	// The input may be binary, and must not reach the terminal as control codes.
	printable := func(r rune) rune {
		if r != '\t' && !unicode.IsGraphic(r) {
			return utf8.RuneError
		}
		return r
	}
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	return strings.Map(printable, before+after) + "\n" + strings.Map(blank, before) + "^"
}

// Suggest returns "; did you mean 'x'?" for the candidate nearest to a misspelt
// name, or "" if none is near.
func Suggest(name string, candidates []string) string {
	best, least := "", (len(name)+2)/3+1
	for _, candidate := range candidates {
		if max(len(candidate)-len(name), len(name)-len(candidate)) > least {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance >= max(len(name), len(candidate)) {
			continue // They have nothing in common.
		}
		if distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean '" + best + "'?"
}

// Faults returns the errors that err joins, or else err alone, or none for nil.
func Faults(err error) (faults []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok && err != nil {
		return []error{err}
	}
	if ok {
		for _, part := range joined.Unwrap() {
			faults = append(faults, Faults(part)...)
		}
	}
	return faults
}
