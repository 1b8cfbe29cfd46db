package memref

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Access is a load or a store.
type Access struct{ *ir.Op }

// AccessOf returns op as an access, if it is one.
func AccessOf(op *ir.Op) (Access, bool) {
	return Access{op}, op.Def() == LoadDef || op.Def() == StoreDef
}

// IsStore reports whether the access writes.
func (a Access) IsStore() bool { return a.Def() == StoreDef }

// Place returns the memref and then the indices.
func (a Access) Place() []ir.Use {
	if a.IsStore() {
		return a.Operands()[1:]
	}
	return a.Operands()
}

// Array returns the memref.
func (a Access) Array() *ir.Value { return a.Place()[0].Value() }

// Element returns the value that is read or written.
func (a Access) Element() *ir.Value {
	if a.IsStore() {
		return a.Operand(0)
	}
	return a.Result()
}

// IsAt reports whether two accesses are plainly to one element.
func (a Access) IsAt(b Access) bool { return ir.SameValues(a.Place(), b.Place()) }

// HasUnitStride reports whether the last index of the access steps from one element to the next.
func (a Access) HasUnitStride() bool {
	t := a.Array().Type().(ir.MemRefType)
	if t.Layout == nil {
		return t.Shape.Len() > 0
	}
	strides, _, ok := t.StridesAndOffset()
	return ok && len(strides) > 0 && strides[len(strides)-1] == 1
}

// splitIndex returns an index as a value, which may be nil, plus a constant.
func splitIndex(v *ir.Value) (base *ir.Value, offset int64) {
	if n, ok := v.IntConstant(); ok {
		return nil, n.Signed()
	}
	if op := v.Op(); op != nil && (op.Def() == arith.AddIDef || op.Def() == arith.SubIDef) {
		if n, ok := op.Operand(1).IntConstant(); ok && op.Def() == arith.AddIDef {
			return op.Operand(0), n.Signed()
		} else if ok {
			return op.Operand(0), -n.Signed()
		}
	}
	return v, 0
}

// Distance returns how many elements b is past a, if that is plain from their indices.
func (a Access) Distance(b Access) (elements int64, ok bool) {
	x, y := a.Place(), b.Place()
	last := len(x) - 1
	if ir.SameValues(x, y) {
		return 0, true
	} else if len(y) != len(x) || !ir.SameValues(x[:last], y[:last]) || !a.HasUnitStride() {
		return 0, false
	}
	xBase, xOffset := splitIndex(x[last].Value())
	yBase, yOffset := splitIndex(y[last].Value())
	return yOffset - xOffset, xBase == yBase
}

// MayOverlap reports whether two accesses may be to one element, when each value that they share is the same for both.
func (a Access) MayOverlap(b Access) bool {
	if a.Array() != b.Array() {
		return MayAlias(a.Array(), b.Array())
	}
	if distance, ok := a.Distance(b); ok {
		return distance == 0
	}
	// Different columns of a table are apart, whatever their rows.
	t := a.Array().Type().(ir.MemRefType)
	last := t.Shape.Len()
	column := func(a Access) (int64, bool) {
		base, offset := splitIndex(a.Place()[last].Value())
		return offset, base == nil && 0 <= offset && offset < t.Shape.Items()[last-1]
	}
	x, knowsX := column(a)
	y, knowsY := column(b)
	return t.Layout != nil || !knowsX || !knowsY || x == y
}
