package loops

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// A naturalLoop is a loop made of branches: a header, and the blocks that it dominates and that lead back to it.
type naturalLoop struct {
	header    *ir.Block
	parent    *naturalLoop
	outermost *naturalLoop // So far, while the nest is being found. It may be out of date.
	depth     int32
}

// A loopForest is the natural loops of one region, and how they nest.
type loopForest struct {
	dominance ir.Dominance
	innermost []*naturalLoop // By block id.
	pending   []*ir.Block
}

// find takes the headers from the inside out, and steps over a whole inner loop at a time.
func (n *loopForest) find(r *ir.Region) (hasCycles bool) {
	n.dominance.Compute(r)
	n.innermost = ir.Zeroed(n.innermost, r.Arena().NumBlocks())
	var cycles []*naturalLoop
	for _, header := range slices.Backward(n.dominance.Preorder()) {
		if n.addPredecessors(header, header); len(n.pending) > 0 {
			cycles = append(cycles, n.gather(header))
		}
	}
	for _, c := range slices.Backward(cycles) {
		c.depth = c.parent.depthOrZero() + 1
	}
	return len(cycles) > 0
}

func (c *naturalLoop) depthOrZero() int32 {
	if c == nil {
		return 0
	}
	return c.depth
}

// addPredecessors notes those of a block's that a header dominates.
func (n *loopForest) addPredecessors(block, header *ir.Block) {
	for edge := range block.Predecessors() {
		if from := edge.Op().Block(); n.dominance.IsReachable(from) && n.dominance.Dominates(header, from) {
			n.pending = append(n.pending, from)
		}
	}
}

func (n *loopForest) gather(header *ir.Block) *naturalLoop {
	c := &naturalLoop{header: header}
	c.outermost, n.innermost[header.ID()] = c, c
	for len(n.pending) > 0 {
		block := lists.Pop(&n.pending)
		inner := n.innermost[block.ID()]
		if inner == nil {
			n.innermost[block.ID()] = c
			n.addPredecessors(block, header)
			continue
		}
		for inner.outermost != inner {
			inner, inner.outermost = inner.outermost, inner.outermost.outermost
		}
		if inner != c {
			inner.parent, inner.outermost = c, c
			n.addPredecessors(inner.header, header)
		}
	}
	return c
}

// entrance returns the one edge that leads into a loop, or nil if there are more, or if nothing can be put on it.
func (n *loopForest) entrance(c *naturalLoop) (only *ir.Edge) {
	if c.header.First().Has(ir.StartsBlock) {
		return nil
	}
	for edge := range c.header.Predecessors() {
		if from := edge.Op().Block(); n.dominance.IsReachable(from) && !n.dominance.Dominates(c.header, from) {
			if only != nil {
				return nil
			}
			only = edge
		}
	}
	return only
}
