package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) integerRules() {
	t.Rule(t.selectAdd, llvm.AddDef)
	t.Rule(t.selectSub, llvm.SubDef)
	t.Rule(t.selectMul, llvm.MulDef)
	t.Rule(func(op *ir.Op) { t.arithmetic(op, x86.AND, x86.ANDI) }, llvm.AndDef)
	t.Rule(func(op *ir.Op) { t.arithmetic(op, x86.OR, x86.ORI) }, llvm.OrDef)
	t.Rule(func(op *ir.Op) { t.arithmetic(op, x86.XOR, x86.XORI) }, llvm.XOrDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SHLI, x86.SHL, x86.SHLX) }, llvm.ShlDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SHRI, x86.SHR, x86.SHRX) }, llvm.LShrDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SARI, x86.SAR, x86.SARX) }, llvm.AShrDef)
	t.Rule(t.selectDivide, llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef)
	t.Rule(func(op *ir.Op) { t.define(op, t.extend(op.Operand(0), false)) }, llvm.ZExtDef, llvm.IntToPtrDef)
	t.Rule(func(op *ir.Op) { t.define(op, t.extend(op.Operand(0), true)) }, llvm.SExtDef)
}

// define emits in with the result of op as its own.
func (t *target) define(op *ir.Op, in asm.Inst) {
	in.Regs[0] = t.Reg(op.Result())
	t.Emit(in)
}

// width returns the size to compute a value at: narrow integers use 32 bits.
func width(k isel.Kind) uint8 { return max(k.Size(), 4) }

func fitsImmediate(n int64) bool { return n == int64(int32(n)) }

func (t *target) immediate(v *ir.Value) (int64, bool) {
	bits, ok := t.Bits(v)
	return bits, ok && fitsImmediate(bits)
}

// operands returns those of a binary op. If it commutes, the second is the one
// that could be an immediate or in memory.
func (t *target) operands(op *ir.Op) (x, y *ir.Value) {
	x, y = op.Operand(0), op.Operand(1)
	if op.Has(ir.Commutative) && t.foldability(x) > t.foldability(y) {
		return y, x
	}
	return x, y
}

func (t *target) foldability(v *ir.Value) int {
	if _, ok := t.Bits(v); ok {
		return 2
	}
	if _, ok := t.FoldableLoad(v); ok {
		return 1
	}
	return 0
}

// binary selects op as one instruction whose second input may be in memory.
func (t *target) binary(op *ir.Op, opcode asm.Opcode) {
	x, y := t.operands(op)
	size := width(t.Kind(x))
	t.define(op, t.withOperand(x86.I(opcode, size, out, t.Reg(x)), 2, y, size))
}

func (t *target) arithmetic(op *ir.Op, withReg, withImm asm.Opcode) {
	x, y := t.operands(op)
	if imm, ok := t.immediate(y); ok {
		t.define(op, x86.I(withImm, width(t.Kind(x)), out, t.Reg(x)).WithImm(imm))
	} else {
		t.binary(op, withReg)
	}
}

// selectAdd prefers lea, which leaves its inputs as they are.
func (t *target) selectAdd(op *ir.Op) {
	x, y := t.operands(op)
	size := width(t.Kind(x))
	if imm, ok := t.immediate(y); ok {
		t.define(op, x86.I(x86.LEA, size).WithMem(asm.At(t.Reg(x), int32(imm))))
		return
	}
	for range 2 {
		if index, shift, ok := t.scaled(y); ok {
			t.define(op, x86.I(x86.LEA, size).WithMem(asm.Mem{Kind: asm.MemBase, Base: t.Reg(x), Index: t.Reg(index), Shift: shift}))
			return
		}
		x, y = y, x
	}
	t.binary(op, x86.ADD)
}

// scaled matches a product by 2, 4 or 8 that has one use.
func (t *target) scaled(v *ir.Value) (index *ir.Value, shift uint8, ok bool) {
	op := v.Op()
	if op == nil || op.Def() != llvm.MulDef && op.Def() != llvm.ShlDef || v.OnlyUse() == nil {
		return nil, 0, false
	}
	factor, ok := t.Bits(op.Operand(1))
	if op.Def() == llvm.ShlDef {
		factor = 1 << uint64(factor)
	}
	return op.Operand(0), log2(factor), ok && isScale(factor)
}

func (t *target) selectSub(op *ir.Op) {
	if bits, ok := t.Bits(op.Operand(0)); ok && bits == 0 {
		t.define(op, x86.I(x86.NEG, width(t.Kind(op.Result())), out, t.Reg(op.Operand(1))))
	} else {
		t.arithmetic(op, x86.SUB, x86.SUBI)
	}
}

func (t *target) selectMul(op *ir.Op) {
	x, y := t.operands(op)
	if factor, ok := t.Bits(y); ok {
		t.define(op, t.times(width(t.Kind(x)), t.Reg(x), factor))
	} else {
		t.binary(op, x86.IMUL)
	}
}

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

// times returns the instruction that multiplies x by a constant.
func (t *target) times(size uint8, x asm.Reg, factor int64) asm.Inst {
	switch {
	case isScale(factor - 1):
		return x86.I(x86.LEA, size).WithMem(asm.Mem{Kind: asm.MemBase, Base: x, Index: x, Shift: log2(factor - 1)})
	case isPowerOfTwo(factor):
		return x86.I(x86.SHLI, size, out, x).WithImm(int64(log2(factor)))
	case fitsImmediate(factor):
		return x86.I(x86.IMULI, size, out, x).WithImm(factor)
	}
	return x86.I(x86.IMUL, size, out, x, t.Const(isel.I64, factor))
}

// atWidth returns v with all the bits of its width defined.
func (t *target) atWidth(v *ir.Value, signed bool) asm.Reg {
	if t.Kind(v) < isel.I32 {
		return t.Extended(v, signed)
	}
	return t.Reg(v)
}

