package frontend

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// rootOf returns whether a checked expression is a place, and the variable that it is a part of, if any.
func rootOf(e expr) (root *variable, isPlace bool) {
	switch e := e.(type) {
	case *nameExpr:
		return e.variable, true
	case *fieldExpr:
		return rootOf(e.whole)
	case *unaryExpr:
		return nil, e.operator == '*'
	case *indexExpr:
		whole := typeOf(e.whole)
		return nil, whole.Kind == types.Array && e.isElement()
	}
	return nil, false
}

// isElement reports whether a checked subscript picks one element, rather than a slice.
func (e *indexExpr) isElement() bool {
	whole := typeOf(e.whole)
	return whole.Kind == types.Vector || len(e.subscripts) == whole.Count && !isSpan(e.subscripts[whole.Count-1])
}

func isSpan(e expr) bool {
	_, ok := e.(*spanExpr)
	return ok
}

// laneOf returns e if it picks a lane of a vector, and else nil.
func laneOf(e expr) *indexExpr {
	if index, ok := e.(*indexExpr); ok && typeOf(index.whole).Kind == types.Vector {
		return index
	}
	return nil
}

func (c *checker) pointee(at node, pointer expr) expr {
	t := typeOf(pointer)
	if at.typ = t.Elem; t.Kind == types.Map {
		at.typ = t.Table
	}
	return &unaryExpr{node: at, operator: '*', operand: pointer, failure: c.failure(at.loc, "_nilError")}
}

// pointerTo returns a pointer to a checked place, or else to a copy of the value.
func (c *checker) pointerTo(at node, e expr) expr {
	if isInvalid(e) {
		return e
	}
	if c.isMapValue(e) || laneOf(e) != nil {
		return c.errorf(at.loc, "nothing can point to a lane of a vector or to a value in a map, though a map may hold pointers")
	}
	if root, _ := rootOf(e); root != nil {
		root.original().isAssigned, root.original().isAddressed = true, true
	}
	at.typ = c.limited(at.loc, c.universe.Pointer(typeOf(e)))
	return &unaryExpr{node: at, operator: '&', operand: e}
}

// field checks a field of a checked value. The library may also see the members of what refers to memory.
func (c *checker) field(e *fieldExpr, whole expr) expr {
	t := typeOf(whole)
	if e.name.isLibrary && t.Kind != types.Struct && kaleidoscope.MemberOf(t.IR(), e.name.text) >= 0 {
		e.whole, e.typ = whole, types.Address
		return e
	}
	if t.Kind == types.Pointer || t.Kind == types.Map && e.name.isLibrary {
		whole = c.pointee(e.node, whole)
	}
	if i := typeOf(whole).Field(e.name.text); i >= 0 {
		e.whole, e.typ = whole, typeOf(whole).Fields[i].Type
		return e
	}
	return c.noField(e, typeOf(whole), "field")
}

func (c *checker) noField(e *fieldExpr, t *types.Type, what string) expr {
	var known []string
	hint := ""
	if s := c.structs.declared[t]; s != nil {
		known = slices.Collect(maps.Keys(s.methods))
		for _, field := range t.Fields {
			known = append(known, field.Name)
		}
		if hint = suggest(e.name, known); s.methods[e.name.text] != nil {
			hint = "; to call the method, write " + e.name.text + "(...)"
		}
	} else if t == types.Invalid {
		return invalid(e.loc)
	} else if c.isCallable(e.loc, e.name) {
		hint = "; '" + e.name.text + "' is a function, so write " + e.name.text + "(x)"
	}
	return c.errorf(e.loc, "%s has no %s '%s'%s", t, what, abridge(e.name.text), hint)
}

// rowOf returns the type of what is left of an array or a string, once so many indices are given.
func (c *checker) rowOf(t *types.Type, indices int) *types.Type {
	switch {
	case indices == 0:
		return t
	case indices == t.Count:
		return t.Elem
	}
	return c.universe.Array(t.Elem, t.Count-indices)
}

// integer checks an index or a size, which may be of any integer type, and makes it an int.
func (c *checker) integer(e expr, what string) expr {
	if e == nil {
		return nil
	}
	if e = c.settle(c.expr(e, want{}), types.Int); !typeOf(e).IsInteger() {
		return c.expected(e, "an integer as "+what)
	}
	return convert(e, types.Int)
}

func (c *checker) index(e *indexExpr, w want) expr {
	if n, ok := e.whole.(*nameExpr); ok && c.variableCalled(n.loc, n.name) == nil && c.isCallable(n.loc, n.name) && n.name.declaration != nil && n.name.declaration.isGeneric() {
		return c.functionValue(n, e.subscripts, w)
	}
	return c.subscripted(e, c.value(e.whole))
}

