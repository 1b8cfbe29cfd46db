package rewrite_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

func ExampleDriver() {
	module, err := ir.Parse(ir.NewSource("f.mlir", `
		func.func @f(%x: i32) -> i32 {
			%y = arith.addi %x, %x : i32
			return %y : i32
		}`), ir.NewRegistry(fn.Dialect, arith.Dialect))
	if err != nil {
		panic(err)
	}
	double := rewrite.NewPattern("double", func(r *rewrite.Rewriter, op arith.AddIOp) rewrite.Result {
		if op.LHS() != op.RHS() {
			return rewrite.Decline("the operands differ")
		}
		one := arith.IntConstant(&r.Builder, op.LHS().Type(), 1)
		return r.Replace(op.Op, arith.ShLI(&r.Builder, op.LHS(), one))
	})
	driver := rewrite.Driver{Patterns: []rewrite.Pattern{double}}
	if err := driver.Run(module.Body().First().Regions()[0]); err != nil {
		panic(err)
	}
	fmt.Print(module)
	// Output:
	// module {
	//   func.func @f(%arg0: i32) -> i32 {
	//     %c1_i32 = arith.constant 1 : i32
	//     %0 = arith.shli %arg0, %c1_i32 : i32
	//     return %0 : i32
	//   }
	// }
}

func ExampleConverter() {
	module, err := ir.Parse(ir.NewSource("f.mlir", `
		func.func @f(%x: i32) -> i32 {
			%y = arith.addi %x, %x : i32
			return %y : i32
		}`), ir.NewRegistry(fn.Dialect, arith.Dialect))
	if err != nil {
		panic(err)
	}
	toFloat := func(t ir.Type) ir.Type {
		if t == ir.I32 {
			return ir.F64
		}
		return t
	}
	converter := rewrite.NewConverter(toFloat, rewrite.NewRule(func(c *rewrite.Converter, op arith.AddIOp) error {
		return c.Become(op.Op, arith.AddFDef)
	}))
	if err := converter.RunAndRetype(module.Body().First()); err != nil {
		panic(err)
	}
	fmt.Print(module)
	// Output:
	// module {
	//   func.func @f(%arg0: f64) -> f64 {
	//     %0 = arith.addf %arg0, %arg0 : f64
	//     return %0 : f64
	//   }
	// }
}
