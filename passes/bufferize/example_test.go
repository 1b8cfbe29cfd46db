package bufferize_test

import (
	"fmt"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
)

var (
	toy = ir.Define(&ir.Dialect{Name: "toy", Ops: [][]*ir.OpDef{{{
		Name:     "sort",
		Operands: ir.Values(ir.AnyType, "array"),
		Results:  ir.Maybe(ir.AnyRankTensor, "sorted"),
		Format:   "$array attr-dict `:` functional-type(operands, results)",
	}}}})
	sortDef = toy.Bind("sort", func(op *ir.Op) ir.TypedOp { return sortOp{op} })
)

type sortOp struct{ *ir.Op }

func (sortOp) Declaration() *ir.OpDef { return sortDef }

// Destinations is all that an op needs if it takes memrefs as well as tensors.
func (op sortOp) Destinations() []ir.Use { return op.Operands() }

// An op of another dialect takes part. The first sort gets a copy, as the argument is the caller's; the second needs none.
func ExampleSteps() {
	module, err := ir.Parse(ir.NewSource("toy.mlir", `
		func.func @f(%a: tensor<8xi32>) -> tensor<8xi32> {
		  %b = toy.sort %a : (tensor<8xi32>) -> tensor<8xi32>
		  %c = toy.sort %b : (tensor<8xi32>) -> tensor<8xi32>
		  return %c : tensor<8xi32>
		}`), ir.NewRegistry(fn.Dialect, sortDef.Dialect()))
	if err == nil {
		err = passes.NewManager(passes.Options{}, bufferize.Steps(true)...).Run(passes.UnitOf(module))
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(module)
	// Output:
	// module {
	//   func.func @f(%arg0: memref<8xi32>) -> memref<8xi32> {
	//     %alloc = memref.alloc() {alignment = 64 : i64, ksc.checked} : memref<8xi32>
	//     memref.copy %arg0, %alloc : memref<8xi32> to memref<8xi32>
	//     toy.sort %alloc : (memref<8xi32>) -> ()
	//     toy.sort %alloc : (memref<8xi32>) -> ()
	//     return %alloc : memref<8xi32>
	//   }
	// }
}
