package memref

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// maxViews bounds how far a chain of views is followed, so that the cost of each question is fixed.
const maxViews = 16

// ViewedBy returns the operand in whose memory the memrefs that op gives are sure to be, or nil.
func ViewedBy(op *ir.Op) (source *ir.Value) {
	if op.Def() == ReshapeDef {
		return op.Operand(0)
	}
	if !op.Has(ir.NoMemoryEffect) || !slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return ir.IsMemRef(v.Type()) }) {
		return nil
	}
	for i := range op.Operands() {
		if v := op.Operand(i); ir.IsMemRef(v.Type()) {
			if source != nil {
				return nil
			}
			source = v
		}
	}
	return source
}

// ViewRoot returns the memref that v is a view of, through a few ops at most, or else v.
func ViewRoot(v *ir.Value) *ir.Value {
	for steps := 0; steps < maxViews && v.Op() != nil && ViewedBy(v.Op()) != nil; steps++ {
		v = ViewedBy(v.Op())
	}
	return v
}

// MayAlias reports whether two memrefs may share an element.
func MayAlias(a, b *ir.Value) bool {
	a, b = ViewRoot(a), ViewRoot(b)
	x, aIsGlobal := ir.DefinedBy[GetGlobalOp](a)
	y, bIsGlobal := ir.DefinedBy[GetGlobalOp](b)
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

func isAllocated(v *ir.Value) bool {
	return v.Op() != nil && (v.Op().Def() == AllocDef || v.Op().Def() == AllocaDef)
}

// isParameter reports whether v is older than all that its function allocates.
func isParameter(v *ir.Value) bool {
	return v.Op() == nil && v.Block().IsEntry() && v.Block().Region().Op().Has(ir.Isolated)
}
