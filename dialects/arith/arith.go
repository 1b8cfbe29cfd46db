// Package arith is MLIR's dialect of integer and floating-point arithmetic, on scalars.
package arith

import (
	"reflect"

	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the arith dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:  "arith",
	Ops:   [][]*ir.OpDef{generalOps, integerOps, floatOps, compareOps, castOps},
	Enums: []*ir.Enum{fastMathFlags, overflowFlags},
})

var generalOps = []*ir.OpDef{
	{
		Name:    "constant",
		Summary: "is an integer or floating-point constant",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.TypedKind}},
		Results: []ir.ValueDef{{Name: "result", From: "value"}},
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "attr-dict $value",
	},
	{
		Name:    "select",
		Summary: "chooses one of two values",
		Operands: []ir.ValueDef{
			{Name: "condition", Type: ir.BoolLike},
			{Name: "true_value"},
			{Name: "false_value", From: "true_value"},
		},
		Results: []ir.ValueDef{{Name: "result", From: "true_value"}},
		Traits:  ir.Pure,
		Format:  "$condition `,` $true_value `,` $false_value attr-dict `:` type($result)",
	},
}

// FastMath is a set of liberties that may be taken with a floating-point op.
type FastMath uint32

// The liberties.
const (
	Reassociate FastMath = 1 << iota
	NoNaNs
	NoInfinities
	NoSignedZeros
	AllowReciprocal
	Contract
	ApproximateFunctions
)

var fastMathFlags = &ir.Enum{
	Go: reflect.TypeFor[FastMath](), Mnemonic: "arith.fastmath", Flags: true, Separator: ",", All: "fast",
	Cases: []string{"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"},
}

// FastMathAttr declares the attribute that holds an op's [FastMath] flags.
var FastMathAttr = fastMathFlags.Defaulted("fastmath", 0)

// FastMathFormat is the part of an assembly format that shows [FastMathAttr].
const FastMathFormat = "(`fastmath` `` $fastmath^)?"

// Overflow is a set of promises that an integer op does not wrap.
type Overflow uint32

// The promises.
const (
	NoSignedWrap Overflow = 1 << iota
	NoUnsignedWrap
)

var overflowFlags = &ir.Enum{
	Go: reflect.TypeFor[Overflow](), Mnemonic: "arith.overflow", Flags: true, Separator: ", ",
	Cases: []string{"nsw", "nuw"},
}

// IntConstant makes a constant of an integer or index type.
func IntConstant(b *ir.Builder, t ir.Type, value int64) *ir.Value {
	return Constant(b, ir.IntegerAttrOf(t, value))
}

// FloatConstant makes a constant of a floating-point type.
func FloatConstant(b *ir.Builder, t ir.FloatType, value float64) *ir.Value {
	return Constant(b, ir.FloatAttrOf(t, value))
}
