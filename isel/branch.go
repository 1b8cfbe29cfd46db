package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// An exit is where one way out of a branch leads: along an edge of the IR, or else
// to a later test of the same condition.
type exit struct {
	edge  *ir.Edge
	block asm.Block
}

func (s *Selector) addEdge(to exit) {
	s.list = s.list[:0]
	if to.edge != nil {
		target, args := to.edge.Target(), to.edge.Args()
		to.block = s.blocks[target.ID()]
		for i, param := range target.Args() {
			if param.IsUsed() {
				s.list = append(s.list, s.Reg(args[i].Value()))
			}
		}
	}
	s.Func.AddEdge(s.block, to.block, s.list...)
}

func (s *Selector) selectBr(op *ir.Op) {
	s.Emit(asm.Inst{Op: asm.Jump})
	s.addEdge(exit{edge: &op.Successors()[0]})
}

// maxChainDepth bounds how many times a branch repeats the arguments of its edges.
const maxChainDepth = 6

func (s *Selector) selectCondBr(op *ir.Op) {
	edges := op.Successors()
	s.branch(op.Operand(0), exit{edge: &edges[0]}, exit{edge: &edges[1]}, maxChainDepth)
}

// branch tests the two sides of an and or an or one after the other, if nothing else
// needs its value.
func (s *Selector) branch(cond *ir.Value, yes, no exit, depth int) {
	alone := cond.OnlyUse() != nil
	cond, negated := s.StripNot(cond)
	if negated {
		yes, no = no, yes
	}
	if depth > 0 && alone && s.CanFold(cond) {
		if x, y, isAnd, ok := s.Logic(cond.Op()); ok && (s.Unoptimized || !sortsOneByte(x, y)) {
			rest := exit{block: s.Func.NewBlock()}
			if isAnd {
				s.branch(x, rest, no, depth-1)
			} else {
				s.branch(x, yes, rest, depth-1)
			}
			s.startBlock(rest.block)
			s.branch(y, yes, no, depth-1)
			return
		}
	}
	s.target.Branch(cond)
	s.addEdge(yes)
	s.addEdge(no)
}
