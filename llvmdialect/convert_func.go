package llvm

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// FuncRules returns the rules that lower the func dialect.
func FuncRules() []rewrite.Rule {
	return []rewrite.Rule{rewrite.NewRule(lowerFunc), rewrite.NewRule(lowerCall), becomes(fn.ReturnDef, ReturnDef)}
}

// functionAttrCount is the number of attributes, at the front, that func.func and llvm.func share.
const functionAttrCount = 6

func lowerFunc(c *rewrite.Converter, op fn.FuncOp) error {
	t, err := convertSignature(c, op)
	if err != nil {
		return err
	}
	// The rules for branches convert the arguments of the blocks that they lead to.
	for block := range op.Body().Blocks() {
		if !block.HasPredecessors() {
			if err := c.ConvertArgs(op.Op, block); err != nil {
				return err
			}
		}
	}
	var shared [functionAttrCount]ir.Attribute
	for i := range shared {
		shared[i] = op.AttrAt(i)
	}
	op.Become(FuncDef)
	lowered := FuncOp(op)
	for i, a := range shared {
		lowered.SetAttrAt(i, a)
	}
	lowered.SetFunctionType(t)
	if lowered.Body().Entry() != nil && lowered.SymVisibility() == "private" {
		lowered.SetLinkage(Internal)
	}
	if err := adopt(op.Op, requestedLinkage, linkage); err != nil {
		return err
	}
	return adoptConvention(op.Op)
}

func convertSignature(c *rewrite.Converter, op fn.FuncOp) (t FuncType, err error) {
	source := op.Type()
	if source.Results.Len() > 1 {
		return t, severalResults(op.Op)
	}
	if t.Params, err = convertTypes(c, op.Op, source.Inputs); err != nil {
		return t, err
	}
	t.Results, err = convertTypes(c, op.Op, source.Results)
	return t, err
}

func convertTypes(c *rewrite.Converter, op *ir.Op, list ir.List[ir.Type]) (_ ir.List[ir.Type], err error) {
	if allScalar(list) {
		return list, nil
	}
	types := slices.Clone(list.Items())
	for i, t := range types {
		if types[i], err = c.Type(op, t); err != nil {
			return list, err
		}
	}
	return ir.ListOf(types...), nil
}

func severalResults(op *ir.Op) error {
	return op.Errorf("cannot be lowered: a function with several results is not supported")
}

func lowerCall(c *rewrite.Converter, op fn.CallOp) error {
	if len(op.Results()) > 1 {
		return severalResults(op.Op)
	}
	callee, noInline := op.AttrAt(0), op.NoInline()
	if err := c.Become(op.Op, CallDef); err != nil {
		return err
	}
	op.SetAttrAt(0, callee)
	CallOp(op).SetNoInline(noInline)
	return adoptConvention(op.Op)
}

func adoptConvention(op *ir.Op) error {
	if op.DiscardableAttrs() != tailCCAttrs() {
		return adopt(op, convention.Name, convention)
	}
	// Most calls may come this way, so it makes no new dictionary.
	op.SetDiscardableAttrs(ir.DictAttr{})
	op.SetAttr(convention.Name, tailCCAttr)
	return nil
}

// adopt turns a discardable attribute, if op has it, into the declared enum.
func adopt(op *ir.Op, name string, declared ir.AttrDef) error {
	a := op.DiscardableAttrs().Get(name)
	if a == nil {
		return nil
	}
	if value, _ := a.(ir.EnumAttr); value.Enum != declared.Enum {
		return op.Errorf("attribute '%s' must be a #%s", name, declared.Enum.Mnemonic)
	}
	op.SetDiscardableAttrs(op.DiscardableAttrs().With(name, nil))
	op.SetAttr(declared.Name, a)
	return nil
}
