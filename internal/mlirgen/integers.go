package mlirgen

import (
	"math/big"
	"strings"
)

// A spelling holds the names of one op in the dialects arith, index and llvm. Only the first is required.
type spelling struct{ arith, index, llvm string }

func (g *generator) spell(s spelling, types ...*typ) string {
	switch {
	case g.portable && s.arith == "floordivsi" && types[0].bits > 64: // MLIR's expansion has a -1 of only 64 bits.
		return "arith.divsi"
	case g.portable && s.index == "floordivs": // MLIR's lowering of it can overflow.
	case types[0] == index && s.index != "" && g.lifted == nil && g.oneIn(2):
		return "index." + s.index
	case s.llvm != "" && g.inLLVM(types...):
		return "llvm." + s.llvm
	}
	return "arith." + s.arith
}

func (g *generator) apply(s spelling, x, y *value) *value {
	name := g.spell(s, x.t)
	if strings.HasPrefix(name, "index.") {
		return g.op(index, "%s %s, %s", name, x, y)
	}
	return g.binary(name, x, y)
}

var (
	add, subtract, multiply = spelling{"addi", "add", "add"}, spelling{"subi", "sub", "sub"}, spelling{"muli", "mul", "mul"}
	and, or, xor            = spelling{"andi", "and", "and"}, spelling{"ori", "or", "or"}, spelling{"xori", "xor", "xor"}

	shiftLeft, shiftRight, shiftRightSigned = spelling{"shli", "shl", "shl"}, spelling{"shrui", "shru", "lshr"}, spelling{"shrsi", "shrs", "ashr"}

	extremes  = []spelling{{"minsi", "mins", ""}, {"maxsi", "maxs", ""}, {"minui", "minu", ""}, {"maxui", "maxu", ""}}
	divisions = []struct {
		spelling
		isSigned bool
	}{
		{spelling{"divsi", "divs", "sdiv"}, true}, {spelling{"divui", "divu", "udiv"}, false},
		{spelling{"remsi", "rems", "srem"}, true}, {spelling{"remui", "remu", "urem"}, false},
		{spelling{"ceildivsi", "ceildivs", ""}, true}, {spelling{"ceildivui", "ceildivu", ""}, false},
		{spelling{"floordivsi", "floordivs", ""}, true},
	}
)

func integers() dialect {
	isWideEnough := func(t *typ) bool { return isIntegral(t) && t.bits > 2 }
	producers := []producer{
		{12, isBool, func(g *generator, _ *typ, depth int) *value { return g.comparison(g.scalar(isIntegral), depth) }},
		{3, isBool, (*generator).testBits},
		{6, isBool, func(g *generator, t *typ, depth int) *value {
			return g.apply(pick(g, and, or, and, or, xor), g.value(t, depth+g.IntN(2)), g.comparison(pick(g, g.scalars...), 0))
		}},
		{2, isIntegral, func(g *generator, t *typ, depth int) *value { return g.not(g.value(t, depth+g.IntN(2))) }},
		{1, isIntegral, func(g *generator, t *typ, depth int) *value { return g.apply(subtract, g.int(t, 0), g.value(t, depth)) }},
		{6, isIntegral, func(g *generator, t *typ, depth int) *value {
			return g.convert(g.value(g.scalar(isIntegral), depth), t)
		}},
		{4, isScalar, func(g *generator, t *typ, depth int) *value {
			x := g.value(g.scalar(isIntegral), depth)
			for range g.between(1, 3) {
				x = g.convert(x, pick(g, i8, i16, i32, i64, g.scalar(isIntegral)))
			}
			return g.convert(x, t)
		}},
		{2, isIntegral, (*generator).chain},
		{2, isIntegral, (*generator).undo},
		{2, isIntegral, (*generator).widenBoth},
		{2, isWideEnough, (*generator).combineScaled},
		{3, isWideEnough, (*generator).bitTrick},
		{3, isWideEnough, (*generator).divideSmall},
		{2, isWideEnough, (*generator).divideTwice},
		{2, isCounter, (*generator).promise},
		{2, isCounter, (*generator).undoPromised},
		{1, isCounter, (*generator).shiftOrDiscard},
		{2, isInteger, (*generator).extended},
		{2, isInteger, func(g *generator, t *typ, depth int) *value {
			return g.unary(pick(g, "math.absi", "math.ctlz", "math.cttz", "math.ctpop"), g.value(t, depth))
		}},
		{1, isMachineInteger, func(g *generator, t *typ, depth int) *value {
			if g.oneIn(2) { // Zero has no negative power.
				return g.binary("math.ipowi", g.apply(or, g.value(t, depth), g.int(t, 1)), g.binary("arith.remsi", g.value(t, 0), g.int(t, 5)))
			}
			return g.binary("math.ipowi", g.value(t, depth), g.apply(and, g.value(t, 0), g.int(t, 7)))
		}},
	}
	plain := func(weight int, spellings ...spelling) {
		for _, s := range spellings {
			producers = append(producers, producer{weight, isIntegral, func(g *generator, t *typ, depth int) *value {
				x, y := g.pair(t, depth)
				return g.apply(s, x, y)
			}})
		}
	}
	plain(3, add, subtract, multiply)
	plain(2, and, or, xor)
	plain(1, extremes...)
	for _, s := range []spelling{shiftLeft, shiftRight, shiftRightSigned} {
		producers = append(producers, producer{2, isIntegral, func(g *generator, t *typ, depth int) *value {
			return g.apply(s, g.value(t, depth), g.shiftAmount(t, depth))
		}})
	}
	for _, d := range divisions {
		producers = append(producers, producer{1, isWideEnough, func(g *generator, t *typ, depth int) *value {
			x, y := g.divisible(t, d.isSigned, depth)
			return g.apply(d.spelling, x, y)
		}})
	}
	return dialect{producers: producers, isLanewise: true}
}

