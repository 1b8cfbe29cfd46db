package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) integerRules() {
	t.Rule(func(op *ir.Op) { t.Define(op, t.sum(op, 1, a64.ADD, a64.ADDX, a64.MADD)) }, llvm.AddDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.sum(op, -1, a64.SUB, a64.SUBX, a64.MSUB)) }, llvm.SubDef)
	t.Rule(t.selectMul, llvm.MulDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.bitwise(op, a64.AND, a64.BIC, a64.ANDI)) }, llvm.AndDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.bitwise(op, a64.ORR, a64.ORN, a64.ORRI)) }, llvm.OrDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.bitwise(op, a64.EOR, a64.EON, a64.EORI)) }, llvm.XOrDef)
	t.Rule(t.selectShiftLeft, llvm.ShlDef)
	t.Rule(func(op *ir.Op) { t.shiftRight(op, a64.UBFM, a64.LSRV) }, llvm.LShrDef)
	t.Rule(func(op *ir.Op) { t.shiftRight(op, a64.SBFM, a64.ASRV) }, llvm.AShrDef)
	t.Rule(func(op *ir.Op) { t.selectExtend(op, false) }, llvm.ZExtDef, llvm.IntToPtrDef)
	t.Rule(func(op *ir.Op) { t.selectExtend(op, true) }, llvm.SExtDef)
}

// regOrZero is Reg for an operand that may be the zero register.
func (t *target) regOrZero(v *ir.Value) asm.Reg {
	if t.Is(v, 0) {
		return a64.ZR
	}
	return t.Reg(v)
}

// foldability says how much is saved if v is an instruction's second operand.
func (t *target) foldability(v *ir.Value) int {
	if _, ok := t.Bits(v); ok {
		return 2
	}
	if t.CanFold(v) {
		switch v.Op().Def() {
		case llvm.MulDef, llvm.ShlDef, llvm.LShrDef, llvm.AShrDef, llvm.SExtDef, llvm.ZExtDef, llvm.XOrDef:
			return 1
		}
	}
	return 0
}

// shifted returns v as another value and the shift that an instruction can apply to it.
func (t *target) shifted(v *ir.Value) (inner *ir.Value, shift int64) {
	if !t.CanFold(v) || len(v.Op().Operands()) != 2 {
		return v, 0
	}
	op, k := v.Op(), t.Kind(v)
	n, ok := t.Bits(op.Operand(1))
	switch def, amount := op.Def(), n&(k.Bits()-1); {
	case !ok:
	case def == llvm.MulDef && ints.IsPowerOfTwo(n):
		return op.Operand(0), a64.LSL + int64(ints.Log2(n))
	case def == llvm.ShlDef:
		return op.Operand(0), a64.LSL + amount
	case def == llvm.LShrDef && k >= isel.I32:
		return op.Operand(0), a64.LSR + amount
	case def == llvm.AShrDef && k >= isel.I32:
		return op.Operand(0), a64.ASR + amount
	}
	return v, 0
}

// maxExtendedShift is the largest shift of an extended operand.
const maxExtendedShift = 4

// extension returns how an instruction widens an operand of a kind from I8 to I32.
func extension(k isel.Kind, signed bool) int64 {
	if signed {
		return [...]int64{isel.I8: a64.SXTB, isel.I16: a64.SXTH, isel.I32: a64.SXTW}[k]
	}
	return [...]int64{isel.I8: a64.UXTB, isel.I16: a64.UXTH, isel.I32: a64.UXTW}[k]
}

// withOperand makes y the operand i of in, folding its shift, and its extension too by
// changing to the opcode extended.
func (t *target) withOperand(in asm.Inst, i int, y *ir.Value, extended asm.Opcode) asm.Inst {
	y, in.Imm = t.shifted(y)
	if op := y.Op(); in.Imm <= maxExtendedShift && in.Regs[i-1] != a64.ZR && t.CanFold(y) && (op.Def() == llvm.SExtDef || op.Def() == llvm.ZExtDef) {
		if narrow := op.Operand(0); t.Kind(narrow) != isel.I1 {
			in.Op, in.Imm, y = extended, in.Imm+extension(t.Kind(narrow), op.Def() == llvm.SExtDef), narrow
		}
	}
	in.Regs[i] = t.regOrZero(y)
	return in
}

