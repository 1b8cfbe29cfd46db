package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// hasRows reports whether the last dimension of a memref is scalars side by side.
func hasRows(t ir.MemRefType) bool {
	strides, _, ok := t.StridesAndOffset()
	return ok && len(strides) > 0 && last(strides) == 1 && !ir.IsA[ir.VectorType](t.Elem)
}

// window is the block of a memref that a vector is read from or written to, in the memref's order.
type window struct {
	array *ir.Value
	start []memref.Extent
	// For each dimension of the block: the one of the memref that it runs along, its size, and whether it may be out of bounds.
	dims      []int
	shape     []int64
	isChecked []bool
	mask      *grid // May be nil.
}

// rowWalk is a window with what all its rows share worked out.
type rowWalk struct {
	window
	outerRank int             // The dimensions that are not that of the lanes. A window of cells has no lanes.
	room      []memref.Extent // From the start to the end of the memref, in each dimension that is checked.
	lanes     *ir.Value       // Those that are in bounds, or nil for all.
	// If the lanes are not side by side, the rows are gathered from a view whose last dimension is theirs.
	view      *ir.Value
	viewOrder []int
	hasRows   *ir.Value // If set, an i1 that says whether a stride that the type leaves open is 1 after all.
}

// walk prepares for the rows of a window. One of cells, each a single load, has no dimension for lanes.
func (l *lowerer) walk(w window, hasLanes bool) *rowWalk {
	outerRank := len(w.dims)
	if hasLanes {
		outerRank--
	}
	if product(w.shape[:outerRank]) > 1 && w.mask == nil && !slices.Contains(w.isChecked, true) {
		w = l.rebased(w)
	}
	r := &rowWalk{window: w, outerRank: outerRank, room: make([]memref.Extent, len(w.dims))}
	for i, d := range w.dims {
		if w.isChecked[i] {
			r.room[i] = l.room(w.array, d, w.start[d])
		}
	}
	if !hasLanes {
		return r
	}
	n, room, t := last(w.shape), last(r.room), w.array.Type().(ir.MemRefType)
	if last(w.isChecked) && (room.Static == ir.Dynamic || room.Static < n) {
		r.lanes = l.prefixMask(n, room)
	}
	if end := len(w.start) - 1; last(w.dims) != end {
		r.viewOrder = append(without(lists.Range(0, end+1), last(w.dims)), last(w.dims))
		r.view = l.transposedView(w.array, r.viewOrder)
	} else if !hasRows(t) {
		r.view, r.viewOrder = w.array, lists.Range(0, end+1)
		if _, g := memref.Metadata(l.Builder, w.array); l.mayBranch && last(g.Strides).Static == ir.Dynamic {
			r.hasRows = arith.CmpI(l.Builder, arith.IntEQ, last(g.Strides).Value, l.index(memref.Known(1)))
		}
	}
	return r
}

// rebased returns a window as the whole of a view, so that its rows share the work of finding its start.
func (l *lowerer) rebased(w window) window {
	if !slices.ContainsFunc(w.start, func(e memref.Extent) bool { return e.Static == ir.Dynamic }) {
		return w
	}
	a, t := l.indices(), w.array.Type().(ir.MemRefType)
	base, g := memref.Metadata(l.Builder, w.array)
	sizes, strides := slices.Repeat([]int64{1}, len(w.start)), make([]int64, len(w.start))
	for i, d := range w.dims {
		sizes[d] = w.shape[i]
	}
	for d, start := range w.start {
		g.Offset, strides[d] = a.Add(g.Offset, a.Mul(start, g.Strides[d])), g.Strides[d].Static
	}
	g.Sizes, t.Shape, t.Layout = known(sizes), ir.ListOf(sizes...), ir.StridedOf(strides, g.Offset.Static)
	w.array, w.start = memref.Reinterpret(l.Builder, t, base, g), make([]memref.Extent, len(w.start))
	return w
}

func (l *lowerer) room(array *ir.Value, d int, start memref.Extent) memref.Extent {
	size := memref.Known(array.Type().(ir.MemRefType).Shape.Items()[d])
	if size.Static == ir.Dynamic {
		size.Value = memref.Dim(l.Builder, array, l.index(memref.Known(int64(d))))
	}
	if start.Static != ir.Dynamic {
		return l.indices().Add(size, memref.Known(-start.Static))
	}
	return memref.ExtentOf(arith.SubI(l.Builder, l.index(size), start.Value))
}

