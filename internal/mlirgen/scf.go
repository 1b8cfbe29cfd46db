package mlirgen

import (
	"fmt"

	"github.com/ksc/ksc/ir/lists"
)

func structuredControl() dialect {
	return dialect{
		producers: []producer{
			{2, isData, func(g *generator, t *typ, depth int) *value {
				arm := func() *value { return g.value(t, depth) }
				return g.either(g.value(i1, depth), t, arm, arm)
			}},
			{3, isCounter, (*generator).divideIfSafe},
			{1, isScalar, (*generator).loadIfSafe},
		},
		statements: []statement{
			{4, (*generator).ifElse},
			{4, (*generator).forLoop},
			{2, (*generator).whileLoop},
			{1, (*generator).indexSwitch},
			{1, (*generator).parallelLoop},
			{1, func(g *generator) {
				if g.canNest(1) {
					g.executeRegion(func() {})
				}
			}},
		},
	}
}

// either writes a conditional expression.
func (g *generator) either(condition *value, t *typ, yes, no func() *value) *value {
	result := g.op(t, "scf.if %s -> (%s) {", condition, t)
	g.region(1, func() { g.line("scf.yield %s : %s", yes(), t) })
	g.line("} else {")
	g.region(1, func() { g.line("scf.yield %s : %s", no(), t) })
	g.line("}")
	return result
}

