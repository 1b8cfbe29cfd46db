package arith

import (
	"math"
	"reflect"

	"github.com/ksc/ksc/ir"
)

var castOps = []*ir.OpDef{
	bitwise(1, castOp("ExtSI", "extsi", "widens an integer, keeping its sign", fixedWidthIntegers, fixedWidthIntegers, resizing(ir.Int.ResizeSigned))),
	bitwise(1, castOp("ExtUI", "extui", "widens an integer with zeros", fixedWidthIntegers, fixedWidthIntegers, resizing(ir.Int.ResizeUnsigned))),
	with(truncating(castOp("TruncI", "trunci", "keeps the low bits of an integer", fixedWidthIntegers, fixedWidthIntegers, resizing(ir.Int.ResizeUnsigned))),
		"$in (`overflow` `` $overflowFlags^)?"+castTail, overflowFlags.Defaulted("overflowFlags", 0)),
	castOp("IndexCast", "index_cast", "converts between index and a signed integer", indexCastable, indexCastable, resizing(ir.Int.ResizeSigned)),
	castOp("IndexCastUI", "index_castui", "converts between index and an unsigned integer", indexCastable, indexCastable, resizing(ir.Int.ResizeUnsigned)),
	with(castOp("ExtF", "extf", "widens a float", Floats, Floats, resizeFloat),
		"$in "+FastMathFormat+castTail, optionalFastMath),
	with(castOp("TruncF", "truncf", "rounds a float to a narrower type", Floats, Floats, resizeFloat),
		"$in ($roundingmode^)? "+FastMathFormat+castTail, roundingMode, optionalFastMath),
	scaling(with(castOp("ScalingExtF", "scaling_extf", "widens a float and multiplies it by a power of two", Floats, Floats, nil),
		"$in `,` $scale "+FastMathFormat+scalingTail, optionalFastMath)),
	scaling(with(castOp("ScalingTruncF", "scaling_truncf", "divides a float by a power of two and narrows it", Floats, Floats, nil),
		"$in `,` $scale ($roundingmode^)? "+FastMathFormat+scalingTail, roundingMode, optionalFastMath)),
	castOp("SIToFP", "sitofp", "rounds a signed integer to a float", fixedWidthIntegers, Floats, toFloat(ir.Int.SignedToFloat)),
	castOp("UIToFP", "uitofp", "rounds an unsigned integer to a float", fixedWidthIntegers, Floats, toFloat(ir.Int.UnsignedToFloat)),
	castOp("FPToSI", "fptosi", "truncates a float to a signed integer", Floats, fixedWidthIntegers, toInteger(ir.FloatAttr.ToSigned)),
	castOp("FPToUI", "fptoui", "truncates a float to an unsigned integer", Floats, fixedWidthIntegers, toInteger(ir.FloatAttr.ToUnsigned)),
	castOp("Bitcast", "bitcast", "reads the same bits as another type", bitCastable, bitCastable, func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		return ir.NumberOf(op.ResultElement(), ir.BitsOf(in[0]))
	}),
}

const (
	castTail    = " attr-dict `:` type($in) `to` type($out)"
	scalingTail = " attr-dict `:` type($in) `,` type($scale) `to` type($out)"
)

var (
	indexCastable = orMemRef("signless-integer-like or memref of signless-integer", ir.IntOrIndex.Accepts)
	bitCastable   = orMemRef("signless-integer-or-float-like or memref of signless-integer or float", func(t ir.Type) bool {
		return ir.IsA[ir.IntegerType](t) || ir.IsA[ir.FloatType](t)
	})
)

func orMemRef(summary string, isElement func(ir.Type) bool) ir.Constraint {
	return ir.Constraint{Summary: summary, Accepts: func(t ir.Type) bool {
		return isElement(ir.ElementOf(t)) && !ir.IsA[ir.UnrankedMemRefType](t)
	}}
}

// RoundingMode says which neighbour stands for a number that a type lacks.
type RoundingMode uint32

// The rounding modes.
const (
	ToNearestEven RoundingMode = iota
	Downward
	Upward
	TowardZero
	ToNearestAway
)

var roundingModes = &ir.Enum{
	Go: reflect.TypeFor[RoundingMode](), Storage: ir.I32,
	Cases: []string{"to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"},
}

var (
	roundingMode     = roundingModes.Required("roundingmode").OrAbsent()
	optionalFastMath = fastMathFlags.Required("fastmath").OrAbsent()
)

func castOp(goName, name, summary string, from, to ir.Constraint, eval ir.Eval) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure | ir.Elementwise | ir.SameShapes, Eval: eval,
		Operands: ir.Values(from, "in"),
		Results:  ir.Values(to, "out"),
		Format:   "$in" + castTail,
	}
}

func with(def *ir.OpDef, format string, attrs ...ir.AttrDef) *ir.OpDef {
	def.Format, def.Attrs = format, attrs
	return def
}

func truncating(def *ir.OpDef) *ir.OpDef {
	def.BreaksPromise = func(op *ir.Op, in []ir.Attribute) bool {
		x, width := ir.BitsOf(in[0]), width(op.Result())
		return promisesOf(op).isBrokenBy(!x.FitsSigned(width), !x.FitsUnsigned(width))
	}
	return bitwise(1, def)
}

func scaling(def *ir.OpDef) *ir.OpDef {
	def.Operands, def.Traits = ir.Values(Floats, "in", "scale"), def.Traits&^ir.SameShapes
	return def
}

