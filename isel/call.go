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
	s.params = passings(s.params, s.fn.ArgAttrs(), ir.ArrayAttr{})
	a := assigner{Convention: s.convention, passings: s.params}
	for _, param := range s.fn.Body().Entry().Args() {
		a.next(s.Kind(param))
	}
	s.variadics.named = a
	return a.area(s.fn.CConv() == llvm.TailCC)
}

// receiveParams reads all the parameters at once, so tail calls may overwrite them.
func (s *Selector) receiveParams() {
	for _, onStack := range [...]bool{false, true} {
		a := assigner{Convention: s.convention, passings: s.params}
		for _, param := range s.fn.Body().Entry().Args() {
			v := &s.values[param.ID()]
			switch reg, offset := a.next(v.kind); {
			case v.reg == asm.NoReg || onStack != (reg == asm.NoReg):
			case isCopied(a.last):
				in := s.target.Address(asm.Mem{Kind: asm.MemIncoming, Disp: offset})
				in.Regs[0] = v.reg
				s.Emit(in)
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
	a := assigner{Convention: s.convention}
	call, ok := ir.Is[llvm.CallOp](op)
	if !ok {
		return a
	}
	if callee, ok := call.VarCalleeType().(llvm.FuncType); ok {
		a.variadic, a.named = true, callee.Params.Len()
	}
	var declared ir.ArrayAttr
	if len(s.Declarations) > 0 {
		if declared = s.Declarations.ArgAttrs(call.Callee()); declared.Len() > 0 && op.Attr(Rearranged) != nil {
			declared = ir.ArrayAttr{}
		}
	}
	s.args = passings(s.args, call.ArgAttrs(), declared)
	a.passings = s.args
	return a
}

func isCopied(p Passing) bool { return p.Copied.Align != 0 }

// resultAddress returns the index of the argument that is marked llvm.sret, if it must be returned too, or else -1.
func (s *Selector) resultAddress(passings []Passing) int {
	if s.convention.ResultAddress != asm.NoReg {
		return -1
	}
	return slices.IndexFunc(passings, func(p Passing) bool { return p.IsForResult })
}

// copyArgs puts those that are marked llvm.byval on the stack. That may take calls, so it comes before the others.
func (s *Selector) copyArgs(a assigner, args []ir.Use, stack asm.Mem) {
	for i := range args {
		source := args[i].Value()
		_, offset := a.next(s.Kind(source))
		switch to, size := past(stack, offset), a.last.Copied.Size; {
		case size == 0:
		case s.Kind(source) != I64:
			s.refuse(s.op, "has an argument marked 'llvm.byval' that is not a pointer")
		case size > maxInlineBytes:
			s.callLibc("memcpy", s.Fresh(I64, s.target.Address(to)), s.Reg(source), s.Const(I64, size))
		default:
			s.copyInline(to, s.pointedAt(source), int32(size))
		}
	}
}

func (s *Selector) areaOf(a assigner, args []ir.Use, calleePops bool) argArea {
	for i := range args {
		a.next(s.Kind(args[i].Value()))
	}
	return a.area(calleePops)
}

// passArgs puts arguments in place, and returns the registers that it set.
// Those are set last, so that they are tied up briefly.
func (s *Selector) passArgs(a assigner, args []ir.Use, stack asm.Mem) (set asm.RegSet) {
	if len(a.passings) > 0 {
		s.copyArgs(a, args, stack)
	}
	s.list = s.list[:0]
	for i := range args {
		k := s.Kind(args[i].Value())
		reg, offset := a.next(k)
		if isCopied(a.last) {
			continue
		}
		if src := s.promoted(args[i].Value(), a.last.extension); reg != asm.NoReg {
			s.list = append(s.list, reg, src)
		} else {
			if !a.packs() {
				k = max(k, I64)
			}
			s.target.Store(k, src, past(stack, offset))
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
	a := s.assignerFor(op)
	area := s.areaOf(a, args, calleePops)
	s.Frame.Calls, s.Frame.Outgoing = true, max(s.Frame.Outgoing, area.size)
	top, before := asm.At(s.convention.StackPointer, 0), asm.NoReg
	if area.align != 0 {
		before = s.Fresh(I64, s.target.Address(top))
		s.setStack(s.apply(AndConstant, before, -int64(area.align)))
	}
	c.Args = s.passArgs(a, args, top)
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
	} else if address := s.returnedAddress(); address != nil {
		reg := s.convention.Results[asm.Int][0]
		s.Copy(reg, s.Reg(address))
		set = reg.Set()
	}
	s.Emit(asm.Inst{Op: asm.Return, Imm: int64(set)})
}

// returnedAddress returns the parameter that a function with no result of its own must return, if any.
func (s *Selector) returnedAddress() *ir.Value {
	if i := s.resultAddress(s.params); i >= 0 && s.fn.Type().Result() == llvm.Void {
		return s.fn.Body().Entry().Args()[i]
	}
	return nil
}

// tailCall selects a call and the return that follows it as a jump, if it can be one.
func (s *Selector) tailCall(op llvm.CallOp) bool {
	kind := op.TailCallKind()
	if kind != llvm.Tail && kind != llvm.MustTail {
		return false
	}
	a, args := s.assignerFor(op.Op), op.Arguments()
	area := s.areaOf(a, args, op.CConv() == llvm.TailCC)
	shift, ok := s.incoming.canJump(area)
	if promised := passingAt(s.fn.ResAttrs(), 0).extension; promised != unspecified {
		ok = ok && promised == passingAt(op.ResAttrs(), 0).extension
	}
	if address := s.returnedAddress(); address != nil {
		i := s.resultAddress(a.passings)
		ok = ok && i >= 0 && i < len(args) && args[i].Value() == address && op.Result() == nil
	}
	// The new arguments could overwrite a copy before it has been read.
	if area.size > 0 && (slices.ContainsFunc(a.passings, isCopied) || slices.ContainsFunc(s.params, isCopied)) {
		if ok = false; kind == llvm.MustTail {
			s.refuse(op.Op, unsupported+"it is marked 'musttail', and it or its function has an argument marked 'llvm.byval'")
		}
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
	c.Args = s.passArgs(a, args, asm.Mem{Kind: asm.MemIncoming, Disp: shift})
	if c.Pointer != asm.NoReg {
		s.Copy(s.convention.TailPointer, c.Pointer)
		c.Args |= s.convention.TailPointer.Set()
	}
	c.Callee.Disp = shift
	s.Emit(asm.Inst{Op: asm.TailCall, Mem: c.Callee, Imm: int64(c.Args)})
	return true
}
