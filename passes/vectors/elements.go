package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// isOutside reports whether a position is known to give poison.
func isOutside(shape []int64, position []memref.Extent) bool {
	for i, e := range position {
		if e.Static != ir.Dynamic && (e.Static < 0 || e.Static >= shape[i]) {
			return true
		}
	}
	return false
}

// candidates calls visit with the ordinal of each point that a position may be, and an
// i1 that says whether it is that one. The i1 is nil if the position is static.
func (l *lowerer) candidates(shape []int64, position []memref.Extent, visit func(n int64, isIt *ir.Value)) {
	var open []int
	point := make([]int64, len(position))
	for i, e := range position {
		if point[i] = e.Static; e.Static == ir.Dynamic {
			open = append(open, i)
		}
	}
	spaceOf(shape).points(point, open, func(int64) {
		var isIt *ir.Value
		for _, d := range open {
			isIt = vector.Both(l.Builder, isIt, arith.CmpI(l.Builder, arith.IntEQ, position[d].Value, l.index(memref.Known(point[d]))))
		}
		visit(ordinal(shape, point), isIt)
	})
}

// choose is a selection in which a condition that is nil stands for true.
func (l *lowerer) choose(condition, yes, no *ir.Value) *ir.Value {
	if condition == nil || no == nil {
		return yes
	}
	return arith.Select(l.Builder, condition, yes, no)
}

// splitPosition parts a position into that of some rows, and that of a lane if it has one.
func splitPosition(g *grid, position []memref.Extent) (rows, lane []memref.Extent) {
	n := min(len(position), len(g.shape)-1)
	return position[:n], position[n:]
}

func (l *lowerer) extract(op vector.ExtractOp) {
	g, t := l.grid(op.Source()), op.Result().Type()
	if isOutside(g.shape, op.Position()) {
		l.defineValue(ub.Poison(l.Builder, t))
		return
	}
	position, index := splitPosition(g, op.Position())
	part := newGrid(g.elem, g.shape[len(position):])
	l.candidates(g.shape, position, func(n int64, isIt *ir.Value) {
		for i, other := range part.rows {
			part.rows[i] = l.choose(isIt, l.row(g, n*int64(len(part.rows))+int64(i)), other)
		}
	})
	if len(index) > 0 {
		if element := vector.ExtractAt(l.Builder, part.rows[0], index...); element.Type() == t {
			l.defineValue(element)
		} else {
			l.define(l.grid(element))
		}
		return
	}
	l.define(part)
}

func (l *lowerer) insert(op vector.InsertOp) {
	if isOutside(shapeOf(op.Dest().Type()), op.Position()) {
		l.defineValue(ub.Poison(l.Builder, op.Dest().Type()))
		return
	}
	value, g := op.ValueToStore(), l.changeable(op.Dest())
	position, index := splitPosition(g, op.Position())
	if len(index) > 0 && ir.IsA[ir.VectorType](value.Type()) {
		value = l.element(l.row(l.grid(value), 0), 0)
	}
	l.candidates(g.shape, position, func(n int64, isIt *ir.Value) {
		if len(index) > 0 {
			g.rows[n] = l.choose(isIt, vector.InsertAt(l.Builder, value, g.rows[n], index...), g.rows[n])
			return
		}
		part := l.grid(value)
		for i := range int64(len(part.rows)) {
			row := &g.rows[n*int64(len(part.rows))+i]
			*row = l.choose(isIt, l.row(part, i), *row)
		}
	})
	l.define(g)
}

func (l *lowerer) fromElements(shape []int64, elements []*ir.Value) *grid {
	n := last(shape)
	return gridOf(shape, func(i int64, _ []int64) *ir.Value {
		return vector.FromElements(l.Builder, ir.VectorOf(elements[0].Type(), n), elements[i*n:][:n]...)
	})
}

func (l *lowerer) toElements(op vector.ToElementsOp) {
	g := l.grid(op.Source())
	for i, results := range slices.Collect(slices.Chunk(op.Results(), int(g.lanes()))) {
		row := l.row(g, int64(i))
		for j, result := range results {
			if result.IsUsed() {
				result.ReplaceUses(l.element(row, int64(j)))
			}
		}
	}
}
