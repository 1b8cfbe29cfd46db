package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// updates holds the ops that a bufferizer would like to do in place, in the patterns in which it must not.
func updates() dialect {
	return dialect{
		producers: []producer{
			{12, isTensor, func(g *generator, t *typ, depth int) *value { return g.update(g.value(t, depth), depth) }},
		},
		statements: []statement{
			{4, onTensor(func(g *generator, v *value) { g.keep(g.update(v, 1)) })},
			{3, onTensor((*generator).readAfterUpdate)},
			{3, onTensor((*generator).updateInLoop)},
			{2, onTensor((*generator).reuseDestination)},
			{1, onTensor((*generator).shift)},
			{1, onTensor((*generator).grow)},
		},
	}
}

// update returns a tensor that an op has made with another as its destination.
func (g *generator) update(dest *value, depth int) *value {
	g.recent = append(g.recent, dest)
	switch roll := g.IntN(10); {
	case roll < 3 || !g.canAffordArrays():
	case roll < 5:
		return g.structured(dest, depth)
	case roll < 8:
		return g.updateSlice(dest, depth)
	case dest.t.rank() > 0 && g.canNest(dest.t.shape.sizes[0]):
		return g.updateTiles(dest, depth)
	}
	return g.op(dest.t, "tensor.insert %s into %s[%s] : %s", g.value(dest.t.elem, depth), dest, commas(g.position(dest)), dest.t)
}

// updateSlice inserts another tensor, or a slice of the same one: updated or not, and where it was or elsewhere.
func (g *generator) updateSlice(dest *value, depth int) *value {
	t := g.partType(dest.t)
	place := g.placeIn(dest.t, t)
	if g.oneIn(3) {
		return g.insertSlice(g.value(t, depth), dest, place)
	}
	part := g.extractSlice(dest, place, t)
	switch g.IntN(5) {
	case 0:
	case 1: // From a slice that may overlap it.
		part = g.simpleLinalg("copy", part, g.sliceOf(dest, t))
	default:
		part = g.update(part, depth-1)
	}
	if g.oneIn(3) {
		place = g.placeIn(dest.t, t)
	}
	if g.oneIn(5) {
		dest = g.update(dest, 0)
	}
	return g.insertSlice(part, dest, place)
}

func (g *generator) insertSlice(part, dest *value, place string) *value {
	return g.op(dest.t, "tensor.insert_slice %s into %s%s : %s into %s", part, dest, place, part.t, dest.t)
}

