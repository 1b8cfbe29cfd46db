package memref_test

import (
	"fmt"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

func ExampleDefineConstant() {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	table := memref.DefineConstant(b, "primes", ir.DenseOfBytes(ir.TensorOf(ir.I8, 4), "\x02\x03\x05\x07"))
	fn.Define(b, "prime", []ir.Type{ir.Index}, []ir.Type{ir.I8}, func(args []*ir.Value) []*ir.Value {
		return []*ir.Value{memref.Load(b, memref.GetGlobal(b, table.Type(), table.SymName()), args[0])}
	})
	fmt.Print(module)
	// Output:
	// module {
	//   memref.global "private" constant @primes : memref<4xi8> = dense<[2, 3, 5, 7]>
	//   func.func @prime(%arg0: index) -> i8 {
	//     %0 = memref.get_global @primes : memref<4xi8>
	//     %1 = memref.load %0[%arg0] : memref<4xi8>
	//     return %1 : i8
	//   }
	// }
}
