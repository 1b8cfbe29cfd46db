package math

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

var integerOps = []*ir.OpDef{
	unary("AbsI", "absi", "is the magnitude of a signed integer", ir.Int.Abs),
	unary("CountLeadingZeros", "ctlz", "counts the zeros above the highest one", counting(ir.Int.LeadingZeros)),
	unary("CountTrailingZeros", "cttz", "counts the zeros below the lowest one", counting(ir.Int.TrailingZeros)),
	unary("CtPop", "ctpop", "counts the ones", counting(ir.Int.OnesCount)),
	{
		Name: "ipowi", GoName: "IPowI",
		Summary:  "raises a signed integer to a signed power, rounding toward zero",
		Operands: ir.Values(arith.Integers, "lhs", "rhs"),
		Results:  ir.Values(arith.Integers, "result"),
		Traits:   ir.Pure | ir.Costly | ir.SameTypes | ir.Elementwise,
		Format:   "$lhs `,` $rhs attr-dict `:` type($result)",
		Eval:     ir.EvalPartialInt(power),
	},
}

func unary(goName, name, summary string, f func(ir.Int) ir.Int) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure | ir.SameTypes | ir.Elementwise,
		Operands: ir.Values(arith.Integers, "operand"),
		Results:  ir.Values(arith.Integers, "result"),
		Format:   "$operand attr-dict `:` type($result)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			return ir.IntegerAttrOfInt(op.ResultElement(), f(in[0].(ir.IntegerAttr).Int()))
		},
	}
}

func counting(count func(ir.Int) int) func(ir.Int) ir.Int {
	return func(x ir.Int) ir.Int { return ir.IntOf(x.Width(), int64(count(x))) }
}

// power is undefined for a negative power of zero.
func power(base, exponent ir.Int) (result ir.Int, defined bool) {
	if exponent.IsNegative() && !base.Abs().IsOne() {
		return ir.IntOf(base.Width(), 0), !base.IsZero()
	}
	return Power(ir.Int.Mul, ir.IntOf(base.Width(), 1), base, exponent), true
}

// Power raises a base to an unsigned power by squaring, from the lowest bit of that up.
func Power[T any](times func(x, y T) T, one, base T, exponent ir.Int) T {
	result, bits := one, exponent.BigUnsigned()
	for i := range bits.BitLen() {
		if bits.Bit(i) == 1 {
			result = times(result, base)
		}
		base = times(base, base)
	}
	return result
}
