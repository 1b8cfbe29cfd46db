package frontend

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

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
