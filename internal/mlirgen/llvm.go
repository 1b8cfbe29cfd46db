package mlirgen

import (
	"fmt"
	"math"
	"slices"
)

// llvmValues holds what only the llvm dialect has. Its plain ops are spellings of arith's.
func llvmValues() dialect {
	isPlain := func(t *typ) bool { return isInteger(t) && t != i1 }
	producers := []producer{
		{12, isAggregate, func(g *generator, t *typ, depth int) *value {
			i := g.IntN(len(t.members))
			if inner := t.members[i]; isAggregate(inner) && g.oneIn(2) {
				j := g.IntN(len(inner.members))
				return g.op(t, "llvm.insertvalue %s, %s[%d, %d] : %s", g.value(inner.members[j], depth), g.value(t, depth), i, j, t)
			}
			return g.insert(g.value(t, depth), i, g.value(t.members[i], depth))
		}},
		{6, isData, func(g *generator, t *typ, depth int) *value {
			if holders := filtered(g.aggregates, func(a *typ) bool { return slices.Contains(a.members, t) }); len(holders) > 0 {
				holder := pick(g, holders...)
				return g.extract(g.value(holder, depth), slices.Index(holder.members, t))
			}
			return nil
		}},
		{6, isAggregate, (*generator).initializedGlobal},
		{1, isMachineFloat, func(g *generator, t *typ, depth int) *value {
			x := g.value(t, depth)
			x = g.choose(g.isBetween(x, math.Inf(-1), math.Inf(1)), x, g.real(t, 3))
			parts := g.intrinsic("frexp", g.structType("", t, i32), x)
			return g.binary("arith.addf", g.extract(parts, 0), g.convert(g.extract(parts, 1), t))
		}},
		{1, isLLVM, func(g *generator, t *typ, depth int) *value { return g.unary("llvm.freeze", g.value(t, depth)) }},
		{3, isPlain, (*generator).checked},
		{2, isPlain, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(t, depth)
			return g.intrinsic(pick(g, "fshl", "fshr"), t, x, pick(g, x, y), g.value(t, 0))
		}},
		{1, isPlain, func(g *generator, t *typ, depth int) *value {
			return g.intrinsic(pick(g, "sshl.sat", "ushl.sat"), t, g.value(t, depth), g.shiftAmount(t, 0))
		}},
		{1, isPlain, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(g.scalar(isInteger), depth)
			return g.intrinsic(pick(g, "scmp", "ucmp"), t, x, y)
		}},
		{2, isPlain, func(g *generator, t *typ, depth int) *value {
			if t.bits%16 == 0 && g.oneIn(2) {
				return g.intrinsic("bswap", t, g.value(t, depth))
			}
			return g.intrinsic("bitreverse", t, g.value(t, depth))
		}},
		{1, isPlain, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(t, depth)
			mask := g.constant(t)
			return g.binary("llvm.or disjoint", g.apply(and, x, mask), g.apply(and, y, g.not(mask)))
		}},
		{2, isBool, func(g *generator, _ *typ, depth int) *value {
			x, classes := g.value(pick(g, f32, f64, pick(g, f16, bf16)), depth), g.IntN(256)<<2|pick(g, 0, 3)
			return g.op(i1, `"llvm.intr.is.fpclass"(%s) <{bit = %d : i32}> : (%s) -> i1`, x, classes, x.t)
		}},
		{1, isMachineFloat, func(g *generator, t *typ, depth int) *value {
			return g.intrinsic("ldexp", t, g.value(t, depth), g.binary("arith.remsi", g.value(i32, 0), g.int(i32, pick(g, 9, 1200))))
		}},
		{1, isFloat, func(g *generator, t *typ, depth int) *value {
			return g.intrinsic(pick(g, "rint", "nearbyint"), t, g.value(t, depth))
		}},
		{1, isCounter, func(g *generator, t *typ, depth int) *value {
			x := g.value(pick(g, f32, f64), depth)
			x = g.choose(g.isBetween(x, -0x1p63, 0x1p63), x, g.real(x.t, -2.5))
			return g.convert(g.intrinsic(pick(g, "lround", "llround", "lrint", "llrint"), i64, x), t)
		}},
	}
	for _, names := range [][]string{{"sadd.sat", "ssub.sat", "uadd.sat", "usub.sat"}, {"smin", "smax", "umin", "umax"}} {
		producers = append(producers, producer{2, isInteger, func(g *generator, t *typ, depth int) *value {
			x, y := g.pair(t, depth)
			return g.intrinsic(pick(g, names...), t, x, y)
		}})
	}
	return dialect{producers: producers}
}

