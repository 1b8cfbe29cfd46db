package rewrite

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// DecidedBranch returns the pattern that turns a branch into a jump if its selector is a
// constant, or if all its edges are equal.
func DecidedBranch[T interface {
	ir.Wrapper
	ir.Chooser
}](name string, jump *ir.OpDef) Pattern {
	return NewPattern(name, func(r *Rewriter, branch T) Result {
		op := struct{ *ir.Op }(branch).Op
		edges := op.Successors()
		if selector, ok := op.Operand(0).IntConstant(); ok {
			return r.TakeEdge(&edges[branch.Choice(selector)], jump)
		}
		for i := 1; i < len(edges); i++ {
			if edges[i].Target() != edges[0].Target() || !ir.SameValues(edges[i].Args(), edges[0].Args()) {
				return Decline("the selector matters")
			}
		}
		return r.TakeEdge(&edges[0], jump)
	})
}

// TakeEdge replaces a branch with a jump along one of its edges.
//
// What the other edges alone led to is erased at once, and an argument that is left
// with one constant takes it. So a branch that decides the next does not cost another
// pass over the whole function.
func (r *Rewriter) TakeEdge(edge *ir.Edge, jump *ir.OpDef) Result {
	branch := edge.Op()
	inRoot := branch.Block().Region() == r.root
	if inRoot && !r.dominanceHolds {
		r.dominance.Compute(r.root)
	}
	var deprived []*ir.Block
	if inRoot && r.dominance.IsReachable(branch.Block()) {
		deprived = appendTargets(deprived, branch.Block())
	}
	r.Before(branch)
	r.Jump(jump, edge.Target(), ir.ValuesOf(edge.Args())...)
	r.Erase(branch)
	for len(deprived) > 0 {
		b := lists.Pop(&deprived)
		switch {
		case b.Region() == nil:
		case r.hasWayIn(b):
			r.takeConstantArgs(b)
		default:
			for _, dead := range r.dominance.Dominated(b) {
				if dead.Region() != nil {
					deprived = appendTargets(deprived, dead)
					r.eraseBlock(dead)
				}
			}
		}
	}
	r.dominanceHolds = inRoot
	return Applied
}

func appendTargets(blocks []*ir.Block, from *ir.Block) []*ir.Block {
	edges := from.Successors()
	for i := range edges {
		blocks = append(blocks, edges[i].Target())
	}
	return blocks
}

// hasWayIn reports whether an edge leads to b from a block that can be reached without it.
func (r *Rewriter) hasWayIn(b *ir.Block) bool {
	for edge := range b.Predecessors() {
		if from := edge.Op().Block(); !r.dominance.IsReachable(from) || !r.dominance.Dominates(b, from) {
			return true
		}
	}
	return false
}

// takeConstantArgs stops at constants: b may yet prove unreachable, and any other value
// could then come to depend on itself.
func (r *Rewriter) takeConstantArgs(b *ir.Block) {
	for _, arg := range b.Args() {
		if only := onlyIncoming(b, arg); only != nil && only.Constant() != nil {
			r.ReplaceUses(arg, only)
		}
	}
}
