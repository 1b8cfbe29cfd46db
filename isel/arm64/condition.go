package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An i1 takes one of two forms: the flags, for a branch or a choice just after, or the
// low bit of a register. Each user of the flags, or run of selects, repeats the comparison, so they are
// never live for long. Nothing that the allocator adds changes them.

func (t *target) conditionRules() {
	t.Rule(func(op *ir.Op) { t.Define(op, toBit(t.compare(op), a64.CSINC)) }, llvm.ICmpDef, llvm.FCmpDef)
	t.Rule(t.selectSelect, llvm.SelectDef)
}

// toBit returns the CSINC that gives 1, or the CSINV that gives -1, if cond holds, and else 0.
func toBit(cond asm.Cond, op asm.Opcode) asm.Inst {
	return asm.I(op, 8, out, a64.ZR, a64.ZR).WithCond(cond.Negated())
}

// Branch implements isel.Target. It turns the tests that need no flags into part of the branch.
func (t *target) Branch(v *ir.Value) {
	v, negated := t.StripNot(v)
	cond := t.flags(v)
	test, branch := t.Last(), asm.Inst{Op: asm.Branch}
	x, equality := test.Regs[0], cond == a64.EQ || cond == a64.NE
	switch signBit, withZero := 8*int64(test.Size)-1, test.Op == a64.CMPI && test.Imm == 0; {
	case withZero && equality:
		branch, cond = asm.I(asm.Branch, test.Size, x), isZero+cond
	case test.Op == a64.TSTI && ints.IsPowerOfTwo(test.Imm) && equality:
		branch, cond = asm.I(asm.Branch, test.Size, x).WithImm(int64(ints.Log2(test.Imm))), bitIsClear+cond
	case withZero && (cond == a64.GE || cond == a64.LT):
		branch, cond = asm.I(asm.Branch, test.Size, x).WithImm(signBit), bitIsClear+cond-a64.GE
	case test.Op == a64.CMPI && test.Imm == -1 && (cond == a64.GT || cond == a64.LE):
		branch, cond = asm.I(asm.Branch, test.Size, x).WithImm(signBit), bitIsClear+cond-a64.GT
	}
	branch.Cond = cond.NegatedIf(negated)
	if cond >= isZero {
		branch.Loc = test.Loc
		*test = branch
	} else {
		t.Emit(branch)
	}
}

// BranchOn implements isel.Target.
func (t *target) BranchOn(p arith.IntPredicate, x asm.Reg, n int64) {
	if a64.IsArithmetic(n) {
		t.Emit(asm.I(a64.CMPI, 8, x).WithImm(n))
	} else {
		t.Emit(asm.I(a64.CMP, 8, x, t.Const(isel.I64, n)))
	}
	t.Emit(asm.Inst{Op: asm.Branch, Cond: intConditions[p]})
}

// maxChain bounds how many conditional comparisons follow one another.
const maxChain = 4

// flags sets the flags, and returns the condition that then means that v is true.
func (t *target) flags(v *ir.Value) asm.Cond { return t.flagsWithin(v, maxChain) }

func (t *target) flagsWithin(v *ir.Value, depth int) asm.Cond {
	alone := v.OnlyUse() != nil
	v, negated := t.StripNot(v)
	if op, ok := t.Comparison(v); ok {
		return t.compare(op).NegatedIf(negated)
	}
	if alone && t.CanFold(v) {
		if cond, ok := t.chain(v.Op(), depth); ok {
			return cond.NegatedIf(negated)
		}
	}
	t.Emit(asm.I(a64.TSTI, 4, t.Reg(v)).WithImm(1))
	return a64.NE.NegatedIf(negated)
}

// satisfying holds flags under which each condition is true.
var satisfying = [a64.Always]int64{a64.EQ: a64.FlagZ, a64.HS: a64.FlagC, a64.MI: a64.FlagN, a64.VS: a64.FlagV, a64.HI: a64.FlagC, a64.LT: a64.FlagN, a64.LE: a64.FlagZ}

