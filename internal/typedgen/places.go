package typedgen

import (
	"fmt"
	"slices"
)

// A place is something that can be assigned.
type place struct {
	text   string
	typ    *typ
	locate func(f *frame) pointer
	// prepare evaluates only the subscripts, as an assignment does first, and returns how to look the place up.
	prepare func(f *frame) func() pointer
	// isSimple says that it has no subscripts, which might have effects.
	isSimple bool
}

func (p place) read() node { return node{p.text, func(f *frame) value { return p.locate(f).get() }} }

func (p place) address() node {
	return node{"(&" + p.text + ")", func(f *frame) value { return p.locate(f) }}
}

func (p place) assigned(v node) node {
	return node{p.text + " = " + v.text, func(f *frame) value {
		find, x := p.prepare(f), v.eval(f)
		find().set(x)
		return nil
	}}
}

func placeOf(v *variable) place {
	locate := func(f *frame) pointer { return pointer{cell: f.cellOf(v)} }
	return place{v.name, v.typ, locate, func(f *frame) func() pointer { return func() pointer { return locate(f) } }, true}
}

func read(v *variable) node { return placeOf(v).read() }

func (g *generator) declare(t *typ) *variable {
	v := &variable{name: g.name("v"), typ: t}
	g.scope = append(slices.Clip(g.scope), v)
	return v
}

// variableWhere returns one that passes a test, or nil. It prefers those that were declared last.
func (g *generator) variableWhere(test func(*variable) bool) *variable {
	suitable := slices.DeleteFunc(slices.Clone(g.scope), func(v *variable) bool { return !test(v) })
	if len(suitable) == 0 {
		return nil
	}
	return suitable[max(g.IntN(len(suitable)), g.IntN(len(suitable)))]
}

// parts returns the types that one field, subscript or dereference leads to.
func (t *typ) parts() []*typ {
	if t.kind == arrayKind || t.kind == matrixKind || t.kind == pointerKind {
		return []*typ{t.elem}
	}
	return t.fields
}

func (t *typ) leadsTo(other *typ, steps int) bool {
	return t == other || steps > 0 && slices.ContainsFunc(t.parts(), func(part *typ) bool { return part.leadsTo(other, steps-1) })
}

const longestPath = 3

// inside returns an element or the pointee of a value, and how to find it given the value and the subscripts.
func (g *generator) inside(outer node, t *typ, depth int) (p place, subscripts []node, find func(whole value, subscript func(int) value) pointer) {
	switch p.typ = t.elem; t.kind {
	case pointerKind:
		p.text, find = "(*"+outer.text+")", func(whole value, _ func(int) value) pointer { return whole.(pointer).checked() }
	case arrayKind:
		subscripts = []node{g.index(depth)}
		p.text, find = fmt.Sprintf("%s[%s]", outer.text, subscripts[0].text), func(whole value, subscript func(int) value) pointer {
			xs := whole.(array)
			return pointer{cell: xs[checkIndex(subscript(0), len(xs))]}
		}
	default:
		subscripts = []node{g.index(depth), g.index(depth)}
		p.text, find = fmt.Sprintf("%s[%s, %s]", outer.text, subscripts[0].text, subscripts[1].text), func(whole value, subscript func(int) value) pointer {
			m := whole.(matrix)
			row := m.rows[checkIndex(subscript(0), len(m.rows))]
			return pointer{cell: row[checkIndex(subscript(1), m.columns)]}
		}
	}
	p.locate = func(f *frame) pointer { return find(outer.eval(f), func(i int) value { return subscripts[i].eval(f) }) }
	return p, subscripts, find
}

// step returns the place of one of the parts of another.
func (g *generator) step(outer place, part, depth int) place {
	if outer.typ.kind == structKind {
		locate := func(f *frame) pointer { return outer.locate(f).field(part) }
		prepare := func(f *frame) func() pointer {
			whole := outer.prepare(f)
			return func() pointer { return whole().field(part) }
		}
		return place{outer.text + "." + fieldName(part), outer.typ.fields[part], locate, prepare, outer.isSimple}
	}
	p, subscripts, find := g.inside(outer.read(), outer.typ, depth)
	p.isSimple = outer.isSimple && outer.typ.kind == pointerKind
	p.prepare = func(f *frame) func() pointer {
		whole, values := outer.prepare(f), f.evalAll(subscripts)
		return func() pointer { return find(whole().get(), func(i int) value { return values[i] }) }
	}
	return p
}

