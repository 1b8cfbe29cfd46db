package typedgen

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) loopBody(body func() node, variables ...*variable) node {
	defer func(outer context) { g.context = outer }(g.context)
	g.scope, g.inLoop = slices.Concat(g.scope, variables), true
	return body()
}

// outsideLoop writes the head of a loop, which no break may leave.
func (g *generator) outsideLoop(head func() node) node {
	defer func(outer bool) { g.inLoop = outer }(g.inLoop)
	g.inLoop = false
	return head()
}

func (g *generator) counter(t *typ) *variable {
	return &variable{name: g.name("i"), typ: t, isCounter: true, isFixed: true}
}

// countingLoop writes one in any of the language's forms.
func (g *generator) countingLoop(high node, body func() node) node {
	t, low := pick(g, intType, intType, intType, intType, pick(g, numberTypes[4:]...)), pick(g, bare(0), bare(0), bare(0), bare(1), bare(-1), g.index(0))
	if low = conversion(intType, low); t != intType {
		low, high = conversion(t, low), conversion(t, high)
	}
	i := g.counter(t)
	inner := g.loopBody(body, i)
	if !g.oneIn(3) {
		return node{fmt.Sprintf("for %s in %s..%s %s", i.name, low.text, high.text, inner.text), func(f *frame) value {
			for n, end := low.eval(f), high.eval(f); compare("<", n, end); n = operate("+", n, wrap(1, t)) {
				if f.bind(i, n); !f.iterate(inner) {
					break
				}
			}
			return nil
		}}
	}
	step, test := number(wrap(pick[int64](g, 1, 1, 2, 3), t), t), comparison(pick(g, "<", "<", "<", "<=", "!="), read(i), high)
	if g.oneIn(3) {
		low, step, test = binary("-", high, bare(1)), number(wrap(-1, t), t), comparison(pick(g, ">=", ">"), read(i), low)
	}
	mayBeWhile := g.oneIn(2)
	text := fmt.Sprintf("for %s = %s, %s, %s in %s", i.name, low.text, test.text, step.text, inner.text)
	if mayBeWhile && !strings.Contains(inner.text, "continue") { // That would skip the step.
		text = fmt.Sprintf("{ var %[1]s = %[2]s; while %[3]s { %[5]s; %[1]s += %[4]s } }", i.name, low.text, test.text, step.text, inner.text)
	}
	return node{text, func(f *frame) value {
		for f.bind(i, low.eval(f)); test.eval(f).(bool) && f.iterate(inner); {
			f.cellOf(i).set(operate("+", f.cellOf(i).get(), step.eval(f)))
		}
		return nil
	}}
}

// kernel writes loops that make no calls, as those are what checks are taken out of.
func (g *generator) kernel() node {
	target := g.variableWhere(func(v *variable) bool { return !v.isFixed && len(v.typ.parts()) > 0 })
	if target == nil {
		return node{}
	}
	body := func() node {
		statements := make([]node, 1+g.IntN(3))
		for i := range statements {
			statements[i] = g.optional(func() node { return g.kernelStatement(target) })
		}
		return sequence(statements...)
	}
	loop := func(body func() node) node {
		if target.typ.kind == arrayKind || target.typ.kind == matrixKind {
			return sequence(g.countingLoop(g.boundOf(target), body))
		}
		return sequence(g.countingLoop(g.bound(), body))
	}
	if target.typ.kind == matrixKind || g.oneIn(5) {
		return g.reporting(loop(func() node { return loop(body) }))
	}
	return g.reporting(loop(body))
}

func (g *generator) kernelStatement(target *variable) node {
	p := g.step(placeOf(target), g.IntN(len(target.typ.parts())), 0)
	for parts := p.typ.parts(); len(parts) > 0 && !g.oneIn(4); parts = p.typ.parts() {
		p = g.step(p, g.IntN(len(parts)), 0)
	}
	if g.oneIn(4) {
		p = g.anyPlace(0)
	}
	v := g.expression(p.typ, 0)
	if p.typ.isNumber() {
		v = binary(g.operator(p.typ), v, g.expression(p.typ, 0))
	} else if p.typ.kind == arrayKind && g.oneIn(2) {
		v = g.slice(v, 0)
	}
	test, nothing := comparison(g.comparator(), conversion(intType, g.index(0)), g.bound()), constant("{}", nil)
	if g.oneIn(8) {
		return choice(test, g.jump(0), nothing)
	} else if g.oneIn(4) {
		return choice(test, p.assigned(v), nothing)
	}
	return p.assigned(v)
}

// walk writes a loop that moves a cursor from block to block, which need not be counted on the way.
func (g *generator) walk(depth int) node {
	t := g.typeWhere(func(t *typ) bool { return t.kind == pointerKind || t.kind == arrayKind })
	if t == nil {
		return node{}
	}
	defer func(outer []*variable) { g.scope = outer }(g.scope)
	start := g.expression(t, depth)
	cursor := g.declare(t)
	move := func() node {
		if t.kind == pointerKind && t.elem.kind == structKind && slices.Contains(t.elem.fields, t) && !g.oneIn(4) {
			return placeOf(cursor).assigned(g.step(g.step(placeOf(cursor), 0, 0), slices.Index(t.elem.fields, t), 0).read())
		}
		return placeOf(cursor).assigned(g.expression(t, 0))
	}
	loop := g.countingLoop(g.bound(), func() node {
		other := g.optional(func() node { return g.kernelStatement(cursor) })
		if test := comparison(g.comparator(), conversion(intType, g.index(0)), g.bound()); g.oneIn(2) {
			return sequence(choice(test, move(), pick(g, move(), g.jump(0), constant("{}", nil))))
		}
		return sequence(other, move())
	})
	return sequence(declaration(cursor, start), pick(g, loop, g.reporting(sequence(loop))), g.statement(0), printing(read(cursor)))
}

// loopOver writes a loop over an array, which sees later changes to the elements, or over a map, which also sees new ones.
func (g *generator) loopOver(depth int, body func() node) node {
	t := g.typeWhere(func(t *typ) bool { return t.kind == arrayKind || t.kind == matrixKind || t.kind == mapKind })
	if t == nil {
		return node{}
	}
	over, key, element := g.outsideLoop(func() node { return g.expression(t, depth) }), g.counter(intType), &variable{name: g.name("x"), typ: t.elem}
	switch t.kind {
	case mapKind:
		key.typ, key.isCounter = t.key, false
	case matrixKind:
		element.typ = g.arrayOf(t.elem)
	}
	inner := g.loopBody(body, key, element)
	return node{fmt.Sprintf("for %s, %s in (%s) %s", key.name, element.name, over.text, inner.text), func(f *frame) value {
		visit := func(k, v value) bool {
			f.bind(key, k)
			f.bind(element, v)
			return f.iterate(inner)
		}
		switch all := over.eval(f).(type) {
		case *table:
			for i := 0; all != nil && i < len(all.entries) && (all.entries[i].isDeleted || visit(all.entries[i].key, all.entries[i].value)); {
				i++
			}
		case matrix:
			for i := 0; i < len(all.rows) && visit(whole(i), all.rows[i]); {
				i++
			}
		case array:
			for i := 0; i < len(all) && visit(whole(i), all[i].get()); {
				i++
			}
		}
		return nil
	}}
}
