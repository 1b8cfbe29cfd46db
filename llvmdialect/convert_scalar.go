package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/index"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes/lower"
)

// arithRules returns the rules that lower the arith dialect.
func arithRules() []rewrite.Rule {
	// A later rule takes the place of an earlier one for the same op.
	return append(twinRules(arithTwins()),
		rewrite.RuleFor(arith.IndexCastDef, resizeBy(SExtDef)),
		rewrite.RuleFor(arith.IndexCastUIDef, resizeBy(ZExtDef)),
		rewrite.NewRule(lowerBitcast),
		rewrite.NewRule(lowerTruncF),
		rewrite.NewRule(lowerCarryingAdd),
		rewrite.RuleFor(arith.MulSIExtendedDef, lowerWideProduct),
		rewrite.RuleFor(arith.MulUIExtendedDef, lowerWideProduct),
		expands(arith.CeilDivSIDef, lower.RoundedDivision(arith.CeilDivSIDef)),
		expands(arith.CeilDivUIDef, lower.RoundedDivision(arith.CeilDivUIDef)),
		expands(arith.FloorDivSIDef, lower.RoundedDivision(arith.FloorDivSIDef)),
		expands(arith.ScalingExtFDef, lower.ScalingCast),
		expands(arith.ScalingTruncFDef, lower.ScalingCast),
	)
}

func arithTwins() []twin {
	return slices.Concat(arithmeticOps, castOps, []twin{
		{ConstantDef, arith.ConstantDef}, {SelectDef, arith.SelectDef},
		{SMaxDef, arith.MaxSIDef}, {UMaxDef, arith.MaxUIDef}, {SMinDef, arith.MinSIDef}, {UMinDef, arith.MinUIDef},
		{MaximumDef, arith.MaximumFDef}, {MinimumDef, arith.MinimumFDef}, {MaxNumDef, arith.MaxNumFDef}, {MinNumDef, arith.MinNumFDef},
	})
}

// indexRules returns the rules that lower the index dialect.
func indexRules() []rewrite.Rule {
	rules := []rewrite.Rule{
		rewrite.RuleFor(index.CastSDef, resizeBy(SExtDef)),
		rewrite.RuleFor(index.CastUDef, resizeBy(ZExtDef)),
		becomes(index.CmpDef, ICmpDef),
		becomes(index.BoolConstantDef, ConstantDef),
		rewrite.NewRule(func(c *rewrite.Converter, op index.ConstantOp) error {
			return c.Replace(op.Op, IntConstant(&c.Builder, ir.I64, op.Value()))
		}),
		rewrite.NewRule(func(c *rewrite.Converter, op index.SizeOfOp) error {
			return c.Replace(op.Op, IntConstant(&c.Builder, ir.I64, ir.IndexWidth))
		}),
	}
	twins := arithTwins()
	for def, meaning := range index.Binaries() {
		if expansion := lower.RoundedDivision(meaning); expansion != nil {
			rules = append(rules, expandsInto(twins, def, expansion))
		} else {
			rules = append(rules, becomes(def, twinOf(twins, meaning)))
		}
	}
	return rules
}

// ubRules returns the rules that lower the ub dialect.
func ubRules() []rewrite.Rule {
	return []rewrite.Rule{becomes(ub.PoisonDef, PoisonDef), becomes(ub.UnreachableDef, UnreachableDef)}
}

func twinRules(twins []twin) []rewrite.Rule {
	rules := make([]rewrite.Rule, len(twins))
	for i, t := range twins {
		rules[i] = becomes(t.source, t.def)
	}
	return rules
}

func twinOf(twins []twin, source *ir.OpDef) *ir.OpDef {
	return twins[slices.IndexFunc(twins, func(t twin) bool { return t.source == source })].def
}

// becomes returns the rule for an op that differs from its lowered form only in name.
func becomes(source, target *ir.OpDef) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error { return rename(c, op, target) }).Local()
}

