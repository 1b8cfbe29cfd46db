package ir

import (
	"math"
	"slices"
)

// Eval computes an op's one result from the values of its operands. It returns nil
// where the result is undefined, as for a division by zero. Every operand is an [IntegerAttr] or a
// [FloatAttr]: an op on vectors or tensors is evaluated lane by lane, so the type to give is [Op.ResultElement].
type Eval func(op *Op, operands []Attribute) Attribute

// Evaluate returns the constant that an op with an [OpDef.Eval] gives for some operands.
// It returns nil unless they are all numbers, splats or small arrays, and the result is the same on every target.
func Evaluate(op *Op, operands []Attribute) Attribute {
	if t, ok := op.Result().typ.(Shaped); ok {
		return evaluateLanes(op, t, operands)
	}
	return evaluateNumbers(op, operands)
}

// MaxFoldedElements is the most elements that a fold computes one by one.
const MaxFoldedElements = 1 << 10

func evaluateLanes(op *Op, t Shaped, operands []Attribute) Attribute {
	count, isStatic := ElementCount(t)
	distinct := int64(1)
	for i, operand := range operands {
		if dense, ok := operand.(DenseAttr); ok {
			// A constant of the llvm dialect may be written in another type than it has.
			if have, want := dense.typ.Element(), ElementOf(op.Operand(i).typ); dense.Len() != count || have != want && (have != Index || want != I64) {
				return nil
			}
			if !dense.IsSplat() {
				distinct = count
			}
		}
	}
	if !isStatic || count == 0 || distinct > MaxFoldedElements {
		return nil
	}
	results, lane := make([]Attribute, distinct), slices.Clone(operands)
	for position := range distinct {
		for i, operand := range operands {
			if dense, ok := operand.(DenseAttr); ok {
				lane[i] = dense.At(position)
			}
		}
		if results[position] = evaluateNumbers(op, lane); results[position] == nil {
			return nil
		}
	}
	return DenseOf(t, results...)
}

func evaluateNumbers(op *Op, operands []Attribute) Attribute {
	for _, operand := range operands {
		switch operand.(type) {
		case IntegerAttr, FloatAttr:
		default:
			return nil
		}
	}
	result := op.def.Eval(op, operands)
	if f, ok := result.(FloatAttr); ok && math.IsNaN(f.Float()) {
		return nil // Which NaN it is depends on the machine, and the target must decide.
	}
	return result
}

// EvalInt returns the Eval of an op on two integers.
func EvalInt(f func(x, y Int) Int) Eval {
	return EvalPartialInt(func(x, y Int) (Int, bool) { return f(x, y), true })
}

// EvalPartialInt returns the Eval of an op on two integers that is not always defined.
func EvalPartialInt(f func(x, y Int) (result Int, defined bool)) Eval {
	return func(op *Op, operands []Attribute) Attribute {
		if result, defined := f(operands[0].(IntegerAttr).value, operands[1].(IntegerAttr).value); defined {
			return IntegerAttr{op.ResultElement(), result}
		}
		return nil
	}
}

// EvalFloat returns the Eval of an op on two floats. A narrow type is computed as an f64 and
// then rounded, which for the IEEE basic operations is the same as rounding once.
// It declines types wider than f64.
func EvalFloat(f func(x, y float64) float64) Eval {
	return func(_ *Op, operands []Attribute) Attribute {
		x, y := operands[0].(FloatAttr), operands[1].(FloatAttr)
		return x.typ.result(f(x.Float(), y.Float()))
	}
}

// EvalUnaryFloat returns the Eval of an op on one float, which it rounds to the result's type.
// It declines types wider than f64.
func EvalUnaryFloat(f func(x float64) float64) Eval {
	return func(op *Op, operands []Attribute) Attribute {
		if x := operands[0].(FloatAttr); x.typ.Width() <= 64 {
			return op.ResultElement().(FloatType).result(f(x.Float()))
		}
		return nil
	}
}

// FMA returns a * b + c, rounded once. They are numbers of type t, which has from 16 to 64 bits.
func FMA(t FloatType, a, b, c float64) FloatAttr {
	sum := math.FMA(a, b, c)
	if t == F64 || math.IsInf(sum, 0) || math.IsNaN(sum) || math.Float64bits(sum)&1 == 1 {
		return FloatAttrOf(t, sum)
	}
	// An inexact sum must be made odd, or it could pass for a tie in t. The product is exact.
	product := a * b
	part := sum - product
	if lost := (product - (sum - part)) + (c - part); lost != 0 {
		sum = math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
	}
	return FloatAttrOf(t, sum)
}

// result rounds what was computed as an f64. It returns nil if t has more precision than
// that, or has nothing to stand for the value.
func (t FloatType) result(value float64) Attribute {
	if t.Width() > 64 || math.IsNaN(value) && floatFormats[t].specials == allValuesFinite || t == F8E8M0FNU && value <= 0 {
		return nil
	}
	return FloatAttrOf(t, value)
}
