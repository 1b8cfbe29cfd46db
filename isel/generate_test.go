package isel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var (
	intTypes   = []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64}
	floatTypes = []ir.Type{ir.F32, ir.F64}
	allTypes   = slices.Concat(intTypes, floatTypes)

	edgeInts   = []int64{0, 1, -1, 2, 3, 4, 5, 7, 8, 9, 10, 64, 127, 128, 255, -128, 32767, -32768, math.MaxInt32, math.MinInt32, 1 << 32, 1<<53 + 1, math.MaxInt64, math.MinInt64, math.MinInt64 + 1025}
	edgeFloats = []float64{0, math.Copysign(0, -1), 1, -1, 2, 0.5, -2.5, 3.5, 100, 1 << 31, 1 << 63, 1.5 * (1 << 63), 1e300, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}
)

// Generated code works on a memory of 8-byte cells, with a run of them for each type.
const cellsPerType = 64

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func randomConstant(rng *rand.Rand, t ir.Type) ir.TypedAttr {
	if t, ok := t.(ir.FloatType); ok {
		return ir.FloatAttrOf(t, pick(rng, pick(rng, edgeFloats...), rng.NormFloat64()*50))
	}
	return ir.IntegerAttrOf(t, pick(rng, pick(rng, edgeInts...), int64(rng.Uint64())>>rng.IntN(64)))
}

// A generator makes random functions that have no undefined behaviour. Each takes the
// address of the memory first, and calls only those made before it.
type generator struct {
	*rand.Rand
	b       *ir.Builder
	funcs   []llvm.FuncOp
	body    *ir.Region
	memory  *ir.Value
	visible []*ir.Value
}

// randomProgram returns functions of which the last takes nothing but the memory.
func randomProgram(seed uint64, count, statements int) []llvm.FuncOp {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	top := ir.NewBuilder(ir.NewModule(ir.Loc{}).Regions()[0].Entry())
	result := pick(g.Rand, allTypes...)
	for i := range count {
		params := []ir.Type{llvm.Ptr}
		if i < count-1 {
			params = append(params, g.types(pick(g.Rand, 3, 30))...)
		}
		fn := llvm.Func(top, fmt.Sprint("p", seed, "f", i), llvm.FuncOf(result, params, false))
		fn.SetCConv(pick(g.Rand, llvm.CCC, llvm.TailCC))
		entry := fn.AddEntry()
		g.b, g.body, g.memory, g.visible = ir.NewBuilder(entry), fn.Body(), entry.Args()[0], slices.Clone(entry.Args()[1:])
		g.statements(statements, 3)
		if i > 0 && g.IntN(3) > 0 {
			call := g.call()
			call.MarkTail()
			llvm.Return(g.b, call.Result())
		} else {
			llvm.Return(g.b, g.value(result, 2))
		}
		g.funcs = append(g.funcs, fn)
	}
	return g.funcs
}

func (g *generator) types(most int) []ir.Type {
	types := make([]ir.Type, g.IntN(most+1))
	for i := range types {
		types[i] = pick(g.Rand, pick(g.Rand, allTypes...), ir.Type(ir.F64))
	}
	return types
}

func (g *generator) values(types []ir.Type) (values []*ir.Value) {
	for _, t := range types {
		values = append(values, g.value(t, 1))
	}
	return values
}

func (g *generator) call() llvm.CallOp {
	callee := pick(g.Rand, g.funcs...)
	return llvm.CallFunc(g.b, callee, append([]*ir.Value{g.memory}, g.values(callee.Type().Params.Items()[1:])...)...)
}

