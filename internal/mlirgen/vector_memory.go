package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// vectorMemory holds the ops that take vectors to and from memrefs and tensors. A lane that is off may lie outside them.
func vectorMemory() dialect {
	reading := func(read func(g *generator, t *typ, buffer *value) *value) func(*generator, *typ, int) *value {
		return func(g *generator, t *typ, _ int) *value {
			if !g.canLoadVectorsOf(t.elem) {
				return nil
			}
			buffer := g.find(func(v *value) bool { return hasRowsFor(v, t) })
			if buffer == nil || g.oneIn(6) {
				buffer = g.poolView(t.elem, g.larger(t.shape.sizes))
			}
			return read(g, t, buffer)
		}
	}
	writing := func(fits func(*typ) bool, write func(g *generator, v, buffer *value)) func(*generator) {
		return func(g *generator) {
			v := g.findArray(fits)
			if v == nil || !g.canLoadVectorsOf(v.t.elem) {
				return
			}
			buffer := g.find(func(buffer *value) bool { return hasRowsFor(buffer, v.t) })
			if buffer == nil || g.oneIn(6) {
				buffer = g.newBuffer(pick(g, "alloc", "alloca"), v.t.elem, g.partlyDynamic(g.larger(v.t.shape.sizes)))
			}
			write(g, g.value(v.t, g.IntN(2)), buffer)
			g.keep(buffer)
		}
	}
	return dialect{
		producers: []producer{
			{3, isVector, reading(func(g *generator, t *typ, buffer *value) *value {
				if g.portable && t.rank() != 1 { // MLIR lowers only rows.
					return nil
				}
				return g.op(t, "vector.load %s[%s] : %s, %s", buffer, g.placeFor(t, buffer), buffer.t, t)
			})},
			{4, isRow, reading(func(g *generator, t *typ, buffer *value) *value {
				place, mask := g.maskedPlace(t, buffer)
				return g.op(t, "vector.%s %s[%s], %s, %s : %s, %s, %s into %[8]s",
					pick(g, "maskedload", "maskedload", "expandload"), buffer, place, mask, g.value(t, 0), buffer.t, mask.t, t)
			})},
			{3, hasDimensions, reading(func(g *generator, t *typ, buffer *value) *value {
				place, indices, mask := g.scatteredPlaces(t, buffer, false)
				return g.op(t, "vector.gather %s[%s][%s], %s, %s : %s, %s, %s, %s into %[9]s",
					buffer, place, indices, mask, g.value(t, 0), buffer.t, indices.t, mask.t, t)
			})},
			{6, isVector, (*generator).transferRead},
			{4, hasLanes, func(g *generator, t *typ, depth int) *value {
				if !isTensor(t) {
					return nil
				}
				return g.transferWrite(g.value(t, depth), depth)
			}},
		},
		statements: []statement{
			{2, writing(isVector, func(g *generator, v, buffer *value) {
				if !g.portable || v.t.rank() == 1 {
					g.line("vector.store %s, %s[%s] : %s, %s", v, buffer, g.placeFor(v.t, buffer), buffer.t, v.t)
				}
			})},
			{3, writing(isRow, func(g *generator, v, buffer *value) {
				place, mask := g.maskedPlace(v.t, buffer)
				g.line("vector.%s %s[%s], %s, %s : %s, %s, %s", pick(g, "maskedstore", "compressstore"), buffer, place, mask, v, buffer.t, mask.t, v.t)
			})},
			{2, writing(isRow, func(g *generator, v, buffer *value) {
				place, indices, mask := g.scatteredPlaces(v.t, buffer, true)
				g.line("vector.scatter %s[%s][%s], %s, %s : %s, %s, %s, %s", buffer, place, indices, mask, v, buffer.t, indices.t, mask.t, v.t)
			})},
			{4, writing(isVector, func(g *generator, _, buffer *value) {
				if g.oneIn(3) {
					buffer = g.someView(buffer)
				}
				g.transferWrite(buffer, 1)
			})},
			{1, (*generator).memoryOfVectors},
		},
	}
}

