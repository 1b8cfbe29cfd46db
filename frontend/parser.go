package frontend

import "github.com/ksc/ksc/ir"

// maxNesting bounds how deep expressions nest, and so the stack of every walk over them.
const maxNesting = 100_000

// parser reads items by recursive descent, with one token of lookahead. It never looks
// past the semicolon that ends an item, so a session need not wait for the next line.
//
// Wherever classic Kaleidoscope could give some text a meaning, that is the one it has.
type parser struct {
	lexer
	// refill, if set, opens the next line and reports whether there was one.
	refill func(continues bool) bool
	// linesEndItems makes the end of a line end an item that is complete there.
	linesEndItems bool
	// atBoundary, if set, reports further tokens at which error recovery stops.
	atBoundary func() bool
	// holes are what $0, $1 and so on stand for, in a template.
	holes []expr

	current  *function
	depth    int
	unclosed int // Enclosing constructs that still need a token, such as ')' or 'then'.
	braces   int // How many of those are braces.
	context
	afterBlock ir.Loc // Of the token after the last block.

	arguments []expr // A stack, for the lists being parsed.
	constants map[uint64]*literal
	numbers   slab[numberExpr]
	variables slab[nameExpr]
	assigns   slab[assignExpr]
	binaries  slab[binaryExpr]
	calls     slab[callExpr]
	ifs       slab[ifExpr]
	lists     slab[expr]
}

// context is what holds until the next bracket of any kind.
type context struct {
	inHeader bool // A brace starts the body of a loop or an if.
	inBlock  bool // A new line may start a statement.
	inKey    bool // A colon ends the expression.
}

