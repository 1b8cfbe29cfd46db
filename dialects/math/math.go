// Package math is MLIR's dialect of the functions in C's math library, with a few on integers.
// Its ops apply to scalars, and to each element of vectors and tensors.
package math

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the math dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "math", Constant: arith.ConstantDef, Ops: [][]*ir.OpDef{floatOps, classOps, integerOps}})

var floatOps = []*ir.OpDef{
	arith.InLibrary("fabs", exact("AbsF", "absf", "clears the sign of a float", 0, gomath.Abs)),
	exact("Ceil", "ceil", "rounds up to an integer", 0, gomath.Ceil),
	exact("Floor", "floor", "rounds down to an integer", 0, gomath.Floor),
	exact("Trunc", "trunc", "rounds toward zero to an integer", 0, gomath.Trunc),
	exact("RoundEven", "roundeven", "rounds to the nearest integer, ties to even", 0, gomath.RoundToEven),
	exact("Round", "round", "rounds to the nearest integer, ties away from zero", ir.Costly, gomath.Round),
	exact("Sqrt", "sqrt", "is the square root", ir.Costly, gomath.Sqrt),
	arith.InLibrary("copysign", arith.FloatOp("CopySign", "copysign", "gives one float the sign of another", ir.Pure, ir.EvalFloat(gomath.Copysign), "lhs", "rhs")),
	arith.InLibrary("fma", arith.FloatOp("Fma", "fma", "is a * b + c, rounded once", ir.Pure, evalFMA, "a", "b", "c")),
	{
		Name: "clampf", GoName: "ClampF",
		Summary:  "limits a float to a range, or is NaN if any operand is",
		Operands: ir.Values(arith.Floats, "value", "min", "max"),
		Results:  ir.Values(arith.Floats, "result"),
		Attrs:    []ir.AttrDef{arith.FastMathAttr},
		Traits:   ir.Pure | ir.SameTypes | ir.Elementwise,
		Format:   "$value `to` ` ` `[` $min `,` $max `]` " + arith.FastMathFormat + " attr-dict `:` type($result)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			if below := arith.MinimumFDef.Eval(op, []ir.Attribute{in[0], in[2]}); below != nil {
				return arith.MaximumFDef.Eval(op, []ir.Attribute{below, in[1]})
			}
			return nil
		},
	},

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
	library("Asinh", "asinh", "is the inverse hyperbolic sine", "operand"),
	library("Acosh", "acosh", "is the inverse hyperbolic cosine", "operand"),
	library("Atanh", "atanh", "is the inverse hyperbolic tangent", "operand"),
	library("Exp", "exp", "raises e to a power", "operand"),
	library("Exp2", "exp2", "raises 2 to a power", "operand"),
	library("ExpM1", "expm1", "is one less than e raised to a power", "operand"),
	library("Log1p", "log1p", "is the natural logarithm of one more than a float", "operand"),
	library("Log", "log", "is the natural logarithm", "operand"),
	library("Log2", "log2", "is the logarithm to base 2", "operand"),
	library("Log10", "log10", "is the logarithm to base 10", "operand"),
	arith.InLibrary("pow", library("PowF", "powf", "raises a float to a power", "lhs", "rhs")),
	library("Cbrt", "cbrt", "is the cube root", "operand"),
	arith.FloatOp("Rsqrt", "rsqrt", "is the reciprocal of the square root", ir.Pure|ir.Costly, nil, "operand"),
	library("Erf", "erf", "is the error function", "operand"),
	library("Erfc", "erfc", "is the complement of the error function", "operand"),
	{
		Name:     "sincos",
		Summary:  "is the sine and the cosine",
		Operands: ir.Values(arith.Floats, "operand"),
		Results:  ir.Values(arith.Floats, "sin", "cos"),
		Attrs:    []ir.AttrDef{arith.FastMathAttr},
		Traits:   ir.Pure | ir.Costly | ir.SameTypes | ir.Elementwise,
		Format:   "$operand " + arith.FastMathFormat + " attr-dict `:` type($operand)",
	},
	{
		Name: "fpowi", GoName: "FPowI",
		Summary:  "raises a float to a signed integer power",
		Operands: []ir.ValueDef{{Name: "lhs", Type: arith.Floats}, {Name: "rhs", Type: arith.Integers}},
		Results:  []ir.ValueDef{{Name: "result", From: "lhs"}},
		Attrs:    []ir.AttrDef{arith.FastMathAttr},
		Traits:   ir.Pure | ir.Costly | ir.SameShapes | ir.Elementwise,
		Format:   "$lhs `,` $rhs " + arith.FastMathFormat + " attr-dict `:` type($lhs) `,` type($rhs)",
	},
}

