package isel

import (
	"math/bits"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func isRemainder(op *ir.Op) bool { return op.Def() == llvm.SRemDef || op.Def() == llvm.URemDef }

func isSigned(op *ir.Op) bool { return op.Def() == llvm.SDivDef || op.Def() == llvm.SRemDef }

// A divRemPair has a division or a remainder give the result of a later op too, which is the other of the two.
type divRemPair struct{ first, second *ir.Op }

// partner returns the op shortly before a division or a remainder that is the other, of the same operands.
func (s *Selector) partner(op *ir.Op) *ir.Op {
	const reach = 12
	other := op.Prev()
	for n := 0; other != nil && n < reach && !s.Unoptimized; other, n = other.Prev(), n+1 {
		isDivision := isSigned(other) || isRemainder(other) || other.Def() == llvm.UDivDef
		if isDivision && isRemainder(other) != isRemainder(op) && isSigned(other) == isSigned(op) &&
			other.Operand(0) == op.Operand(0) && other.Operand(1) == op.Operand(1) && other.DiscardableAttrs() == op.DiscardableAttrs() {
			return other
		}
	}
	return nil
}

func (s *Selector) selectDivide(op *ir.Op) {
	x, y := op.Operand(0), op.Operand(1)
	signed := isSigned(op) && (!s.isNonNegative(x) || !s.isNonNegative(y))
	divisor, known := s.Widened(y, signed)
	byMask := known && !signed && ints.IsPowerOfTwo(divisor)

	var quotient asm.Reg
	switch partner := s.partner(op); {
	case s.pairing.first == op:
		division := s.pairing.second
		if s.pairing = (divRemPair{}); !isRemainder(op) {
			division, op = op, division
		}
		s.Define(division, s.divide(op, signed, false))
		if left := s.convention.Remainder; left != asm.NoReg && (!known || divisor <= 1) {
			s.Copy(s.Reg(op.Result()), left)
			return
		}
		quotient = s.Reg(division.Result())
	case partner != nil && !byMask && s.pairing.first == nil && (!known || !isRemainder(op)):
		s.pairing = divRemPair{partner, op}
		s.Reg(partner.Result())
		return
	case partner != nil && !byMask && isRemainder(op):
		quotient = s.Reg(partner.Result())
	default:
		s.Define(op, s.divide(op, signed, isRemainder(op)))
		return
	}
	if known {
		s.Define(op, s.target.Compute(SubtractTimes, s.Extended(x, signed), quotient, divisor))
	} else {
		s.Define(op, s.target.Compute(SubtractTimes, s.Extended(x, signed), s.compute(Times, quotient, s.Extended(y, signed), 0), 1))
	}
}

// divide returns the last of the instructions for the quotient or the remainder of the operands of op.
func (s *Selector) divide(op *ir.Op, signed, remainder bool) asm.Inst {
	x, y := op.Operand(0), op.Operand(1)
	divisor, known := s.Widened(y, signed)
	if !known || divisor <= 1 {
		dividend, by, size := s.AtWidth(x, signed), s.AtWidth(y, signed), s.Kind(x).Width()
		if s.Guarded {
			s.checkDivision(op, dividend, by, signed)
		}
		if !signed && max(s.significantBits(x), s.significantBits(y)) <= 32 {
			size = 4
		}
		return s.target.Divide(size, dividend, by, signed, remainder)
	}
	dividend := s.Extended(x, signed)
	var quotient asm.Inst
	switch {
	case signed:
		if wide, ok := ir.DefinedBy[llvm.SExtOp](x); ok {
			x = wide.Operand(0)
		}
		quotient = s.signedQuotient(dividend, dividendBits(op, s.Kind(x).Bits()-1), divisor)
	case remainder && ints.IsPowerOfTwo(divisor):
		return s.target.Compute(AndConstant, dividend, asm.NoReg, divisor-1)
	default:
		quotient = s.unsignedQuotient(dividend, dividendBits(op, s.significantBits(x)), divisor)
	}
	if remainder {
		return s.target.Compute(SubtractTimes, dividend, s.Fresh(I64, quotient), divisor)
	}
	return quotient
}

// dividendBits returns how many bits the magnitude of a dividend has, given that it has at most so many.
func dividendBits(op *ir.Op, most int64) int64 {
	if n, ok := op.DiscardableAttrs().Get(arith.DividendBits).(ir.IntegerAttr); ok && n.Int().FitsUnsigned(6) {
		return min(most, max(1, int64(n.Int().Unsigned())))
	}
	return most
}

// These return the last of the instructions that divide x by a constant above 1, as in Granlund and
// Montgomery, "Division by invariant integers using multiplication". The magnitude of x has width bits.

func (s *Selector) unsignedQuotient(x asm.Reg, width, divisor int64) asm.Inst {
	twos := int64(ints.Log2(divisor))
	if ints.IsPowerOfTwo(divisor) {
		return s.target.Compute(ShiftRight, x, asm.NoReg, twos)
	}
	if m, shift := Reciprocal(divisor, width, 0); shift < 64 && m != 0 && int64(bits.Len64(m))+width <= 64 {
		return s.target.Compute(ShiftRight, s.apply(Times, x, int64(m)), asm.NoReg, shift)
	}
	switch m, shift := Reciprocal(divisor, width, 64); {
	case m != 0 && shift == 64:
		return s.target.Compute(High, x, asm.NoReg, int64(m))
	case m != 0:
		return s.target.Compute(ShiftRight, s.apply(High, x, int64(m)), asm.NoReg, shift-64)
	case twos > 0:
		return s.unsignedQuotient(s.apply(ShiftRight, x, twos), width-twos, divisor>>twos)
	}
	// The reciprocal has 65 bits, of which the top one adds x.
	log := bits.Len64(uint64(divisor))
	m, _ := bits.Div64(1<<log-uint64(divisor), 0, uint64(divisor))
	estimate := s.apply(High, x, int64(m+1))
	return s.target.Compute(ShiftRight, s.compute(AddShifted, estimate, s.compute(SubtractTimes, x, estimate, 1), 1), asm.NoReg, int64(log-1))
}

func (s *Selector) signedQuotient(x asm.Reg, width, divisor int64) asm.Inst {
	if log := int64(ints.Log2(divisor)); ints.IsPowerOfTwo(divisor) { // A negative x gains divisor-1, so as to round toward zero.
		signs := x
		if log > 64-width {
			signs = s.apply(ShiftRightSigned, x, 63)
		}
		return s.target.Compute(ShiftRightSigned, s.compute(AddShifted, x, signs, 64-log), asm.NoReg, log)
	}
	var product asm.Reg
	m, shift := Reciprocal(divisor, width, 0)
	if m != 0 && shift < 64 && int64(bits.Len64(m))+width < 64 {
		product = s.apply(Times, x, int64(m))
	} else {
		m, shift = Reciprocal(divisor, width, 64)
		if product, shift = s.apply(SignedHigh, x, int64(m)), shift-64; int64(m) < 0 {
			product = s.compute(AddShifted, product, x, 0)
		}
	}
	if shift > 0 {
		product = s.apply(ShiftRightSigned, product, shift)
	}
	return s.target.Compute(AddShifted, product, x, 63) // That is the floor, which is one short if x is negative.
}

// Reciprocal returns 2^shift / divisor, rounded up, for the first shift from least at which the error
// is too small to change the quotient of a magnitude of up to 2^width. It is zero if that needs over
// 64 bits. The divisor is no power of two.
func Reciprocal(divisor, width, least int64) (m uint64, shift int64) {
	d := uint64(divisor)
	for shift = max(width, least); shift < 64 || 1<<(shift-64) < d; shift++ {
		m, rest := bits.Div64(1<<uint64(shift-64), 1<<shift, d)
		if d-rest <= 1<<min(shift-width, 63) {
			return m + 1, shift
		}
	}
	return 0, 0
}
