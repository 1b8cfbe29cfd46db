package mlirgen

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

func branches() dialect {
	return dialect{statements: []statement{
		{5, func(g *generator) {
			switch {
			case !g.canNest(maxBackEdges + 1):
			case g.hasBlocks:
				g.graph()
			default:
				g.executeRegion(g.graph)
			}
		}},
		{1, func(g *generator) {
			x := g.value(g.scalar(isIntegral), 1)
			g.line(`cf.assert %s, "no number is below zero"`, g.compare("uge", x, g.convert(g.known(0), x.t)))
		}},
	}}
}

// maxBackEdges bounds how often control goes backward in one graph.
const maxBackEdges = 3

type block struct {
	label string
	args  []*value
}

type edge struct {
	to   *block
	args []*value
}

func (e edge) String() string {
	if len(e.args) == 0 {
		return e.to.label
	}
	return e.to.label + "(" + typed(e.args) + ")"
}

func (g *generator) newBlock(types []*typ) *block {
	g.names++
	return &block{fmt.Sprint("^b", g.names), lists.Map(types, g.fresh)}
}

func (g *generator) startBlock(b *block) {
	g.indent--
	if len(b.args) == 0 {
		g.line("%s:", b.label)
	} else {
		g.line("%s(%s):", b.label, declarations(b.args))
	}
	g.indent++
}

// branchDialect returns the dialect for a terminator with these edges.
func (g *generator) branchDialect(edges ...edge) string {
	var types []*typ
	for _, e := range edges {
		types = append(types, typesOf(e.args)...)
	}
	if !g.portable && g.inLLVM(types...) { // MLIR merges like blocks, which can hand an index to an llvm branch.
		return "llvm"
	}
	return "cf"
}

func (g *generator) branchIf(condition *value, yes, no edge) {
	g.line("%s.cond_br %s, %s, %s", g.branchDialect(yes, no), condition, yes, no)
}

// randomGraph returns the successors of each block but the last. The first of them is a later
// block. Any block can be reached by forward edges, so it comes after those that dominate it.
func (g *generator) randomGraph(blocks int) [][]int {
	successors, loops := make([][]int, blocks-1), g.IntN(3) > 0
	for i := range successors {
		successors[i] = []int{g.between(i+1, blocks-1)}
		for range pick(g, 0, 0, 1, 1, 1, g.IntN(9)) {
			if loops {
				successors[i] = append(successors[i], g.between(1, blocks-1))
			} else {
				successors[i] = append(successors[i], g.between(i+1, blocks-1))
			}
		}
	}
	for b := 1; b < blocks; b++ {
		if !slices.ContainsFunc(successors[:b], func(targets []int) bool { return slices.Contains(targets, b) }) {
			from := g.IntN(b)
			successors[from] = append(successors[from], b)
		}
	}
	return successors
}

// immediateDominator returns the last block without which the entry cannot reach b.
func immediateDominator(successors [][]int, b int) int {
	for d := b - 1; d > 0; d-- {
		reached := []int{0}
		for i := 0; i < len(reached); i++ {
			if reached[i] != d && reached[i] < len(successors) {
				reached = append(reached, filtered(successors[reached[i]], func(s int) bool { return !slices.Contains(reached, s) })...)
			}
		}
		if !slices.Contains(reached, b) {
			return d
		}
	}
	return 0
}

// graph writes blocks that are joined at random, and often irreducibly. The present block is the
// first, and the scope goes on in the last. Each block uses the values of those that dominate it.
func (g *generator) graph() {
	successors, common := g.randomGraph(g.between(2, 6)), g.carriedTypes()
	blocks := []*block{nil}
	for range successors {
		blocks = append(blocks, g.newBlock(pick(g, common, common, nil, g.carriedTypes())))
	}
	fuel := g.allocate("alloca", i32, denseShape())
	g.store(g.int(i32, maxBackEdges), fuel)
	outer, exported := g.view, make([]view, len(blocks))
	for i, targets := range successors {
		leave := g.enter(maxBackEdges + 1)
		if g.isTop = outer.isTop; i > 0 {
			dominator := exported[immediateDominator(successors, i)]
			g.values, g.recent = slices.Clip(dominator.values), slices.Clip(dominator.recent)
			g.startBlock(blocks[i])
			g.keep(blocks[i].args...)
			g.fill(g.IntN(3))
		}
		edges := lists.Map(targets, func(target int) edge {
			to := blocks[target]
			if i > 0 && slices.Equal(typesOf(to.args), typesOf(blocks[i].args)) {
				return edge{to, g.passOn(blocks[i].args)}
			}
			return edge{to, g.operands(typesOf(to.args))}
		})
		if slices.Min(targets) <= i {
			left := g.binary("arith.subi", g.load(fuel), g.int(i32, 1))
			g.store(left, fuel)
			g.branch(edges, g.compare("sge", left, g.int(i32, 0)))
		} else {
			g.branch(edges, nil)
		}
		g.dropMemory()
		exported[i] = g.view
		leave()
	}
	last := len(successors)
	if !g.portable && g.oneIn(4) { // MLIR does not lower a block that cannot be reached.
		g.startBlock(g.newBlock(nil))
		leave, target := g.enter(1), pick(g, blocks[1:]...)
		g.fill(g.IntN(3))
		g.branch([]edge{{target, g.operands(typesOf(target.args))}}, nil)
		leave()
	}
	g.values = slices.Clip(exported[immediateDominator(successors, last)].values)
	g.startBlock(blocks[last])
	g.keep(blocks[last].args...)
}

// branch takes one of some edges. If there is a permit and it is false, that is the first.
func (g *generator) branch(edges []edge, permit *value) {
	switch {
	case len(edges) == 1:
		g.line("%s.br %s", g.branchDialect(edges...), edges[0])
	case len(edges) > 2 || g.oneIn(8):
		g.switchOver(edges, permit)
	default:
		condition := g.value(i1, 2)
		if permit != nil {
			condition = pick(g, permit, g.apply(and, condition, permit))
		}
		if g.oneIn(3) {
			g.branchIf(g.not(condition), edges[0], edges[1])
		} else {
			g.branchIf(condition, edges[1], edges[0])
		}
	}
}

// switchOver has the first edge as its default. Its cases are close together or far apart, anywhere in the type's range.
func (g *generator) switchOver(edges []edge, permit *value) {
	t := pick(g, i8, i32, i64, g.scalar(isCounter))
	if t == index || g.portable && t.bits > 64 { // MLIR reads each case as 64 bits.
		t = i16
	}
	first, spacing, count := wrapped(g.someInteger(t), 63), pick(g, 1, 1, 3, 7), len(edges)+1
	number := func(n int) *big.Int { return wrapped(plus(first, n*spacing), t.bits) }
	selector := g.apply(add, g.apply(multiply, g.convert(g.below(count+1), t), g.int(t, spacing)), g.exact(t, number(-1)))
	if g.oneIn(4) {
		selector = g.value(t, 1)
	}
	if permit != nil {
		selector = g.choose(permit, selector, g.exact(t, number(-1)))
	}
	var cases []string
	for i, n := range g.Perm(count)[:len(edges)-1] {
		cases = append(cases, fmt.Sprint(number(n), ": ", edges[i+1]))
	}
	if g.branchDialect(edges...) == "llvm" {
		g.line("llvm.switch %s : %s, %s [%s]", selector, t, edges[0], commas(cases))
	} else {
		g.line("cf.switch %s : %s, [default: %s, %s]", selector, t, edges[0], commas(cases))
	}
}
