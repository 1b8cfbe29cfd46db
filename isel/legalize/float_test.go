package legalize_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

// floatTable starts with all pairs of special values. The rest lie on or beside the ties of narrower types.
func floatTable(t ir.FloatType, rows int) *table {
	rng, tb, width := rand.New(rand.NewPCG(2, uint64(t))), &table{t: t}, t.Width()
	of := func(x float64) ir.Int { return ir.FloatAttrOf(t, x).Encoding() }
	specials := []ir.Int{ir.IntOf(width, 1), of(0), of(1), of(math.Inf(1)), of(math.NaN()), of(65504), of(65520), of(0x1p-25), of(0x1p-134), of(0x1p63), of(0x1p127)}
	for _, x := range specials {
		specials = append(specials, x.Xor(ir.MinSigned(width)))
	}
	random := func() ir.Int {
		switch narrow := []ir.FloatType{ir.F16, ir.BF16}[rng.IntN(2)]; rng.IntN(3) {
		case 0:
			return ir.UintOf(width, rng.Uint64())
		case 1:
			return of(math.Ldexp(rng.Float64()-0.5, rng.IntN(1<<rng.IntN(9))))
		default:
			bits := rng.Uint64N(0xffff)
			tie := (ir.FloatAttrOfBits(narrow, bits).Float() + ir.FloatAttrOfBits(narrow, bits+1).Float()) / 2
			return of(tie).Add(ir.IntOf(width, rng.Int64N(3)-1))
		}
	}
	for _, x := range specials {
		for _, y := range specials {
			tb.rows = append(tb.rows, row{x, y, random(), ir.IntOf(width, rng.Int64N(9)-4)})
		}
	}
	for range rows {
		tb.rows = append(tb.rows, row{random(), random(), random(), ir.IntOf(width, rng.Int64N(9)-4)})
	}
	return tb
}

func (tb *table) float(bits ir.Int) ir.FloatAttr {
	return ir.FloatAttrOfEncoding(tb.t.(ir.FloatType), bits)
}

func (tb *table) round(x float64) float64 { return ir.FloatAttrOf(tb.t.(ir.FloatType), x).Float() }

// addFloat adds a case whose result is that of f, rounded.
func (tb *table) addFloat(text string, f func(a, b, c float64) float64) {
	tb.add(tb.t, func(x row) (ir.Int, bool) {
		return ir.FloatAttrOf(tb.t.(ir.FloatType), f(tb.float(x[0]).Float(), tb.float(x[1]).Float(), tb.float(x[2]).Float())).Encoding(), true
	}, "%%r = llvm.%s", text)
}

func (tb *table) addArithmetic() {
	const unary, binary = "(%a) : (T) -> T", "(%a, %b) : (T, T) -> T"
	tb.addFloat("fadd %a, %b : T", func(a, b, _ float64) float64 { return a + b })
	tb.addFloat("fsub %a, %b : T", func(a, b, _ float64) float64 { return a - b })
	tb.addFloat("fmul %a, %b : T", func(a, b, _ float64) float64 { return a * b })
	tb.addFloat("fdiv %a, %b : T", func(a, b, _ float64) float64 { return a / b })
	tb.addFloat("frem %a, %b : T", func(a, b, _ float64) float64 { return math.Mod(a, b) })
	tb.addFloat("fneg %a : T", func(a, _, _ float64) float64 { return -a })
	tb.addFloat("intr.fabs"+unary, func(a, _, _ float64) float64 { return math.Abs(a) })
	tb.addFloat("intr.sqrt"+unary, func(a, _, _ float64) float64 { return math.Sqrt(a) })
	tb.addFloat("intr.rint"+unary, func(a, _, _ float64) float64 { return math.RoundToEven(a) })
	tb.addFloat("intr.minimum"+binary, func(a, b, _ float64) float64 { return min(a, b) })
	tb.addFloat("intr.maximum"+binary, func(a, b, _ float64) float64 { return max(a, b) })
	tb.add(ir.I1, func(x row) (ir.Int, bool) { return truth(tb.float(x[0]).Float() <= tb.float(x[1]).Float()) }, `%%r = llvm.fcmp "ole" %%a, %%b : T`)
	tb.add(tb.t, func(x row) (ir.Int, bool) {
		sign := ir.MinSigned(x[0].Width())
		return x[0].And(sign.Not()).Or(x[1].And(sign)), true
	}, "%%r = llvm.intr.copysign%s", binary)
	for _, to := range []ir.FloatType{ir.F16, ir.BF16, ir.F32, ir.F64} {
		if from := ir.BitWidth(tb.t); from != to.Width() {
			tb.add(to, func(x row) (ir.Int, bool) { return tb.float(x[0]).Convert(to).Encoding(), true },
				"%%r = llvm.%s %%a : T to %s", map[bool]string{true: "fpext", false: "fptrunc"}[from < to.Width()], to)
		}
	}
}

