package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The immediates of roundsd, each with the bit that keeps it from signalling.
const (
	toNearest = 8 + iota
	downward
	upward
	towardZero
)

func (t *target) floatRules() {
	t.Rule(func(op *ir.Op) { t.binary(op, x86.ADDS) }, llvm.FAddDef)
	t.Rule(func(op *ir.Op) { t.binary(op, x86.SUBS) }, llvm.FSubDef)
	t.Rule(func(op *ir.Op) { t.binary(op, x86.DIVS) }, llvm.FDivDef)
	t.Rule(t.selectFMul, llvm.FMulDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.withSignBit(x86.XORPS, op.Operand(0), 0)) }, llvm.FNegDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.withSignBit(x86.ANDPS, op.Operand(0), -1)) }, llvm.FAbsDef)
	t.Rule(t.selectCopySign, llvm.CopySignDef)

	t.Rule(func(op *ir.Op) { t.unary(op, x86.SQRTS, x86.SQRTS, 0) }, llvm.SqrtDef)
	t.Rule(func(op *ir.Op) { t.unary(op, x86.ROUNDSS, x86.ROUNDSD, toNearest) }, llvm.RoundEvenDef)
	t.Rule(func(op *ir.Op) { t.unary(op, x86.ROUNDSS, x86.ROUNDSD, downward) }, llvm.FloorDef)
	t.Rule(func(op *ir.Op) { t.unary(op, x86.ROUNDSS, x86.ROUNDSD, upward) }, llvm.CeilDef)
	t.Rule(func(op *ir.Op) { t.unary(op, x86.ROUNDSS, x86.ROUNDSD, towardZero) }, llvm.FTruncDef)
	t.Rule(func(op *ir.Op) { t.unary(op, x86.CVTSS2SD, x86.CVTSD2SS, 0) }, llvm.FPExtDef, llvm.FPTruncDef)

	t.Rule(t.selectSIToFP, llvm.SIToFPDef)
	t.Rule(t.selectUIToFP, llvm.UIToFPDef)
	t.Rule(t.selectFPToInt, llvm.FPToSIDef, llvm.FPToUIDef)
	t.Rule(t.selectBitcast, llvm.BitcastDef)
}

func (t *target) selectFMul(op *ir.Op) {
	if x, ok := t.Doubled(op); ok {
		t.Define(op, x86.I(x86.ADDS, t.Kind(x).Size(), out, t.Reg(x), t.Reg(x)))
	} else {
		t.binary(op, x86.MULS)
	}
}

// withSignBit returns the instruction that combines v with a sign bit, xored with flip.
func (t *target) withSignBit(op asm.Opcode, v *ir.Value, flip int64) asm.Inst {
	return x86.I(op, 16, out, t.Reg(v), t.Lanes(1<<(t.Kind(v).Bits()-1)^flip))
}

func (t *target) selectCopySign(op *ir.Op) {
	k := t.Kind(op.Result())
	magnitude := t.Fresh(k, t.withSignBit(x86.ANDPS, op.Operand(0), -1))
	sign := t.Fresh(k, t.withSignBit(x86.ANDPS, op.Operand(1), 0))
	t.Define(op, x86.I(x86.ORPS, 16, out, magnitude, sign))
}

// unary selects an instruction that keeps the upper lanes of another register. Taking
// them from its own input saves it from waiting on an unrelated one.
func (t *target) unary(op *ir.Op, single, double asm.Opcode, imm int64) {
	k, x := t.Kind(op.Operand(0)), t.Reg(op.Operand(0))
	t.Define(op, x86.I(k.Pick(single, double), k.Size(), out, x, x).WithImm(imm))
}

// toFloat returns the instruction that converts a signed integer of size bytes. The
// upper lanes come from a zero, for the same reason.
func (t *target) toFloat(k isel.Kind, size uint8, x asm.Reg) asm.Inst {
	return x86.I(k.Pick(x86.CVTSI2SS, x86.CVTSI2SD), size, out, t.Const(k, 0), x)
}

func (t *target) selectSIToFP(op *ir.Op) {
	v := op.Operand(0)
	t.Define(op, t.toFloat(t.Kind(op.Result()), t.Kind(v).Width(), t.AtWidth(v, true)))
}