func isRow(t *typ) bool { return isVector(t) && t.rank() == 1 }

// canLoadVectorsOf reports whether all engines agree on where such elements are. LLVM packs those of a vector.
func (g *generator) canLoadVectorsOf(elem *typ) bool {
	return !g.portable || elem.bits >= 8 && elem.bits&(elem.bits-1) == 0
}

// hasRowsFor reports whether a value is a memref with dense rows, in which a vector fits.
func hasRowsFor(v *value, t *typ) bool {
	s, extra := v.t.shape, v.t.rank()-t.rank()
	return isMemRef(v.t) && !v.isVariable && v.t.elem == t.elem && extra >= 0 && fitsIn(t.shape.sizes, s.sizes[extra:]) &&
		(s.isDense() || len(s.strides) > 0 && s.strides[len(s.strides)-1] == 1)
}

// poolView returns the start of a pool, with other sizes.
func (g *generator) poolView(elem *typ, sizes []int) *value {
	pool, t := g.pool(elem), g.memrefType(elem, denseShape(sizes...), nil)
	return g.op(t, "memref.reinterpret_cast %s to offset: [0], sizes: [%s], strides: [%s] : %s to %s",
		pool, commas(sizes), commas(t.shape.staticStrides()), pool.t, t)
}

// placeFor returns indices at which all of a vector is in a buffer.
func (g *generator) placeFor(t *typ, buffer *value) string {
	room, extra := slices.Clone(buffer.t.shape.sizes), buffer.t.rank()-t.rank()
	for i, size := range t.shape.sizes {
		room[extra+i] -= size - 1
	}
	return commas(lists.Map(room, g.below))
}

// maskedPlace returns indices for a row, and a mask that is off beyond the end of the buffer's row.
func (g *generator) maskedPlace(t *typ, buffer *value) (place string, mask *value) {
	if mask = g.someMask(t.shape.sizes...); g.oneIn(2) {
		return g.placeFor(t, buffer), mask
	}
	position, last := g.position(buffer), buffer.t.rank()-1
	inside := g.op(mask.t, "vector.create_mask %s : %s", g.binary("arith.subi", g.known(buffer.t.shape.sizes[last]), position[last]), mask.t)
	if g.oneIn(2) {
		inside = g.binary("arith.andi", inside, mask)
	}
	return commas(position), inside
}

// scatteredPlaces returns a place in a buffer, offsets from it within its row, and a mask. Where that is off, the offset may be anything.
func (g *generator) scatteredPlaces(t *typ, buffer *value, mustDiffer bool) (place string, indices, mask *value) {
	position, last := g.position(buffer), buffer.t.rank()-1
	row, offset := buffer.t.shape.sizes[last], pick(g, i32, i32, i64, index, i16)
	start := pick(g, 0, 0, g.IntN(row))
	position[last], mask = g.known(start), g.someMask(t.shape.sizes...)
	indices = g.lanewise(t, func(lanes []*value) *value {
		var x *value
		if mustDiffer {
			x = g.literal(offset, "["+commas(g.Perm(row)[:t.shape.count()])+"]")
		} else {
			x = g.binary("arith.remui", g.value(offset, 0), g.int(offset, row))
		}
		if x = g.binary("arith.subi", x, g.int(offset, start)); g.oneIn(2) {
			return g.choose(lanes[0], x, g.value(offset, 0))
		}
		return x
	}, mask)
	return commas(position), indices, mask
}

// broadcasted stands for a dimension of a vector that runs along none of an array's.
const broadcasted = -1

// A transfer is the text for where a vector lies in a memref or a tensor.
type transfer struct {
	place, attributes string
	maskSizes         []int // Empty if it can have no mask.
}

