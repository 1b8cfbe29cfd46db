package memref

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// maxViews bounds how far a chain of views is followed, so that the cost of each question is fixed.
// In unreachable code it may be a ring.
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

// A Window is an op of another dialect whose result is a memref with distinct elements, over memory that the dialect manages.
type Window interface {
	// MayShare reports whether another memref, which is no view, may be in the same allocation.
	MayShare(other *ir.Value) bool
}

// A Keeper is an op that looks after the memory of [Window]s. It may read any of it, and free what is no longer needed.
type Keeper interface {
	// MayChange reports whether it may write to a memref that is still in use.
	MayChange(array *ir.Value) bool
}

// MayAlias reports whether two memrefs may share an element.
func MayAlias(a, b *ir.Value) bool { return MayShareAllocation(a, b) && !arePromisedApart(a, b) }

// MayShareAllocation is [MayAlias] with no trust in memref.distinct_objects.
func MayShareAllocation(a, b *ir.Value) bool {
	a, b = Origin(a), Origin(b)
	x, aIsGlobal := ir.DefinedBy[GetGlobalOp](a)
	y, bIsGlobal := ir.DefinedBy[GetGlobalOp](b)
	if window, ok := ir.Implementer[Window](a.Op()); ok && a != b {
		return window.MayShare(b)
	} else if window, ok := ir.Implementer[Window](b.Op()); ok && a != b {
		return window.MayShare(a)
	}
	switch {
	case a == b:
		return true
	case aIsGlobal && bIsGlobal:
		return x.AttrAt(0) == y.AttrAt(0)
	case IsNew(a) && (IsNew(b) || bIsGlobal || isParameter(b)), IsNew(b) && (aIsGlobal || isParameter(a)):
		return false
	}
	return !isConfined(a) && !isConfined(b)
}

// Origin is [ViewRoot], but looks through memref.distinct_objects too.
func Origin(v *ir.Value) *ir.Value {
	for steps := 0; steps < maxViews && sourceOf(v) != nil; steps++ {
		v = sourceOf(v)
	}
	return v
}

// sourceOf returns the memref that v is a view of or a promise about, or nil.
func sourceOf(v *ir.Value) *ir.Value {
	switch op := v.Op(); {
	case op == nil:
		return nil
	case op.Def() == DistinctObjectsDef:
		return op.Operand(v.Index())
	default:
		return ViewedBy(op)
	}
}

// arePromisedApart reports whether two memrefs come from different results of one memref.distinct_objects.
func arePromisedApart(a, b *ir.Value) bool {
	for i := 0; i < maxViews && a != nil; i, a = i+1, sourceOf(a) {
		if a.Op() == nil || a.Op().Def() != DistinctObjectsDef {
			continue
		}
		for j, other := 0, b; j < maxViews && other != nil; j, other = j+1, sourceOf(other) {
			if other.Op() == a.Op() && other != a {
				return true
			}
		}
	}
	return false
}

// isConfined reports whether v is an allocation that is only accessed, viewed and freed, so that only those views lead to its memory.
func isConfined(v *ir.Value) bool {
	usesLeft := 64
	return isAllocated(v) && staysInViews(v, maxViews, &usesLeft)
}

func staysInViews(v *ir.Value, viewsLeft int, usesLeft *int) bool {
	for use := range v.Uses() {
		op := use.Op()
		if *usesLeft--; *usesLeft < 0 {
			return false
		}
		switch def := op.Def(); {
		case def == LoadDef, def == DimDef, def == DeallocDef, def == CopyDef:
		case def == StoreDef, op.Has(ir.OnlyTouchesOperands):
			if slices.ContainsFunc(op.Operands(), holdsMemRefs) {
				return false
			}
		case def == DistinctObjectsDef, ViewedBy(op) == v:
			for i, result := range op.Results() {
				isView := ir.IsMemRef(result.Type()) && (def != DistinctObjectsDef || op.Operand(i) == v)
				if isView && (viewsLeft == 0 || !staysInViews(result, viewsLeft-1, usesLeft)) {
					return false
				}
			}
		default:
			return false
		}
	}
	return true
}

func holdsMemRefs(use ir.Use) bool { return ir.IsMemRef(ir.ElementOf(use.Value().Type())) }

// NewAttr names a unit attribute of a call, which says that each memref that it gives is in an allocation that the call has made for it alone.
const NewAttr = "ksc.new"

// IsNew reports whether a memref comes straight from an allocation, or from a call with [NewAttr].
func IsNew(v *ir.Value) bool {
	return isAllocated(v) || v.Op() != nil && v.Op().DiscardableAttrs().Get(NewAttr) != nil
}

func isAllocated(v *ir.Value) bool {
	return v.Op() != nil && (v.Op().Def() == AllocDef || v.Op().Def() == AllocaDef)
}

// isParameter reports whether v is older than all that its function allocates.
func isParameter(v *ir.Value) bool {
	return v.Op() == nil && v.Block().IsEntry() && v.Block().Region().Op().Has(ir.Isolated)
}

// Borrowed names an attribute of a func.func and of all its calls: an integer with a bit for each parameter that is
// a memref with no layout, which the function only reads and writes. Just its address and its dynamic sizes are passed.
const Borrowed = "ksc.borrowed"
