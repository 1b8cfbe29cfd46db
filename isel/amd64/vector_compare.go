package amd64

import (
	"strings"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The immediates of vpcmp.
const (
	equal = iota
	less
	lessOrEqual
	_
	unequal
	greaterOrEqual
	greater
)

var (
	intPredicates = []arith.IntPredicate{
		arith.IntEQ, arith.IntSGT, // The rest need V4.
		arith.IntNE, arith.IntSLT, arith.IntSLE, arith.IntSGE, arith.IntULT, arith.IntULE, arith.IntUGT, arith.IntUGE,
	}
	floatPredicates = []arith.FloatPredicate{
		arith.FloatOEQ, arith.FloatOLT, arith.FloatOLE, arith.FloatUNO, arith.FloatUNE, arith.FloatUGE, arith.FloatUGT, arith.FloatORD, // The rest need V3.
		arith.FloatUEQ, arith.FloatULT, arith.FloatULE, arith.FloatONE, arith.FloatOGE, arith.FloatOGT,
	}

	intImmediates = [...]int64{
		arith.IntEQ: equal, arith.IntNE: unequal,
		arith.IntSLT: less, arith.IntSLE: lessOrEqual, arith.IntSGT: greater, arith.IntSGE: greaterOrEqual,
		arith.IntULT: less, arith.IntULE: lessOrEqual, arith.IntUGT: greater, arith.IntUGE: greaterOrEqual,
	}
	greaters = byLane{isel.I8: x86.PCMPGTB, isel.I16: x86.PCMPGTW, isel.I32: x86.PCMPGTD, isel.I64: x86.PCMPGTQ}
)

func predicates(level isel.Level) ([]arith.IntPredicate, []arith.FloatPredicate) {
	switch level {
	case V2:
		return intPredicates[:2], floatPredicates[:8]
	case V3:
		return intPredicates[:2], floatPredicates
	}
	return intPredicates, floatPredicates
}

func (r ruleTable) addComparisons() {
	r.add(simd.ICmpDef, V2, unit.compareToLanes, intLanes...)
	r.add(simd.ICmpDef, V4, unit.compareToBits, intLanes...)
	r.each(simd.FCmpDef, unit.compareFloatLanes, floats(x86.CMPPS, x86.CMPPD))
	r.each(simd.FCmpDef, unit.compareFloatLanes, floats(x86.CMPPSK, x86.CMPPDK))
	r.add(simd.BlendDef, V2, unit.selectBlend, allLanes...)
	r.add(simd.MaskBitsDef, V2, unit.signBits, intLanes...)
	r.each(simd.MaskBitsDef, moveBits, byLane{isel.I1: x86.KMOVTOR})
	r.each(simd.MaskOfDef, moveBits, byLane{isel.I1: x86.KMOVTOK})
}

func (u unit) compareToLanes(op *ir.Op) asm.Inst {
	if arith.IntPredicate(simd.ICmpOp{Op: op}.Predicate()) == arith.IntSGT {
		return plain(u, op, greaters[u.lane])
	}
	return plain(u, op, integers(x86.PCMPEQB, x86.PCMPEQW, x86.PCMPEQD, x86.PCMPEQQ)[u.lane])
}

func (u unit) compareToBits(op *ir.Op) asm.Inst {
	p, opcodes := arith.IntPredicate(simd.ICmpOp{Op: op}.Predicate()), integers(x86.PCMPBK, x86.PCMPWK, x86.PCMPDK, x86.PCMPQK)
	if and, ok := u.Absorbed(op.Operand(0), llvm.AndDef); ok && u.lane >= isel.I32 && u.isZero(op.Operand(1)) {
		switch p {
		case arith.IntEQ:
			return plain(u, and, integers(0, 0, x86.PTESTNMD, x86.PTESTNMQ)[u.lane])
		case arith.IntNE:
			return plain(u, and, integers(0, 0, x86.PTESTMD, x86.PTESTMQ)[u.lane])
		}
	}
	if p >= arith.IntULT {
		opcodes = integers(x86.PCMPUBK, x86.PCMPUWK, x86.PCMPUDK, x86.PCMPUQK)
	}
	in, swapped := u.comparison(op, opcodes[u.lane])
	if swapped {
		p = p.Swapped()
	}
	return in.WithImm(intImmediates[p])
}

func (u unit) compareFloatLanes(op *ir.Op, opcode asm.Opcode) asm.Inst {
	p := arith.FloatPredicate(simd.FCmpOp{Op: op}.Predicate())
	in, swapped := u.comparison(op, opcode)
	if swapped {
		p = p.Swapped()
	}
	return in.WithImm(maskPredicates[p])
}

// comparison puts second the operand that may be in memory. Without VEX, not every predicate could be swapped to suit.
func (u unit) comparison(op *ir.Op, opcode asm.Opcode) (in asm.Inst, swapped bool) {
	x, y := op.Operand(0), op.Operand(1)
	if swapped = u.asm.VEX && u.vectorFoldability(x) > u.vectorFoldability(y); swapped {
		x, y = y, x
	}
	return u.withVector(u.inst(opcode, u.Reg(x)), 2, y), swapped
}

func moveBits(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst {
	return u.inst(opcode, u.Reg(op.Operand(0)))
}

func (u unit) signBits(op *ir.Op) asm.Inst {
	x := u.Reg(op.Operand(0))
	if u.lane == isel.I16 {
		high, wide := x, u
		if u = u.sized(isel.V16); wide.kind == isel.V32 {
			high = u.reg(wide.inst(x86.EXTRACTF128, x).WithImm(1))
		}
		x = u.do(x86.PACKSSWB, x, high)
	}
	return u.inst(bySize(x86.PMOVMSKB, x86.PMOVMSKB, x86.MOVMSKPS, x86.MOVMSKPD)[u.lane], x)
}

var zeroingMoves = byLane{
	isel.I8: x86.MOVZB, isel.I16: x86.MOVZW, isel.I32: x86.MOVZPS, isel.I64: x86.MOVZPD, isel.F32: x86.MOVZPS, isel.F64: x86.MOVZPD,
}

func (u unit) selectBlend(op *ir.Op) asm.Inst {
	mask, yes, no := op.Operand(0), op.Operand(1), op.Operand(2)
	if cmp, ok := ir.DefinedBy[simd.FCmpOp](mask); ok {
		if x, y, isMax, ok := asExtremum(arith.FloatPredicate(cmp.Predicate()), cmp.Op, yes, no, u.hasNoZero); ok && isMax {
			return u.inst(u.lane.Pick(x86.MAXPS, x86.MAXPD), u.Reg(x), u.Reg(y))
		} else if ok {
			return u.inst(u.lane.Pick(x86.MINPS, x86.MINPD), u.Reg(x), u.Reg(y))
		}
	}
	if in, ok := u.update(mask, yes, no); ok {
		return in
	}
	switch known, isKnown := u.knownBytes(mask); {
	case u.Level >= V4 && u.isZero(no) && u.isOnes(yes):
		return u.inst(bySize(x86.PMOVM2B, x86.PMOVM2W, x86.PMOVM2D, x86.PMOVM2Q)[u.lane], u.Reg(mask))
	case u.Level >= V4 && u.isZero(no):
		return u.inst(zeroingMoves[u.lane], u.Reg(yes), u.Reg(mask))
	case u.Level >= V4:
	case u.isZero(no):
		return u.inst(bitwise(0, x86.PAND, x86.ANDPS)[u.lane], u.Reg(mask), u.Reg(yes))
	case u.isZero(yes):
		return u.inst(bitwise(0, x86.PANDN, x86.ANDNPS)[u.lane], u.Reg(mask), u.Reg(no))
	case isKnown:
		return u.shuffle(picksOf(u.size(), func(i int) int { return i + int(known[i]&1)*u.size() }), u.Reg(no), u.Reg(yes))
	}
	return u.choose(u.Reg(mask), u.Reg(yes), u.Reg(no))
}

// hasNoZero reports whether v is a constant, and none of its floats is a zero of either sign.
func (u unit) hasNoZero(v *ir.Value) bool {
	bytes, ok := u.knownBytes(v)
	for size := int(u.lane.Size()); ok && bytes != ""; bytes = bytes[size:] {
		ok = strings.Trim(bytes[:size-1], "\x00") != "" || bytes[size-1]&0x7F != 0
	}
	return ok
}

// choose blends by a mask register, or else by the signs of the lanes of mask; for i16, by those of their bytes.
// Below V3 the mask waits in xmm0, so the instruction must be emitted next.
func (u unit) choose(mask, yes, no asm.Reg) asm.Inst {
	switch u.Level {
	case V2:
		u.Copy(x86.X0, mask)
		return u.inst(bySize(x86.PBLENDVBX0, x86.PBLENDVBX0, x86.BLENDVPSX0, x86.BLENDVPDX0)[u.lane], no, yes)
	case V3:
		return u.inst(bySize(x86.PBLENDVB, x86.PBLENDVB, x86.BLENDVPS, x86.BLENDVPD)[u.lane], no, yes, mask)
	}
	return u.inst(bySize(x86.PBLENDMB, x86.PBLENDMW, x86.BLENDMPS, x86.BLENDMPD)[u.lane], no, yes, mask)
}

// isUniformByLane reports whether each lane of v is plainly all ones or all zeros.
func isUniformByLane(v *ir.Value, depth int) bool {
	if v.Op() == nil || depth == 0 {
		return false
	}
	switch op := v.Op(); op.Def() {
	case simd.ICmpDef, simd.FCmpDef:
		return true
	case simd.HalfDef, simd.SExtDef:
		return isUniformByLane(op.Operand(0), depth-1)
	case simd.PackDef, llvm.AndDef, llvm.OrDef:
		return isUniformByLane(op.Operand(0), depth-1) && isUniformByLane(op.Operand(1), depth-1)
	}
	return false
}
