package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Call describes a call to a [Target].
type Call struct {
	// Callee is a symbol or a label. Without one, Pointer holds the address.
	Callee  asm.Mem
	Pointer asm.Reg
	Args    asm.RegSet
	// WideArgs says that a vector of over 16 bytes is among them.
	WideArgs bool
}

func (s *Selector) assignParams() argArea {
	a := assigner{Convention: s.convention}
	for _, param := range s.fn.Body().Entry().Args() {
		a.next(s.Kind(param))
	}
	s.variadics.named = a
	return a.area(s.fn.CConv() == llvm.TailCC)
}

// receiveParams reads all the parameters at once, so tail calls may overwrite them.
func (s *Selector) receiveParams() {
	for _, onStack := range [...]bool{false, true} {
		a := assigner{Convention: s.convention}
		for _, param := range s.fn.Body().Entry().Args() {
			v := &s.values[param.ID()]
			switch reg, offset := a.next(v.kind); {
			case v.reg == asm.NoReg || onStack != (reg == asm.NoReg):
			case onStack:
				s.target.Load(v.kind, v.reg, asm.Mem{Kind: asm.MemIncoming, Disp: offset})
			default:
				s.Copy(v.reg, reg)
			}
		}
		if s.variadics.started && !onStack {
			s.saveVariadics()
		}
	}
}

// promoted returns v as C passes it. Unless e says otherwise, an i1 is widened with zeros,
// and an i8 or i16 with its sign.
func (s *Selector) promoted(v *ir.Value, e extension) asm.Reg {
	return s.AtWidth(v, e == withSign || e == unspecified && s.Kind(v) != I1)
}

// assignerFor returns an assigner for the arguments of op.
func (s *Selector) assignerFor(op *ir.Op) assigner {
	if call, ok := ir.Is[llvm.CallOp](op); ok && call.IsVariadic() {
		callee, _ := call.VarCalleeType().(llvm.FuncType)
		return assigner{Convention: s.convention, variadic: true, named: callee.Params.Len()}
	}
	return assigner{Convention: s.convention}
}

func (s *Selector) areaOf(op *ir.Op, args []ir.Use, calleePops bool) argArea {
	a := s.assignerFor(op)
	for i := range args {
		a.next(s.Kind(args[i].Value()))
	}
	return a.area(calleePops)
}

// passArgs puts the arguments of op in place, and returns the registers that it set.
// Those are set last, so that they are tied up briefly.
func (s *Selector) passArgs(op *ir.Op, args []ir.Use, stack asm.Mem) (set asm.RegSet) {
	a := s.assignerFor(op)
	s.list = s.list[:0]
	for i := range args {
		k, e := s.Kind(args[i].Value()), unspecified
		if k < I32 {
			e = s.argExtension(op, i)
		}
		src := s.promoted(args[i].Value(), e)
		if reg, offset := a.next(k); reg != asm.NoReg {
			s.list = append(s.list, reg, src)
		} else {
			to := stack
			to.Disp += offset
			if !a.packs() {
				k = max(k, I64)
			}
			s.target.Store(k, src, to)
		}
	}
	for i := 0; i < len(s.list); i += 2 {
		s.Copy(s.list[i], s.list[i+1])
		set |= s.list[i].Set()
	}
	if count := s.convention.VectorCount; a.variadic && count != asm.NoReg {
		s.Copy(count, s.Const(I32, int64(a.used[asm.Vector])))
		set |= count.Set()
	}
	return set
}

func (s *Selector) describe(op llvm.CallOp) Call {
	c := Call{WideArgs: s.Frame.VectorBytes > 0 && slices.ContainsFunc(op.Arguments(), func(arg ir.Use) bool { return s.Kind(arg.Value()) > V16 })}
	switch pointer := op.Target(); {
	case pointer != nil:
		c.Pointer = s.Reg(pointer)
	case op.Callee() == s.name && !s.fn.Linkage().IsWeak():
		c.Callee = s.start.Mem()
	default:
		c.Callee = s.buffer.Symbol(s.reference(op.Callee()))
	}
	return c
}

