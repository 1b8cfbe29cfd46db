//go:build linux && (amd64 || arm64)

package elementary_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	_ "github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

type float interface{ float32 | float64 }

// A machine is one that this process can run code for.
type machine struct {
	ksc.CPU
	hasFMA bool
}

func machines() (all []machine) {
	if runtime.GOARCH != "amd64" {
		return []machine{{ksc.Native, true}}
	}
	for _, cpu := range []ksc.CPU{ksc.X86V2, ksc.X86V3, ksc.X86V4} {
		if _, err := ksc.NewCompiler(ksc.Options{CPU: cpu}, ksc.Memory); err == nil {
			all = append(all, machine{cpu, cpu != ksc.X86V2})
		}
	}
	return all
}

func compile[F any](t *testing.T, cpu ksc.CPU, text string) F {
	module, err := jit.Compile(jit.Options{Options: ksc.Options{CPU: cpu}}, ksc.Text("test.mlir", text))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, module.Close()) })
	f, err := jit.Lookup[F](module, "f")
	require.NoError(t, err)
	return f
}

const lanes = 16

// kernel returns a function that runs some ops, which make %r from %x and %y of type T, on
// rows. It does the same on scalars for as many elements as it is asked to, at the start.
func kernel[T float](t *testing.T, cpu ksc.CPU, body string) func(xs, ys, rows, scalars []T) {
	elem := fmt.Sprint("f", 8*unsafe.Sizeof(T(0)))
	loop := func(t, out, count string, step int) string {
		return strings.NewReplacer("T", t, "E", elem).Replace(fmt.Sprintf(`
			%%step%[3]d = arith.constant %[3]d : i64
			scf.for %%i = %%zero to %[2]s step %%step%[3]d : i64 {
				%%px = llvm.getelementptr %%xs[%%i] : (!llvm.ptr, i64) -> !llvm.ptr, E
				%%py = llvm.getelementptr %%ys[%%i] : (!llvm.ptr, i64) -> !llvm.ptr, E
				%%to = llvm.getelementptr %[1]s[%%i] : (!llvm.ptr, i64) -> !llvm.ptr, E
				%%x = llvm.load %%px : !llvm.ptr -> T
				%%y = llvm.load %%py : !llvm.ptr -> T
				%[4]s
				llvm.store %%r, %%to : T, !llvm.ptr
			}`, out, count, step, body))
	}
	f := compile[func(xs, ys, rows, scalars unsafe.Pointer, n, m int64)](t, cpu,
		"func.func @f(%xs: !llvm.ptr, %ys: !llvm.ptr, %rows: !llvm.ptr, %scalars: !llvm.ptr, %n: i64, %m: i64) {\n%zero = arith.constant 0 : i64"+
			loop(fmt.Sprintf("vector<%dx%s>", lanes, elem), "%rows", "%n", lanes)+
			strings.NewReplacer("dense<", "", ">:", ":").Replace(loop(elem, "%scalars", "%m", 1))+"\nreturn\n}")
	return func(xs, ys, rows, scalars []T) {
		require.Zero(t, len(xs)%lanes)
		f(address(xs), address(ys), address(rows), address(scalars), int64(len(xs)), int64(len(scalars)))
	}
}

func address[T any](items []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(items)) }

// results runs a kernel on pairs, and holds scalars to the bits of rows.
func results[T float](t *testing.T, cpu ksc.CPU, body string, xs, ys []T) []T {
	count, padding := len(xs), make([]T, -len(xs)&(lanes-1))
	xs, ys = append(xs[:count:count], padding...), append(ys[:count:count], padding...)
	rows, scalars := make([]T, len(xs)), make([]T, count)
	kernel[T](t, cpu, body)(xs, ys, rows, scalars)
	for i, y := range scalars {
		if !same(y, rows[i]) {
			require.Failf(t, "a lane and a scalar differ", "%s of %v and %v on %v: %v and %v", body, xs[i], ys[i], cpu, rows[i], y)
		}
	}
	return scalars
}

func same[T float](x, y T) bool {
	a, b := float64(x), float64(y)
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// edges returns the numbers where formulas tend to go wrong.
func edges[T float]() (all []T) {
	for _, x := range []float64{
		0, 0.1, 0.5, 1, 2, 3, 1e10, 1e22, 0x1p17, 0x1p30, 0x1p-149, 0x1p-126, 0x1p-1022, math.Pi, math.Pi / 2,
		88.72283, 103.97, 709.782712893384, 745.13, math.MaxFloat32, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.NaN(),
	} {
		all = append(all, T(x), T(-x))
	}
	return all
}
