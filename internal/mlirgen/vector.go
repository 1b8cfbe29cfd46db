package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// vectorShapes holds the ops that move the elements of vectors.
func vectorShapes() dialect {
	isMask := func(t *typ) bool { return hasDimensions(t) && t.elem == i1 }
	return dialect{
		producers: []producer{
			{3, isVector, (*generator).broadcast},
			{3, isVector, (*generator).insertInVector},
			{2, hasDimensions, (*generator).extractFromVector},
			{3, hasDimensions, func(g *generator, t *typ, depth int) *value {
				return g.stridedSlice(g.value(g.withSizes(t, g.larger(t.shape.sizes)...), depth), t)
			}},
			{3, hasDimensions, (*generator).insertStridedSlice},
			{5, hasDimensions, (*generator).shuffle},
			{2, hasDimensions, (*generator).interleave},
			{2, hasDimensions, (*generator).deinterleave},
			{4, func(t *typ) bool { return isVector(t) && t.rank() > 1 }, func(g *generator, t *typ, depth int) *value {
				order := g.Perm(t.rank())
				source := g.value(g.withShape(t, t.shape.along(inverse(order))), depth)
				return g.op(t, "vector.transpose %s, [%s] : %s to %s", source, commas(order), source.t, t)
			}},
			{3, isVector, func(g *generator, t *typ, depth int) *value {
				return g.shapeCast(g.value(g.withSizes(t, g.factors(t.shape.count(), g.between(1, 3))...), depth), t)
			}},
			{3, func(t *typ) bool { return hasDimensions(t) && t.elem != index }, (*generator).vectorBitcast},
			{2, func(t *typ) bool { return isVector(t) && t.shape.count() <= 16 }, (*generator).fromElements},
			{1, func(t *typ) bool { return isVector(t) && t.rank() == 1 }, func(g *generator, t *typ, _ int) *value {
				steps := g.withElement(t, index)
				return g.each(g.op(steps, "vector.step : %s", steps), func(x *value) *value { return g.convert(x, t.elem) })
			}},
			{16, isMask, func(g *generator, t *typ, _ int) *value { return g.boxMask(t) }},
		},
		statements: []statement{
			{3, func(g *generator) { // Of a shape that is not among the program's.
				g.keep(g.value(g.someVectorType(pick(g, g.scalars...)), g.between(1, 2)))
			}},
		},
	}
}

func hasDimensions(t *typ) bool { return isVector(t) && t.rank() > 0 }

func (g *generator) vectorType(elem *typ, sizes ...int) *typ {
	return g.arrayType(vectorKind, elem, denseShape(sizes...))
}

// someVectorType returns one whose rows often fill registers, or just fail to.
func (g *generator) someVectorType(elem *typ) *typ {
	rank := pick(g, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3)
	if rank == 0 {
		return g.vectorType(elem)
	}
	filling := max(1, min(64, pick(g, 64, 128, 128, 256, 256, 512, 1024)/max(8, elem.bits)))
	row := pick(g, filling, filling, filling, filling+pick(g, 1, 3, filling/2), max(1, filling-1), g.between(1, 9))
	if rank > 1 {
		row = pick(g, min(row, 16), g.someSize(), 4, 8)
	}
	s := denseShape(append(g.someSizes(rank-1), row)...)
	if rank == 2 && row <= 8 && g.oneIn(3) {
		s = denseShape(row, row)
	}
	if s.count()*elem.bits > 4096 || s.count() > maxElements/2 {
		return g.someVectorType(elem)
	}
	return g.withShape(&typ{kind: vectorKind, elem: elem}, s)
}

// adaptVector returns all or some of the elements of a vector as another type, or nil.
func (g *generator) adaptVector(v *value, t *typ) *value {
	switch count := t.shape.count(); {
	case v.t.shape.count() < count || v.t == t:
		return nil
	case v.t.shape.count() == count:
		return g.shapeCast(v, t)
	case v.t.rank() == t.rank() && fitsIn(t.shape.sizes, v.t.shape.sizes):
		return g.stridedSlice(v, t)
	default:
		return g.shapeCast(g.stridedSlice(g.shapeCast(v, g.withSizes(t, v.t.shape.count())), g.withSizes(t, count)), t)
	}
}

func (g *generator) shapeCast(v *value, t *typ) *value {
	if v.t == t {
		return v
	}
	return g.cast("vector.shape_cast", v, t)
}

