package ir

// Edge is a way from a terminator to a block, with the values that become the
// block's arguments. It is also a link in that block's list of predecessors.
type Edge struct {
	target              *Block
	op                  *Op
	next                *Edge
	prev                **Edge
	index, first, count int32 // Among the op's edges; its range of the op's operands.
}

// Successors returns the op's edges. The slice is the op's own.
func (op *Op) Successors() []Edge {
	if op.extra == nil {
		return nil
	}
	return op.extra.edges
}

// AddSuccessor gives the op one more edge.
func (op *Op) AddSuccessor(target *Block, args ...*Value) {
	old := op.needExtra().edges
	edges := op.arena().edges.append(old, Edge{op: op, index: int32(len(old)), first: int32(len(op.operands))})
	if len(old) > 0 && &edges[0] != &old[0] {
		for i := range old {
			block := old[i].target
			old[i].setTarget(nil)
			edges[i].target = nil
			edges[i].setTarget(block)
		}
	}
	op.extra.edges = edges
	edges[len(old)].setTarget(target)
	edges[len(old)].AddArgs(args...)
}

// Op returns the terminator that the edge leaves from.
func (e *Edge) Op() *Op { return e.op }

// Target returns the block that the edge leads to.
func (e *Edge) Target() *Block { return e.target }

// Args returns the operands that become the target's arguments.
func (e *Edge) Args() []Use { return e.op.operands[e.first : e.first+e.count] }

// AddArgs passes more values along the edge.
func (e *Edge) AddArgs(args ...*Value) {
	e.op.insertOperands(int(e.first+e.count), args, int(e.index)+1)
	e.count += int32(len(args))
}

// Redirect makes the edge pass other values to another block.
func (e *Edge) Redirect(target *Block, args ...*Value) {
	shared := min(len(args), int(e.count))
	for i, v := range args[:shared] {
		e.Args()[i].Set(v)
	}
	e.op.removeOperands(upTo(int(e.count)-shared), int(e.first)+shared, int(e.index)+1)
	e.count = int32(shared)
	e.AddArgs(args[shared:]...)
	e.setTarget(target)
}

func (e *Edge) setTarget(b *Block) {
	if e.target != nil {
		*e.prev = e.next
		if e.next != nil {
			e.next.prev = e.prev
		}
	}
	e.target = b
	if b != nil {
		e.next, e.prev = b.preds, &b.preds
		if e.next != nil {
			e.next.prev = &e.next
		}
		b.preds = e
	}
}
