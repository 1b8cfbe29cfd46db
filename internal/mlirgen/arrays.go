package mlirgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

// Vectors and tensors are arrays. They are data, as scalars are, so loops, branches and calls carry them.
// Every element has a value, and the generator knows every size, even if the type does not state it.

// chooseArrays gives the program some types of arrays, and the ops for them.
func (g *generator) chooseArrays() {
	const emphasis = 3
	g.favouriteSizes = []int{pick(g, 1, 2, 2), g.between(2, 4), g.between(2, 4), g.between(1, 5)}
	elements := []*typ{pick(g, g.scalars[2:]...), pick(g, g.scalars...)}
	if g.oneIn(6) {
		number := g.complexType(pick(g, f32, f64))
		g.arrays, elements = append(g.arrays, number), append(elements, number)
		g.adopt(complexNumbers(), emphasis)
	}
	var chosen []dialect
	subject := g.IntN(5)
	if subject <= 2 {
		for range g.between(1, 3) {
			g.arrays = append(g.arrays, g.someVectorType(pick(g, elements[0], elements[0], elements[1])))
		}
		chosen = append(chosen, vectorShapes(), vectorArithmetic(), vectorMemory())
	}
	if subject >= 2 {
		for range g.between(1, 2) {
			g.arrays = append(g.arrays, g.someTensorType(pick(g, elements[0], pick(g, elements...)), pick(g, 0, 1, 1, 1, 2, 2, 2, 2, 3, 4)))
		}
		chosen = append(chosen, tensors(), updates(), linalg(), pick(g, structuredControl(), branches(), calls()))
	}
	for _, d := range append(chosen, arrays()) {
		g.adopt(d, emphasis)
	}
	g.statements = appendTimes(g.statements, statement{write: (*generator).compute}, len(g.statements)/4)
	g.producers.all = appendTimes(g.producers.all, producer{fits: hasLanes, write: (*generator).elementwise}, 2*emphasis)
}

func arrays() dialect {
	return dialect{
		producers: []producer{
			{12, hasLanes, (*generator).elementwise},
			{4, isElement, func(g *generator, t *typ, depth int) *value {
				array := g.find(func(v *value) bool { return isArray(v.t) && v.t.elem == t })
				if array == nil {
					return nil
				}
				if array = g.value(array.t, depth); g.portable { // MLIR cannot choose a row at run time.
					array = g.flattened(array)
				}
				return g.element(array, g.position(array)...)
			}},
		},
		statements: []statement{
			{6, func(g *generator) { // After this, its next use may be its last.
				v := g.value(pick(g, g.arrays...), g.between(1, 2))
				g.observe([]*value{v})
				g.share(v)
			}},
		},
	}
}

func isElement(t *typ) bool { return isScalar(t) || isComplex(t) }
func hasLanes(t *typ) bool  { return isArray(t) && isScalar(t.elem) }

// canAffordArrays reports whether the next op runs seldom enough to work on a whole array.
func (g *generator) canAffordArrays() bool { return g.trips <= maxTrips }

func (g *generator) arrayType(k kind, elem *typ, s shape) *typ {
	name := map[kind]string{vectorKind: "vector", tensorKind: "tensor"}[k]
	return g.intern(typ{kind: k, name: name + "<" + s.text(elem) + ">", elem: elem, shape: shape{sizes: s.sizes, static: s.static}})
}

func (g *generator) withElement(t, elem *typ) *typ   { return g.arrayType(t.kind, elem, t.shape) }
func (g *generator) withShape(t *typ, s shape) *typ  { return g.arrayType(t.kind, t.elem, s) }
func (g *generator) withSizes(t *typ, s ...int) *typ { return g.withShape(t, denseShape(s...)) }

// lanewise writes scalar code that works on each element of arrays with the kind and shape of a type.
// It is given some such arrays as scalars. That is how arrays come by the guards of integers and floats.
func (g *generator) lanewise(like *typ, write func(lanes []*value) *value, arrays ...*value) *value {
	recent := g.recent
	g.lifted, g.recent = like, nil
	v := write(lists.Map(arrays, asLane))
	g.lifted, g.recent = nil, recent
	return &value{name: v.name, t: g.withElement(like, v.t)}
}

func asLane(array *value) *value { return &value{name: array.name, t: array.t.elem} }

// lane returns a scalar for lanewise code, by writing the array that it stands for.
func (g *generator) lane(t *typ, write func(array *typ) *value) *value {
	defer func(like *typ, recent []*value) { g.lifted, g.recent = like, recent }(g.lifted, g.recent)
	array := g.withElement(g.lifted, t)
	g.lifted, g.recent = nil, nil
	return asLane(write(array))
}

// each applies a function of one scalar to a scalar, or to each element of an array.
func (g *generator) each(v *value, write func(*value) *value) *value {
	if !isArray(v.t) {
		return write(v)
	}
	return g.lanewise(v.t, func(lanes []*value) *value { return write(lanes[0]) }, v)
}

func (g *generator) elementwise(t *typ, depth int) *value {
	return g.lanewise(t, func([]*value) *value { return g.value(t.elem, depth+1) })
}