func (g *generator) statements(count, depth int) {
	for range count {
		switch n, t := g.IntN(24), pick(g.Rand, allTypes...); {
		case n < 2 && depth > 0:
			g.conditional(depth - 1)
		case n == 2 && depth > 0:
			g.loop(depth - 1)
		case n == 3 && len(g.funcs) > 0 && depth > 1:
			g.visible = append(g.visible, g.call().Result())
		case n == 5 && depth > 0 && g.IntN(2) == 0:
			g.choice(depth - 1)
		case n == 4: // Neighbouring cells change places.
			cell, order := int64(slices.Index(allTypes, t))*cellsPerType+g.Int64N(cellsPerType-1), g.Int64N(2)
			first, second := llvm.GEP(g.b, ir.I64, []int64{cell + order}, g.memory), llvm.GEP(g.b, ir.I64, []int64{cell + 1 - order}, g.memory)
			x, y := llvm.Load(g.b, t, first), llvm.Load(g.b, t, second)
			llvm.Store(g.b, y, first)
			llvm.Store(g.b, x, second)
		case n < 14:
			llvm.Store(g.b, g.value(t, 2), g.address(t))
		default:
			g.visible = append(g.visible, g.value(t, 3))
		}
	}
}

func (g *generator) enter(b *ir.Block, visible int) {
	g.b.AtEnd(b)
	g.visible = append(g.visible[:visible], b.Args()...)
}

func (g *generator) conditional(depth int) {
	types := g.types(4)
	cond, args, then, join := g.value(ir.I1, 3), g.values(types), g.body.AddBlock(), g.body.AddBlock(types...)
	otherwise, outer := pick(g.Rand, join, g.body.AddBlock(types...)), len(g.visible)
	llvm.CondBr(g.b, cond, then, nil, otherwise, args...)
	for _, arm := range []*ir.Block{then, join.Next()} { // The second may be unreachable.
		g.enter(arm, outer)
		g.statements(g.IntN(5), depth)
		llvm.Br(g.b, join, g.values(types)...)
	}
	g.enter(join, outer)
}

// choice makes a switch whose cases are dense enough for a table, or far apart.
func (g *generator) choice(depth int) {
	types, t, spread := g.types(4), pick(g.Rand, intTypes[1:]...), pick[int64](g.Rand, 1, 8)
	key, outer := llvm.Mul(g.b, llvm.And(g.b, g.value(t, 1), g.int(t, 7)), g.int(t, spread)), len(g.visible)
	args := [][]*ir.Value{g.values(types), g.values(types)}
	join, arms := g.body.AddBlock(types...), []*ir.Block{g.body.AddBlock(types...), g.body.AddBlock(types...)}
	op := llvm.Switch(g.b, key, join, args[0]...)
	var cases []ir.Attribute
	for _, n := range g.Perm(8)[:1+g.IntN(8)] {
		cases = append(cases, ir.IntegerAttrOf(t, int64(n)*spread))
		op.AddSuccessor(pick(g.Rand, join, arms[0], arms[1]), pick(g.Rand, args...)...)
	}
	op.SetCaseValues(ir.DenseOf(ir.VectorOf(t, int64(len(cases))), cases...))
	for _, arm := range arms {
		g.enter(arm, outer)
		g.statements(g.IntN(3), depth)
		llvm.Br(g.b, join, g.values(types)...)
	}
	g.enter(join, outer)
}

// loop makes a loop of two halves, which is irreducible if it may be entered at either.
func (g *generator) loop(depth int) {
	types := append([]ir.Type{ir.I64}, g.types(pick(g.Rand, 4, 4, 40))...)
	args := append([]*ir.Value{g.int(ir.I64, 3)}, g.values(types[1:])...)
	first, second, exit := g.body.AddBlock(types...), g.body.AddBlock(types...), g.body.AddBlock()
	if g.IntN(4) == 0 {
		llvm.CondBr(g.b, g.value(ir.I1, 1), first, args, second, args...)
	} else {
		llvm.Br(g.b, first, args...)
	}
	outer := len(g.visible)
	g.enter(first, outer)
	g.statements(g.IntN(6), depth)
	llvm.Br(g.b, second, append(first.Args()[:1:1], g.values(types[1:])...)...)
	g.enter(second, outer)
	g.statements(g.IntN(3), depth)
	args = append([]*ir.Value{llvm.Add(g.b, second.Args()[0], g.int(ir.I64, -1))}, g.values(types[1:])...)
	llvm.CondBr(g.b, llvm.ICmp(g.b, arith.IntSGT, args[0], g.int(ir.I64, 0)), first, args, exit)
	g.b.AtEnd(exit)
}