func (c *checker) subscripted(e *indexExpr, whole expr) expr {
	t, rank := typeOf(whole), 1
	if e.whole = whole; t.Kind == types.Array {
		rank = t.Count
	}
	switch {
	case t.Kind != types.Array && t.Kind != types.Text && t.Kind != types.Vector && t.Kind != types.Map:
		return c.expected(whole, "an array, a string, a vector or a map to index")
	case len(e.subscripts) == 0 || len(e.subscripts) > rank:
		return c.errorf(e.loc, "%s takes %s, but is given %d", t, count(rank, "subscript"), len(e.subscripts))
	case (t.Kind == types.Map || t.Kind == types.Vector) && isSpan(e.subscripts[0]):
		return c.errorf(e.loc, "%s cannot be sliced", t)
	case t.Kind == types.Map:
		return c.libraryCall(e.loc, "_at", whole, c.as(e.subscripts[0], want{typ: t.Key}))
	}
	indices := 0
	for i, subscript := range e.subscripts {
		if span, ok := subscript.(*spanExpr); ok {
			span.low, span.high = c.integer(span.low, "a bound"), c.integer(span.high, "a bound")
			e.spanFailure = c.failure(e.loc, "_sliceError")
			continue
		}
		if indices++; indices <= i {
			return c.errorf(locOf(subscript), "an index cannot follow a range; to keep one column, write j..j+1")
		}
		e.subscripts[i] = c.integer(subscript, "an index")
		if n, ok := smallNumber(e.subscripts[i]); t.Kind != types.Vector || !ok {
			e.indexFailure = c.failure(e.loc, "_indexError")
		} else if n >= t.Count {
			return c.errorf(locOf(subscript), "%s has no lane %d", t, n)
		}
	}
	if e.typ = t.Elem; t.Kind != types.Vector {
		e.typ = c.rowOf(t, indices)
	}
	return e
}

func (c *checker) assignment(e *assignExpr, w want) expr {
	isGrowth := c.isSelfAppend(e)
	if index, ok := e.target.(*indexExpr); ok {
		whole := c.value(index.whole)
		if typeOf(whole).Kind == types.Map && len(index.subscripts) == 1 && !isSpan(index.subscripts[0]) {
			return c.mapAssignment(e, whole, index.subscripts[0])
		}
		e.target = c.subscripted(index, whole)
	} else {
		e.target = c.expr(e.target, want{typ: types.Invalid})
	}
	place, t := e.target, typeOf(e.target)
	if lane := laneOf(place); lane != nil {
		place = lane.whole
	}
	root, isPlace := rootOf(place)
	switch {
	case !isPlace:
		c.as(e.value, want{typ: types.Invalid})
		return c.notAssignable(place)
	case isGrowth && t.Kind == types.Array && t.Count == 1 && !mayLeadThroughItself(e.target):
		return c.growth(e.loc, "", e.target, e.value.(*callExpr).args[1:])
	case e.operator != 0:
		e.value = c.compound(e, checked(&currentExpr{node{locOf(e.target), t}}))
	}
	wanted := want{typ: t}
	if n, ok := e.target.(*nameExpr); ok {
		wanted.reason = n.variable
	}
	if e.value, e.typ = c.as(e.value, wanted), types.Void; w.typ == t || t == types.Double && w.typ != types.Void {
		e.typ = t
	}
	if root != nil {
		root.original().isAssigned = true
	}
	if root == nil || root.function == nil {
		c.noteStore(e, root == nil)
	} else if t.HasOwners() {
		c.assignments = append(c.assignments, e)
	}
	return e
}

func (c *checker) compound(e *assignExpr, current expr) expr {
	isUsers := c.names.isUsers[binary][e.operator] && !c.current.isLibrary
	return &binaryExpr{node: e.node, lhs: current, rhs: e.value, operator: e.operator, isUsers: isUsers, inTemplate: e.inTemplate}
}

func (c *checker) notAssignable(e expr) expr {
	switch index, isIndex := withoutFields(e).(*indexExpr); {
	case isInvalid(e):
		return e
	case isIndex && typeOf(index.whole) == types.String:
		return c.errorf(index.loc, "a string cannot be changed; bytes(s) gives an array that can")
	case isIndex:
		return c.errorf(index.loc, "a slice cannot be assigned; to change its elements, write copy(to, from)")
	case c.isMapValue(e):
		return c.errorf(locOf(e), "a part of a map's value cannot be assigned; assign all of it, or let the map hold pointers")
	}
	return c.errorf(locOf(e), "the left side of '=' must be a variable, a field or an element")
}

