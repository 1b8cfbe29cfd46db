package structured

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// maxViews bounds how far a chain of views is followed, so that the cost of each question is fixed.
const maxViews = 16

// mayAlias reports whether two memrefs may share an element.
func mayAlias(a, b *ir.Value) bool {
	a, b = viewed(a), viewed(b)
	x, aIsGlobal := ir.DefinedBy[memref.GetGlobalOp](a)
	y, bIsGlobal := ir.DefinedBy[memref.GetGlobalOp](b)
	switch {
	case a == b:
		return true
	case aIsGlobal && bIsGlobal:
		return x.AttrAt(0) == y.AttrAt(0)
	case isAllocated(a):
		return !isAllocated(b) && !bIsGlobal && !isParameter(b)
	case isAllocated(b):
		return !aIsGlobal && !isParameter(a)
	}
	return true
}

// viewed returns the memref of which v is a view.
func viewed(v *ir.Value) *ir.Value {
	for range maxViews {
		op := v.Op()
		if op == nil || v.Index() > 0 || op.Def().Dialect() != memref.Dialect || !op.Has(ir.NoMemoryEffect) ||
			len(op.Operands()) == 0 || !ir.IsMemRef(op.Operand(0).Type()) {
			break
		}
		v = op.Operand(0)
	}
	return v
}

func isAllocated(v *ir.Value) bool {
	return v.Op() != nil && (v.Op().Def() == memref.AllocDef || v.Op().Def() == memref.AllocaDef)
}

// isParameter reports whether v is older than all that its function allocates.
func isParameter(v *ir.Value) bool {
	return v.Op() == nil && v.Block().IsEntry() && v.Block().Region().Op().Has(ir.Isolated)
}