// onlyIf writes an expression that must not run unless a condition holds: under an if, or in a loop that may have no trips.
func (g *generator) onlyIf(condition, otherwise *value, write func() *value) *value {
	t := otherwise.t
	if g.oneIn(2) {
		return g.either(condition, t, write, func() *value { return otherwise })
	}
	zero := g.int(index, 0)
	result := g.op(t, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> (%s) {",
		g.fresh(index), zero, g.choose(condition, g.int(index, 2), zero), g.int(index, 1), g.fresh(t), otherwise, t)
	g.region(2, func() { g.line("scf.yield %s : %s", write(), t) })
	g.line("}")
	return result
}

// divideIfSafe writes a division that must stay under its test.
func (g *generator) divideIfSafe(t *typ, depth int) *value {
	x, y, zero := g.value(t, depth), g.apply(and, g.value(t, 0), g.int(t, pick(g, -1, 3, -61))), g.int(t, 0)
	division, test := pick(g, divisions...), "ne"
	if division.isSigned {
		test = "sgt"
	}
	return g.onlyIf(g.compare(test, y, zero), x, func() *value { return g.apply(division.spelling, x, y) })
}

// loadIfSafe writes a load that must stay under its test.
func (g *generator) loadIfSafe(t *typ, depth int) *value {
	if !g.declared["inputs_"+t.name] {
		return nil
	}
	table, position, otherwise := g.global("inputs_"+t.name, t, tableSize), g.value(index, depth), g.value(t, 0)
	isInside := g.compare("ult", position, g.int(index, tableSize))
	return g.onlyIf(isInside, otherwise, func() *value { return g.load(table, position) })
}

func (g *generator) ifElse() {
	if g.canNest(1) {
		types := g.carriedTypes()
		g.arms(g.ops(types, "scf.if %s%s {", g.value(i1, 2), arrow(types)), "scf.yield")
	}
}

// arms writes the regions of an if.
func (g *generator) arms(results []*value, terminator string) {
	arm := func() { g.yield(terminator, typesOf(results)) }
	if g.region(1, arm); len(results) > 0 || g.oneIn(2) {
		g.line("} else {")
		g.region(1, arm)
	}
	g.line("}")
	g.keep(results...)
}

// carry returns the values that a loop carries, and the text that gives them their first values.
func (g *generator) carry(types []*typ) (carried []*value, text string) {
	var pairs []string
	for _, first := range g.operands(types) {
		carried = append(carried, g.fresh(first.t))
		pairs = append(pairs, fmt.Sprint(carried[len(carried)-1], " = ", first))
	}
	return carried, commas(pairs)
}

// countedLoop writes a for of either dialect. The header is up to the carried values.
func (g *generator) countedLoop(header, trailer, terminator string, counter *value, trips int) {
	types := g.carriedTypes()
	carried, text := g.carry(types)
	if len(types) > 0 {
		header += " iter_args(" + text + ")" + arrow(types)
	}
	results := g.ops(types, "%s%s {", header, trailer)
	g.region(trips, func() {
		g.share(counter)
		g.share(carried...)
		g.fill(g.IntN(4))
		g.line("%s %s", terminator, typed(g.passOn(carried)))
	})
	g.line("}")
	g.keep(results...)
}

func (g *generator) forLoop() {
	trips, step := pick(g, 0, 1, 2, 3, 3, 4, 5, 9), pick(g, 1, 1, 1, 2, 3)
	if !g.canNest(trips) {
		return
	}
	counter, keyword, trailer := g.fresh(pick(g, index, g.scalar(isCounter))), "", ""
	t, span := counter.t, trips*step-g.IntN(step)
	var low, high *value
	switch g.IntN(3) {
	case 0: // Anywhere in the type's range, and perhaps the wrong way round.
		if low = g.apply(shiftRightSigned, g.value(t, 1), g.int(t, 1)); g.oneIn(2) {
			// This range lies across the change of sign.
			low, keyword = g.apply(xor, low, g.exact(t, powerOfTwo(t.bits-1))), "unsigned "
		}
		high = g.apply(add, low, g.convertAs(g.binary("arith.subi", g.int(index, span), g.below(3)), t, true))
	default:
		first := pick(g, 0, 0, 1, -2)
		low, high = g.convertAs(g.known(first), t, true), g.convertAs(g.known(first+span), t, true)
		if t == index && trips > 0 {
			counter.within(first, first+span-1)
		}
	}
	if t != index {
		trailer = " : " + t.name
	}
	header := fmt.Sprintf("scf.for %s%s = %s to %s step %s", keyword, counter, low, high, g.convert(g.known(step), t))
	g.countedLoop(header, trailer, "scf.yield", counter, trips)
}

func (g *generator) whileLoop() {
	trips := g.between(1, 4)
	if !g.canNest(trips + 1) {
		return
	}
	t, before := g.scalar(isCounter), g.carriedTypes()
	after := append([]*typ{t}, pick(g, before, g.carriedTypes())...)
	left, first := g.fresh(t), g.convert(g.known(trips), t)
	carried, text := g.carry(before)
	if len(carried) > 0 {
		text = ", " + text
	}
	results := g.ops(after, "scf.while (%s = %s%s) : (%s)%s {", left, first, text, commas(append([]*typ{t}, before...)), arrow(after))
	g.region(trips+1, func() {
		g.share(carried...)
		g.fill(g.IntN(3))
		again := g.compare("sgt", left, g.int(t, 0))
		if g.oneIn(2) {
			again = g.apply(and, again, g.value(i1, 1))
		}
		g.line("scf.condition(%s) %s", again, typed(append([]*value{left}, g.operands(after[1:])...)))
	})
	g.line("} do {")
	args := lists.Map(after, g.fresh)
	g.line("^body(%s):", declarations(args))
	g.region(trips, func() {
		g.share(args...)
		g.fill(g.IntN(3))
		g.line("scf.yield %s", typed(append([]*value{g.apply(subtract, args[0], g.int(t, 1))}, g.operands(before)...)))
	})
	g.line("}")
	g.keep(results...)
}

func (g *generator) indexSwitch() {
	if !g.canNest(1) {
		return
	}
	types, results := g.carriedTypes(), ""
	if len(types) > 0 {
		results = " -> " + commas(types)
	}
	values := g.ops(types, "scf.index_switch %s%s", g.below(6), results)
	arm := func(label string) {
		g.line("%s {", label)
		g.region(1, func() { g.yield("scf.yield", types) })
		g.line("}")
	}
	for _, n := range g.Perm(6)[:g.IntN(4)] {
		arm(fmt.Sprint("case ", n))
	}
	arm("default")
	g.keep(values...)
}

// parallelLoop has no effect, and reduces integers, so that the order of its points does not matter.
func (g *generator) parallelLoop() {
	if !g.canNest(6) {
		return
	}
	var counters, lows, highs, steps, firsts []*value
	for i := range g.between(1, 2) {
		low, step := g.between(-1, 1), g.between(1, 2)
		high := low + g.IntN((3-i)*step+1)
		counters = append(counters, g.fresh(index).within(low, max(low, high-1)))
		lows, highs, steps = append(lows, g.known(low)), append(highs, g.known(high)), append(steps, g.known(step))
	}
	for range g.between(1, 2) {
		firsts = append(firsts, g.value(g.scalar(isIntegral), 0))
	}
	types := typesOf(firsts)
	results := g.ops(types, "scf.parallel (%s) = (%s) to (%s) step (%s) init (%s)%s {",
		commas(counters), commas(lows), commas(highs), commas(steps), commas(firsts), arrow(types))
	g.region(6, func() {
		g.share(counters...)
		opening := fmt.Sprintf("scf.reduce(%s) {", typed(g.operands(types)))
		for _, t := range types {
			x, y := g.fresh(t), g.fresh(t)
			g.line("%s", opening)
			g.line("^combine(%s):", declarations([]*value{x, y}))
			g.region(1, func() {
				g.line("scf.reduce.return %s : %s", g.apply(pick(g, add, multiply, xor, pick(g, extremes...)), x, y), t)
			})
			opening = "}, {"
		}
		g.line("}")
	})
	g.line("}")
	g.keep(results...)
}

// executeRegion writes a region that may have many blocks, and that starts with what write does.
func (g *generator) executeRegion(write func()) {
	types := g.carriedTypes()
	results := g.ops(types, "scf.execute_region%s {", arrow(types))
	g.region(1, func() {
		g.hasBlocks = true
		write()
		g.yield("scf.yield", types)
	})
	g.line("}")
	g.keep(results...)
}
