//go:build linux

package scale_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

// products has two functions that each work out a product so many times: with linalg, and with OpenBLAS on one thread.
const products = `
func.func private @openblas_set_num_threads(i32)
func.func private @openblas_get_corename() -> !llvm.ptr
func.func private @GEMM(i32, i32, i32, i32, i32, i32, TYPE, index, i32, index, i32, TYPE, index, i32)
func.func @letter(%i: i64) -> i8 {
  %name = call @openblas_get_corename() : () -> !llvm.ptr
  %at = llvm.getelementptr %name[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %letter = llvm.load %at : !llvm.ptr -> i8
  return %letter : i8
}
func.func @ours(%times: index, %a: MATRIX, %b: MATRIX, %c: MATRIX) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : TYPE
  scf.for %i = %0 to %times step %1 {
    linalg.fill ins(%zero : TYPE) outs(%c : MATRIX)
    linalg.matmul ins(%a, %b : MATRIX, MATRIX) outs(%c : MATRIX)
  }
  return
}
func.func @theirs(%times: index, %a: MATRIX, %b: MATRIX, %c: MATRIX) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : TYPE
  %one = arith.constant 1.0 : TYPE
  %threads = arith.constant 1 : i32
  %rowMajor = arith.constant 101 : i32
  %asItIs = arith.constant 111 : i32
  %size = memref.dim %a, %0 : MATRIX
  %n = arith.index_cast %size : index to i32
  %x = memref.extract_aligned_pointer_as_index %a : MATRIX -> index
  %y = memref.extract_aligned_pointer_as_index %b : MATRIX -> index
  %z = memref.extract_aligned_pointer_as_index %c : MATRIX -> index
  call @openblas_set_num_threads(%threads) : (i32) -> ()
  scf.for %i = %0 to %times step %1 {
    func.call @GEMM(%rowMajor, %asItIs, %asItIs, %n, %n, %n, %one, %x, %n, %y, %n, %zero, %z, %n)
      : (i32, i32, i32, i32, i32, i32, TYPE, index, i32, index, i32, TYPE, index, i32) -> ()
  }
  return
}`

// BenchmarkOpenBLAS compares products of square matrices on one thread. OPENBLAS_CORETYPE chooses the library's kernels.
func BenchmarkOpenBLAS(b *testing.B) {
	b.Setenv("KSC_THREADS", "1")
	for _, n := range []int{64, 65, 100, 127, 256, 383, 512, 777, 1024, 1501, 2048} {
		for _, kind := range []struct{ name, size string }{{"static", fmt.Sprint(n)}, {"dynamic", "?"}} {
			b.Run(fmt.Sprintf("f32/%s/%d", kind.name, n), func(b *testing.B) { compareProducts[float32](b, "f32", "cblas_sgemm", kind.size, n) })
			b.Run(fmt.Sprintf("f64/%s/%d", kind.name, n), func(b *testing.B) { compareProducts[float64](b, "f64", "cblas_dgemm", kind.size, n) })
		}
	}
}

func compareProducts[T float32 | float64](b *testing.B, element, gemm, size string, n int) {
	options := jit.Options{Options: ksc.Options{Libraries: []string{":libopenblas.so.0"}}}
	probe, err := jit.Compile(options, ksc.Text("empty.mlir", ""))
	if err != nil {
		b.Skip(err)
	}
	require.NoError(b, probe.Close())
	text := strings.NewReplacer("MATRIX", fmt.Sprintf("memref<%sx%[1]sx%s>", size, element), "TYPE", element, "GEMM", gemm).Replace(products)
	module, err := jit.Compile(options, ksc.Text("products.mlir", text))
	require.NoError(b, err)
	defer func() { require.NoError(b, module.Close()) }()

	// Small integers, so that no order of summation changes a sum.
	x, y, results := make([]T, n*n), make([]T, n*n), [2][]T{make([]T, n*n), make([]T, n*n)}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range x {
		x[i], y[i] = T(random.IntN(17)-8), T(random.IntN(17)-8)
	}
	times, least := max(10_000_000/(n*n*n), 1), [2]time.Duration{time.Hour, time.Hour}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for b.Loop() {
		for i, name := range []string{"ours", "theirs"} {
			multiply, err := jit.Lookup[func(times int, x, y, z jit.View[T])](module, name)
			require.NoError(b, err)
			start := threadTime(b)
			multiply(times, jit.ViewOf(x, n, n), jit.ViewOf(y, n, n), jit.ViewOf(results[i], n, n))
			least[i] = min(least[i], threadTime(b)-start)
		}
	}
	require.True(b, slices.Equal(results[0], results[1]))
	operations := 2 * float64(times*n*n*n)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(operations/float64(least[0]), "ksc-GFLOPS")
	b.ReportMetric(operations/float64(least[1]), coreName(b, module)+"-GFLOPS")
	b.ReportMetric(float64(least[1])/float64(least[0]), "x-faster")
}

// threadTime leaves out the time for which other programs have had the processor.
func threadTime(b *testing.B) time.Duration {
	var now unix.Timespec
	require.NoError(b, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

// coreName returns the kind of processor that OpenBLAS takes this one for.
func coreName(b *testing.B, module *jit.Module) string {
	letter, err := jit.Lookup[func(int64) byte](module, "letter")
	require.NoError(b, err)
	var name []byte
	for c := letter(0); c != 0; c = letter(int64(len(name))) {
		name = append(name, c)
	}
	return string(name)
}