func withoutFields(e expr) expr {
	for field, ok := e.(*fieldExpr); ok; field, ok = e.(*fieldExpr) {
		e = field.whole
	}
	return e
}

// isMapValue reports whether a checked expression is a copy of what a map holds, or of a part of that.
func (c *checker) isMapValue(e expr) bool {
	call, ok := withoutFields(e).(*callExpr)
	return ok && call.function == nil && c.callOf(call.callee).declaration.name == c.library.intern("_at")
}

// noteStore notes an assignment to memory that other functions may see.
func (c *checker) noteStore(e *assignExpr, isOnHeap bool) {
	t := typeOf(e.target)
	if t.HasOwners() && !e.isInitial {
		c.current.detailed().overwrites = true
	}
	if isOnHeap && c.mayCycle(t) {
		e.suspect = c.use(c.helper(e.loc, "_suspect"))
	}
}

func (c *checker) mapAssignment(e *assignExpr, table, key expr) expr {
	if key = checked(c.as(key, want{typ: typeOf(table).Key})); e.operator == 0 {
		return c.expand(e.loc, want{}, "_put($0, $1, $2)", checked(table), key, e.value)
	}
	value := c.compound(e, c.template(e.loc, "_at(_table, _key)"))
	return c.expand(e.loc, want{}, "var _table = $0, _key = $1 in _put(_table, _key, $2)", checked(table), key, value)
}

// isSelfAppend reports whether an unchecked assignment is p = append(p, ...), where finding p has no effect.
func (c *checker) isSelfAppend(e *assignExpr) bool {
	call, ok := e.value.(*callExpr)
	return ok && e.operator == 0 && call.name != nil && call.name.text == "append" && len(call.args) > 1 &&
		call.name.declaration == nil && call.name.variable == nil && call.name.global == nil && isSameSimplePlace(e.target, call.args[0])
}

func isSameSimplePlace(a, b expr) bool {
	switch a := a.(type) {
	case *nameExpr:
		b, ok := b.(*nameExpr)
		return ok && a.name == b.name
	case *numberExpr:
		b, ok := b.(*numberExpr)
		return ok && a.literal == b.literal
	case *fieldExpr:
		b, ok := b.(*fieldExpr)
		return ok && a.name == b.name && isSameSimplePlace(a.whole, b.whole)
	case *unaryExpr:
		b, ok := b.(*unaryExpr)
		return ok && a.operator == '*' && b.operator == '*' && !a.isUsers && isSameSimplePlace(a.operand, b.operand)
	case *indexExpr:
		b, ok := b.(*indexExpr)
		return ok && isSameSimplePlace(a.whole, b.whole) && slices.EqualFunc(a.subscripts, b.subscripts, isSameSimplePlace)
	}
	return false
}

// mayLeadThroughItself reports whether a checked array is found by way of another of its type. If they were
// the same, it would not be found again once it had moved.
func mayLeadThroughItself(array expr) bool {
	for e := array; ; {
		switch step := e.(type) {
		case *fieldExpr:
			e = step.whole
		case *unaryExpr:
			e = step.operand
		case *indexExpr:
			e = step.whole
		case *callExpr: // A lookup in a map, which is all that a simple place can have.
			e = step.args[0]
		default:
			return false
		}
		if typeOf(e) == typeOf(array) {
			return true
		}
	}
}

// growth adds unchecked elements to an array where it stands. That is the checked one, or given a name, a copy of it, which is the result.
func (c *checker) growth(loc ir.Loc, copied string, array expr, elements []expr) expr {
	var text strings.Builder
	holes, place := []expr{checked(array)}, "$0"
	if text.WriteString("{"); copied != "" {
		place = copied
		text.WriteString("var " + copied + " = $0;")
	}
	for i, element := range elements {
		holes = append(holes, checked(c.as(element, want{typ: typeOf(array).Elem})))
		text.WriteString("var _element" + strconv.Itoa(i) + " = $" + strconv.Itoa(i+1) + ";")
	}
	room := strconv.Itoa(len(elements))
	text.WriteString("if !_hasRoom(" + place + ", " + room + ") then " + place + " = _grown(" + place + ", " + room + ");")
	for i := range elements {
		text.WriteString("_putAfter(" + place + ", _element" + strconv.Itoa(i) + "); (" + place + ").size0 += 1;")
	}
	return c.expand(loc, want{}, text.String()+copied+"}", holes...)
}
