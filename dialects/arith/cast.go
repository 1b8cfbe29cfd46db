package arith

import (
	"math"

	"github.com/ksc/ksc/ir"
)

var castOps = []*ir.OpDef{
	castOp("ExtSI", "extsi", "widens an integer, keeping its sign", ir.IntegerLike, ir.IntegerLike, resizeSigned),
	castOp("ExtUI", "extui", "widens an integer with zeros", ir.IntegerLike, ir.IntegerLike, resizeUnsigned),
	wrappingCast(castOp("TruncI", "trunci", "keeps the low bits of an integer", ir.IntegerLike, ir.IntegerLike, resizeUnsigned)),
	castOp("IndexCast", "index_cast", "converts between index and a signed integer", ir.IntOrIndex, ir.IntOrIndex, resizeSigned),
	castOp("ExtF", "extf", "widens a float", ir.FloatLike, ir.FloatLike, resizeFloat),
	castOp("TruncF", "truncf", "rounds a float to a narrower type", ir.FloatLike, ir.FloatLike, resizeFloat),
	castOp("SIToFP", "sitofp", "rounds a signed integer to a float", ir.IntegerLike, ir.FloatLike, toFloat(ir.Int.Signed)),
	castOp("UIToFP", "uitofp", "rounds an unsigned integer to a float", ir.IntegerLike, ir.FloatLike, toFloat(ir.Int.Unsigned)),
	castOp("FPToSI", "fptosi", "truncates a float to a signed integer", ir.FloatLike, ir.IntegerLike, floatToSigned),
	castOp("FPToUI", "fptoui", "truncates a float to an unsigned integer", ir.FloatLike, ir.IntegerLike, floatToUnsigned),
}

func castOp(goName, name, summary string, from, to ir.Constraint, eval ir.Eval) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure, Eval: eval,
		Operands: ir.Values(from, "in"),
		Results:  ir.Values(to, "out"),
		Format:   "$in attr-dict `:` type($in) `to` type($out)",
	}
}

func wrappingCast(def *ir.OpDef) *ir.OpDef {
	def.Attrs = []ir.AttrDef{overflowFlags.Defaulted("overflowFlags", 0)}
	def.Format = "$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)"
	return def
}

var resizeFloat = ir.EvalUnaryFloat(func(x float64) float64 { return x })

func resizeSigned(op *ir.Op, in []ir.Attribute) ir.Attribute {
	return ir.IntegerAttrOf(op.Result().Type(), in[0].(ir.IntegerAttr).Int().Signed())
}

func resizeUnsigned(op *ir.Op, in []ir.Attribute) ir.Attribute {
	return ir.IntegerAttrOf(op.Result().Type(), int64(in[0].(ir.IntegerAttr).Int().Unsigned()))
}

func toFloat[T int64 | uint64](read func(ir.Int) T) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		x := read(in[0].(ir.IntegerAttr).Int())
		if op.Result().Type() == ir.F32 {
			return ir.FloatAttrOf(ir.F32, float64(float32(x))) // By way of f64 it would round twice.
		}
		return ir.FloatAttrOf(ir.F64, float64(x))
	}
}

func floatToSigned(op *ir.Op, in []ir.Attribute) ir.Attribute {
	t := op.Result().Type()
	x, limit := math.Trunc(in[0].(ir.FloatAttr).Float()), math.Ldexp(1, ir.IntegerWidth(t)-1)
	if x >= -limit && x < limit {
		return ir.IntegerAttrOf(t, int64(x))
	}
	return nil
}

func floatToUnsigned(op *ir.Op, in []ir.Attribute) ir.Attribute {
	t := op.Result().Type()
	if x := math.Trunc(in[0].(ir.FloatAttr).Float()); x >= 0 && x < math.Ldexp(1, ir.IntegerWidth(t)) {
		return ir.IntegerAttrOf(t, int64(uint64(x)))
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExtSIOp) Verify() error { return VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op ExtUIOp) Verify() error { return VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op ExtFOp) Verify() error { return VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op TruncIOp) Verify() error { return VerifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op TruncFOp) Verify() error {
	if op.Attr("roundingmode") != nil {
		return op.Errorf("with a rounding mode is not supported")
	}
	return VerifyNarrows(op.Op)
}

// Verify implements [ir.Verifier].
func (op IndexCastOp) Verify() error {
	return verifyCast(op.Op, (op.In().Type() == ir.Index) != (op.Result().Type() == ir.Index))
}

// VerifyWidens checks that a cast's result has more bits than its operand.
func VerifyWidens(op *ir.Op) error { return verifyCast(op, width(op.Result()) > width(op.Operand(0))) }

// VerifyNarrows checks that a cast's result has fewer bits than its operand.
func VerifyNarrows(op *ir.Op) error { return verifyCast(op, width(op.Result()) < width(op.Operand(0))) }

func verifyCast(op *ir.Op, compatible bool) error {
	if !compatible {
		return op.Errorf("operand type '%s' and result type '%s' are cast incompatible", op.Operand(0).Type(), op.Result().Type())
	}
	return nil
}

func width(v *ir.Value) int {
	if t, ok := v.Type().(ir.FloatType); ok {
		return t.Width()
	}
	return ir.IntegerWidth(v.Type())
}