// convert takes an integer or index to any scalar type, as signed or as unsigned.
func (g *generator) convert(x *value, t *typ) *value { return g.convertAs(x, t, g.oneIn(2)) }

func (g *generator) convertAs(x *value, t *typ, isSigned bool) *value {
	signed, unsigned := spelling{"extsi", "", "sext"}, spelling{"extui", "", "zext"}
	switch {
	case x.t == t:
		return x
	case isFloat(t) && x.t == index:
		return g.convertAs(g.convert(x, i64), t, isSigned)
	case g.portable && t == bf16 && x.t.bits > 24: // LLVM goes through f32, and so rounds twice.
		return g.reformat(g.convertAs(x, f32, isSigned), t)
	case isFloat(t):
		signed, unsigned = spelling{"sitofp", "", "sitofp"}, spelling{"uitofp", "", "uitofp"}
	case x.t == index || t == index:
		signed, unsigned = spelling{"index_cast", "casts", ""}, spelling{"index_castui", "castu", ""}
	case t.bits < x.t.bits:
		signed, isSigned = spelling{"trunci", "", "trunc"}, true
	}
	if !isSigned {
		signed = unsigned
	}
	if t == index {
		return g.cast(g.spell(signed, t), x, t)
	}
	return g.cast(g.spell(signed, x.t), x, t)
}

func (g *generator) shiftAmount(t *typ, depth int) *value {
	switch {
	case g.oneIn(2):
		return g.int(t, pick(g, g.IntN(t.bits), g.IntN(5)%t.bits, t.bits-1, t.bits/2))
	case t.bits&(t.bits-1) == 0:
		return g.apply(and, g.value(t, depth), g.int(t, t.bits-1))
	}
	return g.binary("arith.remui", g.value(t, depth), g.int(t, t.bits))
}

// divisible returns a dividend and a divisor whose quotient exists.
func (g *generator) divisible(t *typ, isSigned bool, depth int) (x, y *value) {
	x = g.value(t, depth)
	divisor := g.someInteger(t)
	if divisor.Sign() == 0 {
		divisor = big.NewInt(3)
	}
	isConstant := g.oneIn(2)
	if isSigned && (!isConstant || divisor.Cmp(big.NewInt(-1)) == 0) {
		if !isConstant && g.oneIn(2) { // Neither 0 nor -1, so that the dividend may be the least.
			return x, g.apply(or, g.apply(and, g.value(t, depth), g.int(t, -3)), g.int(t, 1))
		}
		x = g.binary("arith.maxsi", x, g.exact(t, plus(powerOfTwo(t.bits-1), 1)))
	}
	if isConstant {
		return x, g.exact(t, divisor)
	}
	y = g.value(t, depth)
	return x, g.choose(g.compare("eq", y, g.int(t, 0)), g.exact(t, divisor), y)
}