func (g *generator) int(t ir.Type, n int64) *ir.Value { return llvm.IntConstant(g.b, t, n) }

func (g *generator) address(t ir.Type) *ir.Value {
	run := int64(slices.Index(allTypes, t)) * cellsPerType
	if g.IntN(4) > 0 {
		return llvm.GEP(g.b, ir.I64, []int64{run + g.Int64N(cellsPerType)}, g.memory)
	}
	index := func() *ir.Value { // From -2 to 5.
		t := pick(g.Rand, intTypes[1:]...)
		return llvm.Add(g.b, llvm.And(g.b, g.value(t, 0), g.int(t, 7)), g.int(t, -2))
	}
	base := llvm.GEP(g.b, ir.I64, []int64{run + 16}, g.memory)
	if g.IntN(2) == 0 {
		return llvm.ElementAddress(g.b, ir.I64, base, index())
	}
	return llvm.GEP(g.b, llvm.ArrayOf(1+g.Int64N(7), ir.I64), []int64{llvm.DynamicIndex, llvm.DynamicIndex}, base, index(), index())
}

func (g *generator) value(t ir.Type, depth int) *ir.Value {
	if depth == 0 || g.IntN(5) == 0 {
		for range min(len(g.visible), 8) {
			if v := g.visible[len(g.visible)-1-g.IntN(min(len(g.visible), 60))]; v.Type() == t {
				return v
			}
		}
		if g.IntN(3) == 0 {
			return llvm.Constant(g.b, randomConstant(g.Rand, t))
		}
		return llvm.Load(g.b, t, g.address(t))
	}
	var v *ir.Value
	switch {
	case g.IntN(8) == 0:
		v = llvm.Select(g.b, g.value(ir.I1, depth-1), g.value(t, depth-1), g.value(t, depth-1))
	case t == ir.I1 && g.IntN(6) > 0:
		v = g.condition(depth - 1)
	case ir.IsA[ir.IntegerType](t):
		v = g.integer(t, depth-1)
	default:
		v = g.float(t.(ir.FloatType), depth-1)
	}
	if g.IntN(6) == 0 {
		g.visible = append(g.visible, v)
	}
	return v
}

func (g *generator) op(def *ir.OpDef, t ir.Type, operands ...*ir.Value) *ir.Value {
	return g.b.Create(def, t, operands...).Result()
}

func (g *generator) condition(depth int) *ir.Value {
	switch g.IntN(8) {
	case 0:
		return llvm.XOr(g.b, g.value(ir.I1, depth+1), g.int(ir.I1, 1))
	case 1, 2:
		return g.op(pick(g.Rand, llvm.AndDef, llvm.OrDef, llvm.XOrDef), ir.I1, g.value(ir.I1, depth+1), g.value(ir.I1, depth))
	case 5: // Tests of a sign, a bit or a mask.
		t := pick(g.Rand, intTypes...)
		x := pick(g.Rand, g.value(t, depth), llvm.And(g.b, g.value(t, depth), g.int(t, pick[int64](g.Rand, 1, 3, 5)<<g.IntN(ir.IntegerWidth(t)))))
		return llvm.ICmp(g.b, pick(g.Rand, arith.IntEQ, arith.IntPredicate(g.IntN(10))), x, g.int(t, pick[int64](g.Rand, 0, 0, -1, 31, -32, 4096)))
	case 3, 4:
		t := pick(g.Rand, intTypes...)
		return llvm.ICmp(g.b, arith.IntPredicate(g.IntN(10)), g.value(t, depth), g.value(t, depth))
	}
	t := pick(g.Rand, floatTypes...)
	return llvm.FCmp(g.b, arith.FloatPredicate(g.IntN(16)), g.value(t, depth), g.value(t, depth))
}

