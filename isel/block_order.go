package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// A blockOrderer lays out the reachable blocks of a function so that each comes after
// those that dominate it, and the blocks of a loop are together.
type blockOrderer struct {
	number []int32 // By block id: the index in nodes, or zero if unreachable.
	nodes  []node  // In depth-first preorder, from 1.
	post   []int32
	stack  []int32
	order  []*ir.Block
}

type node struct {
	block    *ir.Block
	explored int32 // How many of its successors the search has taken.
	last     int32 // Its last descendant in the search.
	isHead   bool  // A descendant branches to it.
	loop     int32 // The head of the innermost loop around it, other than its own.
	outer    int32 // A union-find link to the outermost such head so far.
	size     int32 // How many blocks it takes in the layout, with those of its loop.
	next     int32 // Where in the layout the next block of its loop goes.
}

func (o *blockOrderer) layOut(body *ir.Region) []*ir.Block {
	o.search(body)
	for head := int32(len(o.nodes) - 1); head > 0; head-- {
		o.collectLoop(head)
	}
	// In reverse postorder, each block takes the next place in its loop.
	o.order = ir.Zeroed(o.order, len(o.post))
	for i := len(o.post) - 1; i >= 0; i-- {
		n := &o.nodes[o.post[i]]
		loop := &o.nodes[n.loop]
		o.order[loop.next], n.next = n.block, loop.next+1
		loop.next += n.size
	}
	return o.order
}

// isLoopHead reports whether b has an edge from itself or a descendant in the
// search. Every cycle has such a block.
func (o *blockOrderer) isLoopHead(b *ir.Block) bool { return o.nodes[o.number[b.ID()]].isHead }

// loopOf returns a number for the innermost loop around b, which is zero if there is none.
func (o *blockOrderer) loopOf(b *ir.Block) int32 {
	if n := o.number[b.ID()]; o.nodes[n].isHead {
		return n
	}
	return o.nodes[o.number[b.ID()]].loop
}

func (o *blockOrderer) reaches(b *ir.Block) bool { return o.number[b.ID()] != 0 }

func (o *blockOrderer) search(body *ir.Region) {
	o.number = ir.Zeroed(o.number, body.Arena().NumBlocks())
	o.nodes, o.post, o.stack = append(slices.Grow(o.nodes[:0], len(o.number)+1), node{}), o.post[:0], o.stack[:0]
	visit := func(b *ir.Block) {
		o.number[b.ID()] = int32(len(o.nodes))
		o.stack = append(o.stack, int32(len(o.nodes)))
		o.nodes = append(o.nodes, node{block: b, size: 1})
	}
	for visit(body.Entry()); len(o.stack) > 0; {
		top := o.stack[len(o.stack)-1]
		n := &o.nodes[top]
		edges := n.block.Successors()
		if int(n.explored) == len(edges) {
			n.last = int32(len(o.nodes) - 1)
			o.post, o.stack = append(o.post, top), o.stack[:len(o.stack)-1]
			continue
		}
		// The last successor to be searched is the first in the layout.
		n.explored++
		if to := edges[len(edges)-int(n.explored)].Target(); o.number[to.ID()] == 0 {
			visit(to)
		}
	}
}

// collectLoop claims the descendants of head that lead back to it. Inner loops have
// claimed theirs, and count as one block each.
func (o *blockOrderer) collectLoop(head int32) {
	h := &o.nodes[head]
	for o.stack = append(o.stack, head); len(o.stack) > 0; {
		n := &o.nodes[o.stack[len(o.stack)-1]]
		o.stack = o.stack[:len(o.stack)-1]
		for e := range n.block.Predecessors() {
			from := o.number[e.Op().Block().ID()]
			if from < head || from > h.last {
				continue
			}
			h.isHead = true
			if from = o.outermost(from); from != head {
				o.nodes[from].loop, o.nodes[from].outer = head, head
				h.size += o.nodes[from].size
				o.stack = append(o.stack, from)
			}
		}
	}
}

func (o *blockOrderer) outermost(n int32) int32 {
	root := n
	for o.nodes[root].outer != 0 {
		root = o.nodes[root].outer
	}
	for n != root {
		n, o.nodes[n].outer = o.nodes[n].outer, root
	}
	return root
}
