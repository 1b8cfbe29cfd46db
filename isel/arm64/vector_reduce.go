package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func reductionRows() []vectorRow {
	return []vectorRow{
		{llvm.ReduceAddDef, integers, (*target).reduceIntegers, a64.VADDV},
		{llvm.ReduceSMinDef, upTo32, (*target).reduceIntegers, a64.SMINV},
		{llvm.ReduceSMaxDef, upTo32, (*target).reduceIntegers, a64.SMAXV},
		{llvm.ReduceUMinDef, upTo32, (*target).reduceIntegers, a64.UMINV},
		{llvm.ReduceUMaxDef, upTo32, (*target).reduceIntegers, a64.UMAXV},
		{llvm.ReduceFMinimumDef, floats, (*target).reduceFloats, a64.FMINV},
		{llvm.ReduceFMaximumDef, floats, (*target).reduceFloats, a64.FMAXV},
		{llvm.ReduceFMinDef, floats, (*target).reduceNumbers, a64.FMINNMV},
		{llvm.ReduceFMaxDef, floats, (*target).reduceNumbers, a64.FMAXNMV},
	}
}

var pairwise = [...]asm.Opcode{a64.VADDV: a64.ADDP, a64.FMINV: a64.FMINP, a64.FMAXV: a64.FMAXP, a64.FMINNMV: a64.FMINNMP, a64.FMAXNMV: a64.FMAXNMP}

// across returns the instruction that combines the lanes of x in the first. Two lanes are a pair.
func across(opcode asm.Opcode, size uint8, x asm.Reg) asm.Inst {
	if size < 8 {
		return asm.I(opcode, size, out, x)
	}
	return asm.I(pairwise[opcode], size, out, x, x)
}

func (t *target) reduceFloats(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return across(opcode, t.laneSize(op.Operand(0)), t.Reg(op.Operand(0)))
}

func (t *target) reduceNumbers(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return across(opcode, t.laneSize(op.Operand(0)), t.quietOperand(op, 0))
}

func (t *target) reduceIntegers(op *ir.Op, opcode asm.Opcode) asm.Inst {
	size := t.laneSize(op.Operand(0))
	return t.then(across(opcode, size, t.Reg(op.Operand(0))), a64.UMOV, size)
}
