package vectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/vectors"
)

// function returns one with some parameters, whose body gives %r. In the body, T stands for the type of that.
func function(parameters, result, body string) string {
	return strings.ReplaceAll(fmt.Sprintf("func.func @f(%s) -> T {\n%s\nreturn %%r : T\n}", parameters, body), "T", result)
}

func TestCodeUsesWholeRows(t *testing.T) {
	const (
		matrix = "%m: memref<?x?xf32>, %i: index, %p: f32"
		read   = "%r = vector.transfer_read %m[%i, %i], %p "
	)
	for _, c := range []struct {
		parameters, result, body string
		want                     map[string]int
	}{
		{"%v: T", "vector<16x16xf32>", "%r = vector.transpose %v, [1, 0] : T to T", map[string]int{"vector.shuffle": 16 * 4, "vector.extract": 16}},
		{"%v: vector<4x4xf32>", "vector<16xf32>", "%r = vector.shape_cast %v : vector<4x4xf32> to T", map[string]int{"vector.shuffle": 3}},
		{"%v: vector<5x8xf32>, %a: T", "vector<8xf32>", "%r = vector.multi_reduction <add>, %v, %a [0] : vector<5x8xf32> to T", map[string]int{"arith.addf": 5, "vector.shuffle": 0}},
		{"%v: T", "vector<4x4xf32>", `%r = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps =
			[affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]} %v, %v, %v : T, T into T`,
			map[string]int{"arith.mulf": 16, "vector.shuffle": 16, "vector.reduction": 0}},
		{matrix, "vector<4x8xf32>", read + "{in_bounds = [true, true]} : memref<?x?xf32>, T", map[string]int{"vector.load": 4, "scf.if": 0}},
		{matrix, "vector<4x8xf32>", read + ": memref<?x?xf32>, T", map[string]int{"vector.maskedload": 4, "scf.if": 0}},
		{matrix, "vector<8xf32>", read + "{permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, T", map[string]int{"vector.gather": 1, "memref.load": 0}},
		{"%m: memref<?xf32, strided<[?]>>, %i: index, %p: f32", "vector<8xf32>", "%r = vector.transfer_read %m[%i], %p : memref<?xf32, strided<[?]>>, T",
			map[string]int{"scf.if": 1, "vector.maskedload": 1, "vector.gather": 1}},
		{matrix, "f32", "%v = vector.transfer_read %m[%i, %i], %p : memref<?x?xf32>, vector<4096x64xf32>\nvector.print %v : vector<4096x64xf32>\n%r = arith.negf %p : T",
			map[string]int{"vector.maskedload": 1, "vector.store": 1, "vector.load": 0, "memref.load": 1}},
	} {
		counts := map[string]int{}
		mustApply(t, function(c.parameters, c.result, c.body), vectors.Lower).WalkAll(func(op *ir.Op) { counts[op.Name()]++ })
		for name, want := range c.want {
			assert.Equal(t, want, counts[name], "%s in %s", name, c.body)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"run one-shot-bufferize":           function("%t: tensor<4xf32>, %i: index, %p: f32", "vector<4xf32>", "%r = vector.transfer_read %t[%i], %p : tensor<4xf32>, T"),
		"scalable vectors":                 function("%x: f32", "vector<[4]xf32>", "%r = vector.broadcast %x : f32 to T"),
		"in 65536 rows":                    function("%x: T", "vector<65537x2xf32>", "%r = arith.negf %x : T"),
		"of 1048576 elements":              function("%x: f32", "vector<4294967296x4294967296xf32>", "%r = vector.broadcast %x : f32 to T"),
		"'vector<4000000000xf32>' is over": function("%x: f32", "vector<4000000000xf32>", "%r = vector.broadcast %x : f32 to T"),
		"not in a vector.mask":             "func.func @f() {\nvector.yield\n}",
		"elements that are vectors": function("%m: memref<8xvector<4xf32>>, %i: index, %k: vector<2xi1>, %p: vector<4xf32>", "vector<2x4xf32>",
			"%r = vector.mask %k { vector.transfer_read %m[%i], %p : memref<8xvector<4xf32>>, T } : vector<2xi1> -> T"),
		"before the definition":    "\n%0 = vector.broadcast %1 : vector<2xindex> to vector<2x2xindex>\n%1 = vector.step : vector<2xindex>",
		"not made of the elements": function("%m: memref<?xi8>, %i: index, %p: i8", "vector<4xi32>", "%r = vector.transfer_read %m[%i], %p : memref<?xi8>, T"),
	} {
		_, err := apply(text, vectors.Lower)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "in.mlir:2:")
	}
}

