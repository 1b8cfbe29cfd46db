package arm64

import (
	"math"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) floatRules() {
	t.Rule(func(op *ir.Op) { t.Define(op, t.binary(op, a64.FADD)) }, llvm.FAddDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.binary(op, a64.FSUB)) }, llvm.FSubDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.binary(op, a64.FDIV)) }, llvm.FDivDef)
	t.Rule(t.selectFMul, llvm.FMulDef)
	t.Rule(func(op *ir.Op) { t.changeSign(op, a64.FNEG, llvm.FMulDef, a64.FNMUL) }, llvm.FNegDef)
	t.Rule(func(op *ir.Op) { t.changeSign(op, a64.FABS, llvm.FSubDef, a64.FABD) }, llvm.FAbsDef)
	// The instructions on vectors do as well for the first lane alone.
	t.Rule(func(op *ir.Op) { t.Define(op, t.lanewise(op, a64.FMIN)) }, llvm.MinimumDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.lanewise(op, a64.FMAX)) }, llvm.MaximumDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.extremeNumbers(op, a64.FMINNM)) }, llvm.MinNumDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.extremeNumbers(op, a64.FMAXNM)) }, llvm.MaxNumDef)
	t.Rule(t.selectCopySign, llvm.CopySignDef)

	t.Rule(func(op *ir.Op) { t.unary(op, a64.FSQRT) }, llvm.SqrtDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FRINTN) }, llvm.RoundEvenDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FRINTA) }, llvm.RoundDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FRINTM) }, llvm.FloorDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FRINTP) }, llvm.CeilDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FRINTZ) }, llvm.FTruncDef)
	t.Rule(func(op *ir.Op) { t.unary(op, a64.FCVT) }, llvm.FPExtDef, llvm.FPTruncDef)

	t.Rule(func(op *ir.Op) { t.toFloat(op, a64.SCVTFS, a64.SCVTFD, true) }, llvm.SIToFPDef)
	t.Rule(func(op *ir.Op) { t.toFloat(op, a64.UCVTFS, a64.UCVTFD, false) }, llvm.UIToFPDef)
	t.Rule(func(op *ir.Op) { t.toInteger(op, a64.FCVTZSS, a64.FCVTZSD) }, llvm.FPToSIDef)
	t.Rule(func(op *ir.Op) { t.toInteger(op, a64.FCVTZUS, a64.FCVTZUD) }, llvm.FPToUIDef)
	t.Rule(t.selectBitcast, llvm.BitcastDef)
}

func (t *target) unary(op *ir.Op, opcode asm.Opcode) {
	t.Define(op, asm.I(opcode, t.Kind(op.Operand(0)).Size(), out, t.Reg(op.Operand(0))))
}

func (t *target) binary(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return asm.I(opcode, t.Kind(op.Result()).Size(), out, t.Reg(op.Operand(0)), t.Reg(op.Operand(1)))
}

func (t *target) selectFMul(op *ir.Op) {
	if x, ok := t.Doubled(op); ok {
		t.Define(op, asm.I(a64.FADD, t.Kind(x).Size(), out, t.Reg(x), t.Reg(x)))
	} else {
		t.Define(op, t.binary(op, a64.FMUL))
	}
}

// changeSign selects op alone, or together with the op of kind inner that gives its
// operand. The combined instructions round just as the two would.
func (t *target) changeSign(op *ir.Op, alone asm.Opcode, inner *ir.OpDef, combined asm.Opcode) {
	if source, ok := t.Absorbed(op.Operand(0), inner); ok {
		t.Define(op, t.binary(source, combined))
	} else {
		t.unary(op, alone)
	}
}

func (t *target) selectCopySign(op *ir.Op) {
	k := t.Kind(op.Result())
	signBit := t.Const(k, k.Encoding(math.Copysign(0, -1)))
	t.Define(op, asm.I(a64.BIT, k.Size(), out, t.Reg(op.Operand(0)), t.Reg(op.Operand(1)), signBit))
}

func (t *target) toFloat(op *ir.Op, single, double asm.Opcode, signed bool) {
	v, k := op.Operand(0), t.Kind(op.Result())
	if t.Kind(v) == isel.I1 && !signed {
		t.Define(op, asm.I(a64.FCSEL, k.Size(), out, t.Const(k, k.Encoding(1)), t.Const(k, 0)).WithCond(t.flags(v)))
	} else {
		t.Define(op, asm.I(k.Pick(single, double), t.Kind(v).Width(), out, t.AtWidth(v, signed)))
	}
}

func (t *target) toInteger(op *ir.Op, single, double asm.Opcode) {
	v := op.Operand(0)
	t.Define(op, asm.I(t.Kind(v).Pick(single, double), t.Kind(op.Result()).Width(), out, t.Reg(v)))
}

// selectBitcast serves the casts between classes of register.
func (t *target) selectBitcast(op *ir.Op) {
	if t.Kind(op.Result()).IsFloat() {
		t.unary(op, a64.FMOVTOV)
	} else {
		t.unary(op, a64.FMOVTOR)
	}
}
