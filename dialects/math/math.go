// Package math is MLIR's dialect of the functions in C's math library, on scalars.
package math

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the math dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "math", Constant: arith.ConstantDef, Ops: [][]*ir.OpDef{{
	exact("AbsF", "absf", "clears the sign of a float", 0, gomath.Abs),
	exact("Ceil", "ceil", "rounds up to an integer", 0, gomath.Ceil),
	exact("Floor", "floor", "rounds down to an integer", 0, gomath.Floor),
	exact("Trunc", "trunc", "rounds toward zero to an integer", 0, gomath.Trunc),
	exact("RoundEven", "roundeven", "rounds to the nearest integer, ties to even", 0, gomath.RoundToEven),
	exact("Round", "round", "rounds to the nearest integer, ties away from zero", ir.Costly, gomath.Round),
	exact("Sqrt", "sqrt", "is the square root", ir.Costly, gomath.Sqrt),
	arith.FloatOp("CopySign", "copysign", "gives one float the sign of another", ir.Pure, ir.EvalFloat(gomath.Copysign), "lhs", "rhs"),

	library("Sin", "sin", "is the sine", "operand"),
	library("Cos", "cos", "is the cosine", "operand"),
	library("Tan", "tan", "is the tangent", "operand"),
	library("Asin", "asin", "is the inverse sine", "operand"),
	library("Acos", "acos", "is the inverse cosine", "operand"),
	library("Atan", "atan", "is the inverse tangent", "operand"),
	library("Atan2", "atan2", "is the angle of the point (rhs, lhs)", "lhs", "rhs"),
	library("Sinh", "sinh", "is the hyperbolic sine", "operand"),
	library("Cosh", "cosh", "is the hyperbolic cosine", "operand"),
	library("Tanh", "tanh", "is the hyperbolic tangent", "operand"),
	library("Exp", "exp", "raises e to a power", "operand"),
	library("Exp2", "exp2", "raises 2 to a power", "operand"),
	library("Log", "log", "is the natural logarithm", "operand"),
	library("Log2", "log2", "is the logarithm to base 2", "operand"),
	library("Log10", "log10", "is the logarithm to base 10", "operand"),
	library("PowF", "powf", "raises a float to a power", "lhs", "rhs"),
}}})

// exact declares a function whose result IEEE 754 fixes, so that it can be folded.
func exact(goName, name, summary string, traits ir.Trait, f func(float64) float64) *ir.OpDef {
	return arith.FloatOp(goName, name, summary, ir.Pure|traits, ir.EvalUnaryFloat(f), "operand")
}

// library declares a function whose last bit is up to the target's math library, so
// that it is never folded.
func library(goName, name, summary string, operands ...string) *ir.OpDef {
	return arith.FloatOp(goName, name, summary, ir.Pure|ir.Costly, nil, operands...)
}
