package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Atomic is an access to an integer in memory that a target does in one step. All but
// StoreRelease are sequentially consistent, which satisfies any weaker ordering too.
type Atomic uint8

// The atomic accesses, with operands x and y. Those that read give what memory held.
const (
	AtomicLoad   Atomic = iota
	StoreRelease        // Stores x.
	AtomicStore         // Stores x.
	Swap                // Stores x.
	FetchAdd            // Adds x.
	CompareSwap         // Stores y if memory holds x.
)

// An access is what the ops that can be atomic have in common.
type access interface{ Alignment() int64 }

// surveyAtomic notes an atomic access to a value of kind k.
func (s *Selector) surveyAtomic(op *ir.Op, v *value, k Kind) {
	v.hasEffect, v.isAtomic = true, true
	if align := op.Typed().(access).Alignment(); align != 0 && align < int64(k.Size()) {
		s.refuse(op, "is atomic, so it must be aligned to its size of %d bytes", k.Size())
	}
	if rmw, ok := ir.Is[llvm.AtomicRMWOp](op); k.IsFloat() || ok && rmw.BinOp() > llvm.AtomicSub {
		s.toExpand = append(s.toExpand, op)
	}
}

func (s *Selector) selectAtomic(op *ir.Op) {
	access := func(a Atomic, k Kind, dst asm.Reg, address *ir.Value, x, y asm.Reg) {
		s.target.Atomic(a, k, dst, s.Reg(address), x, y)
	}
	switch op := op.Typed().(type) {
	case llvm.LoadOp:
		access(AtomicLoad, s.Kind(op.Result()), s.Reg(op.Result()), op.Addr(), asm.NoReg, asm.NoReg)
	case llvm.StoreOp:
		a := StoreRelease
		if op.Ordering() == llvm.SeqCst {
			a = AtomicStore
		}
		access(a, s.Kind(op.Value()), asm.NoReg, op.Addr(), s.Reg(op.Value()), asm.NoReg)
	case llvm.AtomicRMWOp:
		a, x := FetchAdd, s.Reg(op.Val())
		if op.BinOp() == llvm.AtomicXchg {
			a = Swap
		} else if op.BinOp() == llvm.AtomicSub {
			x = s.compute(SubtractTimes, s.Const(I64, 0), x, 1)
		}
		access(a, s.Kind(op.Val()), s.Reg(op.Result()), op.Ptr(), x, asm.NoReg)
	case llvm.CmpXchgOp:
		k := s.Kind(op.Val())
		access(CompareSwap, k, s.field(s.values[op.Result().ID()].bits, k), op.Ptr(), s.AtWidth(op.Cmp(), false), s.Reg(op.Val()))
	}
}

// reinterpret returns v as the type t, of the same width.
func reinterpret(b *ir.Builder, t ir.Type, v *ir.Value) *ir.Value {
	if v.Type() == t {
		return v
	}
	return llvm.Bitcast(b, t, v)
}

func bitsType(v *ir.Value) ir.Type { return ir.IntegerType(ir.BitWidth(v.Type())) }

func asBits(b *ir.Builder, v *ir.Value) *ir.Value { return reinterpret(b, bitsType(v), v) }

func atomicLoad(b *ir.Builder, t ir.Type, address *ir.Value) *ir.Value {
	load := llvm.LoadOp{Op: llvm.Load(b, t, address).Op()}
	load.SetOrdering(llvm.SeqCst)
	load.SetAlignment(int64(ir.BitWidth(t) / 8))
	return load.Result()
}

// expandRMW makes a loop that tries a cmpxchg until no other thread comes between. It
// returns what memory held.
func expandRMW(b *ir.Builder, op llvm.AtomicRMWOp) *ir.Value {
	t, address := bitsType(op.Val()), op.Ptr()
	first := atomicLoad(b, t, address)
	done, loop := op.SplitAfter(), op.Block().Region().AddBlock(t)
	b.AtEnd(op.Block())
	llvm.Br(b, loop, first)

	b.AtEnd(loop)
	expected := loop.Args()[0]
	old := reinterpret(b, op.Val().Type(), expected)
	wanted := asBits(b, modify(b, op.BinOp(), old, op.Val()))
	found := llvm.Extract(b, llvm.CmpXchg(b, llvm.SeqCst, llvm.SeqCst, address, expected, wanted), 0)
	llvm.CondBr(b, llvm.ICmp(b, arith.IntNE, found, expected), loop, []*ir.Value{found}, done)
	return old
}

// modify returns what an atomicrmw with the operand y leaves in memory that held x.
func modify(b *ir.Builder, how llvm.AtomicBinOp, x, y *ir.Value) *ir.Value {
	constant := func(n int64) *ir.Value { return llvm.IntConstant(b, x.Type(), n) }
	choose := func(p arith.IntPredicate, yes, no *ir.Value) *ir.Value {
		return llvm.Select(b, llvm.ICmp(b, p, x, y), yes, no)
	}
	switch how {
	case llvm.AtomicXchg:
		return y
	case llvm.AtomicAnd:
		return llvm.And(b, x, y)
	case llvm.AtomicNand:
		return llvm.XOr(b, llvm.And(b, x, y), constant(-1))
	case llvm.AtomicOr:
		return llvm.Or(b, x, y)
	case llvm.AtomicXor:
		return llvm.XOr(b, x, y)
	case llvm.AtomicMax:
		return choose(arith.IntSGT, x, y)
	case llvm.AtomicMin:
		return choose(arith.IntSLT, x, y)
	case llvm.AtomicUMax:
		return choose(arith.IntUGT, x, y)
	case llvm.AtomicUMin:
		return choose(arith.IntULT, x, y)
	case llvm.AtomicUIncWrap:
		return choose(arith.IntUGE, constant(0), llvm.Add(b, x, constant(1)))
	case llvm.AtomicUDecWrap:
		less := llvm.Sub(b, x, constant(1))
		return llvm.Select(b, llvm.ICmp(b, arith.IntULT, less, y), less, y)
	case llvm.AtomicUSubCond:
		return choose(arith.IntUGE, llvm.Sub(b, x, y), x)
	case llvm.AtomicUSubSat:
		return choose(arith.IntUGE, llvm.Sub(b, x, y), constant(0))
	case llvm.AtomicFAdd:
		return llvm.FAdd(b, x, y)
	case llvm.AtomicFSub:
		return llvm.FSub(b, x, y)
	case llvm.AtomicFMax:
		return llvm.MaxNum(b, x, y)
	case llvm.AtomicFMin:
		return llvm.MinNum(b, x, y)
	}
	// Of two zeros, the maximum is negative only if both are, and the minimum if either is.
	p, join := arith.FloatOGT, llvm.And
	if how == llvm.AtomicFMinimum {
		p, join = arith.FloatOLT, llvm.Or
	}
	tie := llvm.Bitcast(b, x.Type(), join(b, asBits(b, x), asBits(b, y)))
	ordered := llvm.Select(b, llvm.FCmp(b, arith.FloatOEQ, x, y), tie, llvm.Select(b, llvm.FCmp(b, p, x, y), x, y))
	return llvm.Select(b, llvm.FCmp(b, arith.FloatUNO, x, y), llvm.FAdd(b, x, y), ordered)
}
