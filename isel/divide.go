package isel

import (
	"math/bits"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (s *Selector) selectDivide(op *ir.Op) {
	def, x, y := op.Def(), op.Operand(0), op.Operand(1)
	signed, remainder := def == llvm.SDivDef || def == llvm.SRemDef, def == llvm.SRemDef || def == llvm.URemDef
	divisor, known := s.Widened(y, signed)
	if !known || divisor <= 1 {
		dividend, by := s.AtWidth(x, signed), s.AtWidth(y, signed)
		if s.Guarded {
			s.checkDivision(op, dividend, by, signed)
		}
		s.Define(op, s.target.Divide(s.Kind(x).Width(), dividend, by, signed, remainder))
		return
	}
	switch dividend := s.Extended(x, signed); {
	case !remainder:
		s.Define(op, s.quotient(s.Kind(x), dividend, divisor, signed))
	case !signed && IsPowerOfTwo(divisor):
		s.Define(op, s.target.Compute(AndConstant, dividend, asm.NoReg, divisor-1))
	default:
		s.Define(op, s.target.Compute(SubtractTimes, dividend, s.Fresh(I64, s.quotient(s.Kind(x), dividend, divisor, signed)), divisor))
	}
}

// quotient returns the last of the instructions that divide x by a constant above 1.
func (s *Selector) quotient(k Kind, x asm.Reg, divisor int64, signed bool) asm.Inst {
	switch log := int64(Log2(divisor)); {
	case signed && IsPowerOfTwo(divisor): // A negative x gains divisor-1, so as to round toward zero.
		return s.target.Compute(ShiftRightSigned, s.compute(AddShifted, x, s.apply(ShiftRightSigned, x, 63), 64-log), asm.NoReg, log)
	case signed:
		magic, n := signedMagic(uint64(divisor))
		floor := s.apply(ShiftRightSigned, s.compute(AddShifted, s.apply(SignedHigh, x, int64(magic)), x, 0), n)
		return s.target.Compute(AddShifted, floor, x, 63)
	case IsPowerOfTwo(divisor):
		return s.target.Compute(ShiftRight, x, asm.NoReg, log)
	case k < I64:
		return s.target.Compute(High, x, asm.NoReg, int64(narrowMagic(uint64(divisor))))
	}
	magic, n := unsignedMagic(uint64(divisor))
	estimate := s.apply(High, x, int64(magic))
	return s.target.Compute(ShiftRight, s.compute(AddShifted, estimate, s.compute(SubtractTimes, x, estimate, 1), 1), asm.NoReg, n)
}

// These turn 64-bit division by a constant into the high half of a product, as in
// Granlund and Montgomery, "Division by invariant integers using multiplication".

// unsignedMagic returns m and shift for a divisor above 1, such that with
// t = high(m*x), the quotient is (t + (x-t)>>1) >> shift.
func unsignedMagic(divisor uint64) (m uint64, shift int64) {
	log := bits.Len64(divisor - 1)
	m, _ = bits.Div64(1<<log-divisor, 0, divisor)
	return m + 1, int64(log - 1)
}

// narrowMagic returns m for a divisor above 1, such that the quotient of an x of
// up to 32 bits is high(m*x).
func narrowMagic(divisor uint64) uint64 { return ^uint64(0)/divisor + 1 }

// signedMagic returns m and shift for a divisor above 1, such that in signed
// arithmetic the quotient is (x + high(m*x))>>shift, plus 1 if x is negative.
func signedMagic(divisor uint64) (m uint64, shift int64) {
	log := bits.Len64(divisor - 1)
	m, _ = bits.Div64(1<<(log-1), 0, divisor)
	return m + 1, int64(log - 1)
}
