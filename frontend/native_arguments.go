package frontend

import (
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// A passing adds what gives an argument to a parameter, and returns the text of the raw value. That is "" after an error.
type passing func(x *nativeCall) string

func (c *checker) nativeArguments(e *callExpr) {
	for i, arg := range e.args {
		e.args[i] = c.nativeArgument(arg)
	}
}

// nativeArgument checks one, unless it needs a type from its parameter.
func (c *checker) nativeArgument(e expr) expr {
	if _, isList := e.(*listExpr); isList || c.inferenceRound(e) == functionsRound {
		return e
	}
	address, ok := e.(*unaryExpr)
	if !ok || address.operator != '&' || address.isUserDefined {
		spelled := c.spellingOf(e)
		e = c.expr(e, want{})
		return &checkedExpr{*e.base(), e, spelled}
	}
	operand := c.value(address.operand)
	if m, ok := operand.(*memberExpr); ok {
		return checked(c.pointerToMember(address.node, m, true))
	}
	return checked(c.pointerTo(address.node, operand))
}

// inner returns what a prepared argument is, if it is checked.
func inner(arg expr) expr {
	if e, ok := arg.(*checkedExpr); ok {
		return e.inner
	}
	return arg
}

// pass adds an argument, and reports whether it suits its parameter.
func (x *nativeCall) pass(arg expr, param foreign.Param) bool {
	how, _ := x.passing(arg, param.Type)
	if how == nil {
		x.mispassed(arg, param)
		return false
	}
	x.args = append(x.args, how(x))
	return x.args[len(x.args)-1] != ""
}

func (x *nativeCall) mispassed(arg expr, param foreign.Param) {
	t, what := param.Type, x.valueType(x.loc, param.Type).String()
	switch {
	case t.Kind == foreign.Pointer && t.Elem.Kind == foreign.Func:
		what = "a function"
	case t.Kind == foreign.Reference && !isCopiedReference(t) && (isConverted(t.Elem) || x.rawType(x.loc, t.Elem) != types.Address):
		what = "a variable of type " + x.valueType(x.loc, t.Elem).String()
	case t.Kind == foreign.Pointer && t.Elem.Kind == foreign.Pointer:
		what = "&p, where p is of type " + x.pointerToNative(x.loc, t.Elem.Elem).String() + ","
	case t.Kind == foreign.Pointer && !isCString(t) && !x.storedType(x.loc, t.Elem).IsHandle:
		what += " or [" + x.storedType(x.loc, t.Elem).String() + "]"
	}
	if what += " for C's " + t.Spelling; param.Name != "" {
		what += " " + param.Name
	}
	if arg = x.expr(arg, want{}); typeOf(arg) != types.Nil {
		arg = x.withDefaultType(arg)
	}
	if typeOf(arg).String() == x.valueType(x.loc, t).String() {
		what = "the library's own " + what
	}
	x.expected(arg, what)
}

// passing returns how a prepared argument goes to a parameter, or nil if it cannot.
func (c *checker) passing(arg expr, t *foreign.Type) (passing, cost) {
	switch how, least := c.passingStandard(arg, t); {
	case how != nil:
		return how, least
	case scalarOf(t) != nil:
		return c.passingScalar(arg, t)
	case t.Kind == foreign.Pointer:
		return c.passingPointer(arg, t)
	case t.Kind == foreign.Reference:
		return c.passingReference(arg, t)
	}
	return c.passingRecord(arg, t)
}

// bindAs is bind for a prepared argument that can be of some type.
func (x *nativeCall) bindAs(arg expr, t *types.Type) string {
	if arg = x.checkAs(arg, want{typ: t}); isInvalid(arg) {
		return ""
	}
	return x.bind("%s", x.hole(checked(arg)))
}

// lend adds a variable for a pointer or an array, and returns the text of its address.
func (x *nativeCall) lend(arg expr) string {
	switch {
	case isInvalid(arg):
		return ""
	case !isFleeting(inner(arg)):
		x.lasting++
	case x.isKept:
		x.errorf(locOf(arg), "a pointer of C's keeps nothing alive, so this would be freed at once; hold it in a variable for as long as it is needed")
		return ""
	}
	x.lenders = append(x.lenders, x.bind("%s", x.hole(arg)))
	return x.lenders[len(x.lenders)-1] + ".address"
}

// isFleeting reports whether a checked pointer or array may be the only one to its block.
func isFleeting(e expr) bool {
	switch e := e.(type) {
	case *nameExpr, *constantExpr:
		return false
	case *memberExpr: // Only a pointer of C's leads out of what holds it.
		return !isAddress(e.Type) && isFleeting(e.pointer)
	case *blockExpr:
		return !e.isLasting
	case *fieldExpr:
		return isFleeting(e.whole)
	case *indexExpr:
		return isFleeting(e.whole)
	case *unaryExpr:
		return isFleeting(e.operand)
	}
	return true
}

func (x *nativeCall) passText(arg expr) string {
	if _, isLiteral := inner(arg).(*stringExpr); isLiteral { // It ends in a zero, and lasts for good.
		return x.bind("%s", x.hole(arg)) + ".address"
	} else if x.isKept {
		x.errorf(locOf(arg), "C can only keep a string that is a literal; give it a [u8] that ends in a zero, and hold that in a variable for as long as it is needed")
		return ""
	}
	return x.lend(checked(x.libraryCall(x.loc, "_toC", inner(arg))))
}

// passingReference takes a pointer that is not nil, or else points to the argument.
func (c *checker) passingReference(arg expr, t *foreign.Type) (passing, cost) {
	asPointer, more := *t, exact
	if asPointer.Kind = foreign.Pointer; t.IsMoved {
		more = converting
	}
	from, at := typeOf(arg), node{loc: locOf(arg)}
	_, isPlace := rootOf(inner(arg))
	m, isMember := inner(arg).(*memberExpr)
	var point func(x *nativeCall) expr
	switch {
	case from != nil && from.Kind == types.Pointer && !isAddress(t.Elem):
		point = func(*nativeCall) expr { return c.pointerToAny(at, c.pointee(at, c.expr(arg, want{}))) }
	case (t.IsConst || t.IsMoved) && c.rawType(at.loc, t.Elem) != types.Address && (!isPlace || from != c.storedType(at.loc, t.Elem)):
		if how, less := c.passing(arg, t.Elem); how != nil {
			return func(x *nativeCall) string { return x.passCopy(how(x)) }, less + adjusting
		}
		fallthrough
	default:
		if from == nil || from.Kind < types.Boolean || !t.IsConst && !isPlace && (!isMember || m.IsConst) {
			return nil, impossible
		}
		from, point = c.universe.Pointer(from), func(*nativeCall) expr { return c.pointerToAny(at, inner(arg)) }
		if isMember && m.Type.Kind != foreign.Reference {
			from, point = c.typeOfPointerTo(m), func(*nativeCall) expr { return c.pointerToMember(at, m, true) }
		} else if isMember && !t.IsConst { // What a reference to const leads to is read as a copy.
			return nil, impossible
		}
	}
	if how, less := c.passingPointer(&pendingExpr{node: node{at.loc, from}}, &asPointer); how != nil {
		return func(x *nativeCall) string {
			if pointer := point(x); !isInvalid(pointer) {
				how, _ = c.passingPointer(checked(pointer), &asPointer)
				return how(x)
			}
			return ""
		}, less + more
	}
	return nil, impossible
}

func (x *nativeCall) passCopy(variable string) string {
	if variable == "" {
		return ""
	}
	x.lenders = append(x.lenders, x.bind("&{%s}", variable))
	return x.lenders[len(x.lenders)-1] + ".address"
}

// passingRecord gives a value as it is, and a handle by its address: that of a copy, unless the call will make one.
func (c *checker) passingRecord(arg expr, t *foreign.Type) (passing, cost) {
	stored := c.storedType(locOf(arg), t)
	block, _ := inner(arg).(*blockExpr)
	switch from := typeOf(arg); {
	case !stored.IsHandle && from == stored:
		return func(x *nativeCall) string { return x.bindAs(arg, stored) }, exact
	case !stored.IsHandle || from == nil || from.Kind != types.Pointer:
	case from.Elem == stored && block != nil && block.makesObject: // As in C++, that is the parameter itself.
		return func(x *nativeCall) string { return x.lend(arg) }, exact
	case t.IsTrivial:
		return c.passingReference(arg, &foreign.Type{Kind: foreign.Reference, Elem: t})
	default:
		if _, more := c.reaching(from, t); more < converting {
			return func(x *nativeCall) string { return x.lend(checked(c.copyOf(inner(arg), t))) }, more + adjusting
		}
	}
	return nil, impossible
}

// passVariadic adds an argument that has no parameter, as C promotes it.
func (x *nativeCall) passVariadic(arg expr) bool {
	e, raw := x.expr(arg, want{}), ""
	if m, ok := e.(*memberExpr); ok && m.Type.Kind == foreign.Array {
		e = x.pointerToMember(m.node, m, true)
	} else if typeOf(e).Kind == types.Literal && isWrittenWhole(e) {
		e = x.resolveLiteral(e, types.Int) // Each takes a word, of which an int is the first half.
	} else if typeOf(e) != types.Nil {
		e = x.withDefaultType(e)
	}
	switch t := typeOf(e); {
	case t == types.Nil:
		raw = "address(0)"
	case t == types.String:
		raw = x.passText(checked(e))
	case t.IsScalar():
		raw = x.bind("%s(%s)", map[bool]string{true: "double", false: "int"}[t.Kind == types.Floating], x.hole(checked(e)))
	case (t.Kind == types.Pointer || t.Kind == types.Array && t.Count == 1) && !t.Elem.HasOwners():
		raw = x.lend(checked(e))
	default:
		x.expected(e, "a number, a string, a pointer or an array as a variadic argument")
	}
	x.args = append(x.args, raw)
	return raw != ""
}
