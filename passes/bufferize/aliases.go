package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// This file says what ops do with the memrefs that they are given.

func isMemRef(v *ir.Value) bool { return ir.IsMemRef(v.Type()) }

// needsMemory reports whether a use needs more of a memref than its sizes and strides, which outlast it.
func needsMemory(use *ir.Use) bool {
	op := use.Op()
	return op.Def() != memref.DimDef && op.Def() != memref.RankDef && memref.ViewedBy(op) != use.Value()
}

// isLost reports whether a use frees a memref, or sends it where it cannot be followed.
func isLost(use *ir.Use) bool {
	switch op := use.Op(); {
	case op.Def() == memref.DeallocDef || op.Def() == memref.ReallocDef || op.Def() == bufferization.DeallocDef:
		return true
	case op.Has(ir.Terminator):
		return !op.Has(ir.Returns) && !passesOn(op)
	case len(op.Regions()) > 0 && flowsOf(op) == nil && slices.ContainsFunc(op.Results(), isMemRef):
		return true
	default: // It may be stored as an element of another operand.
		return len(op.Operands()) <= maxLooks && slices.ContainsFunc(op.Operands(), func(other ir.Use) bool {
			return isMemRef(other.Value()) && ir.ElementOf(other.Value().Type()) == use.Value().Type()
		})
	}
}
