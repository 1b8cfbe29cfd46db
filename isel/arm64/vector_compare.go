package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func comparisonRows() []vectorRow {
	return []vectorRow{
		{simd.ICmpDef, integers, (*target).compareIntegerLanes, 0},
		{simd.FCmpDef, floats, (*target).compareFloatLanes, 0},
		{simd.BlendDef, anyLane, (*target).blend, 0},
		{simd.MaskBitsDef, integers, (*target).maskBits, 0},
	}
}

// A relation holds the instructions for x > y or the like: on two registers, and if
// there are any, for when y is zero and when x is.
type relation struct{ plain, yIsZero, xIsZero asm.Opcode }

var (
	integerRelations = [...]relation{
		arith.IntEQ:  {a64.CMEQ, a64.CMEQZ, a64.CMEQZ},
		arith.IntSGT: {a64.CMGT, a64.CMGTZ, a64.CMLTZ},
		arith.IntSGE: {a64.CMGE, a64.CMGEZ, a64.CMLEZ},
		arith.IntUGT: {plain: a64.CMHI},
		arith.IntUGE: {plain: a64.CMHS},
	}
	floatRelations = [...]relation{
		arith.FloatOEQ: {a64.FCMEQ, a64.FCMEQZ, a64.FCMEQZ},
		arith.FloatOGT: {a64.FCMGT, a64.FCMGTZ, a64.FCMLTZ},
		arith.FloatOGE: {a64.FCMGE, a64.FCMGEZ, a64.FCMLEZ},
	}
)

func (t *target) compareIntegerLanes(op *ir.Op, _ asm.Opcode) asm.Inst {
	switch p := arith.IntPredicate(simd.ICmpOp{Op: op}.Predicate()); p {
	case arith.IntSLT, arith.IntSLE, arith.IntULT, arith.IntULE:
		return t.relate(integerRelations[p.Swapped()], op.Operand(1), op.Operand(0))
	default:
		return t.relate(integerRelations[p], op.Operand(0), op.Operand(1))
	}
}

func (t *target) compareFloatLanes(op *ir.Op, _ asm.Opcode) asm.Inst {
	p := arith.FloatPredicate(simd.FCmpOp{Op: op}.Predicate())
	if p == arith.FloatOLT || p == arith.FloatOLE {
		return t.relate(floatRelations[p.Swapped()], op.Operand(1), op.Operand(0))
	}
	return t.relate(floatRelations[p], op.Operand(0), op.Operand(1))
}

func (t *target) relate(r relation, x, y *ir.Value) asm.Inst {
	switch size := t.laneSize(x); {
	case r.yIsZero != 0 && t.isFilledWith(y, 0):
		return asm.I(r.yIsZero, size, out, t.Reg(x))
	case r.xIsZero != 0 && t.isFilledWith(x, 0):
		return asm.I(r.xIsZero, size, out, t.Reg(y))
	default:
		return asm.I(r.plain, size, out, t.Reg(x), t.Reg(y))
	}
}

// notZero returns the instruction for the opposite of a mask, if that says which lanes are zero.
func (t *target) notZero(mask *ir.Value) (asm.Inst, bool) {
	cmp, ok := t.Absorbed(mask, simd.ICmpDef)
	if !ok || arith.IntPredicate(simd.ICmpOp{Op: cmp}.Predicate()) != arith.IntEQ || !t.isFilledWith(cmp.Operand(1), 0) {
		return asm.Inst{}, false
	}
	x := cmp.Operand(0)
	if and, ok := t.Absorbed(x, llvm.AndDef); ok {
		return t.lanewise(and, a64.CMTST), true
	}
	return asm.I(a64.CMTST, t.laneSize(x), out, t.Reg(x), t.Reg(x)), true
}

// blend has an instruction for each operand that it might overwrite.
func (t *target) blend(op *ir.Op, _ asm.Opcode) asm.Inst {
	mask, yes, no := op.Operand(0), op.Operand(1), op.Operand(2)
	if opposite, ok := t.complemented(mask); ok {
		mask, yes, no = opposite, no, yes
	}
	// The result is likely to be wanted where an argument of this block is: for the next trip of a loop, or to return.
	isCarried := func(v *ir.Value) bool {
		return v.Op() == nil && t.InSameBlock(v) && (!v.Block().IsEntry() || op.Next().Def() == llvm.ReturnDef)
	}
	maskIsNeeded := !t.soleUse(mask) && !isCarried(yes)
	switch {
	case t.isFilledWith(no, 0):
		return asm.I(a64.VAND, 1, out, t.Reg(yes), t.Reg(mask))
	case t.isFilledWith(yes, 0):
		return asm.I(a64.VBIC, 1, out, t.Reg(no), t.Reg(mask))
	case isCarried(no) || maskIsNeeded && t.soleUse(no):
		return asm.I(a64.BIT, 1, out, t.Reg(no), t.Reg(yes), t.Reg(mask))
	case isCarried(yes) || maskIsNeeded && t.soleUse(yes):
		return asm.I(a64.BIF, 1, out, t.Reg(yes), t.Reg(no), t.Reg(mask))
	}
	return asm.I(a64.BSL, 1, out, t.Reg(mask), t.Reg(yes), t.Reg(no))
}

// maskBits keeps in each lane the bit that stands for it, and adds them up.
func (t *target) maskBits(op *ir.Op, _ asm.Opcode) asm.Inst {
	size := t.laneSize(op.Operand(0))
	var weights [vectorBytes]byte
	for lane := range vectorBytes / size {
		weights[lane*size] = 1 << (lane % 8)
	}
	bits := t.vector(a64.VAND, size, t.Reg(op.Operand(0)), t.VectorConst(isel.V16, string(weights[:])))
	if size == 1 { // The second eight go in the high bytes of wider lanes.
		high := t.Fresh(isel.V16, asm.I(a64.EXT, 1, out, bits, bits).WithImm(8))
		bits, size = t.vector(a64.ZIP1, 1, bits, high), 2
	}
	return t.then(across(a64.VADDV, size, bits), a64.UMOV, size)
}
