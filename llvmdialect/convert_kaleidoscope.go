package llvm

import (
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// variableRules returns the rules that lower the kaleidoscope dialect. A variable has no users but
// these, so it becomes its address with no cast.
func variableRules() []rewrite.Rule {
	return []rewrite.Rule{
		rewrite.NewRule(lowerVariable).Keeping(ir.IsA[kaleidoscope.VarType]).Local(),
		becomes(kaleidoscope.ReadDef, LoadDef),
		becomes(kaleidoscope.AssignDef, StoreDef),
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
