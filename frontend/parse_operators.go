package frontend

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/frontend/types"
)

// digraph returns the operator that the token and the next byte spell, or zero.
func (p *parser) digraph() token {
	if p.offset == len(p.text) {
		return 0
	}
	return token(max(0, slices.Index(digraphs[:], p.text[p.start:p.offset+1])))
}

// atUserUnary reports whether the token is a unary operator that the program has declared, perhaps in the item being parsed.
func (p *parser) atUserUnary() bool { return p.token != ',' && p.isUserUnary(p.token) }

func (p *parser) isUserUnary(t token) bool {
	f := p.current
	return t.isPunctuation() && (p.names.isUserDefined[unary][t] || f != nil && f.operator == t && f.fixity == unary && f.takesOver())
}

// isFree reports whether the token, which follows an operand, is one that a classic program could not have there.
func (p *parser) isFree() bool {
	return !p.names.isUserDefined[binary][p.token] && (p.unclosed > 0 || !p.atUserUnary())
}

// An infix is a binary operator that is about to be consumed.
type infix struct {
	operator, compound token // The latter is what an assignment applies first.
	length             int
}

// infix returns the binary operator that starts at the token, which is punctuation, or none.
func (p *parser) infix() infix {
	first, next := p.token, p.at(p.offset)
	if next == ' ' && !p.inKey && (isClassic(first) || p.names.isUserDefined[binary][first]) {
		return infix{first, 0, 1}
	}
	// In a classic program, a<=b is a < (=b).
	if (next == '=' || next == byte(first)) && (!p.isUserUnary(token(next)) || p.isFree() && !isClassic(first)) {
		switch both := p.digraph(); {
		case (both == tokShiftLeft || both == tokShiftRight) && p.at(p.offset+1) == '=':
			return infix{'=', both, 3}
		case both != 0:
			return infix{both, 0, 2}
		case next == '=' && builtinPrecedence[first] > builtinPrecedence['<']:
			return infix{'=', first, 2}
		}
	}
	switch {
	case p.inBlock && p.startsLine() && isBuiltin(unary, first) && !isSpace(next), p.inKey && first == ':':
	case isClassic(first), p.names.isUserDefined[binary][first], p.isFree():
		return infix{first, 0, 1}
	}
	return infix{}
}

// expression parses operands joined by operators of at least the given precedence.
func (p *parser) expression(lowest int8) expr {
	p.nest()
	lhs, depth := p.operand(), p.depth
	for p.token.isPunctuation() && (p.names.precedence[p.token] != 0 || p.token == '!') {
		in := p.infix()
		if p.names.precedence[in.operator] < lowest || p.followsBlock() {
			break
		}
		at, isUsers := node{loc: p.loc}, p.names.isUserDefined[binary][in.operator]
		if in.operator == '=' {
			p.noteAssignment(lhs)
		}
		if in.length > 1 || !isUsers && !isClassic(in.operator) {
			p.markTyped()
		}
		if len(p.current.typeParams) > 0 { // Its copies are made by recursion.
			p.nest()
		}
		p.offset += in.length - 1
		p.advance()
		rhs := p.expression(p.names.precedence[in.operator] + 1)
		if in.operator == '=' {
			lhs = p.assigns.add(assignExpr{node: at, target: lhs, value: rhs, operator: in.compound, inTemplate: p.hasFixedLoc})
		} else {
			lhs = p.binaries.add(binaryExpr{node: at, lhs: lhs, rhs: rhs, operator: in.operator, isUserDefined: isUsers, inTemplate: p.hasFixedLoc})
		}
	}
	p.depth = depth - 1
	return lhs
}

// followsBlock reports whether the token starts a line after the end of a block, which it then does not continue.
func (p *parser) followsBlock() bool { return p.loc == p.afterBlock && p.startsLine() }

