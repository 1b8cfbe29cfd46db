package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes/depend"
)

// leastPoints is the size of the smallest nest that gains from a kernel.
const leastPoints = 512

// mayContract is a quick look for a loop that multiplies elements and has one result.
func mayContract(loop scf.ForOp) bool {
	results, multiplies := len(loop.Results()), false
	for op := range bodyOf(loop).Ops() {
		if op.Def() == memref.StoreDef {
			results++
		} else if len(op.Regions()) > 0 {
			return false
		}
		multiplies = multiplies || op.Def() == arith.MulFDef || op.Def() == arith.MulIDef && op.Result().Type() != ir.Index
	}
	return results == 1 && multiplies
}

// raise makes a linalg.generic of an innermost loop and as many of those around it as it can, if they use each element many times.
func (s *shaper) raise(loop scf.ForOp) bool {
	loc := loop.Loc()
	for _, b := range contractingBands(loop) {
		if b.isRectangular() && s.try(b, func(b band) bool { s.privatize(b); return s.makePerfect(b) && s.toGeneric(b) }) {
			s.remarks.Addf(loc, "taken for a contraction of %d loops", len(b))
			return true
		} else if s.hasAssumed { // With a test, the longer band may do.
			break
		}
	}
	return false
}

// contractingBands returns those that end in a loop and look like a contraction, the longest first.
func contractingBands(loop scf.ForOp) (bands []band) {
	if loads, ok := loadsInLeaf(loop); !ok || loads < 2 || loop.Parent().Def() != scf.ForDef || !mayContract(loop) {
		return nil
	}
	found, ok := surveyOf(loop.Op)
	for b := bandTo(loop); ok && len(b) > 1; b = b[1:] {
		if len(b[0].Results()) == 0 && reusesAll(b, found.accesses) {
			bands = append(bands, b)
		}
	}
	return bands
}

// reusesAll reports whether a band is large, each of its loops moves some load, and each element is loaded several times.
func reusesAll(b band, accesses []access) bool {
	points := int64(1)
	for _, loop := range b {
		if points = min(points*min(tripsOf(loop), leastPoints), leastPoints); !slices.ContainsFunc(accesses, func(a access) bool { return a.stride(loop) != still }) {
			return false
		}
	}
	return points == leastPoints && !slices.ContainsFunc(accesses, func(a access) bool {
		return a.movesWithAll(b) && !slices.ContainsFunc(a.subscripts, func(l depend.Linear) bool { return isWindow(l, b) })
	})
}

// A raiser turns the accesses of a perfect band into operands.
type raiser struct {
	band
	b       ir.Builder
	numbers memref.Arithmetic
	trips   []memref.Extent
}

func (s *shaper) toGeneric(b band) bool {
	found, _ := surveyOf(b.leaf().Op)
	store := found.accesses[len(found.accesses)-1]
	var inputs, sums []access
	for _, a := range found.accesses[:len(found.accesses)-1] {
		if a.isAt(store) {
			sums = append(sums, a)
		} else if inputs = append(inputs, a); a.IsStore() || s.mayMeet(a, store, depend.ChangesIn(b[0].Op)) {
			return false
		}
	}
	isReduction := func(loop scf.ForOp) bool { return !store.movesWithAll(band{loop}) }
	if len(sums) == 0 || !store.IsStore() || !slices.ContainsFunc(b, isReduction) || !onlyComputesOnElements(store.Element(), b, map[*ir.Op]bool{}) {
		return false
	}
	r := raiser{band: b}
	r.numbers = memref.IndexArithmetic(&r.b)
	r.guard()
	var arrays []*ir.Value
	var maps []ir.AffineMap
	for _, a := range append(slices.Clip(inputs), store) {
		array, m := r.operand(a)
		if array == nil || a.IsStore() && !linalg.IsProjectedPermutation(m) {
			return false
		}
		arrays, maps = append(arrays, array), append(maps, m)
	}
	for depth, loop := range b {
		givesSize := slices.ContainsFunc(maps, func(m ir.AffineMap) bool { return slices.Contains(m.Results.Items(), ir.DimExpr(depth)) })
		if !givesSize || !isReduction(loop) && !s.distance(store, store, loop.Counter(), loop.Counter(), r.changesBut(depth, store)).IsZero() {
			return false
		}
	}
	r.b.Loc = b.leaf().Loc()
	linalg.Generic(&r.b, maps, nil, arrays[:len(inputs)], arrays[len(inputs):], func(elements []*ir.Value) []*ir.Value {
		for i, a := range inputs {
			a.Result().ReplaceUses(elements[i])
		}
		for _, a := range sums {
			a.Result().ReplaceUses(elements[len(inputs)])
		}
		result, end := store.Element(), linalg.Yield(&r.b)
		moveComputation(result, bodyOf(b.leaf()), end.Op)
		end.Erase()
		return []*ir.Value{result}
	})
	b[0].Erase()
	return true
}

// changesBut leaves out the counters of outer loops along which a store moves, as those have been found to be the same.
func (r *raiser) changesBut(depth int, store access) changes {
	changes := depend.ChangesIn(r.band[0].Op)
	return func(v *ir.Value) bool {
		return changes(v) && !slices.ContainsFunc(r.band[:depth], func(loop scf.ForOp) bool { return loop.Counter() == v && store.movesWithAll(band{loop}) })
	}
}

// onlyComputesOnElements reports whether a value comes from loads and invariants alone, and from no counter.
func onlyComputesOnElements(v *ir.Value, b band, seen map[*ir.Op]bool) bool {
	op := v.Op()
	if op == nil || op.Block() != bodyOf(b.leaf()) {
		return !depend.ChangesIn(b[0].Op)(v)
	} else if seen[op] || op.Def() == memref.LoadDef {
		return true
	}
	seen[op] = true
	return op.CanSpeculate() && lists.All(ir.ValuesOf(op.Operands()), func(v *ir.Value) bool { return onlyComputesOnElements(v, b, seen) })
}

