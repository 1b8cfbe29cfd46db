package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) integerRules() {
	t.Rule(t.selectAdd, llvm.AddDef)
	t.Rule(t.selectSub, llvm.SubDef)
	t.Rule(t.selectMul, llvm.MulDef)
	t.Rule(t.selectAnd, llvm.AndDef)
	t.Rule(func(op *ir.Op) { t.combine(op, x86.OR, x86.ORI) }, llvm.OrDef)
	t.Rule(func(op *ir.Op) { t.combine(op, x86.XOR, x86.XORI) }, llvm.XOrDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SHLI, x86.SHL, x86.SHLX) }, llvm.ShlDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SHRI, x86.SHR, x86.SHRX) }, llvm.LShrDef)
	t.Rule(func(op *ir.Op) { t.shift(op, x86.SARI, x86.SAR, x86.SARX) }, llvm.AShrDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.Extend(op.Operand(0), false)) }, llvm.ZExtDef, llvm.IntToPtrDef)
	t.Rule(func(op *ir.Op) { t.Define(op, t.Extend(op.Operand(0), true)) }, llvm.SExtDef)
}

func fitsImmediate(n int64) bool { return n == int64(int32(n)) }

func (t *target) immediate(v *ir.Value) (int64, bool) {
	bits, ok := t.Bits(v)
	return bits, ok && fitsImmediate(bits)
}

// foldability ranks what could be an immediate over what could be in memory.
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
	x, y := t.Operands(op, t.foldability)
	size := t.Kind(x).Width()
	t.Define(op, t.withOperand(x86.I(opcode, size, out, t.Reg(x)), 2, y, size))
}

func (t *target) arithmetic(op *ir.Op, withReg, withImm asm.Opcode) {
	x, y := t.Operands(op, t.foldability)
	if imm, ok := t.immediate(y); ok {
		t.Define(op, x86.I(withImm, t.Kind(x).Width(), out, t.Reg(x)).WithImm(imm))
	} else {
		t.binary(op, withReg)
	}
}

// selectAdd prefers lea, which leaves its inputs as they are.
func (t *target) selectAdd(op *ir.Op) {
	x, y := t.Operands(op, t.foldability)
	size := t.Kind(x).Width()
	if imm, ok := t.immediate(y); ok {
		m := t.asAddress(x)
		m.Disp = int32(imm)
		t.Define(op, x86.I(x86.LEA, size).WithMem(m))
		return
	}
	for range 2 {
		if index, shift, ok := t.scaled(y); ok {
			t.Define(op, x86.I(x86.LEA, size).WithMem(asm.Mem{Kind: asm.MemBase, Base: t.Reg(x), Index: t.Reg(index), Shift: shift}))
			return
		}
		if t.addProduct(op, x, y) {
			return
		}
		x, y = y, x
	}
	if _, inMemory := t.FoldableLoad(y); inMemory {
		t.binary(op, x86.ADD)
	} else if !t.rotate(op) {
		t.Define(op, x86.I(sum, size, out, t.Reg(x), t.Reg(y)))
	}
}

// addProduct selects x + h*(2^n ± 1) as (x ± h) + (h << n), in which h has only two steps to go, as a running hash needs.
func (t *target) addProduct(op *ir.Op, x, product *ir.Value) bool {
	mul, ok := t.Absorbed(product, llvm.MulDef)
	if !ok {
		return false
	}
	factor, ok := t.Bits(mul.Operand(1))
	size, opcode, power := t.Kind(x).Width(), sum, factor-1
	if !ints.IsPowerOfTwo(power) {
		opcode, power = x86.SUB, factor+1
	}
	if !ok || !ints.IsPowerOfTwo(power) || factor < 15 {
		return false
	}
	h := t.Reg(mul.Operand(0))
	rest := t.Fresh(isel.I64, x86.I(opcode, size, out, t.Reg(x), h))
	t.Define(op, x86.I(sum, size, out, t.Fresh(isel.I64, x86.I(x86.SHLI, size, out, h).WithImm(int64(ints.Log2(power)))), rest))
	return true
}

