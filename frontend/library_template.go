package frontend

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// The checker often rewrites a construct as other Kaleidoscope, which it writes as text. Such a template is parsed with the
// library's names, and $0, $1 and so on are holes for expressions. For example, "_show(quote($0))".

// template parses an expression whose names are the library's, and so cannot be mistaken for a program's.
func (c *checker) template(loc ir.Loc, text string, holes ...expr) expr {
	return c.library.parse(itemPosition{source: ir.NewSource("", text)}, loc, holes...).body
}

// expand checks a template.
func (c *checker) expand(loc ir.Loc, w want, text string, holes ...expr) expr {
	return c.expr(c.template(loc, text, holes...), w)
}

// A script builds the text of a template, a statement at a time.
type script struct {
	*checker
	loc   ir.Loc
	text  strings.Builder
	holes []expr
}

func (s *script) add(format string, args ...any) { fmt.Fprintf(&s.text, format, args...) }

// hole returns what stands for an expression in the text.
func (s *script) hole(e expr) string {
	s.holes = append(s.holes, e)
	return "$" + strconv.Itoa(len(s.holes)-1)
}

func (s *script) typ(t *types.Type) string { return s.hole(writtenType(s.loc, t)) }

// part returns a lone expression, which may use the holes so far.
func (s *script) part(format string, args ...any) expr {
	return s.template(s.loc, fmt.Sprintf(format, args...), s.holes...)
}

// block returns the statements that have been added.
func (s *script) block() expr { return s.part("{%s}", &s.text) }
