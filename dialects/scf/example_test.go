package scf_test

import (
	"context"
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

func ExampleForWith() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	fn.Define(b, "sum", []ir.Type{ir.MemRefOf(ir.F64, ir.Dynamic)}, []ir.Type{ir.F64}, func(args []*ir.Value) []*ir.Value {
		first, step, zero := arith.IntConstant(b, ir.Index, 0), arith.IntConstant(b, ir.Index, 1), arith.FloatConstant(b, ir.F64, 0)
		return scf.ForWith(b, first, memref.Len(b, args[0]), step, []*ir.Value{zero}, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
			return []*ir.Value{arith.AddF(b, sum[0], memref.Load(b, args[0], i))}
		})
	})
	fmt.Print(module)
	// Output:
	// module {
	//   func.func @sum(%arg0: memref<?xf64>) -> f64 {
	//     %c0 = arith.constant 0 : index
	//     %c1 = arith.constant 1 : index
	//     %cst = arith.constant 0.000000e+00 : f64
	//     %c0_0 = arith.constant 0 : index
	//     %dim = memref.dim %arg0, %c0_0 : memref<?xf64>
	//     %0 = scf.for %arg1 = %c0 to %dim step %c1 iter_args(%arg2 = %cst) -> (f64) {
	//       %1 = memref.load %arg0[%arg1] : memref<?xf64>
	//       %2 = arith.addf %arg2, %1 : f64
	//       scf.yield %2 : f64
	//     }
	//     return %0 : f64
	//   }
	// }
}

func ExampleWhileDo() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	fn.Define(b, "gcd", []ir.Type{ir.I64, ir.I64}, []ir.Type{ir.I64}, func(args []*ir.Value) []*ir.Value {
		return scf.WhileDo(b, args,
			func(x []*ir.Value) *ir.Value {
				return arith.CmpI(b, arith.IntNE, x[1], arith.IntConstant(b, ir.I64, 0))
			},
			func(x []*ir.Value) []*ir.Value { return []*ir.Value{x[1], arith.RemUI(b, x[0], x[1])} },
		)[:1]
	})
	results, err := interp.New(interp.Options{}, module).Call(context.Background(), "gcd", ir.IntegerAttrOf(ir.I64, 84), ir.IntegerAttrOf(ir.I64, 30))
	fmt.Println(ir.AttrString(results[0]), err)
	// Output: 6 : i64 <nil>
}
