package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
)

// branches checks two expressions of which one gives the value, and returns its type.
func (c *checker) branches(first, second *expr, between func(), w want) *types.Type {
	*first = c.checkAs(*first, w)
	between()
	if *second = c.checkAs(*second, w); w.isRequired() {
		return w.typ
	}
	t := common(typeOf(*first), typeOf(*second))
	switch {
	case isInvalid(*first) || isInvalid(*second):
		return types.Invalid
	case t == nil && w.typ == anyType:
		t = types.Void
	case t == nil:
		return typeOf(c.mismatch(*second, want{typeOf(*first), peer{*first, "the other branch"}}))
	case t.Kind == types.Literal, t == types.Nil, t == types.Never:
		return t
	}
	*first, *second = c.coerce(*first, want{typ: t}), c.coerce(*second, want{typ: t})
	return t
}

func (c *checker) conditional(e *ifExpr, w want) expr {
	if e.otherwise == nil && w.typ == types.Double {
		return c.doubleOrZero(e)
	}
	if e.condition = c.condition(e.condition); e.otherwise != nil {
		e.typ = c.branches(&e.then, &e.otherwise, func() {}, w)
	} else {
		c.warnOfLostAppend(e.then)
		e.then, e.typ = c.checkAs(e.then, discarded), types.Void
	}
	return e
}

// doubleOrZero checks a statement that ends a function with no result type. A double is kept, so that a call
// is still a tail call, and any other value is dropped.
func (c *checker) doubleOrZero(e expr) expr {
	switch e := e.(type) {
	case *ifExpr:
		e.condition, e.then, e.typ = c.condition(e.condition), c.doubleOrZero(e.then), types.Double
		if e.otherwise == nil {
			e.otherwise = checked(zero(e.loc, types.Double))
		}
		e.otherwise = c.doubleOrZero(e.otherwise)
		return e
	case *blockExpr:
		e.isClosed = true
		return c.checkAs(e, want{typ: types.Double})
	}
	c.warnOfLostAppend(e)
	if e = c.withDefaultType(c.expr(e, want{typ: anyType})); typeOf(e) == types.Double {
		return e
	}
	return &blockExpr{node: node{locOf(e), types.Double}, statements: []expr{e, zero(locOf(e), types.Double)}}
}

func (c *checker) block(e *blockExpr, w want) expr {
	height := len(c.scope)
	e.typ = types.Void
	for i, statement := range e.statements {
		if declaration, ok := statement.(*varExpr); ok && declaration.body == nil {
			c.warnOfBareNames(declaration)
			c.declareAll(declaration, false)
			declaration.typ = types.Void
			continue
		}
		switch {
		case i < len(e.statements)-1, w.typ == types.Void:
			e.statements[i] = c.statement(statement)
		case e.isClosed && w.typ == types.Double:
			e.statements[i], e.typ = c.doubleOrZero(statement), types.Double
		default:
			e.statements[i] = c.checkAs(statement, w)
			e.typ = typeOf(e.statements[i])
		}
	}
	c.unbind(height)
	return e
}

func (c *checker) declaration(e *varExpr, w want) expr {
	height := len(c.scope)
	c.declareAll(e, true)
	if e.body, e.typ = c.checkAs(e.body, w), types.Void; w.typ != types.Void {
		e.typ = typeOf(e.body)
	}
	c.unbind(height)
	return e
}

func (c *checker) declareAll(e *varExpr, mayBeClassic bool) {
	for i := range e.bindings {
		v := &e.bindings[i]
		c.initialise(v, mayBeClassic && v.isReassigned)
		c.bind(v)
	}
}

// initialise gives a variable its type. In a classic program, what starts as a comparison may be assigned any double.
func (c *checker) initialise(v *variable, mayBecomeDouble bool) {
	if v.annotation == nil && v.initial != nil {
		v.initial = c.value(v.initial)
		if v.isClassicTruth = isClassicTruth(v.initial); v.isClassicTruth && mayBecomeDouble {
			v.initial = convert(v.initial, types.Double)
		}
		v.typ = typeOf(v.initial)
	} else if v.typ = c.typeOr(v.annotation, types.Double); v.initial != nil {
		v.initial = c.checkAs(v.initial, want{v.typ, v})
	} else {
		v.initial = c.noteFeatures(zero(v.loc, v.typ))
	}
}

