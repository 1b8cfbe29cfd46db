package contract

import "github.com/ksc/ksc/ir"

// Where a window slides down an image, the rows of a tile read the same rows of the image at different steps of the outermost
// reduction. So each row of the tile starts some steps after the one above, and a row of the image is loaded once for all.

// lagOf returns how many steps that is, or zero if the rows have nothing to share in this way.
func (p *planner) lagOf(down *loop) (steps int64) {
	window, images := p.reductions[0], p.formula.reads()&p.columns.moves()&^(1<<result)
	if window.isDynamic() || down == p.columns || images&^down.moves() != 0 {
		return 0
	}
	for i, a := range p.arrays {
		for _, s := range a.subscripts {
			row, step := s.factors[down.id], s.factors[window.id]
			if !images.has(i) || row == 0 && step == 0 {
				continue
			}
			if step == 0 || row%step != 0 || row/step <= 0 || row/step >= window.size.Static || steps != 0 && steps != row/step {
				return 0
			}
			steps = row / step
		}
	}
	return steps
}

// slide runs the reductions of a tile whose rows are evenly spaced.
func (t *tile) slide(sums []*ir.Value) {
	window, rows, vectors := t.reductions[0], int64(len(t.rows)), t.panel.vectors
	for step := range (rows-1)*t.lag + window.size.Static {
		first, end := max(step-window.size.Static+t.lag, 0)/t.lag, min(step/t.lag+1, rows)
		busy := *t
		busy.rows, busy.movingDown = nil, (t.movingDown|window.moves())&^t.columns.moves()|1<<result
		for row := first; row < end; row++ {
			busy.rows = append(busy.rows, t.shifted(t.rows[row], window, step-row*t.lag))
		}
		theirs := sums[first*vectors : end*vectors : end*vectors]
		copy(theirs, t.walk(t.reductions[1:], make(place, len(t.arrays)), theirs, func(gone place, sums []*ir.Value) []*ir.Value {
			return busy.apply(t.formula, sums, gone, zero)
		}))
	}
}
