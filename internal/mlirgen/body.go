package mlirgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

type value struct {
	name string
	t    *typ

	// An index may be known to lie in a small range, and to be fit for an affine map.
	isSmall   bool
	low, high int
	role      affineRole

	isVariable bool // Memory that is only loaded and stored, at constant places, so passes can promote it.
}

func (v *value) String() string { return v.name }

func (v *value) within(low, high int) *value {
	v.isSmall, v.low, v.high = true, low, high
	return v
}

// A scope is a stretch of code that control enters at its top.
type scope struct {
	nesting    int
	isTop      bool // It stands directly in the function.
	hasBlocks  bool // Its region may have more than one block.
	unobserved []*value
	heap       []*value // To be freed at its end.
}

// view is what the next op can use.
type view struct {
	*scope
	values  []*value // Those that are meant to be used again.
	recent  []*value // All operands so far. Most have one use, as many patterns require.
	recipes []recipe
}

// body is the state of the function being written.
type body struct {
	text     []byte
	indent   int
	names    int
	function *function
	round    *value
	budget   int  // How many more ops it should have.
	trips    int  // At most how often the next op runs in one call.
	cost     int  // At most how many ops run in one call.
	lifted   *typ // If set, each scalar stands for an array of this kind and shape.
	view
}

const (
	maxNesting = 3
	maxTrips   = 24
	maxCost    = 2500
)

func (g *generator) line(format string, args ...any) {
	for i, arg := range args {
		if t, ok := arg.(*typ); ok && g.lifted != nil {
			args[i] = g.withElement(g.lifted, t)
		}
	}
	g.text = append(g.text, strings.Repeat("  ", g.indent)...)
	g.text = append(fmt.Appendf(g.text, format, args...), '\n')
	g.budget--
	g.cost += g.trips
}

func (g *generator) fresh(t *typ) *value {
	g.names++
	return &value{name: "%v" + strconv.Itoa(g.names), t: t}
}

// op writes an op with one result.
func (g *generator) op(t *typ, format string, args ...any) *value {
	v := g.fresh(t)
	g.line("%"+v.name+" = "+format, args...)
	return v
}

// ops writes an op, or the first line of one, with any number of results.
func (g *generator) ops(types []*typ, format string, args ...any) []*value {
	results := lists.Map(types, g.fresh)
	if len(results) > 0 {
		format, args = "%s = "+format, append([]any{commas(results)}, args...)
	}
	g.line(format, args...)
	return results
}

func typesOf(values []*value) []*typ { return lists.Map(values, func(v *value) *typ { return v.t }) }

// typed lists values as a terminator does.
func typed(values []*value) string {
	if len(values) == 0 {
		return ""
	}
	return commas(values) + " : " + commas(typesOf(values))
}

// declarations lists values as a function or a block does.
func declarations(values []*value) string {
	return commas(lists.Map(values, func(v *value) string { return v.name + ": " + v.t.name }))
}

// arrow lists the result types of an op with regions.
func arrow(types []*typ) string {
	if len(types) == 0 {
		return ""
	}
	return " -> (" + commas(types) + ")"
}

// share lets later ops use values.
func (g *generator) share(values ...*value) { g.values = append(g.values, values...) }

// keep shares values, and sees that most of them reach the output. The rest are for dead-code removal.
func (g *generator) keep(values ...*value) {
	g.share(values...)
	for _, v := range values {
		if !g.oneIn(8) {
			g.unobserved = append(g.unobserved, v)
		}
	}
}

// find returns a shared value that passes a test, more likely a late one, or nil.
func (g *generator) find(test func(*value) bool) *value {
	candidates := filtered(g.values, test)
	if len(candidates) == 0 {
		return nil
	}
	return candidates[max(g.IntN(len(candidates)), g.IntN(len(candidates)))]
}

// enter starts a scope within the present one. It runs up to trips times for each time that one does.
func (g *generator) enter(trips int) (leave func()) {
	outer, outerTrips := g.view, g.trips
	g.scope, g.trips = &scope{nesting: g.nesting + 1}, g.trips*max(trips, 1)
	g.values, g.recent, g.recipes = slices.Clip(g.values), slices.Clip(g.recent), slices.Clip(g.recipes)
	return func() { g.view, g.trips = outer, outerTrips }
}

// region writes what stands between an op's braces.
func (g *generator) region(trips int, write func()) {
	defer g.enter(trips)()
	g.indent++
	write()
	g.indent--
}

// canNest reports whether there is room for an op whose region runs so many times.
func (g *generator) canNest(trips int) bool {
	return g.nesting < maxNesting && g.trips*trips <= maxTrips && g.cost < maxCost
}

// fill writes up to count statements, and settles the scope.
func (g *generator) fill(count int) {
	for ; count > 0 && g.budget > 0; count-- {
		pick(g, g.statements...).write(g)
	}
	g.settle()
}

// settle observes what the scope has kept, and frees its heap. Only a terminator and its operands may follow.
func (g *generator) settle() {
	g.observe(g.unobserved)
	g.free(g.heap)
	if len(g.heap) > 0 {
		g.dropMemory()
	}
	g.unobserved, g.heap = nil, nil
}

func (g *generator) free(buffers []*value) {
	for _, buffer := range buffers {
		g.line("memref.dealloc %s : %s", buffer, buffer.t)
	}
}

// dropMemory forgets all that leads to the scope's own memory.
func (g *generator) dropMemory() {
	g.values = filtered(g.values, func(v *value) bool { return v.t.owner != g.scope })
	g.recipes = filtered(g.recipes, func(r recipe) bool { return r.view.scope != g.scope })
}

// yield fills a region, and ends it with values of the given types.
func (g *generator) yield(terminator string, types []*typ) {
	g.fill(g.IntN(4))
	g.line("%s %s", terminator, typed(g.operands(types)))
}

// define writes a function of its own, and then returns to the present one.
func (g *generator) define(header string, write func()) {
	outer := g.body
	g.body = body{indent: 1, names: maxParameters, trips: 1, view: view{scope: &scope{isTop: true, hasBlocks: true}}}
	write()
	fmt.Fprintf(&g.module, "%s {\n%s}\n", header, g.text)
	g.body = outer
}

// isNew reports whether a symbol has yet to be declared, which the caller must then do.
func (g *generator) isNew(symbol string) bool {
	defer func() { g.declared[symbol] = true }()
	return !g.declared[symbol]
}