// chain sets the flags for an and or an or of which one side is a comparison, by making
// that comparison only if the other side leaves the answer open.
func (t *target) chain(op *ir.Op, depth int) (asm.Cond, bool) {
	x, y, isAnd, ok := t.Logic(op)
	if !ok || depth == 0 {
		return 0, false
	}
	for range 2 {
		second, negated := t.StripNot(y)
		if in, cond, ok := t.conditionalCompare(second); ok {
			cond = cond.NegatedIf(negated)
			in.Cond = t.flagsWithin(x, depth-1).NegatedIf(!isAnd)
			in.Imm |= satisfying[cond.NegatedIf(isAnd)]
			t.Emit(in)
			return cond, true
		}
		x, y = y, x
	}
	return 0, false
}

// conditionalCompare prepares the operands of the comparison that gives v, and returns
// the instruction that would make it.
func (t *target) conditionalCompare(v *ir.Value) (in asm.Inst, cond asm.Cond, ok bool) {
	op, ok := t.Comparison(v)
	if !ok {
		return in, 0, false
	}
	x, y := op.Operand(0), op.Operand(1)
	if op.Def() == llvm.FCmpDef {
		switch p := (llvm.FCmpOp{Op: op}).Predicate(); p {
		case arith.FloatFalse, arith.FloatTrue, arith.FloatONE, arith.FloatUEQ:
			return in, 0, false
		default:
			return asm.I(a64.FCCMP, t.Kind(x).Size(), t.Reg(x), t.Reg(y)), floatConditions[p], true
		}
	}
	cond = intConditions[llvm.ICmpOp{Op: op}.Predicate()]
	in = asm.I(a64.CCMP, t.Kind(x).Width(), t.AtWidth(x, true))
	if n, ok := t.Bits(y); ok && -32 < n && n < 32 {
		in.Op, in.Imm = a64.CCMPI, n<<4
	} else {
		in.Regs[1] = t.AtWidth(y, true)
	}
	return in, cond, true
}

func (t *target) compare(op *ir.Op) asm.Cond {
	if op.Def() == llvm.ICmpDef {
		return t.compareIntegers(llvm.ICmpOp{Op: op}.Predicate(), op.Operand(0), op.Operand(1))
	}
	return t.compareFloats(llvm.FCmpOp{Op: op}.Predicate(), op.Operand(0), op.Operand(1))
}

var intConditions = [...]asm.Cond{
	arith.IntEQ: a64.EQ, arith.IntNE: a64.NE,
	arith.IntSLT: a64.LT, arith.IntSLE: a64.LE, arith.IntSGT: a64.GT, arith.IntSGE: a64.GE,
	arith.IntULT: a64.LO, arith.IntULE: a64.LS, arith.IntUGT: a64.HI, arith.IntUGE: a64.HS,
}

// compareIntegers widens narrow operands with their signs, which keeps the unsigned order too.
func (t *target) compareIntegers(p arith.IntPredicate, x, y *ir.Value) asm.Cond {
	if t.foldability(x) > t.foldability(y) {
		p, x, y = p.Swapped(), y, x
	}
	k := t.Kind(x)
	size := k.Width()
	switch n, known := t.Bits(y); {
	case known && n == 0 && (p == arith.IntEQ || p == arith.IntNE):
		t.Emit(t.testZero(x))
	case known && a64.IsArithmetic(n):
		t.Emit(asm.I(a64.CMPI, size, t.AtWidth(x, true)).WithImm(n))
	case k >= isel.I32:
		t.Emit(t.withOperand(asm.I(a64.CMP, size, t.Reg(x)), 1, y, a64.CMPX))
	case k == isel.I1:
		t.Emit(asm.I(a64.CMP, size, t.Extended(x, true), t.Extended(y, true)))
	default:
		t.Emit(asm.I(a64.CMPX, size, t.Extended(x, true), t.Reg(y)).WithImm(extension(k, true)))
	}
	return intConditions[p]
}

