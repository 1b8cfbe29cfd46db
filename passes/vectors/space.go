package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// space is a box of points that operands are laid over, as by the maps of a contraction.
// Broadcasts, transpositions, products and reductions are all walks through one.
type space struct {
	shape []int64
	lane  int // The dimension that rows run along.
}

func spaceOf(shape []int64) space { return space{shape, len(shape) - 1} }

// field gives the row at a point of a space, whose index in the dimension of the lanes is ignored.
type field func(point []int64) *ir.Value

// lay lays a grid over a space. Its dimension i runs along dims[i] of the space, or has size one and
// is [vector.Repeated]. The grid is transposed, or its elements are broadcast, as the lanes require.
func (l *lowerer) lay(g *grid, dims []int, s space) field {
	if len(dims) == 0 {
		dims = []int{vector.Repeated}
	}
	along, end := slices.Index(dims, s.lane), len(dims)-1
	if along >= 0 && along != end {
		g, dims = l.swapWithLast(g, along), slices.Clone(dims)
		dims[along], dims[end] = dims[end], dims[along]
	}
	splats := map[int64]*ir.Value{}
	return func(point []int64) *ir.Value {
		n := int64(0)
		for i, d := range dims {
			if n *= g.shape[i]; d != vector.Repeated && d != s.lane {
				n += point[d]
			}
		}
		if along >= 0 {
			return l.row(g, n/g.lanes())
		}
		if splats[n] == nil {
			splats[n] = l.repeatLane(l.row(g, n/g.lanes()), n%g.lanes(), s.shape[s.lane])
		}
		return splats[n]
	}
}

// layValue is [lowerer.lay] for a vector or a scalar. It returns nil for no value.
func (l *lowerer) layValue(v *ir.Value, dims []int, s space) field {
	switch {
	case v == nil:
		return nil
	case ir.IsA[ir.VectorType](v.Type()):
		return l.lay(l.grid(v), dims, s)
	}
	row := l.splat(v, s.shape[s.lane])
	return func([]int64) *ir.Value { return row }
}

// points calls visit with some dimensions of a point set to each of their values, in row-major order.
func (s space) points(point []int64, dims []int, visit func(i int64)) {
	for i, part := range ir.Points(lists.Pick(s.shape, dims)) {
		for j, d := range dims {
			point[d] = part[j]
		}
		visit(i)
	}
}

// sample returns the grid whose dimensions are some of a space, with that of its lanes last.
func (s space) sample(dims []int, f field) *grid {
	point, g := make([]int64, len(s.shape)), newGrid(nil, lists.Pick(s.shape, dims))
	s.points(point, outer(dims), func(i int64) { g.rows[i] = f(point) })
	g.elem = ir.ElementOf(g.rows[0].Type())
	return g
}

// lanesLast returns some dimensions, with that of the lanes moved to the end.
func (s space) lanesLast(dims []int) []int { return append(without(dims, s.lane), s.lane) }

// arrange returns a grid of a shape, along whose dimensions dims those of g run.
func (l *lowerer) arrange(g *grid, dims []int, shape []int64) *grid {
	all := lists.Range(0, len(shape))
	if slices.Equal(dims, all) && g.buffer != nil {
		return g
	}
	s := spaceOf(shape)
	return s.sample(all, l.lay(g, dims, s))
}

// reorder returns a grid with its dimensions, which are called from, in another order.
func (l *lowerer) reorder(g *grid, from, to []int) *grid {
	if len(from) == 0 {
		return l.reshape(g, g.shape)
	}
	positionsIn := func(list, items []int) []int {
		return lists.Map(items, func(d int) int { return slices.Index(list, d) })
	}
	return l.arrange(g, positionsIn(to, from), lists.Pick(g.shape, positionsIn(from, to)))
}

// swapWithLast exchanges dimension d of a grid with that of its lanes.
func (l *lowerer) swapWithLast(g *grid, d int) *grid {
	shape, end := slices.Clone(g.shape), len(g.shape)-1
	shape[d], shape[end] = shape[end], shape[d]
	swapped, between := newGrid(g.elem, shape), product(shape[d+1:end])
	for before := range product(shape[:d]) {
		for after := range between {
			rows := lists.Of(g.shape[d], func(i int64) *ir.Value { return l.row(g, (before*g.shape[d]+i)*between+after) })
			for i, column := range l.transposeRows(rows) {
				swapped.rows[(before*shape[d]+int64(i))*between+after] = column
			}
		}
	}
	return swapped
}
