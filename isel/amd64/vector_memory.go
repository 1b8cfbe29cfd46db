package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

// loadedFrom returns an address from which the current op may itself read the first bytes of v.
func (t *target) loadedFrom(v *ir.Value, size uint8) (*ir.Value, bool) {
	if v.OnlyUse() == nil {
		return nil, false
	}
	v = t.Unaliased(v)
	if with, ok := ir.DefinedBy[simd.WithLaneOp](v); ok && with.Index() == 0 && v.OnlyUse() != nil {
		v = with.Scalar()
	}
	address, ok := t.FoldableLoad(v)
	return address, ok && size <= t.Kind(v).Size()
}

// splatFrom is loadedFrom for the one lane of a splat, where an instruction can repeat that.
func (t *target) splatFrom(v *ir.Value, size uint8) (*ir.Value, bool) {
	if splat, ok := ir.DefinedBy[simd.SplatOp](v); ok && t.Level >= V4 && v.OnlyUse() != nil && t.Lane(v).Size() == size {
		return t.loadedFrom(splat.Input(), size)
	}
	return nil, false
}

// vectorFoldability ranks what could be read from the program's memory over what could be from the pool.
func (t *target) vectorFoldability(v *ir.Value) int {
	_, isLoaded := t.loadedFrom(v, t.Kind(v).Size())
	_, isRepeated := t.splatFrom(v, t.Lane(v).Size())
	switch {
	case isLoaded && t.asm.VEX || isRepeated:
		return 2
	case v.Constant() != nil:
		return 1
	}
	return 0
}

// withVector is withOperand for a vector. Without VEX, 16 bytes of memory would have to be aligned.
func (t *target) withVector(in asm.Inst, i int, v *ir.Value) asm.Inst {
	size := x86.MemSize(&in)
	if address, ok := t.loadedFrom(v, size); ok && (t.asm.VEX || size < 16) {
		return in.WithMem(t.address(address))
	}
	if address, ok := t.splatFrom(v, x86.BroadcastSize(in.Op)); ok {
		return in.WithMem(t.address(address)).WithCond(x86.Broadcast)
	}
	in.Regs[i] = t.Reg(v)
	return in
}

func (r ruleTable) addAccesses() {
	r.each(simd.MaskedLoadDef, maskedLoad, bySize(0, 0, x86.MASKMOVPS, x86.MASKMOVPD))
	r.each(simd.MaskedLoadDef, maskedLoad, zeroingMoves)
	r.each(simd.ExpandLoadDef, maskedLoad, bySize(0, 0, x86.EXPANDPS, x86.EXPANDPD))
	r.each(simd.MaskedStoreDef, maskedStore, bySize(0, 0, x86.MASKSTOREPS, x86.MASKSTOREPD))
	r.each(simd.MaskedStoreDef, maskedStore, bySize(x86.STOREKB, x86.STOREKW, x86.STOREKPS, x86.STOREKPD))
	r.each(simd.CompressStoreDef, maskedStore, bySize(0, 0, x86.COMPRESSPS, x86.COMPRESSPD))

	lanes := []isel.Kind{isel.I32, isel.I64, isel.F32, isel.F64}
	r.add(simd.GatherDef, V3, func(u unit, op *ir.Op) asm.Inst {
		if u.Level >= V4 {
			return u.scattered(op, gather, x86.GATHERDPSK, x86.GATHERQPSK, x86.GATHERQPDK)
		}
		return u.scattered(op, gather, x86.GATHERDPS, x86.GATHERQPS, x86.GATHERQPD)
	}, lanes...)
	r.add(simd.ScatterDef, V4, func(u unit, op *ir.Op) asm.Inst {
		in := u.scattered(op, scatter, x86.SCATTERDPS, x86.SCATTERQPS, x86.SCATTERQPD)
		in.Regs[0], in.Regs[1] = in.Regs[1], u.Reg(simd.ScatterOp{Op: op}.Value())
		return in
	}, lanes...)
}

func maskedLoad(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst {
	mask, from := u.Reg(op.Operand(1)), u.address(op.Operand(0))
	if u.Level >= V4 {
		return u.inst(opcode, asm.NoReg, mask).WithMem(from)
	}
	return u.inst(opcode, mask).WithMem(from)
}

func maskedStore(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst {
	return x86.I(opcode, u.kind.Size(), u.Reg(op.Operand(2)), u.Reg(op.Operand(1))).WithMem(u.address(op.Operand(0)))
}

// scattered returns a gather or a scatter, given the instructions for offsets and lanes of 4 and 4, 8 and 4, and 8 and 8 bytes.
func (u unit) scattered(op *ir.Op, pseudo, narrow, mixed, wide asm.Opcode) asm.Inst {
	access := simd.GatherOp{Op: op}
	base, mask, offsets := access.Address(), access.Mask(), access.Offsets()
	opcode := mixed
	if u.lane.Size() == 8 {
		opcode = wide
	} else if u.Lane(offsets) == isel.I32 {
		opcode = narrow
	}
	in := x86.I(pseudo, u.Kind(offsets).Size(), out, u.Temp(u.Kind(mask))).WithImm(int64(opcode))
	in.Mem = asm.Mem{Kind: asm.MemBase, Index: u.Reg(offsets), Shift: ints.Log2(access.Scale())}
	if !u.Is(base, 0) {
		in.Mem.Base = u.Reg(base)
	}
	if !u.isOnes(mask) {
		in.Regs[2] = u.Reg(mask)
	}
	return in
}

// encodeScattered gives the instruction a copy of the mask to use up.
func (t *target) encodeScattered(in *asm.Inst) {
	data, spent, mask := in.Regs[0], in.Regs[1], in.Regs[2]
	if in.Op == scatter {
		data, spent = spent, data
	} else {
		t.asm.Emit(x86.I(x86.ZEROPS, 16, data))
	}
	setUp, k := x86.I(x86.MOVAPS, in.Size, spent, mask), isel.V16+isel.Kind(in.Size/32)
	if t.Level >= V4 {
		setUp, k = x86.I(x86.KMOV, 8, spent, mask), isel.Mask
	}
	if mask == asm.NoReg {
		setUp = t.ones(k)
		setUp.Regs[0] = spent
	}
	t.asm.Emit(setUp)
	t.asm.Emit(x86.I(asm.Opcode(in.Imm), in.Size, data, spent).WithMem(in.Mem))
}
