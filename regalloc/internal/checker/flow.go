package checker

import (
	"errors"
	"fmt"

	"github.com/ksc/ksc/asm"
)

// A step is a block of the allocated code. Steps are in the order of the original,
// with the block that holds the code of an edge after the one that the edge leaves.
type step struct {
	block    asm.Block
	arrivals []arrival
	// near is a short stretch that holds the step, and far a union of many in a row, by
	// which a search climbs in logarithmic time. Depth counts the near ones back to the entry.
	near, far stretch
	depth     int32
	// After a call that may throw, the next steps find in fresh what it or the unwinder has left.
	endsAtCall bool
	fresh      asm.RegSet
}

// An arrival is an edge into a step.
type arrival struct {
	from int32
	args []asm.Reg
}

// A stretch is the steps after gate, up to last. Every edge into one of them comes
// from another of them or from gate.
type stretch struct{ gate, last int32 }

// traceFlow makes the steps, and requires each edge to lead where the original does.
func (c *checker) traceFlow() error {
	before, after := c.original, &c.allocated.Func
	if len(after.Blocks) < len(before.Blocks) || len(after.Layout) == 0 || after.Layout[0] != before.Layout[0] {
		return errors.New("the function starts elsewhere")
	}
	unclaimed, stepOf := make([]bool, len(after.Blocks)), make([]int32, len(after.Blocks))
	for _, b := range after.Layout {
		unclaimed[b] = true
	}
	add := func(b asm.Block) bool {
		placed := unclaimed[b]
		unclaimed[b], stepOf[b] = false, int32(len(c.steps))
		c.steps = append(c.steps, step{block: b})
		return placed
	}
	c.paramStep, c.paramAt = make([]int32, len(before.Values)), make([]int32, len(before.Values))
	for _, b := range before.Layout {
		if !add(b) || len(after.Succs(b)) != len(before.Succs(b)) {
			return fmt.Errorf("block %d is missing, or has other edges", b)
		}
		for i, r := range before.Params(b) {
			c.paramStep[r-asm.FirstVirtual], c.paramAt[r-asm.FirstVirtual] = stepOf[b], int32(i)
		}
		for _, e := range after.Succs(b) {
			if int(e.To) >= len(before.Blocks) && (!add(e.To) || len(after.Succs(e.To)) != 1) {
				return fmt.Errorf("block %d is not the code of one edge", e.To)
			}
		}
	}
	link := func(from, to asm.Block, args []asm.Reg) {
		s := &c.steps[stepOf[to]]
		s.arrivals = append(s.arrivals, arrival{stepOf[from], args})
	}
	for _, b := range before.Layout {
		for i, e := range before.Succs(b) {
			from, to := b, after.Succs(b)[i].To
			if int(to) >= len(before.Blocks) {
				link(from, to, nil)
				from, to = to, after.Succs(to)[0].To
			}
			if to != e.To {
				return fmt.Errorf("edge %d of block %d leads to block %d", i, b, to)
			}
			link(from, to, before.Args(e))
		}
	}
	c.findStretches()
	return nil
}

// findStretches widens the span of each step's arrivals until it holds those of all
// the steps inside it: first of the later ones, then of the earlier.
func (c *checker) findStretches() {
	var open []int32
	absorb := func(s *stretch, inside func(other int32) bool) {
		for len(open) > 0 && inside(open[len(open)-1]) {
			other := c.steps[open[len(open)-1]].near
			s.gate, s.last, open = min(s.gate, other.gate), max(s.last, other.last), open[:len(open)-1]
		}
	}
	for i := int32(len(c.steps)) - 1; i > 0; i-- {
		s := stretch{i - 1, i}
		for _, a := range c.steps[i].arrivals {
			s.gate, s.last = min(s.gate, a.from), max(s.last, a.from)
		}
		absorb(&s, func(other int32) bool { return other <= s.last })
		c.steps[i].near, open = s, append(open, i)
	}
	open = open[:0]
	for i := int32(1); i < int32(len(c.steps)); i++ {
		s := &c.steps[i]
		absorb(&s.near, func(other int32) bool { return other > s.near.gate })
		open = append(open, i)

		// These are Myers's skew-binary jump pointers.
		parent := &c.steps[s.near.gate]
		above := &c.steps[parent.far.gate]
		if s.depth, s.far = parent.depth+1, s.near; parent.depth-above.depth == above.depth-c.steps[above.far.gate].depth {
			s.far = stretch{above.far.gate, max(s.near.last, parent.far.last, above.far.last)}
		}
	}
}

// climb returns the gate of the widest stretch around a step that is within limits,
// or the step itself if there is none.
func (c *checker) climb(at int32, limits stretch) int32 {
	within := func(s stretch) bool { return s.gate >= limits.gate && s.last <= limits.last }
	for at > 0 {
		switch s := &c.steps[at]; {
		case within(s.far):
			at = s.far.gate
		case within(s.near):
			at = s.near.gate
		default:
			return at
		}
	}
	return at
}