// addFloatIntrinsics adds the cases in which LLVM may choose otherwise, or needs more of a library.
func (tb *table) addFloatIntrinsics() {
	t := tb.t.(ir.FloatType)
	either := func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		return a
	}
	tb.addFloat("intr.minnum(%a, %b) : (T, T) -> T", func(a, b, _ float64) float64 { return min(either(a, b), either(b, a)) })
	tb.addFloat("intr.maxnum(%a, %b) : (T, T) -> T", func(a, b, _ float64) float64 { return max(either(a, b), either(b, a)) })
	tb.addFloat("intr.fmuladd(%a, %b, %c) : (T, T, T) -> T", func(a, b, c float64) float64 { return tb.round(a*b) + c })
	tb.addFloat("intr.fma(%a, %b, %c) : (T, T, T) -> T", func(a, b, c float64) float64 { return ir.FMA(t, a, b, c).Float() })
	tb.addFloat("mlir.constant(-1.5 : T) : T", func(_, _, _ float64) float64 { return -1.5 })
	withPower := func(name string, f func(x float64, n int) float64) {
		tb.add(t, func(x row) (ir.Int, bool) {
			return ir.FloatAttrOf(t, f(tb.float(x[0]).Float(), int(x[3].Signed()))).Encoding(), true
		}, "%%n = llvm.load %%pd : !llvm.ptr -> i16\n%%r = llvm.intr.%s(%%a, %%n) : (T, i16) -> T", name)
	}
	withPower("ldexp", math.Ldexp)
	withPower("powi", func(x float64, n int) float64 {
		round := func(x float64) float64 { return float64(float32(x)) }
		if t == ir.F64 {
			round = tb.round
		}
		square := round(x * x)
		power := []float64{1, x, square, round(x * square), round(square * square)}[max(n, -n)]
		if n < 0 {
			return round(1 / power)
		}
		return power
	})
	tb.add(ir.I32, func(x row) (ir.Int, bool) {
		fraction, power := math.Frexp(tb.float(x[0]).Float())
		return ir.IntOf(32, int64(power)), math.Abs(fraction) < 1
	}, "%%s = llvm.intr.frexp(%%a) : (T) -> !llvm.struct<(T, i32)>\n%%r = llvm.extractvalue %%s[1] : !llvm.struct<(T, i32)>")
	tb.add(ir.I64, func(x row) (ir.Int, bool) {
		return ir.FloatAttrOf(ir.F64, math.Round(tb.float(x[0]).Float())).ToSigned(64)
	},
		"%%r = llvm.intr.lround(%%a) : (T) -> i64")
	for _, width := range []int{5, 32, 47, 64, 65, 128, 200} {
		tb.add(ir.IntegerType(width), func(x row) (ir.Int, bool) { return tb.float(x[0]).ToSigned(width) }, "%%r = llvm.fptosi %%a : T to i%d", width)
		tb.add(ir.IntegerType(width), func(x row) (ir.Int, bool) { return tb.float(x[0]).ToUnsigned(width) }, "%%r = llvm.fptoui %%a : T to i%d", width)
	}
	for _, mask := range []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 0, 0x1f8, 0x207} {
		tb.add(ir.I1, func(x row) (ir.Int, bool) { return truth(mask>>classOf(tb.float(x[0]))&1 != 0) },
			`%%r = "llvm.intr.is.fpclass"(%%a) <{bit = %d : i32}> : (T) -> i1`, mask)
	}
}

func classOf(a ir.FloatAttr) int {
	t, x, rank := a.Type().(ir.FloatType), a.Float(), 2
	switch leastNormal := ir.FloatAttrOfBits(t, 1<<(t.Precision()-1)).Float(); {
	case math.IsNaN(x):
		return int(a.Bits() >> (t.Precision() - 2) & 1)
	case x == 0:
		rank = 0
	case math.Abs(x) < leastNormal:
		rank = 1
	case math.IsInf(x, 0):
		rank = 3
	}
	if math.Signbit(x) {
		return 5 - rank
	}
	return 6 + rank
}

func TestFloats(t *testing.T) {
	var tables []*table
	for _, float := range []ir.FloatType{ir.F16, ir.BF16, ir.F32, ir.F64} {
		tb := floatTable(float, 1500)
		tb.addArithmetic()
		tb.addFloatIntrinsics()
		tables = append(tables, tb)
	}
	check(t, tables, inMemory, onARM64)
}

func TestHalvesAgreeWithLLVM(t *testing.T) {
	tables := []*table{floatTable(ir.F16, 2000), floatTable(ir.BF16, 2000), floatTable(ir.F32, 2000), floatTable(ir.F64, 2000)}
	for _, tb := range tables {
		tb.addArithmetic()
	}
	check(t, tables, inMemory, byLLVM)
}

// The square of each number is halfway between two others, and the addend is too small to show in an f64.
func TestAFusedSumThatIsNearlyATieIsRoundedOnce(t *testing.T) {
	var tables []*table
	for float, x := range map[ir.FloatType]float64{ir.BF16: 1 + 0x1p-4, ir.F32: 1 + 0x1p-12} {
		bits := func(x float64) ir.Int { return ir.FloatAttrOf(float, x).Encoding() }
		above, below := bits(x*x*(1+0x1p-40)), bits(x*x*(1-0x1p-40))
		require.NotEqual(t, above, below)
		tb := &table{t: float, rows: []row{{bits(x), bits(x), bits(0x1p-100), above}, {bits(x), bits(x), bits(-0x1p-100), below}}}
		want := func(x row) (ir.Int, bool) { return x[3], true }
		tb.add(float, want, "%%r = llvm.intr.fma(%%a, %%b, %%c) : (T, T, T) -> T")
		tb.add(float, want, `%%x = llvm.bitcast %%a : T to vector<1xT>
			%%y = llvm.bitcast %%c : T to vector<1xT>
			%%z = llvm.intr.fma(%%x, %%x, %%y) : (vector<1xT>, vector<1xT>, vector<1xT>) -> vector<1xT>
			%%r = llvm.bitcast %%z : vector<1xT> to T`)
		tables = append(tables, tb)
	}
	check(t, tables, onCPU(ksc.X86V2), onARM64)
}