func (l *lowerer) transposedView(array *ir.Value, order []int) *ir.Value {
	t := array.Type().(ir.MemRefType)
	strides, offset, _ := t.StridesAndOffset()
	t.Shape, t.Layout = ir.ListOf(lists.Pick(t.Shape.Items(), order)...), ir.StridedOf(lists.Pick(strides, order), offset)
	return memref.Transpose(l.Builder, t, ir.AffineMapOf(len(order), 0, lists.Map(order, ir.DimExpr)...), array)
}

// place is where one row or cell of a window is.
type place struct {
	number  memref.Extent // In row-major order.
	indices []*ir.Value
	isThere *ir.Value // Whether its outer dimensions are in bounds, or nil if they must be.
	isNever bool
}

// Above these sizes a window is moved in a loop, by way of a buffer. Such a vector could not stay in registers.
const (
	maxUnrolledRows     = 32
	maxUnrolledElements = 1024
)

func (l *lowerer) wantsLoop(shape []int64) bool {
	rows := product(outer(shape))
	return l.mayBranch && (rows > maxUnrolledRows || rows > 2 && rows*last(shape) > maxUnrolledElements)
}

// eachPlace builds code for each place in a window, or once in a nest of loops.
func (l *lowerer) eachPlace(r *rowWalk, inLoops bool, build func(place)) {
	a := l.indices()
	var descend func(d int, p place, indices []memref.Extent)
	descend = func(d int, p place, indices []memref.Extent) {
		if d == r.outerRank {
			p.indices = lists.Map(indices, l.index)
			build(p)
			return
		}
		l.count(r.shape[d], inLoops, func(i memref.Extent) {
			inner, moved := p, slices.Clone(indices)
			inner.number, moved[r.dims[d]] = a.Add(a.Mul(p.number, memref.Known(r.shape[d])), i), a.Add(indices[r.dims[d]], i)
			if r.isChecked[d] && (r.room[d].Static == ir.Dynamic || r.room[d].Static < r.shape[d]) {
				isBelow, isNever := l.isBelow(i, r.room[d])
				inner.isThere, inner.isNever = vector.Both(l.Builder, p.isThere, isBelow), p.isNever || isNever
			}
			descend(d+1, inner, moved)
		})
	}
	descend(0, place{}, r.start)
}

// count builds code for each number below n, or once in a loop.
func (l *lowerer) count(n int64, inLoop bool, build func(i memref.Extent)) {
	if !inLoop || n == 1 {
		for i := range n {
			build(memref.Known(i))
		}
		return
	}
	number := func(n int64) *ir.Value { return l.index(memref.Known(n)) }
	scf.ForEach(l.Builder, number(0), number(n), number(1), func(i *ir.Value) { build(memref.ExtentOf(i)) })
}

// gridShape returns the shape of the grid that holds a window of scalars. With no dimensions it is one cell.
func (w window) gridShape() []int64 {
	if len(w.shape) == 0 {
		return []int64{1}
	}
	return w.shape
}

// read returns a window of scalars. Where it is not read, it is padding, a scalar or a vector like it, or poison if that is nil.
func (l *lowerer) read(w window, padding *ir.Value) *grid {
	shape, elem := w.gridShape(), ir.ElementOf(w.array.Type())
	g, inLoops := newGrid(elem, shape), l.wantsLoop(shape)
	var fill *grid
	switch {
	case padding == nil:
		fill = l.poison(elem, shape[len(shape)-1:])
	case padding.Type() == elem:
		fill = filled(shape[len(shape)-1:], l.splat(padding, last(shape)))
	default:
		fill = l.grid(padding)
	}
	if inLoops {
		if g, w.mask = l.newBuffered(elem, shape), l.buffered(w.mask); len(fill.rows) > 1 {
			fill = l.buffered(fill)
		}
	}
	r := l.walk(w, len(w.dims) > 0)
	l.eachPlace(r, inLoops, func(p place) {
		l.setRow(g, p.number, l.readAt(r, p, g.rowType(), func() *ir.Value {
			if len(fill.rows) == 1 {
				return l.row(fill, 0)
			}
			return l.rowAt(fill, p.number)
		}))
	})
	return g
}

// write stores a grid in a window of scalars. Rows that are values already go straight there, unless they need guards.
func (l *lowerer) write(w window, g *grid) {
	inLoops := l.wantsLoop(g.shape) && (g.buffer != nil || slices.Contains(w.isChecked, true))
	if inLoops {
		g, w.mask = l.buffered(g), l.buffered(w.mask)
	}
	r := l.walk(w, len(w.dims) > 0)
	l.eachPlace(r, inLoops, func(p place) { l.writeAt(r, p, l.rowAt(g, p.number)) })
}
