package ir_test

import (
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
)

// modelOp is what an op's operands and edges should be.
type modelOp struct {
	op      *ir.Op
	own     []*ir.Value
	targets []*ir.Block
	passed  [][]*ir.Value
}

func TestUseListsFollowEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		region := ir.NewRegion()
		entry := region.AddBlock(ir.I1, ir.I1, ir.I1)
		values, blocks := entry.Args(), []*ir.Block{region.AddBlock(), region.AddBlock()}
		value := func() *ir.Value { return values[random.IntN(len(values))] }
		some := func() []*ir.Value { return []*ir.Value{value(), value(), value()}[:random.IntN(4)] }
		create := func() *modelOp {
			own := some()
			return &modelOp{op: ir.NewBuilder(entry).Create(cf.BrDef, nil, own...), own: own}
		}
		models := []*modelOp{create(), create(), create()}
		for range 60 {
			which := random.IntN(len(models))
			m, more, target := models[which], some(), blocks[random.IntN(len(blocks))]
			operand, edge := random.IntN(len(m.own)+1)-1, random.IntN(len(m.targets)+1)-1
			switch edit := random.IntN(15); {
			case edit < 2:
				m.op.AddOperands(more...)
				m.own = append(m.own, more...)
			case edit < 4 && operand >= 0:
				m.op.RemoveOperands(operand)
				m.own = slices.Delete(m.own, operand, operand+1)
			case edit < 6 && operand >= 0:
				m.own[operand] = value()
				m.op.SetOperand(operand, m.own[operand])
			case edit < 8 && edge >= 0:
				m.op.Successors()[edge].AddArgs(more...)
				m.passed[edge] = append(m.passed[edge], more...)
			case edit < 10 && edge >= 0:
				m.op.Successors()[edge].Redirect(target, more...)
				m.targets[edge], m.passed[edge] = target, more
			case edit < 14:
				m.op.AddSuccessor(target, more...)
				m.targets, m.passed = append(m.targets, target), append(m.passed, more)
			default:
				m.op.Erase()
				models[which] = create()
			}
			requireModel(t, models, values, blocks)
		}
	}
}

func requireModel(t *testing.T, models []*modelOp, values []*ir.Value, blocks []*ir.Block) {
	uses, edges := map[*ir.Use]bool{}, map[*ir.Edge]bool{}
	for _, m := range models {
		require.True(t, slices.Equal(m.own, ir.ValuesOf(m.op.OwnOperands())))
		for i := range m.targets {
			e := &m.op.Successors()[i]
			require.True(t, e.Op() == m.op && e.Target() == m.targets[i] && slices.Equal(m.passed[i], ir.ValuesOf(e.Args())))
			edges[e] = true
		}
		for i := range m.op.Operands() {
			require.True(t, m.op.Operands()[i].Op() == m.op)
			uses[&m.op.Operands()[i]] = true
		}
	}
	for _, v := range values {
		for use := range v.Uses() {
			require.True(t, uses[use] && use.Value() == v)
			delete(uses, use)
		}
	}
	for _, b := range blocks {
		for e := range b.Predecessors() {
			require.True(t, edges[e] && e.Target() == b)
			delete(edges, e)
		}
	}
	require.Zero(t, len(uses)+len(edges), "missing from their lists")
}

func TestRemoveArgEditsEveryEdge(t *testing.T) {
	f := mustLoad(t, `func.func @f(%c: i1, %x: i8, %y: i8) -> i8 {
		cf.cond_br %c, ^a(%c, %x : i1, i8), ^a(%c, %y : i1, i8)
		^a(%0: i1, %1: i8): return %1 : i8 }`).Body().First()
	f.Regions()[0].Last().RemoveArgs(0)
	assert.Contains(t, f.String(), "cf.cond_br %arg0, ^bb1(%arg1 : i8), ^bb1(%arg2 : i8)\n^bb1(%0: i8):")
}

func TestResultsFollowEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		op := ir.NewBuilder(ir.NewRegion().AddBlock()).Create(ir.UnrealizedCastDef, nil)
		var want []*ir.Value
		for range 12 {
			if i := random.IntN(2*len(want) + 1); i < len(want) {
				op.RemoveResults(i)
				want = slices.Delete(want, i, i+1)
			} else {
				want = append(want, op.AddResult(ir.I1))
			}
			require.True(t, slices.Equal(want, op.Results()) && (len(want) == 0 || op.Result() == want[0]))
			for i, v := range want {
				require.True(t, v.Index() == i && v.Op() == op)
			}
		}
	}
}

