package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes/lower"
)

// LibmPrefix starts the name of a callee that is the C library's function of the rest of
// that name, even if the program defines one too.
const LibmPrefix = "ksc.libm."

// The classes of float that llvm.intr.is.fpclass tells apart, each for both signs.
const (
	nanClasses       = 1<<0 | 1<<1
	infiniteClasses  = 1<<2 | 1<<9
	normalClasses    = 1<<3 | 1<<8
	subnormalClasses = 1<<4 | 1<<7
	zeroClasses      = 1<<5 | 1<<6
)

// mathRules returns the rules that lower the ops of the math dialect that need no function.
// The formulas are MLIR's, so that results have the same bits.
func mathRules() []rewrite.Rule {
	own := append(slices.Clip(intrinsicOps), twin{FMADef, math.FmaDef}, twin{CtPopDef, math.CtPopDef})
	twins := append(arithTwins(), own...)
	formula := func(source *ir.OpDef, build func(b *ir.Builder, x, one *ir.Value) *ir.Value) rewrite.Rule {
		return expandsInto(twins, source, keepingFastMath(func(b *ir.Builder, op *ir.Op) *ir.Value {
			return build(b, op.Operand(0), arith.FloatConstant(b, op.Result().Type(), 1))
		}))
	}
	never := ir.BoolAttrOf(false) // No input gives poison.
	classes := func(set int64) ir.Attribute { return ir.IntegerAttrOf(ir.I32, set) }
	return append(twinRules(own),
		becomesWith(math.AbsIDef, AbsDef, never),
		becomesWith(math.CountLeadingZerosDef, CtlzDef, never),
		becomesWith(math.CountTrailingZerosDef, CttzDef, never),
		becomesWith(math.IsNaNDef, IsFPClassDef, classes(nanClasses)),
		becomesWith(math.IsInfDef, IsFPClassDef, classes(infiniteClasses)),
		becomesWith(math.IsNormalDef, IsFPClassDef, classes(normalClasses)),
		becomesWith(math.IsFiniteDef, IsFPClassDef, classes(normalClasses|subnormalClasses|zeroClasses)),
		formula(math.ExpM1Def, func(b *ir.Builder, x, one *ir.Value) *ir.Value { return arith.SubF(b, math.Exp(b, x), one) }),
		formula(math.Log1pDef, func(b *ir.Builder, x, one *ir.Value) *ir.Value { return math.Log(b, arith.AddF(b, one, x)) }),
		formula(math.RsqrtDef, func(b *ir.Builder, x, one *ir.Value) *ir.Value { return arith.DivF(b, one, math.Sqrt(b, x)) }),
		expandsInto(twins, math.ClampFDef, keepingFastMath(func(b *ir.Builder, op *ir.Op) *ir.Value {
			clamp := math.ClampFOp{Op: op}
			return arith.MaximumF(b, arith.MinimumF(b, clamp.Value(), clamp.Max()), clamp.Min())
		})),
		rewrite.NewRule(lowerSincos),
		rewrite.NewRule(lowerFPowI),
	)
}

// mathCallRules lower the rest of the math dialect. They make ops of arith and func, and
// come after [mathRules], whose rule for fpowi they replace.
func mathCallRules(libmPrefix string) []rewrite.Rule {
	rules := []rewrite.Rule{rewrite.RuleFor(math.IPowIDef, lower.CallPower), rewrite.RuleFor(math.FPowIDef, lower.CallPower)}
	for _, def := range []*ir.OpDef{math.AsinhDef, math.AcoshDef, math.AtanhDef, math.CbrtDef, math.ErfDef, math.ErfcDef} {
		rules = append(rules, rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error { return lower.CallLibm(c, op, libmPrefix) }))
	}
	return rules
}

// becomesWith returns the rule for an op whose lowered form has one fixed attribute.
func becomesWith(source, target *ir.OpDef, a ir.Attribute) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error {
		if err := c.Become(op, target); err != nil {
			return err
		}
		op.SetAttrAt(0, a)
		return nil
	})
}

// keepingFastMath gives an op's flags to the ops of its expansion.
func keepingFastMath(expansion lower.Expansion) lower.Expansion {
	return func(b *ir.Builder, op *ir.Op) *ir.Value {
		flags, before := op.AttrAt(0), op.Prev()
		result := expansion(b, op)
		for part := op.Prev(); part != before; part = part.Prev() {
			if !part.Has(ir.ConstantLike) {
				part.SetAttrAt(0, flags)
			}
		}
		return result
	}
}

func lowerSincos(c *rewrite.Converter, op math.SincosOp) error {
	sin, cos := math.Sin(&c.Builder, op.Operand(0)), math.Cos(&c.Builder, op.Operand(0))
	sin.Op().SetAttrAt(0, op.AttrAt(0))
	cos.Op().SetAttrAt(0, op.AttrAt(0))
	return c.Replace(op.Op, sin, cos)
}

func lowerFPowI(c *rewrite.Converter, op math.FPowIOp) error {
	if !ir.IsA[ir.IntegerType](op.RHS().Type()) {
		return op.Errorf("cannot be lowered: the exponent of llvm.intr.powi is one integer")
	}
	return rename(c, op.Op, PowIDef)
}
