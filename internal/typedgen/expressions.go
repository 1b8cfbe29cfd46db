package typedgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// expression writes one that can stand as any operand.
func (g *generator) expression(t *typ, depth int) node {
	return g.part(func() node {
		if depth > 0 && !g.oneIn(4) {
			return g.produce(append(g.producersOf(t, depth-1), g.generalProducers(t, depth-1)...)...)
		}
		if !g.oneIn(4) {
			if p, ok := g.placeFor(t, 0, false); ok {
				return p.read()
			}
		}
		return g.literal(t, 0)
	}, func() node { return g.plain(t) })
}

func (g *generator) expressions(t *typ, n, depth int) []node {
	nodes := make([]node, n)
	for i := range nodes {
		nodes[i] = g.expression(t, depth)
	}
	return nodes
}

func parenthesized(n node) node { return node{"(" + n.text + ")", n.eval} }

func (g *generator) generalProducers(t *typ, depth int) []producer {
	return []producer{
		{"literal", 3, func() node { return g.literal(t, depth+1) }},
		{"place", 6, func() node {
			if p, ok := g.placeFor(t, depth+1, false); ok {
				return p.read()
			}
			return node{}
		}},
		{"part", 4, func() node { return g.partOfValue(t, depth) }},
		{"call", 10, func() node { return g.call(t, depth) }},
		{"indirect", 4, func() node { return g.indirectCall(t, depth) }},
		{"clobber", 4, func() node { return g.clobbering(depth+1, func() node { return g.expression(t, depth) }) }},
		{"block", 3, func() node {
			return parenthesized(g.block(1+g.IntN(2), depth, func() node { return g.expression(t, depth) }))
		}},
		{"choice", 3, func() node {
			return parenthesized(choice(g.expression(boolType, depth), g.expression(t, depth), g.expression(t, depth)))
		}},
		{"escape", 1, func() node {
			return parenthesized(choice(g.expression(boolType, depth), g.expression(t, depth), g.jump(depth)))
		}},
		{"rescue", 2, func() node {
			return parenthesized(g.try(g.expression(t, depth+1), func(*variable) node { return g.expression(t, depth) }))
		}},
	}
}

func (g *generator) producersOf(t *typ, depth int) (producers []producer) {
	if t.hasLanes() {
		producers = append(producers, producer{"lanewise", 12, func() node { return g.lanewise(t, depth, nil) }})
	}
	switch t.kind {
	case signed, unsigned, floating:
		return g.numberProducers(t, depth)
	case boolean:
		return g.boolProducers(depth)
	case textual:
		return g.stringProducers(depth)
	case arrayKind:
		return append(producers, g.arrayProducers(t, depth)...)
	case matrixKind:
		return append(producers, g.matrixProducers(t, depth)...)
	case pointerKind:
		return []producer{{"address", 14, func() node {
			if p, ok := g.placeFor(t.elem, depth, true); ok {
				return p.address()
			}
			return node{}
		}}}
	}
	return producers
}

func (g *generator) stringProducers(depth int) []producer {
	return []producer{
		{"concatenation", 12, func() node { return binary("+", g.expression(stringType, depth), g.expression(stringType, depth)) }},
		{"substring", 2, func() node { return g.slice(g.expression(stringType, depth), depth) }},
		{"text", 2, func() node { return textOf(g.expression(g.numberType(), depth)) }},
	}
}

func textOf(n node) node { return strict("string(%s)", func(v []value) value { return show(v[0]) }, n) }

// partOfValue takes apart what may be a temporary.
func (g *generator) partOfValue(t *typ, depth int) node {
	outer := g.typeWhere(func(outer *typ) bool {
		return outer.elem == t && outer.kind != functionKind || slices.Contains(outer.fields, t)
	})
	if outer == nil {
		return node{}
	}
	switch from := g.expression(outer, depth); outer.kind {
	case structKind:
		i := slices.Index(outer.fields, t)
		return strict("%s."+fieldName(i), func(v []value) value { return v[0].(record)[i] }, from)
	case vectorKind:
		return strict("%s[%s]", func(v []value) value { return v[0].(vector)[checkIndex(v[1], outer.size)] }, from, g.lane(depth))
	case mapKind:
		if g.oneIn(3) {
			return strict("%s[%s]", func(v []value) value { return v[0].(*table).at(v[1]) }, from, g.key(outer.key, depth))
		}
		return strict("get(%s, %s, %s)", func(v []value) value {
			if e := v[0].(*table).find(v[1]); e != nil {
				return e.value
			}
			return v[2]
		}, from, g.key(outer.key, depth), g.expression(t, depth))
	default:
		p, _, _ := g.inside(from, outer, depth+1)
		return p.read()
	}
}

