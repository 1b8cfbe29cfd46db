package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
)

func isComparison(operator token) bool { return builtinPrecedence[operator] == builtinPrecedence['<'] }
func isShift(operator token) bool      { return operator == tokShiftLeft || operator == tokShiftRight }
func isBitwise(operator token) bool    { return operator == '&' || operator == '|' || operator == '^' }
func isDivision(operator token) bool   { return operator == '/' || operator == '%' }

// chain checks last and the binary expressions down its left side.
func (c *checker) chain(last *binaryExpr) expr {
	first := c.chains.push(last)
	for lhs := c.expr(first, c.operandWant(c.chains[len(c.chains)-1], first)); ; {
		e := c.chains.pop()
		e.lhs = lhs
		if lhs = c.noteFeatures(c.binary(e)); e == last {
			return lhs
		}
		// The generator recurses into what is no longer a chain of scalars.
		if lhs != e && !isInvalid(lhs) || lhs == e && e.typ.Kind == types.Array {
			if c.rewritten++; c.rewritten > maxNesting {
				c.report(tooDeep(e.loc))
				lhs = invalid(e.loc)
			}
		}
	}
}

// operandWant lets statements of any type be joined by an operator such as the classic ':'.
func (c *checker) operandWant(e *binaryExpr, operand expr) want {
	if _, isName := operand.(*nameExpr); e.isUserDefined && !isName && c.names.operator(binary, e.operator).overloads == nil {
		return want{typ: anyType}
	}
	return want{}
}

// binary checks an operator whose left operand is checked.
func (c *checker) binary(e *binaryExpr) expr {
	l := typeOf(e.lhs)
	if number, ok := e.rhs.(*numberExpr); ok && l == types.Double && isClassic(e.operator) {
		number.typ = l
	} else if _, isList := e.rhs.(*listExpr); isList && l.Kind == types.Array && e.operator != '@' && c.names.operator(binary, e.operator).overloads == nil {
		e.rhs = c.expr(e.rhs, want{l, peer{e.lhs, "the other operand"}})
	} else {
		e.rhs = c.expr(e.rhs, c.operandWant(e, e.rhs))
	}
	r := typeOf(e.rhs)
	switch {
	case l == types.Double && (r == types.Double || r == types.Number) && isClassic(e.operator):
		if e.rhs, e.typ = c.resolveLiteral(e.rhs, l), l; e.operator == '<' {
			e.typ = types.Bool
		}
		return e
	case l == types.Invalid || r == types.Invalid:
		return invalid(e.loc)
	case e.operator == tokAnd || e.operator == tokOr:
		e.lhs, e.rhs, e.typ = c.truth(e.lhs), c.truth(e.rhs), types.Bool
		return e
	}
	n := c.names.operator(binary, e.operator)
	if e.inTemplate {
		return c.builtinBinary(e)
	} else if call := c.overloaded(e.node, n, e.lhs, e.rhs); call != nil {
		return call
	} else if call := c.nativeOperator(e, e.operator); call != nil {
		return call
	}
	if e.isUserDefined {
		if !c.suitsClassic(e.node, n, e.lhs, e.rhs) {
			return invalid(e.loc)
		}
		e.lhs, e.rhs = c.coerce(e.lhs, want{typ: types.Double}), c.coerce(e.rhs, want{typ: types.Double})
		e.typ, e.callee = types.Double, c.use(&n.symbol)
		return e
	}
	return c.builtinBinary(e)
}

// suitsClassic reports whether the program has defined an operator on doubles, and some operands can be those.
func (c *checker) suitsClassic(at node, n *name, operands ...expr) bool {
	if n.declaration != nil && !slices.ContainsFunc(operands, func(e expr) bool { return !fits(typeOf(e), types.Double) }) {
		return true
	}
	d := at.loc.Errorf("'%s' is not defined for %s", n.text, typesOf(operands))
	if n.declaration != nil {
		d.Notef(n.declaration.loc, "the program defines it here, for doubles")
	}
	c.report(d)
	return false
}

func typesOf(operands []expr) string {
	text := typeOrNoValue(typeOf(operands[0]))
	for _, e := range operands[1:] {
		text += " and " + typeOrNoValue(typeOf(e))
	}
	return text
}

