package frontend

import (
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
)

// syntaxError is the panic that unwinds the parser to [parser.item].
type syntaxError struct{ *ir.Diagnostic }

func fail(d *ir.Diagnostic) { panic(syntaxError{d}) }

// failExpecting reports that the current token is not what the grammar needs.
func (p *parser) failExpecting(what string) {
	switch p.token {
	case tokInvalid:
		fail(p.invalidToken())
	case tokEnd:
		fail(p.loc.Errorf("expected %s, found the end of the input", what))
	case '_':
		fail(p.loc.Errorf("a name cannot contain '_' once that is an operator"))
	}
	fail(p.loc.Errorf("expected %s, found '%s'", what, abridge(p.spelling())))
}

func (p *parser) failExpectingName(what string) {
	if p.token < tokDef || p.startsLine() {
		p.failExpecting(what)
	}
	err := p.loc.Errorf("expected %s, found the keyword '%s'", what, p.spelling())
	p.unclosed = 0
	p.advanceOrEnd() // A def or extern here does not start an item.
	fail(err)
}

// looksLikeOperator reports whether the token is punctuation with no other use.
func (p *parser) looksLikeOperator() bool {
	return p.token.isPunctuation() && !strings.ContainsAny(p.spelling(), `()[]{},;_"'`)
}

// isStray reports whether the token is one that no item can start with.
func (p *parser) isStray() bool {
	switch p.token {
	case tokInvalid, tokThen, tokElse, tokIn, tokBinary, tokUnary, tokDot, tokDots:
		return true
	case ';', '(', '[', '{', '"', '\'':
		return false
	}
	return p.token.isPunctuation() && !p.atUserUnary() && !isBuiltin(unary, p.token)
}

// failAfterExpression is failExpecting where a binary operator could also stand.
func (p *parser) failAfterExpression(what string) {
	switch {
	case !p.looksLikeOperator():
		p.failExpecting(what)
	case p.token == ':' && p.at(p.offset) == '=':
		fail(p.loc.Errorf("Kaleidoscope has no ':='; declare a variable with 'var'"))
	case p.token == ':' && p.current.isTyped, isBuiltin(binary, p.token):
		p.failExpecting(what)
	case p.current.kind == definition && p.token == p.current.operator:
		fail(p.loc.Errorf("'%c' is not an operator until its definition ends; recurse through a named function", p.token))
	}
	fail(p.loc.Errorf("Kaleidoscope has no '%[1]c' until you define binary%[1]c", p.token))
}

func (p *parser) failExpectingOperand() {
	switch {
	case p.start >= 2 && p.token != tokEnd && p.text[p.start-2:p.start] == "--":
		fail(p.loc.Errorf("Kaleidoscope has no '--'; write '-= 1'"))
	case p.start >= 1 && p.token == '>' && p.text[p.start-1] == '-':
		fail(p.loc.Errorf("Kaleidoscope has no '->'; the type of a result follows ':'"))
	case !p.looksLikeOperator():
		p.failExpecting("an expression")
	case p.token == '=' && p.current.kind == definition && strings.HasSuffix(strings.TrimRight(p.text[:p.start], " "), ")"):
		fail(p.loc.Errorf("the body of a function follows its parameters, with no '='"))
	case p.token == '/' && (p.at(p.offset) == '/' || p.at(p.offset) == '*' || p.isAdjacent() && p.text[p.start-1] == '/'):
		fail(p.loc.Errorf("a comment starts with '#'"))
	case p.token == '+' && p.isAdjacent() && p.text[p.start-1] == '+':
		fail(p.loc.Errorf("Kaleidoscope has no '++'; write '+= 1'"))
	}
	fail(p.loc.Errorf("Kaleidoscope has no unary '%[1]c' until you define unary%[1]c", p.token))
}

func (p *parser) failAssigningTo(lhs expr) {
	hint := ""
	if _, chained := lhs.(*assignExpr); chained {
		hint = "; '=' groups to the left, so write a = (b = c)"
	}
	fail(p.loc.Errorf("the left side of '=' must be a variable, a field or an element%s", hint))
}

// plural returns "1 thing" or "n things".
func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