// placeFor returns a place of some type, if a variable leads to one.
func (g *generator) placeFor(t *typ, depth int, isChanged bool) (_ place, ok bool) {
	root := g.variableWhere(func(v *variable) bool { return (!v.isFixed || !isChanged) && v.typ.leadsTo(t, longestPath) })
	if root == nil {
		return place{}, false
	}
	if !root.isFixed && !root.typ.isNumber() {
		g.lastRead = root
	}
	p := placeOf(root)
	for left := longestPath - 1; left >= 0 && (p.typ != t || g.oneIn(3)); left-- {
		parts := p.typ.parts()
		order := g.Perm(len(parts))
		if i := slices.IndexFunc(order, func(i int) bool { return parts[i].leadsTo(t, left) }); i >= 0 {
			p = g.step(p, order[i], depth)
		}
	}
	return p, true
}

// placeUnder returns any place that a variable leads to.
func (g *generator) placeUnder(root *variable, depth int) place {
	p := placeOf(root)
	for range g.IntN(longestPath + 1) {
		if parts := p.typ.parts(); len(parts) > 0 {
			p = g.step(p, g.IntN(len(parts)), depth)
		}
	}
	return p
}

func (g *generator) anyPlace(depth int) place {
	g.lastRead = g.variableWhere(func(v *variable) bool { return !v.isFixed })
	return g.placeUnder(g.lastRead, depth)
}

// assignment may have an operator, and then reads the place before it evaluates the value.
func (g *generator) assignment(p place, depth int) node {
	operator, v := "+", g.expression(p.typ, depth)
	if p.typ.isNumber() && g.oneIn(2) {
		operator = pick(g, "+", "+", "-", "*", "/")
	} else if p.typ != stringType || !g.oneIn(4) {
		return p.assigned(v)
	}
	return node{fmt.Sprintf("%s %s= %s", p.text, operator, v.text), func(f *frame) value {
		find := p.prepare(f)
		x := operate(operator, find().get(), v.eval(f))
		find().set(x)
		return nil
	}}
}

// clobbering writes an expression that first overwrites what was last read, and may still be borrowed.
func (g *generator) clobbering(depth int, result func() node) node {
	victim := g.lastRead
	if !slices.Contains(g.scope, victim) {
		return result()
	}
	return parenthesized(sequence(g.optional(func() node {
		p := g.placeUnder(victim, 0)
		if p.typ.kind == arrayKind && p.isSimple && g.oneIn(2) {
			return g.growth(p, depth-1)
		}
		return g.assignment(p, depth-1)
	}), result()))
}

// hazard gives a place the only reference to a new value, borrows from that, and overwrites the place before the loan is used.
func (g *generator) hazard(depth int) node {
	defer func(outer []*variable) { g.scope = outer }(g.scope)
	source := g.anyPlace(0)
	start := source.assigned(g.literal(source.typ, 0))
	if t := g.anyType(); !g.oneIn(3) {
		initial := g.literal(t, 0)
		g.lastRead = g.declare(t)
		source, start = placeOf(g.lastRead), declaration(g.lastRead, initial)
	}
	loan, victim := source, source
	for parts := loan.typ.parts(); len(parts) > 0 && g.oneIn(2); parts = loan.typ.parts() {
		if loan = g.step(loan, g.IntN(len(parts)), 0); g.oneIn(3) {
			victim = loan
		}
	}
	borrowed, t, spoil := loan.read(), loan.typ, victim.assigned(g.expression(victim.typ, 0))
	if g.oneIn(5) {
		borrowed, t = loan.address(), g.pointerTo(t)
	}
	switch g.IntN(6) {
	case 0:
		spoil = g.countingLoop(number(whole(2), intType), func() node { return sequence(spoil) })
	case 1:
		spoil = g.reporting(sequence(spoil, g.statement(0), g.jump(0)))
	case 2:
		spoil = g.statement(depth)
	}
	if g.oneIn(2) {
		return sequence(start, printing(borrowed, parenthesized(sequence(spoil, g.plain(stringType)))))
	}
	alias := &variable{name: g.name("v"), typ: t}
	return sequence(start, declaration(alias, borrowed), spoil, printing(read(alias)))
}

// growth appends to an array where it stands, which is found once the new elements are known. It may shorten it first.
func (g *generator) growth(p place, depth int) node {
	more := g.expressions(p.typ.elem, 1+g.IntN(2), depth)
	grow := strict(p.text+" = append("+p.text+", "+holes(len(more))+")", nil, more...)
	grow.eval = func(f *frame) value {
		values, to := f.evalAll(more), p.locate(f)
		to.set(to.get().(array).appended(values))
		return nil
	}
	if !g.oneIn(3) {
		return grow
	}
	return sequence(p.assigned(g.slice(p.read(), 0)), grow)
}
