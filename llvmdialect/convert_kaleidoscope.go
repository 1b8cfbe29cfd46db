package llvm

import (
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// kaleidoscopeRules returns the rules for what is left of that dialect once it has only numbers, branches and calls of the heap.
// A variable is only read and assigned, so it becomes its address with no cast.
func kaleidoscopeRules() []rewrite.Rule {
	return []rewrite.Rule{
		rewrite.NewRule(lowerVariable).Keeping(ir.IsA[kaleidoscope.VarType]).Local(),
		becomes(kaleidoscope.ReadDef, LoadDef),
		becomes(kaleidoscope.AssignDef, StoreDef),
		memRefRule(lowerAddressView), rewrite.NewRule(lowerText), rewrite.NewRule(lowerCode), rewrite.NewRule(lowerInvoke),
	}
}

// lowerVariable allocates at the function's entry, so that a variable in a loop takes its stack once.
func lowerVariable(c *rewrite.Converter, op kaleidoscope.VarOp) error {
	address, initial, variable := op.Result(), op.Initial(), op.Variable()
	c.After(op.Op)
	rest := op.Next()
	Store(&c.Builder, initial, address)
	first := c.Root().Regions()[0].Entry().First()
	if first != op.Op {
		op.MoveBefore(first)
	}
	c.Before(op.Op)
	op.SetOperand(0, word(&c.Builder, 1))
	op.Become(AllocaDef)
	AllocaOp(op).SetElemType(initial.Type())
	if address.SetType(Ptr); variable != nil {
		rest.Bind(variable, op.Loc(), address).Indirect = true
	}
	return nil
}

func lowerAddressView(c *rewrite.Converter, op kaleidoscope.ViewOp) error {
	address := pointerAt(&c.Builder, op.Address(), deepestSum)
	return c.Replace(op.Op, bundleOf(&c.Builder, op.Type(), address, address, op.Geometry(words(&c.Builder))))
}

const deepestSum = 2

// pointerAt turns an integer into a pointer, so that a global and a displacement can still be folded into an access.
func pointerAt(b *ir.Builder, address *ir.Value, depth int) *ir.Value {
	op := address.Op()
	if op != nil && op.Def() == ir.UnrealizedCastDef && len(op.Operands()) == 1 && op.Operand(0).Op() != nil {
		if source := op.Operand(0).Op(); source.Def() == ir.UnrealizedCastDef && len(source.Operands()) == 1 {
			op = source.Operand(0).Op()
		}
	}
	switch {
	case op == nil:
	case op.Def() == PtrToIntDef && op.Operand(0).Type() == Ptr:
		return op.Operand(0)
	case op.Def() == AddDef && depth > 0:
		if n, ok := op.Operand(1).IntConstant(); ok && n.FitsSigned(16) {
			return GEP(b, ir.I8, []int64{n.Signed()}, pointerAt(b, op.Operand(0), depth-1))
		}
	}
	return IntToPtr(b, Ptr, address)
}

func lowerText(c *rewrite.Converter, op kaleidoscope.TextOp) error {
	return c.Replace(op.Op, PtrToInt(&c.Builder, ir.I64, alignedString(c, op.Bytes(), wordSize)))
}

func lowerCode(c *rewrite.Converter, op kaleidoscope.CodeOp) error {
	return c.Replace(op.Op, PtrToInt(&c.Builder, ir.I64, ownAddressOf(&c.Builder, op.Function())))
}

func lowerInvoke(c *rewrite.Converter, op kaleidoscope.InvokeOp) error {
	op.SetOperand(0, IntToPtr(&c.Builder, Ptr, op.Address()))
	return lowerCallIndirect(c, fn.CallIndirectOp(op))
}
