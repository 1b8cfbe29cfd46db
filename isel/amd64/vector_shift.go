package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

type direction uint8

const (
	left direction = iota
	right
	rightSigned
)

// shifts has the instructions that take their amount from a constant, from the low 64 bits
// of a register, and from each lane. There are none for bytes.
var shifts = [...][isel.I64 + 1]struct{ byConstant, byCount, byLane asm.Opcode }{
	left: {
		isel.I16: {x86.PSLLWI, x86.PSLLW, x86.PSLLVW},
		isel.I32: {x86.PSLLDI, x86.PSLLD, x86.PSLLVD},
		isel.I64: {x86.PSLLQI, x86.PSLLQ, x86.PSLLVQ},
	},
	right: {
		isel.I16: {x86.PSRLWI, x86.PSRLW, x86.PSRLVW},
		isel.I32: {x86.PSRLDI, x86.PSRLD, x86.PSRLVD},
		isel.I64: {x86.PSRLQI, x86.PSRLQ, x86.PSRLVQ},
	},
	rightSigned: {
		isel.I16: {x86.PSRAWI, x86.PSRAW, x86.PSRAVW},
		isel.I32: {x86.PSRADI, x86.PSRAD, x86.PSRAVD},
		isel.I64: {x86.PSRAQI, x86.PSRAQ, x86.PSRAVQ},
	},
}

func (r ruleTable) addShifts() {
	add := func(d direction, byConstant, byVector *ir.OpDef) {
		r.add(byConstant, V2, func(u unit, op *ir.Op) asm.Inst {
			return u.shift(d, u.Reg(op.Operand(0)), simd.ShlOp{Op: op}.Amount())
		}, intLanes...)
		r.add(byVector, V2, func(u unit, op *ir.Op) asm.Inst { return u.shiftByVector(d, u.Reg(op.Operand(0)), op.Operand(1)) }, intLanes...)
	}
	add(left, simd.ShlDef, llvm.ShlDef)
	add(right, simd.LShrDef, llvm.LShrDef)
	add(rightSigned, simd.AShrDef, llvm.AShrDef)
}

// shift shifts by a constant.
func (u unit) shift(d direction, x asm.Reg, n int64) asm.Inst {
	switch opcode, top := shifts[d][u.lane].byConstant, u.lane.Bits()-1; {
	case d == left && n == 1:
		return u.inst(adds[u.lane], x, x)
	case u.has(opcode):
		return u.inst(opcode, x).WithImm(n)
	case d == left:
		return u.inst(x86.PAND, u.reg(u.inst(x86.PSLLWI, x).WithImm(n)), u.number(isel.I8, -1<<n))
	case d == right:
		return u.inst(x86.PAND, u.reg(u.inst(x86.PSRLWI, x).WithImm(n)), u.number(isel.I8, 0xFF>>n))
	case n == top && u.Level < V4:
		return u.inst(greaters[u.lane], u.Const(u.kind, 0), x)
	default:
		return u.extendSign(u.reg(u.shift(right, x, n)), u.number(u.lane, 1<<(top-n)))
	}
}

// extendSign copies one bit of each lane over the zeros above it.
func (u unit) extendSign(x, bit asm.Reg) asm.Inst {
	return u.inst(subtracts[u.lane], u.do(x86.PXOR, x, bit), bit)
}

func (u unit) shiftByVector(d direction, x asm.Reg, amounts *ir.Value) asm.Inst {
	opcodes := shifts[d][u.lane]
	switch splat, isUniform := ir.DefinedBy[simd.SplatOp](amounts); {
	case u.has(opcodes.byLane):
		return u.withVector(u.inst(opcodes.byLane, x), 2, amounts)
	case isUniform && u.has(opcodes.byCount):
		return u.inst(opcodes.byCount, x, u.Fresh(isel.V16, x86.I(x86.MOVDTOX, 4, out, u.AtWidth(splat.Input(), false))))
	case u.lane < isel.I32:
		return u.shiftByBits(d, x, u.Reg(amounts))
	case !u.has(opcodes.byCount):
		bit := u.reg(u.shiftByVector(right, u.number(isel.I64, -1<<63), amounts))
		return u.extendSign(u.reg(u.shiftByVector(right, x, amounts)), bit)
	}
	// Shift the whole register by the amount of each lane, and keep that lane.
	var result asm.Inst
	for size, at := int(u.lane.Size()), 0; at < u.size(); at += size {
		count := openPicks(u.size())
		count[0] = at
		shifted := u.inst(opcodes.byCount, x, u.reg(u.pickOrClear(count, u.Reg(amounts))))
		if at > 0 {
			shifted = u.inst(x86.BLENDPS, u.reg(result), u.reg(shifted)).WithImm(-1 << (at / 4) & 15)
		}
		result = shifted
	}
	return result
}

// shiftByBits brings each bit of the amounts to the top of its lane, where it decides on a shift by its weight.
func (u unit) shiftByBits(d direction, x, amounts asm.Reg) asm.Inst {
	bits := u.lane.Bits()
	amounts = u.reg(u.inst(x86.PSLLWI, amounts).WithImm(bits - int64(ints.Log2(bits))))
	for n := bits / 2; ; n /= 2 {
		mask := amounts
		if u.Level >= V4 {
			mask = u.Fresh(isel.Mask, u.inst(x86.PCMPBK, amounts, u.Const(u.kind, 0)).WithImm(less))
		} else if u.lane == isel.I16 {
			mask = u.reg(u.shift(rightSigned, amounts, bits-1))
		}
		step := u.choose(mask, u.reg(u.shift(d, x, n)), x)
		if n == 1 {
			return step
		}
		x, amounts = u.reg(step), u.reg(u.shift(left, amounts, 1))
	}
}