var classOps = []*ir.OpDef{
	class("IsNaN", "isnan", "tests for a NaN", func(x float64, _ ir.FloatType) bool { return gomath.IsNaN(x) }),
	class("IsInf", "isinf", "tests for an infinity", func(x float64, _ ir.FloatType) bool { return gomath.IsInf(x, 0) }),
	class("IsFinite", "isfinite", "tests for neither an infinity nor a NaN", func(x float64, _ ir.FloatType) bool { return isFinite(x) }),
	class("IsNormal", "isnormal", "tests for a finite float that is neither zero nor subnormal", func(x float64, t ir.FloatType) bool {
		return isFinite(x) && gomath.Abs(x) >= leastNormal(t).Float()
	}),
}

func isFinite(x float64) bool { return gomath.Abs(x) <= gomath.MaxFloat64 }

// leastNormal returns the least positive number of a type that is not subnormal.
func leastNormal(t ir.FloatType) ir.FloatAttr {
	bit := func(n int) ir.Int {
		x, _ := ir.IntOf(t.Width(), 1).Shl(ir.IntOf(t.Width(), int64(n)))
		return x
	}
	switch t {
	case ir.F8E8M0FNU: // It has no subnormals.
		return ir.FloatAttrOfBits(t, 0)
	case ir.F80: // It stores its leading one.
		return ir.FloatAttrOfEncoding(t, bit(64).Or(bit(63)))
	}
	return ir.FloatAttrOfEncoding(t, bit(t.Precision()-1))
}

func class(goName, name, summary string, holds func(float64, ir.FloatType) bool) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure | ir.Elementwise,
		Operands: ir.Values(arith.Floats, "operand"),
		Results:  []ir.ValueDef{arith.BooleanFor("operand", "result")},
		Attrs:    []ir.AttrDef{arith.FastMathAttr},
		Format:   "$operand attr-dict `:` type($operand)",
		Eval: func(_ *ir.Op, in []ir.Attribute) ir.Attribute {
			if x, ok := arith.ExactFloat(in[0]); ok {
				return ir.BoolAttrOf(holds(x, in[0].(ir.FloatAttr).Type().(ir.FloatType)))
			}
			return nil
		},
	}
}

func evalFMA(op *ir.Op, in []ir.Attribute) ir.Attribute {
	t := op.ResultElement().(ir.FloatType)
	if t.Width() < 16 || t.Width() > 64 {
		return nil
	}
	return ir.FMA(t, in[0].(ir.FloatAttr).Float(), in[1].(ir.FloatAttr).Float(), in[2].(ir.FloatAttr).Float())
}

// exact declares a function whose result IEEE 754 fixes, so that it can be folded.
func exact(goName, name, summary string, traits ir.Trait, f func(float64) float64) *ir.OpDef {
	return arith.InLibrary(name, arith.FloatOp(goName, name, summary, ir.Pure|traits, ir.EvalUnaryFloat(f), "operand"))
}

// library declares a function whose last bit is up to the target's math library, so
// that it is never folded.
func library(goName, name, summary string, operands ...string) *ir.OpDef {
	return arith.InLibrary(name, arith.FloatOp(goName, name, summary, ir.Pure|ir.Costly, nil, operands...))
}