// isClassicTruth reports whether an expression is a bool that a classic program could have written.
func isClassicTruth(e expr) bool {
	if typeOf(e) != types.Bool {
		return false
	}
	switch e := e.(type) {
	case *binaryExpr:
		return e.operator == '<' && typeOf(e.lhs) == types.Double
	case *nameExpr:
		return e.variable.isClassicTruth
	case *ifExpr:
		return isClassicTruth(e.then) && isClassicTruth(e.otherwise)
	case *varExpr:
		return isClassicTruth(e.body)
	}
	return false
}

// loopBody checks the body of a loop, and ends the scope of its variables.
func (c *checker) loopBody(l *loop, height int) {
	outer := c.loop
	c.loop = l
	l.body, l.typ = c.checkAs(l.body, discarded), types.Void
	c.loop = outer
	c.unbind(height)
}

func (c *checker) classicLoop(e *forExpr) expr {
	height, counter := len(c.scope), &e.bindings[0]
	if c.initialise(counter, true); !counter.typ.IsNumber() {
		counter.typ = typeOf(c.expected(counter.initial, "a number to count with"))
	}
	counter.isAssigned = true
	c.bind(counter)
	if e.condition = c.condition(e.condition); e.step == nil {
		e.step = &numberExpr{node{loc: e.loc}, one}
	}
	e.step = c.checkAs(e.step, want{counter.typ, counter})
	c.loopBody(&e.loop, height)
	return e
}

var one = newLiteral(1, "")

func (c *checker) whileLoop(e *whileExpr) expr {
	e.condition = c.condition(e.condition)
	c.loopBody(&e.loop, len(c.scope))
	if always, ok := e.condition.(*constantExpr); ok && always.isTrue && !e.hasBreak {
		e.typ = types.Never
	}
	return e
}

func (c *checker) rangeLoop(e *rangeExpr) expr {
	element := types.Invalid
	if span, ok := e.over.(*spanExpr); ok {
		if element = c.span(span); len(e.bindings) > 1 {
			c.errorf(e.bindings[1].loc, "a loop over a range has one variable")
		}
	} else {
		switch e.over = c.value(e.over); typeOf(e.over).Kind {
		case types.Map:
			return c.mapLoop(e)
		case types.Array, types.Text:
			element = c.rowOf(typeOf(e.over), 1)
		default:
			c.expected(e.over, "a range such as 0..n, an array, a string or a map to loop over")
		}
	}
	height := len(c.scope)
	e.bindings[0].typ = types.Int
	e.bindings[len(e.bindings)-1].typ = element
	for i := range e.bindings {
		e.bindings[i].isElement = true
		c.bind(&e.bindings[i])
	}
	c.loopBody(&e.loop, height)
	return e
}

// span checks the ends of a range, and returns their type.
func (c *checker) span(e *spanExpr) *types.Type {
	e.low, e.high = c.expr(e.low, want{}), c.expr(e.high, want{})
	w := want{typ: types.Int}
	for _, end := range []expr{e.high, e.low} {
		if t := typeOf(end); t.IsInteger() {
			w = want{t, peer{end, "the other end"}}
		}
	}
	e.low, e.high, e.typ = c.coerce(e.low, w), c.coerce(e.high, w), w.typ
	return e.typ
}

// mapLoop rewrites a loop over a map as one over its entries. The body may add more, and delete some.
func (c *checker) mapLoop(e *rangeExpr) expr {
	body := &varExpr{node: e.node, bindings: e.bindings, body: e.body}
	for i := range body.bindings {
		body.bindings[i].isElement = true
		body.bindings[i].initial = c.template(e.loc, [...]string{"_keyAt(_table, _cursor)", "_valueAt(_table, _cursor)"}[i])
	}
	const text = `var _table = $0, _cursor: int = -1, _serial: int = -2 in
		while { _cursor = _next(_table, _cursor, _serial); _cursor >= 0 } { _serial = _serialAt(_table, _cursor); $1 }`
	return c.expand(e.loc, discarded, text, checked(e.over), body)
}

