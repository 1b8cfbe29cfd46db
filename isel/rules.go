package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Out stands for the result in an instruction that is passed to Define or Fresh.
const Out = asm.NoReg

// Define emits in with the result of op as its own.
func (s *Selector) Define(op *ir.Op, in asm.Inst) {
	in.Regs[0] = s.Reg(op.Result())
	s.Emit(in)
}

// Fresh emits in with a new register of kind k as its result, and returns that.
func (s *Selector) Fresh(k Kind, in asm.Inst) asm.Reg {
	in.Regs[0] = s.Temp(k)
	s.Emit(in)
	return in.Regs[0]
}

// Last returns the instruction that was emitted last, for the same rule to change.
func (s *Selector) Last() *asm.Inst { return &s.code[len(s.code)-1] }

// Operands returns those of a binary op. If it commutes, the second is the more foldable.
func (s *Selector) Operands(op *ir.Op, foldability func(*ir.Value) int) (x, y *ir.Value) {
	x, y = op.Operand(0), op.Operand(1)
	if op.Has(ir.Commutative) && foldability(x) > foldability(y) {
		return y, x
	}
	return x, y
}

// Doubled returns the operand of an fmul whose other operand is 2.
func (s *Selector) Doubled(op *ir.Op) (*ir.Value, bool) {
	x, y, two := op.Operand(0), op.Operand(1), s.Kind(op.Result()).Encoding(2)
	if s.Is(x, two) {
		return y, true
	}
	return x, s.Is(y, two)
}

// Is reports whether v is the constant that has these [Selector.Bits].
func (s *Selector) Is(v *ir.Value, bits int64) bool {
	actual, ok := s.Bits(v)
	return ok && actual == bits
}

// Widened returns the integer v widened to 64 bits, if it is a constant.
func (s *Selector) Widened(v *ir.Value, signed bool) (int64, bool) {
	bits, ok := s.Bits(v)
	if !signed {
		bits &= 1<<s.Kind(v).Bits() - 1
	}
	return bits, ok
}

// Extended returns a register that holds the integer v widened to 64 bits.
func (s *Selector) Extended(v *ir.Value, signed bool) asm.Reg {
	if s.Kind(v) == I64 {
		return s.Reg(v)
	}
	if bits, ok := s.Widened(v, signed); ok {
		return s.Const(I64, bits)
	}
	if s.isExtended(v, signed) {
		return s.Reg(v)
	}
	return s.Fresh(I64, s.target.Extend(v, signed))
}

// AtWidth returns v with all the bits of its [Kind.Width] defined.
func (s *Selector) AtWidth(v *ir.Value, signed bool) asm.Reg {
	if s.Kind(v) < I32 {
		return s.Extended(v, signed)
	}
	return s.Reg(v)
}

// Comparison returns the icmp or fcmp that gives v, if the current op may as well repeat it.
func (s *Selector) Comparison(v *ir.Value) (*ir.Op, bool) {
	op := v.Op()
	if op == nil || op.Def() != llvm.FCmpDef {
		return op, op != nil && op.Def() == llvm.ICmpDef
	}
	_, isWithConstant := s.Bits(op.Operand(1))
	return op, isWithConstant || s.InSameBlock(v) || v.OnlyUse() != nil
}

// CanFold reports whether the current op may do the work of the one that gives v, at no loss.
func (s *Selector) CanFold(v *ir.Value) bool {
	return v.Op() != nil && v.OnlyUse() != nil && s.InSameBlock(v)
}

// Operator is arithmetic on 64 bits, from which the shared rules build longer sequences.
type Operator uint8

// The operators, on registers x and y and a constant n.
const (
	AddShifted       Operator = iota // x + y>>n, without the sign
	SubtractTimes                    // x - y*n
	Or                               // x | y
	AddConstant                      // x + n
	AndConstant                      // x & n
	Times                            // x * y, or without a y x * n.
	High                             // The upper half of x * y, or without a y of x * n.
	SignedHigh                       // The same, signed.
	ShiftRight                       // x >> n
	ShiftRightSigned                 // The same, signed.
)

// RegOrConst returns y, or else a register that holds n.
func (s *Selector) RegOrConst(y asm.Reg, n int64) asm.Reg {
	if y == asm.NoReg {
		return s.Const(I64, n)
	}
	return y
}

func (s *Selector) compute(op Operator, x, y asm.Reg, n int64) asm.Reg {
	return s.Fresh(I64, s.target.Compute(op, x, y, n))
}

func (s *Selector) apply(op Operator, x asm.Reg, n int64) asm.Reg {
	return s.compute(op, x, asm.NoReg, n)
}