func newParser(names *names) *parser {
	return &parser{lexer: lexer{names: names}, constants: map[uint64]*literal{}}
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

// markTyped notes that the item is not classic.
func (p *parser) markTyped() { p.current.isTyped = true }

// atSoftKeyword returns the soft keyword that the token is, unless the program has made it a name.
func (p *parser) atSoftKeyword() softKeyword {
	if p.token != tokName || p.name.keyword == notSoftKeyword || p.name.boundIn == p.current || p.name.isGlobal {
		return notSoftKeyword
	}
	next, isFunction := p.peekOnLine(), p.name.isFunction || p.name == p.current.name
	if isFunction && (next == '(' || next == 0) || p.name.keyword == wordMap && next != '[' || p.name.keyword == wordFunc && next != '(' {
		return notSoftKeyword
	}
	return p.name.keyword
}

// startItem moves to the first token of the next item, and reports whether there is one.
func (p *parser) startItem() bool {
	if p.token == tokNumber && !p.names.hasUnderscores() { // The last item, which has looked at 1_2, may have made that an operator.
		p.scanNumber()
	}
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
	f = &function{loc: p.loc, details: noDetails}
	p.current, p.depth, p.unclosed, p.braces, p.context, p.arguments = f, 0, 0, 0, context{}, p.arguments[:0]
	p.isClassic = true
	hadUnderscore := p.names.isUserDefined[unary]['_']
	defer func() {
		p.names.isUserDefined[unary]['_'] = hadUnderscore // It lasts only if the item is introduced.
		switch failure := recover().(type) {
		case nil:
			f.isTyped = f.isTyped || !p.isClassic
		case syntaxError:
			err, f.body = failure.Diagnostic, nil
			p.skipItem()
		default:
			panic(failure)
		}
	}()
	switch word := p.atSoftKeyword(); {
	case p.accept(tokExtern):
		f.kind = extern
		p.prototype(f)
		return f, nil
	case p.accept(tokDef):
		f.kind = definition
		p.prototype(f)
	case word == wordStruct:
		p.structure(f)
		return f, nil
	case word == wordImport:
		p.importItem(f)
		return f, nil
	case word == wordGlobal:
		p.global(f)
	}
	if start := p.start; f.kind != globalItem {
		f.body = p.expression(1)
		f.size = max(0, p.start-start)
	}
	// What can neither continue this item nor start the next spoils it: 6$2 is not 6.
	if p.isStray() && !p.startsLine() {
		p.failAfterExpression("an operator or ';'")
	}
	return f, nil
}

// skipItem goes to the end of an item. A def that is neither indented nor in braces is sure to start the next.
func (p *parser) skipItem() {
	for p.token != tokEnd && (p.atBoundary == nil || !p.atBoundary()) {
		startsItem := p.token == tokDef && (p.peekOnLine() != '(' || p.startsLine()) || p.token == tokExtern
		switch isUsers := p.token.isPunctuation() && (p.names.isUserDefined[unary][p.token] || p.names.isUserDefined[binary][p.token]); {
		case startsItem && (p.braces == 0 || p.start == p.lineStart), p.token == ';' && p.braces == 0:
			return
		case isUsers:
		case p.token == '{':
			p.braces++
		case p.token == '}':
			p.braces = max(0, p.braces-1)
		case p.token == '"', p.token == '\'':
			if start := p.offset; !p.scanQuoted() {
				p.offset = start
			}
		}
		p.unclosed = p.braces
		p.advanceOrEnd()
	}
}

// prototype parses a name, parameters and a result.
func (p *parser) prototype(f *function) {
	f.loc, f.isBroken = p.loc, true
	if f.kind == definition && p.token == '(' {
		p.receiver(f)
	}
	switch f.loc = p.loc; {
	case !f.isMethod && (p.token == tokUnary || p.token == tokBinary):
		p.operatorName(f)
	case p.token == tokName:
		f.name = p.name
		p.advance()
	default:
		p.failExpectingName("a function name")
	}
	if p.token == '[' && !f.isMethod {
		f.typeParams = p.typeParams()
	}
	f.params = p.parameters(f.params)
	if operands := int(f.fixity) + 1; f.operator != 0 && len(f.params) != operands {
		fail(f.loc.Errorf("'%s' must have %s, not %d", f.name.text, plural(operands, "parameter"), len(f.params)))
	}
	f.resultAnnotation = p.result(f.kind == extern, f.hasClassicSignature())
	f.isBroken = false
}

// receiver parses that of a method. Any type arguments of its struct are the method's type parameters.
func (p *parser) receiver(f *function) {
	p.markTyped()
	if f.params, f.isMethod = p.parameters(nil), true; len(f.params) != 1 || f.params[0].annotation == nil {
		fail(f.loc.Errorf("expected a function name, or a method's receiver such as (p: Point)"))
	}
	p.advance()
	if generic, ok := withoutPointer(f.params[0].annotation).(*indexExpr); ok {
		for _, arg := range generic.subscripts {
			param, ok := arg.(*nameExpr)
			if !ok {
				fail(locOf(arg).Errorf("a receiver must give its struct names for types, as in (s: Stack[T])"))
			}
			f.typeParams = append(f.typeParams, param.name)
		}
	}
}

func withoutPointer(written expr) expr {
	if pointer, ok := written.(*unaryExpr); ok {
		return pointer.operand
	}
	return written
}

func (p *parser) operatorName(f *function) {
	if p.token == tokBinary {
		f.fixity = binary
	}
	if p.advance(); !p.token.isPunctuation() {
		fail(p.loc.Errorf("expected an operator after '%s': any punctuation character but '#' and '.'", f.fixity))
	}
	if f.operator = p.token; f.fixity == binary && p.digraph() != 0 {
		f.operator = p.digraph()
		p.offset++
	}
	f.name = p.names.operator(f.fixity, f.operator)
	if f.operator == '_' && f.fixity == unary {
		p.names.isUserDefined[unary]['_'] = true // Its own body may use it, so names must end there from now on.
	}
	if p.advance(); f.fixity == binary && p.token == tokNumber {
		if p.number < 1 || p.number > maxPrecedence {
			fail(p.loc.Errorf("precedence must be from 1 to %d", maxPrecedence))
		}
		f.precedence = int8(p.number)
		p.advance()
	}
}

func (p *parser) typeParams() (params []*name) {
	p.markTyped()
	p.advance()
	for more := true; more; more = p.accept(',') {
		params = append(params, p.binding("the name of a type parameter").name)
	}
	if !p.accept(']') {
		p.failExpecting("',' or ']' after a type parameter")
	}
	return params
}

// parameters adds those in parentheses to a list, and stops at the closing one.
func (p *parser) parameters(params []variable) []variable {
	if !p.accept('(') {
		p.failExpecting("'(' before the parameters")
	}
	for p.unclosed++; p.token != ')'; {
		if p.token == tokDots {
			fail(p.loc.Errorf("no function can be variadic, not even an extern"))
		}
		if params = append(params, p.annotated("a parameter name or ')'")); p.accept(',') {
			p.markTyped()
		}
	}
	p.unclosed--
	return params
}

// result consumes the parenthesis that closes some parameters, and parses any type that follows.
func (p *parser) result(mayEnd, mayBeClassic bool) (written expr) {
	if !mayEnd {
		p.unclosed++
	}
	if p.advanceOrEnd(); p.token == ':' && !p.startsLine() && (!mayBeClassic || !p.atUserUnary()) {
		p.advance()
		written = p.typeExpr()
	}
	if !mayEnd {
		p.unclosed--
	}
	return written
}

// binding parses the name of something new.
func (p *parser) binding(what string) variable {
	if p.token != tokName {
		p.failExpectingName(what)
	}
	v := variable{loc: p.loc, name: p.name}
	p.name.boundIn = p.current
	p.advanceOrEnd()
	return v
}

// annotated is binding, with any type that follows.
func (p *parser) annotated(what string) variable {
	v := p.binding(what)
	if p.accept(':') {
		v.annotation = p.typeExpr()
	}
	return v
}

func (p *parser) structure(f *function) {
	p.markTyped()
	p.advance()
	f.kind, f.loc, f.isBroken = structItem, p.loc, true
	p.unclosed++
	if f.name = p.binding("the name of a struct").name; p.token == '[' {
		f.typeParams = p.typeParams()
	}
	if p.unclosed--; p.token != '{' {
		p.failExpecting("'{' before the fields")
	}
	p.inBrackets('}', "the name of a field or '}'", func() {
		for p.token == tokName {
			f.params = append(f.params, p.annotated("the name of a field"))
			_ = p.accept(',') || p.accept(';')
		}
	})
	f.isBroken = false
}

func (p *parser) global(f *function) {
	p.markTyped()
	p.advance()
	if f.kind, f.loc = globalItem, p.loc; p.token == tokName {
		f.name = p.name
	}
	f.isBroken = true
	v := p.annotated("the name of a global")
	if p.accept('=') {
		v.initial = p.expression(1)
	}
	f.params, f.isBroken = []variable{v}, false
}

func (p *parser) importItem(f *function) {
	p.markTyped()
	p.advance()
	if f.kind = importItem; p.token != '"' {
		p.failExpecting("the name of a file, in double quotes")
	}
	f.body = p.quoted(node{loc: p.loc})
}

// inBrackets consumes an opening bracket, calls parse, and consumes the closing one.
func (p *parser) inBrackets(closing token, what string, parse func()) {
	outer := p.openBracket(closing)
	parse()
	p.closeBracket(closing, what, outer)
}

func (p *parser) openBracket(closing token) (outer context) {
	if outer, p.context = p.context, (context{}); closing == '}' {
		p.braces++
	}
	p.unclosed++
	p.advance()
	return outer
}

func (p *parser) closeBracket(closing token, what string, outer context) {
	if p.token != closing {
		p.failAfterExpression(what)
	}
	if p.context = outer; closing == '}' {
		p.braces--
	}
	p.unclosed--
	p.advanceOrEnd()
}

func (p *parser) nest() {
	if p.depth++; p.depth > maxNesting {
		fail(tooDeep(p.loc))
	}
}

func tooDeep(loc ir.Loc) *ir.Diagnostic {
	return loc.Errorf("expression is nested more than %d levels deep", maxNesting)
}
