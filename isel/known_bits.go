package isel

import (
	"math/bits"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// knownBits is what is certain of an integer. It rests on no promise such as nsw, so it
// is true of the bits in the register even if the value is poison.
type knownBits struct {
	// width is how many low bits may be set. It is at least 1, or zero until it is asked for.
	width uint8
	// clean says that the register has zeros above the value's kind. A target's rules must
	// make it so: they load with zeros, give 0 or 1 for a comparison, and compute
	// an I32 with an instruction that clears the upper half.
	clean bool
}

// maxKnownDepth bounds the recursion. Each value is worked out once, and only if a rule asks.
const maxKnownDepth = 12

// significantBits returns how many low bits of the integer v may be set.
func (s *Selector) significantBits(v *ir.Value) int64 { return int64(s.know(v, maxKnownDepth).width) }

func (s *Selector) isNonNegative(v *ir.Value) bool { return s.significantBits(v) < s.Kind(v).Bits() }

// isExtended reports whether the register of v holds it widened to 64 bits already.
func (s *Selector) isExtended(v *ir.Value, signed bool) bool {
	return signed && s.values[v.ID()].loadsSigned || s.know(v, maxKnownDepth).clean && (!signed || s.isNonNegative(v))
}

// unchanged returns the operand of op whose register holds the result too, or nil.
func (s *Selector) unchanged(op *ir.Op) *ir.Value {
	x := op.Operand(0)
	if op.Def() != llvm.AndDef {
		if s.isExtended(x, op.Def() == llvm.SExtDef) {
			return x
		}
	} else if mask, ok := s.Widened(op.Operand(1), false); ok && mask&1 != 0 {
		if s.isExtended(x, false) && int64(bits.TrailingZeros64(^uint64(mask))) >= s.significantBits(x) {
			return x
		}
	}
	return nil
}

// know returns the known bits of a value, looking through at most depth ops.
func (s *Selector) know(of *ir.Value, depth int) knownBits {
	v := &s.values[of.ID()]
	if v.known.width != 0 {
		return v.known
	}
	all, nothing := int(v.kind.Bits()), knownBits{uint8(v.kind.Bits()), v.kind == I64}
	if depth == 0 && v.form != literal || v.kind > I64 {
		return nothing
	}
	v.known = nothing // For a cycle that comes back here.
	width, clean := all, false
	switch op := of.Op(); {
	case v.form == literal:
		n, _ := s.Widened(of, false)
		width, clean = bits.Len64(uint64(n)), v.bits >= 0
	case s.Unoptimized || v.isVector || v.isAtomic:
	case op != nil:
		width, clean = s.knowResult(op, v.kind, depth-1)
	case !of.Block().IsEntry():
		width, clean = s.knowParam(of, depth-1)
	}
	v.known = knownBits{uint8(max(1, min(width, all))), clean || nothing.clean}
	return v.known
}

func (s *Selector) knowResult(op *ir.Op, k Kind, depth int) (width int, clean bool) {
	all, isWord := int(k.Bits()), k == I32
	operand := func(i int) (int, bool) {
		x := s.know(op.Operand(i), depth)
		return int(x.width), x.clean
	}
	switch def := op.Def(); def {
	case llvm.LoadDef:
		return all, k != I1 && !s.LoadsSigned(op)
	case llvm.ICmpDef, llvm.FCmpDef:
		return 1, true
	case llvm.CtPopDef, llvm.CtlzDef, llvm.CttzDef:
		return bits.Len(uint(all)), true
	case llvm.ZExtDef:
		x, _ := operand(0)
		return x, true
	case llvm.SExtDef:
		if x, _ := operand(0); int64(x) < s.Kind(op.Operand(0)).Bits() {
			return x, true
		}
	case llvm.TruncDef:
		x, clean := operand(0)
		return x, clean && x <= all
	case llvm.SelectDef:
		x, cleanX := operand(1)
		y, cleanY := operand(2)
		return max(x, y), isWord || cleanX && cleanY && k != I1
	case llvm.SubDef:
		return all, isWord
	case llvm.ShlDef, llvm.LShrDef, llvm.AShrDef:
		x, _ := operand(0)
		n, isConstant := s.Bits(op.Operand(1))
		if n &= int64(all - 1); !isConstant {
			n = 0
		}
		if def == llvm.LShrDef || def == llvm.AShrDef && x < all {
			return x - int(n), k != I1
		} else if def == llvm.ShlDef && isConstant {
			return x + int(n), isWord
		}
		return all, isWord
	case llvm.AddDef, llvm.MulDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef:
		x, cleanX := operand(0)
		y, cleanY := operand(1)
		switch def {
		case llvm.AddDef:
			return max(x, y) + 1, isWord
		case llvm.MulDef:
			return x + y, isWord
		case llvm.AndDef:
			return min(x, y), isWord || cleanX || cleanY
		}
		return max(x, y), isWord || cleanX && cleanY
	case llvm.UDivDef, llvm.URemDef, llvm.SDivDef, llvm.SRemDef:
		x, _ := operand(0)
		y, _ := operand(1)
		if (def == llvm.SDivDef || def == llvm.SRemDef) && max(x, y) == all {
			break
		}
		if def == llvm.URemDef || def == llvm.SRemDef {
			return min(x, y), true
		}
		if _, isConstant := s.Bits(op.Operand(1)); isConstant {
			x -= y - 1
		}
		return x, true
	}
	return all, false
}

// knowParam joins what is known on each way into a block.
func (s *Selector) knowParam(param *ir.Value, depth int) (width int, clean bool) {
	all, counted, clean := int(s.Kind(param).Bits()), 0, true
	for e := range param.Block().Predecessors() {
		arg := e.Args()[param.Index()].Value()
		if arg == param || !s.orderer.reaches(e.Op().Block()) {
			continue
		}
		if limit, ok := s.countsUp(e, param, arg, depth); ok {
			counted, clean = max(counted, limit), clean && all == 32
			continue
		}
		x := s.know(arg, depth)
		if int(x.width) == all && s.isGuarded(e, arg) {
			x.width--
		}
		if width, clean = max(width, int(x.width)), clean && x.clean; width == all && (!clean || all == 64) {
			return all, false
		}
	}
	if counted > 0 && width >= all-1 { // The first step might overflow.
		return all, clean
	}
	return max(width, counted), clean
}

// guard returns how v is known to compare with another value when control takes e.
func guard(e *ir.Edge, v *ir.Value) (p arith.IntPredicate, other *ir.Value, ok bool) {
	if before := e.Op().Block().OnlyPredecessor(); before != nil && e.Op().Def() == llvm.BrDef && v.Block() != e.Op().Block() {
		e = before
	}
	if e.Op().Def() != llvm.CondBrDef {
		return 0, nil, false
	}
	test, ok := ir.DefinedBy[llvm.ICmpOp](e.Op().Operand(0))
	if !ok || test.Operand(0) != v {
		return 0, nil, false
	}
	if e != &e.Op().Successors()[0] {
		return test.Predicate().Negated(), test.Operand(1), true
	}
	return test.Predicate(), test.Operand(1), true
}

// isGuarded reports whether e is taken only if v is not negative.
func (s *Selector) isGuarded(e *ir.Edge, v *ir.Value) bool {
	p, other, ok := guard(e, v)
	if !ok {
		return false
	}
	n, ok := s.Bits(other)
	return ok && (p == arith.IntSGT && n >= -1 || p == arith.IntSGE && n >= 0)
}

// countsUp reports whether e passes next, a step up from param, only while that is below a
// bound, and how wide it can then be. Param must start with its top two bits clear.
func (s *Selector) countsUp(e *ir.Edge, param, next *ir.Value, depth int) (width int, ok bool) {
	add, ok := ir.DefinedBy[llvm.AddOp](next)
	if !ok || add.LHS() != param {
		return 0, false
	}
	p, limit, ok := guard(e, next)
	if !ok {
		return 0, false
	}
	all := int(s.Kind(param).Bits())
	step, ok := s.Bits(add.RHS())
	if !ok || step <= 0 || step>>(all-2) != 0 {
		return 0, false
	}
	switch bound := int(s.know(limit, depth).width); p {
	case arith.IntULT, arith.IntULE:
		return bound, bound < all-1
	case arith.IntSLT, arith.IntSLE: // Below any bound there is room for a step of one.
		return min(bound, all-1), bound < all-1 || step == 1 && p == arith.IntSLT && !hasThirdWayIn(param.Block())
	}
	return 0, false
}

func hasThirdWayIn(b *ir.Block) bool {
	ways := 0
	for range b.Predecessors() {
		if ways++; ways > 2 {
			return true
		}
	}
	return false
}
