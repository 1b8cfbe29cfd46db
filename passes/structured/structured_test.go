package structured_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/structured"
)

var update = flag.Bool("update", false, "rewrite the expected output of each pass")

// Each file of testdata is named for a pass, and holds its input and its output.
func TestOutput(t *testing.T) {
	for _, pass := range []*passes.Pass{structured.FromElementwise, structured.ToLoops, structured.ToAffineLoops, structured.ToParallelLoops} {
		path := filepath.Join("testdata", pass.Name+".txtar")
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		got := transform(t, string(archive.Files[0].Data), pass).String() + "\n"
		if *update {
			archive.Files = append(archive.Files[:1], txtar.File{Name: "output", Data: []byte(got)})
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o666))
		}
		require.Equal(t, string(archive.Files[1].Data), got, pass.Name)
	}
}

func TestDivisionByZeroIsRefused(t *testing.T) {
	module := parse(t, `func.func @f(%m: memref<?xf32>) {
		linalg.generic {iterator_types = ["parallel"], indexing_maps = [affine_map<(i) -> (i mod 0)>, affine_map<(i) -> (i)>]}
			ins(%m : memref<?xf32>) outs(%m : memref<?xf32>) { ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }
		return
	}`)
	require.ErrorContains(t, structured.ToLoops.New()(module.Body().First()), "test.mlir:2:3: error: 'linalg.generic' op cannot be lowered")
}

// The random numbers are those that mlir-runner gives.
func TestKnownResults(t *testing.T) {
	for _, c := range []struct{ result, op, want string }{
		{"tensor<2x2xi32>", `fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%e : !t) -> !t`, "222 492 -28 240"},
		{"tensor<2x3xf64>", `softmax dimension(0) ins(%m : !t) outs(%e : !t) -> !t`, "0.5 0.0 1.0 0.5 1.0 0.0"},
		{"tensor<2x2x2xf64>", `pack %m padding_value(%low : f64) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %e : tensor<2x3xf64> -> !t`,
			"1 2 1 2000 3000 -50 6 -50"},
	} {
		got := numbers(t, "!t = "+c.result+` func.func @main() -> !t {
			%low = arith.constant -50.0 : f64
			%high = arith.constant 1000.0 : f64
			%seed = arith.constant 42 : i32
			%m = arith.constant dense<[[1.0, 2.0, 3000.0], [1.0, 2000.0, 6.0]]> : tensor<2x3xf64>
			%e = tensor.empty() : !t
			%0 = linalg.`+c.op+`
			return %0 : !t
		}`)
		require.Equal(t, parseNumbers(t, c.want), got, strings.Fields(c.op)[0])
	}
}

func TestACounterIsAnAffineSymbol(t *testing.T) {
	for subscript, want := range map[string]string{"3 - %i": "40 30", "symbol(%twice)": "10 30"} {
		text := `!t = tensor<2xi32>
		memref.global constant @table : memref<4xi32> = dense<[10, 20, 30, 40]>
		func.func @main() -> !t {
			%table = memref.get_global @table : memref<4xi32>
			%m = memref.alloca() : memref<2xi32>
			linalg.generic {iterator_types = ["parallel"], indexing_maps = [affine_map<(i) -> (i)>]} outs(%m : memref<2xi32>) {
			^bb0(%old: i32):
				%i = linalg.index 0 : index
				%twice = arith.addi %i, %i : index
				%x = affine.load %table[` + subscript + `] : memref<4xi32>
				linalg.yield %x : i32
			}
			%t = bufferization.to_tensor %m : memref<2xi32> to !t
			return %t : !t
		}`
		require.Equal(t, parseNumbers(t, want), numbers(t, text))
		for _, pass := range []*passes.Pass{structured.ToLoops, structured.ToAffineLoops, structured.ToParallelLoops} {
			lowered := transform(t, text, pass).String()
			require.Equal(t, parseNumbers(t, want), numbers(t, lowered), pass.Name)
			require.Equal(t, pass == structured.ToAffineLoops && subscript == "3 - %i", strings.Contains(lowered, "affine.load"), pass.Name)
		}
	}
}
