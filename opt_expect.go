package ksc

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
)

// Expectations says what to make of the comments that announce diagnostics:
//
//	// expected-error @+1 {{part of the message}}
//	// expected-note-re @below {{text and {{a regular expression}}}}
type Expectations uint8

// The ways to treat them.
const (
	IgnoreExpectations Expectations = iota
	// ExpectExactly wants each announced diagnostic, and no other.
	ExpectExactly
	// ExpectAtLeast wants each announced diagnostic.
	ExpectAtLeast
)

type expectation struct {
	comment  ir.Loc
	line     int // 0 for a diagnostic with no location.
	severity string
	text     string
	pattern  *regexp.Regexp
	isMet    bool
}

// checkExpectations returns an error for each difference between what a source
// announces and the failure, possibly nil, that it led to.
func checkExpectations(source *ir.Source, failure error, level Expectations) error {
	expected, err := readExpectations(source)
	if err != nil {
		return err
	}
	var differences []error
	var check func(d *ir.Diagnostic)
	check = func(d *ir.Diagnostic) {
		i := slices.IndexFunc(expected, func(e *expectation) bool { return !e.isMet && e.matches(d) })
		if i >= 0 {
			expected[i].isMet = true
		} else if level == ExpectExactly {
			differences = append(differences, d.Loc.Errorf("unexpected %s: %s", d.Severity, d.Message))
		}
		for _, note := range d.Notes {
			check(note)
		}
	}
	for _, err := range ir.Faults(failure) {
		if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
			check(d)
		} else {
			differences = append(differences, err)
		}
	}
	for _, e := range expected {
		if !e.isMet {
			differences = append(differences, e.comment.Errorf("expected %s %q was not produced", e.severity, e.text))
		}
	}
	return errors.Join(differences...)
}

func (e *expectation) matches(d *ir.Diagnostic) bool {
	return e.line == d.Loc.Line() && e.severity == d.Severity.String() && e.pattern.MatchString(d.Message)
}

func readExpectations(source *ir.Source) (all []*expectation, err error) {
	syntax := regexp.MustCompile(`expected-(error|warning|note|remark)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$`)
	var below []*expectation
	number, above := 0, -1 // The last line that announces nothing.
	for line := range strings.Lines(source.Text) {
		number++
		here, parts := source.At(number, 1).Line(), syntax.FindStringSubmatch(line)
		if parts == nil {
			for _, e := range below {
				e.line = here
			}
			above, below = here, nil
			continue
		}
		e := &expectation{comment: source.At(number, strings.Index(line, parts[0])+1), severity: parts[1], text: parts[4]}
		switch place := parts[3]; place {
		case "unknown":
		case "above":
			e.line = above
		case "below":
			e.line, below = -1, append(below, e)
		default:
			offset, _ := strconv.Atoi(place) // It is 0 if there is none.
			e.line = here + offset
		}
		if e.pattern, err = expectedPattern(e.text, parts[2] != ""); err != nil {
			return nil, e.comment.Errorf("%v", err)
		}
		all = append(all, e)
	}
	return all, nil
}

// expectedPattern matches text as it is, but for any regular expressions in double braces.
func expectedPattern(text string, hasExpressions bool) (*regexp.Regexp, error) {
	pattern := ""
	for hasExpressions && strings.Contains(text, "{{") {
		plain, rest, _ := strings.Cut(text, "{{")
		expression, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return nil, errors.New("found start of regex with no end '}}'")
		}
		pattern, text = pattern+regexp.QuoteMeta(plain)+"(?:"+expression+")", after
	}
	return regexp.Compile(pattern + regexp.QuoteMeta(text))
}
