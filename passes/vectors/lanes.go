package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/ir/lists"
)

// lane is one element of a row. With no row it is poison.
type lane struct {
	row   *ir.Value
	index int64
}

// lanesIn returns so many lanes of a row from one on. Those past its end are poison.
func lanesIn(row *ir.Value, first, count int64) []lane {
	lanes := make([]lane, count)
	for i := range min(count, lanesOf(row)-first) {
		lanes[i] = lane{row, first + i}
	}
	return lanes
}

// pick returns a row of the given lanes, or nil if all are poison. It is one shuffle if
// they come from two rows, and a balanced tree of shuffles if they come from more.
func (l *lowerer) pick(lanes []lane) *ir.Value {
	var x, y *ir.Value
	for _, each := range lanes {
		switch row := each.row; {
		case row == nil || row == x || row == y:
		case x == nil:
			x = row
		case y == nil:
			y = row
		default:
			return l.pickInHalves(lanes)
		}
	}
	if x == nil {
		return nil
	}
	mask, width, isCopy := make([]int64, len(lanes)), lanesOf(x), y == nil && lanesOf(x) == int64(len(lanes))
	if y != nil {
		width = max(width, lanesOf(y))
	}
	for i, each := range lanes {
		switch each.row {
		case nil:
			mask[i] = vector.PoisonIndex
		case x:
			mask[i], isCopy = each.index, isCopy && each.index == int64(i)
		default:
			mask[i] = width + each.index
		}
	}
	switch {
	case isCopy:
		return x
	case y == nil:
		return vector.Shuffle(l.Builder, x, x, mask...)
	}
	return vector.Shuffle(l.Builder, l.pick(lanesIn(x, 0, width)), l.pick(lanesIn(y, 0, width)), mask...)
}

// pickInHalves cuts at a power of two, where the end of a register may be.
func (l *lowerer) pickInHalves(lanes []lane) *ir.Value {
	half := ints.CeilPowerOfTwo(int64(len(lanes))) / 2
	var joined []lane
	for _, part := range [...][]lane{lanes[:half], lanes[half:]} {
		if row := l.pick(part); row != nil {
			part = lanesIn(row, 0, int64(len(part)))
		}
		joined = append(joined, part...)
	}
	return l.pick(joined)
}

// blockBits is the span within which every target can interleave lanes with one instruction.
const blockBits = 128

// transposeRows returns the columns of some rows. It works on square tiles whose side is a power of two.
func (l *lowerer) transposeRows(rows []*ir.Value) []*ir.Value {
	height, width := int64(len(rows)), lanesOf(rows[0])
	side := ints.CeilPowerOfTwo(min(height, width))
	block := min(side, max(1, blockBits/ints.CeilPowerOfTwo(int64(max(8, ir.BitWidth(vector.TypeOf(rows[0]).Elem))))))
	columns := make([][]lane, width)
	for left := int64(0); left < width; left += side {
		for top := int64(0); top < height; top += side {
			tile := make([]*ir.Value, side)
			for i, row := range rows[top:min(top+side, height)] {
				tile[i] = l.pick(lanesIn(row, left, side))
			}
			for i, column := range l.transposeTile(tile, block)[:min(side, width-left)] {
				columns[left+int64(i)] = append(columns[left+int64(i)], lanesIn(column, 0, min(side, height-top))...)
			}
		}
	}
	return lists.Map(columns, l.pick)
}

// transposeTile takes log n stages of n shuffles. The first ones interleave, and so transpose each square of
// block lanes where it is. The rest exchange those squares, and then squares of them. A row that is nil is poison.
func (l *lowerer) transposeTile(tile []*ir.Value, block int64) []*ir.Value {
	side := int64(len(tile))
	stage := func(from func(row, index int64) lane) {
		tile = lists.Of(side, func(row int64) *ir.Value {
			return l.pick(lists.Of(side, func(index int64) lane { return from(row, index) }))
		})
	}
	for done := int64(1); done < block; done *= 2 {
		stage(func(row, index int64) lane {
			r, i := row%block, index%block
			return lane{tile[row-r+r/2+i%2*block/2], index - i + i/2 + r%2*block/2}
		})
	}
	for bit := block; bit < side; bit *= 2 {
		stage(func(row, index int64) lane { return lane{tile[row&^bit|index&bit], index&^bit | row&bit} })
	}
	return tile
}

// splat returns a row with a scalar in each of n lanes.
func (l *lowerer) splat(scalar *ir.Value, n int64) *ir.Value {
	if number, ok := scalar.Constant().(ir.TypedAttr); ok && ir.IsNumber(scalar.Type()) {
		return l.constant(number, n)
	}
	return vector.Broadcast(l.Builder, ir.VectorOf(scalar.Type(), n), scalar)
}

func (l *lowerer) constant(number ir.TypedAttr, n int64) *ir.Value {
	return arith.Constant(l.Builder, ir.DenseOf(ir.VectorOf(number.Type(), n), number))
}

// integers returns a constant row of n lanes.
func (l *lowerer) integers(elem ir.Type, n int64, value func(i int64) int64) *ir.Value {
	return arith.Constant(l.Builder, ir.DenseOf(ir.VectorOf(elem, n), lists.Of(n, func(i int64) ir.Attribute { return ir.IntegerAttrOf(elem, value(i)) })...))
}

func (l *lowerer) step(elem ir.Type, n int64) *ir.Value {
	return l.integers(elem, n, func(i int64) int64 { return i })
}

// scalarIn returns the scalar that a lane of a row was made from, or nil.
func scalarIn(row *ir.Value, i int64) *ir.Value {
	if elements, ok := ir.DefinedBy[vector.FromElementsOp](row); ok {
		return elements.Operand(int(i))
	}
	if broadcast, ok := ir.DefinedBy[vector.BroadcastOp](row); ok && broadcast.Source().Type() == ir.ElementOf(row.Type()) {
		return broadcast.Source()
	}
	return nil
}

func (l *lowerer) element(row *ir.Value, i int64) *ir.Value {
	if scalar := scalarIn(row, i); scalar != nil {
		return scalar
	}
	return vector.Extract(l.Builder, row, i)
}

// repeatLane returns a row of n lanes that are all one lane of another.
func (l *lowerer) repeatLane(row *ir.Value, i, n int64) *ir.Value {
	if scalar := scalarIn(row, i); scalar != nil {
		return l.splat(scalar, n)
	}
	return l.pick(slices.Repeat([]lane{{row, i}}, int(n)))
}

func (l *lowerer) poison(elem ir.Type, shape []int64) *grid {
	return filled(shape, ub.Poison(l.Builder, ir.VectorOf(elem, last(shape))))
}
