package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// Every element of a memref in scope has a value. Any two memrefs may overlap, unless one is new.

func memrefs() dialect {
	onBuffer := func(write func(*generator, *value)) func(*generator) {
		return func(g *generator) {
			buffer := g.find(func(v *value) bool { return isMemRef(v.t) && !v.isVariable })
			if buffer == nil || g.oneIn(8) {
				t := pick(g, g.scalars...)
				buffer = g.global("inputs_"+t.name, t, tableSize)
				g.share(buffer)
			}
			write(g, buffer)
		}
	}
	return dialect{
		producers: []producer{
			{16, isScalar, func(g *generator, t *typ, _ int) *value {
				if buffer := g.find(func(v *value) bool { return isMemRef(v.t) && v.t.elem == t }); buffer != nil {
					return g.load(buffer, g.position(buffer)...)
				}
				return nil
			}},
			{2, isIndex, func(g *generator, _ *typ, _ int) *value {
				if buffer := g.find(func(v *value) bool { return isMemRef(v.t) && v.t.rank() > 0 && !v.isVariable }); buffer != nil {
					return g.measure(buffer)
				}
				return nil
			}},
		},
		statements: []statement{
			{3, (*generator).variable},
			{2, func(g *generator) {
				g.keep(g.newBuffer(pick(g, "alloc", "alloca"), pick(g, g.scalars...), g.someShape()))
			}},
			{8, (*generator).assign},
			{6, onBuffer(func(g *generator, buffer *value) {
				for range g.between(1, 3) {
					buffer = g.someView(buffer)
				}
				if g.keep(buffer); len(buffer.t.shape.sizes) > 0 && g.oneIn(2) {
					g.keep(g.measure(buffer))
				}
			})},
			{1, (*generator).allocaScope},
			{1, onBuffer((*generator).copyMemory)},
			{1, onBuffer((*generator).atomicUpdate)},
			{1, onBuffer(func(g *generator, buffer *value) { g.share(g.choose(g.value(i1, 1), buffer, g.value(buffer.t, 0))) })},
			{1, (*generator).punnedViews},
			{1, (*generator).reallocate},
		},
	}
}

func (g *generator) load(buffer *value, position ...*value) *value {
	return g.op(buffer.t.elem, "memref.load %s[%s] : %s", buffer, commas(position), buffer.t)
}

func (g *generator) store(x, buffer *value, position ...*value) {
	g.line("memref.store %s, %s[%s] : %s", x, buffer, commas(position), buffer.t)
}

func (g *generator) position(buffer *value) []*value {
	if buffer.isVariable {
		return lists.Map(buffer.t.shape.sizes, func(size int) *value { return g.int(index, g.IntN(size)) })
	}
	return lists.Map(buffer.t.shape.sizes, g.below)
}

func (g *generator) someShape() shape {
	return g.partlyDynamic(pick(g, []int{g.between(1, 12)}, []int{g.between(1, 4), g.between(1, 4)}, []int{2, g.between(1, 3), 2}))
}

func (g *generator) partlyDynamic(sizes []int) shape {
	return shape{sizes: sizes, static: lists.Map(sizes, func(size int) int { return pick(g, size, size, dynamic) })}
}

func (g *generator) dynamicSizes(s shape) (sizes []*value) {
	for i, size := range s.static {
		if size == dynamic {
			sizes = append(sizes, g.known(s.sizes[i]))
		}
	}
	return sizes
}

// allocate returns memory whose elements have no value yet, by memref.alloc or memref.alloca.
func (g *generator) allocate(op string, elem *typ, s shape) *value {
	sizes, t := g.dynamicSizes(s), g.memrefType(elem, s, g.scope)
	buffer := g.op(t, "memref.%s(%s)%s : %s", op, commas(sizes), pick(g, "", "", "", " {alignment = 64}"), t)
	if op == "alloc" {
		g.heap = append(g.heap, buffer)
	}
	return buffer
}

// unrolled bounds the memrefs whose elements are visited without a loop.
const unrolled = 4

// eachPosition writes code for each element of a small memref.
func (g *generator) eachPosition(sizes []int, visit func(position []*value), outer ...*value) {
	if len(sizes) == 0 {
		visit(outer)
		return
	}
	for i := range sizes[0] {
		g.eachPosition(sizes[1:], visit, append(slices.Clip(outer), g.int(index, i))...)
	}
}