// within returns x if low < x < high, and else 1. That leaves out NaNs, whose bits vary.
func (g *generator) within(x *ir.Value, low, high float64) *ir.Value {
	constant := func(c float64) *ir.Value { return llvm.Constant(g.b, ir.FloatAttrOf(x.Type().(ir.FloatType), c)) }
	ok := llvm.And(g.b, llvm.FCmp(g.b, arith.FloatOGT, x, constant(low)), llvm.FCmp(g.b, arith.FloatOLT, x, constant(high)))
	return llvm.Select(g.b, ok, x, constant(1))
}

func (g *generator) integer(t ir.Type, depth int) *ir.Value {
	width, other := ir.IntegerWidth(t), pick(g.Rand, intTypes...)
	switch n := g.IntN(12); {
	case n < 3 && ir.IntegerWidth(other) > width:
		return llvm.Trunc(g.b, t, g.value(other, depth))
	case n < 3 && other != t:
		return g.op(pick(g.Rand, llvm.ZExtDef, llvm.SExtDef), t, g.value(other, depth))
	case n == 3:
		amount := pick(g.Rand, g.int(t, g.Int64N(int64(width))), llvm.And(g.b, g.value(t, depth), g.int(t, int64(width-1))))
		return g.op(pick(g.Rand, llvm.ShlDef, llvm.LShrDef, llvm.AShrDef), t, g.value(t, depth), amount)
	case n < 6 && t != ir.I1:
		y := g.value(t, depth)
		if c, ok := y.IntConstant(); !ok || c.IsZero() || c.IsAllOnes() {
			y = llvm.Or(g.b, llvm.And(g.b, y, g.int(t, -3)), g.int(t, 1)) // Neither 0 nor -1.
		}
		return g.op(pick(g.Rand, llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef), t, g.value(t, depth), y)
	case n == 6 && t != ir.I1:
		x, limit := g.value(pick(g.Rand, floatTypes...), depth), math.Ldexp(1, width)
		if g.IntN(2) == 0 {
			return llvm.FPToUI(g.b, t, g.within(x, -1, limit))
		}
		return llvm.FPToSI(g.b, t, g.within(x, -limit/2, limit/2))
	case n == 7 && width >= 32:
		return llvm.Bitcast(g.b, t, g.within(g.value(floatTypes[width/64], depth), math.Inf(-1), math.Inf(1)))
	}
	def := pick(g.Rand, llvm.AddDef, llvm.AddDef, llvm.SubDef, llvm.MulDef, llvm.MulDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef)
	if g.IntN(4) == 0 {
		return g.op(def, t, g.value(t, depth), g.int(t, pick(g.Rand, edgeInts...)))
	}
	return g.op(def, t, g.value(t, depth), g.value(t, depth))
}

func (g *generator) float(t ir.FloatType, depth int) *ir.Value {
	switch n := g.IntN(12); {
	case n < 2:
		return g.op(pick(g.Rand, llvm.SIToFPDef, llvm.UIToFPDef), t, g.value(pick(g.Rand, intTypes...), depth))
	case n == 2 && t == ir.F32:
		return llvm.FPTrunc(g.b, t, g.value(ir.F64, depth))
	case n == 2:
		return llvm.FPExt(g.b, t, g.value(ir.F32, depth))
	case n < 5:
		def := pick(g.Rand, llvm.FNegDef, llvm.FAbsDef, llvm.SqrtDef, llvm.FloorDef, llvm.CeilDef, llvm.FTruncDef, llvm.RoundEvenDef, llvm.RoundDef)
		return g.op(def, t, g.value(t, depth))
	case n == 5:
		return llvm.CopySign(g.b, g.value(t, depth), g.within(g.value(t, depth), math.Inf(-1), math.Inf(1)))
	case n == 6:
		return llvm.Bitcast(g.b, t, g.value(ir.IntegerType(t.Width()), depth))
	}
	x, y := g.value(t, depth), g.value(t, depth)
	if g.IntN(3) == 0 {
		return llvm.Select(g.b, llvm.FCmp(g.b, arith.FloatPredicate(g.IntN(16)), x, y), pick(g.Rand, x, y), pick(g.Rand, x, y))
	}
	return g.op(pick(g.Rand, llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef, llvm.FAddDef, llvm.FMulDef, llvm.FRemDef), t, x, y)
}
