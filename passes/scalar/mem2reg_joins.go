package scalar

import (
	"iter"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// joinPlacer finds where the stores to a slot meet: at each structured op between a
// store and the slot, and on the iterated dominance frontier of the blocks with stores.
type joinPlacer struct {
	// The slots that join at an op or block are a linked list, the newest first.
	opHead, blockHead []int32 // By id: an index in links, or 0.
	links             []slotLink
	budget            int // Of joins.
	steps             int // How many more may be spent on frontiers.

	// These describe the last region of several blocks that held a slot.
	region    *ir.Region
	dominance ir.Dominance
	frontier  [][]*ir.Block // By block id.

	storing []*ir.Block
	marked  []*ir.Op
}

type slotLink struct{ slot, next int32 }

// Many variables stored deep inside many branches could need the product of the two in
// joins, and the frontiers of nested loops grow as the square of their depth. So a function
// has a budget for each, and the slots that are over it stay in memory.
const freeJoins, joinsPerOp, stepsPerJoin = 1 << 14, 1, 16

func (j *joinPlacer) reset(arena *ir.Arena) {
	j.budget = freeJoins + joinsPerOp*arena.NumValues()
	j.steps = stepsPerJoin * j.budget
	j.opHead = ir.Zeroed(j.opHead, arena.NumValues())
	j.blockHead = ir.Zeroed(j.blockHead, arena.NumBlocks())
	j.links, j.region = append(j.links[:0], slotLink{slot: -1}), nil
}

func (j *joinPlacer) isAtOp(op *ir.Op) bool { return *ir.At(&j.opHead, op.ID()) != 0 }

func (j *joinPlacer) atOp(op *ir.Op) iter.Seq[int32] { return j.list(j.opHead[op.ID()]) }

func (j *joinPlacer) atBlock(b *ir.Block) iter.Seq[int32] {
	return j.list(*ir.At(&j.blockHead, b.ID()))
}

func (j *joinPlacer) list(head int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for at := head; at != 0 && yield(j.links[at].slot); {
			at = j.links[at].next
		}
	}
}

// add puts slot on a list, and reports whether it was not there already.
func (j *joinPlacer) add(head *int32, slot int32) bool {
	if j.links[*head].slot == slot {
		return false
	}
	j.links = append(j.links, slotLink{slot, *head})
	*head = int32(len(j.links) - 1)
	j.budget--
	return true
}

// place records the joins of the slot that op allocates. It records none and returns
// false if a store is inside an op with no flows, or the budget is spent.
func (j *joinPlacer) place(slot int32, op *ir.Op) bool {
	home := op.Block().Region()
	if !home.HasOneBlock() && !j.analyse(home) {
		return false
	}
	j.storing, j.marked = j.storing[:0], j.marked[:0]
	for use := range op.Result().Uses() {
		if use.Op().Result() == nil && !j.climb(slot, use.Op(), home) {
			for _, marked := range j.marked {
				j.opHead[marked.ID()] = j.links[j.opHead[marked.ID()]].next
			}
			return false
		}
	}
	if !home.HasOneBlock() {
		j.placeAtFrontier(slot, op.Block())
	}
	return true
}

// climb marks the ops around a store, up to the slot's own region.
func (j *joinPlacer) climb(slot int32, op *ir.Op, home *ir.Region) bool {
	for op.Block().Region() != home {
		if op = op.Parent(); op.Def().Flows == nil || j.budget <= 0 {
			return false
		}
		if !j.add(&j.opHead[op.ID()], slot) {
			return true
		}
		j.marked = append(j.marked, op)
	}
	j.storing = append(j.storing, op.Block())
	return j.budget > 0 || home.HasOneBlock()
}

func (j *joinPlacer) placeAtFrontier(slot int32, home *ir.Block) {
	for len(j.storing) > 0 {
		block := lists.Pop(&j.storing)
		j.steps -= len(j.frontier[block.ID()])
		for _, join := range j.frontier[block.ID()] {
			// Elsewhere the slot does not exist yet.
			if join != home && j.dominance.Dominates(home, join) && j.add(&j.blockHead[join.ID()], slot) {
				j.storing = append(j.storing, join)
			}
		}
	}
}

// analyse computes the dominance frontiers of a region, by Cooper, Harvey and Kennedy's method.
// It reports whether there are steps left.
func (j *joinPlacer) analyse(r *ir.Region) bool {
	if j.region == r || j.steps < 0 {
		return j.steps >= 0
	}
	j.region = r
	j.dominance.Compute(r)
	for block := range r.Blocks() {
		frontier := ir.At(&j.frontier, block.ID())
		*frontier = (*frontier)[:0]
		j.steps--
	}
	for _, join := range j.dominance.Preorder() {
		for edge := range join.Predecessors() {
			block := edge.Op().Block()
			if !j.dominance.IsReachable(block) {
				continue
			}
			for ; block != j.dominance.Immediate(join); block = j.dominance.Immediate(block) {
				frontier := &j.frontier[block.ID()]
				if n := len(*frontier); n > 0 && (*frontier)[n-1] == join {
					break
				}
				if j.steps--; j.steps < 0 {
					return false
				}
				*frontier = append(*frontier, join)
			}
		}
	}
	return true
}
