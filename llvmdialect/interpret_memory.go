package llvm

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/ints"
)

func address(f *interp.Frame, v *ir.Value) uint64 { return f.Int(v).Unsigned() }

// count returns an unsigned number of things, or a negative one if that is too many for any memory.
func count(n ir.Int) int64 {
	if !n.FitsUnsigned(64) {
		return -1
	}
	return int64(n.Unsigned())
}

// Interpret implements [interp.Op].
func (op AllocaOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Address(f.AllocateStack(ir.MulSizes(count(f.Int(op.ArraySize())), f.SizeOf(op.ElemType())))))
}

// Interpret implements [interp.Op].
func (op StackSaveOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Address(uint64(f.StackHeight())))
}

// Interpret implements [interp.Op].
func (op StackRestoreOp) Interpret(f *interp.Frame) { f.ReleaseStack(int(address(f, op.Ptr()))) }

// Interpret implements [interp.Op].
func (op AddressOfOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Address(f.AddressOf(op.GlobalName())))
}

// Interpret implements [interp.Op].
func (op GEPOp) Interpret(f *interp.Frame) {
	f.SizeOf(op.ElemType()) // It refuses a type that has none.
	computeLanes(f, op.Op, func() interp.Value {
		var scaled int64
		fixed := op.Offset(func(index *ir.Value, stride int64) { scaled += f.Int(index).Signed() * stride })
		return interp.Address(address(f, op.Base()) + uint64(fixed+scaled))
	})
}

// Interpret implements [interp.Op].
func (op LoadOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Load(address(f, op.Addr()), op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op StoreOp) Interpret(f *interp.Frame) {
	f.Store(address(f, op.Addr()), op.Value().Type(), f.Value(op.Value()))
}

// Interpret implements [interp.Op].
func (op MemcpyOp) Interpret(f *interp.Frame) {
	f.CopyApart(address(f, op.Dst()), address(f, op.Src()), count(f.Int(op.Len())))
}

// Interpret implements [interp.Op].
func (op MemcpyInlineOp) Interpret(f *interp.Frame) {
	f.CopyApart(address(f, op.Dst()), address(f, op.Src()), count(op.Len().Int()))
}

// Interpret implements [interp.Op].
func (op MemmoveOp) Interpret(f *interp.Frame) {
	f.Copy(address(f, op.Dst()), address(f, op.Src()), count(f.Int(op.Len())))
}

// Interpret implements [interp.Op].
func (op MemsetOp) Interpret(f *interp.Frame) {
	f.Fill(address(f, op.Dst()), ir.I8, f.Value(op.Val()), count(f.Int(op.Len())))
}

// Interpret implements [interp.Op].
func (op MemsetInlineOp) Interpret(f *interp.Frame) {
	f.Fill(address(f, op.Dst()), ir.I8, f.Value(op.Val()), count(op.Len().Int()))
}

// Interpret implements [interp.Op].
func (op CmpXchgOp) Interpret(f *interp.Frame) {
	at, t := address(f, op.Ptr()), op.Val().Type()
	old := f.Load(at, t)
	matches := f.IntOf(old) == f.Int(op.Cmp())
	if matches {
		f.Store(at, t, f.Value(op.Val()))
	}
	pair := f.NewAggregate(op.Result().Type(), old)
	pair.Set(f.SizeOf(t), ir.I1, ir.BoolAttrOf(matches))
	f.Set(op.Op, pair.Value(op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op AtomicRMWOp) Interpret(f *interp.Frame) {
	at, t := address(f, op.Ptr()), op.Val().Type()
	old := f.Load(at, t)
	f.Store(at, t, op.combine(f, old, f.Value(op.Val())))
	f.Set(op.Op, old)
}

func (op AtomicRMWOp) combine(f *interp.Frame, old, operand interp.Value) interp.Value {
	if op.BinOp() == AtomicXchg {
		return operand
	}
	if def := [...]*ir.OpDef{
		AtomicAdd: AddDef, AtomicSub: SubDef, AtomicAnd: AndDef, AtomicOr: OrDef, AtomicXor: XOrDef, AtomicUSubSat: USubSatDef,
		AtomicMax: SMaxDef, AtomicMin: SMinDef, AtomicUMax: UMaxDef, AtomicUMin: UMinDef, AtomicFAdd: FAddDef, AtomicFSub: FSubDef,
		AtomicFMax: MaxNumDef, AtomicFMin: MinNumDef, AtomicFMaximum: MaximumDef, AtomicFMinimum: MinimumDef,
	}[op.BinOp()]; def != nil {
		return f.Apply(def, op.Op, old, operand)
	}
	x, y := f.IntOf(old), f.IntOf(operand)
	one, isBelow := ir.IntOf(x.Width(), 1), arith.IntULT.Holds(x, y)
	switch kind := op.BinOp(); {
	case kind == AtomicNand:
		x = x.And(y).Not()
	case kind == AtomicUIncWrap && isBelow:
		x = x.Add(one)
	case kind == AtomicUIncWrap:
		x = x.Sub(x)
	case kind == AtomicUDecWrap && (x.IsZero() || arith.IntUGT.Holds(x, y)):
		x = y
	case kind == AtomicUDecWrap:
		x = x.Sub(one)
	case kind == AtomicUSubCond && !isBelow:
		x = x.Sub(y)
	}
	return ir.NumberOf(op.Result().Type(), x)
}

// A va_list is that of System V for amd64, with no register left, so that C's own code for
// va_arg works too: two offsets past the registers, and the address of the next argument.
const (
	vaRegistersUsed = 176<<32 | 48
	vaNext          = 8
	vaListSize      = 24
)

// argumentSlot returns where an argument is, given where the last one ended, and where it ends.
func argumentSlot(after uint64, t ir.Type) (start, end uint64) {
	layout, _ := layoutOf(t)
	align := uint64(max(layout.Align, wordSize))
	start = ints.RoundUp(after, align)
	return start, start + ints.RoundUp(uint64(layout.Size), wordSize)
}

// Interpret implements [interp.Op].
func (op VaStartOp) Interpret(f *interp.Frame) {
	values, types := f.ExtraArguments()
	offsets, end := make([]uint64, len(values)), uint64(0)
	for i, t := range types {
		offsets[i], end = argumentSlot(end, t)
	}
	area, list := f.AllocateStack(int64(end)), address(f, op.ArgList())
	for i, t := range types {
		f.Store(area+offsets[i], t, values[i])
	}
	f.Store(list, ir.I64, interp.Address(vaRegistersUsed))
	f.Store(list+vaNext, Ptr, interp.Address(area))
}

// Interpret implements [interp.Op].
func (op VaArgOp) Interpret(f *interp.Frame) {
	next, t := address(f, op.Arg())+vaNext, op.Result().Type()
	start, end := argumentSlot(f.IntOf(f.Load(next, Ptr)).Unsigned(), t)
	f.Store(next, Ptr, interp.Address(end))
	f.Set(op.Op, f.Load(start, t))
}

// Interpret implements [interp.Op].
func (op VaCopyOp) Interpret(f *interp.Frame) {
	f.Copy(address(f, op.DestList()), address(f, op.SrcList()), vaListSize)
}

// Interpret implements [interp.Op].
func (VaEndOp) Interpret(*interp.Frame) {}
