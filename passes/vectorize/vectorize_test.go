package vectorize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/vectorize"
)

func TestAVariableThatTheLoopSetsIsUnknownInTheVectorLoop(t *testing.T) {
	module, err := ir.Parse(ir.NewSource("sum.mlir", `func.func @sum(%a: memref<?xi32>, %low: index, %high: index, %start: i32) -> i32 {
		%one = arith.constant 1 : index
		%sum = scf.for %i = %low to %high step %one iter_args(%s = %start) -> i32 {
			%x = memref.load %a[%i] : memref<?xi32>
			%next = arith.addi %s, %x : i32
			scf.yield %next : i32
		}
		return %sum : i32
	}`), ir.NewRegistry(arith.Dialect, fn.Dialect, memref.Dialect, scf.Dialect, vector.Dialect))
	require.NoError(t, err)
	function, sum := module.Body().First(), &ir.Variable{Name: "sum", Type: ir.I32}
	loop := function.Regions()[0].Entry().First().Next()
	body := loop.Regions()[0].Entry()
	loop.Bind(sum, loop.Loc(), loop.Operand(3))
	body.First().Bind(sum, loop.Loc(), body.Args()[1])

	require.NoError(t, vectorize.Loops(passes.SSE4, nil).New()(function))
	var latest *ir.Value
	var atLoads []*ir.Value
	function.Regions()[0].Walk(func(op *ir.Op) {
		for binding := range op.Bindings() {
			latest = binding.Value()
		}
		if op.Def() == vector.LoadDef || op.Def() == memref.LoadDef {
			atLoads = append(atLoads, latest)
		}
	})
	require.Len(t, atLoads, 2)
	assert.True(t, atLoads[0] == nil, "in the vector loop")
	assert.True(t, atLoads[1] == body.Args()[1], "in the scalar loop")
}
