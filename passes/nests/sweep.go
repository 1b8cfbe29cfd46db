package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A stride says how an access moves from one pass of a loop to the next.
type stride uint8

const (
	still stride = iota
	adjacent
	near // Within a few elements.
	far
)

func (a access) stride(loop scf.ForOp) stride {
	const widestGap = 4
	counter := loop.Counter()
	isOtherwise := func(v *ir.Value) bool { return v != counter && dependsOn(v, counter, 4) }
	strides, _, isStrided := a.Array().Type().(ir.MemRefType).StridesAndOffset()
	elements := int64(0)
	for i, subscript := range a.subscripts {
		if subscript.Uses(isOtherwise) {
			return far
		} else if !subscript.Uses(func(v *ir.Value) bool { return v == counter }) {
			continue
		}
		slope, _ := subscript.Split(counter)
		switch {
		case !slope.IsConstant(), !isStrided:
			return far
		case strides[i] == ir.Dynamic && i == len(strides)-1: // It is most likely one.
			elements += slope.Constant
		case strides[i] < -widestGap, strides[i] > widestGap:
			return far
		default:
			elements += slope.Constant * strides[i]
		}
	}
	if elements = max(elements, -elements); elements > widestGap {
		return far
	}
	return min(stride(elements), near)
}

// dependsOn reports whether a value is made from another, in a few ops at most.
func dependsOn(v, source *ir.Value, depth int) bool {
	return v == source || v.Op() != nil && depth > 0 &&
		slices.ContainsFunc(v.Op().Operands(), func(use ir.Use) bool { return dependsOn(use.Value(), source, depth-1) })
}

// A sweep is an innermost loop, as the vectoriser will find it.
type sweep struct {
	scf.ForOp
	survey
	// isOrdered says that it has a sum whose order matters, so that only its rows can go side by side.
	isOrdered bool
	// recurs says that its passes depend on one another through memory, other than by way of a sum.
	recurs bool
	// strays says that it has an access that is far from the last.
	strays bool
}

func (s *shaper) sweepOf(loop scf.ForOp) (w sweep, ok bool) {
	if _, ok := loadsInLeaf(loop); !ok {
		return w, false
	}
	if w.survey, ok = surveyOf(loop.Op); !ok || w.loops > 1 || len(w.accesses) == 0 {
		return w, false
	}
	w.ForOp = loop
	for i, sum := range bodyOf(loop).Args()[1:] {
		w.isOrdered = w.isOrdered || !mayRegroup(bodyOf(loop).Last().Operand(i), sum)
	}
	for _, a := range w.accesses {
		w.strays = w.strays || a.stride(loop) == far
		if w.isSum(a) {
			w.isOrdered = w.isOrdered || !slices.ContainsFunc(w.accesses, func(old access) bool { return old.isAt(a) && mayRegroup(a.Element(), old.Element()) })
		}
	}
	w.recurs = !allPairs(w.accesses, w.accesses, func(x, y access) bool { return s.across(loop, x, y).IsZero() || x.isAt(y) && x.stride(loop) == still })
	return w, true
}

// isSum reports whether an access is a store to one element in every pass.
func (w sweep) isSum(a access) bool { return a.IsStore() && a.stride(w.ForOp) == still }

// isRegular reports whether the loop's own passes can go side by side, on whole vectors.
func (w sweep) isRegular() bool { return !w.isOrdered && !w.recurs && !w.strays }

// mayRegroup reports whether next comes from a sum by an op whose order does not matter.
func mayRegroup(next, sum *ir.Value) bool {
	if use := sum.OnlyUse(); use == nil || use.Op() != next.Op() {
		return false
	}
	_, isFloat := sum.Type().(ir.FloatType)
	op := next.Op()
	return op.Has(ir.Commutative) && (!isFloat || op.Def() == arith.MaximumFDef || op.Def() == arith.MinimumFDef || arith.Allows(op, arith.Reassociate))
}

// bytesPerPass estimates how much memory an access goes over in one pass of a loop around it.
func (a access) bytesPerPass(loop scf.ForOp) int64 {
	const most = 1 << 30
	layout, _ := ir.LayoutOf(a.Element().Type())
	bytes := layout.Size
	for op := a.Parent(); op != loop.Op; op = op.Parent() {
		if inner, ok := ir.Is[scf.ForOp](op); ok && a.stride(inner) != still {
			bytes = min(bytes*min(tripsOf(inner), most), most)
		}
	}
	return bytes
}

// shareAccesses removes the loads of a loop whose elements are at hand, and the stores that are overwritten unread.
func (s *shaper) shareAccesses(loop scf.ForOp) {
	defer func(mayAssume bool) { s.mayAssume = mayAssume }(s.mayAssume)
	s.mayAssume = false
	found, ok := surveyOf(loop.Op)
	if !ok || found.loops > 1 {
		return
	}
	var known, unread []access
	var dead []memref.Access
	for _, a := range found.accesses {
		isAlways, meets := a.Block() == bodyOf(loop), func(b access) bool { return s.mayMeet(a, b, nothingChanges) }
		if i := slices.IndexFunc(known, a.isAt); i >= 0 && !a.IsStore() {
			a.Result().ReplaceUses(known[i].Element())
			dead = append(dead, a.Access)
			continue
		}
		if !a.IsStore() {
			unread = slices.DeleteFunc(unread, meets)
		} else if known = slices.DeleteFunc(known, meets); isAlways {
			if i := slices.IndexFunc(unread, a.isAt); i >= 0 {
				dead, unread = append(dead, unread[i].Access), slices.Delete(unread, i, i+1)
			}
			unread = append(unread, a)
		}
		if isAlways {
			known = append(known, a)
		}
	}
	for _, a := range dead {
		a.Erase()
	}
}
