package bufferize

import "github.com/ksc/ksc/ir"

// position is the place of an op in an [order].
type position = int32

// order numbers the ops of a body so that each comes after those that dominate it, and the
// ops inside it come straight after it.
type order struct {
	ops    []*ir.Op   // By position.
	starts []position // By op id.
	ends   []position // By op id: the position of the last op inside, or its own.
}

// orderOf first erases the blocks that cannot be reached, which have no place in such an order.
func orderOf(body *ir.Region) *order {
	eraseUnreachable(body)
	count := body.Arena().NumValues()
	o := &order{starts: make([]position, count), ends: make([]position, count)}
	o.number(body)
	return o
}

func (o *order) number(r *ir.Region) {
	r.WalkReachable(func(block *ir.Block) {
		for op := range block.Ops() {
			o.starts[op.ID()], o.ops = position(len(o.ops)), append(o.ops, op)
			for _, inner := range regionsOf(op) {
				o.number(inner)
			}
			o.ends[op.ID()] = position(len(o.ops) - 1)
		}
	})
}

func (o *order) start(op *ir.Op) position { return o.starts[op.ID()] }
func (o *order) end(op *ir.Op) position   { return o.ends[op.ID()] }

// opIn returns the op directly in a region that is at a position, or holds the one that is.
func (o *order) opIn(r *ir.Region, at position) *ir.Op {
	op := o.ops[at]
	for op.Block().Region() != r {
		op = op.Parent()
	}
	return op
}

// regionsOf returns the regions of an op that belong to the same body as it does.
func regionsOf(op *ir.Op) []*ir.Region {
	if op.Has(ir.Isolated) {
		return nil
	}
	return op.Regions()
}

func eraseUnreachable(r *ir.Region) {
	var reached map[*ir.Block]bool
	if r.Entry() != r.Last() {
		reached = map[*ir.Block]bool{}
		r.WalkReachable(func(block *ir.Block) { reached[block] = true })
	}
	for block := range r.Blocks() {
		if reached != nil && !reached[block] {
			block.Erase()
			continue
		}
		for op := range block.Ops() {
			for _, inner := range regionsOf(op) {
				eraseUnreachable(inner)
			}
		}
	}
}

// anchorOf returns the op in front of which new ops may be put on behalf of op. That is op itself,
// unless it is in a region that can hold nothing else.
func anchorOf(op *ir.Op) *ir.Op {
	if holder := op.Parent(); holder.Has(ir.WrapsOp) || holder.Has(ir.Terminator|ir.NoTerminator) {
		return holder
	}
	return op
}
