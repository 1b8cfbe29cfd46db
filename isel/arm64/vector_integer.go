package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func integerRows() []vectorRow {
	lanewise := (*target).lanewise
	return []vectorRow{
		{llvm.AddDef, integers, (*target).addLanes, a64.VADD},
		{llvm.SubDef, integers, (*target).subtractLanes, a64.VSUB},
		{llvm.MulDef, integers, (*target).multiplyLanes, a64.VMUL},
		{simd.MulHighDef, i16 | i32, (*target).highProducts, a64.UMULL},
		{llvm.AbsDef, integers, lanewise, a64.VABS},
		{llvm.SMinDef, upTo32, lanewise, a64.SMIN},
		{llvm.SMaxDef, upTo32, lanewise, a64.SMAX},
		{llvm.UMinDef, upTo32, lanewise, a64.UMIN},
		{llvm.UMaxDef, upTo32, lanewise, a64.UMAX},
		{llvm.SAddSatDef, integers, lanewise, a64.SQADD},
		{llvm.UAddSatDef, integers, lanewise, a64.UQADD},
		{llvm.SSubSatDef, integers, lanewise, a64.SQSUB},
		{llvm.USubSatDef, integers, lanewise, a64.UQSUB},
		{llvm.SShlSatDef, integers, lanewise, a64.SQSHL},
		{llvm.UShlSatDef, integers, lanewise, a64.UQSHL},

		{llvm.AndDef, integers, (*target).combineBits, a64.VAND},
		{llvm.OrDef, integers, (*target).combineBits, a64.VORR},
		{llvm.XOrDef, integers, (*target).flipBits, a64.VEOR},
		{llvm.ShlDef, integers, lanewise, a64.USHL},
		{llvm.LShrDef, integers, (*target).shiftLanesRight, a64.USHL},
		{llvm.AShrDef, integers, (*target).shiftLanesRight, a64.SSHL},
		{simd.ShlDef, integers, (*target).shiftLanesBy, a64.SHL},
		{simd.LShrDef, integers, (*target).shiftLanesBy, a64.USHR},
		{simd.AShrDef, integers, (*target).shiftLanesBy, a64.SSHR},

		{llvm.CtlzDef, upTo32, lanewise, a64.VCLZ},
		{llvm.CttzDef, upTo32, (*target).countTrailing, a64.VCLZ},
		{llvm.CtPopDef, integers, (*target).countOnes, a64.VCNT},
		{llvm.ByteSwapDef, integers &^ i8, (*target).reverseBytes, 0},
		{llvm.BitReverseDef, integers, (*target).reverseBits, 0},
	}
}

func (t *target) addLanes(op *ir.Op, opcode asm.Opcode) asm.Inst {
	size := t.laneSize(op.Result())
	for i := range 2 {
		x, y := op.Operand(i), op.Operand(1-i)
		if mul, ok := t.Absorbed(y, llvm.MulDef); ok {
			if in, ok := t.longProduct(mul, a64.SMLAL, a64.UMLAL); ok {
				return addingTo(t.Reg(x), in)
			} else if size < 8 {
				return addingTo(t.Reg(x), t.product(mul.Operand(0), mul.Operand(1), a64.MLA, a64.MLAE))
			}
		}
	}
	for i := range 2 {
		x, y := op.Operand(i), op.Operand(1-i)
		if e, ok := t.extendedHalf(y); ok && t.CanFold(y) {
			return asm.I(e.pick(a64.SADDW, a64.UADDW), size, out, t.Reg(x), t.Reg(e.source)).WithCond(e.half)
		}
	}
	return t.lanewise(op, opcode)
}

func (t *target) subtractLanes(op *ir.Op, opcode asm.Opcode) asm.Inst {
	x, y := op.Operand(0), op.Operand(1)
	size := t.laneSize(x)
	if t.isFilledWith(x, 0) {
		return asm.I(a64.VNEG, size, out, t.Reg(y))
	}
	if mul, ok := t.Absorbed(y, llvm.MulDef); ok && size < 8 {
		return addingTo(t.Reg(x), t.product(mul.Operand(0), mul.Operand(1), a64.MLS, a64.MLSE))
	}
	return t.lanewise(op, opcode)
}

func (t *target) multiplyLanes(op *ir.Op, opcode asm.Opcode) asm.Inst {
	if in, ok := t.longProduct(op, a64.SMULL, a64.UMULL); ok {
		return in
	}
	if t.laneSize(op.Result()) < 8 {
		return t.product(op.Operand(0), op.Operand(1), opcode, a64.MULE)
	}
	// Of the four products of halves, two cross and fall in the high half, and one is beyond it.
	x, y := t.Reg(op.Operand(0)), t.Reg(op.Operand(1))
	crossed := t.vector(a64.VMUL, 4, x, t.vector(a64.REV64, 4, y, asm.NoReg))
	high := t.Fresh(isel.V16, t.then(asm.I(a64.UADDLP, 8, out, crossed), a64.SHL, 8).WithImm(32))
	return asm.I(a64.UMLAL, 8, out, high, t.vector(a64.XTN, 8, x, asm.NoReg), t.vector(a64.XTN, 8, y, asm.NoReg))
}