// testBits tests a sign, a bit or a mask.
func (g *generator) testBits(_ *typ, depth int) *value {
	t := g.scalar(isIntegral)
	x := g.value(t, depth)
	switch choice := g.IntN(5); {
	case choice == 0:
		return g.compare(g.predicate(t), x, g.int(t, g.between(-1, 0)))
	case choice == 1:
		x = g.apply(and, x, g.exact(t, powerOfTwo(g.IntN(t.bits))))
	case choice == 2:
		x = g.apply(and, g.apply(shiftRight, x, g.int(t, g.IntN(t.bits))), g.exact(t, powerOfTwo(g.IntN(min(3, t.bits)))))
	case choice == 3 && t.bits > 2:
		x = g.binary(pick(g, "arith.remsi", "arith.remui"), x, g.exact(t, powerOfTwo(g.IntN(t.bits-1))))
	default:
		x = g.apply(and, x, g.value(t, 0))
	}
	return g.compare(pick(g, "eq", "ne"), x, g.int(t, 0))
}

// chain applies two constants in turn, on either side.
func (g *generator) chain(t *typ, depth int) *value {
	x, family := g.value(t, depth), pick(g, []spelling{add, subtract}, []spelling{pick(g, multiply, and, or, xor)}, extremes[:2], extremes[2:])
	for range 2 {
		y := g.constant(t)
		if g.oneIn(3) {
			x, y = y, x
		}
		x = g.apply(pick(g, family...), x, y)
	}
	return x
}

// undo uses one of an op's operands again on its result, as in (x + y) - y.
func (g *generator) undo(t *typ, depth int) *value {
	x, y := g.pair(t, depth)
	family := pick(g, []spelling{add, subtract}, []spelling{xor}, []spelling{and, or, xor}, extremes)
	x, y = g.apply(pick(g, family...), x, y), pick(g, x, y)
	if g.oneIn(2) {
		x, y = y, x
	}
	return g.apply(pick(g, family...), x, y)
}

// widenBoth operates on two values that were converted from one type.
func (g *generator) widenBoth(t *typ, depth int) *value {
	x, y := g.pair(g.scalar(isIntegral), depth)
	if t == i1 {
		wide := pick(g, i32, i64, g.scalar(isIntegral))
		if g.oneIn(3) {
			return g.compare(g.predicate(wide), g.convert(x, wide), g.int(wide, g.between(-1, 1)))
		}
		return g.compare(g.predicate(wide), g.convert(x, wide), g.convert(y, wide))
	}
	return g.apply(pick(g, and, or, xor, add, multiply), g.convert(x, t), g.convert(y, t))
}

// combineScaled has an operand that is shifted, multiplied, inverted or extended, as many instructions allow.
func (g *generator) combineScaled(t *typ, depth int) *value {
	x, y := g.value(t, depth), g.convert(g.value(pick(g, t, g.scalar(isIntegral)), depth), t)
	switch g.IntN(4) {
	case 0:
		y = g.apply(multiply, y, g.int(t, pick(g, -1, 2, 3, 4, 5, 7, 8, 9, 10, 16, 17, 24, 31, -3, -7)))
	case 1, 2:
		y = g.apply(pick(g, shiftLeft, shiftLeft, shiftRight, shiftRightSigned), y, g.int(t, pick(g, g.IntN(6), g.IntN(t.bits))%t.bits))
	}
	if g.oneIn(5) {
		y = g.not(y)
	}
	if g.oneIn(3) {
		x, y = y, x
	}
	return g.apply(pick(g, add, add, subtract, subtract, and, or, xor), x, y)
}

// bitTrick writes a rotation, a field, or a way to find or clear the lowest bit.
func (g *generator) bitTrick(t *typ, depth int) *value {
	x, n := g.value(t, depth), g.between(1, t.bits-1)
	switch choice := g.IntN(5); {
	case choice == 0:
		return g.apply(and, x, g.apply(subtract, g.int(t, 0), x))
	case choice == 1:
		return g.apply(and, g.apply(subtract, x, g.int(t, 1)), x)
	case choice == 2:
		return g.apply(and, g.apply(pick(g, shiftRight, shiftRightSigned), x, g.int(t, n)), g.exact(t, plus(powerOfTwo(g.between(1, t.bits-1)), -1)))
	case choice == 3 && t.bits&(t.bits-1) == 0:
		amount, last := g.value(t, 0), g.int(t, t.bits-1)
		up, down := g.apply(and, amount, last), g.apply(and, g.apply(subtract, g.int(t, 0), amount), last)
		return g.apply(pick(g, or, or, xor), g.apply(shiftLeft, x, up), g.apply(shiftRight, x, down))
	}
	return g.apply(pick(g, or, or, xor, add, subtract), g.apply(shiftLeft, x, g.int(t, n)), g.apply(shiftRight, x, g.int(t, t.bits-n)))
}