// A NaN or an infinity stands for each lane that is off, and under the op's own flags would make its result poison.
func TestAMaskedReductionKeepsOnlyTheFlagsThatStillHold(t *testing.T) {
	text := function("%v: vector<4xf32>, %k: vector<4xi1>", "f32",
		"%r = vector.mask %k { vector.reduction <maxnumf>, %v fastmath<reassoc,nnan,ninf> : vector<4xf32> into T } : vector<4xi1> -> T")
	assert.Contains(t, mustApply(t, text, vectors.Lower).String(), "fastmath<reassoc>")
}

// The block that makes a row stands after the one that uses it, and another cannot run at all.
func TestBlocksInAnyOrder(t *testing.T) {
	const text = `func.func @main() {
	  %c = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
	  cf.br ^first
	^second:
	  %both = vector.broadcast %row : vector<2xi32> to vector<2x2xi32>
	  cf.br ^last(%both : vector<2x2xi32>)
	^never:
	  %t = vector.transpose %both, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
	  cf.br ^last(%t : vector<2x2xi32>)
	^first:
	  %row = vector.extract %c[1] : vector<2xi32> from vector<2x2xi32>
	  cf.br ^second
	^last(%v: vector<2x2xi32>):
	  vector.print %v : vector<2x2xi32>
	  return
	}`
	assert.Equal(t, "( ( 3, 4 ), ( 3, 4 ) )\n", mustRun(t, mustApply(t, text, vectors.Lower).String(), interpreted))
}

func TestATransferFromTheLargestIndexIsAllPadding(t *testing.T) {
	const text = `func.func @main() {
	  %m = memref.alloca() : memref<4xi32>
	  %far = arith.constant 9223372036854775807 : index
	  %padding = arith.constant 7 : i32
	  %v = vector.transfer_read %m[%far], %padding : memref<4xi32>, vector<2xi32>
	  vector.print %v : vector<2xi32>
	  return
	}`
	assert.Equal(t, "( 7, 7 )\n", mustRun(t, text, interpreted))
	assert.Equal(t, "( 7, 7 )\n", mustRun(t, mustApply(t, text, vectors.Lower).String(), interpreted))
}

