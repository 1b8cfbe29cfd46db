package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An i1 takes one of three forms: the flags, for a branch or cmov just after; the low
// bit of an integer register; or a mask in a vector register, to choose between floats.
// Each user of the flags, or run of selects, repeats the comparison, so they are never live for long.

func (t *target) conditionRules() {
	t.Rule(func(op *ir.Op) { t.Define(op, t.toBit(t.compare(op))) }, llvm.ICmpDef, llvm.FCmpDef)
	t.Rule(t.selectSelect, llvm.SelectDef)
}

// Branch implements isel.Target.
func (t *target) Branch(cond *ir.Value) { t.Emit(asm.Inst{Op: asm.Branch, Cond: t.flags(cond)}) }

// BranchOn implements isel.Target.
func (t *target) BranchOn(p arith.IntPredicate, x asm.Reg, n int64) {
	if fitsImmediate(n) {
		t.Emit(x86.I(x86.CMPI, 8, x).WithImm(n))
	} else {
		t.Emit(x86.I(x86.CMP, 8, x, t.Const(isel.I64, n)))
	}
	t.Emit(asm.Inst{Op: asm.Branch, Cond: intConditions[p]})
}

// flags sets the flags, and returns the condition that then means that v is true.
func (t *target) flags(v *ir.Value) asm.Cond {
	v, negated := t.StripNot(v)
	cond := x86.NotEqual
	if op, ok := t.Comparison(v); ok {
		cond = t.compare(op)
	} else {
		t.Emit(x86.I(x86.TESTI, 1, t.Reg(v)).WithImm(1))
	}
	return cond.NegatedIf(negated)
}

// simpleFlags is flags for a user that can test only one of the processor's own conditions.
func (t *target) simpleFlags(v *ir.Value) asm.Cond {
	cond := t.flags(v)
	if cond < orderedEqual {
		return cond
	}
	t.Emit(x86.I(x86.TESTI, 1, t.Fresh(isel.I1, t.toBit(cond))).WithImm(1))
	return x86.NotEqual
}

// toBit returns the last of the instructions that put a condition in a register, as 0 or 1.
// Starting from a zero also saves setcc from waiting for whatever the register held.
func (t *target) toBit(cond asm.Cond) asm.Inst {
	onZero := func(cond asm.Cond) asm.Inst { return x86.I(setLowByte, 1, out, t.Const(isel.I64, 0)).WithCond(cond) }
	set := func(cond asm.Cond) asm.Reg { return t.Fresh(isel.I1, onZero(cond)) }
	switch cond {
	case orderedEqual:
		return x86.I(x86.AND, 4, out, set(x86.Equal), set(x86.NoParity))
	case unorderedOrUnequal:
		return x86.I(x86.OR, 4, out, set(x86.NotEqual), set(x86.Parity))
	}
	return onZero(cond)
}

func (t *target) compare(op *ir.Op) asm.Cond {
	if op.Def() == llvm.ICmpDef {
		return t.compareIntegers(llvm.ICmpOp{Op: op}.Predicate(), op.Operand(0), op.Operand(1))
	}
	return t.compareFloats(llvm.FCmpOp{Op: op}.Predicate(), op.Operand(0), op.Operand(1))
}

var intConditions = [...]asm.Cond{
	arith.IntEQ: x86.Equal, arith.IntNE: x86.NotEqual,
	arith.IntSLT: x86.Less, arith.IntSLE: x86.LessEqual, arith.IntSGT: x86.Greater, arith.IntSGE: x86.GreaterEqual,
	arith.IntULT: x86.Below, arith.IntULE: x86.BelowEqual, arith.IntUGT: x86.Above, arith.IntUGE: x86.AboveEqual,
}

func (t *target) compareIntegers(p arith.IntPredicate, x, y *ir.Value) asm.Cond {
	if t.foldability(x) > t.foldability(y) {
		p, x, y = p.Swapped(), y, x
	}
	if (p == arith.IntEQ || p == arith.IntNE) && t.Kind(x) != isel.I1 && t.Is(y, 0) {
		if test, ok := t.testZero(x); ok {
			t.Emit(test)
			return intConditions[p]
		}
	}
	size := t.Kind(x).Size()
	switch imm, isImm := t.immediate(y); {
	case t.Kind(x) == isel.I1: // Extending the sign keeps the unsigned order too.
		t.Emit(x86.I(x86.CMP, 4, t.Extended(x, true), t.Extended(y, true)))
	case isImm && imm == 0 && t.foldability(x) == 0:
		t.Emit(x86.I(x86.TEST, size, t.Reg(x), t.Reg(x)))
	case isImm:
		t.Emit(t.withOperand(x86.I(x86.CMPI, size), 0, x, size).WithImm(imm))
	default:
		t.Emit(t.withOperand(x86.I(x86.CMP, size, t.Reg(x)), 1, y, size))
	}
	return intConditions[p]
}

