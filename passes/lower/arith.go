package lower

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// ExpandArith writes rounded divisions, minima, maxima and scaling casts with plainer ops of arith.
var ExpandArith = rulePass("arith-expand", "expand the arith ops that a target may lack", []*ir.Dialect{arith.Dialect}, func() []rewrite.Rule {
	var rules []rewrite.Rule
	add := func(def *ir.OpDef, expand Expansion) {
		rules = append(rules, rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error {
			return c.Replace(op, expand(&c.Builder, op))
		}))
	}
	for _, def := range []*ir.OpDef{arith.CeilDivSIDef, arith.CeilDivUIDef, arith.FloorDivSIDef} {
		rules = append(rules, rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error {
			if shaped, ok := op.Result().Type().(ir.Shaped); ok && !ir.HasStaticShape(shaped) {
				return nil // The expansion needs constants of this type.
			}
			return c.Replace(op, RoundedDivision(def)(&c.Builder, op))
		}))
	}
	add(arith.MaxSIDef, integerExtreme(arith.IntSGT))
	add(arith.MaxUIDef, integerExtreme(arith.IntUGT))
	add(arith.MinSIDef, integerExtreme(arith.IntSLT))
	add(arith.MinUIDef, integerExtreme(arith.IntULT))
	add(arith.MaximumFDef, strictExtreme(arith.FloatUGT, arith.AndI))
	add(arith.MinimumFDef, strictExtreme(arith.FloatULT, arith.OrI))
	add(arith.MaxNumFDef, lenientExtreme(arith.FloatOGT))
	add(arith.MinNumFDef, lenientExtreme(arith.FloatOLT))
	add(arith.ScalingExtFDef, ScalingCast)
	add(arith.ScalingTruncFDef, ScalingCast)
	return rules
})

// rulePass returns a pass that expands some ops and changes no type.
func rulePass(name, summary string, creates []*ir.Dialect, rules func() []rewrite.Rule) *passes.Pass {
	return &passes.Pass{Name: name, Summary: summary, Creates: creates, New: func() passes.Runner { return rewrite.NewConverter(nil, rules()...).Run }}
}

// Expansion builds an op's result from its operands with other ops.
type Expansion func(b *ir.Builder, op *ir.Op) *ir.Value

// RoundedDivision returns the expansion of an op that means what arith's ceildivsi,
// ceildivui or floordivsi does, and nil for any other meaning.
func RoundedDivision(meaning *ir.OpDef) Expansion {
	switch meaning {
	case arith.CeilDivSIDef:
		return func(b *ir.Builder, op *ir.Op) *ir.Value { return signedDivision(b, op, arith.IntSGE, 1) }
	case arith.FloorDivSIDef:
		return func(b *ir.Builder, op *ir.Op) *ir.Value { return signedDivision(b, op, arith.IntSLT, -1) }
	case arith.CeilDivUIDef:
		return func(b *ir.Builder, op *ir.Op) *ir.Value {
			q := arith.DivUI(b, op.Operand(0), op.Operand(1))
			return stepIf(b, isInexact(b, op, q), q, 1)
		}
	}
	return nil
}

// signedDivision steps from an inexact quotient if the true one has the given relation to zero.
func signedDivision(b *ir.Builder, op *ir.Op, sign arith.IntPredicate, step int64) *ir.Value {
	x, y := op.Operand(0), op.Operand(1)
	q := arith.DivSI(b, x, y)
	hasSign := arith.CmpI(b, sign, arith.XOrI(b, x, y), arith.IntConstant(b, x.Type(), 0))
	return stepIf(b, arith.AndI(b, isInexact(b, op, q), hasSign), q, step)
}

func isInexact(b *ir.Builder, division *ir.Op, q *ir.Value) *ir.Value {
	return arith.CmpI(b, arith.IntNE, arith.MulI(b, q, division.Operand(1)), division.Operand(0))
}

func stepIf(b *ir.Builder, condition, x *ir.Value, step int64) *ir.Value {
	return arith.Select(b, condition, arith.AddI(b, x, arith.IntConstant(b, x.Type(), step)), x)
}

func integerExtreme(wins arith.IntPredicate) Expansion {
	return func(b *ir.Builder, op *ir.Op) *ir.Value {
		x, y := op.Operand(0), op.Operand(1)
		return arith.Select(b, arith.CmpI(b, wins, x, y), x, y)
	}
}

// floatExtreme is x if it wins against y, and else y. If y is a NaN, it is otherwise.
func floatExtreme(b *ir.Builder, wins arith.FloatPredicate, x, y, otherwise *ir.Value) *ir.Value {
	winner := arith.Select(b, arith.CmpF(b, wins, x, y), x, y)
	return arith.Select(b, arith.CmpF(b, arith.FloatUNO, y, y), otherwise, winner)
}

func lenientExtreme(wins arith.FloatPredicate) Expansion {
	return func(b *ir.Builder, op *ir.Op) *ir.Value {
		return floatExtreme(b, wins, op.Operand(0), op.Operand(1), op.Operand(0))
	}
}

// strictExtreme merges the bits of equal operands, which can differ only in the sign of a zero.
func strictExtreme(wins arith.FloatPredicate, merge func(b *ir.Builder, x, y *ir.Value) *ir.Value) Expansion {
	return func(b *ir.Builder, op *ir.Op) *ir.Value {
		x, y := op.Operand(0), op.Operand(1)
		merged := arith.Bitcast(b, x.Type(), merge(b, bitsOf(b, x), bitsOf(b, y)))
		return arith.Select(b, arith.CmpF(b, arith.FloatOEQ, x, y), merged, floatExtreme(b, wins, x, y, y))
	}
}

