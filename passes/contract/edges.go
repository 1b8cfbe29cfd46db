package contract

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// A panel is the columns of one tile.
type panel struct {
	column  extent
	vectors int64
	// lastLanes is how many lanes of the last vector count.
	lastLanes extent
}

// eachPanel makes code for those of a block: a loop for the whole ones, and then each that the edge may need.
func (k *kernel) eachPanel(b block, body func(panel)) {
	lanes, rest := memref.Known(k.lanes), k.sub(k.columns.size, k.wholeColumns)
	if rest.Static == ir.Dynamic && k.machine.HasMasks { // One tile serves with and without a mask.
		k.each(b.columns, func(column extent) {
			k.anyPanel(column, k.min(k.sub(k.columns.size, column), b.columns.step), k.vectors, body)
		})
		return
	}
	whole := b.columns
	if rest != zero {
		whole.end = k.min(whole.end, k.wholeColumns)
	}
	k.each(whole, func(column extent) { body(panel{column, k.vectors, lanes}) })
	edge := func() { k.anyPanel(k.wholeColumns, rest, k.vectors, body) }
	switch {
	case rest == zero:
	case areStatic(b.columns.end, k.wholeColumns):
		edge()
	default:
		scf.IfThen(k.b, k.compare(arith.IntSGT, b.columns.end, k.wholeColumns), edge)
	}
}

// anyPanel makes code for a panel of some columns, which fit in so many vectors and may fit in fewer.
func (k *kernel) anyPanel(column, width extent, vectors int64, body func(panel)) {
	if width.Static != ir.Dynamic {
		vectors = ints.CeilDiv(width.Static, k.lanes)
	}
	before := (vectors - 1) * k.lanes
	these := func() { body(panel{column, vectors, k.plus(width, -before)}) }
	if width.Static != ir.Dynamic || vectors == 1 {
		these()
		return
	}
	k.choose(k.compare(arith.IntSGT, width, memref.Known(before)), these, func() { k.anyPanel(column, width, vectors-1, body) })
}

// strip makes the tiles of a block that begin at one row.
func (k *kernel) strip(b block, at place, row extent) {
	sure := k.rows // How many rows even the last strip has.
	if size := k.height.size.Static; size == ir.Dynamic {
		sure = 1
	} else if size%k.rows != 0 {
		sure = size % k.rows
	}
	tiles := func(count, sure int64) func() {
		return func() {
			rows := k.rowsFrom(at, row, count, sure)
			k.eachPanel(b, func(p panel) { k.emitTile(b, p, rows, k.lag > 0 && sure == count) })
		}
	}
	last := tiles(k.rows, sure)
	if k.shortens {
		last = tiles(sure, sure)
	}
	if sure == k.rows || k.lag == 0 && !k.shortens {
		last()
	} else {
		k.choose(k.compare(arith.IntSLE, k.plus(row, k.rows), k.height.size), tiles(k.rows, k.rows), last)
	}
}

// rowsFrom returns where each row of a tile is, of which some are sure to exist. One past the edge is the
// last again: it computes and stores the same values, as all of a tile is loaded before any is stored.
func (k *kernel) rowsFrom(at place, row extent, count, sure int64) []cursor {
	rows, first := make([]cursor, count), k.advanced(at, k.height, row)
	for i := range count {
		if i < sure {
			rows[i] = k.shifted(cursor{place: first}, k.height, i)
		} else {
			rows[i].place = k.advanced(at, k.height, k.min(k.plus(row, i), k.plus(k.height.size, -1)))
		}
	}
	return rows
}
