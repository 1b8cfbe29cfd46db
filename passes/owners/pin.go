package owners

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// An address without its owner keeps nothing alive. So a block whose address goes to foreign code can still
// be on the stack, whole and in one place, if its owner goes nowhere and it ends where it began.

// isOnlyLent reports whether a block is such a one.
func isOnlyLent(block kaleidoscope.AllocateOp) bool {
	bytes, isCast, ends := memref.ExtentOf(block.Bytes()).Static, false, false
	if bytes <= 0 || bytes > mostBytes || len(block.Owners()) > 0 || block.Zeroed() {
		return false
	}
	for use := range block.Result().Uses() {
		switch op := use.Op(); {
		case op.Def() == kaleidoscope.ReleaseDef:
			ends = ends || op.Block() == block.Block()
		case op.Def() == arith.AddIDef && memref.ExtentOf(op.Operand(1)).Static >= block.Header():
			for further := range op.Result().Uses() {
				isCast = isCast || further.Op().Def() == arith.IndexCastDef
			}
		default:
			return false
		}
	}
	return isCast && ends
}

// pin moves such a block to the stack.
func (m *mover) pin(block kaleidoscope.AllocateOp, entry *ir.Block) {
	m.Before(entry.First())
	room := memref.Alloca(&m.Builder, ir.MemRefOf(ir.I8, memref.ExtentOf(block.Bytes()).Static), nil)
	memref.AllocaOp{Op: room.Op()}.SetAlignment(kaleidoscope.BoxHeader)
	for _, use := range slices.Collect(block.Result().Uses()) {
		if op := use.Op(); op.Def() == kaleidoscope.ReleaseDef {
			op.Erase()
		} else {
			m.Before(op)
			offset := m.index(memref.ExtentOf(op.Operand(1)).Static - block.Header())
			op.ReplaceWith(arith.AddI(&m.Builder, memref.ExtractAlignedPointerAsIndex(&m.Builder, room), offset))
		}
	}
	block.Erase()
}
