package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func conversionRows() []vectorRow {
	lanewise := (*target).lanewise
	return []vectorRow{
		{llvm.SIToFPDef, i32 | i64, lanewise, a64.VSCVTF},
		{llvm.UIToFPDef, i32 | i64, lanewise, a64.VUCVTF},
		{llvm.FPToSIDef, floats, lanewise, a64.VFCVTZS},
		{llvm.FPToUIDef, floats, lanewise, a64.VFCVTZU},
		{simd.SExtDef, upTo32, (*target).widen, a64.SXTL},
		{simd.ZExtDef, upTo32, (*target).widen, a64.UXTL},
		{simd.FPExtDef, i16 | f32, (*target).widen, a64.FCVTL},
		{simd.FPTruncDef, floats, lanewise, a64.FCVTN},
		{simd.SIToFPDef, i32, (*target).widenToFloats, a64.VSCVTF},
		{simd.FPToSIDef, f64, (*target).narrowToIntegers, a64.VFCVTZS},
		{simd.PackDef, integers &^ i8, (*target).pack, a64.UZP1},
	}
}

func (t *target) widen(op *ir.Op, opcode asm.Opcode) asm.Inst {
	source, half := t.lowHalf(op.Operand(0))
	return asm.I(opcode, t.laneSize(op.Result()), out, t.Reg(source)).WithCond(half)
}

func (t *target) widenToFloats(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return t.then(t.widen(op, a64.SXTL), opcode, 8)
}

func (t *target) narrowToIntegers(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return t.then(t.lanewise(op, opcode), a64.XTN, 8)
}

func (t *target) pack(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return asm.I(opcode, t.laneSize(op.Result()), out, t.Reg(op.Operand(0)), t.Reg(op.Operand(1)))
}

// An extendedHalf is half of a vector of integers, with lanes twice as wide.
type extendedHalf struct {
	source *ir.Value
	half   asm.Cond
	signed bool
}

func (t *target) extendedHalf(v *ir.Value) (extendedHalf, bool) {
	op := v.Op()
	if op == nil || op.Def() != simd.SExtDef && op.Def() != simd.ZExtDef || !t.InSameBlock(v) {
		return extendedHalf{}, false
	}
	source, half := t.lowHalf(op.Operand(0))
	return extendedHalf{source, half, op.Def() == simd.SExtDef}, true
}

func (e extendedHalf) pick(signed, unsigned asm.Opcode) asm.Opcode {
	if e.signed {
		return signed
	}
	return unsigned
}
