package isel

import (
	"math/bits"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// These match the runs of ops for which both targets have one instruction.

// Absorbed returns the op that gives v, if it is of this kind and [Selector.CanFold].
func (s *Selector) Absorbed(v *ir.Value, def *ir.OpDef) (*ir.Op, bool) {
	op := v.Op()
	return op, op != nil && op.Def() == def && s.CanFold(v)
}

// PlusConstant takes apart a value that is another, plus or minus a constant.
func (s *Selector) PlusConstant(v *ir.Value) (x *ir.Value, n int64, ok bool) {
	op := v.Op()
	if op == nil || op.Def() != llvm.AddDef && op.Def() != llvm.SubDef {
		return nil, 0, false
	}
	if n, ok = s.Bits(op.Operand(1)); op.Def() == llvm.SubDef {
		n = -n
	}
	return op.Operand(0), n, ok
}

// Inverted returns the value whose complement is v, if nothing else needs v.
func (s *Selector) Inverted(v *ir.Value) (*ir.Value, bool) {
	if not, ok := s.Absorbed(v, llvm.XOrDef); ok && s.Is(not.Operand(1), -1) {
		return not.Operand(0), true
	}
	return nil, false
}

// ShiftCount returns the amount of a shift, without a mask that the processor applies itself.
func (s *Selector) ShiftCount(shift *ir.Op) *ir.Value {
	amount := shift.Operand(1)
	return s.unmasked(amount, 8*int64(s.Kind(amount).Width())-1)
}

// ConstantShift returns the amount of a shift, if that is known. An i1 can be shifted only by zero.
func (s *Selector) ConstantShift(shift *ir.Op) (int64, bool) {
	k := s.Kind(shift.Result())
	n, ok := s.Bits(shift.Operand(1))
	return n & (k.Bits() - 1), ok || k == I1
}

// unmasked returns a value that is the same as v in some low bits.
func (s *Selector) unmasked(v *ir.Value, low int64) *ir.Value {
	if and, ok := ir.DefinedBy[llvm.AndOp](v); ok {
		if mask, ok := s.Bits(and.RHS()); ok && mask&low == low {
			return and.LHS()
		}
	}
	return v
}

// Rotation matches an or, xor or add of two shifts that together rotate x to the right by an amount.
func (s *Selector) Rotation(op *ir.Op) (x, amount *ir.Value, ok bool) {
	left, right := op.Operand(0).Op(), op.Operand(1).Op()
	if left == nil || right == nil {
		return nil, nil, false
	}
	if left.Def() == llvm.LShrDef {
		left, right = right, left
	}
	if left.Def() != llvm.ShlDef || right.Def() != llvm.LShrDef || left.Operand(0) != right.Operand(0) {
		return nil, nil, false
	}
	x, amount = left.Operand(0), s.ShiftCount(right)
	width, up := s.Kind(x).Bits(), s.ShiftCount(left)
	if s.Kind(x) < I32 || op.Def() == llvm.AndDef || op.Def() == llvm.SubDef {
		return nil, nil, false
	}
	if n, ok := s.Bits(amount); ok {
		return x, amount, 0 < n && n < width && s.Is(up, width-n)
	}
	isNegation := func(v, of *ir.Value) bool {
		sub, ok := ir.DefinedBy[llvm.SubOp](v)
		if !ok {
			return false
		}
		n, ok := s.Bits(sub.LHS())
		return ok && n%width == 0 && s.unmasked(sub.RHS(), width-1) == of
	}
	// If the amount is zero, only an or gives x back.
	return x, amount, op.Def() == llvm.OrDef && (isNegation(amount, up) || isNegation(up, amount))
}

// Masked matches a value that is zero just when x has none of the bits of a constant mask.
func (s *Selector) Masked(v *ir.Value) (x *ir.Value, mask int64, ok bool) {
	if !s.CanFold(v) || len(v.Op().Operands()) != 2 {
		return nil, 0, false
	}
	op := v.Op()
	mask, ok = s.Widened(op.Operand(1), false)
	switch op.Def() {
	case llvm.AndDef:
	case llvm.SRemDef, llvm.URemDef:
		mask, ok = mask-1, ok && ints.IsPowerOfTwo(mask) && mask > 1
	default:
		return nil, 0, false
	}
	x = op.Operand(0)
	if shift, isShift := s.Absorbed(x, llvm.LShrDef); isShift {
		if n, known := s.Bits(shift.Operand(1)); known && n > 0 && n <= min(31, s.Kind(x).Bits())-int64(bits.Len64(uint64(mask))) {
			x, mask = shift.Operand(0), mask<<n
		}
	}
	return x, mask, ok
}

// SelectFlags calls set, which sets the flags for the select op, and returns its condition. If the op before
// selects an integer on the same condition, its flags serve, and what set emits is dropped.
func (s *Selector) SelectFlags(op *ir.Op, set func(condition *ir.Value) asm.Cond) asm.Cond {
	start, before := len(s.code), op.Prev()
	cond := set(op.Operand(0))
	if before != nil && before.Def() == llvm.SelectDef && before.Operand(0) == op.Operand(0) && s.Kind(op.Result()) != I1 {
		if v := &s.values[before.Result().ID()]; v.reg != asm.NoReg && I1 < v.kind && v.kind <= I64 {
			s.code = s.code[:start]
		}
	}
	return cond
}

// Replaces reports whether the end of v's block passes it to param, whose register it would best take.
func Replaces(v, param *ir.Value) bool {
	edges := v.Block().Successors()
	for i := range edges[:min(len(edges), 2)] {
		if param.Op() == nil && edges[i].Target() == param.Block() && edges[i].Args()[param.Index()].Value() == v {
			return true
		}
	}
	return false
}
