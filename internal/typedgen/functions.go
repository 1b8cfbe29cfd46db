package typedgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

type function struct {
	name   string // For an operator, its symbol.
	form   form
	params []*variable
	result *typ // Nil for void.
	body   node
}

type form uint8

const (
	ordinary form = iota
	method
	infix
	generic
	recursive // Its first parameter counts down.
)

// run calls a function, which may have captured some variables.
func (fn *function) run(m *machine, captured map[*variable]*cell, arguments []value) (result value) {
	f := &frame{m, map[*variable]*cell{}}
	maps.Copy(f.locals, captured)
	for i, param := range fn.params {
		f.bind(param, arguments[i])
	}
	m.depth++
	defer func() { m.depth-- }()
	m.spend()
	if early, ok := catch[returned](func() { result = fn.body.eval(f) }); ok {
		return early.value
	}
	return result
}

func (g *generator) parameter(t *typ) *variable { return &variable{name: g.name("p"), typ: t} }

func signature(params []*variable, result *typ) string {
	var parts []string
	for _, p := range params {
		parts = append(parts, p.name+": "+p.typ.name)
	}
	if result == nil {
		return "(" + strings.Join(parts, ", ") + "): void"
	}
	return "(" + strings.Join(parts, ", ") + "): " + result.name
}

// within writes the body of a function.
func (g *generator) within(fn *function, body func() node) {
	defer func(outer context) { g.context = outer }(g.context)
	if g.scope, g.function, g.inLoop = slices.Concat(g.scope, fn.params), fn, false; fn.form == generic {
		g.witness = fn.params[0]
	}
	fn.body = body()
}

func (g *generator) resultOf(fn *function, depth int) node {
	if fn.result == nil {
		return sequence(g.statement(0))
	}
	return g.expression(fn.result, depth)
}

func (g *generator) define() {
	fn := &function{name: g.name("f"), form: pick(g, ordinary, ordinary, method, method, infix, generic, recursive)}
	receiver := g.typeWhere(func(t *typ) bool { return t.kind == structKind })
	switch fn.result = pick(g, g.anyType(), g.anyType(), g.anyType(), nil); {
	case fn.form == recursive:
		g.defineRecursion(fn)
		return
	case fn.form == generic:
		defer func(outer []*typ) { g.types = outer }(g.types)
		made := []*typ{typeParameter, g.arrayOf(typeParameter), g.pointerTo(typeParameter), g.derived(typ{kind: functionKind, key: typeParameter, elem: typeParameter})}
		g.types = slices.Concat(g.types, made)
		fn.params, fn.result = []*variable{g.parameter(typeParameter), g.parameter(pick(g, made...))}, typeParameter
	case receiver == nil:
		fn.form = ordinary
	case fn.form == method:
		fn.params = []*variable{g.parameter(pick(g, receiver, g.pointerTo(receiver)))}
	case fn.form == infix:
		fn.name, fn.result = string("+-*/%"[len(g.functions)%5]), g.anyType()
		fn.params = []*variable{g.parameter(receiver), g.parameter(g.anyType())}
	}
	for fn.form != infix && (len(fn.params) == 0 || len(fn.params) < 5 && g.oneIn(2)) {
		fn.params = append(fn.params, g.parameter(g.anyType()))
	}
	g.within(fn, func() node { return g.block(g.IntN(3), 2, func() node { return g.resultOf(fn, 2) }) })
	g.functions, g.items = append(g.functions, fn), append(g.items, item{fn.name, node{text: fn.definition()}})
}

func (fn *function) definition() string {
	head := fn.name + signature(fn.params, fn.result)
	switch fn.form {
	case method:
		head = fmt.Sprintf("(%s: %s) %s%s", fn.params[0].name, fn.params[0].typ, fn.name, signature(fn.params[1:], fn.result))
	case infix:
		head = "binary" + head
	case generic:
		head = fn.name + "[T]" + signature(fn.params, fn.result)
	}
	return "def " + head + " " + fn.body.text
}

