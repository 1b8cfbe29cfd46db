package llvm_test

import (
	"fmt"
	gomath "math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/index"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/scalar"
)

// evaluated returns a function of %x and %y that gives %r, or nil where that is undefined,
// by the meaning of the ops that some passes leave of a body.
func evaluated(t *testing.T, in, out ir.Type, body string, steps ...passes.Step) func(x, y ir.Attribute) ir.Attribute {
	t.Helper()
	text := fmt.Sprintf("func.func @f(%%x: %[1]s, %%y: %[1]s) -> %[2]s {\n%[3]s\nreturn %%r : %[2]s\n}", in, out, body)
	registry := ir.NewRegistry(arith.Dialect, math.Dialect, index.Dialect, cf.Dialect, fn.Dialect, llvm.Dialect)
	module, err := ir.Parse(ir.NewSource("in.mlir", text), registry)
	require.NoError(t, err)
	require.NoError(t, passes.NewManager(passes.Options{}, passes.Nested{Steps: steps}).Run(passes.UnitOf(module)))
	require.NoError(t, ir.Verify(module.Op))
	symbols := ir.Symbols(module.Op)
	return func(x, y ir.Attribute) ir.Attribute { return evaluateCall(symbols, "f", []ir.Attribute{x, y}) }
}

func evaluateCall(symbols ir.SymbolTable, name string, in []ir.Attribute) ir.Attribute {
	body := symbols[name].Regions()[0]
	values := make([]ir.Attribute, body.Arena().NumValues())
	enter := func(block *ir.Block, args []ir.Attribute) *ir.Op {
		for i, arg := range block.Args() {
			values[arg.ID()] = args[i]
		}
		return block.First()
	}
	read := func(uses []ir.Use) []ir.Attribute {
		in = in[:0]
		for i := range uses {
			in = append(in, values[uses[i].Value().ID()])
		}
		return in
	}
	for op := enter(body.Entry(), in); ; {
		var result ir.Attribute
		switch in := read(op.OwnOperands()); {
		case op.Has(ir.Returns):
			return in[0]
		case op.Has(ir.Terminator):
			edge := &op.Successors()[0]
			if len(in) > 0 {
				edge = &op.Successors()[ir.ChoiceOf(ir.BitsOf(in[0]))]
			}
			op = enter(edge.Target(), read(edge.Args()))
			continue
		case op.Has(ir.ConstantLike):
			result = op.AttrAt(0)
		case op.Def().Name == "select":
			result = in[1+ir.ChoiceOf(ir.BitsOf(in[0]))]
		case op.Def() == llvm.BitcastDef:
			result = arith.BitcastDef.Eval(op, in)
		case op.Def() == llvm.CallDef:
			result = evaluateCall(symbols, llvm.CallOp{Op: op}.Callee(), in)
		case len(op.Results()) == 2:
			low, high := op.Typed().(arith.Extended).Eval(ir.BitsOf(in[0]), ir.BitsOf(in[1]))
			result, values[op.Results()[1].ID()] = ir.NumberOf(op.Result().Type(), low), ir.NumberOf(op.Results()[1].Type(), high)
		default:
			result = op.Def().Eval(op, in)
		}
		if result == nil {
			return nil
		}
		values[op.Result().ID()], op = result, op.Next()
	}
}

