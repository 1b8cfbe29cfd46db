package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// tensors holds the ops that make a tensor, or another view of one.
func tensors() dialect {
	isRanked := func(t *typ) bool { return isTensor(t) && t.rank() > 0 }
	return dialect{
		producers: []producer{
			{2, isTensor, func(g *generator, t *typ, depth int) *value {
				return g.generate(t, func([]*value) *value { return g.value(t.elem, depth+1) })
			}},
			{1, isTensor, func(g *generator, t *typ, depth int) *value {
				sizes := ""
				if values := g.dynamicSizes(t.shape); len(values) > 0 {
					sizes = "[" + commas(values) + "]"
				}
				return g.op(t, "tensor.splat %s%s : %s", g.value(t.elem, depth), sizes, t)
			}},
			{2, func(t *typ) bool { return isTensor(t) && t.shape.count() <= 9 }, func(g *generator, t *typ, _ int) *value {
				static := g.withSizes(t, t.shape.sizes...)
				return g.castTensor(g.op(static, "tensor.from_elements %s : %s", commas(g.operands(slices.Repeat([]*typ{t.elem}, t.shape.count()))), static), t)
			}},
			{2, isTensor, func(g *generator, t *typ, depth int) *value {
				v := g.value(g.tensorType(t.elem, t.shape.sizes), depth)
				if g.oneIn(3) {
					v = g.cast("tensor.cast", v, &typ{name: "tensor<*x" + t.elem.name + ">"})
				}
				return g.castTensor(v, t)
			}},
			{4, isTensor, func(g *generator, t *typ, depth int) *value {
				s, _ := g.spread(t.shape, min(maxRank-t.rank(), pick(g, 0, 0, 1)), func() int { return 1 })
				return g.sliceOf(g.value(g.tensorType(t.elem, g.larger(s.sizes)), depth), t)
			}},
			{3, isRanked, (*generator).pad},
			{3, isRanked, (*generator).concat},
			{2, isRanked, func(g *generator, t *typ, depth int) *value {
				dim := g.IntN(t.rank())
				s := t.shape.replacing(dim, dim+1, g.partlyDynamic(g.factors(t.shape.sizes[dim], 2)))
				if !s.isModest() {
					return nil
				}
				return g.castTensor(g.collapse(g.value(g.withShape(t, s), depth), dim, dim+2), t)
			}},
			{2, func(t *typ) bool { return isTensor(t) && t.rank() > 1 }, func(g *generator, t *typ, depth int) *value {
				dim := g.IntN(t.rank() - 1)
				return g.expand(g.value(g.withShape(t, t.shape.merged(dim, dim+2)), depth), t, dim, dim+2)
			}},
			{1, isRanked, func(g *generator, t *typ, depth int) *value {
				source, sizes := g.value(g.tensorType(t.elem, g.factors(t.shape.count(), g.between(1, 3))), depth), g.arrayType(tensorKind, index, denseShape(t.rank()))
				list := g.op(sizes, "tensor.from_elements %s : %s", commas(lists.Map(t.shape.sizes, g.known)), sizes)
				return g.op(t, "tensor.reshape %s(%s) : (%s, %s) -> %s", source, list, source.t, sizes, t)
			}},
			{1, isTensor, func(g *generator, t *typ, depth int) *value {
				return g.op(t, "bufferization.alloc_tensor() copy(%s) : %s", g.value(t, depth), t)
			}},
			{1, isIndex, func(g *generator, _ *typ, depth int) *value {
				v := g.find(func(v *value) bool { return isRanked(v.t) })
				if v == nil {
					return nil
				}
				return g.dim(g.value(v.t, depth+1), g.IntN(v.t.rank()))
			}},
		},
		statements: []statement{
			{2, onTensor(func(g *generator, v *value) {
				g.keep(g.value(g.someTensorType(v.t.elem, g.IntN(maxRank+1)), g.between(1, 2)))
			})},
			{2, onTensor(func(g *generator, v *value) { g.keep(g.sliceOf(v, g.partType(v.t))) })},
			{1, onTensor(func(g *generator, v *value) {
				if v = g.value(v.t, 2); v.t.rank() > 0 {
					g.keep(g.dim(v, g.IntN(v.t.rank())))
				}
			})},
			{1, onTensor((*generator).throughMemory)},
		},
	}
}