// floatConditions says how to read the flags after ucomisd, which reports a NaN as
// both below and equal, and with parity. The predicates left out swap their operands.
var floatConditions = [...]asm.Cond{
	arith.FloatOEQ: orderedEqual, arith.FloatUNE: unorderedOrUnequal,
	arith.FloatOGT: x86.Above, arith.FloatOGE: x86.AboveEqual, arith.FloatULT: x86.Below, arith.FloatULE: x86.BelowEqual,
	arith.FloatONE: x86.NotEqual, arith.FloatUEQ: x86.Equal, arith.FloatORD: x86.NoParity, arith.FloatUNO: x86.Parity,
}

func (t *target) compareFloats(p arith.FloatPredicate, x, y *ir.Value) asm.Cond {
	switch p {
	case arith.FloatFalse, arith.FloatTrue:
		t.Emit(x86.I(x86.TEST, 8, x86.RSP, x86.RSP))
		if p == arith.FloatTrue {
			return x86.NotEqual
		}
		return x86.Equal
	case arith.FloatOLT, arith.FloatOLE, arith.FloatUGT, arith.FloatUGE:
		p, x, y = p.Swapped(), y, x
	}
	k := t.Kind(x)
	t.Emit(t.withOperand(x86.I(k.Pick(x86.UCOMISS, x86.UCOMISD), k.Size(), t.Reg(x)), 1, y, k.Size()))
	return floatConditions[p]
}

func (t *target) selectSelect(op *ir.Op) {
	cond, yes, no := op.Operand(0), op.Operand(1), op.Operand(2)
	k := t.Kind(yes)
	if k.IsFloat() {
		if in, ok := t.extremum(cond, yes, no); ok {
			t.Define(op, in)
		} else {
			t.Define(op, t.blend(cond, t.lanes(yes), t.lanes(no)))
		}
		return
	}
	c := t.SelectFlags(op, t.simpleFlags)
	// The result overwrites the first input, so that should be the one that it replaces, or has no other use.
	if r := op.Result(); isel.Replaces(r, yes) || !isel.Replaces(r, no) && yes.OnlyUse() != nil && no.OnlyUse() == nil {
		yes, no, c = no, yes, c.Negated()
	}
	t.Define(op, x86.I(x86.CMOV, k.Width(), out, t.Reg(no), t.Reg(yes)).WithCond(c))
}

// extremum matches a choice between the two floats that its condition compares.
func (t *target) extremum(cond, yes, no *ir.Value) (asm.Inst, bool) {
	cond, negated := t.StripNot(cond)
	cmp, ok := ir.DefinedBy[llvm.FCmpOp](cond)
	if !ok {
		return asm.Inst{}, false
	}
	if negated {
		yes, no = no, yes
	}
	switch x, y, isMax, ok := asExtremum(cmp.Predicate(), cmp.Op, yes, no, isNonZero); {
	case !ok:
		return asm.Inst{}, false
	case isMax:
		return x86.I(x86.MAXS, t.Kind(x).Size(), out, t.Reg(x), t.Reg(y)), true
	default:
		return x86.I(x86.MINS, t.Kind(x).Size(), out, t.Reg(x), t.Reg(y)), true
	}
}

// asExtremum returns the inputs for a minimum or maximum instruction that chooses as cmp does.
// Minsd gives its first input if that is strictly less, and else its second.
func asExtremum(p arith.FloatPredicate, cmp *ir.Op, yes, no *ir.Value, isNonZero func(*ir.Value) bool) (x, y *ir.Value, isMax, ok bool) {
	if cmp.Operand(0) == no && cmp.Operand(1) == yes {
		p = p.Swapped()
	} else if cmp.Operand(0) != yes || cmp.Operand(1) != no {
		return nil, nil, false, false
	}
	if p >= arith.FloatUEQ {
		p, yes, no = p.Negated().Swapped(), no, yes
	}
	// Equal floats are the same float, unless they are zeros.
	tiesAreSame := isNonZero(yes) || isNonZero(no)
	isMax = p == arith.FloatOGT || p == arith.FloatOGE && tiesAreSame
	return yes, no, isMax, isMax || p == arith.FloatOLT || p == arith.FloatOLE && tiesAreSame
}

func isNonZero(v *ir.Value) bool {
	x, ok := v.FloatConstant()
	return ok && x != 0
}

// lanes returns the float v in a form that suits packed instructions, or NoReg if no bit is set.
func (t *target) lanes(v *ir.Value) asm.Reg {
	switch bits, ok := t.Bits(v); {
	case !ok:
		return t.Reg(v)
	case bits != 0:
		return t.Lanes(bits)
	}
	return asm.NoReg
}

// mask returns the mask of the i1 v, or of its negation.
func (t *target) mask(v *ir.Value) (mask asm.Reg, negated bool) {
	if v, negated = t.StripNot(v); t.Maskable(v) {
		return t.Mask(v), negated
	}
	return t.Fresh(isel.F64, x86.I(x86.MOVDTOX, 8, out, t.Extended(v, true))), negated
}

