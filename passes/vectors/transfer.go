package vectors

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// windowOf returns the window of a transfer of a vector of type t, and the dimension of t that each of its own is.
func (l *lowerer) windowOf(transfer vector.Transfer, t ir.VectorType) (w window, order []int, err error) {
	array := transfer.Base.Type().(ir.MemRefType)
	cell := ir.Type(ir.VectorOf(t.Elem, t.Shape.Items()[min(len(transfer.Dims), t.Shape.Len()):]...))
	if _, _, isStrided := array.StridesAndOffset(); !isStrided {
		return w, nil, l.op.Errorf("cannot be lowered: '%s' has no strides", array)
	} else if array.Elem != t.Elem && array.Elem != cell {
		return w, nil, l.op.Errorf("cannot be lowered: '%s' is not made of the elements of '%s'", t, array)
	} else if l.mask != nil {
		return w, nil, l.op.Errorf("cannot be lowered: it masks a transfer of elements that are vectors")
	}
	order = transfer.MaskDims()
	w = window{
		array: transfer.Base, start: extentsOf(transfer.Indices), dims: lists.Pick(transfer.Dims, order), shape: lists.Pick(t.Shape.Items(), order),
		isChecked: lists.Map(order, func(d int) bool { return !transfer.InBounds[d] }),
	}
	if transfer.Mask != nil {
		w.mask = l.grid(transfer.Mask)
	}
	return w, order, nil
}

// readVector reads in the order of memory, and then transposes and broadcasts.
func (l *lowerer) readVector(from vector.Transfer, padding *ir.Value) error {
	t := vector.TypeOf(l.op.Result())
	w, order, err := l.windowOf(from, t)
	if err != nil {
		return err
	}
	cell, hasCells := ir.ElementOf(from.Base.Type()).(ir.VectorType)
	if isFactor(l.op.Result()) && len(w.dims) == 1 && !w.isChecked[0] && w.mask == nil && !hasCells {
		l.define(l.readScalars(w))
		return nil
	} else if !hasCells {
		l.define(l.arrange(l.read(w, padding), order, shapeOf(t)))
		return nil
	}
	g, r := newGrid(t.Elem, slices.Concat(w.shape, shapeOf(cell))), l.walk(w, false)
	l.eachPlace(r, false, func(p place) {
		part := l.grid(l.readAt(r, p, cell, func() *ir.Value { return padding }))
		for i := range int64(len(part.rows)) {
			g.rows[p.number.Static*int64(len(part.rows))+i] = l.row(part, i)
		}
	})
	l.define(l.arrange(g, cellOrder(order, from, cell), shapeOf(t)))
	return nil
}

// isFactor reports whether a vector is only the left side of outer products, which broadcast each of its elements.
func isFactor(v *ir.Value) bool {
	for use := range v.Uses() {
		if user, ok := ir.Is[vector.OuterProductOp](use.Op()); !ok || use != &user.Operands()[0] || len(vector.ShapeOf(user.RHS())) == 0 {
			return false
		}
	}
	return v.IsUsed()
}

// readScalars reads a row one element at a time: a broadcast from memory costs no shuffle.
func (l *lowerer) readScalars(w window) *grid {
	var elements []*ir.Value
	r := l.walk(w, false)
	l.eachPlace(r, false, func(p place) { elements = append(elements, memref.Load(l.Builder, r.array, p.indices...)) })
	return l.fromElements(w.shape, elements)
}

// cellOrder adds to the order of a window of cells the dimensions that a cell has as a grid.
func cellOrder(order []int, transfer vector.Transfer, cell ir.VectorType) []int {
	if cell.Shape.Len() == 0 {
		return append(order, vector.Repeated)
	}
	return append(order, lists.Range(len(transfer.Dims), len(transfer.Dims)+cell.Shape.Len())...)
}

func (l *lowerer) writeVector(to vector.Transfer, value *ir.Value) error {
	t := vector.TypeOf(value)
	w, order, err := l.windowOf(to, t)
	if err != nil {
		return err
	}
	g := l.grid(value)
	cell, hasCells := ir.ElementOf(to.Base.Type()).(ir.VectorType)
	if hasCells {
		order = append(order, lists.Range(len(order), t.Shape.Len())...)
	}
	if len(order) > 0 {
		g = l.reorder(g, lists.Range(0, len(order)), order)
	}
	if !hasCells {
		l.write(w, g)
		return nil
	}
	g = l.reshape(g, slices.Concat(w.shape, shapeOf(cell)))
	r, height := l.walk(w, false), product(outer(shapeOf(cell)))
	l.eachPlace(r, false, func(p place) {
		part := gridOf(shapeOf(cell), func(i int64, _ []int64) *ir.Value { return l.row(g, p.number.Static*height+i) })
		l.writeAt(r, p, l.whole(part, cell))
	})
	return nil
}

// moveBlock lowers a load, for which value is nil, or a store, as the transfer that it is.
func (l *lowerer) moveBlock(access vector.Access, mask, passthru, value *ir.Value) error {
	t := vector.TypeOf(cmp.Or(value, l.op.Result()))
	block, array := vector.BlockOf(access, t), access.Base().Type()
	if len(block.Dims) < t.Shape.Len() && !ir.IsA[ir.VectorType](ir.ElementOf(array)) || len(block.Dims) == 0 && mask != nil {
		return l.op.Errorf("cannot be lowered: '%s' is no block of '%s'", t, array)
	}
	if block.Mask = mask; value == nil {
		return l.readVector(block, passthru)
	}
	return l.writeVector(block, value)
}