// asAddress returns v as an address with no displacement, folding a product that a lea can make.
func (t *target) asAddress(v *ir.Value) asm.Mem {
	if x, shift, ok := t.multiple(v); ok && shift == 1 && (t.InSameBlock(v) && v.OnlyUse() != nil || t.onlyOffset(v)) {
		return asm.Mem{Kind: asm.MemBase, Base: t.Reg(x), Index: t.Reg(x)}
	}
	if mul, ok := t.Absorbed(v, llvm.MulDef); ok {
		if factor, ok := t.Bits(mul.Operand(1)); ok && isScale(factor-1) {
			return asm.Mem{Kind: asm.MemBase, Base: t.Reg(mul.Operand(0)), Index: t.Reg(mul.Operand(0)), Shift: ints.Log2(factor - 1)}
		}
	}
	return asm.At(t.Reg(v), 0)
}

// scaled matches a product by 2, 4 or 8 that has one use.
func (t *target) scaled(v *ir.Value) (index *ir.Value, shift uint8, ok bool) {
	if v.OnlyUse() == nil {
		return nil, 0, false
	}
	return t.multiple(v)
}

// onlyOffset reports whether v has a few uses that all add a constant, as for the children in a heap.
func (t *target) onlyOffset(v *ir.Value) bool {
	const few = 4
	count := 0
	for use := range v.Uses() {
		if count++; count > few || use.Op().Def() != llvm.AddDef || t.foldability(use.Op().Operand(1)) < 2 {
			return false
		}
	}
	return count > 1
}

// multiple is scaled for any number of uses.
func (t *target) multiple(v *ir.Value) (index *ir.Value, shift uint8, ok bool) {
	op := v.Op()
	if op == nil || op.Def() != llvm.MulDef && op.Def() != llvm.ShlDef {
		return nil, 0, false
	}
	factor, ok := t.Bits(op.Operand(1))
	if op.Def() == llvm.ShlDef {
		factor = 1 << uint64(factor)
	}
	return op.Operand(0), ints.Log2(factor), ok && isScale(factor)
}

func (t *target) selectSub(op *ir.Op) {
	if t.Is(op.Operand(0), 0) {
		t.Define(op, x86.I(x86.NEG, t.Kind(op.Result()).Width(), out, t.Reg(op.Operand(1))))
	} else if t.Is(op.Operand(0), -1) {
		t.Define(op, x86.I(x86.NOT, t.Kind(op.Result()).Width(), out, t.Reg(op.Operand(1))))
	} else if x, n, ok := t.PlusConstant(op.Result()); ok && fitsImmediate(n) {
		t.Define(op, x86.I(x86.LEA, t.Kind(x).Width()).WithMem(asm.At(t.Reg(x), int32(n))))
	} else {
		t.binary(op, x86.SUB)
	}
}

func (t *target) selectMul(op *ir.Op) {
	x, y := t.Operands(op, t.foldability)
	if factor, ok := t.Bits(y); ok {
		t.Define(op, t.times(t.Kind(x).Width(), t.Reg(x), factor))
	} else {
		t.binary(op, x86.IMUL)
	}
}

// times returns the last of the instructions that multiply x by a constant. Two simple ones are quicker than an imul.
func (t *target) times(size uint8, x asm.Reg, factor int64) asm.Inst {
	plusScaled := func(x, y asm.Reg, scale int64) asm.Inst {
		return x86.I(x86.LEA, size).WithMem(asm.Mem{Kind: asm.MemBase, Base: x, Index: y, Shift: ints.Log2(scale)})
	}
	shifted := func(x asm.Reg, by int64) asm.Inst { return x86.I(x86.SHLI, size, out, x).WithImm(int64(ints.Log2(by))) }
	switch twos := factor & -factor; {
	case isScale(factor - 1):
		return plusScaled(x, x, factor-1)
	case ints.IsPowerOfTwo(factor):
		return shifted(x, factor)
	case factor <= 0 || factor>>(8*size-1) != 0:
	case isScale(factor/twos - 1):
		return shifted(t.Fresh(isel.I64, plusScaled(x, x, factor/twos-1)), twos)
	case ints.IsPowerOfTwo(factor - 1):
		return x86.I(sum, size, out, t.Fresh(isel.I64, shifted(x, factor-1)), x)
	case ints.IsPowerOfTwo(factor + 1):
		return x86.I(x86.SUB, size, out, t.Fresh(isel.I64, shifted(x, factor+1)), x)
	}
	if fitsImmediate(factor) {
		return x86.I(x86.IMULI, size, out, x).WithImm(factor)
	}
	return x86.I(x86.IMUL, size, out, x, t.Const(isel.I64, factor))
}

