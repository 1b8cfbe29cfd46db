package frontend

import (
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// A cost says how far an argument is from its parameter. Overloads are chosen by the sum.
type cost int

const (
	exact      cost = 0
	adjusting  cost = 1
	converting cost = 16
	narrowing  cost = 1 << 12 // It may throw.
	impossible cost = 1 << 24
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
	if _, isList := e.(*listExpr); isList || c.patience(e) == patienceOfFunctions {
		return e
	}
	address, ok := e.(*unaryExpr)
	if !ok || address.operator != '&' || address.isUsers {
		return checked(c.expr(e, want{}))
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
	if t.Kind == foreign.Pointer && t.Elem.Kind == foreign.Func {
		what = "a function"
	} else if t.Kind == foreign.Reference && !isCopiedReference(t) && x.rawType(x.loc, t.Elem) != types.Address {
		what = "a variable of type " + x.stored(x.loc, t.Elem).String()
	} else if t.Kind == foreign.Pointer && !isCString(t) && !x.stored(x.loc, t.Elem).IsHandle && !isAddress(t.Elem) {
		what += " or [" + x.stored(x.loc, t.Elem).String() + "]"
	}
	if what += " for C's " + t.Spelling; param.Name != "" {
		what += " " + param.Name
	}
	x.expected(x.settled(x.expr(arg, want{})), what)
}

// passing returns how a prepared argument goes to a parameter, or nil if it cannot.
func (c *checker) passing(arg expr, t *foreign.Type) (passing, cost) {
	switch {
	case scalarOf(t) != nil:
		return c.passingScalar(arg, scalarOf(t))
	case isStdString(t), t.Kind == foreign.Reference && isStdString(t.Elem) && (t.IsConst || t.IsMoved):
		if typeOf(arg) == types.String {
			return func(x *nativeCall) string { return x.passStdString(arg, t) }, converting
		}
	case t.Kind == foreign.Pointer:
		return c.passingPointer(arg, t)
	}
	if t.Kind == foreign.Reference {
		return c.passingReference(arg, t)
	}
	return c.passingRecord(arg, t)
}

func (c *checker) passingScalar(arg expr, to *types.Type) (passing, cost) {
	plainly := func(x *nativeCall) string { return x.bindAs(arg, to) }
	switch from := typeOf(arg); {
	case from == to, from == types.Never:
		return plainly, exact
	case from == nil, to == types.Bool:
	case from.Kind == types.Literal && isWrittenWhole(inner(arg)): // As in C++, 1 is rather an int, and 1.0 a double.
		return plainly, cost(slices.Index([]*types.Type{types.I32, types.Int, types.U32, types.U64, types.I16, types.U16, types.I8, types.U8, types.Double, types.Float}, to))
	case from.Kind == types.Literal && to == types.Double:
		return plainly, exact
	case from.Kind == types.Literal && to == types.Float:
		return plainly, adjusting
	case from.IsInteger() && to.IsInteger():
		checking := func(x *nativeCall) string { return x.bind("_narrow[%s](%s)", x.typ(to), x.hole(arg)) }
		if from.Bits < to.Bits && (from.Kind == types.Unsigned || to.Kind == types.Signed) {
			return checking, converting + cost(to.Bits/8)
		}
		return checking, narrowing - cost(to.Bits/8) + 8
	case from == types.Float && to == types.Double:
		return func(x *nativeCall) string { return x.bind("double(%s)", x.hole(arg)) }, converting
	}
	return nil, impossible
}

// isWrittenWhole reports whether a checked expression of literals has no point in any of them.
func isWrittenWhole(e expr) bool {
	for {
		switch part := e.(type) {
		case *numberExpr:
			return !part.hasPoint
		case *unaryExpr:
			e = part.operand
		case *ifExpr:
			return isWrittenWhole(part.then) && isWrittenWhole(part.otherwise)
		case *binaryExpr:
			if e = part.lhs; part.operator == '/' || !isWrittenWhole(part.rhs) {
				return false
			}
		default:
			return typeOf(e) == types.Integer
		}
	}
}

// bindAs is bind for a prepared argument that can be of some type.
func (x *nativeCall) bindAs(arg expr, t *types.Type) string {
	if arg = x.as(arg, want{typ: t}); isInvalid(arg) {
		return ""
	}
	return x.bind("%s", x.hole(checked(arg)))
}

// lend adds a variable for a pointer or an array, and returns the text of its address.
func (x *nativeCall) lend(arg expr) string {
	if isInvalid(arg) {
		return ""
	} else if x.isKept && isFleeting(inner(arg)) {
		x.errorf(locOf(arg), "a pointer of C's keeps nothing alive, so this would be freed at once; hold it in a variable for as long as it is needed")
		return ""
	}
	x.lenders = append(x.lenders, x.bind("%s", x.hole(arg)))
	return x.lenders[len(x.lenders)-1] + ".address"
}

// isFleeting reports whether a checked pointer or array may be the only one to its block.
func isFleeting(e expr) bool {
	switch e := e.(type) {
	case *nameExpr, *memberExpr, *constantExpr:
		return false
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
	}
	return x.lend(checked(x.libraryCall(x.loc, "_toC", inner(arg))))
}

func (x *nativeCall) passStdString(arg expr, t *foreign.Type) string {
	if t.Kind == foreign.Reference {
		t = t.Elem
	}
	return x.newStdString(t, x.bind("%s", x.hole(arg))) + ".address"
}

func (c *checker) passingPointer(arg expr, t *foreign.Type) (passing, cost) {
	from, to := typeOf(arg), t.Elem
	m, isMember := inner(arg).(*memberExpr)
	_, isList := arg.(*listExpr)
	switch {
	case from == types.Nil:
		return func(*nativeCall) string { return "address(0)" }, exact
	case to.Kind == foreign.Func && (from == nil && !isList || from != nil && from.Kind == types.Function):
		return func(x *nativeCall) string { return x.passFunction(arg, to) }, exact
	case isList && isAddress(to):
		return func(x *nativeCall) string {
			return x.passPointers(checked(c.as(arg, want{typ: c.universe.Array(c.valueOrText(x, to), 1)})), to)
		}, exact
	case isList && !c.stored(locOf(arg), to).IsHandle:
		return func(x *nativeCall) string {
			return x.lend(checked(c.as(arg, want{typ: c.universe.Array(c.stored(x.loc, to), 1)})))
		}, exact
	case from == nil:
		return nil, impossible
	case isMember && m.Type.Kind == foreign.Array && from.Kind != types.Pointer: // It is not a copy that C is given.
		return c.passingPointer(checked(c.pointerToMember(m.node, m, true)), t)
	case from == types.String && t.IsConst && (to.IsChar || to.Kind == foreign.Void || to.Size == 1 && scalarOf(to) == types.U8):
		return func(x *nativeCall) string { return x.passText(arg) }, exact
	case from.Kind == types.Pointer && from.Elem == types.String && isStdString(to):
		return func(x *nativeCall) string { return x.passStringVariable(arg, to) }, converting
	case from.Kind != types.Pointer && (from.Kind != types.Array || from.Count > 1):
		return nil, impossible
	case from.Elem.HasOwners():
		return c.passingIndirect(arg, to)
	}
	path, more := c.reaching(from, to)
	if t.IsConst { // So a method that is not const wins over its twin.
		more += adjusting
	}
	if more >= impossible {
		return nil, impossible
	}
	return func(x *nativeCall) string {
		if address := x.lend(arg); address != "" {
			return x.upcast(address, path)
		}
		return ""
	}, more
}

// valueOrText is valueType, but a string for any pointer to char, as the elements of an argv are.
func (c *checker) valueOrText(x *nativeCall, t *foreign.Type) *types.Type {
	if t.Elem.IsChar {
		return types.String
	}
	return c.valueType(x.loc, t)
}

// reaching returns the way from what a pointer or an array leads to, to a native type.
func (c *checker) reaching(from *types.Type, to *foreign.Type) ([]foreign.Base, cost) {
	r, scalar := c.natives.records[from.Elem], scalarOf(to)
	switch {
	case scalar == from.Elem, from.Elem == c.stored(c.current.loc, to):
		return nil, exact
	case to.Kind == foreign.Void, r != nil && r.Type == voidType:
		return nil, 4 * converting
	case to.Size == 1 && scalar != nil && scalar.IsInteger() && (from.Elem == types.U8 || from.Elem == types.I8):
		return nil, converting
	case to.Kind == foreign.Array && from.Kind == types.Array:
		return c.reaching(from, to.Elem)
	case r != nil:
		if paths := basePaths(r.Type, to); len(paths) == 1 && (from.Kind == types.Pointer || len(paths[0]) == 0) {
			return paths[0], 2 * adjusting * cost(len(paths[0]))
		}
	}
	return nil, impossible
}

// passingIndirect is for a pointer to pointers, which are smaller in C and so are copied.
func (c *checker) passingIndirect(arg expr, to *foreign.Type) (passing, cost) {
	from := typeOf(arg)
	if to.Kind != foreign.Pointer {
		return nil, impossible
	}
	isText := from.Kind == types.Array && from.Elem == types.String && to.Elem.IsChar
	if !isText && (from.Elem.Kind != types.Pointer || from.Elem.Elem.HasOwners()) {
		return nil, impossible
	} else if !isText && to.Elem.Kind != foreign.Void && from.Elem.Elem != c.stored(locOf(arg), to.Elem) {
		return nil, impossible
	}
	return func(x *nativeCall) string { return x.passPointers(arg, to) }, exact
}

func (x *nativeCall) passPointers(arg expr, to *foreign.Type) string {
	if isInvalid(arg) {
		return ""
	} else if x.isKept {
		x.errorf(locOf(arg), "C can only be lent pointers to pointers for a call, as %s is smaller than Kaleidoscope's", to.Spelling)
		return ""
	}
	pointers := x.bind("%s", x.hole(arg))
	switch t := typeOf(arg); {
	case t.Elem == types.String:
		return x.bind("_addressesOf(%s)", x.bind("_startsOf(%s)", pointers)) + ".address"
	case t.Kind == types.Pointer:
		pointers = x.bind("_justOne(%s)", pointers)
	}
	addresses := x.bind("_addressesOf(%s)", pointers)
	x.after = append(x.after, "_takeAddresses("+pointers+", "+addresses+");")
	return "(if " + pointers + ".address == 0 then 0 else " + addresses + ".address)"
}

// passStringVariable gives a std::string that the callee may change.
func (x *nativeCall) passStringVariable(pointer expr, t *foreign.Type) string {
	variable := x.bind("%s", x.hole(pointer))
	object := x.newStdString(t, x.bind("*%s", variable))
	x.after = append(x.after, "*"+variable+" = _stringFromCPlusPlus("+object+".address);")
	return object + ".address"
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
	case (t.IsConst || t.IsMoved) && c.rawType(at.loc, t.Elem) != types.Address && (!isPlace || from != c.stored(at.loc, t.Elem)):
		if how, less := c.passing(arg, t.Elem); how != nil {
			return func(x *nativeCall) string { return x.passCopy(how(x)) }, less + adjusting
		}
		fallthrough
	default:
		if from == nil || from.Kind < types.Boolean || !isPlace && !isMember && !t.IsConst {
			return nil, impossible
		}
		from, point = c.universe.Pointer(from), func(*nativeCall) expr { return c.pointerToAny(at, inner(arg)) }
		if isMember {
			point = func(*nativeCall) expr { return c.pointerToMember(at, m, true) }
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
	stored := c.stored(locOf(arg), t)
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
	if m, ok := e.(*memberExpr); ok && m.Type.Kind == foreign.Array && m.typ.Kind == types.Array {
		e = x.pointerToMember(m.node, m, true)
	} else if typeOf(e).Kind == types.Literal && isWrittenWhole(e) {
		e = x.settle(e, types.Int) // Each takes a word, of which an int is the first half.
	} else if typeOf(e) != types.Nil {
		e = x.settled(e)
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
