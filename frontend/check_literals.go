package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
)

// list checks [a, b, c], which has rows if an array of a higher rank is wanted.
func (c *checker) list(e *listExpr, w want) expr {
	if w.isRequired() && w.typ.Kind == types.Array {
		return c.arrayLiteral(e.node, w.typ, e.items)
	} else if len(e.items) == 0 {
		return c.errorf(e.loc, "nothing here says what this array holds; write its type, as in [int]{}")
	}
	first, t := 0, types.Never
	for i, item := range e.items {
		hint := want{}
		if _, isList := item.(*listExpr); isList && t.Kind == types.Array {
			hint.typ = t
		}
		if e.items[i] = c.expr(item, hint); isInvalid(e.items[i]) {
			return e.items[i]
		}
		if both := common(t, typeOf(e.items[i])); both != nil && both != t {
			first, t = i, both
		}
	}
	if t.Kind < types.Boolean {
		e.items[first] = c.asValue(e.items[first])
		t = typeOf(e.items[first])
	}
	for i, item := range e.items {
		e.items[i] = c.coerce(item, want{t, peer{e.items[first], "another element"}})
	}
	if t == types.Invalid {
		return invalid(e.loc)
	}
	e.typ, e.sizes = c.limited(e.loc, c.universe.Array(t, 1)), []int{len(e.items)}
	return c.tabled(e)
}

func (c *checker) arrayLiteral(at node, t *types.Type, rows []expr) expr {
	e := &listExpr{node: node{at.loc, t}}
	var add func(at node, items []expr, depth int)
	add = func(at node, items []expr, depth int) {
		if depth == len(e.sizes) {
			e.sizes = append(e.sizes, len(items))
		} else if len(items) != e.sizes[depth] {
			c.errorf(at.loc, "this row has %s, but the first has %d", plural(len(items), "element"), e.sizes[depth])
		}
		for _, item := range items {
			list, isList := item.(*listExpr)
			switch braces, isBraces := item.(*literalExpr); {
			case depth == t.Count-1:
				e.items = append(e.items, c.checkAs(item, want{typ: t.Elem}))
			case isList:
				add(list.node, list.items, depth+1)
			case isBraces && braces.annotation == nil && c.hasNoKeys(braces):
				add(braces.node, braces.values, depth+1)
			default:
				c.errorf(locOf(item), "expected a row of %s, in brackets", t)
			}
		}
	}
	add(at, rows, 0)
	e.sizes = append(e.sizes, make([]int, t.Count-len(e.sizes))...)
	return c.tabled(e)
}

func (c *checker) hasNoKeys(e *literalExpr) bool {
	i := slices.IndexFunc(e.keys, func(key expr) bool { return key != nil })
	if i >= 0 {
		c.errorf(locOf(e.keys[i]), "only the elements of a struct or a map have keys")
	}
	return i < 0
}

func (c *checker) literal(e *literalExpr, w want) expr {
	if e.annotation != nil {
		w.typ = c.resolvePointee(e.annotation)
	}
	r := c.natives.records[w.typ]
	switch e.typ = w.typ; {
	case w.typ == types.Invalid:
	case !w.isRequired():
		c.errorf(e.loc, "nothing here says what these braces make; put a type in front of them")
	case r != nil && (r.isHandle() || r.hasFiller):
		return c.nativeLiteral(e, r)
	case e.typ.Kind == types.Struct:
		return c.structLiteral(e)
	case e.typ.Kind == types.Pointer && e.annotation == nil && e.typ.Elem.IsHandle:
		return c.literal(e, want{typ: e.typ.Elem})
	case e.typ.Kind == types.Pointer && e.annotation == nil:
		return c.pointerTo(e.node, c.literal(e, want{typ: e.typ.Elem}))
	case e.typ.Kind == types.Map:
		return c.mapLiteral(e)
	case e.typ.Kind != types.Array && e.typ.Kind != types.Vector:
		c.errorf(e.loc, "braces make a struct, an array, a vector or a map, not %s", e.typ)
	case !c.hasNoKeys(e):
	case e.typ.Kind == types.Array:
		return c.arrayLiteral(e.node, e.typ, e.values)
	case len(e.values) == 0:
		return zero(e.loc, e.typ)
	case len(e.values) != e.typ.Count:
		c.errorf(e.loc, "%s has %s, but is given %d", e.typ, plural(e.typ.Count, "lane"), len(e.values))
	default:
		for i, lane := range e.values {
			e.values[i] = c.checkAs(lane, want{typ: e.typ.Elem})
		}
		return e
	}
	return invalid(e.loc)
}

func (c *checker) structLiteral(e *literalExpr) expr {
	t := e.typ
	if len(e.values) > 0 && e.keys[0] == nil && len(e.values) != len(t.Fields) {
		return c.errorf(e.loc, "%s has %s, but is given %d; with their names, any may be left out", t, plural(len(t.Fields), "field"), len(e.values))
	}
	e.fields = make([]int, len(e.values))
	for i, key := range e.keys {
		named, isName := key.(*nameExpr)
		switch e.fields[i] = i; {
		case (key == nil) != (e.keys[0] == nil):
			return c.errorf(locOf(e.values[i]), "either every value must have the name of its field, or none")
		case key == nil:
		case !isName:
			return c.errorf(locOf(key), "expected the name of a field of %s", t)
		case t.Field(named.name.text) < 0:
			return c.noField(&fieldExpr{node: named.node, name: named.name}, t, "field")
		case slices.Contains(e.fields[:i], t.Field(named.name.text)):
			return c.errorf(named.loc, "the field '%s' is given twice", named.name.text)
		default:
			e.fields[i] = t.Field(named.name.text)
		}
		field := c.structs.declared[t].params[e.fields[i]]
		field.typ = t.Fields[e.fields[i]].Type
		e.values[i] = c.checkAs(e.values[i], want{field.typ, &field})
	}
	return e
}

// mapLiteral makes a map from an array of its keys and one of its values, if it is long and the keys are constant.
func (c *checker) mapLiteral(e *literalExpr) expr {
	isTable := len(e.keys) >= tableSize
	for i, key := range e.keys {
		if key == nil {
			return c.errorf(locOf(e.values[i]), "each element of a map needs a key, as in {key: value}")
		}
		key = c.checkAs(key, want{typ: e.typ.Key})
		_, isNumber := constantBits(key)
		_, isText := key.(*stringExpr)
		e.keys[i], e.values[i], isTable = checked(key), checked(c.checkAs(e.values[i], want{typ: e.typ.Elem})), isTable && (isNumber || isText)
	}
	if isTable {
		keys, values := c.arrayLiteral(e.node, c.universe.Array(e.typ.Key, 1), e.keys), c.arrayLiteral(e.node, c.universe.Array(e.typ.Elem, 1), e.values)
		return c.libraryCall(e.loc, "_mapOf", keys, values)
	}
	entries := &blockExpr{node: e.node}
	for i, key := range e.keys {
		entries.statements = append(entries.statements, c.template(locOf(key), "_put(_table, $0, $1)", key, e.values[i]))
	}
	const text = "var _table = _newMap[$0, $1]() in { $2; _table }"
	return c.expand(e.loc, want{}, text, writtenType(e.loc, e.typ.Key), writtenType(e.loc, e.typ.Elem), entries)
}
