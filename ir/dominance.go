package ir

import (
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// Dominance is the dominator tree of the reachable blocks of one region. The zero
// Dominance is ready to use, and keeps its memory from one region to the next.
type Dominance struct {
	nodes    []domNode // In depth-first order of the control-flow graph.
	number   []int32   // By block id; stale unless that node has the block.
	preorder []*Block
	path     []int32 // A function may have a million blocks in a row, so nothing here recurs.
}

type domNode struct {
	block *Block
	idom  int32
	// The subtree is preorder[first : first+size].
	first, size int32

	// The working state of Lengauer and Tarjan's algorithm. -1 means none.
	parent, explored, semi, ancestor, best, bucket, nextInBucket int32
}

// Compute makes d describe a region that has at least one block. It takes O(e log n) time.
func (d *Dominance) Compute(r *Region) {
	if d.nodes = d.nodes[:0]; r.op != nil && r.op.Has(Isolated) { // It has most of its arena's blocks.
		d.nodes = slices.Grow(d.nodes, r.arena.NumBlocks())
	}
	At(&d.number, r.arena.NumBlocks())
	d.discover(r.first)
	d.findImmediateDominators()
	d.layOutTree()
}

func (d *Dominance) discover(entry *Block) {
	add := func(b *Block, parent int32) int32 {
		n := int32(len(d.nodes))
		d.number[b.id] = n
		*At(&d.nodes, int(n)) = domNode{block: b, size: 1, parent: parent, semi: n, ancestor: -1, best: n, bucket: -1}
		return n
	}
	for n := add(entry, -1); n >= 0; {
		node := &d.nodes[n]
		edges := node.block.Successors()
		if int(node.explored) == len(edges) {
			n = node.parent
			continue
		}
		node.explored++
		if target := edges[node.explored-1].target; !d.IsReachable(target) {
			n = add(target, n)
		}
	}
}

func (d *Dominance) findImmediateDominators() {
	nodes := d.nodes
	for w := int32(len(nodes)) - 1; w > 0; w-- {
		node := &nodes[w]
		for e := node.block.preds; e != nil; e = e.next {
			if d.IsReachable(e.op.block) {
				node.semi = min(node.semi, nodes[d.leastSemi(d.number[e.op.block.id])].semi)
			}
		}
		node.nextInBucket, nodes[node.semi].bucket = nodes[node.semi].bucket, w
		node.ancestor = node.parent
		for v := nodes[node.parent].bucket; v >= 0; v = nodes[v].nextInBucket {
			nodes[v].idom = node.parent
			if u := d.leastSemi(v); nodes[u].semi < nodes[v].semi {
				nodes[v].idom = u // It has u's dominator, which is not known yet.
			}
		}
		nodes[node.parent].bucket = -1
	}
	for w := 1; w < len(nodes); w++ {
		if node := &nodes[w]; node.idom != node.semi {
			node.idom = nodes[node.idom].idom
		}
	}
}

// leastSemi returns the node with the least semidominator on the linked path up from
// v, and shortens that path.
func (d *Dominance) leastSemi(v int32) int32 {
	nodes := d.nodes
	for u := v; nodes[u].ancestor >= 0 && nodes[nodes[u].ancestor].ancestor >= 0; u = nodes[u].ancestor {
		d.path = append(d.path, u)
	}
	for len(d.path) > 0 {
		node := &nodes[lists.Pop(&d.path)]
		above := &nodes[node.ancestor]
		if nodes[above.best].semi < nodes[node.best].semi {
			node.best = above.best
		}
		node.ancestor = above.ancestor
	}
	return nodes[v].best
}

// layOutTree relies on a node's dominator having a lower number than the node.
func (d *Dominance) layOutTree() {
	nodes := d.nodes
	for w := len(nodes) - 1; w > 0; w-- {
		nodes[nodes[w].idom].size += nodes[w].size
	}
	d.preorder = Zeroed(d.preorder, len(nodes))
	for w := range nodes {
		node := &nodes[w]
		if w > 0 {
			above := &nodes[node.idom]
			node.first = above.bucket
			above.bucket += node.size
		}
		node.bucket = node.first + 1 // Where its next child goes.
		d.preorder[node.first] = node.block
	}
}

// IsReachable reports whether a path leads from the region's entry to b.
func (d *Dominance) IsReachable(b *Block) bool {
	if b.ID() >= len(d.number) {
		return false
	}
	n := d.number[b.id]
	return int(n) < len(d.nodes) && d.nodes[n].block == b
}

// Preorder returns the reachable blocks, each followed by those that it dominates.
func (d *Dominance) Preorder() []*Block { return d.preorder }

// Dominated returns a reachable block, followed by those that it dominates.
func (d *Dominance) Dominated(b *Block) []*Block {
	node := &d.nodes[d.number[b.id]]
	return d.preorder[node.first : node.first+node.size]
}

// Immediate returns the nearest other block that dominates a reachable one, or nil for the entry.
func (d *Dominance) Immediate(b *Block) *Block {
	if b.IsEntry() {
		return nil
	}
	return d.nodes[d.nodes[d.number[b.id]].idom].block
}

// Dominates reports whether every path to b passes through a. Both must be reachable.
func (d *Dominance) Dominates(a, b *Block) bool {
	above, below := &d.nodes[d.number[a.id]], &d.nodes[d.number[b.id]]
	return above.first <= below.first && below.first < above.first+above.size
}

// WalkDominators visits the reachable blocks of a region down its dominator tree.
// When enter is given a block, those that have been entered and not left are exactly
// its dominators; leave is given what enter returned.
func WalkDominators[T any](r *Region, enter func(*Block) T, leave func(T)) {
	if r.first == nil {
		return
	}
	if len(r.first.Successors()) == 0 {
		leave(enter(r.first))
		return
	}
	d := r.arena.borrowDominance()
	defer r.arena.returnDominance(d)
	d.Compute(r)
	type entered struct {
		state T
		end   int // Of its subtree, in the preorder.
	}
	var buffer [16]entered
	path := buffer[:0]
	for position, b := range d.preorder {
		path = append(path, entered{enter(b), position + len(d.Dominated(b))})
		for n := len(path); n > 0 && path[n-1].end == position+1; n-- {
			leave(path[n-1].state)
			path = path[:n-1]
		}
	}
}

// WalkReachable visits the blocks of the region that control can reach, each after those that dominate it.
func (r *Region) WalkReachable(visit func(*Block)) {
	WalkDominators(r, func(b *Block) struct{} {
		visit(b)
		return struct{}{}
	}, func(struct{}) {})
}

// borrowDominance lets walks, which may nest, share their memory.
func (a *Arena) borrowDominance() *Dominance {
	if len(a.dominances) == 0 {
		return new(Dominance)
	}
	d := lists.Pop(&a.dominances)
	return d
}

func (a *Arena) returnDominance(d *Dominance) { a.dominances = append(a.dominances, d) }