func (g *generator) intrinsic(name string, t *typ, args ...*value) *value {
	return g.op(t, "llvm.intr.%s(%s) : (%s) -> %s", name, commas(args), commas(typesOf(args)), t)
}

// checked uses the result of an op that reports overflow, or that report.
func (g *generator) checked(t *typ, depth int) *value {
	x, y := g.pair(t, depth)
	both := g.structType("", t, i1)
	result := g.op(both, `"llvm.intr.%s%s.with.overflow"(%s, %s) : (%s, %[5]s) -> %s`, pick(g, "s", "u"), pick(g, "add", "sub", "mul"), x, y, t, both)
	return g.choose(g.extract(result, 1), g.constant(t), g.extract(result, 0))
}

func (g *generator) structType(packing string, members ...*typ) *typ {
	return g.intern(typ{kind: aggregateKind, name: fmt.Sprintf("!llvm.struct<%s(%s)>", packing, commas(members)), members: members})
}

func (g *generator) llvmArrayType(count int, member *typ) *typ {
	return g.intern(typ{
		kind: aggregateKind, name: fmt.Sprintf("!llvm.array<%d x %s>", count, member), members: slices.Repeat([]*typ{member}, count), isArray: true,
	})
}

// llvmType returns one of the program's types that can be in an aggregate or behind a pointer.
func (g *generator) llvmType() *typ {
	if len(g.aggregates) > 0 && g.oneIn(3) {
		return pick(g, g.aggregates...)
	}
	return g.scalar(isLLVM)
}

func (g *generator) aggregateType() *typ {
	if g.oneIn(3) {
		return g.llvmArrayType(g.between(1, 3), g.llvmType())
	}
	var members []*typ
	for range g.between(1, 4) {
		members = append(members, g.llvmType())
	}
	return g.structType(pick(g, "", "", "", "packed "), members...)
}

func (g *generator) insert(whole *value, i int, member *value) *value {
	return g.op(whole.t, "llvm.insertvalue %s, %s[%d] : %s", member, whole, i, whole.t)
}

func (g *generator) extract(whole *value, i int) *value {
	return g.op(whole.t.members[i], "llvm.extractvalue %s[%d] : %s", whole, i, whole.t)
}

func (g *generator) assemble(t *typ) *value {
	start := pick(g, "poison", "undef", "zero")
	whole := g.op(t, "llvm.mlir.%s : %s", start, t)
	for _, i := range g.Perm(len(t.members)) {
		if start != "zero" || g.oneIn(2) {
			whole = g.insert(whole, i, g.value(t.members[i], 0))
		}
	}
	return whole
}

// initializedGlobal loads an aggregate that was put together before the program began.
func (g *generator) initializedGlobal(t *typ, _ int) *value {
	var build func(t *typ) *value
	build = func(t *typ) *value {
		if !isAggregate(t) {
			return g.llvmLiteral(t, g.someLiteral(t))
		}
		whole := g.op(t, "llvm.mlir.zero : %s", t)
		for i, member := range t.members {
			whole = g.insert(whole, i, build(member))
		}
		return whole
	}
	name := fmt.Sprint("aggregate", len(g.declared))
	g.declared[name] = true
	g.define(fmt.Sprintf("llvm.mlir.global internal %s@%s() : %s", pick(g, "", "constant "), name, t), func() { g.line("llvm.return %s : %s", build(t), t) })
	return g.read(t, g.op(nil, "llvm.mlir.addressof @%s : !llvm.ptr", name))
}
