package arith_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

func Example() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	fn.Define(b, "isEven", []ir.Type{ir.I32}, []ir.Type{ir.I1}, func(args []*ir.Value) []*ir.Value {
		bit := arith.AndI(b, args[0], arith.IntConstant(b, ir.I32, 1))
		return []*ir.Value{arith.CmpI(b, arith.IntEQ, bit, arith.IntConstant(b, ir.I32, 0))}
	})
	fmt.Print(module)
	// Output:
	// module {
	//   func.func @isEven(%arg0: i32) -> i1 {
	//     %c1_i32 = arith.constant 1 : i32
	//     %0 = arith.andi %arg0, %c1_i32 : i32
	//     %c0_i32 = arith.constant 0 : i32
	//     %1 = arith.cmpi eq, %0, %c0_i32 : i32
	//     return %1 : i1
	//   }
	// }
}
