package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes/depend"
)

type access struct {
	memref.Access
	subscripts []depend.Linear
	top        *ir.Op // The op that was surveyed.
}

func subscriptsOf(indices []ir.Use) []depend.Linear {
	return lists.Map(ir.ValuesOf(indices), depend.LinearOf)
}

// isAt reports whether two accesses are to one element, when each value that they share is the same for both.
func (a access) isAt(b access) bool {
	return a.Array() == b.Array() && areSame(a.subscripts, b.subscripts)
}

func areSame(xs, ys []depend.Linear) bool {
	return slices.EqualFunc(xs, ys, func(x, y depend.Linear) bool {
		gap, ok := gapBetween(x, y)
		return ok && gap == 0
	})
}

// gapBetween returns y - x, if that is a constant.
func gapBetween(x, y depend.Linear) (_ int64, ok bool) {
	gap := y.Minus(x)
	return gap.Constant, gap.IsConstant()
}

// A stride says how an access moves from one iteration of a loop to the next.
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

// movesWithAll reports whether the counter of each loop is in some subscript.
func (a access) movesWithAll(loops band) bool {
	return !slices.ContainsFunc(loops, func(loop scf.ForOp) bool {
		return !slices.ContainsFunc(a.subscripts, func(l depend.Linear) bool { return l.Uses(func(v *ir.Value) bool { return v == loop.Counter() }) })
	})
}

// spans reports whether an access goes to about as many elements as some loops have points.
func (a access) spans(loops band) bool {
	return a.movesWithAll(loops) && !slices.ContainsFunc(a.subscripts, func(l depend.Linear) bool {
		for i, outer := range loops {
			if slices.ContainsFunc(loops[i+1:], func(inner scf.ForOp) bool { return isWindow(l, band{outer, inner}) }) {
				return true
			}
		}
		return false
	})
}

// isWindow reports whether a subscript is like i + k or 2 * i + k, in which several points have one element.
func isWindow(l depend.Linear, b band) bool {
	var factors, reaches []int64
	for _, loop := range b {
		if slope, _ := l.Split(loop.Counter()); slope.IsConstant() && slope.Constant > 0 {
			factors, reaches = append(factors, slope.Constant), append(reaches, slope.Constant*tripsOf(loop))
		}
	}
	return len(factors) == 2 && factors[0] < reaches[1] && factors[1] < reaches[0]
}

// bytesPerIteration estimates how much memory an access goes over in one iteration of a loop around it.
func (a access) bytesPerIteration(loop scf.ForOp) int64 {
	const most = 1 << 30
	bytes := ir.SizeOf(a.Element().Type())
	for op := a.Parent(); op != loop.Op; op = op.Parent() {
		if inner, ok := ir.Is[scf.ForOp](op); ok && a.stride(inner) != still {
			bytes = min(bytes*min(tripsOf(inner), most), most)
		}
	}
	return bytes
}
