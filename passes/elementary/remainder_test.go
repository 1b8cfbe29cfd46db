//go:build linux && (amd64 || arm64)

package elementary_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestRemaindersAreExact(t *testing.T) {
	for _, m := range machines() {
		checkRemainders[float32](t, m)
		checkRemainders[float64](t, m)
	}
}

func checkRemainders[T float](t *testing.T, m machine) {
	random := rand.New(rand.NewPCG(1, 2))
	anyBits := func() T {
		bits := random.Uint64()
		return *(*T)(unsafe.Pointer(&bits))
	}
	// A dividend next to a multiple of its divisor has a quotient that may round up to a whole number.
	nearMultiple := func(y T) T {
		x := y * T(random.Uint64()>>(8+random.IntN(56)))
		return x + x*T(math.Ldexp(float64(random.IntN(5)-2), -[...]int{4: 24, 8: 53}[unsafe.Sizeof(x)]))
	}
	check := func(body string, xs, ys []T) {
		for i, got := range results(t, m.CPU, body, xs, ys) {
			if want := T(math.Mod(float64(xs[i]), float64(ys[i]))); !same(got, want) {
				require.Failf(t, "wrong remainder", "%T on %v: %v by %v leaves %v, not %v", got, m, xs[i], ys[i], want, got)
			}
		}
	}

	var xs, ys []T
	for _, x := range edges[T]() {
		for _, y := range edges[T]() {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	for range 5000 {
		y, small := anyBits(), T(random.IntN(1000))/10
		xs, ys = append(xs, anyBits(), nearMultiple(y), -nearMultiple(small)), append(ys, y, y, small)
	}
	check("%r = arith.remf %x, %y : T", xs, ys)

	for _, y := range []float32{1, -2, 0x1p32, 0.25, 3, 10, 0.1, 2147483520, 1e-40, 0} {
		xs, ys = edges[T](), nil
		for range 1000 {
			xs = append(xs, anyBits(), nearMultiple(T(y)), -nearMultiple(T(y)))
		}
		for range xs {
			ys = append(ys, T(y))
		}
		check(fmt.Sprintf("%%k = arith.constant dense<%.17e>: T\n%%r = arith.remf %%x, %%k : T", y), xs, ys)
	}
}
