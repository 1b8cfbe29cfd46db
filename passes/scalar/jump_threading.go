package scalar

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// ThreadJumps does away with a block that only branches on what it is passed, as the end of
// "a and b" does. Each predecessor takes the branch itself, or if it knows the outcome, goes straight on.
var ThreadJumps = passes.BodyPass("thread-jumps", "branch on a condition where it is computed", func(_ *struct{}, body *ir.Region) {
	// Backwards, so that a block in a chain is given the targets of those after it.
	for block := body.Last(); !block.IsEntry(); {
		previous := block.Prev()
		if isThreadable(block) {
			thread(block)
		}
		block = previous
	}
})

// IsTwoWay reports whether a terminator chooses between two blocks by an i1.
func IsTwoWay(op *ir.Op) bool {
	if len(op.Successors()) != 2 || len(op.OwnOperands()) != 1 || op.Operand(0).Type() != ir.I1 {
		return false
	}
	_, chooses := op.Typed().(ir.Chooser)
	return chooses
}

// These bound the work for one block. In a chain, the edges that one hands on may come to the next.
const mostJunctionOperands, mostJunctionEdges = 16, 32

// isThreadable reports whether a block is only a branch on one of its arguments, which nothing else uses.
func isThreadable(block *ir.Block) bool {
	branch := block.First()
	if len(block.Args()) == 0 || len(branch.Operands()) > mostJunctionOperands || !IsTwoWay(branch) || !slices.Contains(block.Args(), branch.Operand(0)) {
		return false
	}
	edges := 0
	for range block.Predecessors() {
		if edges++; edges > mostJunctionEdges {
			return false
		}
	}
	for _, arg := range block.Args() {
		for use := range arg.Uses() {
			if use.Op() != branch {
				return false
			}
		}
	}
	return branch.Successors()[0].Target() != block && branch.Successors()[1].Target() != block
}

// thread takes the predecessors of such a block past it.
func thread(block *ir.Block) {
	branch := block.First()
	for binding := range branch.Bindings() { // Control may no longer pass them, so those variables are unknown.
		for i := range branch.Successors() {
			branch.Successors()[i].Target().First().Bind(binding.Variable, binding.Loc, nil)
		}
	}
	for _, edge := range slices.Collect(block.Predecessors()) {
		from, passed := edge.Op(), ir.ValuesOf(edge.Args())
		inPlace := func(uses []ir.Use) []*ir.Value {
			values := ir.ValuesOf(uses)
			for i, v := range values {
				if v.Op() == nil && v.Block() == block {
					values[i] = passed[v.Index()]
				}
			}
			return values
		}
		condition := inPlace(branch.OwnOperands())[0]
		if outcome, isKnown := outcomeOn(edge, condition); isKnown && !from.HasManySuccessors() && edge.CanPass(branch.Operands()) {
			onward := &branch.Successors()[branch.Typed().(ir.Chooser).Choice(outcome)]
			edge.Redirect(onward.Target(), inPlace(onward.Args())...)
		} else if from.Has(ir.Jump) && from.Def().Dialect() == branch.Def().Dialect() {
			b := ir.BuilderBefore(from)
			b.Loc = branch.Loc()
			twin := b.Create(branch.Def(), nil, condition)
			twin.CopyAttrsFrom(branch)
			for _, onward := range []*ir.Edge{&branch.Successors()[0], &branch.Successors()[1]} {
				twin.AddSuccessor(onward.Target(), inPlace(onward.Args())...)
			}
			from.Erase()
		}
	}
	if !block.HasPredecessors() {
		block.Erase()
	}
}

// outcomeOn returns what an i1 must be when an edge is taken.
func outcomeOn(edge *ir.Edge, condition *ir.Value) (ir.Int, bool) {
	from := edge.Op()
	if n, ok := condition.IntConstant(); ok || !IsTwoWay(from) || from.Operand(0) != condition {
		return n, ok
	}
	truth, chooser := ir.IntOf(1, 1), from.Typed().(ir.Chooser)
	if &from.Successors()[chooser.Choice(truth)] == edge {
		return truth, true
	}
	return truth.Not(), &from.Successors()[chooser.Choice(truth.Not())] == edge
}
