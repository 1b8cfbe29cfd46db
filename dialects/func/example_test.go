package fn_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

func ExampleDefine() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	double := []ir.Type{ir.F64}
	sin := fn.Declare(b, "sin", double, double)
	fn.Define(b, "sinc", double, double, func(args []*ir.Value) []*ir.Value {
		return []*ir.Value{arith.DivF(b, sin.Call(b, args[0])[0], args[0])}
	})
	fmt.Print(module)
	// Output:
	// module {
	//   func.func private @sin(f64) -> f64
	//   func.func @sinc(%arg0: f64) -> f64 {
	//     %0 = call @sin(%arg0) : (f64) -> f64
	//     %1 = arith.divf %0, %arg0 : f64
	//     return %1 : f64
	//   }
	// }
}
