package amd64

import (
	"slices"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (r ruleTable) addLogic() {
	r.each(llvm.AndDef, unit.logic, bitwise(x86.KAND, x86.PAND, x86.ANDPS))
	r.each(llvm.OrDef, unit.logic, bitwise(x86.KOR, x86.POR, x86.ORPS))
	r.each(llvm.XOrDef, unit.logic, bitwise(x86.KXOR, x86.PXOR, x86.XORPS))
	r.add(simd.HalfDef, V4, func(u unit, op *ir.Op) asm.Inst {
		return u.inst(x86.KSHIFTR, u.Reg(op.Operand(0))).WithImm(int64(simd.Lanes(op.Result().Type())))
	}, isel.I1)
	r.add(simd.JoinDef, V4, func(u unit, op *ir.Op) asm.Inst {
		opcode := map[int]asm.Opcode{16: x86.KUNPCKBW, 32: x86.KUNPCKWD, 64: x86.KUNPCKDQ}[simd.Lanes(op.Result().Type())]
		return u.inst(opcode, u.Reg(op.Operand(1)), u.Reg(op.Operand(0)))
	}, isel.I1)
}

func bitwise(mask, integer, float asm.Opcode) byLane {
	return byLane{isel.I1: mask, isel.I8: integer, isel.I16: integer, isel.I32: integer, isel.I64: integer, isel.F32: float, isel.F64: float}
}

// complemented returns the vector or mask whose bits v flips.
func (t *target) complemented(v *ir.Value) (*ir.Value, bool) {
	if xor, ok := ir.DefinedBy[llvm.XOrOp](v); ok && t.InSameBlock(v) && t.isOnes(xor.RHS()) {
		return xor.LHS(), true
	}
	return nil, false
}

func (u unit) logic(op *ir.Op, opcode asm.Opcode) asm.Inst {
	if in, ok := u.ternary(op); ok {
		return in
	}
	for i := 0; i < 2 && op.Def() == llvm.AndDef; i++ {
		x, y := op.Operand(1-i), op.Operand(i)
		if flipped, ok := u.complemented(x); ok {
			return u.inst(bitwise(x86.KANDN, x86.PANDN, x86.ANDNPS)[u.lane], u.Reg(flipped), u.Reg(y))
		} else if u.kind == isel.Mask && u.CanFold(x) && (x.Op().Def() == simd.ICmpDef || x.Op().Def() == simd.FCmpDef) {
			return underMask(maskedCompare, u.instructionFor(x.Op()), u.Reg(y))
		}
	}
	if u.kind != isel.Mask {
		return plain(u, op, opcode)
	} else if x, ok := u.complemented(op.Result()); ok {
		return u.inst(x86.KNOT, u.Reg(x))
	}
	return u.inst(opcode, u.Reg(op.Operand(0)), u.Reg(op.Operand(1)))
}

// A ternaryLogic is some bitwise ops, which one instruction can do if they have at most three inputs.
type ternaryLogic struct {
	unit
	inputs []*ir.Value
	gates  int
}

// columns holds each input's side of a truth table.
var columns = [...]uint8{0xF0, 0xCC, 0xAA}

// ternary returns the instruction for an op together with those that lead up to it.
func (u unit) ternary(op *ir.Op) (asm.Inst, bool) {
	const deepest = 3
	for depth := deepest; depth > 0 && u.Level >= V4 && u.kind != isel.Mask; depth-- {
		c := ternaryLogic{unit: u}
		if c.gate(op, depth); len(c.inputs) > len(columns) {
			continue
		} else if c.gates == 1 || len(c.inputs) == 0 {
			break
		}
		// The first input is overwritten, and the last may be in memory.
		slices.SortStableFunc(c.inputs, func(x, y *ir.Value) int { return u.worthKeeping(x) - u.worthKeeping(y) })
		for len(c.inputs) < len(columns) {
			c.inputs = slices.Insert(c.inputs, 0, c.inputs[0])
		}
		in := u.inst(x86.PTERNLOGD, u.Reg(c.inputs[0]), u.Reg(c.inputs[1])).WithImm(int64(c.gate(op, depth)))
		if c.inputs[2] == c.inputs[1] {
			in.Regs[3] = in.Regs[2]
			return in, true
		}
		return u.withVector(in, 3, c.inputs[2]), true
	}
	return asm.Inst{}, false
}

func (u unit) worthKeeping(v *ir.Value) int {
	if u.Unaliased(v).Constant() == nil && u.InSameBlock(v) && u.vectorFoldability(v) == 0 {
		return 0
	}
	return 1 + u.vectorFoldability(v)
}

// gate returns the truth table of an op.
func (c *ternaryLogic) gate(op *ir.Op, depth int) uint8 {
	c.gates++
	switch x, y := c.wire(op.Operand(0), depth), c.wire(op.Operand(1), depth); op.Def() {
	case llvm.AndDef:
		return x & y
	case llvm.OrDef:
		return x | y
	default:
		return x ^ y
	}
}

func (c *ternaryLogic) wire(v *ir.Value, depth int) uint8 {
	source := c.Unaliased(v)
	if op := source.Op(); depth > 0 && v.OnlyUse() != nil && c.CanFold(source) && c.Kind(source) == c.kind &&
		(op.Def() == llvm.AndDef || op.Def() == llvm.OrDef || op.Def() == llvm.XOrDef) {
		return c.gate(op, depth-1)
	} else if c.isOnes(v) {
		return 0xFF
	}
	for i, input := range c.inputs[:min(len(c.inputs), len(columns))] {
		if c.Unaliased(input) == source {
			return columns[i]
		} else if c.areOpposites(input, v) {
			return ^columns[i]
		}
	}
	c.inputs = append(c.inputs, v)
	return columns[(len(c.inputs)-1)%len(columns)]
}

// areOpposites reports whether two vectors are constants that differ in every bit.
func (t *target) areOpposites(x, y *ir.Value) bool {
	a, ok := t.knownBytes(x)
	b, isKnown := t.knownBytes(y)
	for i := 0; ok && isKnown && i < len(a); i++ {
		ok = a[i] == ^b[i]
	}
	return ok && isKnown
}

// mergeable reports whether an op is one instruction at V4, that a mask can limit to some of its lanes.
func mergeable(def *ir.OpDef, lane isel.Kind) bool {
	switch def {
	case llvm.AddDef, llvm.SubDef, llvm.SMinDef, llvm.SMaxDef, llvm.UMinDef, llvm.UMaxDef, llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef:
		return true
	}
	return def == llvm.MulDef && (lane == isel.I16 || lane == isel.I32)
}

// update returns the instruction for a blend of x with the result of an op on x.
func (u unit) update(mask, yes, x *ir.Value) (asm.Inst, bool) {
	op := yes.Op()
	if u.Level < V4 || !u.CanFold(yes) || !mergeable(op.Def(), u.lane) || op.Operand(0) != x && (op.Operand(1) != x || !op.Has(ir.Commutative)) {
		return asm.Inst{}, false
	}
	var in asm.Inst // As x has two uses, it is in a register.
	if op.Def() == llvm.AddDef {
		in = plain(u, op, adds[u.lane]) // Its own rule may have a mask already.
	} else {
		in = u.instructionFor(op)
	}
	if in.Regs[1] != u.Reg(x) {
		in.Regs[1], in.Regs[2] = in.Regs[2], in.Regs[1]
	}
	return underMask(merging, in, u.Reg(mask)), true
}

// underMask wraps an instruction of two inputs in a pseudo-instruction that has a mask too.
func underMask(pseudo asm.Opcode, in asm.Inst, mask asm.Reg) asm.Inst {
	in.Op, in.Imm, in.Regs[3] = pseudo, int64(in.Op)<<8|in.Imm, mask
	return in
}