func TestBoundsChecksSeeEachLane(t *testing.T) {
	const text = `func.func @main() {
	  %m = memref.alloca() : memref<3x4xf32>
	  %0 = arith.constant 0 : index
	  %1 = arith.constant 1 : index
	  %2 = arith.constant 2 : index
	  %3 = arith.constant 3 : index
	  %row = arith.constant dense<1.0> : vector<4xf32>
	  %rows = arith.constant dense<1.0> : vector<2x4xf32>
	  %two = vector.constant_mask [2] : vector<4xi1>
	  %steps = arith.constant dense<[0, 7, 100, -100]> : vector<4xi32>
	  ACCESS
	  return
	}`
	// Each is in bounds if N is the number given, and not if it is one more.
	for access, last := range map[string]int{
		"vector.store %row, %m[%0, %N] : memref<3x4xf32>, vector<4xf32>":                                                                   0,
		"vector.store %rows, %m[%N, %0] : memref<3x4xf32>, vector<2x4xf32>":                                                                1,
		"vector.transfer_write %row, %m[%N, %3] : vector<4xf32>, memref<3x4xf32>":                                                          2,
		"vector.transfer_write %rows, %m[%N, %3] {in_bounds = [true, false]} : vector<2x4xf32>, memref<3x4xf32>":                           1,
		"vector.maskedstore %m[%0, %N], %two, %row : memref<3x4xf32>, vector<4xi1>, vector<4xf32>":                                         2,
		"vector.compressstore %m[%2, %N], %two, %row : memref<3x4xf32>, vector<4xi1>, vector<4xf32>":                                       2,
		"vector.scatter %m[%1, %N][%steps], %two, %row : memref<3x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>":                      0,
		"vector.mask %two { vector.transfer_write %row, %m[%0, %N] {in_bounds = [true]} : vector<4xf32>, memref<3x4xf32> } : vector<4xi1>": 2,
	} {
		checked := func(n int) string {
			return mustApply(t, strings.Replace(text, "ACCESS", strings.Replace(access, "N", fmt.Sprint(n), 1), 1), lower.CheckBounds).String()
		}
		mustRun(t, checked(last), interpreted)
		_, err := run(t, checked(last+1), interpreted)
		assert.ErrorContains(t, err, "a lane of a vector is out of bounds", access)
	}
}

func TestOnlyUnrollingLimitsAContraction(t *testing.T) {
	text := function("%v: vector<16x16xf32>, %b: vector<32x16x1024xf32>, %a: T", "vector<16x32x1024xf32>",
		`%r = vector.contract {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [affine_map<(i, j, l, k) -> (i, k)>, `+
			"affine_map<(i, j, l, k) -> (j, k, l)>, affine_map<(i, j, l, k) -> (i, j, l)>]} %v, %b, %a : vector<16x16xf32>, vector<32x16x1024xf32> into T")
	_, err := apply(text, llvm.ConvertVector)
	require.ErrorContains(t, err, "in.mlir:2:6: error: 'vector.contract' op cannot be unrolled: it is over the limit of 4194304 products")
	assert.Equal(t, 1, strings.Count(mustApply(t, text, vectors.Lower).String(), "arith.mulf"))
}

// Each copy needs a buffer, and so does the vector that is kept over them: in a loop, or into another block.
func TestBuffersAreSharedWhenTheyAreFree(t *testing.T) {
	const text = `!m = memref<200x2xi32>
	func.func @main() {
	  %m = memref.alloca() : !m
	  %0 = arith.constant 0 : index
	  %1 = arith.constant 1 : index
	  %3 = arith.constant 3 : index
	  %200 = arith.constant 200 : index
	  scf.for %i = %0 to %200 step %1 {
	    %x = arith.index_cast %i : index to i32
	    %row = vector.broadcast %x : i32 to vector<2xi32>
	    vector.store %row, %m[%i, %0] : !m, vector<2xi32>
	  }
	  %kept = vector.load %m[%0, %0] : !m, vector<40x2xi32>
	  BETWEEN
	  scf.for %i = %0 to %3 step %1 {
	    vector.print %kept : vector<40x2xi32>
	    %a = vector.load %m[%3, %0] : !m, vector<40x2xi32>
	    vector.store %a, %m[%i, %0] : !m, vector<40x2xi32>
	    %b = vector.load %m[%1, %0] : !m, vector<60x2xi32>
	    vector.store %b, %m[%3, %0] : !m, vector<60x2xi32>
	    %c = vector.load %m[%0, %0] : !m, vector<50x2xi32>
	    vector.print %c : vector<50x2xi32>
	  }
	  return
	}`
	for _, between := range []string{"", "cf.br ^next\n^next:"} {
		text := strings.Replace(text, "BETWEEN", between, 1)
		rows := mustApply(t, text, vectors.Lower).String()
		assert.Equal(t, 3, strings.Count(rows, "memref.alloca"))
		assert.Equal(t, mustRun(t, text, interpreted), mustRun(t, rows, interpreted))
	}
}