// sum returns the instruction for x + sign*y.
func (t *target) sum(op *ir.Op, sign int64, plain, extended, withProduct asm.Opcode) asm.Inst {
	x, y := t.Operands(op, t.foldability)
	size := t.Kind(x).Width()
	if n, ok := t.Bits(y); ok {
		return t.plus(size, t.Reg(x), sign*n)
	}
	if in, ok := t.rotation(op); ok {
		return in
	}
	if mul, ok := t.Absorbed(y, llvm.MulDef); ok {
		if inner, _ := t.shifted(y); inner == y {
			return asm.I(withProduct, size, out, t.Reg(mul.Operand(0)), t.Reg(mul.Operand(1)), t.regOrZero(x))
		}
	}
	return t.withOperand(asm.I(plain, size, out, t.regOrZero(x)), 2, y, extended)
}

func (t *target) plus(size uint8, x asm.Reg, n int64) asm.Inst {
	if a64.IsArithmetic(n) {
		return asm.I(a64.ADDI, size, out, x).WithImm(n)
	}
	return asm.I(a64.ADD, size, out, x, t.Const(isel.I64, n))
}

func (t *target) bitwise(op *ir.Op, plain, inverted, withImm asm.Opcode) asm.Inst {
	x, y := t.Operands(op, t.foldability)
	k := t.Kind(x)
	if k == isel.I1 {
		if cond, ok := t.chain(op, maxChain); ok {
			return toBit(cond, a64.CSINC)
		}
	}
	if in, ok := t.rotation(op); ok {
		return in
	}
	if mask, ok := t.Bits(y); ok && plain == a64.AND && ints.IsPowerOfTwo(mask+1) && mask > 0 {
		width := int64(ints.Log2(mask + 1))
		if inner, shift := t.shifted(x); shift >= a64.LSR && shift%a64.LSR+width <= k.Bits() {
			return asm.I(a64.UBFM, k.Width(), out, t.Reg(inner)).WithImm(a64.Extract(shift%a64.LSR, width))
		}
	}
	// The bits beyond a narrow value are free, so either extension of a constant will do.
	for _, signed := range [...]bool{true, false} {
		switch n, ok := t.Widened(y, signed); {
		case ok && n == -1 && plain == a64.EOR:
			return asm.I(a64.ORN, k.Width(), out, a64.ZR, t.Reg(x))
		case ok && a64.IsLogical(k.Width(), n):
			return asm.I(withImm, k.Width(), out, t.Reg(x)).WithImm(n)
		}
	}
	if inner, ok := t.Inverted(y); ok {
		plain, y = inverted, inner
	}
	y, shift := t.shifted(y)
	return asm.I(plain, k.Width(), out, t.Reg(x), t.regOrZero(y)).WithImm(shift)
}

// rotation returns the instruction for op, if that is a rotation.
func (t *target) rotation(op *ir.Op) (asm.Inst, bool) {
	x, amount, ok := t.Rotation(op)
	if !ok {
		return asm.Inst{}, false
	}
	if n, ok := t.Bits(amount); ok {
		return asm.I(a64.EXTR, t.Kind(x).Size(), out, t.Reg(x), t.Reg(x)).WithImm(n), true
	}
	return asm.I(a64.RORV, t.Kind(x).Size(), out, t.Reg(x), t.Reg(amount)), true
}

func (t *target) selectMul(op *ir.Op) {
	x, y := t.Operands(op, t.foldability)
	if factor, ok := t.Bits(y); ok {
		t.Define(op, t.times(t.Kind(x).Width(), t.Reg(x), factor))
	} else {
		t.Define(op, asm.I(a64.MADD, t.Kind(x).Width(), out, t.Reg(x), t.Reg(y), a64.ZR))
	}
}

// times returns the instruction that multiplies x by a constant.
func (t *target) times(size uint8, x asm.Reg, factor int64) asm.Inst {
	switch {
	case ints.IsPowerOfTwo(factor):
		return shiftLeft(size, x, int64(ints.Log2(factor)))
	case factor > 0 && ints.IsPowerOfTwo(factor-1):
		return asm.I(a64.ADD, size, out, x, x).WithImm(int64(ints.Log2(factor - 1)))
	case ints.IsPowerOfTwo(1 - factor):
		return asm.I(a64.SUB, size, out, x, x).WithImm(int64(ints.Log2(1 - factor)))
	}
	return asm.I(a64.MADD, size, out, x, t.Const(isel.I64, factor), a64.ZR)
}

// withMultiple returns the instruction that adds y*factor to x, or subtracts it.
func (t *target) withMultiple(plain, withProduct asm.Opcode, x, y asm.Reg, factor int64) asm.Inst {
	if ints.IsPowerOfTwo(factor) {
		return asm.I(plain, 8, out, x, y).WithImm(int64(ints.Log2(factor)))
	}
	return asm.I(withProduct, 8, out, y, t.Const(isel.I64, factor), x)
}

