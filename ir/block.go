package ir

import "iter"

// Block is a list of ops with arguments, which stand where other IRs have phis.
type Block struct {
	region      *Region
	prev, next  *Block
	first, last *Op
	args        []*Value
	places      []*placedArgument
	preds       *Edge
	id          uint32
	isUnread    bool // It stands for a body that an [Outline] has yet to read.
}

// ID returns a small number that no other block in the same [Arena] has.
func (b *Block) ID() int { return int(b.id) }

// Region returns the region that holds the block, or nil once the block is erased.
func (b *Block) Region() *Region { return b.region }

// Next returns the block after this one in its region, or nil.
func (b *Block) Next() *Block { return b.next }

// Prev returns the block before this one in its region, or nil.
func (b *Block) Prev() *Block { return b.prev }

// IsEntry reports whether the block is the first of its region.
func (b *Block) IsEntry() bool { return b.prev == nil }

// First returns the first op, or nil.
func (b *Block) First() *Op { return b.first }

// Last returns the last op, or nil. In a finished block it is the terminator.
func (b *Block) Last() *Op { return b.last }

// Ops yields the ops in order. The caller may erase or move the one just yielded;
// ops that it inserts next to that one are not yielded.
func (b *Block) Ops() iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		for op := b.first; op != nil; {
			next := op.next
			if !yield(op) {
				return
			}
			op = next
		}
	}
}

// Args returns the arguments. The slice is the block's own, and changes with it.
func (b *Block) Args() []*Value { return b.args }

// AddArg gives the block one more argument. The caller passes it on each edge.
func (b *Block) AddArg(t Type) *Value {
	arena := b.region.arena
	v := arena.newValue(t)
	v.block, v.index = b, uint32(len(b.args))
	b.args = arena.valueRefs.append(b.args, v)
	return v
}

// RemoveArgs removes the arguments at some rising positions, and their values from
// every edge. They must have no uses.
func (b *Block) RemoveArgs(positions ...int) {
	var r ArgRemover
	r.Remove(b, positions...)
	r.Finish()
}

// Successors returns the edges that leave the block.
func (b *Block) Successors() []Edge {
	if b.last == nil {
		return nil
	}
	return b.last.Successors()
}

// Predecessors yields the edges that lead here, the newest first. The caller may
// redirect or erase the one just yielded.
func (b *Block) Predecessors() iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for e := b.preds; e != nil; {
			next := e.next
			if !yield(e) {
				return
			}
			e = next
		}
	}
}

// HasPredecessors reports whether any edge leads here.
func (b *Block) HasPredecessors() bool { return b.preds != nil }

// OnlyPredecessor returns the edge that leads here if there is exactly one, else nil.
func (b *Block) OnlyPredecessor() *Edge {
	if b.preds == nil || b.preds.next != nil {
		return nil
	}
	return b.preds
}

// insert puts a detached op in front of another, or at the end if that is nil.
func (b *Block) insert(op, before *Op) {
	op.block, op.next = b, before
	if before != nil {
		op.prev, before.prev = before.prev, op
		if before.bindings != nil { // The new op may be about to replace that one.
			op.bindings, before.bindings = joinBindings(before.bindings, op.bindings), nil
		}
	} else {
		op.prev, b.last = b.last, op
	}
	if op.prev != nil {
		op.prev.next = op
	} else {
		b.first = op
	}
}

// SplitAfter moves the ops that follow op to a new block after op's own, and returns
// it. It takes time for each op moved, so split a block from its end backwards.
func (op *Op) SplitAfter() *Block {
	tail := op.block.region.newBlock(op.block.next)
	if op.next == nil {
		return tail
	}
	tail.first, tail.last, op.block.last = op.next, op.block.last, op
	op.next, tail.first.prev = nil, nil
	for moved := tail.first; moved != nil; moved = moved.next {
		moved.block = tail
	}
	return tail
}

// MergeBefore moves the block's ops in front of op, with args in place of its
// arguments, and erases the block.
func (b *Block) MergeBefore(op *Op, args ...*Value) {
	for i, arg := range b.args {
		arg.ReplaceUses(args[i])
	}
	for b.first != nil {
		moved := b.first
		moved.unlink()
		op.block.insert(moved, op)
	}
	b.unlink()
}

// Erase removes the block and its ops. Whatever uses its values or leads to it must go too.
func (b *Block) Erase() {
	b.release()
	b.unlink()
}

func (b *Block) release() {
	for op := b.first; op != nil; op = op.next {
		op.release()
		op.block = nil
	}
}

func (b *Block) unlink() {
	if b.prev != nil {
		b.prev.next = b.next
	} else {
		b.region.first = b.next
	}
	if b.next != nil {
		b.next.prev = b.prev
	} else {
		b.region.last = b.prev
	}
	b.region, b.prev, b.next = nil, nil, nil
}
