package mlirgen

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

func choices() dialect {
	return dialect{
		isLanewise: true,
		producers: []producer{
			{4, isData, func(g *generator, t *typ, depth int) *value {
				condition := g.value(i1, depth+g.IntN(2))
				yes, no := g.pair(t, depth)
				return g.choose(condition, yes, no)
			}},
			{2, isIntegral, (*generator).chooseCompared},
			{6, isFloat, (*generator).chooseCompared},
			{1, isScalar, (*generator).chooseTwice},
			{1, isScalar, (*generator).chooseTruth},
		},
	}
}

func expressions() dialect {
	return dialect{
		producers: []producer{
			{1, isScalar, (*generator).tableConstant},
			{1, isScalar, func(g *generator, t *typ, depth int) *value {
				return g.choose(g.compare("ult", g.round, g.int(index, rounds)), g.value(t, depth), g.op(t, "ub.poison : %s", t))
			}},
		},
		statements: []statement{
			{2, func(g *generator) { g.recipes = append(g.recipes, g.newRecipe(g.dataType(), g.between(1, 2))) }},
			{6, (*generator).repeat},
			{1, (*generator).crowd},
			{1, func(g *generator) { g.observe(g.unobserved); g.unobserved = nil }},
		},
	}
}

func (g *generator) compute() { g.keep(g.value(g.dataType(), pick(g, 1, 2, 2, 3))) }

// crowd keeps more values alive than there are registers.
func (g *generator) crowd() {
	t := pick(g, g.scalars...)
	table := g.global("inputs_"+t.name, t, tableSize)
	for range pick(g, 8, 16, 16, 34) {
		g.keep(g.load(table, g.int(index, g.IntN(tableSize))))
	}
	g.budget += 30
}

// value returns an expression of up to the given depth, or a value that is in scope.
func (g *generator) value(t *typ, depth int) (v *value) {
	if !isData(t) {
		return g.find(func(v *value) bool { return v.t == t && !v.isVariable })
	}
	switch {
	case depth <= 0:
	case g.lifted != nil && g.oneIn(4):
		v = g.lane(t, func(array *typ) *value { return g.value(array, depth-1) })
	case g.lifted != nil:
		v = g.produce(&g.laneProducers, t, depth)
	case !isArray(t) || g.canAffordArrays():
		v = g.produce(&g.producers, t, depth)
	}
	if v == nil {
		v = g.leaf(t)
	}
	g.recent = append(g.recent, v)
	return v
}

// produce returns the result of some producer, or nil.
func (g *generator) produce(from *menu, t *typ, depth int) *value {
	if producers := from.fitting(t); len(producers) > 0 && !g.oneIn(8) {
		return pick(g, producers...).write(g, t, depth-1)
	}
	return nil
}

func (g *generator) leaf(t *typ) *value {
	hasType, roll := func(v *value) bool { return v.t == t }, g.IntN(10)
	if latest := filtered(g.recent[max(0, len(g.recent)-5):], hasType); roll < 3 && len(latest) > 0 {
		return pick(g, latest...)
	}
	if g.lifted != nil {
		return g.lane(t, g.leaf)
	}
	if shared := g.find(hasType); roll < 8 && shared != nil {
		return shared
	}
	switch {
	case isAggregate(t):
		return g.assemble(t)
	case isComplex(t):
		return g.newComplex(t, 0)
	case isArray(t):
		return g.newArray(t)
	case roll == 9:
		return g.constant(t)
	case t == i1 && roll > 1:
		return g.comparison(pick(g, g.scalars[1:]...), 0)
	}
	return g.input(t)
}

// operands returns values to pass on. Many are there already, so that they must be moved.
func (g *generator) operands(types []*typ) []*value {
	return lists.Map(types, func(t *typ) *value { return g.value(t, pick(g, 0, 0, 1, 2)/(1+len(types)/6)) })
}

// passOn returns operands for the types of some values. Often they are those values, which have changed places.
func (g *generator) passOn(values []*value) []*value {
	if g.oneIn(1+len(values)/2) || !all(typesOf(values), isData) {
		return g.operands(typesOf(values))
	}
	values = slices.Clone(values)
	g.Shuffle(len(values), func(i, j int) {
		if values[i].t == values[j].t {
			values[i], values[j] = values[j], values[i]
		}
	})
	i := g.IntN(len(values))
	values[i] = g.value(values[i].t, g.IntN(3))
	return values
}

