//go:build linux

package scale_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// arrayFunction is mlirFunction with a T named %t0, which is a type, and an f32 named %f. It returns the T named %t$n.
func arrayFunction(t, body string) string {
	return strings.ReplaceAll(`func.func private @g(T) -> T
func.func @f(%t0: T, %f: f32, %c: i1, %n: index, %m: memref<?xf32>) -> T {
%zero = arith.constant 0 : index
%one = arith.constant 1 : index
`+body+"\nreturn %t$n : T\n}", "T", t)
}

const tensor, vector, matrix = "tensor<?xf32>", "vector<12xf32>", "vector<4x4xf32>"

var arrayShapes = []shape{
	{"tensor-inserts.mlir", 3000, arrayFunction(tensor, "«%t$j = tensor.insert %f into %t$i[%n] : T\n»")},
	{"tensor-sums.mlir", 1000, arrayFunction(tensor, "«%t$j = arith.addf %t$i, %t0 : T\n»")},
	{"tensor-calls.mlir", 2000, arrayFunction(tensor, "«%t$j = func.call @g(%t$i) : (T) -> T\n»")},
	{"tensor-live.mlir", 500, arrayFunction(tensor, "«%a$i = tensor.insert %f into %t0[%n] : T\n»«%t$j = arith.mulf %t$i, %a$r : T\n»")},
	{"tensor-slices.mlir", 1000, arrayFunction(tensor, `«%a$i = tensor.extract_slice %t$i[$i] [4] [1] : T to tensor<4xf32>
		%b$i = linalg.fill ins(%f : f32) outs(%a$i : tensor<4xf32>) -> tensor<4xf32>
		%t$j = tensor.insert_slice %b$i into %t$i[$i] [4] [1] : tensor<4xf32> into T
		»`)},
	{"tensor-ifs.mlir", 1000, arrayFunction(tensor, `«%t$j = scf.if %c -> T {
		%u = tensor.insert %f into %t$i[%n] : T
		scf.yield %u : T } else { scf.yield %t0 : T }
		»`)},
	{"tensor-loops.mlir", 1000, arrayFunction(tensor, `«%t$j = scf.for %i = %zero to %n step %one iter_args(%a = %t$i) -> T {
		%u = tensor.insert %f into %a[%i] : T
		scf.yield %u : T }
		»`)},
	{"tensor-functions.mlir", 1000, strings.ReplaceAll(`func.func private @f$n(T) -> T
		func.func @f(%t: T) -> T { %u = call @f0(%t) : (T) -> T
		return %u : T }
		«func.func private @f$i(%t: T) -> T { %u = call @f$j(%t) : (T) -> T
		%v = arith.mulf %u, %t : T
		return %v : T }
		»`, "T", tensor)},
	{"vector-sums.mlir", 5000, arrayFunction(vector, "«%t$j = arith.mulf %t$i, %t0 : T\n»")},
	{"vector-transfers.mlir", 300, arrayFunction(vector, `«%a$i = vector.transfer_read %m[%n], %f : memref<?xf32>, T
		%t$j = arith.addf %t$i, %a$i : T
		vector.transfer_write %t$j, %m[%one] : T, memref<?xf32>
		»`)},
	{"vector-transposes.mlir", 500, arrayFunction(matrix, "«%a$i = vector.transpose %t$i, [1, 0] : T to T\n%t$j = arith.addf %a$i, %t0 : T\n»")},
	{"vector-lanes.mlir", 1600, arrayFunction("vector<$nxf32>", "«%t$j = vector.insert %f, %t$i[$i] : f32 into T\n»")},
	{"vector-rows.mlir", 300, arrayFunction("vector<$nx4xf32>", "«%t$j = vector.insert %f, %t$i[$i, 1] : f32 into T\n»")},
}

// byLLVM is the pipeline of MLIR's own integration tests, and then LLVM at -O2.
const byLLVM = `mlir-opt-22 "$0" --convert-elementwise-to-linalg --one-shot-bufferize=bufferize-function-boundaries \
	--convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts --emit-bytecode |
	mlir-translate-22 --mlir-to-llvmir | opt-22 -O2 -mtriple="$(clang-22 -dumpmachine)" | llc-22 -O2 -filetype=obj -o "$1"`

// BenchmarkResNet reports how many times faster than MLIR and LLVM the command makes an object file of a whole model.
func BenchmarkResNet(b *testing.B) {
	compiler := buildCommand(b)
	models, err := filepath.Glob(filepath.Join(testenv.Shared(b, "mlir", "text"), "*Resnet-50*.mlir"))
	require.NoError(b, err)
	require.NotEmpty(b, models)
	for _, model := range models {
		b.Run(filepath.Base(model), func(b *testing.B) {
			object := filepath.Join(b.TempDir(), "model.o")
			least := func(so time.Duration, program string, args ...string) time.Duration {
				start := time.Now()
				testenv.Run(b, "", program, args...)
				took := time.Since(start)
				require.NoError(b, os.Remove(object))
				return min(so, took)
			}
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				ours, theirs = least(ours, compiler, "-c", "-o", object, model), least(theirs, "bash", "-o", "pipefail", "-c", byLLVM, model, object)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1000, "ksc-ms")
			b.ReportMetric(theirs.Seconds()*1000, "llvm-ms")
			b.ReportMetric(theirs.Seconds()/ours.Seconds(), "x-faster")
		})
	}
}