func (g *generator) broadcast(t *typ, depth int) *value {
	source := t.elem
	if g.oneIn(2) {
		source = g.withSizes(t, lists.Map(t.shape.sizes[g.IntN(t.rank()+1):], func(size int) int { return pick(g, 1, size, size) })...)
	}
	return g.cast("vector.broadcast", g.value(source, depth), t)
}

// leadingPosition returns a place in the first dimensions of a vector.
func (g *generator) leadingPosition(t *typ, count int) string {
	return commas(lists.Map(upTo(count), func(dim int) string {
		if g.oneIn(3) && (!g.portable || dim == t.rank()-1) { // MLIR cannot choose a row at run time.
			return g.below(t.shape.sizes[dim]).name
		}
		return fmt.Sprint(g.IntN(t.shape.sizes[dim]))
	}))
}

func (g *generator) extractFromVector(t *typ, depth int) *value {
	count := g.between(1, 2)
	s := t.shape.replacing(0, 0, denseShape(g.someSizes(count)...))
	if !s.isModest() {
		return nil
	}
	source := g.value(g.withShape(t, s), depth)
	return g.op(t, "vector.extract %s[%s] : %s from %s", source, g.leadingPosition(source.t, count), t, source.t)
}

func (g *generator) insertInVector(t *typ, depth int) *value {
	v := g.value(t, depth)
	for range pick(g, 1, 1, 2, 4) {
		count, part := g.between(min(1, t.rank()), t.rank()), t.elem
		if count < t.rank() {
			part = g.withSizes(t, t.shape.sizes[count:]...)
		}
		v = g.op(t, "vector.insert %s, %s[%s] : %s into %s", g.value(part, depth/2), v, g.leadingPosition(t, count), part, t)
	}
	return v
}

// corner returns where a box of some sizes may start.
func (g *generator) corner(sizes, limits []int) []int {
	return lists.Map(upTo(len(sizes)), func(i int) int {
		room := limits[i] - sizes[i]
		return pick(g, 0, room, g.IntN(room+1))
	})
}

func ones(count int) string { return commas(slices.Repeat([]int{1}, count)) }

func (g *generator) stridedSlice(v *value, t *typ) *value {
	sizes := t.shape.sizes
	for len(sizes) > 1 && sizes[len(sizes)-1] == v.t.shape.sizes[len(sizes)-1] && g.oneIn(2) {
		sizes = sizes[:len(sizes)-1]
	}
	return g.op(t, "vector.extract_strided_slice %s {offsets = [%s], sizes = [%s], strides = [%s]} : %s to %s",
		v, commas(g.corner(sizes, v.t.shape.sizes)), commas(sizes), ones(len(sizes)), v.t, t)
}

func (g *generator) insertStridedSlice(t *typ, depth int) *value {
	dropped := g.IntN(t.rank())
	sizes := slices.Concat(slices.Repeat([]int{1}, dropped), g.smaller(t.shape.sizes[dropped:]))
	part := g.value(g.withSizes(t, sizes[dropped:]...), depth)
	return g.op(t, "vector.insert_strided_slice %s, %s {offsets = [%s], strides = [%s]} : %s into %s",
		part, g.value(t, depth), commas(g.corner(sizes, t.shape.sizes)), ones(part.t.rank()), part.t, t)
}

// shuffle often has a mask that one instruction can do, or nearly.
func (g *generator) shuffle(t *typ, depth int) *value {
	n := t.shape.sizes[0]
	operand := func() *value {
		if s := t.shape.resized(0, pick(g, n, n, n, n, (n+1)/2, 2*n, g.between(1, n+2))); s.isModest() {
			return g.value(g.withShape(t, s), depth)
		}
		return g.value(t, depth)
	}
	x, y := operand(), operand()
	first, k, group := x.t.shape.sizes[0], g.IntN(2*n), pick(g, 2, 4, 8, 16)
	total, within := first+y.t.shape.sizes[0], repeated(group, func() int { return g.IntN(group) })
	mask := lists.Map(upTo(n), pick(g,
		func(int) int { return g.IntN(total) },
		func(int) int { return g.IntN(first) },
		func(int) int { return k },
		func(i int) int { return i + k },
		func(i int) int { return i ^ k },
		func(i int) int { return n - 1 - i },
		func(i int) int { return 2*i + k%2 },
		func(i int) int { return i + g.IntN(2)*first },
		func(i int) int { return i/2 + i%2*first + k%2*n/2 },
		func(i int) int { return i - i%group + i%group/2 + i%2*first + k%2*group/2 },
		func(i int) int { return i - i%group + within[i%group] },
		func(i int) int { return within[i/group%group]*group + i%group },
	))
	if g.oneIn(4) {
		mask[g.IntN(n)] = g.IntN(total)
	}
	return g.op(t, "vector.shuffle %s, %s [%s] : %s, %s", x, y, commas(lists.Map(mask, func(i int) int { return i % total })), x.t, y.t)
}

