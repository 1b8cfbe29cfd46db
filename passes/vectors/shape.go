package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

func (l *lowerer) broadcast(op vector.BroadcastOp) {
	from, to := vector.ShapeOf(op.Source()), shapeOf(op.Result().Type())
	dims, s := lists.Range(len(to)-len(from), len(to)), spaceOf(to)
	for i, d := range dims {
		if from[i] != to[d] {
			dims[i] = vector.Repeated
		}
	}
	l.define(s.sample(lists.Range(0, len(to)), l.layValue(op.Source(), dims, s)))
}

func (l *lowerer) transpose(op vector.TransposeOp) {
	order := lists.Map(op.Permutation(), func(d int64) int { return int(d) })
	l.define(l.reorder(l.grid(op.Vector()), lists.Range(0, len(order)), order))
}

// reshape returns the same elements in the same order, in another shape.
func (l *lowerer) reshape(g *grid, shape []int64) *grid {
	if g.buffer != nil {
		reshaped := newGrid(g.elem, shape)
		reshaped.buffer = g.buffer
		return reshaped
	}
	n := last(shape)
	return gridOf(shape, func(i int64, _ []int64) *ir.Value {
		if n == g.lanes() {
			return l.row(g, i)
		}
		return l.pick(lists.Of(n, func(j int64) lane { return lane{l.row(g, (i*n+j)/g.lanes()), (i*n + j) % g.lanes()} }))
	})
}

func (l *lowerer) extractSlice(op vector.ExtractStridedSliceOp) {
	g, origin, shape := l.grid(op.Source()), op.Origin(), vector.ShapeOf(op.Result())
	l.define(gridOf(shape, func(_ int64, point []int64) *ir.Value {
		return l.pick(lanesIn(l.row(g, ordinal(g.shape, shifted(outer(origin), point))), last(origin), last(shape)))
	}))
}

func (l *lowerer) insertSlice(op vector.InsertStridedSliceOp) {
	part, g, origin := l.grid(op.ValueToStore()), l.changeable(op.Dest()), op.Origin()
	for i, point := range ir.Points(outer(part.shape)) {
		row := &g.rows[ordinal(g.shape, shifted(outer(origin), point))]
		lanes := lanesIn(*row, 0, g.lanes())
		copy(lanes[last(origin):], lanesIn(l.row(part, i), 0, part.lanes()))
		*row = l.pick(lanes)
	}
	l.define(g)
}

// shifted returns an origin with a point added to its last dimensions.
func shifted(origin, point []int64) []int64 {
	sum := slices.Clone(origin)
	for i, index := range point {
		sum[len(sum)-len(point)+i] += index
	}
	return sum
}

func (l *lowerer) shuffle(op vector.ShuffleOp) {
	x, y, mask, shape := l.grid(op.V1()), l.grid(op.V2()), op.Mask(), vector.ShapeOf(op.Result())
	poison := l.poison(x.elem, shape[len(shape)-1:]).rows[0]
	source := func(i int64) (*grid, int64) {
		if i < x.shape[0] {
			return x, i
		}
		return y, i - x.shape[0]
	}
	l.define(gridOf(shape, func(i int64, point []int64) *ir.Value {
		switch {
		case len(point) == 0 && slices.Max(mask) == vector.PoisonIndex, len(point) > 0 && mask[point[0]] == vector.PoisonIndex:
			return poison
		case len(point) > 0:
			g, part := source(mask[point[0]])
			height := product(outer(shape)[1:])
			return l.row(g, part*height+i%height)
		}
		return l.pick(lists.Map(mask, func(index int64) lane {
			if index == vector.PoisonIndex {
				return lane{}
			}
			g, index := source(index)
			return lane{l.row(g, 0), index}
		}))
	}))
}

func (l *lowerer) interleave(op vector.InterleaveOp) {
	x, y := l.grid(op.LHS()), l.grid(op.RHS())
	l.define(gridOf(vector.ShapeOf(op.Result()), func(i int64, _ []int64) *ir.Value {
		rows := [...]*ir.Value{l.row(x, i), l.row(y, i)}
		return l.pick(lists.Of(2*x.lanes(), func(j int64) lane { return lane{rows[j%2], j / 2} }))
	}))
}

func (l *lowerer) deinterleave(op vector.DeinterleaveOp) {
	g := l.grid(op.Source())
	l.define(lists.Of(int64(2), func(parity int64) *grid {
		return gridOf(vector.ShapeOf(op.Res1()), func(i int64, _ []int64) *ir.Value {
			row := l.row(g, i)
			return l.pick(lists.Of(g.lanes()/2, func(j int64) lane { return lane{row, 2*j + parity} }))
		})
	})...)
}
