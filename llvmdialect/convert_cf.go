package llvm

import (
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// CFRules returns the rules that lower the cf dialect.
func CFRules() []rewrite.Rule {
	return []rewrite.Rule{becomes(cf.BrDef, BrDef), branchRule(cf.CondBrDef, CondBrDef)}
}

// branchRule lowers a branch whose one attribute keeps its name.
func branchRule(source, target *ir.OpDef) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error {
		a := op.AttrAt(0)
		if err := c.Become(op, target); err != nil || a == nil {
			return err
		}
		op.SetAttr(source.Attrs[0].Name, a)
		return nil
	})
}
