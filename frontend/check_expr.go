package frontend

import (
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// want is the type that an expression's context needs, if any, and what says so.
type want struct {
	typ    *types.Type
	reason reason
}

// A reason can add to an error where a type comes from.
type reason interface {
	explain(d *ir.Diagnostic)
}

// anyType is wanted where a value is welcome, but branches that disagree are no error.
var anyType = &types.Type{}

var discarded = want{typ: types.Void}

func (w want) isRequired() bool { return w.typ != nil && w.typ != anyType }

func (v *variable) explain(d *ir.Diagnostic) {
	switch {
	case v.name.isLibrary || v.typ == nil:
	case v.annotation == nil && v.typ == types.Double:
		d.Notef(v.loc, "'%s' is a double, as it is declared with no type", v.name.text)
	default:
		d.Notef(v.loc, "'%s' is %s", v.name.text, article(v.typ))
	}
}

func (f *function) explain(d *ir.Diagnostic) {
	switch {
	case f.isLibrary || f.kind == expression:
	case f.resultAnnotation != nil:
		d.Notef(locOf(f.resultAnnotation), "'%s' returns %s", f.symbol.text, f.result)
	case f.kind != lambda:
		d.Notef(f.loc, "'%s' returns a double, as it is declared with no result type", f.symbol.text)
	}
}

// peer is another expression that must have the same type.
type peer struct {
	expr
	role string
}

func (p peer) explain(d *ir.Diagnostic) {
	d.Notef(locOf(p.expr), "%s is %s", p.role, article(typeOf(p.expr)))
}

// article returns a type as a noun.
func article(t *types.Type) string {
	switch name := t.String(); {
	case t.Kind == types.Nothing:
		return "a statement with no value"
	case t.Kind == types.Literal || t.Kind == types.Null:
		return name
	case t.Kind == types.Signed:
		return "an " + name
	case t.IsScalar() || t.Kind == types.Text:
		return "a " + name
	default:
		return "of type " + name
	}
}

// noteOrigin adds to an error where the type of an expression comes from.
func (c *checker) noteOrigin(d *ir.Diagnostic, e expr) *ir.Diagnostic {
	switch e := e.(type) {
	case *nameExpr:
		e.variable.explain(d)
	case *callExpr:
		if e.function == nil {
			c.callOf(e.callee).declaration.explain(d)
		}
	case *fieldExpr:
		if whole := typeOf(e.whole); whole.Kind == types.Struct {
			field := c.structs.declared[whole].params[whole.Field(e.name.text)]
			field.typ = e.typ
			field.explain(d)
		}
	case *binaryExpr:
		if _, isChain := e.lhs.(*binaryExpr); !isChain && typeOf(e.lhs) == e.typ {
			return c.noteOrigin(d, e.lhs)
		}
	}
	return d
}

// expected reports that an expression is not of the sort that is needed.
func (c *checker) expected(e expr, what string) expr {
	if !isInvalid(e) {
		c.report(c.noteOrigin(locOf(e).Errorf("expected %s, found %s", what, typeOrNoValue(typeOf(e))), e))
	}
	return invalid(locOf(e))
}

func typeOrNoValue(t *types.Type) string {
	if t.Kind == types.Nothing {
		return "no value"
	}
	return t.String()
}

func (c *checker) mismatch(e expr, w want) expr {
	t, hint := typeOf(e), ""
	if f, ok := w.reason.(*function); ok && f.kind == definition && f.resultAnnotation == nil && t.Kind >= types.Boolean {
		hint = "; write ': " + t.String() + "' after the parameters"
	} else if t.IsScalar() && w.typ.IsNumber() {
		hint = "; convert it with " + w.typ.String() + "(...)"
	}
	if t.String() == w.typ.String() {
		hint = "; two structs have that name"
	}
	d := locOf(e).Errorf("expected %s, found %s%s", w.typ, typeOrNoValue(t), hint)
	if w.reason != nil {
		w.reason.explain(d)
	}
	c.report(c.noteOrigin(d, e))
	return invalid(locOf(e))
}

// checkAs checks an expression, and makes it the type that is wanted.
func (c *checker) checkAs(e expr, w want) expr { return c.coerce(c.expr(e, w), w) }

// value checks an expression that nothing gives a type.
func (c *checker) value(e expr) expr { return c.asValue(c.expr(e, want{})) }

// asValue gives a checked expression a type that a variable can have.
func (c *checker) asValue(e expr) expr {
	if t := typeOf(e); t == types.Void || t == types.Never {
		return c.coerce(e, want{typ: types.Double})
	}
	return c.withDefaultType(e)
}

// withDefaultType gives literals their default type.
func (c *checker) withDefaultType(e expr) expr {
	switch t := typeOf(e); t.Kind {
	case types.Literal:
		return c.resolveLiteral(e, t.Elem)
	case types.Null:
		return c.errorf(locOf(e), "nothing here says which type of nil this is")
	}
	return e
}

// isDoubleLike reports whether a classic program could have an expression of some type.
func isDoubleLike(t *types.Type) bool {
	return t == types.Double || t == types.Number || t == types.Bool || t == types.Void
}

func isNilable(t *types.Type) bool {
	return t.Kind == types.Pointer || t.Kind == types.Function || t.Kind == types.Map
}

// fits reports whether a value of one type may stand where another is wanted.
func fits(t, wanted *types.Type) bool {
	switch {
	case t == wanted, t == types.Never, t == types.Invalid, wanted == types.Invalid:
		return true
	case t.Kind == types.Literal:
		return wanted.IsNumber() || wanted.Kind == types.Vector && wanted.Elem.IsNumber()
	case t == types.Nil:
		return isNilable(wanted)
	}
	return wanted == types.Double && isDoubleLike(t)
}

// coerce makes a checked expression the type that is wanted.
func (c *checker) coerce(e expr, w want) expr {
	switch t := typeOf(e); {
	case t == w.typ || !w.isRequired() || t == types.Invalid:
		return e
	case w.typ == types.Invalid:
		return invalid(locOf(e))
	case w.typ == types.Void:
		return c.withDefaultType(e)
	case !fits(t, w.typ):
		if base := c.toBase(e, w.typ); base != nil {
			return base
		}
		return c.mismatch(e, w)
	case t.Kind == types.Literal:
		return convert(c.resolveLiteral(e, w.typ.Lane()), w.typ)
	case t == types.Nil:
		return c.resolveLiteral(e, w.typ)
	}
	return convert(e, w.typ)
}

// convert returns an expression as another type, to which it can be changed with no check.
func convert(e expr, t *types.Type) expr {
	if typeOf(e) == t || isInvalid(e) {
		return e
	}
	if comparison, ok := e.(*binaryExpr); ok && comparison.typ == types.Bool && t == types.Double {
		comparison.typ = t // So that a chain of them stays one.
		return e
	}
	return &convertExpr{node: node{locOf(e), t}, operand: e}
}

// resolveLiteral gives a type to an expression whose value comes from literals, or from nil.
func (c *checker) resolveLiteral(e expr, t *types.Type) expr {
	switch old := typeOf(e); {
	case old == types.Never:
		return convert(e, t)
	case old.Kind != types.Literal && old != types.Nil:
		return e
	case old == types.Integer && !t.IsInteger():
		return convert(c.resolveLiteral(e, types.Int), t)
	}
	switch e.base().typ = t; e := e.(type) {
	case *numberExpr:
		c.checkRange(e, false)
	case *unaryExpr:
		if number, ok := e.operand.(*numberExpr); ok && e.operator == '-' {
			number.typ = t
			c.checkRange(number, true)
		} else {
			e.operand = c.resolveLiteral(e.operand, t)
		}
	case *binaryExpr:
		c.resolveLiteralChain(e, t)
	case *ifExpr:
		e.then, e.otherwise = c.resolveLiteral(e.then, t), c.resolveLiteral(e.otherwise, t)
	case *tryExpr:
		e.body, e.handler = c.resolveLiteral(e.body, t), c.resolveLiteral(e.handler, t)
	case *varExpr:
		e.body = c.resolveLiteral(e.body, t)
	case *blockExpr:
		last := &e.statements[len(e.statements)-1]
		*last = c.resolveLiteral(*last, t)
	}
	return e
}

func (c *checker) checkRange(e *numberExpr, isNegated bool) {
	if !e.typ.IsInteger() || e.fits(e.typ, isNegated) {
		return
	}
	sign := map[bool]string{true: "-"}[isNegated]
	c.errorf(e.loc, "expected %s, which cannot hold the number %s%s", e.typ, sign, abridge(e.String()))
}

// expr checks an expression. Its type may yet differ from the one that is wanted.
func (c *checker) expr(e expr, w want) expr {
	switch e := e.(type) {
	case *numberExpr:
		if e.typ = types.Number; w.typ == types.Double {
			e.typ = types.Double
		}
		return e
	case *binaryExpr:
		return c.chain(e)
	case *nameExpr:
		if v := e.name.variable; v != nil && v.function == c.current {
			e.variable, e.typ = v, v.typ
			return e
		}
		return c.noteFeatures(c.outerName(e, w))
	}
	return c.noteFeatures(c.otherExpr(e, w))
}

// noteFeatures keeps track of whether the program needs more than a classic one does.
func (c *checker) noteFeatures(e expr) expr {
	if t := typeOf(e); !isDoubleLike(t) {
		c.current.isTyped, c.usesHeap = true, c.usesHeap || t.HasOwners() && mayAllocate(e)
		c.usesVectors = c.usesVectors || t.Kind == types.Array && isComputed(e)
	}
	return e
}

// mayAllocate is false for what is static, or only passes on another expression's value.
func mayAllocate(e expr) bool {
	switch e := e.(type) {
	case *stringExpr, *nameExpr, *ifExpr:
		return false
	case *intrinsicExpr:
		return e.intrinsic != intrinsicView
	}
	return true
}

// isComputed reports whether an array may be the result of loops over others.
func isComputed(e expr) bool {
	switch e := e.(type) {
	case *binaryExpr, *convertExpr:
		return true
	case *unaryExpr:
		return e.operator != '*'
	case *intrinsicExpr:
		return e.intrinsic != intrinsicZeroedArray && e.intrinsic != intrinsicBareArray && e.intrinsic != intrinsicView
	}
	return false
}

func (c *checker) otherExpr(e expr, w want) expr {
	switch e := e.(type) {
	case *callExpr:
		return c.call(e, w)
	case *assignExpr:
		return c.assignment(e, w)
	case *ifExpr:
		return c.conditional(e, w)
	case *forExpr:
		return c.classicLoop(e)
	case *varExpr:
		return c.declaration(e, w)
	case *unaryExpr:
		return c.unary(e)
	case *stringExpr:
		e.typ = types.String
		return e
	case *fieldExpr:
		return c.field(e, c.value(e.whole))
	case *indexExpr:
		return c.index(e, w)
	case *listExpr:
		return c.list(e, w)
	case *literalExpr:
		return c.literal(e, w)
	case *blockExpr:
		return c.block(e, w)
	case *whileExpr:
		return c.whileLoop(e)
	case *rangeExpr:
		return c.rangeLoop(e)
	case *jumpExpr:
		return c.jump(e)
	case *tryExpr:
		return c.try(e, w)
	case *lambdaExpr:
		return c.lambda(e, w)
	case *checkedExpr:
		return e.inner
	case *pendingExpr:
		return c.expr(e.unchecked, w)
	case *lateExpr:
		return e.check()
	case *nativeExpr:
		return c.native(e)
	}
	return c.errorf(locOf(e), "expected a value, found a type")
}

// checked wraps an expression so that it can be a part of one that has yet to be checked.
func checked(e expr) expr { return &checkedExpr{node: *e.base(), inner: e} }

func writtenType(loc ir.Loc, t *types.Type) expr { return &checkedExpr{node: node{loc, t}} }

func zero(loc ir.Loc, t *types.Type) expr { return &constantExpr{node: node{loc, t}} }
