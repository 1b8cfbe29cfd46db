package complex

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// Range says how much care a division takes.
type Range uint8

// The ranges. An op means the first.
const (
	// Improved is Smith's method, which does not overflow on the way, with C's rules for infinities and zeros.
	Improved Range = iota
	// Basic is the formula of the textbook.
	Basic
)

// Arithmetic returns the declarations of the ops that [Expand] applies to: all but those that only move parts about.
func Arithmetic() []*ir.OpDef { return arithmeticOps }

// Expand builds the result of an op from the parts of some values, which stand for its operands, with the
// arith and math dialects. This one statement of each op's meaning serves the interpreter and every lowering.
func Expand(b *ir.Builder, op *ir.Op, operands []*ir.Value, division Range) *ir.Value {
	e := &expander{b: b, t: partType(operands[0].Type()), division: division}
	if flags, ok := op.Attr(arith.FastMathAttr.Name).(ir.EnumAttr); ok {
		// The formulas make infinities and NaNs on the way to ordinary results.
		if flags.Value &^= uint32(arith.NoNaNs | arith.NoInfinities); flags.Value != 0 {
			e.flags = flags
		}
	}
	x := e.split(operands[0])
	switch formula := op.Typed().(type) {
	case interface{ measure(x number) term }:
		return formula.measure(x).value
	case interface{ test(x, y number) term }:
		return formula.test(x, e.split(operands[1])).value
	case interface{ unary(x number) number }:
		return formula.unary(x).join()
	case interface{ binary(x, y number) number }:
		return formula.binary(x, e.split(operands[1])).join()
	}
	exponent := term{e, arith.SIToFP(b, e.t, operands[1])} // Only powi is left.
	return x.pow(number{exponent, e.constant(0)}).join()
}

// expander builds the ops of a formula.
type expander struct {
	b        *ir.Builder
	t        ir.Type      // Of a part.
	flags    ir.Attribute // For each op on floats, or nil.
	division Range
}

// term is a float or a truth value in a formula.
type term struct {
	*expander
	value *ir.Value
}

// number is a complex number in a formula.
type number struct{ re, im term }

func (e *expander) constant(x float64) term { return term{e, arith.FloatConstant(e.b, e.t, x)} }

func (e *expander) infinity() term { return e.constant(gomath.Inf(1)) }

func (e *expander) nan() term {
	const quiet = 0x7FF8 << 48
	return e.constant(gomath.Float64frombits(quiet))
}

func (e *expander) number(re, im float64) number { return number{e.constant(re), e.constant(im)} }

func (e *expander) split(v *ir.Value) number {
	if create, ok := ir.DefinedBy[CreateOp](v); ok {
		return number{term{e, create.Real()}, term{e, create.Imaginary()}}
	}
	return number{term{e, Re(e.b, v)}, term{e, Im(e.b, v)}}
}

func (z number) join() *ir.Value {
	return Create(z.re.b, ir.ComplexType{Elem: z.re.t}, z.re.value, z.im.value)
}

// apply builds an op on floats whose first operand is x.
func (x term) apply(def *ir.OpDef, others ...term) term {
	op := x.b.Create(def, x.t, x.value)
	for _, other := range others {
		op.AddOperands(other.value)
	}
	if x.flags != nil {
		op.SetAttr(arith.FastMathAttr.Name, x.flags)
	}
	return term{x.expander, op.Result()}
}

func (x term) add(y term) term        { return x.apply(arith.AddFDef, y) }
func (x term) sub(y term) term        { return x.apply(arith.SubFDef, y) }
func (x term) mul(y term) term        { return x.apply(arith.MulFDef, y) }
func (x term) div(y term) term        { return x.apply(arith.DivFDef, y) }
func (x term) plus(k float64) term    { return x.add(x.constant(k)) }
func (x term) times(k float64) term   { return x.mul(x.constant(k)) }
func (x term) square() term           { return x.mul(x) }
func (x term) neg() term              { return x.apply(arith.NegFDef) }
func (x term) abs() term              { return x.apply(math.AbsFDef) }
func (x term) withSignOf(y term) term { return x.apply(math.CopySignDef, y) }
func (x term) sqrt() term             { return x.apply(math.SqrtDef) }
func (x term) rsqrt() term            { return x.apply(math.RsqrtDef) }
func (x term) pow(y term) term        { return x.apply(math.PowFDef, y) }
func (x term) exp() term              { return x.apply(math.ExpDef) }
func (x term) expm1() term            { return x.apply(math.ExpM1Def) }
func (x term) log() term              { return x.apply(math.LogDef) }
func (x term) log1p() term            { return x.apply(math.Log1pDef) }
func (x term) sin() term              { return x.apply(math.SinDef) }
func (x term) cos() term              { return x.apply(math.CosDef) }

func (x term) compare(p arith.FloatPredicate, y term) term {
	return term{x.expander, arith.CmpF(x.b, p, x.value, y.value)}
}

func (x term) is(k float64) term  { return x.compare(arith.FloatOEQ, x.constant(k)) }
func (x term) isNaN() term        { return x.compare(arith.FloatUNO, x) }
func (x term) isNumber() term     { return x.compare(arith.FloatORD, x) }
func (x term) isInfinite() term   { return x.abs().is(gomath.Inf(1)) }
func (x term) isFinite() term     { return x.abs().compare(arith.FloatONE, x.infinity()) }
func (x term) below(y term) term  { return x.compare(arith.FloatOLT, y) }
func (x term) atMost(y term) term { return x.compare(arith.FloatOLE, y) }
func (x term) and(y term) term    { return term{x.expander, arith.AndI(x.b, x.value, y.value)} }
func (x term) or(y term) term     { return term{x.expander, arith.OrI(x.b, x.value, y.value)} }

// unless returns x, or the other if a condition holds.
func (x term) unless(condition, other term) term {
	return term{x.expander, arith.Select(x.b, condition.value, other.value, x.value)}
}

// orIfNaN returns x, or the other if x is a NaN.
func (x term) orIfNaN(other term) term { return x.unless(x.isNaN(), other) }

func (z number) unless(condition term, other number) number {
	return number{z.re.unless(condition, other.re), z.im.unless(condition, other.im)}
}
