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
	InLibrary("fmod", FloatOp("RemF", "remf", "is the exact remainder, as C's fmod", ir.Pure|ir.Costly, ir.EvalFloat(math.Mod), "lhs", "rhs")),
	FloatOp("MaximumF", "maximumf", "is the greater float, or NaN if either is; -0 is below +0", commutes, ir.EvalFloat(maximum), "lhs", "rhs"),
	FloatOp("MinimumF", "minimumf", "is the lesser float, or NaN if either is; -0 is below +0", commutes, ir.EvalFloat(minimum), "lhs", "rhs"),
	FloatOp("MaxNumF", "maxnumf", "is the greater float, passing over a NaN", commutes, ignoringNaN(maximum), "lhs", "rhs"),
	FloatOp("MinNumF", "minnumf", "is the lesser float, passing over a NaN", commutes, ignoringNaN(minimum), "lhs", "rhs"),
	FloatOp("NegF", "negf", "flips the sign of a float", ir.Pure, ir.EvalUnaryFloat(func(x float64) float64 { return -x }), "operand"),
}

func maximum(x, y float64) float64 { return max(x, y) }
func minimum(x, y float64) float64 { return min(x, y) }

func ignoringNaN(f func(x, y float64) float64) ir.Eval {
	return ir.EvalFloat(func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	})
}

const floatTail = " " + FastMathFormat + " attr-dict `:` type($result)"

// floatFormats has the format of a [FloatOp] for each number of operands.
var floatFormats = [...]string{1: "$operand" + floatTail, 2: "$lhs `,` $rhs" + floatTail, 3: "$a `,` $b `,` $c" + floatTail}

// FloatOp declares an op with [FastMath] flags whose operands and result are floats of one
// type. The operands are named "operand"; "lhs" and "rhs"; or "a", "b" and "c".
func FloatOp(goName, name, summary string, traits ir.Trait, eval ir.Eval, operands ...string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: traits | ir.SameTypes | ir.Elementwise, Eval: eval,
		Operands: ir.Values(Floats, operands...),
		Results:  ir.Values(Floats, "result"),
		Attrs:    []ir.AttrDef{FastMathAttr},
		Format:   floatFormats[len(operands)],
	}
}

// InLibrary returns def, with the name of the function in C's math library that it stands for.
func InLibrary(name string, def *ir.OpDef) *ir.OpDef {
	def.Library = name
	return def
}

// ExactFloat returns the value of a [ir.FloatAttr], if a float64 holds every value of its type.
func ExactFloat(a ir.Attribute) (x float64, ok bool) {
	if number, ok := a.(ir.FloatAttr); ok && ir.BitWidth(number.Type()) <= 64 {
		return number.Float(), true
	}
	return 0, false
}

// isFloat reports whether v is the constant x, with the same sign if that is a zero.
func isFloat(v *ir.Value, x float64) bool {
	value, ok := ExactFloat(v.SplatConstant())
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

// foldExtreme folds a minimum or maximum of equal operands, or of one and an identity.
func foldExtreme(op *ir.Op, isIdentity func(float64) bool) ir.Folded {
	y, isConstant := ExactFloat(op.Operand(1).SplatConstant())
	return ir.FoldIf(op.Operand(0) == op.Operand(1) || isConstant && isIdentity(y), op.Operand(0))
}

// Fold implements [ir.Folder]: max(x, x) and max(x, -infinity).
func (op MaximumFOp) Fold() ir.Folded {
	return foldExtreme(op.Op, func(y float64) bool { return math.IsInf(y, -1) })
}

// Fold implements [ir.Folder]: min(x, x) and min(x, +infinity).
func (op MinimumFOp) Fold() ir.Folded {
	return foldExtreme(op.Op, func(y float64) bool { return math.IsInf(y, 1) })
}

// Fold implements [ir.Folder]: max(x, x) and max(x, NaN).
func (op MaxNumFOp) Fold() ir.Folded { return foldExtreme(op.Op, math.IsNaN) }

// Fold implements [ir.Folder]: min(x, x) and min(x, NaN).
func (op MinNumFOp) Fold() ir.Folded { return foldExtreme(op.Op, math.IsNaN) }
