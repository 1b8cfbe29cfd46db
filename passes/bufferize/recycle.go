package bufferize

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// recycle finds each loop that makes a new buffer for a lane in every run and drops the one before, and has it
// take turns between two. It relies on the analysis, by which such a lane has its buffer to itself from the start.
func (f *function) recycle() {
	escaping := escapes(f.body, f.owns)
	r := buffers{alignment: f.settings.alignment, onAllocate: f.own}
	eachJunction(f.body, func(loop *ir.Op, junctions []junction) {
		if loop == nil || !loop.Has(ir.Loop) || len(loop.Regions()) != 1 || len(junctions) != 1 {
			return
		}
		j, body := junctions[0], loop.Regions()[0].Entry()
		var enter, again sender
		var inside receiver
		for _, s := range j.senders {
			if s.op == loop {
				enter = s
			} else {
				again = s
			}
		}
		for _, to := range j.receivers {
			if to.block != nil {
				inside = to
			}
		}
		for lane := range len(j.lanes()) {
			first, old, next := enter.uses()[lane].Value(), inside.values()[lane], again.uses()[lane].Value()
			if !f.owns(next) || !isAlloc(next) || next.Block() != body || escaping[old.ID()] || !keepsShape(first, old, next) {
				continue
			}
			r.before(loop)
			enter.add(r.AllocateLike(first, ir.ElementOf(first.Type())))
			again.add(old)
			for _, to := range j.receivers {
				if spare := to.add(first.Type()); to == inside {
					next.ReplaceUses(spare)
				}
			}
			next.Op().Erase()
		}
	})
}

// keepsShape reports whether the allocation for the next run has the sizes that a lane starts with, or has now.
func keepsShape(first, old, next *ir.Value) bool {
	sizes, _ := next.Type().(ir.Shaped).Sizes()
	for i := range sizes {
		size := memref.KnownSize(next, int64(i))
		if size == memref.KnownSize(first, int64(i)) {
			continue
		}
		if size.Value == nil {
			return false
		}
		dim, ok := ir.DefinedBy[memref.DimOp](size.Value)
		if !ok || dim.Source() != old && dim.Source() != first || memref.ExtentOf(dim.Index()).Static != int64(i) {
			return false
		}
	}
	return true
}
