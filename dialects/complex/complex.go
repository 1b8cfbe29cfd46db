// Package complex is MLIR's dialect of complex numbers, whose two parts are floats.
package complex

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the complex dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:      "complex",
	Constant:  arith.ConstantDef, // Only parts fold to constants.
	ParseAttr: parseAttr,
	Ops:       [][]*ir.OpDef{partOps, arithmeticOps},
})

var numbers = ir.Constraint{Summary: "complex type with floating-point elements", Accepts: func(t ir.Type) bool {
	return ir.IsA[ir.FloatType](partType(t))
}}

func partType(t ir.Type) ir.Type {
	if number, ok := t.(ir.ComplexType); ok {
		return number.Elem
	}
	return nil
}

func partOf(number, name string) ir.ValueDef {
	return ir.ValueDef{Name: name, Type: ir.FloatLike, From: number, Derive: partType}
}

var (
	fastMath = []ir.AttrDef{arith.FastMathAttr}
	operand  = ir.Values(numbers, "complex")
	operands = ir.Values(numbers, "lhs", "rhs")
	result   = ir.Values(numbers, "result")
)

const unaryFormat = "$complex " + arith.FastMathFormat + " attr-dict `:` type($complex)"

// measure declares an op that makes a float of a complex number.
func measure(name, summary, result string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure, Attrs: fastMath,
		Operands: operand, Results: []ir.ValueDef{partOf("complex", result)}, Format: unaryFormat,
	}
}

func unary(name, summary string, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure | ir.SameTypes | traits, Attrs: fastMath,
		Operands: operand, Results: result, Format: unaryFormat,
	}
}

func binary(name, summary string, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure | ir.SameTypes | traits, Attrs: fastMath,
		Operands: operands, Results: result, Format: "$lhs `,` $rhs " + arith.FastMathFormat + " attr-dict `:` type($result)",
	}
}

func comparison(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure | ir.SameOperandTypes,
		Operands: operands, Results: ir.Values(ir.BoolLike, "result"), Format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
	}
}

var partOps = []*ir.OpDef{
	{
		Name:    "constant",
		Summary: "is a constant, given as its real and imaginary parts",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.ArrayKind}},
		Results: ir.Values(ir.Constraint{Summary: "complex-type", Accepts: ir.IsA[ir.ComplexType]}, "complex"),
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "$value attr-dict `:` type($complex)",
	},
	{
		Name:     "create",
		Summary:  "makes a complex number of its parts",
		Operands: []ir.ValueDef{partOf("complex", "real"), partOf("complex", "imaginary")},
		Results:  ir.Values(numbers, "complex"),
		Traits:   ir.Pure,
		Format:   "$real `,` $imaginary attr-dict `:` type($complex)",
	},
	measure("re", "is the real part", "real"),
	measure("im", "is the imaginary part", "imaginary"),
	{
		Name:     "bitcast",
		Summary:  "takes the bits of a complex number as an integer or a float, or the other way round",
		Operands: ir.Values(ir.AnyType, "operand"),
		Results:  ir.Values(ir.AnyType, "result"),
		Traits:   ir.Pure,
		Format:   "$operand attr-dict `:` type($operand) `to` type($result)",
	},
}

var arithmeticOps = []*ir.OpDef{
	binary("add", "adds two complex numbers", 0),
	binary("sub", "subtracts one complex number from another", 0),
	binary("mul", "multiplies two complex numbers", 0),
	binary("div", "divides one complex number by another", ir.Costly),
	unary("neg", "flips the sign of both parts", 0),
	unary("conj", "flips the sign of the imaginary part", 0),
	comparison("Equal", "eq", "tests whether both parts are equal"),
	comparison("NotEqual", "neq", "tests whether either part differs"),
	measure("abs", "is the distance from zero", "result"),
	measure("angle", "is the angle from the positive real axis", "result"),
	unary("sign", "is the number divided by its distance from zero, or else zero", ir.Costly),
	unary("sqrt", "is the square root", ir.Costly),
	unary("rsqrt", "is the reciprocal of the square root", ir.Costly),
	unary("exp", "raises e to a power", ir.Costly),
	unary("expm1", "is one less than e raised to a power", ir.Costly),
	unary("log", "is the natural logarithm", ir.Costly),
	unary("log1p", "is the natural logarithm of one more than a number", ir.Costly),
	unary("sin", "is the sine", ir.Costly),
	unary("cos", "is the cosine", ir.Costly),
	unary("tan", "is the tangent", ir.Costly),
	unary("tanh", "is the hyperbolic tangent", ir.Costly),
	binary("atan2", "is the inverse tangent of lhs / rhs", ir.Costly),
	binary("pow", "raises one complex number to the power of another", ir.Costly),
	{
		Name:     "powi",
		Summary:  "raises a complex number to a signed integer power",
		Attrs:    []ir.AttrDef{{Name: "fastmath", Kind: ir.EnumKind, Enum: arith.FastMathAttr.Enum, Optional: true}},
		Operands: slices.Concat(ir.Values(numbers, "lhs"), ir.Values(ir.IntegerLike, "rhs")),
		Results:  []ir.ValueDef{{Name: "result", Type: numbers, From: "lhs"}},
		Traits:   ir.Pure | ir.Costly,
		Format:   "$lhs `,` $rhs " + arith.FastMathFormat + " attr-dict `:` type($lhs) `,` type($rhs)",
	},
}
