package legalize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A fork is an if and an else whose ops still stand in line, since splitting a block moves all that follows.
type fork struct {
	condition *ir.Value
	marks     [3]*ir.Op // In front of each arm, and behind the second.
	results   [2][]*ir.Value
	standIns  []*ir.Value // For the arguments of the block where the arms meet.
}

// either returns what one of two functions gives, and runs only the ops of that one. Neither may call it again.
func (e *emitter) either(condition value, yes, no func() value) value {
	f := fork{condition: condition.only()}
	var result value
	for i, arm := range [...]func() value{yes, no} {
		f.marks[i], e.arm = llvm.Poison(&e.b, ir.I1).Op(), 2*len(e.forks)+i+1
		result = e.canonical(arm())
		f.results[i] = result.parts
	}
	f.marks[2], e.arm = llvm.Poison(&e.b, ir.I1).Op(), 0
	joined := e.blank(result.t, len(result.parts))
	for i, part := range result.parts {
		joined.parts[i] = llvm.Undef(&e.b, part.Type())
	}
	f.standIns = joined.parts
	e.forks = append(e.forks, f)
	return joined
}

// splitForks goes backwards, so that each op is moved once.
func (e *emitter) splitForks() {
	for _, f := range slices.Backward(e.forks) {
		head, arms := f.marks[0].Block(), [2]*ir.Block{}
		e.b.Loc = f.marks[0].Loc()
		rest := f.marks[2].SplitAfter()
		for _, v := range f.standIns {
			v.ReplaceUses(rest.AddArg(v.Type()))
		}
		for i := 1; i >= 0; i-- {
			arms[i] = f.marks[i].SplitAfter()
			e.b.AtEnd(arms[i])
			llvm.Br(&e.b, rest, f.results[i]...)
		}
		e.b.AtEnd(head)
		llvm.CondBr(&e.b, f.condition, arms[0], nil, arms[1])
	}
	e.forks = e.forks[:0]
}
