package vectors

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// grid is a vector that has been taken apart. One of rank 0, or a scalar, is one row of one lane.
type grid struct {
	elem  ir.Type
	shape []int64
	rows  []*ir.Value // In row-major order. Read them with [lowerer.row].

	// A row that is nil comes from one of these.
	whole  *ir.Value // A vector that was not made here.
	buffer *ir.Value // A memref of all the elements, which only the op that made the grid writes.
}

func newGrid(elem ir.Type, shape []int64) *grid {
	return &grid{elem: elem, shape: shape, rows: make([]*ir.Value, product(outer(shape)))}
}

// gridOf returns a grid with each row as f makes it, given its number and its point in the outer dimensions.
func gridOf(shape []int64, f func(i int64, point []int64) *ir.Value) *grid {
	g := newGrid(nil, shape)
	for i, point := range ir.Points(outer(shape)) {
		g.rows[i] = f(i, point)
	}
	g.elem = ir.ElementOf(g.rows[0].Type())
	return g
}

// filled returns a grid whose rows are all alike.
func filled(shape []int64, row *ir.Value) *grid {
	return gridOf(shape, func(int64, []int64) *ir.Value { return row })
}

func (g *grid) lanes() int64           { return last(g.shape) }
func (g *grid) rowType() ir.VectorType { return ir.VectorOf(g.elem, g.lanes()) }

// shapeOf returns the shape of the grid for a type.
func shapeOf(t ir.Type) []int64 {
	if v, ok := t.(ir.VectorType); ok && v.Shape.Len() > 0 {
		return v.Shape.Items()
	}
	return []int64{1}
}

func lanesOf(row *ir.Value) int64 { return vector.ShapeOf(row)[0] }

// grid returns the rows of a vector or a scalar.
func (l *lowerer) grid(v *ir.Value) *grid {
	t, isVector := v.Type().(ir.VectorType)
	switch {
	case !isVector:
		return filled([]int64{1}, l.splat(v, 1))
	case t.Shape.Len() == 1:
		return filled(t.Shape.Items(), v)
	}
	known := ir.At(&l.grids, v.ID())
	if *known == nil {
		*known = newGrid(t.Elem, shapeOf(t))
		(*known).whole = v
	}
	return *known
}

// changeable returns a grid like that of an operand, for the present op to change. If no other op needs the operand it
// is not copied, so a chain of insertions takes linear time.
func (l *lowerer) changeable(v *ir.Value) *grid {
	g := l.grid(v)
	if v.OnlyUse() == nil || g.whole != nil || g.buffer != nil {
		return gridOf(g.shape, func(i int64, _ []int64) *ir.Value { return l.row(g, i) })
	}
	return g
}

func (l *lowerer) row(g *grid, i int64) *ir.Value {
	switch {
	case g.rows[i] != nil:
	case g.buffer != nil:
		return l.rowAt(g, memref.Known(i))
	default:
		l.takeRow(g, i)
	}
	return g.rows[i]
}

// takeRow builds a row next to the whole vector, where it is in reach of every use of that.
func (l *lowerer) takeRow(g *grid, i int64) {
	b, source := *l.Builder, g.whole.Op()
	if source == nil {
		b.AtStart(g.whole.Block())
	} else {
		b.After(source)
	}
	dense, isDense := g.whole.Constant().(ir.DenseAttr)
	_, isPoison := ir.Is[ub.PoisonOp](source)
	if isDense || isPoison {
		l.made = append(l.made, source)
	}
	switch size := int64(len(dense.Bytes()) / len(g.rows)); {
	case isPoison:
		copy(g.rows, filled(g.shape, ub.Poison(&b, g.rowType())).rows)
	case isDense && dense.IsSplat():
		copy(g.rows, filled(g.shape, arith.Constant(&b, ir.DenseOfBytes(g.rowType(), dense.Bytes()))).rows)
	case isDense:
		g.rows[i] = arith.Constant(&b, ir.DenseOfBytes(g.rowType(), dense.Bytes()[i*size:][:size]))
	case len(vector.ShapeOf(g.whole)) == 0:
		g.rows[i] = vector.ShapeCast(&b, g.rowType(), g.whole)
	default:
		g.rows[i] = vector.Extract(&b, g.whole, pointAt(outer(g.shape), i)...)
	}
}

// whole puts a grid together, as a vector of type t.
func (l *lowerer) whole(g *grid, t ir.Type) *ir.Value {
	switch t.(ir.VectorType).Shape.Len() {
	case 0:
		return vector.ShapeCast(l.Builder, t, l.row(g, 0))
	case 1:
		return l.row(g, 0)
	}
	v := ub.Poison(l.Builder, t)
	for i, point := range ir.Points(outer(g.shape)) {
		v = vector.Insert(l.Builder, l.row(g, i), v, point...)
	}
	return v
}

// newBuffered returns a grid in a new buffer, for the caller to fill with [lowerer.setRow].
// The buffer is made when the function starts, so that a loop does not pile them up.
func (l *lowerer) newBuffered(elem ir.Type, shape []int64) *grid {
	b, g := *l.Builder, newGrid(elem, shape)
	b.AtStart(l.body.Entry())
	g.buffer = memref.Alloca(&b, ir.MemRefOf(elem, product(shape)), nil)
	l.buffers = append(l.buffers, stackBuffer{alloca: g.buffer.Op(), home: l.op.Block()})
	return g
}

// buffered returns g, or a copy of it, with rows that a loop can pick from.
func (l *lowerer) buffered(g *grid) *grid {
	if g == nil || g.buffer != nil {
		return g
	}
	copied := l.newBuffered(g.elem, g.shape)
	for i := range int64(len(g.rows)) {
		l.setRow(copied, memref.Known(i), l.row(g, i))
	}
	return copied
}

// rowAt is [lowerer.row] with a number that, if the grid has a buffer, need not be static.
func (l *lowerer) rowAt(g *grid, i memref.Extent) *ir.Value {
	if g.buffer == nil {
		return l.row(g, i.Static)
	}
	return vector.Load(l.Builder, g.rowType(), g.buffer, l.rowStart(g, i))
}

func (l *lowerer) setRow(g *grid, i memref.Extent, row *ir.Value) {
	if g.buffer == nil {
		g.rows[i.Static] = row
	} else {
		vector.Store(l.Builder, row, g.buffer, l.rowStart(g, i))
	}
}

func (l *lowerer) rowStart(g *grid, i memref.Extent) *ir.Value {
	return l.index(l.indices().Mul(i, memref.Known(g.lanes())))
}

func (l *lowerer) indices() memref.Arithmetic      { return memref.IndexArithmetic(l.Builder) }
func (l *lowerer) index(e memref.Extent) *ir.Value { return l.indices().Value(e) }

func known(numbers []int64) []memref.Extent        { return lists.Map(numbers, memref.Known) }
func extentsOf(values []*ir.Value) []memref.Extent { return lists.Map(values, memref.ExtentOf) }