// defineRecursion makes one function that calls itself, or two that call each other, mostly as their last act.
func (g *generator) defineRecursion(first *function) {
	ring := []*function{first}
	if g.oneIn(2) {
		ring = append(ring, &function{name: g.name("f"), form: recursive, result: first.result})
	}
	for _, fn := range ring {
		for fn.params = []*variable{g.counter(intType)}; len(fn.params) == 1 || len(fn.params) < 5 && g.oneIn(2); {
			fn.params = append(fn.params, g.parameter(g.anyType()))
		}
	}
	var texts []string
	for _, later := range ring[1:] { // The REPL needs this.
		texts = append(texts, "extern "+later.name+signature(later.params, later.result))
	}
	for i, fn := range ring {
		left, next := read(fn.params[0]), ring[(i+1)%len(ring)]
		g.within(fn, func() node {
			again := g.block(g.IntN(3), 1, func() node {
				call := g.callOf(next, nil, 1, binary("-", left, bare(1)))
				if !g.oneIn(4) {
					return call
				} else if fn.result == nil {
					return sequence(call, g.statement(0))
				}
				kept := &variable{name: g.name("v"), typ: fn.result}
				return sequence(declaration(kept, call), g.statement(0), read(kept))
			})
			return sequence(choice(comparison("<=", left, bare(0)), g.resultOf(fn, 1), again))
		})
		texts = append(texts, fn.definition())
	}
	g.functions, g.items = append(g.functions, first), append(g.items, item{first.name, node{text: strings.Join(texts, ";\n")}})
}

// call writes one that gives some type. If that is nil, any function will do.
func (g *generator) call(t *typ, depth int) node {
	suitable := slices.DeleteFunc(slices.Clone(g.functions), func(fn *function) bool { return t != nil && fn.result != t && fn.form != generic })
	if len(suitable) == 0 {
		return node{}
	}
	fn := pick(g, suitable...)
	if t == nil {
		t = g.anyType()
	}
	if fn.form == recursive {
		return g.callOf(fn, t, depth, bare(1+g.IntN(3)))
	}
	if receiver := fn.params[0].typ; fn.form == method && receiver.kind == pointerKind && g.oneIn(2) {
		if p, ok := g.placeFor(receiver.elem, depth, true); ok {
			return g.callOf(fn, t, depth, node{p.text, p.address().eval})
		}
	}
	return g.callOf(fn, t, depth)
}

// callOf writes a call, whose first arguments may be given.
func (g *generator) callOf(fn *function, typeArgument *typ, depth int, arguments ...node) node {
	for _, param := range fn.params[len(arguments):] {
		t := param.typ
		if fn.form == generic {
			t = g.instance(t, typeArgument)
		}
		arguments = append(arguments, g.expression(t, depth))
	}
	format := fn.name + "(" + holes(len(arguments)) + ")"
	switch fn.form {
	case method:
		format = "%s." + fn.name + "(" + holes(len(arguments)-1) + ")"
	case infix:
		format = binaryFormat(fn.name)
	}
	n := strict(format, nil, arguments...)
	n.eval = func(f *frame) value { return fn.run(f.machine, nil, f.evalAll(arguments)) }
	return n
}

func (g *generator) lambda(t *typ, depth int) node {
	fn := &function{params: []*variable{g.parameter(t.key)}, result: t.elem}
	g.within(fn, func() node {
		if depth <= 0 && !g.oneIn(3) {
			return sequence(g.literal(t.elem, depth-1))
		}
		return g.block(min(max(depth, 0), g.IntN(2)), 0, func() node { return g.expression(t.elem, depth-1) })
	})
	return node{"(def" + signature(fn.params, fn.result) + " " + fn.body.text + ")", func(f *frame) value {
		captured := maps.Clone(f.locals)
		return closure(func(argument value) value { return fn.run(f.machine, captured, []value{argument}) })
	}}
}

func (g *generator) indirectCall(t *typ, depth int) node {
	var callee node
	calleeType := g.typeWhere(func(candidate *typ) bool { return candidate.kind == functionKind && candidate.elem == t })
	named := slices.IndexFunc(g.functions, func(fn *function) bool { return fn.form == ordinary && len(fn.params) == 1 && fn.result == t })
	switch {
	case named >= 0 && g.oneIn(2):
		fn := g.functions[named]
		calleeType = g.derived(typ{kind: functionKind, key: fn.params[0].typ, elem: t})
		callee = node{"({ " + fn.name + " })", func(f *frame) value {
			return closure(func(argument value) value { return fn.run(f.machine, nil, []value{argument}) })
		}}
	case calleeType != nil:
		callee = g.expression(calleeType, depth)
	case g.oneIn(3):
		calleeType = g.derived(typ{kind: functionKind, key: g.anyType(), elem: t})
		callee = g.lambda(calleeType, depth+1)
	default:
		return node{}
	}
	argument := g.expression(calleeType.key, depth)
	return node{fmt.Sprintf("%s(%s)", callee.text, argument.text), func(f *frame) value {
		code := callee.eval(f).(closure)
		if code == nil {
			throwf("the function is nil")
		}
		return code(argument.eval(f))
	}}
}
