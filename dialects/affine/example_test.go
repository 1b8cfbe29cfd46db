package affine_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

func ExampleForEach() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	array := ir.MemRefOf(ir.F32, ir.Dynamic)
	fn.Define(b, "copy", []ir.Type{ir.Index, array, array}, nil, func(args []*ir.Value) []*ir.Value {
		affine.ForEach(b, arith.IntConstant(b, ir.Index, 0), args[0], 1, func(i *ir.Value) {
			affine.StoreAt(b, affine.LoadAt(b, args[1], i), args[2], i)
		})
		return nil
	})
	fmt.Print(module)
	// Output:
	// #map = affine_map<(d0) -> (d0)>
	// module {
	//   func.func @copy(%arg0: index, %arg1: memref<?xf32>, %arg2: memref<?xf32>) {
	//     %c0 = arith.constant 0 : index
	//     affine.for %arg3 = #map(%c0) to #map(%arg0) {
	//       %0 = affine.load %arg1[%arg3] : memref<?xf32>
	//       affine.store %0, %arg2[%arg3] : memref<?xf32>
	//     }
	//     return
	//   }
	// }
}
