package frontend

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

func (p *parser) primary() expr {
	at := node{loc: p.loc}
	switch p.token {
	case tokNumber:
		e := p.numbers.add(numberExpr{at, p.literal()})
		p.advanceOrEnd()
		return e
	case tokName:
		return p.named(at)
	case '(':
		outer := p.openBracket(')')
		e := p.expression(1)
		p.closeBracket(')', "')'", outer)
		return e
	case tokIf:
		return p.conditional(at)
	case tokFor:
		return p.loop(at)
	case tokVar:
		return p.declaration(at, false)
	}
	return p.typedPrimary(at)
}

func (p *parser) typedPrimary(at node) (e expr) {
	switch {
	case p.token == '{':
		e = p.block()
	case p.token == '[':
		e = &listExpr{node: at, items: p.list(']', "',' or ']' after an element", p.whole)}
	case p.token == '"', p.token == '\'':
		e = p.quoted(at)
	case p.token == tokDef && p.peekOnLine() == '(':
		e = p.lambda(at)
	case p.token == '$' && p.holes != nil:
		e = p.hole()
	default:
		p.failExpectingOperand()
	}
	p.markTyped()
	return e
}

// literal returns the number that the token is.
func (p *parser) literal() *literal {
	key := math.Float64bits(p.number)
	if p.hasPoint {
		key = ^key // No number here is negative.
	}
	if known := p.constants[key]; known != nil && !p.isLong {
		return known
	}
	made := newLiteral(p.number, "")
	if made.hasPoint = p.hasPoint; p.isLong {
		made.digits = p.digits()
	} else {
		p.constants[key] = made
	}
	return made
}

// quoted parses a string, or a character, which is a number. Both are written as in Go.
func (p *parser) quoted(at node) expr {
	if start := p.offset; !p.scanQuoted() {
		p.offset, p.token = start, tokInvalid
		fail(at.loc.Errorf("this quote is not closed on its line"))
	}
	isString := p.token == '"'
	text, err := strconv.Unquote(p.spelling())
	switch p.token = tokInvalid; { // So that recovery does not take it for a quote again.
	case !utf8.ValidString(p.spelling()):
		fail(at.loc.Errorf("the text in these quotes is not valid UTF-8"))
	case isString && err != nil:
		fail(at.loc.Errorf(`this string has an unknown escape; a backslash is written \\`))
	case !isString && (err != nil || text == ""):
		fail(at.loc.Errorf("single quotes hold one character; a string needs double ones"))
	}
	if p.advanceOrEnd(); isString {
		return &stringExpr{at, text}
	}
	character, _ := utf8.DecodeRuneInString(text)
	if len(text) == 1 {
		character = rune(text[0])
	}
	code := newLiteral(float64(character), "")
	code.isCharacter = true
	return &numberExpr{at, code}
}

func (p *parser) named(at node) expr {
	if word := p.atSoftKeyword(); word != notSoftKeyword {
		if e := p.softKeywordExpr(at, word); e != nil {
			p.markTyped()
			return e
		}
	}
	name := p.name
	if p.advanceOrEnd(); p.token == '(' && (!p.inBlock || !p.startsLine()) {
		return p.calls.add(callExpr{node: at, name: name, args: p.argumentList()})
	}
	return p.variables.add(nameExpr{node: at, name: name})
}

// softKeywordExpr parses what a soft keyword starts, or returns nil if it starts no expression.
func (p *parser) softKeywordExpr(at node, word softKeyword) expr {
	switch word {
	case wordWhile:
		p.advance()
		e := &whileExpr{loop: loop{node: at}, condition: p.header()}
		e.body = p.loopBody()
		return e
	case wordTry:
		return p.try(at)
	case wordThrow:
		p.advance()
		return &jumpExpr{at, word, p.expression(1)}
	case wordReturn, wordBreak, wordContinue:
		e := &jumpExpr{node: at, keyword: word}
		if p.advanceOrEnd(); word == wordReturn && p.token != ';' && p.token != tokEnd && !p.isStray() && !p.startsLine() {
			e.value = p.expression(1)
		}
		return e
	case wordMap, wordFunc:
		return p.typeExpr()
	case wordStruct, wordGlobal, wordImport:
		if isLetter(p.peekOnLine()) || p.peekOnLine() == '"' {
			fail(p.loc.Errorf("'%s' starts an item, and cannot stand inside another", p.name.text))
		}
	}
	return nil
}

// header parses an expression that a block may follow.
func (p *parser) header() expr {
	outer := p.context
	p.inHeader = true
	e := p.enclosed()
	p.context = outer
	return e
}

func (p *parser) loopBody() expr {
	if p.token != '{' {
		p.failAfterExpression("'{' before the loop's body")
	}
	return p.block()
}

func (p *parser) block() expr {
	p.markTyped()
	p.nest()
	e, outer := &blockExpr{node: node{loc: p.loc}}, p.openBracket('}')
	for p.inBlock = true; p.token != '}'; {
		if p.accept(';') {
			e.isClosed = true
			continue
		}
		if len(e.statements) > 0 && !e.isClosed && !p.startsLine() && p.text[p.previousEnd-1] != '}' || p.token == tokEnd {
			p.failAfterExpression("';' or '}'")
		}
		if e.isClosed = false; p.token == tokVar {
			e.statements = append(e.statements, p.declaration(node{loc: p.loc}, true))
		} else {
			e.statements = append(e.statements, p.expression(1))
		}
	}
	p.closeBracket('}', "'}'", outer)
	p.depth, p.afterBlock = p.depth-1, p.loc
	return e
}