func resizing(convert func(ir.Int, int) ir.Int) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		t := op.ResultElement()
		return ir.IntegerAttrOfInt(t, convert(in[0].(ir.IntegerAttr).Int(), ir.IntegerWidth(t)))
	}
}

// resizeFloat declines a result that an unusual type would have to round.
func resizeFloat(op *ir.Op, in []ir.Attribute) ir.Attribute {
	x := in[0].(ir.FloatAttr)
	nearest := x.Convert(op.ResultElement().(ir.FloatType))
	mode, _ := op.Attr(roundingMode.Name).(ir.EnumAttr)
	switch {
	case nearest.Convert(x.Type().(ir.FloatType)) == x:
		return nearest
	case !isIEEE(nearest.Type()):
		return nil
	case RoundingMode(mode.Value) == ToNearestEven || math.IsNaN(x.Float()):
		return nearest
	case ir.BitWidth(x.Type()) > 64:
		return nil
	}
	return RoundingMode(mode.Value).choose(x.Float(), nearest)
}

// choose returns the neighbour that stands for x, which is not the nearest one exactly.
func (mode RoundingMode) choose(x float64, nearest ir.FloatAttr) ir.FloatAttr {
	t, inner := nearest.Type().(ir.FloatType), nearest
	if math.Abs(nearest.Float()) > math.Abs(x) {
		inner = ir.FloatAttrOfBits(t, nearest.Bits()-1)
	}
	outer := ir.FloatAttrOfBits(t, inner.Bits()+1)
	switch {
	case mode == Upward && x > 0, mode == Downward && x < 0, mode == ToNearestAway && x-inner.Float() == outer.Float()-x:
		return outer
	case mode == ToNearestAway:
		return nearest
	}
	return inner
}

// isIEEE reports whether t has a sign, zeros and infinities, and so something for every number.
func isIEEE(t ir.Type) bool {
	return ir.BitWidth(t) >= 16 || t == ir.F8E5M2 || t == ir.F8E4M3 || t == ir.F8E3M4
}

func toFloat(convert func(ir.Int, ir.FloatType) ir.FloatAttr) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		if t := op.ResultElement().(ir.FloatType); isIEEE(t) {
			return convert(in[0].(ir.IntegerAttr).Int(), t)
		}
		return nil
	}
}

func toInteger(convert func(ir.FloatAttr, int) (ir.Int, bool)) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		t := op.ResultElement()
		if x, defined := convert(in[0].(ir.FloatAttr), ir.IntegerWidth(t)); defined {
			return ir.IntegerAttrOfInt(t, x)
		}
		return nil
	}
}

// Verify implements [ir.Verifier].
func (op ExtSIOp) Verify() error { return verifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op ExtUIOp) Verify() error { return verifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op ExtFOp) Verify() error { return verifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op ScalingExtFOp) Verify() error { return verifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op TruncIOp) Verify() error { return verifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op TruncFOp) Verify() error { return verifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op ScalingTruncFOp) Verify() error { return verifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op IndexCastOp) Verify() error { return VerifyIndexCast(op.Op) }

// Verify implements [ir.Verifier].
func (op IndexCastUIOp) Verify() error { return VerifyIndexCast(op.Op) }

// Verify implements [ir.Verifier].
func (op SIToFPOp) Verify() error { return verifyCast(op.Op, true) }

// Verify implements [ir.Verifier].
func (op UIToFPOp) Verify() error { return verifyCast(op.Op, true) }

// Verify implements [ir.Verifier].
func (op FPToSIOp) Verify() error { return verifyCast(op.Op, true) }

// Verify implements [ir.Verifier].
func (op FPToUIOp) Verify() error { return verifyCast(op.Op, true) }

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error { return verifyCast(op.Op, width(op.In()) == width(op.Result())) }

// verifyWidens checks that a cast's result has more bits than its operand.
func verifyWidens(op *ir.Op) error { return verifyCast(op, width(op.Result()) > width(op.Operand(0))) }

// verifyNarrows checks that a cast's result has fewer bits than its operand.
func verifyNarrows(op *ir.Op) error { return verifyCast(op, width(op.Result()) < width(op.Operand(0))) }

// Aliased implements [ir.Alias].
func (op IndexCastOp) Aliased() *ir.Value { return uncast(op.Op) }

// Aliased implements [ir.Alias].
func (op IndexCastUIOp) Aliased() *ir.Value { return uncast(op.Op) }

// uncast returns the operand of an index cast that does not widen it.
func uncast(op *ir.Op) *ir.Value {
	if from := op.Operand(0); from.Type() == ir.I64 || from.Type() == ir.Index && ir.IntegerWidth(op.Result().Type()) <= 64 {
		return from
	}
	return nil
}

// VerifyIndexCast checks that exactly one side of a cast is index.
func VerifyIndexCast(op *ir.Op) error {
	return verifyCast(op, isIndex(op.Operand(0).Type()) != isIndex(op.Result().Type()))
}

func verifyCast(op *ir.Op, compatible bool) error {
	from, to := op.Operand(0).Type(), op.Result().Type()
	a, _ := from.(ir.TensorType)
	b, _ := to.(ir.TensorType)
	switch {
	case a.Shape != b.Shape:
		return op.Errorf("failed to verify that input and output have the same tensor dimensions")
	case !compatible || a.Encoding != b.Encoding:
		return op.Errorf("operand type '%s' and result type '%s' are cast incompatible", from, to)
	}
	return nil
}

func width(v *ir.Value) int { return ir.BitWidth(ir.ElementOf(v.Type())) }

func isIndex(t ir.Type) bool { return ir.ElementOf(t) == ir.Index }