func (s *Selector) selectCall(op *ir.Op) {
	call := llvm.CallOp{Op: op}
	if call.TailCallKind() == llvm.MustTail {
		s.refuse(op, "is marked 'musttail', but a return of its result does not follow it")
	}
	s.call(op, s.describe(call), call.Arguments(), call.CConv() == llvm.TailCC)
}

func (s *Selector) call(op *ir.Op, c Call, args []ir.Use, calleePops bool) {
	area := s.areaOf(op, args, calleePops)
	s.Frame.Calls, s.Frame.Outgoing = true, max(s.Frame.Outgoing, area.size)
	top, before := asm.At(s.convention.StackPointer, 0), asm.NoReg
	if area.align != 0 {
		before = s.Fresh(I64, s.target.Address(top))
		s.setStack(s.apply(AndConstant, before, -int64(area.align)))
	}
	c.Args = s.passArgs(op, args, top)
	if s.target.Call(c); op == s.handling.invoked {
		s.land(func(exception *ir.Value) { s.finishCall(exception, area, before) })
	}
	s.finishCall(op.Result(), area, before)
}

// finishCall receives any result, and takes the stack pointer back to where it was, or to before.
func (s *Selector) finishCall(result *ir.Value, area argArea, before asm.Reg) {
	if area.popped != 0 {
		// No one offset from the stack pointer holds both before this call and during it.
		s.Frame.Dynamic = true
		s.Emit(asm.Inst{Op: asm.Unpop, Imm: int64(area.popped)})
	}
	if result != nil {
		s.receiveResult(result)
	}
	if before != asm.NoReg {
		s.setStack(before)
	}
}

func (s *Selector) selectReturn(op *ir.Op) {
	var result *ir.Value
	if len(op.Operands()) > 0 {
		result = op.Operand(0)
	}
	if call, ok := ir.Is[llvm.CallOp](op.Prev()); ok && (result == nil || result == call.Result()) && s.tailCall(call) {
		return
	}
	var set asm.RegSet
	if result != nil {
		set = s.passResult(result)
	}
	s.Emit(asm.Inst{Op: asm.Return, Imm: int64(set)})
}

// tailCall selects a call and the return that follows it as a jump, if it can be one.
func (s *Selector) tailCall(op llvm.CallOp) bool {
	kind := op.TailCallKind()
	if kind != llvm.Tail && kind != llvm.MustTail {
		return false
	}
	shift, ok := s.incoming.canJump(s.areaOf(op.Op, op.Arguments(), op.CConv() == llvm.TailCC))
	if promised := extensionOf(s.fn.ResAttrs(), 0); promised != unspecified {
		ok = ok && promised == extensionOf(op.ResAttrs(), 0)
	}
	if kind == llvm.MustTail && s.fn.IsVariadic() {
		s.refuse(op.Op, unsupported+"it is marked 'musttail' in a variadic function")
	}
	if !ok {
		if kind == llvm.MustTail {
			s.refuse(op.Op, "is marked 'musttail', but cannot reuse its caller's frame; give both functions the convention 'tailcc'")
		}
		return false
	}
	s.op = op.Op // Selection goes on from before the call.
	s.Frame.TailCalls, s.Frame.TailRoom = true, max(s.Frame.TailRoom, -shift)
	c := s.describe(op)
	s.Frame.LeavesWide = s.Frame.LeavesWide || c.WideArgs

	// A return address on the stack stays just below the arguments.
	if shift != 0 && s.convention.PushesReturnAddress {
		address := s.Temp(I64)
		s.target.Load(I64, address, asm.Mem{Kind: asm.MemIncoming, Disp: -stackWord})
		s.target.Store(I64, address, asm.Mem{Kind: asm.MemIncoming, Disp: shift - stackWord})
		s.Emit(asm.Inst{Op: asm.ReturnMoved, Imm: int64(shift)})
	}
	c.Args = s.passArgs(op.Op, op.Arguments(), asm.Mem{Kind: asm.MemIncoming, Disp: shift})
	if c.Pointer != asm.NoReg {
		s.Copy(s.convention.TailPointer, c.Pointer)
		c.Args |= s.convention.TailPointer.Set()
	}
	c.Callee.Disp = shift
	s.Emit(asm.Inst{Op: asm.TailCall, Mem: c.Callee, Imm: int64(c.Args)})
	return true
}
