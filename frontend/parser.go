package frontend

import (
	"math"

	"github.com/ksc/ksc/ir"
)

// maxNesting bounds how deep expressions nest, and so the stack of every walk over them.
const maxNesting = 100_000

// parser reads items by recursive descent, with one token of lookahead. It never looks
// past the semicolon that ends an item, so a session need not wait for the next line.
type parser struct {
	lexer
	// refill, if set, opens the next line and reports whether there was one.
	refill func(continues bool) bool
	// linesEndItems makes the end of a line end an item that is complete there.
	linesEndItems bool
	// atBoundary, if set, reports further tokens at which error recovery stops.
	atBoundary func() bool

	current  *function
	depth    int
	unclosed int // Enclosing constructs that still need a token, such as ')' or 'then'.

	arguments []expr // A stack, for the calls being parsed.
	constants map[uint64]ir.TypedAttr
	numbers   slab[numberExpr]
	variables slab[variableExpr]
	assigns   slab[assignExpr]
	binaries  slab[binaryExpr]
	calls     slab[callExpr]
	ifs       slab[ifExpr]
	lists     slab[expr]
}

func newParser(names *names) *parser {
	return &parser{lexer: lexer{names: names}, constants: map[uint64]ir.TypedAttr{}}
}

// advance consumes a token that something must follow.
func (p *parser) advance() {
	for p.scan(); p.token == tokEnd && p.refill != nil && p.refill(true); {
		p.scan()
	}
}

// advanceOrEnd consumes a token that may be the last of its item.
func (p *parser) advanceOrEnd() {
	if p.linesEndItems && p.unclosed == 0 {
		p.scan()
	} else {
		p.advance()
	}
}

func (p *parser) accept(t token) bool {
	if p.token != t {
		return false
	}
	p.advance()
	return true
}

// startItem moves to the first token of the next item, and reports whether there is one.
func (p *parser) startItem() bool {
	for p.token == ';' || p.token == tokEnd {
		if p.scan(); p.token == tokEnd && (p.refill == nil || !p.refill(false)) {
			return false
		}
	}
	return true
}

// item parses an item. After a syntax error it returns as much as it understood, and
// skips the rest.
func (p *parser) item() (f *function, err *ir.Diagnostic) {
	f = &function{loc: p.loc}
	p.current, p.depth, p.unclosed, p.arguments = f, 0, 0, p.arguments[:0]
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			err = failure.Diagnostic
			p.skipItem()
		default:
			panic(failure)
		}
	}()
	switch {
	case p.accept(tokExtern):
		f.kind = extern
		p.prototype(f)
		p.advanceOrEnd()
		return f, nil
	case p.accept(tokDef):
		f.kind = definition
		p.prototype(f)
		p.advance()
	}
	start := p.start
	f.body = p.expression(1)
	f.size = max(0, p.start-start)
	// What can neither continue this item nor start the next spoils it: 6/2 is not 6.
	if p.isStray() && !p.startsLine() {
		p.failAfterExpression("an operator or ';'")
	}
	return f, nil
}

func (p *parser) skipItem() {
	p.unclosed = 0
	for p.token != ';' && p.token != tokEnd && p.token != tokDef && p.token != tokExtern {
		if p.atBoundary != nil && p.atBoundary() {
			return
		}
		p.advanceOrEnd()
	}
}

// prototype parses a name and parameters, and stops at the closing parenthesis.
func (p *parser) prototype(f *function) {
	f.loc, f.arityUnknown = p.loc, true
	operands := 0
	switch {
	case p.accept(tokUnary):
		operands = 1
		p.operatorName(f, unary)
	case p.accept(tokBinary):
		operands, f.precedence = 2, defaultPrecedence
		p.operatorName(f, binary)
		if p.token == tokNumber {
			if p.number < 1 || p.number > maxPrecedence {
				fail(p.loc.Errorf("precedence must be from 1 to %d", maxPrecedence))
			}
			f.precedence = int(p.number)
			p.advance()
		}
	default:
		f.name = p.binding("a function name").name
	}
	if !p.accept('(') {
		p.failExpecting("'(' before the parameters")
	}
	for p.token != ')' {
		if p.token == ',' {
			fail(p.loc.Errorf("parameters are separated by spaces, not commas"))
		}
		f.params = append(f.params, p.binding("a parameter name or ')'"))
	}
	if operands != 0 && len(f.params) != operands {
		fail(f.loc.Errorf("'%s' must have %s, not %d", f.name.text, count(operands, "parameter"), len(f.params)))
	}
	f.arityUnknown = false
}

func (p *parser) operatorName(f *function, fixity fixity) {
	if !p.token.isPunctuation() {
		fail(p.loc.Errorf("expected an operator after '%s': any punctuation character but '#' and '.'", fixity))
	}
	f.name = p.names.operator(fixity, byte(p.token))
	if fixity == binary {
		f.operator = byte(p.token)
	}
	p.advance()
}

// binding parses the name of something new.
func (p *parser) binding(what string) binding {
	if p.token != tokName {
		p.failExpectingName(what)
	}
	b := binding{loc: p.loc, name: p.name}
	p.advance()
	return b
}

