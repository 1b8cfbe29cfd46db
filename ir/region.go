package ir

import (
	"iter"
	"slices"
)

// Region is a list of blocks that an op holds. Control enters at the first.
type Region struct {
	op          *Op
	first, last *Block
	arena       *Arena // Nil in an isolated op until it is needed.
}

// NewRegion returns a region that belongs to no op, with an arena of its own.
func NewRegion() *Region { return &Region{} }

// Op returns the op that holds the region, or nil.
func (r *Region) Op() *Op { return r.op }

// Arena returns the arena that holds the region's blocks, ops and values.
func (r *Region) Arena() *Arena {
	if r.arena == nil {
		r.arena = new(Arena)
	}
	return r.arena
}

// Entry returns the first block, or nil if the region is empty.
func (r *Region) Entry() *Block { return r.first }

// Last returns the last block, or nil if the region is empty.
func (r *Region) Last() *Block { return r.last }

// HasOneBlock reports whether the region has exactly one block.
func (r *Region) HasOneBlock() bool { return r.first != nil && r.first == r.last }

// EndsWith reports whether the last op of the region's first block is of some kind. The region may be invalid.
func (r *Region) EndsWith(def *OpDef) bool {
	return r.first != nil && r.first.last != nil && r.first.last.def == def
}

// Blocks yields the blocks in order. The caller may erase the one just yielded.
func (r *Region) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b := r.first; b != nil; {
			next := b.next
			if !yield(b) {
				return
			}
			b = next
		}
	}
}

// AddBlock appends a block with arguments of the given types.
func (r *Region) AddBlock(argTypes ...Type) *Block {
	b := r.newBlock(nil)
	for _, t := range argTypes {
		b.AddArg(t)
	}
	return b
}

func (r *Region) newBlock(before *Block) *Block {
	arena := r.Arena()
	b := &arena.blocks.take(1)[0]
	b.id = arena.numBlocks
	arena.numBlocks++
	r.insert(b, before)
	return b
}

// insert puts a detached block in front of another, or at the end if that is nil.
func (r *Region) insert(b, before *Block) {
	b.region, b.next = r, before
	if before != nil {
		b.prev, before.prev = before.prev, b
	} else {
		b.prev, r.last = r.last, b
	}
	if b.prev != nil {
		b.prev.next = b
	} else {
		r.first = b
	}
}

// MoveBefore moves the block in front of another in the same [Arena].
func (b *Block) MoveBefore(other *Block) {
	b.unlink()
	other.region.insert(b, other)
}

// MoveToEnd moves the block to the end of a region in the same [Arena].
func (b *Block) MoveToEnd(r *Region) {
	b.unlink()
	r.insert(b, nil)
}

// MoveBlocksBefore empties the region into another in the same [Arena], in front of a block.
func (r *Region) MoveBlocksBefore(other *Block) {
	for r.first != nil {
		r.first.MoveBefore(other)
	}
}

// Walk visits each op in the region, then those inside it. It does not enter isolated
// ops, whose contents have other ids. The visitor may erase or move the op that it is given.
func (r *Region) Walk(visit func(*Op)) {
	for b := r.first; b != nil; b = b.next {
		for op := b.first; op != nil; {
			next := op.next
			visit(op)
			if op.extra != nil && op.block != nil && !op.Has(Isolated) {
				for _, inner := range op.extra.regions {
					inner.Walk(visit)
				}
			}
			op = next
		}
	}
}

// WalkAll visits the op and then every op inside it, in isolated ops too. The visitor must not erase or move them.
func (op *Op) WalkAll(visit func(*Op)) {
	visit(op)
	for _, r := range op.Regions() {
		for b := r.first; b != nil; b = b.next {
			for inner := b.first; inner != nil; inner = inner.next {
				inner.WalkAll(visit)
			}
		}
	}
}

// Any reports whether the op, or one at any depth inside it, passes a test. Like [Op.WalkAll], it enters isolated ops.
func (op *Op) Any(test func(*Op) bool) bool {
	if test(op) {
		return true
	}
	for _, r := range op.Regions() {
		for b := r.first; b != nil; b = b.next {
			for inner := b.first; inner != nil; inner = inner.next {
				if inner.Any(test) {
					return true
				}
			}
		}
	}
	return false
}

// UsesResultOf reports whether the op, or one inside it, has an operand that one of the others defines.
func (op *Op) UsesResultOf(others []*Op) bool {
	return op.Any(func(user *Op) bool {
		return slices.ContainsFunc(user.operands, func(use Use) bool { return slices.Contains(others, use.value.op) })
	})
}