// overloaded returns a call of the program's operator for some operands, or nil if it has none.
func (c *checker) overloaded(at node, n *name, operands ...expr) expr {
	isOther := func(e expr) bool { return !typeOf(e).IsScalar() && typeOf(e).Kind != types.Literal }
	if n.overloads == nil || len(operands) == 2 && isClassic(n.overloads[0].declaration.operator) && !slices.ContainsFunc(operands, isOther) {
		return nil
	}
	item := c.current
	for item.parent != nil {
		item = item.parent
	}
	isStruct := func(e expr) bool { return typeOf(e).Kind == types.Struct || typeOf(e).Kind == types.Pointer }
	for _, s := range n.overloads {
		f := s.declaration
		// The library's own numbers are not the program's concern, and in its own body an operator on numbers is the built-in one.
		if f.isBroken || item.isLibrary && !slices.ContainsFunc(operands, isStruct) || f.hasScalarParams() && item.order <= f.order && isBuiltin(f.fixity, f.operator) {
			continue
		}
		if c.accepts(f, operands) {
			args := make([]expr, len(operands))
			for i, e := range operands {
				args[i] = checked(e)
			}
			return c.callSymbol(&callExpr{node: at, args: args}, s, nil, want{})
		}
	}
	return nil
}

func (c *checker) builtinBinary(e *binaryExpr) expr {
	l, r := typeOf(e.lhs), typeOf(e.rhs)
	isPlain := func(t *types.Type) bool { return t.IsScalar() || t.Kind <= types.Literal }
	switch {
	case (e.operator == tokEqual || e.operator == tokNotEqual) && (!isPlain(l) || !isPlain(r)):
		return c.equality(e)
	case e.operator == '@':
		return c.product(e)
	case l == types.String && r == l && e.operator == '+':
		return c.libraryCall(e.loc, "_concat", e.lhs, e.rhs)
	case l == types.String && r == l && isComparison(e.operator):
		e.lhs, e.rhs, e.typ = c.libraryCall(e.loc, "compare", e.lhs, e.rhs), zero(e.loc, types.Int), types.Bool
		return e
	case isShift(e.operator):
		return c.shift(e)
	}
	keepsBools := isBitwise(e.operator) || e.operator == tokEqual || e.operator == tokNotEqual
	operands := []expr{e.lhs, e.rhs}
	t := c.uniteLanes(operands, keepsBools)
	if t == nil || isBitwise(e.operator) && t.Lane().Kind == types.Floating {
		return c.misapplied(e)
	}
	if t.Kind == types.Literal && isComparison(e.operator) {
		t = t.Elem
		operands[0], operands[1] = c.resolveLiteral(operands[0], t), c.resolveLiteral(operands[1], t)
	}
	e.lhs, e.rhs, e.typ = operands[0], operands[1], t
	switch c.checkShapes(e); {
	case isComparison(e.operator):
		e.typ = c.universe.WithLane(t, types.Bool)
	case t.Kind == types.Literal && isBitwise(e.operator):
		e.typ = types.Integer
	default:
		c.checkDivisor(e)
	}
	return e
}

func (c *checker) checkShapes(e *binaryExpr) {
	if typeOf(e.lhs).Kind == types.Array && typeOf(e.rhs).Kind == types.Array {
		e.callee = c.certainFailure(e.loc, "_shapeError")
	}
}

func (c *checker) misapplied(e *binaryExpr) expr {
	l, r, hint := typeOf(e.lhs), typeOf(e.rhs), ""
	switch {
	case l.Lane().IsScalar() && r.Lane().IsScalar() && l.Lane() != r.Lane():
		hint = "; convert one of them"
	case (l == types.String) != (r == types.String) && e.operator == '+':
		hint = "; string(x) gives the text of any value"
	case e.operator == '@' && (l.Lane().Kind == types.Array || r.Lane().Kind == types.Array):
		hint = "; a matrix is written as in [double, 2]{{1, 2}, {3, 4}}"
	}
	c.report(c.noteOrigin(c.noteOrigin(e.loc.Errorf("'%s' cannot be applied to %s%s", e.operator, typesOf([]expr{e.lhs, e.rhs}), hint), e.lhs), e.rhs))
	return invalid(e.loc)
}

// shapeOf returns the type among some operands that the others are spread over, or nil if there is no such.
func shapeOf(operands []expr) (shape *types.Type) {
	for _, e := range operands {
		switch t := typeOf(e); {
		case t.Lane().Kind > types.Floating || t == types.Nil:
			return nil
		case shape == nil || shape.Lane() == shape:
			shape = t
		case t.Lane() == t:
		case t.Kind != shape.Kind || t.Kind == types.Vector && t.Count != shape.Count:
			return nil
		case t.Count > shape.Count:
			shape = t
		}
	}
	return shape
}

