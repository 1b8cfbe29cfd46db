// Package ksgen writes random Kaleidoscope programs that end, together with what they
// print. It works that out in Go, sharing nothing with the compiler.
package ksgen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// Program returns the program for a seed, and its output.
func Program(seed uint64) (source, output string) {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.source.WriteString(prelude)
	for range 1 + g.random.IntN(6) {
		g.define()
	}
	for range 4 {
		g.scope, g.frameSize, g.trips = nil, 0, 1
		call := g.call(g.functions[g.random.IntN(len(g.functions))], 1)
		fmt.Fprintf(&g.source, "printd(%s);\n", call.text)
		g.print(call.eval(make(frame, g.frameSize)))
	}
	return g.source.String(), g.output.String()
}

// Join returns one program that runs several in turn.
func Join(programs []string) string {
	name := regexp.MustCompile(`\bf\d`)
	var text strings.Builder
	text.WriteString(prelude)
	for i, program := range programs {
		text.WriteString(name.ReplaceAllString(strings.TrimPrefix(program, prelude), fmt.Sprintf("p%d$0", i)))
	}
	return text.String()
}

const prelude = `extern printd(x); extern sqrt(x); extern fabs(x); extern floor(x); extern fmod(x y);
def binary : 1 (a b) b;
def binary > 10 (a b) b < a;
def binary & 6 (a b) if a then b else 0;
def binary | 5 (a b) if a then 1 else if b then 1 else 0;
def binary [ 15 (a b) if a < b then a else b;
def unary ! (a) if a then 0 else 1;
def unary - (a) 0 - a;
`

func isTrue(x float64) bool { return x < 0 || x > 0 }

func less(a, b float64) float64 { return choose(a >= b, 0, 1) }

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

// The conversion to float64 stops Go from fusing a product into a sum.
var binaries = []struct {
	format string
	eval   func(a, b float64) float64
}{
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s * %s)", func(a, b float64) float64 { return float64(a * b) }},
	{"(%s : %s)", func(_, b float64) float64 { return b }},
	{"(%s [ %s)", func(a, b float64) float64 { return choose(a >= b, b, a) }},
	{"fmod(%s, %s)", math.Mod},
	{"(%s < %s)", less},
	{"(%s > %s)", func(a, b float64) float64 { return less(b, a) }},
	{"(%s & %s)", func(a, b float64) float64 { return choose(isTrue(a), b, 0) }},
	{"(%s | %s)", func(a, b float64) float64 { return choose(isTrue(a) || isTrue(b), 1, 0) }},
}

// tests is how many at the end of binaries suit a condition.
const tests = 4

var unaries = []struct {
	format string
	eval   func(a float64) float64
}{
	{"!%s", func(a float64) float64 { return choose(isTrue(a), 0, 1) }},
	{"-%s", func(a float64) float64 { return 0 - a }},
	{"fabs(%s)", math.Abs},
	{"floor(%s)", math.Floor},
	{"sqrt(%s)", math.Sqrt},
}

// frame holds the variables of one call.
type frame []float64

type expression struct {
	text string
	eval func(frame) float64
}

type variable struct {
	name     string
	index    int
	readOnly bool // A counter, on which the program's end depends.
}

type function struct {
	name             string
	arity, frameSize int
	recursive        bool // Its first parameter bounds the depth.
	cost             int
	body             expression
}

type generator struct {
	random         *rand.Rand
	source, output strings.Builder
	functions      []*function

	// These describe the function being written.
	scope       []variable
	frameSize   int
	trips, cost int
}

func (g *generator) print(x float64) {
	text := strconv.FormatFloat(x, 'f', 6, 64)
	g.output.WriteString(strings.ToLower(strings.TrimPrefix(text, "+")) + "\n")
}

func (g *generator) declare(readOnly bool) variable {
	v := variable{fmt.Sprintf("v%d", g.frameSize), g.frameSize, readOnly}
	g.scope, g.frameSize = append(g.scope, v), g.frameSize+1
	return v
}