// rename turns an op into another with the same operands. An attribute keeps its position, if the other has that.
func rename(c *rewrite.Converter, op *ir.Op, target *ir.OpDef) error {
	if op.HasOnlyDefaults() {
		return c.Become(op, target)
	}
	var attrs [2]ir.Attribute
	count := min(len(op.Def().Attrs), len(target.Attrs))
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
	if target == ConstantDef && !isScalar(op.Result().Type()) {
		return op.VerifyAlone() // LLVM has fewer kinds of constant.
	}
	return nil
}

// convertAttr returns a as the target declares it, or nil for a set with no flags.
func convertAttr(a ir.Attribute, target *ir.AttrDef) ir.Attribute {
	if elements, ok := a.(ir.ElementsAttr); ok {
		return convertElements(elements)
	} else if target.Enum == nil {
		return a
	}
	source, _ := a.(ir.EnumAttr)
	switch flags := source.Value; {
	case source.Enum == target.Enum:
		return a
	case flags == 0 && target.Enum.Flags:
		return nil
	case target.Enum == fastMathFlags:
		// Reassociation is the first flag in arith, and the last here.
		return target.Enum.Attr(flags>>1 | flags&uint32(arith.Reassociate)*uint32(Reassociate))
	}
	return target.Enum.Attr(source.Value)
}

// expands returns the rule for an op whose expansion has ops that the same conversion lowers.
func expands(source *ir.OpDef, expansion lower.Expansion) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error { return c.Replace(op, expansion(&c.Builder, op)) })
}

// expandsInto is expands for a conversion that may lack the rules for those ops, which it
// therefore renames at once. They must have no type that needs converting.
func expandsInto(twins []twin, source *ir.OpDef, expansion lower.Expansion) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error {
		var made []*ir.Op
		b := c.Builder
		b.OnCreate = func(part *ir.Op) { made = append(made, part) }
		result := expansion(&b, op)
		for _, part := range made {
			if err := rename(c, part, twinOf(twins, part.Def())); err != nil {
				return err
			}
		}
		return c.Replace(op, result)
	})
}

// resizeBy lowers a cast to or from index.
func resizeBy(extension *ir.OpDef) func(*rewrite.Converter, *ir.Op) error {
	return func(c *rewrite.Converter, op *ir.Op) error {
		from, to := ir.IntegerWidth(ir.ElementOf(c.SourceType(0))), ir.IntegerWidth(ir.ElementOf(op.Result().Type()))
		switch {
		case from == to:
			return c.Replace(op, op.Operand(0))
		case ir.IsMemRef(op.Result().Type()):
			return op.Errorf("cannot be lowered: the elements of the memrefs differ in size")
		case from < to:
			return c.Become(op, extension)
		}
		return c.Become(op, TruncDef)
	}
}

func lowerBitcast(c *rewrite.Converter, op arith.BitcastOp) error {
	if ir.IsMemRef(op.Result().Type()) {
		return c.Replace(op.Op, op.In())
	}
	return c.Become(op.Op, BitcastDef)
}

func lowerTruncF(c *rewrite.Converter, op arith.TruncFOp) error {
	if op.Roundingmode() != arith.ToNearestEven {
		return c.Replace(op.Op, lower.DirectedTruncation(&c.Builder, op.Op))
	}
	return c.Become(op.Op, FPTruncDef)
}

func lowerCarryingAdd(c *rewrite.Converter, op arith.AddUIExtendedOp) error {
	sum := arith.AddI(&c.Builder, op.LHS(), op.RHS())
	return c.Replace(op.Op, sum, arith.CmpI(&c.Builder, arith.IntULT, sum, op.LHS()))
}

func lowerWideProduct(c *rewrite.Converter, op *ir.Op) error {
	b, x, y := &c.Builder, op.Operand(0), op.Operand(1)
	return c.Replace(op, arith.MulI(b, x, y), lower.HighProduct(b, x, y, op.Def() == arith.MulSIExtendedDef))
}
