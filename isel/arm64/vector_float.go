package arm64

import (
	"math"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func floatRows() []vectorRow {
	lanewise := (*target).lanewise
	return []vectorRow{
		{llvm.FAddDef, floats, lanewise, a64.VFADD},
		{llvm.FSubDef, floats, lanewise, a64.VFSUB},
		{llvm.FMulDef, floats, (*target).multiplyFloats, a64.VFMUL},
		{llvm.FDivDef, floats, lanewise, a64.VFDIV},
		{llvm.FMADef, floats, (*target).multiplyAndAdd, a64.FMLA},
		{llvm.SqrtDef, floats, lanewise, a64.VFSQRT},
		{llvm.FNegDef, floats, lanewise, a64.VFNEG},
		{llvm.FAbsDef, floats, lanewise, a64.VFABS},
		{llvm.CopySignDef, floats, (*target).copySigns, a64.BIT},
		{llvm.MinimumDef, floats, lanewise, a64.FMIN},
		{llvm.MaximumDef, floats, lanewise, a64.FMAX},
		{llvm.MinNumDef, floats, (*target).extremeNumbers, a64.FMINNM},
		{llvm.MaxNumDef, floats, (*target).extremeNumbers, a64.FMAXNM},
		{llvm.CeilDef, floats, lanewise, a64.VFRINTP},
		{llvm.FloorDef, floats, lanewise, a64.VFRINTM},
		{llvm.FTruncDef, floats, lanewise, a64.VFRINTZ},
		{llvm.RoundDef, floats, lanewise, a64.VFRINTA},
		{llvm.RoundEvenDef, floats, lanewise, a64.VFRINTN},
		{llvm.RintDef, floats, lanewise, a64.VFRINTN},
		{llvm.NearbyIntDef, floats, lanewise, a64.VFRINTN},
	}
}

func (t *target) multiplyFloats(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return t.product(op.Operand(0), op.Operand(1), opcode, a64.FMULE)
}

func (t *target) multiplyAndAdd(op *ir.Op, opcode asm.Opcode) asm.Inst {
	x, y, byLane := op.Operand(0), op.Operand(1), a64.FMLAE
	if neg, ok := t.Absorbed(x, llvm.FNegDef); ok {
		x, opcode, byLane = neg.Operand(0), a64.FMLS, a64.FMLSE
	} else if neg, ok := t.Absorbed(y, llvm.FNegDef); ok {
		y, opcode, byLane = neg.Operand(0), a64.FMLS, a64.FMLSE
	}
	return addingTo(t.Reg(op.Operand(2)), t.product(x, y, opcode, byLane))
}

func (t *target) copySigns(op *ir.Op, opcode asm.Opcode) asm.Inst {
	in, signs := t.lanewise(op, opcode), int64(math.MinInt64)
	if in.Size == 4 {
		signs |= 1 << 31
	}
	in.Regs[3] = t.Const(isel.V16, signs)
	return in
}

func (t *target) extremeNumbers(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return asm.I(opcode, t.laneSize(op.Result()), out, t.quietOperand(op, 0), t.quietOperand(op, 1))
}

// quietOperand returns an operand with no signalling NaN, which fminnm and its kin would not pass over.
func (t *target) quietOperand(op *ir.Op, i int) asm.Reg {
	v := op.Operand(i)
	flags, _ := op.Attr("fastmathFlags").(ir.EnumAttr)
	if llvm.FastMath(flags.Value)&llvm.NoNaNs != 0 || t.isQuiet(v) {
		return t.Reg(v)
	}
	return t.vector(a64.FMAXNM, t.laneSize(v), t.Reg(v), t.Reg(v))
}

func (t *target) isQuiet(v *ir.Value) bool {
	if v.Op() == nil {
		return false
	}
	switch v.Op().Def() {
	case llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef, llvm.FMADef, llvm.SqrtDef, llvm.SIToFPDef, llvm.UIToFPDef,
		llvm.MinNumDef, llvm.MaxNumDef, llvm.MinimumDef, llvm.MaximumDef, simd.FPExtDef:
		return true
	}
	// A NaN has these bits of its exponent set, as few other constants do.
	const topBits = 0x7F
	bytes, ok := t.Bytes(v)
	for size, end := int(t.laneSize(v)), len(bytes); end > 0; end -= size {
		ok = ok && bytes[end-1]&topBits != topBits
	}
	return ok
}