// keepWhere returns the instruction that gives x where the mask is as wanted, and else zero.
func keepWhere(mask asm.Reg, wanted bool, x asm.Reg) asm.Inst {
	if wanted {
		return x86.I(x86.ANDPS, 16, out, mask, x)
	}
	return x86.I(x86.ANDNPS, 16, out, mask, x)
}

// blend returns the last of the instructions that choose between two results of lanes.
func (t *target) blend(cond *ir.Value, yes, no asm.Reg) asm.Inst {
	if yes == asm.NoReg && no == asm.NoReg {
		return x86.I(x86.ZEROPS, 16)
	}
	mask, negated := t.mask(cond)
	if negated {
		yes, no = no, yes
	}
	switch {
	case no == asm.NoReg:
		return keepWhere(mask, true, yes)
	case yes == asm.NoReg:
		return keepWhere(mask, false, no)
	case t.hasHighRegs():
		const firstChooses = 0xCA
		return x86.I(x86.PTERNLOGD, 16, out, mask, yes, no).WithImm(firstChooses)
	case t.asm.VEX:
		return x86.I(x86.BLENDVPD, 16, out, no, yes, mask)
	}
	return x86.I(x86.ORPS, 16, out, t.Fresh(isel.F64, keepWhere(mask, true, yes)), t.Fresh(isel.F64, keepWhere(mask, false, no)))
}

func (t *target) defineMask(dst asm.Reg, op *ir.Op) {
	var in asm.Inst
	switch x, y, isAnd, isLogic := t.Logic(op); {
	case op.Def() == llvm.FCmpDef:
		in = t.compareToMask(llvm.FCmpOp{Op: op}.Predicate(), op.Operand(0), op.Operand(1))
	case op.Def() == llvm.XOrDef:
		in = x86.I(x86.XORPS, 16, out, t.Mask(op.Operand(0)), t.Mask(op.Operand(1)))
	case !isLogic:
		in = t.blend(op.Operand(0), t.Mask(op.Operand(1)), t.Mask(op.Operand(2)))
	case isAnd:
		if _, negated := t.StripNot(y); negated {
			x, y = y, x
		}
		in = t.blend(x, t.Mask(y), asm.NoReg)
	default:
		in = x86.I(x86.ORPS, 16, out, t.Mask(x), t.Mask(y))
	}
	in.Regs[0] = dst
	t.Emit(in)
}

// maskPredicates holds the immediates of cmpsd. Those from 8 up need VEX.
var maskPredicates = [...]int64{
	arith.FloatOEQ: 0, arith.FloatOLT: 1, arith.FloatOLE: 2, arith.FloatUNO: 3,
	arith.FloatUNE: 4, arith.FloatUGE: 5, arith.FloatUGT: 6, arith.FloatORD: 7,
	arith.FloatUEQ: 8, arith.FloatULT: 9, arith.FloatULE: 10, arith.FloatFalse: 11,
	arith.FloatONE: 12, arith.FloatOGE: 13, arith.FloatOGT: 14, arith.FloatTrue: 15,
}

func (t *target) compareToMask(p arith.FloatPredicate, x, y *ir.Value) asm.Inst {
	k := t.Kind(x)
	cmp := func(p arith.FloatPredicate, x, y *ir.Value) asm.Inst {
		return x86.I(x86.CMPS, k.Size(), out, t.Reg(x), t.Reg(y)).WithImm(maskPredicates[p])
	}
	both := func(join asm.Opcode, p, q arith.FloatPredicate) asm.Inst {
		return x86.I(join, 16, out, t.Fresh(k, cmp(p, x, y)), t.Fresh(k, cmp(q, x, y)))
	}
	var in asm.Inst
	switch {
	case t.hasHighRegs():
		in = cmp(p, x, y)
		in.Op = x86.CMPSK
		return x86.I(x86.PMOVM2Q, 16, out, t.Fresh(isel.Mask, in))
	case t.asm.VEX || maskPredicates[p] < 8:
		in = cmp(p, x, y)
	case p == arith.FloatONE:
		in = both(x86.ANDPS, arith.FloatORD, arith.FloatUNE)
	case p == arith.FloatUEQ:
		in = both(x86.ORPS, arith.FloatUNO, arith.FloatOEQ)
	case p == arith.FloatFalse:
		in = both(x86.ANDPS, arith.FloatUNO, arith.FloatORD)
	case p == arith.FloatTrue:
		in = both(x86.ORPS, arith.FloatUNO, arith.FloatORD)
	default:
		in = cmp(p.Swapped(), y, x)
	}
	if k == isel.F32 {
		return x86.I(x86.MOVSLDUP, 16, out, t.Fresh(k, in))
	}
	return in
}