// pair returns the operands of a binary op. Often one is constant, or the two are much alike.
func (g *generator) pair(t *typ, depth int) (x, y *value) {
	switch roll := g.IntN(20); {
	case !isScalar(t) || roll < 9:
		return g.value(t, depth), g.value(t, depth)
	case roll < 11 && isFloat(t): // Perhaps two zeros.
		x = g.value(t, depth)
		return x, g.negate(x)
	case roll < 15:
		return g.value(t, depth), g.constant(t)
	case roll < 17:
		return g.constant(t), g.value(t, depth)
	case roll < 18:
		return g.constant(t), g.constant(t)
	}
	r := g.newRecipe(t, depth)
	return g.follow(r, 0), g.follow(r, g.between(3, 10))
}

// A recipe stands for an expression, which can be written wherever its operands are in scope.
// That makes work for CSE and hoisting, and traps for them: a store in between, or one small difference.
type recipe struct {
	seed  uint64
	t     *typ
	depth int
	view  view
}

func (g *generator) newRecipe(t *typ, depth int) recipe { return recipe{g.Uint64(), t, depth, g.view} }

// slippingSource changes one number in a random sequence.
type slippingSource struct {
	rand.Source
	countdown int
}

func (s *slippingSource) Uint64() uint64 {
	if s.countdown--; s.countdown == 0 {
		return ^s.Source.Uint64()
	}
	return s.Source.Uint64()
}

// follow writes a recipe's expression. Unless slip is 0, it takes the choice with that number otherwise.
func (g *generator) follow(r recipe, slip int) *value {
	defer func(random *rand.Rand, here view) { g.Rand, g.view = random, here }(g.Rand, g.view)
	g.Rand = rand.New(&slippingSource{rand.NewPCG(r.seed, 0), slip})
	g.values, g.recent = slices.Clip(r.view.values), slices.Clip(r.view.recent)
	return g.value(r.t, r.depth)
}

func (g *generator) repeat() {
	if len(g.recipes) > 0 {
		g.keep(g.follow(pick(g, g.recipes...), pick(g, 0, g.between(2, 16))))
	}
}

// tableSize is the number of inputs of each type.
const tableSize = 16

func (g *generator) declareInputs() {
	for _, t := range g.scalars {
		if g.isNew("inputs_" + t.name) {
			g.declareTable("@inputs_"+t.name, t, tableSize)
		}
	}
	fmt.Fprintln(&g.module, "memref.global @numbers : memref<8xindex> = dense<[0, 1, 2, 3, 4, 5, 6, 7]>")
}

func (g *generator) declareTable(symbol string, t *typ, size int) {
	literals := lists.Map(slices.Repeat([]*typ{t}, size), g.someLiteral)
	fmt.Fprintf(&g.module, "memref.global %s : memref<%dx%s> = dense<[%s]>\n", symbol, size, t, commas(literals))
}

func (g *generator) global(name string, t *typ, size int) *value {
	table := g.memrefType(t, denseShape(size), nil)
	return g.op(table, "memref.get_global @%s : %s", name, table)
}

// input returns a value that the compiler cannot know, and that differs from round to round.
func (g *generator) input(t *typ) *value {
	if g.lifted != nil {
		return g.lane(t, g.arrayInput)
	}
	if !slices.Contains(g.scalars, t) {
		if from := g.scalar(isFloat); from != nil && isFloat(t) {
			return g.reformat(g.input(from), t)
		}
		return g.convert(g.input(g.scalar(isIntegral)), t)
	}
	position := g.binary("arith.addi", g.round, g.int(index, g.IntN(tableSize-rounds+1)))
	return g.load(g.global("inputs_"+t.name, t, tableSize), position)
}

// known returns an index that is n, which the compiler may not see.
func (g *generator) known(n int) *value {
	if n < 0 || n > 7 || g.oneIn(2) {
		return g.int(index, n).within(n, n)
	}
	return g.load(g.global("numbers", index, 8), g.int(index, n)).within(n, n)
}

