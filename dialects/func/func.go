// Package fn is MLIR's func dialect, whose name Go reserves: functions, calls and returns.
// [Define] builds a whole function, and [Declare] names one that is defined elsewhere.
package fn

import (
	"slices"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

//go:generate go run ../../ir/opgen

// Dialect is the func dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "func", Ops: [][]*ir.OpDef{{
	{
		Name:    "func",
		Summary: "defines a function, or declares one if its body is empty",
		Attrs:   ir.FunctionAttrs(),
		Regions: []string{"body"},
		Traits:  ir.Isolated | ir.Symbol | ir.AffineScope | ir.AutomaticAllocationScope,

		DefaultDialect: "func",
	},
	{
		Name:     "call",
		Summary:  "calls a function by name",
		Attrs:    []ir.AttrDef{{Name: "callee", Kind: ir.SymbolKind}, ir.Flag("no_inline"), dictionaries("arg_attrs"), dictionaries("res_attrs")},
		Operands: ir.Many(ir.AnyType, "arguments"),
		Results:  ir.Many(ir.AnyType, "results"),
		Format:   "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)",
	},
	{
		Name:    "call_indirect",
		Summary: "calls a function that is a value",
		Attrs:   []ir.AttrDef{dictionaries("arg_attrs"), dictionaries("res_attrs")},
		Operands: []ir.ValueDef{
			{Name: "callee", Type: ir.Constraint{Summary: "function type", Accepts: ir.IsA[ir.FunctionType]}},
			{Name: "callee_operands", Count: ir.Variadic},
		},
		Results: ir.Many(ir.AnyType, "results"),
	},
	{
		Name:    "constant",
		Summary: "is a function as a value",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.SymbolKind}},
		Results: ir.Values(ir.AnyType, "result"),
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "attr-dict $value `:` type($result)",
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

// dictionaries declares the attributes of each argument or each result of a call.
func dictionaries(name string) ir.AttrDef {
	return ir.ArrayOf(name, "an array of dictionaries", ir.IsAttr[ir.DictAttr]).OrAbsent()
}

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

// IsOpaque implements [ir.Function]. It presumes the worst of a linkage that only
// the llvm dialect can read.
func (op FuncOp) IsOpaque() bool {
	return op.DiscardableAttrs().Get("llvm.linkage") != nil || ir.CopiesArguments(op.Op)
}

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

// Verify implements [ir.Verifier].
func (op CallIndirectOp) Verify() error {
	t := op.Callee().Type().(ir.FunctionType)
	if !slices.Equal(t.Inputs.Items(), ir.TypesOf(ir.ValuesOf(op.CalleeOperands()))) {
		return op.Errorf("failed to verify that callee input types match argument types")
	}
	if !slices.Equal(t.Results.Items(), ir.TypesOf(op.Results())) {
		return op.Errorf("failed to verify that callee result types match result types")
	}
	return nil
}

// Patterns implements [rewrite.Canonicalizer].
func (CallIndirectOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("known-callee", knownCallee)}
}

// A call of a constant is a direct call.
func knownCallee(r *rewrite.Rewriter, op CallIndirectOp) rewrite.Result {
	callee, ok := ir.DefinedBy[ConstantOp](op.Callee())
	if !ok {
		return rewrite.Decline("the callee is not constant")
	}
	call := Call(&r.Builder, ir.TypesOf(op.Results()), callee.Value(), ir.ValuesOf(op.CalleeOperands())...)
	for _, attr := range CallIndirectDef.Attrs {
		call.SetAttr(attr.Name, op.Attr(attr.Name))
	}
	call.SetDiscardableAttrs(op.DiscardableAttrs())
	return r.Replace(op.Op, call.Results()...)
}

// VerifySymbols implements [ir.SymbolUser].
func (op ConstantOp) VerifySymbols(symbols ir.SymbolTable) error {
	function, ok := ir.Is[FuncOp](symbols[op.Value()])
	if !ok {
		return op.Errorf("reference to undefined function %s", ir.AttrString(op.AttrAt(0)))
	}
	if function.FunctionType() != op.Result().Type() {
		return op.Errorf("reference to function with mismatched type")
	}
	return nil
}