func (t *target) highProducts(op *ir.Op, opcode asm.Opcode) asm.Inst {
	size := t.laneSize(op.Result())
	products := asm.I(opcode, 2*size, out, t.Reg(op.Operand(0)), t.Reg(op.Operand(1)))
	return asm.I(a64.UZP2, size, out, t.Fresh(isel.V16, products), t.Fresh(isel.V16, products.WithCond(a64.High)))
}

// product returns the instruction that multiplies x and y. It is byLane if either repeats one lane.
func (t *target) product(x, y *ir.Value, plain, byLane asm.Opcode) asm.Inst {
	size := t.laneSize(x)
	// Narrower factors would have to be in the first 16 registers.
	for i := 0; i < 2 && size >= 4; i++ {
		if factor, ok := t.repeated(y); ok {
			return asm.I(byLane, size, out, t.Reg(x), t.Reg(factor.of)).WithImm(factor.index)
		}
		x, y = y, x
	}
	return asm.I(plain, size, out, t.Reg(x), t.Reg(y))
}

// longProduct returns the instruction for a mul whose operands have been widened alike.
func (t *target) longProduct(mul *ir.Op, signed, unsigned asm.Opcode) (asm.Inst, bool) {
	x, xIsExtended := t.extendedHalf(mul.Operand(0))
	y, yIsExtended := t.extendedHalf(mul.Operand(1))
	if !xIsExtended || !yIsExtended || x.signed != y.signed || x.half != y.half {
		return asm.Inst{}, false
	}
	return asm.I(x.pick(signed, unsigned), t.laneSize(mul.Result()), out, t.Reg(x.source), t.Reg(y.source)).WithCond(x.half), true
}

// addingTo puts a sum before the two factors of an instruction that accumulates.
func addingTo(sum asm.Reg, in asm.Inst) asm.Inst {
	in.Regs = [4]asm.Reg{out, sum, in.Regs[1], in.Regs[2]}
	return in
}

// complemented returns the vector whose bits v inverts.
func (t *target) complemented(v *ir.Value) (*ir.Value, bool) {
	if xor, ok := t.producer(v, llvm.XOrDef); ok && t.InSameBlock(xor.Result()) {
		return t.complementedBy(xor)
	}
	return nil, false
}

func (t *target) complementedBy(xor *ir.Op) (*ir.Value, bool) {
	if t.isFilledWith(xor.Operand(0), -1) {
		return xor.Operand(1), true
	}
	return xor.Operand(0), t.isFilledWith(xor.Operand(1), -1)
}

func (t *target) combineBits(op *ir.Op, opcode asm.Opcode) asm.Inst {
	inverting := a64.VORN
	if opcode == a64.VAND {
		inverting = a64.VBIC
	}
	for i := range 2 {
		if y, ok := t.complemented(op.Operand(1 - i)); ok {
			return asm.I(inverting, 1, out, t.Reg(op.Operand(i)), t.Reg(y))
		}
	}
	return t.lanewise(op, opcode)
}

func (t *target) flipBits(op *ir.Op, opcode asm.Opcode) asm.Inst {
	x, ok := t.complementedBy(op)
	if !ok {
		return t.lanewise(op, opcode)
	}
	if in, ok := t.notZero(x); ok {
		return in
	}
	return asm.I(a64.VNOT, 1, out, t.Reg(x))
}

// shiftLanesRight shifts left by a negative amount, of which only the low byte counts.
func (t *target) shiftLanesRight(op *ir.Op, opcode asm.Opcode) asm.Inst {
	amounts := op.Operand(1)
	in := asm.I(opcode, t.laneSize(amounts), out, t.Reg(op.Operand(0)))
	if bytes, ok := t.Bytes(amounts); ok {
		var negated [vectorBytes]byte
		for i := range negated {
			negated[i] = -bytes[i]
		}
		in.Regs[2] = t.VectorConst(isel.V16, string(negated[:]))
	} else {
		in.Regs[2] = t.vector(a64.VNEG, in.Size, t.Reg(amounts), asm.NoReg)
	}
	return in
}

func (t *target) shiftLanesBy(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return t.lanewise(op, opcode).WithImm(op.AttrAt(0).(ir.IntegerAttr).Int().Signed())
}

func (t *target) countOnes(op *ir.Op, opcode asm.Opcode) asm.Inst {
	in := t.lanewise(op, opcode)
	for size := uint8(2); size <= t.laneSize(op.Result()); size *= 2 {
		in = t.then(in, a64.UADDLP, size)
	}
	return in
}

func (t *target) countTrailing(op *ir.Op, opcode asm.Opcode) asm.Inst {
	return t.then(t.reverseBits(op, 0), opcode, t.laneSize(op.Result()))
}

// reversals holds the instruction that reverses the lanes within so many bytes.
var reversals = [...]asm.Opcode{2: a64.REV16, 4: a64.REV32, 8: a64.REV64}

func (t *target) reverseBytes(op *ir.Op, _ asm.Opcode) asm.Inst {
	return asm.I(reversals[t.laneSize(op.Result())], 1, out, t.Reg(op.Operand(0)))
}

func (t *target) reverseBits(op *ir.Op, _ asm.Opcode) asm.Inst {
	if t.laneSize(op.Result()) == 1 {
		return t.lanewise(op, a64.VRBIT)
	}
	return t.then(t.reverseBytes(op, 0), a64.VRBIT, 1)
}
