package ir_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

func ExampleParse() {
	module, err := ir.Parse(ir.NewSource("f.mlir", `
		func.func @f(%x: i32) -> i32 {
			%two = arith.constant 2 : i32
			%y = arith.muli %x, %two : i32
			return %y : i32
		}`), ir.NewRegistry(fn.Dialect, arith.Dialect))
	if err != nil {
		panic(err)
	}
	module.WalkAll(func(op *ir.Op) {
		if product, ok := ir.Is[arith.MulIOp](op); ok {
			factor, _ := product.RHS().IntConstant()
			fmt.Println(op.Loc(), "multiplies by", factor.Signed())
		}
	})
	// Output: f.mlir:4:9 multiplies by 2
}

// A front end gives the builder places in its own source, and errors point there.
func ExampleBuilder() {
	source := ir.NewSource("rule", "price + count")
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	fn.Define(b, "rule", []ir.Type{ir.F64, ir.I64}, []ir.Type{ir.F64}, func(args []*ir.Value) []*ir.Value {
		b.Loc = source.At(1, 7)
		return []*ir.Value{arith.AddF(b, args[0], args[1])}
	})
	fmt.Println(ir.Verify(module.Op))
	// Output:
	// rule:1:7: error: 'arith.addf' op operand #1 must be floating-point-like, but got 'i64'
	// price + count
	//       ^
}