func shiftLeft(size uint8, x asm.Reg, n int64) asm.Inst {
	return asm.I(a64.UBFM, size, out, x).WithImm(a64.Insert(size, n, 8*int64(size)-n))
}

func (t *target) selectShiftLeft(op *ir.Op) {
	size, x := t.Kind(op.Result()).Width(), t.Reg(op.Operand(0))
	if n, ok := t.ConstantShift(op); ok {
		t.Define(op, shiftLeft(size, x, n))
	} else {
		t.Define(op, asm.I(a64.LSLV, size, out, x, t.Reg(t.ShiftCount(op))))
	}
}

func (t *target) shiftRight(op *ir.Op, byImm, byReg asm.Opcode) {
	k, v := t.Kind(op.Result()), op.Operand(0)
	if n, ok := t.ConstantShift(op); ok {
		t.Define(op, asm.I(byImm, k.Width(), out, t.Reg(v)).WithImm(a64.Extract(n, k.Bits()-n)))
	} else {
		t.Define(op, asm.I(byReg, k.Width(), out, t.AtWidth(v, byImm == a64.SBFM), t.Reg(t.ShiftCount(op))))
	}
}

func (t *target) selectExtend(op *ir.Op, signed bool) {
	switch v := op.Operand(0); {
	case t.Kind(v) != isel.I1 || !t.CanFold(v):
		t.Define(op, t.Extend(v, signed))
	case signed:
		t.Define(op, toBit(t.flags(v), a64.CSINV))
	default:
		t.Define(op, toBit(t.flags(v), a64.CSINC))
	}
}

// Extend implements isel.Target.
func (t *target) Extend(v *ir.Value, signed bool) asm.Inst {
	k := t.Kind(v)
	if pointer, ok := t.FoldableLoad(v); ok && k != isel.I1 {
		if signed {
			return t.withAddress(asm.I(a64.LDRS, k.Size()), pointer)
		}
		return t.withAddress(asm.I(a64.LDR, k.Size()), pointer)
	}
	if l, ok := t.asLane(v); ok && t.CanFold(v) {
		return t.extendLane(l, signed)
	}
	switch field := a64.Extract(0, k.Bits()); {
	case signed:
		return asm.I(a64.SBFM, 8, out, t.Reg(v)).WithImm(field)
	case k == isel.I32:
		return asm.I(a64.MOV, 4, out, t.Reg(v))
	default:
		return asm.I(a64.UBFM, 4, out, t.Reg(v)).WithImm(field)
	}
}

// Divide implements isel.Target.
func (t *target) Divide(size uint8, x, y asm.Reg, signed, remainder bool) asm.Inst {
	in := asm.I(a64.UDIV, size, out, x, y)
	if signed {
		in.Op = a64.SDIV
	}
	if remainder {
		return asm.I(a64.MSUB, size, out, t.Fresh(isel.I64, in), y, x)
	}
	return in
}

// Compute implements isel.Target.
func (t *target) Compute(op isel.Operator, x, y asm.Reg, n int64) asm.Inst {
	switch op {
	case isel.AddShifted:
		if n != 0 {
			n += a64.LSR
		}
		return asm.I(a64.ADD, 8, out, x, y).WithImm(n)
	case isel.SubtractTimes:
		return t.withMultiple(a64.SUB, a64.MSUB, x, y, n)
	case isel.Or:
		return asm.I(a64.ORR, 8, out, x, y)
	case isel.AddConstant:
		return t.plus(8, x, n)
	case isel.AndConstant:
		if a64.IsLogical(8, n) {
			return asm.I(a64.ANDI, 8, out, x).WithImm(n)
		}
		return asm.I(a64.AND, 8, out, x, t.Const(isel.I64, n))
	case isel.High:
		return asm.I(a64.UMULH, 8, out, x, t.RegOrConst(y, n))
	case isel.SignedHigh:
		return asm.I(a64.SMULH, 8, out, x, t.RegOrConst(y, n))
	case isel.ShiftRight:
		return asm.I(a64.UBFM, 8, out, x).WithImm(a64.Extract(n, 64-n))
	case isel.ShiftRightSigned:
		return asm.I(a64.SBFM, 8, out, x).WithImm(a64.Extract(n, 64-n))
	}
	if y != asm.NoReg {
		return asm.I(a64.MADD, 8, out, x, y, a64.ZR)
	}
	return t.times(8, x, n)
}
