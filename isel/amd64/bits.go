package amd64

import (
	"math"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) selectAnd(op *ir.Op) {
	x, y := t.Operands(op, t.foldability)
	size := t.Kind(x).Width()
	if mask, ok := t.Bits(y); ok {
		t.Define(op, t.masked(size, t.Reg(x), mask))
		return
	}
	for i := 0; i < 2 && t.Level >= V3; i, x, y = i+1, y, x {
		if inner, ok := t.Inverted(y); ok {
			t.Define(op, t.withOperand(x86.I(x86.ANDN, size, out, t.Reg(inner)), 2, x, size))
			return
		}
		if inner, n, ok := t.PlusConstant(y); ok && inner == x && n == -1 {
			t.Define(op, x86.I(x86.BLSR, size, out, t.Reg(x)))
			return
		}
		if t.negates(y, x) {
			t.Define(op, x86.I(x86.BLSI, size, out, t.Reg(x)))
			return
		}
	}
	t.binary(op, x86.AND)
}

func (t *target) negates(v, of *ir.Value) bool {
	sub, ok := ir.DefinedBy[llvm.SubOp](v)
	return ok && sub.RHS() == of && t.Is(sub.LHS(), 0)
}

// masked returns the instruction that ands x with a constant. A move with zeros leaves x as it is.
func (t *target) masked(size uint8, x asm.Reg, mask int64) asm.Inst {
	switch {
	case mask == math.MaxUint8:
		return x86.I(x86.MOVZXB, 4, out, x)
	case mask == math.MaxUint16:
		return x86.I(x86.MOVZXW, 4, out, x)
	case mask == math.MaxUint32:
		return x86.I(x86.MOV, 4, out, x)
	case mask>>32 == 0:
		return x86.I(x86.ANDI, 4, out, x).WithImm(int64(int32(mask)))
	case fitsImmediate(mask):
		return x86.I(x86.ANDI, size, out, x).WithImm(mask)
	}
	return x86.I(x86.AND, size, out, x, t.Const(isel.I64, mask))
}

// combine selects an or or an xor.
func (t *target) combine(op *ir.Op, withReg, withImm asm.Opcode) {
	if x := op.Operand(0); withReg == x86.XOR && t.Is(op.Operand(1), -1) {
		t.Define(op, x86.I(x86.NOT, t.Kind(x).Width(), out, t.Reg(x)))
	} else if !t.rotate(op) {
		t.arithmetic(op, withReg, withImm)
	}
}

// rotate selects op if it is a rotation.
func (t *target) rotate(op *ir.Op) bool {
	x, amount, ok := t.Rotation(op)
	if !ok {
		return false
	}
	n, isConstant := t.Bits(amount)
	in := x86.I(x86.RORI, t.Kind(x).Size(), out, t.Reg(x)).WithImm(n)
	if !isConstant {
		t.Copy(x86.RCX, t.Reg(amount))
		in.Op = x86.ROR
	} else if t.Level >= V3 {
		in.Op = x86.RORX
	}
	t.Define(op, in)
	return true
}

// testZero returns the instruction that sets the zero flag if v is zero, if one can also do the op that gives v.
func (t *target) testZero(v *ir.Value) (asm.Inst, bool) {
	k := t.Kind(v)
	if x, mask, ok := t.Masked(v); ok && mask>>31 == 0 {
		size := min(k.Size(), 4)
		if mask <= math.MaxInt8 {
			size = 1
		}
		return x86.I(x86.TESTI, size, t.Reg(x)).WithImm(mask), true
	}
	if and, ok := t.Absorbed(v, llvm.AndDef); ok {
		x, y := t.Operands(and, t.foldability)
		return t.withOperand(x86.I(x86.TEST, k.Size(), t.Reg(x)), 1, y, k.Size()), true
	}
	return asm.Inst{}, false
}
