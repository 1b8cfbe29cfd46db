package amd64

import (
	"encoding/binary"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var (
	adds      = byLane{isel.I8: x86.PADDB, isel.I16: x86.PADDW, isel.I32: x86.PADDD, isel.I64: x86.PADDQ}
	subtracts = byLane{isel.I8: x86.PSUBB, isel.I16: x86.PSUBW, isel.I32: x86.PSUBD, isel.I64: x86.PSUBQ}
)

func (r ruleTable) addIntegers() {
	r.each(llvm.AddDef, unit.add, adds)
	r.each(llvm.SubDef, plain, subtracts)
	r.add(llvm.MulDef, V2, unit.multiplyBytes, isel.I8)
	r.add(llvm.MulDef, V2, unit.multiplyQwords, isel.I64)
	r.add(simd.MulHighDef, V2, unit.highOfDwords, isel.I32)
	r.add(simd.MulHighDef, V3, unit.highOfQwords, isel.I64)
	r.each(simd.MulHighDef, plain, integers(0, x86.PMULHUW, 0, 0))
	r.each(llvm.MulDef, plain, integers(0, x86.PMULLW, x86.PMULLD, 0))
	r.each(llvm.SMinDef, plain, integers(x86.PMINSB, x86.PMINSW, x86.PMINSD, x86.PMINSQ))
	r.each(llvm.SMaxDef, plain, integers(x86.PMAXSB, x86.PMAXSW, x86.PMAXSD, x86.PMAXSQ))
	r.each(llvm.UMinDef, plain, integers(x86.PMINUB, x86.PMINUW, x86.PMINUD, x86.PMINUQ))
	r.each(llvm.UMaxDef, plain, integers(x86.PMAXUB, x86.PMAXUW, x86.PMAXUD, x86.PMAXUQ))
	r.each(llvm.AbsDef, plain, integers(x86.PABSB, x86.PABSW, x86.PABSD, x86.PABSQ))
	r.each(llvm.SAddSatDef, plain, integers(x86.PADDSB, x86.PADDSW, 0, 0))
	r.each(llvm.UAddSatDef, plain, integers(x86.PADDUSB, x86.PADDUSW, 0, 0))
	r.each(llvm.SSubSatDef, plain, integers(x86.PSUBSB, x86.PSUBSW, 0, 0))
	r.each(llvm.USubSatDef, plain, integers(x86.PSUBUSB, x86.PSUBUSW, 0, 0))

	r.add(llvm.CtPopDef, V2, func(u unit, op *ir.Op) asm.Inst { return u.countOnes(u.Reg(op.Operand(0))) }, intLanes...)
	r.add(llvm.CttzDef, V2, unit.countTrailingZeros, intLanes...)
	r.add(llvm.CtlzDef, V2, unit.countLeadingZeros, intLanes...)
	r.each(llvm.CtlzDef, plain, integers(0, 0, x86.PLZCNTD, x86.PLZCNTQ))
	r.add(llvm.BitReverseDef, V2, unit.reverseBits, intLanes...)
}

// add takes in a term that a mask has cleared in some lanes, as in a count or a sum under a condition.
func (u unit) add(op *ir.Op, opcode asm.Opcode) asm.Inst {
	for i := range 2 {
		x, term := op.Operand(i), op.Operand(1-i)
		if blend, ok := u.Absorbed(term, simd.BlendDef); ok && u.Level >= V4 && u.isZero(blend.Operand(2)) {
			return underMask(merging, u.inst(opcode, u.Reg(x), u.Reg(blend.Operand(1))), u.Reg(blend.Operand(0)))
		}
		if and, ok := u.Absorbed(term, llvm.AndDef); ok && isUniformByLane(and.Operand(0), 1) && isOne(and.Operand(1)) {
			return u.inst(subtracts[u.lane], u.Reg(x), u.Reg(and.Operand(0)))
		}
	}
	return plain(u, op, opcode)
}

func isOne(v *ir.Value) bool {
	one, ok := v.SplatConstant().(ir.IntegerAttr)
	return ok && one.Int().Signed() == 1
}

// multiplyBytes multiplies the even bytes and the odd ones apart, in words.
func (u unit) multiplyBytes(op *ir.Op) asm.Inst {
	x, y, low := u.Reg(op.Operand(0)), u.Reg(op.Operand(1)), u.number(isel.I16, 0xFF)
	odd := u.do(x86.PMULLW, u.reg(u.inst(x86.PSRLWI, x).WithImm(8)), u.do(x86.PANDN, low, y))
	return u.inst(x86.POR, u.do(x86.PAND, u.do(x86.PMULLW, x, y), low), odd)
}

func (u unit) multiplyQwords(op *ir.Op) asm.Inst {
	switch x, y := op.Operand(0), op.Operand(1); {
	case u.fitsSigned(x) && u.fitsSigned(y):
		return plain(u, op, x86.PMULDQ)
	case u.Level >= V4 && (!u.hasNoUpperHalves(x) || !u.hasNoUpperHalves(y)):
		return plain(u, op, x86.PMULLQ)
	}
	return u.multiplyByHalves(op)
}

// highOfDwords multiplies the even lanes and the odd ones apart.
func (u unit) highOfDwords(op *ir.Op) asm.Inst {
	x, y, lanes := u.Reg(op.Operand(0)), op.Operand(1), u.size()/4
	even, odd := u.do(x86.PMULUDQ, x, u.Reg(y)), u.do(x86.PMULUDQ, u.upperHalves(x), u.upperHalvesOf(y))
	return u.shuffle(picksOf(lanes, func(i int) int { return i | 1 + i%2*lanes }).bytes(4), even, odd)
}

// highOfQwords adds up the four products of halves, in an order in which no sum overflows.
func (u unit) highOfQwords(op *ir.Op) asm.Inst {
	x, y := u.Reg(op.Operand(0)), u.Reg(op.Operand(1))
	xHigh, yHigh := u.upperHalves(x), u.upperHalvesOf(op.Operand(1))
	first := u.do(x86.PADDQ, u.do(x86.PMULUDQ, xHigh, y), u.upperHalves(u.do(x86.PMULUDQ, x, y)))
	second := u.do(x86.PADDQ, u.do(x86.PMULUDQ, x, yHigh), u.do(x86.PAND, first, u.number(isel.I64, 1<<32-1)))
	return u.inst(x86.PADDQ, u.do(x86.PADDQ, u.do(x86.PMULUDQ, xHigh, yHigh), u.upperHalves(first)), u.upperHalves(second))
}

// upperHalves moves that of each 64 bits down.
func (u unit) upperHalves(x asm.Reg) asm.Reg { return u.reg(u.inst(x86.PSRLQI, x).WithImm(32)) }

// upperHalvesOf may leave anything above them.
func (u unit) upperHalvesOf(v *ir.Value) asm.Reg {
	if bytes, ok := u.knownBytes(v); ok {
		return u.repeated(bytes[4:] + bytes[:4])
	}
	return u.upperHalves(u.Reg(v))
}

// multiplyByHalves builds a product of 64 bits from those of 32.
func (u unit) multiplyByHalves(op *ir.Op) asm.Inst {
	product := u.inst(x86.PMULUDQ, u.Reg(op.Operand(0)), u.Reg(op.Operand(1)))
	cross := asm.NoReg
	for i := range 2 {
		if x := op.Operand(i); !u.hasNoUpperHalves(x) {
			term := u.do(x86.PMULUDQ, u.upperHalvesOf(x), u.Reg(op.Operand(1-i)))
			if cross != asm.NoReg {
				term = u.do(x86.PADDQ, cross, term)
			}
			cross = term
		}
	}
	if cross == asm.NoReg {
		return product
	}
	return u.inst(x86.PADDQ, u.reg(u.shift(left, cross, 32)), u.reg(product))
}

func (u unit) hasNoUpperHalves(v *ir.Value) bool {
	bytes, ok := u.knownBytes(v)
	for ; ok && bytes != ""; bytes = bytes[8:] {
		ok = bytes[4:8] == "\x00\x00\x00\x00"
	}
	if shift, isShift := ir.DefinedBy[simd.LShrOp](v); isShift {
		return shift.Amount() >= 32
	} else if and, isAnd := ir.DefinedBy[llvm.AndOp](v); isAnd && and.RHS().Constant() != nil {
		return u.hasNoUpperHalves(and.RHS())
	}
	return ok || v.Op() != nil && v.Op().Def() == simd.ZExtDef
}

// fitsSigned reports whether each lane of 64 bits is plainly its lower half, extended with the sign.
func (u unit) fitsSigned(v *ir.Value) bool {
	bytes, ok := u.knownBytes(v)
	for ; ok && bytes != ""; bytes = bytes[8:] {
		n := int64(binary.LittleEndian.Uint64([]byte(bytes[:8])))
		ok = n == int64(int32(n))
	}
	return ok || v.Op() != nil && v.Op().Def() == simd.SExtDef
}

// byNibble looks up the low and the high half of each byte of x in tables of 16, and adds what it finds.
func (u unit) byNibble(x asm.Reg, low, high string) asm.Inst {
	lower, upper := u.do(x86.PAND, x, u.number(isel.I8, 15)), u.reg(unit{u.target, u.kind, isel.I8}.shift(right, x, 4))
	return u.inst(x86.PADDB, u.do(x86.PSHUFB, u.repeated(low), lower), u.do(x86.PSHUFB, u.repeated(high), upper))
}

func (u unit) countOnes(x asm.Reg) asm.Inst {
	const counts = "\x00\x01\x01\x02\x01\x02\x02\x03\x01\x02\x02\x03\x02\x03\x03\x04"
	sum := u.byNibble(x, counts, counts)
	if u.lane == isel.I64 {
		return u.inst(x86.PSADBW, u.reg(sum), u.Const(u.kind, 0))
	}
	if u.lane >= isel.I16 {
		sum = u.inst(x86.PMADDUBSW, u.reg(sum), u.number(isel.I8, 1))
	}
	if u.lane == isel.I32 {
		sum = u.inst(x86.PMADDWD, u.reg(sum), u.number(isel.I16, 1))
	}
	return sum
}

func (u unit) countTrailingZeros(op *ir.Op) asm.Inst {
	x := u.Reg(op.Operand(0))
	return u.countOnes(u.do(x86.PANDN, x, u.do(adds[u.lane], x, u.Const(u.kind, -1))))
}

// countLeadingZeros copies the top set bit to all below it, and counts the rest.
func (u unit) countLeadingZeros(op *ir.Op) asm.Inst {
	x := u.Reg(op.Operand(0))
	for n := int64(1); n < u.lane.Bits(); n *= 2 {
		x = u.do(x86.POR, u.reg(u.shift(right, x, n)), x)
	}
	return u.countOnes(u.do(x86.PXOR, x, u.Const(u.kind, -1)))
}

func (u unit) reverseBits(op *ir.Op) asm.Inst {
	x := u.Reg(op.Operand(0))
	x = u.reg(u.shuffle(picksOf(u.size(), func(i int) int { return i ^ int(u.lane.Size()-1) }), x, x))
	return u.byNibble(x,
		"\x00\x80\x40\xC0\x20\xA0\x60\xE0\x10\x90\x50\xD0\x30\xB0\x70\xF0",
		"\x00\x08\x04\x0C\x02\x0A\x06\x0E\x01\x09\x05\x0D\x03\x0B\x07\x0F")
}