// onTensor makes a statement that starts from one of the tensors in scope.
func onTensor(write func(*generator, *value)) func(*generator) {
	return func(g *generator) { write(g, g.findArray(isTensor)) }
}

// tensorType returns one of the program's types if it has these sizes, or mostly does.
func (g *generator) tensorType(elem *typ, sizes []int) *typ {
	for _, t := range g.arrays {
		if isTensor(t) && t.elem == elem && slices.Equal(t.shape.sizes, sizes) && !g.oneIn(4) {
			return t
		}
	}
	return g.arrayType(tensorKind, elem, pick(g, denseShape(sizes...), g.partlyDynamic(sizes)))
}

func (g *generator) someTensorType(elem *typ, rank int) *typ {
	if rank == 1 {
		return g.tensorType(elem, []int{pick(g, g.someSize(), g.between(3, 9), g.between(3, 9), g.between(1, 40))})
	}
	return g.tensorType(elem, g.someSizes(rank))
}

// partType returns the type of some slice, which may have a lower rank.
func (g *generator) partType(t *typ) *typ {
	kept := g.subset(t.rank(), max(0, t.rank()-pick(g, 0, 0, 0, 1, 1, 2)))
	return g.tensorType(t.elem, g.smaller(at(t.shape.sizes, kept)))
}

func (g *generator) castTensor(v *value, t *typ) *value {
	if v.t == t {
		return v
	}
	return g.cast("tensor.cast", v, t)
}

func (g *generator) dim(v *value, dim int) *value {
	return g.op(index, "tensor.dim %s, %s : %s", v, g.known(dim), v.t)
}

// empty returns a tensor whose elements have no values.
func (g *generator) empty(t *typ) *value {
	return g.op(t, "%s(%s) : %s", pick(g, "tensor.empty", "tensor.empty", "tensor.empty", "bufferization.alloc_tensor"), commas(g.dynamicSizes(t.shape)), t)
}

// adaptTensor returns all or some of the elements of a tensor as another type, or nil.
func (g *generator) adaptTensor(v *value, t *typ) *value {
	switch {
	case slices.Equal(v.t.shape.sizes, t.shape.sizes):
		return g.castTensor(v, t)
	case v.t.shape.count() == t.shape.count() && v.t.rank() > 0 && t.rank() > 0:
		flat := g.castTensor(g.collapse(v, 0, v.t.rank()), g.withShape(t, t.shape.merged(0, t.rank())))
		return g.expand(flat, t, 0, t.rank())
	}
	return g.sliceOf(v, t)
}

// placeIn returns the text of a slice of a whole that has the type of a part, or "" if that does not fit.
func (g *generator) placeIn(whole, part *typ) string {
	left := part.shape.sizes
	for _, limit := range whole.shape.sizes {
		if len(left) > 0 && left[0] <= limit {
			left = left[1:]
		}
	}
	for len(left) == 0 { // There is a way to add dimensions of size 1.
		if s, _ := g.spread(part.shape, whole.rank()-part.rank(), func() int { return 1 }); fitsIn(s.sizes, whole.shape.sizes) {
			return g.slice(s, whole.shape.sizes).text
		}
	}
	return ""
}

// sliceOf returns some part of a tensor, or nil if there is none of that type.
func (g *generator) sliceOf(v *value, t *typ) *value {
	if place := g.placeIn(v.t, t); place != "" {
		return g.extractSlice(v, place, t)
	}
	return nil
}

func (g *generator) extractSlice(v *value, place string, t *typ) *value {
	return g.op(t, "tensor.extract_slice %s%s : %s to %s", v, place, v.t, t)
}

// reassociation groups the dimensions from first to last-1, and no others.
func reassociation(rank, first, last int) string {
	groups := lists.Map(upTo(rank), func(dim int) string { return fmt.Sprintf("[%d]", dim) })
	return commas(slices.Replace(groups, first, last, "["+commas(upTo(last)[first:])+"]"))
}