func TestListsAreInterned(t *testing.T) {
	items := []int64{1, 2, 3}
	list := ir.ListOf(items...)
	items[0] = 9
	ir.ListOf[int64](4, 5)
	runtime.GC()
	assert.True(t, list == ir.ListOf[int64](1, 2, 3), "a list owns its items and outlives a collection")
	assert.False(t, list == ir.ListOf[int64](3, 2, 1))
	assert.Equal(t, []int64{4, 5}, ir.ListOf[int64](4, 5).Items())
	assert.True(t, ir.ListOf[int64]() == ir.List[int64]{})

	a, b := ir.NamedAttr{Name: "a", Value: ir.UnitAttr{}}, ir.NamedAttr{Name: "b", Value: ir.FloatAttrOf(ir.F64, 0)}
	assert.True(t, ir.DictAttrOf(b, a) == ir.DictAttrOf(a).With("b", b.Value))
	assert.False(t, ir.DictAttrOf(b) == ir.DictAttrOf(b).With("b", ir.FloatAttrOfBits(ir.F64, 1<<63)), "0.0 is not -0.0")
}

func TestCloneIsEqualAndSeparate(t *testing.T) {
	_, texts := samples(t)
	var cloner ir.Cloner
	for _, text := range append(texts, testDialectSample) {
		module, clone := mustLoad(t, text), ir.NewModule(ir.Loc{})
		clone.Body().Erase()
		cloner.Reset()
		cloner.Region(clone.BodyRegion(), module.BodyRegion())
		body := func(op *ir.Op) string {
			_, rest, _ := strings.Cut(printed(t, op, ir.PrintOptions{Locations: true, LocalScope: true}), "\n")
			return rest[:strings.LastIndex(rest, " loc(")]
		}
		want := body(module.Op)
		module.Body().Erase()
		require.NoError(t, ir.Verify(clone.Op))
		assert.Equal(t, want, body(clone.Op))
	}
}

func TestCloneMapsValuesAndMarksInlining(t *testing.T) {
	f := mustLoad(t, "func.func @f(%x: f64, %y: f64) {\n%0 = arith.addf %x, %y : f64\n%1 = arith.negf %0 : f64\nreturn }").Body().First()
	entry := f.Regions()[0].Entry()
	var cloner ir.Cloner
	cloner.Map(entry.Args()[0], entry.Args()[1])
	cloner.InlineAt(f.Loc())
	target := f.Regions()[0].AddBlock()
	end := ir.NewBuilder(target).Create(entry.Last().Def(), nil)
	cloner.Body(end, entry)
	assert.Equal(t, "%3 = arith.negf %2 : f64", end.Prev().String())
	assert.Equal(t, `%2 = arith.addf %arg1, %arg1 : f64 loc(callsite("in.mlir":2:6 at "in.mlir":1:1))`+"\n",
		printed(t, target.First(), ir.PrintOptions{Locations: true}))
}

// reachableWithout returns the blocks that the entry leads to by paths that avoid one.
func reachableWithout(entry, avoided *ir.Block) map[*ir.Block]bool {
	seen := map[*ir.Block]bool{}
	var visit func(*ir.Block)
	visit = func(b *ir.Block) {
		if b != avoided && !seen[b] {
			seen[b] = true
			for _, e := range b.Successors() {
				visit(e.Target())
			}
		}
	}
	visit(entry)
	return seen
}

func TestDominanceMatchesItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var tree ir.Dominance
	for range 500 {
		region := ir.NewRegion()
		blocks := make([]*ir.Block, 2+random.IntN(24))
		for i := range blocks {
			blocks[i] = region.AddBlock()
		}
		for _, b := range blocks {
			branch := ir.NewBuilder(b).Create(cf.BrDef, nil)
			for range random.IntN(4) {
				branch.AddSuccessor(blocks[1+random.IntN(len(blocks)-1)])
			}
		}
		tree.Compute(region)
		reachable := reachableWithout(blocks[0], nil)
		require.Len(t, tree.Preorder(), len(reachable))
		dominators := map[*ir.Block]int{}
		for _, a := range blocks {
			require.Equal(t, reachable[a], tree.IsReachable(a))
			without := reachableWithout(blocks[0], a)
			for b := range reachable {
				require.True(t, !reachable[a] || tree.Dominates(a, b) != without[b])
				if !without[b] {
					dominators[b]++
				}
			}
		}
		path := []*ir.Block{nil}
		ir.WalkDominators(region, func(b *ir.Block) int {
			require.True(t, len(path) == dominators[b] && path[len(path)-1] == tree.Immediate(b))
			delete(dominators, b)
			path = append(path, b)
			return len(path) - 1
		}, func(depth int) { path = path[:depth] })
		require.Empty(t, dominators, "the walk missed these")
	}
}

func TestIntMatchesBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for width := 1; width <= 130; width++ {
		seeds := []int64{0, 1, -1, int64(width), int64(width - 1), 1 << (width - 1), 1<<(width-1) - 1, int64(random.Uint64()), int64(random.Uint64())}
		for _, x := range seeds {
			for _, y := range seeds {
				checkInts(t, width, x, y)
			}
		}
	}
}

