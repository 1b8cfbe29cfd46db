package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A faultExit is code after the body that reports a fault.
type faultExit struct {
	label asm.Label
	fault asm.Fault
	file  asm.Mem
}

// fail emits an [asm.Fail], an [asm.FailIfZero] or an [asm.Poll] for the current op.
func (s *Selector) fail(in asm.Inst, cause asm.Cause) {
	fault, file := s.faultAt(s.op, cause)
	s.Emit(in.WithMem(file).WithImm(int64(fault)))
}

func isInternal(loc ir.Loc) bool { return loc.Source() != nil && loc.Source().IsInternal }

// LimitOffset says which word of the context block guarded code compares its stack pointer with.
func (s *Selector) LimitOffset() int32 {
	if s.fn.Op != nil && isInternal(s.fn.Loc()) {
		return asm.ContextInternalLimit
	}
	return asm.ContextLimit
}

// faultAt blames the function for an op that has no place, and the call for one of the compiler's own library.
func (s *Selector) faultAt(op *ir.Op, cause asm.Cause) (fault asm.Fault, file asm.Mem) {
	loc, name := op.Loc(), ""
	for isInternal(loc) {
		loc, _ = loc.Caller()
	}
	if loc.Line() == 0 && !isInternal(s.fn.Loc()) {
		loc = s.fn.Loc()
	}
	if source := loc.Source(); source != nil {
		name = source.Name
	}
	return asm.FaultAt(cause, loc.Line(), loc.Column()), s.buffer.CString(name)
}

func (s *Selector) selectTrap(op *ir.Op) {
	switch {
	case !s.Guarded:
		s.target.Halt(op.Def() == llvm.DebugTrapDef)
	case op.Def() == llvm.UnreachableDef:
		s.fail(asm.Inst{Op: asm.Fail}, asm.Unreachable)
	default:
		s.fail(asm.Inst{Op: asm.Fail}, asm.Trapped)
	}
}

// checkDivision rules out the operands for which op has no meaning. They are in x and y,
// at the width of the division.
func (s *Selector) checkDivision(op *ir.Op, x, y asm.Reg, signed bool) {
	k := s.Kind(op.Result())
	least := int64(-1) << (k.Bits() - 1)
	dividend, knownDividend := s.Bits(op.Operand(0))
	divisor, knownDivisor := s.Bits(op.Operand(1))
	if !knownDivisor || divisor == 0 {
		s.fail(asm.I(asm.FailIfZero, k.Width(), y), asm.DivisionByZero)
	}
	if signed && (!knownDivisor || divisor == -1) && (!knownDividend || dividend == least) {
		either := s.compute(Or, s.apply(AddConstant, x, -least), s.apply(AddConstant, y, 1), 0)
		s.fail(asm.I(asm.FailIfZero, k.Width(), either), asm.DivisionOverflow)
	}
}

// FaultLabel returns where to go to report the fault that in has.
func (s *Selector) FaultLabel(in *asm.Inst) asm.Label {
	return s.exitFor(asm.Fault(in.Imm), in.Mem)
}

// OverflowLabel returns where the body of guarded code goes when its frame has grown past the limit.
func (s *Selector) OverflowLabel() asm.Label { return s.exitFor(s.faultAt(s.fn.Op, asm.PastLimit)) }

func (s *Selector) exitFor(fault asm.Fault, file asm.Mem) asm.Label {
	s.faults = append(s.faults, faultExit{s.buffer.NewLabel(), fault, file})
	return s.faults[len(s.faults)-1].label
}

func (s *Selector) encodeFaults() {
	if len(s.faults) > 0 {
		trap := s.buffer.NewLabel()
		for i, exit := range s.faults {
			s.buffer.Bind(exit.label)
			if s.target.Record(exit.fault, exit.file); i < len(s.faults)-1 {
				s.target.Goto(trap)
			}
		}
		s.buffer.Bind(trap)
		s.target.Trap(true)
	}
	if s.entryTrap != noLabel {
		s.Unwind.recall(s.atEntry)
		s.buffer.Bind(s.entryTrap)
		s.target.Record(s.faultAt(s.fn.Op, asm.PastLimit))
		s.target.Trap(false)
	}
}
