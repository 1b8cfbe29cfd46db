package complex

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Interpret implements [interp.Op].
func (op ConstantOp) Interpret(f *interp.Frame) {
	setParts(f, op.Op, op.Value().Items()[realPart], op.Value().Items()[imaginaryPart])
}

// Interpret implements [interp.Op].
func (op CreateOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		setParts(f, op.Op, f.Value(op.Real()), f.Value(op.Imaginary()))
	}
}

func setParts(f *interp.Frame, op *ir.Op, re, im interp.Value) {
	t := op.Result().Type()
	both := f.NewAggregate(t, re)
	both.Set(f.SizeOf(partType(t)), partType(t), im)
	f.Set(op, both.Value(t))
}

// operandPart returns a part of an op's one operand.
func operandPart(f *interp.Frame, op *ir.Op, part int64) interp.Value {
	t := partType(op.Operand(0).Type())
	return f.Member(f.Value(op.Operand(0)), part*f.SizeOf(t), t)
}

// Interpret implements [interp.Op].
func (op ReOp) Interpret(f *interp.Frame) { f.Set(op.Op, operandPart(f, op.Op, realPart)) }

// Interpret implements [interp.Op].
func (op ImOp) Interpret(f *interp.Frame) { f.Set(op.Op, operandPart(f, op.Op, imaginaryPart)) }

// Interpret implements [interp.Op]. The real part has the low bits.
func (op BitcastOp) Interpret(f *interp.Frame) {
	from, to := op.Operand(0).Type(), op.Result().Type()
	width := widthOf(to)
	half := ir.IntOf(max(width, 1), int64(width/2))
	switch {
	case f.Poisoned(op.Op):
	case from == to:
		f.Set(op.Op, f.Value(op.Operand(0)))
	case ir.IsA[ir.ComplexType](to):
		bits := ir.BitsOf(f.Value(op.Operand(0)))
		high, _ := bits.ShrUnsigned(half)
		setParts(f, op.Op, ir.NumberOf(partType(to), bits.ResizeUnsigned(width/2)), ir.NumberOf(partType(to), high.ResizeUnsigned(width/2)))
	default:
		bits := func(part int64) ir.Int { return ir.BitsOf(f.Need(operandPart(f, op.Op, part))).ResizeUnsigned(width) }
		high, _ := bits(imaginaryPart).Shl(half)
		f.Set(op.Op, ir.NumberOf(to, high.Or(bits(realPart))))
	}
}

func interpretFormula(f *interp.Frame, op *ir.Op) {
	f.RunExpansion(op, func(b *ir.Builder, operands []*ir.Value) *ir.Value { return Expand(b, op, operands, Improved) })
}

// Interpret implements [interp.Op].
func (op AddOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op SubOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op MulOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op DivOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op NegOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op ConjOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op EqualOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op NotEqualOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op AbsOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op AngleOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op SignOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op SqrtOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op RsqrtOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExpOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op Expm1Op) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op LogOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op Log1pOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op SinOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op CosOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op TanOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op TanhOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op Atan2Op) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op PowOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }

// Interpret implements [interp.Op].
func (op PowiOp) Interpret(f *interp.Frame) { interpretFormula(f, op.Op) }