func (t *target) shift(op *ir.Op, byImm, byCL, byReg asm.Opcode) {
	v, amount := op.Operand(0), op.Operand(1)
	size := width(t.Kind(v))
	var x asm.Reg
	if byImm == x86.SHLI {
		x = t.Reg(v)
	} else {
		x = t.atWidth(v, byImm == x86.SARI)
	}
	switch n, ok := t.Bits(amount); {
	case ok || t.Kind(v) == isel.I1: // An i1 can be shifted only by zero.
		t.define(op, x86.I(byImm, size, out, x).WithImm(n&(t.Kind(v).Bits()-1)))
	case t.Level >= V3:
		t.define(op, x86.I(byReg, size, out, x, t.Reg(amount)))
	default:
		t.Copy(x86.RCX, t.Reg(amount))
		t.define(op, x86.I(byCL, size, out, x))
	}
}

// extend returns the instruction that widens v to 64 bits.
func (t *target) extend(v *ir.Value, signed bool) asm.Inst {
	k := t.Kind(v)
	switch {
	case k == isel.I1:
		in := x86.I(x86.ANDI, 4, out, t.Reg(v)).WithImm(1)
		if signed {
			in = x86.I(x86.NEG, 8, out, t.fresh(isel.I64, in))
		}
		return in
	case signed:
		op := [...]asm.Opcode{isel.I8: x86.MOVSXB, isel.I16: x86.MOVSXW, isel.I32: x86.MOVSXD}[k]
		return t.withOperand(x86.I(op, 8), 1, v, k.Size())
	}
	return t.withOperand(x86.I(loads[k], 4), 1, v, k.Size())
}

// constant returns v widened to 64 bits, if it is a constant.
func (t *target) constant(v *ir.Value, signed bool) (int64, bool) {
	bits, ok := t.Bits(v)
	if !signed {
		bits &= 1<<t.Kind(v).Bits() - 1
	}
	return bits, ok
}

// Extended implements isel.Target.
func (t *target) Extended(v *ir.Value, signed bool) asm.Reg {
	if t.Kind(v) == isel.I64 {
		return t.Reg(v)
	}
	if bits, ok := t.constant(v, signed); ok {
		return t.Const(isel.I64, bits)
	}
	return t.fresh(isel.I64, t.extend(v, signed))
}

func (t *target) selectDivide(op *ir.Op) {
	def, x, y := op.Def(), op.Operand(0), op.Operand(1)
	signed, remainder := def == llvm.SDivDef || def == llvm.SRemDef, def == llvm.SRemDef || def == llvm.URemDef
	if divisor, ok := t.constant(y, signed); ok && divisor > 1 {
		t.divideByConstant(op, divisor, signed, remainder)
		return
	}
	size, dividend, divisor := width(t.Kind(x)), t.atWidth(x, signed), t.atWidth(y, signed)
	opcode, upper := x86.DIV, t.Const(isel.I64, 0)
	if signed {
		opcode, upper = x86.IDIV, t.fresh(isel.I64, x86.I(x86.SARI, size, out, dividend).WithImm(8*int64(size)-1))
	}
	t.Copy(x86.RAX, dividend)
	t.Copy(x86.RDX, upper)
	t.Emit(x86.I(opcode, size, divisor))
	if remainder {
		t.Copy(t.Reg(op.Result()), x86.RDX)
	} else {
		t.Copy(t.Reg(op.Result()), x86.RAX)
	}
}

func (t *target) divideByConstant(op *ir.Op, divisor int64, signed, remainder bool) {
	x := t.Extended(op.Operand(0), signed)
	step := func(opcode asm.Opcode, a, b asm.Reg) asm.Reg { return t.fresh(isel.I64, x86.I(opcode, 8, out, a, b)) }
	shifted := func(opcode asm.Opcode, a asm.Reg, n int64) asm.Inst { return x86.I(opcode, 8, out, a).WithImm(n) }
	high := func(opcode asm.Opcode, magic uint64) asm.Reg {
		product := t.Temp(isel.I64)
		t.Copy(x86.RAX, t.Const(isel.I64, int64(magic)))
		t.Emit(x86.I(opcode, 8, x))
		t.Copy(product, x86.RDX)
		return product
	}

	var quotient asm.Inst
	switch {
	case signed:
		magic, n := isel.SignedMagic(uint64(divisor))
		floor := t.fresh(isel.I64, shifted(x86.SARI, step(x86.ADD, high(x86.IMULW, magic), x), n))
		quotient = x86.I(x86.SUB, 8, out, floor, t.fresh(isel.I64, shifted(x86.SARI, x, 63)))
	case isPowerOfTwo(divisor) && remainder:
		t.define(op, x86.I(x86.AND, 8, out, x, t.Const(isel.I64, divisor-1)))
		return
	case isPowerOfTwo(divisor):
		quotient = shifted(x86.SHRI, x, int64(log2(divisor)))
	case t.Kind(op.Result()) < isel.I64:
		quotient = x86.I(x86.MOV, 8, out, high(x86.MULW, isel.NarrowMagic(uint64(divisor))))
	default:
		magic, n := isel.UnsignedMagic(uint64(divisor))
		estimate := high(x86.MULW, magic)
		half := t.fresh(isel.I64, shifted(x86.SHRI, step(x86.SUB, x, estimate), 1))
		quotient = shifted(x86.SHRI, step(x86.ADD, half, estimate), n)
	}
	if remainder {
		t.define(op, x86.I(x86.SUB, 8, out, x, t.fresh(isel.I64, t.times(8, t.fresh(isel.I64, quotient), divisor))))
	} else {
		t.define(op, quotient)
	}
}