func (g *generator) define() {
	f := &function{name: fmt.Sprintf("f%d", len(g.functions)), arity: 1 + g.random.IntN(3), recursive: g.random.IntN(3) == 0}
	if g.random.IntN(3) == 0 {
		f.arity += g.random.IntN(20)
	}
	g.scope, g.frameSize, g.trips, g.cost = nil, 0, 1, 0
	var parameters []string
	for i := range f.arity {
		parameters = append(parameters, g.declare(i == 0 && f.recursive).name)
	}
	if f.body = g.expression(1 + g.random.IntN(6)); f.recursive {
		f.body = conditional(expression{"v0 < 1", func(v frame) float64 { return less(v[0], 1) }}, f.body, g.recursion(f))
		g.cost *= 16
	}
	f.frameSize, f.cost = g.frameSize, g.cost
	g.functions = append(g.functions, f)
	fmt.Fprintf(&g.source, "def %s(%s) %s;\n", f.name, strings.Join(parameters, " "), f.body.text)
}

// recursion returns a tail call of f, or an expression with one or two other calls of it.
func (g *generator) recursion(f *function) expression {
	recur := func() expression {
		return g.callWith(f, expression{"v0 - 1", func(v frame) float64 { return v[0] - 1 }}, 1)
	}
	switch g.random.IntN(3) {
	case 0:
		return recur()
	case 1:
		return g.binary(0, g.expression(2), recur())
	}
	return g.binary(0, recur(), recur())
}

func (g *generator) expression(depth int) expression {
	g.cost += g.trips
	if depth <= 0 {
		return g.leaf()
	}
	switch roll := g.random.IntN(20); {
	case roll < 2:
		return conditional(g.condition(depth-1), g.expression(depth-1), g.expression(g.random.IntN(depth)))
	case roll < 4 && g.trips < 20:
		return g.sequence(g.loop(depth-1), g.expression(depth-1))
	case roll < 6:
		return g.variables(depth - 1)
	case roll < 10 && len(g.scope) > 0:
		return g.sequence(g.assignment(depth-1), g.expression(depth-1))
	case roll == 10:
		operand := g.expression(depth - 1)
		return expression{"printd(" + operand.text + ")", func(v frame) float64 { g.print(operand.eval(v)); return 0 }}
	case roll == 11:
		operator, operand := unaries[g.random.IntN(len(unaries))], g.expression(depth-1)
		return expression{fmt.Sprintf(operator.format, operand.text), func(v frame) float64 { return operator.eval(operand.eval(v)) }}
	case roll < 14 && len(g.functions) > 0:
		if f := g.functions[g.random.IntN(len(g.functions))]; f.cost*g.trips < 20000 {
			g.cost += f.cost * g.trips
			return g.call(f, min(depth-1, 2))
		}
	}
	return g.binary(0, g.expression(depth-1), g.expression(g.random.IntN(depth)))
}

func constant(x float64) expression {
	return expression{strconv.FormatFloat(x, 'f', -1, 64), func(frame) float64 { return x }}
}

func (g *generator) leaf() expression {
	switch roll := g.random.IntN(100); {
	case roll < 70 && len(g.scope) > 0:
		x := g.scope[g.random.IntN(len(g.scope))]
		return expression{x.name, func(v frame) float64 { return v[x.index] }}
	case roll == 70:
		return expression{"1e999", func(frame) float64 { return math.Inf(1) }}
	case roll == 71:
		return expression{"(0 * -1)", func(frame) float64 { return math.Copysign(0, -1) }}
	case roll%2 == 0:
		return constant(float64(g.random.IntN(3)))
	}
	return constant(float64(g.random.IntN(4000)) / 1000)
}

