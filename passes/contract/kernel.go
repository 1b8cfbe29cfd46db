package contract

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A kernel builds the code that carries out a plan.
type kernel struct {
	*contraction
	*plan
	indexer

	counts     []extent // The size of each of the op's loops.
	bases      []*ir.Value
	geometries []memref.Geometry

	nest
	columns, height *loop
	flat            []*ir.Value // Each array, with one dimension.
	wholeColumns    extent      // Those that whole tiles cover.
}

// A place is a position in each flat array.
type place []extent

// advanced returns where some steps of a loop lead.
func (k *kernel) advanced(from place, l *loop, steps extent) place {
	to := slices.Clone(from)
	for i, stride := range l.strides {
		to[i] = k.Add(to[i], k.Mul(steps, stride))
	}
	return to
}

func (k *kernel) emit() {
	var ofResult transposedCopy
	strides, copies := make([][]extent, len(k.arrays)), make([]*ir.Value, len(k.arrays))
	for i, g := range k.geometries {
		base := k.bases[i]
		if moved := k.transposed[i]; moved != none {
			copied := k.newTransposedCopy(i)
			if i == result {
				ofResult = copied
			}
			if copies[i] = copied.buffer; i != result || !k.startsAfresh() {
				copied.fill(k.b)
			}
			base, g.Offset, g.Strides = copies[i], zero, transposedStrides(k.Arithmetic, g.Sizes, moved)
		}
		strides[i], k.flat = g.Strides, append(k.flat, k.flatten(base, g))
	}
	k.nest = k.contraction.nest(k.Arithmetic, k.counts, strides)
	if k.columns, k.height = k.parallelLoop(k.across), k.parallelLoop(k.down); k.height == nil {
		k.height = &loop{id: none, size: one, guess: 1, strides: make([]extent, len(k.arrays))}
	}
	k.wholeColumns = k.times(k.div(k.columns.size, memref.Known(k.width())), k.width())
	k.blocks()
	if copies[result] != nil {
		ofResult.writeBack(k.b)
	}
	k.free(copies)
}

// allocate returns a buffer for elements like an array's.
func (k *kernel) allocate(array int, sizes ...extent) *ir.Value {
	buffer := memref.Alloc(k.b, ir.MemRefOf(k.arrays[array].memRefType().Elem, memref.Statics(sizes)...), memref.Dynamics(sizes))
	memref.AllocOp{Op: buffer.Op()}.SetAlignment(cacheLine)
	buffer.Op().SetAttr(memref.CheckedAttr, ir.UnitAttr{})
	return inBounds(buffer)
}

func (k *kernel) free(buffers []*ir.Value) {
	for _, buffer := range buffers {
		if buffer != nil {
			memref.Dealloc(k.b, buffer)
		}
	}
}

// flatten returns a view of all the memory from the first element of an array to its last.
func (k *kernel) flatten(base *ir.Value, g memref.Geometry) *ir.Value {
	length := one
	for d, size := range g.Sizes {
		length = k.Add(length, k.Mul(k.plus(size, -1), g.Strides[d]))
	}
	return k.view(base, memref.Geometry{Offset: g.Offset, Sizes: []extent{length}, Strides: []extent{one}})
}

func (k *kernel) view(base *ir.Value, g memref.Geometry) *ir.Value {
	t := ir.MemRefOf(ir.ElementOf(base.Type()), memref.Statics(g.Sizes)...).WithLayout(ir.StridedOf(memref.Statics(g.Strides), g.Offset.Static))
	return inBounds(memref.Reinterpret(k.b, t, base, g))
}

// inBounds spares an array the checks on each access, which the guard has made once for all.
func inBounds(array *ir.Value) *ir.Value {
	array.Op().SetAttr(memref.InBoundsAttr, ir.UnitAttr{})
	return array
}

// A block is a range of the columns and of the outermost reduction.
type block struct {
	columns, depth span
	steps          extent // The length of depth.
	panels         panels
}

// pointsIn returns how often the reductions run the body in some steps of the outermost.
func (k *kernel) pointsIn(steps extent) extent {
	for _, l := range k.reductions[1:] {
		steps = k.Mul(steps, l.size)
	}
	return steps
}

// part returns the piece of a span that begins at one of its values.
func (k *kernel) part(whole span, start, step extent) span {
	if whole.count() == 1 {
		return span{start, whole.end, step}
	}
	end := k.Add(start, whole.step)
	if !whole.isEven() {
		end = k.min(end, whole.end)
	}
	return span{start, end, step}
}

// outerLoops divides the parallel loops other than a tile's into those that move a shared array, and those that use it again.
func (k *kernel) outerLoops() (moving, reusing []*loop) {
	for _, l := range k.parallel {
		switch {
		case l == k.columns || l == k.height:
		case l.moves()&k.shared != 0 && (k.isBlocked || k.packed != 0):
			moving = append(moving, l)
		default:
			reusing = append(reusing, l)
		}
	}
	// The result is best written in order. Its dynamic strides are those of its first dimensions.
	slices.SortStableFunc(reusing, func(x, y *loop) int {
		return cmp.Compare(uint64(y.strides[result].Static), uint64(x.strides[result].Static))
	})
	return moving, reusing
}

// sweep makes some loops, and inside them one more, whose counter it passes on.
func (k *kernel) sweep(from place, loops []*loop, last span, isParallel bool, body func(at place, counter extent)) {
	spans := make([]span, len(loops), len(loops)+1)
	for i, l := range loops {
		spans[i] = upTo(l.size, one)
	}
	k.grid(append(spans, last), isParallel, func(counters []extent) {
		at := from
		for i, l := range loops {
			at = k.advanced(at, l, counters[i])
		}
		body(at, counters[len(loops)])
	})
}

func (k *kernel) blocks() {
	// Threads share the rows of a block, and so its panels, unless there are enough blocks to go round.
	moving, reusing := k.outerLoops()
	width, steps := k.blockSizes()
	across, deep := upTo(k.columns.size, width), upTo(k.reductions[0].size, steps)
	if !k.isBlocked {
		across.step = k.columns.size
	}
	strips := runs(reusing) * k.height.guess / float64(k.rows)
	count := runs(moving) * float64(max(across.count(), 1))
	sharesBlocks := runs(moving) >= plenty || count > strips || k.splitsColumns && count > 1 || slices.ContainsFunc(moving, (*loop).isDynamic)
	k.sweep(k.origins, moving, across, sharesBlocks, func(at place, column extent) {
		b := block{columns: k.part(across, column, memref.Known(k.width()))}
		buffers, packs := k.panelBuffers(width, steps)
		k.each(deep, func(step extent) {
			b.depth = k.part(deep, step, one)
			if b.steps = steps; deep.count() != 1 && !deep.isEven() {
				b.steps = k.sub(b.depth.end, step)
			}
			b.panels = k.panelsOf(b, at, buffers, packs)
			k.sweep(at, reusing, upTo(k.height.size, memref.Known(k.rows)), !sharesBlocks, func(at place, row extent) { k.strip(b, at, row) })
		})
		k.free(buffers)
	})
}