func width(t ir.Type) int { return ir.BitWidth(ir.ElementOf(t)) }

// integersLike returns the shape of t with integers of a width.
func integersLike(t ir.Type, width int) ir.Type { return ir.WithElement(t, ir.IntegerType(width)) }

func bitsOf(b *ir.Builder, x *ir.Value) *ir.Value {
	return arith.Bitcast(b, integersLike(x.Type(), width(x.Type())), x)
}

// convertFloat makes the casts, if any, that take a float to another element type.
func convertFloat(b *ir.Builder, x *ir.Value, elem ir.Type) *ir.Value {
	switch t := ir.WithElement(x.Type(), elem); {
	case t == x.Type():
		return x
	case width(t) == width(x.Type()):
		return arith.TruncF(b, t, convertFloat(b, x, ir.F32))
	case width(t) < width(x.Type()):
		return arith.TruncF(b, t, x)
	default:
		return arith.ExtF(b, t, x)
	}
}

// ScalingCast is the [Expansion] of arith.scaling_extf and arith.scaling_truncf. Only the
// exponent of the scale counts.
func ScalingCast(b *ir.Builder, op *ir.Op) *ir.Value {
	x, t, exponent := op.Operand(0), op.Result().Type(), convertFloat(b, op.Operand(1), ir.F8E8M0FNU)
	if op.Def() == arith.ScalingExtFDef {
		return arith.MulF(b, arith.ExtF(b, t, x), convertFloat(b, exponent, ir.ElementOf(t)))
	}
	narrow := arith.TruncF(b, t, arith.DivF(b, x, convertFloat(b, exponent, ir.ElementOf(x.Type()))))
	narrow.Op().SetAttr("roundingmode", op.Attr("roundingmode"))
	return narrow
}

// DirectedTruncation is the [Expansion] of an arith.truncf with a rounding mode. It rounds
// to nearest, and then steps to the neighbour where the mode wants that. In an IEEE
// encoding, one more is the next number away from zero.
func DirectedTruncation(b *ir.Builder, op *ir.Op) *ir.Value {
	x, t := op.Operand(0), op.Result().Type()
	nearest := arith.TruncF(b, t, x)
	bits, back := bitsOf(b, nearest), arith.ExtF(b, x.Type(), nearest)
	step := func(by int64) *ir.Value {
		return arith.Bitcast(b, t, arith.AddI(b, bits, arith.IntConstant(b, bits.Type(), by)))
	}
	isNegative := arith.CmpI(b, arith.IntSLT, bits, arith.IntConstant(b, bits.Type(), 0))
	isAbove, isBelow := arith.CmpF(b, arith.FloatOGT, back, x), arith.CmpF(b, arith.FloatOLT, back, x)
	outer, inner := step(1), step(-1)
	switch (arith.TruncFOp{Op: op}).Roundingmode() {
	case arith.Downward:
		return arith.Select(b, isAbove, arith.Select(b, isNegative, outer, inner), nearest)
	case arith.Upward:
		return arith.Select(b, isBelow, arith.Select(b, isNegative, inner, outer), nearest)
	case arith.TowardZero:
		return arith.Select(b, arith.Select(b, isNegative, isBelow, isAbove), inner, nearest)
	case arith.ToNearestAway:
		isTie := arith.CmpF(b, arith.FloatOEQ, arith.SubF(b, x, back), arith.SubF(b, arith.ExtF(b, x.Type(), outer), x))
		return arith.Select(b, isTie, outer, nearest)
	default:
		return nearest
	}
}

// HighProduct builds the upper half of the product of two integers.
func HighProduct(b *ir.Builder, x, y *ir.Value, isSigned bool) *ir.Value {
	t, w := x.Type(), width(x.Type())
	if w <= 64 {
		wide, extend := integersLike(t, 2*w), arith.ExtUI
		if isSigned {
			extend = arith.ExtSI
		}
		product := arith.MulI(b, extend(b, wide, x), extend(b, wide, y))
		return arith.TruncI(b, t, arith.ShRUI(b, product, arith.IntConstant(b, wide, int64(w))))
	}
	high := highProductByHalves(b, x, y)
	if isSigned {
		ifNegative := func(test, v *ir.Value) *ir.Value {
			return arith.AndI(b, arith.ShRSI(b, test, arith.IntConstant(b, t, int64(w-1))), v)
		}
		high = arith.SubI(b, arith.SubI(b, high, ifNegative(x, y)), ifNegative(y, x))
	}
	return high
}

// highProductByHalves is long multiplication of unsigned integers, for which twice the width would be too wide.
func highProductByHalves(b *ir.Builder, x, y *ir.Value) *ir.Value {
	t, w := x.Type(), width(x.Type())
	if w%2 == 1 {
		even := integersLike(t, w+1)
		doubled := arith.ShLI(b, arith.ExtUI(b, even, x), arith.IntConstant(b, even, 1))
		return arith.TruncI(b, t, highProductByHalves(b, doubled, arith.ExtUI(b, even, y)))
	}
	half := arith.IntConstant(b, t, int64(w/2))
	high := func(v *ir.Value) *ir.Value { return arith.ShRUI(b, v, half) }
	low := func(v *ir.Value) *ir.Value { return high(arith.ShLI(b, v, half)) }
	x0, x1, y0, y1 := low(x), high(x), low(y), high(y)
	middle := arith.AddI(b, arith.MulI(b, x1, y0), high(arith.MulI(b, x0, y0)))
	carry := high(arith.AddI(b, arith.MulI(b, x0, y1), low(middle)))
	return arith.AddI(b, arith.AddI(b, arith.MulI(b, x1, y1), high(middle)), carry)
}
