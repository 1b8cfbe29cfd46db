package llvm

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// ArithRules returns the rules that lower the arith dialect.
func ArithRules() []rewrite.Rule {
	rules := []rewrite.Rule{
		becomes(arith.ConstantDef, ConstantDef),
		becomes(arith.SelectDef, SelectDef),
		rewrite.NewRule(lowerIndexCast),
	}
	return appendTwinRules(rules, arithmeticOps, castOps)
}

// MathRules returns the rules that lower the math dialect.
func MathRules() []rewrite.Rule { return appendTwinRules(nil, intrinsicOps) }

func appendTwinRules(rules []rewrite.Rule, tables ...[]twin) []rewrite.Rule {
	for _, table := range tables {
		for _, t := range table {
			rules = append(rules, becomes(t.source, t.def))
		}
	}
	return rules
}

// becomes returns the rule for an op that differs from its lowered form only in name.
// Each of its attributes has the same position in both.
func becomes(source, target *ir.OpDef) rewrite.Rule {
	count := len(source.Attrs)
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error {
		var attrs [2]ir.Attribute
		for i := range count {
			attrs[i] = convertAttr(op.AttrAt(i), &target.Attrs[i])
		}
		if err := c.Become(op, target); err != nil {
			return err
		}
		for i, a := range attrs[:count] {
			if a != nil {
				op.SetAttrAt(i, a)
			}
		}
		return nil
	})
}

// convertAttr returns a as the target declares it, or nil for a set with no flags.
func convertAttr(a ir.Attribute, target *ir.AttrDef) ir.Attribute {
	if target.Enum == nil || !target.Enum.Flags {
		return a
	}
	flags := a.(ir.EnumAttr).Value
	switch {
	case flags == 0:
		return nil
	case target.Enum == fastMathFlags:
		// Reassociation is the first flag in arith, and the last here.
		flags = flags>>1 | flags&uint32(arith.Reassociate)*uint32(Reassociate)
	}
	return target.Enum.Attr(flags)
}

func lowerIndexCast(c *rewrite.Converter, op arith.IndexCastOp) error {
	switch from, to := ir.IntegerWidth(op.In().Type()), ir.IntegerWidth(op.Result().Type()); {
	case from < to:
		return c.Become(op.Op, SExtDef)
	case from > to:
		return c.Become(op.Op, TruncDef)
	}
	return c.Replace(op.Op, op.In())
}
