//go:build linux && (amd64 || arm64)

package elementary_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc"
	p "github.com/ksc/ksc/internal/precise"
)

var (
	stride  = flag.Int("stride", 32771, "try one f32 in so many, which is all of them for 1")
	samples = flag.Int("samples", 300, "try so many f64 for each function")
)

var functions = []struct {
	name     string
	rough    func(float64) float64 // Good for its special values.
	precise  func(p.Number) p.Number
	from, to float64 // Where the other can be asked.
	needsFMA bool    // For f64, which is otherwise left to libm.
}{
	{"exp", math.Exp, p.Exp, -750, 709.78, false},
	{"exp2", math.Exp2, func(x p.Number) p.Number { return p.Exp(p.Mul(x, p.Ln2())) }, -1080, 1023.99, true},
	{"log", math.Log, p.Log, 0, math.MaxFloat64, false},
	{"log2", math.Log2, func(x p.Number) p.Number { return p.Div(p.Log(x), p.Ln2()) }, 0, math.MaxFloat64, true},
	{"log10", math.Log10, func(x p.Number) p.Number { return p.Div(p.Log(x), p.Log(p.Of(10))) }, 0, math.MaxFloat64, true},
	{"sin", math.Sin, p.Sin, -0x1p33, 0x1p33, true},
	{"cos", math.Cos, p.Cos, -0x1p33, 0x1p33, true},
	{"tanh", math.Tanh, p.Tanh, -25, 25, true},
	{"erf", math.Erf, p.Erf, -7, 7, true},
}

func unary(name string) string { return "%r = math." + name + " %x : T" }

// ulps returns how far a float with some bits of precision, and a least exponent, is from the truth.
func ulps(got float64, want p.Number, precision, least int) float64 {
	if math.IsNaN(got) || math.IsInf(got, 0) {
		return math.Inf(1)
	}
	miss := p.Sub(p.Of(got), want)
	return math.Abs(p.Float64(miss.SetMantExp(miss, -max(want.MantExp(nil)-precision, least))))
}

func TestDoublesAreWithinOneULP(t *testing.T) {
	for _, f := range functions {
		t.Run(f.name, func(t *testing.T) {
			random, xs := rand.New(rand.NewPCG(3, 4)), slices.Clone(edges[float64]())
			for len(xs) < *samples {
				x := [...]float64{
					math.Float64frombits(random.Uint64()), math.Ldexp(random.NormFloat64(), random.IntN(12)), random.NormFloat64(),
					1 + random.NormFloat64()/16, float64(random.IntN(1<<random.IntN(30))) * math.Pi / 2,
				}[len(xs)%5]
				if f.from < x && x < f.to {
					xs = append(xs, x)
				}
			}
			wants := make([]p.Number, len(xs))
			for i, x := range xs {
				if f.from < x && x < f.to && x != 0 {
					wants[i] = f.precise(p.Of(x))
				}
			}
			for _, m := range machines() {
				if f.needsFMA && !m.hasFMA {
					continue
				}
				worst, at := 0.0, 0.0
				for i, got := range results(t, m.CPU, unary(f.name), xs, xs) {
					switch want := f.rough(xs[i]); {
					case wants[i] != nil:
						if miss := ulps(got, wants[i], 53, -1074); miss > worst {
							worst, at = miss, xs[i]
						}
					case math.Abs(xs[i]) != 709.782712893384 && (want == math.Trunc(want) || math.IsNaN(want)): // Go's exp overflows early.
						assert.True(t, same(got, want), "of %v on %v is %v, not %v", xs[i], m, want, got)
					}
				}
				t.Logf("%v: %.3f ULP, at %v", m, worst, at)
				assert.Less(t, worst, 1.0)
			}
		})
	}
}

