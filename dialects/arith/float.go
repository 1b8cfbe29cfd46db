package arith

import (
	"math"

	"github.com/ksc/ksc/ir"
)

var floatOps = []*ir.OpDef{
	FloatOp("AddF", "addf", "adds two floats", commutes, ir.EvalFloat(func(x, y float64) float64 { return x + y }), "lhs", "rhs"),
	FloatOp("SubF", "subf", "subtracts one float from another", ir.Pure, ir.EvalFloat(func(x, y float64) float64 { return x - y }), "lhs", "rhs"),
	FloatOp("MulF", "mulf", "multiplies two floats", commutes, ir.EvalFloat(func(x, y float64) float64 { return x * y }), "lhs", "rhs"),
	FloatOp("DivF", "divf", "divides one float by another", ir.Pure|ir.Costly, ir.EvalFloat(func(x, y float64) float64 { return x / y }), "lhs", "rhs"),
	FloatOp("RemF", "remf", "is the exact remainder, as C's fmod", ir.Pure|ir.Costly, ir.EvalFloat(math.Mod), "lhs", "rhs"),
	FloatOp("NegF", "negf", "flips the sign of a float", ir.Pure, ir.EvalUnaryFloat(func(x float64) float64 { return -x }), "operand"),
}

// FloatOp declares an op with [FastMath] flags whose named operands and result are floats of one type.
func FloatOp(goName, name, summary string, traits ir.Trait, eval ir.Eval, operands ...string) *ir.OpDef {
	format := "$" + operands[0]
	for _, operand := range operands[1:] {
		format += " `,` $" + operand
	}
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: traits | ir.SameTypes, Eval: eval,
		Operands: ir.Values(ir.FloatLike, operands...),
		Results:  ir.Values(ir.FloatLike, "result"),
		Attrs:    []ir.AttrDef{FastMathAttr},
		Format:   format + " " + FastMathFormat + " attr-dict `:` type($result)",
	}
}

// isFloat reports whether v is the constant x, with the same sign if that is a zero.
func isFloat(v *ir.Value, x float64) bool {
	value, ok := v.FloatConstant()
	return ok && math.Float64bits(value) == math.Float64bits(x)
}

// Fold implements [ir.Folder]: x + -0. Adding +0 would turn -0 into +0.
func (op AddFOp) Fold() ir.Folded {
	return ir.FoldIf(isFloat(op.RHS(), math.Copysign(0, -1)), op.LHS())
}

// Fold implements [ir.Folder]: x - +0.
func (op SubFOp) Fold() ir.Folded { return ir.FoldIf(isFloat(op.RHS(), 0), op.LHS()) }

// Fold implements [ir.Folder]: x * 1.
func (op MulFOp) Fold() ir.Folded { return ir.FoldIf(isFloat(op.RHS(), 1), op.LHS()) }

// Fold implements [ir.Folder]: x / 1.
func (op DivFOp) Fold() ir.Folded { return ir.FoldIf(isFloat(op.RHS(), 1), op.LHS()) }

// Fold implements [ir.Folder]: - -x.
func (op NegFOp) Fold() ir.Folded {
	if inner, ok := ir.DefinedBy[NegFOp](op.Operand(0)); ok {
		return ir.Folded{Value: inner.Operand(0)}
	}
	return ir.Folded{}
}
