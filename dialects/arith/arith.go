// Package arith is MLIR's dialect of integer and floating-point arithmetic. Its ops apply to
// scalars, and to each element of vectors and tensors.
//
// The ops are declared in integer.go, float.go, cast.go, compare.go and their neighbours, each beside its folds.
// [IntConstant] and [FloatConstant] make constants, and [Resize] converts between integer types.
package arith

import (
	"reflect"

	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the arith dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:  "arith",
	Ops:   [][]*ir.OpDef{generalOps, integerOps, extendedOps, floatOps, compareOps, castOps},
	Enums: []*ir.Enum{fastMathFlags, overflowFlags},
})

var generalOps = []*ir.OpDef{
	{
		Name:    "constant",
		Summary: "is a constant number, or a vector or tensor of them",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.TypedKind}},
		Results: []ir.ValueDef{{Name: "result", From: "value"}},
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "attr-dict $value",
	},
	{
		Name:    "select",
		Summary: "chooses one of two values",
		Operands: []ir.ValueDef{
			{Name: "condition", Type: booleans},
			{Name: "true_value"},
			{Name: "false_value", From: "true_value"},
		},
		Results: []ir.ValueDef{{Name: "result", From: "true_value"}},
		Traits:  ir.Pure | ir.Elementwise,
	},
}

// The types that ops apply to: each holds scalars, and vectors and tensors of them.
var (
	booleans = ir.Constraint{Summary: "bool-like", Accepts: func(t ir.Type) bool { return t == ir.I1 }}.OrShaped()
	Integers = ir.IntOrIndex.OrShaped()
	Floats   = ir.FloatLike.OrShaped()

	fixedWidthIntegers = ir.IntegerLike.OrShaped()
)

// BooleanFor declares a result that has an i1 for each element of an operand.
func BooleanFor(operand, name string) ir.ValueDef {
	return ir.ValueDef{Name: name, Type: booleans, From: operand, Derive: booleansLike}
}

func booleansLike(t ir.Type) ir.Type { return ir.WithElement(t, ir.I1) }

// Verify implements [ir.Verifier].
func (op ConstantOp) Verify() error {
	switch a := op.AttrAt(0).(type) {
	case ir.IntegerAttr:
		if !ir.IntOrIndex.Accepts(a.Type()) {
			return op.Errorf("integer return type must be signless, but is '%s'", a.Type())
		}
	case ir.FloatAttr:
	case interface{ Shaped() ir.Shaped }:
		dense, isDense := a.(ir.DenseAttr)
		if t, ok := a.Shaped().(ir.VectorType); ok && t.Scalable.Len() > 0 && (!isDense || !dense.IsSplat()) {
			return op.Errorf("must have one value for all the elements of '%s', which is scalable", t)
		}
	default:
		return op.Errorf("value must be an integer, float, or elements attribute")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op SelectOp) Verify() error {
	if got := op.Condition().Type(); got != ir.I1 {
		if want := booleansLike(op.Result().Type()); got != want {
			return op.Errorf("expected condition type to have the same shape as the result type, expected '%s', but got '%s'", want, got)
		}
	}
	return nil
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

	// Fast is all of them.
	Fast FastMath = 1<<iota - 1
)

// Allows reports whether an op has some liberties, in its first attribute.
func Allows(op *ir.Op, liberties FastMath) bool {
	flags, _ := op.AttrAt(0).(ir.EnumAttr)
	return FastMath(flags.Value)&liberties == liberties && flags.Enum == fastMathFlags
}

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

// IntConstant makes a constant of an integer or index type, or a static shape full of it.
func IntConstant(b *ir.Builder, t ir.Type, value int64) *ir.Value {
	return Constant(b, spread(t, ir.IntegerAttrOf(ir.ElementOf(t), value)))
}

// FloatConstant makes a constant of a floating-point type, or a static shape full of it.
func FloatConstant(b *ir.Builder, t ir.Type, value float64) *ir.Value {
	float, ok := ir.ElementOf(t).(ir.FloatType)
	if !ok {
		mistake := Constant(b, ir.FloatAttrOf(ir.F64, value))
		mistake.SetType(t) // For the verifier to find.
		return mistake
	}
	return Constant(b, spread(t, ir.FloatAttrOf(float, value)))
}

// spread returns a number in each element of t, or nil if t has no static shape.
func spread(t ir.Type, number ir.TypedAttr) ir.TypedAttr {
	switch shaped, ok := t.(ir.Shaped); {
	case !ok:
		return number
	case ir.HasStaticShape(shaped):
		return ir.DenseOf(shaped, number)
	}
	return nil
}

// foldToInt folds an op to an integer in each element of its result.
func foldToInt(op *ir.Op, value int64) ir.Folded {
	t := op.Result().Type()
	return ir.Folded{Constant: spread(t, ir.IntegerAttrOf(ir.ElementOf(t), value))}
}

func foldToBool(op *ir.Op, value bool) ir.Folded {
	return foldToInt(op, ir.BoolAttrOf(value).Int().Signed())
}