// transferAlong places a vector whose dimensions run along those given. It may stick out at the far ends.
func (g *generator) transferAlong(dims, sizes, limits []int) (x transfer) {
	room, inBounds, results := slices.Clone(limits), make([]bool, len(dims)), dimensions(dims)
	for i, dim := range dims {
		switch {
		case dim == broadcasted:
			inBounds[i], results[i] = true, "0"
		case sizes[i] <= limits[dim] && !g.oneIn(3):
			inBounds[i], room[dim] = !g.oneIn(4), limits[dim]-sizes[i]+1
		default:
			room[dim] += pick(g, 0, 0, 2)
		}
	}
	for dim := range limits {
		if i := slices.Index(dims, dim); i >= 0 {
			x.maskSizes = append(x.maskSizes, sizes[i])
		}
	}
	x.place = commas(lists.Map(room, g.below))
	x.attributes = fmt.Sprintf("{in_bounds = [%s], permutation_map = %s}", commas(inBounds), indexingMap(len(limits), results))
	return x
}

// someDimensions returns so many of an array's, which are often its last.
func (g *generator) someDimensions(rank, count int) []int {
	return pick(g, upTo(rank)[rank-count:], g.Perm(rank)[:count])
}

// withMask may add a mask to the operands of a transfer. Otherwise it returns the sizes for one around it.
func (g *generator) withMask(x transfer) (operand string, around []int) {
	if len(x.maskSizes) > 0 && g.oneIn(4) {
		return ", " + g.someMask(x.maskSizes...).name, nil
	}
	return "", x.maskSizes
}

func (g *generator) transferRead(t *typ, _ int) *value {
	if !g.canLoadVectorsOf(t.elem) {
		return nil
	}
	source := g.find(func(v *value) bool { return (isMemRef(v.t) || isTensor(v.t)) && v.t.elem == t.elem && !v.isVariable })
	if source == nil || g.oneIn(6) {
		source = g.poolView(t.elem, pick(g, g.larger(t.shape.sizes), g.someSizes(g.between(1, 3))))
	}
	dims, count := slices.Repeat([]int{broadcasted}, t.rank()), min(t.rank(), source.t.rank())
	if count > 0 && g.oneIn(5) {
		count--
	}
	from := g.someDimensions(source.t.rank(), count)
	for i, dim := range g.subset(t.rank(), count) {
		dims[dim] = from[i]
	}
	x := g.transferAlong(dims, t.shape.sizes, source.t.shape.sizes)
	mask, around := g.withMask(x)
	return g.maskable(t, around, "vector.transfer_read %s[%s], %s%s %s : %s, %s", source, x.place, g.value(t.elem, 0), mask, x.attributes, source.t, t)
}

// transferWrite puts some vector in a memref, or in a tensor, which it then returns.
func (g *generator) transferWrite(dest *value, depth int) *value {
	var result *typ
	if isTensor(dest.t) {
		if result = dest.t; !g.canLoadVectorsOf(dest.t.elem) {
			return dest
		}
	}
	dims := g.someDimensions(dest.t.rank(), min(dest.t.rank(), pick(g, 0, 1, 1, 1, 2, 2, 3)))
	sizes := at(dest.t.shape.sizes, dims)
	t := g.vectorType(dest.t.elem, pick(g, sizes, g.smaller(sizes), g.larger(sizes))...)
	if v := g.find(func(v *value) bool { return isVector(v.t) && v.t.elem == t.elem && v.t.rank() == t.rank() }); v != nil && g.oneIn(2) {
		t = v.t
	}
	v, x := g.value(t, depth), g.transferAlong(dims, t.shape.sizes, dest.t.shape.sizes)
	mask, around := g.withMask(x)
	return g.maskable(result, around, "vector.transfer_write %s, %s[%s]%s %s : %s, %s", v, dest, x.place, mask, x.attributes, t, dest.t)
}

// memoryOfVectors writes and reads a memref whose elements are vectors.
func (g *generator) memoryOfVectors() {
	if v := g.findArray(hasDimensions); v != nil {
		buffer := g.newBuffer(pick(g, "alloca", "alloca", "alloc"), v.t, denseShape(pick(g, nil, []int{2}, []int{3})...))
		g.store(g.value(v.t, 1), buffer, g.position(buffer)...)
		g.keep(g.load(buffer, g.position(buffer)...))
	}
}