func (p *parser) nest() {
	if p.depth++; p.depth > maxNesting {
		fail(p.loc.Errorf("expression is nested more than %d levels deep", maxNesting))
	}
}

// expression parses operands joined by operators of at least the given precedence.
func (p *parser) expression(lowest int8) expr {
	p.nest()
	lhs := p.operand()
	for p.token.isPunctuation() && p.names.precedence[p.token] >= lowest {
		at, operator := node{p.loc}, byte(p.token)
		target, assignable := lhs.(*variableExpr)
		if operator == '=' && !assignable {
			p.failAssigningTo(lhs)
		}
		p.advance()
		rhs := p.expression(p.names.precedence[operator] + 1)
		if operator == '=' {
			lhs = p.assigns.add(assignExpr{at, target, rhs})
			continue
		}
		e := p.binaries.add(binaryExpr{node: at, lhs: lhs, rhs: rhs, operator: operator})
		if inner, ok := lhs.(*binaryExpr); ok {
			inner.outer = e
		}
		lhs = e
	}
	p.depth--
	return lhs
}

// enclosed parses an expression that cannot be the end of its item.
func (p *parser) enclosed() expr {
	p.unclosed++
	e := p.expression(1)
	p.unclosed--
	return e
}

// expect consumes the token that must follow an enclosed expression.
func (p *parser) expect(t token, what string) {
	if !p.accept(t) {
		p.failAfterExpression(what)
	}
}

func (p *parser) closeParenthesis(what string) {
	if p.token != ')' {
		p.failAfterExpression(what)
	}
	p.advanceOrEnd()
}

func (p *parser) operand() expr {
	at := node{p.loc}
	switch p.token {
	case tokNumber:
		e := p.numbers.add(numberExpr{at, p.constant(p.number)})
		p.advanceOrEnd()
		return e
	case tokName:
		name := p.name
		if p.advanceOrEnd(); p.accept('(') {
			return p.call(at, name)
		}
		return p.variables.add(variableExpr{node: at, name: name})
	case '(':
		p.advance()
		e := p.enclosed()
		p.closeParenthesis("')'")
		return e
	case tokIf:
		return p.conditional(at)
	case tokFor:
		return p.loop(at)
	case tokVar:
		return p.declaration(at)
	}
	return p.unaryOperation(at)
}

// constant returns a number as an attribute, which is allocated once for all its uses.
func (p *parser) constant(value float64) ir.TypedAttr {
	bits := math.Float64bits(value)
	attr := p.constants[bits]
	if attr == nil {
		attr = ir.FloatAttrOf(ir.F64, value)
		p.constants[bits] = attr
	}
	return attr
}

// atUnaryOperator reports whether the token is a unary operator that has been declared,
// perhaps by the item being parsed.
func (p *parser) atUnaryOperator() bool {
	if !p.token.isPunctuation() || p.token == ',' {
		return false
	}
	name := p.names.operator(unary, byte(p.token))
	return name.declaration != nil || p.current != nil && name == p.current.name
}

func (p *parser) unaryOperation(at node) expr {
	if !p.atUnaryOperator() {
		p.failExpectingOperand()
	}
	e := p.calls.add(callExpr{node: at, name: p.names.operator(unary, byte(p.token)), args: p.lists.take(1)})
	p.advance()
	p.nest()
	e.args[0] = p.operand()
	p.depth--
	return e
}

func (p *parser) call(at node, name *name) expr {
	base := len(p.arguments)
	for more := p.token != ')'; more; more = p.accept(',') {
		argument := p.enclosed()
		p.arguments = append(p.arguments, argument)
	}
	p.closeParenthesis("',' or ')' after an argument")
	args := p.lists.take(len(p.arguments) - base)
	copy(args, p.arguments[base:])
	p.arguments = p.arguments[:base]
	return p.calls.add(callExpr{node: at, name: name, args: args})
}

func (p *parser) conditional(at node) expr {
	e := p.ifs.add(ifExpr{node: at})
	p.advance()
	e.condition = p.enclosed()
	p.expect(tokThen, "'then'")
	e.then = p.enclosed()
	p.expect(tokElse, "'else'")
	e.otherwise = p.expression(1)
	return e
}

func (p *parser) loop(at node) expr {
	p.advance()
	e := &forExpr{node: at, counter: p.binding("the name of the loop's counter")}
	if !p.accept('=') {
		p.failExpecting("'=' after the loop's counter")
	}
	e.counter.initial = p.enclosed()
	p.expect(',', "',' before the loop's condition")
	e.condition = p.enclosed()
	if p.accept(',') {
		e.step = p.enclosed()
	}
	p.expect(tokIn, "'in' before the loop's body")
	e.body = p.expression(1)
	return e
}

func (p *parser) declaration(at node) expr {
	e := &varExpr{node: at}
	p.advance()
	for more := true; more; more = p.accept(',') {
		b := p.binding("a variable name")
		if p.accept('=') {
			b.initial = p.enclosed()
		}
		e.bindings = append(e.bindings, b)
	}
	p.expect(tokIn, "',' or 'in' after a variable")
	e.body = p.expression(1)
	return e
}
