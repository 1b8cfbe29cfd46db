package mlirgen

import (
	"math"

	"github.com/ksc/ksc/ir"
)

// Any float may be a quiet NaN, with any sign and payload. None is a signalling one.

func floats() dialect {
	// ofFloat makes a producer that starts from a float, if the program has any.
	ofFloat := func(write func(g *generator, from, t *typ, depth int) *value) func(*generator, *typ, int) *value {
		return func(g *generator, t *typ, depth int) *value {
			if from := g.scalar(isFloat); from != nil {
				return write(g, from, t, depth)
			}
			return nil
		}
	}
	producers := []producer{
		{12, isBool, ofFloat(func(g *generator, from, _ *typ, depth int) *value { return g.comparison(from, depth+g.IntN(2)) })},
		{2, isBool, ofFloat(func(g *generator, from, _ *typ, depth int) *value {
			class := pick(g, "isnan", "isfinite")
			if !g.portable { // MLIR does not lower these.
				class = pick(g, class, "isinf", "isnormal")
			}
			return g.op(i1, "math.%s %s : %s", class, g.value(from, depth), from)
		})},
		{3, isCounter, ofFloat(func(g *generator, from, t *typ, depth int) *value { return g.truncate(g.value(from, depth), t) })},
		{1, isIntegral, ofFloat(func(g *generator, from, t *typ, depth int) *value {
			return g.convert(g.bitsOf(g.value(from, depth)), t)
		})},
		{4, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.convert(g.value(g.scalar(isIntegral), depth), t)
		}},
		{2, isFloat, ofFloat(func(g *generator, from, t *typ, depth int) *value { return g.reformat(g.value(from, depth), t) })},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.reformat(g.reformat(g.value(t, depth), pick(g, f16, bf16, f32, f64)), t)
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.withoutNaN(g.bitcast(g.value(g.integerType(t.bits), depth), t))
		}},
		{2, isFloat, func(g *generator, t *typ, depth int) *value { return g.negate(g.value(t, depth)) }},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.binary(pick(g, "arith.mulf", "arith.divf", "arith.subf", "arith.addf"), g.negate(g.value(t, depth)), g.negate(g.value(t, depth)))
		}},
		{4, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.unary("math."+pick(g, "absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"), g.value(t, depth))
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.binary("math.copysign", g.value(t, depth), g.withoutNaN(g.value(t, depth)))
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			if g.portable { // MLIR swaps the bounds.
				return nil
			}
			return g.op(t, "math.clampf %s to [%s, %s] : %s", g.value(t, depth), g.real(t, pick(g, -2.5, 1)), g.real(t, pick(g, 1.0, 100)), t)
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			if g.portable || t == f64 { // LLVM ignores the mode.
				return nil
			}
			mode := pick(g, "to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
			return g.op(t, "arith.truncf %s %s : %s to %s", g.value(f64, depth), mode, f64, t)
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			if g.portable && !isMachineFloat(t) { // LLVM rounds twice.
				return nil
			}
			return g.op(t, "math.fma %s, %s, %s : %s", g.value(t, depth), g.value(t, 0), g.value(t, depth), t)
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(t, depth)
			return g.withoutMinusZero(g.binary(pick(g, "arith.maxnumf", "arith.minnumf"), x, y))
		}},
	}
	plain := func(weight int, spellings ...spelling) {
		for _, s := range spellings {
			producers = append(producers, producer{weight, isFloat, func(g *generator, t *typ, depth int) *value {
				x, y := g.pair(t, depth)
				return g.apply(s, x, y)
			}})
		}
	}
	plain(3, spelling{"addf", "", "fadd"}, spelling{"subf", "", "fsub"}, spelling{"mulf", "", "fmul"}, spelling{"divf", "", "fdiv"})
	plain(1, spelling{"remf", "", "frem"}, spelling{arith: "maximumf"}, spelling{arith: "minimumf"})
	return dialect{producers: producers, isLanewise: true}
}

func (g *generator) negate(x *value) *value {
	return g.unary(g.spell(spelling{"negf", "", "fneg"}, x.t), x)
}

func (g *generator) bitcast(x *value, t *typ) *value {
	return g.cast(g.spell(spelling{"bitcast", "", "bitcast"}, t), x, t)
}

// withoutNaN returns x, or if that is a NaN, a number that is otherwise rare.
func (g *generator) withoutNaN(x *value) *value {
	isNaN := g.op(i1, "arith.cmpf uno, %s, %[1]s {%s} : %s", x, Guard, x.t)
	return g.op(x.t, "arith.select %s, %s, %s {%s} : %s, %s", isNaN, g.real(x.t, 77), x, Guard, i1, x.t)
}

// withoutMinusZero hides which of two zeros an op has chosen.
func (g *generator) withoutMinusZero(x *value) *value {
	return g.op(x.t, "arith.addf %s, %s {%s} : %s", x, g.real(x.t, 0), Guard, x.t)
}

func (g *generator) bitsOf(x *value) *value {
	return g.bitcast(g.withoutNaN(x), g.integerType(x.t.bits))
}

// reformat converts between floats.
func (g *generator) reformat(x *value, t *typ) *value {
	switch {
	case x.t == t:
		return x
	case x.t.bits < t.bits:
		return g.cast(g.spell(spelling{"extf", "", "fpext"}, t), x, t)
	case x.t.bits > t.bits:
		return g.cast(g.spell(spelling{"truncf", "", "fptrunc"}, t), x, t)
	}
	return g.reformat(g.reformat(x, f32), t)
}

// isBetween returns whether low <= x < high, and x is finite.
func (g *generator) isBetween(x *value, low, high float64) *value {
	above := "oge"
	if math.IsInf(ir.FloatAttrOf(x.t.format, low).Float(), -1) {
		above = "ogt"
	}
	return g.apply(and, g.compare(above, x, g.real(x.t, low)), g.compare("olt", x, g.real(x.t, high)))
}

// truncate converts a float to an integer. Where that does not fit, it replaces the float, or the poison.
func (g *generator) truncate(x *value, t *typ) *value {
	if t == index {
		return g.convert(g.truncate(x, i64), t)
	}
	conversion, low, high := spelling{"fptoui", "", "fptoui"}, -0.75, math.Ldexp(1, t.bits)
	if g.oneIn(2) {
		conversion, low, high = spelling{"fptosi", "", "fptosi"}, -high/2, high/2
	}
	name, fits := g.spell(conversion, t), g.isBetween(x, low, high)
	if g.oneIn(3) {
		return g.choose(fits, g.cast(name, x, t), g.constant(t))
	}
	return g.cast(name, g.choose(fits, x, g.real(x.t, 2.5)), t)
}