// below returns an index from 0 to n-1.
func (g *generator) below(n int) *value {
	if v := g.find(func(v *value) bool { return v.isSmall && v.low >= 0 && v.high < n }); v != nil && g.oneIn(2) {
		return v
	}
	if g.oneIn(2) {
		return g.int(index, g.IntN(n))
	}
	return g.binary("arith.remui", g.value(index, g.IntN(2)), g.int(index, n))
}

// tableConstant loads from a global that never changes.
func (g *generator) tableConstant(t *typ, _ int) *value {
	const size = 3
	if g.isNew("constants_" + t.name) {
		g.declareTable(`"private" constant @constants_`+t.name, t, size)
	}
	return g.load(g.global("constants_"+t.name, t, size), g.below(size))
}

// inLLVM decides whether an op on these types is spelt in the llvm dialect.
func (g *generator) inLLVM(types ...*typ) bool {
	return g.IntN(4) < g.llvmShare && all(types, isLLVM) && (g.lifted == nil || isLLVM(g.lifted))
}

func (g *generator) unary(name string, x *value) *value { return g.op(x.t, "%s %s : %s", name, x, x.t) }

func (g *generator) binary(name string, x, y *value) *value {
	return g.op(x.t, "%s %s, %s : %s", name, x, y, x.t)
}

func (g *generator) cast(name string, x *value, t *typ) *value {
	return g.op(t, "%s %s : %s to %s", name, x, x.t, t)
}

func (g *generator) choose(condition, yes, no *value) *value {
	if g.inLLVM(yes.t) {
		return g.op(yes.t, "llvm.select %s, %s, %s : %s, %s", condition, yes, no, i1, yes.t)
	}
	return g.op(yes.t, "arith.select %s, %s, %s : %s, %s", condition, yes, no, i1, yes.t)
}

func (g *generator) not(x *value) *value { return g.binary("arith.xori", x, g.int(x.t, -1)) }

func (g *generator) predicate(t *typ) string {
	if isFloat(t) {
		return pick(g, "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true")
	}
	return pick(g, "eq", "eq", "ne", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}

func (g *generator) compare(predicate string, x, y *value) *value {
	class := "i"
	if isFloat(x.t) {
		class = "f"
	}
	switch {
	case x.t == index && g.lifted == nil && g.oneIn(2):
		return g.op(i1, "index.cmp %s(%s, %s)", predicate, x, y)
	case g.inLLVM(x.t) && predicate != "false" && predicate != "true":
		return g.op(i1, "llvm.%scmp %q %s, %s : %s", class, predicate, x, y, x.t)
	}
	return g.op(i1, "arith.cmp%s %s, %s, %s : %s", class, predicate, x, y, x.t)
}

func (g *generator) comparison(t *typ, depth int) *value {
	if t == i1 && depth == 0 {
		return g.compare(g.predicate(t), g.input(t), g.input(t))
	}
	x, y := g.pair(t, depth)
	return g.compare(g.predicate(t), x, y)
}

// chooseCompared writes what may be a minimum or a maximum.
func (g *generator) chooseCompared(t *typ, depth int) *value {
	x, y := g.pair(t, depth)
	condition := g.compare(g.predicate(t), x, y)
	if g.oneIn(5) {
		condition = g.not(condition)
	}
	if g.oneIn(2) {
		x, y = y, x
	}
	return g.choose(condition, x, y)
}

// chooseTwice nests two choices on one condition.
func (g *generator) chooseTwice(t *typ, depth int) *value {
	condition := g.value(i1, depth)
	x, y := g.choose(condition, g.value(t, depth), g.value(t, 0)), g.value(t, 0)
	if g.oneIn(2) {
		x, y = y, x
	}
	return g.choose(condition, x, y)
}

// chooseTruth chooses between numbers that stand for truth values.
func (g *generator) chooseTruth(t *typ, depth int) *value {
	truth := func() *value {
		switch {
		case g.oneIn(3):
			return g.convert(g.value(i1, depth), t)
		case isFloat(t):
			return g.literal(t, pick(g, realLiteral(t, 0), realLiteral(t, 1), g.someLiteral(t)))
		}
		return g.int(t, g.between(-1, 1))
	}
	return g.choose(g.value(i1, depth+1), truth(), truth())
}
