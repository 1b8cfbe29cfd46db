package thunks

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (l *lowering) lowerMember(op ffi.MemberOp) *ir.Value {
	return l.at(op.Base()).plus(ffi.FieldOf(op.Op).Offset)
}

// lowerView makes MLIR's descriptor: two pointers, an offset, the sizes and the strides.
func (l *lowering) lowerView(op ffi.ViewOp) *ir.Value {
	b, a := &l.Builder, memref.IndexArithmetic(&l.Builder)
	first, g := l.at(op.Base()).plus(ffi.FieldOf(op.Op).Offset), op.Geometry(a)
	descriptor := llvm.Zero(b, llvm.ConvertType(op.Result().Type()))
	put := func(v *ir.Value, position ...int64) { descriptor = llvm.InsertValue(b, position, descriptor, v) }
	put(first, 0)
	put(first, 1)
	for i := range g.Sizes {
		put(arith.IndexCast(b, ir.I64, a.Value(g.Sizes[i])), 3, int64(i))
		put(arith.IndexCast(b, ir.I64, a.Value(g.Strides[i])), 4, int64(i))
	}
	return descriptor
}

func (l *lowering) lowerData(op ffi.DataOp) *ir.Value {
	b, a := &l.Builder, memref.IndexArithmetic(&l.Builder)
	_, g := memref.Metadata(b, op.Source())
	offset := a.Mul(g.Offset, memref.Known(layoutOf(ir.ElementOf(op.Source().Type())).Size))
	address := a.Add(memref.ExtentOf(memref.ExtractAlignedPointerAsIndex(b, op.Source())), offset)
	return llvm.IntToPtr(b, llvm.Ptr, arith.IndexCast(b, ir.I64, a.Value(address)))
}

// inVtable reads from the table whose address is an object's first word.
func (l *lowering) inVtable(object *ir.Value, t ir.Type, offset int64) *ir.Value {
	return l.at(l.at(object).get(llvm.Ptr, 0)).get(t, offset)
}

func (l *lowering) lowerVirtual(op ffi.VirtualOp) *ir.Value {
	return l.inVtable(op.Object(), llvm.Ptr, op.Slot()*wordSize)
}

func (l *lowering) lowerUpcast(op ffi.UpcastOp) *ir.Value {
	b, object := &l.Builder, op.Object()
	if op.Offset() == 0 {
		return object
	}
	isNull := arith.CmpI(b, arith.IntEQ, asInteger(b, object), zero(b, ir.I64))
	if !op.Virtual() {
		return arith.Select(b, isNull, object, l.at(object).plus(op.Offset()))
	}
	return scf.IfElse(b, isNull, func() []*ir.Value { return []*ir.Value{object} }, func() []*ir.Value {
		return []*ir.Value{llvm.ElementAddress(b, ir.I8, object, l.inVtable(object, ir.I64, op.Offset()))}
	})[0]
}
