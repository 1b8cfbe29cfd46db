package mlirgen

import "fmt"

// observe makes the output depend on every bit of some values, and on what is in their memory.
func (g *generator) observe(values []*value) {
	if len(values) > 0 && g.oneIn(3) { // With no call, so that there are leaf functions and full registers.
		g.record(g.digest(g.contents(values)))
		return
	}
	for _, v := range g.contents(values) {
		name := "show_" + v.t.name
		if g.isNew(name) {
			x := &value{name: "%x", t: v.t}
			g.define(fmt.Sprintf("func.func private @%s(%%x: %s) attributes {no_inline}", name, v.t), func() {
				g.record(g.digest([]*value{x}))
				g.line("return")
			})
		}
		g.line("func.call @%s(%s) : (%s) -> ()", name, v, v.t)
		g.cost += 8 * g.trips
	}
}

// contents returns the scalars in some values.
func (g *generator) contents(values []*value) (scalars []*value) {
	for _, v := range values {
		switch v.t.kind {
		case aggregateKind:
			for i := range v.t.members {
				scalars = append(scalars, g.contents([]*value{g.extract(v, i)})...)
			}
		case complexKind:
			scalars = append(scalars, g.part("re", v), g.part("im", v))
		case vectorKind, tensorKind:
			scalars = append(scalars, g.arrayContents(v)...)
		case memrefKind:
			scalars = append(scalars, g.elements(v)...)
		case pointerKind:
			scalars = append(scalars, g.contents(g.pointees(v))...)
		default:
			scalars = append(scalars, v)
		}
	}
	return scalars
}

// digest returns an i64 that changes if any one of some scalars does.
func (g *generator) digest(scalars []*value) (sum *value) {
	for _, v := range scalars {
		if isFloat(v.t) {
			v = g.bitsOf(v)
		}
		for shift := 0; shift < v.t.bits; shift += 64 {
			word := v
			if shift > 0 {
				word = g.apply(shiftRight, v, g.int(v.t, shift))
			}
			if word = g.convert(word, i64); sum == nil {
				sum = word
			} else {
				sum = g.mix(sum, word)
			}
		}
	}
	return sum
}

func (g *generator) mix(sum, word *value) *value {
	return g.binary("arith.subi", g.binary("arith.muli", sum, g.int(i64, 0x2545F491)), word)
}

func (g *generator) record(word *value) {
	if g.prints {
		g.line("vector.print %s : i64", word)
		return
	}
	cell := g.digestCell()
	sum := g.load(cell) // Its high bits are carried downward, so that a wrong sign does not cancel another.
	g.store(g.mix(g.binary("arith.xori", sum, g.binary("arith.shrui", sum, g.int(i64, 29))), word), cell)
}

func (g *generator) digestCell() *value {
	if g.isNew("digest") {
		fmt.Fprintln(&g.module, "memref.global @digest : memref<i64> = dense<0>")
	}
	t := g.memrefType(i64, denseShape(), nil)
	return g.op(t, "memref.get_global @digest : %s", t)
}
