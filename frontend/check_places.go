package frontend

import (
	"maps"
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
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
	if m, ok := e.(*memberExpr); ok {
		return c.pointerToMember(at, m, false)
	} else if c.isMapValue(e) || laneOf(e) != nil {
		return c.errorf(at.loc, "nothing can point to a lane of a vector or to a value in a map, though a map may hold pointers")
	}
	return c.pointerToAny(at, e)
}

// pointerToAny is pointerTo where a copy would surprise no one.
func (c *checker) pointerToAny(at node, e expr) expr {
	if isInvalid(e) {
		return e
	} else if root, _ := rootOf(e); root != nil {
		root.original().isAssigned, root.original().isAddressed = true, true
	}
	at.typ = c.limited(at.loc, c.universe.Pointer(typeOf(e)))
	return c.noteFeatures(&unaryExpr{node: at, operator: '&', operand: e})
}

// field checks a field of a checked value. The library may also see the members of what refers to memory.
func (c *checker) field(e *fieldExpr, whole expr) expr {
	t := typeOf(whole)
	if e.name.isLibrary && t.Kind != types.Struct && kaleidoscope.MemberOf(t.IR(), e.name.text) >= 0 {
		e.whole, e.typ = whole, types.Address
		return e
	}
	if member := c.nativeField(e, whole); member != nil {
		return member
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
		if r := c.natives.records[t]; r != nil {
			known = append(slices.Collect(maps.Keys(s.methods)), r.names()...)
		}
		if hint = suggest(e.name, known); s.methods[e.name.text] != nil {
			hint = "; to call the method, write " + e.name.text + "(...)"
		}
	} else if t == types.Invalid {
		return invalid(e.loc)
	} else if advice := hintsForOtherLanguages[e.name.text]; advice != "" && t.Kind == types.Array {
		hint = "; " + advice
	} else if c.isCallable(e.loc, e.name) {
		hint = "; '" + e.name.text + "' is a function, so write " + e.name.text + "(x)"
	}
	return c.errorf(e.loc, "%s has no %s '%s'%s", t, what, abridge(e.name.text), hint)
}

// rowOf returns the type of what is left of an array or a string, once so many indices are given.
func (c *checker) rowOf(t *types.Type, indices int) *types.Type {
	switch indices {
	case 0:
		return t
	case t.Count:
		return t.Elem
	}
	return c.universe.Array(t.Elem, t.Count-indices)
}

// integer checks an index or a size, which may be of any integer type, and makes it an int.
func (c *checker) integer(e expr, what string) expr {
	if e == nil {
		return nil
	}
	if e = c.resolveLiteral(c.expr(e, want{}), types.Int); !typeOf(e).IsInteger() {
		if n, ok := e.(*nameExpr); ok && n.typ == types.Double && n.variable.annotation == nil {
			what += " (declare it as '" + n.name.text + ": int')"
		}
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
	if element := c.nativeElement(e, whole); element != nil {
		return element
	}
	t, rank := typeOf(whole), 1
	if e.whole = whole; t.Kind == types.Array {
		rank = t.Count
	}
	switch {
	case t.Kind != types.Array && t.Kind != types.Text && t.Kind != types.Vector && t.Kind != types.Map:
		return c.expected(whole, "an array, a string, a vector or a map to index")
	case len(e.subscripts) == 0 || len(e.subscripts) > rank:
		return c.errorf(e.loc, "%s takes %s, but is given %d", t, plural(rank, "subscript"), len(e.subscripts))
	case (t.Kind == types.Map || t.Kind == types.Vector) && isSpan(e.subscripts[0]):
		return c.errorf(e.loc, "%s cannot be sliced", t)
	case t.Kind == types.Map:
		return c.libraryCall(e.loc, "_at", whole, c.checkAs(e.subscripts[0], want{typ: t.Key}))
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