// binary applies one of binaries[first:].
func (g *generator) binary(first int, a, b expression) expression {
	operator := binaries[first+g.random.IntN(len(binaries)-first)]
	return expression{fmt.Sprintf(operator.format, a.text, b.text), func(v frame) float64 {
		left := a.eval(v)
		return operator.eval(left, b.eval(v))
	}}
}

func (g *generator) sequence(a, b expression) expression {
	return expression{"(" + a.text + " : " + b.text + ")", func(v frame) float64 { a.eval(v); return b.eval(v) }}
}

func (g *generator) condition(depth int) expression {
	if depth <= 0 || g.random.IntN(3) == 0 {
		return g.expression(min(depth, 1))
	}
	return g.binary(len(binaries)-tests, g.condition(depth-1), g.condition(depth-1))
}

func conditional(test, yes, no expression) expression {
	return expression{fmt.Sprintf("(if %s then %s else %s)", test.text, yes.text, no.text), func(v frame) float64 {
		if isTrue(test.eval(v)) {
			return yes.eval(v)
		}
		return no.eval(v)
	}}
}

func (g *generator) assignment(depth int) expression {
	x, value := g.scope[g.random.IntN(len(g.scope))], g.expression(depth)
	if x.readOnly {
		return value
	}
	return expression{fmt.Sprintf("(%s = %s)", x.name, value.text), func(v frame) float64 {
		v[x.index] = value.eval(v)
		return v[x.index]
	}}
}

// variables declares a few, or now and then more than there are registers, and uses them all at its end.
func (g *generator) variables(depth int) expression {
	outer, count := len(g.scope), 1+g.random.IntN(3)
	if g.random.IntN(8) == 0 {
		count += 18
	}
	var texts []string
	var initial []expression
	for range count {
		value := g.expression(min(depth, 1))
		initial, texts = append(initial, value), append(texts, g.declare(false).name+" = "+value.text)
	}
	declared, body := append([]variable(nil), g.scope[outer:]...), g.expression(depth)
	for _, x := range declared {
		sum := body
		body = expression{sum.text + " + " + x.name, func(v frame) float64 {
			left := sum.eval(v)
			return left + v[x.index]
		}}
	}
	g.scope = g.scope[:outer]
	return expression{fmt.Sprintf("(var %s in %s)", strings.Join(texts, ", "), body.text), func(v frame) float64 {
		for i, x := range declared {
			v[x.index] = initial[i].eval(v)
		}
		return body.eval(v)
	}}
}

func (g *generator) loop(depth int) expression {
	outer, limit := len(g.scope), g.random.IntN(5)
	counter, also := g.declare(true), constant(1)
	g.trips *= limit + 1
	if g.random.IntN(2) == 0 {
		also = g.condition(min(depth, 2))
	}
	body := g.assignment(depth)
	g.trips /= limit + 1
	g.scope = g.scope[:outer]
	text := fmt.Sprintf("(for %[1]s = 0, %[1]s < %d & %s in %s)", counter.name, limit, also.text, body.text)
	return expression{text, func(v frame) float64 {
		for v[counter.index] = 0; isTrue(also.eval(v)) && v[counter.index] < float64(limit); v[counter.index]++ {
			body.eval(v)
		}
		return 0
	}}
}

func (g *generator) call(f *function, depth int) expression {
	if f.recursive {
		return g.callWith(f, constant(float64(g.random.IntN(4))), depth)
	}
	return g.callWith(f, g.expression(depth), depth)
}

func (g *generator) callWith(f *function, first expression, depth int) expression {
	args, texts := []expression{first}, []string{first.text}
	for len(args) < f.arity {
		arg := g.expression(g.random.IntN(depth + 1))
		args, texts = append(args, arg), append(texts, arg.text)
	}
	return expression{f.name + "(" + strings.Join(texts, ", ") + ")", func(v frame) float64 {
		callee := make(frame, f.frameSize)
		for i, arg := range args {
			callee[i] = arg.eval(v)
		}
		return f.body.eval(callee)
	}}
}