// judge is a function that gives the worst error, in ULP, of some results for f32. It goes by the same op on f64,
// which the test above holds to the truth. A NaN, an infinity or a zero of that must be met exactly.
const judge = `
!F = vector<16xf32>
!D = vector<16xf64>
!I = vector<16xi64>
func.func @f(%%xs: !llvm.ptr, %%ys: !llvm.ptr, %%n: i64) -> f64 {
	%%first = arith.constant 0 : i64
	%%step = arith.constant 1 : i64
	%%zero = arith.constant dense<0.0> : !D
	%%infinity = arith.constant dense<0x7FF0000000000000> : !D
	%%exponent = arith.constant dense<0x7FF0000000000000> : !I
	%%least = arith.constant dense<0x3810000000000000> : !I
	%%inverter = arith.constant dense<0x8150000000000000> : !I
	%%all = scf.for %%i = %%first to %%n step %%step iter_args(%%worst = %%zero) -> !D : i64 {
		%%px = llvm.getelementptr %%xs[%%i] : (!llvm.ptr, i64) -> !llvm.ptr, !F
		%%py = llvm.getelementptr %%ys[%%i] : (!llvm.ptr, i64) -> !llvm.ptr, !F
		%%x = llvm.load %%px : !llvm.ptr -> !F
		%%y = llvm.load %%py : !llvm.ptr -> !F
		%%wide = arith.extf %%x : !F to !D
		%%got = arith.extf %%y : !F to !D
		%%want = math.%s %%wide : !D

		%%bits = arith.bitcast %%want : !D to !I
		%%field = arith.andi %%bits, %%exponent : !I
		%%normal = arith.maxsi %%field, %%least : !I
		%%inverse = arith.subi %%inverter, %%normal : !I
		%%perULP = arith.bitcast %%inverse : !I to !D
		%%difference = arith.subf %%got, %%want : !D
		%%distance = math.absf %%difference : !D
		%%ulps = arith.mulf %%distance, %%perULP : !D

		%%narrow = arith.truncf %%want : !D to !F
		%%rounded = arith.extf %%narrow : !F to !D
		%%size = math.absf %%rounded : !D
		%%isZero = arith.cmpf oeq, %%want, %%zero : !D
		%%isBeyond = arith.cmpf ueq, %%size, %%infinity : !D
		%%isSpecial = arith.ori %%isZero, %%isBeyond : vector<16xi1>
		%%gotBits = arith.bitcast %%got : !D to !I
		%%roundedBits = arith.bitcast %%rounded : !D to !I
		%%isSame = arith.cmpi eq, %%gotBits, %%roundedBits : !I
		%%gotNaN = arith.cmpf uno, %%got, %%got : !D
		%%wantNaN = arith.cmpf uno, %%want, %%want : !D
		%%bothNaN = arith.andi %%gotNaN, %%wantNaN : vector<16xi1>
		%%isMet = arith.ori %%isSame, %%bothNaN : vector<16xi1>
		%%verdict = arith.select %%isMet, %%zero, %%infinity : vector<16xi1>, !D
		%%error = arith.select %%isSpecial, %%verdict, %%ulps : vector<16xi1>, !D
		%%next = arith.maximumf %%worst, %%error : !D
		scf.yield %%next : !D
	}
	%%result = vector.reduction <maximumf>, %%all : !D into f64
	return %%result : f64
}`

func TestSinglesAreWithinOneULP(t *testing.T) {
	if !slices.ContainsFunc(machines(), func(m machine) bool { return m.hasFMA }) {
		t.Skip("the judge needs FMA")
	}
	for _, f := range functions {
		for _, m := range machines() {
			t.Run(fmt.Sprint(f.name, "/", m), func(t *testing.T) {
				apply := kernel[float32](t, m.CPU, unary(f.name))
				errorOf := compile[func(xs, ys unsafe.Pointer, rows int64) float64](t, ksc.Native, fmt.Sprintf(judge, f.name))
				bits := make([]uint32, 1<<12)
				xs, ys := unsafe.Slice((*float32)(address(bits)), len(bits)), make([]float32, len(bits))
				copy(xs, edges[float32]())
				copy(ys, results(t, m.CPU, unary(f.name), xs, xs))
				worst, near := errorOf(address(xs), address(ys), int64(len(xs)/lanes)), xs[0]
				for first, step := 0, *stride; first < 1<<32; first += len(bits) * step {
					for i := range bits {
						bits[i] = uint32(first + i*step)
					}
					apply(xs, xs, ys, nil)
					if miss := errorOf(address(xs), address(ys), int64(len(xs)/lanes)); miss > worst || math.IsNaN(miss) {
						worst, near = miss, xs[0]
					}
				}
				t.Logf("%.3f ULP, a little after %v", worst, near)
				assert.True(t, 0.4 < worst && worst < 1, "%v ULP", worst) // Rounding alone comes close to a half.
			})
		}
	}
}

func TestPowersAreWithinOneULP(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var xs, ys []float32
	for _, x := range edges[float32]() {
		for _, y := range edges[float32]() {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	for range 3000 {
		x := [...]float32{math.Float32frombits(random.Uint32()), float32(1 + random.NormFloat64()/1000)}[random.IntN(2)]
		xs, ys = append(xs, x), append(ys, float32(random.NormFloat64()*50/math.Log(math.Abs(float64(x)))))
	}
	for _, m := range machines() {
		check := func(body string, ys []float32) {
			for i, got := range results(t, m.CPU, body, xs, ys) {
				if want := math.Pow(float64(xs[i]), float64(ys[i])); !same(got, float32(want)) {
					assert.True(t, want != 0 && !math.IsNaN(want) && ulps(float64(got), p.Of(want), 24, -149) < 1, "%v^%v on %v is %v, not %v", xs[i], ys[i], m, want, got)
				}
			}
		}
		check("%r = math.powf %x, %y : T", ys)
		for _, y := range []float32{1, 2, 3, -1, -5, 64, 0.5} {
			check(fmt.Sprintf("%%k = arith.constant dense<%e>: T\n%%r = math.powf %%x, %%k : T", y), slices.Repeat([]float32{y}, len(xs)))
		}
	}
}