// lane is an index that the checker cannot refuse.
func (g *generator) lane(depth int) node {
	if g.oneIn(2) {
		return bare(g.IntN(2))
	}
	return binary("+", number(whole(0), intType), g.index(depth))
}

// key writes one that a map often has.
func (g *generator) key(t *typ, depth int) node {
	switch n := whole(g.IntN(3)); {
	case depth > 0 && g.oneIn(2):
		return g.expression(t, depth)
	case t == stringType:
		return textOf(number(n, intType))
	default:
		return number(convert(n, t), t)
	}
}

// plain is the simplest expression of a type.
func (g *generator) plain(t *typ) node {
	switch t.kind {
	case signed, unsigned, floating:
		return number(convert(whole(1), t), t)
	case boolean:
		return constant("true", true)
	case textual:
		return textOf(g.plain(intType))
	case parameter:
		return read(g.witness)
	case arrayKind:
		return list(t, []node{g.plain(t.elem), g.plain(t.elem)})
	case pointerKind:
		return boxed(g.plain(t.elem))
	}
	return zero(t)
}

func zero(t *typ) node { return constant(fmt.Sprintf("zero[%s]()", t), zeroOf(t)) }

func list(t *typ, elements []node) node {
	return strict(t.name+"{"+holes(len(elements))+"}", func(v []value) value { return arrayFrom(v) }, elements...)
}

// boxed copies a value to the heap. Without the block it might be a place.
func boxed(n node) node {
	return strict("(&{ %s })", func(v []value) value { return pointer{cell: &cell{value: v[0]}} }, n)
}

// literal writes a new value. At a depth of zero that cannot fail, and further down it leaves more and more out.
func (g *generator) literal(t *typ, depth int) node {
	member := func(t *typ) node {
		if depth > 0 {
			return g.expression(t, depth-1)
		}
		return g.literal(t, depth-1)
	}
	members := func(t *typ, n int) (nodes []node) {
		for range n {
			nodes = append(nodes, member(t))
		}
		return nodes
	}
	switch {
	case t.isNumber():
		return g.numberLiteral(t)
	case t == boolType:
		b := g.oneIn(2)
		return constant(strconv.FormatBool(b), b)
	case t == stringType && g.oneIn(4):
		s := pick(g, "", "abc", "kaleidoscope")
		return constant(strconv.Quote(s), s)
	case t == stringType:
		return textOf(number(whole(100+g.IntN(900)), intType))
	case t == typeParameter:
		return read(g.witness)
	case depth < -2 || g.oneIn(40):
		return zero(t)
	}
	switch t.kind {
	case structKind:
		return g.structLiteral(t, member)
	case arrayKind:
		if t.hasLanes() && depth <= 0 && !g.oneIn(4) {
			return g.ramp(t.elem)
		}
		return list(t, members(t.elem, 2+g.IntN(2)))
	case matrixKind:
		return g.grid(t.elem)
	case vectorKind:
		return strict(t.name+"{"+holes(t.size)+"}", func(v []value) value { return vector(v) }, members(t.elem, t.size)...)
	case pointerKind:
		return boxed(member(t.elem))
	case mapKind:
		return strict("("+t.name+"{%s: %s, %s: %s})", func(v []value) value {
			m := &table{}
			m.put(v[0], v[1])
			m.put(v[2], v[3])
			return m
		}, g.key(t.key, 0), member(t.elem), g.key(t.key, 0), member(t.elem))
	}
	return g.lambda(t, depth)
}

func (g *generator) structLiteral(t *typ, member func(*typ) node) node {
	order := g.Perm(len(t.fields))
	if g.oneIn(6) {
		order = order[1:]
	}
	var formats []string
	var values []node
	for _, i := range order {
		formats, values = append(formats, fieldName(i)+": %s"), append(values, member(t.fields[i]))
	}
	return strict("("+t.name+"{"+strings.Join(formats, ", ")+"})", func(v []value) value {
		fields := zeroOf(t).(record)
		for position, i := range order {
			fields[i] = v[position]
		}
		return fields
	}, values...)
}
