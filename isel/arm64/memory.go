package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) memoryRules() {
	t.Rule(t.selectLoad, llvm.LoadDef)
	t.Rule(t.selectStore, llvm.StoreDef)
	t.Rule(t.selectGEP, llvm.GEPDef)
}

// volatile is the Inst.Imm of a load or store that must not be paired with another.
const volatile = 1

// Address implements isel.Target.
func (t *target) Address(m asm.Mem) asm.Inst { return asm.I(a64.ADR, 8).WithMem(m) }

func access(k isel.Kind, integer, float asm.Opcode, reg asm.Reg) asm.Inst {
	if k.Class() == asm.Vector {
		return asm.I(float, k.Size(), reg)
	}
	return asm.I(integer, k.Size(), reg)
}

// TableEntry implements isel.Target.
func (t *target) TableEntry(table, index asm.Reg) asm.Inst {
	return asm.I(a64.LDRS, asm.EntrySize).WithMem(asm.Mem{Kind: asm.MemBase, Base: table, Index: index, Shift: ints.Log2(asm.EntrySize)})
}

// Load implements isel.Target.
func (t *target) Load(k isel.Kind, dst asm.Reg, from asm.Mem) {
	t.Emit(access(k, a64.LDR, a64.LDRF, dst).WithMem(from))
}

// Store implements isel.Target.
func (t *target) Store(k isel.Kind, src asm.Reg, to asm.Mem) {
	t.Emit(access(k, a64.STR, a64.STRF, src).WithMem(to))
}

func (t *target) emitAccess(in asm.Inst, pointer *ir.Value, isVolatile bool) {
	if isVolatile {
		in.Imm = volatile
	}
	t.Emit(t.withAddress(in, pointer))
}

func (t *target) selectLoad(op *ir.Op) {
	integer := a64.LDR
	if t.LoadsSigned(op) {
		integer = a64.LDRS
	}
	t.emitAccess(access(t.Kind(op.Result()), integer, a64.LDRF, t.Reg(op.Result())), op.Operand(0), llvm.LoadOp{Op: op}.Volatile())
}

func (t *target) selectStore(op *ir.Op) {
	v, pointer, isVolatile := op.Operand(0), op.Operand(1), llvm.StoreOp{Op: op}.Volatile()
	if t.Frame.VectorBytes > 0 && t.storeLane(v, pointer, isVolatile) {
		return
	}
	k := t.Kind(v)
	in := asm.I(a64.STR, k.Size(), a64.ZR)
	switch bits, known := t.Widened(v, false); {
	case known && bits == 0:
	case known && a64.MoveLength(k.Width(), bits) == 1:
		in.Regs[0] = t.Const(isel.I64, bits)
	case k == isel.I1:
		in.Regs[0] = t.Extended(v, false)
	default:
		in = access(k, a64.STR, a64.STRF, t.Reg(v))
	}
	t.emitAccess(in, pointer, isVolatile)
}

// index returns a register with the index v, and whether only its low 32 bits hold it.
func (t *target) index(v *ir.Value) (reg asm.Reg, isWord bool) {
	if sext, ok := t.Absorbed(v, llvm.SExtDef); ok && t.Kind(sext.Operand(0)) == isel.I32 {
		v = sext.Operand(0)
	}
	return t.AtWidth(v, true), t.Kind(v) == isel.I32
}

// withAddress makes the load or store in use pointer. An address has an offset or an index, not both.
func (t *target) withAddress(in asm.Inst, pointer *ir.Value) asm.Inst {
	s := t.MatchAddress(pointer, func(s isel.AddressMode) bool {
		return s.Index == nil || s.Offset == 0 && (s.Stride == 1 || s.Stride == int64(in.Size))
	})
	if local, ok := t.local(s); ok && s.Index == nil {
		return in.WithMem(local)
	}
	in.Mem = asm.At(t.Reg(s.Base), int32(s.Offset))
	if s.Index != nil {
		index, isWord := t.index(s.Index)
		if in.Mem.Index, in.Mem.Shift = index, ints.Log2(s.Stride); isWord {
			in.Cond = a64.IndexSXTW
		}
	}
	return in
}

// local returns an address without its index, if that is an address in the frame. The address
// of a symbol takes two instructions, so it is better kept in a register.
func (t *target) local(s isel.AddressMode) (asm.Mem, bool) {
	m, ok := t.FixedAddress(s.Base)
	m.Disp += int32(s.Offset)
	return m, ok && m.Kind == asm.MemLocal
}

func (t *target) selectGEP(op *ir.Op) {
	if s := t.MatchAddress(op.Result(), func(s isel.AddressMode) bool { return s.Index == nil }); s.Base != op.Result() {
		if local, ok := t.local(s); ok {
			t.Define(op, t.Address(local))
		} else {
			t.Define(op, t.plus(8, t.Reg(s.Base), s.Offset))
		}
		return
	}
	var last asm.Inst // The sum so far, not yet emitted.
	sum := func() asm.Reg {
		if last.Size == 0 {
			return t.Reg(op.Operand(0))
		}
		return t.Fresh(isel.I64, last)
	}
	offset := llvm.GEPOp{Op: op}.Offset(func(v *ir.Value, stride int64) {
		if !ints.IsPowerOfTwo(stride) || stride > 1<<maxExtendedShift {
			last = t.withMultiple(a64.ADD, a64.MADD, sum(), t.Extended(v, true), stride)
			return
		}
		index, isWord := t.index(v)
		if last = t.withMultiple(a64.ADD, a64.MADD, sum(), index, stride); isWord {
			last.Op, last.Imm = a64.ADDX, last.Imm+a64.SXTW
		}
	})
	if offset != 0 || last.Size == 0 {
		last = t.plus(8, sum(), offset)
	}
	t.Define(op, last)
}