func (g *generator) collapse(v *value, first, last int) *value {
	if last-first == 1 {
		return v
	}
	t := g.withShape(v.t, v.t.shape.merged(first, last))
	return g.op(t, "tensor.collapse_shape %s [%s] : %s into %s", v, reassociation(v.t.rank(), first, last), v.t, t)
}

func (g *generator) expand(v *value, t *typ, first, last int) *value {
	if last-first == 1 {
		return v
	}
	return g.op(t, "tensor.expand_shape %s [%s] output_shape [%s] : %s into %s", v, reassociation(t.rank(), first, last), commas(g.lengths(t.shape)), v.t, t)
}

func (g *generator) lengths(s shape) []string {
	return lists.Map(upTo(len(s.sizes)), func(dim int) string { text, _ := g.length(s, dim); return text })
}

// eachElement writes the region of an op that asks for the element at each position of a tensor.
func (g *generator) eachElement(t *typ, element func(position []*value) *value) {
	position := lists.Map(t.shape.sizes, func(size int) *value { return g.fresh(index).within(0, size-1) })
	g.line("^element(%s):", declarations(position))
	g.region(t.shape.count(), func() {
		g.share(position...)
		g.line("tensor.yield %s : %s", element(position), t.elem)
	})
}

func (g *generator) generate(t *typ, element func(position []*value) *value) *value {
	v := g.op(t, "tensor.generate %s {", commas(g.dynamicSizes(t.shape)))
	g.eachElement(t, element)
	g.line("} : %s", t)
	return v
}

func (g *generator) pad(t *typ, depth int) *value {
	source := g.value(g.tensorType(t.elem, g.smaller(t.shape.sizes)), depth)
	padded := shape{sizes: t.shape.sizes}
	var lows, highs []string
	for i, before := range g.corner(source.t.shape.sizes, t.shape.sizes) {
		lowText, low := g.extent(before)
		highText, high := g.extent(t.shape.sizes[i] - source.t.shape.sizes[i] - before)
		lows, highs = append(lows, lowText), append(highs, highText)
		padded.static = append(padded.static, staticSum(source.t.shape.static[i], staticSum(low, high)))
	}
	outer := g.value(t.elem, 0)
	v := g.op(g.withShape(t, padded), "tensor.pad %s%s low[%s] high[%s] {", source, pick(g, "", "", " nofold"), commas(lows), commas(highs))
	g.eachElement(t, func([]*value) *value {
		if g.oneIn(3) {
			return g.value(t.elem, 1)
		}
		return outer
	})
	g.line("} : %s to %s", source.t, v.t)
	return g.castTensor(v, t)
}

func (g *generator) concat(t *typ, depth int) *value {
	dim := g.IntN(t.rank())
	var parts []*value
	for left := t.shape.sizes[dim]; left > 0; {
		size := pick(g, g.between(1, left), (left+1)/2, left)
		parts, left = append(parts, g.value(g.withShape(t, t.shape.resized(dim, size)), depth/(1+len(parts)))), left-size
	}
	if g.oneIn(6) && !g.portable { // MLIR takes an empty part at the end to be out of bounds.
		parts = slices.Insert(parts, g.IntN(len(parts)+1), g.empty(g.withShape(t, t.shape.resized(dim, 0))))
	}
	return g.concatenate(t, dim, parts...)
}

func (g *generator) concatenate(t *typ, dim int, parts ...*value) *value {
	return g.op(t, "tensor.concat dim(%d) %s : (%s) -> %s", dim, commas(parts), commas(typesOf(parts)), t)
}

// throughMemory copies a tensor to a memref, or reads the buffer that it has.
func (g *generator) throughMemory(v *value) {
	switch {
	case isComplex(v.t.elem):
	case g.oneIn(2):
		buffer := g.allocate(pick(g, "alloc", "alloca"), v.t.elem, v.t.shape)
		g.line("bufferization.materialize_in_destination %s in writable %s : (%s, %s) -> ()", g.value(v.t, 1), buffer, v.t, buffer.t)
		g.keep(buffer)
	default:
		t := g.memrefType(v.t.elem, v.t.shape.withAnyLayout(), nil)
		g.keep(g.elements(g.op(t, "bufferization.to_buffer %s read_only : %s to %s", v, v.t, t))...)
	}
}
