package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// flatten removes the branches that cost more than they save, and reports whether there were any.
// It goes backwards, so an inner choice is made simple before the one around it is judged.
func (s *Selector) flatten(order []*ir.Block) (changed bool) {
	for _, b := range slices.Backward(order) {
		if b.Region() != nil && b.Last().Def() == llvm.CondBrDef && (s.thread(b) || convertChoice(b)) {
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
	if b.Last().Def() != llvm.BrDef || b.OnlyPredecessor() == nil || len(b.Args()) > 0 || !isShort(b) {
		return direct
	}
	through := arm{block: b, edge: &b.Last().Successors()[0]}
	for op := b.First(); op != b.Last(); op = op.Next() {
		if op.Result() == nil || !isInteger(op.Result()) || !op.CanSpeculate() || op.IsCostly() {
			return direct
		}
		if op.Def() != llvm.ConstantDef {
			through.cost++
		}
	}
	return through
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
	if cost > maxSpeculated {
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

// thread removes a block that only branches on its own parameter, as after a && b.
// Each way into it branches for itself, on a comparison that then needs no register.
func (s *Selector) thread(b *ir.Block) bool {
	branch := b.Last()
	condition := branch.Operand(0)
	if b.First() != branch || condition.Op() != nil || condition.Block() != b || b.IsEntry() || s.orderer.isLoopHead(b) || len(branch.Operands()) > maxMoved {
		return false
	}
	for _, param := range b.Args() {
		for use := range param.Uses() {
			if use.Op() != branch {
				return false
			}
		}
	}
	for e := range b.Predecessors() {
		if _, isConstant := e.Args()[condition.Index()].Value().IntConstant(); e.Op().IsWide() || !isConstant && e.Op().Def() != llvm.BrDef {
			return false
		}
	}

	exits := branch.Successors()
	for e := range b.Predecessors() {
		var args [2][]*ir.Value
		for i := range args {
			args[i] = ir.ValuesOf(exits[i].Args())
			for j, v := range args[i] {
				if v.Op() == nil && v.Block() == b {
					args[i][j] = e.Args()[v.Index()].Value()
				}
			}
		}
		passed, jump := e.Args()[condition.Index()].Value(), e.Op()
		if n, isConstant := passed.IntConstant(); isConstant {
			e.Redirect(exits[ir.ChoiceOf(n)].Target(), args[ir.ChoiceOf(n)]...)
			continue
		}
		builder := &ir.Builder{Loc: branch.Loc()}
		builder.AtEnd(jump.Block())
		llvm.CondBr(builder, passed, exits[0].Target(), args[0], exits[1].Target(), args[1]...)
		jump.Erase()
	}
	for binding := range branch.Bindings() {
		for i := range exits {
			exits[i].Target().First().Bind(binding.Variable, binding.Loc, nil)
		}
	}
	b.Erase()
	return true
}
