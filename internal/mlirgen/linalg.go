package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// A linalg op works on tensors or on memrefs, as its destination is one or the other. A memref that it
// writes is new, so that nothing else overlaps it. ksc takes the points of a reduction in order, so any body will do.

func linalg() dialect {
	return dialect{
		producers: []producer{
			{10, isTensor, func(g *generator, t *typ, depth int) *value { return g.structured(g.value(t, depth), depth) }},
			{5, isTensor, func(g *generator, t *typ, depth int) *value { return g.overwrite(g.empty(t), false, depth) }},
			{1, func(t *typ) bool { return isTensor(t) && isPackable(t) }, (*generator).unpack},
		},
		statements: []statement{
			{2, onTensor(func(g *generator, v *value) {
				g.keep(g.structured(g.value(g.someTensorType(v.t.elem, g.IntN(maxRank+1)), 0), 1))
			})},
			{4, func(g *generator) {
				buffer := g.newBuffer(pick(g, "alloc", "alloca"), pick(g, g.scalars...), g.partlyDynamic(g.someSizes(g.IntN(maxRank+1))))
				dest := buffer
				for range g.IntN(3) {
					dest = g.someView(dest)
				}
				g.structured(dest, 1)
				g.keep(buffer)
			}},
			{4, onTensor(func(g *generator, v *value) { // So that the ops of high rank have their share.
				if sizes := g.smaller(g.someSizes(len(pick(g, namedOps...).dest))); hasArithmetic(v.t.elem) {
					g.keep(g.named(g.value(g.tensorType(v.t.elem, sizes), 0), 0))
				}
			})},
			{1, onTensor((*generator).pack)},
		},
	}
}

// structured writes some op with the given destination, and returns its result if that is a tensor.
func (g *generator) structured(dest *value, depth int) *value {
	switch roll := g.IntN(10); {
	case roll < 3:
		return g.overwrite(dest, true, depth)
	case roll < 6 && hasArithmetic(dest.t.elem):
		return g.named(dest, depth)
	case roll == 6 && dest.t.rank() < maxRank:
		return g.reduce(dest, depth)
	}
	return g.generic(dest, true, depth)
}

// hasArithmetic reports whether the named ops can add and multiply a type.
func hasArithmetic(t *typ) bool { return t != index && t != i1 }

// operandFor returns an input of the same kind as a destination. A tensor may be the destination itself.
func (g *generator) operandFor(dest *value, elem *typ, s shape, depth int) *value {
	if isTensor(dest.t) {
		return g.value(g.arrayType(tensorKind, elem, s), depth)
	}
	if s = (shape{sizes: s.sizes, static: s.static}); len(s.sizes) > 0 && g.oneIn(2) {
		s = s.withAnyLayout()
	}
	return g.memrefArgument(g.memrefType(elem, s, nil))
}

// looseOperandFor is operandFor, for an op that lets types differ in which sizes they state.
func (g *generator) looseOperandFor(dest *value, elem *typ, sizes []int, depth int) *value {
	s := g.tensorType(elem, sizes).shape
	if slices.Equal(sizes, dest.t.shape.sizes) {
		s = pick(g, s, dest.t.shape, dest.t.shape)
	}
	return g.operandFor(dest, elem, s, depth)
}

// someElement returns a type for the elements of an input.
func (g *generator) someElement(dest *value) *typ {
	return pick(g, dest.t.elem, dest.t.elem, pick(g, g.scalars...))
}

// startLinalg writes a linalg op, or its first line, with some text on either side of its operands.
func (g *generator) startLinalg(before string, inputs, dests []*value, after string) []*value {
	if len(inputs) > 0 {
		before += " ins(" + typed(inputs) + ")"
	}
	return g.ops(resultTypes(dests...), "linalg.%s outs(%s)%s", before, typed(dests), after)
}

func resultTypes(dests ...*value) []*typ { return filtered(typesOf(dests), isTensor) }

