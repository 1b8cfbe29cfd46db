package amd64

import (
	"math/bits"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (t *target) memoryRules() {
	t.Rule(t.selectLoad, llvm.LoadDef)
	t.Rule(t.selectStore, llvm.StoreDef)
	t.Rule(t.selectGEP, llvm.GEPDef)
	t.Rule(t.selectAlloca, llvm.AllocaDef)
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
	isel.F32: x86.MOVS, isel.F64: x86.MOVS,
}

// Load implements isel.Target.
func (t *target) Load(k isel.Kind, dst asm.Reg, from asm.Mem) {
	t.Emit(x86.I(loads[k], width(k), dst).WithMem(from))
}

// Store implements isel.Target.
func (t *target) Store(k isel.Kind, src asm.Reg, to asm.Mem) {
	op := x86.STORE
	if k.IsFloat() {
		op = x86.STORES
	}
	t.Emit(x86.I(op, k.Size(), src).WithMem(to))
}

func (t *target) selectLoad(op *ir.Op) {
	dst, k := t.result(op)
	t.Load(k, dst, t.address(op.Operand(0)))
}

func (t *target) selectStore(op *ir.Op) {
	v, to := op.Operand(0), t.address(op.Operand(1))
	k := t.Kind(v)
	if k == isel.I1 {
		t.Store(k, t.Extended(v, false), to)
	} else if imm, ok := t.immediate(v); ok {
		t.Emit(x86.I(x86.STOREI, k.Size()).WithMem(to).WithImm(imm))
	} else {
		t.Store(k, t.Reg(v), to)
	}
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

// A sum is an address that one operand can express.
type sum struct {
	base, index *ir.Value
	stride      int64
	offset      int64
}

// maxOffset leaves room in a displacement for the frame, or the distance to a symbol.
const maxOffset = 1 << 24

func isNear(offset int64) bool { return -maxOffset < offset && offset < maxOffset }

func isScale(stride int64) bool { return stride == 1 || stride == 2 || stride == 4 || stride == 8 }

// takeApart moves as much of the arithmetic behind a pointer into a sum as fits.
func (t *target) takeApart(pointer *ir.Value) sum {
	const maxDepth = 4
	s := sum{base: pointer}
	for range maxDepth {
		gep, ok := ir.DefinedBy[llvm.GEPOp](s.base)
		if !ok {
			break
		}
		next := s
		offset := gep.Offset(func(index *ir.Value, stride int64) {
			ok = ok && next.index == nil && isScale(stride) && t.Nearby(s.base)
			next.index, next.stride = index, stride
		})
		next.base, next.offset = gep.Base(), s.offset+offset
		if !ok || !isNear(next.offset) {
			break
		}
		s = next
	}
	if s.index != nil && t.Kind(s.index) == isel.I64 && t.Nearby(s.index) {
		// Another use of the sum would keep both it and its operand in registers.
		if add, ok := ir.DefinedBy[llvm.AddOp](s.index); ok && s.index.OnlyUse() != nil {
			if imm, ok := t.immediate(add.RHS()); ok && isNear(s.offset+imm*s.stride) {
				s.index, s.offset = add.LHS(), s.offset+imm*s.stride
			}
		}
	}
	return s
}

func (t *target) operand(s sum) asm.Mem {
	m, fixed := t.FixedAddress(s.base)
	if !fixed || m.Kind == asm.MemSymbol && s.index != nil {
		m = asm.At(t.Reg(s.base), 0)
	}
	m.Disp += int32(s.offset)
	if s.index != nil {
		m.Index, m.Shift = t.Extended(s.index, true), log2(s.stride)
	}
	return m
}

func log2(n int64) uint8 { return uint8(bits.TrailingZeros64(uint64(n))) }

func (t *target) address(pointer *ir.Value) asm.Mem { return t.operand(t.takeApart(pointer)) }

func (t *target) selectGEP(op *ir.Op) {
	dst := t.Reg(op.Result())
	if s := t.takeApart(op.Result()); s.base != op.Result() {
		t.Emit(x86.I(x86.LEA, 8, dst).WithMem(t.operand(s)))
		return
	}
	m := asm.At(t.Reg(op.Operand(0)), 0)
	add := func(index asm.Reg, shift uint8) {
		if m.Index != asm.NoReg {
			m.Base = t.fresh(isel.I64, x86.I(x86.LEA, 8).WithMem(m))
		}
		m.Index, m.Shift = index, shift
	}
	offset := llvm.GEPOp{Op: op}.Offset(func(index *ir.Value, stride int64) {
		if wide := t.Extended(index, true); isScale(stride) {
			add(wide, log2(stride))
		} else {
			add(t.fresh(isel.I64, t.times(8, wide, stride)), 0)
		}
	})
	if fitsImmediate(offset) {
		m.Disp = int32(offset)
	} else {
		add(t.Const(isel.I64, offset), 0)
	}
	t.Emit(x86.I(x86.LEA, 8, dst).WithMem(m))
}

// selectAlloca serves the variables that have no fixed place in the frame.
func (t *target) selectAlloca(op *ir.Op) {
	const stackAlign = 16
	alloca := llvm.AllocaOp{Op: op}
	elem, _ := ir.LayoutOf(alloca.ElemType())
	align := max(elem.Align, alloca.Alignment(), stackAlign)
	roundUp := func(x asm.Reg, extra, to int64) asm.Inst {
		x = t.fresh(isel.I64, x86.I(x86.ADD, 8, out, x, t.Const(isel.I64, extra+to-1)))
		return x86.I(x86.AND, 8, out, x, t.Const(isel.I64, -to))
	}
	t.Frame.Dynamic = true
	size := t.fresh(isel.I64, t.times(8, t.Extended(alloca.ArraySize(), false), elem.Size))
	size = t.fresh(isel.I64, roundUp(size, align-stackAlign, stackAlign))
	in := x86.I(growStackOp, 8, out, size)
	if align > stackAlign {
		in = roundUp(t.fresh(isel.I64, in), 0, align)
	}
	t.define(op, in)
}
