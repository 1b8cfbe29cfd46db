package isel

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// expand rewrites the rare ops that are best said in other ops, whose rules then serve them.
// It goes backwards, so that splitting a block moves each op once.
func (s *Selector) expand() {
	for _, op := range slices.Backward(s.toExpand) {
		b := ir.BuilderBefore(op)
		var result *ir.Value
		switch op := op.Typed().(type) {
		case llvm.StoreOp:
			op.SetOperand(0, asBits(b, op.Value()))
			continue
		case llvm.LoadOp:
			result = llvm.Bitcast(b, op.Result().Type(), atomicLoad(b, bitsType(op.Result()), op.Addr()))
		case llvm.AtomicRMWOp:
			result = expandRMW(b, op)
		case llvm.ExtractValueOp: // Whether a cmpxchg stored. It never fails without cause.
			result = llvm.ICmp(b, arith.IntEQ, llvm.Extract(b, op.Container(), 0), llvm.CmpXchgOp{Op: op.Container().Op()}.Cmp())
		case llvm.VaArgOp:
			result = s.convention.VaList.next(b, op.Arg(), op.Result().Type())
		}
		op.Result().ReplaceUses(result)
		op.Erase()
	}
}
