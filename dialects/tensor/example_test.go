package tensor_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// The builders work out each type from sizes that are static or not.
func Example() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	matrix, row := ir.TensorOf(ir.F32, ir.Dynamic, 4), ir.TensorOf(ir.F32, ir.Dynamic)
	fn.Define(b, "padded_column", []ir.Type{matrix}, []ir.Type{row}, func(args []*ir.Value) []*ir.Value {
		one, two := []memref.Extent{memref.Known(1)}, []memref.Extent{memref.Known(2)}
		column := tensor.ExtractSlice(b, args[0], memref.Box(nil, []memref.Extent{tensor.Size(b, args[0], 0), memref.Known(1)}), nil)
		return []*ir.Value{tensor.PadWith(b, tensor.Collapse(b, column, 2), one, two, arith.FloatConstant(b, ir.F32, 0))}
	})
	fmt.Println(module)
	// Output:
	// module {
	//   func.func @padded_column(%arg0: tensor<?x4xf32>) -> tensor<?xf32> {
	//     %c0 = arith.constant 0 : index
	//     %dim = tensor.dim %arg0, %c0 : tensor<?x4xf32>
	//     %extracted_slice = tensor.extract_slice %arg0[0, 0] [%dim, 1] [1, 1] : tensor<?x4xf32> to tensor<?x1xf32>
	//     %collapsed = tensor.collapse_shape %extracted_slice [[0, 1]] : tensor<?x1xf32> into tensor<?xf32>
	//     %cst = arith.constant 0.000000e+00 : f32
	//     %padded = tensor.pad %collapsed low[1] high[2] {
	//     ^bb0(%arg1: index):
	//       tensor.yield %cst : f32
	//     } : tensor<?xf32> to tensor<?xf32>
	//     return %padded : tensor<?xf32>
	//   }
	// }
}