func (t *target) shift(op *ir.Op, byImm, byCL, byReg asm.Opcode) {
	v, amount := op.Operand(0), t.ShiftCount(op)
	size := t.Kind(v).Width()
	var x asm.Reg
	if byImm == x86.SHLI {
		x = t.Reg(v)
	} else {
		x = t.AtWidth(v, byImm == x86.SARI)
	}
	switch n, ok := t.ConstantShift(op); {
	case ok:
		t.Define(op, x86.I(byImm, size, out, x).WithImm(n))
	case t.Level >= V3:
		t.Define(op, x86.I(byReg, size, out, x, t.Reg(amount)))
	default:
		t.Copy(x86.RCX, t.Reg(amount))
		t.Define(op, x86.I(byCL, size, out, x))
	}
}

// Extend implements isel.Target.
func (t *target) Extend(v *ir.Value, signed bool) asm.Inst {
	k := t.Kind(v)
	switch {
	case k == isel.I1:
		in := x86.I(x86.ANDI, 4, out, t.Reg(v)).WithImm(1)
		if signed {
			in = x86.I(x86.NEG, 8, out, t.Fresh(isel.I64, in))
		}
		return in
	case signed:
		op := [...]asm.Opcode{isel.I8: x86.MOVSXB, isel.I16: x86.MOVSXW, isel.I32: x86.MOVSXD}[k]
		return t.withOperand(x86.I(op, 8), 1, v, k.Size())
	}
	return t.withOperand(x86.I(loads[k], 4), 1, v, k.Size())
}

// Divide implements isel.Target.
func (t *target) Divide(size uint8, x, y asm.Reg, signed, remainder bool) asm.Inst {
	opcode, upper := x86.DIV, t.Const(isel.I64, 0)
	if signed {
		opcode, upper = x86.IDIV, t.Fresh(isel.I64, x86.I(x86.SARI, size, out, x).WithImm(8*int64(size)-1))
	}
	t.Copy(x86.RAX, x)
	t.Copy(x86.RDX, upper)
	t.Emit(x86.I(opcode, size, y))
	if remainder {
		return x86.I(asm.Copy, 0, out, x86.RDX)
	}
	return x86.I(asm.Copy, 0, out, x86.RAX)
}

var operators = [...]asm.Opcode{
	isel.AddConstant: x86.ADD, isel.High: x86.MULW, isel.SignedHigh: x86.IMULW,
	isel.ShiftRight: x86.SHRI, isel.ShiftRightSigned: x86.SARI,
}

// Compute implements isel.Target.
func (t *target) Compute(op isel.Operator, x, y asm.Reg, n int64) asm.Inst {
	switch op {
	case isel.AddShifted:
		if n != 0 {
			y = t.Fresh(isel.I64, x86.I(x86.SHRI, 8, out, y).WithImm(n))
		}
		return x86.I(sum, 8, out, x, y)
	case isel.SubtractTimes:
		if n != 1 {
			y = t.Fresh(isel.I64, t.times(8, y, n))
		}
		return x86.I(x86.SUB, 8, out, x, y)
	case isel.Or:
		return x86.I(x86.OR, 8, out, x, y)
	case isel.AddConstant:
		if fitsImmediate(n) {
			return x86.I(x86.LEA, 8).WithMem(asm.At(x, int32(n)))
		}
	case isel.AndConstant:
		return t.masked(8, x, n)
	case isel.Times:
		if y != asm.NoReg {
			return x86.I(x86.IMUL, 8, out, x, y)
		}
		return t.times(8, x, n)
	case isel.High, isel.SignedHigh:
		t.Copy(x86.RAX, t.RegOrConst(y, n))
		t.Emit(x86.I(operators[op], 8, x))
		return x86.I(asm.Copy, 0, out, x86.RDX)
	case isel.ShiftRight, isel.ShiftRightSigned:
		return x86.I(operators[op], 8, out, x).WithImm(n)
	}
	return x86.I(operators[op], 8, out, x, t.Const(isel.I64, n))
}