func (t *target) selectUIToFP(op *ir.Op) {
	v, k := op.Operand(0), t.Kind(op.Result())
	switch {
	case t.Maskable(v):
		mask, negated := t.mask(v)
		t.Define(op, keepWhere(mask, !negated, t.Lanes(k.Encoding(1))))
	case t.Kind(v) < isel.I64:
		t.Define(op, t.toFloat(k, 8, t.Extended(v, false)))
	default:
		// With the top bit set, convert half, keeping the lost bit for rounding, and double it.
		x := t.Reg(v)
		step := func(in asm.Inst) asm.Reg { return t.Fresh(isel.I64, in) }
		half, lost := step(x86.I(x86.SHRI, 8, out, x).WithImm(1)), step(x86.I(x86.ANDI, 4, out, x).WithImm(1))
		half = step(x86.I(x86.OR, 8, out, half, lost))
		t.Emit(x86.I(x86.TEST, 8, x, x))
		f := t.Fresh(k, t.toFloat(k, 8, step(x86.I(x86.CMOV, 8, out, half, x).WithCond(x86.NoSign))))
		halved := t.Fresh(isel.F64, x86.I(x86.MOVDTOX, 8, out, step(x86.I(x86.SARI, 8, out, x).WithImm(63))))
		t.Define(op, x86.I(x86.ADDS, k.Size(), out, t.Fresh(k, keepWhere(halved, true, f)), f))
	}
}

func (t *target) selectFPToInt(op *ir.Op) {
	k, x := t.Kind(op.Operand(0)), t.Reg(op.Operand(0))
	truncate := func(x asm.Reg) asm.Inst { return x86.I(k.Pick(x86.CVTTSS2SI, x86.CVTTSD2SI), 8, out, x) }
	if op.Def() == llvm.FPToSIDef || t.Kind(op.Result()) < isel.I64 {
		t.Define(op, truncate(x))
		return
	}
	// From 2^63 up, the signed conversion gives just the top bit, and x - 2^63 gives the rest.
	low := t.Fresh(isel.I64, truncate(x))
	rest := t.Fresh(isel.I64, truncate(t.Fresh(k, x86.I(x86.SUBS, k.Size(), out, x, t.Const(k, k.Encoding(1<<63))))))
	large := t.Fresh(isel.I64, x86.I(x86.SARI, 8, out, low).WithImm(63))
	t.Define(op, x86.I(x86.OR, 8, out, low, t.Fresh(isel.I64, x86.I(x86.AND, 8, out, rest, large))))
}

// selectBitcast serves the casts between classes of register.
func (t *target) selectBitcast(op *ir.Op) {
	k := t.Kind(op.Result())
	if in, ok := t.logicOnFloats(op.Operand(0)); ok {
		t.Define(op, in)
		return
	}
	opcode := x86.MOVDTOR
	if k.IsFloat() {
		opcode = x86.MOVDTOX
	}
	t.Define(op, x86.I(opcode, k.Size(), out, t.Reg(op.Operand(0))))
}

// logicOnFloats returns the instruction for bitwise ops on the bits of floats, which saves a trip through integer registers.
func (t *target) logicOnFloats(v *ir.Value) (asm.Inst, bool) {
	const depth = 3
	if opcode := floatLogic(v.Op()); opcode != 0 && t.isInFloats(v, depth) {
		return x86.I(opcode, 16, out, t.asFloat(v.Op().Operand(0)), t.asFloat(v.Op().Operand(1))), true
	}
	return asm.Inst{}, false
}

func floatLogic(op *ir.Op) asm.Opcode {
	switch {
	case op == nil:
	case op.Def() == llvm.AndDef:
		return x86.ANDPS
	case op.Def() == llvm.OrDef:
		return x86.ORPS
	case op.Def() == llvm.XOrDef:
		return x86.XORPS
	}
	return 0
}

// isInFloats reports whether an integer is a constant, the bits of a float, or logic on those that nothing else needs.
func (t *target) isInFloats(v *ir.Value, depth int) bool {
	if _, ok := t.Bits(v); ok {
		return true
	} else if cast, ok := ir.DefinedBy[llvm.BitcastOp](v); ok {
		return t.Kind(cast.Operand(0)).IsFloat()
	}
	return depth > 0 && floatLogic(v.Op()) != 0 && t.CanFold(v) && t.isInFloats(v.Op().Operand(0), depth-1) && t.isInFloats(v.Op().Operand(1), depth-1)
}

// asFloat returns such an integer in a vector register.
func (t *target) asFloat(v *ir.Value) asm.Reg {
	if bits, ok := t.Bits(v); ok {
		return t.Lanes(bits)
	} else if in, ok := t.logicOnFloats(v); ok {
		return t.Fresh(isel.F64, in)
	}
	return t.Reg(v.Op().Operand(0))
}
