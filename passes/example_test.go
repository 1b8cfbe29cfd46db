package passes_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

func ExampleManager() {
	module, err := ir.Parse(ir.NewSource("f.mlir", `
		func.func @f(%x: i32) -> i32 {
			%zero = arith.constant 0 : i32
			%y = arith.addi %x, %zero : i32
			return %y : i32
		}`), ir.NewRegistry(fn.Dialect, arith.Dialect))
	if err != nil {
		panic(err)
	}
	count := &passes.Pass{Name: "count", Summary: "print the size of each function", New: func() passes.Runner {
		return func(function *ir.Op) error {
			ops := 0
			function.Regions()[0].Walk(func(*ir.Op) { ops++ })
			fmt.Println(function.SymbolName(), ops)
			return nil
		}
	}}
	manager := passes.NewManager(passes.Options{VerifyEach: true}, passes.Throughout{count, scalar.Canonicalize(), count})
	if err := manager.Run(passes.UnitOf(module)); err != nil {
		panic(err)
	}
	// Output:
	// f 3
	// f 1
}
