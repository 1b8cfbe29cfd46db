package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A function may return a struct of a few scalars, each in the next result register of
// its class. Such a struct is never a value in one place: a call or a cmpxchg gives a
// register to each field, and a return looks through the insertvalues that build its operand.

// maxFields is how many scalars any target can return at once.
const maxFields = 6

// A returned is a field of a returned struct.
type returned struct {
	kind Kind
	reg  asm.Reg
}

// resultsOf returns where the fields of t are returned, or false if they do not fit.
func (s *Selector) resultsOf(t ir.Type) (fields [maxFields]returned, count int, ok bool) {
	record, ok := t.(llvm.StructType)
	if !ok {
		return fields, 0, false
	}
	var used [asm.NumClasses]int
	for i, field := range record.Fields() {
		k := kindOf(field)
		regs, n := s.convention.Results[k.Class()], &used[k.Class()]
		if k == 0 || k == Mask || *n == len(regs) {
			return fields, 0, false
		}
		fields[i] = returned{k, regs[*n]}
		*n++
	}
	return fields, len(record.Fields()), true
}

// surveyStruct reports whether selection can do without a register for the result of op.
func (s *Selector) surveyStruct(op *ir.Op, v *value) bool {
	_, count, ok := s.resultsOf(op.Result().Type())
	if !ok {
		return false
	}
	arrives := false
	switch op.Def() {
	case llvm.CallDef, llvm.LandingpadDef, llvm.CmpXchgDef:
		arrives, v.bits = true, int64(len(s.fields))
		s.fields = append(s.fields, make([]asm.Reg, count)...)
	case llvm.InsertValueDef, llvm.PoisonDef, llvm.UndefDef, llvm.ZeroDef:
		v.form = literal
	default:
		return false
	}
	for use := range op.Result().Uses() {
		switch user := use.Op(); {
		case user.Def() == llvm.ExtractValueDef && arrives:
		case op.Def() == llvm.CmpXchgDef:
			return false
		case user.Def() == llvm.InsertValueDef && user.Operand(1) != op.Result(), user.Def() == llvm.ReturnDef:
		default:
			return false
		}
	}
	return true
}

func (s *Selector) surveyExtract(op llvm.ExtractValueOp, v *value) {
	container, position := op.Container(), op.Position()[0]
	v.form, v.bits = field, s.values[container.ID()].bits+position
	if container.Op().Def() == llvm.CmpXchgDef && position == 1 {
		s.toExpand = append(s.toExpand, op.Op)
	}
}

// field returns the register that has an index in Selector.fields.
func (s *Selector) field(index int64, k Kind) asm.Reg {
	if s.fields[index] == asm.NoReg {
		s.fields[index] = s.Temp(k)
	}
	return s.fields[index]
}

// receiveResult takes what is wanted of the result of the call just emitted.
func (s *Selector) receiveResult(result *ir.Value) {
	v := &s.values[result.ID()]
	if v.kind != 0 {
		if v.reg != asm.NoReg {
			s.Copy(v.reg, s.convention.Results[v.kind.Class()][0])
		}
		return
	}
	fields, count, _ := s.resultsOf(result.Type())
	for i, dst := range s.fields[v.bits:][:count] {
		if dst != asm.NoReg {
			s.Copy(dst, fields[i].reg)
		}
	}
}

// passResult puts the function's result in place, and returns the registers that it set.
func (s *Selector) passResult(result *ir.Value) (set asm.RegSet) {
	if k := s.Kind(result); k != 0 {
		reg := s.convention.Results[k.Class()][0]
		s.Frame.LeavesWide = s.Frame.LeavesWide || k > V16
		s.Copy(reg, s.promoted(result, passingAt(s.fn.ResAttrs(), 0).extension))
		return reg.Set()
	}
	fields, count, _ := s.resultsOf(result.Type())
	var sources [maxFields]asm.Reg
	for result.Op().Def() == llvm.InsertValueDef {
		insert := llvm.InsertValueOp{Op: result.Op()}
		if src := &sources[insert.Position()[0]]; *src == asm.NoReg {
			*src = s.promoted(insert.Value(), unspecified)
		}
		result = insert.Container()
	}
	for i, f := range fields[:count] {
		switch src, base := sources[i], result.Op().Def(); {
		case src != asm.NoReg:
			s.Copy(f.reg, src)
		case base == llvm.CallDef:
			s.Copy(f.reg, s.field(s.values[result.ID()].bits+int64(i), f.kind))
		default:
			s.Copy(f.reg, s.Const(f.kind, 0))
		}
		set |= f.reg.Set()
		s.Frame.LeavesWide = s.Frame.LeavesWide || f.kind > V16
	}
	return set
}