// moveComputation moves the ops of a block from which a value comes.
func moveComputation(v *ir.Value, from *ir.Block, before *ir.Op) {
	if op := v.Op(); op != nil && op.Block() == from {
		for i := range op.Operands() {
			moveComputation(op.Operand(i), from, before)
		}
		op.MoveBefore(before)
	}
}

// guard finds the trips, and puts the builder where none is zero, since only then are the subscripts sure to be in bounds.
func (r *raiser) guard() {
	r.b.Before(r.band[0].Op)
	var runs *ir.Value
	for _, loop := range r.band {
		r.trips = append(r.trips, r.numbers.Add(memref.ExtentOf(loop.UpperBound()), r.numbers.Mul(memref.ExtentOf(loop.LowerBound()), memref.Known(-1))))
		if count, _ := loop.Trips(); count > 0 {
			continue
		} else if continues := loop.Continues(&r.b, loop.LowerBound()); runs == nil {
			runs = continues
		} else {
			runs = arith.AndI(&r.b, runs, continues)
		}
	}
	if runs != nil {
		r.b.AtEnd(scf.If(&r.b, nil, runs).ThenRegion().AddBlock())
		r.b.Before(scf.Yield(&r.b).Op)
	}
}

// A line is a subscript as its value in the first iteration, and how far it moves with each loop.
type line struct {
	start  memref.Extent
	slopes []memref.Extent
}

func (r *raiser) lineOf(l depend.Linear) (_ line, ok bool) {
	changes := depend.ChangesIn(r.band[0].Op)
	var found line
	for _, loop := range r.band {
		var slope depend.Linear
		if slope, l = l.Split(loop.Counter()); slope.Uses(changes) || slope.IsConstant() && slope.Constant < 0 {
			return found, false
		}
		e := extentOf(&r.b, slope)
		found.start, found.slopes = r.numbers.Add(found.start, r.numbers.Mul(e, memref.ExtentOf(loop.LowerBound()))), append(found.slopes, e)
	}
	if l.Uses(changes) {
		return found, false
	}
	found.start = r.numbers.Add(found.start, extentOf(&r.b, l))
	return found, true
}

// operand returns a view of the elements that an access goes to, and its map, or nil.
func (r *raiser) operand(a access) (*ir.Value, ir.AffineMap) {
	t := a.Array().Type().(ir.MemRefType)
	if _, _, isStrided := t.StridesAndOffset(); !isStrided || depend.ChangesIn(r.band[0].Op)(a.Array()) {
		return nil, ir.AffineMap{}
	}
	var lines []line
	isFlat := false
	for _, subscript := range a.subscripts {
		l, ok := r.lineOf(subscript)
		if !ok {
			return nil, ir.AffineMap{}
		}
		moving := slices.DeleteFunc(slices.Clone(l.slopes), func(e memref.Extent) bool { return e.Static == 0 })
		isFlat = isFlat || len(memref.Dynamics(moving)) > 0 || len(moving) > 1 && !isWindow(subscript, r.band)
		lines = append(lines, l)
	}
	if isFlat {
		return r.unflattened(a.Array(), lines)
	}
	slice := memref.Box(lists.Map(lines, func(l line) memref.Extent { return l.start }), make([]memref.Extent, len(lines)))
	var subscripts []ir.AffineExpr
	kept := []int{}
	for i, l := range lines {
		e, size := ir.ConstantExpr(0), memref.Known(1)
		for depth, slope := range l.slopes {
			e = e.Add(ir.DimExpr(depth).Mul(ir.ConstantExpr(slope.Static)))
			size = r.numbers.Add(size, r.numbers.Mul(slope, r.numbers.Add(r.trips[depth], memref.Known(-1))))
		}
		if slice.Sizes[i] = size; e != ir.ConstantExpr(0) {
			subscripts, kept = append(subscripts, e), append(kept, i)
		}
	}
	if !slice.MayFit(t.Shape.Items()) {
		return nil, ir.AffineMap{}
	}
	return memref.ViewSlice(&r.b, a.Array(), slice, kept), ir.AffineMapOf(len(r.band), 0, subscripts...)
}

// unflattened returns a view with a dimension for each loop that moves an access, for subscripts such as i * n + k.
func (r *raiser) unflattened(array *ir.Value, lines []line) (*ir.Value, ir.AffineMap) {
	_, whole := memref.Metadata(&r.b, array)
	view := memref.Geometry{Offset: whole.Offset}
	for i, l := range lines {
		view.Offset = r.numbers.Add(view.Offset, r.numbers.Mul(l.start, whole.Strides[i]))
	}
	var subscripts []ir.AffineExpr
	for depth, trips := range r.trips {
		stride := memref.Known(0)
		for i, l := range lines {
			stride = r.numbers.Add(stride, r.numbers.Mul(l.slopes[depth], whole.Strides[i]))
		}
		if stride.Static != 0 {
			subscripts, view.Sizes, view.Strides = append(subscripts, ir.DimExpr(depth)), append(view.Sizes, trips), append(view.Strides, stride)
		}
	}
	t := array.Type().(ir.MemRefType)
	t.Shape = ir.ListOf(memref.Statics(view.Sizes)...)
	t = t.WithLayout(ir.StridedOf(memref.Statics(view.Strides), view.Offset.Static))
	return memref.Reinterpret(&r.b, t, array, view), ir.AffineMapOf(len(r.band), 0, subscripts...)
}
