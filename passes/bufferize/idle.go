package bufferize

import "github.com/ksc/ksc/ir"

// laneGroup is a set of lanes that pass values to one another, and what is known of those that enter it.
type laneGroup[T comparable] struct {
	parent  *laneGroup[T]
	entrant T
	isMixed bool // Whether different values enter.
}

func (c *laneGroup[T]) root() *laneGroup[T] {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// enter records a value that does not come from a lane. The zero T stands for none.
func (c *laneGroup[T]) enter(entrant T) {
	var none T
	switch c = c.root(); {
	case c.entrant == none:
		c.entrant = entrant
	case entrant != none && entrant != c.entrant:
		c.isMixed = true
	}
}

func (c *laneGroup[T]) join(other *laneGroup[T]) {
	if c, other = c.root(), other.root(); c != other {
		other.parent, c.isMixed = c, c.isMixed || other.isMixed
		c.enter(other.entrant)
	}
}

// only returns the one value that the lanes ever hold, or the zero T.
func (c *laneGroup[T]) only() (entrant T) {
	if c = c.root(); !c.isMixed {
		entrant = c.entrant
	}
	return entrant
}

// removeIdleLanes replaces each lane that always holds one value with that value, if accepts does.
func removeIdleLanes(body *ir.Region, accepts func(*ir.Value) bool) {
	eachJunction(body, func(holder *ir.Op, junctions []junction) {
		circuits := laneGroupsOf(junctions, accepts)
		if len(circuits) == 0 {
			return
		}
		for _, j := range junctions {
			var idle []int
			for lane, v := range j.lanes() {
				if circuits[v] == nil {
					continue
				}
				only := circuits[v].only()
				if only == nil {
					only = onlySent(j, lane)
				}
				if only == nil || only == v || holder != nil && isWithin(only.Block(), holder) {
					continue
				}
				idle = append(idle, lane)
				for _, r := range j.receivers {
					r.values()[lane].ReplaceUses(only)
				}
			}
			if idle != nil {
				j.remove(idle)
			}
		}
	})
}

// laneGroupsOf returns the group of each receiver that accepts does.
func laneGroupsOf(junctions []junction, accepts func(*ir.Value) bool) map[*ir.Value]*laneGroup[*ir.Value] {
	circuits := map[*ir.Value]*laneGroup[*ir.Value]{}
	for _, j := range junctions {
		for lane, v := range j.lanes() {
			if accepts(v) {
				c := new(laneGroup[*ir.Value])
				for _, r := range j.receivers {
					circuits[r.values()[lane]] = c
				}
			}
		}
	}
	for _, j := range junctions {
		for lane, v := range j.lanes() {
			if circuits[v] == nil {
				continue
			}
			for _, s := range j.senders {
				if sent := s.uses()[lane].Value(); circuits[sent] != nil {
					circuits[v].join(circuits[sent])
				} else {
					circuits[v].enter(sent)
				}
			}
		}
	}
	return circuits
}

// onlySent returns the value that every sender passes in a lane, or nil.
func onlySent(j junction, lane int) (only *ir.Value) {
	for _, s := range j.senders {
		if sent := s.uses()[lane].Value(); only == nil {
			only = sent
		} else if sent != only {
			return nil
		}
	}
	return only
}

// isWithin reports whether a block is in a region of op, at any depth.
func isWithin(block *ir.Block, op *ir.Op) bool {
	return block != op.Block() && block.Region().Op().IsWithin(op)
}
