package amd64

import (
	"math"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (r ruleTable) addConversions() {
	r.add(llvm.SIToFPDef, V2, unit.wordsToDoubles, isel.I64)
	r.add(llvm.UIToFPDef, V2, unit.wordsToDoubles, isel.I64)
	r.each(llvm.SIToFPDef, plain, integers(0, 0, x86.CVTDQ2PS, x86.CVTQQ2PD))
	r.each(llvm.UIToFPDef, plain, integers(0, 0, x86.CVTUDQ2PS, x86.CVTUQQ2PD))
	r.each(llvm.FPToSIDef, plain, floats(x86.CVTTPS2DQ, x86.CVTTPD2QQ))
	r.each(llvm.FPToUIDef, plain, floats(x86.CVTTPS2UDQ, x86.CVTTPD2UQQ))

	r.add(simd.SExtDef, V2, unit.extend, isel.I8, isel.I16, isel.I32)
	r.add(simd.ZExtDef, V2, unit.extend, isel.I8, isel.I16, isel.I32)
	r.add(simd.PackDef, V2, unit.pack, isel.I16, isel.I32, isel.I64)
	r.each(simd.FPExtDef, widening, byLane{isel.I16: x86.CVTPH2PS, isel.F32: x86.CVTPS2PD})
	r.each(simd.SIToFPDef, widening, byLane{isel.I32: x86.CVTDQ2PD})
	r.each(simd.FPToSIDef, plain, byLane{isel.F64: x86.CVTTPD2DQ})
	r.each(simd.FPTruncDef, plain, byLane{isel.F64: x86.CVTPD2PS})
	r.add(simd.FPTruncDef, V3, func(u unit, op *ir.Op) asm.Inst { return u.inst(x86.CVTPS2PH, u.Reg(op.Operand(0))) }, isel.F32)
}

func widening(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst {
	return plain(u.sized(u.Kind(op.Result())), op, opcode)
}

// extensions is by the lanes of the input and of the result.
var extensions = [...][isel.I64 + 1]struct{ signed, unsigned asm.Opcode }{
	isel.I8:  {isel.I16: {x86.PMOVSXBW, x86.PMOVZXBW}, isel.I32: {x86.PMOVSXBD, x86.PMOVZXBD}, isel.I64: {x86.PMOVSXBQ, x86.PMOVZXBQ}},
	isel.I16: {isel.I32: {x86.PMOVSXWD, x86.PMOVZXWD}, isel.I64: {x86.PMOVSXWQ, x86.PMOVZXWQ}},
	isel.I32: {isel.I64: {x86.PMOVSXDQ, x86.PMOVZXDQ}},
}

// extend takes in the extensions of the same sort that lead up to it.
func (u unit) extend(op *ir.Op) asm.Inst {
	x, isOnlyUser := op.Operand(0), true
	for {
		inner := u.Unaliased(x)
		if inner.Op() == nil || inner.Op().Def() != op.Def() || u.Lane(inner) != u.Lane(x) || !u.InSameBlock(inner) {
			break
		}
		x, isOnlyUser = inner.Op().Operand(0), isOnlyUser && inner.OnlyUse() != nil
	}
	opcodes := extensions[u.Lane(x)][u.Lane(op.Result())]
	in := x86.I(opcodes.unsigned, u.Kind(op.Result()).Size())
	if op.Def() == simd.SExtDef {
		in.Op = opcodes.signed
	}
	if isOnlyUser {
		return u.withVector(in, 1, x)
	}
	in.Regs[1] = u.Reg(x)
	return in
}

func (u unit) pack(op *ir.Op) asm.Inst {
	const depth = 4
	lhs, rhs, narrow := op.Operand(0), op.Operand(1), int(u.lane.Size())/2
	if whole, ok := u.halved(lhs, rhs); ok && u.Level >= V4 {
		if inner, ok := ir.DefinedBy[simd.PackOp](whole); ok && u.InSameBlock(whole) {
			if first, ok := u.halved(inner.LHS(), inner.RHS()); ok {
				return x86.I(integers(0, x86.PMOVDB, x86.PMOVQW, 0)[u.lane], u.Kind(first).Size(), out, u.Reg(first))
			}
		}
		return x86.I(integers(0, x86.PMOVWB, x86.PMOVDW, x86.PMOVQD)[u.lane], 2*u.kind.Size(), out, u.Reg(whole))
	}
	x, y := u.Reg(lhs), u.Reg(rhs)
	var packed asm.Inst
	switch {
	case isUniformByLane(lhs, depth) && isUniformByLane(rhs, depth):
		packed = u.inst(x86.PACKSSWB, x, y)
	case u.lane == isel.I64, u.lane == isel.I32 && u.Level >= V4, x == y && u.kind == isel.V16:
		return u.shuffle(picksOf(u.size()/narrow, func(i int) int { return 2 * i }).bytes(narrow), x, y)
	default:
		low := u.number(u.lane, 1<<(8*narrow)-1)
		packed = u.inst(integers(0, x86.PACKUSWB, x86.PACKUSDW, 0)[u.lane], u.do(x86.PAND, x, low), u.do(x86.PAND, y, low))
	}
	if u.kind == isel.V16 {
		return packed
	}
	// That has taken 8 bytes from each input by turns.
	words, mixed := u.size()/8, u.reg(packed)
	return u.shuffle(picksOf(words, func(i int) int { return 2*i%words + 2*i/words }).bytes(8), mixed, mixed)
}

// halved returns the register of which two others are the halves.
func (t *target) halved(low, high *ir.Value) (*ir.Value, bool) {
	first, isHalf := ir.DefinedBy[simd.HalfOp](low)
	if second, ok := ir.DefinedBy[simd.HalfOp](high); ok && isHalf && first.Index() == 0 && second.Index() == 1 {
		return first.Input(), first.Input() == second.Input()
	}
	return nil, false
}

// wordsToDoubles puts each half of an integer in the fraction of a double, and takes off the excess.
// That is exact, so their sum is the one rounding.
func (u unit) wordsToDoubles(op *ir.Op) asm.Inst {
	const lowBase, highBase, upperWords = 1 << 52, 1 << 84, 0xCC
	high, excess := int64(math.Float64bits(highBase)), float64(highBase+lowBase)
	if op.Def() == llvm.SIToFPDef {
		high, excess = high|1<<31, excess+1<<63
	}
	x := u.Reg(op.Operand(0))
	upper := u.do(x86.PXOR, u.reg(u.shift(right, x, 32)), u.number(isel.I64, high))
	upper = u.do(x86.SUBPD, upper, u.number(isel.F64, isel.F64.Encoding(excess)))
	return u.inst(x86.ADDPD, upper, u.reg(u.inst(x86.PBLENDW, x, u.number(isel.F64, isel.F64.Encoding(lowBase))).WithImm(upperWords)))
}