func (g *generator) interleave(t *typ, depth int) *value {
	last := t.rank() - 1
	if t.shape.sizes[last]%2 != 0 || g.portable && last > 0 { // MLIR lowers only rows.
		return nil
	}
	x, y := g.pair(g.withShape(t, t.shape.resized(last, t.shape.sizes[last]/2)), depth)
	return g.op(t, "vector.interleave %s, %s : %s -> %s", x, y, x.t, t)
}

func (g *generator) deinterleave(t *typ, depth int) *value {
	last := t.rank() - 1
	s := t.shape.resized(last, 2*t.shape.sizes[last])
	if !s.isModest() || g.portable && last > 0 {
		return nil
	}
	source := g.value(g.withShape(t, s), depth)
	return pick(g, g.ops([]*typ{t, t}, "vector.deinterleave %s : %s -> %s", source, source.t, t)...)
}

func (g *generator) vectorBitcast(t *typ, depth int) *value {
	last, from := t.rank()-1, pick(g, i1, i8, i16, i32, i64, pick(g, g.scalars...))
	bits := t.shape.sizes[last] * t.elem.bits
	s := t.shape.resized(last, bits/from.bits)
	if from == index || bits%from.bits != 0 || !s.isModest() {
		return nil
	}
	plain := func(v *value) *value {
		if isFloat(v.t.elem) {
			return g.each(v, g.withoutNaN)
		}
		return v
	}
	return plain(g.cast("vector.bitcast", plain(g.value(g.arrayType(vectorKind, from, s), depth)), t))
}

func (g *generator) fromElements(t *typ, depth int) *value {
	count := t.shape.count()
	elements := repeated(min(count, 4), func() *value { return g.value(t.elem, 0) })
	if g.oneIn(2) {
		source := g.value(t, depth)
		elements = append(g.ops(slices.Repeat([]*typ{t.elem}, count), "vector.to_elements %s : %s", source, t), elements[0])
	}
	isInOrder := g.oneIn(2)
	chosen := lists.Map(upTo(count), func(i int) *value {
		if isInOrder && !g.oneIn(count+1) {
			return elements[i%len(elements)]
		}
		return pick(g, elements...)
	})
	return g.op(t, "vector.from_elements %s : %s", commas(chosen), t)
}

// boxMask returns a mask that is on below a bound in each dimension.
func (g *generator) boxMask(t *typ) *value {
	if g.oneIn(3) {
		bounds := g.smaller(t.shape.sizes)
		if g.oneIn(8) {
			clear(bounds)
		}
		return g.op(t, "vector.constant_mask [%s] : %s", commas(bounds), t)
	}
	bounds := lists.Map(t.shape.sizes, func(size int) *value {
		if g.oneIn(6) && !g.portable { // MLIR cuts it to 32 bits.
			return g.value(index, 0)
		}
		return g.binary("arith.subi", g.below(size+3), g.known(g.IntN(2)))
	})
	return g.op(t, "vector.create_mask %s : %s", commas(bounds), t)
}

func (g *generator) someMask(sizes ...int) *value {
	t := g.vectorType(i1, sizes...)
	if g.oneIn(3) {
		return g.boxMask(t)
	}
	return g.value(t, g.IntN(2))
}

// maskable writes an op with one result or none, sometimes within a vector.mask of the given sizes.
func (g *generator) maskable(t *typ, sizes []int, format string, args ...any) *value {
	if len(sizes) > 0 && g.oneIn(3) {
		mask := g.someMask(sizes...)
		format = fmt.Sprintf("vector.mask %%%s { %s } : %s", mask, format, mask.t)
		if t != nil {
			format += " -> " + t.name
		}
	}
	if t == nil {
		g.line(format, args...)
		return nil
	}
	return g.op(t, format, args...)
}