// updateTiles writes a loop, in order or not, that replaces some rows on each trip.
func (g *generator) updateTiles(dest *value, depth int) *value {
	t, rows := dest.t, dest.t.shape.sizes[0]
	height, isParallel := g.between(1, (rows+1)/2), g.oneIn(2)
	counter, whole, tile := g.fresh(index).within(0, rows/height-1), g.fresh(t), g.withShape(t, t.shape.resized(0, height))
	var result *value
	if trips := g.known(rows / height); isParallel {
		result = g.op(t, "scf.forall (%s) in (%s) shared_outs(%s = %s) -> (%s) {", counter, trips, whole, dest, t)
	} else {
		result = g.op(t, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> (%s) {", counter, g.int(index, 0), trips, g.int(index, 1), whole, dest, t)
	}
	g.region(rows/height, func() {
		if g.share(counter); !isParallel { // Otherwise another trip may be writing it.
			g.share(whole)
		}
		offsets := slices.Repeat([]string{"0"}, t.rank())
		offsets[0] = g.binary("arith.muli", counter, g.int(index, height)).name
		place := fmt.Sprintf("[%s] [%s] [%s]", commas(offsets), commas(g.lengths(tile.shape)), ones(t.rank()))
		part := g.extractSlice(pick(g, whole, whole, whole, dest), place, tile)
		if g.share(part); g.oneIn(3) {
			part = g.value(tile, depth+1)
		} else {
			part = g.update(part, depth)
		}
		if isParallel {
			g.line("scf.forall.in_parallel { tensor.parallel_insert_slice %s into %s%s : %s into %s }", part, whole, place, tile, t)
		} else {
			g.line("scf.yield %s : %s", g.insertSlice(part, whole, place), t)
		}
	})
	g.line("}")
	return result
}

// readAfterUpdate has a tensor, or a view of it, whose only other use comes after an update.
func (g *generator) readAfterUpdate(like *value) {
	old := g.value(like.t, 2)
	view := g.adaptTensor(old, pick(g, old.t, g.partType(old.t), g.tensorType(old.t.elem, []int{old.t.shape.count()})))
	if view == nil {
		view = old
	}
	if g.oneIn(2) {
		old, view = view, old
	}
	g.keep(g.update(old, 1))
	g.keep(g.contents([]*value{view})...)
}

// reuseDestination overwrites a tensor whose buffer another has taken over, perhaps by way of a loop or a condition.
func (g *generator) reuseDestination(like *value) {
	old := g.value(like.t, 2)
	updated := func() *value { return g.update(old, 0) }
	switch g.IntN(3) {
	case 0:
		g.keep(updated())
	case 1:
		g.keep(g.either(g.value(i1, 1), old.t, updated, func() *value { return g.value(old.t, 1) }))
	default:
		g.keep(g.onlyIf(g.value(i1, 1), old, func() *value { return g.value(old.t, 1) }))
	}
	g.keep(g.overwrite(old, true, 0))
}

// shift computes a slice of a new tensor from another that mostly overlaps it.
func (g *generator) shift(like *value) {
	whole := g.arrayInput(g.tensorType(like.t.elem, g.larger(like.t.shape.sizes)))
	place, from := g.placeIn(whole.t, like.t), g.sliceOf(whole, like.t)
	part := g.simpleLinalg("copy", g.extractSlice(whole, place, like.t), from)
	if g.oneIn(2) {
		part = g.insertSlice(part, whole, place)
	}
	g.keep(part)
}

// updateInLoop carries tensors that are updated on each trip. They may start as one, and change places.
func (g *generator) updateInLoop(like *value) {
	trips := g.IntN(4)
	if !g.canNest(trips) {
		return
	}
	types := slices.Repeat([]*typ{like.t}, g.between(1, 3))
	counter := g.fresh(index).within(0, max(0, trips-1))
	carried, text := g.carry(types)
	results := g.ops(types, "scf.for %s = %s to %s step %s iter_args(%s)%s {", counter, g.int(index, 0), g.known(trips), g.int(index, 1), text, arrow(types))
	g.region(trips, func() {
		g.share(counter)
		g.share(carried...)
		next := lists.Map(carried, func(v *value) *value {
			updated := func() *value { return g.update(v, 1) }
			if g.oneIn(3) {
				return g.either(g.value(i1, 1), v.t, updated, func() *value { return pick(g, v, v, like, carried[0]) })
			}
			return updated()
		})
		if g.oneIn(2) {
			g.share(next...)
			g.fill(g.IntN(2))
			next = g.passOn(next)
		}
		g.line("scf.yield %s", typed(next))
	})
	g.line("}")
	g.keep(results...)
}

// grow carries a tensor that is longer after some trips.
func (g *generator) grow(like *value) {
	if !g.canNest(3) {
		return
	}
	row := func(size int) *typ {
		return g.arrayType(tensorKind, like.t.elem, shape{sizes: []int{size}, static: []int{dynamic}})
	}
	first, trips := g.value(row(g.someSize()), 1), g.known(g.IntN(4))
	t, carried := first.t, g.fresh(first.t) // Its elements at the positions of the first can be read, but it cannot be shared.
	result := g.op(t, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> (%s) {", g.fresh(index), g.int(index, 0), trips, g.int(index, 1), carried, first, t)
	g.region(3, func() {
		longer := func() *value {
			parts := []*value{carried, g.value(row(g.someSize()), 1), carried}
			return g.concatenate(t, 0, parts[g.IntN(2):]...)
		}
		g.line("scf.yield %s : %s", g.either(g.value(i1, 1), t, longer, func() *value { return pick(g, carried, first) }), t)
	})
	g.line("}")
	size := g.dim(result, 0)
	g.keep(size, g.element(result, g.binary("arith.remui", g.value(index, 0), size)), g.sliceOf(result, t))
}