func (g *generator) newBuffer(op string, elem *typ, s shape) *value {
	buffer := g.allocate(op, elem, s)
	if s.count() <= unrolled {
		g.eachPosition(s.sizes, func(position []*value) { g.store(g.value(elem, 0), buffer, position...) })
		return buffer
	}
	counters := lists.Map(s.sizes, func(size int) *value { return g.fresh(index).within(0, size-1) })
	g.line("scf.forall (%s) in (%s) {", commas(counters), commas(s.sizes))
	g.region(s.count(), func() {
		sum := g.round
		for _, counter := range counters {
			sum = g.binary("arith.addi", g.binary("arith.muli", sum, g.int(index, 5)), counter)
		}
		if g.declared["inputs_"+elem.name] {
			g.store(g.load(g.global("inputs_"+elem.name, elem, tableSize), g.binary("arith.remui", sum, g.int(index, tableSize))), buffer, counters...)
		} else {
			g.store(g.convert(g.binary("arith.muli", sum, g.int(index, 37)), elem), buffer, counters...)
		}
	})
	g.line("}")
	return buffer
}

// variable makes memory that SROA and mem2reg can do away with.
func (g *generator) variable() {
	buffer := g.newBuffer("alloca", pick(g, g.scalars...), denseShape(pick(g, nil, nil, []int{1}, []int{3}, []int{2, 2})...))
	buffer.isVariable = true
	g.keep(buffer)
}

// assign stores to memory. It may load before that and use the value after, or load again.
func (g *generator) assign() {
	buffer := g.find(func(v *value) bool { return isMemRef(v.t) })
	if buffer == nil {
		g.variable()
		return
	}
	t, position := buffer.t.elem, g.position(buffer)
	if g.oneIn(2) {
		g.store(g.value(t, 2), buffer, position...)
		return
	}
	alias := g.find(func(v *value) bool { return isMemRef(v.t) && v.t.elem == t })
	other := g.position(alias)
	g.aroundStore(t, func() *value { return g.load(buffer, position...) }, func(x *value) {
		if g.oneIn(2) {
			alias, other = buffer, position
		}
		g.store(x, alias, other...)
	})
}

// aroundStore writes a load whose only use comes just after a store that may change its memory.
func (g *generator) aroundStore(t *typ, load func() *value, store func(*value)) {
	x, y := g.value(t, 1), g.value(t, 0)
	old := load()
	if store(x); g.oneIn(3) {
		y = load()
	}
	switch {
	case g.oneIn(4):
		g.keep(g.compare(g.predicate(t), y, old))
	case isFloat(t):
		g.keep(g.binary(pick(g, "arith.subf", "arith.mulf"), y, old))
	case g.oneIn(3):
		g.keep(g.convert(old, i64), y)
	default:
		g.keep(g.apply(pick(g, add, subtract, xor, multiply), y, old))
	}
}