// simpleLinalg writes an op that has one destination and no body.
func (g *generator) simpleLinalg(name string, dest *value, inputs ...*value) *value {
	return only(g.startLinalg(name, inputs, []*value{dest}, arrow(resultTypes(dest))))
}

// only returns the result of an op, or nil if it has none.
func only(results []*value) *value {
	if len(results) == 0 {
		return nil
	}
	return results[0]
}

// linalgBody writes the ops of a body, which uses most of its arguments.
func (g *generator) linalgBody(points int, args []*value, results []*typ, prepare func()) {
	g.region(points, func() {
		g.share(args...)
		prepare()
		g.line("linalg.yield %s", typed(lists.Map(results, func(t *typ) *value {
			v := g.value(t, g.IntN(3))
			for _, arg := range args {
				v = g.involve(v, arg)
			}
			return v
		})))
	})
}

// involve returns a value like v that mostly depends on another too.
func (g *generator) involve(v, other *value) *value {
	switch t := v.t; {
	case g.oneIn(8) || isComplex(t) != isComplex(other.t):
		return v
	case isComplex(t):
		return g.binary("complex.sub", other, v)
	case isFloat(t) && isFloat(other.t):
		return g.binary(pick(g, "arith.addf", "arith.subf"), g.reformat(other, t), v)
	case isFloat(t):
		return g.binary("arith.subf", g.convert(other, t), v)
	case isFloat(other.t):
		other = g.bitsOf(other)
	}
	return g.apply(pick(g, add, subtract, xor), g.convert(other, v.t), v)
}

func (g *generator) arguments(operands ...*value) []*value {
	return lists.Map(operands, func(v *value) *value {
		if isElement(v.t) {
			return g.fresh(v.t)
		}
		return g.fresh(v.t.elem)
	})
}

// subscripts returns those of some input of a generic op, and the sizes that they reach.
func (g *generator) subscripts(space []int) (results []string, sizes []int) {
	for _, dim := range g.Perm(len(space))[:pick(g, len(space), g.IntN(len(space)+1))] {
		text, size, other := fmt.Sprint("d", dim), space[dim], g.IntN(len(space))
		switch g.IntN(16) {
		case 0:
			text, size = fmt.Sprintf("d%d + d%d", dim, other), size+space[other]-1
		case 1:
			text, size = text+" * 2 + 1", 2*size
		case 2:
			text, size = "1", 2
		case 3:
			text, size = text+" floordiv 2", (size+1)/2
		}
		results, sizes = append(results, text), append(sizes, size)
	}
	if !denseShape(sizes...).isModest() {
		return nil, nil
	}
	return results, sizes
}

