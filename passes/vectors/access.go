package vectors

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// guards returns the condition under which a row or cell is touched at all, and the mask of its lanes. Either may be nil.
func (l *lowerer) guards(r *rowWalk, p place) (condition, mask *ir.Value) {
	if mask = r.lanes; r.mask != nil {
		mask = vector.Both(l.Builder, mask, l.rowAt(r.mask, p.number))
	}
	switch {
	case r.outerRank == len(r.dims) && mask != nil:
		return vector.Both(l.Builder, p.isThere, l.element(mask, 0)), nil
	case r.outerRank == len(r.dims), p.isThere == nil, mask == nil && l.mayBranch:
		return p.isThere, mask
	}
	return nil, vector.Both(l.Builder, l.splat(p.isThere, last(r.shape)), mask)
}

// mover has the ways to read or to write a row or a cell. Each returns what it reads.
type mover struct {
	cell     func() []*ir.Value
	adjacent func(array, mask *ir.Value) []*ir.Value
	strided  func(start []*ir.Value, steps, mask *ir.Value) []*ir.Value
	skipped  func() []*ir.Value // Nil for a write.
}

// move takes the best way for a place.
func (l *lowerer) move(r *rowWalk, p place, m mover) []*ir.Value {
	condition, mask := l.guards(r, p)
	strided := func() []*ir.Value {
		n := last(r.shape)
		return m.strided(lists.Pick(p.indices, r.viewOrder), l.step(ir.I32, n), l.orAll(mask, n))
	}
	touch := func() []*ir.Value {
		switch {
		case r.outerRank == len(r.dims) || mask == nil && last(r.shape) == 1:
			return m.cell()
		case r.view == nil:
			return m.adjacent(r.array, mask)
		case r.hasRows != nil:
			return scf.IfElse(l.Builder, r.hasRows, func() []*ir.Value { return m.adjacent(l.withRows(r.array), mask) }, strided)
		}
		return strided()
	}
	switch {
	case condition == nil:
		return touch()
	case m.skipped == nil:
		scf.IfThen(l.Builder, condition, func() { touch() })
		return nil
	}
	return scf.IfElse(l.Builder, condition, touch, m.skipped)
}

// withRows casts a memref whose last stride has been found to be 1.
func (l *lowerer) withRows(array *ir.Value) *ir.Value {
	t := array.Type().(ir.MemRefType)
	strides, offset, _ := t.StridesAndOffset()
	t.Layout = ir.StridedOf(append(outer(strides), 1), offset)
	return memref.Cast(l.Builder, t, array)
}

// readAt returns the row or cell at a place, with padding for what is not read.
func (l *lowerer) readAt(r *rowWalk, p place, t ir.Type, padding func() *ir.Value) *ir.Value {
	if p.isNever {
		return padding()
	}
	b := l.Builder
	return l.move(r, p, mover{
		cell: func() []*ir.Value {
			cell := memref.Load(b, r.array, p.indices...)
			if cell.Type() != t {
				cell = l.splat(cell, 1)
			}
			return []*ir.Value{cell}
		},
		adjacent: func(array, mask *ir.Value) []*ir.Value {
			if mask == nil {
				return []*ir.Value{vector.Load(b, t, array, p.indices...)}
			}
			return []*ir.Value{vector.MaskedLoad(b, array, p.indices, mask, padding())}
		},
		strided: func(start []*ir.Value, steps, mask *ir.Value) []*ir.Value {
			return []*ir.Value{vector.Gather(b, r.view, start, steps, mask, padding())}
		},
		skipped: func() []*ir.Value { return []*ir.Value{padding()} },
	})[0]
}

// writeAt writes a row or a cell.
func (l *lowerer) writeAt(r *rowWalk, p place, v *ir.Value) {
	if p.isNever {
		return
	}
	b := l.Builder
	l.move(r, p, mover{
		cell: func() []*ir.Value {
			if v.Type() != ir.ElementOf(r.array.Type()) {
				return memref.Store(b, l.element(v, 0), r.array, p.indices...).Results()
			}
			return memref.Store(b, v, r.array, p.indices...).Results()
		},
		adjacent: func(array, mask *ir.Value) []*ir.Value {
			if mask == nil {
				return vector.Store(b, v, array, p.indices...).Results()
			}
			return vector.MaskedStore(b, array, p.indices, mask, v).Results()
		},
		strided: func(start []*ir.Value, steps, mask *ir.Value) []*ir.Value {
			return ir.IfPresent(vector.Scatter(b, r.view, start, steps, mask, v))
		},
	})
}

func (l *lowerer) orAll(mask *ir.Value, n int64) *ir.Value {
	if mask == nil {
		return l.prefixMask(n, memref.Known(n))
	}
	return mask
}
