package math

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// These ops mean MLIR's formulas for them, rounded at each step, so that results have the same bits.

func one(op *ir.Op) interp.Value { return ir.FloatAttrOf(op.ResultElement().(ir.FloatType), 1) }

// Interpret implements [interp.Op].
func (op ExpM1Op) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Apply(arith.SubFDef, op.Op, f.Apply(ExpDef, op.Op, f.Value(op.Operand(0))), one(op.Op)))
}

// Interpret implements [interp.Op].
func (op Log1pOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Apply(LogDef, op.Op, f.Apply(arith.AddFDef, op.Op, one(op.Op), f.Value(op.Operand(0)))))
}

// Interpret implements [interp.Op].
func (op RsqrtOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Apply(arith.DivFDef, op.Op, one(op.Op), f.Apply(SqrtDef, op.Op, f.Value(op.Operand(0)))))
}

// Interpret implements [interp.Op].
func (op SincosOp) Interpret(f *interp.Frame) {
	x := f.Value(op.Operand(0))
	f.Set(op.Op, f.Apply(SinDef, op.Op, x), f.Apply(CosDef, op.Op, x))
}

// Interpret implements [interp.Op]. The least exponent, which has no negation, is the greatest and then one factor more.
func (op FPowIOp) Interpret(f *interp.Frame) {
	unit := one(op.Op)
	if f.Poisoned(op.Op) {
		return
	}
	times := func(x, y interp.Value) interp.Value { return f.Apply(arith.MulFDef, op.Op, x, y) }
	base, exponent := f.Value(op.LHS()), f.Int(op.RHS())
	var result interp.Value
	if exponent.IsMinSigned() {
		result = times(Power(times, unit, base, exponent.Not()), base)
	} else {
		result = Power(times, unit, base, exponent.Abs())
	}
	if exponent.IsNegative() {
		result = f.Apply(arith.DivFDef, op.Op, unit, result)
	}
	f.Set(op.Op, result)
}