// divideSmall divides a value whose upper bits are plainly zero.
func (g *generator) divideSmall(t *typ, depth int) *value {
	small := func(x *value) *value {
		n := g.between(1, t.bits-1)
		if g.oneIn(2) {
			return g.apply(shiftRight, x, g.int(t, n))
		}
		return g.apply(and, x, g.exact(t, plus(powerOfTwo(n), -1)))
	}
	x := small(g.value(t, depth))
	if g.oneIn(3) {
		x = g.apply(pick(g, add, multiply, or), x, small(g.value(t, 0)))
	}
	y := g.exact(t, plus(powerOfTwo(g.IntN(t.bits-2)), g.IntN(2)))
	if g.oneIn(3) {
		y = g.apply(or, small(g.value(t, 0)), y)
	}
	return g.apply(pick(g, divisions[:4]...).spelling, x, y)
}

// divideTwice uses both a quotient and its remainder.
func (g *generator) divideTwice(t *typ, depth int) *value {
	i := g.IntN(4)
	x, y := g.divisible(t, divisions[i].isSigned, depth)
	return g.apply(xor, g.apply(divisions[i].spelling, x, y), g.apply(divisions[i^2].spelling, x, y))
}

// promised writes an op with nsw or nuw, on operands for which that holds. It returns the right one too, which is not zero.
func (g *generator) promised(s spelling, t *typ, depth int) (result, y *value) {
	flag, shrink := "nuw", shiftRight
	if g.oneIn(2) {
		flag, shrink = "nsw", shiftRightSigned
	}
	x, y := g.pair(t, depth)
	room := g.int(t, t.bits/2+1)
	if s == add || s == subtract {
		room = g.int(t, 1)
	}
	if x, y = g.apply(shrink, x, room), g.apply(or, g.apply(shrink, y, room), g.int(t, 1)); s == shiftLeft {
		y = room
	} else if s == subtract && flag == "nuw" {
		x = g.apply(or, x, y)
	}
	return g.op(t, "%s %s, %s overflow<%s> : %s", g.spell(spelling{s.arith, "", s.llvm}, t), x, y, flag, t), y
}

func (g *generator) promise(t *typ, depth int) *value {
	result, _ := g.promised(pick(g, add, subtract, multiply, shiftLeft), t, depth)
	return result
}

// undoPromised follows a promise with what may be its inverse, or a comparison that it may decide.
func (g *generator) undoPromised(t *typ, depth int) *value {
	switch g.IntN(4) {
	case 0:
		sum, y := g.promised(pick(g, add, subtract), t, depth)
		return g.convert(g.compare(g.predicate(t), sum, y), t)
	case 1:
		shifted, amount := g.promised(shiftLeft, t, depth)
		return g.op(t, "arith.%s %s, %s%s : %s", pick(g, shiftRight, shiftRightSigned).arith, shifted, amount, pick(g, "", " exact"), t)
	}
	product, y := g.promised(multiply, t, depth)
	return g.apply(pick(g, divisions...).spelling, product, y)
}

// shiftOrDiscard may make poison, which it then does not choose.
func (g *generator) shiftOrDiscard(t *typ, depth int) *value {
	x, amount := g.pair(t, depth)
	shifted := g.apply(pick(g, shiftLeft, shiftRight, shiftRightSigned), x, amount)
	return g.choose(g.compare("ult", amount, g.int(t, t.bits)), shifted, g.value(t, 0))
}

// extended uses one or both results of an op that has two.
func (g *generator) extended(t *typ, depth int) *value {
	x, y := g.pair(t, depth)
	var results []*value
	if g.oneIn(3) {
		results = g.ops([]*typ{t, i1}, "arith.addui_extended %s, %s : %s, %s", x, y, t, i1)
	} else {
		results = g.ops([]*typ{t, t}, "arith.%s_extended %s, %s : %s", pick(g, "mulsi", "mului"), x, y, t)
	}
	low, high := results[0], g.convert(results[1], t)
	if g.oneIn(2) {
		return g.apply(xor, low, high)
	}
	return pick(g, low, high, high)
}