// generic writes a linalg.generic. Unless its destination has values, it neither reads that nor reduces.
func (g *generator) generic(dest *value, hasValues bool, depth int) *value {
	space, kept := g.spread(dest.t.shape, pick(g, 0, 0, 1, 1, 2), g.someSize)
	if !hasValues || !space.isModest() {
		space, kept = dest.t.shape, upTo(dest.t.rank())
	}
	rank := len(space.sizes)
	order := pick(g, upTo(rank), g.Perm(rank))
	space, kept = space.along(inverse(order)), at(order, kept)
	var inputs []*value
	var maps []string
	input := func(v *value, results []string) {
		inputs, maps = append(inputs, v), append(maps, indexingMap(rank, results))
	}
	if rank > len(kept) { // Some operand must give the size of each loop.
		dims := pick(g, upTo(rank), g.Perm(rank), others(rank, kept))
		input(g.looseOperandFor(dest, g.someElement(dest), at(space.sizes, dims), depth), dimensions(dims))
	}
	for range g.IntN(3) {
		switch results, sizes := g.subscripts(space.sizes); {
		case g.oneIn(8):
			input(g.value(g.someElement(dest), 0), nil)
		case g.oneIn(5) && hasValues && (isTensor(dest.t) || rank == len(kept)):
			input(dest, dimensions(kept))
		default:
			input(g.looseOperandFor(dest, g.someElement(dest), sizes, depth), results)
		}
	}
	dests, outputs := []*value{dest}, [][]int{kept}
	if hasValues && isTensor(dest.t) && g.oneIn(5) {
		dims := at(kept, pick(g, upTo(len(kept)), g.Perm(len(kept))))
		dests, outputs = append(dests, g.looseOperandFor(dest, g.someElement(dest), at(space.sizes, dims), 0)), append(outputs, dims)
	}
	header := fmt.Sprintf("generic {indexing_maps = [%s], iterator_types = [%s]}", commas(append(maps, projections(rank, outputs...))), iterators(rank, kept))
	results, args := g.startLinalg(header, inputs, dests, " {"), g.arguments(slices.Concat(inputs, dests)...)
	g.line("^point(%s):", declarations(args))
	yielded := typesOf(args[len(inputs):])
	if !hasValues || rank == len(kept) && g.oneIn(2) {
		args = args[:len(inputs)]
	}
	g.linalgBody(space.count(), args, yielded, func() {
		for dim, size := range space.sizes {
			if g.oneIn(3) {
				g.share(g.op(index, "linalg.index %d : index", dim).within(0, size-1))
			}
		}
	})
	g.line("}%s", arrow(typesOf(results)))
	if len(results) == 2 && results[1].t == dest.t {
		return g.choose(g.value(i1, 0), results[0], results[1])
	}
	return only(results)
}

func (g *generator) reduce(dest *value, depth int) *value {
	s, kept := g.spread(dest.t.shape, g.between(1, 2), g.someSize)
	if !s.isModest() {
		return g.generic(dest, true, depth)
	}
	input := g.operandFor(dest, dest.t.elem, s, depth)
	args := g.arguments(input, dest)
	after := fmt.Sprintf(" dimensions = [%s] (%s) {", commas(others(len(s.sizes), kept)), declarations(args))
	results := g.startLinalg("reduce", []*value{input}, []*value{dest}, after)
	g.linalgBody(s.count(), args, []*typ{dest.t.elem}, func() {})
	g.line("}")
	return only(results)
}

// overwrite writes an op that gives a value to each element of its destination.
func (g *generator) overwrite(dest *value, hasValues bool, depth int) *value {
	t, dests := dest.t, []*value{dest}
	like := func(elem *typ) *value { return g.operandFor(dest, elem, t.shape, depth) }
	switch roll := g.IntN(10); {
	case roll < 2:
		return g.simpleLinalg("fill", dest, g.value(t.elem, depth))
	case roll == 2:
		return g.simpleLinalg("copy"+g.someCast(), dest, like(g.castable(t.elem)))
	case roll == 3 && t.rank() > 0:
		order := g.Perm(t.rank())
		input := g.operandFor(dest, t.elem, t.shape.along(inverse(order)), depth)
		return only(g.startLinalg("transpose", []*value{input}, dests, " permutation = ["+commas(order)+"]"))
	case roll == 4:
		kept := g.subset(t.rank(), g.IntN(t.rank()+1))
		input := g.operandFor(dest, t.elem, t.shape.along(kept), depth)
		return only(g.startLinalg("broadcast", []*value{input}, dests, " dimensions = ["+commas(others(t.rank(), kept))+"]"))
	case roll == 5:
		inputs := repeated(g.between(1, 2), func() *value { return like(g.someElement(dest)) })
		args := g.arguments(append(inputs, dest)...)
		results := g.startLinalg("map", inputs, dests, " ("+declarations(args)+") {")
		g.linalgBody(t.shape.count(), args[:len(inputs)], []*typ{t.elem}, func() {})
		g.line("}")
		return only(results)
	case roll < 8 && hasArithmetic(t.elem):
		return g.namedElementwise(dest, depth)
	}
	return g.generic(dest, hasValues, depth)
}
