package frontend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

func (c *checker) assignment(e *assignExpr, w want) expr {
	appended, kept := c.selfAppend(e)
	if index, ok := e.target.(*indexExpr); ok {
		whole := c.value(index.whole)
		if typeOf(whole).Kind == types.Map && len(index.subscripts) == 1 && !isSpan(index.subscripts[0]) {
			return c.mapAssignment(e, whole, index.subscripts[0], w)
		}
		e.target = c.subscripted(index, whole)
	} else {
		e.target = c.expr(e.target, want{typ: types.Invalid})
	}
	if m, ok := e.target.(*memberExpr); ok {
		return c.memberAssignment(e, m, w)
	}
	place, t := e.target, typeOf(e.target)
	if element, ok := withoutFields(place).(*indexExpr); ok {
		c.refuseLostChange(element)
	}
	if lane := laneOf(place); lane != nil {
		place = lane.whole
	}
	root, isPlace := rootOf(place)
	c.warnOfLostStore(e, root)
	switch {
	case !isPlace:
		c.checkAs(e.value, want{typ: types.Invalid})
		return c.notAssignable(place)
	case appended != nil && t.Kind == types.Array && t.Count == 1 && !mayLeadThroughItself(e.target):
		return c.growth(e.loc, growth{array: e.target, kept: kept, elements: appended, hasValue: w.takesAssigned(t)})
	case e.operator != 0:
		e.value = c.compound(e, checked(&currentExpr{node{locOf(e.target), t}}))
	}
	wanted := want{typ: t}
	if n, ok := e.target.(*nameExpr); ok {
		wanted.reason = n.variable
	}
	if e.value, e.typ = c.checkAs(e.value, wanted), types.Void; w.takesAssigned(t) {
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

// takesAssigned reports whether a context uses the value of an assignment. One that only ends a function with no result type does not, unless that is a double.
func (w want) takesAssigned(t *types.Type) bool {
	f, isResult := w.reason.(*function)
	isOptional := w.typ == anyType || isResult && f.resultAnnotation == nil && w.typ == types.Double
	return w.typ != types.Void && (t == types.Double || !isOptional)
}

func (c *checker) compound(e *assignExpr, current expr) expr {
	isUsers := c.names.isUserDefined[binary][e.operator] && !c.current.isLibrary
	return &binaryExpr{node: e.node, lhs: current, rhs: e.value, operator: e.operator, isUserDefined: isUsers, inTemplate: e.inTemplate}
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

func (c *checker) mapAssignment(e *assignExpr, table, key expr, w want) expr {
	t, value, result := typeOf(table), e.value, "}"
	if key = checked(c.checkAs(key, want{typ: t.Key})); e.operator != 0 {
		value = c.compound(e, c.template(e.loc, "_at(_table, _key)"))
	}
	if w.takesAssigned(t.Elem) {
		result = "; _value }"
	}
	const text = "{ var _table = $0, _key = $1, _value: $2 = $3; _put(_table, _key, _value)"
	return c.expand(e.loc, want{}, text+result, checked(table), key, writtenType(e.loc, t.Elem), value)
}

// selfAppend returns the parts of an unchecked p = append(p, ...) or p = append(p[kept], ...), if finding p has no effect.
func (c *checker) selfAppend(e *assignExpr) (elements []expr, kept *spanExpr) {
	call, ok := e.value.(*callExpr)
	if !ok || e.operator != 0 || !isAppend(call) || len(call.args) < 2 {
		return nil, nil
	}
	array := call.args[0]
	if slice, ok := array.(*indexExpr); ok && len(slice.subscripts) == 1 && isSpan(slice.subscripts[0]) {
		array, kept = slice.whole, slice.subscripts[0].(*spanExpr)
	}
	if !isSameSimplePlace(e.target, array) {
		return nil, nil
	}
	return call.args[1:], kept
}

// isAppend reports whether an unchecked call is of the built-in append.
func isAppend(call *callExpr) bool {
	n := call.name
	return n != nil && n.text == "append" && n.declaration == nil && n.variable == nil && n.global == nil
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
		return ok && a.operator == '*' && b.operator == '*' && !a.isUserDefined && isSameSimplePlace(a.operand, b.operand)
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

// A growth adds unchecked elements to a checked array where it stands, or else to a copy of it.
type growth struct {
	array            expr
	kept             *spanExpr // What the array is first cut down to, if anything.
	elements         []expr
	isCopy, hasValue bool
}

func (c *checker) growth(loc ir.Loc, g growth) expr {
	var text strings.Builder
	holes, place := []expr{checked(g.array)}, "$0"
	bind := func(e expr) (name string) {
		if e != nil {
			name = "_operand" + strconv.Itoa(len(holes))
			fmt.Fprintf(&text, "var %s = $%d;", name, len(holes))
			holes = append(holes, checked(e))
		}
		return name
	}
	if g.isCopy {
		place = bind(g.array)
	}
	var cut string
	if g.kept != nil {
		cut = "$0 = $0[" + bind(c.integer(g.kept.low, "a bound")) + ".." + bind(c.integer(g.kept.high, "a bound")) + "];"
	}
	elements := make([]string, len(g.elements))
	for i, element := range g.elements {
		elements[i] = bind(c.checkAs(element, want{typ: typeOf(g.array).Elem}))
	}
	fmt.Fprintf(&text, "%s if !_hasRoom(%[2]s, %[3]d) then %[2]s = _grown(%[2]s, %[3]d);", cut, place, len(elements))
	for _, element := range elements {
		fmt.Fprintf(&text, "_putAfter(%[1]s, %[2]s); (%[1]s).size0 += 1;", place, element)
	}
	if !g.hasValue {
		return c.expand(loc, discarded, "{"+text.String()+"}", holes...)
	}
	return c.expand(loc, want{}, "{"+text.String()+place+"}", holes...)
}