func checkInts(t *testing.T, width int, left, right int64) {
	z := func() *big.Int { return new(big.Int) }
	modulus := z().Lsh(big.NewInt(1), uint(width))
	read := func(n int64) (unsigned, signed *big.Int) {
		if unsigned = z().Mod(big.NewInt(n), modulus); unsigned.Bit(width-1) == 0 {
			return unsigned, unsigned
		}
		return unsigned, z().Sub(unsigned, modulus)
	}
	x, y := ir.IntOf(width, left), ir.IntOf(width, right)
	ux, sx := read(left)
	uy, sy := read(right)
	check := func(name string, got ir.Int, want *big.Int) {
		if got.Width() != width || got.BigUnsigned().Cmp(z().Mod(want, modulus)) != 0 {
			t.Fatalf("i%d: %s(%d, %d) = %d, want %d", width, name, left, right, got.Unsigned(), want)
		}
	}
	partial := func(name string, method func(ir.Int) (ir.Int, bool), isDefined bool, want func() *big.Int) {
		got, defined := method(y)
		require.Equal(t, isDefined, defined, "i%d: %s(%d, %d)", width, name, left, right)
		if defined {
			check(name, got, want())
		}
	}
	require.Zero(t, sx.Cmp(x.BigSigned()))
	require.Equal(t, [2]int{sx.Cmp(sy), ux.Cmp(uy)}, [2]int{x.CompareSigned(y), x.CompareUnsigned(y)})
	check("Add", x.Add(y), z().Add(ux, uy))
	check("Sub", x.Sub(y), z().Sub(ux, uy))
	check("Mul", x.Mul(y), z().Mul(ux, uy))
	check("And", x.And(y), z().And(ux, uy))
	check("Or", x.Or(y), z().Or(ux, uy))
	check("Xor", x.Xor(y), z().Xor(ux, uy))
	divides := uy.Sign() != 0
	fits := divides && z().Quo(sx, sy).Cmp(z().Rsh(modulus, 1)) < 0
	partial("QuoSigned", x.QuoSigned, fits, func() *big.Int { return z().Quo(sx, sy) })
	partial("RemSigned", x.RemSigned, fits, func() *big.Int { return z().Rem(sx, sy) })
	partial("QuoUnsigned", x.QuoUnsigned, divides, func() *big.Int { return z().Quo(ux, uy) })
	partial("RemUnsigned", x.RemUnsigned, divides, func() *big.Int { return z().Rem(ux, uy) })
	check("MulHighUnsigned", x.MulHighUnsigned(y), z().Rsh(z().Mul(ux, uy), uint(width)))
	check("MulHighSigned", x.MulHighSigned(y), z().Rsh(z().Mul(sx, sy), uint(width)))
	floor := func(a, b *big.Int) *big.Int { return z().Div(z().Mul(a, big.NewInt(int64(b.Sign()))), z().Abs(b)) }
	partial("FloorQuoSigned", x.FloorQuoSigned, fits, func() *big.Int { return floor(sx, sy) })
	partial("CeilQuoSigned", x.CeilQuoSigned, fits, func() *big.Int { return z().Neg(floor(z().Neg(sx), sy)) })
	partial("CeilQuoUnsigned", x.CeilQuoUnsigned, divides, func() *big.Int { return z().Neg(floor(z().Neg(ux), uy)) })
	overflows := func(method func(ir.Int) (bool, bool), wrapped ir.Int, exact func(z, a, b *big.Int) *big.Int) {
		signed, unsigned := method(y)
		want := [2]bool{exact(z(), sx, sy).Cmp(wrapped.BigSigned()) != 0, exact(z(), ux, uy).Cmp(wrapped.BigUnsigned()) != 0}
		require.Equal(t, want, [2]bool{signed, unsigned}, "i%d: %d, %d", width, left, right)
	}
	overflows(x.AddOverflows, x.Add(y), (*big.Int).Add)
	overflows(x.SubOverflows, x.Sub(y), (*big.Int).Sub)
	overflows(x.MulOverflows, x.Mul(y), (*big.Int).Mul)
	shifts, by := uy.Cmp(big.NewInt(int64(width))) < 0, uint(uy.Uint64())
	partial("Shl", x.Shl, shifts, func() *big.Int { return z().Lsh(ux, by) })
	partial("ShrSigned", x.ShrSigned, shifts, func() *big.Int { return z().Rsh(sx, by) })
	partial("ShrUnsigned", x.ShrUnsigned, shifts, func() *big.Int { return z().Rsh(ux, by) })
}

func TestOpsBuiltFromOneSliceOwnTheirOperands(t *testing.T) {
	region := ir.NewRegion()
	entry, target := region.AddBlock(ir.I1, ir.I1, ir.I1, ir.I1), region.AddBlock()
	shared, other := slices.Clone(entry.Args()[:3]), entry.Args()[3]
	b := ir.NewBuilder(entry)
	first, second, own := b.Jump(cf.BrDef, target, shared...), b.Jump(cf.BrDef, target, shared...), b.Create(ir.UnrealizedCastDef, nil, shared...)
	first.SetOperand(0, other)
	assert.Equal(t, entry.Args()[0], shared[0])
	shared[1] = other
	for _, op := range []*ir.Op{second, own} {
		assert.True(t, slices.Equal(entry.Args()[:3], ir.ValuesOf(op.Operands())))
	}
}