// uniteLanes gives one type to the lanes of some checked operands, and returns that of an operation on them all. If
// there is none it returns nil, and changes nothing.
func (c *checker) uniteLanes(operands []expr, keepsBools bool) *types.Type {
	shape, lane := shapeOf(operands), types.Never
	for _, e := range operands {
		if lane != nil {
			lane = common(lane, typeOf(e).Lane())
		}
	}
	if shape == nil || lane == nil {
		return nil
	}
	if lane == types.Void || lane == types.Never || lane == types.Bool && !keepsBools {
		lane = types.Double
	}
	if lane.Kind == types.Literal {
		return lane
	}
	for i, e := range operands {
		operands[i] = c.spread(e, shape, lane)
	}
	return c.universe.WithLane(shape, lane)
}

// spread gives an operand lanes of some type. Beside a vector it becomes one; beside an array it need not.
func (c *checker) spread(e expr, shape, lane *types.Type) expr {
	if e = c.resolveLiteral(e, lane); shape.Kind == types.Vector && typeOf(e).Kind != types.Vector {
		return convert(convert(e, lane), c.universe.WithLane(shape, lane))
	}
	return convert(e, c.universe.WithLane(typeOf(e), lane))
}

// common returns the type that values of two others can both have, or nil.
func common(a, b *types.Type) *types.Type {
	switch {
	case a.Kind == types.Literal && b.Kind == types.Literal:
		if a == types.Integer {
			return a
		}
		return b
	case fits(a, b):
		return b
	case fits(b, a):
		return a
	case fits(a, types.Double) && fits(b, types.Double):
		return types.Double
	}
	return nil
}

// shift checks one whose count may be of any integer type. Literals that are shifted still take the type of their context.
func (c *checker) shift(e *binaryExpr) expr {
	shape, l, r := shapeOf([]expr{e.lhs, e.rhs}), typeOf(e.lhs).Lane(), typeOf(e.rhs).Lane()
	if shape == nil || !l.IsInteger() && l.Kind != types.Literal || !r.IsInteger() && r.Kind != types.Literal {
		return c.misapplied(e)
	}
	if l.Kind == types.Literal && shape.Lane() != shape {
		l = r
	}
	if r.Kind == types.Literal {
		r = types.U8
		if n, ok := smallNumber(e.rhs); !ok || n > 255 {
			r = types.Int
		}
	}
	if e.rhs, e.typ = c.spread(e.rhs, shape, r), types.Integer; l.Kind != types.Literal {
		e.lhs, e.typ = c.spread(e.lhs, shape, l), c.universe.WithLane(shape, l)
	}
	c.checkShapes(e)
	return e
}

// checkDivisor arranges for a division of integers by zero to throw.
func (c *checker) checkDivisor(e *binaryExpr) {
	if !isDivision(e.operator) || !e.typ.Lane().IsInteger() {
		return
	}
	if number, ok := e.rhs.(*numberExpr); ok && number.value != 0 {
		return
	}
	if e.typ.Kind == types.Array { // Nothing can leave the loop over its elements.
		e.rhs = vetted(c.dispatch(e.loc, "_divisor", nil, e.rhs))
	} else {
		e.callee = c.failure(e.loc, "_divisionError")
	}
}

// vetted marks a call that returns its one argument, having checked it for a loop over a whole array.
func vetted(e expr) expr {
	if call, ok := e.(*callExpr); ok {
		call.vets = true
	}
	return e
}

func (c *checker) resolveLiteralChain(e *binaryExpr, t *types.Type) {
	for {
		e.typ, e.rhs = t, c.resolveLiteral(e.rhs, t)
		c.checkDivisor(e)
		inner, ok := e.lhs.(*binaryExpr)
		if !ok || inner.typ.Kind != types.Literal {
			e.lhs = c.resolveLiteral(e.lhs, t)
			return
		}
		e = inner
	}
}

