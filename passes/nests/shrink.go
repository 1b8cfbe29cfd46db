package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// temporaries returns the large arrays of which each row is made and used up by the members, in the iteration that has its number.
func (g *group) temporaries() (found []*ir.Value) {
	if slices.ContainsFunc(g.members, func(m member) bool { return m.lag > 0 || !haveSameBounds(m.ForOp, g.members[0].ForOp) }) {
		return nil
	}
	var seen []*ir.Value
	for _, m := range g.members {
		for _, a := range m.accesses {
			if slices.Contains(seen, a.Array()) {
				continue
			}
			seen = append(seen, a.Array())
			if a.bytesPerIteration(m.ForOp)*tripsOf(m.ForOp) > g.caches.first && a.fillsRow(m) && g.ownsRows(a.Array()) {
				found = append(found, a.Array())
			}
		}
	}
	return found
}

// fillsRow reports whether a store sets a whole row of a dense array in each iteration of a member, before any is read.
func (a access) fillsRow(m member) bool {
	t := a.Array().Type().(ir.MemRefType)
	if !a.IsStore() || t.Layout != nil || t.Space != nil || len(a.subscripts) < 2 || !ir.HasStaticShape(t) {
		return false
	}
	op := a.Parent()
	for i := len(a.subscripts) - 1; i > 0; i-- {
		loop, ok := ir.Is[scf.ForOp](op)
		if !ok || op == m.Op || !isPlain(loop) || a.Place()[1+i].Value() != loop.Counter() ||
			memref.ExtentOf(loop.LowerBound()).Static != 0 || memref.ExtentOf(loop.UpperBound()).Static != t.Shape.Items()[i] {
			return false
		}
		op = op.Parent()
	}
	return op == m.Op && !slices.ContainsFunc(m.accesses, func(b access) bool { return b.Array() == a.Array() && b.Op != a.Op })
}

// ownsRows reports whether an array is allocated for the members alone, and each goes only to the row of its own counter.
func (g *group) ownsRows(array *ir.Value) bool {
	isFreedOrIs := func(v *ir.Value, isAllowed func(*ir.Op) bool) bool {
		for use := range v.Uses() {
			if use.Op().Def() != memref.DeallocDef && !isAllowed(use.Op()) {
				return false
			}
		}
		return true
	}
	whole := array
	if collapse, ok := ir.DefinedBy[memref.CollapseShapeOp](array); ok {
		if whole = collapse.Src(); !isFreedOrIs(whole, func(op *ir.Op) bool { return op == collapse.Op }) {
			return false
		}
	}
	_, isAllocated := ir.DefinedBy[memref.AllocOp](whole)
	return isAllocated && isFreedOrIs(array, func(op *ir.Op) bool {
		a, ok := memref.AccessOf(op)
		return ok && a.Array() == array && slices.ContainsFunc(g.members, func(m member) bool { return a.Place()[1].Value() == m.Counter() })
	})
}

// shrink gives each block its own rows of a temporary. They stay in the cache, and blocks stay independent.
func shrink(array *ir.Value, blocks scf.ForOp, rows int64) {
	t := array.Type().(ir.MemRefType)
	b := ir.BuilderBefore(bodyOf(blocks).First())
	own := memref.Alloc(b, ir.MemRefOf(t.Elem, slices.Concat([]int64{rows}, t.Shape.Items()[1:])...), nil)
	b.Before(bodyOf(blocks).Last())
	memref.Dealloc(b, own)
	for _, use := range slices.Collect(array.Uses()) {
		if a, ok := memref.AccessOf(use.Op()); ok && a.IsWithin(blocks.Op) {
			b.Before(a.Op)
			_, row := depend.LinearOf(a.Place()[1].Value()).Split(blocks.Counter())
			a.Place()[1].Set(valueOf(b, row))
			use.Set(own)
		}
	}
}
