// Package typedgen writes random programs in typed Kaleidoscope, together with what they print. It works that out
// in Go, sharing nothing with the compiler: each piece of text is made along with a function that does the same.
//
// A program has few types and few variables, so that what it overwrites is often still in use.
package typedgen

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Program returns the program for a seed. It ends with its output, in comments that [Output] reads.
func Program(seed uint64) string {
	text, _ := pruned(seed, nil)
	return text
}

const outputMark = "#=> "

// Output returns what a program says that it prints.
func Output(program string) string {
	var output strings.Builder
	for line := range strings.Lines(program) {
		if _, printed, ok := strings.Cut(line, outputMark); ok {
			output.WriteString(printed)
		}
	}
	return output.String()
}

// Shrink drops statements from the program for a seed, and makes expressions literals, for as long as it still fails.
func Shrink(seed uint64, fails func(program string) bool) string {
	cuts, tried := map[int]bool{}, map[string]bool{}
	text, parts := pruned(seed, nil)
	for before := ""; before != text; {
		before = text
		for part := 0; part < len(parts); part++ {
			if !cuts[part] {
				cuts[part] = true
				smaller, _ := pruned(seed, cuts)
				if cuts[part] = smaller == text || len(smaller) < len(text) && !tried[smaller] && fails(smaller); cuts[part] {
					text = smaller
				}
				tried[smaller] = true
			}
			if cuts[part] {
				part = parts[part] - 1
			}
		}
	}
	return text
}

// A node is an expression or a statement, and what it does.
type node struct {
	text string
	eval func(f *frame) value
}

type generator struct {
	*rand.Rand
	universe
	context
	functions []*function
	items     []item
	names     int
	// Each program favours some producers and lacks others, which finds more than giving each the same mix.
	favour map[string]int
	// Most arrays have one size, so that they match. Those of numbers may be long enough for a vector loop and its remainder.
	usualSize     int
	hasLongArrays bool

	// The statements and expressions are numbered as they start. Those that are cut are made and then dropped, so the rest stay the same.
	cuts map[int]bool
	ends []int // For each, the first number that is not inside it.
}

// context is what may be written at some place.
type context struct {
	scope    []*variable
	lastRead *variable
	function *function // Nil at the top level.
	inLoop   bool
	witness  *variable // In a generic function, a parameter of type T.
}

// An item is a declaration, or with no name a statement of the top level.
type item struct {
	name string
	node
}

func pruned(seed uint64, cuts map[int]bool) (text string, ends []int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), cuts: cuts, favour: map[string]int{}}
	g.items, g.usualSize = slices.Clone(prelude), pick(g, 3, 4, 5, 8, 9)
	g.chooseTypes()
	for range 2 + g.IntN(3) {
		g.global()
	}
	for range 2 + g.IntN(4) {
		g.define()
	}
	for range 4 {
		g.topLevel()
	}
	return finish(append(g.items, item{node: printing(constant(`"end"`, "end"))})), g.ends
}

var prelude = []item{
	{"zero", node{text: "def zero[T](): T { var none: T; none }"}},
	{"collect", node{text: "struct Ring { next: *Ring, load: [u8] };\ndef collect(): void { var r = &Ring{load: zeros[u8](4200000)}; r.next = r }"}},
	{"ramp", node{text: "def ramp[T](n: int, step: int): [T] { var xs = zeros[T](n); for i in 0..n { xs[i] = T(i * step + 1) }; xs }"}},
	{"grid", node{text: "def grid[T](m: int, n: int): [T, 2] { var xs = zeros[T](m, n); for i in 0..m { for j in 0..n { xs[i, j] = T(7 * i - j) } }; xs }"}},
}

func (g *generator) global() {
	t := g.anyType()
	initial := g.part(func() node { return g.literal(t, 0) }, func() node { return g.plain(t) })
	v := g.declare(t)
	g.items = append(g.items, item{v.name, node{fmt.Sprintf("global %s: %s = %s", v.name, t, initial.text), func(f *frame) value {
		f.globals[v] = &cell{value: initial.eval(f)}
		return nil
	}}})
}

func (g *generator) topLevel() {
	g.items = append(g.items, item{node: g.optional(func() node {
		return g.reporting(g.block(2+g.IntN(3), 3, g.printVariables))
	})}, item{node: g.optional(g.printVariables)})
}

// finish leaves out the statements whose output the language does not fix, and the declarations that nothing needs.
func finish(items []item) string {
	items = slices.DeleteFunc(items, func(it item) bool { return it.text == "" })
	output, undecided := run(items)
	for ; undecided >= 0; output, undecided = run(items) {
		items = slices.Delete(items, undecided, undecided+1)
	}
	text, used := "", map[string]bool{"": true}
	for _, it := range slices.Backward(items) {
		if used[it.name] || !isName(it.name) {
			text = it.text + ";\n" + text
			for _, word := range strings.FieldsFunc(it.text, isSeparator) {
				used[word] = true
			}
		}
	}
	return text + regexp.MustCompile(`.*\n`).ReplaceAllString(output, outputMark+"$0")
}

func isSeparator(c rune) bool { return (c < '0' || c > '9') && (c|' ' < 'a' || c|' ' > 'z') }
func isName(text string) bool { return !strings.ContainsFunc(text, isSeparator) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// part makes something that the shrinker may replace. The replacement must not use random numbers.
func (g *generator) part(whole, replacement func() node) node {
	number := len(g.ends)
	g.ends = append(g.ends, 0)
	n := whole()
	if g.ends[number] = len(g.ends); g.cuts[number] {
		return replacement()
	}
	return n
}

func (g *generator) optional(statement func() node) node {
	return g.part(statement, func() node { return constant("", nil) })
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// A producer is one way to write something. It gives a node with no text if it cannot do so here.
type producer struct {
	name   string
	weight int
	make   func() node
}

func (g *generator) produce(producers ...producer) node {
	weights, total := make([]int, len(producers)), 0
	for i, p := range producers {
		if g.favour[p.name] == 0 {
			g.favour[p.name] = pick(g, 1, 8, 8, 8, 24)
		}
		weights[i] = p.weight * g.favour[p.name]
		total += weights[i]
	}
	for {
		i := 0
		for left := g.IntN(total); left >= weights[i]; i++ {
			left -= weights[i]
		}
		if n := producers[i].make(); n.eval != nil {
			return n
		}
	}
}

func constant(text string, v value) node { return node{text, func(*frame) value { return v }} }

// strict returns a node that evaluates its operands from left to right. The format has a %s for each.
func strict(format string, apply func(v []value) value, operands ...node) node {
	texts := make([]any, len(operands))
	for i, operand := range operands {
		texts[i] = operand.text
	}
	return node{fmt.Sprintf(format, texts...), func(f *frame) value { return apply(f.evalAll(operands)) }}
}

// holes returns a format for a list of n things.
func holes(n int) string { return strings.TrimSuffix(strings.Repeat("%s, ", n), ", ") }
