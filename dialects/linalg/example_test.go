package linalg_test

import (
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// A layer of a neural network: max(x * w + bias, 0).
func Example() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	matrix, row := ir.TensorOf(ir.F32, 8, 8), ir.TensorOf(ir.F32, 8)
	fn.Define(b, "layer", []ir.Type{matrix, matrix, row}, []ir.Type{matrix}, func(args []*ir.Value) []*ir.Value {
		zero := arith.FloatConstant(b, ir.F32, 0)
		sums := linalg.Matmul(b, args[0], args[1], linalg.Broadcast(b, args[2], tensor.Empty(b, matrix), 0))
		return []*ir.Value{linalg.Map(b, []*ir.Value{sums}, sums, func(x []*ir.Value) *ir.Value { return arith.MaximumF(b, x[0], zero) })}
	})
	module.WalkAll(func(op *ir.Op) {
		if structured, ok := linalg.AsStructured(op); ok {
			fmt.Println(op.Name(), structured.LoopSizes(), ir.AttrString(structured.IndexingMaps()[0]))
		}
	})
	fmt.Println(ir.Verify(module.Op))
	// Output:
	// linalg.broadcast [8 8] affine_map<(d0, d1) -> (d1)>
	// linalg.matmul [8 8 8] affine_map<(d0, d1, d2) -> (d0, d2)>
	// linalg.map [8 8] affine_map<(d0, d1) -> (d0, d1)>
	// <nil>
}

func ExampleEinsum() {
	for _, notation := range []string{"mk,kn->mn", "w,W->w"} {
		maps := linalg.Einsum(notation)
		fmt.Printf("%s %v\n", ir.AttrString(maps[0]), linalg.IteratorsOf(maps))
	}
	// Output:
	// affine_map<(d0, d1, d2) -> (d0, d2)> [parallel parallel reduction]
	// affine_map<(d0, d1) -> (d0 + d1)> [parallel reduction]
}
