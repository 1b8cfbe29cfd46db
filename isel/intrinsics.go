package isel

import (
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (s *Selector) intrinsicRules() {
	s.Rule(s.selectLibm, llvm.Intrinsics...)
	s.Rule(s.selectLibm, llvm.FRemDef, llvm.FMADef, llvm.Exp10Def, llvm.LdExpDef, llvm.MinNumDef, llvm.MaxNumDef)
	s.Rule(s.selectCopy, llvm.MemcpyDef, llvm.MemmoveDef, llvm.MemcpyInlineDef)
	s.Rule(s.selectFill, llvm.MemsetDef, llvm.MemsetInlineDef)
	s.Rule(s.selectStackSave, llvm.StackSaveDef)
	s.Rule(s.selectStackRestore, llvm.StackRestoreDef)
	s.Rule(s.selectTrap, llvm.UnreachableDef, llvm.TrapDef, llvm.UBSanTrapDef, llvm.DebugTrapDef)
	s.Rule(s.selectVaStart, llvm.VaStartDef)
	s.Rule(s.selectVaCopy, llvm.VaCopyDef)
	s.Rule(func(*ir.Op) {}, llvm.VaEndDef)
	s.Rule(s.selectHighProduct, llvm.CallIntrinsicDef)
}

// reference returns what the name of a symbol means.
func (o *Options) reference(name string) asm.Ref {
	name, library := strings.CutPrefix(name, llvm.LibmPrefix)
	if library && o.Apple && (name == "exp10" || name == "exp10f") {
		name = "__" + name
	}
	return asm.Ref{Name: name, Library: library}
}

// selectLibm selects op as a call to the function of C's math library that does the same.
func (s *Selector) selectLibm(op *ir.Op) {
	name := op.Def().Library
	if op.Def() == llvm.LdExpDef && s.Kind(op.Operand(1)) != I32 {
		s.refuse(op, "needs an i32 as its power")
	}
	if s.Kind(op.Operand(0)) == F32 {
		name += "f"
	}
	s.call(op, Call{Callee: s.buffer.Symbol(s.reference(llvm.LibmPrefix + name))}, op.Operands(), false)
}

// highProduct returns the operator of a call_intrinsic that is the upper half of a product.
func (s *Selector) highProduct(op *ir.Op) (Operator, bool) {
	if len(op.Operands()) != 2 || op.Result() == nil || s.Kind(op.Result()) != I64 || s.Kind(op.Operand(0)) != I64 || s.Kind(op.Operand(1)) != I64 {
		return 0, false
	}
	name := llvm.CallIntrinsicOp{Op: op}.Intrin()
	if name == llvm.SignedHighProduct {
		return SignedHigh, true
	}
	return High, name == llvm.UnsignedHighProduct
}

func (s *Selector) selectHighProduct(op *ir.Op) {
	operator, _ := s.highProduct(op)
	s.Define(op, s.target.Compute(operator, s.Reg(op.Operand(0)), s.Reg(op.Operand(1)), 0))
}

func (s *Selector) selectStackSave(op *ir.Op) {
	s.Define(op, s.target.Address(asm.At(s.convention.StackPointer, 0)))
}

func (s *Selector) selectStackRestore(op *ir.Op) { s.setStack(s.Reg(op.Operand(0))) }

func (s *Selector) setStack(to asm.Reg) {
	s.Frame.Dynamic = true
	s.Emit(asm.I(asm.SetStack, 8, to))
}

// maxInlineBytes is the most that is copied or filled without a call.
const maxInlineBytes = 64

// length returns the register with the number of bytes that op copies or fills, or
// else that number, if it is small.
func (s *Selector) length(op *ir.Op) (small int32, reg asm.Reg) {
	var n int64
	if attr, ok := op.AttrAt(0).(ir.IntegerAttr); ok && len(op.Operands()) == 2 {
		n = int64(attr.Int().Unsigned())
	} else if n, ok = s.Widened(op.Operand(2), false); !ok {
		return 0, s.Extended(op.Operand(2), false)
	}
	if uint64(n) > maxInlineBytes {
		return 0, s.Const(I64, n)
	}
	return int32(n), asm.NoReg
}

func (s *Selector) selectCopy(op *ir.Op) {
	switch n, reg := s.length(op); {
	case reg == asm.NoReg:
		s.copyInline(s.pointedAt(op.Operand(0)), s.pointedAt(op.Operand(1)), n)
	case op.Def() == llvm.MemmoveDef:
		s.callLibc("memmove", s.Reg(op.Operand(0)), s.Reg(op.Operand(1)), reg)
	default:
		s.callLibc("memcpy", s.Reg(op.Operand(0)), s.Reg(op.Operand(1)), reg)
	}
}

// copyInline reads all n bytes before it writes any, so the two places may overlap.
func (s *Selector) copyInline(to, from asm.Mem, n int32) {
	s.list = s.list[:0]
	cover(n, func(k Kind, offset int32) {
		s.list = append(s.list, s.Temp(k))
		s.target.Load(k, s.list[len(s.list)-1], past(from, offset))
	})
	values := s.list
	cover(n, func(k Kind, offset int32) {
		s.target.Store(k, values[0], past(to, offset))
		values = values[1:]
	})
}

func (s *Selector) selectFill(op *ir.Op) {
	n, reg := s.length(op)
	if reg != asm.NoReg {
		s.callLibc("memset", s.Reg(op.Operand(0)), s.Extended(op.Operand(1), false), reg)
		return
	}
	const eachByte = 0x0101010101010101
	var word asm.Reg
	if bits, known := s.Widened(op.Operand(1), false); known {
		word = s.Const(I64, bits*eachByte)
	} else {
		word = s.apply(Times, s.Extended(op.Operand(1), false), eachByte)
	}
	to := s.pointedAt(op.Operand(0))
	cover(n, func(k Kind, offset int32) { s.target.Store(k, word, past(to, offset)) })
}

// cover visits integers of one size that take in n bytes. The last may overlap the one before.
func cover(n int32, visit func(k Kind, offset int32)) {
	k := I64
	for k > I8 && int32(k.Size()) > n {
		k--
	}
	for offset, size := int32(0), int32(k.Size()); offset < n; offset += size {
		visit(k, min(offset, n-size))
	}
}

// pointedAt returns an address that any target can add a small offset to.
func (s *Selector) pointedAt(pointer *ir.Value) asm.Mem {
	if v := &s.values[pointer.ID()]; v.form == local {
		return asm.Mem{Kind: asm.MemLocal, Disp: int32(v.bits)}
	}
	return asm.At(s.Reg(pointer), 0)
}

func past(m asm.Mem, offset int32) asm.Mem {
	m.Disp += offset
	return m
}

// callLibc calls a function of a few integers for its effect.
func (s *Selector) callLibc(name string, args ...asm.Reg) {
	c := Call{Callee: s.buffer.Symbol(asm.Ref{Name: name, Library: true})}
	for i, arg := range args {
		reg := s.convention.Args[asm.Int][i]
		s.Copy(reg, arg)
		c.Args |= reg.Set()
	}
	s.Frame.Calls = true
	s.target.Call(c)
}
