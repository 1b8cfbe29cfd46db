package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

func (l *lowerer) scan(op vector.ScanOp) {
	source, initial, d := l.grid(op.Source()), l.grid(op.InitialValue()), int(op.ReductionDim())
	if d == len(source.shape)-1 && !isOrdered(op.Kind(), source.elem) {
		l.scanAlongLanes(op, source, initial)
		return
	}
	// Lanes run across the scans. A lone scan gets a dimension of size one for that.
	dims, shape := lists.Range(0, len(source.shape)), source.shape
	if len(shape) == 1 {
		shape = []int64{shape[0], 1}
	}
	others := without(lists.Range(0, len(shape)), d)
	s := space{shape, last(others)}
	order, terms := slices.Insert(slices.Clone(others), 0, d), l.lay(source, dims, s)
	sums := gridOf(initial.shape, func(i int64, _ []int64) *ir.Value { return l.row(initial, i) })
	scanned, point := newGrid(source.elem, lists.Pick(shape, order)), make([]int64, len(shape))
	for step := range shape[d] {
		if point[d] = step; !op.Inclusive() {
			point[d]--
		}
		s.points(point, outer(others), func(i int64) {
			if step > 0 {
				sums.rows[i] = l.combine(op.Kind(), sums.rows[i], terms(point))
			} else if op.Inclusive() {
				sums.rows[i] = terms(point)
			}
		})
		copy(scanned.rows[step*int64(len(sums.rows)):], sums.rows)
	}
	l.define(l.reshape(l.reorder(scanned, order, lists.Range(0, len(shape))), source.shape), sums)
}

// scanAlongLanes regroups, and so takes log n steps for a row of n lanes.
func (l *lowerer) scanAlongLanes(op vector.ScanOp, source, initial *grid) {
	n := source.lanes()
	neutral := l.constant(op.Kind().Neutral(source.elem), n)
	scanned := gridOf(source.shape, func(i int64, _ []int64) *ir.Value {
		row := l.row(source, i)
		if !op.Inclusive() {
			row = l.pick(append(lanesIn(l.row(initial, i/initial.lanes()), i%initial.lanes(), 1), lanesIn(row, 0, n-1)...))
		}
		for shift := int64(1); shift < n; shift *= 2 {
			row = l.combine(op.Kind(), l.pick(append(lanesIn(neutral, 0, shift), lanesIn(row, 0, n-shift)...)), row)
		}
		return row
	})
	l.define(scanned, gridOf(initial.shape, func(i int64, _ []int64) *ir.Value {
		return l.pick(lists.Of(initial.lanes(), func(j int64) lane { return lane{scanned.rows[i*initial.lanes()+j], n - 1} }))
	}))
}
