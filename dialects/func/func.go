// Package fn is MLIR's func dialect, whose name Go reserves: functions, calls and returns.
package fn

import (
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the func dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "func", Ops: [][]*ir.OpDef{{
	{
		Name:    "func",
		Summary: "defines a function, or declares one if its body is empty",
		Attrs:   ir.FunctionAttrs(),
		Regions: []string{"body"},
		Traits:  ir.Isolated | ir.Symbol,

		DefaultDialect: "func",
	},
	{
		Name:     "call",
		Summary:  "calls a function by name",
		Attrs:    []ir.AttrDef{{Name: "callee", Kind: ir.SymbolKind}, ir.Flag("no_inline")},
		Operands: ir.Many(ir.AnyType, "arguments"),
		Results:  ir.Many(ir.AnyType, "results"),
		Format:   "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)",
	},
	{
		Name:     "return",
		Summary:  "leaves a function",
		Operands: ir.Many(ir.AnyType, "operands"),
		Traits:   ir.Terminator | ir.Returns | ir.Pure,
		Parents:  []string{"func.func"},
		Format:   "attr-dict ($operands^ `:` type($operands))?",
	},
}}})

// Type returns the function's type.
func (op FuncOp) Type() ir.FunctionType {
	t, _ := op.FunctionType().(ir.FunctionType)
	return t
}

// Signature implements [ir.Function].
func (op FuncOp) Signature() (inputs, results []ir.Type) {
	return op.Type().Inputs.Items(), op.Type().Results.Items()
}

// JumpDef implements [ir.Function].
func (FuncOp) JumpDef() *ir.OpDef { return cf.BrDef }

// IsReplaceable implements [ir.Function]. It presumes the worst of a linkage that only
// the llvm dialect can read.
func (op FuncOp) IsReplaceable() bool { return op.DiscardableAttrs().Get("llvm.linkage") != nil }

// AddEntry gives a function its first block, with an argument for each input.
func (op FuncOp) AddEntry() *ir.Block { return op.Body().AddBlock(op.Type().Inputs.Items()...) }

// Verify implements [ir.Verifier].
func (op FuncOp) Verify() error {
	if !ir.IsA[ir.FunctionType](op.FunctionType()) {
		return op.Errorf("attribute 'function_type' must be a function type")
	}
	if visibility := op.SymVisibility(); op.Body().Entry() == nil && (visibility == "" || visibility == "public") {
		return op.Errorf("symbol declaration cannot have public visibility")
	}
	return nil
}
