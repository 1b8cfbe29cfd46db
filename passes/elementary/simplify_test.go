//go:build linux && (amd64 || arm64)

package elementary_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
)

func TestConstantPowersMultiplyInOrder(t *testing.T) {
	xs := append(edges[float64](), 1.1, -0.7, 3.3)
	for exponent, want := range map[string]func(x float64) float64{
		"0":  func(float64) float64 { return 1 },
		"3":  func(x float64) float64 { return x * float64(x*x) },
		"-6": func(x float64) float64 { x *= x; return 1 / (x * float64(x*x)) },
	} {
		f := compile[func(float64) float64](t, ksc.Native, `func.func @f(%x: f64) -> f64 {
			%n = arith.constant `+exponent+` : i32
			%r = math.fpowi %x, %n : f64, i32
			return %r : f64
		}`)
		for _, x := range xs {
			assert.True(t, same(f(x), want(x)), "%v to the %s", x, exponent)
		}
	}
}

func TestWhichCallsRemain(t *testing.T) {
	const loop = "def f(n) var sum in (for i = 0, i < n in sum = sum + g(i * 0.001)) + sum"
	const row = "func.func @f(%x: vector<4xf32>) -> vector<4xf32> { %r = math.exp %x : vector<4xf32> return %r : vector<4xf32> }"
	for _, c := range []struct {
		name, text string
		options    ksc.Options
		calls      bool
	}{
		{"a.mlir", row, ksc.Options{}, false},
		{"a.mlir", strings.Replace(row, "exp", "expm1", 1), ksc.Options{}, false},
		{"a.mlir", strings.Replace(row, "exp", "log1p", 1), ksc.Options{}, false},
		{"a.mlir", row, ksc.Options{Small: true}, true},
		{"a.mlir", strings.ReplaceAll(row, "vector<4xf32>", "f32"), ksc.Options{}, true},
		{"a.mlir", strings.Replace(row, "exp %x", "exp %x {ksc.libm}", 1), ksc.Options{}, true},
		{"a.ks", "extern exp(x); def g(x) exp(x); " + loop, ksc.Options{}, true},
		{"a.ks", "extern pow(x y); def f(x) pow(x, 2)", ksc.Options{}, true},
		{"a.ks", "extern pow(x y); def f(x) pow(x, 2)", ksc.Options{FastMath: true}, false},
		{"a.ks", "extern fmax(x y); extern rint(x); extern round(x); extern fmod(x y); def f(x) fmax(rint(x), round(fmod(x, 4)))", ksc.Options{}, false},
	} {
		var code strings.Builder
		require.NoError(t, ksc.Emit(&code, ksc.Assembly, c.options, ksc.Text(c.name, c.text)))
		assert.Equal(t, c.calls, regexp.MustCompile(`\b(call|jmp|bl?) [a-z]`).MatchString(code.String()), "%s\n%s", c.text, &code)
	}
}

// The exponent that is a variable goes to libm.
func TestCommonPowersHaveTheBitsOfLibm(t *testing.T) {
	random, xs := rand.New(rand.NewPCG(7, 8)), edges[float64]()
	for range 100 * *samples {
		xs = append(xs, math.Ldexp(random.NormFloat64(), random.IntN(800)-400), random.Float64(), float64(random.IntN(1<<28)))
	}
	for _, y := range []float64{2, 3, 0.5, -1} {
		ys := slices.Repeat([]float64{y}, len(xs))
		want := results(t, ksc.Native, "%r = math.powf %x, %y {ksc.libm} : T", xs, ys)
		for i, got := range results(t, ksc.Native, fmt.Sprintf("%%k = arith.constant dense<%e>: T\n%%r = math.powf %%x, %%k {ksc.libm} : T", y), xs, ys) {
			if !same(got, want[i]) {
				require.Failf(t, "not libm's", "%v^%v is %v, not %v", xs[i], y, want[i], got)
			}
		}
	}
}