func (p *parser) noteAssignment(target expr) {
	switch target := target.(type) {
	case *nameExpr:
		target.name.assignments++
	case *fieldExpr, *indexExpr, *unaryExpr, *checkedExpr:
	default:
		p.failAssigningTo(target)
	}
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

// operand parses unary operators and what they apply to.
func (p *parser) operand() expr {
	if !p.token.isPunctuation() || p.token == '(' || !p.atUserUnary() && !isBuiltin(unary, p.token) {
		return p.postfixes(p.primary())
	}
	e := &unaryExpr{node: node{loc: p.loc}, operator: p.token, isUserDefined: p.atUserUnary(), inTemplate: p.hasFixedLoc}
	if !e.isUserDefined {
		p.markTyped()
	}
	p.advance()
	p.nest()
	e.operand = p.operand()
	p.depth--
	return e
}

// postfixes parses the fields, subscripts, arguments and braces that follow an operand.
func (p *parser) postfixes(e expr) expr {
	if p.token != tokDot && p.token != '[' && p.token != '(' && p.token != '{' {
		return e
	}
	defer func(depth int) { p.depth = depth }(p.depth)
	for !p.followsBlock() {
		switch at := (node{loc: p.loc}); {
		case p.token == tokDot:
			if p.advance(); p.token != tokName && (p.token < tokDef || !p.isAdjacent()) { // A field of C's may be named like a keyword.
				p.failExpectingName("the name of a field or a method")
			}
			e = &fieldExpr{node{loc: p.loc}, e, p.name}
			p.advanceOrEnd()
		case !p.token.isPunctuation() || p.startsLine() || !p.isFree():
			return e
		case p.token == '[':
			e = &indexExpr{node: at, whole: e, subscripts: p.list(']', "',' or ']' after a subscript", p.subscript)}
		case p.token == '(' && p.mayBeCalled(e):
			e = p.calls.add(callExpr{node: node{loc: locOf(e)}, function: e, args: p.argumentList()})
		case p.token == '{' && p.mayBeType(e):
			e = p.compositeLiteral(node{loc: locOf(e)}, e)
		default:
			return e
		}
		p.markTyped()
		p.nest()
	}
	return e
}

// mayBeCalled reports whether a parenthesis after e holds arguments. In a classic program it may start the next item.
func (p *parser) mayBeCalled(e expr) bool {
	switch e := e.(type) {
	case *fieldExpr, *indexExpr, *lambdaExpr:
		return true
	case *callExpr:
		return p.isAdjacent() && (p.unclosed > 0 || p.current.isTyped || e.name != nil && e.name.returnsFunction)
	}
	return p.isAdjacent() && p.current.isTyped
}

// mayBeType reports whether a brace after e starts a literal of that type. In a header it must plainly be one.
func (p *parser) mayBeType(e expr) bool {
	switch e := e.(type) {
	case *nameExpr:
		return !p.inHeader || p.isTypeName(e.name)
	case *indexExpr:
		return p.mayBeType(e.whole)
	case *listExpr:
		return len(e.items) > 0 && p.mayBeType(withoutPointers(e.items[0]))
	case *mapTypeExpr, *funcTypeExpr:
		return true
	}
	return false
}

func withoutPointers(written expr) expr {
	for withoutPointer(written) != written {
		written = withoutPointer(written)
	}
	return written
}

func (p *parser) isTypeName(n *name) bool {
	isKnown := n.isType || types.Predeclared(n.text) != nil || n.text == "vec" || n.isLibrary && strings.HasPrefix(n.text, "_")
	return slices.Contains(p.current.typeParams, n) || isKnown && n.boundIn != p.current && !n.isGlobal
}

// list parses what is between brackets, with commas after all but perhaps the last.
func (p *parser) list(closing token, what string, item func() expr) []expr {
	base, outer := len(p.arguments), p.openBracket(closing)
	for more := p.token != closing; more; more = p.accept(',') && p.hasMore(closing) {
		e := item()
		p.arguments = append(p.arguments, e)
	}
	p.closeBracket(closing, what, outer)
	items := p.lists.take(len(p.arguments) - base)
	copy(items, p.arguments[base:])
	p.arguments = p.arguments[:base]
	return items
}

func (p *parser) hasMore(closing token) bool {
	if p.token == closing && !p.atUserUnary() {
		p.markTyped()
		return false
	}
	return true
}

func (p *parser) whole() expr { return p.expression(1) }

func (p *parser) argumentList() []expr { return p.list(')', "',' or ')' after an argument", p.whole) }

// subscript parses an index or a span, which may also be written as in Go.
func (p *parser) subscript() expr {
	span := &spanExpr{node: node{loc: p.loc}}
	if p.inKey = true; p.token != tokDots && p.token != ':' {
		span.low = p.expression(1)
	}
	if !p.accept(tokDots) && !p.accept(':') {
		return span.low
	}
	if p.token != ']' && p.token != ',' {
		span.high = p.expression(1)
	}
	return span
}

// compositeLiteral parses the braces after a type, or those that stand for a value inside others.
func (p *parser) compositeLiteral(at node, written expr) expr {
	e := &literalExpr{node: at, annotation: written}
	element := func() expr {
		if p.token == '{' {
			p.nest()
			defer func() { p.depth-- }()
			return p.compositeLiteral(node{loc: p.loc}, nil)
		}
		return p.expression(1)
	}
	e.values = p.list('}', "',' or '}' after an element", func() (value expr) {
		var key expr
		if p.token == tokName && p.peekOnLine() == ':' { // Even a word may name a field.
			key = &nameExpr{node: node{loc: p.loc}, name: p.name}
			p.advance()
		} else {
			p.inKey = true
			key = element()
		}
		if p.inKey = false; p.accept(':') {
			value = element()
		} else {
			key, value = nil, key
		}
		e.keys = append(e.keys, key)
		return value
	})
	return e
}
