package vectorize

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A window is some loads from neighbouring places in a row, as a stencil has. If a register is as long as a
// line of the cache, nearly all of them would straddle two. So the row is loaded once, and shifted.
type window struct {
	low, high int64 // The least and the greatest offset from the first load.
	loads     int
	first     *access
}

const (
	lineBytes = 64
	// leastNeighbours is how many loads pay for the shifts.
	leastNeighbours = 3
)

func (p *plan) findWindows() {
	isPlain := func(a *access) bool {
		return a.way == spaced && a.stride == 1 && !a.isMasked && !a.IsStore() && a.size() >= 4
	}
	for i := range p.accesses {
		first := &p.accesses[i]
		if p.machine.VectorBytes < lineBytes || !isPlain(first) || first.window != nil {
			continue
		}
		w := &window{first: first}
		for j := i; j < len(p.accesses); j++ {
			a := &p.accesses[j]
			if a.IsStore() && memref.MayAlias(a.Array(), first.Array()) {
				break
			}
			offset, ok := p.lead(hazard{first, a})
			if ok && isPlain(a) && a.window == nil && a.Block() == first.Block() && max(w.high, offset)-min(w.low, offset) < lineBytes/a.size() {
				a.window, a.offset = w, offset
				w.low, w.high, w.loads = min(w.low, offset), max(w.high, offset), w.loads+1
			}
		}
	}
}

// isShifted reports whether a load comes from its window, in a loop without a mask.
func (a *access) isShifted(lanes int64) bool {
	return a.window != nil && a.window.loads >= leastNeighbours && lanes*a.size() >= lineBytes
}

// fromWindow takes the lanes from a vector that starts where the window does, and one more register that ends with it.
func (e *emitter) fromWindow(a *access) *ir.Value {
	w, t, extra := a.window, a.Element().Type(), lineBytes/a.size()
	lastStart := w.high - w.low + e.lanes - extra
	if a == w.first {
		array, indices := e.placeIn(a, 0)
		e.windows[w] = [2]*ir.Value{
			vector.Load(&e.b, ir.VectorOf(t, e.lanes), array, e.moved(indices, w.low)...),
			vector.Load(&e.b, ir.VectorOf(t, extra), array, e.moved(indices, w.low+lastStart)...),
		}
	}
	return shuffle(&e.b, e.windows[w][0], e.windows[w][1], e.lanes, func(lane int64) int64 {
		at := a.offset - w.low + lane
		if at >= e.lanes || a.offset == w.high && at >= lastStart {
			return e.lanes + at - lastStart
		}
		return at
	})
}
