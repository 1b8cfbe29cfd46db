package jit_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/jit"
)

// Each kernel works on squares of side N.
var threadedKernels = []struct {
	name, body string
	sides      []int
}{
	{"product", `linalg.matmul ins(%a, %b : T, T) outs(%c : T)`, []int{32, 128, 256, 1024}},
	{"chain", `affine.for %i = 0 to N { affine.for %j = 0 to N {
		%x = affine.load %a[%i, %j] : T
		%y = affine.load %b[%i, %j] : T
		%p = arith.mulf %x, %y : f32
		%q = math.tanh %p : f32
		%r = arith.addf %q, %x : f32
		affine.store %r, %c[%i, %j] : T
	} }`, []int{32, 256, 512, 2048}},
	{"stencil", `affine.for %i = 1 to affine_map<() -> (N - 1)>() { affine.for %j = 1 to affine_map<() -> (N - 1)>() {
		%n = affine.load %a[%i - 1, %j] : T
		%s = affine.load %a[%i + 1, %j] : T
		%w = affine.load %a[%i, %j - 1] : T
		%e = affine.load %a[%i, %j + 1] : T
		%p = arith.addf %n, %s : f32
		%q = arith.addf %w, %e : f32
		%r = arith.addf %p, %q : f32
		affine.store %r, %c[%i, %j] : T
	} }`, []int{32, 256, 512, 1024, 4096}},
}

// BenchmarkThreads reports how many times faster a kernel is on two threads than on one, by the least time of each.
func BenchmarkThreads(b *testing.B) {
	for _, kernel := range threadedKernels {
		for _, side := range kernel.sides {
			b.Run(fmt.Sprint(kernel.name, "/", side), func(b *testing.B) {
				text := "func.func @kernel(%a: T, %b: T, %c: T) {\n" + kernel.body + "\nreturn }"
				text = strings.ReplaceAll(strings.ReplaceAll(text, "T", "memref<NxNxf32>"), "N", strconv.Itoa(side))
				x, y, z := make([]float32, side*side), make([]float32, side*side), make([]float32, side*side)
				for i := range x {
					x[i], y[i] = float32(i%7)/8, float32(i%5)/4
				}
				var kernels [2]func(x, y, z []float32) error
				for i := range kernels {
					b.Setenv("KSC_THREADS", strconv.Itoa(i+1))
					kernels[i] = lookup[func(x, y, z []float32) error](b, compile(b, jit.Options{}, "kernel.mlir", text), "kernel")
					require.NoError(b, kernels[i](x, y, z))
				}
				const calls = 10
				least := [2]float64{math.Inf(1), math.Inf(1)}
				for b.Loop() {
					for i, run := range kernels {
						start := time.Now()
						for range calls {
							if err := run(x, y, z); err != nil {
								b.Fatal(err)
							}
						}
						least[i] = min(least[i], time.Since(start).Seconds()/calls)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(least[0]*1e6, "µs-alone")
				b.ReportMetric(least[0]/least[1], "x-gain")
			})
		}
	}
}
