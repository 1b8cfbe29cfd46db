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

// fail emits an [asm.Fail] or an [asm.FailIfZero] for the current op.
func (s *Selector) fail(in asm.Inst, cause asm.Cause) {
	loc, file := s.op.Loc(), ""
	if source := loc.Source(); source != nil {
		file = source.Name
	}
	s.Emit(in.WithMem(s.buffer.CString(file)).WithImm(int64(asm.FaultAt(cause, loc.Line(), loc.Column()))))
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
	s.faults = append(s.faults, faultExit{s.buffer.NewLabel(), asm.Fault(in.Imm), in.Mem})
	return s.faults[len(s.faults)-1].label
}

func (s *Selector) encodeFaults() {
	for _, exit := range s.faults {
		s.buffer.Bind(exit.label)
		s.target.Record(exit.fault, exit.file)
		s.target.Goto(s.TrapLabel())
	}
}