func TestExpansionsOnEveryPairOfBytes(t *testing.T) {
	byByte := func(x int64) int64 { return int64(uint8(x)) }
	quotient := func(round func(float64) float64, x, y int64) (int64, bool) {
		return int64(round(float64(x) / float64(y))), y != 0 && (x != -128 || y != -1)
	}
	for _, c := range []struct {
		body string
		pass *passes.Pass
		want func(x, y int64) (int64, bool)
	}{
		{"%r = arith.ceildivsi %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) { return quotient(gomath.Ceil, x, y) }},
		{"%r = arith.floordivsi %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) { return quotient(gomath.Floor, x, y) }},
		{"%r = arith.ceildivui %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) { return quotient(gomath.Ceil, byByte(x), byByte(y)) }},
		{"%l, %r = arith.mulsi_extended %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) { return x * y >> 8, true }},
		{"%l, %r = arith.mului_extended %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) { return byByte(x) * byByte(y) >> 8, true }},
		{"%l, %c = arith.addui_extended %x, %y : i8, i1\n%r = arith.extui %c : i1 to i8", llvm.ConvertAll,
			func(x, y int64) (int64, bool) { return (byByte(x) + byByte(y)) >> 8, true }},
		{"%r = math.ipowi %x, %y : i8", llvm.ConvertAll, func(x, y int64) (int64, bool) {
			if y < 0 {
				return int64(gomath.Pow(float64(x), float64(y))), x != 0
			}
			return new(big.Int).Exp(big.NewInt(byByte(x)), big.NewInt(y), big.NewInt(256)).Int64(), true
		}},
		{"%r = arith.maxsi %x, %y : i8", lower.ExpandArith, func(x, y int64) (int64, bool) { return max(x, y), true }},
		{"%r = arith.minsi %x, %y : i8", lower.ExpandArith, func(x, y int64) (int64, bool) { return min(x, y), true }},
		{"%r = arith.maxui %x, %y : i8", lower.ExpandArith, func(x, y int64) (int64, bool) { return max(byByte(x), byByte(y)), true }},
		{"%r = arith.minui %x, %y : i8", lower.ExpandArith, func(x, y int64) (int64, bool) { return min(byByte(x), byByte(y)), true }},
	} {
		source, expanded := evaluated(t, ir.I8, ir.I8, c.body), evaluated(t, ir.I8, ir.I8, c.body, c.pass)
		for pair := range int64(1 << 16) {
			x, y := ir.IntegerAttrOf(ir.I8, pair>>8), ir.IntegerAttrOf(ir.I8, pair)
			n, defined := c.want(x.Int().Signed(), y.Int().Signed())
			if want := ir.IntegerAttrOf(ir.I8, n); defined && (source(x, y) != want || expanded(x, y) != want) || !defined && source(x, y) != nil {
				t.Fatalf("%s on %v and %v: want %v, Eval gives %v and the expansion %v", c.body, x, y, want, source(x, y), expanded(x, y))
			}
		}
	}
}

func scalarOps(t *testing.T) ir.ModuleOp {
	t.Helper()
	registry := ir.NewRegistry(arith.Dialect, math.Dialect, index.Dialect, ub.Dialect, fn.Dialect)
	module, err := ir.Parse(ir.NewSource("scalars.mlir", testdata(t, "scalars.mlir")), registry)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return module
}

func TestScalarTextIsMLIRs(t *testing.T) {
	module := scalarOps(t)
	assertUsesEveryOp(t, printed(t, module, true), index.Dialect, ub.Dialect)
	require.Equal(t, testenv.Run(t, testdata(t, "scalars.mlir"), "mlir-opt-22"), printed(t, module, false))
}

func TestWideProducts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, wide := range []ir.IntegerType{64, 65, 127, 128} {
		number := func() ir.Attribute {
			high := new(big.Int).Lsh(new(big.Int).SetUint64(random.Uint64()), 64)
			return ir.NumberOf(wide, ir.IntOfBig(int(wide), high.Add(high, new(big.Int).SetUint64(random.Uint64()))))
		}
		for _, name := range []string{"mulsi_extended", "mului_extended"} {
			body := fmt.Sprintf("%%l, %%r = arith.%s %%x, %%y : %s", name, wide)
			source, expanded := evaluated(t, wide, wide, body), evaluated(t, wide, wide, body, llvm.ConvertAll)
			for range 100 {
				x, y := number(), number()
				require.True(t, source(x, y) == expanded(x, y), body)
			}
		}
	}
}

func TestFloatExtremesExpandExactly(t *testing.T) {
	numbers := []float64{0, gomath.Copysign(0, -1), 1, -2, gomath.Inf(1), gomath.Inf(-1), gomath.NaN()}
	for _, name := range []string{"maximumf", "minimumf", "maxnumf", "minnumf"} {
		body := "%r = arith." + name + " %x, %y : f64"
		source, expanded := evaluated(t, ir.F64, ir.F64, body), evaluated(t, ir.F64, ir.F64, body, lower.ExpandArith)
		for i := range len(numbers) * len(numbers) {
			x, y := ir.FloatAttrOf(ir.F64, numbers[i/len(numbers)]), ir.FloatAttrOf(ir.F64, numbers[i%len(numbers)])
			want, got := source(x, y).(ir.FloatAttr).Float(), expanded(x, y).(ir.FloatAttr).Float()
			if want != got || !strings.Contains(name, "num") { // Those may give either zero.
				require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), "%s %v %v", name, x.Float(), y.Float())
			}
		}
	}
}

func TestDirectedTruncation(t *testing.T) {
	for mode, rounding := range map[string]big.RoundingMode{
		"downward": big.ToNegativeInf, "upward": big.ToPositiveInf, "toward_zero": big.ToZero, "to_nearest_away": big.ToNearestAway,
	} {
		expanded := evaluated(t, ir.F64, ir.F32, "%r = arith.truncf %x "+mode+" : f64 to f32", llvm.ConvertAll)
		for i := range 64 {
			x := gomath.Copysign(2+gomath.Ldexp(float64(i/2-16), -25), float64(i%2)-0.5)
			want, _ := new(big.Float).SetPrec(24).SetMode(rounding).SetFloat64(x).Float64()
			require.Equal(t, want, expanded(ir.FloatAttrOf(ir.F64, x), nil).(ir.FloatAttr).Float(), "%s %v", mode, x)
		}
	}
}

func TestCanonicalFormsKeepTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(words string) string {
		list := strings.Fields(words)
		return list[random.IntN(len(list))]
	}
	const narrow = ir.IntegerType(3)
	for range 2000 {
		body, last, known := "", "%x", "%x %y"
		for i, k := range []int{0, 1, -1, 3, -4, 2} {
			body, known = body+fmt.Sprintf("%%k%d = arith.constant %d : i3\n", i, k), known+fmt.Sprintf(" %%k%d", i)
		}
		ops := pick("addi,subi addi,muli andi,ori,xori maxsi,minsi,maxui,minui")
		for _, v := range []string{"%a", "%b", "%r"} {
			x, y := last, pick(known)
			if random.IntN(2) == 0 {
				x, y = y, x
			}
			switch random.IntN(5) {
			case 0:
				body += fmt.Sprintf("%[1]sc = arith.cmpi %[2]s, %[3]s, %[4]s : i3\n%[1]s = arith.select %[1]sc, %[5]s, %[6]s : i3\n",
					v, pick("eq ne slt sle sgt sge ult ule ugt uge"), x, y, pick(known), pick(known))
			case 1:
				from, to := pick("i1 i2 i3 i5"), pick("i6 i7")
				if wide := pick("extsi extui"); from != "i3" {
					body += fmt.Sprintf("%sn = arith.%s %s : i3 to %s\n", v, map[bool]string{true: wide, false: "trunci"}[from == "i5"], last, from)
					last = v + "n"
				}
				body += fmt.Sprintf("%[1]sw = arith.%[2]s %[3]s : %[4]s to %[5]s\n%[1]sk = arith.constant 3 : %[5]s\n"+
					"%[1]sh = arith.shrui %[1]sw, %[1]sk : %[5]s\n%[1]s = arith.trunci %[1]s%[6]s : %[5]s to i3\n", v, pick("extsi extui"), last, from, to, pick("w h"))
			default:
				body += fmt.Sprintf("%s = arith.%s %s, %s : i3\n", v, pick(strings.ReplaceAll(ops, ",", " ")), x, y)
			}
			last, known = v, known+" "+v
		}
		source, canonical := evaluated(t, narrow, narrow, body), evaluated(t, narrow, narrow, body, scalar.Canonicalize())
		for pair := range int64(64) {
			x, y := ir.IntegerAttrOf(narrow, pair>>3), ir.IntegerAttrOf(narrow, pair)
			require.True(t, source(x, y) == canonical(x, y), body)
		}
	}
}