// equality compares whole values.
func (c *checker) equality(e *binaryExpr) expr {
	l, r := typeOf(e.lhs), typeOf(e.rhs)
	t := common(l, r)
	if t == nil || t == types.Nil || (t.Kind == types.Function || t.Kind == types.Map) && l != types.Nil && r != types.Nil {
		return c.misapplied(e)
	}
	e.lhs, e.rhs, e.typ = c.coerce(e.lhs, want{typ: t}), c.coerce(e.rhs, want{typ: t}), types.Bool
	if isNilable(t) && (l == types.Nil || r == types.Nil) {
		e.lhs, e.rhs = c.addressOf(e.lhs), c.addressOf(e.rhs)
		return e
	}
	equal := c.dispatch(e.loc, "_equal", nil, e.lhs, e.rhs)
	if e.operator == tokNotEqual && !isInvalid(equal) {
		return &unaryExpr{node: e.node, operator: '!', operand: equal}
	}
	return equal
}

func (c *checker) addressOf(e expr) expr {
	return &fieldExpr{node{locOf(e), types.Address}, e, c.library.intern("address")}
}

// ownProducts is how many products of matrices get a kernel of their own, which is slow to compile. The rest share one.
const ownProducts = 8

// product checks a @ b, whose operands are matrices or vectors.
func (c *checker) product(e *binaryExpr) expr {
	l, r := typeOf(e.lhs), typeOf(e.rhs)
	if l.Kind != types.Array || r.Kind != types.Array || l.Elem != r.Elem || !l.Elem.IsNumber() || l.Count > 2 || r.Count > 2 {
		return c.misapplied(e)
	}
	if l.Count+r.Count == 2 {
		return c.expand(e.loc, want{}, "sum($0)", &binaryExpr{node: e.node, operator: '*', lhs: checked(e.lhs), rhs: checked(e.rhs)})
	}
	if l.Count+r.Count == 4 && !c.current.isLibrary && !c.options.inSession {
		if c.products++; c.products > ownProducts {
			return c.libraryCall(e.loc, "_product", e.lhs, e.rhs)
		}
	}
	return &intrinsicExpr{
		node: node{e.loc, c.universe.Array(l.Elem, l.Count+r.Count-2)}, intrinsic: intrinsicProduct, args: []expr{e.lhs, e.rhs},
		failure: c.certainFailure(e.loc, "_shapeError"), otherFailure: c.certainFailure(e.loc, "_sizeError"),
	}
}

// condition checks what decides a branch.
func (c *checker) condition(e expr) expr { return c.truth(c.expr(e, want{})) }

// truth makes a checked condition a bool or a double.
func (c *checker) truth(e expr) expr {
	if t := typeOf(e); t == types.Bool {
		return e
	} else if !fits(t, types.Double) {
		return c.expected(e, "a bool or a double as a condition")
	}
	return c.coerce(e, want{typ: types.Double})
}

func (c *checker) unary(e *unaryExpr) expr {
	if e.operator == '&' && !e.isUserDefined {
		return c.pointerTo(e.node, c.value(e.operand))
	}
	if e.operand = c.expr(e.operand, want{}); isInvalid(e.operand) {
		return e.operand
	}
	n, t := c.names.operator(unary, e.operator), typeOf(e.operand)
	if !e.inTemplate {
		if call := c.overloaded(e.node, n, e.operand); call != nil {
			return call
		}
	}
	switch operands := []expr{e.operand}; {
	case e.isUserDefined && !c.suitsClassic(e.node, n, e.operand):
		return invalid(e.loc)
	case e.isUserDefined:
		return c.callSymbol(&callExpr{node: e.node, args: []expr{checked(e.operand)}}, &n.symbol, nil, want{})
	case e.operator == '*' && t.Kind == types.Pointer && t.Elem.IsHandle && !e.inTemplate && !c.current.isLibrary:
		return c.handleValue(e)
	case e.operator == '*' && t.Kind == types.Pointer:
		return c.pointee(e.node, e.operand)
	case e.operator == '!' && t.Lane() == types.Bool:
		e.typ = t
	case e.operator == '!':
		e.operand, e.typ = c.truth(e.operand), types.Bool
	case e.operator == '-':
		e.typ = c.uniteLanes(operands, false)
		e.operand = operands[0]
	case e.operator == '*':
	case t.Kind == types.Literal:
		e.typ = types.Integer
	case t.Lane().IsInteger():
		e.typ = t
	}
	if e.typ == nil {
		c.report(c.noteOrigin(e.loc.Errorf("unary '%s' cannot be applied to %s", e.operator, typeOrNoValue(t)), e.operand))
		return invalid(e.loc)
	}
	return e
}