func (c *checker) jump(e *jumpExpr) expr {
	f := c.current
	switch e.typ = types.Never; {
	case e.keyword == wordThrow:
		e.value = c.libraryCall(e.loc, "_error", c.checkAs(e.value, want{typ: types.String}))
		c.mayFail(e.loc)
	case e.keyword != wordReturn && c.loop == nil:
		return c.errorf(e.loc, "'%s' is not in the body of a loop", softKeywords[e.keyword])
	case e.keyword == wordBreak:
		c.loop.hasBreak = true
	case e.keyword == wordContinue:
		c.loop.hasContinue = true
	case f.kind == expression || f.kind == globalItem:
		return c.errorf(e.loc, "'return' is not in a function")
	default:
		c.returnValue(e, f)
	}
	return e
}

func (c *checker) returnValue(e *jumpExpr, f *function) {
	if e.value == nil {
		e.value = &checkedExpr{inner: zero(e.loc, types.Void)}
	}
	if f.result == nil {
		e.value = c.value(e.value)
		f.result = typeOf(e.value)
	} else if e.value = c.expr(e.value, want{f.result, f}); f.result == types.Void && typeOf(e.value) != types.Void {
		c.mismatch(e.value, want{f.result, f})
	}
	if e.value, f.detailed().hasReturn = c.coerce(e.value, want{f.result, f}), true; c.tries == 0 && c.holder() != f {
		c.returned = append(c.returned, e.value)
	}
}

// try gives the library the whole error, and a program only its message.
func (c *checker) try(e *tryExpr, w want) expr {
	if caught := e.bindings[0]; !caught.name.isLibrary {
		caught.initial = c.template(caught.loc, "_caught.message")
		e.handler = &varExpr{node: node{loc: locOf(e.handler)}, bindings: []variable{caught}, body: e.handler}
		e.bindings = []variable{{loc: caught.loc, name: c.library.intern("_caught")}}
	}
	height := len(c.scope)
	c.tries++
	c.mayFail(e.loc)
	e.bindings[0].typ = c.resolveType(c.template(e.loc, "*_Error"))
	e.typ = c.branches(&e.body, &e.handler, func() {
		c.tries--
		c.bind(&e.bindings[0])
	}, w)
	c.unbind(height)
	return e
}

// markTails notes the calls whose value is that of an expression in tail position.
func (c *checker) markTails(e expr) {
	switch e := e.(type) {
	case *ifExpr:
		c.markTails(e.then)
		c.markTails(e.otherwise)
	case *varExpr:
		if !declaresObject(e) {
			c.markTails(e.body)
		}
	case *tryExpr:
		c.markTails(e.handler)
	case *blockExpr:
		isHeld := func(statement expr) bool {
			declaration, ok := statement.(*varExpr)
			return ok && declaration.body == nil && declaresObject(declaration)
		}
		if len(e.statements) > 0 && !slices.ContainsFunc(e.statements, isHeld) {
			c.markTails(e.statements[len(e.statements)-1])
		}
	case *binaryExpr:
		if (e.operator == tokAnd || e.operator == tokOr) && e.typ == types.Bool && c.current.result == types.Bool {
			c.markTails(e.rhs)
		} else if e.isUserDefined && c.current.result == types.Double {
			c.callOf(e.callee).isTail, e.isTail = true, true
		}
	case *callExpr:
		if e.typ != c.current.result {
			return
		} else if e.isTail = true; e.function != nil {
			c.current.detailed().hasIndirectTail = true
			return
		}
		call := c.callOf(e.callee)
		for _, arg := range e.args {
			call.passesOwn = call.passesOwn || typeOf(arg).HasOwners() && !isLent(arg, 8)
		}
		call.isTail = true
	}
}

func declaresObject(e *varExpr) bool {
	return slices.ContainsFunc(e.bindings, func(v variable) bool { return v.holdsObject })
}

// isLent reports whether a value is one that the function's caller keeps alive, if no reference is overwritten meanwhile.
func isLent(e expr, depth int) bool {
	switch e := e.(type) {
	case *stringExpr, *constantExpr:
		return true
	case *nameExpr:
		v := e.variable
		isParam := v.function != nil && int(v.slot) < len(v.function.params)
		return v.function == nil || !v.isAssigned && !v.isBoxed() && (isParam || depth > 0 && v.initial != nil && isLent(v.initial, depth-1))
	case *fieldExpr:
		return isLent(e.whole, depth)
	case *indexExpr:
		return isLent(e.whole, depth)
	case *unaryExpr:
		return e.operator == '*' && isLent(e.operand, depth)
	}
	return false
}