// testZero returns the instruction that sets the zero flag if v is zero.
func (t *target) testZero(v *ir.Value) asm.Inst {
	k := t.Kind(v)
	if x, mask, ok := t.Masked(v); ok && a64.IsLogical(k.Width(), mask) {
		return asm.I(a64.TSTI, k.Width(), t.Reg(x)).WithImm(mask)
	}
	if and, ok := t.Absorbed(v, llvm.AndDef); ok && k >= isel.I32 {
		return asm.I(a64.TST, k.Width(), t.Reg(and.Operand(0)), t.Reg(and.Operand(1)))
	}
	if k < isel.I32 {
		return asm.I(a64.TSTI, 4, t.Reg(v)).WithImm(1<<k.Bits() - 1)
	}
	return asm.I(a64.CMPI, k.Size(), t.Reg(v))
}

// floatConditions says how to read the flags after fcmp, which reports a NaN as carry and
// overflow. Those for ONE, UEQ and the constant predicates follow other instructions.
var floatConditions = [...]asm.Cond{
	arith.FloatOEQ: a64.EQ, arith.FloatOGT: a64.GT, arith.FloatOGE: a64.GE, arith.FloatOLT: a64.MI, arith.FloatOLE: a64.LS,
	arith.FloatUNE: a64.NE, arith.FloatULE: a64.LE, arith.FloatULT: a64.LT, arith.FloatUGE: a64.PL, arith.FloatUGT: a64.HI,
	arith.FloatORD: a64.VC, arith.FloatUNO: a64.VS,
	arith.FloatONE: a64.VC, arith.FloatUEQ: a64.VS, arith.FloatTrue: a64.EQ, arith.FloatFalse: a64.NE,
}

func (t *target) compareFloats(p arith.FloatPredicate, x, y *ir.Value) asm.Cond {
	if p == arith.FloatFalse || p == arith.FloatTrue {
		t.Emit(asm.I(a64.CMP, 4, a64.ZR, a64.ZR))
		return floatConditions[p]
	}
	if t.Is(x, 0) {
		p, x, y = p.Swapped(), y, x
	}
	size, other := t.Kind(x).Size(), t.Reg(x)
	if t.Is(y, 0) {
		t.Emit(asm.I(a64.FCMPZ, size, t.Reg(x)))
	} else {
		other = t.Reg(y)
		t.Emit(asm.I(a64.FCMP, size, t.Reg(x), other))
	}
	if p == arith.FloatONE || p == arith.FloatUEQ { // Equal operands come to look unordered.
		t.Emit(asm.I(a64.FCCMP, size, t.Reg(x), other).WithCond(a64.NE).WithImm(a64.FlagV))
	}
	return floatConditions[p]
}

func (t *target) selectSelect(op *ir.Op) {
	yes, no := op.Operand(1), op.Operand(2)
	k := t.Kind(yes)
	if k == isel.I1 {
		if cond, ok := t.chain(op, maxChain); ok {
			t.Define(op, toBit(cond, a64.CSINC))
			return
		}
	}
	cond := t.SelectFlags(op, t.flags)
	if k.IsFloat() {
		t.Define(op, asm.I(a64.FCSEL, k.Size(), out, t.Reg(yes), t.Reg(no)).WithCond(cond))
		return
	}
	if _, ok := t.incremented(yes); ok || t.Is(yes, 1) || t.Is(yes, -1) {
		yes, no, cond = no, yes, cond.Negated()
	}
	in := asm.I(a64.CSEL, k.Width(), out, t.regOrZero(yes), a64.ZR).WithCond(cond)
	switch x, ok := t.incremented(no); {
	case ok:
		in.Op, in.Regs[2] = a64.CSINC, t.Reg(x)
	case t.Is(no, 1):
		in.Op = a64.CSINC
	case t.Is(no, -1):
		in.Op = a64.CSINV
	default:
		in.Regs[2] = t.regOrZero(no)
	}
	t.Define(op, in)
}

// incremented returns the value that v is one more than, if nothing else needs v.
func (t *target) incremented(v *ir.Value) (*ir.Value, bool) {
	x, n, ok := t.PlusConstant(v)
	return x, ok && n == 1 && t.CanFold(v)
}