func (p *parser) conditional(at node) expr {
	e := p.ifs.add(ifExpr{node: at})
	p.advance()
	if e.condition = p.header(); p.token != '{' {
		p.expect(tokThen, "'then'")
	}
	if p.token == '{' && !p.atUserUnary() {
		e.then = p.expression(1) // On a terminal, it may end with its line.
	} else {
		e.then = p.enclosed()
	}
	if p.accept(tokElse) {
		e.otherwise = p.expression(1)
	} else {
		p.markTyped()
	}
	return e
}

func (p *parser) hole() expr {
	p.advance()
	e := p.holes[int(p.number)]
	p.advance()
	return e
}

func (p *parser) loop(at node) expr {
	p.advance()
	p.unclosed++
	if p.token == '{' {
		fail(at.loc.Errorf("'for' needs a counter; a loop without one is written 'while true { ... }'"))
	}
	first := p.annotated("the name of the loop's counter")
	if p.unclosed--; first.annotation == nil && (p.token == tokIn || p.token == ',') {
		return p.rangeLoop(at, first)
	}
	if p.token == '{' || p.token.isPunctuation() && isComparison(p.token) {
		fail(at.loc.Errorf("'for' needs a counter; a loop with only a condition is written with 'while'"))
	} else if !p.accept('=') {
		p.failExpecting("'=' or 'in' after the loop's counter")
	}
	first.initial = p.enclosed()
	e := &forExpr{loop: loop{node: at, bindings: []variable{first}}}
	p.expect(',', "',' before the loop's condition")
	if e.condition = p.header(); p.accept(',') {
		e.step = p.header()
	}
	if p.token != '{' {
		p.expect(tokIn, "'in' before the loop's body")
	}
	e.body = p.expression(1)
	return e
}

func (p *parser) rangeLoop(at node, first variable) expr {
	e := &rangeExpr{loop: loop{node: at, bindings: []variable{first}}}
	if p.unclosed++; p.accept(',') {
		e.bindings = append(e.bindings, p.binding("a name for the element"))
	}
	if p.unclosed--; !p.accept(tokIn) {
		p.failExpecting("'in' after the loop's variables")
	}
	if e.over = p.header(); p.token == tokDots {
		span := &spanExpr{node: node{loc: p.loc}, low: e.over}
		p.advance()
		e.over, span.high = span, p.header()
	}
	e.body = p.loopBody()
	return e
}

func (p *parser) declaration(at node, isStatement bool) expr {
	e := &varExpr{node: at}
	bindings, assignments := make([]variable, 0, 4), make([]int32, 0, 4)
	p.advance()
	p.unclosed++
	for more := true; more; more = p.accept(',') {
		v := p.annotated("a variable name")
		if p.accept('=') {
			v.initial = p.expression(1)
		}
		bindings, assignments = append(bindings, v), append(assignments, v.name.assignments)
	}
	e.bindings = slices.Clone(bindings)
	if p.unclosed--; isStatement && p.token != tokIn {
		return e
	}
	if p.token == ';' && p.depth == 1 && p.current.kind == expression {
		fail(p.loc.Errorf("expected ',' or 'in' after a variable; for one that outlasts this item, write 'global'"))
	}
	p.expect(tokIn, "',' or 'in' after a variable")
	e.body = p.expression(1)
	for i := range e.bindings {
		e.bindings[i].isReassigned = e.bindings[i].name.assignments != assignments[i]
	}
	return e
}

func (p *parser) try(at node) expr {
	p.advance()
	e := &tryExpr{node: at, body: p.enclosed()}
	if p.token != tokName || p.name.keyword != wordCatch {
		p.failAfterExpression("'catch'")
	}
	p.advance()
	p.unclosed++
	e.bindings = []variable{p.binding("a name for the error")}
	p.unclosed--
	e.handler = p.expression(1)
	return e
}

func (p *parser) lambda(at node) expr {
	p.advance()
	e := &lambdaExpr{node: at, params: p.parameters(nil)}
	e.result = p.result(false, false)
	e.body = p.expression(1)
	return e
}

// typeExpr parses a type where nothing else can stand.
func (p *parser) typeExpr() expr {
	p.markTyped()
	p.nest()
	defer func() { p.depth-- }()
	at := node{loc: p.loc}
	switch {
	case p.accept('*'):
		return &unaryExpr{node: at, operator: '*', operand: p.typeExpr()}
	case p.token == '[':
		return &listExpr{node: at, items: p.typeArguments()}
	case p.token == '$' && p.holes != nil:
		return p.hole()
	case p.token != tokName:
		p.failExpectingName("a type")
	}
	name := p.name
	switch p.advanceOrEnd(); {
	case name.keyword == wordMap && p.token == '[':
		e, outer := &mapTypeExpr{node: at}, p.openBracket(']')
		e.key = p.typeExpr()
		p.closeBracket(']', "']' after the type of the keys", outer)
		e.value = p.typeExpr()
		return e
	case name.keyword == wordFunc && p.token == '(':
		e := &funcTypeExpr{node: at, params: p.list(')', "',' or ')' after a type", p.typeExpr)}
		if p.accept(':') {
			e.result = p.typeExpr()
		}
		return e
	case p.token == '[' && p.isAdjacent():
		return &indexExpr{node: at, whole: &nameExpr{node: at, name: name}, subscripts: p.typeArguments()}
	}
	return &nameExpr{node: at, name: name}
}

func (p *parser) typeArguments() []expr {
	return p.list(']', "',' or ']' after a type", func() expr {
		if p.token == tokNumber {
			return p.primary()
		}
		return p.typeExpr()
	})
}
