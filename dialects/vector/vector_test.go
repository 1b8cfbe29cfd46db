package vector_test

import (
	"context"
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
)

//go:embed testdata/ops.mlir
var everyOp string

func load(text string) (ir.ModuleOp, error) {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

// after returns a module once some passes have run on each of its functions.
func after(t *testing.T, text string, steps ...*passes.Pass) ir.ModuleOp {
	t.Helper()
	module, err := load(text)
	require.NoError(t, err)
	for _, pass := range steps {
		for op := range module.Body().Ops() {
			if _, ok := op.Typed().(ir.Function); ok && op.Regions()[0].Entry() != nil {
				require.NoError(t, pass.New()(op))
			}
		}
		require.NoError(t, ir.Verify(module.Op))
	}
	return module
}

func simplifying() []*passes.Pass {
	return []*passes.Pass{scalar.SCCP, scalar.Canonicalize(), scalar.CSE, loops.Hoist, scalar.DeadCode, scalar.Canonicalize()}
}

// interpret returns what a module's main prints.
func interpret(module ir.ModuleOp) (string, error) {
	var output strings.Builder
	var host ksc.Host
	host.Output = &output
	_, err := interp.New(host.Options(), module).Call(context.Background(), "main")
	return output.String(), err
}

func TestTextIsMLIRs(t *testing.T) {
	for def := range vector.Dialect.All() {
		assert.Regexp(t, def.FullName()+`\s`, everyOp)
	}
	module := after(t, everyOp)
	var generic strings.Builder
	require.NoError(t, ir.Print(&generic, module.Op, ir.PrintOptions{Generic: true}))
	assert.Equal(t, module.String(), after(t, generic.String()).String())
	assert.Equal(t, strings.TrimSpace(testenv.Run(t, everyOp, "mlir-opt-22")), module.String())
	assert.Equal(t, strings.TrimSpace(testenv.Run(t, everyOp, "mlir-opt-22", "--mlir-print-op-generic")), strings.TrimSpace(generic.String()))
}

// inFunction returns a function with some ops, and arguments of many types for them.
func inFunction(body string) string {
	return `!v = vector<2x4xf32>  !r = vector<4xf32>  !k = vector<4xi1>  !m = memref<8x8xf32>  !t = tensor<8xf32>
#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func private @use(!r)
func.func @f(%v: !v, %r: !r, %s: !r, %x: f32, %i: index, %k: !k, %m: !m, %t: !t, %at: vector<4xi32>, %wide: vector<[4]xf32>) {
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c4 = arith.constant 4 : index  %c5 = arith.constant 5 : index
  %all = vector.constant_mask [4] : !k  %none = vector.create_mask %c0 : !k
` + body + "\nreturn\n}"
}

func TestWrongOpsAreRefused(t *testing.T) {
	const slice = "extract_strided_slice %v {strides = [1], "
	for op, want := range map[string]string{
		"extract %v[2] : !r from !v":             "has 2 as index #0",
		"extract %v[0, 0, 0] : f32 from !v":      "position of 3 indices",
		"extract %v[0, 0] : vector<f32> from !v": "must give 'f32'",
		"insert %x, %v[0] : f32 into !v":         "must be given 'vector<4xf32>'",
		"from_elements %x, %x : !r":              "has 2 elements",
		"to_elements %v : vector<9999999xf32>":   "cannot have over",

		slice + "offsets = [1], sizes = [2]} : !v to !v":                                                  "2 elements from offset 1",
		slice + "offsets = [0], sizes = [1]} : !v to !r":                                                  "must give 'vector<1x4xf32>'",
		slice + "offsets = [0, 0], sizes = [1]} : !v to !r":                                               "as many offsets",
		"extract_strided_slice %wide {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to !r": "all of dimension 0",
		"insert_strided_slice %r, %v {offsets = [0, 0], strides = [2]} : !r into !v":                      "strides of 1",
		"insert_strided_slice %r, %v {offsets = [0, 9223372036854775807], strides = [1]} : !r into !v":    "from offset 9223372036854775807",

		"broadcast %r : !r to vector<4x2xf32>":                   "cannot stretch",
		"broadcast %wide : vector<[4]xf32> to !v":                "cannot stretch",
		"broadcast %t : !t to !r":                                "same element type",
		"shape_cast %v : !v to !r":                               "number of elements",
		"bitcast %r : !r to vector<4xi16>":                       "row of 64 bits from one of 128",
		"transpose %v, [0, 0] : !v to !v":                        "each of 2 dimensions once",
		"transpose %v, [1, 0] : !v to !v":                        "must give 'vector<4x2xf32>'",
		"shuffle %r, %r [8] : !r, !r":                            "cannot pick 8",
		"shuffle %r, %v [0] : !r, !v":                            "differ at most",
		"scalable.insert %r, %wide[2] : !r into vector<[4]xf32>": "multiple of 4",

		"constant_mask [0, 1] : vector<2x2xi1>": "only bounds of 0",
		"constant_mask [2] : vector<[4]xi1>":    "all of a scalable",
		"create_mask : vector<i1>":              "needs 1 bounds",

		"reduction <xor>, %r : !r into f32":                                  "cannot combine",
		"reduction <add>, %v : !v into f32":                                  "rank 2",
		"multi_reduction <add>, %v, %r [1] : !v to !r":                       "must give 'vector<2xf32>'",
		"scan <add>, %v, %r {inclusive = true, reduction_dim = -1} : !v, !r": "dimension -1",
		"scan <add>, %v, %r {inclusive = true, reduction_dim = 1} : !v, !r":  "shape [2]",
		"outerproduct %v, %r : !v, !r":                                       "rank 1",
		"contract #dot %r, %r, %r : !r, !r into !r":                          "indexing map #2",
		"contract #dot %r, %at, %x : !r, vector<4xi32> into f32":             "same element type",

		"transfer_read %m[%i], %x : !m, !r": "needs 2 indices",
		"transfer_read %t[%i], %x : !t, !v": "needs a permutation_map",
		"transfer_read %m[%i, %i], %x {permutation_map = affine_map<(i, j) -> (i, i)>} : !m, !v": "different dimensions",
		"transfer_read %m[%i, %i], %x {in_bounds = [true]} : !m, !v":                             "2 booleans",
		"transfer_write %r, %t[%i] {permutation_map = affine_map<(i) -> (0)>} : !r, !t":          "cannot broadcast",
		"load %m[%i, %i] : !m, vector<4xi32>":                                                    "same element type",
		"load %m[%i, %i] : !m, vector<1x2x4xf32>":                                                "at least the rank",
		"maskedstore %m[%i, %i], %k, %v : !m, !k, !v":                                            "same shape",
		"gather %t[%i][%at], %k, %r\n{alignment = 3} : !t, vector<4xi32>, !k, !r into !r":        ":8:1: error: 'vector.gather' op attribute 'alignment'",
		"scatter %t[%i][%at], %k, %r : !t, vector<4xi32>, !k, !r":                                "must give the tensor",
		"type_cast %m : !m to memref<vector<64xf32>>":                                            "must agree",

		"mask %k { arith.addf %r, %r : !r } : !k -> !r":                        "cannot mask 'arith.addf'",
		"mask %k { vector.transfer_read %m[%i, %i], %x : !m, !v } : !k -> !v":  "mask of type 'vector<2x4xi1>'",
		"mask %k { vector.reduction <add>, %r : !r into f32 } : !k":            "results of the types",
		"mask %k, %x { vector.reduction <add>, %r : !r into f32 } : !k -> f32": "cannot have a passthru",
	} {
		_, err := load(inFunction("vector." + op))
		assert.ErrorContains(t, err, want, op)
	}
}

// opsIn returns the text of the vector ops in a module, in order.
func opsIn(module ir.ModuleOp) string {
	var ops []string
	for line := range strings.Lines(module.String()) {
		if _, op, ok := strings.Cut(line, "vector."); ok {
			op, _, _ = strings.Cut(op, " : ")
			ops = append(ops, op)
		}
	}
	return strings.Join(ops, "; ")
}

// Each case defines %y. In what is left, %arg0 is %v, %arg1 is %r, and so on.
func TestSimplifications(t *testing.T) {
	for body, want := range map[string]string{
		"%a = vector.insert %r, %v[0] : !r into !v  %b = vector.insert %s, %a[1] : !r into !v  %y = vector.extract %b[%c0] : !r from !v":                                                             "",
		"%a = vector.insert %r, %v[0] : !r into !v  %y = vector.extract %a[%i] : !r from !v":                                                                                                         "insert %arg1, %arg0 [0]; extract %0[%arg4]",
		"%a = vector.broadcast %x : f32 to !v  %b = vector.shape_cast %a : !v to vector<4x2xf32>  %c = vector.transpose %b, [1, 0] : vector<4x2xf32> to !v  %y = vector.extract %c[%i] : !r from !v": "broadcast %arg3",
		"%a = vector.shuffle %r, %s [7, 6, 5, 4] : !r, !r  %b = vector.extract %a[1] : f32 from !r  %y = vector.insert %b, %r[%c1] : f32 into !r":                                                    "extract %arg2[2]; insert %0, %arg1 [1]",
		"%y = vector.shuffle %r, %s [4, -1, 6, 7] : !r, !r":                                                                                                                                                     "",
		"%e:4 = vector.to_elements %r : !r  %y = vector.from_elements %e#0, %e#1, %e#2, %e#3 : !r":                                                                                                              "",
		"%a = vector.step : vector<4xindex>  %b = arith.index_cast %a : vector<4xindex> to vector<4xi32>  %y = vector.bitcast %b : vector<4xi32> to !r":                                                         "",
		"%a = arith.constant dense<7> : vector<2xui32>  %b = vector.extract %a[1] : ui32 from vector<2xui32>  %c = vector.broadcast %b : ui32 to vector<4xui32>  %y = vector.bitcast %c : vector<4xui32> to !r": "extract %cst[1]; broadcast %0; bitcast %1",

		"%y = vector.maskedload %m[%i, %i], %all, %r : !m, !k, !r into !r":                                                           "load %arg6[%arg4, %arg4]",
		"vector.compressstore %m[%i, %i], %none, %r : !m, !k, !r  %y = vector.expandload %m[%i, %i], %none, %r : !m, !k, !r into !r": "",
		"%y = vector.transfer_read %t[%c4], %x, %all : !t, !r":                                                                       "transfer_read %arg7[%c4], %arg3 {in_bounds = [true]}",
		"%y = vector.transfer_read %t[%c5], %x : !t, !r":                                                                             "transfer_read %arg7[%c5], %arg3",
		"%a = vector.transfer_write %r, %t[%c1] : !r, !t  %y = vector.transfer_read %a[%c1], %x : !t, !r":                            "",
		"%a = vector.transfer_write %r, %t[%i] : !r, !t  %y = vector.transfer_read %a[%i], %x : !t, !r":                              "transfer_write %arg1, %arg7[%arg4]; transfer_read %0[%arg4], %arg3",
		"vector.transfer_write %r, %m[%i, %i] : !r, !m  %y = arith.negf %r : !r":                                                     "transfer_write %arg1, %arg6[%arg4, %arg4]",
		"%y = vector.mask %all { vector.transfer_read %t[%i], %x : !t, !r } : !k -> !r":                                              "transfer_read %arg7[%arg4], %arg3",
		"%a = vector.mask %k { vector.transfer_write %r, %t[%i] : !r, !t } : !k -> !t  %y = arith.negf %r : !r":                      "",

		// What is masked is neither merged with its like, nor taken out of its mask or its loop.
		`%a = vector.reduction <add>, %r : !r into f32
		 %b = scf.for %j = %c0 to %i step %c1 iter_args(%z = %x) -> f32 {
		   %c = vector.mask %k { vector.reduction <add>, %r : !r into f32 } : !k -> f32
		   scf.yield %c : f32
		 }
		 %y = vector.from_elements %a, %b, %a, %b : !r`: "reduction <add>, %arg1; mask %arg5 { vector.reduction <add>, %arg1; from_elements %0, %1, %0, %1",
	} {
		assert.Equal(t, want, opsIn(after(t, inFunction(body+"\nfunc.call @use(%y) : (!r) -> ()"), simplifying()...)), body)
	}
}
