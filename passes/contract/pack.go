package contract

import (
	"math/bits"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// panels is where tiles find a block that is packed. They then read it in order, and in whole aligned vectors:
// one panel after another, each with a tile's width of elements for each point of the reductions.
type panels struct {
	arrays []*ir.Value
	// These give the position of the block's first element, and the strides of a panel's column and of a point.
	start, columnStride, pointStride extent
}

// panelAt returns where the panel that starts at a column is.
func (k *kernel) panelAt(b block, column extent) extent {
	return k.Add(b.panels.start, k.Mul(k.sub(column, b.columns.start), b.panels.columnStride))
}

// panelBuffers returns room for a block of each array that is packed. If packing is optional, it also returns whether that pays.
func (k *kernel) panelBuffers(columns, steps extent) (buffers []*ir.Value, packs *ir.Value) {
	buffers = make([]*ir.Value, len(k.arrays))
	for i := range k.arrays {
		if !k.packed.has(i) {
			continue
		}
		length := k.Mul(columns, k.pointsIn(steps))
		if k.mayNotPack {
			packs = k.readsBadly(i)
			length = memref.ExtentOf(arith.Select(k.b, packs, k.Value(length), k.Value(one)))
		}
		buffers[i] = k.allocate(i, length)
	}
	return buffers, packs
}

// panelsOf packs a block, unless that turns out not to pay. The array then serves as its own panels.
func (k *kernel) panelsOf(b block, at place, buffers []*ir.Value, packs *ir.Value) panels {
	if k.packed == 0 {
		return panels{}
	}
	b.panels = panels{buffers, zero, k.pointsIn(b.steps), memref.Known(k.width())}
	if packs == nil {
		k.pack(b, at)
		return b.panels
	}
	array := bits.TrailingZeros16(uint16(k.packed))
	asValues := func(p panels) []*ir.Value {
		t := ir.MemRefOf(k.arrays[array].memRefType().Elem, ir.Dynamic).WithLayout(ir.StridedOf([]int64{1}, ir.Dynamic))
		return []*ir.Value{memref.Cast(k.b, t, p.arrays[array]), k.Value(p.start), k.Value(p.columnStride), k.Value(p.pointStride)}
	}
	chosen := scf.IfElse(k.b, packs, func() []*ir.Value {
		k.pack(b, at)
		return asValues(b.panels)
	}, func() []*ir.Value {
		return asValues(panels{k.flat, k.cornerOf(b, panel{column: b.columns.start}, at)[array], one, k.reductions[0].strides[array]})
	})
	arrays := make([]*ir.Value, len(k.arrays))
	arrays[array] = inBounds(chosen[0])
	return panels{arrays, memref.ExtentOf(chosen[1]), memref.ExtentOf(chosen[2]), memref.ExtentOf(chosen[3])}
}

func (k *kernel) pack(b block, at place) {
	for array := range k.arrays {
		if k.turned.has(array) {
			k.packTurned(b, array, k.advanced(at, k.reductions[0], b.depth.start)[array])
		}
	}
	copied := k.packed &^ k.turned
	if copied == 0 {
		return
	}
	k.reduce(b, copied, nil, func(gone place, inPanel extent, _ []*ir.Value) []*ir.Value {
		k.eachPanel(b, func(p panel) {
			corner, to := k.cornerOf(b, p, at), k.Add(k.panelAt(b, p.column), inPanel)
			for array, buffer := range b.panels.arrays {
				if !copied.has(array) {
					continue
				}
				from := k.Add(corner[array], gone[array])
				for i := range p.vectors {
					vector.Store(k.b, k.loadColumns(array, from, 0, p, i), buffer, k.Value(k.plus(to, i*k.lanes)))
				}
			}
		})
		return nil
	})
}

// packTurned packs an array that has the points of the reductions side by side, by transposing squares of it in registers.
func (k *kernel) packTurned(b block, array int, origin extent) {
	lanes, points := memref.Known(k.lanes), k.pointsIn(b.steps)
	k.each(b.columns, func(first extent) {
		k.each(k.part(span{zero, b.columns.end, b.columns.step}, first, lanes), func(column extent) {
			to := k.Add(k.panelAt(b, first), k.sub(column, first))
			// Lanes past the edge repeat the last column.
			startOf := func(lane extent) extent {
				if k.columns.isDynamic() || k.columns.size.Static%k.lanes != 0 {
					return k.Add(origin, k.Mul(k.min(k.Add(column, lane), k.plus(k.columns.size, -1)), k.columns.strides[array]))
				}
				return k.Add(k.Add(origin, k.Mul(column, k.columns.strides[array])), k.Mul(lane, k.columns.strides[array]))
			}
			bySquares := func() {
				starts := make([]extent, k.lanes)
				for lane := range k.lanes {
					starts[lane] = startOf(memref.Known(lane))
				}
				k.each(upTo(points, lanes), func(point extent) {
					k.turnSquare(b, array, starts, to, k.min(point, k.sub(points, lanes))) // The last may overlap.
				})
			}
			byElements := func() {
				k.each(upTo(points, one), func(point extent) {
					k.each(upTo(lanes, one), func(lane extent) {
						element := memref.Load(k.b, k.flat[array], k.Value(k.Add(startOf(lane), point)))
						memref.Store(k.b, element, b.panels.arrays[array], k.Value(k.Add(k.Add(to, k.times(point, k.width())), lane)))
					})
				})
			}
			switch {
			case points.Static == ir.Dynamic:
				k.choose(k.compare(arith.IntSGE, points, lanes), bySquares, byElements)
			case points.Static >= k.lanes:
				bySquares()
			default:
				byElements()
			}
		})
	})
}

func (k *kernel) turnSquare(b block, array int, starts []extent, to, point extent) {
	square := arith.Constant(k.b, ir.ZeroOf(ir.VectorOf(k.arrays[array].memRefType().Elem, k.lanes, k.lanes)))
	for lane, start := range starts {
		square = vector.Insert(k.b, k.load(k.flat[array], k.Add(start, point), memref.Known(k.lanes)), square, int64(lane))
	}
	square, to = vector.Transpose(k.b, square, 1, 0), k.Add(to, k.times(point, k.width()))
	for i := range k.lanes {
		vector.Store(k.b, vector.Extract(k.b, square, i), b.panels.arrays[array], k.Value(k.plus(to, i*k.width())))
	}
}
