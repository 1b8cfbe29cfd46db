package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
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

// Address implements isel.Target.
func (t *target) Address(m asm.Mem) asm.Inst {
	if m.Kind == asm.MemGOT {
		return x86.I(x86.MOV, 8).WithMem(m)
	}
	return x86.I(x86.LEA, 8).WithMem(m)
}

var loads = [...]asm.Opcode{
	isel.I1: x86.MOVZXB, isel.I8: x86.MOVZXB, isel.I16: x86.MOVZXW, isel.I32: x86.MOV, isel.I64: x86.MOV,
	isel.F32: x86.MOVS, isel.F64: x86.MOVS, isel.V16: x86.MOVUPS, isel.V32: x86.MOVUPS, isel.V64: x86.MOVUPS,
}

// TableEntry implements isel.Target.
func (t *target) TableEntry(table, index asm.Reg) asm.Inst {
	return asm.I(x86.MOVSXD, 8).WithMem(asm.Mem{Kind: asm.MemBase, Base: table, Index: index, Shift: ints.Log2(asm.EntrySize)})
}

// Load implements isel.Target.
func (t *target) Load(k isel.Kind, dst asm.Reg, from asm.Mem) {
	t.Emit(x86.I(loads[k], k.Width(), dst).WithMem(from))
}

// Store implements isel.Target.
func (t *target) Store(k isel.Kind, src asm.Reg, to asm.Mem) {
	op := x86.STORE
	if k.IsFloat() {
		op = x86.STORES
	} else if k.IsVector() {
		op = x86.STOREUPS
	}
	t.Emit(x86.I(op, k.Size(), src).WithMem(to))
}

func (t *target) selectLoad(op *ir.Op) {
	if t.LoadsSigned(op) {
		t.Define(op, x86.I(x86.MOVSXD, 8).WithMem(t.address(op.Operand(0))))
		return
	}
	t.Load(t.Kind(op.Result()), t.Reg(op.Result()), t.address(op.Operand(0)))
}

func (t *target) selectStore(op *ir.Op) {
	v, to := op.Operand(0), t.address(op.Operand(1))
	k := t.Kind(v)
	if t.Frame.VectorBytes > 0 && t.storePart(v, to) {
		return
	}
	if k == isel.I1 {
		t.Store(k, t.Extended(v, false), to)
	} else if imm, ok := t.immediate(v); ok {
		t.Emit(x86.I(x86.STOREI, k.Size()).WithMem(to).WithImm(imm))
	} else if in, ok := t.readModifyWrite(v, op.Operand(1)); ok && !(llvm.StoreOp{Op: op}).Volatile() {
		t.Emit(in.WithMem(to))
	} else {
		t.Store(k, t.Reg(v), to)
	}
}

// readModifyWrite returns the instruction that stores v by changing what is at pointer, if v is computed from that.
func (t *target) readModifyWrite(v, pointer *ir.Value) (in asm.Inst, ok bool) {
	if !t.CanFold(v) || t.Kind(v) > isel.I64 {
		return in, false
	}
	op := v.Op()
	switch in.Size = t.Kind(v).Size(); op.Def() {
	case llvm.AddDef:
		in.Op = x86.ADDM
	case llvm.SubDef:
		in.Op = x86.SUBM
	case llvm.AndDef:
		in.Op = x86.ANDM
	case llvm.OrDef:
		in.Op = x86.ORM
	case llvm.XOrDef:
		in.Op = x86.XORM
	default:
		return in, false
	}
	isOld := func(v *ir.Value) bool {
		from, ok := t.FoldableLoad(v)
		return ok && t.matchAddress(from) == t.matchAddress(pointer)
	}
	x, y := op.Operand(0), op.Operand(1)
	if op.Has(ir.Commutative) && isOld(y) {
		x, y = y, x
	}
	if !isOld(x) {
		return in, false
	}
	if imm, ok := t.immediate(y); ok && in.Op == x86.ADDM {
		in.Op, in.Imm = x86.ADDMI, imm
	} else {
		in.Regs[0] = t.Reg(y)
	}
	return in, true
}

// withOperand makes v the operand i of in, as the memory that it is loaded from if that
// load can be folded. In must read no more than size bytes of it.
func (t *target) withOperand(in asm.Inst, i int, v *ir.Value, size uint8) asm.Inst {
	if address, ok := t.FoldableLoad(v); ok && size <= t.Kind(v).Size() {
		in.Mem = t.address(address)
	} else {
		in.Regs[i] = t.Reg(v)
	}
	return in
}

func isScale(stride int64) bool { return stride == 1 || stride == 2 || stride == 4 || stride == 8 }

// matchAddress returns an address in a form that one memory operand can express.
func (t *target) matchAddress(pointer *ir.Value) isel.AddressMode {
	s := t.MatchAddress(pointer, func(s isel.AddressMode) bool { return s.Index == nil || isScale(s.Stride) })
	if s.Index != nil && t.Kind(s.Index) == isel.I64 && t.InSameBlock(s.Index) {
		if x, n, ok := t.PlusConstant(s.Index); ok && fitsImmediate(n) && isel.IsSmallOffset(s.Offset+n*s.Stride) && onlyIndexes(s.Index) {
			s.Index, s.Offset = x, s.Offset+n*s.Stride
		}
	}
	return s
}

// onlyIndexes reports whether v has just a few uses, all in addresses in its own block. To fold
// it despite another would keep both it and its operand in registers.
func onlyIndexes(v *ir.Value) bool {
	const few = 8
	count := 0
	for use := range v.Uses() {
		if count++; count > few || use.Op().Def() != llvm.GEPDef || use.Op().Block() != v.Block() {
			return false
		}
	}
	return true
}

func (t *target) operand(s isel.AddressMode) asm.Mem {
	m, fixed := t.FixedAddress(s.Base)
	if !fixed || m.Kind == asm.MemSymbol && s.Index != nil {
		m = asm.At(t.Reg(s.Base), 0)
	}
	m.Disp += int32(s.Offset)
	if s.Index != nil {
		m.Index, m.Shift = t.Extended(s.Index, true), ints.Log2(s.Stride)
	}
	return m
}

func (t *target) address(pointer *ir.Value) asm.Mem { return t.operand(t.matchAddress(pointer)) }

func (t *target) selectGEP(op *ir.Op) {
	dst := t.Reg(op.Result())
	if s := t.matchAddress(op.Result()); s.Base != op.Result() {
		t.Emit(x86.I(x86.LEA, 8, dst).WithMem(t.operand(s)))
		return
	}
	m := asm.At(t.Reg(op.Operand(0)), 0)
	add := func(index asm.Reg, shift uint8) {
		if m.Index != asm.NoReg {
			m.Base = t.Fresh(isel.I64, x86.I(x86.LEA, 8).WithMem(m))
		}
		m.Index, m.Shift = index, shift
	}
	offset := llvm.GEPOp{Op: op}.Offset(func(index *ir.Value, stride int64) {
		if wide := t.Extended(index, true); isScale(stride) {
			add(wide, ints.Log2(stride))
		} else {
			add(t.Fresh(isel.I64, t.times(8, wide, stride)), 0)
		}
	})
	if fitsImmediate(offset) {
		m.Disp = int32(offset)
	} else {
		add(t.Const(isel.I64, offset), 0)
	}
	t.Emit(x86.I(x86.LEA, 8, dst).WithMem(m))
}
