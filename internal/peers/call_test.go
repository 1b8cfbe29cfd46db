package peers

import (
	"context"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

func lookup[F any](b *testing.B, m *jit.Module, name string) F {
	f, err := jit.Lookup[F](m, name)
	require.NoError(b, err)
	return f
}

func BenchmarkCall(b *testing.B) {
	half := jit.Func(func(x float64) float64 { return x / 2 })
	m, err := jit.Compile(jit.Options{Functions: map[string]jit.Function{"half": half}},
		ksc.Text("p.ks", "extern half(x); def twice(x) x + x; def back(x) half(x); def four(a b c d) a + b + c + d"))
	require.NoError(b, err)
	defer m.Close()

	b.Run("cgocall", func(b *testing.B) {
		address, err := purego.Dlsym(purego.RTLD_DEFAULT, "abs")
		require.NoError(b, err)
		abs := *(*unsafe.Pointer)(unsafe.Pointer(&address))
		for b.Loop() {
			cgocall(abs, nil)
		}
	})
	b.Run("ksc", func(b *testing.B) {
		twice := lookup[func(float64) float64](b, m, "twice")
		for b.Loop() {
			twice(1)
		}
	})
	b.Run("ksc-in-parallel", func(b *testing.B) {
		twice := lookup[func(float64) float64](b, m, "twice")
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				twice(1)
			}
		})
	})
	b.Run("ksc-and-back-to-go", func(b *testing.B) {
		back := lookup[func(float64) float64](b, m, "back")
		for b.Loop() {
			back(1)
		}
	})
	b.Run("ksc-with-cancellation", func(b *testing.B) {
		twice := lookup[func(context.Context, float64) (float64, error)](b, m, "twice")
		for b.Loop() {
			if _, err := twice(b.Context(), 1); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("ksc-by-reflection", func(b *testing.B) {
		four := lookup[func(a, b, c, d float64) float64](b, m, "four")
		for b.Loop() {
			four(1, 2, 3, 4)
		}
	})
}
