package typedgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// sequence writes a block, whose value is that of its last node.
func sequence(nodes ...node) node {
	var lines []string
	for _, n := range nodes {
		if n.text != "" {
			lines = append(lines, n.text)
		}
	}
	text := strings.Join(lines, ";\n")
	if strings.Contains(text, "\n") {
		text = "{\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n}"
	} else {
		text = "{ " + text + " }"
	}
	return node{text, func(f *frame) (last value) {
		for _, n := range nodes {
			last = n.eval(f)
		}
		return last
	}}
}

// block writes some declarations and statements, and then its end, which sees their variables.
func (g *generator) block(statements, depth int, end func() node) node {
	defer func(outer []*variable) { g.scope = outer }(g.scope)
	var nodes []node
	unwanted := map[int]string{} // The declarations that are cut, and can go if nothing uses them.
	for ; statements > 0; statements-- {
		if g.oneIn(2) {
			t, part := g.anyType(), len(g.ends)
			initial := g.expression(t, min(depth, 2))
			v := g.declare(t)
			if nodes = append(nodes, declaration(v, initial)); g.cuts[part] {
				unwanted[len(nodes)-1] = v.name
			}
		}
		nodes = append(nodes, g.statement(depth))
	}
	if end != nil {
		nodes = append(nodes, end())
	}
	for _, i := range slices.Backward(slices.Sorted(maps.Keys(unwanted))) {
		if name := unwanted[i]; !slices.ContainsFunc(nodes[i+1:], func(n node) bool { return slices.Contains(strings.FieldsFunc(n.text, isSeparator), name) }) {
			nodes[i].text = ""
		}
	}
	return sequence(nodes...)
}

func declaration(v *variable, initial node) node {
	return node{fmt.Sprintf("var %s = %s", v.name, initial.text), func(f *frame) value {
		f.bind(v, initial.eval(f))
		return nil
	}}
}

func (g *generator) statement(depth int) node {
	return g.optional(func() node {
		producers := g.simpleStatements(min(depth, 2))
		if depth > 0 {
			producers = append(producers, g.compoundStatements(depth-1)...)
		}
		return g.produce(producers...)
	})
}

func (g *generator) simpleStatements(depth int) []producer {
	return []producer{
		{"assign", 12, func() node { return g.assignment(g.anyPlace(depth), depth) }},
		{"print", 5, func() node { return printing(g.expression(g.anyType(), depth), g.expression(g.anyType(), depth)) }},
		{"perform", 6, func() node { return g.call(nil, max(depth-1, 0)) }},
		{"discard", 1, func() node { return g.expression(g.anyType(), depth) }},
		{"leave", 2, func() node { return choice(g.expression(boolType, 1), g.jump(0), constant("{}", nil)) }},
		{"copy", 1, func() node { return g.copying(0) }},
		{"collect", 2, g.collection},
		{"update", 12, func() node {
			switch p := g.anyPlace(0); {
			case p.typ.kind == arrayKind && p.isSimple:
				return g.growth(p, depth)
			case p.typ.kind == mapKind:
				return g.mapUpdate(p, depth)
			case p.typ.kind == vectorKind:
				return g.laneAssignment(p, depth)
			}
			return node{}
		}},
	}
}

func (g *generator) compoundStatements(depth int) []producer {
	body := func() node { return g.block(1+g.IntN(2), depth, nil) }
	return []producer{
		{"if", 4, func() node { return choice(g.expression(boolType, 2), body(), g.block(g.IntN(2), depth, nil)) }},
		{"try", 8, func() node { return g.reporting(body()) }},
		{"count", 4, func() node { return g.countingLoop(g.bound(), body) }},
		{"each", 5, func() node { return g.loopOver(depth, body) }},
		{"hazard", 6, func() node { return g.hazard(depth) }},
		{"walk", 2, func() node { return g.walk(depth) }},
		{"kernel", 4, g.kernel},
	}
}

// collection takes so much memory that the next store of a pointer starts the collector of cycles, and then makes a cycle.
func (g *generator) collection() node {
	if g.typeWhere(func(t *typ) bool { return t.kind == pointerKind || t.kind == functionKind }) == nil {
		return node{}
	}
	return node{"collect()", func(f *frame) value {
		f.fuel -= fuelPerItem / 4
		f.spend()
		return nil
	}}
}

func (g *generator) mapUpdate(p place, depth int) node {
	key := g.key(p.typ.key, depth)
	if g.oneIn(3) {
		return strict("delete(%s, %s)", func(v []value) value {
			if e := v[0].(*table).find(v[1]); e != nil {
				e.isDeleted = true
			}
			return nil
		}, p.read(), key)
	}
	if elem := p.typ.elem; (elem.isNumber() || elem == stringType) && g.oneIn(2) {
		more := g.expression(elem, depth)
		return node{fmt.Sprintf("%s[%s] += %s", p.text, key.text, more.text), func(f *frame) value {
			m, k := p.locate(f).get().(*table), key.eval(f)
			m.put(k, operate("+", m.at(k), more.eval(f)))
			return nil
		}}
	}
	return strict("%s[%s] = %s", func(v []value) value {
		v[0].(*table).put(v[1], v[2])
		return nil
	}, p.read(), key, g.expression(p.typ.elem, depth))
}

func (g *generator) laneAssignment(p place, depth int) node {
	lane, v := g.lane(depth), g.expression(p.typ.elem, depth)
	return node{fmt.Sprintf("%s[%s] = %s", p.text, lane.text, v.text), func(f *frame) value {
		find, at, x := p.prepare(f), lane.eval(f), v.eval(f)
		to, i := find(), checkIndex(at, p.typ.size)
		to.set(slices.Replace(slices.Clone(to.get().(vector)), i, i+1, x))
		return nil
	}}
}

func (g *generator) printVariables() node {
	var prints []node
	for _, v := range g.scope {
		prints = append(prints, g.optional(func() node { return printing(read(v)) }))
	}
	return sequence(prints...)
}

func choice(condition, yes, no node) node {
	return node{fmt.Sprintf("if %s then %s else %s", condition.text, yes.text, no.text), func(f *frame) value {
		if condition.eval(f).(bool) {
			return yes.eval(f)
		}
		return no.eval(f)
	}}
}

func (g *generator) jump(depth int) node {
	switch {
	case g.inLoop && !g.oneIn(4):
		how := pick[jump](g, "break", "continue")
		return node{"(" + string(how) + ")", func(*frame) value { panic(how) }}
	case g.function == nil || g.oneIn(3):
		return strict("(throw %s)", func(v []value) value { panic(thrown(v[0].(string))) }, g.expression(stringType, depth))
	case g.function.result == nil:
		return node{"(return)", func(*frame) value { panic(returned{}) }}
	}
	return strict("(return %s)", func(v []value) value { panic(returned{v[0]}) }, g.expression(g.function.result, depth))
}

func (g *generator) try(body node, handle func(message *variable) node) node {
	defer func(outer []*variable) { g.scope = outer }(g.scope)
	message := g.declare(stringType)
	handler := handle(message)
	return node{fmt.Sprintf("try %s catch %s %s", body.text, message.name, sequence(handler).text), func(f *frame) (result value) {
		if text, fails := catch[thrown](func() { result = body.eval(f) }); fails {
			f.bind(message, string(text))
			return handler.eval(f)
		}
		return result
	}}
}

// reporting prints the error of a statement, if it has one.
func (g *generator) reporting(body node) node {
	return g.try(body, func(message *variable) node { return printing(read(message)) })
}
