package mlirgen

// complexNumbers holds the ops whose formulas need only arithmetic that is correctly rounded.
func complexNumbers() dialect {
	return dialect{producers: []producer{
		{4, isComplex, (*generator).newComplex},
		{4, isComplex, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(t, depth)
			return g.binary(pick(g, "complex.add", "complex.sub", "complex.mul"), x, y)
		}},
		{2, isComplex, func(g *generator, t *typ, depth int) *value {
			if g.portable { // MLIR folds (x + y) - y to x, which is not exact.
				return nil
			}
			x, y := g.pair(t, depth)
			return g.binary(pick(g, "complex.add", "complex.sub"), g.binary(pick(g, "complex.add", "complex.sub"), x, y), pick(g, x, y))
		}},
		{2, isComplex, func(g *generator, t *typ, depth int) *value {
			return g.unary(pick(g, "complex.neg", "complex.conj", "complex.sign"), g.value(t, depth))
		}},
		{2, isComplex, func(g *generator, t *typ, depth int) *value { // The sign of a NaN in the divisor could show.
			x, y := g.pair(t, depth)
			return g.binary("complex.div", x, g.complexOf(g.withoutNaN(g.part("re", y)), g.withoutNaN(g.part("im", y))))
		}},
		{4, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.reformat(g.part(pick(g, "re", "im", "abs"), g.value(g.ownComplexType(), depth)), t)
		}},
	}, statements: []statement{
		{2, func(g *generator) { g.keep(g.value(g.ownComplexType(), g.between(1, 3))) }},
		{1, func(g *generator) {
			x, y := g.pair(g.ownComplexType(), 1)
			g.keep(g.op(i1, "complex.%s %s, %s : %s", pick(g, "eq", "neq"), x, y, x.t))
		}},
	}}
}

func (g *generator) complexType(part *typ) *typ {
	return g.intern(typ{kind: complexKind, name: "complex<" + part.name + ">", elem: part})
}

func (g *generator) ownComplexType() *typ { return filtered(g.arrays, isComplex)[0] }

func (g *generator) newComplex(t *typ, depth int) *value {
	if g.oneIn(4) {
		return g.op(t, "complex.constant [%s, %s] : %s", attribute(t.elem, g.someLiteral(t.elem)), attribute(t.elem, g.someLiteral(t.elem)), t)
	}
	return g.complexOf(g.pair(t.elem, depth))
}

func (g *generator) complexOf(re, im *value) *value {
	t := g.complexType(re.t)
	return g.op(t, "complex.create %s, %s : %s", re, im, t)
}

// part applies an op that gives a float.
func (g *generator) part(name string, z *value) *value {
	return g.op(z.t.elem, "complex.%s %s : %s", name, z, z.t)
}
