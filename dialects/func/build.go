package fn

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Define makes a public function. It calls body with b inside the function, and the
// function returns what body does.
func Define(b *ir.Builder, name string, inputs, results []ir.Type, body func(args []*ir.Value) []*ir.Value) FuncOp {
	op := Func(b, name, ir.FunctionOf(inputs, results))
	entry := op.AddEntry()
	b.Within(entry, func() { Return(b, body(slices.Clone(entry.Args()))...) })
	return op
}

// Declare makes a function that is defined elsewhere: in another module, in C or in Go.
func Declare(b *ir.Builder, name string, inputs, results []ir.Type) FuncOp {
	op := Func(b, name, ir.FunctionOf(inputs, results))
	op.SetSymVisibility("private")
	return op
}

// Call makes a call of the function, and returns its results.
func (op FuncOp) Call(b *ir.Builder, arguments ...*ir.Value) []*ir.Value {
	return slices.Clone(Call(b, op.Type().Results.Items(), op.SymName(), arguments...).Results())
}
