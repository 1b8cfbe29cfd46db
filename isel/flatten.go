package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// flatten turns the smallest choices into selects, and reports whether there were any.
// It goes backwards, so an inner choice is made simple before the one around it is judged.
func flatten(order []*ir.Block) (changed bool) {
	for _, b := range slices.Backward(order) {
		if b.Region() != nil && b.Last().Def() == llvm.CondBrDef && convertChoice(b) {
			changed = true
		}
	}
	return changed
}

// An arm is one side of a choice: a block of its own, if any, and the edge to the join.
type arm struct {
	block *ir.Block
	edge  *ir.Edge
	cost  int
}

const (
	// maxSpeculated is how many ops, the selects included, are cheaper than a branch that may be mispredicted.
	maxSpeculated = 5
	// maxMoved is how many ops a block may have, constants too, and be merged with another. That keeps the work linear.
	maxMoved = 16
)

func isShort(b *ir.Block) bool {
	op := b.First()
	for n := 0; op != nil && n < maxMoved; n++ {
		op = op.Next()
	}
	return op == nil
}

func isInteger(v *ir.Value) bool { return I1 <= kindOf(v.Type()) && kindOf(v.Type()) <= I64 }

// armOf passes through the block that e leads to, if all of that may run on the other path too.
func armOf(e *ir.Edge) arm {
	b, direct := e.Target(), arm{edge: e}
	if len(b.Args()) > 0 || b.OnlyPredecessor() == nil || b.Last().Def() != llvm.BrDef {
		return direct
	}
	through := arm{block: b, edge: &b.Last().Successors()[0]}
	for op := b.First(); op != b.Last(); op = op.Next() {
		if op.Result() == nil || !op.CanSpeculate() || op.IsCostly() || !isInteger(op.Result()) {
			return direct
		}
		if op.Def() != llvm.ConstantDef {
			through.cost++
		}
	}
	if !isShort(b) {
		return direct
	}
	return through
}

// leadsToDispatch reports whether b goes straight round a loop to a switch, as a case of an interpreter does. A select there
// would only put off the guess until the jump, and make all that follows wait for its condition.
func leadsToDispatch(b *ir.Block) bool {
	const mostJumps = 4
	for range mostJumps {
		if b.Last().Def() != llvm.BrDef {
			break
		}
		b = b.Last().Successors()[0].Target()
	}
	return b.Last().Def() == llvm.SwitchDef && len(b.Args()) > 0
}

// convertChoice runs both arms of the branch that ends b, and selects between what they pass on.
func convertChoice(b *ir.Block) bool {
	branch := b.Last()
	yes, no := armOf(&branch.Successors()[0]), armOf(&branch.Successors()[1])
	join, cost := yes.edge.Target(), yes.cost+no.cost
	if join != no.edge.Target() {
		return false
	}
	for i, arg := range yes.edge.Args() {
		if arg.Value() != no.edge.Args()[i].Value() {
			if cost++; !isInteger(arg.Value()) {
				return false
			}
		}
	}
	if cost > maxSpeculated || leadsToDispatch(join) {
		return false
	}

	for _, a := range [...]arm{yes, no} {
		for a.block != nil && a.block.First() != a.block.Last() {
			a.block.First().SetLoc(branch.Loc()) // It now runs whether or not its own line is reached.
			a.block.First().MoveBefore(branch)
		}
	}
	builder, args := &ir.Builder{Loc: branch.Loc()}, ir.ValuesOf(yes.edge.Args())
	builder.Before(branch)
	for i, other := range no.edge.Args() {
		if args[i] != other.Value() {
			args[i] = llvm.Select(builder, branch.Operand(0), args[i], other.Value())
		}
	}
	builder.AtEnd(b)
	jump := llvm.Br(builder, join, args...).Op
	branch.Erase()
	for _, a := range [...]arm{yes, no} {
		if a.block != nil {
			join.ForgetBindingsOf(a.block.Last())
			a.block.Erase()
		}
	}
	if join.OnlyPredecessor() != nil && isShort(join) {
		anchor := llvm.Unreachable(builder).Op
		join.MergeBefore(anchor, args...)
		jump.Erase()
		anchor.Erase()
	}
	return true
}