// elements returns scalars that depend on all that is in a memref, a tensor or a vector.
func (g *generator) elements(buffer *value) (scalars []*value) {
	sizes := buffer.t.shape.sizes
	if buffer.t.shape.count() <= unrolled {
		g.eachPosition(sizes, func(position []*value) { scalars = append(scalars, g.element(buffer, position...)) })
		return g.contents(scalars)
	}
	zero, one := g.int(index, 0), g.int(index, 1)
	var sumFrom func(sum *value, position []*value) *value
	sumFrom = func(sum *value, position []*value) *value {
		if len(position) == len(sizes) {
			return g.digest(g.contents([]*value{sum, g.element(buffer, position...)}))
		}
		size, counter, carried := sizes[len(position)], g.fresh(index), g.fresh(i64)
		result := g.op(i64, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> (i64) {", counter, zero, g.int(index, size), one, carried, sum)
		g.region(size, func() { g.line("scf.yield %s : i64", sumFrom(carried, append(position, counter))) })
		g.line("}")
		return result
	}
	return []*value{sumFrom(g.int(i64, 0), nil)}
}

// measure returns a size, a stride or an offset.
func (g *generator) measure(buffer *value) *value {
	if g.oneIn(4) {
		return pick(g, g.metadata(buffer)[1:]...)
	}
	dimension := g.known(g.IntN(len(buffer.t.shape.sizes)))
	if g.oneIn(4) {
		buffer = g.withoutRank(buffer)
	}
	if g.oneIn(6) {
		return g.op(index, "memref.rank %s : %s", buffer, buffer.t)
	}
	return g.op(index, "memref.dim %s, %s : %s", buffer, dimension, buffer.t)
}

// allocaScope gives back its stack, with anything in it.
func (g *generator) allocaScope() {
	if g.portable || !g.canNest(1) { // MLIR cannot lower control flow in one.
		return
	}
	types := g.carriedTypes()
	results := g.ops(types, "memref.alloca_scope%s {", arrow(types))
	g.region(1, func() {
		g.keep(g.newBuffer("alloca", pick(g, g.scalars...), g.someShape()))
		g.yield("memref.alloca_scope.return", types)
	})
	g.line("}")
	g.keep(results...)
}

func (g *generator) copyMemory(buffer *value) {
	s := denseShape(buffer.t.shape.sizes...)
	from, to := buffer, buffer
	if g.oneIn(2) {
		to = g.allocate(pick(g, "alloc", "alloca"), buffer.t.elem, s)
	} else {
		from = g.newBuffer("alloca", buffer.t.elem, s)
	}
	g.line("memref.copy %s, %s : %s to %s", from, to, from.t, to.t)
	g.keep(to)
}

func (g *generator) atomicUpdate(buffer *value) {
	t := buffer.t.elem
	if !isMachineInteger(t) && !isMachineFloat(t) {
		return
	}
	x, access := g.value(t, 1), fmt.Sprintf("%s[%s]", buffer, commas(g.position(buffer)))
	if isInteger(t) && !g.portable && g.oneIn(2) { // MLIR cannot lower this in every region.
		current := g.fresh(t)
		old := g.op(t, "memref.generic_atomic_rmw %s : %s {", access, buffer.t)
		g.line("^update(%s: %s):", current, t)
		g.region(1, func() { g.line("memref.atomic_yield %s : %s", g.binary("arith.subi", x, current), t) })
		g.line("}")
		g.keep(old, buffer)
		return
	}
	operation := pick(g, "addi", "assign", "maxs", "maxu", "mins", "minu", "ori", "andi")
	if isFloat(t) {
		operation = pick(g, "addf", "assign", "maximumf", "minimumf")
	}
	g.keep(g.op(t, "memref.atomic_rmw %s %s, %s : (%s, %s) -> %[4]s", operation, x, access, t, buffer.t), buffer)
}

// punnedViews looks at the same bytes as integers of two types.
func (g *generator) punnedViews() {
	const size, step = 16, 8
	t := g.memrefType(i8, denseShape(size), g.scope)
	bytes := g.op(t, "memref.alloca() {alignment = %d} : %s", step, t)
	view := func(elem *typ, offset int) *value {
		viewed := g.memrefType(elem, denseShape((size-offset)*8/elem.bits), g.scope)
		return g.op(viewed, "memref.view %s[%s][] : %s to %s", bytes, g.int(index, offset), t, viewed)
	}
	words := view(i64, 0)
	g.eachPosition(words.t.shape.sizes, func(position []*value) { g.store(g.value(i64, 0), words, position...) })
	g.share(view(pick(g, machineIntegers...), pick(g, 0, step)))
	g.keep(words)
}

// reallocate grows or shrinks a buffer, and keeps the part that has values.
func (g *generator) reallocate() {
	elem, before, after := pick(g, g.scalars...), g.between(1, 4), g.between(1, 7)
	old := g.newBuffer("alloc", elem, denseShape(before).withStatic([]int{dynamic}))
	t := g.memrefType(elem, denseShape(after).withStatic([]int{dynamic}), g.scope)
	grown := g.op(t, "memref.realloc %s(%s) : %s to %s", old, g.known(after), old.t, t)
	g.heap[len(g.heap)-1] = grown
	g.keep(g.subview(grown, []int{min(before, after)}, []int{min(before, after)}))
}

func (g *generator) memrefParameter() *typ {
	s := g.someShape()
	if g.oneIn(2) {
		s = s.withAnyLayout()
	}
	return g.memrefType(pick(g, g.scalars...), s, nil)
}

// memrefArgument returns a value for a parameter. It prefers memory that is there, so that parameters overlap.
func (g *generator) memrefArgument(t *typ) *value {
	want := t.shape
	buffer := g.find(func(v *value) bool {
		if !isMemRef(v.t) || v.t.elem != t.elem || v.isVariable || len(v.t.shape.sizes) != len(want.sizes) {
			return false
		}
		for i, size := range v.t.shape.sizes {
			if size < want.sizes[i] || want.isDense() && size != want.sizes[i] {
				return false
			}
		}
		return v.t.shape.isDense() || !want.isDense()
	})
	if buffer == nil {
		buffer = g.newBuffer("alloca", t.elem, denseShape(want.sizes...))
		g.keep(buffer)
	}
	if !want.isDense() {
		buffer = g.subview(buffer, want.sizes, buffer.t.shape.sizes)
	}
	return g.recast(buffer, want)
}
