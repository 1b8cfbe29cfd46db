package ir

import (
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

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

// CanPass reports whether the edge could be given some operands of a later op. It cannot pass the result of its own terminator.
func (e *Edge) CanPass(args []Use) bool {
	return e.op.Result() == nil || !slices.ContainsFunc(args, func(arg Use) bool { return arg.value.op == e.op })
}

// AddArgs passes more values along the edge.
func (e *Edge) AddArgs(args ...*Value) {
	e.op.insertOperands(int(e.first+e.count), args, int(e.index)+1)
	e.count += int32(len(args))
}

// AddSuccessorArgs passes more values along each edge, in time that is linear in their number.
func (op *Op) AddSuccessorArgs(more func(e *Edge, args []*Value) []*Value) {
	edges, own := op.Successors(), len(op.OwnOperands())
	var buffer [8]*Value
	args := buffer[:0]
	for i := range edges {
		e, first := &edges[i], len(args)
		for _, use := range e.Args() {
			args = append(args, use.value)
		}
		args = more(e, args)
		e.first, e.count = int32(own+first), int32(len(args)-first)
	}
	if len(args) == len(op.operands)-own {
		return
	}
	op.TruncateOperands(own)
	op.insertOperands(own, args, len(edges))
}

// HasManySuccessors reports whether the op has very many edges, as a large switch does. Adding or removing an argument
// of one edge moves the operands of all the later ones, so to do that for each in turn would take quadratic time.
func (op *Op) HasManySuccessors() bool { return len(op.Successors()) > 32 }

// ArgRemover is [Block.RemoveArgs] for many blocks. Until Finish, the edges of an op that [Op.HasManySuccessors]
// have nil for the arguments that have gone. The zero ArgRemover is ready to use.
type ArgRemover struct{ unfinished map[*Op]bool }

// Remove removes some arguments of a block that it has not been given before.
func (r *ArgRemover) Remove(b *Block, positions ...int) {
	if len(positions) == 0 {
		return
	}
	for e := b.preds; e != nil; e = e.next {
		if !e.op.HasManySuccessors() {
			e.op.removeOperands(positions, int(e.first), int(e.index)+1)
			e.count -= int32(len(positions))
			continue
		}
		for _, i := range positions {
			e.Args()[i].Set(nil)
		}
		if r.unfinished == nil {
			r.unfinished = map[*Op]bool{}
		}
		r.unfinished[e.op] = true
	}
	b.args = removeValues(b.args, positions, 0)
}

// Finish closes the gaps.
func (r *ArgRemover) Finish() {
	for op := range r.unfinished {
		edges := op.Successors()
		kept := edges[0].first
		for i := range edges {
			args := edges[i].Args()
			edges[i].first = kept
			for j := range args {
				if args[j].value == nil {
					continue
				}
				if to := &op.operands[kept]; to != &args[j] {
					args[j].moveTo(to)
				}
				kept++
			}
			edges[i].count = kept - edges[i].first
		}
		op.operands = op.operands[:kept]
	}
	r.unfinished = nil
}

// Redirect makes the edge pass other values to another block.
func (e *Edge) Redirect(target *Block, args ...*Value) {
	shared := min(len(args), int(e.count))
	for i, v := range args[:shared] {
		e.Args()[i].Set(v)
	}
	e.op.removeOperands(lists.Range(0, int(e.count)-shared), int(e.first)+shared, int(e.index)+1)
	e.count = int32(shared)
	e.AddArgs(args[shared:]...)
	e.setTarget(target)
}

// Split puts a new block on the edge, just in front of its target, and returns the op that ends that block.
// That op is of the kind jump, which must have the [Jump] trait, and passes what the edge did.
func (e *Edge) Split(jump *OpDef) *Op {
	b := Builder{Loc: e.op.loc, block: e.target.region.newBlock(e.target)}
	op := b.Jump(jump, e.target, ValuesOf(e.Args())...)
	e.Redirect(b.block)
	return op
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
