package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// ifConvert turns the smallest choices into selects, and reports whether there were any.
// It goes backwards, so an inner choice is made simple before the one around it is judged.
func ifConvert(order []*ir.Block) (changed bool) {
	for _, b := range slices.Backward(order) {
		if b.Region() != nil && b.Last().Def() == llvm.CondBrDef && (convertToSelects(b) || mergeTests(b)) {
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
	if cost, ok := speculationCost(b); ok {
		return arm{b, &b.Last().Successors()[0], cost}
	}
	return direct
}

// speculationCost counts the ops of a block but the last, if all may run where they were not meant to.
func speculationCost(b *ir.Block) (cost int, ok bool) {
	for op := b.First(); op != b.Last(); op = op.Next() {
		if op.Result() == nil || !op.CanSpeculate() || op.IsCostly() || !isInteger(op.Result()) {
			return 0, false
		}
		if op.Def() != llvm.ConstantDef {
			cost++
		}
	}
	return cost, isShort(b)
}

// speculate moves those ops in front of a branch.
func speculate(b *ir.Block, branch *ir.Op) {
	for b.First() != b.Last() {
		b.First().SetLoc(branch.Loc()) // It now runs whether or not its own line is reached.
		b.First().MoveBefore(branch)
	}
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

// convertToSelects runs both arms of the branch that ends b, and selects between what they pass on.
func convertToSelects(b *ir.Block) bool {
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
		if a.block != nil {
			speculate(a.block, branch)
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

// subjectOf returns the byte that an i1 compares with constants, perhaps after moving it by one, or else nil.
func subjectOf(condition *ir.Value, depth int) *ir.Value {
	op := condition.Op()
	switch {
	case op == nil || depth == 0:
		return nil
	case op.Def() == llvm.OrDef, op.Def() == llvm.AndDef:
		if x := subjectOf(op.Operand(0), depth-1); x == subjectOf(op.Operand(1), depth-1) {
			return x
		}
		return nil
	case op.Def() != llvm.ICmpDef || op.Operand(0).Type() != ir.I8 || op.Operand(1).Constant() == nil:
		return nil
	}
	if moved := op.Operand(0).Op(); moved != nil && (moved.Def() == llvm.AddDef || moved.Def() == llvm.SubDef) && moved.Operand(1).Constant() != nil {
		return moved.Operand(0)
	}
	return op.Operand(0)
}

// sortsOneByte reports whether two conditions together ask if a byte is in some class. The answer is
// easier to guess than the part of the class, so one branch is better than two.
func sortsOneByte(x, y *ir.Value) bool {
	const depth = 3
	subject := subjectOf(x, depth)
	return subject != nil && subject == subjectOf(y, depth)
}

// mergeTests makes one branch of that which ends b and the next, if they sort one byte and agree on a target.
func mergeTests(b *ir.Block) bool {
	first := b.Last()
	for side := range 2 {
		shared, next := &first.Successors()[side], first.Successors()[1-side].Target()
		second := next.Last()
		if second.Def() != llvm.CondBrDef || next.OnlyPredecessor() == nil || len(next.Args()) > 0 || !sortsOneByte(first.Operand(0), second.Operand(0)) {
			continue
		}
		same := &second.Successors()[side]
		agrees := same.Target() == shared.Target() && ir.SameValues(same.Args(), shared.Args())
		if cost, ok := speculationCost(next); !ok || cost > maxSpeculated || !agrees {
			continue
		}
		speculate(next, first)
		builder := &ir.Builder{Loc: first.Loc()}
		builder.Before(first)
		first.SetOperand(0, builder.Create([...]*ir.OpDef{llvm.OrDef, llvm.AndDef}[side], ir.I1, first.Operand(0), second.Operand(0)).Result())
		other := &second.Successors()[1-side]
		other.Target().ForgetBindingsOf(second)
		first.Successors()[1-side].Redirect(other.Target(), ir.ValuesOf(other.Args())...)
		next.Erase()
		return true
	}
	return false
}