// newArray returns an array that no shared value is, though it may be a part of one or have another's elements.
func (g *generator) newArray(t *typ) *value {
	if other := g.find(func(v *value) bool { return v.t.kind == t.kind && v.t.elem == t.elem }); other != nil && !g.oneIn(4) {
		adapt := g.adaptTensor
		if isVector(t) {
			adapt = g.adaptVector
		}
		if v := adapt(other, t); v != nil {
			return v
		}
	}
	switch {
	case g.oneIn(4):
		return g.arrayConstant(t)
	case t.elem == i1 && g.oneIn(2):
		return g.lanewise(t, func([]*value) *value { return g.comparison(pick(g, g.scalars[1:]...), 0) })
	}
	return g.arrayInput(t)
}

// dense writes a constant array.
func (g *generator) dense(t *typ, literal string) *value {
	static := g.withSizes(t, t.shape.sizes...)
	if g.inLLVM(t) {
		return g.op(t, "llvm.mlir.constant(dense<%s> : %s) : %[2]s", literal, t)
	}
	return g.castTensor(g.op(static, "arith.constant dense<%s> : %s", literal, static), t)
}

// nested returns the literal for an array, from those of its elements in order.
func nested(sizes []int, next func() string) string {
	if len(sizes) == 0 {
		return next()
	}
	return "[" + strings.Join(repeated(sizes[0], func() string { return nested(sizes[1:], next) }), ", ") + "]"
}

func (g *generator) arrayConstant(t *typ) *value {
	few := repeated(pick(g, 1, 2, 8, 8), func() string { return g.someLiteral(t.elem) })
	return g.dense(t, nested(t.shape.sizes, func() string { return pick(g, few...) }))
}

// poolSize is the number of elements that arrays of inputs are taken from.
const poolSize = maxElements + 2*rounds

// pool returns memory that nothing writes, though the compiler cannot know that.
func (g *generator) pool(elem *typ) *value {
	name := "pool_" + elem.name
	if g.isNew(name) {
		g.declareTable("@"+name, elem, poolSize)
	}
	return g.global(name, elem, poolSize)
}

// arrayInput returns an array that the compiler cannot know, and that differs from round to round.
func (g *generator) arrayInput(t *typ) *value {
	defer func(budget int) { g.budget = budget - 1 }(g.budget) // Its ops are not what the program is about.
	count := t.shape.count()
	start := g.binary("arith.addi", g.round, g.int(index, g.IntN(poolSize-rounds-count)))
	switch {
	case isTensor(t):
		return g.generate(t, func(position []*value) *value {
			offset := g.int(index, 0)
			for i, counter := range position {
				offset = g.binary("arith.addi", g.binary("arith.muli", offset, g.int(index, t.shape.sizes[i])), counter)
			}
			offset = g.binary("arith.addi", start, offset)
			if isComplex(t.elem) {
				pool := g.pool(t.elem.elem)
				return g.complexOf(g.load(pool, offset), g.load(pool, g.binary("arith.addi", offset, g.int(index, 1))))
			}
			return g.load(g.pool(t.elem), offset)
		})
	case !g.canLoadVectorsOf(t.elem):
		return g.each(g.arrayInput(g.withElement(t, i64)), func(x *value) *value { return g.convert(x, t.elem) })
	}
	row, pool := g.withSizes(t, count), g.pool(t.elem)
	return g.shapeCast(g.op(row, "vector.load %s[%s] : %s, %s", pool, start, pool.t, row), t)
}

// element reads a memref, a tensor or a vector.
func (g *generator) element(v *value, position ...*value) *value {
	switch v.t.kind {
	case vectorKind:
		return g.op(v.t.elem, "vector.extract %s[%s] : %s from %s", v, commas(position), v.t.elem, v.t)
	case tensorKind:
		return g.op(v.t.elem, "tensor.extract %s[%s] : %s", v, commas(position), v.t)
	}
	return g.load(v, position...)
}

// flattened returns a tensor as it is, and a vector as one row.
func (g *generator) flattened(v *value) *value {
	if isVector(v.t) && v.t.rank() > 1 {
		return g.shapeCast(v, g.withSizes(v.t, v.t.shape.count()))
	}
	return v
}

// arrayContents returns scalars that depend on all the elements of an array. Mostly a function makes them into one.
func (g *generator) arrayContents(v *value) []*value {
	if g.oneIn(4) {
		return g.elements(g.flattened(v))
	}
	name := strings.NewReplacer("<", "_", ">", "", "?", "n", " ", "_", "[", "_", "]", "").Replace(fmt.Sprintf("sum_%s%v", v.t, v.t.shape.sizes))
	if g.isNew(name) {
		g.define(fmt.Sprintf("func.func private @%s(%%x: %s) -> i64 attributes {no_inline}", name, v.t), func() {
			g.line("return %s : i64", g.digest(g.elements(g.flattened(&value{name: "%x", t: v.t}))))
		})
	}
	g.cost += v.t.shape.count() * g.trips
	return []*value{g.op(i64, "func.call @%s(%s) : (%s) -> i64", name, v, v.t)}
}

// findArray returns a shared value that passes a test. If there is none, it is a new one of one of the program's types, or nil.
func (g *generator) findArray(test func(*typ) bool) *value {
	if v := g.find(func(v *value) bool { return test(v.t) }); v != nil {
		return v
	}
	if i := slices.IndexFunc(g.arrays, test); i >= 0 {
		v := g.value(g.arrays[i], 1)
		g.share(v)
		return v
	}
	return nil
}
