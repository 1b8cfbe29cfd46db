package mlirgen

import "slices"

// vectorArithmetic holds the ops that combine lanes. ksc takes floats in one order, on every engine.
func vectorArithmetic() dialect {
	isReducible := func(t *typ) bool { return isScalar(t) || hasDimensions(t) }
	return dialect{
		producers: []producer{
			{4, isScalar, (*generator).reduction},
			{3, isReducible, (*generator).multiReduction},
			{2, hasDimensions, (*generator).scan},
			{3, isReducible, (*generator).contract},
			{3, func(t *typ) bool { return hasDimensions(t) && t.rank() <= 2 }, (*generator).outerProduct},
			{3, func(t *typ) bool { return isVector(t) && isFloat(t.elem) }, func(g *generator, t *typ, depth int) *value {
				if g.portable && !isMachineFloat(t.elem) { // LLVM rounds twice.
					return nil
				}
				return g.op(t, "vector.fma %s, %s, %s : %s", g.value(t, depth), g.value(t, 0), g.value(t, depth), t)
			}},
		},
		statements: []statement{
			{2, func(g *generator) {
				if v := g.findArray(isVector); v != nil && g.canCombine(v.t.elem) {
					g.keep(g.reduction(v.t.elem, 1))
				}
			}},
		},
	}
}

// elementOf returns the type of the elements of a vector, or a scalar itself.
func elementOf(t *typ) *typ {
	if isVector(t) {
		return t.elem
	}
	return t
}

// combining returns a way to combine elements, and the guard that its results need.
func (g *generator) combining(elem *typ) (kind string, guard func(*value) *value) {
	kind = pick(g, "add", "add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor")
	if isFloat(elem) {
		kind = pick(g, "add", "add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf")
	}
	return kind, func(v *value) *value {
		if kind == "minnumf" || kind == "maxnumf" {
			return g.each(v, g.withoutMinusZero)
		}
		return v
	}
}

// canCombine reports whether all engines give the same for a reduction. MLIR regroups and fuses floats.
func (g *generator) canCombine(elem *typ) bool {
	return g.canAffordArrays() && (!g.portable || isInteger(elem))
}

func (g *generator) reduction(t *typ, depth int) *value {
	if !g.canCombine(t) {
		return nil
	}
	like := g.someVectorType(t)
	if v := g.find(func(v *value) bool { return isVector(v.t) && v.t.elem == t }); v != nil {
		like = v.t
	}
	source := g.flattened(g.value(like, depth))
	operands := []*value{source, g.value(t, 0)}[:g.between(1, 2)]
	kind, guard := g.combining(t)
	return guard(g.maskable(t, source.t.shape.sizes, "vector.reduction <%s>, %s : %s into %s", kind, commas(operands), source.t, t))
}

func (g *generator) multiReduction(t *typ, depth int) *value {
	s, kept := g.spread(t.shape, g.between(1, 2), func() int { return pick(g, g.someSize(), 4, 8) })
	if !s.isModest() || !g.canCombine(elementOf(t)) {
		return nil
	}
	source := g.value(g.vectorType(elementOf(t), s.sizes...), depth)
	kind, guard := g.combining(source.t.elem)
	return guard(g.maskable(t, s.sizes, "vector.multi_reduction <%s>, %s, %s [%s] : %s to %s",
		kind, source, g.value(t, depth), commas(others(len(s.sizes), kept)), source.t, t))
}

func (g *generator) scan(t *typ, depth int) *value {
	if g.portable { // No pass of MLIR's lowers it.
		return nil
	}
	dim := g.IntN(t.rank())
	rest := g.withShape(t, t.shape.replacing(dim, dim+1, shape{}))
	kind, guard := g.combining(t.elem)
	results := g.ops([]*typ{t, rest}, "vector.scan <%s>, %s, %s {inclusive = %t, reduction_dim = %d : i64} : %s, %s",
		kind, g.value(t, depth), g.value(rest, 0), g.oneIn(2), dim, t, rest)
	if dim == 0 && g.oneIn(3) {
		return guard(g.cast("vector.broadcast", results[1], t))
	}
	return guard(results[0])
}

func (g *generator) outerProduct(t *typ, depth int) *value {
	if !g.canCombine(t.elem) {
		return nil
	}
	x, right := g.value(g.withSizes(t, t.shape.sizes[0]), depth), t.elem
	if t.rank() == 2 {
		right = g.withSizes(t, t.shape.sizes[1])
	}
	y := g.value(right, depth)
	if g.oneIn(3) {
		return g.op(t, "vector.outerproduct %s, %s : %s, %s", x, y, x.t, y.t)
	}
	kind, guard := g.combining(t.elem)
	return guard(g.maskable(t, t.shape.sizes, "vector.outerproduct %s, %s, %s {kind = #vector.kind<%s>} : %s, %s", x, y, g.value(t, 0), kind, x.t, y.t))
}

func (g *generator) contract(t *typ, depth int) *value {
	elem := elementOf(t)
	space, kept := g.spread(t.shape, pick(g, 1, 1, 1, 2), func() int { return pick(g, g.someSize(), 4) })
	if !space.isModest() || !g.canCombine(elem) || elem == index {
		return nil
	}
	rank, order := len(space.sizes), g.Perm(len(space.sizes))
	space, kept = space.along(inverse(order)), at(order, kept)
	left, right := others(rank, kept), others(rank, kept)
	for _, dim := range kept {
		side := g.IntN(5) // The last is both.
		if side%2 == 0 {
			left = slices.Insert(left, g.IntN(len(left)+1), dim)
		}
		if side%2 == 1 || side == 4 {
			right = slices.Insert(right, g.IntN(len(right)+1), dim)
		}
	}
	from := elem
	if narrower := g.scalar(func(s *typ) bool { return s.kind == elem.kind && s.bits < elem.bits && s != i1 }); narrower != nil && !g.portable && g.oneIn(2) {
		from = narrower
	}
	x, y := g.value(g.vectorType(from, at(space.sizes, left)...), depth), g.value(g.vectorType(from, at(space.sizes, right)...), depth)
	kind, guard := "add", func(v *value) *value { return v }
	if !g.portable && g.oneIn(4) { // MLIR lowers only sums.
		kind, guard = g.combining(elem)
	}
	return guard(g.maskable(t, space.sizes, "vector.contract {indexing_maps = [%s], iterator_types = [%s], kind = #vector.kind<%s>} %s, %s, %s : %s, %s into %s",
		projections(rank, left, right, kept), iterators(rank, kept), kind, x, y, g.value(t, 0), x.t, y.t, t))
}
